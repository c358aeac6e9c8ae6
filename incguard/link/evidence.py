"""What a project's includes, taken together, say about its search path.

A *root* is a folder that would have to be on the search path for a spelling to reach a file.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

from incguard.cpp.directive import ANGLE, HeaderName
from incguard.graph.standard import is_system_header
from incguard.link.namesakes import Namesakes

# Whether the file at a path has an include of a name.
Holds = Callable[[str, HeaderName], bool]
RootsByName = dict[HeaderName, list[str]]


class Evidence(NamedTuple):
    """The fields hold only built-in types, because the cache marshals them."""

    # Roots from which some spelling reaches a file, and from no other root.
    proven: set[str]
    # Roots that mostly repeat what a shallower root offers, as Linux's tools/include does.
    copies: set[str]
    # For each root, the spellings with a folder in them that another root offers too.
    contested: dict[str, set[str]]
    # The spelling and form of each include that is in a file of that very name, which must wrap the real header.
    wrapped: set[tuple[str, str]]


def gather_evidence(namesakes: Namesakes, names: Iterable[HeaderName], holds: Holds) -> Evidence:
    """`names` are those that were not found beside their includer. Their order and repeats make no difference."""
    roots_by_name = {}
    for name in names:
        roots = namesakes.roots(name.spelling)
        if roots and not is_system_header(name.spelling):
            roots_by_name[name] = roots

    wrapped = _wrapped_names(roots_by_name, holds)
    return Evidence(
        proven=_proven_roots(roots_by_name, wrapped),
        copies=_copied_roots(roots_by_name),
        contested=_contested_spellings(roots_by_name),
        wrapped=wrapped,
    )


def is_bare(name: HeaderName) -> bool:
    """Whether it is like `<x.h>`, which could be any library's."""
    return name.form == ANGLE and "/" not in name.spelling


def depth_of(root: str) -> int:
    return root.count("/")


def _wrapped_names(roots_by_name: RootsByName, holds: Holds) -> set[tuple[str, str]]:
    wrapped = set()
    for name, roots in roots_by_name.items():
        if len(roots) > 1 and not is_bare(name):
            # With a folder in the spelling, as in l/ext/l/v.h for <l/v.h>, the ranking can tell the two apart.
            continue
        for root in roots:
            if holds(root + name.spelling, name):
                wrapped.add((name.spelling, name.form))
    return wrapped


def _proven_roots(roots_by_name: RootsByName, wrapped: set[tuple[str, str]]) -> set[str]:
    proven = set()
    for name, roots in roots_by_name.items():
        if len(roots) == 1 and name not in wrapped and not is_bare(name):
            proven.add(roots[0])
    return proven


def _copied_roots(roots_by_name: RootsByName) -> set[str]:
    offers = []
    repeats = []
    for roots in roots_by_name.values():
        offers += roots
        if len(roots) > 1:
            least_depth = min(map(depth_of, roots))
            repeats += [root for root in roots if depth_of(root) > least_depth]

    offer_counts = Counter(offers)
    copies = set()
    for root, repeat_count in Counter(repeats).items():
        # One shared name may be chance.
        if repeat_count > 1 and repeat_count > offer_counts[root] / 2:
            copies.add(root)
    return copies


def _contested_spellings(roots_by_name: RootsByName) -> dict[str, set[str]]:
    contested: dict[str, set[str]] = {}
    for name, roots in roots_by_name.items():
        if len(roots) > 1 and "/" in name.spelling:
            for root in roots:
                contested.setdefault(root, set()).add(name.spelling)
    return contested
