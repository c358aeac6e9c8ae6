"""What lies at one path, as far as an include is concerned."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from incguard.cpp.directive import MACRO, QUOTE, HeaderName
from incguard.cpp.scan import Scan, scan
from incguard.fs.snapshot import is_outside
from incguard.fs.text import source_in_utf_8
from incguard.graph.conventions import SYSTEM_FOLDERS, is_system_header
from incguard.graph.endings import BISON_ENDINGS, TEMPLATE_ENDINGS, header_made_from
from incguard.graph.names import folder_of, is_absolute, name_of, normalize_path, without_ending
from incguard.link.declared_search import DeclaredMeanings
from incguard.link.sources import SearchPath, Sources


class Resolution(NamedTuple):
    """With no `path`, the include is external."""

    path: str | None = None
    problem: str | None = None
    candidates: tuple[str, ...] = ()
    rivals: tuple[str, ...] = ()  # other files that it may mean, if `path` is only the likeliest
    inferred_root: str | None = None  # if no search path led to it
    has_project_namesake: bool = False  # it was taken for the system's all the same
    unlisted: str | None = None  # the file that it is, or is made from, if that is on the disk but not the project's
    externals: tuple[str, ...] = ()  # the external headers that it includes, if the build makes it
    unexpanded: str = ""  # an include in it that is not known until the build makes it
    absent: str | None = None  # the part of the project that it may be in, and that is not on the disk


EXTERNAL_HEADER = Resolution()

_BISON_HEADERS = (".h", ".hh", ".hpp", ".tab.h", ".tab.hh", ".tab.hpp")
# These alone go into the header that Bison writes.
_BISON_HEADER_BLOCK = re.compile(rb"%code\s+(?:requires|provides)\s*\{(.*?)[\r\n][ \t]*(?=%)", re.DOTALL)


class HeaderLookup:
    """What the resolvers for different builds share."""

    def __init__(self, sources: Sources) -> None:
        settings = sources.settings
        self.tree = tree = sources.tree
        self.index = sources.index
        self.hints = settings.hints
        self.declared = settings.declared and DeclaredMeanings(settings.declared, sources.index)
        self.forced_headers = {header for unit in sources.units for header in unit.forced}
        self.absent = [path for path in sorted(tree.absent) if not settings.is_set_aside(path)]
        self.has_generated = settings.is_generated is not None
        self._is_generated = settings.is_generated
        self._unlisted: dict[str, Resolution | None] = {}
        self._real_folders: dict[str, str | None] = {}
        self._is_folder: dict[str, bool] = {}

        of_commands = sources.searches
        given = [flags.search for flags in settings.flags.values()]
        folders = [folder for search in given + of_commands for folder in search.quote_folders + search.folders]
        is_inferred = not of_commands and any(search.inferred for search in given)
        self.unlisted_headers = UnlistedHeaders(self, folders, is_inferred, sources.watched_macros)

    @cached_property
    def templates(self) -> dict[str, str]:
        """By the path of the file that the build would make of each."""
        paths = [path for path in self.tree.files if path.endswith(TEMPLATE_ENDINGS)]
        # Of several, the first ending wins.
        return {
            path.removesuffix(ending): path
            for ending in reversed(TEMPLATE_ENDINGS)
            for path in paths
            if path.endswith(ending)
        }

    @cached_property
    def makers_by_name(self) -> dict[str, list[str]]:
        """The templates and grammars from which a build may make a header of each name, in whatever folder."""
        makers: dict[str, list[str]] = defaultdict(list)
        for path in self.tree.files:
            if made := header_made_from(path):
                for name in {made, made.removeprefix("cmake_")}:
                    makers[name].append(path)
            elif path.endswith(BISON_ENDINGS):
                for ending in _BISON_HEADERS:
                    makers[name_of(without_ending(path)) + ending].append(path)
        return makers

    def makers_of(self, name: HeaderName) -> Sequence[str]:
        """Those whose paths fit the whole spelling, or else those that fit its last part."""
        templates = [path for ending in TEMPLATE_ENDINGS for path in self.index.ending_with(name.spelling + ending)]
        makers = self.makers_by_name.get(name_of(name.spelling))
        if not templates and makers and self._may_be_own(name):
            return makers
        return templates

    def _may_be_own(self, name: HeaderName) -> bool:
        """<ssl/config.h> is a library's, unless the config or a folder of that name says otherwise."""
        top, slash, _ = name.spelling.partition("/")
        if name.form == QUOTE or not slash or self.is_generated_spelling(name.spelling):
            return True
        return any(f"/{top}/" in f"/{path}" for path in self.tree.files)

    def may_be_beside(self, spelling: str, folder: str, ignores_case: bool) -> bool:
        """Whether an include in quotes may mean something in its own folder, be it a file that is yet to be made."""
        place = folder + spelling
        return bool(self.has_generated or self.absent or place in self.templates or self.find(place, ignores_case))

    def is_generated_path(self, path: str) -> bool:
        return self._is_generated is not None and self._is_generated(path, False)

    def is_generated_spelling(self, spelling: str) -> bool:
        return self._is_generated is not None and self._is_generated(spelling, True)

    def is_exact(self, search: SearchPath) -> bool:
        """Whether what the search does not find is certainly not the project's."""
        return search.exact and not any(map(self.is_yet_to_be_made, search.folders))

    def is_yet_to_be_made(self, folder: str) -> bool:
        """Whether a search folder lies below the root and is missing. A build may fill it with links or copies."""
        if folder not in self._is_folder:
            full_path = os.path.join(self.tree.root, folder)
            self._is_folder[folder] = is_outside(folder) or self.tree.snapshot.is_folder(full_path)
        return not self._is_folder[folder]

    def find(self, place: str, ignores_case: bool = False) -> Resolution | None:
        """Like `at`, for a folder and a spelling that have just been joined."""
        path = normalize_path(place)
        if self.tree.has_links and "/../" in place:
            path = self._past_links(place) or path
        found = self.at(path)
        if found or not ignores_case:
            return found
        for other in sorted(self.index.ignoring_case(path)):
            if len(other) == len(path):
                return self.at(other)
        return None

    def at(self, path: str) -> Resolution | None:
        """None if there is no such file. One that is ignored, generated or outside the project is external."""
        real = self.tree.real(path)
        if real is not None:
            return self._listed(real)
        if path not in self._unlisted:
            self._unlisted[path] = self._probe(path)
        return self._unlisted[path]

    def project_files(self, paths: Iterable[str]) -> tuple[str, ...]:
        """Those of the project that lie at the paths."""
        return tuple(sorted({hit.path for hit in map(self.at, paths) if hit and hit.path}))

    def _past_links(self, place: str) -> str | None:
        """A `..` after a link leads up from where the link ends."""
        before, _, after = place.rpartition("/../")
        if before not in self._real_folders:
            self._real_folders[before] = self.tree.relative(os.path.join(self.tree.root, before))
        folder = self._real_folders[before]
        if folder is None:
            return None
        return normalize_path(f"{folder or '.'}/../{after}")

    def _listed(self, path: str) -> Resolution:
        return Resolution(unlisted=path) if self.is_generated_path(path) else Resolution(path)

    def _probe(self, path: str) -> Resolution | None:
        tree = self.tree
        # Without git, the listing has every file below the root.
        if not tree.uses_git and not is_outside(path):
            return None
        full_path = os.path.join(tree.root, path)
        if not tree.snapshot.is_file(full_path):
            return None
        # The path may come back in, as ../project/a.h does, or be a link in a build folder.
        real = tree.real(tree.relative(full_path) or "")
        if real is not None:
            # Windows opens a file by any letter case. Whether an include may is up to `ignore-case`, on every system.
            if os.path.normcase(real) == os.path.normcase(path):
                return None
            return self._listed(real)
        return Resolution(unlisted=path)


# Headers that are on the disk but are not the project's: generated, ignored by git, or outside the root.
# They are external, and yet one may include the project's files, or be a copy of one. A chain would then go unseen.

_MAX_GUESSED_FOLDERS = 200
_PLACEHOLDER = re.compile(r"@\w+@|\$\{")


class _Step(NamedTuple):
    """Where one header's includes may lead."""

    project_files: set[str]
    unlisted: set[str]
    externals: set[str]  # by their spellings. Those that are `unlisted` are among them.
    unexpanded: list[str]  # macros, and what a template leaves to the build to fill in


class UnlistedHeaders:
    """One serves all builds, with their `folders` pooled. It may so find too much, which only raises a doubt."""

    def __init__(
        self, lookup: HeaderLookup, folders: Sequence[str], is_inferred: bool, watched: frozenset[str]
    ) -> None:
        self.scans: dict[str, Scan] = {}  # of those that an include has led to
        self._watched = watched
        self._lookup = lookup
        self._tree = lookup.tree
        self._folders = folders
        self._is_inferred = is_inferred
        self._steps: dict[str, _Step] = {}
        self._harmless: set[str] = set()

    def project_files_behind(self, header: str) -> tuple[str, ...]:
        """Those that it may include, directly or through other such headers, or that one of these is a copy of."""
        project_files: set[str] = set()
        seen = {header}
        pending = [header]
        while pending:
            step = self._step(pending.pop())
            project_files |= step.project_files
            new = step.unlisted - seen - self._harmless
            seen |= new
            pending += new
        if not project_files:
            self._harmless |= seen
        return tuple(sorted(project_files))

    def externals_behind(self, headers: Iterable[str]) -> set[str]:
        return {spelling for header in self._with_inner(headers) for spelling in self._step(header).externals}

    def unexpanded_behind(self, headers: Iterable[str]) -> list[str]:
        inner = self._with_inner(headers)
        return [f"{operand} in {header}" for header in inner for operand in self._step(header).unexpanded]

    def _with_inner(self, headers: Iterable[str]) -> set[str]:
        """These, and the unlisted headers below the root that they lead to."""
        reached = set(headers)
        pending = list(reached)
        while pending:
            new = {each for each in self._step(pending.pop()).unlisted - reached if not is_outside(each)}
            reached |= new
            pending += new
        return reached

    def on_disk(self, spelling: str) -> Iterator[Resolution]:
        """What the spelling leads to from any build's folders, or with none given, from a likely build folder."""
        for folder in self._folders_by_entry.get(spelling.partition("/")[0], ()):
            found = self._lookup.at(normalize_path(folder + spelling))
            if found:
                yield found

    def _step(self, header: str) -> _Step:
        if header not in self._steps:
            self._steps[header] = self._read(header)
        return self._steps[header]

    def _read(self, header: str) -> _Step:
        step = _Step(set(), set(), set(), [])
        data = self.content(header)
        if header.endswith(BISON_ENDINGS):
            data = b"\n".join(_BISON_HEADER_BLOCK.findall(source_in_utf_8(data)))
        if not data:
            return step
        step.project_files.update(self._originals(header, data))
        self.scans[header] = scan(data, self._watched)
        for directive in self.scans[header].directives:
            if directive.form == MACRO or _PLACEHOLDER.search(directive.spelling):
                step.unexpanded.append(directive.spelling)
            elif directive.names_header:
                meanings = list(self._meanings(directive.name, folder_of(header)))
                step.project_files.update(found.path for found in meanings if found.path)
                step.unlisted.update(found.unlisted for found in meanings if found.unlisted)
                if not any(found.path for found in meanings):
                    step.externals.add(directive.spelling)
        return step

    def content(self, path: str) -> bytes:
        if path.startswith(SYSTEM_FOLDERS):
            return b""
        try:
            return self._tree.snapshot.read(os.path.join(self._tree.root, path))
        except OSError:
            # A compiler could not read it either.
            return b""

    def _originals(self, header: str, data: bytes) -> Iterator[str]:
        """A build may copy the project's headers into a folder of its own."""
        name = name_of(header)
        for root in self._lookup.index.roots(name):
            found = self._lookup.at(root + name)
            if found and found.path and found.path != header and self.content(found.path) == data:
                yield found.path

    def _meanings(self, name: HeaderName, folder: str) -> Iterator[Resolution]:
        spelling = normalize_path(name.spelling)
        if is_absolute(spelling) or name.form == QUOTE:
            beside = self._lookup.at(normalize_path(os.path.join(folder, spelling)))
            if beside:
                yield beside
                return
        if is_system_header(spelling):
            return
        on_disk = list(self.on_disk(spelling))
        yield from on_disk
        if not on_disk:
            yield from (Resolution(unlisted=maker) for maker in self._lookup.makers_of(name))
        if self._is_inferred:
            for root in self._lookup.index.roots(spelling):
                found = self._lookup.at(root + spelling)
                if found:
                    yield found

    @cached_property
    def _folders_by_entry(self) -> dict[str, list[str]]:
        """The folders that hold each name. Probing each folder for each include would take far longer."""
        folders = list(self._folders)
        if self._is_inferred:
            folders += self._likely_build_folders()
        by_entry: dict[str, list[str]] = defaultdict(list)
        for folder in dict.fromkeys(folders):
            by_entry[".."].append(folder)
            if not folder.startswith(SYSTEM_FOLDERS):
                subfolders, files = self._entries(folder)
                for name in (*subfolders, *files):
                    by_entry[name].append(folder)
        return by_entry

    def _likely_build_folders(self) -> list[str]:
        """The top folders that git ignores, and the folders in them, such as build/include/."""
        if not self._tree.uses_git:
            return []
        listed = {path.partition("/")[0] for path in self._tree.files}
        tops = [top for top in self._subfolders("") if top.rstrip("/") not in listed]
        inner = [folder for top in tops for folder in self._subfolders(top)]
        return (tops + inner)[:_MAX_GUESSED_FOLDERS]

    def _subfolders(self, folder: str) -> list[str]:
        names, _ = self._entries(folder)
        return [f"{folder}{name}/" for name in names if not name.startswith(".")]

    def _entries(self, folder: str) -> tuple[list[str], list[str]]:
        try:
            return self._tree.snapshot.list_folder(os.path.join(self._tree.root, folder))
        except (OSError, ValueError):
            return [], []
