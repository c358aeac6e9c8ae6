"""Takes each include's line from the sources, where they are at hand, and notices docs that are stale."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from incguard.cpp.conditions import describe
from incguard.cpp.directive import ANGLE, INCLUDE, MACRO, QUOTE, Directive
from incguard.cpp.expression import evaluate, names_in
from incguard.cpp.scan import Scan, scan
from incguard.errors import examples, plural
from incguard.fs.snapshot import Tree
from incguard.graph.builder import GraphBuilder
from incguard.graph.conventions import is_system_header
from incguard.graph.endings import header_made_from, sources_among
from incguard.graph.model import EXTERNAL, PROJECT, REACHED, Include, Notice, Suppression
from incguard.graph.names import FileIndex, could_mean, folder_of, name_of, normalize_path, unnumbered, without_ascent
from incguard.graph.unknown import Cause, Unknown
from incguard.link.sources import SourceSettings


def add_source_lines(
    builder: GraphBuilder, tree: Tree, spelled: Container[int], is_site: bool, settings: SourceSettings
) -> Predefined:
    """`spelled` are the files whose includes the docs spell out, and do not merely draw.

    Returns the macros that would make Doxygen show more includes of the project's files. A site is told to make
    source pages instead, and gets none.
    """
    stale = []
    unshown: list[Directive] = []
    conditional: list[Directive] = []
    own_files = [file for file, kind in enumerate(builder.kinds) if kind == PROJECT]
    index = FileIndex(tree.files)
    templates = {} if builder.has_spellings else _templates_with_includes(tree, index)
    for file in own_files:
        path = builder.paths[file]
        data = _read_if_present(tree, path)
        if data is None:
            stale.append(path)
            builder.includes[file] = [include._replace(line=None) for include in builder.includes[file]]
            continue
        source = scan(data)
        matcher = _DirectiveMatcher(builder, tree, source, is_spelled=file in spelled)
        builder.includes[file] = [matcher.located(include) for include in builder.includes[file]]
        if not matcher.source_agrees():
            stale.append(path)
        if file not in spelled and not builder.has_spellings:
            _note_undrawn_headers(builder, file, source, index, templates, settings)
        _note_unfollowed_macros(builder, file, source)
        _clear_gap_of_leaf(builder, file, source)
        unshown += matcher.unshown()
        conditional += [each for each in source.directives if each.condition]
        builder.line_counts[file] = source.line_count
        _replace_suppressions(builder, file, source)
    if stale:
        builder.notices.append(_stale_notice(stale))
    if is_site:
        return Predefined()
    unshown += _includes_of_files_with_no_graph(builder, tree, own_files)
    if not unshown:
        return Predefined()
    names = set(map(name_of, tree.files))

    def conditions_of(directives: list[Directive]) -> list[str]:
        return [describe(each.condition) or "" for each in directives if name_of(each.spelling) in names]

    return macros_for(conditions_of(unshown), conditions_of(conditional))


def _templates_with_includes(tree: Tree, index: FileIndex) -> dict[str, list[str]]:
    """Those that may include a file of the project, by the name of the header that a build makes of them."""
    templates: dict[str, list[str]] = {}
    for path in tree.files:
        if made := header_made_from(path):
            spellings = [each.spelling for each in scan(_read_if_present(tree, path) or b"").directives]
            if any(index.ending_with(without_ascent(each)) for each in spellings if not is_system_header(each)):
                templates.setdefault(made, []).append(path)
    return templates


def _note_undrawn_headers(
    builder: GraphBuilder,
    file: int,
    source: Scan,
    index: FileIndex,
    templates: Mapping[str, list[str]],
    settings: SourceSettings,
) -> None:
    """In a map, a header outside Doxygen's INPUT is a box with no name, and what it includes is not drawn."""
    unknowns = builder.unknowns.setdefault(file, [])
    if any(each.cause in (Cause.MENTIONED, Cause.TRUNCATED) for each in unknowns):
        return
    for directive in source.directives:
        if directive.condition or not directive.names_header or is_system_header(directive.spelling):
            continue
        meant = index.ending_with(without_ascent(directive.spelling)) or templates.get(name_of(directive.spelling))
        if meant and not any(path in builder.ids or settings.is_set_aside(path) for path in meant):
            detail = f"{directive.name.as_written()} is in no map"
            unknowns.insert(0, Unknown(Cause.UNDOCUMENTED, builder.paths[file], directive.line, detail))


def _note_unfollowed_macros(builder: GraphBuilder, file: int, source: Scan) -> None:
    """Doxygen leaves out an include through a macro, unless it is set to expand them."""
    unknowns = builder.unknowns.setdefault(file, [])
    shown_lines = {each.line for each in builder.includes[file]} | {each.line for each in unknowns}
    # A direct include that no directive accounts for is what Doxygen made of a macro.
    if any(each.line is None and each.evidence != REACHED for each in builder.includes[file]):
        return
    own_values = {each.body for each in source.definitions}
    for directive in source.directives:
        is_through_macro = directive.form == MACRO or directive.name.as_written() in own_values
        if is_through_macro and not directive.condition and directive.line not in shown_lines:
            detail = f"{directive.spelling}, through a macro"
            unknowns.insert(0, Unknown(Cause.UNDOCUMENTED, builder.paths[file], directive.line, detail))


def _clear_gap_of_leaf(builder: GraphBuilder, file: int, source: Scan) -> None:
    """A table that Doxygen does not parse is no gap, if its source has no includes to miss."""
    if not source.directives and not source.fault:
        builder.unknowns[file] = [each for each in builder.unknowns[file] if each.cause != Cause.UNDOCUMENTED]


def _includes_of_files_with_no_graph(builder: GraphBuilder, tree: Tree, documented: list[int]) -> list[Directive]:
    """Those under an #if. A file that has no others looks to Doxygen as if it included nothing."""
    folders = {folder_of(builder.paths[file]) for file in documented}
    paths = [path for path in sources_among(tree.files) if path not in builder.ids and folder_of(path) in folders]
    scans = [scan(_read_if_present(tree, path) or b"") for path in paths]
    return [directive for each in scans for directive in each.directives if directive.condition]


def _read_if_present(tree: Tree, path: str) -> bytes | None:
    if path not in tree.files:
        return None
    try:
        return tree.read(path)
    except OSError:
        return None


def _replace_suppressions(builder: GraphBuilder, file: int, source: Scan) -> None:
    lines = {include.line for include in builder.includes[file]}
    builder.suppressions = [each for each in builder.suppressions if each.file != file]
    for comment in source.suppressions:
        if comment.include_line is None or comment.include_line in lines:
            builder.suppressions.append(Suppression(file, *comment))


def _stale_notice(paths: list[str]) -> Notice:
    files = f"{plural(len(paths), 'file')}: {examples(sorted(paths))}"
    message = f"The docs are stale: the sources differ from them in {files}."
    remedy = "The docs' includes were checked. Run Doxygen again, or check the sources."
    return Notice("stale-docs", f"{message} {remedy}")


class _DirectiveMatcher:
    """Pairs the includes that the docs show for one file with the directives in its source."""

    def __init__(self, builder: GraphBuilder, tree: Tree, source: Scan, is_spelled: bool) -> None:
        self._builder = builder
        self._tree = tree
        self._is_spelled = is_spelled
        directives = source.directives
        self._directives = [directive for directive in directives if directive.names_header]
        self._has_macro_includes = len(self._directives) < len(directives)
        self._lines = {directive.line for directive in directives}
        # With the contexts of the include that took it, since each variant has its own copy of an include.
        self._taken: set[tuple[Directive, frozenset[str] | None]] = set()
        self._has_differed = False

    def located(self, include: Include) -> Include:
        directive = self._best_directive(include)
        if directive is None:
            return self._unmatched(include)
        self._taken.add((directive, include.contexts))
        if include.line not in (None, directive.line):
            self._has_differed = True
        # A drawn graph links <time.h> to any time.h of the project's.
        if not self._is_spelled and directive.form == ANGLE and is_system_header(directive.spelling):
            include = include._replace(target=self._builder.external(directive.spelling))
        return include._replace(
            line=directive.line,
            spelling=directive.spelling,
            form=directive.form,
            condition=describe(directive.condition),
        )

    def unshown(self) -> list[Directive]:
        """Those under an #if that no include was paired with."""
        shown = {directive.name for directive, _ in self._taken}
        return [each for each in self._directives if each.condition and each.name not in shown]

    def source_agrees(self) -> bool:
        """For after all of the file's includes have been located."""
        if self._has_differed:
            return False
        if not self._is_spelled:
            return True
        shown = {directive.name for directive, _ in self._taken}
        unconditional = [each for each in self._directives if each.kind == INCLUDE and not each.condition]
        return all(directive.name in shown for directive in unconditional)

    def _best_directive(self, include: Include) -> Directive | None:
        if include.evidence == REACHED:
            return None

        def unlikeliness(directive: Directive) -> tuple[bool, bool]:
            return directive.line != include.line, (directive, include.contexts) in self._taken

        fitting = [directive for directive in self._directives if self._fits(directive, include)]
        return min(fitting, key=unlikeliness, default=None)

    def _unmatched(self, include: Include) -> Include:
        # Doxygen may have expanded a macro that the source alone does not explain.
        if self._has_macro_includes and include.line in self._lines:
            return include
        if not self._has_macro_includes and include.evidence != REACHED:
            self._has_differed = True
        return include._replace(line=None)

    def _fits(self, directive: Directive, include: Include) -> bool:
        if include.spelling is not None:
            return directive.spelling == include.spelling and include.form in (None, directive.form)
        target = unnumbered(self._builder.paths[include.target])
        kind = self._builder.kinds[include.target]
        if kind == EXTERNAL:
            return could_mean(target[1:-1], directive.spelling)
        if kind == PROJECT and directive.form == QUOTE:
            folder = folder_of(self._builder.paths[include.source])
            beside = self._tree.real(normalize_path(folder + directive.spelling))
            if beside:
                return beside == target
        return could_mean(directive.spelling, target, kind == PROJECT)


# The macros to list under PREDEFINED in a Doxyfile, for its graphs to show the includes that lie under an #if.

_MAX_NAMES_IN_CONDITION = 8
_MAX_SHOWN = 20
_OPERATORS = {"defined", "and", "or", "not"}


class Predefined(NamedTuple):
    revealing: Sequence[str] = ()  # together they hide no include that Doxygen would show without them
    two_sided: Sequence[str] = ()  # neither with one of these nor without it do maps show all

    @property
    def caveat(self) -> str:
        if not self.two_sided:
            return ""
        return f"An #if on {examples(self.two_sided)} has includes on both sides. Check maps made each way."


def macros_for(hidden: Iterable[str], shown: Iterable[str] = ()) -> Predefined:
    """There is a condition for each include. Of many macros, it gives those that reveal the most."""
    conditions = Counter(hidden)
    counts: Counter[str] = Counter()
    for condition, count in conditions.items():
        for name in _fewest_that_satisfy(condition):
            counts[name] += count
    candidates = sorted(counts, key=lambda name: (-counts[name], name))[:_MAX_SHOWN]
    names_by_condition = {condition: names_in(condition) for condition in {*conditions, *shown}}
    revealing: list[str] = []
    for name in candidates:
        affected = [condition for condition, names in names_by_condition.items() if name in names]
        if all(_holds(each, [*revealing, name]) for each in affected if _holds(each, revealing)):
            revealing.append(name)
    left = [each for each in conditions if not _holds(each, revealing) and _fewest_that_satisfy(each)]
    blocking = {name for each in left for name in names_by_condition[each] if name not in _fewest_that_satisfy(each)}
    return Predefined(revealing, [name for name in candidates if name not in revealing or name in blocking])


def _fewest_that_satisfy(condition: str) -> tuple[str, ...]:
    names = sorted(names_in(condition) - _OPERATORS)[:_MAX_NAMES_IN_CONDITION]
    for count in range(len(names) + 1):
        for defined in combinations(names, count):
            if _holds(condition, defined):
                return defined
    return ()


def _holds(condition: str, defined: Collection[str]) -> bool:
    """Doxygen defines no macro itself, and gives 1 to one that is listed with no value."""
    return bool(
        evaluate(condition, {name: "1" if name in defined else None for name in names_in(condition) - _OPERATORS})
    )
