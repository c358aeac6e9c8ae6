"""The part of a graph to draw, perhaps collapsed to folders or groups."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from collections.abc import Set as AbstractSet
from itertools import islice
from typing import NamedTuple

from incguard.graph import walks
from incguard.graph.model import STATED
from incguard.graph.view import View

OTHER_FILES = "(other files)"
UNPLACED = "(folder unknown)"


class Arrow(NamedTuple):
    source: int
    target: int
    includes: int
    violating: bool
    stated: bool


class Diagram(NamedTuple):
    """Arrows index `labels`."""

    labels: list[str]
    focused: set[int]
    arrows: list[Arrow]


def by_folder(view: View, depth: int | None) -> Callable[[int], str]:
    def label(file: int) -> str:
        if file in view.graph.name_only:
            return UNPLACED
        return "/".join(view.paths[file].split("/")[:-1][:depth] or ["."]) + "/"

    return label


def by_group(groups: Mapping[str, AbstractSet[int]]) -> Callable[[int], str]:
    return lambda file: next((name for name, files in groups.items() if file in files), OTHER_FILES)


def around(view: View, focus: AbstractSet[int], depth: int | None) -> set[int]:
    """What `focus` pulls in and what pulls it in, within `depth` includes."""
    steps = None if depth is None else depth + 1
    return set().union(
        *(ring for edges in (view.targets, view.includers) for ring in islice(walks.levels(edges, focus), steps))
    )


def draw(
    view: View,
    files: AbstractSet[int],
    focus: AbstractSet[int],
    violating: AbstractSet[tuple[str, str]],
    collapse: Callable[[int], str] | None,
) -> Diagram:
    paths = view.paths
    label_of = {file: collapse(file) if collapse and file in view.files else paths[file] for file in files}
    labels = sorted(set(label_of.values()))
    index = {label: position for position, label in enumerate(labels)}
    arrows: dict[tuple[int, int], Arrow] = {}
    for include in view.includes_of(files, files):
        ends = index[label_of[include.source]], index[label_of[include.target]]
        if not collapse or ends[0] != ends[1]:
            known = arrows.get(ends, Arrow(*ends, 0, False, False))
            is_violating = (paths[include.source], paths[include.target]) in violating
            arrows[ends] = Arrow(
                *ends, known.includes + 1, known.violating or is_violating, known.stated or include.evidence == STATED
            )
    return Diagram(labels, {index[label_of[file]] for file in focus & files}, sorted(arrows.values()))
