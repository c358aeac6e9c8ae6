"""What a file uses of a header, whether it could do without, and which other files count on that include."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from collections.abc import Set as AbstractSet
from functools import cache, partial

from incguard.declared.project_files import ProjectFiles
from incguard.graph import walks
from incguard.graph.bitsets import bits_of, fold_masks
from incguard.graph.components import find_components
from incguard.graph.endings import is_header
from incguard.graph.model import Include
from incguard.graph.names import folder_of, name_of, without_ending
from incguard.graph.view import View
from incguard.names.index import NameIndex
from incguard.names.needs import Needs, may_use, mentioned, names_any
from incguard.names.use import FORWARD_DECLARE, NEEDED, UNUSED, Use

# A header that has so many of the project's, and uses none, is there to pass them on.
_MIN_GATHERED = 4


class Advisor:
    """`view` is of all the project's sources."""

    def __init__(self, view: View, files: ProjectFiles, max_files: int) -> None:
        self._view = view
        self._index = NameIndex(view, files, max_files)
        self._needs = Needs(view, self._index)
        self._certain_under = cache(partial(_CertainTargets, view))

    def load(self, includes: Iterable[Include]) -> None:
        """Many files at once are parsed sooner than a few at a time."""
        self._index.load(self._view.reach(include.source for include in includes))

    def nameless_pairs(self) -> set[tuple[str, str]] | None:
        """Includers with those headers of which they mention no name. None if the project is too large to parse."""
        view, facts = self._view, self._index.facts
        if not self._index.load(view.files):
            return None
        pairs = ((file, header) for file in view.files for header in view.targets[file])
        nameless = (pair for pair in pairs if facts(pair[0]).mentions.isdisjoint(facts(pair[1]).names))
        return {(view.paths[file], view.paths[header]) for file, header in nameless if facts(header).names}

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
        advice = self._advice(include, names)
        if advice == NEEDED:
            certain = {name for name in names if not self._may_be_another(include, name)}
            advice, names = (NEEDED, certain) if certain else (None, names)
        return Use(sorted("operator new" if name == "std::new" else name for name in names), advice)

    def _advice(self, include: Include, names: AbstractSet[str]) -> str | None:
        includer, header = self._index.facts(include.source), self._index.facts(include.target)
        if not includer.parses or not header.parses:
            return None
        if not names:
            return UNUSED if self._can_go(include, names) else None
        looks_inside = not includer.members_used.isdisjoint(header.members)
        if names <= header.classes & includer.only_pointed_to:
            may_convert = not names.isdisjoint(header.derived & includer.handed_on)
            if looks_inside or may_convert or header.usings & header.namespaces:
                return None
            return FORWARD_DECLARE if self._can_go(include, names | header.namespaces) else None
        if names <= header.classes & includer.pointed_to and not looks_inside:
            return None
        return NEEDED

    def _may_be_another(self, include: Include, name: str) -> bool:
        """As `List::remove` is not the `remove` of <stdio.h>, and a header that defines a type beats `class A;`."""
        includer, header = self._index.facts(include.source), self._index.facts(include.target)
        if name in header.forward:
            others = walks.reach(self._view.targets, [include.source], avoiding={include.target})
            return any(name in self._index.facts(other).types for other in others)
        qualifiers = includer.qualifiers.get(name, "").split()
        return bool(qualifiers) and {"std", *header.namespaces, *header.names}.isdisjoint(qualifiers)

    def _can_go(self, include: Include, declared: AbstractSet[str]) -> bool:
        """`declared` are the classes that are to be declared in its place."""
        if self._is_there_for_more_than_names(include):
            return False
        view, index, needs = self._view, self._index, self._needs
        file = include.source
        others = [each for each in view.includes(file) if each.line != include.line]
        kept = walks.reach(view.targets, [each.target for each in others], avoiding={file})
        # Even if another include brings the header in, this one is then rightly there.
        header = index.offer(frozenset([include.target]))
        if may_use(index.facts(file), header) or needs.uses_unnamed(file, include.target, kept - {include.target}):
            return False
        if needs.pastes_name(file, header, kept):
            return False

        certain = self._certain_under(include.condition)
        alongside = [each.target for each in others if certain.has(each)]
        lost = self._lost(include, walks.reach(certain, alongside, avoiding={file}) | {file})
        beside = kept - view.reach([include.target])
        if not lost:
            # It may have to come before the includes that follow it.
            earlier = [each.target for each in others if certain.has(each) and (each.line or 0) < (include.line or 0)]
            if include.target in walks.reach(certain, earlier):
                return True
            is_counted_on = any(needs.misses_trusted_name(each, header, ()) for each in beside)
            return not is_counted_on and not needs.acts_on_others(include.target, kept)
        kept -= lost
        if any(needs.acts_on_others(each, kept) for each in lost - view.graph.externals):
            return False
        # Nobody counts on getting the standard library by way of a header that only some builds include.
        is_by_the_way = include.condition and include.target not in view.graph.externals
        offer = index.offer(index.without_cpp_headers(lost) if is_by_the_way else lost)
        if needs.misses(file, offer, kept, declared) or needs.misses_using(file, offer, kept):
            return False
        if needs.pastes_name(file, offer, kept) or needs.misses_definition(file, offer, kept):
            return False
        if needs.misses_overload(file, offer, beside):
            return False
        return not any(needs.misses_trusted_name(each, offer, kept) for each in beside)

    def _is_there_for_more_than_names(self, include: Include) -> bool:
        paths = self._view.paths
        includer, header = self._index.facts(include.source), self._index.facts(include.target)
        is_umbrella = not header.names or not (includer.mentions - includer.macros or includer.names - includer.macros)
        is_own_header = len({without_ending(name_of(paths[file])) for file in (include.source, include.target)}) == 1
        is_fixed = include.line in includer.fixed_lines or include.source in self._index.partly_read
        gives_more = header.has_nameless or bool(header.pasted) or not header.is_read_once
        is_umbrella = is_umbrella or self._gathers_headers(include)
        return is_umbrella or is_own_header or is_fixed or gives_more

    def _gathers_headers(self, include: Include) -> bool:
        """Whether the includer is an umbrella with some names of its own, as `uv.h` is for `uv/version.h`."""
        view, facts = self._view, self._index.facts
        path = view.paths[include.source]
        if not is_header(path):
            return False
        if view.paths[include.target].startswith(f"{folder_of(path)}{without_ending(name_of(path))}/"):
            return True
        headers = set(view.targets[include.source]) - view.graph.externals
        is_any_used = any(facts(include.source).mentions & facts(each).names for each in headers)
        return include.target in headers and len(headers) >= _MIN_GATHERED and not is_any_used

    def _lost(self, include: Include, certain: AbstractSet[int]) -> frozenset[int]:
        """What a file may no longer get, if it is still sure of `certain`."""
        if include.target in certain:
            return frozenset()
        return frozenset(walks.reach(self._view.targets, [include.target], avoiding=certain))

    def _relying(self, include: Include) -> list[str] | None:
        view = self._view
        above = walks.reach(view.includers, [include.source]) - {include.source}
        around = view.reach(above)
        if not self._index.load(around):
            return None
        # These are read along with the files above, and may count on what those bring in.
        beside = around - above - view.reach([include.source])
        all_below = self._index.offer(frozenset(view.reach([include.target])))
        beside = {file for file in beside if self._needs.misses_trusted_name(file, all_below, ())}
        relying: set[int] = set()
        for lost, files in self._losses(include, above, around).items():
            offer = self._index.offer(lost)
            relying.update(self._handed_a_type(files, offer.types, around - lost))
            if offer.usings:
                relying.update(
                    file for file in files if self._needs.misses_using(file, offer, view.reach([file]) - lost)
                )
            relying.update(file for file in files if self._needs.misses(file, offer, self._kept(file, lost)))
            relying.update([file for file in beside - relying if self._is_let_down(file, files, lost)])
        return sorted(view.paths[file] for file in relying)

    def _is_let_down(self, header: int, files: Sequence[int], lost: frozenset[int]) -> bool:
        """Whether it counts on one of `files` to bring in what that would lose."""
        offer = self._index.offer(lost)
        if not self._needs.misses_trusted_name(header, offer, ()):
            return False
        includers = walks.reach(self._view.includers, [header]).intersection(files)
        return any(self._needs.misses_trusted_name(header, offer, self._kept(file, lost)) for file in includers)

    def _handed_a_type(self, files: Sequence[int], types: AbstractSet[str], kept: set[int]) -> Iterator[int]:
        """Those that may get at one of these types by a name of a header that is left with only its declaration."""
        facts = self._index.facts
        for header, names in self._index.carriers(types, kept).items():
            users = [file for file in files if file != header and names_any(facts(file), names)]
            if users and not self._has_its_own(header, types, kept):
                yield from walks.reach(self._view.includers, [header]).intersection(users)

    def _has_its_own(self, header: int, types: AbstractSet[str], kept: set[int]) -> bool:
        """Whether the types that it hands out have definitions in what it still includes."""
        handed_out = self._index.facts(header).carriers.keys() & types
        still_read = walks.reach(self._view.targets, [header], within=kept)
        return bool(handed_out) and not handed_out.difference(*(self._index.facts(each).types for each in still_read))

    def _kept(self, file: int, lost: AbstractSet[int]) -> Iterable[int]:
        """The nearest first, and only as many as are taken."""
        for level in walks.levels(self._view.targets, [file], avoiding=lost):
            yield from level

    def _losses(self, include: Include, above: set[int], around: set[int]) -> dict[frozenset[int], list[int]]:
        """The files above, by what they would lose. Those that would lose nothing are left out."""
        view = self._view
        below = sorted(view.reach([include.target]))
        certain = self._certain_under(include.condition)
        edges: list[Sequence[int]] = [()] * len(view.paths)
        for file in around:
            edges[file] = certain[file]
        others = (each for each in view.includes(include.source) if each.line != include.line)
        edges[include.source] = [each.target for each in others if certain.has(each)]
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


class _CertainTargets:
    """Each file's includes that are compiled whenever one under `condition` is."""

    def __init__(self, view: View, condition: str | None) -> None:
        self._view = view
        self._condition = condition
        self._by_file: dict[int, list[int]] = {}

    def __getitem__(self, file: int) -> list[int]:
        if file not in self._by_file:
            self._by_file[file] = [each.target for each in self._view.includes(file) if self.has(each)]
        return self._by_file[file]

    def has(self, include: Include) -> bool:
        if not include.condition or include.condition == self._condition:
            return True
        # `#ifdef HAVE_SYS_TIME_H` holds wherever there is a <sys/time.h> to rely on.
        header = re.sub(r"\W", "_", include.spelling or "").upper()
        return re.fullmatch(rf"(defined\()?\w*HAVE_{header}\)?", include.condition) is not None
