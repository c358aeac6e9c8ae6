"""Writes a first config from what a project looks like today."""
