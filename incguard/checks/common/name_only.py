"""Doubts about files for which the input gives a name, but no folder."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from incguard.checks.common.contract import Doubt, DoubtLevel
from incguard.checks.common.wording import first_by_path, some_paths
from incguard.errors import plural
from incguard.graph.model import Cause
from incguard.graph.view import View
from incguard.policy.selection import Selection


def only_by_folder(selection: Selection) -> bool:
    """Whether it can never match a name-only file."""
    patterns = [pattern for pattern in selection.selector.patterns() if not pattern.is_spelling]
    return bool(patterns) and all(pattern.needs_folder for pattern in patterns)


def placing_remedy(view: View) -> str:
    """How to give name-only files their folders."""
    if view.graph.completeness.docs_met_sources:
        return "The sources have several files so named, or none. Check a full Doxygen site with FULL_PATH_NAMES = YES"
    return "Pass --source-root with the folder that holds their sources"


def name_only_doubts(
    view: View, files: Collection[int], selection: Selection, blocking: bool = False
) -> Iterator[Doubt]:
    """For name-only `files` that `selection` would have to place in a folder.

    With `blocking`, a rule that finds nothing in partial input is undecided.
    """
    if not files or not only_by_folder(selection):
        return
    # These have a doubt of their own, with another remedy.
    files = set(files) - view.graph.files_with_gap(Cause.UNKNOWN_UNIT)
    if not files:
        return
    message = (
        f"the input gives names without folders for {plural(len(files), 'file')} ({some_paths(view, files)}), so "
        f"'{selection.label}' cannot be matched. {placing_remedy(view)}, "
        'or add a name pattern such as "Neon*".'
    )
    level = DoubtLevel.WARNING_IF_CLEAN
    if blocking and not view.graph.whole:
        level = DoubtLevel.FATAL_IF_CLEAN
    yield Doubt("name-only", message, first_by_path(view, files), level=level)
