"""The names of a graph's files, parsed as they are needed, and what one file takes from another."""

from __future__ import annotations

from collections.abc import Iterable
from collections.abc import Set as AbstractSet
from functools import cache
from typing import Any, NamedTuple

from incguard.declared.project_files import ProjectFiles
from incguard.graph.unknown import Cause
from incguard.graph.view import View
from incguard.names.facts import Facts, unpacked
from incguard.names.standard import (
    IN_EVERY_CPP_HEADER,
    NEEDED_UNSEEN,
    STREAMS,
    is_cpp_header,
    is_fully_listed,
    standard_library,
)


class Offer(NamedTuple):
    """What some files give together. The first fields are as in `Facts`."""

    names: AbstractSet[str]
    macros: AbstractSet[str]
    types: AbstractSet[str]
    forward: AbstractSet[str]
    members: AbstractSet[str]
    unsure: AbstractSet[str]
    namespaces: AbstractSet[str]
    has_streams: bool
    has_standard_header: bool  # which brings in other standard headers, and not the same ones everywhere
    has_library: bool  # a file that may bring in any name


class NameIndex:
    def __init__(self, view: View, files: ProjectFiles, max_files: int) -> None:
        self._view = view
        self._files = files
        self._max_files = max_files
        self._packed: dict[str, tuple[Any, ...]] = {}
        self.partly_read = view.graph.files_with_gap(Cause.UNREADABLE, Cause.MALFORMED, Cause.MACRO, Cause.EXCLUDED)
        self.facts = cache(self._facts)
        self.offer = cache(self._offer)
        self.taken_on_trust = cache(self._taken_on_trust)

    def load(self, files: AbstractSet[int]) -> bool:
        """False, with nothing done, if they are too many."""
        paths = [self._view.paths[file] for file in files - self._view.graph.externals]
        if len(paths) > self._max_files:
            return False
        if missing := sorted(set(paths).difference(self._packed)):
            from incguard.names.parsing import read_facts  # it loads tree-sitter

            self._packed.update(self._files.parse_each(("names",), read_facts, missing))
        return True

    def _facts(self, file: int) -> Facts:
        path = self._view.paths[file]
        if names := standard_library().names.get(path):
            return Facts(parses=True, names=names, has_effects=path in NEEDED_UNSEEN, is_read_once=True)
        return unpacked(self._packed.get(path, ()))

    def _offer(self, files: frozenset[int]) -> Offer:
        graph = self._view.graph
        facts = list(map(self.facts, files))
        externals = {graph.paths[file] for file in files & graph.externals}
        standard = set(filter(is_fully_listed, externals))
        return Offer(
            names=_union(each.names for each in facts),
            macros=_union(each.macros for each in facts),
            types=_union(each.types for each in facts),
            forward=_union(each.forward for each in facts),
            members=_union(each.members for each in facts),
            unsure=_union(each.unsure for each in facts),
            namespaces=_union(each.namespaces for each in facts),
            has_streams=not STREAMS.isdisjoint(externals),
            has_standard_header=bool(standard),
            has_library=bool(externals - standard) or not files.isdisjoint(self.partly_read),
        )

    def undeclared(self, names: AbstractSet[str], files: Iterable[int]) -> set[str]:
        """Those of `names` that none of the files is known to declare."""
        left = set(names)
        for file in files:
            if not left:
                break
            facts = self.facts(file)
            path = self._view.paths[file]
            # It has the streams' names, but not the streams.
            if path != "<iosfwd>":
                left = left - facts.names - facts.members - facts.namespaces
            if is_cpp_header(path):
                left = {name for name in left - IN_EVERY_CPP_HEADER if f"std::{name}" not in facts.names}
        return left

    def _taken_on_trust(self, file: int) -> AbstractSet[str]:
        """The names that it mentions and that its own includes do not declare, so that its includers may have to."""
        return self.undeclared(self.facts(file).mentions, self._view.reach([file]))


def _union(sets: Iterable[AbstractSet[str]]) -> AbstractSet[str]:
    return frozenset().union(*sets)


def may_be_standard(name: str) -> bool:
    headers = standard_library().headers
    # Windows has _strdup and strcpy_s.
    bare = name.removeprefix("_").removesuffix("_s")
    return name.startswith("std::") or bare in headers or name in headers or f"std::{name}" in headers


def mentioned(user: Facts, offer: Offer) -> set[str]:
    """A macro may stand for a member, too."""
    names = {*(user.mentions & offer.names), *(user.members_used & offer.macros)}
    if user.uses_std and offer.has_standard_header:
        names.update(offer.names & {f"std::{name}" for name in user.mentions - user.names})
    return names


def may_use(user: Facts, offer: Offer) -> bool:
    """By a name that may be its own, or that may not be offered, or by an operator of the streams."""
    if user.shifts and offer.has_streams:
        return True
    return not (user.shadowed.isdisjoint(offer.names) and user.mentions.isdisjoint(offer.unsure))
