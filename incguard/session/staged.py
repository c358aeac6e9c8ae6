"""The docs hook: judges each release that has a staged file, and reports on the staged files.

A release is always read whole, so that the verdict is the same however pre-commit batches the files.
"""

from __future__ import annotations

import os
from collections.abc import Sequence

from incguard.engine.result import COVERAGE, UNUSED, Finding, Result
from incguard.errors import IncguardError
from incguard.fs.snapshot import path_below
from incguard.graph.endings import is_source
from incguard.graph.release import Release
from incguard.readers.discovery import Found, find_loose_docs
from incguard.readers.doxygen.folders import INDEX_NAMES, home_of, is_site, page_by_name
from incguard.readers.inputs import Input, Kind
from incguard.readers.release_names import FolderGroup
from incguard.session.checking import check_releases
from incguard.session.combining import combine_results
from incguard.session.project import Project
from incguard.session.request import CheckOptions
from incguard.session.siblings import DocsByName

# All but the XML's index.
_HTML_INDEX_NAMES = INDEX_NAMES[1:]


def check_with_siblings(project: Project, options: CheckOptions) -> Result | None:
    """None if none of the files is about includes."""
    staged = [name for name in project.request.inputs if _is_about_includes(project, name)]
    docs = DocsByName(project, staged)
    releases = _read_staged_releases(project, docs, staged)
    if not releases:
        return None
    newest = None
    if len(docs.groups) > 1:
        newest = docs.groups[-1].name
    results = check_releases(project, releases, options, newest)
    about_staged = [_only_about(staged, result) for result in results]
    return combine_results(project, about_staged, options.strict)


def _read_staged_releases(project: Project, docs: DocsByName, staged: Sequence[str]) -> list[Release]:
    staged_homes = {os.path.abspath(home_of(name)) for name in staged}
    # A folder may be a part of several groups, and is still checked once.
    by_folder: dict[str | None, Release] = {}
    for group in docs.groups:
        homes = _homes_to_read(project, docs, group, staged_homes)
        inputs = [each for home in homes for each in _inputs_in(project, home)]
        # As for `check`, the configured inputs are the whole project.
        is_whole = bool(project.configured_inputs) and all(_is_own_input(project, home) for home in homes)
        for release in _read(project, inputs):
            if is_whole:
                release = release.as_whole_project()
            by_folder[release.folder] = release
    return list(by_folder.values())


def _is_about_includes(project: Project, name: str) -> bool:
    snapshot = project.snapshot
    if not snapshot.is_file(name):
        raise IncguardError(f"{name}: no such file")
    if page_by_name(name) or os.path.basename(name) in _HTML_INDEX_NAMES:
        return True
    return bool(find_loose_docs([name], project.context))


def _homes_to_read(project: Project, docs: DocsByName, group: FolderGroup, staged_homes: set[str]) -> list[str]:
    """The release's folders that have staged files and, if it has any, the others that `check` would read with them."""
    homes = []
    has_staged = False
    for folder in group.folders:
        in_folder = docs.homes[folder]
        staged = [home for home in in_folder if os.path.abspath(home) in staged_homes]
        if staged:
            has_staged = True
            homes += staged
        elif _is_own_input(project, in_folder[0]):
            # A run's HTML and XML say the same, so one of them will do.
            homes.append(in_folder[0])
    if not has_staged:
        return []
    return homes


def _is_own_input(project: Project, home: str) -> bool:
    """Whether `check` reads these docs when it is given no input."""
    if not project.configured_inputs:
        return not any(is_source(path) for path in project.tree.files)
    names = project.own_input_names(project.context._replace(may_be_empty=True))
    full_home = os.path.abspath(home)
    return any(path_below(full_home, os.path.abspath(name.path)) is not None for name in names)


def _inputs_in(project: Project, home: str) -> list[Input]:
    """A site is read from its index, as `check` reads it, so pages left by earlier runs are ignored."""
    snapshot = project.snapshot
    if is_site(snapshot, home, snapshot.list_folder(home).files):
        return [Input(Kind.SITE, home)]
    files = []
    for path, folder in snapshot.walk(home):
        # With CREATE_SUBDIRS, the graphs lie in folders such as d1/d2f/.
        folder.subfolders[:] = [name for name in folder.subfolders if name.startswith("d") and len(name) <= 3]
        files += [os.path.normpath(os.path.join(path, name)) for name in folder.files]
    return find_loose_docs([file for file in files if home_of(file) == home], project.context)


def _read(project: Project, inputs: list[Input]) -> list[Release]:
    """A release that cannot be read must not hide the others' findings."""
    if not inputs:
        return []
    return project.read(Found(inputs, []), project.context._replace(may_be_empty=True))


def _only_about(staged: Sequence[str], result: Result) -> Result:
    documents = set(map(os.path.abspath, staged))
    subjects = _files_described_by(documents, result)

    def concerns_staged(finding: Finding) -> bool:
        if finding.type == COVERAGE:
            return True
        if finding.type == UNUSED:
            return False
        if finding.origin and os.path.abspath(finding.origin.path) in documents:
            return True
        on_chain = [step.source for step in finding.chain]
        return not subjects.isdisjoint([finding.path, finding.target, *finding.sources, *finding.members, *on_chain])

    return result._replace(findings=list(filter(concerns_staged, result.findings)))


def _files_described_by(documents: set[str], result: Result) -> set[str]:
    graph = result.graph
    # A staged graph stands for its file, even where the site's pages made reading it needless.
    pages = {(home_of(document), page_by_name(document)) for document in documents if page_by_name(document)}
    files = set()
    for document, file in graph.provenance.documents.items():
        if document in documents or (home_of(document), page_by_name(document)) in pages:
            files.add(graph.paths[file])
    return files
