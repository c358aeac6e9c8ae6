"""The config's `inputs`, whose entries may be patterns."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from functools import partial

from incguard.fs.paths import shown_path
from incguard.fs.snapshot import Snapshot, path_below
from incguard.fs.text import to_nfc
from incguard.policy.patterns import Pattern, PatternError
from incguard.readers.discovery import InputName
from incguard.readers.inputs import ReadContext

_WILDCARD = re.compile(r"[*?\[{]")


def expand_inputs(entries: Sequence[str], context: ReadContext) -> list[InputName]:
    """Raises PatternError."""
    parsed = [_Entry(entry, context) for entry in entries]
    names = []
    for index, entry in enumerate(parsed):
        if entry.is_negated:
            continue
        exclusions = [later for later in parsed[index + 1 :] if later.is_negated]
        is_left_out = partial(_any_matches, exclusions)
        if entry.pattern is None:
            if not is_left_out(os.path.join(entry.base, "")):
                names.append(InputName(shown_path(entry.base), is_left_out=is_left_out))
            continue
        matches = list(entry.find(context.snapshot))
        if not matches and not context.may_be_empty:
            raise PatternError(f"in 'inputs', '{entry.text}' matches no file or folder.")
        for path in matches:
            if not is_left_out(path):
                names.append(InputName(shown_path(path), is_optional=True, is_left_out=is_left_out))
    if not names and not context.may_be_empty:
        raise PatternError("'inputs' leaves nothing to read. An entry with '!' takes out what those before it add.")
    return names


def is_taken_out(entries: Sequence[str], path: str, context: ReadContext) -> bool:
    """Whether the last entry that matches the path has a `!`."""
    for text in reversed(entries):
        entry = _Entry(text, context)
        if entry.matches(path):
            return entry.is_negated
    return False


def _any_matches(entries: Sequence[_Entry], path: str) -> bool:
    return any(entry.matches(path) for entry in entries)


def _split_at_glob(name: str) -> tuple[str, str]:
    """docs/v*/html gives docs/ and v*/html. With no wildcard, the second is empty."""
    wildcard = _WILDCARD.search(name)
    if wildcard is None:
        return name, ""
    glob_start = name.rfind("/", 0, wildcard.start()) + 1
    return name[:glob_start], name[glob_start:]


class _Entry:
    """A path, or a pattern below the folder `base`. Unlike other patterns, it may start outside the project."""

    def __init__(self, text: str, context: ReadContext) -> None:
        self.text = text
        name = text.replace("\\", "/")
        # A name that exists is taken as it is, even if it has a ! or a wildcard.
        is_literal = context.snapshot.exists(os.path.join(context.root, name))
        self.is_negated = name.startswith("!") and not is_literal
        if self.is_negated:
            name = name[1:]
            is_literal = context.snapshot.exists(os.path.join(context.root, name))

        base = name
        self._glob = ""
        if not is_literal:
            base, self._glob = _split_at_glob(name)
        self.base = os.path.normpath(os.path.join(context.root, base))
        self.pattern: Pattern | None = None
        if self._glob:
            try:
                self.pattern = Pattern(f"/{self._glob}")
            except PatternError as error:
                raise PatternError(f"bad pattern '{text}': {error}") from None

    def matches(self, path: str) -> bool:
        """Whether it names the path or a folder above it. A folder's path ends in a separator."""
        below = path_below(os.path.abspath(path), self.base)
        if below is None:
            return False
        if self.pattern is None:
            return True
        if not below:
            return False
        if path.endswith(os.sep):
            below += "/"
        return self.pattern.match(to_nfc(below)) is not None

    def find(self, snapshot: Snapshot) -> Iterator[str]:
        """The topmost matches. As in a shell, a wildcard passes over hidden names."""
        if not snapshot.is_folder(self.base):
            return
        for path, folder in snapshot.walk(self.base):
            level = path[len(self.base) :].count(os.sep) + 1
            files = [os.path.join(path, name) for name in folder.files if not name.startswith(".")]
            yield from filter(self.matches, files)
            deeper = []
            for name in folder.subfolders:
                subfolder = os.path.join(path, name, "")
                if name.startswith("."):
                    continue
                if self.matches(subfolder):
                    yield subfolder
                elif self._can_match_below(level):
                    deeper.append(name)
            folder.subfolders[:] = deeper

    def _can_match_below(self, level: int) -> bool:
        """What lies directly in `base` is at level 1."""
        if "**" in self._glob:
            return True
        steps = self._glob.rstrip("/").split("/")
        return level < len(steps)
