"""Explains a broken limit: its cause, and the include to remove."""
