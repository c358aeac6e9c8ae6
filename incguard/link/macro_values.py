"""Checks the values that linking gave to the macros which includes and imports go through.

A scan keeps only the definitions that look like headers, and linking takes those of the whole project. Once there are
edges, it is known which files share a unit with each such include, and those alone are scanned for all its values.

Say that impl.h has `#include IMPL`, and a.c includes config.h before it. A value in config.h counts, however it looks.
One in other.h, which no such unit reads, is unproven.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from collections.abc import Set as AbstractSet
from typing import NamedTuple

from incguard.cpp.conditions import is_defined
from incguard.cpp.directive import MACRO, MODULE
from incguard.cpp.scan import Scan
from incguard.fs.cache import Cache
from incguard.fs.workers import Workers
from incguard.graph import walks
from incguard.graph.endings import is_unit
from incguard.graph.model import EXTERNAL
from incguard.link.edges import Linked
from incguard.link.scans import ProjectScans, scan_for_macros
from incguard.link.sources import Sources


class MacroValues(NamedTuple):
    corrected: dict[str, Scan]  # of the files whose definitions linking had wrong
    unproven: set[str]  # the macros that it took from a file which shares no unit with their includes


def check_values(linked: Linked, scans: ProjectScans, sources: Sources, cache: Cache, workers: Workers) -> MacroValues:
    includers: dict[str, set[int]] = defaultdict(set)
    for macro, file in _expanded_macros(linked):
        if macro not in sources.defined_macros:
            includers[macro].add(file)
    if not includers:
        return MacroValues({}, set())
    paths = linked.nodes.paths
    backward = walks.reverse(linked.targets)
    in_view: dict[str, set[str]] = {}  # by macro, the files whose definitions its includes may see
    # The macros whose includes some unit reaches. For the others, a library's users may supply any file's value.
    reached_by_units = set()
    for macro, files in includers.items():
        above = walks.reach(backward, files)
        in_view[macro] = {paths[file] for file in walks.reach(linked.targets, above)}
        if any(is_unit(paths[file]) for file in above):
            reached_by_units.add(macro)

    to_scan = sorted(scans.by_path.keys() & set().union(*in_view.values()))
    found = scan_for_macros(sources, to_scan, walks.reach(_aliases(scans.special), includers), cache, workers)
    corrected = {path: scan for path, scan in found.items() if _values(scan) - _values(scans.by_path[path])}
    hooks = {
        macro
        for macro in reached_by_units
        if all(_is_hook(macro, scans.by_path[paths[file]]) for file in includers[macro])
    }
    unproven = set()
    for path, scan in scans.special.items():
        unseen = {name for name, _ in _values(scan) if name in reached_by_units and path not in in_view[name]}
        unproven |= unseen
        if unseen & hooks:
            kept = [each for each in scan.definitions if each.name not in unseen & hooks]
            corrected[path] = scan._replace(definitions=kept)
    return MacroValues(corrected, unproven)


def with_unproven(linked: Linked, macros: AbstractSet[str]) -> Linked:
    """Their includes keep the edge, since a build may force that file on the unit. But they may mean anything."""
    unexpanded = dict(linked.unexpanded)
    for path, scan in linked.special_scans.items():
        if not macros.isdisjoint(scan.included_macros):
            doubtful = [each for each in scan.directives if each.form == MACRO and each.spelling in macros]
            unexpanded[path] = [*unexpanded.get(path, ()), *doubtful]
    return linked._replace(unexpanded={path: each for path, each in unexpanded.items() if each})


def _is_hook(macro: str, scan: Scan) -> bool:
    """Whether it is included only under an `#ifdef` of its own, so that most builds include nothing there."""
    return all(is_defined(macro) in each.condition for each in scan.directives if each.spelling == macro)


def _values(scan: Scan) -> set[tuple[str, str]]:
    return {(each.name, each.body) for each in scan.definitions if each.body is not None}


def _expanded_macros(linked: Linked) -> Iterator[tuple[str, int]]:
    """Each with a file that includes it. The name of a module that no file declares may be a macro too."""
    for path, scan in linked.special_scans.items():
        file = linked.nodes.ids[path]
        names = scan.included_macros - {each.spelling for each in linked.unexpanded.get(path, ())}
        for include in linked.includes.of(file) if scan.uses_modules else ():
            if include.form == MODULE and linked.nodes.kinds[include.target] == EXTERNAL:
                names.add((include.spelling or "").partition(".")[0])
        yield from ((name, file) for name in names - {"std"})


def _aliases(scans: Mapping[str, Scan]) -> dict[str, set[str]]:
    """For each macro, the others that it is defined as."""
    aliases: dict[str, set[str]] = defaultdict(set)
    for scan in scans.values():
        for name, body, _ in scan.definitions:
            if body and body.isidentifier():
                aliases[name].add(body)
    return aliases
