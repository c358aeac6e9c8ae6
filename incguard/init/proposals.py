"""The rules that would suit a project, whether or not they hold."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from incguard.errors import plural
from incguard.explain.uses import uses_table
from incguard.graph.deepest import DeepestChains
from incguard.init.components import ROOT_FILES, ROOT_GROUP
from incguard.init.layout import Layout
from incguard.init.product import Product
from incguard.init.survey import Survey
from incguard.init.unplaced import with_groups
from incguard.policy.options import listed
from incguard.policy.selection import Matcher, Taking
from incguard.policy.selectors import parse_selector
from incguard.policy.writing import any_of, literal_pattern
from incguard.reports.uses import uses_section
from incguard.session.fitting_packs import is_arm_nn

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
            f"The longest chain has {plural(deepest, 'include')} today.",
            "include-depth",
            {"type": "max-depth", "severity": "warning", "limit": max(deepest + _SPARE_DEPTH, _MIN_DEPTH_LIMIT)},
        )
