"""Readers turn inputs into include graphs. They know no rule."""
