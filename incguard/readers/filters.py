"""Applies `exclude` and `generated` to a finished graph. The source reader applies them as it goes."""

from __future__ import annotations

from incguard.graph.model import IncludeGraph
from incguard.graph.trimming import set_aside
from incguard.link.settings import SourceSettings


def apply_filters(graph: IncludeGraph, settings: SourceSettings) -> IncludeGraph:
    excluded = set()
    generated = set()
    for file in graph.own_files:
        path = graph.paths[file]
        if settings.is_excluded and settings.is_excluded(path):
            excluded.add(file)
        if settings.is_generated and settings.is_generated(path, False):
            generated.add(file)
    return set_aside(graph, excluded, generated)
