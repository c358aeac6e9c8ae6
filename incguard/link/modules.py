"""Which file declares each C++20 module."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping

from incguard.cpp.directive import MODULE
from incguard.cpp.scan import Scan
from incguard.graph.endings import is_module_interface, is_unit, may_use_modules
from incguard.graph.model import AMBIGUOUS, MISSING
from incguard.link.links import Link
from incguard.link.lookup import EXTERNAL_HEADER, Resolution
from incguard.link.sources import Sources

# By the module's name, the files that an import of it may mean.
ModuleFiles = Mapping[str, tuple[str, ...]]


def module_files(sources: Sources, opened: Mapping[str, Scan]) -> ModuleFiles:
    """`opened` has the scans of all the files that were read, and that have a module's line."""
    if not any(scan.uses_modules and may_use_modules(path) for path, scan in opened.items()):
        return {}
    declarers: dict[str, list[str]] = defaultdict(list)
    for path, scan in sorted((_unread_scans(sources) | dict(opened)).items()):
        if may_use_modules(path):
            for name in scan.declared_modules:
                declarers[name].append(path)

    compiled = {unit.path for unit in sources.units}
    files = {}
    for name, paths in declarers.items():
        kept = [path for path in paths if not sources.is_excluded(path)]
        files[name] = tuple([path for path in kept if path in compiled] or kept or paths)
    return files


def link_module(files: ModuleFiles, name: str) -> Link:
    paths = files.get(name, ())
    resolution = EXTERNAL_HEADER
    if len(paths) == 1:
        resolution = Resolution(paths[0])
    elif paths:
        resolution = Resolution(None, AMBIGUOUS, paths)
    elif ":" in name:
        # A partition cannot come from outside its module.
        resolution = Resolution(None, MISSING)
    return Link(name, MODULE, *resolution)


def _unread_scans(sources: Sources) -> dict[str, Scan]:
    """No name leads to a module's file, so those outside the input must be opened to find it."""
    unread = [path for path in sources.unread(()) if is_unit(path) and may_use_modules(path)]
    paths = [path for path in unread if is_module_interface(path) or not sources.is_excluded(path)]
    if not paths:
        return {}
    scans = sources.scans
    scans.note_outlines(paths)
    return {path: scan for path in paths if (scan := scans.scan(path)).declared_modules}
