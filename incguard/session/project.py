"""A project as one snapshot shows it: its config, its root, and how to read its inputs."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from incguard.checks import rule_type
from incguard.declared.project_files import ProjectFiles
from incguard.engine.check_run import Scope
from incguard.errors import IncguardError, did_you_mean, examples
from incguard.fs.cache import Cache
from incguard.fs.paths import shown_path
from incguard.fs.snapshot import Snapshot, Tree
from incguard.graph.endings import is_source
from incguard.graph.model import IncludeGraph
from incguard.graph.release import Release
from incguard.policy.config import (
    CONFIG_NAMES,
    Config,
    configs_among,
    find_config,
    open_document,
    open_pack,
    read_document,
)
from incguard.policy.document import Document
from incguard.policy.options import listed
from incguard.policy.patterns import PatternError
from incguard.readers.discovery import Found, InputName, find_inputs, holds_sources
from incguard.readers.inputs import Input, Kind, ReadContext
from incguard.readers.releases import read_releases
from incguard.session.input_patterns import expand_inputs
from incguard.session.request import Request
from incguard.session.source_settings import missing_search_folders, source_settings, with_request


class Project:
    """A Session makes one, and another after each change. `cache_for` gives the cache for a root."""

    def __init__(self, request: Request, snapshot: Snapshot, cache_for: Callable[[str], Cache]) -> None:
        self.request = request
        self.snapshot = snapshot
        self._cache_for = cache_for
        self._tree: Tree | None = None

        document = locate_config(snapshot, request.config)
        self.has_no_config = document is None
        self.config = Config(document or open_pack("recommended"), lambda name: rule_type(name).options, snapshot)

        if request.source_root and not snapshot.is_folder(request.source_root):
            raise IncguardError(f"{request.source_root}: --source-root is not a folder")
        chosen_root = request.source_root or self.config.root
        self._root_is_chosen = bool(chosen_root)
        self.root = snapshot.real_path(chosen_root or default_root(snapshot, request.inputs))

        if request.variant and request.variant not in self.config.variants:
            hint = did_you_mean(request.variant, self.config.variants)
            raise IncguardError(f"{self.config.document.name}: there is no variant '{request.variant}'.{hint}")

    def for_request(self, request: Request) -> Project:
        return Project(request, self.snapshot, self._cache_for)

    def in_snapshot(self, snapshot: Snapshot) -> Project:
        return Project(self.request, snapshot, self._cache_for)

    @property
    def tree(self) -> Tree:
        """It is listed at the first use, since a run on docs may have no need to."""
        if self._tree is None:
            self._tree = Tree(self.snapshot, self.root)
        return self._tree

    def full_path(self, path: str) -> str:
        """Of a file of the graph."""
        if self._tree is None:
            return f"{self.root}/{path}"
        return self._tree.full_path(path)

    @cached_property
    def context(self) -> ReadContext:
        return ReadContext(
            root=self.root,
            snapshot=self.snapshot,
            build_files=self.snapshot,
            list_tree=lambda: self.tree,
            settings=source_settings(self.request, self.config, self.snapshot, self.root),
            workers=self.request.workers,
            cache=self._cache_for(self.root),
            root_is_chosen=self._root_is_chosen,
        )

    def baseline_path(self, given: str | None) -> str:
        configured = self.config.setting("baseline").replace("\\", "/")
        return os.path.abspath(given or os.path.join(self.root, configured))

    def scope(self, rule_ids: Sequence[str] = ()) -> Scope:
        return Scope(self.config, self.root, rule_ids, self.request.variant, self._missing_folders, files=self.files)

    @property
    def files(self) -> ProjectFiles:
        return ProjectFiles(lambda: self.tree, self.snapshot, self.request.workers, self.context.cache)

    @cached_property
    def _missing_folders(self) -> list[str]:
        return missing_search_folders(self.context.settings, self.snapshot, self.root)

    @property
    def configured_inputs(self) -> list[str]:
        return listed(self.config.setting("inputs"))

    def own_input_names(self, context: ReadContext) -> list[InputName]:
        """What is read when the command line names nothing."""
        if not self.configured_inputs:
            return [InputName(shown_path(self.root))]
        try:
            return expand_inputs(self.configured_inputs, context)
        except PatternError as error:
            raise self.config.setting_error("inputs", str(error)) from None

    def input_names(self, context: ReadContext) -> list[InputName]:
        if self.request.inputs:
            return [InputName(name) for name in self.request.inputs]
        return self.own_input_names(context)

    @cached_property
    def inputs(self) -> Found:
        """Every command takes its inputs from here, so that all agree."""
        found = find_inputs(self.input_names(self.context), self.context)
        self.snapshot.rely_on(found.paths())
        if found.inputs and all(each.kind == Kind.SOURCES for each in found.inputs):
            found.inputs.extend(self._builds_of_rules())
        return found

    def _builds_of_rules(self) -> list[Input]:
        builds = []
        for rule in self.config.rules:
            build_input = rule_type(rule.type).build_input
            if build_input and rule.severity != "off":
                builds.append(build_input(self.files, rule.options))
        return list(dict.fromkeys(filter(None, builds)))

    @cached_property
    def reads_own_inputs(self) -> bool:
        """Whether the command line names nothing, or all that would be read without it."""
        if self.request.is_for_graph:
            return False
        if not self.request.inputs:
            return True
        named = set(map(self.snapshot.real_path, self.request.inputs))
        own = self.own_input_names(self.context._replace(may_be_empty=True))
        return bool(own) and all(self.snapshot.real_path(name.path) in named for name in own)

    def read_releases(self) -> list[Release]:
        releases = self.read(self.inputs, self.context)
        if self.configured_inputs and self.reads_own_inputs:
            return [release.as_whole_project() for release in releases]
        return releases

    def read(self, inputs: Found, context: ReadContext) -> list[Release]:
        context.snapshot.rely_on(inputs.paths())
        releases = read_releases(inputs, context)
        return [release._replace(graph=with_request(release.graph, self.request)) for release in releases]

    def refuse_hidden_configs(self) -> None:
        if not self.has_no_config:
            return
        listing_is_cheap = self._tree is not None or self.snapshot.repository_top(self.root) is not None
        if listing_is_cheap:
            refuse_configs_among(self.snapshot, self.root, self.tree.files)
        else:
            refuse_configs_among(self.snapshot, self.root, config_names_nearby(self.snapshot, self.root))


def only_graph(releases: Sequence[Release]) -> IncludeGraph:
    """For `diff` and the API, where a choice that the caller did not make would go unseen."""
    if len(releases) > 1:
        folders = [f"{release.folder}/" for release in reversed(releases)]
        raise IncguardError(
            f"there are {len(releases)} releases side by side ({examples(folders, 5)}), and no graph joins them. "
            f"Name one as the input, such as {folders[0]}"
        )
    return releases[0].graph


# Finding a project's config and its root.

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
