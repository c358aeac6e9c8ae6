"""The options that shape a graph while it is read: -I, -D, -U and --variant."""

from __future__ import annotations

import os

from incguard.errors import IncguardError
from incguard.graph.model import IncludeGraph, Notice, Reading
from incguard.link.settings import parse_macros
from incguard.session.request import Request

# The values of `Provenance.readings` for inputs that show #if branches. The options can affect only these.
_READINGS_WITH_CONDITIONS = {*Reading.ALL, "Doxygen listings", "Doxygen XML"}
_MACROS_IGNORED = Notice("macros-ignored", "-D, -U and --variant have no effect on this kind of input.")


def with_request(graph: IncludeGraph, request: Request) -> IncludeGraph:
    """The graph, with a record of the options that it was read under."""
    if request.include_dirs:
        graph = graph.with_provenance(include_dirs=_absolute_folders(request))
    if not request.is_narrowed:
        return graph
    graph = graph.with_completeness(narrowed=True)
    graph = graph.with_provenance(
        defines=list(request.defines), undefines=list(request.undefines), variant=request.variant
    )
    if _has_conditions(graph) or graph.own_variant(request.variant) is not None:
        return graph
    return graph.with_more_notices([_MACROS_IGNORED])


def refuse_other_options(graph: IncludeGraph, request: Request) -> None:
    """For a graph that was read earlier. To ignore an option that it was not read under could pass a violation."""
    if not _has_conditions(graph):
        return
    read_under = graph.provenance
    differing = []
    if request.include_dirs and _absolute_folders(request) != read_under.include_dirs:
        differing.append("include_dirs")
    if request.defines and parse_macros(request.defines) != parse_macros(read_under.defines):
        differing.append("define")
    if request.undefines and set(request.undefines) != set(read_under.undefines):
        differing.append("undefine")
    if request.variant and request.variant != read_under.variant and graph.own_variant(request.variant) is None:
        differing.append("variant")
    if differing:
        options = " and ".join(differing)
        raise IncguardError(f"the graph was not loaded with this {options}. Pass the same to load(), or check paths.")


def _has_conditions(graph: IncludeGraph) -> bool:
    return not _READINGS_WITH_CONDITIONS.isdisjoint(graph.provenance.readings)


def _absolute_folders(request: Request) -> list[str]:
    return [os.path.abspath(folder) for folder in request.include_dirs]
