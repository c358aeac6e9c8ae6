"""What a file uses of a header, and whether it could do without."""

from __future__ import annotations

from collections.abc import Iterable
from collections.abc import Set as AbstractSet
from functools import cache, partial

from incguard.declared.project_files import ProjectFiles
from incguard.graph import walks
from incguard.graph.endings import is_header
from incguard.graph.model import Include
from incguard.graph.names import folder_of, name_of, without_ending
from incguard.graph.view import View
from incguard.names.index import NameIndex
from incguard.names.losses import Losses
from incguard.names.needs import Needs, may_use, mentioned
from incguard.names.relying import Relying
from incguard.names.use import FORWARD_DECLARE, NEEDED, UNUSED, Use

# A header that has so many of the project's, and uses none, is there to pass them on.
_MIN_GATHERED = 4


class Advisor:
    """`view` is of all the project's sources. `cut` has the includes that are to go together, as pairs of paths."""

    def __init__(self, view: View, files: ProjectFiles, max_files: int, cut: AbstractSet[tuple[str, str]]) -> None:
        self._view = view
        self._index = NameIndex(view, files, max_files)
        self._needs = Needs(view, self._index)
        self._relying = Relying(view, self._index)
        self._losses_under = cache(partial(Losses, view, cut))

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
        relying = self._relying.on(include, self._losses_under(include.condition)) if _is_written(include) else None
        if relying is None and use.advice != NEEDED:
            return use._replace(advice=None)
        return use._replace(relying=relying)

    def brief_use_of(self, include: Include) -> Use:
        """With `relying` only where the advice is to remove it."""
        use = self.own_use(include)
        return self.use_of(include) if use.advice in (UNUSED, FORWARD_DECLARE) else use

    def own_use(self, include: Include) -> Use:
        """With no look at the files above."""
        if not _is_written(include):
            return Use()
        names = mentioned(self._index.facts(include.source), self._index.facts(include.target))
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
        if name in ("NULL", "size_t") and include.target in self._view.graph.externals:
            # Half of the standard headers have these.
            others = set(self._view.targets[include.source]) - {include.target}
            return not self._index.undeclared({name}, others)
        if name in header.forward:
            others = walks.reach(self._view.targets, [include.source], avoiding={include.target})
            return not self._index.load(others) or any(name in self._index.facts(other).types for other in others)
        qualifiers = includer.qualifiers.get(name, "").split()
        return bool(qualifiers) and {"std", *header.namespaces, *header.names}.isdisjoint(qualifiers)

    def _can_go(self, include: Include, declared: AbstractSet[str]) -> bool:
        """`declared` are the classes that are to be declared in its place."""
        if self._is_there_for_more_than_names(include):
            return False
        view, needs = self._view, self._needs
        file = include.source
        others = [each.target for each in view.includes(file) if each.line != include.line]
        kept = walks.reach(view.targets, others, avoiding={file})
        beside = kept - view.reach([include.target])
        # Even if another include brings the header in, this one is then rightly there.
        header = self._index.offer(frozenset([include.target]))
        if may_use(self._index.facts(file), header) or not self._index.load(view.reach([file])):
            return False
        if needs.uses_unnamed(file, include.target, kept - {include.target}) or needs.pastes_name(file, header, kept):
            return False

        losses = self._losses_under(include.condition)
        first_read = losses.first_read_by(include)
        if any(self._index.facts(each).sets_up for each in first_read):
            return False
        if lost := losses.of_includer(include):
            return not self._may_miss(include, lost, kept - lost, beside, first_read, declared)
        if not first_read:
            return True
        # It may have to come before the includes that follow it.
        is_counted_on = any(needs.misses_trusted_name(each, header, ()) for each in beside)
        return not is_counted_on and not needs.acts_on_others(include.target, kept)

    def _may_miss(
        self,
        include: Include,
        lost: frozenset[int],
        kept: set[int],
        beside: set[int],
        first_read: frozenset[int],
        declared: AbstractSet[str],
    ) -> bool:
        """`beside` are those of the kept files that the header does not pull in."""
        file, index, needs = include.source, self._index, self._needs
        externals = self._view.graph.externals
        # Nobody counts on getting the standard library by way of a header that only some builds include.
        is_by_the_way = include.condition and include.target not in externals
        offer = index.offer(index.without_cpp_headers(lost) if is_by_the_way else lost)
        # One that an earlier include has read too did without this one.
        later = beside | (kept & (first_read | externals))
        return (
            any(needs.acts_on_others(each, kept) for each in lost - externals)
            or self._has_an_alternative(include, offer.names)
            or needs.misses(file, offer, kept, declared)
            or needs.misses_using(file, offer, kept)
            or needs.pastes_name(file, offer, kept)
            or needs.misses_definition(file, offer, kept)
            or needs.misses_overload(file, offer, beside)
            or any(needs.misses_trusted_name(each, offer, kept) for each in later)
            or needs.misses_through_macro(file, offer, kept)
        )

    def _has_an_alternative(self, include: Include, lost_names: AbstractSet[str]) -> bool:
        """Whether another branch gives the same names, so that the includer is there to choose for the files above."""
        if not include.condition:
            return False
        includes = self._view.includes(include.source)
        others = {each.target for each in includes if each.condition not in (None, include.condition)}
        givers = {include.source, *(others - self._view.graph.externals)}
        return any(not lost_names.isdisjoint(self._index.facts(each).names) for each in givers)

    def _is_there_for_more_than_names(self, include: Include) -> bool:
        paths = self._view.paths
        includer, header = self._index.facts(include.source), self._index.facts(include.target)
        is_umbrella = not header.names or not (includer.mentions - includer.macros or includer.names - includer.macros)
        is_own_header = len({without_ending(name_of(paths[file])) for file in (include.source, include.target)}) == 1
        is_fixed = include.line in includer.fixed_lines or include.source in self._index.partly_read
        gives_more = header.has_nameless or bool(header.pasted) or not header.is_read_once
        gives_more = gives_more or self._index.declares_unseen(include.target)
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


def _is_written(include: Include) -> bool:
    """As opposed to a flag's, and to an import."""
    return include.line is not None and include.form != "module"
