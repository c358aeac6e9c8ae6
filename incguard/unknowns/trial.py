"""One application of a rule to a view, and what each step of judging it gives."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from collections.abc import Set as AbstractSet
from functools import cached_property
from typing import NamedTuple

from incguard.checks.contract import Measure, Options, RuleType, Sight, Violation, Way
from incguard.graph import walks
from incguard.graph.unknown import Cause, Unknown
from incguard.graph.view import View
from incguard.unknowns.doubts import Doubt


class Waived(NamedTuple):
    """What a rule's exceptions and suppressions cover, besides the includes that they hide."""

    files: AbstractSet[int]  # the violations about these files themselves
    includers: AbstractSet[int]  # whatever these include
    lines: AbstractSet[tuple[int, int | None]]  # whatever is included there


class Trial:
    """`view` lacks the includes that the rule's exceptions and suppressions hide."""

    def __init__(self, rule_type: RuleType, view: View, options: Options, waived: Waived) -> None:
        self.type = rule_type
        self.view = view
        self.options = options
        self._waived = waived

    @cached_property
    def violations(self) -> list[Violation]:
        return traced(self.untraced)

    @cached_property
    def untraced(self) -> list[Violation]:
        return [item for item in self._items if isinstance(item, Violation) and not self._is_covered(item)]

    @property
    def spared_files(self) -> set[int]:
        return {item.file for item in self._items if isinstance(item, Violation) and self._is_covered(item)}

    @property
    def judged_files(self) -> AbstractSet[int]:
        """For a limit."""
        files: AbstractSet[int] = self.options["files"].files
        return files - self._waived.files - self.view.graph.files_with_gap(Cause.EXCLUDED)

    @property
    def unknowns(self) -> list[Unknown]:
        """About what the project declares for the rule."""
        return [item for item in self._items if isinstance(item, Unknown)]

    @cached_property
    def sight(self) -> Sight:
        return self.type.sight(self.options)

    @cached_property
    def measure(self) -> Measure | None:
        return self.type.measure(self.options) if self.type.measure else None

    @cached_property
    def starts(self) -> AbstractSet[int]:
        files = self.view.files
        if self.sight.starts is not None and not self.sight.inward:
            # What `!{name}/` takes out depends on the name's value.
            selected = set().union(*(part.files for start in self.sight.starts for part in start.split()))
            files = (selected & files) - self._wrappers
        if skips := self.sight.skips:
            return {file for file in files if not skips(self.view.paths[file])}
        return files

    @cached_property
    def region(self) -> AbstractSet[int]:
        """The files whose includes the rule looks at."""
        if not self.sight.follows or len(self.starts) == len(self.view.files):
            return self.starts
        # With a capture or a spelling, a file may end one chain and not another.
        goals = () if self.type.is_about_absence else self.sight.goals
        ends = [goal.files for goal in goals if not goal.selector.captures and not goal.by_spelling]
        return walks.reach(self.view.targets, self.starts, avoiding=set(self._wrappers).union(*ends))

    def below(self, files: Collection[int]) -> AbstractSet[int]:
        """The files whose includes bear on the verdict about these."""
        if self.sight.inward:
            return self.view.files
        return self.view.reach(files) if self.sight.follows else set(files)

    def is_waived(self, unknown: Unknown) -> bool:
        file = self.view.graph.ids[unknown.path]
        return file in self._waived.includers or (file, unknown.line) in self._waived.lines

    def _is_covered(self, violation: Violation) -> bool:
        return violation.file in self._waived.files and violation.include is None

    @property
    def _wrappers(self) -> AbstractSet[int]:
        through = self.sight.through
        return through.files if through and not through.selector.captures else frozenset()

    @cached_property
    def _items(self) -> list[Violation | Unknown]:
        return list(self.type.check(self.view, self.options))


class Judgement(NamedTuple):
    doubts: Sequence[Doubt] = ()
    withheld: Sequence[Violation] = ()  # of the first run: they may be false, so a doubt stands in their place


# From a bad include back to the files that it taints.


def traced(violations: Sequence[Violation]) -> list[Violation]:
    """Those that have a `way` get their sources, their route and a shortest chain."""
    by_way: dict[Way | None, list[Violation]] = {}
    for violation in violations:
        by_way.setdefault(violation.way, []).append(violation)
    return [each for way, found in by_way.items() for each in (_traced_along(way, found) if way else found)]


def _traced_along(way: Way, violations: Sequence[Violation]) -> Iterator[Violation]:
    view = way.view
    region = walks.reach(view.targets, way.sources, within=way.passable)
    includers = {violation.file for violation in violations}
    numbering, routes = view.reaching(includers, region)
    of_sources = numbering.mask_of(way.sources)
    traces = {
        includer: (
            numbering.subset(route),
            numbering.subset(route & of_sources),
            view.shortest_chain(way.sources, includer, region),
        )
        for includer, route in routes.items()
    }
    for violation in violations:
        route, sources, chain = traces[violation.file]
        yield violation._replace(route=route, sources=sources, chain=[*chain, *violation.chain])
