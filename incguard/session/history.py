"""A project as it was: at a git revision, or as another input shows it."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import closing
from functools import cache, partial

from incguard.engine.baseline.since import result_since
from incguard.engine.check_run import CheckRun, Scope
from incguard.engine.result import Result
from incguard.errors import IncguardError
from incguard.fs import git
from incguard.fs.revision import RevisionSnapshot, tree_at
from incguard.fs.text import to_nfc
from incguard.fs.tree import Tree
from incguard.fs.workers import Workers
from incguard.graph.builder import GraphBuilder
from incguard.graph.model import Notice
from incguard.graph.names import SOURCE_ENDINGS
from incguard.readers import table
from incguard.readers.discovery import Found, InputName, find_docs, find_inputs, holds_sources
from incguard.readers.inputs import Input, Kind, ReadContext
from incguard.readers.release_names import known_as, nearest_release
from incguard.readers.releases import Release, described_files
from incguard.session.input_patterns import shown
from incguard.session.project import Project


class Earlier:
    """What `--since` names. A name that is both a revision and an input means the revision."""

    def __init__(self, project: Project, since: str, today: Sequence[Release]) -> None:
        self._since = since
        self._renames: dict[str, str] = {}
        self._is_input = os.path.exists(since) and git.find_commit(project.root, since) is None
        if self._is_input:
            self._releases = read_input(project, since)
            failures = [failure for release in self._releases for failure in release.graph.completeness.failures]
            if failures:
                raise IncguardError("\n".join(failures))
            return
        revision = Revision(project, since)
        self._releases = revision.read(today)
        self._renames = revision.renames()

    def result_since(self, release: Release, judge: CheckRun, scope: Scope, soften_new_sources: bool) -> Result:
        old, notice = self._counterpart(release)
        result = result_since(judge, CheckRun(old.graph, scope), self._renames, soften_new_sources)
        return result._replace(notices=[*result.notices, notice]) if notice else result

    def _counterpart(self, release: Release) -> tuple[Release, Notice | None]:
        by_folder = {old.folder: old for old in self._releases if old.folder}
        if not release.folder or not by_folder or (self._is_input and len(by_folder) == 1):
            return self._releases[-1], None
        if same := known_as(release.folder, by_folder):
            return by_folder[same], None
        files = described_files(release.graph)
        related = [folder for folder, old in by_folder.items() if not files.isdisjoint(described_files(old.graph))]
        nearest = nearest_release(release.folder, related)
        if nearest is None:
            message = f"{self._since} has nothing like {release.folder}/, so all of its findings are new."
            return Release(None, GraphBuilder().finish()), Notice("nearest-release", message)
        message = f"{self._since} does not have {release.folder}/, so it was compared with {nearest}/ there."
        return by_folder[nearest], Notice("nearest-release", message)


def read_input(project: Project, name: str) -> list[Release]:
    """Another state of the project, such as a copy of its sources or the docs of another release."""
    request = project.request._replace(inputs=[name], inputs_are_staged=False)
    # Two copies of a source tree compare path by path only if each is its own root.
    if holds_sources(project.context.snapshot, name):
        request = request._replace(source_root=name)
    return Project(request).read_releases()


class Revision:
    def __init__(self, project: Project, name: str) -> None:
        self._project = project
        self._name = name
        self._commit = git.require_commit(project.root, name)
        self._list_tree = cache(partial(tree_at, project.tree, self._commit))

    def read(self, today: Sequence[Release] = ()) -> list[Release]:
        """The project's inputs as they were. For a release of `today` that was not there, its neighbours too."""
        project = self._project
        context = project.context._replace(list_tree=self._list_tree, may_be_empty=True)
        inputs = self._source_inputs()
        folders = [release.folder for release in today if release.folder]
        if not folders and len(inputs) >= len(project.inputs.inputs):
            return project.read(Found(inputs, []), context)
        snapshot = RevisionSnapshot(os.path.realpath(git.top_level(project.root) or project.root), self._commit)
        with closing(snapshot):
            context = context._replace(snapshot=snapshot, workers=Workers())
            inputs += self._generated_inputs(context, folders)
            return project.read(Found(inputs, []), context)

    def _source_inputs(self) -> list[Input]:
        """A compile database is not committed, so today's stands in for it."""
        project = self._project
        if project.request.inputs_are_staged:
            return []
        inputs = [each for each in project.inputs.inputs if each.kind in table.SOURCES.kinds]
        # What today's input newly reaches is not new itself, so the old sources are read in full.
        if project.request.inputs and any(each.kind == Kind.SOURCES for each in inputs):
            inputs.append(Input(Kind.SOURCES, project.root))
        return inputs

    def _generated_inputs(self, context: ReadContext, folders: Sequence[str]) -> list[Input]:
        project = self._project
        names = [] if project.request.inputs_are_staged else project.input_names(context)
        present = [name._replace(is_optional=True) for name in names if context.snapshot.exists(name.path)]
        inputs = [each for each in find_inputs(present, context).inputs if each.kind not in table.SOURCES.kinds]
        has_new_release = any(not context.snapshot.is_folder(f"{project.root}/{folder}") for folder in folders)
        lacks_neighbours = has_new_release and not (project.reads_own_inputs and inputs)
        if project.request.inputs_are_staged or lacks_neighbours:
            inputs = [each for each in inputs if each.kind not in table.DOXYGEN.kinds]
            if context.snapshot.is_folder(project.root):
                inputs += find_docs(InputName(shown(project.root)), context)
        has_docs = any(each.kind in table.DOXYGEN.kinds for each in inputs)
        for name in names:
            if not name.is_optional and not context.snapshot.exists(name.path):
                self._refuse_unless_replaced(name, has_docs)
        return inputs

    def _refuse_unless_replaced(self, name: InputName, has_docs: bool) -> None:
        """Today's sources and databases are read anyway, and docs can be compared with another release's."""
        project = self._project
        kinds = {each.kind for each in find_inputs([name], project.context).inputs}
        replaced = table.SOURCES.kinds + (table.DOXYGEN.kinds if has_docs else ())
        if not kinds or not kinds.issubset(replaced):
            raise IncguardError(
                f"{name.path}: it is not in {self._name}, so there is nothing to compare with. Check the sources."
            )

    def renames(self) -> dict[str, str]:
        """What git sees as renamed, and files that were moved unchanged without telling git."""
        now = self._project.tree
        if not any(path.endswith(SOURCE_ENDINGS) for path in now.stamps):
            return {}
        found = git.renames(self._project.root, self._commit)
        renames = {to_nfc(before): to_nfc(after) for before, after in found.items()}
        return renames | _moved_unchanged(self._list_tree(), now, renames)


def _moved_unchanged(old: Tree, now: Tree, known: dict[str, str]) -> dict[str, str]:
    gone = {data: path for path, data in old.contents.items() if data and path not in now.stamps and path not in known}
    if not gone:
        return {}
    moved = {}
    for path in sorted(now.stamps.keys() - old.stamps.keys() - set(known.values())):
        if path.endswith(SOURCE_ENDINGS) and os.access(now.on_disk(path), os.R_OK):
            before = gone.pop(now.read(path), None)
            if before:
                moved[before] = path
    return moved
