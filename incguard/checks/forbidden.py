"""forbidden: some files must not pull in some others."""

from __future__ import annotations

from collections.abc import Iterator
from collections.abc import Set as AbstractSet

from incguard.checks.common.ambiguity import ambiguity_doubts, maybe_leading_to
from incguard.checks.common.contract import DIRECT, THROUGH, Doubt, Options, RuleType, Violation
from incguard.checks.common.gaps import direct_or_reach, gap_doubts, spelling_doubts_for_externals
from incguard.checks.common.guesses import Guesses
from incguard.checks.common.name_only import Ban, source_doubts, target_doubts
from incguard.checks.common.optional import bound, files_of
from incguard.checks.common.outside_docs import held_by, outside_doubts
from incguard.checks.common.tracing import direct_violations, traced_violations
from incguard.checks.common.unseen import unseen_doubts
from incguard.graph import walks
from incguard.graph.endings import is_module_interface
from incguard.graph.model import Include
from incguard.graph.view import View
from incguard.policy.options import Option
from incguard.policy.selection import Selection


def check(view: View, options: Options) -> Iterator[Violation | Doubt]:
    direct = options["direct"]
    if direct:
        view = view.direct
    examined: set[int] = set()
    guesses = Guesses(view, [options["to"]])
    bans = []
    for origin in options["from"].split():
        ban = _Ban(view, origin, options)
        yield from ban.violations()
        yield from ban.unknown_file_doubts()
        yield from ban.outside_docs_doubts(guesses)
        examined |= ban.region
        bans.append(ban.plain())
    if view.graph.name_only:
        yield from target_doubts(view, bans)
    yield from spelling_doubts_for_externals(view, [options["to"]])
    yield from gap_doubts(view, options["from"].files, direct_or_reach(direct), lambda: examined, is_ban=True)
    yield from unseen_doubts(view, [options["from"]])


class _Ban:
    """The rule for one value of its captures."""

    def __init__(self, view: View, origin: Selection, options: Options) -> None:
        self._view = view
        self._origin = origin
        self._direct = options["direct"]
        self._banned: Selection = options["to"].bind(origin.binding)
        self._through = bound(options["through"], origin.binding)
        self._wrappers = files_of(self._through)
        self._sources = (origin.certain & view.files) - self._wrappers
        self.region, self._chain_view = self._explore()
        hits = self._banned.hits_in(view, self.region)
        passed = self._wrappers | self._banned.undecided
        self._bad_includes = [each for each in hits if each.target not in passed and not self._is_spared(each)]

    def plain(self) -> Ban:
        # The sources' own files may be in `to` as well, but only if that takes in their folder.
        is_apart = self._sources.isdisjoint(self._banned.certain)
        cleared = self._wrappers | self._sources if is_apart else self._wrappers
        return Ban(self.region, [self._banned], cleared, self._origin)

    def _is_spared(self, include: Include) -> bool:
        """A ban on *.cpp is against compiling a source twice, which importing its module does not do."""
        if include.form != "module" or is_module_interface(self._view.paths[include.target]):
            return False
        return all(term.text.startswith("*.") for term in self._banned.selector.leaves() if not term.negated)

    def violations(self) -> Iterator[Violation | Doubt]:
        messages = {include: self._message(include.word) for include in self._bad_includes}
        if self._direct:
            return direct_violations(messages)
        return traced_violations(self._chain_view, messages, self._sources, self.region, self._wrappers)

    def _message(self, verb: str) -> str:
        if self._origin.label == "any file":
            return f"no file may {verb} {self._banned.label}"
        return f"{self._origin.label} must not {verb} {self._banned.label}"

    def unknown_file_doubts(self) -> Iterator[Doubt]:
        view = self._view
        name_only = view.graph.name_only
        if not view.graph.completeness.candidates and not name_only:
            return
        leading_to_banned = self._banned.files - self._wrappers
        risky = leading_to_banned
        if not self._direct:
            risky = maybe_leading_to(view, leading_to_banned, avoiding=self._wrappers)
        yield from ambiguity_doubts(view, self.region, risky.__contains__)
        if not name_only:
            return
        if not self._direct:
            leading_to_banned = walks.reach(view.includers, leading_to_banned, avoiding=self._wrappers)
        if not self._sources:
            # With no folder on either side, any include may be the banned one.
            leading_to_banned = leading_to_banned | self._banned.undecided
        holders = walks.step(view.includers, leading_to_banned) - self._wrappers
        yield from source_doubts(view, holders - self.region, self._origin)

    def outside_docs_doubts(self, guesses: Guesses) -> Iterator[Doubt]:
        maybe_banned = guesses.may_name(self._banned, unless=guesses.paths_in(self._through))
        unsettled = set(held_by(maybe_banned, self.region)).difference(self._bad_includes)
        return outside_doubts(self._view, unsettled, f"in {self._banned.label}")

    def _explore(self) -> tuple[AbstractSet[int], View]:
        """The files whose includes count, and the view in which to trace chains: none runs through a banned include."""
        view = self._view
        banned = self._banned
        if self._direct:
            return self._sources, view
        if banned.by_spelling:
            # The same file may be banned under one spelling and a stepping stone under another.
            chain_view = view.without(banned.hits_in(view, view.reach(self._sources)))
            return walks.reach(chain_view.targets, self._sources, avoiding=self._wrappers), chain_view
        region = walks.reach(view.targets, self._sources, avoiding=banned.certain | self._wrappers)
        if self._sources.isdisjoint(banned.certain):
            return region, view
        return region, view.without(banned.hits_in(view, region))


RULE = RuleType(
    summary="Some files must not pull in some others, directly or through any chain.",
    options={
        "from": Option("patterns", "The files that the rule protects.", required=True),
        "to": Option("patterns", "What they must not pull in.", required=True),
        "direct": DIRECT,
        "through": THROUGH,
    },
    check=check,
    example='from = "src/cl/"\nto = "src/neon/"',
)
