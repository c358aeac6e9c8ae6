"""A project as it was: at a git revision, or as another input shows it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property

from incguard.declared.project_files import ProjectFiles
from incguard.engine.check_run import CheckRun, Scope, apply_rules
from incguard.engine.result import Result
from incguard.errors import IncguardError
from incguard.fs import git
from incguard.fs.commit import CommitSnapshot
from incguard.fs.paths import command_line, shown_path
from incguard.fs.revision import Renames, RevisionSnapshot
from incguard.fs.snapshot import Tree
from incguard.fs.workers import Workers
from incguard.graph.builder import GraphBuilder
from incguard.graph.endings import may_be_preprocessed
from incguard.graph.model import Notice
from incguard.graph.release import Release, described_files
from incguard.graph.unknown import Cause, Unknown
from incguard.link.sources import SourceSettings
from incguard.past.before import Before
from incguard.past.revision import before_of, index_across
from incguard.policy.config import Config
from incguard.policy.pattern_index import PatternIndex
from incguard.readers import table
from incguard.readers.discovery import Found, InputName, find_docs, find_inputs, holds_sources
from incguard.readers.inputs import Input, Kind, ReadContext
from incguard.readers.release_names import known_as, nearest_release
from incguard.session.project import Project
from incguard.session.source_settings import source_settings


class Earlier:
    """What `--since` names. A name that is both a revision and an input means the revision."""

    def __init__(self, project: Project, since: str, today: Sequence[Release]) -> None:
        self._since = since
        self._is_input = project.snapshot.exists(since) and git.find_commit(project.root, since) is None
        self._revision: Revision | None = None
        if self._is_input:
            self._releases = read_input(project, since)
            _refuse_failures(self._releases)
        else:
            self._revision = Revision(project, since)
            self._releases = self._revision.read(today)

    def before(self, release: Release, run: CheckRun) -> tuple[Before, Sequence[Notice]]:
        old, notice = self._counterpart(release)
        renames = Renames()
        index = None
        if self._revision and self._revision.renames.files:
            renames = self._revision.renames
            index = index_across(renames, old.graph, self._revision.config.rules if self._revision.config else ())
        before = before_of(self._old_run(old, run.scope, index), run, renames.files)
        notices = [notice] if notice else []
        if self._revision is None:
            return before, notices
        return before._replace(unread=self._revision.unread()), [*notices, *self._revision.notices()]

    def scope_for_today(self, scope: Scope) -> Scope:
        if self._revision is None or scope.files is None:
            return scope
        return scope._replace(files=scope.files._replace(other_tree=self._revision.files(scope.files).list_tree))

    def with_remarks(self, result: Result) -> Result:
        """A revision cannot be brought up to date, so it has none."""
        return result

    def _old_run(self, old: Release, scope: Scope, index: PatternIndex | None) -> CheckRun:
        """A change to a DEPS file can make a finding too, so the revision is judged by its own, if they are valid."""
        if self._revision and scope.files:
            try:
                return apply_rules(old.graph, scope._replace(files=self._revision.files(scope.files)), index)
            except git.GitError:
                raise
            except IncguardError:
                pass
        return apply_rules(old.graph, scope, index)

    def _counterpart(self, release: Release) -> tuple[Release, Notice | None]:
        """The old release to compare with, and a notice if that is a stand-in."""
        by_folder = {old.folder: old for old in self._releases if old.folder}
        was_chosen_by_user = self._is_input and len(by_folder) == 1
        if not release.folder or not by_folder or was_chosen_by_user:
            return self._releases[-1], None
        same = known_as(release.folder, by_folder)
        if same:
            return by_folder[same], None

        files = described_files(release.graph)
        related = [folder for folder, old in by_folder.items() if not files.isdisjoint(described_files(old.graph))]
        nearest = nearest_release(release.folder, related)
        if nearest is None:
            message = f"{self._since} has nothing like {release.folder}/, so all of its findings are new."
            return Release(None, GraphBuilder().finish()), Notice("nearest-release", message)
        message = f"{self._since} does not have {release.folder}/, so it was compared with {nearest}/ there."
        return by_folder[nearest], Notice("nearest-release", message)


def _refuse_failures(releases: Sequence[Release]) -> None:
    failures = [failure for release in releases for failure in release.graph.completeness.failures]
    if failures:
        raise IncguardError("\n".join(failures))


def read_input(project: Project, name: str) -> list[Release]:
    """Another state of the project, such as a copy of its sources or the docs of another release."""
    request = project.request._replace(inputs=[name], inputs_are_staged=False, is_for_graph=False)
    # Two copies of a source tree compare path by path only if each is its own root.
    if holds_sources(project.snapshot, name):
        request = request._replace(source_root=name)
    return project.for_request(request).read_releases()


class Revision:
    """The project's inputs at a commit. They are found by its own search path, and judged by today's rules."""

    def __init__(self, project: Project, name: str) -> None:
        self._project = project
        self._name = name
        self._is_source = project.context.settings.is_source
        self._commit = git.require_commit(project.root, name)
        top = project.snapshot.repository_top(project.root) or project.root
        self._top = project.snapshot.real_path(top)

    def read(self, today: Sequence[Release] = ()) -> list[Release]:
        """For a release of `today` that was not there, its neighbours are read too."""
        project = self._project
        context = project.context._replace(list_tree=lambda: self.tree, may_be_empty=True)
        if self._has_sources:
            settings = source_settings(project.request, project.config, self._snapshot, project.root, self.config)
            context = context._replace(settings=self._with_old_names(settings))
        inputs = self._source_inputs()
        folders = [release.folder for release in today if release.folder]
        has_generated_inputs = bool(folders) or len(inputs) < len(project.inputs.inputs)
        if has_generated_inputs:
            # Docs that git ignores must not stand in for the old ones, or they would be compared with themselves.
            committed = CommitSnapshot(project.snapshot, self._top, self._commit)
            # Its pipe to git cannot be passed to a worker.
            context = context._replace(snapshot=committed, workers=Workers())
            inputs += self._generated_inputs(context, folders)
        return project.read(Found(inputs, []), context)

    def _with_old_names(self, settings: SourceSettings) -> SourceSettings:
        """A file that was excluded then, and still is under its new name, is excluded."""
        is_excluded = settings.is_excluded
        then = self.config.exclude if self.config else None
        if not self.renames.files or not is_excluded or not then:
            return settings
        rename = self.renames.apply
        return settings._replace(
            is_excluded=lambda path: is_excluded(path) or (then.accepts(path) and is_excluded(rename(path)))
        )

    def files(self, today: ProjectFiles) -> ProjectFiles:
        return today._replace(list_tree=lambda: self.tree, is_of_revision=True, other_tree=today.list_tree)

    @cached_property
    def renames(self) -> Renames:
        if not self._has_sources:
            return Renames()
        return self._snapshot.renames

    @cached_property
    def config(self) -> Config | None:
        """Its own, if it had one that is valid today."""
        try:
            then = self._project.in_snapshot(self._snapshot)
        except git.GitError:
            raise
        except IncguardError:
            return None
        return None if then.has_no_config else then.config

    def unread(self) -> list[Unknown]:
        """The files that were read as they are today, for want of their old text."""
        paths = self._snapshot.behind_filters if self._has_sources else ()
        return [Unknown(Cause.OLD_TEXT, path) for path in paths]

    def changed_outside(self) -> list[str]:
        """The full paths of the repository's other changes, where the project is only a part of it."""
        return git.changed_outside(self._top, self._project.root, self._commit)

    def notices(self) -> Iterator[Notice]:
        if not self._has_sources:
            return
        for path, commit in self._snapshot.unknown_submodules.items():
            folder = shown_path(path)
            message = (
                f"{self._name} has the submodule {folder} at a commit that is not here, so all that it adds counts as "
                f"new. With the submodule checked out, run `git -C {command_line(folder)} fetch origin {commit}`."
            )
            yield Notice("submodule-commit", message)

    @cached_property
    def _has_sources(self) -> bool:
        return any(map(self._is_source, self._project.tree.files))

    @cached_property
    def _snapshot(self) -> RevisionSnapshot:
        return RevisionSnapshot(
            self._project.tree, self._top, self._commit, lambda path: self._is_source(path) or may_be_preprocessed(path)
        )

    @cached_property
    def tree(self) -> Tree:
        return Tree(self._snapshot, self._project.root)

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
        """The committed docs, saved graphs and build output. `folders` are those of today's releases."""
        project = self._project
        if project.request.inputs_are_staged:
            return self._all_docs(context)

        names = project.input_names(context)
        present = [name._replace(is_optional=True) for name in names if context.snapshot.exists(name.path)]
        found = find_inputs(present, context)
        inputs = [each for each in found.inputs if each.kind not in table.SOURCES.kinds]

        # A new release is compared with a neighbour, so the old docs are searched for one if the inputs bring none.
        has_new_release = not all(context.snapshot.is_folder(f"{project.root}/{folder}") for folder in folders)
        has_neighbours = project.reads_own_inputs and bool(inputs)
        if has_new_release and not has_neighbours:
            inputs = [each for each in inputs if each.kind not in table.DOXYGEN.kinds]
            inputs += self._all_docs(context)

        has_docs = any(each.kind in table.DOXYGEN.kinds for each in inputs)
        for name in names:
            if not name.is_optional and not context.snapshot.exists(name.path):
                self._refuse_unless_replaced(name, has_docs)
        return inputs

    def _all_docs(self, context: ReadContext) -> list[Input]:
        if not context.snapshot.is_folder(context.root):
            return []
        return find_docs(InputName(shown_path(context.root)), context)

    def _refuse_unless_replaced(self, name: InputName, has_docs: bool) -> None:
        """Today's sources and databases are read anyway, and docs can be compared with another release's."""
        kinds = {each.kind for each in find_inputs([name], self._project.context).inputs}
        replaced = set(table.SOURCES.kinds)
        if has_docs:
            replaced.update(table.DOXYGEN.kinds)
        if not kinds or not kinds <= replaced:
            raise IncguardError(
                f"{name.path}: it is not in {self._name}, so there is nothing to compare with. Check the sources."
            )
