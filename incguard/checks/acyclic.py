"""acyclic: files, units, folders or members must not include each other."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from collections.abc import Set as AbstractSet

from incguard.checks.common.contract import FILES, Doubt, DoubtLevel, Options, RuleType, Violation
from incguard.checks.common.coverage import (
    RequiredEvidence,
    ambiguity,
    first,
    first_unresolved,
    gap_doubts,
    named,
    placing_remedy,
    unplaced,
)
from incguard.checks.common.guesses import Guesses
from incguard.checks.common.members import Member, members_of, overlap
from incguard.checks.common.outside_docs import held_by, outside_doubts
from incguard.errors import plural
from incguard.graph.components import find_components
from incguard.graph.names import HEADER_ENDINGS, UNIT_ENDINGS, folder_of, name_of, without_ending
from incguard.graph.tangles import files_in_cycles, find_tangles, node_graph
from incguard.graph.view import View
from incguard.policy.options import Option

_INLINE_PART = r"[-_.](inl|inline|inlines|impl|imp|tpl|def|defs)(\.\w+)?$|\.(ipp|tpp|tcc|txx|ixx|icc|inc)$"


def check(view: View, options: Options) -> Iterator[Violation | Doubt]:
    graph = view.graph
    level = "member" if options["members"] else options["level"]
    members = members_of(options["members"] or ())
    if clash := overlap(view, members):
        yield clash
        return
    cyclic = files_in_cycles(view) if level == "file" or options["inline-pairs"] else set()
    if options["inline-pairs"]:
        view = view.without(
            each for each in view.includes_in(cyclic) if _closes_inline_pair(view, each.source, each.target)
        )
    for part in options["files"].split():
        files = part.files & view.files
        if level == "member":
            node_of = {file: member.label for member in members for file in member.files & files}
        elif level == "folder":
            node_of = {file: folder_of(view.paths[file]) or "./" for file in files - graph.name_only}
        elif level == "unit":
            node_of = {file: _unit(view, file) for file in files}
        else:
            node_of = {file: view.paths[file] for file in files & cyclic}
        for tangle in find_tangles(view, node_of, self_includes=level == "file"):
            size = len(tangle.members)
            message = f"{plural(size, level)} include each other" if size > 1 else "this file includes itself"
            place = tangle.cycle[0]
            yield Violation(place.source, message, place, (), tangle.cycle, tangle=tangle)
        if graph.completeness.candidates:
            yield from _possible_file_cycles(view, files) if level == "file" else _possible_cycles(view, node_of)
        if level == "member" and graph.completeness.holders_of_outside_docs:
            yield from _cycles_outside_docs(view, members, node_of)
    if level == "folder" and (unknown := graph.name_only & options["files"].files):
        message = f"the input gives names without folders for {named(view, unknown)}. {placing_remedy(view)}."
        weight = DoubtLevel.WARNING if graph.whole else DoubtLevel.FATAL_IF_CLEAN
        yield Doubt("name-only", message, first(view, unknown), level=weight)
    for entry in options["members"] or ():
        yield from unplaced(
            view, graph.name_only.difference(*(member.files for member in members)), entry, blocking=True
        )
    yield from gap_doubts(view, options["files"].files, RequiredEvidence.STRUCTURE)


def _closes_inline_pair(view: View, inline: int, header: int) -> bool:
    """Whether `inline` holds the inline definitions of `header`, which includes it."""
    if inline == header or inline not in view.targets[header]:
        return False
    inline_path, header_path = view.paths[inline], view.paths[header]
    stem = without_ending(name_of(header_path))
    if mark := re.search(_INLINE_PART, name_of(inline_path)):
        return name_of(inline_path)[: mark.start()] == stem
    folder = folder_of(header_path)
    return without_ending(inline_path) in (f"{folder}impl/{stem}", f"{folder}inl/{stem}")


def _unit(view: View, file: int) -> str:
    """A source joins the header of its name beside it, or else the one that it includes."""
    path = view.paths[file]
    if path.endswith(UNIT_ENDINGS):
        stem = name_of(without_ending(path))
        headers = {
            without_ending(each)
            for each in map(view.paths.__getitem__, view.targets[file])
            if each.endswith(HEADER_ENDINGS)
        }
        own = [header for header in headers if name_of(header) == stem]
        if len(own) == 1 and not any(without_ending(path) + ending in view.graph.ids for ending in HEADER_ENDINGS):
            return own[0]
    return without_ending(path)


def _possible_file_cycles(view: View, files: AbstractSet[int]) -> Iterator[Doubt]:
    candidates = view.graph.completeness.candidates
    included = set().union(*candidates.values()) & files
    edges: list[Sequence[int]] = [[]] * len(view.paths)
    # A cycle through an unresolved include runs through one of its candidates, so the rest can be left out.
    for file in view.reach(included) & files:
        edges[file] = view.targets[file]
    for node, possible in candidates.items():
        edges[node] = [file for file in possible if file in files]
    components = find_components(edges)
    leader = components.leader
    nodes = {node for node in candidates if leader[node] in components.tangles}
    holders = [holder for node in nodes for holder in view.includers[node] if leader[holder] == leader[node]]
    for holder in sorted(set(holders), key=view.paths.__getitem__):
        closing = {node for node in view.targets[holder] if node in nodes and leader[node] == leader[holder]}
        if include := first_unresolved(view, [holder], closing):
            yield ambiguity(
                view, include, [file for file in candidates[include.target] if leader[file] == leader[holder]]
            )
            return


def _possible_cycles(view: View, node_of: Mapping[int, str]) -> Iterator[Doubt]:
    candidates = view.graph.completeness.candidates
    _, node, edges = node_graph(view, node_of)
    known = find_components([list(targets) for targets in edges]).leader
    unresolved = [
        each for each in view.includes_of(candidates.keys(), sorted(node, key=view.paths.__getitem__)) if each.problem
    ]
    for include in unresolved:
        edges[node[include.source]].update(node[file] for file in candidates[include.target] if file in node)
    possible = find_components([list(targets) for targets in edges]).leader
    for include in unresolved:
        source = node[include.source]
        others = [file for file in candidates[include.target] if file in node and known[node[file]] != known[source]]
        if closing := [file for file in others if possible[node[file]] == possible[source]]:
            yield ambiguity(view, include, closing)
            return


def _cycles_outside_docs(view: View, members: Sequence[Member], node_of: Mapping[int, str]) -> Iterator[Doubt]:
    """A header outside the docs may belong to a member that includes its includer's."""
    guesses = Guesses(view, [member.selection for member in members])
    _, node, edges = node_graph(view, node_of)
    known = find_components([list(targets) for targets in edges]).leader
    entering = []
    for member in members:
        target = next((node[file] for file in member.files if file in node), None)
        if target is None:
            continue
        includes = held_by(guesses.may_name(member.selection), node.keys())
        entering.append((member, target, includes))
        for include in includes:
            edges[node[include.source]].add(target)
    possible = find_components([list(targets) for targets in edges]).leader
    for member, target, includes in entering:
        apart = [each for each in includes if known[node[each.source]] != known[target]]
        closing = [each for each in apart if possible[node[each.source]] == possible[target]]
        yield from outside_doubts(view, closing, f"in {member.label}, which would close a cycle")


RULE = RuleType(
    "Files, units, folders or members must not include each other.",
    {
        "files": FILES,
        "level": Option("text", "A unit joins x.h and x.cpp.", default="file", choices=("file", "unit", "folder")),
        "members": Option("members", "Look for cycles between these, in place of a level."),
        "inline-pairs": Option("flag", "Exempt x.h with x.inl, x-inl.h, impl/x.h and the like.", default=False),
    },
    check,
    'level = "folder"',
)
