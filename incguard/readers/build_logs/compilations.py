"""What the parsers of depfiles and logs produce."""

from collections.abc import Sequence
from typing import NamedTuple

from incguard.errors import IncguardError
from incguard.readers.build_paths import MAX_PATH_LENGTH
from incguard.readers.database.invocation import Invocation


class Style:
    """How the headers of a compilation are shown."""

    FLAT = "flat"  # a depfile, or Ninja's copy of one
    DOTS = "dots"  # -H, which leaves out forced headers
    NOTES = "notes"  # /showIncludes


class LoggedFile(NamedTuple):
    path: str  # as the compiler wrote it
    line: int  # in the document
    depth: int = 1  # 1 if the unit includes it, or if the document does not say


class Compilation(NamedTuple):
    """The files that the compiler read for one unit. Paths are as written, and empty if the document lacks them."""

    document: str
    line: int
    style: str
    headers: Sequence[LoggedFile]
    source: str = ""
    target: str = ""  # the object
    folder: str = ""  # where the compiler ran
    command: Invocation | None = None
    is_only_named: bool = False  # `source` is a name that was echoed, and says nothing of its folder
    unlisted: Sequence[str] = ()  # headers that a log mentions and does not open, such as precompiled ones
    is_buffered: bool = True  # so no other job's lines can be among these
    is_bare_object: bool = False  # `document` is the object itself, which has no depfile

    @property
    def has_depths(self) -> bool:
        """So it shows direct includes, and not only reach."""
        return self.style != Style.FLAT

    def paths(self) -> list[str]:
        paths = [header.path for header in self.headers]
        if self.source:
            return [self.source, *paths]
        return paths


def refuse_long_path(path: str, document: str, line: int) -> None:
    if len(path) > MAX_PATH_LENGTH:
        raise IncguardError(f"{document}:{line}: this path has more than {MAX_PATH_LENGTH:,} characters")
