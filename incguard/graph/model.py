"""The include graph: what every reader builds and every check reads."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from collections.abc import Set as AbstractSet
from functools import cached_property
from types import MappingProxyType
from typing import Any, Final, NamedTuple, Protocol

from incguard.graph.unknown import GAPS, Cause, Unknown

FORMAT_VERSION = 1

# The kinds of file.
PROJECT = "project"
NAME_ONLY = "name-only"  # docs give its name, but not its folder
EXTERNAL = "external"
UNNAMED = "unnamed"  # a box with no link in a map

# The evidence for an edge.
STATED = "stated"
INFERRED = "inferred"  # from the layout of a map
REACHED = "reached"  # the source reaches the target, perhaps through other files
POSSIBLE = "possible"  # one meaning of an unknown. Only a rule's second run sees these.

# Why an include is unresolved.
MISSING = "missing"
AMBIGUOUS = "ambiguous"
WRONG_CASE = "case"
UNREAD_HEADER = "unread-header"  # it is a header outside the project that includes the project's files, or copies one

ONE_CONFIGURATION = "one-configuration"  # the code of a notice

_EMPTY: Mapping[Any, Any] = MappingProxyType({})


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
    # The file included it before, and has changed a macro since: the way to use a list of X macros.
    follows_definition: bool = False
    # The file included it before, code lies between, and it is not known to be read only once.
    follows_code: bool = False

    @property
    def word(self) -> str:
        """For messages, as a noun or a verb."""
        return "import" if self.form == "module" else "include"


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
    is_for_file: bool = False  # it covers the findings about the file itself


class Notice(NamedTuple):
    """A fact about the input that changes no verdict."""

    code: str
    message: str


class Completeness(NamedTuple):
    """How much of the project the graph shows, and what it leaves open."""

    whole: bool = False  # the input is all of the project
    narrowed: bool = False  # -D, -U or a variant may have left out branches
    has_spellings: bool = False
    ignores_case: bool = False  # in spellings, as Windows does
    docs_met_sources: bool = False  # the sources that the docs describe were at hand
    unknowns: Sequence[Unknown] = ()
    # For an external that stands for unresolved includes: the project files that they may mean.
    candidates: Mapping[int, Sequence[int]] = _EMPTY
    depths: Mapping[int, int] = _EMPTY  # a map's number of rows, where its boxes have no names
    unnamed: Mapping[int, Unnamed] = _EMPTY
    includers_of_reached: AbstractSet[int] = frozenset()
    unread: Sequence[str] = ()  # sources that exist, but are excluded or outside the input
    failures: Sequence[str] = ()  # inputs that could not be read


class Reading:
    """Some values of `Provenance.readings`. For `ALL` of the first three, the sources themselves were read."""

    SOURCES = "sources"
    DATABASE = "compile database"
    CMAKE_REPLY = "CMake's reply"
    ALL = frozenset({SOURCES, DATABASE, CMAKE_REPLY})
    LOG = "include log"
    DEPFILES = "depfiles"


class Provenance(NamedTuple):
    """Where the graph came from."""

    readings: Sequence[str] = ()  # the kinds of input, in the words of the report
    origins: Mapping[int, Origin] = _EMPTY
    # For each generated document that was read, by absolute path: the file that it describes.
    documents: Mapping[str, int] = _EMPTY
    notices: Sequence[Notice] = ()
    # The folders, macros and variant that were asked for when it was read.
    include_dirs: Sequence[str] = ()
    defines: Sequence[str] = ()
    undefines: Sequence[str] = ()
    variant: str | None = None


class Linking(NamedTuple):
    """What linking knows at little cost, and others could learn only by making every Include."""

    spellings: Sequence[tuple[str, int]]  # each with each target that it has somewhere
    uneven_files: AbstractSet[int]  # they have an include in only some of the contexts that they are in
    compilation: Any  # a `link.compilation.Compilation`, for asking what another spelling would mean


class IncludesByFile(Protocol):
    """Data from which each file's includes can be made."""

    def of(self, file: int) -> Sequence[Include]: ...


class ListedIncludes(NamedTuple):
    rows: Sequence[Sequence[Include]]

    def of(self, file: int) -> Sequence[Include]:
        return self.rows[file]


_NOTHING_OPEN = Completeness()
_NO_PROVENANCE = Provenance()


class IncludeGraph:
    """Files and the includes between them. It does not change once built: the `with_` methods give another graph.

    Algorithms need only `targets`. The `Include` records of sources are made file by file, when they are asked for,
    because a kernel has 400,000 includes and a report shows a few dozen.

    Graphs and views share their lists, to save copying them. The read-only types are what keeps code from editing one.
    """

    _is_built = False

    def __init__(
        self,
        paths: Sequence[str],
        kinds: Sequence[str],
        targets: Sequence[Sequence[int]],
        includes_by_file: IncludesByFile,
        line_counts: Sequence[int | None],
        completeness: Completeness = _NOTHING_OPEN,
        provenance: Provenance = _NO_PROVENANCE,
        suppressions: Sequence[Suppression] = (),
        contexts: Mapping[str, str | None] = _EMPTY,
        file_contexts: Mapping[int, frozenset[str]] = _EMPTY,
        linking: Linking | None = None,
    ) -> None:
        self.paths: Final = paths
        self.kinds: Final = kinds
        self.targets: Final = targets
        self.completeness: Final = completeness
        self.provenance: Final = provenance
        self.suppressions: Final = suppressions
        # Each context's name, with the variant that it belongs to. Empty when there is only one.
        self.contexts: Final = contexts
        self.file_contexts: Final = file_contexts  # of the files that are not in every context
        self.linking: Final = linking  # if the sources themselves were read, and no other input
        self.includes_by_file: Final = includes_by_file
        self.line_counts: Final = line_counts
        self._includes: dict[int, Sequence[Include]] = {}
        self._is_built = True

    def __setattr__(self, name: str, value: object) -> None:
        if self._is_built:
            raise AttributeError(f"an IncludeGraph does not change once built, so '{name}' cannot be set")
        super().__setattr__(name, value)

    def __delattr__(self, name: str) -> None:
        raise AttributeError(f"an IncludeGraph does not change once built, so '{name}' cannot be deleted")

    @property
    def whole(self) -> bool:
        return self.completeness.whole

    def includes(self, file: int) -> Sequence[Include]:
        """The includes that `file` holds, in the order of `targets[file]`."""
        if not self.targets[file]:
            return ()
        if file not in self._includes:
            self._includes[file] = self.includes_by_file.of(file)
        return self._includes[file]

    def line_count(self, file: int) -> int | None:
        if self.kinds[file] == EXTERNAL:
            return None
        return self.line_counts[file]

    @cached_property
    def ids(self) -> Mapping[str, int]:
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

    @cached_property
    def absent_parts(self) -> Sequence[str]:
        """The files and folders of the project that are not checked out."""
        return [each.path for each in self.unknowns(Cause.UNSEEN)]

    @cached_property
    def gaps(self) -> Mapping[int, Unknown]:
        """For each file whose includes are not all known, the first reason."""
        of_files = [each for each in self.completeness.unknowns if each.cause in GAPS]
        return {self.ids[each.path]: each for each in reversed(of_files)}

    @property
    def is_of_one_build(self) -> bool:
        """Whether compile commands chose its macros and search paths. Asked only of sources."""
        return list(self.provenance.readings) != [Reading.SOURCES]

    @property
    def shows_one_configuration(self) -> bool:
        """Whether it is of docs that leave out the #if branches which Doxygen did not take."""
        return any(notice.code == ONE_CONFIGURATION for notice in self.provenance.notices)

    def own_variant(self, chosen: str | None) -> str | None:
        """The variant whose contexts to look at. Sources that were read under the chosen one have only the default."""
        if chosen in self.contexts.values():
            return chosen
        return None

    def unknowns(self, *causes: str) -> list[Unknown]:
        return [each for cause in causes for each in self._unknowns_by_cause.get(cause, ())]

    def files_with_gap(self, *causes: str) -> set[int]:
        return {self.ids[each.path] for each in self.unknowns(*causes)}

    @cached_property
    def _unknowns_by_cause(self) -> dict[str, list[Unknown]]:
        by_cause: dict[str, list[Unknown]] = {}
        for each in self.completeness.unknowns:
            by_cause.setdefault(each.cause, []).append(each)
        return by_cause

    def with_completeness(self, **changes: Any) -> IncludeGraph:
        return self._copy(self.completeness._replace(**changes), self.provenance)

    def with_provenance(self, **changes: Any) -> IncludeGraph:
        return self._copy(self.completeness, self.provenance._replace(**changes))

    def with_more_failures(self, failures: Iterable[str]) -> IncludeGraph:
        return self.with_completeness(failures=[*self.completeness.failures, *failures])

    def with_more_notices(self, notices: Iterable[Notice]) -> IncludeGraph:
        return self.with_provenance(notices=[*self.provenance.notices, *notices])

    def _copy(self, completeness: Completeness, provenance: Provenance) -> IncludeGraph:
        return IncludeGraph(
            self.paths,
            self.kinds,
            self.targets,
            self.includes_by_file,
            self.line_counts,
            completeness,
            provenance,
            self.suppressions,
            self.contexts,
            self.file_contexts,
            self.linking,
        )
