"""Reads what Doxygen writes: graph files, pages, listings, XML and tag files."""
