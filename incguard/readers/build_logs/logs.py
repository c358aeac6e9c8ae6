"""Build logs with the output of -H or /showIncludes."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from incguard.errors import IncguardError
from incguard.graph.endings import is_header, is_source, is_unit
from incguard.graph.model import PROJECT
from incguard.graph.names import name_of
from incguard.readers.build_logs.announcements import Announcement, parse_announcement
from incguard.readers.build_logs.compilations import (
    Compilation,
    LoggedFile,
    Style,
    could_be_made_from,
    refuse_long_path,
)
from incguard.readers.build_logs.hidden_headers import StatedIncludes
from incguard.readers.build_logs.placing import Locator, Placed, short_name, unknown_unit
from incguard.readers.build_paths import has_drive, joined, normalized
from incguard.readers.database.invocation import MAX_COMMAND_LENGTH

KEEP_JOBS_APART = "Build with -j1, or with make --output-sync."
# Clang quotes a line of source as it is, and marks a place in it on the next.
_CARET_LINE = re.compile(r"[ \t~]*\^[ \t~]*")
# GCC writes the dots and the path apart, so another job's dots can come between them.
_PATH_WITHOUT_DOTS = re.compile(r' [^\s"<#]+')
_PRECOMPILED_ENDING = re.compile(r"\.[gp]ch(/[^/]*)?$")


def looks_like_log(text: str) -> bool:
    header_lines = HeaderLines(map(cleaned, set(text.split("\n"))))
    return header_lines.has_dots or header_lines.has_notes


def read_log(text: str, name: str) -> Iterator[Compilation]:
    raw_lines = text.split("\n")
    lines = {raw: cleaned(raw) for raw in set(raw_lines)}
    header_lines = HeaderLines(lines.values())
    readers = {"": _JobReader(name, header_lines)}
    reader = readers[""]
    for number, (raw, following) in enumerate(pairwise([*raw_lines, ""]), 1):
        line = lines[raw]
        # MSBuild may give a job's number only when the job changes.
        if line.job:
            if line.job not in readers:
                readers[line.job] = _JobReader(name, header_lines)
            reader = readers[line.job]
        if header := header_lines.match(line.text):
            reader.add_header(header, number)
        elif line.text and not ("^" in following and _CARET_LINE.fullmatch(lines[following].text)):
            reader.add_other_line(line.text, number)
    for reader in readers.values():
        yield from reader.compilations()


class _Section:
    """A line that says what is compiled, and what the compiler logged until the next such line."""

    def __init__(self, announcement: Announcement, line: int, folder: str) -> None:
        self.announcement = announcement
        self.line = line
        self.folder = folder
        self.headers: list[LoggedFile] = []
        self.unlisted: list[str] = []
        self.style = ""  # empty until the compiler has logged something
        self.is_finished = False


class _JobReader:
    def __init__(self, name: str, header_lines: HeaderLines) -> None:
        self._name = name
        self._has_dots = header_lines.has_dots
        self._folders = MakeFolders()
        self._sections = [_Section(_announcement_by_log_name(name), line=1, folder="")]
        self._logged_paths: set[str] = set()
        self._may_list_guards = False
        self._follows_dots = False
        self._batch: Announcement | None = None  # the last command, whose sources cl echoes one by one
        self._continued: list[str] = []  # the lines so far of a command that has several

    def add_other_line(self, text: str, number: int) -> None:
        # A Windows folder may end in a backslash too.
        if text.endswith("\\") and not text[-2:-1].isalnum():
            self._continued.append(text[:-1])
            return
        self._read_other_line(" ".join([*self._continued, text]), number - len(self._continued))
        self._continued = []

    def compilations(self) -> Iterator[Compilation]:
        for section in self._sections:
            if section.style or self._is_silent_compilation(section.announcement):
                yield self._compilation_of(section)

    def add_header(self, header: HeaderLine, number: int) -> None:
        refuse_long_path(header.path, self._name, number)
        if self._sections[-1].is_finished:
            self._sections.append(_Section(Announcement(), number, self._folders.current))
        section = self._sections[-1]
        if self._folders.are_parallel:
            raise self._error(number, f"the log mixes the jobs of several folders. {KEEP_JOBS_APART}")
        deepest = section.headers[-1].depth + 1 if section.headers else 1
        if header.depth > deepest:
            raise self._error(number, f"the nesting jumps, so the log is cut or mixes parallel jobs. {KEEP_JOBS_APART}")
        section.style = header.style
        self._may_list_guards = False
        self._follows_dots = header.style == Style.DOTS and not header.mark
        if header.mark == "!":
            section.unlisted.append(_PRECOMPILED_ENDING.sub("", header.path))
        elif not header.mark:
            section.headers.append(LoggedFile(header.path, number, header.depth))
            self._logged_paths.add(header.path)

    def _read_other_line(self, text: str, number: int) -> None:
        if len(text) > MAX_COMMAND_LENGTH:
            raise self._error(number, f"this line is longer than {MAX_COMMAND_LENGTH >> 20} MB")
        if self._follows_dots and _PATH_WITHOUT_DOTS.fullmatch(text) and is_header(text):
            raise self._error(number, f"this line has lost its dots to a parallel job. {KEEP_JOBS_APART}")
        self._follows_dots = False
        if self._may_list_guards and self._add_unguarded(text):
            return
        # "Multiple include guards may be useful for:" is translated.
        self._may_list_guards = self._has_dots and text.endswith((":", "\uff1a"))
        # After a precompiled header, GCC names the source again.
        is_source_again = bool(self._sections[-1].unlisted) and _PATH_WITHOUT_DOTS.fullmatch(text)
        if is_source_again or self._folders.follow(text):
            return
        if announcement := parse_announcement(text):
            self._announce(announcement, number)

    def _add_unguarded(self, path: str) -> bool:
        """GCC ends with a list of the files that lack guards, forced ones too. Returns whether the line is in it."""
        section = self._sections[-1]
        if path not in self._logged_paths:
            if " " in path or ":" in path[2:] or not is_header(path):
                return False
            refuse_long_path(path, self._name, section.line)
            section.unlisted.append(path)
        section.is_finished = True
        return True

    def _announce(self, announcement: Announcement, number: int) -> None:
        for path in (*announcement.sources, announcement.target):
            refuse_long_path(path, self._name, number)
        last = self._sections[-1]
        is_waiting = not last.style and not last.is_finished
        if announcement.is_echo:
            announcement = self._with_batch(announcement)
        elif announcement.command:
            self._batch = announcement
        elif announcement.is_certain:
            self._batch = None
        if is_waiting and _is_same_compilation(last.announcement, announcement):
            self._sections.pop()
            announcement = _combined(last.announcement, announcement)
        self._sections.append(_Section(announcement, number, self._folders.current))

    def _with_batch(self, echo: Announcement) -> Announcement:
        if self._batch is None:
            return echo
        name = echo.sources[0].lower()
        sources = [source for source in self._batch.sources if name_of(normalized(source)).lower() == name]
        if len(sources) == 1:
            return self._batch._replace(sources=sources)
        if sources or not self._batch.sources:
            return echo._replace(command=self._batch.command)
        return echo

    def _is_silent_compilation(self, announcement: Announcement) -> bool:
        """A source may have no includes, or none but those that a precompiled header hides."""
        is_one_file = len(announcement.sources) == 1 or (announcement.target != "" and not announcement.sources)
        return announcement.is_certain and is_one_file

    def _compilation_of(self, section: _Section) -> Compilation:
        announcement = section.announcement
        if len(announcement.sources) > 1:
            raise self._error(
                section.line,
                "this compiles several files, and the log does not say which includes what. "
                "Compile each with a command of its own, or check depfiles.",
            )
        folder = section.folder
        if announcement.command and announcement.command.folder:
            refuse_long_path(announcement.command.folder, self._name, section.line)
            folder = joined(folder, announcement.command.folder)
        usual_style = Style.DOTS if self._has_dots else Style.NOTES
        return Compilation(
            self._name,
            section.line,
            section.style or usual_style,
            section.headers,
            source=next(iter(announcement.sources), ""),
            target=announcement.target,
            folder=folder,
            command=announcement.command,
            is_only_named=announcement.is_echo,
            unlisted=section.unlisted,
            is_buffered=announcement.is_buffered,
        )

    def _error(self, line: int, message: str) -> IncguardError:
        return IncguardError(f"{self._name}:{line}: {message}")


def _announcement_by_log_name(name: str) -> Announcement:
    """A log of a single command may have nothing but its own name to say what was compiled."""
    stem, _ = os.path.splitext(os.path.basename(name))
    if is_unit(stem):
        return Announcement([stem], is_echo=True, is_certain=False)
    return Announcement(is_certain=False)


def _is_same_compilation(earlier: Announcement, later: Announcement) -> bool:
    """A build may give its message, then libtool's command, then the compiler's, and then cl echoes the name."""
    if later.is_buffered or not (later.command or later.is_echo):
        return False
    if not later.sources:
        return earlier.command is None
    source = later.sources[0]
    if earlier.sources:
        return source in earlier.sources or (later.is_echo and name_of(normalized(earlier.sources[0])) == source)
    return earlier.command is None and could_be_made_from(earlier.target, source)


def _combined(earlier: Announcement, later: Announcement) -> Announcement:
    if later.is_echo and earlier.is_certain:
        return earlier
    return later._replace(
        sources=later.sources or earlier.sources,
        target=earlier.target,
        is_certain=earlier.is_certain or later.is_certain,
        is_buffered=earlier.is_buffered,
    )


# The lines of a build log that show a header: those of -H (GCC, Clang), and of /showIncludes in any language.

_COLOR = re.compile(r"\x1b\[[\d;]{0,20}[A-Za-z]")
# What CI services put before each line.
_TIMESTAMP = re.compile(r"^\[?\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{1,9})?Z\]? ")
_MSBUILD_JOB = re.compile(r" {0,8}(?P<job>\d{1,9}(:\d{1,9})?)>")
# GCC has one dot less for a precompiled header, and ! if it is used or x if it is not.
_DOTTED_LINE = re.compile(r"(?P<dots>\.*)(?P<mark>[!x]?) (?P<path>\S.*)")
# "Note: including file:" is translated. But for Italian it has two colons, which may be full-width.
_NOTE_LINE = re.compile(
    r"(?P<prefix>Nota: file incluso:?|[^:\uff1a/.\d][^:\uff1a/.]{0,40}[:\uff1a][^:\uff1a/.]{1,60}[:\uff1a])"
    r"(?P<indent>[ \xa0]+)(?P<path>\S.*)"
)
_ENGLISH_PREFIX = "Note: including file:"
_OTHER_PREFIX = re.compile(r"(?i)error|warning|make|libtool|: note:")
# The first level has one space or two, by the language.
_WIDEST_FIRST_INDENT = 2


class Line(NamedTuple):
    job: str  # MSBuild's number for the project that wrote it, if the line has one
    text: str


class HeaderLine(NamedTuple):
    path: str
    depth: int
    style: str
    mark: str = ""


def cleaned(line: str) -> Line:
    """Without colors, a timestamp and a job number."""
    line = _TIMESTAMP.sub("", _COLOR.sub("", line)).rstrip(" \t")
    if numbered := _MSBUILD_JOB.match(line):
        return Line(numbered["job"], line[numbered.end() :])
    return Line("", line)


class HeaderLines:
    """Learns the words of /showIncludes from the log itself, since its code page may not be known."""

    def __init__(self, lines: Iterable[Line]) -> None:
        self._first_indents: dict[str, int] = {}
        self.has_dots = False
        # Most lines of a log recur for each unit.
        self.match = cache(self._find_header)
        for line in lines:
            if line.text.startswith((". ", "! ")):
                self.has_dots = self.has_dots or _is_plainly_header(line.text[2:])
            elif note := _NOTE_LINE.match(line.text.lstrip(" \t")):
                self._learn(note)

    @property
    def has_notes(self) -> bool:
        return bool(self._first_indents)

    def _find_header(self, text: str) -> HeaderLine | None:
        dotted = _DOTTED_LINE.match(text)
        if dotted and dotted["mark"] and (dotted["dots"] or ".gch" in text or ".pch" in text):
            return HeaderLine(dotted["path"], len(dotted["dots"]) + 1, Style.DOTS, dotted["mark"])
        if dotted and dotted["dots"] and not _is_prose(dotted["path"]):
            return HeaderLine(dotted["path"], len(dotted["dots"]), Style.DOTS)
        note = self.has_notes and _NOTE_LINE.match(text.lstrip(" \t"))
        if note and note["prefix"] in self._first_indents:
            depth = len(note["indent"]) - self._first_indents[note["prefix"]] + 1
            return HeaderLine(note["path"], max(depth, 1), Style.NOTES)
        return None

    def _learn(self, note: re.Match[str]) -> None:
        prefix = note["prefix"]
        if prefix == _ENGLISH_PREFIX:
            self._first_indents[prefix] = 1
        elif _names_source_alone(note["path"]) and not _OTHER_PREFIX.search(prefix):
            narrowest = self._first_indents.get(prefix, _WIDEST_FIRST_INDENT)
            self._first_indents[prefix] = min(narrowest, len(note["indent"]))


def _is_plainly_header(path: str) -> bool:
    if ":" in path[2:]:
        return False
    folder, _, name = path.replace("\\", "/").rpartition("/")
    return is_source(name) or (" " not in name and (folder != "" or "." in name))


def _names_source_alone(path: str) -> bool:
    return ":" not in path[2:] and " -" not in path and (has_drive(path) or is_source(path))


def _is_prose(text: str) -> bool:
    """Such as "... done", or "... 3 more". A header with no folder and no ending is far rarer."""
    return not any(character in text.rstrip(".") for character in "./\\")


# Follows the `Entering directory` lines of a log.

# In other languages the words differ, and so do their order and the quotation marks.
_FOLDER_LINE = re.compile(
    r"(?:[\w.-]{0,30}make(?:\.exe)?|ninja)(?:\[(?P<level>\d{1,9})\])? ?: (?P<before>[^*'`\"/:]{0,60}?)"
    r"['`\"\u00ab\u2018\u201c\u201e] ?(?P<folder>.{1,4096}?) ?['\"\u00bb\u2019\u201c\u201d][^'\"/]{0,40}"
)
_MOST_OPEN_FOLDERS = 200


class MakeFolders:
    def __init__(self) -> None:
        self._open: list[tuple[str, str]] = []  # the level of each make that is running, and its folder
        self.are_parallel = False  # two makes of one level are at work in different folders

    @property
    def current(self) -> str:
        """Empty if the log does not say."""
        return self._open[-1][1] if self._open else ""

    def follow(self, line: str) -> bool:
        """Returns whether the line is about a folder."""
        match = _FOLDER_LINE.fullmatch(line)
        if match is None:
            return False
        place = (match["level"] or "", match["folder"].strip("\xa0"))
        is_entering = match["before"].startswith("Entering directory")
        is_absolute = place[1].startswith("/") or place[1][1:2] == ":"
        if line.startswith("ninja"):
            # It never says that it leaves.
            if is_entering:
                self._open = [place]
        elif place in self._open and not is_entering:
            self._open.remove(place)
        elif is_entering or (is_absolute and not _is_english(match["before"])):
            self._open = [*self._open[-_MOST_OPEN_FOLDERS:], place]
        self.are_parallel = len(set(self._open)) > len({level for level, _ in self._open})
        return True


def _is_english(words: str) -> bool:
    return words == "" or words.startswith(("Leaving", "Nothing", "Target", "Warning", "Circular", "Deleting"))


# Finds the lines of a log that cannot belong to the command above them.
# Parallel jobs write to one log as they go, and their lines can nest as if they were one job's. The sources show it: a
# file is logged with a header that it does not include, and an earlier job lacks that header.


def separate_jobs(compilations: Iterable[Placed], stated: StatedIncludes, locator: Locator) -> Iterator[Placed]:
    """For those of one document. Raises IncguardError if they are mixed."""
    lacking: dict[str, Placed] = {}  # for the name of a header, a job that may have yet to log it
    silent: Placed | None = None  # a job with no output, whose source is not at hand to say whether it should have some
    for placed in compilations:
        if placed.compilation.is_buffered:
            yield placed
            continue
        if silent and placed.headers:
            raise _mixed(placed, 0, silent, " If that file has no includes, pass --source-root.")
        surplus = _surplus(placed, stated)
        for position in surplus:
            earlier = lacking.get(short_name(placed.compilation.headers[position].path))
            if earlier:
                raise _mixed(placed, position, earlier)
        yield from _without_foreign_end(placed, surplus)
        names = placed.names()
        for file in set(placed.files()):
            lacking.update(dict.fromkeys(stated.of(file).counts.keys() - names, placed))
        unit = placed.unit.place
        is_guessed = unit.kind == PROJECT and unit.path not in locator.tree.files
        if is_guessed and not placed.headers and not placed.compilation.unlisted:
            silent = placed


def _mixed(placed: Placed, position: int, earlier: Placed, other_remedy: str = "") -> IncguardError:
    header = placed.compilation.headers[position]
    return IncguardError(
        f"{placed.compilation.document}:{header.line}: the log mixes parallel jobs, or is older than the sources: "
        f"{header.path} seems to belong to {earlier.unit.place.path}, at line {earlier.compilation.line}. "
        f"{KEEP_JOBS_APART}{other_remedy}"
    )


def _surplus(placed: Placed, stated: StatedIncludes) -> list[int]:
    """The positions of the headers that are logged more often than their includers name them."""
    surplus = []
    logged: Counter[tuple[int, str]] = Counter()
    open_files = [(-1, stated.of(placed.unit.place))]
    for position, (header, place) in enumerate(zip(placed.compilation.headers, placed.headers)):
        del open_files[header.depth :]
        includer, includes = open_files[-1]
        if includes.is_complete:
            name = short_name(header.path)
            logged[includer, name] += 1
            if logged[includer, name] > includes.counts[name]:
                surplus.append(position)
        open_files.append((position, stated.of(place)))
    return surplus


def _without_foreign_end(placed: Placed, surplus: list[int]) -> Iterator[Placed]:
    """Where a unit's own includes are followed by others, those are of a compiler whose command was not logged."""
    compilation = placed.compilation
    is_surplus = set(surplus)
    has_own = False
    for position, header in enumerate(compilation.headers):
        if header.depth > 1:
            continue
        if position not in is_surplus:
            has_own = True
        elif has_own and placed.headers[position].kind == PROJECT:
            own = compilation._replace(headers=compilation.headers[:position])
            yield placed._replace(compilation=own, headers=placed.headers[:position])
            rest = compilation._replace(
                headers=compilation.headers[position:], line=header.line, source="", unlisted=()
            )
            yield placed._replace(compilation=rest, unit=unknown_unit(rest), headers=placed.headers[position:])
            return
    yield placed
