"""A project's files, grouped into parts, and how often each part uses another."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from incguard.graph.view import View


class Use(NamedTuple):
    user: str
    used: str


def subfolder_by_path(paths: Sequence[str], parent: str) -> dict[str, str]:
    """For each file in or below a subfolder of `parent`, that subfolder."""
    subfolders = {}
    for path in paths:
        if path.startswith(parent):
            slash = path.find("/", len(parent))
            if slash >= 0:
                subfolders[path] = path[: slash + 1]
    return subfolders


def count_uses(view: View, part_of: Mapping[str, str]) -> Counter[Use]:
    """The includes from each part to each other one. `part_of` gives the part of a path."""
    uses: Counter[Use] = Counter()
    for path, part in part_of.items():
        for target in view.targets[view.graph.ids[path]]:
            used = part_of.get(view.paths[target])
            if used is not None and used != part:
                uses[Use(part, used)] += 1
    return uses
