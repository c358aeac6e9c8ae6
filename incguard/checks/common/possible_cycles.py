"""Doubts about cycles that an unresolved include would close."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from collections.abc import Set as AbstractSet

from incguard.checks.common.ambiguity import ambiguity_doubt, first_unresolved
from incguard.checks.common.contract import Doubt
from incguard.checks.common.guesses import Guesses
from incguard.checks.common.members import Member
from incguard.checks.common.outside_docs import held_by, outside_doubts
from incguard.checks.common.wording import sorted_by_path
from incguard.graph.components import find_components
from incguard.graph.tangles import node_graph
from incguard.graph.view import View


def ambiguous_file_cycles(view: View, files: AbstractSet[int]) -> Iterator[Doubt]:
    """For the first ambiguous include that may close a cycle of `files`."""
    candidates = view.graph.completeness.candidates
    # A cycle through an unresolved include runs through one of its candidates, so the search starts only there.
    components = find_components(_edges_through_candidates(view, files), roots=candidates)
    closing_by_holder: dict[int, set[int]] = {}
    for members in components.tangles.values():
        externals = candidates.keys() & members
        for holder in members:
            if closing := externals.intersection(view.targets[holder]):
                closing_by_holder[holder] = closing
    leader = components.leader
    holders = sorted_by_path(view, closing_by_holder)
    firsts = [first_unresolved(view, [holder], closing_by_holder[holder]) for holder in holders]
    includes = [include for include in firsts if include]
    if includes:
        first = includes[0]
        in_cycle = [file for file in candidates[first.target] if leader[file] == leader[first.source]]
        externals = {external for include in includes for external in closing_by_holder[include.source]}
        yield ambiguity_doubt(view, first, in_cycle, externals)


def ambiguous_node_cycles(view: View, node_of: Mapping[int, str]) -> Iterator[Doubt]:
    """For the first ambiguous include that may close a cycle of units, folders or members."""
    candidates = view.graph.completeness.candidates
    holders = sorted_by_path(view, node_of)
    meanings = {}
    for include in view.includes_of(candidates.keys(), holders):
        if include.problem:
            meanings[include] = [file for file in candidates[include.target] if file in node_of]
    possible = [(include.source, file) for include, files in meanings.items() for file in files]
    closing = _closing_a_cycle(view, node_of, possible)
    risky_by_include = {}
    for include, files in meanings.items():
        if risky := [file for file in files if (include.source, file) in closing]:
            risky_by_include[include] = risky
    if risky_by_include:
        first = next(iter(risky_by_include))
        yield ambiguity_doubt(view, first, risky_by_include[first], {include.target for include in risky_by_include})


def member_cycles_outside_docs(view: View, members: Sequence[Member], node_of: Mapping[int, str]) -> Iterator[Doubt]:
    """A header outside the docs may belong to a member that includes its includer's."""
    guesses = Guesses(view, [member.selection for member in members])
    # Any one of a member's files can stand for the header, since they are all one node.
    stand_ins = {}
    for member in members:
        if files := member.files & node_of.keys():
            stand_ins[min(files)] = member
    entering = {file: held_by(guesses.may_name(member.selection), node_of.keys()) for file, member in stand_ins.items()}
    possible = [(include.source, file) for file, includes in entering.items() for include in includes]
    closing = _closing_a_cycle(view, node_of, possible)
    for file, member in stand_ins.items():
        includes = [include for include in entering[file] if (include.source, file) in closing]
        yield from outside_doubts(view, includes, f"in {member.label}, which would close a cycle")


def _edges_through_candidates(view: View, files: AbstractSet[int]) -> list[Sequence[int]]:
    """The view's edges, with more from each ambiguous name to the files that it may mean."""
    candidates = view.graph.completeness.candidates
    edges: list[Sequence[int]] = [()] * len(view.paths)
    for file in files:
        edges[file] = view.targets[file]
    for external, possible in candidates.items():
        edges[external] = [file for file in possible if file in files]
    return edges


def _closing_a_cycle(
    view: View, node_of: Mapping[int, str], possible: Sequence[tuple[int, int]]
) -> set[tuple[int, int]]:
    """Those of the possible edges between files that would put two nodes in one tangle, if all were real."""
    _, node, edges = node_graph(view, node_of)
    leader_now = find_components([list(targets) for targets in edges]).leader
    for source, target in possible:
        edges[node[source]].add(node[target])
    leader_then = find_components([list(targets) for targets in edges]).leader
    closing = set()
    for source, target in possible:
        are_apart_now = leader_now[node[source]] != leader_now[node[target]]
        if are_apart_now and leader_then[node[source]] == leader_then[node[target]]:
            closing.add((source, target))
    return closing
