"""independent: no member may pull in another."""

from __future__ import annotations

from collections.abc import Iterator

from incguard.checks.common.contract import DIRECT, THROUGH, Doubt, Options, RuleType, Violation
from incguard.checks.common.crossings import crossings
from incguard.checks.common.members import members_of
from incguard.checks.common.name_only import holders_without_folder, source_doubts
from incguard.checks.common.optional import files_of
from incguard.checks.common.outside_docs import crossing_doubts, unseen_members
from incguard.graph.view import View
from incguard.policy.options import Option


def check(view: View, options: Options) -> Iterator[Violation | Doubt]:
    members = members_of(options["members"])
    unseen = unseen_members(options["members"])
    through = options["through"]
    direct = options["direct"]
    # One bit more than there are members: a lone member still raises doubts about files that may be in others.
    everyone = (1 << (len(members) + len(unseen) + 1)) - 1
    banned = [everyone ^ (1 << index) for index in range(len(members))]

    def describe(source: int, target: int, verb: str) -> str:
        return f"{members[source].label} must not {verb} {members[target].label}"

    yield from crossings(view, members, banned, describe, files_of(through), direct)
    yield from crossing_doubts(view, members + unseen, banned, through, direct)
    if not members:
        for entry in options["members"]:
            yield from source_doubts(view, holders_without_folder(view), entry)


RULE = RuleType(
    summary="Some parts must not pull each other in, directly or through any chain.",
    options={
        "members": Option("members", 'The parts. "src/{name}/" makes one of each folder in src.', required=True),
        "direct": DIRECT,
        "through": THROUGH,
    },
    check=check,
    example='members = ["src/backends/{name}/", "!src/backends/common/"]',
)
