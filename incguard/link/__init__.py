"""From directives to edges: search paths, inferred roots, build contexts and the index."""
