"""Finding config files, and the packs that come with the package."""

from __future__ import annotations

import os
from collections.abc import Iterable

from incguard.errors import IncguardError, did_you_mean
from incguard.fs.disk import DiskSnapshot
from incguard.fs.snapshot import Snapshot
from incguard.policy.document import PYPROJECT, Document, parse_toml, tool_section

CONFIG_NAMES = ("incguard.toml", ".incguard.toml", PYPROJECT)
MAX_CONFIG_BYTES = 4 << 20
_PACKAGE_FOLDER = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


def _pack_folder() -> str:
    """A wheel holds the packs inside the package. In a checkout they lie beside it."""
    shipped = os.path.join(_PACKAGE_FOLDER, "rules")
    if DiskSnapshot().exists(shipped):
        return shipped
    return os.path.join(os.path.dirname(_PACKAGE_FOLDER), "rules")


def pack_names() -> list[str]:
    files = DiskSnapshot().list_folder(_pack_folder()).files
    return sorted(name.removesuffix(".toml") for name in files if name.endswith(".toml"))


def open_pack(name: str) -> Document:
    path = os.path.join(_pack_folder(), f"{name}.toml")
    # Packs are a part of the program, and not of any project's snapshot.
    return Document(DiskSnapshot().read_text(path), path, f"pack {name}", is_pack=True)


def read_document(snapshot: Snapshot, path: str, name: str) -> Document:
    text = snapshot.read_text(path, MAX_CONFIG_BYTES)
    return Document(text, path, name, snapshot.real_path(path))


def open_document(snapshot: Snapshot, reference: str, folder: str = "") -> Document:
    """A pack, or a config file relative to `folder`."""
    packs = pack_names()
    if reference in packs:
        return open_pack(reference)
    path = os.path.join(folder, reference)
    if snapshot.exists(path):
        return read_document(snapshot, path, os.path.normpath(path))
    hint = did_you_mean(reference, packs, 0.6)
    if not hint:
        hint = f" The packs are: {', '.join(packs)}."
    raise IncguardError(f"{reference}: no such config file or pack.{hint}")


def find_config(snapshot: Snapshot, folder: str) -> str | None:
    """The nearest config at or above `folder`."""
    while True:
        path = config_in(snapshot, folder)
        if path:
            return path
        parent = os.path.dirname(folder)
        if parent == folder:
            return None
        folder = parent


def config_in(snapshot: Snapshot, folder: str) -> str | None:
    for name in CONFIG_NAMES:
        path = os.path.join(folder, name)
        if is_config(snapshot, path):
            return path
    return None


def configs_among(snapshot: Snapshot, root: str, paths: Iterable[str]) -> list[str]:
    configs = []
    for path in paths:
        # The first test is the quick one, and `paths` may be a whole tree.
        has_config_name = path.endswith(CONFIG_NAMES) and os.path.basename(path) in CONFIG_NAMES
        if has_config_name and is_config(snapshot, os.path.join(root, path)):
            configs.append(path)
    return sorted(configs)


def is_config(snapshot: Snapshot, path: str) -> bool:
    """For a path with one of the CONFIG_NAMES.

    Raises IncguardError where that cannot be known, since to pass the file over might apply the wrong rules.
    """
    target = snapshot.link_target(path)
    if target is not None and not snapshot.exists(path):
        raise IncguardError(
            f"{path}: it is a link to {target}, which does not exist. Restore that file, or remove the link."
        )
    if not snapshot.is_file(path):
        return False
    if os.path.basename(path) == PYPROJECT:
        return _configures_incguard(snapshot, path)
    return True


def _configures_incguard(snapshot: Snapshot, pyproject: str) -> bool:
    try:
        data = parse_toml(snapshot.read_text(pyproject, MAX_CONFIG_BYTES), pyproject)
    except IncguardError as error:
        advice = "It may hold a [tool.incguard] table. Fix it, or choose the rules with `incguard check --config`."
        raise IncguardError(f"{error}\n{advice}") from None
    # An [incguard] table is a slip. It counts, so that opening the file says what is wrong.
    return tool_section(data) is not None or "incguard" in data
