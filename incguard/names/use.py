"""What an include is used for, as the reports get it."""

from collections.abc import Sequence
from typing import NamedTuple

# The kinds of advice.
UNUSED = "unused"
FORWARD_DECLARE = "forward-declare"
NEEDED = "needed"

# A project with more files is large: too large to parse whole.
_MAX_PARSED_WHOLE = 15_000


class MaxFiles(NamedTuple):
    """How many files may be parsed to learn whether one include can go."""

    usual: int
    in_large_project: int

    def in_project_of(self, files: int) -> int:
        return self.usual if files <= _MAX_PARSED_WHOLE else self.in_large_project


FOR_WHY = MaxFiles(_MAX_PARSED_WHOLE, _MAX_PARSED_WHOLE)
# In a large project, each of many includes could take minutes.
FOR_STATS = MaxFiles(_MAX_PARSED_WHOLE, 2_000)
# For check and the editor. In a large project most files pull in hundreds, which take longer to parse than the check.
FOR_AN_ASIDE = MaxFiles(2_000, 100)


class Use(NamedTuple):
    names: Sequence[str] = ()  # that the header declares and the includer mentions
    advice: str | None = None
    relying: Sequence[str] | None = None  # None if that is not known
