"""Marks the includes that the docs cannot settle when the sources are not at hand."""

from __future__ import annotations

from incguard.graph.builder import GraphBuilder
from incguard.graph.model import EXTERNAL
from incguard.graph.names import ancestors, folder_of, normalize_path, without_ascent
from incguard.graph.standard import is_system_header
from incguard.link.settings import SourceSettings


def mark_outside_docs(builder: GraphBuilder, settings: SourceSettings) -> None:
    """To Doxygen, a project header that is not in its INPUT looks just like a library's."""
    for file, includes in enumerate(builder.includes):
        for position, include in enumerate(includes):
            if builder.kinds[include.target] != EXTERNAL or include.target in builder.candidates:
                continue
            if include.spelling is None or is_system_header(include.spelling):
                continue
            if not _is_generated(include.spelling, folder_of(builder.paths[file]), settings):
                includes[position] = include._replace(outside_docs=True)


def _is_generated(spelling: str, folder: str, settings: SourceSettings) -> bool:
    is_generated = settings.is_generated
    if is_generated is None:
        return False
    if is_generated(spelling, True) or is_generated(normalize_path(folder + spelling), False):
        return True
    roots = [*ancestors(folder), *settings.configurations[None].search.folders]
    return any(is_generated(root + without_ascent(spelling), False) for root in roots)
