"""The builds whose macros must leave the same directives of a file alive."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence

from incguard.cpp.expansion import Macros
from incguard.cpp.expression import names_in
from incguard.cpp.macros import BuildMacros, ProjectDefinitions, relevant_macros


class MacroGroups:
    def __init__(self, given: Sequence[Macros], definitions: ProjectDefinitions) -> None:
        """`given` has each build's."""
        self.of_build: list[BuildMacros] = []
        distinct: dict[object, BuildMacros] = {}
        # For each macro, the builds that know of it: all of them, and by its value.
        self._knowing: dict[str, int] = defaultdict(int)
        self._by_value: dict[tuple[str, str | None], int] = defaultdict(int)
        for build, macros in enumerate(given):
            key = frozenset(macros.items())
            if key not in distinct:
                distinct[key] = BuildMacros(macros, definitions)
            self.of_build.append(distinct[key])
            for name, value in distinct[key].known.items():
                self._knowing[name] |= 1 << build
                self._by_value[name, value] |= 1 << build
        self._all = (1 << len(given)) - 1

    def alike(self, build: int, names: Iterable[str]) -> int:
        """The builds that agree with this one on these macros, and on those that they lead to."""
        names = set(names)
        known = relevant_macros(self.of_build[build].known, names)
        for body in known.values():
            names.update(names_in(body or ""))
        builds = self._all
        for name in names:
            if name in known:
                builds &= self._by_value[name, known[name]]
            else:
                builds &= ~self._knowing.get(name, 0)
        return builds
