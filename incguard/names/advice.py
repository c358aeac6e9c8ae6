"""What a file uses of a header, whether it could do without, and which other files count on that include."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from collections.abc import Set as AbstractSet

from incguard.declared.project_files import ProjectFiles
from incguard.graph import walks
from incguard.graph.bitsets import bits_of, fold_masks
from incguard.graph.components import find_components
from incguard.graph.model import Include
from incguard.graph.names import name_of, without_ending
from incguard.graph.view import View
from incguard.names.index import NameIndex, Offer, may_be_standard, may_use, mentioned
from incguard.names.use import FORWARD_DECLARE, NEEDED, UNUSED, Use


class Advisor:
    """`view` is of all the project's sources."""

    def __init__(self, view: View, files: ProjectFiles, max_files: int) -> None:
        self._view = view
        self._index = NameIndex(view, files, max_files)
        self._certain = _CertainTargets(view)

    def load(self, includes: Iterable[Include]) -> None:
        """Many files at once are parsed sooner than a few at a time."""
        self._index.load(self._view.reach(include.source for include in includes))

    def use_of(self, include: Include) -> Use:
        """No removal is advised unless it is known who relies on the include."""
        use = self.own_use(include)
        relying = self._relying(include) if _is_written(include) else None
        if relying is None and use.advice != NEEDED:
            return use._replace(advice=None)
        return use._replace(relying=relying)

    def brief_use_of(self, include: Include) -> Use:
        """With `relying` only where the advice is to remove it."""
        use = self.own_use(include)
        return self.use_of(include) if use.advice in (UNUSED, FORWARD_DECLARE) else use

    def own_use(self, include: Include) -> Use:
        """With no look at the files above."""
        if not _is_written(include) or not self._index.load(self._view.reach([include.source])):
            return Use()
        names = mentioned(self._index.facts(include.source), self._index.offer(frozenset([include.target])))
        return Use(sorted(names), self._advice(include, names))

    def _advice(self, include: Include, names: AbstractSet[str]) -> str | None:
        includer, header = self._index.facts(include.source), self._index.facts(include.target)
        if not includer.parses or not header.parses:
            return None
        if not names:
            return UNUSED if self._can_go(include, names) else None
        if not names <= header.classes & includer.only_pointed_to or names & header.derived & includer.handed_on:
            return NEEDED
        if includer.members_used.isdisjoint(header.members) and self._can_go(include, names):
            return FORWARD_DECLARE
        return None

    def _can_go(self, include: Include, declared: AbstractSet[str]) -> bool:
        """`declared` are the classes that are to be declared in its place."""
        if self._is_there_for_more_than_names(include):
            return False
        view, index = self._view, self._index
        includer = index.facts(include.source)
        others = [each for each in view.includes(include.source) if each.line != include.line]
        kept = walks.reach(view.targets, [each.target for each in others], avoiding={include.source})
        # Even if another include brings the header in, this one is then rightly there.
        offer = index.offer(frozenset([include.target]))
        if may_use(includer, offer) or self._may_get_unnamed(include.source, offer, kept - {include.target}):
            return False

        alongside = [each.target for each in others if each.condition in (None, include.condition)]
        certain = walks.reach(self._certain, alongside, avoiding={include.source})
        lost = self._lost(include, certain | {include.source})
        if any(index.facts(file).has_effects for file in lost - view.graph.externals):
            return False
        kept -= lost
        offer = index.offer(lost)
        if may_use(includer, offer) or self._may_get_unnamed(include.source, offer, kept):
            return False
        if self._misses_name(include.source, offer, kept, declared):
            return False
        return not any(self._misses_trusted_name(file, offer, kept) for file in kept)

    def _is_there_for_more_than_names(self, include: Include) -> bool:
        paths = self._view.paths
        includer, header = self._index.facts(include.source), self._index.facts(include.target)
        is_umbrella = not header.names or not (includer.mentions - includer.macros)
        stems = {without_ending(name_of(paths[file])) for file in (include.source, include.target)}
        is_own_header = len(stems) == 1
        is_fixed = include.line in includer.fixed_lines or include.source in self._index.partly_read
        return is_umbrella or is_own_header or is_fixed or header.has_effects or not header.is_read_once

    def _lost(self, include: Include, certain: AbstractSet[int]) -> frozenset[int]:
        """What a file may no longer get, if it is still sure of `certain`."""
        if include.target in certain:
            return frozenset()
        return frozenset(walks.reach(self._view.targets, [include.target], avoiding=certain))

    def _may_get_unnamed(self, file: int, offer: Offer, kept: Iterable[int]) -> bool:
        """Whether another header may hand it a type of these that it needs whole, as in `shop()->open()`."""
        user = self._index.facts(file)
        uses_member = not user.members_used.isdisjoint(offer.members)
        for other in map(self._index.facts, kept):
            named = other.mentions & offer.types
            if named and (uses_member or named & other.forward - other.only_pointed_to):
                return True
            if offer.has_standard_header and _has_from_std(other.uses_std, other.names, user.mentions, offer.names):
                return True
        return False

    def _misses_name(
        self, file: int, lost: Offer, kept: Iterable[int], declared: AbstractSet[str] = frozenset()
    ) -> bool:
        """Whether it mentions a name that it may get only from the files that it loses."""
        user = self._index.facts(file)
        names = mentioned(user, lost) - declared
        # For the others, another declaration will not do: it may be an overload, or only `class a;`.
        replaceable = (lost.forward - lost.types) | (lost.types & user.only_pointed_to)
        if any(name not in replaceable and not may_be_standard(name) for name in names):
            return True
        names |= user.mentions & lost.namespaces
        if lost.has_library:
            names.update(name for name in user.mentions if not name.startswith("_"))
        elif lost.has_standard_header:
            names.update(filter(may_be_standard, user.mentions))
        return bool(self._index.undeclared(self._index.undeclared(names - declared, [file]), kept))

    def _misses_trusted_name(self, file: int, lost: Offer, kept: Iterable[int]) -> bool:
        """The same for a header that does not include all that it needs."""
        if self._index.facts(file).mentions.isdisjoint(lost.names):
            return False
        return bool(self._index.undeclared(self._index.taken_on_trust(file) & lost.names, kept))

    def _relying(self, include: Include) -> list[str] | None:
        view, index = self._view, self._index
        above = walks.reach(view.includers, [include.source]) - {include.source}
        around = view.reach(above)
        if not index.load(around):
            return None
        relying = set()
        for lost, files in self._losses(include, above, around).items():
            offer = index.offer(lost)
            handing_out = {
                file for file in around - lost if not index.facts(file).only_pointed_to.isdisjoint(offer.types)
            }
            handed = walks.reach(view.includers, handing_out)
            for file in files:
                user = index.facts(file)
                uses_member = file in handed and not user.members_used.isdisjoint(offer.members)
                if uses_member or self._misses_name(file, offer, self._kept(file, lost)):
                    relying.add(file)
            for file in view.reach(files) - lost - above - {include.source}:
                if self._misses_trusted_name(file, offer, ()):
                    relying.add(file)
        return sorted(view.paths[file] for file in relying)

    def _kept(self, file: int, lost: AbstractSet[int]) -> Iterable[int]:
        """The nearest first, and only as many as are taken."""
        for level in walks.levels(self._view.targets, [file], avoiding=lost):
            yield from level

    def _losses(self, include: Include, above: set[int], around: set[int]) -> dict[frozenset[int], list[int]]:
        """The files above, by what they would lose. Those that would lose nothing are left out."""
        view = self._view
        below = sorted(view.reach([include.target]))
        edges: list[Sequence[int]] = [()] * len(view.paths)
        for file in around:
            edges[file] = self._certain[file]
        edges[include.source] = [
            each.target for each in view.includes(include.source) if not each.condition and each.line != include.line
        ]
        masks = [0] * len(view.paths)
        for bit, file in enumerate(below):
            masks[file] = 1 << bit
        fold_masks(masks, edges, find_components(edges, above).bottom_up())

        by_mask = defaultdict(list)
        for file in above:
            by_mask[masks[file]].append(file)
        losses: dict[frozenset[int], list[int]] = defaultdict(list)
        for mask, files in by_mask.items():
            if lost := self._lost(include, {below[bit] for bit in bits_of(mask)}):
                losses[lost] += files
        return losses


def _is_written(include: Include) -> bool:
    """As opposed to a flag's, and to an import."""
    return include.line is not None and include.form != "module"


def _has_from_std(
    uses_std: bool, names: AbstractSet[str], mentions: AbstractSet[str], of_std: AbstractSet[str]
) -> bool:
    """Whether a header's `using` lets the file mention one of these with no `std::`."""
    return any(f"std::{name}" in of_std for name in (mentions if uses_std else mentions & names))


class _CertainTargets:
    """Each file's includes that are under no #if."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._by_file: dict[int, list[int]] = {}

    def __getitem__(self, file: int) -> list[int]:
        if file not in self._by_file:
            self._by_file[file] = [each.target for each in self._view.includes(file) if not each.condition]
        return self._by_file[file]
