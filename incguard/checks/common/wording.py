"""How a message names some files, the same on every run."""

from __future__ import annotations

from collections.abc import Iterable

from incguard.errors import examples
from incguard.graph.view import View


def sorted_by_path(view: View, files: Iterable[int]) -> list[int]:
    return sorted(files, key=view.paths.__getitem__)


def first_by_path(view: View, files: Iterable[int]) -> int:
    return min(files, key=view.paths.__getitem__)


def some_paths(view: View, files: Iterable[int]) -> str:
    """The first few, and how many more there are."""
    return examples(sorted(view.paths[file] for file in files))
