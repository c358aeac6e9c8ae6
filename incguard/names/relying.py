"""The other files that count on an include."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from collections.abc import Set as AbstractSet
from itertools import chain

from incguard.graph import walks
from incguard.graph.endings import TEMPLATE_ENDINGS
from incguard.graph.model import Include
from incguard.graph.unknown import Cause
from incguard.graph.view import View
from incguard.names.index import NameIndex
from incguard.names.losses import Losses
from incguard.names.needs import Needs, names_any


class Relying:
    def __init__(self, view: View, index: NameIndex) -> None:
        self._view = view
        self._index = index
        self._needs = Needs(view, index)

    def on(self, include: Include, losses: Losses) -> list[str] | None:
        """Sorted paths. None if there are too many files to parse."""
        view, needs = self._view, self._needs
        above = walks.reach(view.includers, [include.source]) - {include.source}
        around = view.reach(above)
        # Any file above reaches all that the includer does.
        if not self._index.load(around or view.reach([include.source])):
            return None
        # These are read along with the files above, and may count on what those bring in.
        beside = around - above - {include.source}
        all_below = self._index.offer(frozenset(view.reach([include.target])))
        beside = {file for file in beside if needs.misses_trusted_name(file, all_below, ())}
        beside = {file for file in beside if needs.misses_trusted_name(file, all_below, self._maybe_its_own(file))}
        below = beside & view.reach([include.source])
        beside -= below
        may_be_declared = self._declared_alone(around)

        relying: set[int] = set()
        losing = {include.source} if losses.of_includer(include) else set()
        for lost, files in losses.of_files_above(include, above).items():
            losing.update(files)
            offer = self._index.offer(lost)
            for file in files:
                misses_using = offer.usings and needs.misses_using(file, offer, set(self._kept(file, lost)))
                if misses_using or needs.misses(file, offer, self._kept(file, lost)):
                    relying.add(file)
            if others := [file for file in files if file not in relying]:
                relying.update(self._handed_a_type(others, offer.types & may_be_declared, around - lost))
            for header in below - lost:
                relying.update(self._users_of_its_macros(header, files, lost))
            relying.update([file for file in beside - relying if self._is_let_down(file, files, lost)])
        return sorted({*(view.paths[file] for file in relying), *self._unseen_includers(losing)})

    def _unseen_includers(self, files: AbstractSet[int]) -> Iterator[str]:
        """The templates that include one of the files, and the users of a header outside the project that does."""
        paths = {self._view.paths[file] for file in files}
        for unknown in self._view.graph.unknowns(Cause.ENDING, Cause.UNREAD_HEADER):
            is_compiled = unknown.cause == Cause.UNREAD_HEADER or unknown.path.endswith(TEMPLATE_ENDINGS)
            if is_compiled and not paths.isdisjoint(unknown.files_meant):
                yield unknown.path

    def _maybe_its_own(self, header: int) -> AbstractSet[int]:
        """What its unresolved includes may bring in. A name from there is not one that it counts on others for."""
        candidates = self._view.graph.completeness.candidates
        files = self._view.reach([file for target in self._view.targets[header] for file in candidates.get(target, ())])
        return files if self._index.load(files) else frozenset()

    def _declared_alone(self, files: set[int]) -> set[str]:
        """The types that one of the files names with no need of a definition. Any other has brought its own."""
        return {name for file in files for name in self._index.facts(file).incomplete}

    def _is_let_down(self, header: int, files: Sequence[int], lost: frozenset[int]) -> bool:
        """Whether it counts on one of `files` to bring in what that would lose."""
        offer = self._index.offer(lost)
        if not self._needs.misses_trusted_name(header, offer, ()):
            return False
        includers = walks.reach(self._view.includers, [header]).intersection(files)
        return any(self._needs.misses_trusted_name(header, offer, self._kept(file, lost)) for file in includers)

    def _users_of_its_macros(self, header: int, files: Sequence[int], lost: frozenset[int]) -> Iterator[int]:
        """Those that would miss a name which one of the header's macros stands for."""
        index = self._index
        offer = index.offer(lost)
        macros = (
            index.carriers(index.taken_on_trust(header) & offer.names, {header})[header] & index.facts(header).macros
        )
        for file in files if macros else ():
            is_user = names_any(index.facts(file), macros)
            if is_user and self._needs.misses_trusted_name(header, offer, self._kept(file, lost)):
                yield file

    def _handed_a_type(self, files: Sequence[int], types: AbstractSet[str], kept: set[int]) -> Iterator[int]:
        """Those that may get at one of these types by a name of a header that is left with only its declaration."""
        facts = self._index.facts
        carriers = self._index.carriers(types, kept)
        all_names = set().union(*carriers.values())
        files = [file for file in files if names_any(facts(file), all_names)]
        for header, names in carriers.items():
            users = [file for file in files if file != header and names_any(facts(file), names)]
            if users and not self._has_its_own(header, types, kept):
                yield from walks.reach(self._view.includers, [header]).intersection(users)

    def _has_its_own(self, header: int, types: AbstractSet[str], kept: set[int]) -> bool:
        """Whether the types that it hands out have definitions in what it still includes."""
        handed_out = self._index.facts(header).carriers.keys() & types
        still_read = walks.reach(self._view.targets, [header], within=kept)
        return bool(handed_out) and not handed_out.difference(*(self._index.facts(each).types for each in still_read))

    def _kept(self, file: int, lost: AbstractSet[int]) -> Iterator[int]:
        """The nearest first, and only as many as are taken."""
        return chain.from_iterable(walks.levels(self._view.targets, [file], avoiding=lost))
