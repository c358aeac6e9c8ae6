"""What a build folder of CMake or Meson says about an object: its source, and its flags.

A quiet log and a depfile name no flags, and with MSVC Ninja's list names no source.
"""

import re
from functools import cache
from typing import NamedTuple

from incguard.errors import IncguardError
from incguard.graph.endings import is_unit
from incguard.readers.build_logs.announcements import splitter_for
from incguard.readers.build_logs.compilations import target_folder
from incguard.readers.build_paths import BuildFiles, joined, normalized

# In any other Ninja file, the flags could be anywhere.
_NINJA_BUILD = re.compile(
    r"(?m)^build (?P<target>(?:[^$ :\n]|\$.){1,4096})[^\n]{0,8192}?: \w{1,20}_(?:COMPILER|PCH)\S* "
    r"(?P<source>(?:[^$ \n]|\$.){1,4096}).*(?P<variables>(?:\n .*){0,50})"
)
_NINJA_FLAGS = re.compile(r"(?m)^ +(?:FLAGS|ARGS|DEFINES) = (.*)")
_NINJA_ESCAPE = re.compile(r"\$([$ :])")
_MAKE_RULE = re.compile(r"(?m)^(?P<target>[^\s#].{0,4096}?): (?P<source>.+)")
_MAKE_FLAGS = re.compile(r"(?m)^(?P<language>\w+?)_(?:FLAGS|DEFINES)\w{0,20} = (?P<flags>.*)")
_MAKE_OBJECT_FLAGS = re.compile(r"(?m)^# \w+ \w+: (?P<target>.{1,4096}?)_(?P<kind>FLAGS|OPTIONS) = (?P<flags>.*)")


class Record(NamedTuple):
    folder: str  # the build folder
    source: str
    flags: tuple[str, ...]


class BuildRecords:
    def __init__(self, build_files: BuildFiles) -> None:
        self._build_files = build_files
        self._of_ninja = cache(self._read_ninja)
        self._of_make = cache(self._read_make)

    def find(self, target: str, folder: str) -> Record | None:
        """None unless `folder` is a build folder that knows the object."""
        target = normalized(target)
        record = self._of_ninja(folder).get(target)
        if record is None and ".dir/" in target:
            return self._of_make(folder, target_folder(target)).get(target)
        return record

    def _read_ninja(self, folder: str) -> dict[str, Record]:
        words_of = cache(_words_of_ninja)
        records = {}
        for build in _NINJA_BUILD.finditer(self._text(joined(folder, "build.ninja"))):
            flags = words_of(" ".join(_NINJA_FLAGS.findall(build["variables"])))
            target = normalized(_NINJA_ESCAPE.sub(r"\1", build["target"]))
            records[target] = Record(folder, _NINJA_ESCAPE.sub(r"\1", build["source"]), flags)
        return records

    def _read_make(self, folder: str, objects: str) -> dict[str, Record]:
        flags_text = self._text(joined(folder, f"{objects}flags.make"))
        if not flags_text:
            return {}
        # Those of all the target's languages: at worst, a source is doubted for another language's forced header.
        shared = [word for flags in _MAKE_FLAGS.finditer(flags_text) for word in _words(flags["flags"])]
        own: dict[str, list[str]] = {}
        for flags in _MAKE_OBJECT_FLAGS.finditer(flags_text):
            words = flags["flags"].split(";") if flags["kind"] == "OPTIONS" else _words(flags["flags"])
            own.setdefault(normalized(flags["target"]), []).extend(words)
        records: dict[str, Record] = {}
        for rule in _MAKE_RULE.finditer(self._text(joined(folder, f"{objects}build.make"))):
            target, source = (path.replace("\\ ", " ") for path in rule.group("target", "source"))
            target = normalized(target)
            if is_unit(source):
                records.setdefault(target, Record(folder, source, (*shared, *own.get(target, ()))))
        return records

    def _text(self, path: str) -> str:
        """Empty if it cannot be read. The flags are then not known, which is a doubt where it matters."""
        try:
            return self._build_files.read_text(path)
        except (IncguardError, ValueError):
            return ""


def _words_of_ninja(flags: str) -> tuple[str, ...]:
    return tuple(_words(_NINJA_ESCAPE.sub(r"\1", flags)))


def _words(flags: str) -> list[str]:
    return splitter_for(flags)(flags)
