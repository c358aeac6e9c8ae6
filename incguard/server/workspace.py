"""The projects of an editor's open files. Each file goes by its nearest config. Paths are real ones."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from incguard.cost.compiler import Compiler
from incguard.engine.result import Result
from incguard.errors import IncguardError
from incguard.fs.disk import DiskSnapshot
from incguard.fs.snapshot import path_below
from incguard.graph.endings import is_source
from incguard.policy.config import CONFIG_NAMES, find_config
from incguard.server.hover import hover_text
from incguard.server.marks import Action, Mark, actions_for, findings_on, marks_of, own_path
from incguard.server.open_project import OpenProject
from incguard.session.project import Project
from incguard.session.request import CheckOptions, Request


class Buffer(NamedTuple):
    content: bytes
    opened_as: str  # a full path, which may go through links


class _Home(NamedTuple):
    config: str
    root: str | None  # unless the config says

    @property
    def folder(self) -> str:
        return os.path.dirname(self.config) or self.root or ""


class _Checked(NamedTuple):
    project: Project
    result: Result
    path: str  # of one file, as the graph has it


class Workspace:
    """Only `changed_projects` may be called from a second thread."""

    def __init__(self, request: Request, options: CheckOptions, compiler: Compiler) -> None:
        self.folders: Sequence[str] = ()  # in these, a file with no config gets the pack `recommended`
        self.has_new_results = False  # in the last `check`
        self._request = request
        self._options = options
        self._compiler = compiler
        self._projects: dict[_Home, OpenProject] = {}
        self._homes: dict[str, _Home | None] = {}  # by folder
        self._buffers: Mapping[str, bytes] = {}
        self._opened_as: Mapping[str, str] = {}
        self._marks: dict[str, list[Mark]] = {}
        self._marks_are_for: object = None

    def set_buffers(self, buffers: Mapping[str, Buffer]) -> None:
        self._buffers = {path: buffer.content for path, buffer in buffers.items()}
        self._opened_as = {path: buffer.opened_as for path, buffer in buffers.items()}
        # One that no open file belongs to is kept, since to load it again takes long.
        projects = {home: each for home, each in self._projects.items() if self._is_still_in_force(home)}
        for path in buffers:
            home = self._home_of_file(path)
            if home and home not in projects:
                projects[home] = OpenProject(
                    self._request._replace(config=home.config, source_root=home.root), self._options
                )
        self._projects = projects

    def has_project_to_load(self) -> bool:
        return any(not project.checks for project in self._projects.values())

    def check(self) -> dict[str, list[Mark]]:
        """All that is to be shown, by path. If it `has_new_results`, only the open files' marks are up to date."""
        for project in self._projects.values():
            project.update(self._buffers)
        state = (self._opened_as, {project: project.checks for project in self._projects.values()})
        self.has_new_results = state != self._marks_are_for
        if self.has_new_results:
            self._marks_are_for = state
            found = self._find_marks(only_open=True)
            self._marks = self._marks | {path: found.get(path, []) for path in self._buffers}
        return self._marks

    def all_marks(self) -> dict[str, list[Mark]]:
        """For the last `check`."""
        self._marks = self._find_marks(only_open=False)
        return self._marks

    def hover_text(self, path: str, line: int) -> str | None:
        # The advice depends on every name in the buffers, and a check only on their directives.
        checked = self._checked(path, exactly=True)
        return checked and hover_text(checked.project, checked.result.graph, checked.path, line, self._compiler)

    def actions(self, path: str, lines: range) -> list[Action]:
        checked = self._checked(path)
        if checked and any(finding.fix for finding in findings_on(checked.result, checked.path, lines)):
            checked = self._checked(path, exactly=True)
        if checked is None or path not in self._buffers:
            return []
        return actions_for(findings_on(checked.result, checked.path, lines), self._buffers[path])

    def changed_projects(self, is_urgent: bool) -> list[OpenProject] | None:
        """Those whose files have changed on the disk. None if there are none, and no config has come or gone."""
        states = {project: project.disk_state for project in self._projects.values()}
        changed = [project for project, state in states.items() if state and state.has_changed(is_urgent)]
        folders = {os.path.dirname(path) for paths in self._opened_as.items() for path in paths}
        if changed or any(self._find_home(folder) != self._homes.get(folder) for folder in folders):
            return changed
        return None

    def refresh(self, projects: Sequence[OpenProject]) -> None:
        self._homes = {}
        self._marks_are_for = None
        for project in projects:
            project.refresh()

    def leave(self, folders: Collection[str]) -> None:
        """For folders that are no longer in the workspace. An open file there loads its project again."""
        real_folders = list(map(DiskSnapshot().real_path, folders))
        self._projects = {
            home: project
            for home, project in self._projects.items()
            if all(path_below(home.folder, folder) is None for folder in real_folders)
        }
        self.refresh([])

    def _checked(self, path: str, exactly: bool = False) -> _Checked | None:
        opened = self._project_of(path)
        if opened is None:
            return None
        opened.update(self._buffers, exactly)
        if opened.project and opened.result and (own := own_path(opened.project, path)):
            return _Checked(opened.project, opened.result, own)
        return None

    def _find_marks(self, only_open: bool) -> dict[str, list[Mark]]:
        marks: dict[str, list[Mark]] = {}
        for home, project in self._projects.items():
            for path, of_file in marks_of(project, self._buffers, only_open).items():
                # A config may have its sources, or another config that it extends, outside its own folder.
                is_anothers = is_source(path) and self._home_of_file(path) not in (home, None)
                if of_file and not is_anothers:
                    marks.setdefault(path, []).extend(of_file)
        return marks

    def _project_of(self, path: str) -> OpenProject | None:
        home = self._home_of_file(path)
        return self._projects.get(home) if home else None

    def _is_still_in_force(self, home: _Home) -> bool:
        if self._request.config:
            return True
        return self._home_of(home.folder) == home

    def _home_of_file(self, path: str) -> _Home | None:
        """What a link brings into a project from outside is that project's, as it is for `check`."""
        real_home = self._home_of(os.path.dirname(path))
        named_home = self._home_of(os.path.dirname(self._opened_as.get(path, path)))
        if named_home and path_below(path, named_home.folder) is None:
            return named_home
        return real_home

    def _home_of(self, folder: str) -> _Home | None:
        if folder not in self._homes:
            self._homes[folder] = self._find_home(folder)
        return self._homes[folder]

    def _find_home(self, folder: str) -> _Home | None:
        """None for a file of no project, such as a system header."""
        if self._request.config:
            return _Home(self._request.config, self._request.source_root)
        disk = DiskSnapshot()
        try:
            config = find_config(disk, folder)
        except IncguardError as error:
            # A pyproject.toml that cannot be parsed may be the config. The error starts with its path.
            named = re.match(rf".*?(?:{'|'.join(CONFIG_NAMES)})", str(error))
            config = named[0] if named else None
        if config:
            config_folder, name = os.path.split(config)
            return _Home(os.path.join(disk.real_path(config_folder), name), self._request.source_root)
        for top in self.folders:
            real_top = disk.real_path(top)
            if path_below(folder, top) is not None or path_below(folder, real_top) is not None:
                return _Home("recommended", real_top)
        return None
