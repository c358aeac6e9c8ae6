"""What is new against the past, which a baseline or a revision gives as a `Before`."""
