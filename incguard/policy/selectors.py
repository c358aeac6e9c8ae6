"""Selectors: lists of patterns and groups as the config states them, before they meet a graph."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from incguard.errors import did_you_mean
from incguard.graph.standard import STANDARD_HEADERS
from incguard.policy.patterns import Pattern, PatternError

STANDARD_GROUP = "std"
MAX_PATTERNS = 10_000
MAX_GROUP_NESTING = 50


class Term(NamedTuple):
    negated: bool
    text: str
    pattern: Pattern | None = None
    group: Selector | None = None  # with neither a pattern nor a group, the term is @std


class Selector:
    def __init__(self, terms: Sequence[Term]) -> None:
        self.terms = terms
        self.size: int = sum(term.group.size if term.group else 1 for term in terms)

    def leaves(self, negated: bool = False) -> Iterator[Term]:
        """Every pattern, with groups opened."""
        for term in self.terms:
            if term.group:
                yield from term.group.leaves(negated != term.negated)
            else:
                yield term._replace(negated=negated != term.negated)

    def patterns(self) -> list[Pattern]:
        """The patterns that add files."""
        return [term.pattern for term in self.leaves() if term.pattern and not term.negated]

    @property
    def captures(self) -> list[str]:
        return sorted({name for pattern in self.patterns() for name in pattern.captures})

    @property
    def label(self) -> str:
        added, removed = (
            [term.text[1:] if term.group else term.text for term in self.terms if term.negated == negated]
            for negated in (False, True)
        )
        if added == ["**"]:
            return f"files outside {_few(removed)}" if removed else "any file"
        return _few(added)

    def accepts(self, text: str, spelling: bool = False) -> bool:
        """Whether one path, or one include spelling, is selected. Needs no graph."""
        for negated, _, pattern, group in reversed(self.terms):
            if group:
                matched = group.accepts(text, spelling)
            elif pattern:
                matched = pattern.is_spelling == spelling and pattern.match(text) is not None
            else:
                matched = spelling and text in STANDARD_HEADERS
            if matched:
                return not negated
        return False


def _few(names: Sequence[str]) -> str:
    return ", ".join(names[:3]) + (", ..." if len(names) > 3 else "")


def parse_selector(texts: Sequence[str], groups: Mapping[str, Sequence[str]], inside: Sequence[str] = ()) -> Selector:
    """Raises PatternError."""
    terms: list[Term] = []
    size = 0
    for written in texts:
        negated = written.startswith("!")
        text = written.removeprefix("!")
        name = text[1:]
        if negated and not terms:
            raise PatternError(
                f"'{written}' takes files out, so a pattern that adds them, such as \"**\", must come first"
            )
        if not text.startswith("@"):
            try:
                terms.append(Term(negated, text, Pattern(text)))
            except PatternError as error:
                raise PatternError(f"bad pattern '{written[:80]}': {error}") from None
        elif name in inside or len(inside) > MAX_GROUP_NESTING:
            raise PatternError(f"the group '{name}' contains itself, or groups nest over {MAX_GROUP_NESTING} deep")
        elif name in groups:
            terms.append(Term(negated, text, group=parse_selector(groups[name], groups, (*inside, name))))
        elif name == STANDARD_GROUP:
            terms.append(Term(negated, text))
        else:
            raise PatternError(f"there is no group '{name}'." + did_you_mean(name, [*groups, STANDARD_GROUP]))
        size += terms[-1].group.size if terms[-1].group else 1
        if size > MAX_PATTERNS:
            raise PatternError(f"it stands for more than {MAX_PATTERNS:,} patterns")
    return Selector(terms)
