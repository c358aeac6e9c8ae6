"""The one model of what a build declares. CMake, Bazel and ROS each have a reader of it, and one check judges it."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from collections.abc import Set as AbstractSet
from types import MappingProxyType
from typing import Any, NamedTuple, Protocol

from incguard.cpp.expression import Macros
from incguard.graph.bitsets import fold_masks
from incguard.graph.components import find_components
from incguard.graph.unknown import Unknown

Key = str  # tells a target from others of its name
Owners = tuple[Key, ...]  # sorted. Any one of them may answer for a file.

_NONE: frozenset[str] = frozenset()
_EMPTY: Mapping[Any, Any] = MappingProxyType({})


class Place(NamedTuple):
    path: str  # from the root
    line: int

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"


class Target(NamedTuple):
    name: str
    sources: AbstractSet[str] = _NONE  # it compiles these
    files: AbstractSet[str] = _NONE  # it owns these
    private: AbstractSet[str] = _NONE  # those of its files that no other target may include
    public: AbstractSet[str] = _NONE  # those of its files that are for other targets, whether or not any includes them
    textual: AbstractSet[str] = _NONE  # those of its files that are judged only as part of its others
    internal: AbstractSet[str] = _NONE  # those of its files for whose includes each target that reaches in answers
    faked: AbstractSet[str] = _NONE  # these are another's, and it has its own implementation of them
    # Its direct dependencies.
    uses: AbstractSet[Key] = _NONE  # where it compiles a file itself
    headers_use: AbstractSet[Key] = _NONE  # where another target includes one of its files
    passes_on: AbstractSet[Key] = _NONE  # to whatever depends on it
    # What is certain of its macros, in the same two cases.
    macros: Macros = _EMPTY
    header_macros: Macros = _EMPTY
    is_checked: bool = True
    # What its reader could not tell.
    may_use: AbstractSet[Key] = _NONE
    may_use_anything: bool = False
    may_pass_on: bool = False  # whatever it may use
    is_guessed: bool = False  # it may not be a target, or have these files


class Configuration(NamedTuple):
    name: str
    targets: Mapping[Key, Target]
    # For an includer and a spelling that leads to no file of the project: whose header that is.
    named: Mapping[tuple[str, str], Owners] = _EMPTY
    unsure: AbstractSet[tuple[str, str]] = frozenset()  # those of `named` that may mean another header
    goes_by_names: bool = False  # `named` alone decides, unless the file is the target's own
    lines_off: AbstractSet[tuple[int, int | None]] = frozenset()  # in a revision, includes that may have led elsewhere


class Fault:
    UNDECLARED = "undeclared"
    NOT_PASSED_ON = "not passed on"  # the target may use it, but not in a header that others include
    PRIVATE = "private"


class Gap(NamedTuple):
    """What is wrong with one include, for one target in one configuration."""

    configuration: str
    user: Key
    owners: Owners
    fault: str
    is_exported: bool  # another target includes the file that has the include
    header: str  # its path, or its spelling if the project has no such file
    verb: str  # include or import
    is_unsure: bool  # the include is one of its configuration's `unsure`


class Advisor(Protocol):
    """Words gaps in the terms of one build system."""

    def advise(self, gaps: Collection[Gap]) -> dict[Gap, str]:
        """It gets them all, since the remedies must work together."""

    def doubt(self, gap: Gap) -> str:
        """Why this may be no gap, and how to find out."""


class Build(NamedTuple):
    configurations: Sequence[Configuration]
    advisor: Advisor
    unknowns: Sequence[Unknown] = ()
    guessed_owners: Mapping[str, list[str]] = _EMPTY  # patterns for the headers that have none, by target


def closures(own: Mapping[Key, int], edges: Mapping[Key, Iterable[Key]]) -> dict[Key, int]:
    """For each key of `edges`, its own mask with those of all that it leads to."""
    numbers = {key: number for number, key in enumerate(edges)}
    rows = [[numbers[key] for key in row if key in numbers] for row in edges.values()]
    masks = [own.get(key, 0) for key in edges]
    fold_masks(masks, rows, find_components(rows).bottom_up())
    return dict(zip(edges, masks))


def bits_by_key(keys: Iterable[Key]) -> dict[Key, int]:
    return {key: 1 << number for number, key in enumerate(keys)}


def cycles_among(edges: Mapping[Key, Iterable[Key]]) -> dict[Key, frozenset[Key]]:
    """For each key, those that it leads to and that lead back to it, with itself."""
    by_reach: dict[int, list[Key]] = {}
    for key, reach in closures(bits_by_key(edges), edges).items():
        by_reach.setdefault(reach, []).append(key)
    return {key: members for members in map(frozenset, by_reach.values()) for key in members}
