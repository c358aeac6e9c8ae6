"""The docs hook: judges each release that has a staged file, and reports on the staged files.

A release is always read whole, so that the verdict is the same however pre-commit batches the files.
"""

from __future__ import annotations

import os
from collections.abc import Sequence

from incguard.engine.result import COVERAGE, UNUSED, Finding, Result
from incguard.errors import IncguardError
from incguard.graph.release import Release
from incguard.readers.discovery import find_loose_docs
from incguard.readers.doxygen.formats import INDEX_NAMES, home_of, page_by_name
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
    releases = _read_staged_releases(docs, staged)
    if not releases:
        return None
    results = check_releases(project, releases, options, docs.newest)
    about_staged = [_only_about(staged, result) for result in results]
    return combine_results(project, about_staged, options.strict)


def _read_staged_releases(docs: DocsByName, staged: Sequence[str]) -> list[Release]:
    staged_homes = {os.path.abspath(home_of(name)) for name in staged}
    # A folder may be a part of several groups, and is still checked once.
    by_folder: dict[str | None, Release] = {}
    for group in docs.groups:
        for release in docs.read(_homes_to_read(docs, group, staged_homes)):
            by_folder[release.folder] = release
    return list(by_folder.values())


def _homes_to_read(docs: DocsByName, group: FolderGroup, staged_homes: set[str]) -> list[str]:
    """The release's folders that have staged files and, if it has any, the others that `check` would read with them."""
    homes = []
    has_staged = False
    for folder in group.folders:
        staged = [home for home in docs.homes[folder] if os.path.abspath(home) in staged_homes]
        has_staged = has_staged or bool(staged)
        homes += staged or docs.own_homes([folder])
    if not has_staged:
        return []
    return homes


def _is_about_includes(project: Project, name: str) -> bool:
    snapshot = project.snapshot
    if not snapshot.is_file(name):
        raise IncguardError(f"{name}: no such file")
    if page_by_name(name) or os.path.basename(name) in _HTML_INDEX_NAMES:
        return True
    return bool(find_loose_docs([name], project.context))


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

    findings = list(filter(concerns_staged, result.findings))
    broken = {finding.rule for finding in findings if finding.type != COVERAGE}
    undecided = [failure for rule, failure in result.moot_failures.items() if rule not in broken]
    return result._replace(findings=findings, failures=[*result.failures, *undecided])


def _files_described_by(documents: set[str], result: Result) -> set[str]:
    graph = result.graph
    # A staged graph stands for its file, even where the site's pages made reading it needless.
    pages = {(home_of(document), page_by_name(document)) for document in documents if page_by_name(document)}
    files = set()
    for document, file in graph.provenance.documents.items():
        if document in documents or (home_of(document), page_by_name(document)) in pages:
            files.add(graph.paths[file])
    return files
