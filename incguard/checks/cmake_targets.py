"""cmake-targets: a target may include only the headers of the targets that it links."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from incguard.checks.common.contract import PREPARED, ConfigFault, Options, RuleType, Sight, Violation, following
from incguard.checks.common.crossings import crossings, uses_of
from incguard.checks.common.members import Member
from incguard.checks.common.owners import Ownership
from incguard.checks.common.visibility import Visibility
from incguard.declared import cmake
from incguard.declared.context import ProjectFiles
from incguard.errors import did_you_mean, examples, plural
from incguard.graph.bitsets import bits_of
from incguard.graph.endings import is_for_others
from incguard.graph.unknown import NOT_IN_GRAPH, Cause, Unknown
from incguard.graph.view import View
from incguard.policy.options import Option
from incguard.policy.selection import Matcher
from incguard.policy.selectors import Selector
from incguard.policy.writing import exact_pattern, inline_toml

_SUGGESTED_OWNERS = 3


class Links:
    """A member is the files that have one role in the same targets."""

    def __init__(self, view: View, ownership: Ownership) -> None:
        self.ownership = ownership
        self.targets = ownership.build.targets
        self.roles = list(ownership.files_by_role)
        no_patterns = Matcher(view.graph).select(Selector([]))
        self.members = [Member(no_patterns, files) for files in ownership.files_by_role.values()]
        self.owned = {view.paths[file] for file in ownership.owners}
        self.members_of: dict[str, int] = defaultdict(int)
        for number, role in enumerate(self.roles):
            for name in role.owners:
                self.members_of[name] |= 1 << number
        self.visibility = Visibility(self.targets, self.members_of)
        generous = Visibility(self.targets, self.members_of, is_generous=True)
        everyone = (1 << len(self.roles)) - 1
        self.banned = [everyone & ~self.visibility.of_role(role) for role in self.roles]
        self._certainly_banned = [everyone & ~generous.of_role(role) for role in self.roles]
        self.unknowns = list(_unknowns(view, ownership))
        # So that all the includes between two targets are given one remedy.
        self._needed_in_public: set[tuple[str, str]] = set()
        for source, used in enumerate(uses_of(view, self.members, wrappers=frozenset(), direct=False)):
            if self.roles[source].is_exported:
                self._needed_in_public.update(self.pair(source, each) for each in bits_of(used & self.banned[source]))

    def pair(self, source: int, target: int) -> tuple[str, str]:
        return self.roles[source].owners[0], self.roles[target].owners[0]

    def is_certain(self, source: int, target: int) -> bool:
        return bool(self._certainly_banned[source] >> target & 1)

    def describe(self, source: int, target: int, verb: str) -> str:
        role = self.roles[source]
        user, used = self.pair(source, target)
        links = self.targets[user]
        keyword = "PRIVATE"
        if links.is_interface:
            keyword = "INTERFACE"
        elif (user, used) in self._needed_in_public or used in links.interface_links:
            keyword = "PUBLIC"
        thing = "module" if verb == "import" else "header"
        problem = f"{user} {verb}s a {thing} of {used}, which it does not link"
        if not self.visibility.of_role(role._replace(is_compiled=True, is_exported=False)) >> target & 1:
            remedy = "add"
        else:
            problem = f"{user} links {used} only privately, but other targets {verb} this {thing}"
            remedy = "write"
        message = f"{problem}: {remedy} target_link_libraries({user} {keyword} {used})"
        if place := self.ownership.build.line_to_link(user, used):
            message += " at {}:{}".format(*place)
        if self.visibility.depends_on(used, user):
            message += f", or better remove the {verb}, since {used} depends on {user}"
        return message


def prepare(project: ProjectFiles, view: View, options: Options) -> Links:
    return Links(view, Ownership(view, cmake.read_build(project, options["build"]), options["owners"] or {}))


def check(view: View, options: Options) -> Iterator[Violation | Unknown]:
    links: Links = options[PREPARED]
    members_by_message: dict[str, tuple[int, int]] = {}

    def describe(source: int, target: int, verb: str) -> str:
        message = links.describe(source, target, verb)
        members_by_message[message] = (source, target)
        return message

    for item in crossings(view, links.members, links.banned, describe, wrappers=frozenset(), direct=False):
        source, target = members_by_message[item.message]
        user, used = links.pair(source, target)
        if links.is_certain(source, target):
            yield item._replace(block=f"{user} -> {used}")
        elif item.include:
            message = f"CMake's --graphviz output does not show whether {user} links {used}. CMake 4.2 or later does."
            yield Unknown(Cause.UNKNOWN_LINK, view.paths[item.file], item.include.line, message)
    yield from links.unknowns


def sight(options: Options) -> Sight:
    links: Links = options[PREPARED]
    return following(None, direct=False, skips=lambda path: path not in links.owned, ignores=NOT_IN_GRAPH)


def review(view: View, options: Options) -> Iterator[ConfigFault]:
    links: Links = options[PREPARED]
    for name in (options["owners"] or {}).keys() - links.targets.keys():
        message = f"`owners` names '{name}', which is no target.{did_you_mean(name, links.targets)}"
        yield ConfigFault(("owners", name), None, message, names_nothing=True)
    if options["unused"] and view.graph.whole:
        yield from _unused_links(view, links)


def _unknowns(view: View, ownership: Ownership) -> Iterator[Unknown]:
    build = ownership.build
    if build.newer_files:
        newer = examples(build.newer_files)
        message = (
            f"the CMake build is stale: it was configured before {newer} changed. Run `{build.configuring_command}`."
        )
        yield Unknown(Cause.STALE_BUILD, build.newer_files[0], detail=message)
    if headers := ownership.ownerless_headers():
        suggested = ownership.suggested_owners(headers[:_SUGGESTED_OWNERS]).items()
        table = {name: list(map(exact_pattern, paths)) for name, paths in suggested}
        message = (
            f"no target owns {plural(len(headers), 'included header')}, so any target may include them. List them in "
            f"CMake, or start from owners = {inline_toml(table)}. `incguard init --output -` prints the full table."
        )
        yield from (Unknown(Cause.OWNERLESS, view.paths[header], detail=message) for header in headers)


def _unused_links(view: View, links: Links) -> Iterator[ConfigFault]:
    """Only of a library that has known headers. It may still be needed for its symbols."""
    uses = uses_of(view, links.members, wrappers=frozenset(), direct=False)
    used_by: dict[str, int] = defaultdict(int)
    with_headers: set[str] = set()
    for role, member, mask in zip(links.roles, links.members, uses):
        for name in role.owners:
            used_by[name] |= mask
        if any(is_for_others(view.paths[file]) for file in member.files):
            with_headers.update(role.owners)
    for user, used in used_by.items():
        target = links.targets[user]
        for name in sorted(target.compile_links & with_headers):
            line = links.ownership.build.line_to_link(user, name)
            if line and not links.visibility.brought_by[name] & used:
                message = f"{user} links {name}, but includes no header of it or of what it passes on."
                yield ConfigFault((user, name), None, message, place=line)


RULE = RuleType(
    summary="A CMake target may include only the headers of the targets that it links.",
    options={
        "build": Option("text", "The build folder. By default, the one with output of CMake's File API."),
        "owners": Option("pattern-table", "For some targets, the files that belong to them, whatever CMake says."),
        "unused": Option("flag", "Warn of links to targets of which no header is included.", default=False),
    },
    check=check,
    sight=sight,
    example='build = "build"\nowners = { net = "include/net/" }',
    prepare=prepare,
    review=review,
    find_build=lambda project, options: cmake.find_build(project, options["build"]),
    targets=lambda links: links.ownership.files_by_target(),
)
