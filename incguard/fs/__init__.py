"""Access to files: decoding, listing, git and the cache. Knows nothing of includes."""
