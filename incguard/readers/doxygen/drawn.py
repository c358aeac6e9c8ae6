"""Edges from drawn graphs, for files whose includes the docs do not spell out."""

from __future__ import annotations

from collections.abc import Container, Mapping, Sequence

from incguard.graph.builder import GraphBuilder, gap_rank
from incguard.graph.components import find_components, longest_chains
from incguard.graph.model import (
    AMBIGUOUS,
    EXTERNAL,
    INFERRED,
    PROJECT,
    REACHED,
    STATED,
    Cause,
    Gap,
    Include,
    Origin,
    Unnamed,
)
from incguard.graph.names import could_mean, folder_of, name_of, unnumbered
from incguard.graph.reached import unexplained
from incguard.graph.standard import is_system_header
from incguard.readers.doxygen.facts import ROOT, Drawing

_DEFAULT_MAX_NODES = 50


class DrawnEdges:
    """`settled` files have all their includes from pages or listings, which override any picture."""

    def __init__(self, builder: GraphBuilder, files: Mapping[str, int], settled: Container[int]) -> None:
        self._builder = builder
        self._files = files
        self._settled = settled
        self._edges: dict[int, dict[int, Include]] = {}
        self._claims: dict[int, set[int]] = {}
        self._claimed_in: dict[int, list[tuple[Drawing, dict[int, int]]]] = {}
        self.gaps: dict[int, Gap | None] = {}

    def add(self, drawings: Sequence[Drawing]) -> None:
        # A map shows no sign of being cut short, except that it has exactly DOT_GRAPH_MAX_NODES boxes.
        largest = max(len(drawing.lines) for drawing in drawings)
        limit = largest if largest % _DEFAULT_MAX_NODES == 0 else None
        mentioned: set[int] = set()
        for drawing in drawings:
            boxes = {box: self._files[key] for box, key in drawing.pages.items()}
            boxes[ROOT] = self._files[drawing.page or ""]
            if drawing.cut is None and len(drawing.lines) == limit:
                # Truncation also renumbers the boxes, which breaks inference.
                drawing = drawing._replace(cut=drawing.pages.keys(), edges=drawing.edges if drawing.stated else ())
            self._add_edges(drawing, boxes)
            self._add_knowledge(drawing, boxes)
            mentioned.update(boxes.values())
        for file in mentioned - self.gaps.keys():
            self.gaps[file] = Gap(Cause.MENTIONED)
        self._finish()

    def _add_edges(self, drawing: Drawing, boxes: dict[int, int]) -> None:
        evidence = STATED if drawing.stated else INFERRED
        for parent, child, line in drawing.edges:
            holder, included = (child, parent) if drawing.reverse else (parent, child)
            source, target = boxes.get(holder), boxes.get(included)
            if source is None or (target is None and included not in drawing.labels):
                continue
            known = self._edges.setdefault(source, {})
            if target in known and (not drawing.stated or known[target].evidence == STATED):
                continue
            include = Include(source, target or 0, evidence=evidence, origin=Origin(drawing.origin.path, line))
            if drawing.labels and not drawing.reverse and included != ROOT:
                include = self._by_label(include, drawing.labels[included], target is not None)
            elif (
                drawing.labels
                and drawing.reverse
                and is_system_header(name := name_of(self._builder.paths[include.target]))
            ):
                # An included-by graph shows no spellings, and Doxygen links <time.h> to any time.h.
                include = self._by_label(include, name, linked=True)
            known[include.target] = include
        if not drawing.stated:
            root = boxes[ROOT]
            for source, targets in (
                [(file, [root]) for file in boxes.values()] if drawing.reverse else [(root, boxes.values())]
            ):
                self._claims.setdefault(source, set()).update(targets)
                self._claimed_in.setdefault(source, []).append((drawing, boxes))

    def _by_label(self, include: Include, label: str, linked: bool) -> Include:
        """A label is some include's spelling. It names an external, and shows up a link that Doxygen guessed."""
        builder = self._builder
        if linked:
            path, kind = unnumbered(builder.paths[include.target]), builder.kinds[include.target]
            beside = folder_of(path) == folder_of(builder.paths[include.source])
            if kind == EXTERNAL or (
                could_mean(label, path, kind == PROJECT) and (beside or not is_system_header(label))
            ):
                return include
        node = self._builder.external(label)
        if not is_system_header(label) and node not in builder.candidates:
            name = name_of(label)
            own = (
                file
                for file in set(self._files.values())
                if builder.kinds[file] != EXTERNAL and name in builder.paths[file]
            )
            builder.candidates[node] = sorted(
                file for file in own if could_mean(label, unnumbered(builder.paths[file]))
            )
        return include._replace(
            target=node, spelling=label, problem=AMBIGUOUS if builder.candidates.get(node) else None
        )

    def _add_knowledge(self, drawing: Drawing, boxes: dict[int, int]) -> None:
        builder = self._builder
        root = boxes[ROOT]
        builder.documents[drawing.origin.path] = root
        if drawing.reverse:
            builder.origins.setdefault(root, drawing.origin)
            return
        builder.origins[root] = drawing.origin
        cut = drawing.cut or ()
        if drawing.stated:
            for box, file in boxes.items():
                self._know(file, Gap(Cause.TRUNCATED) if box in cut else None)
        else:
            self._know(root, Gap(Cause.TRUNCATED if cut else Cause.INFERRED if drawing.edges else Cause.REACH_ONLY))
        if root in self._settled or drawing.labels:
            return
        if unnamed := len(drawing.lines) - len(boxes):
            direct = len({child for parent, child, _ in drawing.edges if parent == ROOT and child not in boxes})
            builder.unnamed[root] = Unnamed(direct, unnamed - direct, STATED if drawing.stated else INFERRED)
        if (depth := _stated_depth(drawing) if drawing.stated else drawing.depth) is not None:
            builder.depths[root] = depth

    def _know(self, file: int, gap: Gap | None) -> None:
        if file not in self.gaps or gap_rank(gap) < gap_rank(self.gaps[file]):
            self.gaps[file] = gap

    def _finish(self) -> None:
        builder = self._builder
        for file, includes in self._edges.items():
            if file not in self._settled:
                complete = self.gaps.get(file, True) is None
                builder.includes[file] += [
                    each for each in includes.values() if each.evidence == STATED or not complete
                ]
        claims = {
            file: targets - {file}
            for file, targets in self._claims.items()
            if file not in self._settled and self.gaps[file] is not None
        }
        known = [[include.target for include in includes] for includes in builder.includes]
        for file, targets in unexplained(known, claims, self._builder.paths).items():
            for target in targets:
                builder.add(Include(file, target, evidence=REACHED, origin=self._origin_of_claim(file, target)))
        self._builder.candidates = {node: files for node, files in self._builder.candidates.items() if files}

    def _origin_of_claim(self, source: int, target: int) -> Origin:
        return next(
            Origin(drawing.origin.path, drawing.lines.get(box))
            for drawing, boxes in self._claimed_in[source]
            for box, file in boxes.items()
            if ((file, boxes[ROOT]) if drawing.reverse else (boxes[ROOT], file)) == (source, target)
        )


def _stated_depth(drawing: Drawing) -> int:
    index = {box: position for position, box in enumerate(dict.fromkeys([ROOT, *drawing.lines]))}
    edges: list[list[int]] = [[] for _ in index]
    for parent, child, _ in drawing.edges:
        edges[index[parent]].append(index[child])
    return longest_chains(edges, find_components(edges))[0]
