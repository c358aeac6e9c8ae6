"""Building a graph fact by fact."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain

from incguard.graph.model import (
    EXTERNAL,
    NAME_ONLY,
    PROJECT,
    REACHED,
    Cause,
    Completeness,
    Gap,
    Include,
    IncludeGraph,
    ListedIncludes,
    Notice,
    Origin,
    Provenance,
    Suppression,
    Unnamed,
    Unseen,
)
from incguard.graph.names import external_path, numbered
from incguard.graph.reached import unexplained

# When inputs disagree about a file, the one that knows most wins. Those come first.
GAP_CAUSES = (
    Cause.UNREADABLE,
    Cause.MALFORMED,
    Cause.ENDING,
    Cause.ABSENT,
    Cause.COMMAND,
    Cause.MACRO,
    Cause.EXCLUDED,
    Cause.REPEATS_HIDDEN,
    Cause.HIDDEN_HEADERS,
    Cause.UNKNOWN_UNIT,
    Cause.INFERRED,
    Cause.REACH_ONLY,
    Cause.TRUNCATED,
    Cause.MENTIONED,
    Cause.UNDOCUMENTED,
)


def gap_rank(gap: Gap | None) -> int:
    """Lower for an input that knows more about the file."""
    if gap is None:
        return -1
    return GAP_CAUSES.index(gap.cause)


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
        self.gaps: dict[int, Gap] = {}
        self.candidates: dict[int, Sequence[int]] = {}
        self.depths: dict[int, int] = {}
        self.unnamed: dict[int, Unnamed] = {}
        self.unread: list[str] = []
        self.unseen: list[Unseen] = []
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
            gaps=dict(self.gaps),
            candidates={external: list(files) for external, files in self.candidates.items()},
            depths=dict(self.depths),
            unnamed=dict(self.unnamed),
            holders_of_reached={include.source for include in every_include if include.evidence == REACHED},
            holders_of_outside_docs={include.source for include in every_include if include.outside_docs},
            unread=list(self.unread),
            unseen=list(self.unseen),
            failures=list(self.failures),
        )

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


def _source_order(include: Include) -> tuple[bool, bool, int]:
    """By line, then those with no line, then the `reached` edges."""
    return include.evidence == REACHED, include.line is None, include.line or 0
