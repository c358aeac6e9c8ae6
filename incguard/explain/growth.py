"""How a change moves the compile size, and which includes and files do that."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple, TypeVar

from incguard.cost.costs import Costs, commands_of, roots_of
from incguard.errors import examples
from incguard.explain.affected import Affected, changed_files, find_affected
from incguard.graph import walks
from incguard.graph.endings import is_source, is_unit
from incguard.graph.names import name_of


class IncludeChange(NamedTuple):
    """`bytes` is what it would do alone, so two that bring in the same header both have that header's."""

    source: str
    target: str
    line: int | None
    bytes: int  # below 0 for one that was removed
    units: int


class FileChange(NamedTuple):
    path: str
    bytes: int  # over all units
    what: str  # one of the three below


Change = TypeVar("Change", IncludeChange, FileChange)

NEW_UNIT = "new unit"
REMOVED_UNIT = "removed unit"
EDITED = "edited"


class Growth(NamedTuple):
    before: int
    after: int
    unit_count: int
    rebuilt_count: int
    build_files: Sequence[str]  # that have changed, and may rebuild more
    includes: Sequence[IncludeChange]  # these two are largest first
    files: Sequence[FileChange]
    compiler: str | None
    caveats: Sequence[str]

    def exceeds(self, percent: float) -> bool:
        return (self.after - self.before) * 100 > self.before * percent


def measure_growth(old: Costs, new: Costs, changed_outside: Sequence[str], variant: str | None) -> Growth:
    changed = changed_files(old.tree, new.tree)
    affected = find_affected(new.view.graph, changed.union(changed_outside), variant)
    removed = [each._replace(bytes=-each.bytes) for each in _added_includes(old, new)]
    includes = [*_added_includes(new, old), *removed]
    has_own_builds = old.tree.root != new.tree.root and commands_of(old.view.graph)
    # Such as a build file, a template or a schema.
    for_the_build = {path for path in changed if not is_source(path)}.difference(old.by_path, new.by_path)
    unweighed = for_the_build.union(new.by_path.keys() & changed_outside).difference(affected.unread)
    rebuilt = _rebuilt_in_graph(new, affected, unweighed.union(changed_outside), variant)
    rebuilt.update(old.units_reading(changed), new.units_reading(changed))
    return Growth(
        before=old.total,
        after=new.total,
        unit_count=len(new.bytes_by_unit),
        rebuilt_count=len(rebuilt & new.bytes_by_unit.keys()),
        build_files=affected.build_files,
        includes=sorted(_without_moves(includes), key=lambda each: (-abs(each.bytes), each.source, each.line or 0)),
        files=sorted(_without_moves(list(_changed_files(old, new))), key=lambda each: (-abs(each.bytes), each.path)),
        compiler=new.compiler.name,
        caveats=[
            *new.caveats,
            *_unweighed_sentence(() if has_own_builds else unweighed),
            *_uncompiled_sentence(old, new),
        ],
    )


def _rebuilt_in_graph(new: Costs, affected: Affected, unfollowed: Collection[str], variant: str | None) -> set[str]:
    """`affected` would rather have too many. Its guesses count only where the units were not followed."""
    sources = set(affected.units).difference(affected.possible)
    if unfollowed:
        sources.update(find_affected(new.view.graph, unfollowed, variant).units)
    return {root.path for root in roots_of(new.view.graph, {path: path for path in sources})}


def _without_moves(changes: Sequence[Change]) -> list[Change]:
    """What was renamed takes away exactly what it adds."""
    counts = Counter(each.bytes for each in changes)
    return [each for each in changes if counts[each.bytes] != counts[-each.bytes]]


def _unweighed_sentence(paths: Collection[str]) -> list[str]:
    if not paths:
        return []
    names = examples(sorted(map(name_of, paths)))
    reason = "flags, generated files and outside headers count as they are today"
    return [f"The change to {names} is not in the sizes: {reason}."]


def _uncompiled_sentence(old: Costs, new: Costs) -> list[str]:
    added = [path for path in new.by_path if is_unit(path) and path in new.tree.files and path not in old.tree.files]
    paths = sorted(path for path in added if not new.by_path[path].units)
    if not paths or not commands_of(new.view.graph):
        return []
    return [f"The build has no command for the new {examples(paths)}. If it should, configure it again."]


def _added_includes(side: Costs, other: Costs) -> Iterator[IncludeChange]:
    """Those that only `side` has, with what they add to the units that both have."""
    reads = side.reads
    known = {
        (path, other.reads.paths[target]) for path, row in zip(other.reads.paths, other.reads.targets) for target in row
    }
    old_targets = [
        [target for target in row if (path, reads.paths[target]) in known]
        for path, row in zip(reads.paths, reads.targets)
    ]
    units = [unit for unit in reads.units if reads.paths[unit] in other.bytes_by_unit]
    reaching = side.units_reaching(reads.targets, units)
    read_before = _read_before(side, other, units)

    changes: dict[tuple[str, str, int | None], tuple[int, int]] = {}
    for source, row in enumerate(reads.targets):
        for target in set(row).difference(old_targets[source]):
            line = reads.lines[source][row.index(target)]
            include = side.include_at(source, line)
            gaining = {node: reaching[source] & ~read_before[node] for node in walks.reach(reads.targets, [target])}
            added = sum(reads.sizes[node] * mask.bit_count() for node, mask in gaining.items())
            if added and (include or reads.paths[source] in side.tree.files):
                key = reads.paths[source], side.view.paths[include.target] if include else reads.paths[target], line
                so_far = changes.get(key, (0, 0))
                changes[key] = so_far[0] + added, so_far[1] + gaining[target].bit_count()
    return (IncludeChange(*key, *value) for key, value in changes.items())


def _read_before(side: Costs, other: Costs, units: Sequence[int]) -> list[int]:
    """For each node of `side`, a mask of those of its `units` that read that file in `other`."""
    unit_by_path = {other.reads.paths[unit]: unit for unit in other.reads.units}
    masks = other.units_reaching(other.reads.targets, [unit_by_path[side.reads.paths[unit]] for unit in units])
    by_path: dict[str, int] = {}
    for path, mask in zip(other.reads.paths, masks):
        by_path[path] = by_path.get(path, 0) | mask
    return [by_path.get(path, 0) for path in side.reads.paths]


def _changed_files(old: Costs, new: Costs) -> Iterator[FileChange]:
    for path in new.bytes_by_unit.keys() - old.bytes_by_unit.keys():
        yield FileChange(path, new.bytes_by_unit[path], NEW_UNIT)
    for path in old.bytes_by_unit.keys() - new.bytes_by_unit.keys():
        yield FileChange(path, -old.bytes_by_unit[path], REMOVED_UNIT)
    for path in old.by_path.keys() & new.by_path.keys():
        then, now = old.by_path[path], new.by_path[path]
        if grown := (now.size - then.size) * min(then.units, now.units):
            yield FileChange(path, grown, EDITED)
