"""Answers to questions about a graph, as plain data."""
