"""What the rule types share."""
