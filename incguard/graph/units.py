"""Units: each header with the sources that implement it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from incguard.graph.conventions import is_in_test_folder
from incguard.graph.endings import HEADER_ENDINGS, is_for_others, is_unit
from incguard.graph.model import IncludeGraph
from incguard.graph.names import name_of, without_ending

_SOURCE_FOLDERS = frozenset({"src", "source", "sources", "lib", "impl", "private"})


def unit_names(graph: IncludeGraph, files: Iterable[int]) -> dict[int, str]:
    """A unit is named after its header, without the ending.

    A source joins the header of its name beside it. Failing that it joins the one of its name that it includes, if no
    source lies beside that header and none has a better claim. A test never joins a header of the product.
    """
    paths = graph.paths
    sources = [file for file in graph.own_files if is_unit(paths[file])]
    with_source_beside = {without_ending(paths[file]) for file in sources}
    claims: dict[str, list[int]] = defaultdict(list)
    for source in sources:
        header = _included_namesake(graph, source)
        if header and header not in with_source_beside:
            claims[header].append(source)

    header_of = {}
    for header, claimants in claims.items():
        strengths = {source: _strength_of_claim(paths[source], header) for source in claimants}
        header_of.update({source: header for source in claimants if strengths[source] == max(strengths.values())})
    return {file: header_of.get(file) or without_ending(paths[file]) for file in files}


def _included_namesake(graph: IncludeGraph, source: int) -> str | None:
    """Without its ending."""
    path = graph.paths[source]
    unit = without_ending(path)
    if any(unit + ending in graph.ids for ending in (*HEADER_ENDINGS, ".H", ".HPP")):
        return None
    included = [graph.paths[target] for target in graph.targets[source]]
    headers = {without_ending(each) for each in included if is_for_others(each)}
    namesakes = [header for header in headers if name_of(header) == name_of(unit)]
    if len(namesakes) != 1 or (is_in_test_folder(path) and not is_in_test_folder(namesakes[0])):
        return None
    return namesakes[0]


def _strength_of_claim(source: str, header: str) -> tuple[int, bool]:
    """Sources for several platforms have equal claims, and all join."""
    folders = set(source.lower().split("/")[:-1])
    shared = folders.intersection(header.lower().split("/")[:-1])
    return len(shared), not folders.isdisjoint(_SOURCE_FOLDERS)
