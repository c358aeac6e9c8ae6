"""The edges that a walk found, each with its contexts, as plain data."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Container, Iterable, Mapping, Sequence
from collections.abc import Set as AbstractSet
from functools import cache, partial, reduce
from itertools import repeat
from operator import or_
from typing import NamedTuple

from incguard.cpp.conditions import describe
from incguard.cpp.directive import QUOTE, Directive
from incguard.cpp.scan import Scan
from incguard.fs.snapshot import Tree
from incguard.graph.bitsets import lowest_bit
from incguard.graph.model import MISSING, Include, Linking
from incguard.graph.names import folder_of, normalize_path
from incguard.link.builds import Context, Disagreement, merge_builds, with_imported_builds
from incguard.link.lookup import Resolution
from incguard.link.questions import Link, Nodes
from incguard.link.resolver import Compilation
from incguard.link.walk import Walk


class SourceIncludes(NamedTuple):
    """Each file's includes. Those of a plain file are made on demand, from its scan and its row."""

    paths: Sequence[str]
    scans: Mapping[str, Scan]
    rows: Mapping[int, Sequence[int]]  # by file. Each number is a target, or a key of `links`.
    links: Mapping[int, Link]
    records: Mapping[int, Sequence[Include]]  # of the other files
    ignored: AbstractSet[str]  # see `_ignored_misses`
    file_contexts: Mapping[int, frozenset[str]]

    def of(self, file: int) -> Sequence[Include]:
        if file in self.records or not self.rows.get(file):
            return self.records.get(file, ())
        path = self.paths[file]
        includes = []
        for directive, number in zip(self.scans[path].directives, self.rows[file], strict=True):
            link = self.links.get(number) or _plain_link(directive, number)
            includes.append(_include(file, path, directive, link, self.ignored, self.file_contexts.get(file)))
        return includes


# An include's path and line, and the build contexts in which it has some link. None stands for all.
Place = tuple[str, int, frozenset[str] | None]


class Linked(NamedTuple):
    nodes: Nodes
    targets: list[Sequence[int]]
    includes: SourceIncludes
    links: Collection[Link]  # those in use
    special_scans: Mapping[str, Scan]  # of the graph's files, those that are not plain
    unexpanded: Mapping[str, Sequence[Directive]]
    open_includes: Mapping[Link, Collection[Place]]  # of those that may mean other files
    contexts: Mapping[str, str | None]
    linking: Linking


def edges_of(walk: Walk, scans: Mapping[str, Scan], tree: Tree, compilation: Compilation) -> Linked:
    paths = walk.nodes.paths
    ignored = _ignored_misses(walk, tree)
    # Most files have the same includes in every build that reaches them, and keep their rows. The others get records.
    links, rows = _uniform_rows(walk)
    per_build = {
        file: _builds_by_include(walk, file, scans, ignored) for file in sorted(walk.builds_of.keys() - rows.keys())
    }

    targets = list(map(rows.get, range(len(paths)), repeat([])))
    target_of_link = {number: link.target for number, link in links.items()}
    has_no_link = set(links).isdisjoint
    for file, row in rows.items():
        if not has_no_link(row):
            targets[file] = list(map(target_of_link.get, row, row))
    for file, builds_by_include in per_build.items():
        targets[file] = [include.target for include in builds_by_include]

    disagreements = _disagreements(walk, per_build)
    contexts = _contexts(walk, set().union(*disagreements.values()))
    names_of = cache(partial(_names_unless_all, contexts, {}))
    file_contexts = {}
    variants = {}
    records = {file: list(builds_by_include) for file, builds_by_include in per_build.items()}
    if len(contexts) > 1:
        variants = {context.name: context.variant for context in contexts}
        file_contexts = {file: names for file, builds in walk.builds_of.items() if (names := names_of(builds))}
        for file, builds_by_include in per_build.items():
            records[file] = [each._replace(contexts=names_of(builds)) for each, builds in builds_by_include.items()]

    questions = walk.questions
    spellings = [*questions.spellings_beside, *((link.name.spelling, link.target) for link in questions.links)]
    return Linked(
        nodes=walk.nodes,
        targets=targets,
        includes=SourceIncludes(paths, scans, rows, links, records, ignored, file_contexts),
        links=[*questions.links, *questions.forced_links],
        special_scans={paths[file]: scans[paths[file]] for file in sorted(walk.branchings)},
        unexpanded=_unexpanded(walk),
        open_includes=_open_includes(walk, scans, ignored, names_of),
        contexts=variants,
        linking=Linking(spellings, disagreements.keys(), compilation),
    )


def _ignored_misses(walk: Walk, tree: Tree) -> set[str]:
    """Where unresolved includes in quotes would lie beside their files, if git ignores that: the build makes them."""
    paths = set()
    for path, question in walk.questions.misses_beside:
        if any(link.found.problem and not link.found.unlisted for link in walk.questions.answers(question)):
            paths.add(path)
    return tree.ignored(paths)


def _uniform_rows(walk: Walk) -> tuple[dict[int, Link], dict[int, Sequence[int]]]:
    """Links by number, and the rows of the files whose includes are the same in all the builds that reach them.

    In a row, a number from 0 up is a file's id, and a negative one is a question. Nearly every question has one link,
    which takes its number. Then the file's row will do as it is.
    """
    answers = walk.questions.all_answers()
    links = {question: next(iter(found)) for question, found in answers.items() if len(found) == 1}
    split = {question for question, found in answers.items() if len(found) > 1}
    rows = dict(walk.rows)
    for file in walk.forced:
        rows.pop(file, None)

    @cache
    def only_link(question: int, builds: int) -> int | None:
        first, *others = [link for link, having in answers[question].items() if having & builds]
        # Links that differ only in how they were found make the same include.
        if any((other.target, other.found.problem) != (first.target, first.found.problem) for other in others):
            return None
        if not first.found.problem:
            return first.target
        number = -len(answers) - len(links) - 1  # below every question and link so far
        links[number] = first
        return number

    for file in [file for file, row in rows.items() if not split.isdisjoint(row)] if split else ():
        builds = walk.builds_of[file]
        numbers = [only_link(number, builds) if number in split else number for number in rows.pop(file)]
        uniform = [number for number in numbers if number is not None]
        if len(uniform) == len(numbers):
            rows[file] = uniform
    return links, rows


def _builds_by_include(
    walk: Walk, file: int, scans: Mapping[str, Scan], ignored: AbstractSet[str]
) -> dict[Include, int]:
    path = walk.nodes.paths[file]
    reaching = walk.builds_of[file]
    live_builds = walk.branchings[file].headers if file in walk.branchings else {}
    numbered: Iterable[tuple[Directive, int]]
    if file in walk.branchings:
        numbered = [(each, walk.numbers[file][each]) for each in live_builds if each in walk.numbers[file]]
    else:
        numbered = zip(scans.get(path, Scan()).directives, walk.rows[file], strict=True)

    found: dict[Include, int] = defaultdict(int)
    for directive, number in numbered:
        answers = walk.questions.answers(number) if number < 0 else {_plain_link(directive, number): reaching}
        for link, having in answers.items():
            if builds := having & reaching & live_builds.get(directive, reaching):
                found[_include(file, path, directive, link, ignored)] |= builds
    for target, builds in walk.forced.get(file, {}).items():
        found[Include(file, target)] |= builds

    def in_source_order(include: Include) -> tuple[bool, int, int]:
        if include.line is None:
            return True, 0, 0
        return False, include.line, lowest_bit(found[include])

    return {include: found[include] for include in sorted(found, key=in_source_order)}


def _plain_link(directive: Directive, target: int) -> Link:
    return Link(directive.name, Resolution(), target)


def _include(
    file: int,
    path: str,
    directive: Directive,
    link: Link,
    ignored: AbstractSet[str],
    contexts: frozenset[str] | None = None,
) -> Include:
    problem = link.found.problem
    if problem and (_is_made_beside(path, link, ignored) or (problem == MISSING and _is_optional(directive))):
        problem = None
    return Include(
        file,
        link.target,
        directive.line,
        directive.spelling,
        directive.form,
        describe(directive.condition),
        contexts=contexts,
        problem=problem,
        follows_definition=directive.follows_definition,
    )


def _is_made_beside(path: str, link: Link, ignored: AbstractSet[str]) -> bool:
    is_missed_beside = link.found.problem and link.name.form == QUOTE and not link.found.unlisted
    return bool(is_missed_beside and ignored) and normalize_path(folder_of(path) + link.name.spelling) in ignored


def _is_optional(directive: Directive) -> bool:
    """Whether it is in the branch that is taken if a __has_include finds it."""
    literals = (f'"{directive.spelling}"', f"<{directive.spelling}>")
    for clause in directive.condition:
        if clause.looks_for_header and any(literal in clause.expression for literal in literals):
            return clause.evaluate({}, lambda _: True) is not False
    return False


def _open_includes(
    walk: Walk, scans: Mapping[str, Scan], ignored: AbstractSet[str], names_of: Callable[[int], frozenset[str] | None]
) -> dict[Link, list[Place]]:
    candidates = walk.nodes.candidates
    open_links = {}
    for question, answers in walk.questions.all_answers().items():
        if links := [each for each in answers.items() if _is_open(each[0], candidates)]:
            open_links[question] = links
    places: dict[Link, list[Place]] = {link: [] for links in open_links.values() for link, _ in links}
    # A link is slow to hash, and a kernel has tens of thousands of these includes.
    lists = {number: [(*each, places[each[0]]) for each in links] for number, links in open_links.items()}

    def add(file: int, number: int, line: int, builds: int, is_optional: bool = False) -> None:
        path = walk.nodes.paths[file]
        for link, having, found in lists[number]:
            # A __has_include asks only the search path, and that was given.
            if is_optional and link.found.problem == MISSING:
                continue
            if having & builds and not _is_made_beside(path, link, ignored):
                found.append((path, line, names_of(having & builds)))

    has_none = set(open_links).isdisjoint
    for file, row in walk.rows.items():
        if not has_none(row):
            for number, line in zip(row, scans[walk.nodes.paths[file]].lines):
                if number in lists:
                    add(file, number, line, walk.builds_of.get(file, 0))
    for file, numbers in walk.numbers.items():
        for directive, number in numbers.items():
            if number in lists:
                builds = walk.builds_of[file] & walk.branchings[file].headers[directive]
                add(file, number, directive.line, builds, _is_optional(directive))
    return places


def _is_open(link: Link, candidates: Container[int]) -> bool:
    return bool(link.found.rivals or (link.found.problem and link.target in candidates))


def _disagreements(walk: Walk, per_build: Mapping[int, Mapping[Include, int]]) -> dict[int, set[Disagreement]]:
    """By the file that they are about."""
    by_file = {}
    for file, builds_by_include in per_build.items():
        reaching = walk.builds_of[file]
        if partial_builds := set(builds_by_include.values()) - {reaching}:
            by_file[file] = {Disagreement(builds, reaching & ~builds) for builds in partial_builds}
    return by_file


def _contexts(walk: Walk, disagreements: Collection[Disagreement]) -> list[Context]:
    in_use = reduce(or_, set(walk.builds_of.values()), 0)
    contexts = merge_builds(walk.builds, disagreements, in_use)
    return [with_imported_builds(context, walk.builds, walk.module_uses) for context in contexts]


def _names_unless_all(
    contexts: Sequence[Context], distinct: dict[frozenset[str], frozenset[str]], builds: int
) -> frozenset[str] | None:
    """Of the contexts that have any of these builds. Thousands of masks give equal sets, so `distinct` has one each."""
    names = frozenset(context.name for context in contexts if context.builds & builds)
    if len(names) == len(contexts):
        return None
    return distinct.setdefault(names, names)


def _unexpanded(walk: Walk) -> dict[str, list[Directive]]:
    unexpanded = {}
    for file, branching in walk.branchings.items():
        if directives := [each for each, builds in branching.unexpanded.items() if builds & walk.builds_of[file]]:
            unexpanded[walk.nodes.paths[file]] = directives
    return unexpanded
