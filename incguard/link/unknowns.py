"""What linking could not account for: includes that were not followed for certain, and files that were not read."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import chain

from incguard.cpp.scan import Scan
from incguard.graph.builder import cause_of
from incguard.graph.endings import ASSEMBLY_ENDINGS, ending_of
from incguard.graph.model import EXTERNAL
from incguard.graph.names import as_written
from incguard.graph.unknown import Cause, Unknown, gap_rank
from incguard.link.edges import Linked
from incguard.link.sources import Sources


def find_unknowns(sources: Sources, linked: Linked, others: Mapping[str, Scan]) -> list[Unknown]:
    """`others` are the scans of the files that have no source's ending."""
    gaps = [
        *_faults(linked),
        *_includes_of_absent_files(sources, linked),
        *(Unknown(Cause.COMMAND, unit.path, detail=word) for unit in sources.units for word in unit.unknown_words[:1]),
        *_unexpanded_macros(linked),
        *(Unknown(Cause.EXCLUDED, path) for path in _excluded_files(sources, linked)),
    ]
    gaps = sorted(set(gaps), key=lambda gap: (gap.path, gap_rank(gap.cause), gap.detail, gap.line))
    unseen = [each for each in _unseen(sources, others) if each.path not in linked.nodes.ids]
    return [*gaps, *unseen, *_open_includes(linked)]


def _faults(linked: Linked) -> Iterator[Unknown]:
    for path, scan in linked.special_scans.items():
        if not scan.fault:
            continue
        if scan.fault.line is None:
            yield Unknown(Cause.UNREADABLE, path, detail=scan.fault.message)
        # Assembly with no include may be for an assembler that has no preprocessor.
        elif scan.operands or ending_of(path) not in ASSEMBLY_ENDINGS:
            yield Unknown(Cause.MALFORMED, path, scan.fault.line, scan.fault.message)


def _includes_of_absent_files(sources: Sources, linked: Linked) -> Iterator[Unknown]:
    absent = {link.target: link.found.absent for link in linked.links if link.found.absent}
    paths = linked.nodes.paths
    for file, targets in enumerate(linked.targets if absent else ()):
        if absent.keys().isdisjoint(targets):
            continue
        for include in linked.includes.of(file):
            if place := absent.get(include.target):
                detail = f"{paths[include.target]} may be in {place}: {sources.tree.absent[place]}"
                yield Unknown(Cause.ABSENT, paths[file], include.line, detail)


def _unexpanded_macros(linked: Linked) -> Iterator[Unknown]:
    for path, directives in linked.unexpanded.items():
        for directive in directives:
            if not _is_assembly_comment(path, directive.spelling):
                yield Unknown(Cause.MACRO, path, directive.line, directive.spelling)


def _is_assembly_comment(path: str, operand: str) -> bool:
    """In many assemblers a # starts a comment, such as `# include the carry`. No macro's use looks like that."""
    return ending_of(path) in ASSEMBLY_ENDINGS and " " in operand and "(" not in operand


def _excluded_files(sources: Sources, linked: Linked) -> list[str]:
    """Those that includes led to all the same."""
    nodes = linked.nodes
    files = range(len(sources.starts), len(nodes.paths))
    paths = [nodes.paths[file] for file in files if nodes.kinds[file] != EXTERNAL]
    return list(filter(sources.is_excluded, paths))


def _unseen(sources: Sources, others: Mapping[str, Scan]) -> Iterator[Unknown]:
    """What has includes, or may have, and is not read unless an include leads to it."""
    for path, scan in others.items():
        if scan.declared_modules and scan.lines:
            yield Unknown(Cause.ENDING, path, scan.lines[0])
        elif includes := [each for each in scan.directives if each.names_header]:
            names = [include.spelling.replace("\\", "/") for include in includes]
            namesakes = set(chain.from_iterable(map(sources.index.with_name_of, names)))
            yield Unknown(Cause.ENDING, path, includes[0].line, may_mean=tuple(sorted(namesakes)))
    for path, cause in sorted(sources.tree.absent.items()):
        may_have_includes = path.endswith("/") or sources.settings.is_source(path)
        if may_have_includes and sources.is_in_places(path) and not sources.settings.is_set_aside(path):
            yield Unknown(Cause.UNSEEN, path, detail=cause)


def _open_includes(linked: Linked) -> Iterator[Unknown]:
    """An unresolved name may mean all that it may anywhere, since a saved graph has its candidates by name."""
    paths = linked.nodes.paths
    candidates = {node: tuple(sorted(map(paths.__getitem__, files))) for node, files in linked.nodes.candidates.items()}
    for link, places in linked.open_includes.items():
        written = as_written(*link.name)
        target = paths[link.target]
        may_mean = link.found.rivals or candidates[link.target]
        for path, line in places:
            if link.found.rivals:
                yield Unknown(Cause.GUESSED, path, line, written, may_mean, target)
            elif cause := cause_of(link.found.problem, link.name.form, path, may_mean):
                yield Unknown(cause, path, line, written, may_mean, target)
