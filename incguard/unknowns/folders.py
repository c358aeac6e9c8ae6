"""The files that have a name and no folder. Compares a rule's first run with runs whose patterns take them too."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from collections.abc import Set as AbstractSet
from typing import NamedTuple

from incguard.checks.contract import Violation
from incguard.graph import walks
from incguard.graph.model import Include
from incguard.graph.names import folder_of, unnumbered
from incguard.graph.unknown import Cause, Unknown
from incguard.policy.selection import Selection
from incguard.policy.writing import exact_pattern, literal_pattern
from incguard.unknowns.doubts import Doubt, Level, Unplaced
from incguard.unknowns.trial import Judgement, Trial

# What cannot place a file: a selection, or with None, a rule that joins files by their folders.
_Placer = Selection | None
_BY_FOLDER: _Placer = None


class Widened(NamedTuple):
    """A run in which some of a rule's options take each file that they may."""

    trial: Trial
    selections: Sequence[Selection]  # of those options, as the first run has them


def judge_folders(first: Trial, others: Iterable[Widened], settled: Mapping[int, AbstractSet[int]]) -> Judgement:
    """`settled` is from `settled_includers`."""
    found = _UnplacedFiles(first)
    for other in others:
        found.compare(other)
    found.add_includes_between_unplaced()
    if first.sight.groups:
        found.add_all_unplaced()
    return Judgement(list(found.doubts(settled)), found.withheld)


class _UnplacedFiles:
    """Each file and include is kept with the selections that cannot place it."""

    def __init__(self, first: Trial) -> None:
        self._first = first
        self._view = first.view
        self._certain = {violation.identity for violation in first.violations}
        self._includes: dict[Include, set[_Placer]] = {}  # of a file that the rule may ban or ask for
        self._files: dict[int, set[_Placer]] = {}  # to which the rule may apply, or which it may spare
        self.withheld: list[Violation] = []

    def compare(self, other: Widened) -> None:
        found = other.trial.violations
        by_identity = {violation.identity: violation for violation in found}
        at_fault = {include for violation in found for include in _includes_at_fault(violation)}
        for violation in found:
            if violation.identity not in self._certain:
                self._blame(violation, other.selections)
        ids = self._view.graph.ids
        self._add_files([ids[each.path] for each in other.trial.unknowns if each.path in ids], other.selections)
        for violation in self._first.violations:
            stands = _stands(violation, by_identity.get(violation.identity), at_fault)
            if not stands and self._blame(violation, other.selections):
                self.withheld.append(violation)

    def add_includes_between_unplaced(self) -> None:
        """A widened run has both ends of such an include in the same part, where they may be in two."""
        first = self._first
        starts = first.sight.starts or ()
        goals = first.sight.goals
        if first.type.is_about_absence:
            return
        for includer in self._unplaced_includers():
            if includer in first.region:
                self._add_includes(self._view.includes(includer), goals)
            elif any(self._may_take(target, goal) for target in self._view.targets[includer] for goal in goals):
                self._add_files([includer], starts)
        if not first.starts and goals == starts:
            # No member is known, so the rule has checked nothing.
            self._add_files(self._unplaced_includers(), goals)

    def add_all_unplaced(self) -> None:
        """Which group a file joins can matter in more ways than runs could try."""
        first = self._first
        view = self._view
        if first.sight.goals:
            self._add_includes(view.includes_in(first.region), first.sight.goals)
            self._add_files(self._unplaced_includers(), first.sight.goals)
            return
        for start in first.sight.starts or ():
            for file in view.graph.name_only & (start.by_name | start.undecided):
                for include in view.includes_of({file}, view.includers[file]):
                    self._includes.setdefault(include, set()).add(_BY_FOLDER)
                if view.targets[file]:
                    self._files.setdefault(file, set()).add(_BY_FOLDER)

    def doubts(self, settled: Mapping[int, AbstractSet[int]]) -> Iterator[Doubt]:
        paths = self._view.paths
        unknowns = []
        unplaced = set()
        for include, selections in self._includes.items():
            if include.source not in settled.get(include.target, ()):
                unknowns += _unknowns(paths[include.target], selections)
                unplaced.add(Unplaced(paths[include.target], paths[include.source], self._patterns_for(include.source)))
        # A unit with no name has a doubt of its own, with another remedy.
        said = {*(include.target for include in self._includes), *settled}
        said |= self._view.graph.files_with_gap(Cause.UNKNOWN_UNIT)
        mild = []
        for file, selections in self._files.items():
            if any(self._leaves_rule_undecided(file, selection) for selection in selections):
                unknowns += _unknowns(paths[file], selections) if file not in said or _BY_FOLDER in selections else []
            elif file not in said:
                mild += _unknowns(paths[file], selections)
        if unknowns:
            yield Doubt(Cause.NO_FOLDER, Level.FATAL_IF_CLEAN, unknowns, unplaced)
        elif mild:
            yield Doubt(Cause.NO_FOLDER, Level.WARNING_IF_CLEAN, mild)

    def _unplaced_includers(self) -> list[int]:
        return [file for file in self._view.graph.name_only if self._view.targets[file]]

    def _blame(self, violation: Violation, selections: Sequence[Selection]) -> bool:
        """Records the files with no folder that have a part in it, the most direct first. Returns whether any has."""
        first = self._first
        includes = [*violation.evidence, *_includes_at_fault(violation)]
        if first.type.is_about_absence and violation.identity in self._certain:
            includes = list(self._view.includes_in(first.below([violation.file])))
        looked_at = [each for each in includes if each.source in first.region]
        files = {violation.file, *violation.sources, *(each.source for each in includes)}
        # An included file may be one that the rule bans or asks for.
        if first.sight.goals and self._add_includes(looked_at, selections):
            return True
        # An includer may be one that the rule starts from, or spares.
        if self._add_files(files, selections):
            return True
        if self._add_files({each.target for each in includes}, selections):
            return True
        # A rule with no goals, such as a limit or a plug-in, may have counted any file above or below.
        return not first.sight.goals and self._add_files(self._around(files), selections)

    def _around(self, files: AbstractSet[int]) -> set[int]:
        return self._view.reach(files) | walks.reach(self._view.includers, files)

    def _add_includes(self, includes: Iterable[Include], selections: Sequence[Selection]) -> bool:
        """Those of a file that one of the selections cannot place. Returns whether there is any."""
        unplaced = [include for include in includes if include.target in self._view.graph.name_only]
        pairs = [(include, each) for include in unplaced for each in selections if self._may_take(include.target, each)]
        for include, selection in pairs:
            self._includes.setdefault(include, set()).add(selection)
        return bool(pairs)

    def _add_files(self, files: Iterable[int], selections: Sequence[Selection]) -> bool:
        unplaced = self._view.graph.name_only.intersection(files)
        pairs = [(file, each) for file in unplaced for each in selections if self._may_take(file, each)]
        for file, selection in pairs:
            self._files.setdefault(file, set()).add(selection)
        return bool(pairs)

    def _may_take(self, file: int, selection: Selection) -> bool:
        """Whether the selection may take the file.

        With members ["neon/", "Neon*"] and "cl/", NeonLayer.h is in the first by its name, and so is not in cl/. The
        same holds for the two sides of a ban, unless some file is known to be on both.
        """
        if file not in selection.undecided:
            return False
        sight = self._first.sight
        if selection not in sight.goals:
            return True
        if any(file in goal.files for goal in sight.goals):
            return False
        starts = [each for each in sight.starts or () if file in each.files and each.files.isdisjoint(selection.files)]
        return not any(pattern.tells_names for start in starts for pattern in start.selector.patterns())

    def _leaves_rule_undecided(self, file: int, selection: _Placer) -> bool:
        """If the rule checked nothing, or if the file would be in it but for a folder that is taken out."""
        if selection is None or not selection.files:
            return True
        return file in selection.by_name and selection is self._first.options.get(self._first.type.subject)

    def _patterns_for(self, includer: int) -> tuple[str, ...]:
        """For the files that are like `includer`. Never for all, since `settled` speaks for every rule."""
        for start in self._first.sight.starts or ():
            for part in start.split():
                if includer in part.files and "**" not in part.written:
                    return part.written
        path = unnumbered(self._view.paths[includer])
        if includer in self._view.graph.name_only:
            return (literal_pattern(path),)
        return (literal_pattern(folder_of(path)) or exact_pattern(path),)


def _stands(violation: Violation, same: Violation | None, at_fault: AbstractSet[Include]) -> bool:
    """Whether a widened run has it too, or one earlier on its chain."""
    if same is None:
        return not at_fault.isdisjoint(violation.evidence)
    between = {include.source for include in violation.chain[1:]} if violation.route else set()
    return not between or between.isdisjoint(same.allowed_by_way_of())


def _includes_at_fault(violation: Violation) -> Collection[Include]:
    if violation.cycle:
        return violation.cycle.includes
    return [violation.include] if violation.include else []


def _unknowns(path: str, selections: Iterable[_Placer]) -> list[Unknown]:
    return [Unknown(Cause.NO_FOLDER, path, detail=each.label if each else 'level = "folder"') for each in selections]
