"""Reads what a build says: compile databases, depfiles and include logs."""
