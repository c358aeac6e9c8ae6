"""The files from which one command takes more arguments."""

from __future__ import annotations

import re
from collections.abc import Callable

from incguard.graph.names import folder_of
from incguard.readers.compiler.build_paths import BuildFiles, joined
from incguard.readers.compiler.command_line import MAX_COMMAND_LENGTH, split_posix

MAX_RESPONSE_FILES = 100
_MACH_O_PATHS = ("@rpath", "@loader_path", "@executable_path")
_COMMENT_LINE = re.compile(r"^[ \t]*(#|//|;|/\*.*\*/[ \t]*$).*", re.MULTILINE)


class ResponseFiles:
    """Reading raises IncguardError if a file cannot be read, and ValueError past a limit."""

    def __init__(self, build_files: BuildFiles, folder: str, split: Callable[[str], list[str]]) -> None:
        self._build_files = build_files
        self._folder = folder
        self._split = split
        self._opened = 0
        self._length = 0

    def exists(self, name: str) -> bool:
        return self._build_files.exists(joined(self._folder, name))

    def is_named_by(self, word: str, may_be_value: bool) -> bool:
        """A compiler takes an `@word` that names no file as it stands, which works only if it is a flag's value."""
        if may_be_value or word.startswith(_MACH_O_PATHS):
            return self.exists(word.removeprefix("@"))
        return True

    def read(self, name: str, has_comments: bool = False) -> list[str]:
        # CMake writes a module map for each unit only when it builds it, and the map holds no search path.
        if name.endswith(".modmap"):
            return []
        text = self._read_text(name)
        if has_comments:
            text = _COMMENT_LINE.sub("", text)
        return self._split(text)

    def read_config(self, name: str) -> list[str]:
        """One of Clang's. The files that it names lie beside it."""
        folder = folder_of(joined(self._folder, name))
        text = _COMMENT_LINE.sub("", self._read_text(name)).replace("\\\n", "")
        words = []
        for word in split_posix(text):
            word = word.replace("<CFGDIR>", folder)
            if word.startswith("@"):
                words += self.read_config(joined(folder, word[1:]))
            else:
                words.append(word)
        return words

    def _read_text(self, name: str) -> str:
        self._opened += 1
        if self._opened > MAX_RESPONSE_FILES:
            raise ValueError(f"response files loop, or number more than {MAX_RESPONSE_FILES}, at @{name}")
        text = self._build_files.read_text(joined(self._folder, name))
        self._length += len(text)
        if self._length > MAX_COMMAND_LENGTH:
            raise ValueError(f"its response files hold more than {MAX_COMMAND_LENGTH >> 20} MB, at @{name}")
        return text
