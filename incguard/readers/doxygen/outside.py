"""Marks the includes that the docs cannot settle when the sources are not at hand."""

from __future__ import annotations

from collections import Counter
from itertools import chain

from incguard.errors import examples, plural
from incguard.graph.builder import GraphBuilder
from incguard.graph.model import EXTERNAL, Notice
from incguard.graph.names import ancestors, folder_of, normalize_path, without_ascent
from incguard.graph.ownership import looks_like_own_header, uses_only_quotes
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
    absent = _absent_project_headers(builder)
    if absent:
        builder.notices.append(_absent_notice(absent))


def _is_generated(spelling: str, folder: str, settings: SourceSettings) -> bool:
    is_generated = settings.is_generated
    if is_generated is None:
        return False
    if is_generated(spelling, True) or is_generated(normalize_path(folder + spelling), False):
        return True
    roots = [*ancestors(folder), *settings.flags[None].search.folders]
    return any(is_generated(root + without_ascent(spelling), False) for root in roots)


def _absent_project_headers(builder: GraphBuilder) -> list[str]:
    """Their spellings, the most often included first."""
    includes = list(chain.from_iterable(builder.includes))
    outside = [include for include in includes if include.outside_docs]
    if not outside:
        return []
    only_quotes = uses_only_quotes(includes, builder.kinds)
    counts: Counter[str] = Counter()
    for include in outside:
        if include.spelling and looks_like_own_header(include.spelling, include.form, only_quotes):
            counts[include.spelling] += 1
    return sorted(counts, key=lambda spelling: (-counts[spelling], spelling))


def _absent_notice(spellings: list[str]) -> Notice:
    return Notice(
        "outside-docs",
        f"The docs lack {plural(len(spellings), 'included header')}, so what those include was not checked: "
        f"{examples(spellings)}. If they are the project's, pass --source-root, or add their folders to INPUT in the "
        "Doxyfile. If not, list them under 'generated' in the config.",
    )
