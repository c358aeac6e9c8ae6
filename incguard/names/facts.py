"""What is known of the names in one file. It depends only on the content, so it is cached."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from collections.abc import Set as AbstractSet
from typing import Any, NamedTuple

_NONE: AbstractSet[str] = frozenset()


class Facts(NamedTuple):
    """The defaults are those of a file that could not be read."""

    parses: bool = False

    # What it gives to others.
    names: AbstractSet[str] = _NONE  # declared outside classes and functions, and its macros
    macros: AbstractSet[str] = _NONE
    types: AbstractSet[str] = _NONE  # that it defines
    forward: AbstractSet[str] = _NONE  # the types that it only declares
    incomplete: AbstractSet[str] = _NONE  # those, the ones that it only points to, and any after `struct`
    classes: AbstractSet[str] = _NONE  # of `types`, those that `class a;` can stand in for
    derived: AbstractSet[str] = _NONE  # classes that have a base
    members: AbstractSet[str] = _NONE
    # By another file's type, the names by which code can get at one without naming it; by any word, the macros that
    # have it. They have spaces between.
    carriers: Mapping[str, str] = {}
    filled_in: AbstractSet[str] = _NONE  # in a template of the build, the names for a value such as `@TYPE@`
    defaults: AbstractSet[str] = _NONE  # the macros that it tests, and defines if no earlier file has
    # A file that mentions one may need it: it may be declared or undefined here, or an operator is about it.
    unsure: AbstractSet[str] = _NONE
    namespaces: AbstractSet[str] = _NONE
    usings: AbstractSet[str] = _NONE  # the last name of each `using namespace`
    has_stream_operator: bool = False
    has_templates: bool = False
    hidden: AbstractSet[str] = _NONE  # all that it may declare, if it does not parse or its own macros declare
    pasted: AbstractSet[str] = _NONE  # the words of such macros' uses, which may be parts of names
    has_nameless: bool = True  # another operator, a specialisation, or the definition of another header's member
    has_effects: bool = True  # just by being there, as a registration or a pragma has
    sets_up: bool = False  # what comes after it, by `#pragma pack` or a macro for the system's headers
    switches: AbstractSet[str] = _NONE  # the macros that may be there for a library's headers to test
    is_read_once: bool = False

    # What it takes from others.
    mentions: AbstractSet[str] = _NONE  # `std::a` for the standard library's
    shadowed: AbstractSet[str] = _NONE  # also mentioned, but it has a variable or a member of that name too
    called: AbstractSet[str] = _NONE  # before a `(`, or after `struct`
    tested: AbstractSet[str] = _NONE  # by an `#if`, so that only a macro will do
    members_used: AbstractSet[str] = _NONE  # after `.` or `->`
    pastes: AbstractSet[str] = _NONE  # the names that its macros build with `##`, as `get_*`
    qualifiers: Mapping[str, str] = {}  # of the names that always follow a `::`, with spaces between
    pointed_to: AbstractSet[str] = _NONE  # the types that it names only by pointer or reference
    only_pointed_to: AbstractSet[str] = _NONE  # those of them that it never looks inside
    handed_on: AbstractSet[str] = _NONE  # those whose pointers it may convert to a base class's
    shifts: bool = False  # it may use a stream's `<<` or `>>`, itself or through a macro
    fixed_lines: Sequence[int] = ()  # of the includes that are not there for a name


def packed(facts: Facts) -> tuple[Any, ...]:
    """A set is one string, which is many times quicker to load."""
    return tuple(" ".join(sorted(field)) if isinstance(field, AbstractSet) else field for field in facts)


def unpacked(fields: tuple[Any, ...]) -> Facts:
    return Facts(*(frozenset(field.split()) if isinstance(field, str) else field for field in fields))  # type: ignore[arg-type]
