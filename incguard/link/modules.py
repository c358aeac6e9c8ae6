"""Which file declares each C++20 module."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping

from incguard.cpp.directive import MODULE
from incguard.cpp.scan import Scan, scan
from incguard.graph.endings import is_module_interface, is_unit, may_use_modules
from incguard.graph.model import AMBIGUOUS, MISSING, UNREAD_HEADER
from incguard.link.lookup import EXTERNAL_HEADER, HeaderLookup, Resolution
from incguard.link.sources import Sources

# By the module's name, what an import of it means.
ModuleFiles = Mapping[str, Resolution]


def uses_modules(scans: Mapping[str, Scan]) -> bool:
    return any(each.uses_modules and may_use_modules(path) for path, each in scans.items())


def unread_declarers(sources: Sources) -> list[str]:
    """The files outside the input that may declare a module. No name leads to them."""
    unread = [path for path in sources.unread(()) if is_unit(path) and may_use_modules(path)]
    return [path for path in unread if is_module_interface(path) or not sources.is_excluded(path)]


def module_files(
    sources: Sources, read: Mapping[str, Scan], outside: Mapping[str, Scan], lookup: HeaderLookup
) -> ModuleFiles:
    """`read` has the graph's scans that are not plain, and `outside` those of the other files that may declare one."""
    if not uses_modules(read):
        return {}
    declarers: dict[str, list[str]] = defaultdict(list)
    for path, scanned in sorted({**outside, **read}.items()):
        if may_use_modules(path):
            for name in scanned.declared_modules:
                declarers[name].append(path)

    compiled = {unit.path for unit in sources.units}
    modules = {}
    for name, paths in declarers.items():
        kept = [path for path in paths if not sources.is_excluded(path)]
        likeliest = [path for path in kept if path in compiled] or [path for path in kept if is_unit(path)]
        meant = tuple(likeliest or kept or paths)
        modules[name] = Resolution(meant[0]) if len(meant) == 1 else Resolution(None, AMBIGUOUS, meant)
    return {**dict(_built_modules(sources, modules, lookup)), **modules}


def _built_modules(sources: Sources, own: ModuleFiles, lookup: HeaderLookup) -> Iterator[tuple[str, Resolution]]:
    """Those that the build compiles, and that are not among the project's files."""
    unlisted = lookup.unlisted_headers
    for path in {unit.path for unit in sources.unchecked_units if is_module_interface(unit.path)}:
        scanned = scan(unlisted.content(path), modules=True)
        imported = [own.get(each.spelling, EXTERNAL_HEADER).path for each in scanned.directives if each.form == MODULE]
        if behind := tuple(sorted({*unlisted.project_files_behind(path), *filter(None, imported)})):
            found = Resolution(None, UNREAD_HEADER, behind, unlisted=path)
            yield from ((name, found) for name in scanned.declared_modules)


def resolve_module(files: ModuleFiles, name: str) -> Resolution:
    # A partition cannot come from outside its module.
    return files.get(name, Resolution(None, MISSING) if ":" in name else EXTERNAL_HEADER)
