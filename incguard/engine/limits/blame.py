"""Finds the added include that raised a file's value."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from collections.abc import Set as AbstractSet

from incguard.checks.common.contract import Measure
from incguard.checks.common.limits import count_as_one
from incguard.graph import walks
from incguard.graph.bitsets import bits_of
from incguard.graph.model import Include
from incguard.graph.raising import Pair, raising_closures, raising_depths
from incguard.graph.view import View

# A custom rule type may give a value with no measure. The likeliest thing to raise it is a newly pulled-in file.
_FILES_PULLED_IN = Measure(lambda view: view.pulled_in_count, "", count_as_one)


def added_since_table(view: View, table: Mapping[str, frozenset[str]]) -> set[Pair]:
    """The includes that the files of a baseline's table have gained."""
    added: set[Pair] = set()
    for path, recorded in table.items():
        file = view.graph.ids.get(path)
        if file is not None:
            added.update((file, target) for target in view.targets[file] if view.paths[target] not in recorded)
    return added


def new_dependents(view: View, table: Mapping[str, frozenset[str]], recorded_paths: Iterable[str]) -> set[Pair]:
    """The table has every file that led to one of `recorded_paths`, so an include from any other file is new."""
    ids = view.graph.ids
    old_includers: list[list[int]] = [[] for _ in view.paths]
    for path in table.keys() & ids.keys():
        for target_path in table[path]:
            if target_path in ids:
                old_includers[ids[target_path]].append(ids[path])
    recorded = [ids[path] for path in recorded_paths if path in ids and path in table]
    added: set[Pair] = set()
    for target in walks.reach(old_includers, recorded):
        added.update((file, target) for file in view.includers[target] if view.paths[file] not in table)
    return added


class Blame:
    """Works for all of `files` at once, so that one edit is blamed on one include."""

    def __init__(self, view: View, measure: Measure | None, added: AbstractSet[Pair], files: Collection[int]) -> None:
        self._view = view
        self._measure = measure or _FILES_PULLED_IN
        self._is_measured = measure is not None
        self._pairs = self._relevant(added, files)
        holders = {source for source, _ in self._pairs}
        self._before = view.without(each for each in view.includes_in(holders) if (each.source, each.target) in added)
        self._blamed: dict[int, Pair] = {}
        if self._pairs:
            self._choose(self._raised(files))

    def was_within(self, file: int, allowed: int) -> bool:
        """Whether the file's value is at most `allowed` without the added includes."""
        return self._is_measured and self._measure.values(self._before)(file) <= allowed

    def include_for(self, file: int) -> Include | None:
        pair = self._blamed.get(file)
        if pair is None:
            return None
        return self._view.chain(pair)[0]

    def _relevant(self, added: AbstractSet[Pair], files: Collection[int]) -> list[Pair]:
        view = self._view
        pairs = [(source, target) for source, target in added if source != target and target in view.targets[source]]
        if not pairs:
            return []
        if self._measure.inward:
            above = walks.reach(view.includers, files)
            return [(source, target) for source, target in pairs if target in above]
        below = view.reach(files)
        return [(source, target) for source, target in pairs if source in below and self._adds_something(target)]

    def _adds_something(self, target: int) -> bool:
        weights = self._measure.weights
        return weights is None or weights(self._view, target) > 0 or bool(self._view.targets[target])

    def _raised(self, files: Collection[int]) -> dict[int, int]:
        """For each file whose value rose, a bitset of the includes that raise it."""
        value_now = self._measure.values(self._view)
        value_before = self._measure.values(self._before)
        masks = self._masks()
        return {file: masks[file] for file in files if masks[file] and value_now(file) > value_before(file)}

    def _masks(self) -> Sequence[int]:
        view = self._view
        pairs = self._pairs
        if self._measure.inward:
            pairs = [(target, source) for source, target in pairs]
        if self._measure.direct:
            masks = [0] * len(view.paths)
            for index, (file, _) in enumerate(pairs):
                masks[file] |= 1 << index
            return masks
        if self._measure.inward:
            return raising_closures(self._before.includers, pairs)
        if self._measure.is_depth:
            return raising_depths(view, self._before, pairs)
        return raising_closures(self._before.targets, pairs)

    def _choose(self, masks: Mapping[int, int]) -> None:
        """Of the includes that raise a file, takes the one that raises most files, and then that brings most."""
        view = self._view
        value_of = self._measure.values(view)
        files_with_mask = Counter(masks.values())
        raised: Counter[int] = Counter()
        for mask, count in files_with_mask.items():
            for index in bits_of(mask):
                raised[index] += count

        def likeliest_first(index: int) -> tuple[int, int, str, str]:
            source, target = self._pairs[index]
            brought = target
            if self._measure.inward:
                brought = source
            return -raised[index], -value_of(brought), view.paths[source], view.paths[target]

        ranks = {index: likeliest_first(index) for index in raised}
        chosen = {mask: min(bits_of(mask), key=ranks.__getitem__) for mask in files_with_mask}
        self._blamed = {file: self._pairs[chosen[mask]] for file, mask in masks.items()}
