"""Saved graphs as inputs."""

from __future__ import annotations

import re
from collections.abc import Sequence

from incguard.fs.text import parse_json
from incguard.graph.model import IncludeGraph
from incguard.readers.filters import apply_filters
from incguard.readers.inputs import Input, Kind, ReadContext
from incguard.readers.saved_graph import read_saved_graph


def kind_of(text: str, is_named: bool) -> str | None:
    starts_as_json_object = re.match(r'\s*\{\s*"', text)
    if not starts_as_json_object:
        return None
    if is_named:
        is_graph = '"files"' in text or '"includes"' in text or '"version"' in text[:4000]
    else:
        is_graph = all(re.search(rf'"{field}"\s*:\s*\[', text) for field in ("files", "includes"))
    if is_graph:
        return Kind.GRAPH
    return None


def read(inputs: Sequence[Input], context: ReadContext) -> list[IncludeGraph]:
    graphs = [read_saved_graph(parse_json(each.text, each.path), each.path) for each in inputs]
    return [apply_filters(graph, context.settings) for graph in graphs]
