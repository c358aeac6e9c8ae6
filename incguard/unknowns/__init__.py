"""Decides which of a graph's unknowns could change a rule's verdict. `judging.judge` is the whole of it."""
