"""Edges from drawn graphs, for files whose includes the docs do not spell out."""

from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple

from incguard.graph.builder import GraphBuilder, unexplained
from incguard.graph.components import Structure
from incguard.graph.conventions import is_system_header
from incguard.graph.model import AMBIGUOUS, EXTERNAL, INFERRED, PROJECT, REACHED, STATED, Include, Origin, Unnamed
from incguard.graph.names import could_mean, folder_of, name_of, unnumbered
from incguard.graph.unknown import Cause, gap_rank
from incguard.readers.doxygen.facts import ROOT, Drawing

_DEFAULT_MAX_NODES = 50


class _PlacedDrawing(NamedTuple):
    drawing: Drawing
    file_of: dict[int, int]  # for the root and the linked boxes


def add_drawn_edges(
    builder: GraphBuilder, drawings: Sequence[Drawing], files: Mapping[str, int], spelled: Container[int]
) -> dict[int, str | None]:
    """Returns what the drawings leave unknown of each file that they show, which is None if they show it all.

    The `spelled` files have all their includes from pages or listings, which override any picture.
    """
    if not drawings:
        return {}
    edges = _DrawnEdges(builder, files, spelled)
    largest = max(len(drawing.lines) for drawing in drawings)
    for drawing in drawings:
        edges.collect(_with_likely_cuts(drawing, largest))
    edges.add_to_graph()
    return edges.gaps


def _with_likely_cuts(drawing: Drawing, largest: int) -> Drawing:
    """A map shows no sign of being cut short, except that it has exactly DOT_GRAPH_MAX_NODES boxes."""
    is_at_limit = len(drawing.lines) == largest and largest % _DEFAULT_MAX_NODES == 0
    if drawing.cut is not None or not is_at_limit:
        return drawing
    if drawing.stated:
        return drawing._replace(cut=drawing.pages.keys())
    # Truncation also renumbers the boxes, which breaks inference.
    return drawing._replace(cut=drawing.pages.keys(), edges=())


class _DrawnEdges:
    def __init__(self, builder: GraphBuilder, files: Mapping[str, int], spelled: Container[int]) -> None:
        self._builder = builder
        self._files = files
        self._spelled = spelled
        self._includes: dict[int, dict[int, Include]] = {}  # by source and target
        self._shown: set[int] = set()
        # A map with no arrows still shows what reaches what.
        self._reached: dict[int, set[int]] = {}
        self._reached_in: dict[int, list[_PlacedDrawing]] = {}
        self._with_depth_by_rows: set[int] = set()
        self.gaps: dict[int, str | None] = {}

    def collect(self, drawing: Drawing) -> None:
        file_of = {box: self._files[key] for box, key in drawing.pages.items()}
        root = self._files[drawing.page or ""]
        file_of[ROOT] = root
        self._shown.update(file_of.values())
        self._collect_includes(drawing, file_of)
        if not drawing.stated:
            self._collect_reach(_PlacedDrawing(drawing, file_of))
        self._builder.documents[drawing.origin.path] = root
        if drawing.reverse:
            self._builder.origins.setdefault(root, drawing.origin)
            return
        self._builder.origins[root] = drawing.origin
        self._collect_gaps(drawing, file_of)
        if root not in self._spelled and not drawing.labels:
            self._record_size(drawing, file_of)

    def _collect_includes(self, drawing: Drawing, file_of: Mapping[int, int]) -> None:
        evidence = _evidence_of(drawing)
        for source_box, target_box, line in drawing.edges:
            if drawing.reverse:
                source_box, target_box = target_box, source_box
            source = file_of.get(source_box)
            target = file_of.get(target_box)
            if source is None:
                continue
            if target is None and target_box not in drawing.labels:
                continue
            known = self._includes.setdefault(source, {})
            # The first drawing of an edge stands, unless this one is surer, or as sure and the includer's own.
            if target in known:
                is_surer = evidence == STATED and known[target].evidence == INFERRED
                is_own = source_box == ROOT and not drawing.reverse and known[target].evidence == evidence
                if not is_surer and not is_own:
                    continue
            include = Include(source, target or 0, evidence=evidence, origin=Origin(drawing.origin.path, line))
            if drawing.labels:
                include = self._checked_by_label(include, drawing, target_box)
            known[include.target] = include

    def _checked_by_label(self, include: Include, drawing: Drawing, box: int) -> Include:
        """A label is some include's spelling. It names an external, and shows up a link that Doxygen guessed."""
        if drawing.reverse:
            # An included-by graph shows no spellings, and Doxygen links <time.h> to any time.h.
            spelling = name_of(self._builder.paths[include.target])
            is_right = not is_system_header(spelling) or self._fits(spelling, include)
        else:
            spelling = drawing.labels[box]
            is_right = box == ROOT or (box in drawing.pages and self._fits(spelling, include))
        if is_right:
            return include
        return self._to_external(include, spelling)

    def _fits(self, spelling: str, include: Include) -> bool:
        kind = self._builder.kinds[include.target]
        if kind == EXTERNAL:
            return True
        path = unnumbered(self._builder.paths[include.target])
        if not could_mean(spelling, path, placed=kind == PROJECT):
            return False
        is_beside = folder_of(path) == folder_of(self._builder.paths[include.source])
        return is_beside or not is_system_header(spelling)

    def _to_external(self, include: Include, spelling: str) -> Include:
        candidates = self._builder.candidates
        external = self._builder.external(spelling)
        if external not in candidates and not is_system_header(spelling):
            candidates[external] = self._files_meant_by(spelling)
        include = include._replace(target=external, spelling=spelling)
        if candidates.get(external):
            return include._replace(problem=AMBIGUOUS)
        return include

    def _files_meant_by(self, spelling: str) -> list[int]:
        name = name_of(spelling)
        files = []
        for file in set(self._files.values()):
            path = self._builder.paths[file]
            if name not in path or self._builder.kinds[file] == EXTERNAL:
                continue
            if could_mean(spelling, unnumbered(path)):
                files.append(file)
        return sorted(files)

    def _collect_reach(self, placed: _PlacedDrawing) -> None:
        root = placed.file_of[ROOT]
        if not placed.drawing.reverse:
            self._reached.setdefault(root, set()).update(placed.file_of.values())
            self._reached_in.setdefault(root, []).append(placed)
            return
        for file in placed.file_of.values():
            self._reached.setdefault(file, set()).add(root)
            self._reached_in.setdefault(file, []).append(placed)

    def _collect_gaps(self, drawing: Drawing, file_of: Mapping[int, int]) -> None:
        if not drawing.stated:
            self._narrow_gap(file_of[ROOT], _gap_of_map(drawing))
            return
        for box, file in file_of.items():
            if drawing.cut and box in drawing.cut:
                self._narrow_gap(file, Cause.TRUNCATED)
            else:
                self._narrow_gap(file, None)

    def _narrow_gap(self, file: int, gap: str | None) -> None:
        if file not in self.gaps or gap_rank(gap) < gap_rank(self.gaps[file]):
            self.gaps[file] = gap

    def _record_size(self, drawing: Drawing, file_of: Mapping[int, int]) -> None:
        """Boxes with neither link nor label join no graph, but they count towards limits."""
        root = file_of[ROOT]
        unnamed = len(drawing.lines) - len(file_of)
        if unnamed:
            children = {child for parent, child, _ in drawing.edges if parent == ROOT}
            direct = len(children - file_of.keys())
            self._builder.unnamed[root] = Unnamed(direct, unnamed - direct, _evidence_of(drawing))
        if drawing.stated:
            self._builder.depths[root] = _stated_depth(drawing)
        elif drawing.depth is not None:
            self._builder.depths[root] = drawing.depth
            self._with_depth_by_rows.add(root)

    def add_to_graph(self) -> None:
        for file in self._shown - self.gaps.keys():
            self.gaps[file] = Cause.MENTIONED
        self._add_includes()
        self._add_unexplained_reach()
        self._discount_cycles()
        candidates = self._builder.candidates
        self._builder.candidates = {external: files for external, files in candidates.items() if files}

    def _add_includes(self) -> None:
        for file, includes in self._includes.items():
            if file in self._spelled:
                continue
            is_fully_stated = self.gaps[file] is None
            for include in includes.values():
                if include.evidence == STATED or not is_fully_stated:
                    self._builder.add(include)

    def _add_unexplained_reach(self) -> None:
        claims = {}
        for file, targets in self._reached.items():
            if file not in self._spelled and self.gaps[file] is not None:
                claims[file] = targets - {file}
        direct_targets = []
        for includes in self._builder.includes:
            direct_targets.append([include.target for include in includes])
        for file, kept_targets in unexplained(direct_targets, claims, self._builder.paths).items():
            for target in kept_targets:
                origin = self._origin_of_reach(file, target)
                self._builder.add(Include(file, target, evidence=REACHED, origin=origin))

    def _discount_cycles(self) -> None:
        """A map's rows count the steps within a cycle, and a depth does not. So they prove that much less."""
        depths = self._builder.depths
        targets = [[include.target for include in includes] for includes in self._builder.includes]
        components = Structure(targets).components
        steps_in_cycles = [0] * len(targets)  # the most that a chain from each file can have
        proven = [0] * len(targets)
        for members in components.bottom_up() if components.cycles else ():
            below = {target for member in members for target in targets[member]}.difference(members)
            steps = max((steps_in_cycles[file] for file in below), default=0) + len(members) - 1
            by_rows = self._with_depth_by_rows.intersection(members)
            shown = [depths.get(file, 0) - (steps if file in by_rows else 0) for file in members]
            depth = max([0, *shown, *(proven[file] + 1 for file in below)])
            for file in members:
                steps_in_cycles[file] = steps
                proven[file] = depth
            if steps:
                depths.update(dict.fromkeys(by_rows, depth))

    def _origin_of_reach(self, source: int, target: int) -> Origin:
        for placed in self._reached_in[source]:
            box = _box_that_shows_reach(placed, source, target)
            if box is not None:
                return Origin(placed.drawing.origin.path, placed.drawing.lines.get(box))
        raise AssertionError("every reach comes from a drawing")


def _box_that_shows_reach(placed: _PlacedDrawing, source: int, target: int) -> int | None:
    root, other = source, target
    if placed.drawing.reverse:
        root, other = target, source
    if placed.file_of[ROOT] != root:
        return None
    for box, file in placed.file_of.items():
        if file == other:
            return box
    return None


def _evidence_of(drawing: Drawing) -> str:
    if drawing.stated:
        return STATED
    return INFERRED


def _gap_of_map(drawing: Drawing) -> str:
    """What a map with no arrows leaves unknown of its root."""
    if drawing.cut:
        return Cause.TRUNCATED
    if drawing.edges:
        return Cause.INFERRED
    return Cause.REACH_ONLY


def _stated_depth(drawing: Drawing) -> int:
    node_of = {ROOT: 0}
    for box in drawing.lines:
        node_of.setdefault(box, len(node_of))
    children: list[list[int]] = [[] for _ in node_of]
    for parent, child, _ in drawing.edges:
        children[node_of[parent]].append(node_of[child])
    depths = Structure(children).depths
    return depths[node_of[ROOT]]
