"""The config's `inputs`, whose entries may be patterns."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from functools import partial

from incguard.fs.snapshot import Snapshot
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
                names.append(InputName(shown(entry.base), is_left_out=is_left_out))
            continue
        matches = list(entry.find(context.snapshot))
        if not matches and not context.may_be_empty:
            raise PatternError(f"in 'inputs', '{entry.text}' matches no file or folder.")
        names += [InputName(shown(path), True, is_left_out) for path in matches if not is_left_out(path)]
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


def shown(path: str) -> str:
    """From the working folder, unless that makes it harder to read."""
    try:
        relative = os.path.relpath(path)
    except ValueError:  # another drive
        return path
    return relative if relative.count("..") < 4 else path


def _any_matches(entries: Sequence[_Entry], path: str) -> bool:
    return any(entry.matches(path) for entry in entries)


class _Entry:
    """A path, or a pattern below the folder `base`. Unlike other patterns, it may start outside the project."""

    def __init__(self, text: str, context: ReadContext) -> None:
        self.text = text
        name = text.replace("\\", "/")
        is_literal = context.snapshot.exists(os.path.join(context.root, name))
        self.is_negated = name.startswith("!") and not is_literal
        if self.is_negated:
            name = name[1:]
            is_literal = context.snapshot.exists(os.path.join(context.root, name))
        wildcard = None if is_literal else _WILDCARD.search(name)
        cut = name.rfind("/", 0, wildcard.start()) + 1 if wildcard else len(name)
        self.base = os.path.normpath(os.path.join(context.root, name[:cut]))
        self._glob = name[cut:]
        try:
            self.pattern = Pattern(f"/{self._glob}") if wildcard else None
        except PatternError as error:
            raise PatternError(f"bad pattern '{text}': {error}") from None

    def matches(self, path: str) -> bool:
        """Whether it names the path or a folder above it. A folder's path ends in a separator."""
        full = os.path.abspath(path)
        if not os.path.join(full, "").startswith(os.path.join(self.base, "")):
            return False
        if self.pattern is None:
            return True
        below = to_nfc(os.path.relpath(full, self.base).replace(os.sep, "/"))
        if path.endswith(os.sep):
            below += "/"
        return full != self.base and self.pattern.match(below) is not None

    def find(self, snapshot: Snapshot) -> Iterator[str]:
        """The topmost matches. As in a shell, a wildcard passes over hidden names."""
        if not snapshot.is_folder(self.base):
            return
        levels = None if "**" in self._glob else self._glob.rstrip("/").count("/") + 1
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
                elif levels is None or level < levels:
                    deeper.append(name)
            folder.subfolders[:] = deeper
