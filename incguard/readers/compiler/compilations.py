"""What the parsers of depfiles and logs produce."""

from __future__ import annotations

from typing import NamedTuple


class LoggedFile(NamedTuple):
    path: str  # as the compiler wrote it
    line: int  # in the document
    depth: int = 1  # 1 if the unit includes it, or if the document does not say


class Compilation(NamedTuple):
    """The files that the compiler read for one unit."""

    document: str
    unit: LoggedFile | None  # None if a log does not name it
    headers: list[LoggedFile]
    has_depths: bool  # so it shows direct includes, and not only reach

    def files(self) -> list[LoggedFile]:
        if self.unit is None:
            return self.headers
        return [self.unit, *self.headers]
