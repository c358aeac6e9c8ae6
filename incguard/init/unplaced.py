"""What a config needs for maps, which give no folder to a header that includes nothing.

A part whose files share a prefix gets a group that goes by both. Any other such header could be in any part. So each
part is allowed those that it includes today or that are plainly shared, and one more stops the check until someone has
looked.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from incguard.checks.members import named_members
from incguard.explain.uses import Patterns
from incguard.graph.endings import is_unit
from incguard.graph.model import IncludeGraph
from incguard.graph.names import ancestors, folder_name, folder_of, unnumbered
from incguard.graph.view import View
from incguard.init.components import ROOT_GROUP, Use, holds_headers
from incguard.policy.options import listed
from incguard.policy.selection import Matcher, Taking
from incguard.policy.selectors import STANDARD_GROUP, parse_selector
from incguard.policy.suggestions import Prefix, find_prefix
from incguard.policy.writing import literal_pattern

_RESERVED_GROUPS = (STANDARD_GROUP, ROOT_GROUP, "tests", "vendored")


class Group(NamedTuple):
    name: str
    folder: str
    prefix: Prefix
    shared: Sequence[str] = ()  # the files that have the prefix, and that are presumably another part's

    @property
    def name_patterns(self) -> list[str]:
        return [self.prefix.pattern, *(f"!{literal_pattern(name)}" for name in self.shared)]

    @property
    def patterns(self) -> list[str]:
        """A file that is known to be in some folder goes by that alone."""
        return [*self.name_patterns, "!*/", literal_pattern(self.folder)]


def part_by_path(paths: Iterable[str], parents: Collection[str]) -> dict[str, str]:
    """A part is a folder in one of the `parents`, or the files directly in one. The root must be among them."""
    parts = {}
    for path in paths:
        folders = ancestors(folder_of(path))
        depth = next(depth for depth, folder in enumerate(folders) if folder in parents)
        parts[path] = folders[max(depth - 1, 0)]
    return parts


def find_groups(part_of: Mapping[str, str], others: Collection[str], joined: Iterable[Collection[str]]) -> list[Group]:
    """`others` are in no part. `joined` has the paths of each component, as include/x/ and src/x/ make one."""
    parents = {above for part in part_of.values() for above in ancestors(part)[1:]}
    component_of = {path: paths for paths in joined for path in paths}
    groups: list[Group] = []
    covered: set[str] = set()
    for folder in sorted(set(part_of.values()) - parents, key=lambda each: (holds_headers(each), each)):
        own = {path for path, part in part_of.items() if part == folder}
        twins = {
            path for path in component_of.get(min(own), ()) if folder_name(part_of.get(path, "")) == folder_name(folder)
        }
        own |= twins
        prefix = find_prefix(folder, own, [*others, *(part_of.keys() - own)])
        if folder and prefix and covered.isdisjoint(own):
            groups.append(Group(_free_name(folder, groups), folder, prefix))
            covered |= own
    return groups


def without_shared_names(group: Group, view: View, part_of: Mapping[str, str], uses: Collection[Use]) -> Group:
    """Who includes CpuInfo.h can show that it is not in cpu/. One other part alone is more likely a leak."""
    by_prefix = parse_selector([group.prefix.pattern], {})
    shared = []
    for file in view.graph.name_only:
        if by_prefix.accepts(unnumbered(view.paths[file])):
            users = {part_of.get(view.paths[includer]) for includer in view.direct.includers[file]}
            strangers = [part for part in users - {group.folder} if part and Use(part, group.folder) not in uses]
            is_only_below = group.folder not in users and any(Use(group.folder, part) in uses for part in strangers)
            if len(strangers) > 1 or is_only_below:
                shared.append(unnumbered(view.paths[file]))
    return group._replace(shared=sorted(shared))


def with_groups(members: Sequence[Patterns], groups: Sequence[Group], matcher: Matcher) -> list[Patterns]:
    """A group takes the place of its folder, or joins the member that a capture makes of it."""
    by_pattern = {literal_pattern(group.folder): f"@{group.name}" for group in groups}
    replaced = [by_pattern.get(member, member) if isinstance(member, str) else member for member in members]
    captured = [listed(member) for member in members if "{name}" in listed(member)[0]]
    parts = [part for patterns in captured for part in matcher.select(parse_selector(patterns, {})).split()]
    return [*replaced, *(by_pattern[part.first_folder] for part in parts if part.first_folder in by_pattern)]


def component_paths(members: Sequence[Patterns], matcher: Matcher) -> list[set[str]]:
    entries = [
        matcher.select(parse_selector(listed(member), {}), Taking.CERTAIN)
        for member in members
        if member != f"@{ROOT_GROUP}"
    ]
    paths = matcher.graph.paths
    return [{paths[file] for file in member.files} for member in named_members(entries).values()]


class Row(NamedTuple):
    """An entry of `settled`, in patterns."""

    includers: list[str]
    names: list[str]


class Parts(NamedTuple):
    """Of the newest release."""

    of_path: Mapping[str, str]
    uses: Collection[Use]
    groups: Sequence[Group]
    siblings: Collection[str]  # those that must not use each other, whether or not they do


def settled_rows(parts: Parts, graphs: Sequence[tuple[IncludeGraph, Mapping[str, str]]]) -> list[Row]:
    """`graphs` has each release, with the part of each of its paths."""
    included: dict[str, set[str]] = {part: set() for _, part_of in graphs for part in part_of.values()}
    includers_with_no_folder = set()
    included_by_those = set()
    for graph, part_of in graphs:
        for includer, name in _includes_of_unnamed_files(graph, parts.groups):
            if graph.ids[includer] in graph.name_only:
                includers_with_no_folder.add(literal_pattern(unnumbered(includer)))
                included_by_those.add(name)
            elif includer in part_of:
                included[part_of[includer]].add(name)
    uses: dict[str, set[str]] = {part: set() for part in included}
    for use in parts.uses:
        uses[use.user].add(use.used)

    # These were taken out of a group by a guess, so they are settled only where they are included today.
    guessed = {literal_pattern(name) for group in parts.groups for name in group.shared}
    rows = []
    for part in sorted(included):
        names = set(included[part])
        if _can_trust_names(part, parts, uses):
            names |= _shared_with(part, included, uses, parts.siblings) - guessed
        rows.append(Row(_patterns_of(part, included, parts.groups), sorted(names)))
    rows.append(Row(sorted(includers_with_no_folder), sorted(included_by_those)))
    return _merged([row for row in rows if row.names])


def _merged(rows: Sequence[Row]) -> list[Row]:
    """A `!` in one row's includers would take out another's."""
    plain: dict[tuple[str, ...], list[str]] = {}
    others = []
    for row in rows:
        if any(pattern.startswith("!") for pattern in row.includers):
            others.append(row)
        else:
            plain.setdefault(tuple(row.names), []).extend(row.includers)
    return [*(Row(includers, list(names)) for names, includers in plain.items()), *others]


def _includes_of_unnamed_files(graph: IncludeGraph, groups: Sequence[Group]) -> Iterator[tuple[str, str]]:
    """Of the files with no folder that no group names. Each is the includer's path, and a pattern for the file."""
    named = [parse_selector(group.name_patterns, {}) for group in groups]
    names = {file: unnumbered(graph.paths[file]) for file in graph.name_only}
    unnamed = {file for file, name in names.items() if "/" in name or not any(each.accepts(name) for each in named)}
    for include in View(graph).includes_of(unnamed, graph.own_files):
        yield graph.paths[include.source], literal_pattern(unnumbered(graph.paths[include.target]))


def _can_trust_names(part: str, parts: Parts, uses: Mapping[str, set[str]]) -> bool:
    """Whether each part that it must not use gives a prefix to all its headers, or is a program that has none."""
    if holds_headers(part) or not parts.groups:
        return False
    allowed = uses[part] - set(parts.siblings) if part in parts.siblings else uses[part]
    told = {group.folder for group in parts.groups if group.prefix.fits_every_header}
    with_headers = {other for path, other in parts.of_path.items() if not is_unit(path)}
    used = set().union(*uses.values())
    programs = {other for other in uses if uses[other] & told} - with_headers - used - set(parts.siblings)
    return set(parts.of_path.values()) <= {part, *allowed, *told, *programs}


def _shared_with(
    part: str, included: Mapping[str, set[str]], uses: Mapping[str, set[str]], siblings: Collection[str]
) -> set[str]:
    """The files that only the parts below it include, or else two more of which neither uses the other."""
    # What it includes of a sibling may pass through it to another.
    below = uses[part].difference(siblings)
    names = set()
    for name in set().union(*included.values()) - included[part]:
        users = {other for other in included if name in included[other]} - below
        lowest = [other for other in users if uses[other].isdisjoint(users)]
        if len(lowest) > 1 or not users:
            names.add(name)
    return names


def _patterns_of(part: str, all_parts: Iterable[str], groups: Sequence[Group]) -> list[str]:
    for group in groups:
        if group.folder == part:
            return [f"@{group.name}"]
    if any(other != part and other.startswith(part) for other in all_parts):
        return [literal_pattern(part) or "**", f"!{literal_pattern(part)}*/"]
    return [literal_pattern(part) or "**"]


def _free_name(folder: str, groups: Sequence[Group]) -> str:
    taken = {*_RESERVED_GROUPS, *(group.name for group in groups)}
    name = folder_name(folder)
    if name in taken:
        return folder.replace("/", "-") + "files"
    return name
