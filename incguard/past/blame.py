"""Ties each value that is too high to the added include that raised it, if there is one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from collections.abc import Set as AbstractSet
from functools import reduce
from operator import and_, or_

from incguard.checks.contract import Measure, count_as_one
from incguard.engine.runner import RuleResult, ViolationInView, files_by_view, measure_of
from incguard.graph import walks
from incguard.graph.bitsets import bits_of, fold_masks
from incguard.graph.components import Components, find_components
from incguard.graph.model import Include
from incguard.graph.view import View
from incguard.policy.rules import Rule


def blame_added_includes(
    rule: Rule, violations: Sequence[ViolationInView], added: AbstractSet[tuple[int, int]]
) -> list[ViolationInView]:
    """Against an older graph the added includes are certain, so each violation moves to the one that raised it."""
    measure = measure_of(rule)
    blames = {view: Blame(view, measure, added, files) for view, files in _files_over_limit(violations).items()}
    blamed = []
    for found in violations:
        if include := _raising_include(found, blames):
            found = _moved_to(include, found)
        blamed.append(found)
    return blamed


def blame_includes_since_table(
    rule: Rule,
    violations: Sequence[ViolationInView],
    table: Mapping[str, frozenset[str]],
    recorded_values: Mapping[str, int | None],
) -> list[ViolationInView]:
    """A baseline's table of includes may be long out of date, so each violation only names the include."""
    measure = measure_of(rule)
    blames = {}
    for view, files in _files_over_limit(violations).items():
        added = added_since_table(view, table)
        if measure and measure.inward and not measure.direct:
            added |= new_dependents(view, table, recorded_values.keys())
        blames[view] = Blame(view, measure, added, files)
    blamed = []
    for found in violations:
        include = _raising_include(found, blames)
        # If the file would fail without the added includes too, they are not why.
        if include and blames[found.view].was_within(found.violation.file, _allowed_value(found, recorded_values)):
            found = found._replace(raised_by=include)
        blamed.append(found)
    return blamed


def _files_over_limit(violations: Sequence[ViolationInView]) -> dict[View, list[int]]:
    return files_by_view(found for found in violations if found.violation.value is not None)


def _raising_include(found: ViolationInView, blames: Mapping[View, Blame]) -> Include | None:
    if found.violation.value is None:
        return None
    return blames[found.view].include_for(found.violation.file)


def _allowed_value(found: ViolationInView, recorded_values: Mapping[str, int | None]) -> int:
    recorded = recorded_values.get(found.view.paths[found.violation.file])
    return max(found.violation.limit or 0, recorded or 0)


def _moved_to(include: Include, found: ViolationInView) -> ViolationInView:
    """At the include, the violations of all the files that it raises become one finding."""
    violation = found.violation
    message = violation.message
    if include.source != violation.file:
        message = f"through this {include.word}, in {found.view.paths[violation.file]}: {message}"
    moved = violation._replace(file=include.source, message=message, include=include, sources=[violation.file])
    return found._replace(violation=moved)


# Finds the added include that raised a file's value.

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
        includers = {source for source, _ in self._pairs}
        self._before = view.without(each for each in view.includes_in(includers) if (each.source, each.target) in added)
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


# The includes that a baseline records, so that a later run can tell which one raised a value.


def includes_under_limits(results: Sequence[RuleResult]) -> dict[str, frozenset[str]]:
    """For each file in which one new include could raise many recorded values, the paths that it includes."""
    table: dict[str, frozenset[str]] = {}
    for result in results:
        measure = measure_of(result.rule)
        # Under a direct limit, one include raises one value.
        if measure is None or measure.direct:
            continue
        for view, files in files_by_view(result.violations).items():
            graph = view.graph
            for file in _files_that_count(view, files, measure) & graph.own_files:
                table[graph.paths[file]] = frozenset(graph.paths[target] for target in graph.targets[file])
    return table


def _files_that_count(view: View, over: Iterable[int], measure: Measure) -> set[int]:
    if measure.inward:
        return walks.reach(view.includers, over)
    # A file that nothing includes can raise only its own value.
    return view.reach(walks.step(view.targets, over))


# Which of some added includes raise each file's value. Each answer is a bitset over the added includes.

Pair = tuple[int, int]


def raising_closures(before: Sequence[Sequence[int]], added: Sequence[Pair]) -> list[int]:
    """An include adds to what a file reaches if the file reached its source before, and not its target."""
    components = find_components(before)
    sources_reached = _reached(before, components, [source for source, _ in added])
    targets_reached = _reached(before, components, [target for _, target in added])
    return [sources & ~targets for sources, targets in zip(sources_reached, targets_reached)]


def _reached(edges: Sequence[Sequence[int]], components: Components, marked: Sequence[int]) -> list[int]:
    """For each file, which of `marked` it reaches."""
    masks = [0] * len(edges)
    for index, file in enumerate(marked):
        masks[file] |= 1 << index
    fold_masks(masks, edges, components.bottom_up())
    return masks


def raising_depths(now: View, before: View, added: Sequence[Pair]) -> list[int]:
    """The added includes that are on all of a file's longest chains or, failing that, those that are on some."""
    bits = {pair: 1 << index for index, pair in enumerate(added)}
    reaching_further = raising_closures(before.targets, added)
    masks = [0] * len(now.paths)
    for leader in now.components.order:
        members = now.components.members(leader)
        deeper = [member for member in members if now.depths[member] > before.depths[member]]
        if not deeper:
            continue
        on_chains = _added_on_longest_chains(now, leader, bits, masks)
        if on_chains:
            for member in deeper:
                masks[member] = on_chains
        else:
            # The files got deeper by joining a cycle.
            in_cycle = _added_within_component(now, leader, bits)
            for member in deeper:
                masks[member] = in_cycle & reaching_further[member]
    return masks


def _added_on_longest_chains(view: View, leader: int, bits: Mapping[Pair, int], masks: Sequence[int]) -> int:
    """`masks` holds the answers for all files below the component."""
    depth_below = view.depths[leader] - 1
    through_old_include = []
    through_new_include = []
    for member in view.components.members(leader):
        for target in view.targets[member]:
            if view.depths[target] != depth_below:
                continue
            if (member, target) in bits:
                through_new_include.append(bits[member, target] | masks[target])
            else:
                through_old_include.append(masks[target])
    # Beside an old include that is as deep, a new one changes nothing.
    chains = through_old_include or through_new_include
    if not chains:
        return 0
    on_all_chains = reduce(and_, chains)
    if on_all_chains:
        return on_all_chains
    return reduce(or_, chains)


def _added_within_component(view: View, leader: int, bits: Mapping[Pair, int]) -> int:
    mask = 0
    for member in view.components.members(leader):
        for target in view.targets[member]:
            if view.components.leader[target] == leader:
                mask |= bits.get((member, target), 0)
    return mask
