"""Selections: what a selector picks out of one graph."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from collections.abc import Set as AbstractSet
from functools import cached_property
from typing import Any

from incguard.graph.model import PROJECT, Include, IncludeGraph, ListedIncludes
from incguard.graph.names import name_of, shows_folder, unnumbered
from incguard.graph.view import View
from incguard.policy.pattern_index import Matches, PatternIndex
from incguard.policy.patterns import Pattern, Values
from incguard.policy.selectors import Selector, Term
from incguard.policy.writing import literal_pattern

# The value of each capture that is bound.
Binding = Mapping[str, str]
_NOTHING: frozenset[int] = frozenset()
_ANY_VALUE = "?"


class Taking:
    """Which files a selection takes of those that have no folder, and whose folders would decide it."""

    BY_NAME = "by name"  # those whose names match
    CERTAIN = "certain"  # none
    POSSIBLE = "possible"  # all


class Matcher:
    """Makes the selections of one graph, which share the work of matching."""

    def __init__(self, graph: IncludeGraph, of_same_paths: PatternIndex | None = None) -> None:
        self.graph = graph
        self.index = PatternIndex(graph, of_same_paths)
        self._of_paths: dict[tuple[str, ...], Matcher] = {}

    def select(self, selector: Selector, taking: str = Taking.BY_NAME) -> Selection:
        return Selection(self, selector, {}, taking)

    def select_in(self, value: Any, taking: str = Taking.CERTAIN) -> Any:
        """An option's value as a check receives it."""
        if isinstance(value, Selector):
            return self.select(value, taking)
        if isinstance(value, list):
            return [self.select_in(item, taking) for item in value]
        if isinstance(value, dict):
            return {key: self.select_in(item, taking) for key, item in value.items()}
        return value

    def matches(self, pattern: Pattern, names: tuple[str, ...]) -> Matches:
        """The files that match, by the values that they give to the captures `names`."""
        return self.index.matches(pattern, names)

    @cached_property
    def of_unread(self) -> Matcher:
        """For the files that exist but were not read."""
        return path_matcher(list(self.graph.completeness.unread))

    def of_paths(self, paths: tuple[str, ...]) -> Matcher:
        """A `path_matcher` that is kept, for a check that needs it in each build context."""
        if paths not in self._of_paths:
            self._of_paths[paths] = path_matcher(list(paths))
        return self._of_paths[paths]


def selections_in(value: Any) -> Iterator[Selection]:
    """Those in what `Matcher.select_in` gave."""
    if isinstance(value, Selection):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from selections_in(item)


def path_matcher(paths: list[str]) -> Matcher:
    """For paths that are in no graph. A file's id is its position in `paths`."""
    graph = IncludeGraph(
        paths,
        kinds=[PROJECT] * len(paths),
        targets=[[]] * len(paths),
        includes_by_file=ListedIncludes([()] * len(paths)),
        line_counts=[None] * len(paths),
    )
    return Matcher(graph)


class Selection:
    """The value of a pattern option, as a check receives it. A capture that is not bound matches anything."""

    def __init__(self, matcher: Matcher, selector: Selector, binding: Binding, taking: str = Taking.BY_NAME) -> None:
        self._matcher = matcher
        self._taking = taking
        self.selector = selector
        self.binding = binding

    @property
    def label(self) -> str:
        """A short name for messages."""
        return _with_values(self.selector.label, self.binding)

    @property
    def written(self) -> tuple[str, ...]:
        """As a config would have it, with the captured values filled in."""
        texts = [f"!{term.text}" if term.negated else term.text for term in self.selector.terms]
        return tuple(map(self._filled_in, texts))

    @property
    def first_folder(self) -> str:
        """The first pattern that adds files by where they are, with the captured values filled in."""
        return next((self._filled_in(each.text) for each in self.selector.patterns() if each.needs_folder), "")

    @property
    def has_free_capture(self) -> bool:
        return any(name not in self.binding for name in self.selector.captures)

    @cached_property
    def files(self) -> AbstractSet[int]:
        """The selected files. A spelling pattern selects whatever some include names that way."""
        if self._taking == Taking.BY_NAME or not self.undecided:
            return self.by_name
        if self._taking == Taking.CERTAIN:
            return self.by_name - self.undecided
        return self.by_name | self.undecided

    @cached_property
    def by_name(self) -> AbstractSet[int]:
        """As `files`, with a file that has no folder taken to be at the top."""
        terms = self.selector.terms
        if len(terms) == 1:
            # Saves copying a set that may hold the whole project.
            return self._term_files(terms[0])
        files: set[int] = set()
        for term in terms:
            if term.negated:
                files -= self._term_files(term)
            else:
                files |= self._term_files(term)
        return files

    @cached_property
    def undecided(self) -> AbstractSet[int]:
        """The files with no folder that are selected if they are in some folders, and not if they are in others."""
        name_only = self._matcher.graph.name_only
        if not name_only:
            return _NOTHING
        # What `Neon*` names is not in doubt for `!**/test/`, or no list could be sure of any such file.
        named = self._matching(pattern for pattern in self.selector.patterns() if pattern.tells_names)
        # Doxygen gives namesakes a folder or two, which count for more than a name.
        paths = self._matcher.graph.paths
        if folder := self.first_folder:
            named = {file for file in named if "/" not in paths[file] or shows_folder(paths[file], folder)}
        certain: set[int] = set()
        undecided: set[int] = set()
        for term in self.selector.terms:
            maybe = self._undecided_by(term)
            surely = (self._term_files(term) & name_only) - maybe
            if self._is_told_by_names(term):
                maybe = {file for file in maybe if shows_folder(paths[file], term.text)}
            if term.negated:
                undecided |= (certain & maybe) - named
                undecided -= surely
                certain -= undecided | surely
            else:
                certain |= surely
                undecided |= maybe
                undecided -= certain
        return undecided

    @property
    def exists(self) -> bool:
        """Whether it names any file, read or not."""
        if self.by_name:
            return True
        return bool(self.among_unread.files)

    @property
    def among_unread(self) -> Selection:
        return self.among(self._matcher.of_unread)

    @cached_property
    def by_spelling(self) -> bool:
        """Whether two includes of one file can differ in being selected."""
        return any(term.pattern and term.pattern.is_spelling for term in self.selector.leaves())

    @cached_property
    def maybe_by_spelling(self) -> AbstractSet[int]:
        """The other files that it would select, if an include spelled them by an end of their path."""
        graph = self._matcher.graph
        patterns = [pattern for pattern in self.selector.patterns() if pattern.is_spelling]
        if not patterns or graph.completeness.has_spellings:
            return _NOTHING
        matches = self._matcher.index.match_spelling
        files = set()
        for file in (graph.own_files | graph.externals) - self.files:
            steps = graph.paths[file].strip("<>").split("/")
            spellings = ["/".join(steps[start:]) for start in range(len(steps))]
            if any(matches(pattern, spelling) is not None for pattern in patterns for spelling in spellings):
                files.add(file)
        return files

    @property
    def names_externals(self) -> bool:
        for term in self.selector.leaves():
            is_path_pattern = term.pattern and not term.pattern.is_spelling
            if not term.negated and not is_path_pattern:
                return True
        return False

    def among(self, matcher: Matcher) -> Selection:
        """The same patterns and captured values, applied to other files."""
        return Selection(matcher, self.selector, self.binding)

    def among_paths(self, paths: tuple[str, ...]) -> list[str]:
        """Those that it selects. They need not be in the graph."""
        return [paths[file] for file in self.among(self._matcher.of_paths(paths)).files]

    def bind(self, binding: Binding) -> Selection:
        if not binding:
            return self
        return Selection(self._matcher, self.selector, {**self.binding, **binding}, self._taking)

    def split(self) -> list[Selection]:
        """One selection for each value of the captures; just this one if there are none."""
        if not self.selector.captures:
            return [self]
        return list(self._parts)

    @cached_property
    def _parts(self) -> list[Selection]:
        """A rule asks for them in each build context."""
        captured: set[tuple[tuple[str, ...], Values]] = set()
        for pattern in self.selector.patterns():
            for values in self._matcher.matches(pattern, pattern.captures):
                captured.add((pattern.captures, values))
        parts = []
        for names, values in sorted(captured):
            # Each value takes only the patterns that gave it, or an uncaptured pattern would be in every part.
            part = Selection(self._matcher, self.selector.with_captures(names), dict(zip(names, values)), self._taking)
            if part.by_name:
                parts.append(part)
        if self._taking == Taking.POSSIBLE and self.undecided:
            # A capture may have another value too, all of whose files lack a folder.
            parts.append(self.bind(dict.fromkeys(self.selector.captures, _ANY_VALUE)))
        return parts

    def hits(self, include: Include) -> bool:
        """Whether the include's target, or its spelling, is selected."""
        if self._taking != Taking.BY_NAME and include.target in self.undecided:
            return self._taking == Taking.POSSIBLE
        for term in reversed(self.selector.terms):
            if self._term_hits(term, include):
                return not term.negated
        return False

    def hits_in(self, view: View, includers: Iterable[int]) -> Iterator[Include]:
        """The selected includes that `includers` hold."""
        if not self.by_spelling:
            return view.includes_of(self.files, includers)
        possible_targets = set(self.undecided)
        for term in self.selector.leaves():
            if not term.negated:
                possible_targets |= self._term_files(term)
        return filter(self.hits, view.includes_of(possible_targets, includers))

    def _term_hits(self, term: Term, include: Include) -> bool:
        if term.group:
            return self._within(term.group).hits(include)
        if include.target not in self._term_files(term):
            return False
        if term.pattern and term.pattern.is_spelling:
            return self._is_spelled_as(term.pattern, include)
        return True

    def _is_spelled_as(self, pattern: Pattern, include: Include) -> bool:
        spelling = include.spelling
        if not spelling:
            # An external's path is its spelling, in angle brackets.
            spelling = self._matcher.graph.paths[include.target][1:-1]
        values = self._matcher.index.match_spelling(pattern, spelling.replace("\\", "/"))
        if values is None:
            return False
        return all(self.binding.get(name, value) == value for name, value in zip(pattern.captures, values))

    def _term_files(self, term: Term) -> AbstractSet[int]:
        if term.group:
            return self._within(term.group).files
        if not term.pattern:
            return self._matcher.index.standard_headers
        return self._pattern_files(term.pattern)

    def _undecided_by(self, term: Term) -> AbstractSet[int]:
        if term.group:
            return self._within(term.group).undecided
        pattern = term.pattern
        if pattern is None or not pattern.needs_folder:
            return _NOTHING
        graph = self._matcher.graph
        unmatched = graph.name_only - self._pattern_files(pattern)
        return {file for file in unmatched if pattern.may_match_name(name_of(unnumbered(graph.paths[file])))}

    def _is_told_by_names(self, term: Term) -> bool:
        """Whether a pattern beside it says how its files are named, as `Neon*` does for `src/neon/`."""
        beside = Selector([each for each in self.selector.terms if each is not term])
        patterns = [each.pattern for each in beside.leaves() if each.pattern and each.negated == term.negated]
        conventions = [pattern for pattern in patterns if pattern.tells_names and "*" in pattern.text]
        if not conventions:
            return False
        placed = self._term_files(term) - self._matcher.graph.name_only
        return not placed or not placed.isdisjoint(self._matching(conventions))

    def _matching(self, patterns: Iterable[Pattern]) -> set[int]:
        return set().union(*map(self._pattern_files, patterns))

    def _filled_in(self, text: str) -> str:
        return _with_values(text, {name: literal_pattern(value) for name, value in self.binding.items()})

    def _pattern_files(self, pattern: Pattern) -> AbstractSet[int]:
        names = tuple([name for name in pattern.captures if name in self.binding])
        values = tuple([self.binding[name] for name in names])
        return self._matcher.index.matches(pattern, names).get(values, _NOTHING)

    def _within(self, group: Selector) -> Selection:
        return Selection(self._matcher, group, self.binding)


def _with_values(text: str, binding: Binding) -> str:
    for name, value in binding.items():
        text = text.replace("{" + name + "}", value)
    return text
