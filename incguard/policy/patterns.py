"""Patterns for paths and for include spellings."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import chain, pairwise, product
from typing import NamedTuple

from incguard.fs.text import to_nfc

# Stands for the unknown folders above a name-only file. Only `**` matches it.
UNKNOWN_FOLDER = "\0/"
MAX_LENGTH = 1000
_ANY_NAME = r"(\*\*/)*\*+(\.[^/]*)?"
_FILE_ENDING = r"\.([A-Za-z+*]+|\{[^/]*\})$"

# What a match gives to a pattern's captures, in the order of their names.
Values = tuple[str, ...]


class Pattern:
    """A path pattern, or a spelling pattern such as `<boost/**>`. Raises PatternError."""

    def __init__(self, text: str) -> None:
        self.text = text
        glob = to_nfc(text).replace("\\", "/")
        self.is_spelling = glob.startswith("<")
        if self.is_spelling:
            if not glob.endswith(">"):
                raise PatternError("a spelling pattern ends with '>'")
            glob = glob[1:-1]
        if not glob or len(glob) > MAX_LENGTH:
            raise PatternError(f"a pattern has 1 to {MAX_LENGTH} characters")
        self._glob_text = glob
        self._globs = parse_globs(glob)
        if not self.is_spelling and any(map(_leads_upward, self._globs)):
            raise PatternError("a pattern cannot lead out of the project root with '..'")

        self.folder_only = glob.endswith("/") or glob == "."
        # An anchored pattern matches from the root. Any other matches at every depth.
        self.anchored = "/" in glob or glob == "." or self.is_spelling
        self.captures = _capture_names(self._globs[0])
        self._group_names = [CAPTURE_PREFIX + name for name in self.captures]

    @cached_property
    def literal_folder(self) -> str:
        """A folder that holds every match: those that are written before the first wildcard."""
        if not self.anchored:
            return ""
        segments = [segment for segment in self._glob_text.split("/") if segment not in ("", ".")]
        literal = re.split(r"[*?\[{]", "/".join(segments))[0]
        return literal[: literal.rfind("/") + 1]

    @cached_property
    def needs_folder(self) -> bool:
        """Whether a file's name alone is too little to match it by."""
        if self.is_spelling:
            return False
        if self.folder_only:
            return True
        if self.anchored:
            is_everything = re.fullmatch(r"(\*\*/)*\*\*", self._glob_text)
            is_file_name_anywhere = re.fullmatch(r"\*\*/[^/]*[*.][^/]*", self._glob_text)
            return not is_everything and not is_file_name_anywhere
        # A bare word such as `neon` may name a folder, while `Neon*` and `x.h` are taken to name files.
        return not re.search(r"[*?.]", self._glob_text)

    @cached_property
    def tells_names(self) -> bool:
        """Whether it picks files by their names, and by more than their ending: `Neon*` does, and `*.h` does not."""
        return not self.is_spelling and not self.needs_folder and not re.fullmatch(_ANY_NAME, self._glob_text)

    def may_match_name(self, name: str) -> bool:
        """Whether it matches a file of that name in some folder."""
        if self.folder_only or not re.search(_FILE_ENDING, self._glob_text):
            return True
        return any(regex.match(name) for regex in self._name_regexes)

    @cached_property
    def _name_regexes(self) -> list[re.Pattern[str]]:
        return [re.compile(regex, re.S) for regex in translate([glob[-1:] for glob in self._globs], r"\Z")]

    @cached_property
    def leading_folders(self) -> set[str]:
        """The folders on the way to a match, up to the first capture. A wildcard is taken to match its own text."""
        folders = set()
        for glob in self._globs:
            folder = ""
            for segment in glob:
                if any(is_capture(token) or is_set(token) for token in segment):
                    break
                folder += "".join(segment) + "/"
                folders.add(folder)
        return folders

    def match(self, path: str) -> Values | None:
        """The captured values if the pattern matches `path` or a folder above it, else None."""
        position = 0
        while True:
            values = self.match_at(path, position)
            if values is not None or self.anchored:
                return values
            position = path.find("/", position) + 1
            if position == 0 or position == len(path):
                return None

    def match_at(self, text: str, position: int = 0) -> Values | None:
        """The captured values if the pattern matches from `position` on, else None."""
        for regex in self._regexes:
            match = regex.match(text, position)
            if match is None:
                continue
            if not self.captures:
                return ()
            return tuple([match[name] for name in self._group_names])
        return None

    @cached_property
    def ignoring_case(self) -> Pattern:
        pattern = Pattern(self.text)
        pattern._regexes = [re.compile(regex.pattern, re.S | re.I) for regex in self._regexes]
        return pattern

    @cached_property
    def _regexes(self) -> list[re.Pattern[str]]:
        if self.folder_only:
            end = "/"
        elif self.is_spelling:
            end = r"\Z"
        else:
            end = r"(?:/|\Z)"
        regexes = translate(self._globs, end)
        # One regex is quicker than several, but a capture's name can stand only once in it.
        if not self.captures:
            regexes = ["|".join(regexes)]
        return [re.compile(regex, re.S) for regex in regexes]


def _leads_upward(glob: Glob) -> bool:
    return [".", "."] in glob


def _capture_names(glob: Glob) -> tuple[str, ...]:
    names = {capture_name(token) for token in chain.from_iterable(glob) if is_capture(token)}
    return tuple(sorted(names))


# The syntax of a glob: from its text to segments of tokens.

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


# Globs as regexes that cannot run away.
# Every wildcard but the last commits to its first fit, as in fnmatch, so that matching never backtracks far. Only those
# that decide a capture which comes again may have to try another.

# A capture {x} is the regex group `c_x`.
CAPTURE_PREFIX = "c_"

# NUL stands for unknown folders, which only `**` may match.
_CHARACTER = "[^/\0]"
_ANY_FOLDERS = "(?:[^/]*/)*?"


def translate(globs: Sequence[Glob], end: str) -> list[str]:
    """A regex for each glob. `end` is the regex for what follows the last segment.

    The regexes of globs with no capture can be joined with `|`.
    """
    translator = _Translator()
    return [translator.glob(glob, end) for glob in globs]


class _Translator:
    def __init__(self) -> None:
        self._atomic_groups = 0
        self._seen_captures: set[str] = set()
        self._repeated_groups: tuple[str, ...] = ()  # how those of the repeated captures start

    def glob(self, glob: Glob, end: str) -> str:
        self._seen_captures.clear()
        self._repeated_groups = tuple(f"(?P<{_group_name(token)}>" for token in repeated_captures(glob))
        runs = [""]  # the regexes of what lies between one `**` and the next
        for segment in glob:
            if segment == ["**"]:
                runs.append("")
            else:
                runs[-1] += self._segment(segment) + "/"
        if runs[-1]:
            runs[-1] = runs[-1].removesuffix("/") + end

        pieces = [runs[0]] + [_ANY_FOLDERS + run for run in runs[1:]]
        if not runs[-1]:
            # A `**` at the end matches whatever is left.
            pieces[-1] = ""
        return self._join(pieces)

    def _segment(self, segment: Segment) -> str:
        pieces = [""]
        for token in segment:
            if token.startswith("*"):
                pieces.append(f"{_CHARACTER}*?")
            elif is_capture(token) and token not in self._seen_captures:
                self._seen_captures.add(token)
                pieces.append(f"(?P<{_group_name(token)}>{_CHARACTER}+?)")
            else:
                pieces[-1] += _fixed_token(token)
        return self._join(pieces)

    def _join(self, pieces: list[str]) -> str:
        """Each piece but the first starts with a wildcard."""
        if len(pieces) == 1:
            return pieces[0]
        regex = pieces[0]
        for piece, following in pairwise(pieces[1:]):
            decides_repeat = any(group in piece or following.startswith(group) for group in self._repeated_groups)
            regex += piece if decides_repeat else self._atomic(piece)
        return regex + pieces[-1]

    def _atomic(self, regex: str) -> str:
        """Python 3.10 has no `(?>...)`. A lookahead does the same, since it is never entered again."""
        name = f"a{self._atomic_groups}"
        self._atomic_groups += 1
        return f"(?=(?P<{name}>{regex}))(?P={name})"


def _fixed_token(token: str) -> str:
    """A token that can match in only one way."""
    if is_capture(token):
        return f"(?P={_group_name(token)})"
    if is_set(token):
        return _character_set(token)
    if token == "?":
        return _CHARACTER
    return re.escape(token)


def _group_name(token: str) -> str:
    return CAPTURE_PREFIX + capture_name(token)


def _character_set(token: str) -> str:
    character_set = parse_set(token)
    members = "".join(f"{re.escape(first)}-{re.escape(last)}" for first, last in character_set.ranges)
    if character_set.negated:
        members = "^" + members
    return f"(?![/\0])[{members}]"
