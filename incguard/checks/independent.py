"""independent: no member may pull in another."""

from __future__ import annotations

from collections.abc import Iterator

from incguard.checks.contract import DIRECT, THROUGH, Options, RuleType, Violation, files_of
from incguard.checks.members import crossings, members_of, overlap_in, sight_of_members
from incguard.graph.view import View
from incguard.policy.options import Option


def check(view: View, options: Options) -> Iterator[Violation]:
    members = members_of(options["members"])
    everyone = (1 << len(members)) - 1
    banned = [everyone ^ (1 << index) for index in range(len(members))]

    def describe(source: int, target: int, verb: str) -> str:
        return f"{members[source].label} must not {verb} {members[target].label}"

    return crossings(view, members, banned, describe, files_of(options["through"]), options["direct"])


RULE = RuleType(
    summary="Some parts must not pull each other in, directly or through any chain.",
    options={
        "members": Option("members", 'The parts. "src/{name}/" makes one of each folder in src.', required=True),
        "direct": DIRECT,
        "through": THROUGH,
    },
    check=check,
    sight=sight_of_members,
    refuse=lambda view, options: overlap_in(view, members_of(options["members"])),
    example='members = ["src/backends/{name}/", "!src/backends/common/"]',
)
