"""Build logs with the output of -H or /showIncludes."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from itertools import pairwise

from incguard.errors import IncguardError
from incguard.graph.endings import is_header, is_unit
from incguard.graph.names import name_of
from incguard.readers.compiler.announcements import Announcement, parse_announcement
from incguard.readers.compiler.build_paths import joined, normalized
from incguard.readers.compiler.command_line import MAX_COMMAND_LENGTH
from incguard.readers.compiler.compilations import Compilation, LoggedFile, Style, refuse_long_path
from incguard.readers.compiler.log_lines import HeaderLine, HeaderLines, cleaned
from incguard.readers.compiler.make_folders import MakeFolders
from incguard.readers.compiler.objects import could_be_made_from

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
