"""The unknowns that may be anything, and what an input lacks by its nature. Each is a doubt if the rule looks at it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from collections.abc import Set as AbstractSet

from incguard.checks.contract import Needs, Violation
from incguard.errors import examples
from incguard.graph import walks
from incguard.graph.endings import is_module_interface
from incguard.graph.model import REACHED, Include
from incguard.graph.unknown import NOT_IN_GRAPH, OPEN_ENDED, Cause, Unknown
from incguard.graph.view import View
from incguard.policy.selection import Selection, selections_in
from incguard.unknowns.doubts import Level, Stake, doubts_of
from incguard.unknowns.trial import Judgement, Trial

# For each need, the gaps that keep a file from meeting it.
_TOO_LITTLE_FOR = {
    Needs.NOTHING: (),
    Needs.REACH: (Cause.MENTIONED, Cause.REPEATS_HIDDEN),
    Needs.CHAINS: (Cause.REACH_ONLY, Cause.REPEATS_HIDDEN),
    Needs.DIRECT: (Cause.MENTIONED, Cause.REACH_ONLY, Cause.REPEATS_HIDDEN, Cause.INFERRED),
}
# A selection that takes one of these takes files of the folder.
_LIKELY_NAMES = ("_.h", "_.hpp", "_.c", "_.cc", "_.cpp")


def judge_open_ended(first: Trial, widest: Trial, own_outside_docs: Collection[Unknown]) -> Judgement:
    """`widest` has all the includes that are possible."""
    in_region = _in_region(first, widest, own_outside_docs)
    outside_graph = _outside_graph(first)
    if not first.type.is_about_absence:
        stake = Stake(first.starts) if first.sight.follows and not first.sight.inward else None
        return Judgement(doubts_of([*in_region, *outside_graph], stake=stake), _at_absent_goals(first))
    if first.sight.inward:
        return _judge_missing_includers(first, [*in_region, *outside_graph])
    return _judge_missing_includes(first, widest, in_region, outside_graph)


def _in_region(first: Trial, widest: Trial, own_outside_docs: Collection[Unknown]) -> list[Unknown]:
    """Those in the files whose includes the rule looks at."""
    graph = first.view.graph
    sight = first.sight
    unknowns = graph.unknowns(*(cause for cause in OPEN_ENDED if cause not in sight.ignores))
    unknowns = [each for each in unknowns if each.cause != Cause.MACRO or not first.is_waived(each)]
    if sight.first_only:
        unknowns = [each for each in unknowns if not _follows_an_include(each, first.view)]
    if sight.follows:
        unknowns += [each._replace(may_mean=None) for each in own_outside_docs]
    # A unit with no name could be any of those that the rule starts from.
    return [each for each in unknowns if each.cause == Cause.UNKNOWN_UNIT or graph.ids[each.path] in widest.region]


def _outside_graph(first: Trial) -> list[Unknown]:
    """No include that was followed leads to one of these, so it matters only to a rule that would start from it."""
    sight = first.sight
    unknowns = first.view.graph.unknowns(*(cause for cause in NOT_IN_GRAPH if cause not in sight.ignores))
    if not sight.enters_submodules:
        unknowns = [each for each in unknowns if not each.path.endswith("/")]
    if skips := sight.skips:
        unknowns = [each for each in unknowns if not skips(each.path)]
    if sight.starts is None or sight.inward:
        return unknowns
    return _selected(unknowns, sight.starts)


def _judge_missing_includers(first: Trial, unknowns: Sequence[Unknown]) -> Judgement:
    """As for `orphans`: any unknown may be the include that a file lacks."""
    paths = first.view.paths
    at_fault = {paths[violation.file] for violation in first.violations}
    if all(each.may_mean is not None for each in unknowns):
        at_fault &= {path for each in unknowns for path in each.may_mean or ()}
    # These only hide includes, and more includes cannot make a finding.
    only_hiding = (Cause.MACRO, *NOT_IN_GRAPH)
    risky = [each for each in unknowns if each.cause not in only_hiding or _may_mean_one_of(at_fault, each)]
    return Judgement(doubts_of(risky), [each for each in first.violations if paths[each.file] in at_fault])


def _judge_missing_includes(
    first: Trial, widest: Trial, in_region: Sequence[Unknown], outside_graph: Sequence[Unknown]
) -> Judgement:
    """As for `required`: an unknown may give the files above it what they lack."""
    ids = first.view.graph.ids
    sight = first.sight
    above = {ids[each.path] for each in in_region}
    if sight.follows:
        above = walks.reach(widest.view.includers, above)
    # A rule that does not say where it starts may look for the include in any file.
    may_be_anywhere = bool(in_region) and sight.starts is None
    withheld = [each for each in first.violations if may_be_anywhere or each.file in above]
    risky = in_region
    if sight.starts is not None and not sight.first_only:
        below = widest.below({each.file for each in withheld})
        risky = [each for each in in_region if each.cause != Cause.MACRO or ids[each.path] in below]
    return Judgement(doubts_of([*risky, *outside_graph]), withheld)


def _may_mean_one_of(paths: AbstractSet[str], unknown: Unknown) -> bool:
    return bool(paths) and (unknown.may_mean is None or not paths.isdisjoint(unknown.may_mean))


def _follows_an_include(unknown: Unknown, view: View) -> bool:
    lines = [include.line for include in view.includes(view.graph.ids[unknown.path]) if include.line]
    return bool(unknown.line and lines and min(lines) < unknown.line)


def _at_absent_goals(first: Trial) -> list[Violation]:
    """The violations of includes that lead to none of the rule's goals, and may lead to an absent part of one."""
    graph = first.view.graph
    goals = first.sight.goals
    if not _selected(graph.unknowns(Cause.UNSEEN), goals):
        return []
    places = {(graph.ids[each.path], each.line) for each in graph.unknowns(Cause.ABSENT)}
    there = [each for each in first.violations if each.include and (each.file, each.include.line) in places]
    return [each for each in there if each.include and not any(goal.hits(each.include) for goal in goals)]


def _selected(unseen: Sequence[Unknown], selections: Sequence[Selection]) -> list[Unknown]:
    if not unseen:
        return []
    owners = {}
    for each in unseen:
        names = _LIKELY_NAMES if each.path.endswith("/") else [""]
        owners.update({each.path + name: each.path for name in names})
    selected = {owners[path] for selection in selections for path in selection.among_paths(tuple(owners))}
    return [each for each in unseen if each.path in selected]


def judge_input(first: Trial) -> Iterator[Judgement]:
    """Whether the input shows enough of the files that the rule starts from."""
    yield _judge_wholeness(first)
    yield _judge_spellings(first)
    yield _judge_includes_shown(first)
    yield _judge_imports(first)
    if first.sight.needs == Needs.NOTHING:
        yield _judge_stand_ins(first)
    if first.sight.lines:
        yield _judge_lengths(first)


def _judge_wholeness(first: Trial) -> Judgement:
    if not first.sight.inward or first.view.graph.whole:
        return Judgement()
    if first.type.is_about_absence:
        return Judgement(doubts_of([Unknown(Cause.PARTIAL)], Level.FATAL), first.violations)
    return Judgement(doubts_of([Unknown(Cause.PARTIAL)], Level.WARNING_IF_CLEAN))


def _judge_spellings(first: Trial) -> Judgement:
    graph = first.view.graph
    if graph.completeness.has_spellings or not (graph.gaps or graph.completeness.unnamed or any(graph.targets)):
        return Judgement()
    # A header from outside is known only by its spelling.
    by_spelling = [each for each in selections_in(dict(first.options)) if each.names_externals]
    if not first.sight.spellings and not by_spelling:
        return Judgement()
    if first.type.is_about_absence:
        return Judgement(doubts_of([Unknown(Cause.NO_SPELLINGS)], Level.FATAL), first.violations)
    maybe_selected = set().union(*(selection.maybe_by_spelling for selection in by_spelling))
    withheld = [each for each in first.violations if each.include and each.include.target in maybe_selected]
    return Judgement(doubts_of([Unknown(Cause.NO_SPELLINGS)], Level.FATAL_IF_CLEAN), withheld)


def _judge_stand_ins(first: Trial) -> Judgement:
    """For a rule that reads the text. A file such as a Git LFS pointer has none of its own, and so no length."""
    graph = first.view.graph
    malformed = {graph.ids[each.path]: each for each in graph.unknowns(Cause.MALFORMED)}
    files = {file for file in malformed.keys() & first.starts if graph.line_counts[file] is None}
    return Judgement(
        doubts_of(map(malformed.__getitem__, files)), [each for each in first.violations if each.file in files]
    )


def _judge_imports(first: Trial) -> Judgement:
    """Docs and compiler output have a module's file, and no edge to it."""
    view = first.view
    graph = view.graph
    if not graph.provenance.origins or graph.linking or first.sight.needs == Needs.NOTHING:
        return Judgement()
    modules = {file for file in graph.provenance.origins if is_module_interface(view.paths[file])}
    unimported = modules and modules.difference(*graph.targets)
    withheld = first.violations if unimported and first.type.is_about_absence else ()
    return Judgement(doubts_of(_about(view, Cause.NO_IMPORTS, unimported)), withheld)


def _judge_includes_shown(first: Trial) -> Judgement:
    view = first.view
    needs = first.sight.needs
    too_little = view.graph.files_with_gap(*_TOO_LITTLE_FOR[needs])
    only_reach = view.graph.files_with_gap(Cause.MENTIONED, Cause.REACH_ONLY)
    if not too_little and not only_reach:
        return Judgement()
    starts = first.starts
    if first.measure and first.measure.is_depth:
        starts = starts - _measured_by_maps(first)
    unshown = too_little & starts
    is_about_own_includes = first.type.is_about_absence and not first.sight.inward
    withheld = [each for each in first.violations if is_about_own_includes and each.file in unshown]

    if needs == Needs.REACH:
        # What a known start reaches has been checked as part of it, unless it is something that each must have.
        if not withheld:
            unshown = _not_reached_from_own_part(first, unshown)
        level = Level.FATAL_IF_CLEAN if unshown == starts else Level.WARNING_IF_CLEAN
        return Judgement(doubts_of(_about(view, Cause.NO_REACH, unshown), level), withheld)
    shows_no_direct_include = starts <= only_reach and not any(view.direct.targets[file] for file in starts)
    if starts and shows_no_direct_include and needs != Needs.NOTHING:
        return Judgement(doubts_of([Unknown(Cause.ONLY_REACH)], Level.FATAL), withheld)
    return Judgement(doubts_of(_about(view, Cause.NO_DIRECT, unshown)), withheld)


def _not_reached_from_own_part(first: Trial, unshown: set[int]) -> set[int]:
    """A unit of one layer or member may reach what a header of another may not."""
    known = first.starts - unshown
    parts = [part.files for start in first.sight.starts or () for part in start.split()] or [first.starts]
    not_reached: set[int] = set()
    for part in parts:
        if in_part := unshown & part:
            not_reached |= in_part - first.view.reach(part & known)
    return not_reached


def _measured_by_maps(first: Trial) -> set[int]:
    """Another file's map will do if it is shallow enough, or if all maps are here, as then one with none is a leaf."""
    graph = first.view.graph
    limit = first.options["limit"]
    depths = graph.completeness.depths
    return first.view.reach(file for file in depths if file in first.starts or depths[file] <= limit + 1 or graph.whole)


def _judge_lengths(first: Trial) -> Judgement:
    graph = first.view.graph
    counted = (first.region & first.view.files) - graph.files_with_gap(
        Cause.EXCLUDED, Cause.UNREADABLE, Cause.MALFORMED
    )
    unknown = {file for file in counted if graph.line_counts[file] is None}
    level = Level.FATAL if unknown == counted else Level.WARNING
    return Judgement(doubts_of(_about(first.view, Cause.NO_LENGTH, unknown), level))


def judge_routes(first: Trial, excepted: Callable[[Include], AbstractSet[int]]) -> Judgement:
    """Where the input shows only that one file reaches another, the chain may run through one that is allowed to.

    `excepted` gives the files that an exception allows to include the same.
    """
    view = first.view
    graph = view.graph
    if not graph.completeness.includers_of_reached:
        return Judgement()
    unknowns = []
    withheld = []
    for violation in first.violations:
        include = violation.include
        if violation.cycle or include is None or include.evidence != REACHED:
            continue
        allowed = (violation.allowed_by_way_of() | excepted(include)) - {include.source, include.target}
        with_gaps = allowed & graph.gaps.keys()
        if via := with_gaps and with_gaps & view.reach([include.source]):
            listed = examples(sorted(view.paths[file] for file in via))
            unknowns.append(
                Unknown(Cause.NO_ROUTE, view.paths[include.source], None, listed, (), view.paths[include.target])
            )
            withheld.append(violation)
    return Judgement(doubts_of(unknowns, Level.FATAL_IF_CLEAN), withheld)


def _about(view: View, cause: str, files: Iterable[int]) -> list[Unknown]:
    return [Unknown(cause, view.paths[file]) for file in files]
