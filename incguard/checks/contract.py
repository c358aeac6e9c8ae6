"""What a rule type is, what its check yields, and what several checks share."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from collections.abc import Set as AbstractSet
from typing import Any, NamedTuple

from incguard.declared.project_files import ProjectFiles
from incguard.graph.cycles import Cycle
from incguard.graph.model import Include, Suppression
from incguard.graph.unknown import Unknown
from incguard.graph.view import View
from incguard.policy.options import Option
from incguard.policy.selection import Binding, Selection

Options = Mapping[str, Any]
Identity = tuple[object, ...]
PREPARED = "(prepared)"

FILES = Option("patterns", "The files to check.", default="**")
THROUGH = Option("patterns", "Approved wrapper headers. What they include is not reported.")
DIRECT = Option("flag", "Look at direct includes only.", default=False)


class Way:
    """How some files reach the bad includes of one part of a rule. The engine traces the chains, if it needs them."""

    def __init__(
        self, view: View, sources: AbstractSet[int], passable: AbstractSet[int], between: AbstractSet[int]
    ) -> None:
        self.view = view
        self.sources = sources
        self.passable = passable  # the other files that a chain may run through
        self.between = between  # those of them that lie between the sources and such an include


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
    way: Way | None = None
    route: AbstractSet[int] = frozenset()  # every file by which the sources reach the include
    cycle: Cycle | None = None
    repeats: Include | None = None  # the earlier include, if the fault is that `include` repeats it
    is_only_discouraged: bool = False  # it passes, but is a warning where --since finds it to be new
    shown_with: str | None = None  # those with the same one have one remedy, and are shown together
    repair: Repair | None = None
    # Gives the files by way of which the sources may reach the include's target. Few runs need them.
    allowed_by_way_of: Callable[[], AbstractSet[int]] = frozenset
    message_for: Callable[[AbstractSet[int]], str] | None = None  # for some of its sources, if that says less

    @property
    def identity(self) -> Identity:
        """Equal for one cause, in whichever context or by whichever member it was found."""
        if self.cycle:
            return tuple(self.cycle.members)
        if include := self.include:
            return include.source, include.target, include.line
        if self.subject:
            return self.file, self.subject
        if self.value is not None:
            # The message holds the value, which may differ between contexts.
            return (self.file,)
        return self.file, self.message

    @property
    def evidence(self) -> list[Include]:
        """Includes that together are enough to make it."""
        return [*filter(None, (self.include, self.repeats)), *self.chain]


class Needs:
    """How much a rule must know about the files that it starts from."""

    NOTHING = "nothing"
    REACH = "reach"
    CHAINS = "chains"  # and cycles, which edges inferred from many maps show well enough
    DIRECT = "direct"


class Sight(NamedTuple):
    """What a rule looks at. The default is the includes of all files, and of all that those pull in."""

    starts: Sequence[Selection] | None = None  # the files that it judges. None for all.
    # A rule must set those of the next six that hold for it, or an input that lacks them would pass.
    needs: str = Needs.CHAINS
    inward: bool = False  # it judges them by what includes them
    groups: bool = False  # it joins files into its `goals`, or else by their folders
    spellings: bool = False
    lines: bool = False
    spans_units: bool = False  # it joins what different units include, so it needs all build contexts together
    # These only spare the user warnings, as `starts` does.
    follows: bool = True  # the includes of what they pull in count too
    goals: Sequence[Selection] = ()  # it asks whether an included file is in one of these
    through: Selection | None = None  # it follows no chain into these
    first_only: bool = False  # it looks only at each file's first include
    enters_submodules: bool = True
    skips: Callable[[str], bool] | None = None  # whether it leaves out one of its `starts`, by path
    ignores: Collection[str] = ()  # the causes that cannot change its verdict


def following(starts: Sequence[Selection] | None, direct: bool, **more: Any) -> Sight:
    """For a rule that has the option `direct`."""
    return Sight(starts, Needs.DIRECT if direct else Needs.REACH, follows=not direct, **more)


class ConfigFault(NamedTuple):
    """Something in a rule's options that does not fit the project. It is a warning, unless it `names_nothing`."""

    key: tuple[str, ...]  # from the option's name down. With a `place`, what tells it from others there.
    value: str | None  # the entry of the list there, if it is about one
    message: str
    names_nothing: bool = False
    place: tuple[str, int] | None = None  # the file and line, if it is in one of the project's declarations
    rests_on: Collection[int] = ()  # it is no fault unless all the includes of these files are known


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
    check: Callable[[View, Options], Iterable[Violation | Unknown]]  # an Unknown is about what was prepared
    example: str = ""
    is_about_absence: bool = False  # its violations are of includes that are missing, so one more can take some away
    sight: Callable[[Options], Sight] = lambda _options: Sight()
    # Says why the options cannot be applied to these files, if they cannot.
    refuse: Callable[[View, Options], str | None] = lambda _view, _options: None
    across_contexts: bool = False  # check once, on the includes of all build contexts together
    measure: Callable[[Options], Measure] | None = None  # for a limit
    judges_files: bool = False  # its violations are about a file, so a suppression for a whole file is of use
    subject: str = "files"  # the option that selects the files which its violations are in, if it has that one
    reads_text: bool = False  # its verdict can depend on more of a source than its directives
    judges_repeats: bool = False  # it looks at `Include.follows_code`
    # Looks for faults in the options, once, with all the includes that are possible in any build context.
    review: Callable[[View, Options], Iterable[ConfigFault]] | None = None
    # Reads what the project declares, once. `check` and `review` find the result among the options, as PREPARED.
    prepare: Callable[[ProjectFiles, View, Options], Any] | None = None
    # Gives the build whose search paths and macros the sources are to be read with, if there is one.
    build_input: Callable[[ProjectFiles, Options], Any] | None = None
    # Gives the files of each of the project's targets, from what was prepared and the graph's `ids`.
    targets: Callable[[Any, Mapping[str, int]], Mapping[str, AbstractSet[int]]] | None = None


def at_include(include: Include, message: str) -> Violation:
    """The violation of a rule about direct includes."""
    return Violation(include.source, message, include, (include.source,), (include,))


# What would mend a finding that has one right answer. `incguard.fixes` makes the edit, where that is safe.


class Respell(NamedTuple):
    """An include in the wrong letter case gets the right one."""

    include: Include
    form: str | None = None
    without_dots: bool = False


class RemoveRepeat(NamedTuple):
    include: Include
    first: Include


class SetGuard(NamedTuple):
    """What the header should have."""

    pragma: bool
    macro: str = ""
    endif_comment: str | None = None  # None if any will do


class DropSuppression(NamedTuple):
    suppression: Suppression
    rule: str


class Unmendable(NamedTuple):
    """For a finding of a kind that is often fixed, to say why this one is not."""

    reason: str


Repair = Respell | RemoveRepeat | SetGuard | DropSuppression | Unmendable


# What the max- rules share.

LIMIT = Option("count", "The highest value that passes.", required=True)


def over_limit(view: View, files: Iterable[int], measure: Measure, limit: int) -> Iterator[Violation]:
    value_of = measure.values(view)
    for file in files:
        value = value_of(file)
        if value > limit:
            yield Violation(file, limit_message(measure, value, limit), value=value, limit=limit)


def limit_message(measure: Measure, value: int, limit: int) -> str:
    statement = measure.message.format(f"{value:,}")
    return f"{statement} (limit {limit:,})"


def count_as_one(view: View, file: int) -> int:
    return 1


# For pattern options that a rule may leave out.


def bound(selection: Selection | None, binding: Binding) -> Selection | None:
    if selection is None:
        return None
    return selection.bind(binding)


def files_of(selection: Selection | None) -> AbstractSet[int]:
    if selection is None:
        return frozenset()
    return selection.files
