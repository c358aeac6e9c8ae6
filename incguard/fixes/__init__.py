"""Edits that mend findings. Nothing here writes a file.

An edit is made only where it is shown to leave the compiler the same tokens. Each step of a proof raises `Unproven`
unless it holds, so a case that nobody thought of is left to a person.
"""


class Unproven(Exception):
    """Its text tells the user why a finding was not fixed."""
