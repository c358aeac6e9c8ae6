"""Selections: what a selector picks out of one graph."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from collections.abc import Set as AbstractSet
from functools import cached_property

from incguard.graph.model import PROJECT, Include, IncludeGraph
from incguard.graph.names import unnumbered
from incguard.graph.standard import STANDARD_HEADERS
from incguard.graph.view import View
from incguard.policy.patterns import UNKNOWN_FOLDER, Pattern
from incguard.policy.selectors import Selector, Term

Binding = Mapping[str, str]
Matches = dict[tuple[str, ...], set[int]]
_NOTHING: frozenset[int] = frozenset()


class Matcher:
    """Matches each pattern against a graph once, a folder at a time."""

    def __init__(self, graph: IncludeGraph) -> None:
        self.graph = graph
        self._matches: dict[tuple[str, tuple[str, ...]], Matches] = {}

    def select(self, selector: Selector) -> Selection:
        return Selection(self, selector, {})

    def matches(self, pattern: Pattern, names: tuple[str, ...]) -> Matches:
        """The files that match, by the values that they give to the captures `names`."""
        key = (pattern.text, names)
        if key not in self._matches:
            found: Iterable[tuple[tuple[str, ...] | None, Iterable[int]]]
            if names != pattern.captures:
                positions = [pattern.captures.index(name) for name in names]
                every = self.matches(pattern, pattern.captures)
                found = ((tuple(values[index] for index in positions), files) for values, files in every.items())
            elif pattern.is_spelling:
                found = ((pattern.match_at(spelling), files) for spelling, files in self._by_spelling.items())
            else:
                found = self._match_paths(pattern)
            matches: Matches = {}
            for values, files in found:
                if values is not None:
                    matches.setdefault(values, set()).update(files)
            self._matches[key] = matches
        return self._matches[key]

    def _match_paths(self, pattern: Pattern) -> Iterator[tuple[tuple[str, ...], Iterable[int]]]:
        paths, match_at = self.graph.paths, pattern.match_at
        if pattern.text == "**":
            yield (), self.graph.own_files
            return
        for folder, files in self._by_folder.items():
            if not folder.startswith(pattern.literal_folder):
                continue
            # `src/*` would match the folder `src/` itself with an empty name, which rightly selects all below it.
            values = pattern.match(folder) if folder else None
            if values is not None:
                yield values, files
            elif folder and pattern.folder_only:
                continue
            else:
                position = 0 if pattern.anchored else len(folder)
                for file in files:
                    if (values := match_at(paths[file], position)) is not None:
                        yield values, (file,)
        for file in self.graph.name_only:
            if (values := pattern.match(UNKNOWN_FOLDER + unnumbered(paths[file]))) is not None:
                yield values, (file,)

    @cached_property
    def _by_folder(self) -> dict[str, list[int]]:
        folders: dict[str, list[int]] = {}
        paths = self.graph.paths
        for file in self.graph.own_files - self.graph.name_only:
            path = paths[file]
            folders.setdefault(path[: path.rfind("/") + 1], []).append(file)
        return folders

    @cached_property
    def _by_spelling(self) -> dict[str, set[int]]:
        graph = self.graph
        spellings = {graph.paths[file][1:-1]: {file} for file in graph.externals}
        for file in graph.own_files:
            for include in graph.includes(file):
                if include.spelling is not None:
                    spellings.setdefault(include.spelling.replace("\\", "/"), set()).add(include.target)
        return spellings

    @cached_property
    def of_unread(self) -> Matcher:
        """For the files that exist but were not read."""
        return path_matcher(list(self.graph.completeness.unread))

    @cached_property
    def standard(self) -> frozenset[int]:
        return frozenset(file for file in self.graph.externals if self.graph.paths[file][1:-1] in STANDARD_HEADERS)


def path_matcher(paths: list[str]) -> Matcher:
    """For paths that are in no graph. A file's id is its position in `paths`."""
    return Matcher(IncludeGraph(paths, [PROJECT] * len(paths), [[]] * len(paths), lambda _: (), lambda _: None))


class Selection:
    """The value of a pattern option, as a check receives it. A capture that is not bound matches anything."""

    def __init__(self, matcher: Matcher, selector: Selector, binding: Binding) -> None:
        self._matcher = matcher
        self.selector = selector
        self.binding = binding

    @property
    def label(self) -> str:
        """A short name for messages."""
        label = self.selector.label
        for name, value in self.binding.items():
            label = label.replace(f"{{{name}}}", value)
        return label

    @cached_property
    def files(self) -> AbstractSet[int]:
        """The selected files. A spelling pattern selects whatever some include names that way."""
        terms = self.selector.terms
        if len(terms) == 1:
            return self._term_files(terms[0])
        files: set[int] = set()
        for term in terms:
            if term.negated:
                files -= self._term_files(term)
            else:
                files |= self._term_files(term)
        return files

    @property
    def exists(self) -> bool:
        """Whether it names any file, read or not."""
        return bool(self.files or self.among(self._matcher.of_unread).files)

    def among(self, matcher: Matcher) -> Selection:
        """The same patterns and captured values, applied to other files."""
        return Selection(matcher, self.selector, self.binding)

    def hits(self, include: Include) -> bool:
        """Whether the include's target, or its spelling, is selected."""
        for term in reversed(self.selector.terms):
            if term.group:
                matched = self._within(term.group).hits(include)
            else:
                matched = include.target in self._term_files(term)
                if matched and term.pattern and term.pattern.is_spelling:
                    spelling = include.spelling or self._matcher.graph.paths[include.target][1:-1]
                    values = term.pattern.match_at(spelling.replace("\\", "/"))
                    captured = zip(term.pattern.captures, values or ())
                    matched = values is not None and all(
                        self.binding.get(name, value) == value for name, value in captured
                    )
            if matched:
                return not term.negated
        return False

    def hits_in(self, view: View, holders: Iterable[int]) -> Iterator[Include]:
        """The selected includes that `holders` hold."""
        if not self.by_spelling:
            return view.includes_of(self.files, holders)
        possible = set().union(*(self._term_files(term) for term in self.selector.leaves() if not term.negated))
        return filter(self.hits, view.includes_of(possible, holders))

    def bind(self, binding: Binding) -> Selection:
        return Selection(self._matcher, self.selector, {**self.binding, **binding}) if binding else self

    def split(self) -> list[Selection]:
        """One selection for each value of the captures; just this one if there are none."""
        if not self.selector.captures:
            return [self]
        # Each value takes only the patterns that gave it, or an uncaptured pattern would be in every part.
        parts = {
            (pattern.captures, values)
            for pattern in self.selector.patterns()
            for values in self._matcher.matches(pattern, pattern.captures)
        }
        bound = [
            Selection(self._matcher, _keeping(self.selector, names), dict(zip(names, values)))
            for names, values in sorted(parts)
        ]
        return [selection for selection in bound if selection.files]

    @cached_property
    def by_spelling(self) -> bool:
        return any(term.pattern and term.pattern.is_spelling for term in self.selector.leaves())

    @property
    def names_externals(self) -> bool:
        return any(
            not term.negated and (not term.pattern or term.pattern.is_spelling) for term in self.selector.leaves()
        )

    def _within(self, selector: Selector) -> Selection:
        return Selection(self._matcher, selector, self.binding)

    def _term_files(self, term: Term) -> AbstractSet[int]:
        if term.group:
            return self._within(term.group).files
        if not term.pattern:
            return self._matcher.standard
        names = tuple([name for name in term.pattern.captures if name in self.binding])
        files = self._matcher.matches(term.pattern, names).get(tuple([self.binding[name] for name in names]), _NOTHING)
        name_only = self._matcher.graph.name_only
        return files - name_only if term.negated and term.pattern.folder_only and name_only else files


def _keeping(selector: Selector, captures: tuple[str, ...]) -> Selector:
    terms = []
    for term in selector.terms:
        if term.group and not term.negated:
            terms.append(term._replace(group=_keeping(term.group, captures)))
        elif term.negated or (term.pattern.captures if term.pattern else ()) == captures:
            terms.append(term)
    if len(terms) == 1 and terms[0].negated:
        terms = []
    return Selector(terms)
