"""One release, as the scripts of the HTML report read it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from collections.abc import Set as AbstractSet
from itertools import chain
from typing import Any

from incguard.engine.result import ChainStep, Finding, Result
from incguard.graph.model import EXTERNAL, INFERRED, NAME_ONLY, PROJECT, REACHED, STATED, Include
from incguard.reports.blocks import Block, Section, finding_count, sections
from incguard.reports.context import Place, ReportContext, printable
from incguard.reports.limit_wording import block_sentences
from incguard.reports.summary import release_state
from incguard.reports.wording import edges_at_fault, headline, release_name

# The scripts know these by their positions.
EVIDENCE = (STATED, INFERRED, REACHED)
_KINDS = (PROJECT, NAME_ONLY, EXTERNAL)

_MAX_PER_RULE = 2000
_MAX_LISTED = 100
_MAX_TEXT_WIDTH = 200


def release_data(release: Result, config_findings: Sequence[Finding], context: ReportContext) -> dict[str, Any]:
    return _ReleaseWriter(release, config_findings, context).write()


class _ReleaseWriter:
    """Files are indexes into `paths`, and other texts into `texts`, which keeps a kernel's page to a few megabytes."""

    def __init__(self, release: Result, config_findings: Sequence[Finding], context: ReportContext) -> None:
        self._release = release
        self._graph = release.graph
        self._context = context
        self._sections = sections(release._replace(findings=[*release.findings, *config_findings]))
        paths = release.graph.paths
        self._files = sorted(range(len(paths)), key=paths.__getitem__)
        self._path_indexes = {paths[file]: index for index, file in enumerate(self._files)}
        self._file_indexes = [self._path_indexes[path] for path in paths]
        self._text_indexes = {"": 0}

    def write(self) -> dict[str, Any]:
        graph = self._graph
        includes_by_file = [graph.includes(file) for file in self._files]
        includes = list(chain.from_iterable(includes_by_file))
        kinds = [_KINDS.index(graph.kinds[file]) for file in self._files]
        return {
            "name": printable(release_name(self._release.site)),
            "state": release_state(self._release),
            "complete": not self._release.failures,
            "paths": list(map(printable, self._path_indexes)),
            "kinds": _digits(kinds),
            "incomplete": [self._file_indexes[file] for file in sorted(graph.completeness.gaps)],
            # The includes of all files in a row. `counts` says how many belong to each.
            "counts": list(map(len, includes_by_file)),
            "targets": [self._file_indexes[include.target] for include in includes],
            "lines": [include.line or 0 for include in includes],
            "conditions": [self._text_index(include.condition) for include in includes],
            "evidence": _digits(list(map(_evidence_index, includes))),
            "faults": self._faults(),
            "groups": self._parts(self._context.groups(graph)),
            "buildTargets": self._parts(self._context.targets(graph)),
            "rules": list(map(self._section, self._sections)),
            # Last, because the fields above add to it.
            "texts": list(self._text_indexes),
        }

    def _text_index(self, text: str | None) -> int:
        if not text:
            return 0
        shown = printable(text[:_MAX_TEXT_WIDTH])
        return self._text_indexes.setdefault(shown, len(self._text_indexes))

    def _faults(self) -> list[tuple[int, int, str]]:
        """The source, target and severity of each include at fault. The sections of errors come first, and so win."""
        severities: dict[tuple[int, int], str] = {}
        for section in self._sections:
            for block in section.blocks:
                at_fault = block.findings if block.head.shown_with else [block.head]
                for source, target in [edge for finding in at_fault for edge in edges_at_fault(finding)]:
                    edge = (self._path_indexes[source], self._path_indexes[target])
                    severities.setdefault(edge, section.severity)
        return [(source, target, severity) for (source, target), severity in sorted(severities.items())]

    def _parts(self, files_by_name: Mapping[str, AbstractSet[int]]) -> dict[str, list[int]]:
        groups = {}
        for name, members in files_by_name.items():
            if members:
                groups[printable(name)] = sorted(self._file_indexes[file] for file in members)
        return groups

    def _section(self, section: Section) -> dict[str, Any]:
        return {
            "id": printable(section.label),
            "severity": section.severity,
            "reason": printable(section.blocks[0].head.reason or ""),
            "total": finding_count(section.blocks),
            "findings": list(map(self._block, section.blocks[:_MAX_PER_RULE])),
        }

    def _block(self, block: Block) -> dict[str, Any]:
        head = block.head
        listed, total = _listed_paths(block)
        place = self._context.place(head)
        origin = None
        if not place.is_source:
            origin = str(place)
        return {
            "path": printable(head.path),
            "line": head.line,
            "target": self._path_indexes.get(head.target or ""),
            "message": printable(headline(head, Place(head.path, head.line))),
            "origin": origin,
            "chain": list(map(self._step, head.chain)),
            "cut": list(map(self._step, head.cut[:_MAX_LISTED])),
            "sentences": list(map(printable, block_sentences(block))),
            "count": len(block.findings),
            # A member of a tangle of folders is no file, so it is given by name.
            "listed": [self._path_indexes.get(path, printable(path)) for path in listed],
            "values": [finding.value for finding in block.findings if finding.block],
            "total": total,
            "tangle": bool(head.members),
            "limit": head.value is not None,
        }

    def _step(self, step: ChainStep) -> list[int]:
        source_line = self._context.source_of(step) or ""
        return [
            self._path_indexes[step.source],
            self._path_indexes[step.target],
            step.line or 0,
            _evidence_index(step),
            self._text_index(step.condition),
            self._text_index(source_line.strip().expandtabs(4)),
        ]


def _listed_paths(block: Block) -> tuple[Sequence[str], int]:
    """The paths that a card lists, and how many there are in all."""
    head = block.head
    if head.block:
        # All of them, so that the filter finds any file that is over the limit.
        return [finding.path for finding in block.findings], len(block.findings)
    paths = head.members or head.sources
    return paths[:_MAX_LISTED], len(paths)


def _evidence_index(include: Include | ChainStep) -> int:
    # A line means that the sources bear out what was inferred.
    if include.line:
        return 0
    return EVIDENCE.index(include.evidence)


def _digits(numbers: Sequence[int]) -> str:
    """Half as long as a list of them."""
    return "".join(map(str, numbers))
