"""Compile databases. Their commands are only read, never run."""
