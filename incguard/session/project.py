"""A project as one run sees it: its config, its root, and how to read its inputs."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from incguard.checks import rule_type
from incguard.errors import IncguardError, did_you_mean, examples
from incguard.files import git
from incguard.files.cache import open_cache
from incguard.files.listing import list_tree
from incguard.files.text import composed
from incguard.files.tree import Tree
from incguard.files.workers import Workers
from incguard.graph.model import IncludeGraph, Notice
from incguard.graph.names import SOURCE_ENDINGS
from incguard.policy.config import Config
from incguard.policy.document import CONFIG_NAMES, Document, configs_among, find_config, open_document, open_pack
from incguard.policy.options import listed
from incguard.readers.folders import inspect_folder
from incguard.readers.inputs import Inputs, Surroundings
from incguard.readers.source.settings import Configuration, SearchPath, SourceSettings, parse_macros
from incguard.verdict.judge import Scope

_READINGS_WITH_CONDITIONS = {"sources", "compile database", "Doxygen listings", "Doxygen XML"}


class Request(NamedTuple):
    """The options that all commands share. Paths are relative to the working folder."""

    inputs: Sequence[str] = ()
    config: str | None = None
    source_root: str | None = None
    include_dirs: Sequence[str] = ()
    defines: Sequence[str] = ()
    undefines: Sequence[str] = ()
    variant: str | None = None
    cache: bool = True
    workers: Workers = Workers()


class Project:
    def __init__(self, request: Request) -> None:
        self.request = request
        found = None if request.config else find_config(os.getcwd())
        if request.config:
            document = open_document(request.config)
        else:
            document = Document(found, _shown(found)) if found else open_pack("recommended")
        self._has_no_config = not request.config and not found
        self.config = Config(document, lambda name: rule_type(name).options)
        if request.source_root and not os.path.isdir(request.source_root):
            raise IncguardError(f"{request.source_root}: --source-root is not a folder")
        chosen = request.source_root or self.config.root
        self._root_is_chosen = bool(chosen)
        self.root = os.path.realpath(chosen or _default_root(request.inputs))
        if request.variant and request.variant not in self.config.variants:
            hint = did_you_mean(request.variant, self.config.variants)
            raise IncguardError(f"{document.name}: there is no variant '{request.variant}'.{hint}")
        self.cache = open_cache(self.root) if request.cache else None

    @cached_property
    def tree(self) -> Tree:
        return list_tree(self.root, SOURCE_ENDINGS, self.cache)

    @property
    def is_narrowed(self) -> bool:
        return bool(self.request.defines or self.request.undefines or self.request.variant)

    def scope(self, rule_ids: Sequence[str] = ()) -> Scope:
        return Scope(self.config, self.root, rule_ids, self.request.variant, self.missing_folders)

    @cached_property
    def missing_folders(self) -> list[str]:
        """The folders of the search path that do not exist."""
        searches = [configuration.search for configuration in self._settings.configurations.values()]
        folders = {
            folder for search in searches for folder in (*search.folders, *(place for _, place in search.prefixes))
        }
        missing = {folder for folder in folders if not os.path.isdir(os.path.join(self.root, folder))}
        # A build folder need not exist yet.
        missing -= git.ignored(self.root, {folder for folder in missing if not os.path.isabs(folder)})
        if missing and missing == folders and not searches[0].inferred:
            raise IncguardError(f"no folder of the search path exists: {examples(sorted(missing))}")
        return sorted(missing)

    def input_names(self) -> list[str]:
        configured = [
            _shown(os.path.join(self.root, name.replace("\\", "/"))) for name in listed(self.config.setting("inputs"))
        ]
        return list(self.request.inputs) or configured or [_shown(self.root)]

    def new_inputs(self, tree: Tree | None = None) -> Inputs:
        lister: Callable[[], Tree] = lambda: tree or self.tree  # noqa: E731
        return Inputs(
            Surroundings(self.root, lister, self._settings, self.request.workers, self.cache, self._root_is_chosen)
        )

    def open_inputs(self) -> Inputs:
        inputs = self.new_inputs()
        for name in self.input_names():
            inputs.add(name)
        return inputs

    def read(self, inputs: Inputs | None = None) -> IncludeGraph:
        graph = (inputs or self.open_inputs()).read()
        configured = {os.path.realpath(os.path.join(self.root, name)) for name in listed(self.config.setting("inputs"))}
        graph.narrowed |= self.is_narrowed
        if configured and not (inputs and inputs.is_selection):
            graph.whole |= configured <= set(map(os.path.realpath, self.input_names()))
        if (
            self.is_narrowed
            and _READINGS_WITH_CONDITIONS.isdisjoint(graph.readings)
            and self.request.variant not in set(graph.contexts.values()) - {None}
        ):
            graph.notices.append(Notice("macros-ignored", "-D, -U and --variant have no effect on this kind of input."))
        return graph

    def refuse_hidden_configs(self) -> None:
        """With no config, a hook at the top of a monorepo would apply the wrong rules and pass."""
        if not self._has_no_config:
            return
        listing_is_cheap = "tree" in vars(self) or git.top_level(self.root)
        if hidden := configs_among(self.root, self.tree.stamps if listing_is_cheap else _configs_nearby(self.root)):
            hidden = [_shown(os.path.join(self.root, path)) for path in hidden]
            raise IncguardError(
                f"there is no config here, but there is {examples(hidden)}. "
                f"Pass --config {hidden[0]}, or --config recommended to go without."
            )

    @cached_property
    def _settings(self) -> SourceSettings:
        request, config = self.request, self.config
        given = self._search_path([os.path.abspath(folder) for folder in request.include_dirs])
        base = Configuration(self._search_path(config.setting("include-dirs") or ()))
        flags = Configuration(given, parse_macros(request.defines, request.undefines))

        def configuration(name: str | None) -> Configuration:
            table = config.variants[name] if name else {}
            macros = parse_macros(table.get("define", ()), table.get("undefine", ()))
            return flags.over(Configuration(self._search_path(table.get("include-dirs", ())), macros).over(base))

        needed = (
            []
            if request.variant
            else [name for rule in config.rules if rule.severity != "off" for name in rule.variants]
        )
        configurations: dict[str | None, Configuration] = {None: configuration(request.variant)}
        configurations.update({name: configuration(name) for name in sorted(set(needed))})
        return SourceSettings(
            configurations,
            config.exclude.accepts if config.exclude else None,
            config.generated.accepts if config.generated else None,
            filters=repr((config.setting("exclude"), config.setting("generated"), config.groups)),
        )

    def _search_path(self, entries: Sequence[Any]) -> SearchPath:
        def folder(name: str) -> str:
            full = os.path.realpath(os.path.join(self.root, name.replace("\\", "/")))
            inside = Tree(self.root).relative(full)
            return "" if inside == "" else f"{composed(inside or full).replace(os.sep, '/').rstrip('/')}/"

        folders = tuple(folder(entry) for entry in entries if isinstance(entry, str))
        prefixes = tuple(
            (f"{entry['prefix'].strip('/')}/", folder(entry["dir"])) for entry in entries if isinstance(entry, dict)
        )
        return SearchPath(folders, (), prefixes, inferred=not folders)


def _shown(path: str) -> str:
    try:
        relative = os.path.relpath(path)
    except ValueError:  # another drive
        return path
    return relative if relative.count("..") < 4 else path


def _default_root(inputs: Sequence[str]) -> str:
    """The git top level or the working folder, unless the sources that were named lie elsewhere."""
    root = os.path.realpath(git.top_level(os.getcwd()) or os.getcwd())
    outside = [os.path.realpath(name) for name in inputs if name != "-" and Tree(root).relative(name) is None]
    folders = [os.path.dirname(path) for path in outside if path.endswith(SOURCE_ENDINGS) and os.path.isfile(path)]
    folders += [
        path
        for path in outside
        if os.path.isdir(path) and os.access(path, os.R_OK) and inspect_folder(path, False).is_sources
    ]
    if not folders:
        return root
    common = os.path.commonpath(folders)
    return git.top_level(common) or common


def _configs_nearby(root: str) -> list[str]:
    """Two levels down, for a run that has no other reason to list the working folder."""
    found: list[str] = []
    for folder, subfolders, names in os.walk(root):
        place = os.path.relpath(folder, root)
        if place.count(os.sep):
            subfolders.clear()
        found += [os.path.join(place, name) for name in names if name in CONFIG_NAMES]
    return found
