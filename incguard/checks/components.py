"""components: each member may use only those that its row of a table lists."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from incguard.checks.contract import DIRECT, THROUGH, ConfigFault, Options, RuleType, Violation, files_of
from incguard.checks.members import (
    Member,
    crossings,
    files_in_no_member,
    name_of_member,
    named_members,
    overlap_in,
    sight_of_members,
    uses_of,
)
from incguard.errors import did_you_mean
from incguard.graph import walks
from incguard.graph.bitsets import bits_of, mask_of
from incguard.graph.view import View
from incguard.policy.options import Option
from incguard.policy.selection import Selection
from incguard.policy.writing import inline_toml, toml_key, toml_row

EVERY_MEMBER = "*"
Rows = Mapping[str, Sequence[str]]


def check(view: View, options: Options) -> Iterator[Violation]:
    entries = options["members"]
    by_name = named_members(entries)
    names = list(by_name)
    members = list(by_name.values())
    table = _Table(options["uses"] or {}, options["transitive"])

    everyone = (1 << len(members)) - 1
    positions = {name: position for position, name in enumerate(names)}
    banned = []
    for name in names:
        allowed = [positions[each] for each in table.allowed(name) | {name} if each in positions]
        banned.append(everyone ^ mask_of(allowed))

    def describe(source: int, target: int, _verb: str) -> str:
        return f"{names[source]} must not use {names[target]} ({table.remedy(names[source], names[target])})"

    yield from crossings(view, members, banned, describe, files_of(options["through"]), options["direct"])
    if options["exhaustive"]:
        yield from files_in_no_member(view, options["exhaustive"], entries, "component")


def review(view: View, options: Options) -> Iterator[ConfigFault]:
    """The names in `uses` that are no members, and the allowances that nothing needs."""
    rows: Rows = options["uses"] or {}
    by_name = named_members(options["members"])
    partly_unread = _partly_unread(options["members"])
    known = by_name.keys() | partly_unread
    for user, row in rows.items():
        if user != EVERY_MEMBER and user not in known:
            yield ConfigFault(("uses", user), None, _no_member(user, known), names_nothing=True)
        for used in row:
            if used not in known:
                yield ConfigFault(("uses", user), used, _no_member(used, known), names_nothing=True)

    table = _Table(rows, options["transitive"])
    needed = _needed_allowances(view, options, by_name, partly_unread)
    shared = set(view.files).difference(*(member.files for member in by_name.values()))
    for user, row in rows.items():
        idle = [used for used in row if used in known and (user, used) not in needed]
        if not idle or user not in {EVERY_MEMBER, *known}:
            continue
        served = [member.files for name, member in by_name.items() if user in table.rows_behind(name)]
        files = walks.reach(view.targets, set().union(*served), within=shared)
        subject = "no member uses" if user == EVERY_MEMBER else f"{user} does not use"
        for used in idle:
            yield ConfigFault(("uses", user), used, f"{subject} {used}. Take it out of this row.", rests_on=files)


class _Table:
    def __init__(self, rows: Rows, is_transitive: bool) -> None:
        self._rows = rows
        self._is_transitive = is_transitive
        self._for_all = rows.get(EVERY_MEMBER, ())

    def allowed(self, user: str) -> set[str]:
        return self.granted_by([*self._rows.get(user, ()), *self._for_all])

    def granted_by(self, listed: Sequence[str]) -> set[str]:
        """What a member may use because these names are in its row."""
        granted = set(listed)
        pending = list(listed)
        while pending and self._is_transitive:
            further = set(self._rows.get(pending.pop(), ())) - granted
            granted |= further
            pending += further
        return granted

    def rows_behind(self, user: str) -> set[str]:
        """The rows that decide what a member may use."""
        if self._is_transitive:
            return {user, EVERY_MEMBER, *self.allowed(user)}
        return {user, EVERY_MEMBER}

    def remedy(self, user: str, used: str) -> str:
        if user in self._rows:
            return f"if it should, add {inline_toml(used)} to the row {toml_key(user)} of `uses`"
        return f"if it should, add the row {toml_row(user, [used])} to `uses`"


def _no_member(name: str, known: set[str]) -> str:
    return f"`uses` names '{name}', which is no member.{did_you_mean(name, known)}"


def _partly_unread(entries: Sequence[Selection]) -> set[str]:
    """The members that have files which the run left out."""
    parts = [(entry, part) for entry in entries for part in entry.among_unread.split()]
    return {name_of_member(entry, part) for entry, part in parts if part.files}


def _needed_allowances(
    view: View, options: Options, by_name: Mapping[str, Member], partly_unread: set[str]
) -> set[tuple[str, str]]:
    """As (row, name). A member with files that were not read may need any that apply to it."""
    rows: Rows = options["uses"] or {}
    table = _Table(rows, options["transitive"])
    names = list(by_name)
    uses = uses_of(view, list(by_name.values()), files_of(options["through"]), options["direct"])
    used_by = {name: {names[position] for position in bits_of(mask)} for name, mask in zip(names, uses)}
    for name in partly_unread:
        used_by[name] = {*names, *partly_unread}

    needed = set()
    for user, used in used_by.items():
        for row in table.rows_behind(user):
            for listed in rows.get(row, ()):
                if table.granted_by([listed]) & (used - {user}):
                    needed.add((row, listed))
    return needed


RULE = RuleType(
    summary="Each part may use only the parts that a table lists for it.",
    options={
        "members": Option("members", 'The parts. "src/{name}/" makes one of each folder in src.', required=True),
        "uses": Option("table", 'For each member, those that it may use. The row "*" is for all.'),
        "transitive": Option("flag", "A member may also use what its listed members may.", default=False),
        "exhaustive": Option("patterns", "Files that must all be in a member."),
        "direct": DIRECT,
        "through": THROUGH,
    },
    check=check,
    sight=sight_of_members,
    refuse=lambda view, options: overlap_in(view, list(named_members(options["members"]).values())),
    example='members = ["src/{name}/"]\nuses = { app = ["net", "db"], "*" = ["base"] }',
    review=review,
)
