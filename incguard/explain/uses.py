"""Which members use which today: the table of a `components` rule that holds."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from incguard.checks.members import named_members, uses_of
from incguard.graph.bitsets import bits_of
from incguard.graph.components import find_components
from incguard.graph.cycles import feedback_edges
from incguard.graph.names import ancestors, folder_of
from incguard.graph.view import View
from incguard.policy.selection import Selection
from incguard.policy.writing import literal_pattern

# An entry of `members`, as it is written.
Patterns = str | list[str]


class UsesTable(NamedTuple):
    rows: dict[str, list[str]]  # for every member, sorted
    # Uses of few includes, without which the others form no cycle. Each has its count.
    against_order: dict[tuple[str, str], int]
    cycles: list[list[str]]  # the members of each cycle


def uses_table(view: View, entries: Sequence[Selection], options: Mapping[str, Any] | None = None) -> UsesTable:
    """`options` are those of a rule whose `direct` and `through` apply."""
    options = options or {}
    wrappers = options["through"].files if options.get("through") else frozenset()
    by_name = dict(sorted(named_members(entries).items()))
    names = list(by_name)
    members = list(by_name.values())
    edges = [list(bits_of(mask)) for mask in uses_of(view, members, wrappers, options.get("direct", False))]

    owner = {file: index for index, member in enumerate(members) for file in member.files}
    direct = Counter((index, owner.get(target)) for file, index in owner.items() for target in view.targets[file])
    # A use that runs through files of no member takes one include at least.
    weights = {(user, used): direct[user, used] or 1 for user, row in enumerate(edges) for used in row}
    cut = feedback_edges(len(names), weights, thorough=True)
    against = {(names[user], names[used]): weights[user, used] for user, used in cut}
    cycles = [sorted(names[index] for index in cycle) for cycle in find_components(edges).cycles.values()]
    rows = {name: [names[index] for index in row] for name, row in zip(names, edges)}
    return UsesTable(rows, against, sorted(cycles))


def members_by_folder(view: View, depth: int | None) -> list[Patterns]:
    """One for each folder that has files, at most `depth` levels down."""
    paths = [view.paths[file] for file in view.files - view.graph.name_only]
    folders = {"".join(f"{name}/" for name in folder_of(path).split("/")[:-1][:depth]) for path in paths}
    parents = {above for folder in folders for above in ancestors(folder)[1:]}
    members: list[Patterns] = []
    for folder in sorted(folders):
        pattern = literal_pattern(folder)
        if folder in parents:
            members.append([pattern or "**", f"!{pattern}*/"])
        else:
            members.append(pattern or "**")
    return members


def members_by_group(groups: Mapping[str, Collection[int]]) -> list[Patterns]:
    """One for each group that has files. A file that is in several belongs to the first."""
    members: list[Patterns] = []
    earlier: dict[str, set[int]] = {}
    for name, files in groups.items():
        overlapping = [f"!@{other}" for other, taken in earlier.items() if not taken.isdisjoint(files)]
        if set(files).difference(*earlier.values()):
            members.append([f"@{name}", *overlapping] if overlapping else f"@{name}")
        earlier[name] = set(files)
    return members
