"""cmake-targets: a target may include only the headers of the targets that it links."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from incguard.checks.contract import PREPARED, ConfigFault, Options, RuleType, Sight, Violation, following
from incguard.checks.members import Member, crossings, uses_of
from incguard.declared import cmake
from incguard.declared.cmake import Build, Target
from incguard.declared.project_files import ProjectFiles
from incguard.errors import did_you_mean, examples, plural
from incguard.graph import walks
from incguard.graph.bitsets import bits_of, fold_masks
from incguard.graph.components import find_components
from incguard.graph.endings import is_for_others, is_header, is_unit
from incguard.graph.names import folder_of, name_of, without_ending
from incguard.graph.units import unit_names
from incguard.graph.unknown import NOT_IN_GRAPH, Cause, Unknown
from incguard.graph.view import View
from incguard.policy.options import Option
from incguard.policy.selection import Matcher, Selection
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
            yield item._replace(shown_with=f"{user} -> {used}")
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


# Which of CMake's targets owns each file, and in what role.

Owners = tuple[str, ...]  # sorted. Any one of them may answer for the file.


class Role(NamedTuple):
    owners: Owners
    is_compiled: bool  # its own target's sources pull it in, or it is one
    is_exported: bool  # another target pulls it in


class Ownership:
    """`view` is of all build contexts together."""

    def __init__(self, view: View, build: Build, configured: Mapping[str, Selection]) -> None:
        self._view = view
        self.build = build
        self.owners = _find_owners(view, build, configured)
        self._shared = set(view.files) - self.owners.keys()
        self.files_by_role: dict[Role, set[int]] = defaultdict(set)
        compiled, exported = self._find_uses()
        for file, owners in sorted(self.owners.items(), key=lambda item: item[1]):
            self.files_by_role[Role(owners, file in compiled, file in exported)].add(file)

    def files_by_target(self) -> dict[str, set[int]]:
        """A file of several targets goes with the first."""
        files: dict[str, set[int]] = defaultdict(set)
        for role, of_role in self.files_by_role.items():
            files[role.owners[0]] |= of_role
        return dict(files)

    def ownerless_headers(self) -> list[int]:
        """Those that some target pulls in, by path. What the build generates is left out."""
        view = self._view
        reached = walks.reach(view.targets, walks.step(view.targets, self.owners) & self._shared, self._shared)
        generated = self.build.own_folder or "\0"
        return sorted(
            (file for file in reached if not view.paths[file].startswith(generated)), key=view.paths.__getitem__
        )

    def suggested_owners(self, headers: Sequence[int]) -> dict[str, list[str]]:
        """For a person to start from, and never for a verdict."""
        paths = self._view.paths
        # A library of headers that lists none is often named after its one header.
        empty = [name for name, target in self.build.targets.items() if target.is_interface and not target.files]
        in_folder: dict[str, Counter[str]] = defaultdict(Counter)
        for file, owners in self.owners.items():
            in_folder[folder_of(paths[file])].update(owners)
        table: dict[str, list[str]] = defaultdict(list)
        for header in headers:
            stem = without_ending(name_of(paths[header]))
            namesakes = Counter(name for name in empty if name == stem or name.endswith(f"_{stem}"))
            includers = Counter(owner for each in self._view.includers[header] for owner in self.owners.get(each, ()))
            neighbours = in_folder[folder_of(paths[header])]
            if likely := namesakes or includers & neighbours or neighbours or includers:
                table[min(likely, key=lambda name: (-likely[name], len(name), name))].append(paths[header])
        return dict(sorted(table.items()))

    def _find_uses(self) -> tuple[set[int], set[int]]:
        """The files that are compiled for their own target, and those that are for another."""
        view = self._view
        files_by_owners: dict[Owners, set[int]] = defaultdict(set)
        for file, owners in self.owners.items():
            files_by_owners[owners].add(file)
        sources = {view.graph.ids.get(path) for target in self.build.targets.values() for path in target.compiled}
        compiled: set[int] = set()
        entered: set[int] = set()
        for owners, files in files_by_owners.items():
            compiled |= self._reach_among(files & sources, owners)
            included = walks.step(view.targets, self._reach_among(files, owners)) & self.owners.keys()
            entered.update(file for file in included if set(owners).isdisjoint(self.owners[file]))
        exported: set[int] = set()
        for owners, files in files_by_owners.items():
            exported |= self._reach_among(files & entered, owners)
        return compiled, exported

    def _reach_among(self, files: set[int], owners: Owners) -> set[int]:
        """By way of these targets' files, and of those that have no owner."""
        own = set(owners)
        reached = set(files)
        frontier = files
        while frontier:
            included = walks.step(self._view.targets, frontier) - reached
            frontier = {
                each for each in included if each in self._shared or own.intersection(self.owners.get(each, ()))
            }
            reached |= frontier
        return reached


def _find_owners(view: View, build: Build, configured: Mapping[str, Selection]) -> dict[int, Owners]:
    """The target that lists it, or else that of the source of its name. The config overrides both."""
    ids = view.graph.ids
    listed: dict[int, set[str]] = defaultdict(set)
    by_config: dict[int, set[str]] = defaultdict(set)
    for name, target in build.targets.items():
        for path in target.files & ids.keys():
            listed[ids[path]].add(name)
        if name in configured:
            for file in configured[name].files & view.files:
                by_config[file].add(name)

    unit_of = unit_names(view.graph, view.files)
    of_unit: dict[str, set[str]] = defaultdict(set)
    for file in listed:
        if is_unit(view.paths[file]):
            of_unit[unit_of[file]] |= by_config.get(file) or listed[file]
    headers = [file for file in view.files if is_header(view.paths[file]) and unit_of[file] in of_unit]
    by_source = {file: of_unit[unit_of[file]] for file in headers}
    return {file: tuple(sorted(names)) for file, names in (by_source | listed | by_config).items()}


# What each of CMake's targets may see, as masks.

_EVERYTHING = -1  # all bits


class Visibility:
    """`own` has a mask for each target that has files. `is_generous` takes possible and unknown links for real."""

    def __init__(self, targets: Mapping[str, Target], own: Mapping[str, int], is_generous: bool = False) -> None:
        self._targets = targets
        self._numbers = {name: number for number, name in enumerate(targets)}
        self._is_generous = is_generous
        self._own = dict(own)
        if is_generous:
            self._own.update({name: _EVERYTHING for name, target in targets.items() if not target.has_known_links})
        # For each target, what linking it brings: itself, and what its PUBLIC and INTERFACE links bring.
        self.brought_by = self._closures(self._own, lambda target: target.interface_links)

    def of_role(self, role: Role) -> int:
        mask = 0
        for name in role.owners:
            target = self._targets[name]
            passed_on = self.brought_by[name]
            compiled_with = self._through(name, target.compile_links)
            if target.is_interface:
                mask |= passed_on
            elif role.is_compiled and role.is_exported:
                mask |= compiled_with & passed_on
            elif role.is_compiled:
                mask |= compiled_with
            elif role.is_exported:
                mask |= passed_on
            else:
                mask |= compiled_with | passed_on
        return mask

    def depends_on(self, name: str, other: str) -> bool:
        """By links of any kind."""
        return bool(self._dependencies[name] >> self._numbers[other] & 1)

    @cached_property
    def _dependencies(self) -> dict[str, int]:
        own = {name: 1 << number for name, number in self._numbers.items()}
        return self._closures(own, lambda target: target.compile_links | target.interface_links)

    def _closures(self, own: Mapping[str, int], links_of: Callable[[Target], Iterable[str]]) -> dict[str, int]:
        """For each target, its own mask with those of all that its links lead to."""
        links = [self._links(name, links_of(target)) for name, target in self._targets.items()]
        edges = [[self._numbers[link] for link in row] for row in links]
        masks = [own.get(name, 0) for name in self._targets]
        fold_masks(masks, edges, find_components(edges).bottom_up())
        return dict(zip(self._targets, masks))

    def _through(self, name: str, links: Iterable[str]) -> int:
        mask = self._own.get(name, 0)
        for link in self._links(name, links):
            mask |= self.brought_by[link]
        return mask

    def _links(self, name: str, links: Iterable[str]) -> list[str]:
        if self._is_generous:
            links = [*links, *self._targets[name].possible_links]
        return [link for link in links if link in self._targets]
