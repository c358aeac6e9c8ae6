"""The ways in which a file may need the files that it would lose. Each errs towards yes."""

from __future__ import annotations

from collections.abc import Iterable
from collections.abc import Set as AbstractSet

from incguard.graph.conventions import is_system_header
from incguard.graph.names import name_of, without_ending
from incguard.graph.view import View
from incguard.names.facts import Facts
from incguard.names.index import NameIndex, Offer
from incguard.names.standard import may_be_added_to, may_be_of_c, may_be_standard

# A shorter word is a part of too many names.
_MIN_PASTED_LENGTH = 3


def mentioned(user: Facts, offer: Offer | Facts) -> set[str]:
    """A macro may stand for a member, too."""
    names = {*(user.mentions & offer.names), *(user.members_used & offer.macros)}
    if "std" in user.usings:
        names.update(offer.names & {f"std::{name}" for name in user.mentions - user.names})
    return names


def may_use(user: Facts, offer: Offer) -> bool:
    """By a name that may be its own, or that may not be offered, or by an operator of the streams."""
    if user.shifts and offer.has_stream_operator:
        return True
    is_unsure = not (user.mentions.isdisjoint(offer.unsure) and user.members_used.isdisjoint(offer.unsure))
    return is_unsure or not user.shadowed.isdisjoint(offer.names)


def names_any(user: Facts, names: AbstractSet[str]) -> bool:
    """Other than as a member of its own."""
    is_shadowed = bool((names & user.shadowed) - user.members)
    return is_shadowed or not (names.isdisjoint(user.mentions) and names.isdisjoint(user.members_used))


class Needs:
    """`kept` are the files that it may still pull in."""

    def __init__(self, view: View, index: NameIndex) -> None:
        self._view = view
        self._index = index

    def misses(self, file: int, lost: Offer, kept: Iterable[int], declared: AbstractSet[str] = frozenset()) -> bool:
        """Whether it mentions a name that it may get only from those. It is to declare `declared` itself."""
        user = self._index.facts(file)
        if (user.mentions & self._index.filled_in) - user.tested:
            # The build may fill in any type.
            return True
        names = mentioned(user, lost) - declared
        # A function or a variable may be another of the same name, so that no other declaration will do.
        replaceable = lost.forward | lost.types | lost.macros
        if may_use(user, lost) or any(name not in replaceable and not may_be_standard(name) for name in names):
            return True
        if whole := {name for name in (names & lost.types) - user.only_pointed_to if not may_be_standard(name)}:
            kept = list(kept)
            if whole.difference(user.types, *(self._index.facts(other).types for other in kept)):
                return True
        if calls := _standard_calls(user, lost):
            kept = list(kept)
            # The project's `close` may be a member, or a macro for Windows. <cmath> has only some overloads of `abs`.
            if "abs" in calls or self._index.undeclared(calls, self._view.graph.externals.intersection(kept)):
                return True
        names |= user.mentions & lost.namespaces
        if user.shifts:
            names |= {"std::ostream", "std::istream"} & lost.names
        names |= self._unseen(file, lost)
        if lost.has_standard_header:
            names.update(filter(may_be_of_c, user.mentions - user.qualifiers.keys()))
        if lost.has_cpp_header:
            kept = list(kept)
            names |= self._of_cpp_library(file, lost, kept)
        return bool(self._index.undeclared(self._index.undeclared(names - declared, [file]), kept))

    def _of_cpp_library(self, file: int, lost: Offer, kept: Iterable[int]) -> set[str]:
        """A call finds `sort` by its arguments, but another name needs `std::` or a `using`."""
        user = self._index.facts(file)
        others = map(self._index.facts, [file, *kept])
        is_std_open = "std" in lost.usings | user.namespaces or any("std" in other.usings for other in others)
        standard = filter(may_be_standard, user.mentions)
        return {name for name in standard if is_std_open or name.startswith("std::") or name in user.called}

    def _unseen(self, file: int, offer: Offer) -> set[str]:
        """Its names that no header is known to declare, and that may come from those which are not known in full."""
        if not (offer.hidden or offer.pasted or offer.libraries or offer.of_posix):
            return set()
        return {name for name in self._index.taken_on_trust(file) if self._may_come_from(offer, name, file)}

    def _may_come_from(self, lost: Offer, name: str, file: int) -> bool:
        user = self._index.facts(file)
        is_pasted = any(word in name for word in lost.pasted if len(word) >= _MIN_PASTED_LENGTH)
        if name not in user.tested and (name in lost.hidden or is_pasted):
            return True
        if any(may_be_added_to(header, name, name in user.called) for header in lost.of_posix):
            return True
        return not name.startswith("_") and any(self._may_declare(header, name, file) for header in lost.libraries)

    def _may_declare(self, header: str, name: str, file: int) -> bool:
        """A file that includes some of a library itself is taken to have what it needs, unless it names this header."""
        library, slash, rest = header.partition("/")
        if not header.startswith("<") or not slash or is_system_header(header[1:-1]):
            return True
        if not self._index.library_headers(file, library) - {header}:
            return True
        stem = without_ending(name_of(rest[:-1]))
        return stem.lower().replace("_", "") in name.lower().replace("_", "")

    def misses_trusted_name(self, file: int, lost: Offer, kept: Iterable[int]) -> bool:
        """For a header that does not include all that it needs."""
        if self._index.facts(file).mentions.isdisjoint(lost.names):
            return False
        return bool(self._index.undeclared(self._index.taken_on_trust(file) & lost.names, kept))

    def misses_through_macro(self, file: int, lost: Offer, kept: set[int]) -> bool:
        """Whether it uses another header's macro that stands for one of those names."""
        carriers = self._index.carriers(self._index.undeclared(lost.names, kept), kept)
        macros = (names & self._index.facts(header).macros for header, names in carriers.items())
        return any(names_any(self._index.facts(file), each) for each in macros)

    def misses_using(self, file: int, lost: Offer, kept: AbstractSet[int]) -> bool:
        """Whether it may count on a `using namespace` that it loses."""
        user = self._index.facts(file)
        others = list(map(self._index.facts, kept))
        for namespace in lost.usings - user.usings - user.namespaces:
            if any(namespace in other.usings for other in others):
                continue
            inside = [other for other in others if namespace in other.namespaces]
            if any(not user.mentions.isdisjoint(other.names) for other in inside):
                return True
            is_of_library = not inside and namespace not in lost.namespaces
            if is_of_library and self._index.undeclared(user.mentions, [file, *(kept - self._view.graph.externals)]):
                return True
        return False

    def acts_on_others(self, header: int, kept: AbstractSet[int]) -> bool:
        """Whether it does something just by being there. The project's own headers name the macros that they test."""
        facts = self._index.facts(header)
        path = self._view.paths[header].upper()
        own = {_prefix(name) for name in facts.names - facts.macros if facts.switches}
        foreign = [prefix for prefix in map(_prefix, facts.switches) if prefix not in path and prefix not in own]
        return facts.has_effects or facts.sets_up or bool(foreign and self._index.offer(frozenset(kept)).libraries)

    def pastes_name(self, file: int, offer: Offer, kept: Iterable[int]) -> bool:
        """Whether a macro that it uses may build one of those names, as `DECLARE(Conv)` builds `ConvLayer`."""
        user = self._index.facts(file)
        used = [each for each in map(self._index.facts, kept) if each.pastes and each.macros & user.mentions]
        pastes = {paste for each in [user, *used] for paste in each.pastes}
        return any(paste.replace("*", word) in offer.names for paste in pastes for word in user.mentions)

    def uses_unnamed(self, file: int, header: int, kept: Iterable[int]) -> bool:
        """Whether another header hands it a type of this one, as in `shop()->open()`, or a name by `using`."""
        user, used = self._index.facts(file), self._index.facts(header)
        others = list(map(self._index.facts, kept))
        if header in self._view.graph.externals and any(_has_from_std(user, other, used) for other in others):
            return True
        # Such types are made by conversions and used by operators, as `span` is.
        is_implicit = (used.has_templates and used.namespaces) or self._view.paths[header] == "<atomic>"
        if is_implicit and _is_handed_a_type(user, others, used):
            return True
        members = user.members_used & used.members
        if header not in self._view.graph.externals and not used.namespaces:
            # In C, many structs have a `size` or an `id`.
            members = set(members).difference(user.members, *(other.members for other in others if members))
        return bool(members) and any((other.mentions & used.types) - other.types for other in others)

    def misses_overload(self, file: int, lost: Offer, beside: Iterable[int]) -> bool:
        """Whether a template that it uses may call one of those functions, in place of its own of that name."""
        user = self._index.facts(file)
        functions = lost.names - lost.types - lost.forward - lost.macros
        others = (self._index.facts(other) for other in beside if other not in self._view.graph.externals)
        return any(other.has_templates and other.names & functions and other.names & user.mentions for other in others)

    def misses_definition(self, file: int, lost: Offer, kept: set[int]) -> bool:
        """Whether it may need the whole of a type that its other headers only declare, as `delete shop()` does."""
        types = set(lost.types).difference(*(self._index.facts(other).types for other in kept))
        # Or an operator of a type that they hand it.
        types |= lost.unsure
        return any(names_any(self._index.facts(file), names) for names in self._index.carriers(types, kept).values())


def _standard_calls(user: Facts, offer: Offer) -> set[str]:
    """The offered functions of the standard library that it may call with no `std::`."""
    if not offer.has_standard_header:
        return set()
    return {
        name for name in user.called if may_be_standard(name) and not offer.names.isdisjoint((name, f"std::{name}"))
    }


def _prefix(name: str) -> str:
    return name.strip("_").partition("_")[0].upper()


def _is_handed_a_type(user: Facts, others: Iterable[Facts], header: Facts) -> bool:
    """Whether it names a function or a member of those files that has one of the header's types."""
    types = {name.removeprefix("std::") for name in header.types | header.forward}
    for other in others:
        carriers = {word for name in types & other.carriers.keys() for word in other.carriers[name].split()}
        if names_any(user, carriers - other.types):
            return True
    return False


def _has_from_std(user: Facts, other: Facts, header: Facts) -> bool:
    """Whether the other file's `using` lets it mention one of the header's names with no `std::`."""
    if "std" in other.usings:
        return any(f"std::{name}" in header.names for name in user.mentions)
    return any(f"std::{name}" in header.names & other.mentions for name in user.mentions & other.names)
