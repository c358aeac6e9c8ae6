"""A revision has only today's build, since CMake is never run. What a change did to it is read off the CMake files."""

from __future__ import annotations

from collections.abc import Iterable

from incguard.declared.cmake.links import INTERFACE_LIBRARY, Links, among
from incguard.declared.cmake.written import ORDER, Written
from incguard.declared.targets import Key
from incguard.graph.endings import is_source, is_unit


def restore_removed_links(links: Iterable[dict[Key, Links]], then: Written, today: Written) -> None:
    # Once a helper links its arguments in another way, the same call may mean less.
    relinked = {each.user for each in then.given - today.given if each.is_relayed}
    kept = {link._replace(is_sure=False) for link in today.links if not (link.heading and link.user in relinked)}
    removed = [link for link in then.links if link.keyword != ORDER and link._replace(is_sure=False) not in kept]
    for of_one in links:
        for name in then.libraries.keys() - today.libraries.keys() - of_one.keys():
            of_one[name] = Links(name, INTERFACE_LIBRARY, is_imported=False)
        for link in among(of_one, removed):
            of_one[link.user].add(link.used, link.keyword)


def targets_narrowed(then: Written, today: Written) -> set[Key]:
    """Those that may have lost a search folder. The text does not show which, as for an imported library."""
    return {each.user for each in then.given - today.given}


def files_gained(then: Written, today: Written) -> set[tuple[Key, str]]:
    """Each target with the name of a source that is new to it, or of a header that it has from another."""
    gained: set[tuple[Key, str]] = set()
    for name, targets in today.listing.items():
        before = then.listing.get(name, set())
        if is_unit(name) or (is_source(name) and before - targets):
            gained.update((target, name) for target in targets - before)
    return gained


def macros_changed(then: Written, today: Written) -> set[str]:
    """With the variables, since #cmakedefine makes a macro of one."""
    variables = then.settings.keys() | today.settings.keys()
    changed = {name for name in variables if then.settings.get(name) != today.settings.get(name)}
    return changed | {definition[0] for definition in then.definitions ^ today.definitions}
