"""What each of CMake's targets may see, as masks."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property

from incguard.checks.common.owners import Role
from incguard.declared.cmake import Target
from incguard.graph.bitsets import fold_masks
from incguard.graph.components import find_components

_EVERYTHING = -1  # all bits


class Visibility:
    """`own` has a mask for each target that has files. `is_generous` takes possible and unknown links for real."""

    def __init__(self, targets: Mapping[str, Target], own: Mapping[str, int], is_generous: bool = False) -> None:
        self._targets = targets
        self._numbers = {name: number for number, name in enumerate(targets)}
        self._is_generous = is_generous
        self._own = dict(own)
        if is_generous:
            self._own.update({name: _EVERYTHING for name, target in targets.items() if not target.has_known_links})
        # For each target, what linking it brings: itself, and what its PUBLIC and INTERFACE links bring.
        self.brought_by = self._closures(self._own, lambda target: target.interface_links)

    def of_role(self, role: Role) -> int:
        mask = 0
        for name in role.owners:
            target = self._targets[name]
            passed_on = self.brought_by[name]
            compiled_with = self._through(name, target.compile_links)
            if target.is_interface:
                mask |= passed_on
            elif role.is_compiled and role.is_exported:
                mask |= compiled_with & passed_on
            elif role.is_compiled:
                mask |= compiled_with
            elif role.is_exported:
                mask |= passed_on
            else:
                mask |= compiled_with | passed_on
        return mask

    def depends_on(self, name: str, other: str) -> bool:
        """By links of any kind."""
        return bool(self._dependencies[name] >> self._numbers[other] & 1)

    @cached_property
    def _dependencies(self) -> dict[str, int]:
        own = {name: 1 << number for name, number in self._numbers.items()}
        return self._closures(own, lambda target: target.compile_links | target.interface_links)

    def _closures(self, own: Mapping[str, int], links_of: Callable[[Target], Iterable[str]]) -> dict[str, int]:
        """For each target, its own mask with those of all that its links lead to."""
        links = [self._links(name, links_of(target)) for name, target in self._targets.items()]
        edges = [[self._numbers[link] for link in row] for row in links]
        masks = [own.get(name, 0) for name in self._targets]
        fold_masks(masks, edges, find_components(edges).bottom_up())
        return dict(zip(self._targets, masks))

    def _through(self, name: str, links: Iterable[str]) -> int:
        mask = self._own.get(name, 0)
        for link in self._links(name, links):
            mask |= self.brought_by[link]
        return mask

    def _links(self, name: str, links: Iterable[str]) -> list[str]:
        if self._is_generous:
            links = [*links, *self._targets[name].possible_links]
        return [link for link in links if link in self._targets]
