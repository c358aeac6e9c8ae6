"""How to read sources, from the command line and the config together."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from typing import Any

from incguard.checks import rule_type
from incguard.errors import IncguardError, examples
from incguard.fs.snapshot import Snapshot
from incguard.fs.text import to_nfc
from incguard.graph.model import IncludeGraph, Notice, Reading
from incguard.link.sources import BuildFlags, SearchPath, SourceSettings, parse_macros
from incguard.policy.config import Config
from incguard.policy.options import listed
from incguard.session.request import Request


def source_settings(
    request: Request, config: Config, snapshot: Snapshot, root: str, then: Config | None = None
) -> SourceSettings:
    """The command line outranks a variant, which outranks the rest of the config.

    `then` is the config of an old revision. Its search path and its variants stand for today's. If it gave no search
    path then today's serves, since whoever first writes one down has not changed the build.
    """
    variants = {**config.variants, **(then.variants if then else {})}
    given_folders = [os.path.abspath(folder) for folder in request.include_dirs]
    given = BuildFlags(_search_path(given_folders, snapshot, root), parse_macros(request.defines, request.undefines))
    entries = (then and then.setting("include-dirs")) or config.setting("include-dirs") or ()
    configured_search = _search_path(entries, snapshot, root)
    configured = BuildFlags(configured_search._replace(ignores_case=config.setting("ignore-case")))

    def flags_of(variant: str | None) -> BuildFlags:
        table = variants[variant] if variant else {}
        search = _search_path(table.get("include-dirs", ()), snapshot, root)
        macros = parse_macros(table.get("define", ()), table.get("undefine", ()))
        chosen = given.over(BuildFlags(search, macros))
        general = tuple(folder for folder in configured.search.folders if folder not in chosen.search.folders)
        return chosen.over(configured)._replace(general_folders=general)

    flags: dict[str | None, BuildFlags] = {None: flags_of(request.variant)}
    if not request.variant:
        for variant in _variants_of_rules(config):
            flags[variant] = flags_of(variant)
    return SourceSettings(
        flags=flags,
        is_excluded=config.exclude.accepts if config.exclude else None,
        is_generated=config.generated.accepts if config.generated else None,
        endings=_non_empty(config, "endings", str.lower),
        harmless_flags=_non_empty(config, "harmless-flags", str),
        marks_repeats=request.keeps_graph or any(rule_type(rule.type).judges_repeats for rule in config.rules),
    )


def missing_search_folders(settings: SourceSettings, snapshot: Snapshot, root: str) -> list[str]:
    """Raises IncguardError if all are missing, since hardly an include would then be resolved."""
    folders: set[str] = set()
    for flags in settings.flags.values():
        folders.update(flags.search.folders)
        folders.update(folder for _, folder in flags.search.prefixes)
    missing = {folder for folder in folders if not snapshot.is_folder(os.path.join(root, folder))}
    # A build folder need not exist yet.
    missing -= snapshot.ignored(root, [folder for folder in missing if not os.path.isabs(folder)])
    if missing and missing == folders and not settings.flags[None].search.inferred:
        raise IncguardError(f"no folder of the search path exists: {examples(sorted(missing))}")
    return sorted(missing)


def _non_empty(config: Config, name: str, normalize: Callable[[str], str]) -> tuple[str, ...]:
    texts = listed(config.setting(name))
    if "" in texts:
        raise config.setting_error(name, f"'{name}' has an empty entry, which would match everything.")
    return tuple(map(normalize, texts))


def _variants_of_rules(config: Config) -> list[str]:
    variants: set[str] = set()
    for rule in config.rules:
        if rule.severity != "off":
            variants.update(rule.variants)
    return sorted(variants)


def _search_path(entries: Sequence[Any], snapshot: Snapshot, root: str) -> SearchPath:
    """An entry is a folder, or a table with a prefix and its folder."""
    folders = []
    prefixes = []
    for entry in entries:
        if isinstance(entry, str):
            folders.append(_search_folder(entry, snapshot, root))
        else:
            prefix = entry["prefix"].strip("/") + "/"
            prefixes.append((prefix, _search_folder(entry["dir"], snapshot, root)))
    return SearchPath(folders=tuple(folders), prefixes=tuple(prefixes), inferred=not folders)


def _search_folder(name: str, snapshot: Snapshot, root: str) -> str:
    real = snapshot.real_path(os.path.join(root, name.replace("\\", "/")))
    inside = snapshot.relative(real, root)
    if inside == "":
        return ""
    folder = inside or to_nfc(real).replace(os.sep, "/")
    return folder.rstrip("/") + "/"


# The options that shape a graph while it is read: -I, -D, -U and --variant.

# The values of `Provenance.readings` for inputs that show #if branches. The options can affect only these.
_READINGS_WITH_CONDITIONS = {*Reading.ALL, "Doxygen listings", "Doxygen XML"}
_MACROS_IGNORED = Notice("macros-ignored", "-D, -U and --variant have no effect on this kind of input.")


def with_request(graph: IncludeGraph, request: Request) -> IncludeGraph:
    """The graph, with a record of the options that it was read under."""
    if request.include_dirs:
        graph = graph.with_provenance(include_dirs=_absolute_folders(request))
    if not request.is_narrowed:
        return graph
    graph = graph.with_completeness(narrowed=True)
    graph = graph.with_provenance(
        defines=list(request.defines), undefines=list(request.undefines), variant=request.variant
    )
    if _has_conditions(graph) or graph.own_variant(request.variant) is not None:
        return graph
    return graph.with_more_notices([_MACROS_IGNORED])


def refuse_other_options(graph: IncludeGraph, request: Request) -> None:
    """For a graph that was read earlier. To ignore an option that it was not read under could pass a violation."""
    if not _has_conditions(graph):
        return
    read_under = graph.provenance
    differing = []
    if request.include_dirs and _absolute_folders(request) != read_under.include_dirs:
        differing.append("include_dirs")
    if request.defines and parse_macros(request.defines) != parse_macros(read_under.defines):
        differing.append("define")
    if request.undefines and set(request.undefines) != set(read_under.undefines):
        differing.append("undefine")
    if request.variant and request.variant != read_under.variant and graph.own_variant(request.variant) is None:
        differing.append("variant")
    if differing:
        options = " and ".join(differing)
        raise IncguardError(f"the graph was not loaded with this {options}. Pass the same to load(), or check paths.")


def _has_conditions(graph: IncludeGraph) -> bool:
    return not _READINGS_WITH_CONDITIONS.isdisjoint(graph.provenance.readings)


def _absolute_folders(request: Request) -> list[str]:
    return [os.path.abspath(folder) for folder in request.include_dirs]
