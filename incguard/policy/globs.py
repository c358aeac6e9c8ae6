"""The syntax of a glob: from its text to segments of tokens."""

import math
import re
from collections import Counter
from itertools import chain, product
from typing import NamedTuple

MAX_ALTERNATIVES = 256
# Each multiplies the ways in which a name may have to be tried.
MAX_REPEATED_IN_NAMES = 3

# A token is a set such as [a-z], a capture such as {name}, a run of stars, or one character.
Segment = list[str]  # the tokens between two slashes
Glob = list[Segment]

_TOKEN = re.compile(r"\[[!^]?\]?[^\]/]*\]|\{[^{}]*\}|\*+|.", re.S)
_CAPTURE = re.compile(r"\{[A-Za-z_][A-Za-z0-9_]*\}")
_RANGE_OR_CHARACTER = re.compile(r"(.)-(.)|(.)", re.S)


class PatternError(ValueError):
    pass


class CharacterSet(NamedTuple):
    negated: bool
    ranges: list[tuple[str, str]]  # the first and the last character of each


def parse_globs(text: str) -> list[Glob]:
    """One glob for each way to take the `{a,b}` choices. Raises PatternError."""
    choices = [_choices(token) for token in _TOKEN.findall(text)]
    if math.prod(len(alternatives) for alternatives in choices) > MAX_ALTERNATIVES:
        raise PatternError(f"it stands for more than {MAX_ALTERNATIVES} alternatives")
    for tokens in chain.from_iterable(choices):
        _check_sets(tokens)
    globs = [_segments(list(chain.from_iterable(chosen))) for chosen in product(*choices)]
    for glob in globs:
        first_segments = [next(each for each in glob if token in each) for token in repeated_captures(glob)]
        if sum(len(segment) > 1 for segment in first_segments) > MAX_REPEATED_IN_NAMES:
            raise PatternError(f"it repeats more than {MAX_REPEATED_IN_NAMES} captures that are only a part of a name")
    return globs


def is_capture(token: str) -> bool:
    return token.startswith("{")


def repeated_captures(glob: Glob) -> list[str]:
    counts = Counter(filter(is_capture, chain.from_iterable(glob)))
    return [token for token, count in counts.items() if count > 1]


def is_set(token: str) -> bool:
    return token.startswith("[")


def capture_name(token: str) -> str:
    return token[1:-1]


def parse_set(token: str) -> CharacterSet:
    members = token[1:-1]
    negated = members.startswith(("!", "^"))
    if negated:
        members = members[1:]
    ranges = []
    for first, last, single in _RANGE_OR_CHARACTER.findall(members):
        ranges.append((first or single, last or single))
    if not ranges or any(first > last for first, last in ranges):
        raise PatternError(f"{token} is not a valid set of characters")
    return CharacterSet(negated, ranges)


def _choices(token: str) -> list[list[str]]:
    """The tokens of each alternative. What is no choice has one."""
    if token in ("[", "{", "}"):
        raise PatternError(f"'{token}' is unpaired or nested; write [{token}] for the character itself")
    if not token.startswith("{") or _CAPTURE.fullmatch(token):
        return [[token]]
    if "," not in token:
        raise PatternError(f"{token} is neither a capture such as {{name}} nor a choice such as {{h,hpp}}")
    return [_TOKEN.findall(alternative) for alternative in token[1:-1].split(",")]


def _check_sets(tokens: list[str]) -> None:
    for token in tokens:
        if is_set(token):
            parse_set(token)


def _segments(tokens: list[str]) -> Glob:
    segments: Glob = [[]]
    for token in tokens:
        if token == "/":
            segments.append([])
        else:
            segments[-1].append(token)
    return [segment for segment in segments if segment not in ([], ["."])]
