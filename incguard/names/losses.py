"""The files that would no longer be read, if one include were removed."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from collections.abc import Set as AbstractSet

from incguard.graph import walks
from incguard.graph.bitsets import bits_of, fold_masks
from incguard.graph.components import find_components
from incguard.graph.model import Include
from incguard.graph.view import View


class Losses:
    """For the includes under one `condition`. A file that may be lost in some build counts as lost.

    The includes in `cut`, as pairs of paths, are to be removed too.
    """

    def __init__(self, view: View, cut: AbstractSet[tuple[str, str]], condition: str | None) -> None:
        self._view = view
        self._cut = cut
        self._condition = condition
        self._certain_targets: dict[int, list[int]] = {}

    def __getitem__(self, file: int) -> list[int]:
        """What the file includes whenever the condition holds."""
        if file not in self._certain_targets:
            self._certain_targets[file] = [each.target for each in self._view.includes(file) if self._is_certain(each)]
        return self._certain_targets[file]

    def of_includer(self, include: Include) -> frozenset[int]:
        others = [each.target for each in self._others(include)]
        return self._lost(include, walks.reach(self, others, avoiding={include.source}) | {include.source})

    def first_read_by(self, include: Include) -> frozenset[int]:
        """The files that it brings in, and that no earlier include of the file has."""
        earlier = [each.target for each in self._others(include) if (each.line or 0) < (include.line or 0)]
        return self._lost(include, walks.reach(self, earlier) | {include.source})

    def of_files_above(self, include: Include, above: set[int]) -> dict[frozenset[int], list[int]]:
        """Those files, by what they would lose. The ones that would lose nothing are left out."""
        view = self._view
        below = sorted(view.reach([include.target]))
        edges: list[Sequence[int]] = [()] * len(view.paths)
        for file in view.reach(above):
            edges[file] = self[file]
        edges[include.source] = [each.target for each in self._others(include)]
        masks = [0] * len(view.paths)
        for bit, file in enumerate(below):
            masks[file] = 1 << bit
        fold_masks(masks, edges, find_components(edges, above).bottom_up())

        by_mask = defaultdict(list)
        for file in above:
            by_mask[masks[file]].append(file)
        losses: dict[frozenset[int], list[int]] = defaultdict(list)
        for mask, files in by_mask.items():
            if lost := self._lost(include, {below[bit] for bit in bits_of(mask)}):
                losses[lost] += files
        return losses

    def _lost(self, include: Include, certain: AbstractSet[int]) -> frozenset[int]:
        if include.target in certain:
            return frozenset()
        return frozenset(walks.reach(self._view.targets, [include.target], avoiding=certain))

    def _others(self, include: Include) -> list[Include]:
        includes = self._view.includes(include.source)
        return [each for each in includes if each.line != include.line and self._is_certain(each)]

    def _is_certain(self, include: Include) -> bool:
        if (self._view.paths[include.source], self._view.paths[include.target]) in self._cut:
            return False
        if not include.condition or include.condition == self._condition:
            return True
        # `#ifdef HAVE_SYS_TIME_H` holds wherever there is a <sys/time.h> to rely on.
        header = re.sub(r"\W", "_", include.spelling or "").upper()
        return re.fullmatch(rf"(defined\()?\w*HAVE_{header}\)?", include.condition) is not None
