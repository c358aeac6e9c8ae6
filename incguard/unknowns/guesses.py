"""Where a header that is outside the docs may lie, judged from how its include is spelled.

Any spelling could name a file in any folder, given the right search path. So a guess counts only if the spelling's own
words make one of a rule's patterns match, or if the include looks like the project's and the folder is a natural one.
"""

from collections.abc import Iterable, Iterator, Sequence
from collections.abc import Set as AbstractSet

from incguard.graph.conventions import looks_like_own_header, uses_only_quotes
from incguard.graph.model import IncludeGraph
from incguard.graph.names import ancestors, folder_of, normalize_path, without_ascent, without_ending
from incguard.graph.unknown import Cause, Unknown
from incguard.policy.patterns import Pattern
from incguard.policy.selection import Matcher, Selection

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
