"""What a reader of the report should know about how the sources were read."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence

from incguard.cpp.directive import MODULE, Directive
from incguard.errors import examples, plural
from incguard.fs.tree import is_outside
from incguard.graph.model import Notice
from incguard.graph.names import normalize_path
from incguard.graph.unknown import Cause, Unknown
from incguard.link.edges import Linked
from incguard.link.questions import Link
from incguard.link.sources import Sources

_ROOTS_SHOWN = 12


def source_notices(sources: Sources, linked: Linked, unknowns: Sequence[Unknown]) -> list[Notice]:
    links = linked.links
    notices = [
        Notice("malformed", f"{each.path}:{each.line}: {each.detail}")
        for each in unknowns
        if each.cause == Cause.MALFORMED
    ]
    roots = _inferred_roots(links)
    if roots:
        listed = examples([root or "./" for root in roots], _ROOTS_SHOWN)
        message = f"No search path was given, so these include roots were inferred: {listed}."
        notices.append(Notice("inferred-roots", message))
    undecided = [link for link in links if link.found.candidates]
    ambiguous = {link.name.as_written() for link in undecided if not link.found.unlisted and link.name.form != MODULE}
    if ambiguous:
        notices.append(ambiguity_notice(ambiguous))
    if modules := sorted({link.name.spelling for link in undecided if link.name.form == MODULE}):
        message = f"Imports of these modules were not followed, since several files declare each: {examples(modules)}."
        notices.append(Notice("ambiguous", f"{message} `exclude` or a compile database says which."))
    shadowed = {f"<{normalize_path(link.name.spelling)}>" for link in links if link.found.has_project_namesake}
    if shadowed:
        listed = examples(sorted(shadowed))
        message = f"These were taken for the system's, though the project has files so named: {listed}."
        notices.append(Notice("system-namesake", message))
    if linked.unexpanded:
        notices.append(_macro_notice(linked.unexpanded))
    notices += _ignored_notices(sources, links)
    notices += _unknown_word_notices(sources)
    notices += _unseen_notices(unknowns)
    return notices


def ambiguity_notice(names_as_written: Collection[str]) -> Notice:
    count = plural(len(names_as_written), "include name")
    message = f"{count} may mean a project file, but could not be resolved: {examples(sorted(names_as_written))}."
    return Notice("ambiguous", f"{message} A compile database, or a full search path in `include-dirs`, says which.")


def _ignored_notices(sources: Sources, links: Collection[Link]) -> Iterator[Notice]:
    on_disk = {link.found.unlisted for link in links if link.found.unlisted}
    ignored = sorted(path for path in on_disk if path not in sources.tree.files and not is_outside(path))
    if ignored:
        message = f"Git ignores {plural(len(ignored), 'included file')}, which the rules see as outside the project"
        yield Notice("ignored-headers", f"{message}: {examples(ignored)}. To match one, use a pattern like <a.h>.")


def _unknown_word_notices(sources: Sources) -> Iterator[Notice]:
    words = sorted({word for unit in sources.units for word in unit.unknown_words})
    if words:
        message = "These arguments of the compile commands name a project file or folder, and were not understood"
        yield Notice("unknown-flags", f"{message}: {examples(words)}.")


def _unseen_notices(unknowns: Sequence[Unknown]) -> Iterator[Notice]:
    skipped = [each.path for each in unknowns if each.cause == Cause.ENDING]
    if skipped:
        message = f"Includes were not read in {plural(len(skipped), 'file')} with an unknown extension"
        yield Notice("unread-endings", f"{message}: {examples(skipped)}. List them in `endings` or `exclude`.")
    absent = [f"{each.path} ({each.detail})" for each in unknowns if each.cause == Cause.UNSEEN]
    if absent:
        yield Notice("absent", f"Part of the project could not be read: {examples(absent)}.")


def _inferred_roots(links: Collection[Link]) -> list[str]:
    """Those that resolved the most spellings are first."""
    uses = {
        (found.inferred_root, normalize_path(name.spelling))
        for name, found, _ in links
        if found.inferred_root is not None
    }
    counts = Counter(root for root, _ in uses)
    return sorted(counts, key=lambda root: (-counts[root], root))


def _macro_notice(unexpanded: Mapping[str, Sequence[Directive]]) -> Notice:
    places = {(path, directive.line) for path, directives in unexpanded.items() for directive in directives}
    listed = examples([f"{path}:{line}" for path, line in sorted(places)])
    return Notice("macro-include", f"{plural(len(places), 'include')} through macros could not be expanded: {listed}.")
