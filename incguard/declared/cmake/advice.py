"""For each gap, a line that CMake accepts, or else why there is none."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from incguard.declared.cmake.links import CANNOT_BE_LINKED, INTERFACE_LIBRARY, OBJECT_LIBRARY, Links, among
from incguard.declared.cmake.written import INTERFACE, ORDER, PRIVATE, PUBLIC, Written
from incguard.declared.targets import Fault, Gap, Key, Place, cycles_among
from incguard.errors import examples
from incguard.fs.paths import relative_path
from incguard.fs.snapshot import path_below
from incguard.graph import walks
from incguard.readers.cmake.reply import Call, Reply

_MAY_BE_IN_A_CYCLE = ("STATIC_LIBRARY", INTERFACE_LIBRARY)


class Folder(NamedTuple):
    """A search folder that stands as a target."""

    path: str
    providers: list[Key]  # the targets that pass it on, if any does
    keepers: list[Key]  # those that have their headers in it, and do not pass it on


class _Unexported(NamedTuple):
    to_wrap: list[Key]  # in an expression that is for the build alone
    to_export: list[Key]


class CMakeAdvisor:
    """`links` are by configuration."""

    def __init__(
        self,
        links: Mapping[str, Mapping[Key, Links]],
        folders: Mapping[Key, Folder],
        written: Written,
        root: str,
        reply: Reply,
        is_stale: bool,
    ) -> None:
        self._configurations = links
        self._links = {key: each for of_one in reversed(list(links.values())) for key, each in of_one.items()}
        self._folders = folders
        self._written = written
        self._root = root
        self._reply = reply
        # export() writes out even what is for the build alone.
        self._wrapper: str | None = "BUILD_INTERFACE"
        if written.named("export"):
            self._wrapper = "BUILD_LOCAL_INTERFACE" if reply.has_local_interface else None
        self._edges: dict[Key, set[Key]] = defaultdict(set)
        for of_one in links.values():
            for key, each in of_one.items():
                self._edges[key] |= each.compile | each.interface | each.possible | each.ordered_after
        # A link that passes on no headers, as with $<LINK_ONLY>, closes a cycle all the same.
        for link in among(self._links, written.links):
            if link.keyword == ORDER:
                self._edges[link.user].add(link.used)
        self._built_with: Callable[[Key], set[Key]] = cache(self._find_built_with)
        self._why_unknown = _why_a_link_is_unknown(reply, is_stale)

    def advise(self, gaps: Collection[Gap]) -> dict[Gap, str]:
        owners = {gap: self._best_owners(gap)[0] for gap in gaps}
        by_pair: dict[tuple[Key, Key], list[Gap]] = defaultdict(list)
        for gap, owner in owners.items():
            if gap.fault != Fault.PRIVATE and self._type(owner) not in CANNOT_BE_LINKED:
                by_pair[gap.user, owner].append(gap)
        cycles = self._cycles_closed(sorted(by_pair, key=lambda pair: (-len(by_pair[pair]), pair)))
        return {
            gap: self._message(gap, owner, by_pair.get((gap.user, owner), ()), cycles.get((gap.user, owner), ()))
            for gap, owner in owners.items()
        }

    def _cycles_closed(self, pairs: Sequence[tuple[Key, Key]]) -> dict[tuple[Key, Key], Collection[Key]]:
        """The cycle that each link would close, given those before it, since CMake must accept them all together."""
        with_all = {key: set(used) for key, used in self._edges.items()}
        for user, owner in pairs:
            with_all[user].update(self._to_link(owner))
        possible = cycles_among(with_all)
        edges = dict(self._edges)
        closed: dict[tuple[Key, Key], Collection[Key]] = {}
        for user, owner in pairs:
            linked = set(self._to_link(owner))
            if linked.isdisjoint(possible[user]):
                continue
            tried = edges | {user: edges[user] | linked}
            cycle = cycles_among(tried)[user]
            if not linked.isdisjoint(cycle):
                closed[user, owner] = cycle
            if linked.isdisjoint(cycle) or self._is_accepted(cycle):
                edges = tried
        return closed

    def doubt(self, gap: Gap) -> str:
        user, used = self._name(gap.user), self._name(self._best_owners(gap)[0])
        if gap.is_unsure:
            return (
                f"{user} cannot find {gap.header}, which is under an #if and may be a header of {used}. If it is, link "
                "that. If not, add an exception."
            )
        return self._why_unknown.format(user, used)

    def place_of_link(self, user: Key, used: Key) -> Place | None:
        call = self._call_near_link(user, used)
        return call and self._place(call)

    def _place_to_link(self, user: Key, used: Key) -> Place | None:
        """Of the command after which the new one goes."""
        call = self._call_near_link(user, used)
        return call and self._place(self._written.past_loops(call))

    def _call_near_link(self, user: Key, used: Key) -> Call | None:
        """That of the link, or else of another, or else of the target. Old policies refuse one in another folder."""
        links = self._links[user]
        folder = os.path.dirname(links.declared_at.file) if links.declared_at else ""
        near = [call for call in links.calls.values() if os.path.dirname(call.file) == folder]
        # A line under an if() of its own would not hold on other platforms.
        conditions = self._written.conditions_at
        near = [call for call in near if conditions.get(call) == conditions.get(links.declared_at)]
        return links.calls.get(used) or min(near, default=links.declared_at)

    def _place(self, call: Call) -> Place:
        return Place(relative_path(call.file, self._root), call.line)

    def _message(self, gap: Gap, owner: Key, of_pair: Collection[Gap], cycle: Collection[Key]) -> str:
        user, used = self._name(gap.user), self._name(owner)
        thing = "module" if gap.verb == "import" else "header"
        if gap.fault == Fault.PRIVATE:
            return f"{user} {gap.verb}s a {thing} in a PRIVATE file set of {used}: make it PUBLIC, or do without it"
        place = self._place_to_link(gap.user, owner)
        at_place = f" at {place}" if place else ""
        if kind := CANNOT_BE_LINKED.get(self._type(owner)):
            return (
                f"{user} {gap.verb}s a {thing} of {used}, which is {kind} and cannot be linked: remove the {gap.verb}, "
                f"move the {thing} into a library that both link, or list it among the sources of {user}{at_place}"
            )
        problem = self._problem(gap, owner, of_pair, thing)
        keyword = self._keyword(gap.user, owner, of_pair)
        linked = self._to_link(owner)
        if not linked:
            folder = self._shown_folder(self._folders[owner].path)
            # CMake does not show who passes on a folder that its consumers name themselves too.
            first = "link its library if it has one"
            if keepers := [key for key in self._folders[owner].keepers if key != gap.user]:
                keeper = self._name(keepers[0])
                first = f"make that folder PUBLIC in {keeper}"
                first += "" if keepers[0] in self._links[gap.user].compile else f" and link {keeper}"
            return f"{problem}: {first}, or else add target_include_directories({user} {keyword} {folder}){at_place}"
        if self._type(owner) == OBJECT_LIBRARY and (whole := self._library_made_of(owner, of_pair, keyword)):
            words = self._arguments(whole, INTERFACE, linked)
            return (
                f"{problem}. It has those objects from {self._name(whole)}, which can pass the headers on too: add "
                f"target_link_libraries({words}) at {self._place_to_link(whole, owner)}"
            ) + self._export_note(whole, INTERFACE, linked)
        closes_cycle = bool(cycle) and gap.fault == Fault.UNDECLARED
        if closes_cycle and not self._is_accepted(cycle):
            return (
                f"{problem}. A link would close a cycle, which CMake refuses, since {used} needs {user} too, for a "
                f"link or an include of its own: remove the {gap.verb}, move the {thing} into a library that both "
                "link, or add the pair to `allow`"
            )
        words = self._arguments(gap.user, keyword, linked)
        remedy = f"{'add' if gap.fault == Fault.UNDECLARED else 'write'} target_link_libraries({words}){at_place}"
        if twice := self._compiled_twice(gap.user, owner):
            remedy = f"list the {thing} among its sources, or take {twice} out of them and {remedy}"
        elif owner in self._written.linked_objects.get(user, ()) and self._type(gap.user) != INTERFACE_LIBRARY:
            remedy = f"take $<TARGET_OBJECTS:{used}> out of its links and {remedy}"
        message = f"{problem}: {remedy}"
        message += self._export_note(gap.user, keyword, linked)
        if lacking := self._lacking_pic(gap.user, linked):
            message += f", and turn on POSITION_INDEPENDENT_CODE for {examples(lacking)}"
        if not all(self._is_in_scope(key, gap.user) for key in linked):
            message += f", with find_package first if that folder does not know {used} yet"
        if closes_cycle:
            message += ", which closes a cycle that only static libraries may have"
            message += f". Better remove the {gap.verb}, since {used} depends on {user} by a link or an include"
        if others := self._best_owners(gap)[1:]:
            message += f". You may need another that has this {thing}: {examples(map(self._name, others))}"
        return message

    def _compiled_twice(self, user: Key, owner: Key) -> str:
        """A link brings all the objects of an OBJECT library, needed or not."""
        if self._type(owner) != OBJECT_LIBRARY:
            return ""
        shared = self._links[owner].sources & self._links[user].sources
        return examples(sorted(relative_path(path, self._root) for path in shared)) if shared else ""

    def _arguments(self, user: Key, keyword: str, linked: Collection[Key]) -> str:
        name = self._name(user)
        is_plain = self._type(user) != INTERFACE_LIBRARY and self._written.has_plain_links(name)
        words = [name] if is_plain else [name, keyword]
        wrapped = self._unexported(user, keyword, linked).to_wrap
        words += [f"$<{self._wrapper}:{self._name(key)}>" if key in wrapped else self._name(key) for key in linked]
        return " ".join(words)

    def _unexported(self, user: Key, keyword: str, linked: Collection[Key]) -> _Unexported:
        """An exported target may name only others that are exported or imported, unless that is for the build alone."""
        exported = self._written.exported
        is_private = keyword == PRIVATE and not self._written.has_plain_links(self._name(user))
        if self._name(user) not in exported or (is_private and self._type(user) == "EXECUTABLE"):
            return _Unexported([], [])
        keys = [key for key in linked if key not in exported and not self._links[key].is_imported]
        if not is_private or self._type(user) != "SHARED_LIBRARY":
            return _Unexported(keys, []) if self._wrapper else _Unexported([], keys)
        # Its users must find the shared libraries that it needs. It hides the others, until some build makes it static.
        shared = [key for key in keys if self._type(key) == "SHARED_LIBRARY"]
        hidden = [key for key in keys if key not in shared]
        return _Unexported(hidden if self._wrapper == "BUILD_INTERFACE" else [], shared)

    def _export_note(self, user: Key, keyword: str, linked: Collection[Key]) -> str:
        to_wrap, to_export = self._unexported(user, keyword, linked)
        note = " (from CMake 3.26)" if to_wrap and self._wrapper == "BUILD_LOCAL_INTERFACE" else ""
        for key in to_export:
            note += f", and add {self._name(key)} to the export set of {self._name(user)}"
        return note

    def _library_made_of(self, objects: Key, gaps: Collection[Gap], keyword: str) -> Key | None:
        """One that the user links in each gap. To link the OBJECT library as well would give it each symbol twice."""
        wholes = set(self._links)
        for configuration, user in {(gap.configuration, gap.user) for gap in gaps}:
            links = self._configurations[configuration]
            own = links[user]
            direct = {PRIVATE: own.compile, INTERFACE: own.interface, PUBLIC: own.compile & own.interface}[keyword]
            passed_on = {key: each.interface & links.keys() for key, each in links.items()}
            wholes &= {key for key in walks.reach(passed_on, direct & links.keys()) if objects in links[key].objects}
        return min(wholes, default=None)

    def _problem(self, gap: Gap, owner: Key, of_pair: Collection[Gap], thing: str) -> str:
        user, used = self._name(gap.user), self._name(owner)
        lacking = {each.configuration for each in of_pair}
        when = "" if len(lacking) == len(self._configurations) else f" in {', '.join(sorted(lacking))}"
        if gap.fault == Fault.NOT_PASSED_ON:
            verb = "links" if self._to_link(owner) else "searches"
            return f"{user} {verb} {used} only privately{when}, but other targets {gap.verb} this {thing}"
        if not self._to_link(owner):
            return f"{user} {gap.verb}s a {thing} in {used}, which it does not search{when}"
        return f"{user} {gap.verb}s a {thing} of {used}, which it does not link{when}"

    def _keyword(self, user: Key, owner: Key, of_pair: Collection[Gap]) -> str:
        """All the includes between two targets are given one remedy."""
        if self._type(user) == INTERFACE_LIBRARY:
            return INTERFACE
        if any(gap.is_exported for gap in of_pair) or owner in self._links[user].interface:
            return PUBLIC
        return PRIVATE

    def _is_accepted(self, cycle: Collection[Key]) -> bool:
        members = [self._links[key] for key in cycle]
        return all(each.type in _MAY_BE_IN_A_CYCLE and each.ordered_after.isdisjoint(cycle) for each in members)

    def _lacking_pic(self, user: Key, linked: Collection[Key]) -> list[str]:
        """Code that has -fPIC is meant for a shared library. The linker refuses that if what it brings has not."""
        if not self._links[user].is_pic or self._type(user) == "EXECUTABLE":
            return []
        brought = [self._links[key] for key in set().union(*map(self._built_with, linked))]
        archives = [each for each in brought if each.type in ("STATIC_LIBRARY", OBJECT_LIBRARY)]
        return sorted(each.name for each in archives if each.sources and not each.is_pic)

    def _is_in_scope(self, used: Key, user: Key) -> bool:
        """An imported target is known in the folder that made it, and below. So it is, where a target links it."""
        if not self._links[used].is_imported:
            return True
        knowing = [each.declared_at for key, each in self._links.items() if key == used or used in self._edges[key]]
        own = self._links[user].declared_at
        return own is None or any(call and _is_above(call, own) for call in knowing)

    def _to_link(self, owner: Key) -> list[Key]:
        return self._folders[owner].providers if owner in self._folders else [owner]

    def _best_owners(self, gap: Gap) -> list[Key]:
        """Sorted. There are several if nothing tells them apart, as with one library's 8-bit and 16-bit forms."""
        if len(gap.owners) == 1:
            return list(gap.owners)
        costs = {owner: self._cost_of_linking(gap.user, owner) for owner in gap.owners}
        least = min(costs.values())
        return sorted(owner for owner, cost in costs.items() if cost == least)

    def _cost_of_linking(self, user: Key, owner: Key) -> tuple[bool, ...]:
        kind = self._type(owner)
        # A static library is to get the static form of another, and a shared one the shared form.
        is_other_form = {kind, self._type(user)} == {"STATIC_LIBRARY", "SHARED_LIBRARY"}
        is_new = owner not in self._links[user].compile
        is_folder_alone = not self._to_link(owner)
        # Another form of a library that it ends up beside would give a program each symbol twice.
        is_foreign = owner not in self._built_with(user) and user not in self._built_with(owner)
        is_headers_alone = kind == INTERFACE_LIBRARY
        misfits = is_headers_alone, is_foreign, kind == OBJECT_LIBRARY, is_other_form
        return kind in CANNOT_BE_LINKED, is_folder_alone, is_new, *misfits

    def _find_built_with(self, user: Key) -> set[Key]:
        linked = walks.reach(self._edges, [user]) & self._links.keys()
        return linked.union(*(self._links[key].objects for key in linked))

    def _type(self, key: Key) -> str:
        return self._links[key].type if key in self._links else ""

    def _name(self, key: Key) -> str:
        return (
            name_of_folder(self._folders[key], self._links, self._root)
            if key in self._folders
            else self._links[key].name
        )

    def _shown_folder(self, folder: str) -> str:
        """So that it holds in another checkout, and in another build folder."""
        source, build = self._reply.source, self._reply.build
        text = folder.replace(os.sep, "/")
        if path_below(source, build) is None and (inside := path_below(folder, build)) is not None:
            text = f"${{CMAKE_BINARY_DIR}}/{inside}".rstrip("/")
        elif path_below(folder, self._root) is not None:
            text = f"${{CMAKE_SOURCE_DIR}}/{relative_path(folder, source)}".removesuffix("/.")
        return f'"{text}"' if " " in text else text


def _why_a_link_is_unknown(reply: Reply, is_stale: bool) -> str:
    """With places for the two targets' names."""
    if is_stale:
        return "the stale build does not show whether {} links {}. Configure it again."
    if reply.has_links:
        return "a generator expression decides for each consumer whether {} gets {}. Link it directly."
    return "CMake's --graphviz output does not show whether {} links {}. CMake 4.2 or later does."


def name_of_folder(folder: Folder, links: Mapping[Key, Links], root: str) -> str:
    if folder.providers:
        return " or ".join(links[key].name for key in folder.providers)
    inside = path_below(folder.path, root)
    return f"{folder.path if inside is None else inside or '.'}/"


def _is_above(call: Call, other: Call) -> bool:
    return path_below(other.file, os.path.dirname(call.file)) is not None
