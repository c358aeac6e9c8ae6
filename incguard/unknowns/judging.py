"""Applies a rule to what is certain, and then finds out what the graph's unknowns could change about that."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from collections.abc import Set as AbstractSet
from functools import cache, cached_property
from itertools import combinations
from typing import NamedTuple, Protocol

from incguard.checks.contract import Identity, Needs, Violation
from incguard.graph.model import POSSIBLE, Include, IncludeGraph, Reading
from incguard.graph.names import unnumbered
from incguard.graph.unknown import ABOUT_TARGETS, NOT_IN_GRAPH, OPEN_ENDED, UNRESOLVED, Cause, Unknown
from incguard.graph.view import ContextChoice, ContextViews, View
from incguard.policy.config import Settled
from incguard.policy.selection import Matcher, Selection, selections_in
from incguard.policy.selectors import Selector
from incguard.unknowns.doubts import Doubt, Level, doubts_of
from incguard.unknowns.folders import Widened, judge_folders
from incguard.unknowns.lacks import judge_input, judge_open_ended, judge_routes
from incguard.unknowns.meanings import judge_meanings
from incguard.unknowns.possible import Possible, possible_graph, seemingly_own, with_guesses
from incguard.unknowns.trial import Judgement, Trial


class Check(Protocol):
    """A rule with its exceptions and suppressions."""

    def trial(self, view: View, matcher: Matcher, widened: Collection[str] = ()) -> Trial:
        """`widened` names the options that are to take each file that they may."""

    def selections(self) -> Mapping[str, Sequence[Selection]]:
        """By the name of their option."""

    def excepted_includers(self, include: Include) -> AbstractSet[int]: ...


class Verdict(NamedTuple):
    view: View  # without what the rule's exceptions and suppressions hide
    violations: Sequence[Violation]  # those that stand
    withheld: Sequence[tuple[Violation, set[str]]]  # each with the causes
    doubts: Sequence[Doubt]
    spared_files: AbstractSet[int]


class Judge:
    """For one graph. `settled` is from `settled_includers`."""

    def __init__(self, matcher: Matcher, settled: Mapping[int, AbstractSet[int]]) -> None:
        self.matcher = matcher
        self.settled = settled
        self.views = ContextViews(matcher.graph)

    @cached_property
    def with_meanings(self) -> list[Unknown]:
        return self.matcher.graph.unknowns(*UNRESOLVED, Cause.GUESSED, Cause.UNEXPLAINED)

    @cached_property
    def leading_out(self) -> list[Unknown]:
        """To a rule, these are unread headers like any other."""
        return [each._replace(cause=Cause.UNREAD_HEADER) for each in self.matcher.graph.unknowns(Cause.LEADS_OUT)]

    @cached_property
    def possible(self) -> Possible | None:
        return possible_graph(self.matcher, self.with_meanings) if self.with_meanings else None

    @cached_property
    def possible_with_externals(self) -> Possible:
        """For the rules that follow chains to external headers."""
        return possible_graph(self.matcher, [*self.with_meanings, *self.leading_out])

    @cached_property
    def own_outside_docs(self) -> set[tuple[str, str]]:
        return seemingly_own(self.matcher.graph)


class ContextJudge:
    """For one choice of build contexts. The rules share what is worked out from it."""

    def __init__(self, judge: Judge, choice: ContextChoice) -> None:
        self._judge = judge
        self._matcher = judge.matcher
        self._choice = choice
        names = judge.views.names(choice.name) if choice.is_merged else [choice.name]
        self._contexts = [name for name in names if name]
        self.view = judge.views.at(choice)

    def verdict(self, check: Check) -> Verdict:
        certain = check.trial(self.view, self._matcher)
        judgements = list(self._judgements(check, certain))
        causes: dict[Identity, set[str]] = defaultdict(set)
        for judgement in judgements:
            for violation in judgement.withheld:
                causes[violation.identity].update(doubt.cause for doubt in judgement.doubts)
        standing = [each for each in certain.violations if not causes or each.identity not in causes]
        withheld = [(each, causes[each.identity]) for each in certain.violations if causes and each.identity in causes]
        doubts = [doubt for each in judgements for doubt in each.doubts]
        return Verdict(certain.view, standing, withheld, doubts, certain.spared_files)

    @cached_property
    def possible_view(self) -> View:
        possible = self._judge.possible
        if possible is None or possible.includers.isdisjoint(self.view.files):
            return self.view
        return possible.view(self._choice)

    def _judgements(self, check: Check, certain: Trial) -> Iterator[Judgement]:
        """A run can be widened in two ways: by the edges that are possible, and by the files that have no folder."""
        matcher = self._matcher
        selections = check.selections()
        undecided = [name for name, each in selections.items() if any(selection.undecided for selection in each)]
        outside_docs = [] if Cause.OUTSIDE_DOCS in certain.sight.ignores else matcher.graph.unknowns(Cause.OUTSIDE_DOCS)

        with_edges = certain
        if second_graph := self._second_graph(certain, outside_docs):
            possible, view = second_graph
            with_edges = check.trial(view, possible.matcher)
            yield from judge_meanings(certain, with_edges, possible, self._contexts)
            if undecided:
                with_files = check.trial(self.view, matcher, undecided)
                with_both = check.trial(view, possible.matcher, undecided)
                # What these two would withhold is of a widened run, and is not reported anyway.
                judgements = judge_meanings(with_files, with_both, possible, self._contexts)
                yield from (Judgement(each.doubts) for each in judgements)
        if matcher.graph.name_only:
            # One option's files may hide another's, so each set of them is a run: 2ⁿ - 1, of a few options.
            widened = [
                Widened(check.trial(self.view, matcher, names), [each for name in names for each in selections[name]])
                for count in range(1, len(undecided) + 1)
                for names in combinations(undecided, count)
            ]
            yield judge_folders(certain, widened, self._judge.settled)

        own = [each for each in outside_docs if (each.path, each.target) in self._judge.own_outside_docs]
        yield judge_open_ended(certain, with_edges, own)
        yield from judge_input(certain)
        yield judge_routes(certain, check.excepted_includers)
        yield self._judge_hidden_repeats(check, certain)
        for unknown in certain.unknowns:
            yield Judgement(doubts_of([unknown], Level.FATAL if unknown.cause == Cause.NO_SOURCE else Level.WARNING))

    def _judge_hidden_repeats(self, check: Check, certain: Trial) -> Judgement:
        """A log shows only the first way to a header. If the rule allows that one, it may hide a direct include."""
        view = self.view
        is_by_reach = certain.sight.needs == Needs.REACH and not certain.measure and not certain.type.is_about_absence
        if Reading.LOG not in view.graph.provenance.readings or not is_by_reach:
            return Judgement()
        reported = view.reach(each.include.target for each in certain.violations if each.include)
        shortcuts = []
        for unit in view.graph.files_with_gap(Cause.INFERRED) & certain.starts:
            indirect = view.reach([unit]) - reported - {unit, *view.targets[unit]}
            may_mean = tuple(map(view.paths.__getitem__, indirect))
            shortcuts.append(Unknown(Cause.NO_DIRECT, view.paths[unit], may_mean=may_mean, target=view.paths[unit]))
        if not shortcuts:
            return Judgement()
        possible = possible_graph(self._matcher, shortcuts)
        found = check.trial(possible.view(self._choice), possible.matcher).untraced
        paths = {view.paths[each.file] for each in found if each.include and each.include.evidence == POSSIBLE}
        return Judgement(doubts_of([Unknown(Cause.NO_DIRECT, path) for path in sorted(paths)], Level.WARNING_IF_CLEAN))

    def _second_graph(self, certain: Trial, outside_docs: Sequence[Unknown]) -> tuple[Possible, View] | None:
        judge = self._judge
        if Cause.AMBIGUOUS in certain.sight.ignores:
            return None
        selections = list(selections_in(dict(certain.options)))
        names_externals = any(each.names_externals for each in selections)
        leading_out = judge.leading_out if names_externals and certain.sight.follows and not certain.measure else []
        if outside_docs:
            # The guesses depend on the rule's patterns, so each rule has a graph of its own.
            guessed = list(with_guesses(outside_docs, judge.own_outside_docs, selections, self._matcher))
            if guessed:
                own = possible_graph(self._matcher, [*judge.with_meanings, *guessed, *leading_out])
                return own, own.view(self._choice)
        if leading_out:
            return judge.possible_with_externals, judge.possible_with_externals.view(self._choice)
        if judge.possible and self.possible_view is not self.view:
            return judge.possible, self.possible_view
        return None


# The config's `settled`: what its user has looked at raises no doubt.


def without_settled(graph: IncludeGraph, settled: Settled) -> IncludeGraph:
    """For the rules only. A baseline must still know what the run did not see."""
    if settled.files is None:
        return graph
    accepts = cache(settled.files.accepts)

    def is_settled(unknown: Unknown) -> bool:
        if unknown.cause in ABOUT_TARGETS:
            return accepts(unknown.spelling, spelling=True)
        return unknown.cause in (*OPEN_ENDED, *NOT_IN_GRAPH, Cause.UNEXPLAINED) and accepts(unknown.path)

    return graph.with_completeness(unknowns=[each for each in graph.completeness.unknowns if not is_settled(each)])


def settled_includers(graph: IncludeGraph, settled: Settled) -> dict[int, set[int]]:
    """For a file with no folder: those that the config allows to include it, wherever it is."""
    if not graph.name_only:
        return {}
    paths = {file: unnumbered(graph.paths[file]) for file in graph.own_files}
    pairs = [
        ({file for file in paths if includers.accepts(paths[file])}, targets) for includers, targets in settled.pairs
    ]
    if settled.files:
        pairs.append((set(graph.own_files), settled.files))
    by_file: dict[int, set[int]] = {}
    for includers, targets in pairs:
        for file in graph.name_only:
            if _takes(targets, paths[file]):
                by_file.setdefault(file, set()).update(includers)
    return by_file


def _takes(targets: Selector, name: str) -> bool:
    """Doxygen tells namesakes apart by a folder or two. Whoever settled a bare Id.h has not looked at neon/Id.h."""
    if "/" in name:
        targets = Selector([term for term in targets.terms if term.negated or term.group or "/" in term.text])
    return targets.accepts(name)
