"""Which root an include means when no search path is given."""

from __future__ import annotations

from collections.abc import Container, Iterator
from functools import cache

from incguard.cpp.directive import HeaderName
from incguard.graph.names import FileIndex, ancestors, folder_name
from incguard.graph.standard import is_system_header
from incguard.link.evidence import Evidence, depth_of, is_bare
from incguard.link.ranking import (
    CONVENTIONAL,
    DISTANT,
    INCLUDE_FOLDERS,
    Offer,
    Ranking,
    is_include_folder,
    parent_of,
)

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
