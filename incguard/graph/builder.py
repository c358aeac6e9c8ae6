"""Building a graph fact by fact."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

from incguard.graph.model import (
    EXTERNAL,
    NAME_ONLY,
    PROJECT,
    REACHED,
    UNREAD_HEADER,
    WRONG_CASE,
    Completeness,
    Include,
    IncludeGraph,
    ListedIncludes,
    Notice,
    Origin,
    Provenance,
    Suppression,
    Unnamed,
)
from incguard.graph.names import as_written, external_path, numbered
from incguard.graph.unknown import Cause, Unknown
from incguard.graph.walks import reach, step


class GraphBuilder:
    """Collects what a reader finds. The fields mean what they do in `IncludeGraph` and its records."""

    def __init__(self) -> None:
        self.paths: list[str] = []
        self.kinds: list[str] = []
        self.ids: dict[str, int] = {}
        self.includes: list[list[Include]] = []
        self.line_counts: dict[int, int | None] = {}
        self.suppressions: list[Suppression] = []
        self.contexts: dict[str, str | None] = {}
        self.file_contexts: dict[int, frozenset[str]] = {}

        self.whole = False
        self.narrowed = False
        self.has_spellings = False
        self.ignores_case = False
        self.docs_met_sources = False
        # By file. Those that an include's own fields show are added at the end.
        self.unknowns: dict[int, list[Unknown]] = {}
        self.candidates: dict[int, Sequence[int]] = {}
        self.depths: dict[int, int] = {}
        self.unnamed: dict[int, Unnamed] = {}
        self.unread: list[str] = []
        self.unseen: list[Unknown] = []  # about what is not in the graph
        self.failures: list[str] = []

        self.readings: list[str] = []
        self.origins: dict[int, Origin] = {}
        self.documents: dict[str, int] = {}
        self.notices: list[Notice] = []

    def file(self, path: str, kind: str = PROJECT) -> int:
        if path not in self.ids:
            self.ids[path] = len(self.paths)
            self.paths.append(path)
            self.kinds.append(kind)
            self.includes.append([])
        return self.ids[path]

    def external(self, spelling: str) -> int:
        return self.file(external_path(spelling), EXTERNAL)

    def name_only(self, name: str) -> int:
        """A new file, under a path that no other has."""
        path = name
        number = 1
        while path in self.ids:
            number += 1
            path = numbered(name, number)
        return self.file(path, NAME_ONLY)

    def add(self, include: Include) -> None:
        self.includes[include.source].append(include)

    def set_gap(self, file: int, cause: str, detail: str = "") -> None:
        self.unknowns[file] = [Unknown(cause, self.paths[file], detail=detail)]

    def finish(self) -> IncludeGraph:
        """The graph holds copies, so nothing that is done to the builder afterwards changes it."""
        self._drop_explained_reach()
        rows = [sorted(includes, key=_source_order) for includes in self.includes]
        provenance = Provenance(list(self.readings), dict(self.origins), dict(self.documents), list(self.notices))
        return IncludeGraph(
            paths=list(self.paths),
            kinds=list(self.kinds),
            targets=[[include.target for include in row] for row in rows],
            includes_by_file=ListedIncludes(rows),
            line_counts=list(map(self.line_counts.get, range(len(self.paths)))),
            completeness=self._completeness(),
            provenance=provenance,
            suppressions=list(self.suppressions),
            contexts=dict(self.contexts),
            file_contexts=dict(self.file_contexts),
        )

    def _completeness(self) -> Completeness:
        every_include = list(chain.from_iterable(self.includes))
        return Completeness(
            whole=self.whole,
            narrowed=self.narrowed,
            has_spellings=self.has_spellings,
            ignores_case=self.ignores_case,
            docs_met_sources=self.docs_met_sources,
            unknowns=[*chain.from_iterable(self.unknowns.values()), *self.unseen, *self._open_includes(every_include)],
            candidates={external: list(files) for external, files in self.candidates.items()},
            depths=dict(self.depths),
            unnamed=dict(self.unnamed),
            includers_of_reached={include.source for include in every_include if include.evidence == REACHED},
            unread=list(self.unread),
            failures=list(self.failures),
        )

    def _open_includes(self, includes: Sequence[Include]) -> Iterator[Unknown]:
        paths = self.paths
        candidates = {node: tuple(sorted(map(paths.__getitem__, files))) for node, files in self.candidates.items()}
        for include in includes:
            path = paths[include.source]
            may_mean = candidates.get(include.target, ())
            cause = cause_of_unresolved(include.problem, include.form, path, may_mean)
            if cause := Cause.OUTSIDE_DOCS if include.outside_docs else cause:
                written = as_written(include.spelling or "", include.form)
                yield Unknown(cause, path, include.line, written, may_mean, paths[include.target])

    def _drop_explained_reach(self) -> None:
        """A `reached` edge adds nothing where other edges already lead from its source to its target."""
        # With several contexts, an edge of one must not explain a claim of another.
        if self.contexts:
            return
        claims = {}
        for file, includes in enumerate(self.includes):
            reached = {include.target for include in includes if include.evidence == REACHED}
            if reached:
                claims[file] = reached
        if not claims:
            return
        direct = [[include for include in includes if include.evidence != REACHED] for includes in self.includes]
        direct_targets = [[include.target for include in includes] for includes in direct]
        for file, kept_targets in unexplained(direct_targets, claims, self.paths).items():
            first_claims: dict[int, Include] = {}
            for include in self.includes[file]:
                if include.evidence == REACHED:
                    first_claims.setdefault(include.target, include)
            self.includes[file] = direct[file] + [first_claims[target] for target in kept_targets]


def cause_of_unresolved(
    problem: str | None, form: str | None, includer: str, candidates: tuple[str, ...]
) -> str | None:
    """Of the unknown that an unresolved include is. None if it can mean no file of the project."""
    if not problem or not candidates:
        return None
    if problem == WRONG_CASE:
        # A project's Benchmark/Benchmark.h may wrap <benchmark/benchmark.h>, and then cannot mean itself.
        return None if candidates == (includer,) else Cause.WRONG_CASE
    if problem == UNREAD_HEADER:
        return Cause.UNREAD_HEADER
    return Cause.SEVERAL_DECLARE if form == "module" else Cause.AMBIGUOUS


def _source_order(include: Include) -> tuple[bool, bool, int]:
    """By line, then those with no line, then the `reached` edges."""
    return include.evidence == REACHED, include.line is None, include.line or 0


# Dropping the claims "A reaches B" that other edges already explain.


def unexplained(
    known: Sequence[Sequence[int]],
    claims: Mapping[int, set[int]],
    paths: Sequence[str],
) -> dict[int, list[int]]:
    """For each claiming file, the targets that it needs an edge to. What reaches what stays exactly as it was."""
    edges = list(known)
    for file, targets in claims.items():
        edges[file] = [*known[file], *targets]

    # Small claims first: they are deep in the graph, so later walks cross edges that are already thinned.
    def smallest_first(file: int) -> tuple[int, str]:
        return len(claims[file]), paths[file]

    needed = {}
    for file in sorted(claims, key=smallest_first):
        edges[file] = known[file]
        needed[file] = _needed_claims(edges, known[file], claims[file], paths)
        edges[file] = [*known[file], *needed[file]]
    return needed


def _needed_claims(
    edges: Sequence[Sequence[int]], known_targets: Sequence[int], claimed: set[int], paths: Sequence[str]
) -> list[int]:
    explained = reach(edges, known_targets)
    needed: set[int] = set()
    for target in sorted(claimed - explained, key=paths.__getitem__):
        if target in explained:
            continue
        if edges[target]:
            # This claim explains all that lies below it, earlier claims too.
            below = reach(edges, [target])
            needed -= step(edges, below)
            explained |= below
        explained.add(target)
        needed.add(target)
    return sorted(needed, key=paths.__getitem__)
