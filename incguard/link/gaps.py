"""What linking could not account for: includes that were not followed, and files that were not read."""

from __future__ import annotations

from collections.abc import Mapping

from incguard.cpp.directive import is_literal
from incguard.cpp.scan import Scan
from incguard.graph.endings import ASSEMBLY_ENDINGS, ending_of
from incguard.graph.model import EXTERNAL, Cause, Gap, Unseen
from incguard.link.edges import Linked
from incguard.link.sources import Sources


def find_gaps(sources: Sources, linked: Linked) -> dict[int, Gap]:
    """A later cause replaces an earlier one."""
    ids = linked.nodes.ids
    gaps = {}
    for path, directives in sorted(linked.unexpanded.items()):
        macro, line = min((directive.spelling, directive.line) for directive in directives)
        if not _is_assembly_comment(path, macro):
            gaps[ids[path]] = Gap(Cause.MACRO, macro, line)
    for unit in sources.units:
        if unit.unknown_words:
            gaps[ids[unit.path]] = Gap(Cause.COMMAND, unit.unknown_words[0])
    gaps.update(_includes_of_absent_files(sources, linked))
    for path, scan in linked.special_scans.items():
        if not scan.fault:
            continue
        if scan.fault.line is None:
            gaps[ids[path]] = Gap(Cause.UNREADABLE, scan.fault.message)
        elif scan.operands or ending_of(path) not in ASSEMBLY_ENDINGS:
            gaps[ids[path]] = Gap(Cause.MALFORMED, scan.fault.message, scan.fault.line)
    for path in _excluded_files(sources, linked):
        gaps[ids[path]] = Gap(Cause.EXCLUDED)
    return dict(sorted(gaps.items()))


def find_unseen(sources: Sources, others: Mapping[str, Scan]) -> list[Unseen]:
    """What has includes, or may have, and is not read unless an include leads to it."""
    unseen = []
    for path, scan in others.items():
        lines = [line for line, operand in zip(scan.lines, scan.operands) if is_literal(operand)]
        if lines:
            unseen.append(Unseen(path, Gap(Cause.ENDING, line=lines[0])))
    for path, cause in sorted(sources.tree.absent.items()):
        may_have_includes = path.endswith("/") or sources.settings.is_source(path)
        if may_have_includes and sources.is_in_places(path) and not sources.settings.is_set_aside(path):
            unseen.append(Unseen(path, Gap(Cause.ABSENT, cause)))
    return unseen


def _excluded_files(sources: Sources, linked: Linked) -> list[str]:
    """Those that includes led to all the same."""
    nodes = linked.nodes
    files = range(len(sources.starts), len(nodes.paths))
    paths = [nodes.paths[file] for file in files if nodes.kinds[file] != EXTERNAL]
    return list(filter(sources.is_excluded, paths))


def _is_assembly_comment(path: str, operand: str) -> bool:
    """In many assemblers a # starts a comment, such as `# include the carry`."""
    return ending_of(path) in ASSEMBLY_ENDINGS and " " in operand and "(" not in operand


def _includes_of_absent_files(sources: Sources, linked: Linked) -> dict[int, Gap]:
    absent = {link.target: link.found.absent for link in linked.links if link.found.absent}
    if not absent:
        return {}
    gaps = {}
    for file, targets in enumerate(linked.targets):
        if absent.keys().isdisjoint(targets):
            continue
        include = next(each for each in linked.includes.of(file) if each.target in absent)
        place = absent[include.target]
        detail = f"{linked.nodes.paths[include.target]} may be in {place}: {sources.tree.absent[place]}"
        gaps[file] = Gap(Cause.ABSENT, detail, include.line)
    return gaps
