"""Checks generated documents with all their siblings, and reports on the documents alone.

Each folder is judged by itself, so that the verdict is the same however pre-commit batches the files.
"""

from __future__ import annotations

import os

from incguard.errors import IncguardError
from incguard.graph.merging import merge
from incguard.readers.folders import worth_reading
from incguard.readers.kinds import site_around
from incguard.session.checking import CheckOptions, check_graph
from incguard.session.project import Project
from incguard.verdict.result import COVERAGE, UNUSED, Finding, Result


def check_with_siblings(project: Project, options: CheckOptions) -> Result | None:
    """None if none of the files is about includes."""
    by_folder: dict[str, list[str]] = {}
    for name in project.request.inputs:
        if not os.path.isfile(name):
            raise IncguardError(f"{name}: no such file")
        by_folder.setdefault(site_around(name) or os.path.dirname(name) or ".", []).append(name)
    results = [result for item in sorted(by_folder.items()) if (result := _check_folder(project, options, *item))]
    if not results:
        return None
    return results[0]._replace(
        findings=list({repr(finding): finding for result in results for finding in result.findings}.values()),
        notices=list(dict.fromkeys(notice for result in results for notice in result.notices)),
        failures=list(dict.fromkeys(failure for result in results for failure in result.failures)),
        graph=merge([result.graph for result in results]),
        baselined=sum(result.baselined for result in results),
        suppressed=sum(result.suppressed for result in results),
    )


def _check_folder(project: Project, options: CheckOptions, folder: str, staged: list[str]) -> Result | None:
    inputs = project.new_inputs()
    if not inputs.add_files(staged, only_doxygen=True) and not inputs.failures:
        return None
    if not site_around(staged[0]):
        # All are read in one order, so that a finding's origin does not depend on which were staged.
        siblings = sorted(os.path.normpath(entry.path) for entry in os.scandir(folder) if entry.is_file())
        wanted = {*filter(_may_be_a_graph, worth_reading(siblings)), *map(os.path.normpath, staged)}
        inputs = project.new_inputs()
        inputs.add_files(sorted(wanted), only_doxygen=True)
    inputs.is_selection = True
    graph = project.read(inputs)
    documents = set(map(os.path.abspath, staged))
    subjects = {graph.paths[file] for document, file in graph.documents.items() if document in documents}

    def concerns_staged(finding: Finding) -> bool:
        involved = (
            finding.path,
            finding.target,
            *finding.sources,
            *finding.members,
            *(step.source for step in finding.chain),
        )
        shown_there = finding.origin is not None and os.path.abspath(finding.origin.path) in documents
        return finding.type != UNUSED and (finding.type == COVERAGE or shown_there or not subjects.isdisjoint(involved))

    result = check_graph(project, graph, options)
    return result._replace(findings=list(filter(concerns_staged, result.findings)))


def _may_be_a_graph(path: str) -> bool:
    return path.endswith((".map", ".cmapx", ".svg", ".dot", ".gv", ".gz", ".html", ".xhtml", ".xml", ".tag", ".txt"))
