"""Which root an include means when no search path is given."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from incguard.cpp.directive import ANGLE, HeaderName
from incguard.graph.conventions import is_system_header
from incguard.graph.names import FileIndex, ancestors, folder_name, folder_of

# Two roots that share this many spellings are alternatives, of which a build uses one.
_SPELLINGS_SHARED_BY_RIVALS = 3


def conventional_roots(folder: str) -> Iterator[str]:
    """The folders above it, and their include folders, nearest first."""
    for above in ancestors(folder):
        for name in INCLUDE_FOLDERS:
            yield f"{above}{name}/"
        yield above


class InferredRoots:
    def __init__(self, index: FileIndex, evidence: Evidence) -> None:
        self.evidence = evidence
        self._index = index
        self._ranking = Ranking(index, evidence)
        # For a folder such as arch/x86/, its include/, if that shares spellings with another root.
        self._contested_root_of: dict[str, str] = {}
        for root in sorted(evidence.contested):
            if is_include_folder(root):
                self._contested_root_of[parent_of(root)] = root
        # Two vetoes ask what the includer lies in. Thousands of names have offers in the same few folders.
        self._with_vetoing_folders = cache(frozenset([*self._contested_root_of, *self._ranking.subprojects]).union)

    def choose(self, name: HeaderName, folder: str) -> str | None:
        """The root for an include in `folder`, or None if no one root is clearly meant.

        The nearest trusted root wins, or else the nearest of any kind, unless it is tied or vetoed.

        A root is as near as the lowest folder that holds both it and the includer. `Offer` says which are trusted.
        """
        offer = self._ranking.best_offer(name.spelling, folder)
        if offer is None or offer.winner is None:
            return None
        if self._is_vetoed(name, folder, offer.winner, offer):
            return None
        return offer.winner

    def rivals(self, name: HeaderName, folder: str, root: str) -> list[str]:
        """The other roots that the includer's build may search first, where `choose` gave `root`."""
        if len(self._index.roots(name.spelling)) == 1:
            return []
        offer = self._ranking.best_offer(name.spelling, folder)
        assert offer
        # A root deep in another part of the project, as arch/x86/um/ is for arch/arm/, serves that part.
        near = [each for each in self._disputing(name, root, offer) if self._ranking.is_near(each, offer.folder)]
        # If include/uapi/ came before include/, no spelling could reach the outer one's file.
        return [each for each in near if not (is_include_folder(root) and each.startswith(root))]

    def deciding_folders(self, name: HeaderName) -> Container[str] | None:
        """`choose` depends only on the nearest of these above the includer. None if it depends on nothing."""
        offers = self._ranking.offers(name.spelling)
        if not offers:
            return None
        if not self._ranking.is_offered_to_all(name.spelling):
            return self._with_vetoing_folders(tuple(offers))
        if len(self._index.roots(name.spelling)) == 1:
            return None
        return offers

    def around(self, folder: str) -> Iterator[str]:
        """The proven roots that are conventional for `folder`, nearest first."""
        return (root for root in conventional_roots(folder) if root in self.evidence.proven)

    def is_wrapped(self, name: HeaderName) -> bool:
        """Whether a file of this very name includes it, as a fmt/os.h may include the library's <fmt/os.h>."""
        return name in self.evidence.wrapped

    def _is_vetoed(self, name: HeaderName, folder: str, root: str, offer: Offer) -> bool:
        """The less there is to say for a root, the more vetoes it has to pass."""
        if self._may_be_wrapper(name, folder, root, offer):
            return True
        if offer.placement == CONVENTIONAL:
            return False
        if offer.is_trusted:
            return bool(self._disputing(name, root, offer))
        return (
            self._is_displaced(name, root, folder)
            or self._may_be_library(name, root, offer)
            or self._has_shallower_namesake(name, root, offer)
            or self._leaves_subproject(folder, offer)
        )

    def _may_be_wrapper(self, name: HeaderName, folder: str, root: str, offer: Offer) -> bool:
        """Whether the root's file may be the wrapper, where the wrapped header is meant, or the other way round."""
        if not self.is_wrapped(name):
            return False
        if len(self._index.roots(name.spelling)) > 1:
            # Near a wrapper, which namesake is meant depends on the order of the search path.
            wrappers = self.evidence.wrapped[name]
            maybe_searched = [each for each in wrappers if each + name.spelling not in self.evidence.spelled_apart]
            is_near = root in wrappers or folder.startswith(tuple(maybe_searched))
            return is_near or not offer.is_trusted
        return offer.placement != CONVENTIONAL and root not in self.evidence.proven

    def _disputing(self, name: HeaderName, root: str, offer: Offer) -> list[str]:
        """The other proven roots that have the name too, and that the includer may search as well."""
        disputing = []
        for other in self._index.roots(name.spelling):
            if other == root or other not in self.evidence.proven or other in self.evidence.copies:
                continue
            # The twin of a/src in another component, b/src, serves only that component.
            is_twin = folder_name(other) == folder_name(root) and not other.startswith(offer.folder)
            if not is_twin and self._subprojects_around(other) <= self._subprojects_around(offer.folder):
                disputing.append(other)
        return disputing

    def _is_displaced(self, name: HeaderName, root: str, folder: str) -> bool:
        """Whether the includer has a root of its own in this one's place, as with Linux's arch/*/include."""
        contested = self.evidence.contested
        if root not in contested or self._ranking.is_offered_to_all(name.spelling):
            return False
        for above in ancestors(folder):
            if above in self._contested_root_of and not root.startswith(above):
                own_root = self._contested_root_of[above]
                shared = contested[own_root] & contested[root]
                if len(shared) >= _SPELLINGS_SHARED_BY_RIVALS:
                    return True
        return False

    def _may_be_library(self, name: HeaderName, root: str, offer: Offer) -> bool:
        """Whether a name like <zlib.h> or "time.h" matches a file that may be only a stand-in for the real one."""
        if not is_bare(name) and not is_system_header(name.spelling):
            return False
        if is_include_folder(root):
            return False
        return root not in self.evidence.proven or _is_remote(offer)

    def _has_shallower_namesake(self, name: HeaderName, root: str, offer: Offer) -> bool:
        """Whether a remote root won only because a shallower one is not offered from afar."""
        if not _is_remote(offer):
            return False
        roots = self._index.roots(name.spelling)
        return depth_of(root) > min(map(depth_of, roots))

    def _leaves_subproject(self, folder: str, offer: Offer) -> bool:
        """Whether the root is remote, and the includer is in a subproject, which keeps to itself."""
        return _is_remote(offer) and bool(self._subprojects_around(folder))

    def _subprojects_around(self, folder: str) -> set[str]:
        return self._ranking.subprojects.intersection(ancestors(folder))


def _is_remote(offer: Offer) -> bool:
    """Whether the root lies deep in a part of the project that the includer is not in."""
    return offer.folder == "" and offer.placement == DISTANT


# What a project's includes, taken together, say about its search path.
# A *root* is a folder that would have to be on the search path for a spelling to reach a file.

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


# These are there to stand in for the system's headers, so no other include need prove them.
_STAND_IN_FOLDERS = frozenset({"compat", "compatibility", "gnulib", "missing", "port", "portability"})


def _shadowing_roots(roots_by_spelling: dict[str, list[str]], searched: set[str], holds: Holds) -> dict[str, list[str]]:
    shadowing: dict[str, list[str]] = {}
    for spelling, roots in roots_by_spelling.items():
        for root in sorted(root for root in roots if root in searched or folder_name(root) in _STAND_IN_FOLDERS):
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


# Ranks the roots that have a name, as seen from an includer's folder.

INCLUDE_FOLDERS = ("include", "inc", "includes", "Include", "Inc", "headers", "public")

# Where a root lies, seen from a folder at or above the includer. Lower is better.
CONVENTIONAL = 0  # the folder itself, or its include/
INSIDE_INCLUDE_FOLDER = 1  # include/x/
SIBLING = 2  # x/
DISTANT = 3  # anything deeper


class Offer(NamedTuple):
    """The best-placed roots at or below one folder."""

    folder: str
    placement: int
    roots: list[str]
    # Whether they are conventional, or one of them is proven and not distant.
    is_trusted: bool
    # None if there is a tie.
    winner: str | None


class Ranking:
    def __init__(self, index: FileIndex, evidence: Evidence) -> None:
        self._index = index
        self._evidence = evidence
        # The folders whose include/ is a copy of the project's headers, such as Linux's tools/.
        self.subprojects = {parent_of(root) for root in evidence.copies if is_include_folder(root)}
        self.subprojects.discard("")
        self._offers_by_spelling: dict[str, dict[str, Offer]] = {}
        self._offers_by_roots: dict[tuple[str, ...], dict[str, Offer]] = {}
        self._placements_by_root: dict[str, dict[str, int]] = {}

    def best_offer(self, spelling: str, folder: str) -> Offer | None:
        """The nearest trusted offer at or above `folder`, or else the nearest of any kind."""
        offers = self.offers(spelling)
        nearest = None
        for above in ancestors(folder):
            if above not in offers:
                continue
            offer = offers[above]
            if nearest is None:
                nearest = offer
            if not offer.is_trusted:
                continue
            if offer.placement == SIBLING and offer.roots != nearest.roots:
                # Being proven is too little for a sibling to overtake a nearer root.
                return nearest
            return offer
        return nearest

    def offers(self, spelling: str) -> dict[str, Offer]:
        """The offer of each folder that has one."""
        offers = self._offers_by_spelling.get(spelling)
        if offers is None:
            # Most spellings have the same roots as many others.
            roots = tuple(self._index.roots(spelling))
            if roots not in self._offers_by_roots:
                self._offers_by_roots[roots] = self._make_offers(roots)
            offers = self._offers_by_roots[roots]
            self._offers_by_spelling[spelling] = offers
        return offers

    def is_offered_to_all(self, spelling: str) -> bool:
        """Whether a conventional root at the top of the project has the spelling."""
        top = self.offers(spelling).get("")
        return top is not None and top.placement == CONVENTIONAL

    def is_near(self, root: str, folder: str) -> bool:
        """Whether the root is in the folder, or not distant from one above it."""
        placements = self._placements(root)
        return root.startswith(folder) or any(placements.get(above, DISTANT) != DISTANT for above in ancestors(folder))

    def _make_offers(self, roots: tuple[str, ...]) -> dict[str, Offer]:
        best_placements: dict[str, int] = {}
        best_roots: dict[str, list[str]] = {}
        for root in roots:
            for folder, placement in self._placements(root).items():
                if folder not in best_placements or placement < best_placements[folder]:
                    best_placements[folder] = placement
                    best_roots[folder] = [root]
                elif placement == best_placements[folder]:
                    best_roots[folder].append(root)

        offers = {}
        for folder, placement in best_placements.items():
            offers[folder] = self._make_offer(folder, placement, best_roots[folder])
        return offers

    def _make_offer(self, folder: str, placement: int, roots: list[str]) -> Offer:
        proven = []
        # So far away, a root may be on the search path of quite another part of the project.
        if placement != DISTANT:
            proven = [root for root in roots if root in self._evidence.proven]

        winner = None
        if len(roots) == 1:
            winner = roots[0]
        elif len(proven) == 1:
            winner = proven[0]
        is_trusted = placement == CONVENTIONAL or bool(proven)
        return Offer(folder, placement, roots, is_trusted, winner)

    def _placements(self, root: str) -> dict[str, int]:
        """Where the root lies, seen from each folder that may offer it."""
        if root in self._placements_by_root:
            return self._placements_by_root[root]

        placements = {}
        # A copy, and whatever is inside a subproject, is not offered from afar.
        is_local = root in self._evidence.copies
        for folder in ancestors(root):
            placement = self._placement(root, folder)
            if placement == DISTANT and is_local:
                break
            placements[folder] = placement
            if folder in self.subprojects:
                is_local = True
        self._placements_by_root[root] = placements
        return placements

    def _placement(self, root: str, folder: str) -> int:
        if root == folder:
            if root == "" or root in self._evidence.proven:
                return CONVENTIONAL
            # A header that wraps <x.h> often lies at some/folder/x.h itself.
            return SIBLING

        steps = root.removeprefix(folder).removesuffix("/").split("/")
        if steps[0] in INCLUDE_FOLDERS:
            if len(steps) == 1:
                return CONVENTIONAL
            if len(steps) == 2:
                return INSIDE_INCLUDE_FOLDER
        if len(steps) == 1:
            return SIBLING
        return DISTANT


def parent_of(root: str) -> str:
    return folder_of(root.removesuffix("/"))


def is_include_folder(root: str) -> bool:
    return folder_name(root) in INCLUDE_FOLDERS
