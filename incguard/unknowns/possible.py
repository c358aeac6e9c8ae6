"""The graph of all that is possible: each include that may mean some files leads to every one of them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from collections.abc import Set as AbstractSet
from typing import NamedTuple

from incguard.graph import walks
from incguard.graph.conventions import looks_like_own_header, uses_only_quotes
from incguard.graph.model import EXTERNAL, POSSIBLE, PROJECT, Include, IncludeGraph
from incguard.graph.names import ancestors, folder_of, normalize_path, without_ascent, without_ending
from incguard.graph.unknown import Cause, Unknown
from incguard.graph.view import ContextChoice, ContextViews, View
from incguard.policy.patterns import Pattern
from incguard.policy.selection import Matcher, Selection


class _Open(NamedTuple):
    """An unknown, in ids."""

    unknown: Unknown
    target: int
    may_mean: Sequence[int]


class _PossibleIncludes(NamedTuple):
    certain: IncludeGraph
    by_includer: Mapping[int, Sequence[_Open]]

    def of(self, file: int) -> Sequence[Include]:
        includes = list(self.certain.includes(file))
        for unknown, target, may_mean in self.by_includer.get(file, ()):
            at_line = (each for each in includes if each.target == target and each.line == unknown.line)
            written = next(at_line, Include(file, target))
            contexts = unknown.contexts or written.contexts
            possible = written._replace(evidence=POSSIBLE, problem=None, outside_docs=False, contexts=contexts)
            for meant, path in zip(may_mean, unknown.may_mean or (), strict=True):
                # An external header behind another is known by its own spelling.
                spelling = path[1:-1] if path.startswith("<") else possible.spelling
                includes.append(possible._replace(target=meant, spelling=spelling))
        return includes


class Possible:
    """Files keep their ids. Those that are only guessed to exist come after them."""

    def __init__(self, matcher: Matcher, by_includer: Mapping[int, Sequence[_Open]]) -> None:
        self.matcher = matcher
        self.includers = by_includer.keys()
        self._by_includer = by_includer
        self._views = ContextViews(matcher.graph)

    def view(self, place: ContextChoice) -> View:
        graph = self.matcher.graph
        view = self._views.at(place)
        if len(view.files) == len(graph.own_files):
            return view
        # An include may mean a file that no command of this context reaches.
        meant = walks.step(view.targets, view.files & self.includers) - view.files
        return view.with_files(walks.reach(graph.targets, meant, avoiding=view.files) & graph.own_files)

    def unknown_at(self, include: Include) -> Unknown | None:
        """For an include of the certain graph."""
        of_includer = self._by_includer.get(include.source, ())
        return next(
            (each for each, target, _ in of_includer if (target, each.line) == (include.target, include.line)), None
        )

    def unknowns_behind(self, includes: Iterable[Include]) -> Iterator[Unknown]:
        """For those of the includes that are only possible."""
        paths = self.matcher.graph.paths
        for include in includes:
            if include.evidence == POSSIBLE:
                for unknown, _, may_mean in self._by_includer[include.source]:
                    if unknown.line == include.line and include.target in may_mean:
                        yield unknown._replace(may_mean=(paths[include.target],))

    def includers_with_only(self, unknowns: Iterable[Unknown]) -> set[int]:
        """The files that have no unknown but these."""
        ids = self.matcher.graph.ids
        counts = Counter(ids[each.path] for each in unknowns)
        return {includer for includer, count in counts.items() if count == len(self._by_includer[includer])}

    def unknowns_between(self, view: View, includers: Iterable[int], goals: AbstractSet[int]) -> Iterator[Unknown]:
        """Those in `includers` that may mean one of `goals`, in a view of this graph."""
        meeting = set(goals).intersection
        for includer in self.includers & includers:
            present = meeting(view.targets[includer])
            for unknown, _, may_mean in self._by_includer[includer] if present else ():
                if present.issuperset(may_mean):
                    yield unknown
                elif risky := [file for file in may_mean if file in present]:
                    yield unknown._replace(may_mean=tuple(map(view.paths.__getitem__, risky)))


def possible_graph(matcher: Matcher, unknowns: Sequence[Unknown]) -> Possible:
    """`unknowns` are of the matcher's graph, and are about includes."""
    certain = matcher.graph
    meanings = {unknown.may_mean or () for unknown in unknowns}
    guessed = sorted({path for paths in meanings for path in paths} - certain.ids.keys())
    ids = (
        {**certain.ids, **{path: file for file, path in enumerate(guessed, len(certain.paths))}}
        if guessed
        else certain.ids
    )
    in_ids = {paths: [ids[path] for path in paths] for paths in meanings}

    by_includer: dict[int, list[_Open]] = {}
    targets = [*certain.targets, *[()] * len(guessed)]
    for unknown in unknowns:
        includer = ids[unknown.path]
        may_mean = in_ids[unknown.may_mean or ()]
        by_includer.setdefault(includer, []).append(_Open(unknown, ids[unknown.target], may_mean))
        targets[includer] = [*targets[includer], *may_mean]

    linking = certain.linking
    if linking:
        names = {(each.detail, each.may_mean): each for each in unknowns}.values()
        spellings = [(each.spelling, ids[path]) for each in names for path in each.may_mean or ()]
        uneven = {*linking.uneven_files, *(ids[each.path] for each in unknowns if each.contexts)}
        linking = linking._replace(spellings=[*linking.spellings, *spellings], uneven_files=uneven)
    graph = IncludeGraph(
        paths=[*certain.paths, *guessed],
        kinds=[*certain.kinds, *(EXTERNAL if path.startswith("<") else PROJECT for path in guessed)],
        targets=targets,
        includes_by_file=_PossibleIncludes(certain, by_includer),
        line_counts=[*certain.line_counts, *[None] * len(guessed)],
        completeness=certain.completeness._replace(unknowns=()),
        provenance=certain.provenance,
        contexts=certain.contexts,
        file_contexts=certain.file_contexts,
        linking=linking,
    )
    return Possible(Matcher(graph, None if guessed else matcher.index), by_includer)


# Where a header that is outside the docs may lie, judged from how its include is spelled.
# Any spelling could name a file in any folder, given the right search path. So a guess counts only if the spelling's
# own words make one of a rule's patterns match, or if the include looks like the project's and the folder is a natural
# one.

# These say nothing about what a folder holds.
_GENERIC_FOLDERS = frozenset({"include", "inc", "src", "source", "lib", "public", "*", "**"})
_NO_WORD = "\x01"


def seemingly_own(graph: IncludeGraph) -> set[tuple[str, str]]:
    """The paths and targets of the includes that lead outside the docs, and that look like the project's own."""
    if not graph.unknowns(Cause.OUTSIDE_DOCS):
        return set()
    includes = [include for file in graph.own_files for include in graph.includes(file)]
    only_quotes = uses_only_quotes(includes, graph.kinds)
    outside = [each for each in includes if each.outside_docs]
    own = [each for each in outside if looks_like_own_header(each.spelling or "", each.form, only_quotes)]
    return {(graph.paths[each.source], graph.paths[each.target]) for each in own}


def with_guesses(
    unknowns: Iterable[Unknown], own: AbstractSet[tuple[str, str]], selections: Iterable[Selection], matcher: Matcher
) -> Iterator[Unknown]:
    """Those that have any, for a rule with these selections. `own` is from `seemingly_own`."""
    leaves = [term.pattern for selection in selections for term in selection.selector.leaves()]
    places = _Places(list({each.text: each for each in leaves if each and not each.is_spelling}.values()), matcher)
    guesses: dict[tuple[str, str, bool], tuple[str, ...]] = {}
    for unknown in unknowns:
        key = (folder_of(unknown.path), unknown.spelling, (unknown.path, unknown.target) in own)
        if key not in guesses:
            guesses[key] = tuple(sorted(places.guess(*key)))
        if guesses[key]:
            yield unknown._replace(may_mean=guesses[key])


class _Places:
    def __init__(self, patterns: Sequence[Pattern], matcher: Matcher) -> None:
        self._patterns = patterns
        self._matcher = matcher
        self._pattern_roots = {folder for pattern in patterns for folder in pattern.leading_folders}
        self._capture_roots = {pattern.literal_folder for pattern in patterns if pattern.captures}

    def guess(self, folder: str, spelling: str, looks_own: bool) -> set[str]:
        """For an include in `folder`."""
        tail = without_ascent(spelling)
        near_roots = {*ancestors(folder), *self._capture_roots}
        by_words = {root + tail for root in near_roots | self._pattern_roots if self._matches_by_words(root, tail)}
        by_words.update(root + tail for root in _named_after(tail, self._pattern_roots))
        if spelling.startswith("../"):
            beside = normalize_path(folder + spelling)
            return by_words if beside.startswith("../") else {*by_words, beside}
        if by_words or not looks_own:
            return by_words
        # Doxygen's INPUT goes by folders, so a header below its includer's would be in the docs.
        return {root + tail for root in near_roots if root != folder or not folder}

    def _matches_by_words(self, root: str, tail: str) -> bool:
        """Whether a pattern matches the path, and would not match any path of that shape."""
        ending = tail[len(without_ending(tail)) :]
        decoy = root + f"{_NO_WORD}/" * tail.count("/") + _NO_WORD + ending
        for pattern in self._patterns:
            values = pattern.match(root + tail)
            if values is None or (decoy_values := pattern.match(decoy)) == values:
                continue
            # A capture takes any word, so the word must be one that it has for some file.
            if decoy_values is None or values in self._matcher.matches(pattern, pattern.captures):
                return True
        return False


def _named_after(spelling: str, folders: AbstractSet[str]) -> Iterator[str]:
    """The folders whose name is the spelling's first word, as src/neon/ is for NeonLayer.h."""
    for folder in folders:
        names = [name for name in folder.split("/")[:-1] if name not in _GENERIC_FOLDERS]
        if not names or not spelling.lower().startswith(names[-1].lower()):
            continue
        following = spelling[len(names[-1]) :][:1]
        if not following.islower():
            yield folder
