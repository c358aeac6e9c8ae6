"""What a project's includes, taken together, say about its search path.

A *root* is a folder that would have to be on the search path for a spelling to reach a file.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

from incguard.cpp.directive import ANGLE, HeaderName
from incguard.graph.names import FileIndex, ancestors
from incguard.graph.standard import is_system_header

# Whether the file at a path has an include of a name.
Holds = Callable[[str, HeaderName], bool]
RootsByName = dict[HeaderName, list[str]]
Wrapped = dict[tuple[str, str], set[str]]


class Evidence(NamedTuple):
    # Roots from which some spelling reaches a file, and from no other root.
    proven: set[str]
    # Roots that mostly repeat what a shallower root offers, as Linux's tools/include does.
    copies: set[str]
    # For each root, the spellings with a folder in them that another root offers too.
    contested: dict[str, set[str]]
    # By spelling and form, the roots of the files that include their very own name, and so must wrap the real header.
    wrapped: Wrapped
    # The wrappers that are included by a longer spelling, so that their own folder need not be searched.
    spelled_apart: set[str]
    # For a system header's spelling, the roots that are likely to be searched and that have a file of that name.
    shadowing: dict[str, list[str]]


def gather_evidence(index: FileIndex, names: Iterable[HeaderName], holds: Holds) -> Evidence:
    """`names` are those that were not found beside their includer. Their order and repeats make no difference."""
    roots_by_name = {}
    system_roots = {}
    for name in names:
        roots = index.roots(name.spelling)
        if roots and is_system_header(name.spelling):
            system_roots[name.spelling] = roots
        elif roots:
            roots_by_name[name] = roots

    wrapped = _wrapped_names(roots_by_name, holds)
    proven = _proven_roots(roots_by_name, wrapped)
    copies = _copied_roots(roots_by_name)
    return Evidence(
        proven=proven,
        copies=copies,
        contested=_contested_spellings(roots_by_name),
        wrapped=wrapped,
        spelled_apart=_spelled_apart(index, roots_by_name, wrapped),
        shadowing=_shadowing_roots(system_roots, proven - copies, holds),
    )


def is_bare(name: HeaderName) -> bool:
    """Whether it is like `<x.h>`, which could be any library's."""
    return name.form == ANGLE and "/" not in name.spelling


def depth_of(root: str) -> int:
    return root.count("/")


def _wrapped_names(roots_by_name: RootsByName, holds: Holds) -> Wrapped:
    wrapped: Wrapped = {}
    for name, roots in roots_by_name.items():
        if len(roots) > 1 and not is_bare(name):
            # With a folder in the spelling, as in l/ext/l/v.h for <l/v.h>, the ranking can tell the two apart.
            continue
        for root in roots:
            if holds(root + name.spelling, name):
                wrapped.setdefault((name.spelling, name.form), set()).add(root)
    return wrapped


def _spelled_apart(index: FileIndex, roots_by_name: RootsByName, wrapped: Wrapped) -> set[str]:
    spellings = {name.spelling for name in roots_by_name}
    apart = set()
    for (spelling, _), roots in wrapped.items():
        for root in roots:
            longer = [root.removeprefix(above) + spelling for above in ancestors(root)[1:]]
            if any(each in spellings and len(index.roots(each)) == 1 for each in longer):
                apart.add(root + spelling)
    return apart


def _proven_roots(roots_by_name: RootsByName, wrapped: Wrapped) -> set[str]:
    proven = set()
    for name, roots in roots_by_name.items():
        if len(roots) == 1 and name not in wrapped and not is_bare(name):
            proven.add(roots[0])
    return proven


def _shadowing_roots(roots_by_spelling: dict[str, list[str]], searched: set[str], holds: Holds) -> dict[str, list[str]]:
    shadowing: dict[str, list[str]] = {}
    for spelling, roots in roots_by_spelling.items():
        for root in sorted(searched.intersection(roots)):
            # If it were found first, a util/string.h that includes <string.h> would never get the real one.
            if not holds(root + spelling, HeaderName(spelling, ANGLE)):
                shadowing.setdefault(spelling, []).append(root)
    return shadowing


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
