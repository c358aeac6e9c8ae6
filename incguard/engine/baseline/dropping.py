"""What one baseline has lost against another."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from incguard.engine.baseline.entries import BaselineEntry, Subject
from incguard.engine.baseline.file import Baseline, Section


class Dropped(NamedTuple):
    site: str | None
    entry: BaselineEntry


def dropped_entries(old: Baseline, new: Baseline) -> list[Dropped]:
    """Those of which nothing is left. One that applied to all releases may live on in any of them."""
    dropped = [Dropped(None, entry) for entry in _without_successor(old.common.entries, new.entries)]
    for site, section in old.sites.items():
        successors = new.sites.get(site, Section()).entries
        dropped += [Dropped(site, entry) for entry in _without_successor(section.entries, successors)]
    return dropped


def without_rules(baseline: Baseline, rule_ids: Collection[str]) -> Baseline:
    def rest_of(section: Section) -> Section:
        return section.with_entries([entry for entry in section.entries if entry.rule not in rule_ids])

    return Baseline(rest_of(baseline.common), {site: rest_of(section) for site, section in baseline.sites.items()})


def _without_successor(old: Iterable[BaselineEntry], new: Iterable[BaselineEntry]) -> list[BaselineEntry]:
    left = {subject for entry in new for subject in _subjects(entry)}
    return [entry for entry in old if left.isdisjoint(_subjects(entry))]


def _subjects(entry: BaselineEntry) -> list[Subject]:
    """A tangle lives on while any of its members is in one."""
    if entry.members:
        return [Subject(entry.rule, member, "") for member in entry.members]
    return [entry.subject]
