"""Which file declares each C++20 module."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping

from incguard.cpp.scan import Scan
from incguard.graph.endings import is_module_interface, is_unit, may_use_modules
from incguard.graph.model import AMBIGUOUS, MISSING
from incguard.link.lookup import EXTERNAL_HEADER, Resolution
from incguard.link.sources import Sources

# By the module's name, the files that an import of it may mean.
ModuleFiles = Mapping[str, tuple[str, ...]]


def uses_modules(scans: Mapping[str, Scan]) -> bool:
    return any(scan.uses_modules and may_use_modules(path) for path, scan in scans.items())


def unread_declarers(sources: Sources) -> list[str]:
    """The files outside the input that may declare a module. No name leads to them."""
    unread = [path for path in sources.unread(()) if is_unit(path) and may_use_modules(path)]
    return [path for path in unread if is_module_interface(path) or not sources.is_excluded(path)]


def module_files(sources: Sources, read: Mapping[str, Scan], outside: Mapping[str, Scan]) -> ModuleFiles:
    """`read` has the graph's scans that are not plain, and `outside` those of the `unread_declarers`."""
    if not uses_modules(read):
        return {}
    declarers: dict[str, list[str]] = defaultdict(list)
    for path, scan in sorted({**outside, **read}.items()):
        if may_use_modules(path):
            for name in scan.declared_modules:
                declarers[name].append(path)

    compiled = {unit.path for unit in sources.units}
    files = {}
    for name, paths in declarers.items():
        kept = [path for path in paths if not sources.is_excluded(path)]
        files[name] = tuple([path for path in kept if path in compiled] or kept or paths)
    return files


def resolve_module(files: ModuleFiles, name: str) -> Resolution:
    paths = files.get(name, ())
    if len(paths) == 1:
        return Resolution(paths[0])
    if paths:
        return Resolution(None, AMBIGUOUS, paths)
    if ":" in name:
        # A partition cannot come from outside its module.
        return Resolution(None, MISSING)
    return EXTERNAL_HEADER
