"""Depfiles and logs as inputs."""

from __future__ import annotations

import re
from collections.abc import Sequence

from incguard.graph.model import IncludeGraph
from incguard.readers.compiler import depfiles, logs
from incguard.readers.compiler.records import Record, records_graph
from incguard.readers.filters import apply_filters
from incguard.readers.inputs import Input, Kind, ReadContext

_PARSERS = {Kind.DEPFILE: depfiles.read_depfile, Kind.NINJA: depfiles.read_ninja_deps, Kind.LOG: logs.read_log}


def kind_of(text: str, is_named: bool) -> str | None:
    is_json = re.match(r'\s*(\{\s*"|\[\s*[{\]])', text) is not None
    is_markup = text.lstrip().startswith("<")
    if is_json or (is_markup and not is_named):
        return None
    if depfiles.NINJA_HEADER.search(text[:4000]):
        return Kind.NINJA
    if logs.looks_like_log(text):
        return Kind.LOG
    if depfiles.looks_like_depfile(text):
        return Kind.DEPFILE
    return None


def read(inputs: Sequence[Input], context: ReadContext) -> list[IncludeGraph]:
    records: list[Record] = []
    for each in inputs:
        records += _PARSERS[each.kind](each.text, each.path)
    if not records:
        return []
    graph = records_graph(records, context.list_tree())
    return [apply_filters(graph, context.settings)]
