"""The include graph and its algorithms. Files are integer ids, and nothing recurses."""
