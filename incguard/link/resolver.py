"""From an include as written to a file: by the compiler's search, or else by what the project's layout implies."""

from __future__ import annotations

from collections.abc import Collection, Container, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from incguard.cpp.directive import QUOTE, HeaderName, parse_header_name
from incguard.cpp.scan import Scan
from incguard.graph import conventions
from incguard.graph.conventions import is_system_header
from incguard.graph.model import AMBIGUOUS, MISSING, UNREAD_HEADER, WRONG_CASE
from incguard.graph.names import folder_of, is_absolute, name_of, normalize_path, without_ascent
from incguard.link.inference import Evidence, InferredRoots
from incguard.link.lookup import EXTERNAL_HEADER, HeaderLookup, Resolution
from incguard.link.sources import SearchPath, Sources
from incguard.link.templates import against_templates, from_templates, with_externals


class Reached(NamedTuple):
    """How the project comes to a file."""

    spellings: Sequence[str]  # the ends of its path by which it is included
    is_off_path: bool  # it is also found beside an includer, or by -include


class _EveryFolder:
    def __contains__(self, folder: object) -> bool:
        return True


class Resolver:
    """An include is called external only once no file of the project can be meant. Any that can is a candidate."""

    def __init__(self, lookup: HeaderLookup, search_path: SearchPath, roots: InferredRoots | None) -> None:
        self.lookup = lookup
        self.search = Search(lookup, search_path)
        self.search_path = search_path
        self._roots = roots if search_path.inferred else None
        self._namesakes_by_spelling: dict[str, tuple[str, ...]] = {}

    def resolve(self, name: HeaderName, folder: str) -> Resolution:
        """For an include in a file in `folder`."""
        found = self.search.find(name, folder) or self._from_hint(name, folder) or self._from_build_files(name, folder)
        if found is None:
            plain = HeaderName(normalize_path(name.spelling), name.form)
            searched = self._roots.evidence.proven if self._roots else ()
            found = against_templates(self.lookup, self._guess(plain, folder), plain, folder, searched)
        if self.lookup.is_generated_spelling(name.spelling):
            on_disk = found.path or found.unlisted
            found = Resolution(unlisted=on_disk) if on_disk else from_templates(self.lookup, name) or EXTERNAL_HEADER
        return with_externals(self.lookup, self._with_files_behind(found, name), name)

    def resolve_beside_others(self, name: HeaderName, folder: str, folders: Collection[str]) -> Resolution:
        """For an include in `folder` that is looked for in one of `folders`, by how its file was reached."""
        meanings = {each: self.resolve(name, each) for each in sorted(folders or [folder])}
        paths = sorted({found.path for found in meanings.values() if found.path})
        own = meanings.get(folder)
        if own and own.path:
            return own._replace(rivals=tuple(path for path in paths if path != own.path))
        if len(paths) == 1:
            return Resolution(paths[0])
        return _unresolved(AMBIGUOUS, tuple(paths)) or next(iter(meanings.values()))

    def resolve_next(self, name: HeaderName, includer: str, reached: Reached) -> Resolution:
        """For an #include_next. A wrapper is most likely found by the spelling that it passes on."""
        found = self.search.find_next(name.spelling, includer, name.spelling)
        for spelling in reached.spellings:
            if includer.removesuffix(spelling) in self.search.folders_for(QUOTE):
                found = _either(found, self.search.find_next(name.spelling, includer, spelling))
        if reached.is_off_path:
            found = _either(found, self.search.find_other(name.spelling, includer))
        if found:
            return self._with_files_behind(found, name)
        if self._is_exact or is_system_header(name.spelling):
            return EXTERNAL_HEADER
        searched = self.search.folders_for(QUOTE)
        namesakes = self._namesakes(normalize_path(name.spelling))
        others = [path for path in namesakes if path != includer and path.removesuffix(name.spelling) not in searched]
        if others:
            return Resolution(None, AMBIGUOUS, tuple(others))
        return EXTERNAL_HEADER

    def has_include(self, literal: str, folder: str) -> bool:
        """Whether a __has_include in `folder` certainly finds the header."""
        found = self.search.find(parse_header_name(literal), folder)
        return found is not None and found.path is not None

    def deciding_folders(self, name: HeaderName) -> Container[str] | None:
        """An include means the same wherever the nearest of these is the same. None if it does everywhere.

        For one in quotes, that holds among the folders where `HeaderLookup.may_be_beside` is false.
        """
        spelling = name.spelling
        if self.lookup.hints or self.lookup.declared:
            return _EveryFolder()
        if spelling != normalize_path(spelling) or spelling.startswith("../"):
            return _EveryFolder()
        if name_of(spelling) in self.lookup.makers_by_name:
            return _EveryFolder()
        if self._roots is None:
            return None
        if self.search_path.ignores_case and not self.lookup.index.roots(spelling):
            return _EveryFolder()
        return self._roots.deciding_folders(name)

    @cached_property
    def _is_exact(self) -> bool:
        return self.lookup.is_exact(self.search_path)

    def _with_files_behind(self, found: Resolution, name: HeaderName) -> Resolution:
        if found.unlisted is None or found.problem or is_system_header(name.spelling):
            return found
        # A built header may be older than its template.
        headers = {found.unlisted, *self.lookup.makers_of(name)}
        behind = set().union(*map(self.lookup.unlisted_headers.project_files_behind, headers))
        if not behind:
            return found
        return found._replace(problem=UNREAD_HEADER, candidates=tuple(sorted(behind)))

    def _from_hint(self, name: HeaderName, folder: str) -> Resolution | None:
        hinted = self.lookup.hints.get((folder, name))
        if not hinted:
            return None
        return self.lookup.at(hinted) or EXTERNAL_HEADER

    def _from_build_files(self, name: HeaderName, folder: str) -> Resolution | None:
        if not self.lookup.declared or self._is_exact:
            return None
        paths = self.lookup.declared.of(HeaderName(normalize_path(name.spelling), name.form), folder)
        if paths is None:
            return None
        if len(paths) == 1:
            return self.lookup.at(paths[0]) or from_templates(self.lookup, name) or EXTERNAL_HEADER
        return _unresolved(AMBIGUOUS, self.lookup.project_files(paths)) or EXTERNAL_HEADER

    def _guess(self, name: HeaderName, folder: str) -> Resolution:
        """For an include that the search did not find."""
        found = (
            self._from_template_beside(name, folder)
            or self._from_beside_in_other_case(name, folder)
            or self._from_system(name)
            or self._from_inferred_root(name, folder)
            or self._from_outside_project(name, folder)
        )
        if found:
            return found
        found = (
            self._from_namesakes(name)
            or self._from_other_case(name, folder)
            or self._from_build_folders(name)
            or self._not_found(name)
        )
        if found.path is None and self.lookup.absent:
            return self._with_absent_part(found, name, folder)
        return found

    def _from_template_beside(self, name: HeaderName, folder: str) -> Resolution | None:
        if name.form == QUOTE and (template := self.lookup.templates.get(folder + name.spelling)):
            return Resolution(unlisted=template)
        return None

    def _from_beside_in_other_case(self, name: HeaderName, folder: str) -> Resolution | None:
        """Where case is ignored, "memory.h" finds a Memory.h beside it before the system's header."""
        if name.form != QUOTE or not is_system_header(name.spelling):
            return None
        beside = self.lookup.find(folder + name.spelling, ignores_case=True)
        return Resolution(None, WRONG_CASE, (beside.path,)) if beside and beside.path else None

    def _from_system(self, name: HeaderName) -> Resolution | None:
        if name.form == QUOTE or not is_system_header(name.spelling):
            return None
        if self._roots is None:
            return EXTERNAL_HEADER
        has_namesake = bool(self.lookup.index.roots(name.spelling))
        return self._shadowing(name) or Resolution(has_project_namesake=has_namesake)

    def _shadowing(self, name: HeaderName) -> Resolution | None:
        """A file that has a system header's name, in a folder that is likely to be searched."""
        if self._roots is None or name.spelling not in self._roots.evidence.shadowing:
            return None
        roots = self._roots.evidence.shadowing[name.spelling]
        candidates = self.lookup.project_files([root + name.spelling for root in roots])
        return _unresolved(AMBIGUOUS, candidates)

    def _from_inferred_root(self, name: HeaderName, folder: str) -> Resolution | None:
        if self._roots is None:
            return None
        root = self._roots.choose(name, folder)
        if root is not None:
            found = self.lookup.at(root + name.spelling) or EXTERNAL_HEADER
            rivals = self.lookup.project_files(
                [each + name.spelling for each in self._roots.rivals(name, folder, root)]
            )
            rivals = tuple(path for path in rivals if found.path and path != found.path)
            return Resolution(found.path, rivals=rivals, inferred_root=root)
        is_only_wrapper = self._roots.is_wrapped(name) and len(self.lookup.index.roots(name.spelling)) == 1
        if is_only_wrapper:
            return EXTERNAL_HEADER
        if name.spelling.startswith("../"):
            for nearby_root in self._roots.around(folder):
                climbed = self.lookup.at(normalize_path(nearby_root + name.spelling))
                if climbed and climbed.path:
                    return climbed
        return None

    def _from_outside_project(self, name: HeaderName, folder: str) -> Resolution | None:
        """A system header in quotes, or one that the build has yet to generate."""
        if is_system_header(name.spelling):
            return self._shadowing(name) or EXTERNAL_HEADER
        if name.form != QUOTE and self._is_exact:
            return None
        for place in (folder, *self.search.folders_for(name.form)):
            if self.lookup.is_generated_path(normalize_path(place + name.spelling)):
                return from_templates(self.lookup, name) or EXTERNAL_HEADER
        return None

    def _from_namesakes(self, name: HeaderName) -> Resolution | None:
        # In quotes, the compiler would have failed, or be one that searches the folders of other includers.
        if name.form != QUOTE and self._is_exact:
            return None
        candidates = self._namesakes(without_ascent(name.spelling))
        if self._roots is None and candidates:
            return Resolution(None, MISSING, candidates)
        # Several paths can be one file, through symlinks.
        if len(candidates) == 1 and len(self.lookup.index.roots(name.spelling)) > 1:
            return Resolution(candidates[0])
        return _unresolved(AMBIGUOUS, candidates or self._in_frameworks(name.spelling))

    def _in_frameworks(self, spelling: str) -> tuple[str, ...]:
        """<Kit/a.h> is Kit.framework/Headers/a.h, or through one of Xcode's header maps, any a.h below Kit/."""
        framework, slash, _ = spelling.partition("/")
        if not slash:
            return ()
        folders = [f"/{framework}.framework/"]
        if framework[:1].isupper():
            folders.append(f"/{framework}/")
        name = name_of(spelling)
        roots = self.lookup.index.roots(name)
        return self.lookup.project_files([root + name for root in roots if any(each in f"/{root}" for each in folders)])

    def _from_other_case(self, name: HeaderName, folder: str) -> Resolution | None:
        tail = without_ascent(name.spelling)
        if name.form != QUOTE and is_system_header(tail.lower()):
            return None
        paths = [path for path in self.lookup.index.ignoring_case(tail) if not path.endswith(tail)]
        if name.form != QUOTE and self._is_exact:
            searched = {each.lower() for each in self.search.folders_for(name.form)}
            paths = [path for path in paths if path[: -len(tail)].lower() in searched]
        if not self.search_path.ignores_case:
            return _unresolved(WRONG_CASE, self.lookup.project_files(paths))
        spellings = {name.spelling.removesuffix(tail) + path[-len(tail) :] for path in paths}
        if len(spellings) == 1:
            as_stored = HeaderName(spellings.pop(), name.form)
            found = self._from_inferred_root(as_stored, folder)
            if found:
                return found
        return _unresolved(AMBIGUOUS, self.lookup.project_files(paths))

    def _from_build_folders(self, name: HeaderName) -> Resolution | None:
        """What a build has made, or will make, of the project's files."""
        if self._roots:
            hits = list(self.lookup.unlisted_headers.on_disk(name.spelling))
            linked = self.lookup.project_files([hit.path for hit in hits if hit.path])
            if linked:
                return Resolution(None, AMBIGUOUS, linked)
            if hits:
                return hits[0]
        return from_templates(self.lookup, name)

    def _not_found(self, name: HeaderName) -> Resolution:
        if name.form == QUOTE:
            return Resolution(None, MISSING)
        return EXTERNAL_HEADER

    def _with_absent_part(self, found: Resolution, name: HeaderName, folder: str) -> Resolution:
        """The include may be in a submodule that is not checked out, or the like."""
        places = [normalize_path(place) for place in self.search.places(name, folder)]
        for absent in self.lookup.absent:
            if absent.endswith("/"):
                may_be_meant = self._roots is not None or any(place.startswith(absent) for place in places)
            else:
                may_be_meant = absent in places or f"/{absent}".endswith(f"/{name.spelling}")
            if may_be_meant and found.candidates:
                return found._replace(absent=absent)
            if may_be_meant:
                return Resolution(absent=absent)
        return found

    def _namesakes(self, spelling: str) -> tuple[str, ...]:
        """The project's files whose paths end in the spelling."""
        if spelling not in self._namesakes_by_spelling:
            self._namesakes_by_spelling[spelling] = self.lookup.project_files(self.lookup.index.ending_with(spelling))
        return self._namesakes_by_spelling[spelling]


def _unresolved(problem: str, candidates: tuple[str, ...]) -> Resolution | None:
    if not candidates:
        return None
    return Resolution(None, problem, candidates)


def _either(first: Resolution | None, second: Resolution | None) -> Resolution | None:
    """For an include that may be compiled in two ways."""
    if first is None or second is None or first == second:
        return first or second
    paths = {path for each in (first, second) for path in (each.path, *each.candidates) if path}
    return _unresolved(AMBIGUOUS, tuple(sorted(paths))) or first


# The search that a compiler makes: beside the includer, and then along the search path.


class Search:
    def __init__(self, lookup: HeaderLookup, search_path: SearchPath) -> None:
        self._lookup = lookup
        self._search_path = search_path
        self._is_empty = not (
            search_path.folders or search_path.quote_folders or search_path.prefixes or search_path.frameworks
        )
        self._borrowed = frozenset(search_path.borrowed)
        self._found_on_path: dict[HeaderName, Resolution | None] = {}

    def find(self, name: HeaderName, folder: str) -> Resolution | None:
        """For an include in `folder`. None if no place has the file."""
        if not self._search_path.searches_beside:
            return self._find_on_path(name)
        if name.form == QUOTE:
            beside = self._lookup.find(folder + name.spelling, self._search_path.ignores_case)
            if beside:
                return beside
        if self._is_empty and not is_absolute(name.spelling):
            return None
        if name not in self._found_on_path:
            self._found_on_path[name] = self._find_on_path(name)
        return self._found_on_path[name]

    def find_next(self, spelling: str, includer: str, found_as: str) -> Resolution | None:
        """#include_next searches on from the folder in which the includer was found, by the spelling `found_as`."""
        folders = self.folders_for(QUOTE)
        found_in = _folder_that_gave(includer, found_as, folders)
        if found_in is not None:
            folders = folders[folders.index(found_in) + 1 :]
        return self._first_but(includer, spelling, folders)

    def find_other(self, spelling: str, includer: str) -> Resolution | None:
        """#include_next, in a file that was not found through the search path."""
        return self._first_but(includer, spelling, self.folders_for(QUOTE))

    def places(self, name: HeaderName, folder: str) -> Iterator[str]:
        """Where `find` looks."""
        if name.form == QUOTE:
            yield folder + name.spelling
        yield from self._places(name.spelling, self.folders_for(name.form))

    def folders_for(self, form: str) -> tuple[str, ...]:
        if form == QUOTE:
            return self._search_path.quote_folders + self._search_path.folders
        return self._search_path.folders

    def _first_but(self, includer: str, spelling: str, folders: Sequence[str]) -> Resolution | None:
        for hit in self._hits(spelling, folders):
            if hit.path != includer:
                return hit
        return None

    def _find_on_path(self, name: HeaderName) -> Resolution | None:
        hits = self._hits(name.spelling, self.folders_for(name.form))
        first = next(hits, None)
        if first and first.path and self._may_be_hidden_by_system(name):
            return Resolution(None, AMBIGUOUS, (first.path,))
        if first is None or not self._borrowed:
            return first
        given = [folder for folder in self.folders_for(name.form) if folder not in self._borrowed]
        return next(self._hits(name.spelling, given), None) or self._from_borrowed(name, [first, *hits])

    def _from_borrowed(self, name: HeaderName, hits: Sequence[Resolution]) -> Resolution:
        """For a file that no command compiles. It may be another platform's, whose build has other folders."""
        first = hits[0]
        namesakes = self._lookup.project_files(self._lookup.index.ending_with(normalize_path(name.spelling)))
        paths = {*namesakes, *(hit.path for hit in hits if hit.path)}
        if self._search_path.unordered and len({hit.path for hit in hits}) > 1:
            return Resolution(None, AMBIGUOUS, tuple(sorted(paths)))
        return first._replace(rivals=tuple(sorted(paths - {first.path}))) if first.path else first

    def _may_be_hidden_by_system(self, name: HeaderName) -> bool:
        """A late folder's header stands in for the system's only where that is missing, which is not known."""
        late_folders = self._search_path.late_folders
        if not late_folders or not conventions.is_system_header(name.spelling):
            return False
        early_folders = [folder for folder in self._search_path.folders if folder not in late_folders]
        if name.form == QUOTE:
            early_folders += self._search_path.quote_folders
        return not any(self._hits(name.spelling, early_folders))

    def _hits(self, spelling: str, folders: Sequence[str]) -> Iterator[Resolution]:
        for place in self._places(spelling.replace("\\", "/"), folders):
            hit = self._lookup.find(place, self._search_path.ignores_case)
            if hit:
                yield hit

    def _places(self, spelling: str, folders: Sequence[str]) -> Iterator[str]:
        if is_absolute(spelling):
            yield spelling
            return
        for prefix, folder in self._search_path.prefixes:
            if spelling.startswith(prefix):
                yield folder + spelling.removeprefix(prefix)
        for folder in folders:
            yield folder + spelling
        framework, slash, rest = spelling.partition("/")
        if slash:
            for folder in self._search_path.frameworks:
                yield f"{folder}{framework}.framework/Headers/{rest}"
                yield f"{folder}{framework}.framework/PrivateHeaders/{rest}"


def _folder_that_gave(includer: str, spelling: str, folders: Sequence[str]) -> str | None:
    """The one from which the spelling leads to it. Otherwise, the deepest folder above it."""
    above = [folder for folder in folders if includer.startswith(folder)]
    for folder in above:
        if folder + spelling == includer:
            return folder
    return max(above, key=len, default=None)


# How the sources of a graph are compiled, for asking later what an include would mean.


class Compilation(NamedTuple):
    sources: Sources
    evidence: Evidence | None  # for the roots, if any are inferred
    search_paths: Mapping[SearchPath, int]  # with the builds that have each
    ids: Mapping[str, int]
    builds_of: Mapping[int, int]  # by file
    scans: Mapping[str, Scan]


class Resolvers:
    def __init__(self, compilation: Compilation) -> None:
        self.sources = sources = compilation.sources
        self.lookup = HeaderLookup(sources)
        self._compilation = compilation
        self._roots = compilation.evidence and InferredRoots(self.lookup.index, compilation.evidence)
        self._resolvers = {search: Resolver(self.lookup, search, self._roots) for search in compilation.search_paths}

    def of_file(self, path: str) -> list[Resolver]:
        """One for each search path with which it is compiled."""
        compilation = self._compilation
        own_builds = compilation.builds_of.get(compilation.ids[path], 0)
        return [self._resolvers[search] for search, builds in compilation.search_paths.items() if builds & own_builds]

    def of_default_build(self) -> Resolver:
        return Resolver(self.lookup, self.sources.settings.flags[None].search, self._roots)

    def is_on_search_path(self, path: str, name: HeaderName) -> bool:
        """Whether the file's include is found with no need to infer a root."""
        return any(resolver.search.find(name, folder_of(path)) for resolver in self.of_file(path))
