"""How much of what a baseline may hold a run has looked at, as far as its graph does not say."""

from __future__ import annotations

from collections.abc import Collection

from incguard.engine.baseline.update import Coverage, is_generated
from incguard.errors import IncguardError
from incguard.graph.model import IncludeGraph
from incguard.policy.config_files import config_in
from incguard.session.project import Project


def coverage_of(project: Project, graph: IncludeGraph, baseline_path: str) -> Coverage:
    coverage = Coverage(project.reads_own_inputs, rules_of_other_config=_rules_of_own_config(project, baseline_path))
    if not is_generated(graph):
        return coverage
    tree = project.tree
    coverage = coverage._replace(absent=tree.absent)
    # If the sources lie beside the docs, they show whether a file that the docs lack is really gone.
    if tree.files.keys().isdisjoint(graph.paths):
        return coverage
    return coverage._replace(sources=tree.files)


def release_is_gone(project: Project, site: str) -> bool:
    folder = f"{project.root}/{site}"
    if project.snapshot.is_folder(folder):
        return False
    # A sparse checkout may have left it off the disk. The snapshot knows that only once the tree is listed.
    absent = project.tree.absent
    if project.snapshot.is_folder(folder):
        return False
    prefix = f"{site}/"
    return not any(path.startswith(prefix) or prefix.startswith(path) for path in absent)


def _rules_of_own_config(project: Project, baseline_path: str) -> Collection[str]:
    """Of the config at the root, if `--config` has named another one for its baseline.

    That one may have rules of the same ids, as a pack has, and find less for lack of a search path.
    """
    if not project.request.config:
        return ()
    real_path = project.snapshot.real_path
    try:
        own_path = config_in(project.snapshot, project.root)
        if own_path is None or real_path(own_path) == real_path(project.config.document.path):
            return ()
        own = project.for_request(project.request._replace(config=own_path, variant=None))
    except IncguardError:
        # Any entry may be its.
        return [rule.id for rule in project.config.rules]
    if real_path(own.baseline_path(None)) != real_path(baseline_path):
        return ()
    return [rule.id for rule in own.config.rules]
