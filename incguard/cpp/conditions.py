"""What must hold for a line to be compiled."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from incguard.cpp.expansion import Macros
from incguard.cpp.expression import evaluate

_NOT_DEFINED = r"! ?defined ?\(? ?(\w+) ?\)?"
# A name or a call, perhaps negated, which needs no brackets after a !.
_PRIMARY = r"!?\s*[\w$]+\s*(\([^()]*\))?|!?defined\s+\w+"
_BINDS_LOOSER_THAN_AND = r"\|\||\?|\bor\b"


class Clause(NamedTuple):
    """The test of one #if or #elif.

    An #else negates the value and not the text: with -DM=A==2, `!M` would expand to `!A==2`.
    """

    expression: str
    is_negated: bool = False

    def negated(self) -> Clause:
        return Clause(self.expression, not self.is_negated)

    def evaluate(self, macros: Macros, has_include: Callable[[str], bool] | None = None) -> bool | None:
        """None if it depends on the build."""
        value = evaluate(self.expression, macros, has_include)
        if value is None:
            return None
        return value != self.is_negated

    @property
    def looks_for_header(self) -> bool:
        return "__has_include" in self.expression


# All of the clauses hold. The outermost is first.
Condition = tuple[Clause, ...]
# The same in built-in types, as it is stored.
PlainCondition = tuple[tuple[str, bool], ...]


@lru_cache(maxsize=1 << 12)
def plain_condition(condition: Condition) -> PlainCondition:
    """Cached so that the scans share one copy."""
    return tuple([(clause.expression, clause.is_negated) for clause in condition])


@lru_cache(maxsize=1 << 12)
def condition_of(plain: PlainCondition) -> Condition:
    return tuple(map(Clause._make, plain))


def is_defined(macro: str) -> Clause:
    return Clause(f"defined({macro})")


def parse_clause(keyword: str, text: str) -> Clause:
    """`keyword` is that of any #if or #elif. The ways to ask whether a macro is undefined give one clause."""
    first_word = text.partition(" ")[0]
    if keyword.endswith("ndef"):
        return is_defined(first_word).negated()
    if keyword.endswith("def"):
        return is_defined(first_word)
    not_defined = re.fullmatch(_NOT_DEFINED, text)
    if not_defined:
        return is_defined(not_defined[1]).negated()
    return Clause(text)


def both(first: Condition, second: Condition) -> Condition:
    return tuple(dict.fromkeys(first + second))


@lru_cache(maxsize=1 << 14)
def describe(condition: Condition) -> str | None:
    """For people to read. It is never parsed again."""
    if not condition:
        return None
    texts = [_describe_clause(clause) for clause in condition]
    if len(texts) == 1:
        return texts[0]
    return " && ".join(map(_as_operand_of_and, texts))


def _describe_clause(clause: Clause) -> str:
    text = clause.expression
    if not clause.is_negated:
        return text
    if not re.fullmatch(_PRIMARY, text):
        return f"!({text})"
    if text.startswith("!"):
        return text[1:].lstrip()
    return f"!{text}"


def _as_operand_of_and(text: str) -> str:
    if re.search(_BINDS_LOOSER_THAN_AND, text) and not _is_negated_group(text):
        return f"({text})"
    return text


def _is_negated_group(text: str) -> bool:
    """True for `!(a || b)`, but not for `!(a) || (b)`."""
    if not text.startswith("!("):
        return False
    depth = 0
    for character in text[1:-1]:
        if character == "(":
            depth += 1
        elif character == ")":
            depth -= 1
        if depth == 0:
            return False
    return True
