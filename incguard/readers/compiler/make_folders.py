"""Follows the `Entering directory` lines of a log."""

from __future__ import annotations

import re

# In other languages the words differ, and so do their order and the quotation marks.
_FOLDER_LINE = re.compile(
    r"(?:[\w.-]{0,30}make(?:\.exe)?|ninja)(?:\[(?P<level>\d{1,9})\])? ?: (?P<before>[^*'`\"/:]{0,60}?)"
    r"['`\"\u00ab\u2018\u201c\u201e] ?(?P<folder>.{1,4096}?) ?['\"\u00bb\u2019\u201c\u201d][^'\"/]{0,40}"
)
_MOST_OPEN_FOLDERS = 200


class MakeFolders:
    def __init__(self) -> None:
        self._open: list[tuple[str, str]] = []  # the level of each make that is running, and its folder
        self.are_parallel = False  # two makes of one level are at work in different folders

    @property
    def current(self) -> str:
        """Empty if the log does not say."""
        return self._open[-1][1] if self._open else ""

    def follow(self, line: str) -> bool:
        """Returns whether the line is about a folder."""
        match = _FOLDER_LINE.fullmatch(line)
        if match is None:
            return False
        place = (match["level"] or "", match["folder"].strip("\xa0"))
        is_entering = match["before"].startswith("Entering directory")
        is_absolute = place[1].startswith("/") or place[1][1:2] == ":"
        if line.startswith("ninja"):
            # It never says that it leaves.
            if is_entering:
                self._open = [place]
        elif place in self._open and not is_entering:
            self._open.remove(place)
        elif is_entering or (is_absolute and not _is_english(match["before"])):
            self._open = [*self._open[-_MOST_OPEN_FOLDERS:], place]
        self.are_parallel = len(set(self._open)) > len({level for level, _ in self._open})
        return True


def _is_english(words: str) -> bool:
    return words == "" or words.startswith(("Leaving", "Nothing", "Target", "Warning", "Circular", "Deleting"))
