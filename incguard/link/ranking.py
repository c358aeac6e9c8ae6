"""Ranks the roots that have a name, as seen from an includer's folder."""

from typing import NamedTuple

from incguard.graph.names import FileIndex, ancestors, folder_name, folder_of
from incguard.link.evidence import Evidence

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
