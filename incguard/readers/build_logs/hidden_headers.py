"""What a compiler's output leaves out: all that a precompiled header holds, and with -H, forced headers too."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from incguard.cpp.directive import ANGLE, Directive
from incguard.cpp.scan import scan
from incguard.errors import IncguardError
from incguard.graph.conventions import SYSTEM_FOLDERS, is_system_header
from incguard.graph.endings import is_header
from incguard.graph.model import PROJECT
from incguard.graph.names import ends_with_path, folder_of, name_of, normalize_path, without_ascent
from incguard.readers.build_logs.compilations import Style, is_cmake_precompiled, target_folder
from incguard.readers.build_logs.placing import Locator, Place, Placed, WorkingFolders, short_name
from incguard.readers.build_paths import BuildFiles, joined, normalized
from incguard.readers.database.families import GCC, MSVC, Role
from incguard.readers.database.flags import ResponseFiles, parse_flags
from incguard.readers.database.invocation import Invocation, split_posix, split_windows

_PRECOMPILED_ENDING = re.compile(r"\.[gp]ch$")
_USE_PRECOMPILED = ("/Yu", "-Yu")
_MSVC_FLAGS = ("/FI", "-FI", *_USE_PRECOMPILED)


class Hidden(NamedTuple):
    reached: list[Place]  # files that the unit certainly reads, though its own output lacks them
    reason: str  # why there may be more; empty if there are none


class HiddenHeaders:
    def __init__(
        self,
        compilations: Sequence[Placed],
        locator: Locator,
        folders: WorkingFolders,
        build_files: BuildFiles,
        stated: StatedIncludes,
    ) -> None:
        self._compilations = compilations
        self._locator = locator
        self._folders = folders
        self._build_files = build_files
        self._stated = stated
        self._forced_by_flags = cache(self._find_forced_by_flags)

    def of(self, placed: Placed) -> Hidden:
        compilation = placed.compilation
        if compilation.is_bare_object:
            return Hidden([], self._why_bare_object_matters(placed))
        names = placed.names()
        forced = self._forced(placed)
        reached = []
        reasons = []
        for header in dict.fromkeys([*(forced or ()), *compilation.unlisted]):
            # Only -H can show a header's name, for a later include, and still hide what is below it.
            is_shown = compilation.style != Style.DOTS and short_name(header) in names
            if is_shown or is_system_header(header) or header.startswith(SYSTEM_FOLDERS):
                continue
            contents = self._contents_of(header, placed)
            reached += contents.reached
            reasons.append(contents.reason)
        names.update(short_name(place.path) for place in reached)
        reasons += self._unlisted_includes(placed, names)
        reasons += self._paths_that_lead_nowhere(placed)
        if forced is None and compilation.style == Style.DOTS:
            reasons.append("the log lacks its command: build with VERBOSE=1, V=1 or -v")
        elif forced is None:
            reasons += self._possibly_precompiled(placed, names)
        return Hidden(reached, next(filter(None, reasons), ""))

    def _why_bare_object_matters(self, placed: Placed) -> str:
        includes = self._stated.of(placed.unit.place)
        if includes.counts or not includes.is_complete or self._forced(placed):
            return "its object has no depfile: compile it with -MD"
        return ""

    def _forced(self, placed: Placed) -> list[str] | None:
        """None if the flags are not known."""
        command = placed.compilation.command
        try:
            if command:
                return self._forced_by(command._replace(folder=placed.folder or self._locator.root))
            if placed.records:
                return [name for each in placed.records for name in self._forced_by_flags(each.flags, each.folder)]
        except (IncguardError, ValueError):
            # Response files are often gone when the build is over.
            return None
        return None

    def _find_forced_by_flags(self, flags: tuple[str, ...], folder: str) -> list[str]:
        family = MSVC if any(flag.startswith(_MSVC_FLAGS) for flag in flags) else GCC
        return self._forced_by(Invocation("", family, list(flags), {}, folder))

    def _forced_by(self, command: Invocation) -> list[str]:
        split = split_windows if command.family is MSVC else split_posix
        options = parse_flags(command, ResponseFiles(self._build_files, command.folder, split)).options
        headers = [option.value for option in options if option.role in (Role.FORCED_HEADER, Role.FORCED_PRECOMPILED)]
        headers += [word[3:] for word in command.arguments if word.startswith(_USE_PRECOMPILED)]
        return [_PRECOMPILED_ENDING.sub("", header) for header in headers if header]

    def _contents_of(self, header: str, placed: Placed) -> Hidden:
        if maker := self._maker_of(header, placed):
            return Hidden([place for place in maker.files() if not is_cmake_precompiled(place.path)], "")
        reason = f"{name_of(normalized(header))} is precompiled or forced"
        path = self._locator.project_file(header, placed.folder or self._locator.root)
        if path is None:
            return Hidden([], reason)
        place = Place(path, PROJECT)
        includes = self._stated.of(place)
        if includes.is_complete and not includes.counts:
            return Hidden([place], "")
        return Hidden([place], reason)

    def _maker_of(self, header: str, placed: Placed) -> Placed | None:
        """The compilation that precompiled it, if its depfile is at hand: that lists all that the header holds."""
        named = normalized(header) + ".gch"
        # Meson has the target's folder first on the search path.
        in_target = target_folder(placed.compilation.target) + named
        for target, maker in self._makers:
            is_listed_in_full = maker.compilation.style == Style.FLAT and maker.folder == placed.folder
            if is_listed_in_full and (ends_with_path(named, target) or in_target == target):
                return maker
        return None

    def _unlisted_includes(self, placed: Placed, names: set[str]) -> Iterator[str]:
        """Besides precompiled headers, this finds what -MMD leaves out, and output that is older than the sources."""
        for file in placed.files():
            required = self._stated.of(file).required
            if not names.issuperset(required):
                spelling = next(spelling for name, spelling in required.items() if name not in names)
                yield f"it lacks {spelling}, which {file.path} includes"
                return

    def _paths_that_lead_nowhere(self, placed: Placed) -> Iterator[str]:
        """Ninja shortens link/../a.h to a.h, though `..` leads up from where the link ends."""
        lost = set()
        for header, place in zip(placed.compilation.headers, placed.headers):
            is_unplaced = place.kind != PROJECT and self._locator.named(name_of(place.path))
            if is_unplaced and not self._locator.exists(header.path, placed.folder):
                lost.add(short_name(header.path))
        if not lost:
            return
        for file in placed.files():
            for name, spelling in self._stated.of(file).climbing.items():
                if name in lost:
                    yield f"its path for {spelling}, which {file.path} includes, leads to no file"

    def _possibly_precompiled(self, placed: Placed, names: set[str]) -> Iterator[str]:
        """With the flags unknown, a list has no trace of a forced header that was precompiled."""
        compilation = placed.compilation
        objects = target_folder(compilation.target)
        made = [target for target, _ in self._makers if target.startswith(objects)]
        if not objects and not compilation.has_depths:
            made += self._precompiled_on_disk
        stems = {name.partition(".")[0] for name in names if is_header(name)} if made else set()
        for path in made:
            if short_name(path).partition(".")[0] not in stems:
                yield f"it may use {name_of(path)}"

    @cached_property
    def _makers(self) -> list[tuple[str, Placed]]:
        """Each with what it made. Clang needs no entry, since its depfiles list what a precompiled header holds."""
        makers = []
        for placed in self._compilations:
            made = normalized(placed.compilation.target or placed.compilation.source)
            if made.endswith(".gch") or (is_cmake_precompiled(made) and not made.endswith(".pch")):
                makers.append((made, placed))
        return makers

    @cached_property
    def _precompiled_on_disk(self) -> list[str]:
        """GCC's, beside the project's headers or the depfiles. Git usually ignores them, so they are not listed."""
        root = self._locator.root
        folders = {joined(root, folder_of(path)) for path in self._locator.tree.files if is_header(path)}
        for placed in self._compilations:
            around = self._folders.around(placed.compilation.document)
            folders.update(folder for folder in around if folder.startswith(root))
            folders.update((around[0], placed.folder or root))
        found = []
        for folder in sorted(folders):
            try:
                listing = self._locator.tree.snapshot.list_folder(folder)
            except (OSError, ValueError):
                continue
            found += [name for name in listing.files + listing.subfolders if name.endswith(".gch")]
        return found


# What the sources at hand say that each file includes, to hold a compiler's output against.


class Stated(NamedTuple):
    """Headers go by their names in lower case, since nothing here knows the search path."""

    counts: Counter[str]  # of all its includes
    required: dict[str, str]  # the spellings of those that every build has, and that could mean a file of the project
    climbing: dict[str, str]  # the spellings that have a `..`
    is_complete: bool  # it could be read, and has no include through a macro


_NOT_READ = Stated(Counter(), {}, {}, is_complete=False)


class StatedIncludes:
    def __init__(self, locator: Locator) -> None:
        self._locator = locator
        self.of = cache(self._read)

    def _read(self, place: Place) -> Stated:
        tree = self._locator.tree
        if place.kind != PROJECT or place.path not in tree.files:
            return _NOT_READ
        try:
            scanned = scan(tree.read(place.path))
        except OSError:
            return _NOT_READ
        if scanned.fault:
            return _NOT_READ
        directives = scanned.directives
        literal = [directive for directive in directives if directive.names_header]
        counts = Counter(short_name(directive.spelling) for directive in literal)
        required = {short_name(each.spelling): each.name.as_written() for each in literal if self._is_required(each)}
        climbing = {short_name(each.spelling): each.name.as_written() for each in literal if "../" in each.spelling}
        return Stated(counts, required, climbing, is_complete=len(literal) == len(directives))

    def _is_required(self, directive: Directive) -> bool:
        if directive.condition or (directive.form == ANGLE and is_system_header(directive.spelling)):
            return False
        tail = "/" + without_ascent(normalize_path(directive.spelling)).lower()
        return any(f"/{path.lower()}".endswith(tail) for path in self._locator.named(name_of(tail)))
