"""The includes that may mean some files. Compares a rule's first run with a second one, on all that is possible."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from collections.abc import Set as AbstractSet

from incguard.checks.contract import Measure, Violation
from incguard.graph import walks
from incguard.graph.model import POSSIBLE
from incguard.graph.unknown import Cause, Unknown
from incguard.graph.view import View
from incguard.unknowns.doubts import Level, Stake, doubts_of
from incguard.unknowns.possible import Possible
from incguard.unknowns.trial import Judgement, Trial


def judge_meanings(first: Trial, second: Trial, possible: Possible, contexts: Collection[str]) -> Iterator[Judgement]:
    """`contexts` are the build contexts of the two runs, if the graph has any."""
    if possible.includers.isdisjoint(second.region):
        return
    if first.measure:
        yield _judge_values(first, second, possible, first.measure)
        yield _judge_double_counts(first, possible, first.measure)
        return
    # A file that is only guessed to exist breaks no rule by itself.
    found = [each for each in second.untraced if each.file < len(first.view.paths)]
    yield _judge_uncertain_targets(first, found, possible, contexts)
    yield _judge_vanished(first, second, possible)
    yield _judge_cycles(first.violations, found, possible)
    stake = Stake(first.starts, {each.include.target for each in found if each.way and each.include})
    behind = list(_behind_new_violations(first, second, found, possible))
    yield Judgement(doubts_of(behind, stake=stake if first.sight.follows else None))
    joining = _joining_routes(second, found, possible, possible.includers_with_only(behind))
    yield Judgement(doubts_of(joining, Level.WARNING_IF_TOLERATED, stake))


def _judge_uncertain_targets(
    first: Trial, found: Sequence[Violation], possible: Possible, contexts: Collection[str]
) -> Judgement:
    """A violation at an include whose meaning is unknown stands only if it is one whatever that means."""
    paths = possible.matcher.graph.paths
    at_fault = {(each.file, each.include.line, paths[each.include.target]) for each in found if each.include}
    unknowns = []
    withheld = []
    for violation in first.violations:
        unknown = violation.include and not violation.cycle and possible.unknown_at(violation.include)
        # An unread header only leads to those files, so it is certainly outside the project.
        if not unknown or unknown.cause == Cause.UNREAD_HEADER:
            continue
        if unknown.contexts and contexts and unknown.contexts.isdisjoint(contexts):
            continue
        if passing := [path for path in unknown.may_mean or () if (violation.file, unknown.line, path) not in at_fault]:
            unknowns.append(unknown._replace(may_mean=tuple(passing)))
            withheld.append(violation)
    return Judgement(doubts_of(unknowns), withheld)


def _judge_vanished(first: Trial, second: Trial, possible: Possible) -> Judgement:
    """A violation about a whole file that more includes take away is about their absence."""
    still_found = {each.identity for each in second.untraced}
    about_files = [each for each in first.violations if each.include is None and each.value is None]
    withheld = [each for each in about_files if each.identity not in still_found]
    return Judgement(doubts_of(_around({each.file for each in withheld}, second, possible)), withheld)


def _judge_cycles(certain: Sequence[Violation], found: Sequence[Violation], possible: Possible) -> Judgement:
    """By their edges and not their members, since possible edges join cycles into larger ones."""
    cycles = [each.cycle for each in certain if each.cycle]
    cycle_of = {member: number for number, cycle in enumerate(cycles) for member in cycle.members}
    closing = []
    worsening = []
    in_cycles: set[int] = set()
    for violation in found:
        ends = list(violation.cycle.ends()) if violation.cycle else []
        joined = {(user, used) for include, user, used in ends if include.evidence != POSSIBLE}
        for include, user, used in ends:
            in_cycles.update((include.source, include.target))
            is_within_old = user in cycle_of and cycle_of[user] == cycle_of.get(used)
            if is_within_old:
                worsening.append(include)
            elif (user, used) not in joined:
                closing.append(include)
    stake = Stake(in_cycles, in_cycles)
    doubts = doubts_of(possible.unknowns_behind(closing), Level.WARNING, stake)
    return Judgement(doubts + doubts_of(possible.unknowns_behind(worsening), Level.WARNING_IF_TOLERATED, stake))


def _behind_new_violations(
    first: Trial, second: Trial, found: Sequence[Violation], possible: Possible
) -> Iterator[Unknown]:
    """Those that give the second run a violation, or another way to one."""
    certain = {(violation.identity, violation.value) for violation in first.violations}
    places = {(each.file, each.include.line) for each in first.violations if each.include and each.include.line}
    ways = {}
    elsewhere = set()
    for violation in found:
        include = violation.include
        if violation.way:
            ways[violation.way] = violation.way.between
        if violation.cycle or (violation.identity, violation.value) in certain:
            continue
        if include and include.evidence == POSSIBLE and (violation.file, include.line) in places:
            continue
        behind = list(possible.unknowns_behind(violation.evidence))
        yield from behind
        if not behind and not violation.way:
            elsewhere.add(violation.file)
    # Ways overlap, in Linux by thousands of headers. So an includer is skipped once all its unknowns are yielded.
    done: set[int] = set()
    for way, between in ways.items():
        includers = possible.includers & (way.sources | between)
        on_the_way = list(possible.unknowns_between(way.view, includers - done, between))
        done |= possible.includers_with_only(on_the_way)
        yield from on_the_way
    yield from _around(elsewhere, second, possible)


def _joining_routes(
    second: Trial, found: Sequence[Violation], possible: Possible, reported: AbstractSet[int]
) -> Iterable[Unknown]:
    """Those that may give a violation one more source, by way of one that it has."""
    at_fault = {violation.file for violation in found if violation.way}
    if not at_fault:
        return ()
    leading = walks.reach(second.view.includers, at_fault, second.region)
    return possible.unknowns_between(second.view, leading - reported, leading)


def _around(files: AbstractSet[int], second: Trial, possible: Possible) -> list[Unknown]:
    """Those that bear on violations in these files, where the violations name no include that is only possible."""
    if not files:
        return []
    view = second.view
    sight = second.sight
    if sight.inward:
        return list(possible.unknowns_between(view, view.files, files))
    if sight.goals:
        goals = set().union(*(goal.files for goal in sight.goals))
        leading = walks.reach(view.includers, goals) if sight.follows else goals
        near = list(possible.unknowns_between(view, second.below(files), leading))
    else:
        near = list(possible.unknowns_between(view, view.reach(files), view.files))
        near += possible.unknowns_between(view, view.files, walks.reach(view.includers, files))
    return near or list(possible.unknowns_between(view, second.region, view.files))


def _judge_values(first: Trial, second: Trial, possible: Possible, measure: Measure) -> Judgement:
    if measure.direct and not measure.inward:
        # An include counts as one, whatever it means.
        return Judgement()
    view = second.view
    limit = first.options["limit"]
    certain = measure.values(first.view)
    highest: Callable[[int], int]
    if measure.is_depth:
        unread = first.view.graph.unknowns(Cause.UNREAD_HEADER)
        highest = _highest_depths(first.view, _through_headers(view, unread)).__getitem__
    else:
        highest = measure.values(view)
    over = [file for file in first.judged_files if highest(file) > limit]
    doubts = []
    for level, files in (
        (Level.WARNING, [file for file in over if certain(file) <= limit]),
        (Level.WARNING_IF_TOLERATED, [file for file in over if limit < certain(file) < highest(file)]),
    ):
        raising = _raising(files, view, possible, first) if files else ()
        doubts += doubts_of(raising, level, Stake(None, files) if measure.inward else Stake(files, None))
    return Judgement(doubts)


def _raising(files: Collection[int], view: View, possible: Possible, first: Trial) -> Iterable[Unknown]:
    assert first.measure
    if first.measure.inward:
        above = set(files) if first.measure.direct else walks.reach(view.includers, files)
        return possible.unknowns_between(view, view.files, above)
    below = view.reach(files)
    # An unresolved include is counted already, so a meaning that includes nothing adds only its lines.
    adding = below if first.sight.lines else {file for file in below if view.targets[file]}
    # What lies behind an unread header is counted besides it.
    graph = first.view.graph
    hiding = below & graph.files_with_gap(Cause.UNREAD_HEADER, Cause.UNEXPLAINED)
    behind = possible.unknowns_between(view, hiding, below)
    besides = [each for each in behind if each.cause in (Cause.UNREAD_HEADER, Cause.UNEXPLAINED)]
    return [*possible.unknowns_between(view, below, adding), *besides]


def _through_headers(view: View, unread: Sequence[Unknown]) -> View:
    """For depths, where an unread header is one more step on the way to the files behind it."""
    if not unread:
        return view
    ids = view.graph.ids
    targets = list(view.targets)
    for each in unread:
        targets[ids[each.target]] = [ids[path] for path in each.may_mean or ()]
    return View(view.graph, view.files, targets=targets)


def _highest_depths(certain: View, widest: View) -> list[int]:
    """Includes within a cycle count as none. But a cycle that is only possible may be a chain of all its parts."""
    components = widest.components
    if not components.cycles:
        return widest.depths
    certain_leader = [*certain.components.leader, *range(len(certain.paths), len(widest.paths))]
    lengths = {leader: len({certain_leader[file] for file in files}) - 1 for leader, files in components.cycles.items()}
    depths = [-1] * len(widest.paths)
    for leader in components.order:
        if leader not in lengths:
            depths[leader] = max(map(depths.__getitem__, widest.targets[leader]), default=-1) + 1
            continue
        members = components.cycles[leader]
        depth = max(map(depths.__getitem__, walks.step(widest.targets, members))) + 1 + lengths[leader]
        for file in members:
            depths[file] = depth
    return depths


def _judge_double_counts(first: Trial, possible: Possible, measure: Measure) -> Judgement:
    """An unresolved include counts as a file, though it may mean one that is counted too."""
    view = first.view
    if measure.inward or measure.is_depth or first.sight.lines or not first.violations:
        return Judgement()
    graph = view.graph
    # An unread header is a file of its own, which only leads to its candidates.
    names = {each.target for each in graph.unknowns(Cause.AMBIGUOUS, Cause.WRONG_CASE, Cause.SEVERAL_DECLARE)}
    meanings = {graph.ids[name]: graph.completeness.candidates[graph.ids[name]] for name in names}
    unresolved_below = view.structure.closure_sizes([file in meanings for file in range(len(view.paths))])
    unknowns = []
    withheld = []
    for violation in first.violations:
        excess = (violation.value or 0) - (violation.limit or 0)
        if excess > unresolved_below[violation.file]:
            continue
        includers = first.below([violation.file])
        counted = walks.step(view.targets, includers) | {violation.file}
        # A name that is open in another build context may be certain in this one.
        at_names = filter(None, map(possible.unknown_at, view.includes_of(meanings.keys(), includers)))
        still_open = [each for each in at_names if each.cause != Cause.UNREAD_HEADER]
        meant = {name: meanings[name] for name in {graph.ids[each.target] for each in still_open}}
        times_meant = Counter(file for name in counted for file in meant.get(name, [name]))
        doubles = {name for name, files in meant.items() if any(times_meant[file] > 1 for file in files)}
        unsettled = [each for each in still_open if graph.ids[each.target] in doubles]
        if excess <= len(doubles):
            unknowns += unsettled
            withheld.append(violation)
    return Judgement(doubts_of(unknowns), withheld)
