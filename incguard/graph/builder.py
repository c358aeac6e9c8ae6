"""Building a graph fact by fact."""

from __future__ import annotations

from incguard.graph.model import EXTERNAL, NAME_ONLY, PROJECT, REACHED, Cause, Gap, Include, IncludeGraph
from incguard.graph.names import external_path, numbered
from incguard.graph.reached import unexplained

# When inputs disagree about a file, the one that knows most wins. Those come first.
GAP_CAUSES = (
    Cause.UNREADABLE,
    Cause.MALFORMED,
    Cause.MACRO,
    Cause.EXCLUDED,
    Cause.REPEATS_HIDDEN,
    Cause.INFERRED,
    Cause.REACH_ONLY,
    Cause.TRUNCATED,
    Cause.MENTIONED,
    Cause.UNDOCUMENTED,
)


def gap_rank(gap: Gap | None) -> int:
    return -1 if gap is None else GAP_CAUSES.index(gap.cause)


class GraphBuilder:
    """Facts other than files and includes are set on `graph` directly."""

    def __init__(self) -> None:
        self.includes: list[list[Include]] = []
        self.line_counts: dict[int, int | None] = {}
        self.graph = IncludeGraph([], [], [], self.includes.__getitem__, self.line_counts.get)
        self.ids: dict[str, int] = {}

    def file(self, path: str, kind: str = PROJECT) -> int:
        file = self.ids.get(path)
        if file is None:
            file = self.ids[path] = len(self.includes)
            self.graph.paths.append(path)
            self.graph.kinds.append(kind)
            self.includes.append([])
        return file

    def external(self, spelling: str) -> int:
        return self.file(external_path(spelling), EXTERNAL)

    def name_only(self, name: str) -> int:
        """A new file, under a path that no other has."""
        path, number = name, 1
        while path in self.ids:
            number += 1
            path = numbered(name, number)
        return self.file(path, NAME_ONLY)

    def add(self, include: Include) -> None:
        self.includes[include.source].append(include)

    def finish(self) -> IncludeGraph:
        graph = self.graph
        self._drop_explained_reach()
        for file, includes in enumerate(self.includes):
            includes.sort(key=lambda each: (each.evidence == REACHED, each.line is None, each.line or 0))
            graph.targets.append([include.target for include in includes])
            if includes and includes[-1].evidence == REACHED:
                graph.holders_of_reached.add(file)
            if any(include.outside_docs for include in includes):
                graph.holders_of_outside_docs.add(file)
        return graph

    def _drop_explained_reach(self) -> None:
        claims = {
            file: reached
            for file, includes in enumerate(self.includes)
            if (reached := {include.target for include in includes if include.evidence == REACHED})
        }
        # With several contexts, an edge of one must not explain a claim of another.
        if not claims or self.graph.contexts:
            return
        known = [[each.target for each in includes if each.evidence != REACHED] for includes in self.includes]
        for file, kept in unexplained(known, claims, self.graph.paths).items():
            firsts = {each.target: each for each in reversed(self.includes[file]) if each.evidence == REACHED}
            direct = [include for include in self.includes[file] if include.evidence != REACHED]
            self.includes[file] = direct + [firsts[target] for target in kept]
