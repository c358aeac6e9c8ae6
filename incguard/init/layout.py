"""The parts of a product: its components, the folders that stand side by side, and for maps their groups."""

from collections.abc import Sequence
from typing import NamedTuple

from incguard.explain.uses import Patterns
from incguard.graph.model import IncludeGraph
from incguard.graph.names import ancestors, folder_name, folders_above
from incguard.init.components import find_containers, find_members, holds_headers
from incguard.init.parts import count_uses
from incguard.init.product import Product
from incguard.init.siblings import Siblings, find_siblings, parents_of_backends, parents_of_prefixed_folders
from incguard.init.survey import Survey
from incguard.init.unplaced import (
    Group,
    Parts,
    Row,
    component_paths,
    find_groups,
    part_by_path,
    settled_rows,
    without_shared_names,
)
from incguard.policy.selection import Matcher
from incguard.policy.selectors import parse_selector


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
