"""Selectors: lists of patterns and groups as the config states them, before they meet a graph."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from incguard.errors import did_you_mean
from incguard.graph.conventions import STANDARD_HEADERS
from incguard.policy.patterns import Pattern, PatternError

STANDARD_GROUP = "std"
MAX_PATTERNS = 10_000
MAX_GROUP_NESTING = 50
_NAMES_IN_LABEL = 3

Groups = Mapping[str, Sequence[str]]


class Term(NamedTuple):
    """One entry of a selector. With neither a pattern nor a group, it is @std."""

    negated: bool
    text: str  # without the `!`
    pattern: Pattern | None = None
    group: Selector | None = None

    @property
    def size(self) -> int:
        """How many patterns it stands for."""
        if self.group:
            return self.group.size
        return 1

    @property
    def label(self) -> str:
        if self.group:
            return self.text.removeprefix("@")
        return self.text


class Selector:
    """The last term that matches a file decides whether it is selected."""

    def __init__(self, terms: Sequence[Term]) -> None:
        self.terms = terms
        self.size = sum(term.size for term in terms)

    def leaves(self, negated: bool = False) -> Iterator[Term]:
        """Every pattern, with groups opened."""
        for term in self.terms:
            takes_files_out = negated != term.negated
            if term.group:
                yield from term.group.leaves(takes_files_out)
            else:
                yield term._replace(negated=takes_files_out)

    def patterns(self) -> list[Pattern]:
        """The patterns that add files."""
        return [term.pattern for term in self.leaves() if term.pattern and not term.negated]

    @property
    def takes_everything(self) -> bool:
        return any(term.text == "**" for term in self.terms) and not any(term.negated for term in self.terms)

    @property
    def captures(self) -> list[str]:
        names: set[str] = set()
        for pattern in self.patterns():
            names.update(pattern.captures)
        return sorted(names)

    @property
    def label(self) -> str:
        added = [term.label for term in self.terms if not term.negated]
        if added != ["**"]:
            return _first_few(added)
        removed = [term.label for term in self.terms if term.negated]
        if removed:
            return f"files outside {_first_few(removed)}"
        return "any file"

    def accepts(self, text: str, spelling: bool = False) -> bool:
        """Whether one path, or one include spelling, is selected. Needs no graph."""
        for term in reversed(self.terms):
            if term.pattern:
                matched = term.pattern.is_spelling == spelling and term.pattern.match(text) is not None
            elif term.group:
                matched = term.group.accepts(text, spelling)
            else:
                matched = spelling and text in STANDARD_HEADERS
            if matched:
                return not term.negated
        return False

    def with_captures(self, captures: tuple[str, ...]) -> Selector:
        """Keeps the patterns that have exactly these captures, and those that take files out."""
        terms = []
        for term in self.terms:
            if term.negated:
                terms.append(term)
            elif term.group:
                terms.append(term._replace(group=term.group.with_captures(captures)))
            elif _captures_of(term) == captures:
                terms.append(term)
        if len(terms) == 1 and terms[0].negated:
            return Selector([])
        return Selector(terms)


def _captures_of(term: Term) -> tuple[str, ...]:
    if term.pattern:
        return term.pattern.captures
    return ()


def _first_few(names: Sequence[str]) -> str:
    text = ", ".join(names[:_NAMES_IN_LABEL])
    if len(names) > _NAMES_IN_LABEL:
        text += ", ..."
    return text


def parse_selector(texts: Sequence[str], groups: Groups, inside: Sequence[str] = ()) -> Selector:
    """`inside` names the groups that are being opened. Raises PatternError."""
    if texts and texts[0].startswith("!"):
        raise PatternError(
            f"'{texts[0]}' takes files out, so a pattern that adds them, such as \"**\", must come first"
        )
    terms = []
    size = 0
    for written in texts:
        term = _parse_term(written, groups, inside)
        terms.append(term)
        # Groups that repeat each other double at each level, so this cannot wait for the end.
        size += term.size
        if size > MAX_PATTERNS:
            raise PatternError(f"it stands for more than {MAX_PATTERNS:,} patterns")
    return Selector(terms)


def _parse_term(written: str, groups: Groups, inside: Sequence[str]) -> Term:
    negated = written.startswith("!")
    text = written.removeprefix("!")
    if text.startswith("@"):
        return Term(negated, text, group=_parse_group(text.removeprefix("@"), groups, inside))
    try:
        return Term(negated, text, pattern=Pattern(text))
    except PatternError as error:
        raise PatternError(f"bad pattern '{written[:80]}': {error}") from None


def _parse_group(name: str, groups: Groups, inside: Sequence[str]) -> Selector | None:
    """None for @std."""
    if name in inside or len(inside) > MAX_GROUP_NESTING:
        raise PatternError(f"the group '{name}' contains itself, or groups nest over {MAX_GROUP_NESTING} deep")
    if name in groups:
        return parse_selector(groups[name], groups, (*inside, name))
    if name == STANDARD_GROUP:
        return None
    hint = did_you_mean(name, [*groups, STANDARD_GROUP])
    raise PatternError(f"there is no group '{name}'.{hint}")
