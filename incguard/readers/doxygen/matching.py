"""How the docs' paths map to the sources': Doxygen may have run in a subfolder, or on another machine."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from incguard.fs.snapshot import Snapshot
from incguard.fs.tree import Tree
from incguard.graph.names import FileIndex, is_absolute

_SAMPLE_SIZE = 50


class MatchedSources(NamedTuple):
    tree: Tree
    namesakes: FileIndex
    old_root: str = ""  # what to take off an absolute path
    subfolder: str = ""  # what to put before a relative path

    def path_of(self, documented_path: str) -> str:
        if is_absolute(documented_path):
            return documented_path.removeprefix(self.old_root)
        return self.subfolder + documented_path

    def files_named(self, name: str) -> list[str]:
        return [root + name for root in self.namesakes.roots(name)]


def exist_under(snapshot: Snapshot, root: str, paths: Sequence[str]) -> bool:
    """A quick look at a sample, so that an unrelated working folder is never listed."""
    stride = max(len(paths) // _SAMPLE_SIZE, 1)
    for path in paths[::stride]:
        for relative_path in _relative_forms(path):
            if snapshot.is_file(os.path.join(root, relative_path)):
                return True
    return False


def _relative_forms(path: str) -> list[str]:
    if not is_absolute(path):
        return [path]
    return [path[slash.end() :] for slash in re.finditer("/", path)]


def match_sources(tree: Tree, paths: Sequence[str], has_only_names: bool) -> MatchedSources | None:
    """`paths` are those that the docs state. None if the tree does not hold these files."""
    namesakes = FileIndex(tree.files)
    old_root = _old_root([path for path in paths if is_absolute(path)], tree)
    subfolder = _subfolder([path for path in paths if not is_absolute(path)], namesakes)
    if old_root is not None or subfolder is not None:
        return MatchedSources(tree, namesakes, old_root or "", subfolder or "")
    # Names that have lost their folders need not agree on one.
    if has_only_names and any(namesakes.roots(path) for path in paths):
        return MatchedSources(tree, namesakes)
    return None


def _old_root(absolute_paths: Sequence[str], tree: Tree) -> str | None:
    votes: Counter[str] = Counter()
    for path in absolute_paths:
        for slash in re.finditer("/", path):
            if tree.real(path[slash.end() :]):
                votes[path[: slash.end()]] += 1
                break
    if not votes:
        return None
    return _winners(votes)[0]


def _subfolder(relative_paths: Sequence[str], namesakes: FileIndex) -> str | None:
    """It must hold most of the files, and more than any other. Failing that, the top does if it holds any."""
    votes: Counter[str] = Counter()
    for path in relative_paths:
        votes.update(namesakes.roots(path))
    winners = _winners(votes)
    if len(winners) == 1 and 2 * votes[winners[0]] > len(relative_paths):
        return winners[0]
    if "" in votes:
        return ""
    return None


def _winners(votes: Counter[str]) -> list[str]:
    most = max(votes.values(), default=0)
    return sorted(folder for folder, count in votes.items() if count == most)
