"""The part of a graph to draw, perhaps collapsed to folders or groups."""

from collections import Counter
from collections.abc import Callable, Mapping
from collections.abc import Set as AbstractSet
from itertools import islice
from typing import NamedTuple

from incguard.graph import walks
from incguard.graph.model import STATED
from incguard.graph.view import View

OTHER_FILES = "(other files)"
FOLDER_UNKNOWN = "(folder unknown)"

# Gives the label of the box that a file is collapsed into.
Labeller = Callable[[int], str]


class Arrow(NamedTuple):
    """Stands for all includes from one box to another. `source` and `target` index `Diagram.labels`."""

    source: int
    target: int
    include_count: int
    is_violating: bool  # one of its includes breaks a rule
    is_stated: bool  # an input states one of its includes


class Diagram(NamedTuple):
    labels: list[str]  # of the boxes
    focused: set[int]  # indexes into `labels`
    arrows: list[Arrow]


def by_folder(view: View, depth: int | None) -> Labeller:
    def label(file: int) -> str:
        if file in view.graph.name_only:
            return FOLDER_UNKNOWN
        *folders, _ = view.paths[file].split("/")
        if not folders:
            return "./"
        return "/".join(folders[:depth]) + "/"

    return label


def by_group(groups: Mapping[str, AbstractSet[int]]) -> Labeller:
    """A file that is in several groups is drawn in the first."""

    def label(file: int) -> str:
        for name, files in groups.items():
            if file in files:
                return name
        return OTHER_FILES

    return label


def around(view: View, focus: AbstractSet[int], depth: int | None) -> set[int]:
    """What `focus` pulls in and what pulls it in, within `depth` includes."""
    level_count = None
    if depth is not None:
        level_count = depth + 1
    files: set[int] = set()
    for edges in (view.targets, view.includers):
        for level in islice(walks.levels(edges, focus), level_count):
            files |= level
    return files


def draw(
    view: View,
    files: AbstractSet[int],
    focus: AbstractSet[int],
    violating: AbstractSet[tuple[str, str]],
    collapse: Labeller | None,
) -> Diagram:
    """`violating` holds the source and target paths of the includes that break a rule."""
    label_of = {file: _label(view, file, collapse) for file in files}
    labels = sorted(set(label_of.values()))
    box_of_label = {label: box for box, label in enumerate(labels)}
    box_of = {file: box_of_label[label] for file, label in label_of.items()}

    counts: Counter[tuple[int, int]] = Counter()
    violating_arrows = set()
    stated_arrows = set()
    for include in view.includes_of(files, files):
        source = box_of[include.source]
        target = box_of[include.target]
        if collapse and source == target:
            continue
        ends = (source, target)
        counts[ends] += 1
        if (view.paths[include.source], view.paths[include.target]) in violating:
            violating_arrows.add(ends)
        if include.evidence == STATED:
            stated_arrows.add(ends)

    arrows = []
    for ends in sorted(counts):
        arrows.append(Arrow(*ends, counts[ends], ends in violating_arrows, ends in stated_arrows))
    focused = {box_of[file] for file in focus & files}
    return Diagram(labels, focused, arrows)


def _label(view: View, file: int, collapse: Labeller | None) -> str:
    """An external header always has a box of its own."""
    if collapse and file in view.files:
        return collapse(file)
    return view.paths[file]
