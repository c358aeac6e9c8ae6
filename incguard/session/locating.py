"""Finding a project's config and its root."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence

from incguard.errors import IncguardError, examples
from incguard.fs.paths import shown_path
from incguard.fs.snapshot import Snapshot
from incguard.graph.endings import is_source
from incguard.policy.config import CONFIG_NAMES, configs_among, find_config, open_document, read_document
from incguard.policy.document import Document
from incguard.readers.discovery import holds_sources

_LEVELS_SEARCHED_FOR_CONFIGS = 2


def locate_config(snapshot: Snapshot, reference: str | None) -> Document | None:
    """The one that `--config` names, or else the nearest."""
    if reference:
        return open_document(snapshot, reference)
    path = find_config(snapshot, os.getcwd())
    if path is None:
        return None
    return read_document(snapshot, path, shown_path(path))


def default_root(snapshot: Snapshot, inputs: Sequence[str]) -> str:
    """The top of the git checkout or the working folder, unless the sources that were named lie elsewhere."""
    working_folder = os.getcwd()
    root = snapshot.real_path(snapshot.repository_top(working_folder) or working_folder)
    source_folders = []
    for name in inputs:
        if name == "-" or snapshot.relative(name, root) is not None:
            continue
        path = snapshot.real_path(name)
        if is_source(path) and snapshot.is_file(path):
            source_folders.append(os.path.dirname(path))
        elif holds_sources(snapshot, path):
            source_folders.append(path)
    if not source_folders:
        return root
    try:
        common = os.path.commonpath(source_folders)
    except ValueError:
        raise IncguardError("these sources lie on different drives. Check each drive's in a run of its own.") from None
    return snapshot.repository_top(common) or common


def refuse_configs_among(snapshot: Snapshot, root: str, paths: Iterable[str]) -> None:
    """For a run with no config. A hook at the top of a monorepo would apply the wrong rules and pass."""
    hidden = [shown_path(os.path.join(root, path)) for path in configs_among(snapshot, root, paths)]
    if hidden:
        raise IncguardError(
            f"there is no config here, but there is {examples(hidden)}. "
            f"Pass --config {hidden[0]}, or --config recommended to go without."
        )


def config_names_nearby(snapshot: Snapshot, root: str) -> list[str]:
    """For a run that has no other reason to list the working folder, which may be a home folder."""
    found = []
    folders = [""]
    for _ in range(_LEVELS_SEARCHED_FOR_CONFIGS + 1):
        subfolders = []
        for folder in folders:
            try:
                listing = snapshot.list_folder(os.path.join(root, folder))
            except OSError:
                continue
            found += [os.path.join(folder, name) for name in listing.files if name in CONFIG_NAMES]
            subfolders += [os.path.join(folder, name) for name in listing.subfolders]
        # A link may lead to another project, whose config says nothing of this one.
        folders = [folder for folder in subfolders if snapshot.link_target(os.path.join(root, folder)) is None]
    return found
