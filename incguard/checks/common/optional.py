"""For pattern options that a rule may leave out."""

from __future__ import annotations

from collections.abc import Set as AbstractSet

from incguard.policy.selection import Binding, Selection


def bound(selection: Selection | None, binding: Binding) -> Selection | None:
    if selection is None:
        return None
    return selection.bind(binding)


def files_of(selection: Selection | None) -> AbstractSet[int]:
    if selection is None:
        return frozenset()
    return selection.files
