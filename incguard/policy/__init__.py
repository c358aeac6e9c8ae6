"""What the user asks for: the config, its patterns and groups, and the packs."""
