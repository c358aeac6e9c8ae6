"""Every file that an include may mean. The graph has the likeliest, which is not enough for an edit."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import takewhile
from typing import NamedTuple

from incguard.cpp.directive import ANGLE, QUOTE, HeaderName
from incguard.fixes import Unproven
from incguard.fixes.build_files import BuildFiles
from incguard.fixes.survey import Survey
from incguard.graph.conventions import SYSTEM_FOLDERS, is_system_header
from incguard.graph.endings import TEMPLATE_ENDINGS, is_source
from incguard.graph.model import WRONG_CASE, IncludeGraph
from incguard.graph.names import (
    ancestors,
    ends_with_path,
    external_path,
    folder_of,
    name_of,
    normalize_path,
    without_ascent,
)
from incguard.graph.unknown import Cause
from incguard.link.inference import conventional_roots
from incguard.link.lookup import HeaderLookup
from incguard.link.resolver import Resolver, Resolvers


class NotFound(Unproven):
    """A new spelling finds no file. Of the reasons against several spellings, this says the least."""


class FindsAnother(Unproven):
    """A new spelling finds another file. That says less than a doubt about one which finds the right file."""


class _Search(NamedTuple):
    """One way in which a file's includes are looked for."""

    resolver: Resolver
    folder: str


class Meaning(NamedTuple):
    """Of one spelling, in one search."""

    # Each is a file of the project, a file on the disk outside it, or `<spelling>` for a header that was not found.
    files: frozenset[str]
    # The folder that must be searched for the project's file to be found, if nothing says that it is.
    assumed_root: str | None = None
    is_wrong_case: bool = False
    is_not_found: bool = False  # on a search path that was given


class Meanings:
    """With `knows_every_search_path` false, what was given is trusted no more than what is inferred."""

    def __init__(
        self, graph: IncludeGraph, resolvers: Resolvers, survey: Survey, knows_every_search_path: bool
    ) -> None:
        self._tree = tree = resolvers.sources.tree
        self._survey = survey
        self._built_headers = BuiltHeaders(resolvers.lookup, survey.build_files)
        self._resolver_for = cache(lambda search_path: Resolver(resolvers.lookup, search_path, None))
        self._resolvers_of = resolvers.of_file
        self._trusts_given_paths = knows_every_search_path and not graph.files_with_gap(Cause.COMMAND)
        self._meaning = cache(self._find_meaning)
        # A compiler looks beside the link that it opened, not beside the file.
        self._folders_of_links: dict[str, set[str]] = {}
        for link, path in tree.aliases.items():
            if folder_of(link) != folder_of(path) and tree.snapshot.link_target(tree.full_path(link)) is not None:
                self._folders_of_links.setdefault(path, set()).add(folder_of(link))

    def is_linked_elsewhere(self, path: str) -> bool:
        return path in self._folders_of_links

    def possible_files(self, path: str, name: HeaderName) -> set[str]:
        """In any build of the file at `path`."""
        meanings = [self._meaning(search, name) for search in self._searches(path)]
        files = {file for meaning in meanings for file in meaning.files}
        if any(meaning.is_wrong_case for meaning in meanings):
            files.add(external_path(name.spelling))
        return files

    def may_be_built(self, path: str, name: HeaderName) -> bool:
        """For an include that finds no file today."""
        if name.form == QUOTE and not is_system_header(name.spelling):
            return True
        try:
            for search in self._searches(path):
                self._built_headers.require_none_at(_places_passed(search, name))
        except Unproven:
            return True
        return False

    def require_same_file(self, path: str, first: HeaderName, second: HeaderName) -> None:
        """That two includes which the file at `path` has mean one file, in every build."""
        for search in self._searches(path):
            self._same_file(search, first, second)
            self._require_no_guess(search, first)
            self._require_no_guess(search, second)
            self._require_nothing_in_between(search, first, second)

    def require_stands_for(self, path: str, old: HeaderName, new: HeaderName) -> None:
        """As `require_same_file`, for a `new` that is yet to be written, and so may find nothing."""
        for search in self._searches(path):
            self._same_file(search, old, new)
            if self._meaning(search, new).assumed_root is None:
                self._require_no_guess(search, old)
            if not self._is_searched(search, old, new):
                raise Unproven(f"another spelling may not be on this file's search path{_remedy(search)}")
            self._require_nothing_in_between(search, old, new)

    def _searches(self, path: str) -> list[_Search]:
        folders = [folder_of(path), *sorted(self._folders_of_links.get(path, ()))]
        resolvers = [*self._resolvers_of(path), *map(self._resolver_for, self._survey.searches_above(path))]
        searches = [_Search(resolver, folder) for resolver in resolvers for folder in folders]
        if not searches:
            raise Unproven("no build compiles the file")
        return searches

    def _same_file(self, search: _Search, old: HeaderName, new: HeaderName) -> None:
        old_file = _only_file(old, self._meaning(search, old), search)
        after = self._meaning(search, new)
        if after.is_wrong_case or (after.is_not_found and not old_file.startswith("<")):
            raise NotFound(f"{new.as_written()} would not find {old_file}")
        new_file = _only_file(new, after, search)
        if new_file != old_file:
            raise FindsAnother(f"{new.as_written()} would find {new_file}, and not {old_file}")
        # Quotes search all that angles do. But the build may write a header where only quotes search.
        if old_file.startswith("<") and old.form == QUOTE and not is_system_header(old.spelling):
            raise Unproven(f"{old.as_written()} was not found, so it may lie where only quotes search")

    def _require_no_guess(self, search: _Search, name: HeaderName) -> None:
        """An inferred root makes <linux/input.h> the project's src/linux/input.h, though it may be the system's."""
        if self._meaning(search, name).assumed_root is not None:
            raise Unproven(f"{name.as_written()} may mean a library's header{_remedy(search)}")

    def _find_meaning(self, search: _Search, name: HeaderName) -> Meaning:
        resolver, folder = search
        lookup = resolver.lookup
        if name.form == QUOTE and resolver.search_path.searches_beside:
            place = folder + name.spelling
            if beside := lookup.find(place):
                return Meaning(frozenset([beside.path or beside.unlisted or normalize_path(place)]))

        found = resolver.resolve(name, folder)
        tail = without_ascent(name.spelling)
        files = set(self._templates(resolver, tail))
        is_given = self._trusts_given_paths and not resolver.search_path.inferred
        if not is_given:
            files.update(self._namesakes(resolver, tail))
        if found.problem == WRONG_CASE:
            return Meaning(frozenset(files.union(found.candidates)), is_wrong_case=True)
        if found.absent:
            files.add(f"a header in {found.absent}")
        if found.unlisted is None:
            files.update(found.candidates)
        files.add(found.path or found.unlisted or external_path(name.spelling))
        if not (found.path or found.unlisted):
            return Meaning(frozenset(files), is_not_found=not resolver.search_path.inferred)
        if found.path and found.path.removesuffix(tail) in resolver.search_path.late_folders:
            # The system's folders come first.
            files.add(external_path(name.spelling))
        if is_given:
            return Meaning(frozenset(files))
        if is_system_header(name.spelling):
            files.add(external_path(name.spelling))
        return Meaning(frozenset(files), assumed_root=(found.path or found.unlisted or "").removesuffix(tail))

    def _templates(self, resolver: Resolver, tail: str) -> Iterator[str]:
        """The build may write such a header anywhere on its search path."""
        for ending in TEMPLATE_ENDINGS:
            yield from (root + tail + ending for root in resolver.lookup.index.roots(tail + ending))

    def _namesakes(self, resolver: Resolver, tail: str) -> Iterator[str]:
        lookup = resolver.lookup
        yield from (self._tree.real(path) or path for path in lookup.index.ignoring_case(tail))
        yield from (each.path or each.unlisted or external_path(tail) for each in lookup.unlisted_headers.on_disk(tail))

    def _is_searched(self, search: _Search, old: HeaderName, new: HeaderName) -> bool:
        """A root that is only inferred will do only where the old spelling needed it too."""
        root = self._meaning(search, new).assumed_root
        if root is None:
            return True
        if self._meaning(search, old).is_wrong_case:
            # Where case is ignored the two are one spelling. Elsewhere a far root's file may be a library's namesake.
            return root in conventional_roots(search.folder)
        # Quotes search all that angles do.
        return old.spelling == new.spelling and old.form == ANGLE

    def _require_nothing_in_between(self, search: _Search, old: HeaderName, new: HeaderName) -> None:
        """That no place where only one of the two looks has a header after a build, or on a disk that ignores case."""
        before = _places_passed(search, old)
        after = _places_passed(search, new)
        shared = {place.path for place in before} & {place.path for place in after}
        places = [place for place in before + after if place.path not in shared]
        for place in places:
            found = search.resolver.lookup.find(place.path, ignores_case=True)
            if found and found.path and found.path not in self._meaning(search, new).files:
                raise Unproven(f"where letter case is ignored, one of the two spellings finds {found.path}")
        self._built_headers.require_none_at(places)


def _places_passed(search: _Search, name: HeaderName) -> list[Place]:
    """Where the compiler looks before it finds the header."""
    resolver, own_folder = search
    folders = resolver.search.folders_for(name.form)
    if name.form == QUOTE and resolver.search_path.searches_beside:
        folders = (own_folder, *folders)
    passed = takewhile(lambda folder: not resolver.lookup.find(folder + name.spelling), folders)
    return [Place(normalize_path(folder + name.spelling), folder) for folder in passed]


def _only_file(name: HeaderName, meaning: Meaning, search: _Search) -> str:
    first, *others = sorted(meaning.files)
    if others:
        raise Unproven(f"{name.as_written()} may mean {first} or {others[0]}{_remedy(search)}")
    return first


def _remedy(search: _Search) -> str:
    if not search.resolver.search_path.inferred:
        return ""
    return ". Set include-dirs, or pass a compile database that has every unit which reads this file"


# The proof that a place which has no header today has none after a build either.
# A build takes a new header's name from a build file, or from the file that the header is made of.

# A pattern or a built-in rule takes these, so no build file need name them.
_TEMPLATE_OR_GRAMMAR = r"\.in\.\w+$|\.h\w*\.\w+$|\.(?:[yl](?:y|l|pp|xx)?|idl|proto|fbs|thrift|x)$"
_VARIABLE_FOLDER = r".*[$@%][^/]*/"
_OUTPUT_FOLDER = r"(?i)(?<![a-z])(?:bin|binary|build|gen|generated|obj|out|output)(?:dir)?(?![a-z])"


class Place(NamedTuple):
    """Where a compiler looks for a header."""

    path: str
    search_folder: str


class BuiltHeaders:
    def __init__(self, lookup: HeaderLookup, build_files: BuildFiles) -> None:
        self._lookup = lookup
        self._tree = lookup.tree
        self._build_files = build_files

    def require_none_at(self, places: Sequence[Place]) -> None:
        for path, folder in places:
            if self._lookup.is_generated_path(path):
                raise Unproven(f"{path} is generated, and would be found first")
            if self._lookup.is_yet_to_be_made(folder):
                raise Unproven(f"{folder} is searched first, and is not there. Build first, or take it off the path")
            if origin := self._origin_of(path, folder):
                raise Unproven(f"a build may write {path}, going by {origin}, and that would be found first")
        # All of a build folder is ignored, which says nothing about one name in it.
        among_sources = [path for path, folder in places if folder in self._source_folders]
        if ignored := self._tree.ignored(among_sources):
            raise Unproven(f"git ignores {min(ignored)}, so a build may write it, and it would be found first")

    def _origin_of(self, path: str, search_folder: str) -> str | None:
        """A file that may have the build write a header there."""
        if path.startswith(SYSTEM_FOLDERS):
            return None
        inputs = self._inputs_by_stem.get(_stem_of(path), [])
        # Build files name the system's headers to probe for them.
        mentions = [] if is_system_header(name_of(path)) else self._build_files.mentions_of(name_of(path))
        # Outside git, a build folder's files are listed like any others.
        if search_folder in self._source_folders and not re.search(_OUTPUT_FOLDER, search_folder):
            # A build among the sources writes beside its input, or where it says.
            origins = [each for each in inputs if folder_of(each) == folder_of(path)]
            origins += [file for file, mention in mentions if path in _paths_meant(file, mention)]
        else:
            origins = inputs + [file for file, mention in mentions if self._may_be_output(file, mention, path)]
        return min(origins, default=None)

    def _may_be_output(self, build_file: str, mention: str, path: str) -> bool:
        """False for a header that the project has, as in a target's list."""
        tail = without_ascent(re.sub(_VARIABLE_FOLDER, "", mention))
        if not ends_with_path(path, tail):
            return False
        if variable := re.match(_VARIABLE_FOLDER, mention):
            return not self._lookup.index.roots(tail) or re.search(_OUTPUT_FOLDER, variable[0]) is not None
        return not any(map(self._tree.real, _paths_meant(build_file, mention)))

    @cached_property
    def _source_folders(self) -> set[str]:
        return {above for folder in set(map(folder_of, self._tree.files)) for above in ancestors(folder)}

    @cached_property
    def _inputs_by_stem(self) -> Mapping[str, list[str]]:
        """As parser.y is for parser.h."""
        inputs: dict[str, list[str]] = defaultdict(list)
        for path in self._tree.files:
            name = name_of(path)
            if re.search(_TEMPLATE_OR_GRAMMAR, name) or (not is_source(path) and self._build_files.mentions_of(name)):
                inputs[_stem_of(path)].append(path)
        return inputs


def _paths_meant(build_file: str, mention: str) -> list[str]:
    """A fragment that another build file takes in has its paths from that one's folder."""
    path = re.sub(_VARIABLE_FOLDER, "", mention)
    folders = ancestors(folder_of(build_file)) if "/" in path else [folder_of(build_file)]
    return [normalize_path(folder + path) for folder in folders]


def _stem_of(path: str) -> str:
    return name_of(path).partition(".")[0]
