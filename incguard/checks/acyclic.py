"""acyclic: files, units, folders or members must not include each other."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from collections.abc import Set as AbstractSet
from functools import partial

from incguard.checks.contract import FILES, Options, RuleType, Sight, Violation
from incguard.checks.members import Member, members_of, overlap_in
from incguard.errors import plural
from incguard.graph.cycles import Cycle, files_in_cycles, find_cycles
from incguard.graph.model import Include
from incguard.graph.names import folder_of, name_of, without_ending
from incguard.graph.units import unit_names
from incguard.graph.unknown import Cause
from incguard.graph.view import View
from incguard.policy.options import Option
from incguard.policy.selection import Selection, path_matcher

# How the name of a file of inline definitions ends, as in x-inl.h or x.ipp.
_INLINE_ENDING = r"[-_.](inl|inline|inlines|impl|imp|tpl|def|defs)(\.\w+)?$|\.(ipp|tpp|tcc|txx|ixx|icc|inc)$"


def check(view: View, options: Options) -> Iterator[Violation]:
    level = options["level"]
    if options["members"]:
        level = "member"
    # Only these files need a node at the level of files, which saves much on a large graph.
    cyclic: set[int] = set()
    if level == "file" or options["inline-pairs"]:
        cyclic = files_in_cycles(view)
    if options["inline-pairs"]:
        view = view.without(include for include in view.includes_in(cyclic) if _closes_inline_pair(view, include))
    for part in options["files"].split():
        files = part.files & view.files
        if level == "file":
            yield from _check_files(view, files, cyclic)
        else:
            yield from _check_nodes(view, files, level, options["members"] or ())


def sight(options: Options) -> Sight:
    members = options["members"] or ()
    is_of_files = options["level"] == "file" and not members
    return Sight(
        members or [options["files"]],
        groups=bool(members) or options["level"] == "folder",
        spans_units=not is_of_files,
        follows=False,
        goals=members,
        # Nothing includes a file that was skipped for its ending, so it is in no cycle of files.
        ignores=[Cause.ENDING] if is_of_files else [],
    )


def _check_files(view: View, files: AbstractSet[int], cyclic: AbstractSet[int]) -> Iterator[Violation]:
    node_of = {file: view.paths[file] for file in files & cyclic}
    for cycle in find_cycles(view, node_of):
        yield _violation(cycle, "file")


def _check_nodes(view: View, files: AbstractSet[int], level: str, entries: Sequence[Selection]) -> Iterator[Violation]:
    members = members_of(entries)
    node_of = _node_names(view, files, level, members)
    for cycle in find_cycles(view, node_of, partial(_nodes_of_paths, view, level, entries)):
        yield _violation(cycle, level)


def _node_names(view: View, files: AbstractSet[int], level: str, members: Sequence[Member]) -> dict[int, str]:
    """For each file, the member, folder or unit that it is in."""
    if level == "member":
        return {file: member.label for member in members for file in member.files & files}
    if level == "folder":
        return {file: folder_of(view.paths[file]) or "./" for file in files - view.graph.name_only}
    return unit_names(view.graph, files)


def _nodes_of_paths(view: View, level: str, entries: Sequence[Selection], paths: Sequence[str]) -> dict[str, str]:
    """For the files of an old baseline, of which some may be gone."""
    if level == "member":
        matcher = path_matcher(list(paths))
        members = members_of([entry.among(matcher) for entry in entries])
        return {paths[file]: member.label for member in members for file in member.files}
    if level == "folder":
        return {path: folder_of(path) or "./" for path in paths}
    ids = view.graph.ids
    units = unit_names(view.graph, [ids[path] for path in paths if path in ids])
    return {path: units[ids[path]] if path in ids else without_ending(path) for path in paths}


def _violation(cycle: Cycle, level: str) -> Violation:
    verb = " and ".join(sorted({include.word for include in cycle.shortest}))
    message = f"this file {verb}s itself"
    if len(cycle.members) > 1:
        message = f"{plural(len(cycle.members), level)} {verb} each other"
    include = cycle.shortest[0]
    return Violation(include.source, message, include, chain=cycle.shortest, cycle=cycle)


def _closes_inline_pair(view: View, include: Include) -> bool:
    """Whether it leads from a header's inline definitions back to the header, which includes them."""
    inline = include.source
    header = include.target
    if inline == header or inline not in view.targets[header]:
        return False
    inline_name = name_of(view.paths[inline])
    stem = without_ending(name_of(view.paths[header]))
    if ending := re.search(_INLINE_ENDING, inline_name):
        return inline_name[: ending.start()] == stem
    folder = folder_of(view.paths[header])
    return without_ending(view.paths[inline]) in (f"{folder}impl/{stem}", f"{folder}inl/{stem}")


RULE = RuleType(
    summary="Includes must not form a cycle, between files, folders or parts that you name.",
    options={
        "files": FILES,
        "level": Option(
            "text",
            "What must not form a cycle. A unit is x.h with x.cpp.",
            default="file",
            choices=("file", "unit", "folder"),
        ),
        "members": Option("members", "Look for cycles between these, in place of a level."),
        "inline-pairs": Option("flag", "Exempt x.h with x.inl, x-inl.h, impl/x.h and the like.", default=False),
    },
    check=check,
    sight=sight,
    refuse=lambda view, options: overlap_in(view, members_of(options["members"] or ())),
    example='level = "folder"',
)
