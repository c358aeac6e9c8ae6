"""A project as one run sees it: its config, its root, and how to read its inputs."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

from incguard.checks import rule_type
from incguard.engine.check_run import Scope
from incguard.errors import IncguardError, did_you_mean, examples
from incguard.fs import git
from incguard.fs.cache import open_cache
from incguard.fs.listing import list_tree
from incguard.fs.snapshot import Snapshot
from incguard.fs.text import to_nfc
from incguard.fs.tree import Tree
from incguard.fs.workers import Workers
from incguard.graph.model import IncludeGraph, Notice
from incguard.graph.names import SOURCE_ENDINGS
from incguard.link.settings import BuildFlags, SearchPath, SourceSettings, parse_macros
from incguard.policy.config import Config
from incguard.policy.config_files import CONFIG_NAMES, configs_among, find_config, open_document, open_pack
from incguard.policy.document import Document
from incguard.policy.options import listed
from incguard.policy.patterns import PatternError
from incguard.readers.discovery import Found, InputName, find_inputs, holds_sources
from incguard.readers.doxygen.folders import home_of
from incguard.readers.inputs import ReadContext
from incguard.readers.release_names import common_folder, release_folder
from incguard.readers.releases import Release, read_releases
from incguard.session.input_patterns import expand_inputs, shown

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
    inputs_are_staged: bool = False  # they are a hook's files, and stand for their releases


class Project:
    def __init__(self, request: Request) -> None:
        self.request = request
        found = None if request.config else find_config(os.getcwd())
        if request.config:
            document = open_document(request.config)
        else:
            document = Document(found, shown(found)) if found else open_pack("recommended")
        self.has_no_config = not request.config and not found
        self.config = Config(document, lambda name: rule_type(name).options)
        if request.source_root and not os.path.isdir(request.source_root):
            raise IncguardError(f"{request.source_root}: --source-root is not a folder")
        chosen = request.source_root or self.config.root
        self.root_is_chosen = bool(chosen)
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

    @cached_property
    def context(self) -> ReadContext:
        return ReadContext(
            root=self.root,
            snapshot=Snapshot(),
            list_tree=lambda: self.tree,
            settings=self._settings,
            workers=self.request.workers,
            cache=self.cache,
            root_is_chosen=self.root_is_chosen,
        )

    @property
    def configured_inputs(self) -> list[str]:
        return listed(self.config.setting("inputs"))

    def own_input_names(self, context: ReadContext) -> list[InputName]:
        """What is read when the command line names nothing."""
        if not self.configured_inputs:
            return [InputName(shown(self.root))]
        try:
            return expand_inputs(self.configured_inputs, context)
        except PatternError as error:
            raise self.config.setting_error("inputs", str(error)) from None

    def input_names(self, context: ReadContext) -> list[InputName]:
        return [InputName(name) for name in self.request.inputs] or self.own_input_names(context)

    @cached_property
    def inputs(self) -> Found:
        """Every command takes its inputs from here, so that all agree."""
        return find_inputs(self.input_names(self.context), self.context)

    @cached_property
    def reads_own_inputs(self) -> bool:
        """Whether the command line names nothing, or all that would be read without it."""
        if not self.request.inputs:
            return True
        real_path = self.context.snapshot.real_path
        named = set(map(real_path, self.request.inputs))
        own = self.own_input_names(self.context._replace(may_be_empty=True))
        return bool(own) and all(real_path(name.path) in named for name in own)

    def read_releases(self) -> list[Release]:
        releases = self.read(self.inputs, self.context)
        if self.configured_inputs and self.reads_own_inputs:
            return [release.as_whole_project() for release in releases]
        return releases

    def read_graph(self) -> IncludeGraph:
        return only_graph(self.read_releases())

    def release_of(self, graph: IncludeGraph) -> Release:
        """For a graph that was read earlier, and which need not be of the project's own inputs."""
        self.reads_own_inputs = False
        if not graph.provenance.documents:
            return Release(None, graph)
        homes = {home_of(document) for document in graph.provenance.documents}
        folders = [release_folder(self.context.snapshot, self.root, home) for home in homes]
        return Release(common_folder(folders), graph)

    def read(self, inputs: Found, context: ReadContext) -> list[Release]:
        releases = read_releases(inputs, context)
        return [release._replace(graph=self._marked_as_narrowed(release.graph)) for release in releases]

    def _marked_as_narrowed(self, graph: IncludeGraph) -> IncludeGraph:
        request = self.request
        if not self.is_narrowed:
            return graph
        graph = graph.with_completeness(narrowed=True)
        graph = graph.with_provenance(defines=request.defines, undefines=request.undefines, variant=request.variant)
        has_conditions = not _READINGS_WITH_CONDITIONS.isdisjoint(graph.provenance.readings)
        has_variant = graph.own_variant(request.variant) is not None
        if has_conditions or has_variant:
            return graph
        notice = Notice("macros-ignored", "-D, -U and --variant have no effect on this kind of input.")
        return graph.with_more_notices([notice])

    def refuse_hidden_configs(self) -> None:
        """With no config, a hook at the top of a monorepo would apply the wrong rules and pass."""
        if not self.has_no_config:
            return
        listing_is_cheap = "tree" in vars(self) or git.top_level(self.root)
        if hidden := configs_among(self.root, self.tree.stamps if listing_is_cheap else _configs_nearby(self.root)):
            hidden = [shown(os.path.join(self.root, path)) for path in hidden]
            raise IncguardError(
                f"there is no config here, but there is {examples(hidden)}. "
                f"Pass --config {hidden[0]}, or --config recommended to go without."
            )

    @cached_property
    def _settings(self) -> SourceSettings:
        request, config = self.request, self.config
        given = self._search_path([os.path.abspath(folder) for folder in request.include_dirs])
        base = BuildFlags(self._search_path(config.setting("include-dirs") or ()))
        flags = BuildFlags(given, parse_macros(request.defines, request.undefines))

        def configuration(name: str | None) -> BuildFlags:
            table = config.variants[name] if name else {}
            macros = parse_macros(table.get("define", ()), table.get("undefine", ()))
            return flags.over(BuildFlags(self._search_path(table.get("include-dirs", ())), macros).over(base))

        needed = (
            []
            if request.variant
            else [name for rule in config.rules if rule.severity != "off" for name in rule.variants]
        )
        configurations: dict[str | None, BuildFlags] = {None: configuration(request.variant)}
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
            return "" if inside == "" else f"{to_nfc(inside or full).replace(os.sep, '/').rstrip('/')}/"

        folders = tuple(folder(entry) for entry in entries if isinstance(entry, str))
        prefixes = tuple(
            (f"{entry['prefix'].strip('/')}/", folder(entry["dir"])) for entry in entries if isinstance(entry, dict)
        )
        return SearchPath(folders, (), prefixes, inferred=not folders)


def only_graph(releases: Sequence[Release]) -> IncludeGraph:
    """For the commands that answer questions about one graph."""
    if len(releases) > 1:
        folders = [f"{release.folder}/" for release in reversed(releases)]
        raise IncguardError(
            f"there are {len(releases)} releases side by side ({examples(folders, 5)}), and no graph joins them. "
            f"Name one as the input, such as {folders[0]}"
        )
    return releases[0].graph


def _default_root(inputs: Sequence[str]) -> str:
    """The git top level or the working folder, unless the sources that were named lie elsewhere."""
    root = os.path.realpath(git.top_level(os.getcwd()) or os.getcwd())
    outside = [os.path.realpath(name) for name in inputs if name != "-" and Tree(root).relative(name) is None]
    folders = [os.path.dirname(path) for path in outside if path.endswith(SOURCE_ENDINGS) and os.path.isfile(path)]
    folders += [path for path in outside if holds_sources(Snapshot(), path)]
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
