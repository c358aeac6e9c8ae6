"""One project that has a file open in the editor, with its latest result."""

from __future__ import annotations

import re
from collections.abc import Mapping

from incguard.checks import rule_type
from incguard.cpp.guards import guard_of
from incguard.cpp.outline import read_outline
from incguard.cpp.scan import scan
from incguard.declared.pragmas import read_pragmas
from incguard.engine.result import Result
from incguard.errors import IncguardError
from incguard.graph.endings import is_source
from incguard.link.repeats import header_from
from incguard.readers.cmake.folders import REPLY_FOLDER
from incguard.readers.inputs import Kind
from incguard.server.watching import DiskState, WatchedDisk, git_files, times_of
from incguard.session.project import Project
from incguard.session.request import CheckOptions, Request
from incguard.session.session import Session


class OpenProject:
    """`errors` say why there is no `result`, or why it is by the last good config."""

    def __init__(self, request: Request, options: CheckOptions) -> None:
        self.request = request
        self.result: Result | None = None
        self.project: Project | None = None  # that of the result
        self.errors: list[str] = []
        self.checks = 0  # how many have been run
        self.disk_state: DiskState | None = None
        self._options = options._replace(explains_limits=False, is_for_editor=True)
        self._disk = WatchedDisk(request.workers.jobs)
        self._session = Session(request, self._disk)
        self._buffers: Mapping[str, bytes] = {}
        self._good_config: dict[str, bytes] = {}
        self._is_current = False
        self._has_skipped_edits = False

    def refresh(self) -> None:
        self._disk = WatchedDisk(self.request.workers.jobs)
        self._session.refresh(self._disk)
        self._is_current = False
        self.disk_state = None

    def update(self, buffers: Mapping[str, bytes], exactly: bool = False) -> None:
        """With `exactly`, the result's fixes are for these very buffers."""
        for path in buffers.keys() | self._buffers.keys():
            if buffers.get(path) != self._buffers.get(path):
                self._has_skipped_edits = True
                self._is_current = self._is_current and self._changes_nothing(path, buffers.get(path))
        self._buffers = buffers
        if not self._is_current or (exactly and self._has_skipped_edits):
            self._check()
            self._is_current = True
            self._has_skipped_edits = False

    def _changes_nothing(self, path: str, content: bytes | None) -> bool:
        """Of a file that is opened or closed, the check may have seen something else than what is saved now."""
        old = self._buffers.get(path)
        if self.project is None or old is None or content is None or not is_source(path):
            return False
        reads_text = any(rule_type(rule.type).reads_text for rule in self.project.config.rules)
        return essence_of(old, reads_text) == essence_of(content, reads_text)

    def _check(self) -> None:
        self.checks += 1
        self.errors = []
        self.result = self.project = None
        times = times_of([*self._good_config, self.request.config or ""])
        root = None
        try:
            project = self._open_project()
            root = project.root
            times |= times_of(self._watched_files(project))
            times |= times_of(_input_files(project))
            self.result = self._session.check(self._options)
            self.project = project
            self.errors += self.result.failures
        except IncguardError as error:
            self.errors.append(str(error))
        if self.disk_state is None:
            self.disk_state = DiskState(self._disk, root, times)
        # What follows is mostly of unsaved buffers, which no other run will meet.
        self._session.stop_writing_cache()

    def _open_project(self) -> Project:
        self._session.set_buffers(self._buffers)
        try:
            project = self._session.project
        except IncguardError as error:
            if not self._good_config:
                raise
            self.errors.append(f"{error}\nUntil this is mended, the last good config is used.")
            self._session.set_buffers({**self._buffers, **self._good_config})
            return self._session.project
        own = [document for document in project.config.documents if not document.is_pack]
        self._good_config = {document.path: document.text.encode() for document in own}
        return project

    def _watched_files(self, project: Project) -> list[str]:
        baseline = project.baseline_path(self._options.baseline)
        return [*self._good_config, baseline, *git_files(project.snapshot, project.root)]


def _input_files(project: Project) -> list[str]:
    """A build folder is not in the project's listing."""
    inputs = [each for each in project.inputs.inputs if each.kind != Kind.SOURCES]
    return [f"{each.path}/{REPLY_FOLDER}" if each.kind == Kind.CMAKE_BUILD else each.path for each in inputs]


# All that a check can learn from a source. Most keystrokes leave it the same, and then no check is run.


def essence_of(content: bytes, reads_text: bool) -> object:
    """`reads_text` is for rules that look at more than directives."""
    # A build may set any of these.
    defined = frozenset(re.findall(r"(?:define|undef)\W+(\w+)", content.decode(errors="replace")))
    scanned = scan(content, defined, modules=True)
    outline = read_outline(content)
    # Whether a repeat is a finding depends on its header's guard, and on code between the includes.
    among_includes = outline.between(min(scanned.lines, default=0), max(scanned.lines, default=0))
    of_includes = (
        scanned._replace(line_count=None),
        header_from(outline),
        [statement.keyword for statement in among_includes],
    )
    if not reads_text:
        return of_includes
    return of_includes, guard_of(outline), read_pragmas(content), scanned.line_count
