"""The edges that a walk found, each with its contexts."""

from __future__ import annotations

import zlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from operator import or_

from incguard.cpp.directive import Directive
from incguard.cpp.scan import Scan
from incguard.graph.model import Include, Shortcuts
from incguard.link.contexts.merging import Disagreement, merge_builds, with_imported_builds
from incguard.link.contexts.walk import Walk
from incguard.link.linking import Builds, Linked, with_outlines
from incguard.link.links import expected_paths
from incguard.link.lookup import HeaderLookup
from incguard.link.resolver import Resolver
from incguard.link.sources import Sources


class Edges:
    """Most files are even: each of their includes is the same in all the builds that reach the file."""

    def __init__(self, sources: Sources, walk: Walk) -> None:
        self._sources = sources
        self._walk = walk
        self._links = walk.linker.table.links.links
        self._used = [self._links[link] for link in walk.target_of_link]
        self._ignored = sources.tree.ignored(expected_paths(self._used))
        # By a set of builds, and by question: one of its links if they all get the same include, and otherwise None.
        self._only_links: dict[int, dict[int, int | None]] = defaultdict(dict)

        # Each file is in one of these: with a link for each directive, or with the builds of each include.
        self._link_rows: dict[int, list[int]] = {}
        self._detailed: dict[int, dict[Include, int]] = {}
        self._targets = self._find_targets()
        disagreements, self._uneven = self._find_disagreements()
        contexts = merge_builds(walk.builds, disagreements, reduce(or_, set(walk.builds_of.values()), 0))
        self._contexts = [with_imported_builds(context, walk.builds, walk.module_uses) for context in contexts]
        self._names_by_builds: dict[int, frozenset[str] | None] = {}
        self._checksums: dict[int, int] = {}  # by builds
        self._distinct_names: dict[frozenset[str], frozenset[str]] = {}

    def as_linked(self, special: Mapping[str, Scan], outlines: Mapping[str, bytes], lookup: HeaderLookup) -> Linked:
        walk = self._walk
        shortcuts = Shortcuts(self._spellings, self._uneven, lambda: self._fingerprints(outlines))
        linked = Linked(
            walk.nodes,
            self._targets,
            self._includes,
            self._used,
            special,
            self._unexpanded(),
            shortcuts,
            Builds(lookup, self._resolvers, self._sources),
        )
        if len(self._contexts) == 1:
            return linked
        file_contexts = {}
        for file in walk.rows:
            if names := self._names_unless_all(walk.builds_of[file]):
                file_contexts[file] = names
        variants = {context.name: context.variant for context in self._contexts}
        return linked._replace(contexts=variants, file_contexts=file_contexts)

    def _resolvers(self, path: str) -> list[Resolver]:
        walk = self._walk
        groups = walk.linker.searches.with_whole_paths(walk.builds_of[walk.nodes.ids[path]])
        return [group.resolver for group in groups]

    def _find_targets(self) -> list[list[int]]:
        walk = self._walk
        targets: list[list[int]] = [[]] * len(walk.nodes.paths)
        for file in walk.rows:
            link_row = self._link_row(file)
            if link_row is None:
                self._detailed[file] = self._builds_by_include(file)
                targets[file] = [include.target for include in self._detailed[file]]
            else:
                self._link_rows[file] = link_row
                targets[file] = list(map(walk.target_of_link.__getitem__, link_row))
        return targets

    def _link_row(self, file: int) -> list[int] | None:
        """The fast path, for a file whose directives are all alive, and mean the same in all its builds."""
        walk = self._walk
        if file in walk.branchings or file in walk.forced:
            return None
        builds = walk.builds_of[file]
        only_links = self._only_links[builds]
        row = []
        for question in walk.rows[file]:
            if question not in only_links:
                only_links[question] = self._only_link(question, builds)
            link = only_links[question]
            if link is None:
                return None
            row.append(link)
        return row

    def _only_link(self, question: int, builds: int) -> int | None:
        """Links that differ only in how they were found make the same include."""
        walk = self._walk
        first, *others = [link for link, having in walk.linker.table.answers[question].items() if having & builds]
        for other in others:
            if walk.target_of_link[other] != walk.target_of_link[first] or self._problem(other) != self._problem(first):
                return None
        return first

    def _problem(self, link: int) -> str | None:
        return self._links[link].problem_unless(self._ignored)

    def _find_disagreements(self) -> tuple[set[Disagreement], set[int]]:
        """With the files that they are about."""
        disagreements = set()
        uneven = set()
        for file, builds_by_include in self._detailed.items():
            reaching = self._walk.builds_of[file]
            for builds in set(builds_by_include.values()) - {reaching}:
                disagreements.add(Disagreement(builds, reaching & ~builds))
                uneven.add(file)
        return disagreements, uneven

    def _builds_by_include(self, file: int) -> dict[Include, int]:
        walk = self._walk
        found: dict[Include, int] = defaultdict(int)
        for (directive, live), question in zip(self._directives(file), walk.rows[file], strict=True):
            for link, builds in walk.linker.answers(question, live & walk.builds_of[file]):
                found[self._links[link].as_include(file, walk.target_of_link[link], directive, self._ignored)] |= builds
        for target, builds in walk.forced.get(file, {}).items():
            found[Include(file, target)] |= builds

        def in_source_order(include: Include) -> tuple[bool, int, int]:
            if include.line is None:
                return True, 0, 0
            first_build = found[include] & -found[include]
            return False, include.line, first_build

        return {include: found[include] for include in sorted(found, key=in_source_order)}

    def _directives(self, file: int) -> Iterable[tuple[Directive, int]]:
        """Each with the builds that may compile it."""
        walk = self._walk
        if file in walk.branchings:
            return walk.branchings[file].headers.items()
        return [(each, walk.linker.all_builds) for each in self._sources.scan(walk.nodes.paths[file]).directives]

    def _includes(self, file: int) -> Sequence[Include]:
        walk = self._walk
        if file in self._detailed:
            with_builds = self._detailed[file].items()
            return [include._replace(contexts=self._names_unless_all(builds)) for include, builds in with_builds]
        directives = self._sources.scan(walk.nodes.paths[file]).directives
        names = self._names_unless_all(walk.builds_of[file])
        includes = []
        for directive, link in zip(directives, self._link_rows.get(file, ()), strict=True):
            include = self._links[link].as_include(file, walk.target_of_link[link], directive, self._ignored)
            if names:
                include = include._replace(contexts=names)
            includes.append(include)
        return includes

    def _names_unless_all(self, builds: int) -> frozenset[str] | None:
        """Of the contexts that have any of these builds."""
        if builds not in self._names_by_builds:
            names = frozenset(context.name for context in self._contexts if context.builds & builds)
            self._names_by_builds[builds] = None
            if len(names) < len(self._contexts):
                self._names_by_builds[builds] = self._distinct_names.setdefault(names, names)
        return self._names_by_builds[builds]

    def _unexpanded(self) -> dict[str, list[Directive]]:
        walk = self._walk
        unexpanded = {}
        for file, branching in walk.branchings.items():
            if directives := [each for each, builds in branching.unexpanded.items() if builds & walk.builds_of[file]]:
                unexpanded[walk.nodes.paths[file]] = directives
        return unexpanded

    def _spellings(self) -> list[tuple[str, int]]:
        """Those of -include are left out, as its edges have none."""
        walk = self._walk
        links = {link for question, builds in walk.asked.items() for link, _ in walk.linker.answers(question, builds)}
        return [(self._links[link].spelling, walk.target_of_link[link]) for link in links]

    def _fingerprints(self, outlines: Mapping[str, bytes]) -> list[int]:
        walk = self._walk
        checksums = {link: self._links[link].checksum(self._ignored) for link in walk.target_of_link}
        numbers = [0] * len(walk.nodes.paths)
        for file in walk.rows:
            if file in self._detailed:
                of_includes = map(self._checksum_of_include, self._detailed[file].items())
            else:
                of_includes = map(checksums.__getitem__, self._link_rows[file])
            numbers[file] = hash((self._checksum_of_contexts(walk.builds_of[file]), *of_includes))
        return with_outlines(numbers, walk.nodes.paths, outlines)

    def _checksum_of_include(self, with_builds: tuple[Include, int]) -> int:
        include, builds = with_builds
        text = ascii((self._walk.nodes.paths[include.target], include.spelling, include.condition, include.problem))
        return hash((zlib.crc32(text.encode()), self._checksum_of_contexts(builds)))

    def _checksum_of_contexts(self, builds: int) -> int:
        if builds not in self._checksums:
            names = sorted(self._names_unless_all(builds) or ())
            self._checksums[builds] = zlib.crc32(ascii(names).encode())
        return self._checksums[builds]
