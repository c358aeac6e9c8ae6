"""From an include as written to a file: by the compiler's search, or else by what the project's layout implies."""

from __future__ import annotations

from collections.abc import Container

from incguard.cpp.directive import QUOTE, HeaderName
from incguard.graph.model import AMBIGUOUS, MISSING, WRONG_CASE
from incguard.graph.names import normalize_path, without_ascent
from incguard.graph.standard import is_system_header
from incguard.link.inference import InferredRoots
from incguard.link.lookup import EXTERNAL_HEADER, HeaderLookup, Resolution
from incguard.link.search import Search
from incguard.link.settings import SearchPath

# The build makes config.h from config.h.in.
TEMPLATE_ENDINGS = (".in", ".cmake", ".cmake.in")


class _EveryFolder:
    def __contains__(self, folder: object) -> bool:
        return True


class Resolver:
    """An answer depends only on files that have the spelling's last name, in any case or as a template, and on `roots`.

    The link index relies on that to know what a new or deleted file can change.
    """

    def __init__(self, lookup: HeaderLookup, search_path: SearchPath, roots: InferredRoots | None) -> None:
        self.lookup = lookup
        self.search = Search(lookup, search_path)
        self._is_exact = search_path.exact
        self._roots = roots if search_path.inferred else None
        self._namesakes_by_spelling: dict[str, tuple[str, ...]] = {}

    def resolve(self, name: HeaderName, folder: str) -> Resolution:
        """For an include in a file in `folder`."""
        if self.lookup.is_generated_spelling(name.spelling):
            return EXTERNAL_HEADER
        found = self.search.find(name, folder)
        if found:
            return found
        hinted = self.lookup.hints.get((folder, name))
        if hinted:
            return self.lookup.at(hinted) or EXTERNAL_HEADER

        name = HeaderName(normalize_path(name.spelling), name.form)
        return (
            self._from_template(name, folder)
            or self._from_system(name)
            or self._from_inferred_root(name, folder)
            or self._from_outside_project(name, folder)
            or self._from_namesakes(name)
            or self._not_found(name)
        )

    def resolve_next(self, name: HeaderName, includer: str) -> Resolution:
        """For an #include_next."""
        found = self.search.find_next(name.spelling, includer)
        if found:
            return found
        if self._roots is None or is_system_header(name.spelling):
            return EXTERNAL_HEADER
        namesakes = self._namesakes(normalize_path(name.spelling))
        others = tuple(path for path in namesakes if path != includer)
        if others:
            return Resolution(None, AMBIGUOUS, others)
        return EXTERNAL_HEADER

    def deciding_folders(self, name: HeaderName) -> Container[str] | None:
        """An include in angles means the same wherever the nearest of these is the same. None if it does everywhere."""
        spelling = name.spelling
        if self.lookup.hints or spelling != normalize_path(spelling) or spelling.startswith("../"):
            return _EveryFolder()
        if self._roots is None:
            return None
        return self._roots.deciding_folders(name)

    def _from_template(self, name: HeaderName, folder: str) -> Resolution | None:
        if name.form != QUOTE:
            return None
        for ending in TEMPLATE_ENDINGS:
            if folder + name.spelling + ending in self.lookup.tree.files:
                return EXTERNAL_HEADER
        return None

    def _from_system(self, name: HeaderName) -> Resolution | None:
        if name.form == QUOTE:
            return None
        if self._roots:
            if not is_system_header(name.spelling):
                return None
            return Resolution(has_project_namesake=bool(self.lookup.namesakes.roots(name.spelling)))
        # A search path that was written by hand may lack a folder, so a likely namesake is still a candidate.
        may_have_likely_namesake = not self._is_exact and "/" in name.spelling
        if may_have_likely_namesake and not is_system_header(name.spelling):
            return None
        return EXTERNAL_HEADER

    def _from_inferred_root(self, name: HeaderName, folder: str) -> Resolution | None:
        if self._roots is None:
            return None
        root = self._roots.choose(name, folder)
        if root is not None:
            found = self.lookup.at(root + name.spelling) or EXTERNAL_HEADER
            return Resolution(found.path, inferred_root=root)
        is_only_wrapper = self._roots.is_wrapped(name) and len(self.lookup.namesakes.roots(name.spelling)) == 1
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
            return EXTERNAL_HEADER
        for place in (folder, *self.search.folders_for(name.form)):
            if self.lookup.is_generated_path(normalize_path(place + name.spelling)):
                return EXTERNAL_HEADER
        return None

    def _from_namesakes(self, name: HeaderName) -> Resolution | None:
        candidates = self._namesakes(without_ascent(name.spelling))
        if not candidates:
            return None
        if self._roots is None:
            return Resolution(None, MISSING, candidates)
        # Several paths can be one file, through symlinks.
        if len(candidates) == 1 and len(self.lookup.namesakes.roots(name.spelling)) > 1:
            return Resolution(candidates[0])
        return Resolution(None, AMBIGUOUS, candidates)

    def _not_found(self, name: HeaderName) -> Resolution:
        if name.form != QUOTE:
            return EXTERNAL_HEADER
        paths = self.lookup.namesakes.ignoring_case(without_ascent(name.spelling))
        similar = {self.lookup.tree.real(path) or path for path in paths}
        if similar:
            return Resolution(None, WRONG_CASE, tuple(sorted(similar)))
        return Resolution(None, MISSING)

    def _namesakes(self, spelling: str) -> tuple[str, ...]:
        """The project's files whose paths end in the spelling."""
        if spelling not in self._namesakes_by_spelling:
            paths = set()
            for root in self.lookup.namesakes.roots(spelling):
                found = self.lookup.at(root + spelling)
                if found and found.path:
                    paths.add(found.path)
            self._namesakes_by_spelling[spelling] = tuple(sorted(paths))
        return self._namesakes_by_spelling[spelling]
