"""The include graph: what every reader builds and every check reads."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from typing import NamedTuple

FORMAT_VERSION = 1
PROJECT, NAME_ONLY, EXTERNAL, UNNAMED = "project", "name-only", "external", "unnamed"
STATED, INFERRED, REACHED = "stated", "inferred", "reached"
MISSING, AMBIGUOUS, WRONG_CASE = "missing", "ambiguous", "case"


class Cause:
    """Why a file's own includes are not all known."""

    UNREADABLE = "unreadable"
    MALFORMED = "malformed"
    MACRO = "macro"  # an include through a macro that could not be expanded
    EXCLUDED = "excluded"
    TRUNCATED = "truncated"  # a drawn graph was cut short here
    UNDOCUMENTED = "undocumented"  # generated docs name the file, but hold nothing on its includes
    INFERRED = "inferred"  # all that it reaches is known, and some of its direct includes
    REACH_ONLY = "reach-only"  # all that it reaches is known, and none of its direct includes
    MENTIONED = "mentioned"  # known only as something that another file reaches
    REPEATS_HIDDEN = "repeats-hidden"  # a compiler log leaves out includes of headers already read


class Origin(NamedTuple):
    """Where a generated input shows something."""

    path: str
    line: int | None = None


class Include(NamedTuple):
    """One edge. `source` and `target` index `IncludeGraph.paths`."""

    source: int
    target: int
    line: int | None = None
    spelling: str | None = None
    form: str | None = None
    condition: str | None = None
    evidence: str = STATED
    contexts: frozenset[str] | None = None
    origin: Origin | None = None
    problem: str | None = None
    # Docs have no file for it, and no sources were at hand to say whether the project has.
    outside_docs: bool = False


class Gap(NamedTuple):
    cause: str
    detail: str = ""
    line: int | None = None


class Unnamed(NamedTuple):
    """The boxes with no link in one file's map. Counted, not stored, since they join nothing."""

    direct: int
    indirect: int
    evidence: str


class Suppression(NamedTuple):
    file: int
    line: int
    include_line: int | None
    rules: tuple[str, ...]
    reason: str


class Notice(NamedTuple):
    """A fact about the input that changes no verdict."""

    code: str
    message: str


class IncludeGraph:
    """Files and the includes between them.

    Algorithms need only `targets`. The details of each include are fetched file by file, through `details`,
    because a kernel has 400,000 includes and a report shows a few dozen.
    """

    def __init__(
        self,
        paths: list[str],
        kinds: list[str],
        targets: list[list[int]],
        details: Callable[[int], Sequence[Include]],
        count_lines: Callable[[int], int | None],
    ) -> None:
        self.paths = paths
        self.kinds = kinds
        self.targets = targets
        self._details = details
        self._includes: dict[int, Sequence[Include]] = {}
        self._count_lines = count_lines
        self._lines: dict[int, int | None] = {}
        self.whole = False
        self.gaps: dict[int, Gap] = {}
        self.depths: dict[int, int] = {}
        self.unnamed: dict[int, Unnamed] = {}
        self.origins: dict[int, Origin] = {}
        # For an external that stands for unresolved includes: the project files that they may mean.
        self.candidates: dict[int, Sequence[int]] = {}
        self.holders_of_reached: set[int] = set()
        self.holders_of_outside_docs: set[int] = set()
        self.suppressions: list[Suppression] = []
        # Each context's name, with the variant that it belongs to. Empty when there is only one.
        self.contexts: dict[str, str | None] = {}
        self.file_contexts: dict[int, frozenset[str]] = {}
        self.unread: list[str] = []  # sources that exist, but are excluded or outside the input
        self.narrowed = False  # -D, -U or a variant may have left out branches
        self.notices: list[Notice] = []
        self.failures: list[str] = []
        self.readings: list[str] = []
        self.has_spellings = False
        self.docs_met_sources = False  # the sources that the docs describe were at hand
        # For each generated document that was read, by absolute path: the file that it describes.
        self.documents: dict[str, int] = {}

    def includes(self, file: int) -> Sequence[Include]:
        """The includes that `file` holds, in the order of `targets[file]`."""
        known = self._includes.get(file)
        if known is None:
            known = self._includes[file] = self._details(file) if self.targets[file] else ()
        return known

    def line_count(self, file: int) -> int | None:
        if file not in self._lines:
            self._lines[file] = self._count_lines(file) if self.kinds[file] != EXTERNAL else None
        return self._lines[file]

    @property
    def consulted(self) -> Collection[int]:
        """The files whose includes have been asked for in detail."""
        return self._includes.keys()

    @property
    def counted_lines(self) -> bool:
        return bool(self._lines)

    @cached_property
    def ids(self) -> dict[str, int]:
        """Each file's id, by its path."""
        return dict(zip(self.paths, range(len(self.paths))))

    @cached_property
    def externals(self) -> frozenset[int]:
        return frozenset([file for file, kind in enumerate(self.kinds) if kind == EXTERNAL])

    @cached_property
    def name_only(self) -> frozenset[int]:
        return frozenset([file for file, kind in enumerate(self.kinds) if kind == NAME_ONLY])

    @cached_property
    def own_files(self) -> frozenset[int]:
        return frozenset(range(len(self.paths))) - self.externals

    def doubting_only(self, edges: Collection[tuple[int, int]]) -> IncludeGraph:
        """A copy in which every unresolved include but these is taken for settled."""

        def settled_unless_named(include: Include) -> Include:
            if (include.source, include.target) in edges:
                return include
            return include._replace(problem=None, outside_docs=False)

        def details(file: int) -> list[Include]:
            return list(map(settled_unless_named, self.includes(file)))

        graph = IncludeGraph(self.paths, self.kinds, self.targets, details, self.line_count)
        vars(graph).update({name: value for name, value in vars(self).items() if not name.startswith("_")})
        graph.candidates = {node: self.candidates[node] for _, node in edges if node in self.candidates}
        return graph

    def own_variant(self, chosen: str | None) -> str | None:
        """The variant whose contexts to look at. Sources that were read under the chosen one have only the default."""
        return chosen if chosen in self.contexts.values() else None

    def with_gap(self, *causes: str) -> set[int]:
        return {file for file, gap in self.gaps.items() if gap.cause in causes}
