"""What a reader of the report should know about how the sources were read."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from incguard.errors import examples, plural
from incguard.graph.model import Cause, IncludeGraph, Notice
from incguard.link.linker import Linker


def ambiguity_notice(operands: Collection[str]) -> Notice:
    names = plural(len(operands), "include name")
    pronoun = "it" if len(operands) == 1 else "them"
    message = f"{names} may mean a project file but made no edge: {examples(sorted(operands))}."
    return Notice("ambiguous", f"{message} Set include-dirs to settle {pronoun}.")


def source_notices(graph: IncludeGraph, linkers: Sequence[Linker]) -> Iterator[Notice]:
    for file in sorted(graph.files_with_gap(Cause.MALFORMED), key=graph.paths.__getitem__):
        yield Notice(
            "malformed",
            f"{graph.paths[file]}:{graph.completeness.gaps[file].line}: {graph.completeness.gaps[file].detail}",
        )
    roots: Counter[str] = Counter()
    for linker in linkers:
        roots.update(root for root, _ in linker.resolver.roots_used)
    if roots:
        listed = examples((root or "./" for root in sorted(roots, key=lambda root: (-roots[root], root))), 12)
        yield Notice("inferred-roots", f"No search path was given, so these include roots were inferred: {listed}.")
    if ambiguous := set().union(*(linker.ambiguous for linker in linkers)):
        yield ambiguity_notice(ambiguous)
    if shadowed := sorted(set().union(*(linker.resolver.shadowed_system_headers for linker in linkers))):
        message = f"These were taken for the system's, though the project has files so named: {examples(shadowed)}."
        yield Notice("system-namesake", message)
    if unexpanded := sorted({(graph.paths[file], line) for linker in linkers for file, _, line in linker.unexpanded}):
        places = examples(f"{path}:{line}" for path, line in unexpanded)
        yield Notice(
            "macro-include", f"{plural(len(unexpanded), 'include')} through macros could not be expanded: {places}."
        )
