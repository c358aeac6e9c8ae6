"""Includes of the headers that an IWYU pragma makes private."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from collections.abc import Set as AbstractSet

from incguard.checks.common.contract import Violation, at_include
from incguard.declared.iwyu import PrivateHeader
from incguard.graph import walks
from incguard.graph.names import ancestors, ends_with_path, folder_of, without_ascent
from incguard.graph.units import unit_names
from incguard.graph.view import View


def pragma_violations(
    view: View, headers: Mapping[str, PrivateHeader], insiders: AbstractSet[int]
) -> Iterator[Violation]:
    """`insiders` may include them all."""
    paths = view.paths
    marked = {view.graph.ids[path] for path in headers}
    holders = walks.step(view.includers, marked) - insiders
    unit_of = unit_names(view.graph, holders | marked)
    for include in view.includes_of(marked, holders):
        header = headers[paths[include.target]]
        if unit_of[include.source] == unit_of[include.target] or _may_include(paths[include.source], header, headers):
            continue
        message = f"{paths[include.target]} is private, by its IWYU pragma"
        if header.public_headers:
            message += f": include {header.public_headers[0]} instead"
        yield at_include(include, message)


def _may_include(path: str, header: PrivateHeader, headers: Mapping[str, PrivateHeader]) -> bool:
    if any(ends_with_path(path, without_ascent(public)) for public in header.public_headers):
        return True
    # The private parts of one public header belong together.
    if path in headers and headers[path].public_headers == header.public_headers:
        return True
    # A friend is written as its include would be, from whichever root.
    spellings = [path.removeprefix(folder) for folder in ancestors(folder_of(path))]
    return any(friend.fullmatch(spelling) for friend in header.friends for spelling in spellings)
