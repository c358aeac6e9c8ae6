"""Depfiles and logs as inputs."""

from __future__ import annotations

import re
from collections.abc import Sequence

from incguard.graph.model import IncludeGraph
from incguard.readers.compiler import depfiles, logs
from incguard.readers.compiler.assemble import assemble
from incguard.readers.compiler.compilations import Compilation
from incguard.readers.filters import apply_filters
from incguard.readers.inputs import Input, Kind, ReadContext

_PARSERS = {Kind.DEPFILE: depfiles.read_depfile, Kind.NINJA: depfiles.read_ninja_deps, Kind.LOG: logs.read_log}


def kind_of(text: str, is_named: bool) -> str | None:
    is_json = re.match(r'\s*(\{\s*"|\[\s*[{\]])', text) is not None
    is_markup = text.lstrip().startswith("<")
    if is_json or (is_markup and not is_named):
        return None
    if depfiles.looks_like_ninja_deps(text):
        return Kind.NINJA
    if logs.looks_like_log(text):
        return Kind.LOG
    if depfiles.looks_like_depfile(text):
        return Kind.DEPFILE
    return None


def read(inputs: Sequence[Input], context: ReadContext) -> list[IncludeGraph]:
    compilations: list[Compilation] = []
    for each in inputs:
        compilations += _PARSERS[each.kind](each.text, each.path)
    if not compilations:
        return []
    graph = assemble(compilations, context.list_tree())
    return [apply_filters(graph, context.settings)]
