"""What an include is used for, as the reports get it."""

from collections.abc import Sequence
from typing import NamedTuple

# The kinds of advice.
UNUSED = "unused"
FORWARD_DECLARE = "forward-declare"
NEEDED = "needed"

# How many files may be parsed for one include: where advice is an aside, and where it was asked for.
FEW_FILES = 2_000
MANY_FILES = 15_000


class Use(NamedTuple):
    names: Sequence[str] = ()  # that the header declares and the includer mentions
    advice: str | None = None
    relying: Sequence[str] | None = None  # None if that is not known
