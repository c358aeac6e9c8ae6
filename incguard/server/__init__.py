"""The language server. `workspace` and what it imports work in paths and text, and know nothing of pygls."""
