"""Where a header that is outside the docs may lie, judged from how its include is spelled.

Any spelling could name a file in any folder, given the right search path. So a guess counts only if the spelling's own
words make a pattern match, or if the include looks like the project's and the folder is a natural one to search.
"""

from collections.abc import Iterable, Iterator, Sequence
from collections.abc import Set as AbstractSet
from functools import cached_property
from typing import NamedTuple

from incguard.graph.model import Include
from incguard.graph.names import ancestors, folder_of, normalize_path, without_ascent, without_ending
from incguard.graph.ownership import looks_like_own_header, uses_only_quotes
from incguard.graph.view import View
from incguard.policy.patterns import Pattern
from incguard.policy.selection import Matcher, Selection, path_matcher

# These say nothing about what a folder holds.
_GENERIC_FOLDERS = frozenset({"include", "inc", "src", "source", "lib", "public", "*", "**"})
_NO_WORD = "\x01"


class _Directive(NamedTuple):
    """Includes that agree on these have the same guesses."""

    folder: str
    spelling: str
    form: str | None


class _Guess(NamedTuple):
    directive: _Directive
    decoy: int  # the same path with none of the spelling's words: a pattern that matches it would match anything
    is_natural: bool  # whether it counts even then


class Guesses:
    """For one rule. `selections` are those that it will ask about, and give the folders to try."""

    def __init__(self, view: View, selections: Iterable[Selection]) -> None:
        self._view = view
        self._includes: dict[_Directive, list[Include]] = {}
        self._ids: dict[str, int] = {}
        self._guesses: dict[int, list[_Guess]] = {}
        for include in view.includes_in(view.graph.completeness.holders_of_outside_docs):
            if include.outside_docs:
                self._includes.setdefault(self._directive(include), []).append(include)
        if self._includes:
            patterns = {each.text: each for selection in selections for each in selection.selector.patterns()}
            self._add_guesses([pattern for pattern in patterns.values() if not pattern.is_spelling])
        self.matcher: Matcher = path_matcher(list(self._ids))

    def __bool__(self) -> bool:
        return bool(self._includes)

    @property
    def includes(self) -> list[Include]:
        """All those that lead outside the docs."""
        return [include for includes in self._includes.values() for include in includes]

    def paths_in(self, selection: Selection | None) -> AbstractSet[int]:
        """The guessed paths that it selects."""
        if selection is None or not self._includes:
            return frozenset()
        return selection.among(self.matcher).files

    def may_name(self, selection: Selection, unless: AbstractSet[int] = frozenset()) -> set[Include]:
        """The includes that may name a file of `selection`, at a guessed path that is not in `unless`."""
        return self._matching(selection, unless, by_words_only=False)

    def seem_to_name(self, selection: Selection) -> set[Include]:
        """The includes whose own words point to `selection`."""
        return self._matching(selection, frozenset(), by_words_only=True)

    def looks_like_the_projects(self, include: Include) -> bool:
        return self._looks_own(self._directive(include))

    def _matching(self, selection: Selection, unless: AbstractSet[int], by_words_only: bool) -> set[Include]:
        selected = self.paths_in(selection)
        directives = set()
        for path in selected - unless:
            for guess in self._guesses.get(path, ()):
                if guess.decoy not in selected or (guess.is_natural and not by_words_only):
                    directives.add(guess.directive)
        return {include for directive in directives for include in self._includes[directive]}

    def _directive(self, include: Include) -> _Directive:
        return _Directive(folder_of(self._view.paths[include.source]), include.spelling or "", include.form)

    def _add_guesses(self, patterns: Sequence[Pattern]) -> None:
        pattern_roots = {folder for pattern in patterns for folder in pattern.leading_folders}
        capture_roots = {pattern.literal_folder for pattern in patterns if pattern.captures}
        for directive in self._includes:
            tail = without_ascent(directive.spelling)
            nearby = set(ancestors(directive.folder))
            natural_roots = set()
            if self._looks_own(directive) and not directive.spelling.startswith("../"):
                natural_roots = nearby | capture_roots
            decoy = _without_words(tail)
            for root in nearby | capture_roots | pattern_roots:
                self._add(directive, root + tail, root + decoy, root in natural_roots)
            for root in _named_after(tail, pattern_roots):
                self._add(directive, root + tail, _NO_WORD, True)
            beside = normalize_path(directive.folder + directive.spelling)
            if directive.spelling.startswith("../") and not beside.startswith("../"):
                self._add(directive, beside, _NO_WORD, True)

    def _add(self, directive: _Directive, path: str, decoy: str, is_natural: bool) -> None:
        path_id = self._ids.setdefault(path, len(self._ids))
        decoy_id = self._ids.setdefault(decoy, len(self._ids))
        self._guesses.setdefault(path_id, []).append(_Guess(directive, decoy_id, is_natural))

    def _looks_own(self, directive: _Directive) -> bool:
        return looks_like_own_header(directive.spelling, directive.form, self._project_uses_only_quotes)

    @cached_property
    def _project_uses_only_quotes(self) -> bool:
        return uses_only_quotes(self._view.includes_in(self._view.files), self._view.graph.kinds)


def _without_words(spelling: str) -> str:
    ending = spelling[len(without_ending(spelling)) :]
    return f"{_NO_WORD}/" * spelling.count("/") + _NO_WORD + ending


def _named_after(spelling: str, folders: AbstractSet[str]) -> Iterator[str]:
    """The folders whose name is the spelling's first word, as src/neon/ is for NeonLayer.h."""
    for folder in folders:
        names = [name for name in folder.split("/")[:-1] if name not in _GENERIC_FOLDERS]
        if not names or not spelling.lower().startswith(names[-1].lower()):
            continue
        following = spelling[len(names[-1]) :][:1]
        if not following.islower():
            yield folder
