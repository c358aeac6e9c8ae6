"""What an include is used for. It is evidence for people, and never a verdict or a fix."""
