"""What a rule type is, and what its check yields."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from collections.abc import Set as AbstractSet
from typing import Any, NamedTuple

from incguard.checks.common.repairs import Repair
from incguard.declared.context import ProjectFiles
from incguard.graph.model import Include
from incguard.graph.tangles import Tangle
from incguard.graph.view import View
from incguard.policy.options import Option

Options = Mapping[str, Any]
PREPARED = "(prepared)"

FILES = Option("patterns", "The files to check.", default="**")
THROUGH = Option("patterns", "Approved wrapper headers. What they include is not reported.")
DIRECT = Option("flag", "Look at direct includes only.", default=False)


class Violation(NamedTuple):
    """`file` is the file to edit, and `include` the include at fault, if there is one."""

    file: int
    message: str
    include: Include | None = None
    sources: Collection[int] = ()
    chain: Sequence[Include] = ()
    value: int | None = None
    limit: int | None = None
    line: int | None = None
    subject: str | None = None  # what is wanted, where no include is at fault
    route: AbstractSet[int] = frozenset()  # every file by which the sources reach the include
    tangle: Tangle | None = None
    repeats: Include | None = None  # the earlier include, if the fault is that `include` repeats it
    is_only_discouraged: bool = False  # it passes, but is a warning where --since finds it to be new
    block: str | None = None  # those with the same one have one remedy, and are shown together
    repair: Repair | None = None


# The causes of the doubts that one unresolved include raises.
AMBIGUOUS_INCLUDE = "ambiguous"
OUTSIDE_DOCS = "outside-docs"
# That of a doubt about files whose folders the input does not give.
NO_FOLDER = "name-only"


class DoubtLevel:
    WARNING = "warning"
    FATAL = "fatal"
    FATAL_IF_CLEAN = "fatal-if-clean"  # the doubt is moot once the rule has found something
    WARNING_IF_CLEAN = "warning-if-clean"


class Unplaced(NamedTuple):
    """A file with no folder, and one that may include it only if it is in some folders."""

    file: int
    holder: int
    patterns: tuple[str, ...]  # for the holder, and the others to which the same applies


class Doubt(NamedTuple):
    """Something unknown that could change a rule's verdict."""

    cause: str
    message: str
    file: int | None = None
    line: int | None = None
    level: str = DoubtLevel.WARNING
    path: str | None = None  # in place of `file`, for one that is not in the graph
    unplaced: tuple[Unplaced, ...] = ()


class ConfigFault(NamedTuple):
    """Something in a rule's options that does not fit the project. It is a warning, unless it `names_nothing`."""

    key: tuple[str, ...]  # from the option's name down
    value: str | None  # the entry of the list there, if it is about one
    message: str
    names_nothing: bool = False
    place: tuple[str, int] | None = None  # the file and line, if it is in one of the project's declarations


class Measure(NamedTuple):
    """What a limit is set on."""

    values: Callable[[View], Callable[[int], int]]  # gives each file's value in a view
    message: str  # has a `{}` for the value
    weights: Callable[[View, int], int] | None = None  # what each file adds to a sum. A depth has none.
    inward: bool = False  # the value comes from the files above, not from those below
    direct: bool = False  # the value comes from direct includes only

    @property
    def is_depth(self) -> bool:
        return self.weights is None


class RuleType(NamedTuple):
    """`check` receives a view and the rule's options, with each pattern option as a `Selection`.

    Whatever the engine must know about a type is a field here. It never asks for the type's name.
    """

    summary: str
    options: Mapping[str, Option]
    check: Callable[[View, Options], Iterable[Violation | Doubt]]
    example: str = ""
    across_contexts: bool = False  # check once, on the includes of all build contexts together
    measure: Callable[[Options], Measure] | None = None  # for a limit
    finds_missing_includes: bool = False  # its violations are of includes that are absent, so hiding one can add some
    judges_files: bool = False  # its violations are about a file, so a suppression for a whole file is of use
    subject: str = "files"  # the option that selects the files which its violations are in, if it has that one
    reads_text: bool = False  # its verdict can depend on more of a source than its directives
    judges_repeats: bool = False  # it looks at `Include.follows_code`
    # Looks for faults in the options, once, with the includes of all build contexts.
    review: Callable[[View, Options], Iterable[ConfigFault]] | None = None
    # Reads what the project declares, once. `check` and `review` find the result among the options, as PREPARED.
    prepare: Callable[[ProjectFiles, View, Options], Any] | None = None
    # Gives the folder of the build whose search paths and macros the sources are to be read with.
    find_build: Callable[[ProjectFiles, Options], str] | None = None
    # Gives the files of each of the project's targets, from what was prepared.
    targets: Callable[[Any], Mapping[str, AbstractSet[int]]] | None = None


def at_include(include: Include, message: str) -> Violation:
    """The violation of a rule about direct includes."""
    return Violation(include.source, message, include, (include.source,), (include,))
