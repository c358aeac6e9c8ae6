"""Edits that mend findings. Nothing here writes a file."""
