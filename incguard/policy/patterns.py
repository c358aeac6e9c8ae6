"""Glob patterns, compiled to regexes that cannot run away."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import count, product

from incguard.fs.text import to_nfc

# Stands for the unknown folders above a name-only file. Only `**` matches it.
UNKNOWN_FOLDER = "\0/"
MAX_LENGTH = 1000
MAX_ALTERNATIVES = 256

_TOKEN = re.compile(r"\[[!^]?\]?[^\]/]*\]|\{[^{}]*\}|\*+|.", re.S)
_CAPTURE = re.compile(r"\{([A-Za-z_][A-Za-z0-9_]*)\}")
_CHARACTER = "[^/\0]"


class PatternError(ValueError):
    pass


class Pattern:
    """A path pattern, or a spelling pattern such as `<boost/**>`."""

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
        self.folder_only = glob.endswith("/") or glob == "."
        self.anchored = "/" in glob or glob == "." or self.is_spelling
        self._globs = [_segments(tokens) for tokens in _expand(glob)]
        if not self.is_spelling and any([".", "."] in segments for segments in self._globs):
            raise PatternError("a pattern cannot lead out of the project root with '..'")
        tokens = (token for segment in self._globs[0] for token in segment)
        self.captures = tuple(sorted({token[1:-1] for token in tokens if token.startswith("{")}))
        literal = re.split(r"[*?\[{]", "/".join(part for part in glob.split("/") if part not in ("", ".")))[0]
        self.literal_folder = literal[: literal.rfind("/") + 1] if self.anchored else ""
        # A bare word such as `neon` may name a folder, while `Neon*` and `x.h` are taken to name files.
        self.needs_folder = not self.is_spelling and (
            self.folder_only
            or (self.anchored and not re.fullmatch(r"(\*\*/)*\*\*|\*\*/[^/]*[*.][^/]*", glob))
            or not re.search(r"[*?.]", glob)
        )

    @cached_property
    def _regexes(self) -> list[re.Pattern[str]]:
        end = "/" if self.folder_only else r"\Z" if self.is_spelling else r"(?:/|\Z)"
        numbers = count()
        alternatives = [_translate(segments, end, numbers) for segments in self._globs]
        # A capture's name can stand only once in a regex.
        return [re.compile(regex, re.S) for regex in (alternatives if self.captures else ["|".join(alternatives)])]

    @cached_property
    def leading_folders(self) -> set[str]:
        """The folders on the way to a match, up to the first capture. A wildcard is taken to match its own text."""
        folders = set()
        for segments in self._globs:
            folder = ""
            for tokens in segments:
                if any(token.startswith(("{", "[")) for token in tokens):
                    break
                folder += "".join(tokens) + "/"
                folders.add(folder)
        return folders

    def match_at(self, text: str, position: int = 0) -> tuple[str, ...] | None:
        """The captured values if the pattern matches from `position` on, else None."""
        for regex in self._regexes:
            if match := regex.match(text, position):
                return tuple([match["c_" + name] for name in self.captures]) if self.captures else ()
        return None

    def match(self, path: str) -> tuple[str, ...] | None:
        """The captured values if the pattern matches `path` or a folder above it, else None."""
        position = 0
        while (values := self.match_at(path, position)) is None and not self.anchored:
            position = path.find("/", position) + 1
            if not 0 < position < len(path):
                break
        return values


def _expand(glob: str) -> list[list[str]]:
    """The tokens of each glob that `{a,b}` alternatives stand for."""
    choices = []
    total = 1
    for token in _TOKEN.findall(glob):
        if token in ("[", "{", "}"):
            raise PatternError(f"'{token}' is unpaired or nested; write [{token}] for the character itself")
        if token.startswith("{") and not _CAPTURE.fullmatch(token):
            if "," not in token:
                raise PatternError(f"{token} is neither a capture such as {{name}} nor a choice such as {{h,hpp}}")
            choices.append([_TOKEN.findall(choice) for choice in token[1:-1].split(",")])
            total *= len(choices[-1])
        else:
            choices.append([[token]])
    if total > MAX_ALTERNATIVES:
        raise PatternError(f"it stands for more than {MAX_ALTERNATIVES} alternatives")
    for tokens in (tokens for options in choices for tokens in options):
        for token in tokens:
            if token.startswith("["):
                _character_class(token)
    return [[token for tokens in chosen for token in tokens] for chosen in product(*choices)]


def _segments(tokens: list[str]) -> list[list[str]]:
    segments: list[list[str]] = [[]]
    for token in tokens:
        if token == "/":
            segments.append([])
        else:
            segments[-1].append(token)
    return [segment for segment in segments if segment not in ([], ["."])]


def _character_class(token: str) -> str:
    negated = token[1:2] in ("!", "^")
    body = token[2 if negated else 1 : -1]
    if not body or any(low > high for low, high in re.findall(r"(.)-(.)", body)):
        raise PatternError(f"{token} is not a valid set of characters")
    members = re.sub(r"(.)-(.)|.", lambda m: f"{re.escape(m[1])}-{re.escape(m[2])}" if m[1] else re.escape(m[0]), body)
    return f"(?![/\0])[{'^' if negated else ''}{members}]"


def _translate(segments: list[list[str]], end: str, numbers: Iterator[int]) -> str:
    """Every wildcard but the last commits to its first fit, as in fnmatch, so that matching never backtracks far."""
    bound: set[str] = set()

    def committed(regex: str) -> str:
        name = f"a{next(numbers)}"
        return f"(?=(?P<{name}>{regex}))(?P={name})"

    def segment_regex(tokens: list[str]) -> str:
        pieces = [""]
        for token in tokens:
            name = "c_" + token[1:-1]
            if token.startswith("*"):
                pieces.append(f"{_CHARACTER}*?")
            elif token.startswith("{") and name not in bound:
                bound.add(name)
                pieces.append(f"(?P<{name}>{_CHARACTER}+?)")
            elif token.startswith("{"):
                pieces[-1] += f"(?P={name})"
            elif token.startswith("["):
                pieces[-1] += _character_class(token)
            else:
                pieces[-1] += _CHARACTER if token == "?" else re.escape(token)
        return "".join([pieces[0], *map(committed, pieces[1:-1]), *pieces[1:][-1:]])

    runs: list[list[str]] = [[]]
    for tokens in segments:
        if tokens == ["**"]:
            runs.append([])
        else:
            runs[-1].append(segment_regex(tokens))
    texts = ["".join(part + "/" for part in run) for run in runs]
    any_folders = "(?:[^/]*/)*?"
    last = texts[-1][:-1] + end if texts[-1] else ""
    if len(runs) == 1:
        return last
    return texts[0] + "".join(committed(any_folders + text) for text in texts[1:-1]) + (last and any_folders + last)
