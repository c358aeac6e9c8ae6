"""independent: no member may pull in another."""

from __future__ import annotations

from collections.abc import Iterator

from incguard.checks.common.contract import DIRECT, THROUGH, Doubt, Options, RuleType, Violation
from incguard.checks.common.coverage import unplaced
from incguard.checks.common.crossings import crossings
from incguard.checks.common.members import members_of
from incguard.checks.common.outside_docs import crossing_doubts, unseen_members
from incguard.graph.view import View
from incguard.policy.options import Option


def check(view: View, options: Options) -> Iterator[Violation | Doubt]:
    members = members_of(options["members"])
    everyone = (1 << len(members)) - 1
    # A lone member still has a mask, so that doubts about files that may be in others are raised.
    banned = [(everyone | 1 << len(members)) ^ (1 << index) for index in range(len(members))]
    wrappers = options["through"].files if options["through"] else frozenset()

    def describe(source: int, target: int) -> str:
        return f"{members[source].label} must not include {members[target].label}"

    yield from crossings(view, members, banned, describe, wrappers, options["direct"])
    unseen = unseen_members(options["members"])
    unseen_bits = ((1 << len(unseen)) - 1) << len(members)
    banned_with_unseen = [mask | unseen_bits for mask in banned]
    yield from crossing_doubts(view, members + unseen, banned_with_unseen, options["through"], options["direct"])
    if not members:
        for entry in options["members"]:
            yield from unplaced(view, view.graph.name_only, entry)


RULE = RuleType(
    "No member may pull in another.",
    {
        "members": Option("members", "One entry per member; a capture makes one member per value.", required=True),
        "direct": DIRECT,
        "through": THROUGH,
    },
    check,
    'members = ["src/backends/{name}/", "!src/backends/common/"]',
)
