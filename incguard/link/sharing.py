"""Most names in angles mean the same from most folders, so each answer is shared as widely as it holds."""

from collections.abc import Callable, Container, Sequence
from functools import lru_cache
from typing import NamedTuple

from incguard.cpp.directive import QUOTE, HeaderName, parse_header_name
from incguard.graph.names import ancestors

_FOLDERS_KEPT = 256


class _Regions(NamedTuple):
    """For a name in angles that means different files in different parts of the project."""

    folders: Container[str]
    answers: dict[str, int]  # for each of those folders that was asked about


class SharedAnswers:
    """Calls `answer` for a name in a folder, unless an earlier answer holds there. See `Resolver.deciding_folders`."""

    def __init__(
        self,
        answer: Callable[[HeaderName, str], int],
        deciding_folders: Callable[[HeaderName], Container[str] | None],
    ) -> None:
        self._answer = answer
        self._deciding_folders = deciding_folders
        # The keys are header names as written.
        self._everywhere: dict[str, int] = {}
        self._by_region: dict[str, _Regions] = {}
        # Files come folder by folder. To keep the answers of all would add a tenth to a run's memory.
        self._known_in: Callable[[str], dict[str, int]] = lru_cache(_FOLDERS_KEPT)(lambda _folder: {})

    def for_all(self, literals: Sequence[str], folder: str) -> list[int]:
        in_folder = self._known_in(folder)
        everywhere = self._everywhere
        answers = []
        for literal in literals:
            if literal in everywhere:
                answers.append(everywhere[literal])
                continue
            if literal not in in_folder:
                in_folder[literal] = self._shared(literal, folder)
            answers.append(in_folder[literal])
        return answers

    def _shared(self, literal: str, folder: str) -> int:
        if literal not in self._by_region:
            name = parse_header_name(literal)
            if name.form == QUOTE:
                return self._answer(name, folder)
            deciding = self._deciding_folders(name)
            if deciding is None:
                self._everywhere[literal] = self._answer(name, folder)
                return self._everywhere[literal]
            self._by_region[literal] = _Regions(deciding, {})
        regions = self._by_region[literal]
        region = _nearest(folder, regions.folders)
        if region not in regions.answers:
            regions.answers[region] = self._answer(parse_header_name(literal), folder)
        return regions.answers[region]


def _nearest(folder: str, folders: Container[str]) -> str:
    """The nearest of `folders` at or above `folder`, or else the root."""
    for above in ancestors(folder):
        if above in folders:
            return above
    return ""
