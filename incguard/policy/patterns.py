"""Patterns for paths and for include spellings."""

from __future__ import annotations

import re
from functools import cached_property
from itertools import chain

from incguard.fs.text import to_nfc
from incguard.policy.glob_regex import CAPTURE_PREFIX, translate
from incguard.policy.globs import Glob, capture_name, is_capture, is_set, parse_globs
from incguard.policy.globs import PatternError as PatternError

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
