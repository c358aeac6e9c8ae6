"""What an include is used for, as the reports get it."""

from collections.abc import Sequence
from typing import NamedTuple

# The kinds of advice.
UNUSED = "unused"
FORWARD_DECLARE = "forward-declare"
NEEDED = "needed"


class MaxFiles(NamedTuple):
    """How many files may be parsed to learn whether one include can go."""

    usual: int
    in_large_project: int

    def in_project_of(self, files: int) -> int:
        return self.usual if files <= 15_000 else self.in_large_project


FOR_WHY = MaxFiles(15_000, 15_000)
# In a project that is too large to parse whole, each of many includes could take minutes.
FOR_STATS = MaxFiles(15_000, 2_000)
# There most files pull in hundreds, and parsing those would take several times as long as the check.
FOR_AN_ASIDE = MaxFiles(2_000, 100)


class Use(NamedTuple):
    names: Sequence[str] = ()  # that the header declares and the includer mentions
    advice: str | None = None
    relying: Sequence[str] | None = None  # None if that is not known
