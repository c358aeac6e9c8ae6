"""The names of a graph's files, parsed as they are needed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from collections.abc import Set as AbstractSet
from functools import cache, cached_property
from itertools import islice
from typing import Any, NamedTuple

from incguard.declared.project_files import ProjectFiles
from incguard.graph import walks
from incguard.graph.endings import header_made_from
from incguard.graph.names import name_of
from incguard.graph.unknown import Cause
from incguard.graph.view import View
from incguard.names.facts import Facts, unpacked
from incguard.names.standard import (
    IN_EVERY_CPP_HEADER,
    MEMBERS,
    is_cpp_header,
    is_of_posix,
    standard_library,
)


class Offer(NamedTuple):
    """What some files give together. The first fields are as in `Facts`."""

    names: AbstractSet[str]
    macros: AbstractSet[str]
    types: AbstractSet[str]
    forward: AbstractSet[str]
    unsure: AbstractSet[str]
    namespaces: AbstractSet[str]
    hidden: AbstractSet[str]
    pasted: AbstractSet[str]
    usings: AbstractSet[str]
    has_stream_operator: bool
    has_standard_header: bool  # which brings in other standard headers, and not the same ones everywhere
    has_cpp_header: bool
    of_posix: AbstractSet[str]  # those headers
    libraries: AbstractSet[str]  # the paths of the files that may bring in any name


class NameIndex:
    def __init__(self, view: View, files: ProjectFiles, max_files: int) -> None:
        self._view = view
        self._files = files
        self._max_files = max_files
        self._packed: dict[str, tuple[Any, ...]] = {}
        self._files_carrying: dict[str, list[int]] = defaultdict(list)  # by type
        self.partly_read = view.graph.files_with_gap(Cause.UNREADABLE, Cause.MALFORMED, Cause.MACRO, Cause.EXCLUDED)
        self.facts = cache(self._facts)
        self._declared = cache(self._all_declared)
        self.declares_unseen = cache(self._declares_unseen)
        self.offer = cache(self._offer)
        self.library_headers = cache(self._library_headers)
        self.taken_on_trust = cache(self._taken_on_trust)

    def load(self, files: AbstractSet[int]) -> bool:
        """Call it before asking for the facts of many files. False, with nothing done, if they are too many."""
        paths = [self._view.paths[file] for file in files - self._view.graph.externals]
        if len(paths) > self._max_files:
            return False
        if missing := sorted(set(paths).difference(self._packed)):
            from incguard.names.parsing import read_facts  # it loads tree-sitter

            self._packed.update(dict.fromkeys(missing, ()))
            self._packed.update(self._files.parse_each(("names",), read_facts, missing, effort=50))
            for file in map(self._view.graph.ids.__getitem__, missing):
                for name in self.facts(file).carriers:
                    self._files_carrying[name].append(file)
        return True

    def _facts(self, file: int) -> Facts:
        path = self._view.paths[file]
        if names := standard_library().names.get(path):
            return Facts(
                parses=True,
                names=names,
                types=names,
                members=frozenset(MEMBERS.get(path, "").split()),
                has_stream_operator=path in ("<istream>", "<ostream>"),
                has_nameless=False,
                has_effects=False,
                is_read_once=True,
            )
        if file in self._view.graph.externals and (template := self._templates.get(name_of(path[1:-1]))):
            # What it declares depends on the build, but not what it needs.
            return Facts(mentions=template.mentions)
        self.load({file})
        return unpacked(self._packed.get(path, ()))

    @cached_property
    def _templates(self) -> dict[str, Facts]:
        """By the name of the header that the build makes."""
        from incguard.names.parsing import read_facts

        made = {path: name for path in self._files.list_tree().files if (name := header_made_from(path))}
        packed = self._files.parse_each(("names",), read_facts, sorted(made), effort=50)
        return {made[path]: unpacked(fields) for path, fields in packed.items()}

    @cached_property
    def filled_in(self) -> AbstractSet[str]:
        return _union(each.filled_in for each in self._templates.values())

    @cached_property
    def _behind_generated(self) -> dict[str, Sequence[str]]:
        """The external headers that each generated one includes."""
        return {each.target: each.may_mean or () for each in self._view.graph.unknowns(Cause.LEADS_OUT)}

    def _offer(self, files: frozenset[int]) -> Offer:
        graph = self._view.graph
        facts = list(map(self.facts, files))
        externals = {graph.paths[file] for file in files & graph.externals}
        standard = externals & standard_library().names.keys()
        return Offer(
            names=_union(each.names for each in facts),
            macros=_union(each.macros for each in facts),
            types=_union(each.types for each in facts),
            forward=_union(each.forward for each in facts),
            unsure=_union(each.unsure for each in facts),
            namespaces=_union(each.namespaces for each in facts),
            hidden=_union(each.hidden for each in facts),
            pasted=_union(each.pasted for each in facts),
            usings=_union(each.usings for each in facts),
            has_stream_operator=any(each.has_stream_operator for each in facts),
            has_standard_header=bool(standard),
            has_cpp_header=any(map(is_cpp_header, standard)),
            of_posix=set(filter(is_of_posix, standard)),
            libraries=(externals - standard).union(graph.paths[file] for file in files if self.declares_unseen(file)),
        )

    def _declares_unseen(self, file: int) -> bool:
        """By an include that is not known, or of a template of C, which declares other names for each includer."""
        included = map(self.facts, set(self._view.targets[file]) - self._view.graph.externals)
        has_template = any(
            not each.is_read_once and (each.pasted or each.hidden or each.names - each.macros) for each in included
        )
        return has_template or file in self.partly_read

    def without_cpp_headers(self, files: Iterable[int]) -> frozenset[int]:
        return frozenset(file for file in files if not is_cpp_header(self._view.paths[file]))

    def _library_headers(self, file: int, library: str) -> AbstractSet[str]:
        """Those that it, or a header that it includes, names. `library` is how their paths start."""
        view = self._view
        near = walks.step(view.targets, [file, *view.targets[file]]) & view.graph.externals
        return {view.paths[each] for each in near if view.paths[each].startswith(f"{library}/")}

    def carriers(self, types: AbstractSet[str], files: set[int]) -> dict[int, set[str]]:
        """For those of the files that have any: the names by which code can get at one of these types."""
        by_file: dict[int, set[str]] = defaultdict(set)
        pending = set(types)
        seen = set(types)
        while pending:
            name = pending.pop()
            for file in files.intersection(self._files_carrying.get(name, ())):
                facts = self.facts(file)
                names = set(facts.carriers[name].split())
                by_file[file] |= names
                # One may be another name for the type, even if some other file has a class of that name.
                unseen = names - facts.types - seen
                pending |= unseen
                seen |= unseen
        return by_file

    def undeclared(self, names: AbstractSet[str], files: Iterable[int]) -> set[str]:
        """Those of `names` that none of the files is known to declare."""
        left = set(names)
        declared = map(self._declared, files)
        # A few at a time, so that a lazy walk ends once all are found.
        while left and (some := list(islice(declared, 16))):
            left = left.difference(*some)
        return left

    def _all_declared(self, file: int) -> AbstractSet[str]:
        facts = self.facts(file)
        path = self._view.paths[file]
        # It has the streams' names, but not the streams.
        declared = set() if path == "<iosfwd>" else {*(facts.names - facts.defaults), *facts.members, *facts.namespaces}
        if is_cpp_header(path):
            declared.update(IN_EVERY_CPP_HEADER, (name.removeprefix("std::") for name in facts.names))
        return declared.union(
            *(standard_library().names.get(each, ()) for each in self._behind_generated.get(path, ()))
        )

    def _taken_on_trust(self, file: int) -> AbstractSet[str]:
        """The names that it mentions and that its own includes do not declare, so that its includers may have to."""
        return self.undeclared(self.facts(file).mentions, self._view.reach([file]))


def _union(sets: Iterable[AbstractSet[str]]) -> AbstractSet[str]:
    return frozenset().union(*sets)
