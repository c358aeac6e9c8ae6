"""The rules that would suit a project, whether or not they hold."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from incguard.errors import plural
from incguard.explain.uses import Patterns, uses_table
from incguard.graph.depth import DeepestChains
from incguard.graph.model import IncludeGraph
from incguard.graph.names import ancestors, folder_name, folders_above
from incguard.init.components import (
    ROOT_FILES,
    ROOT_GROUP,
    Product,
    Siblings,
    count_uses,
    find_containers,
    find_members,
    find_siblings,
    holds_headers,
    parents_of_backends,
    parents_of_prefixed_folders,
)
from incguard.init.survey import Survey
from incguard.init.unplaced import (
    Group,
    Parts,
    Row,
    component_paths,
    find_groups,
    part_by_path,
    settled_rows,
    with_groups,
    without_shared_names,
)
from incguard.policy.options import listed
from incguard.policy.selection import Matcher, Taking
from incguard.policy.selectors import parse_selector
from incguard.policy.writing import any_of, literal_pattern
from incguard.reports.uses import uses_section
from incguard.session.combining import is_arm_nn

_TESTS = "tests"
_SOURCE_ENDINGS = ("c", "cc", "cpp", "cxx")
_SPARE_DEPTH = 2
_MIN_DEPTH_LIMIT = 10


class Proposal(NamedTuple):
    comment: str
    id: str
    keys: dict[str, object]  # the others
    table: str = ""  # the text of one that follows them


def propose_groups(product: Product, layout: Layout, proposals: Sequence[Proposal]) -> dict[str, list[str]]:
    groups = {group.name: group.patterns for group in layout.groups}
    if product.test_patterns:
        groups[_TESTS] = product.test_patterns
    if any(f"@{ROOT_GROUP}" in str(proposal.keys) for proposal in proposals):
        groups[ROOT_GROUP] = ROOT_FILES
    return groups


def propose_rules(survey: Survey, product: Product, layout: Layout) -> Iterator[Proposal]:
    # A second table beside the DEPS files would only have to be kept in step with them.
    if not any(each.type == "deps-files" for each in survey.declared):
        yield from _components(survey, product, layout)
    yield from _independent_siblings(survey, product, layout)
    yield from _public_headers(survey, product)
    yield from _no_tests_in_product(product)
    yield from _no_source_includes(product)
    yield from _include_depth(survey)


def _independent_siblings(survey: Survey, product: Product, layout: Layout) -> Iterator[Proposal]:
    matcher = Matcher(survey.view.graph)
    for siblings in layout.siblings:
        name = re.sub(r"\W+", "-", siblings.parent).strip("-").removeprefix("src-")
        rule_id = f"independent-{name}"
        if name == "backends" and is_arm_nn(survey.view.graph):
            # It takes the place of the pack's, or each leak would be reported by both.
            rule_id = "backends-independent"
        groups = [group for group in layout.groups if siblings.keeps_apart(group.folder)]
        members = with_groups([literal_pattern(siblings.parent) + "{name}/"], groups, matcher)
        members += [f"!{literal_pattern(folder)}" for folder in siblings.shared]
        members += _without_tests(product)
        # A line break in a folder's name must not end the comment.
        escaped_parent = json.dumps(siblings.parent)[1:-1]
        yield Proposal(
            f"The folders in {escaped_parent} must not pull each other in, even through shared headers.",
            rule_id,
            {"type": "independent", "members": members},
        )


def _components(survey: Survey, product: Product, layout: Layout) -> Iterator[Proposal]:
    matcher = Matcher(survey.view.graph)
    members = with_groups(layout.members, layout.groups, matcher)
    groups = {_TESTS: product.test_patterns, ROOT_GROUP: ROOT_FILES}
    groups |= {group.name: group.patterns for group in layout.groups}
    # An excluded file is still in the graph if something includes it.
    selectors = [parse_selector(listed(member), groups) for member in members]
    present = [folder for folder in survey.vendored if folder not in survey.absent]
    taken = [folder for folder in present if any(each.accepts(f"{folder}any.h") for each in selectors)]
    exclusions = [f"!{literal_pattern(folder)}" for folder in taken] + _without_tests(product)
    entries = [
        matcher.select(parse_selector([*listed(member), *exclusions], groups), Taking.CERTAIN) for member in members
    ]
    table = uses_table(survey.view, entries)
    if len(table.rows) < 2:
        return
    comment = "Which component uses which today. Any other use is a finding, so delete those that you do not want."
    keys: dict[str, object] = {"type": "components", "members": [*members, *exclusions]}
    yield Proposal(comment, "components", keys, uses_section(table))
    if table.cycles:
        comment = "With a baseline, this accepts today's cycles, and fails on an include that closes another."
        yield Proposal(comment, "component-cycles", keys | {"type": "acyclic"})


def _without_tests(product: Product) -> list[str]:
    if product.test_patterns:
        return [f"!@{_TESTS}"]
    return []


def _public_headers(survey: Survey, product: Product) -> Iterator[Proposal]:
    public = [path for path in product.paths if path.startswith("include/")]
    if public and len(public) < len(survey.view.files):
        yield Proposal(
            "Installed headers must work without the rest of the tree.",
            "public-headers",
            {"type": "forbidden", "from": "include/", "to": ["**", "!include/"]},
        )


def _no_tests_in_product(product: Product) -> Iterator[Proposal]:
    if product.test_patterns:
        yield Proposal(
            "The product must not include its tests and examples.",
            "no-tests-in-product",
            {"type": "private", "files": f"@{_TESTS}"},
        )


def _no_source_includes(product: Product) -> Iterator[Proposal]:
    endings = []
    for ending in _SOURCE_ENDINGS:
        if any(path.endswith(f".{ending}") for path in product.paths):
            endings.append(ending)
    if endings:
        yield Proposal(
            "Include headers, never source files.",
            "no-source-includes",
            {"type": "forbidden", "from": "**", "to": f"*.{any_of(endings)}", "direct": True},
        )


def _include_depth(survey: Survey) -> Iterator[Proposal]:
    view = survey.view
    files = [view.graph.ids[path] for path in survey.paths]
    deepest = max(map(DeepestChains(view).depth, [*files, *view.graph.name_only]), default=0)
    if deepest:
        yield Proposal(
            f"The longest chain has {plural(deepest, 'include')} today. To fail on a deeper one, delete `severity`.",
            "include-depth",
            {"type": "max-depth", "severity": "warning", "limit": max(deepest + _SPARE_DEPTH, _MIN_DEPTH_LIMIT)},
        )


# The parts of a product: its components, the folders that stand side by side, and for maps their groups.


class Layout(NamedTuple):
    """The parts of the product. The last two are for files with no folder."""

    members: list[Patterns]
    siblings: list[Siblings]
    groups: Sequence[Group] = ()
    settled: Sequence[Row] = ()


def find_layout(survey: Survey, product: Product) -> Layout:
    if not product.paths:
        return Layout([], [])
    containers = find_containers(product.paths)
    more_parents = parents_of_backends(product.paths)
    if survey.lacks_folders:
        more_parents |= parents_of_prefixed_folders(product.paths)
    # The components rule already keeps apart what is in a container.
    siblings = list(find_siblings(survey.view, product.paths, more_parents.difference(containers)))
    # If one sibling includes another today their rule is in a comment, and the components must keep the rest apart.
    parents = list(dict.fromkeys([*containers, *_parents_of_siblings(siblings, product.paths)]))
    members = find_members(product.paths, parents)
    if not survey.lacks_folders:
        return Layout(members, siblings)
    part_of = part_by_path(product.paths, parents)
    if len(set(part_of.values())) < 2:
        return Layout(members, siblings)
    vendored = [path for path in survey.view.paths if path.startswith(tuple(survey.vendored))]
    groups = find_groups(part_of, vendored, component_paths(members, Matcher(survey.view.graph)))
    uses = count_uses(survey.view, part_of)
    groups = [without_shared_names(group, survey.view, part_of, uses) for group in groups]
    apart = {part for each in siblings for part in part_of.values() if each.keeps_apart(part)}
    graphs = [
        (each.graph, part_by_path(_product_paths(each.graph, survey, product), parents)) for each in survey.releases
    ]
    return Layout(members, siblings, groups, settled_rows(Parts(part_of, uses, groups, apart), graphs))


def _parents_of_siblings(siblings: Sequence[Siblings], paths: Sequence[str]) -> list[str]:
    """At every level, the higher first. A public folder counts too, as include/acme/cuda/ for src/backends/cuda/."""
    folders = folders_above(paths)
    apart = {folder for folder in folders if any(each.keeps_apart(folder) for each in siblings)}
    names = {folder_name(folder) for folder in apart}
    public = {folder for folder in folders if holds_headers(folder) and folder_name(folder) in names}
    # One that lies inside a sibling is a part of it already.
    public = {folder for folder in public if apart.isdisjoint(ancestors(folder))}
    return sorted({above for folder in apart | public for above in ancestors(folder)[1:]})


def _product_paths(graph: IncludeGraph, survey: Survey, product: Product) -> list[str]:
    """In any release."""
    tests = parse_selector(product.test_patterns, {})
    paths = [graph.paths[file] for file in graph.own_files - graph.name_only]
    return [path for path in paths if not tests.accepts(path) and not path.startswith(tuple(survey.vendored))]
