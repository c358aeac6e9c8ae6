"""What a baseline file holds. Format 1 is a format 2 that has only entries."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

from incguard.engine.baseline.entries import BaselineEntry
from incguard.engine.baseline.routes import Includes

FORMAT_VERSION = 2
_EMPTY: Mapping[str, Any] = MappingProxyType({})


class Section(NamedTuple):
    """What is tolerated in one release, or in all. Only the entries decide a verdict."""

    entries: Sequence[BaselineEntry] = ()
    # What the files under a broken limit included, so that a later run can name the include that was added.
    includes: Mapping[str, frozenset[str]] = _EMPTY
    # These two are by rule. See `order_of` and `includes_on_routes`.
    orders: Mapping[str, Sequence[str]] = _EMPTY
    routes: Mapping[str, Includes] = _EMPTY

    def with_entries(self, entries: Sequence[BaselineEntry]) -> Section:
        """Keeps only what those have a use for."""
        has_limits = any(entry.value is not None for entry in entries)
        indebted = {entry.rule for entry in entries if entry.debt}
        rules = {entry.rule for entry in entries}
        return Section(
            entries,
            includes=self.includes if has_limits else {},
            orders={rule: order for rule, order in self.orders.items() if rule in indebted},
            routes={rule: includes for rule, includes in self.routes.items() if rule in rules},
        )

    def with_routes(self, routes: Mapping[str, Includes]) -> Section:
        """Each file's row takes the place of its old one."""
        joined = {rule: {**self.routes.get(rule, {}), **includes} for rule, includes in routes.items()}
        return self._replace(routes={**self.routes, **joined})


class Baseline(NamedTuple):
    common: Section = Section()
    # A release with no findings is listed too, since a later one may be compared with it.
    sites: Mapping[str, Section] = _EMPTY
    version: int = FORMAT_VERSION

    @property
    def entries(self) -> list[BaselineEntry]:
        return [entry for section in (self.common, *self.sites.values()) for entry in section.entries]
