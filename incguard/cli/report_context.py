"""Gives reports, which do no I/O, their view of the disk."""

from __future__ import annotations

import os
from collections.abc import Set as AbstractSet
from functools import lru_cache

from incguard.cli.console import shows_unicode, wants_color
from incguard.fs import git
from incguard.fs.text import decode, read_regular_file
from incguard.fs.tree import Tree
from incguard.graph.model import IncludeGraph
from incguard.policy.selection import Matcher
from incguard.policy.selectors import parse_selector
from incguard.reports.context import ReportContext
from incguard.session.project import Project


def group_files(project: Project, graph: IncludeGraph) -> dict[str, AbstractSet[int]]:
    matcher, groups = Matcher(graph), project.config.groups
    return {name: matcher.select(parse_selector([f"@{name}"], groups)).files for name in groups}


def report_context_for(project: Project, graph: IncludeGraph | None, color: str, output: str | None) -> ReportContext:
    root = project.root
    tree: Tree = vars(project).get("tree") or Tree(root)
    repository = Tree(os.path.realpath(git.top_level(root) or root))

    def exists(path: str) -> bool:
        if path in tree.stamps and not (graph and graph.name_only):
            return True
        is_name_only = graph is not None and graph.ids.get(path) in graph.name_only
        return (
            not is_name_only and "\0" not in path and ".." not in path.split("/") and os.path.isfile(tree.on_disk(path))
        )

    @lru_cache(maxsize=256)
    def lines_of(path: str) -> list[str]:
        try:
            return decode(read_regular_file(tree.on_disk(path))).split("\n") if exists(path) else []
        except OSError:
            return []

    def source_line(path: str, line: int) -> str | None:
        return next(iter(lines_of(path)[line - 1 : line]), None)

    below_here, in_repository = Tree(os.path.realpath(os.getcwd())).relative(root), repository.relative(root)
    return ReportContext(
        wants_color(color, output),
        shows_unicode(output),
        exists,
        source_line,
        f"{below_here}/" if below_here else "",
        f"{in_repository}/" if in_repository else "",
        lambda document: repository.relative(document) or document,
        lambda release_graph: group_files(project, release_graph),
    )
