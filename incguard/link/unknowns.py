"""What linking could not account for, as unknowns for the engine and as notes for the reader."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain

from incguard.cpp.directive import MODULE, Directive
from incguard.cpp.scan import Scan
from incguard.errors import examples, plural
from incguard.fs.snapshot import is_outside
from incguard.graph.builder import cause_of_unresolved
from incguard.graph.endings import ASSEMBLY_ENDINGS, ending_of
from incguard.graph.model import EXTERNAL, Include, Notice
from incguard.graph.names import as_written, normalize_path
from incguard.graph.unknown import Cause, Unknown, gap_rank
from incguard.link.edges import Linked
from incguard.link.questions import Link
from incguard.link.sources import Sources


def find_unknowns(sources: Sources, linked: Linked, others: Mapping[str, Scan]) -> list[Unknown]:
    """`others` are the scans of the files that have no source's ending."""
    gaps = [
        *_faults(linked),
        *_includes_of_absent_files(sources, linked),
        *(Unknown(Cause.COMMAND, unit.path, detail=word) for unit in sources.units for word in unit.unknown_words[:1]),
        *_unexpanded_macros(linked),
        *_unexpanded_in_made_headers(linked),
        *(Unknown(Cause.EXCLUDED, path) for path in _excluded_files(sources, linked)),
    ]
    gaps = sorted(set(gaps), key=lambda gap: (gap.path, gap_rank(gap.cause), gap.detail, gap.line))
    unseen = [each for each in _unseen(sources, others) if each.path not in linked.nodes.ids]
    return [*gaps, *unseen, *_open_includes(linked), *_externals_of_made_headers(linked)]


def _faults(linked: Linked) -> Iterator[Unknown]:
    for path, scan in linked.special_scans.items():
        if not scan.fault:
            continue
        if scan.fault.line is None:
            yield Unknown(Cause.UNREADABLE, path, detail=scan.fault.message)
        # Assembly with no include may be for an assembler that has no preprocessor.
        elif scan.operands or ending_of(path) not in ASSEMBLY_ENDINGS:
            yield Unknown(Cause.MALFORMED, path, scan.fault.line, scan.fault.message)


def _includes_of(linked: Linked, targets: Collection[int]) -> Iterator[Include]:
    has_none = set(targets).isdisjoint
    for file, row in enumerate(linked.targets if targets else ()):
        if not has_none(row):
            yield from (include for include in linked.includes.of(file) if include.target in targets)


def _includes_of_absent_files(sources: Sources, linked: Linked) -> Iterator[Unknown]:
    absent = {link.target: link.found.absent for link in linked.links if link.found.absent}
    paths = linked.nodes.paths
    for include in _includes_of(linked, absent):
        place = absent[include.target]
        detail = f"{paths[include.target]} may be in {place}: {sources.tree.absent[place]}"
        yield Unknown(Cause.ABSENT, paths[include.source], include.line, detail)


def _unexpanded_in_made_headers(linked: Linked) -> Iterator[Unknown]:
    unexpanded = {link.target: link.found.unexpanded for link in linked.links if link.found.unexpanded}
    for include in _includes_of(linked, unexpanded):
        yield Unknown(Cause.MACRO, linked.nodes.paths[include.source], include.line, unexpanded[include.target])


def _externals_of_made_headers(linked: Linked) -> Iterator[Unknown]:
    externals: dict[int, tuple[str, ...]] = {}
    for _, found, target in linked.links:
        if found.externals:
            externals[target] = tuple(sorted({*externals.get(target, ()), *found.externals}))
    paths = linked.nodes.paths
    for each in _includes_of(linked, externals):
        written = as_written(each.spelling or paths[each.target][1:-1], each.form)
        yield Unknown(
            Cause.LEADS_OUT, paths[each.source], each.line, written, externals[each.target], paths[each.target]
        )


def _unexpanded_macros(linked: Linked) -> Iterator[Unknown]:
    for path, directives in linked.unexpanded.items():
        for directive in directives:
            if not _is_assembly_comment(path, directive.spelling):
                yield Unknown(Cause.MACRO, path, directive.line, directive.spelling)


def _is_assembly_comment(path: str, operand: str) -> bool:
    """In many assemblers a # starts a comment, such as `# include the carry`. No macro's use looks like that."""
    return ending_of(path) in ASSEMBLY_ENDINGS and " " in operand and "(" not in operand


def _excluded_files(sources: Sources, linked: Linked) -> list[str]:
    """Those that includes led to all the same."""
    nodes = linked.nodes
    files = range(len(sources.starts), len(nodes.paths))
    paths = [nodes.paths[file] for file in files if nodes.kinds[file] != EXTERNAL]
    return list(filter(sources.is_excluded, paths))


def _unseen(sources: Sources, others: Mapping[str, Scan]) -> Iterator[Unknown]:
    """What has includes, or may have, and is not read unless an include leads to it."""
    for path, scan in others.items():
        if scan.declared_modules and scan.lines:
            yield Unknown(Cause.ENDING, path, scan.lines[0])
        elif includes := [each for each in scan.directives if each.names_header]:
            names = [include.spelling.replace("\\", "/") for include in includes]
            namesakes = set(chain.from_iterable(map(sources.index.with_name_of, names)))
            yield Unknown(Cause.ENDING, path, includes[0].line, may_mean=tuple(sorted(namesakes)))
    for path, cause in sorted(sources.tree.absent.items()):
        may_have_includes = path.endswith("/") or sources.settings.is_source(path)
        if may_have_includes and sources.is_in_places(path) and not sources.settings.is_set_aside(path):
            yield Unknown(Cause.UNSEEN, path, detail=cause)


def _open_includes(linked: Linked) -> Iterator[Unknown]:
    """An unresolved name may mean all that it may anywhere, since a saved graph has its candidates by name."""
    paths = linked.nodes.paths
    candidates = {node: tuple(sorted(map(paths.__getitem__, files))) for node, files in linked.nodes.candidates.items()}
    for link, places in linked.open_includes.items():
        written = as_written(*link.name)
        target = paths[link.target]
        may_mean = link.found.rivals or candidates[link.target]
        for path, line, contexts in places:
            if link.found.rivals:
                yield Unknown(Cause.GUESSED, path, line, written, may_mean, target, contexts)
            elif cause := cause_of_unresolved(link.found.problem, link.name.form, path, may_mean):
                yield Unknown(cause, path, line, written, may_mean, target)


# What a reader of the report should know about how the sources were read.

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
    is_generated = sources.settings.is_generated or (lambda _text, _is_spelling: False)
    unnamed = [link for link in links if link.found.unlisted and not is_generated(link.name.spelling, True)]
    on_disk = {path for link in unnamed if (path := link.found.unlisted) and not is_generated(path, False)}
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
