"""One project: its config, its inputs, and the check of them."""
