"""What is tolerated: a baseline's entries, or the findings of an earlier revision."""
