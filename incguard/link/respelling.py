"""Whether an include could be written another way, and still mean the same file."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cache

from incguard.cpp.directive import QUOTE, HeaderName
from incguard.graph.endings import is_source
from incguard.graph.model import MISSING, WRONG_CASE
from incguard.graph.names import folder_of
from incguard.graph.standard import is_system_header
from incguard.link.inference import conventional_roots
from incguard.link.lookup import Resolution
from incguard.link.resolver import Resolver
from incguard.link.sources import Sources


class Respelling:
    """`resolvers_of` gives one for each search path with which a file is compiled."""

    def __init__(self, sources: Sources, resolvers_of: Callable[[str], Iterable[Resolver]]) -> None:
        self._sources = sources
        self._resolvers_of = resolvers_of
        self._roots_used_in = cache(self._find_roots_used_in)

    def means_the_same(self, path: str, old: tuple[str, str], new: tuple[str, str]) -> bool:
        """Each is a spelling and a form. An include in the wrong letter case means the one file that it could."""
        folder = folder_of(path)
        verdicts = [
            self._is_same(each, folder, HeaderName(*old), HeaderName(*new)) for each in self._resolvers_of(path)
        ]
        return bool(verdicts) and all(verdicts)

    def is_on_search_path(self, path: str, name: tuple[str, str]) -> bool:
        return any(each.search.find(HeaderName(*name), folder_of(path)) for each in self._resolvers_of(path))

    def _is_same(self, resolver: Resolver, folder: str, old: HeaderName, new: HeaderName) -> bool:
        before = resolver.resolve(old, folder)
        after = resolver.resolve(new, folder)
        if before.problem == WRONG_CASE:
            is_same_file = before.candidates == (after.path,)
        elif before.path is None:
            return old.spelling == new.spelling and _is_same_external(before, after, old)
        else:
            is_same_file = after.path == before.path
        if not is_same_file:
            return False
        if after.inferred_root is None:
            return resolver.search.find(new, folder) is not None
        if before.problem == WRONG_CASE and after.inferred_root in conventional_roots(folder):
            # The old spelling finds nothing, so less will do. But a far root's file may just be a library's namesake.
            return True
        # That a root is inferred does not show that this file is compiled with it. That its neighbours need it does.
        return after.inferred_root in self._roots_used_in(resolver, folder)

    def _find_roots_used_in(self, resolver: Resolver, folder: str) -> set[str | None]:
        paths = list(filter(is_source, resolver.lookup.files_by_folder[folder]))
        self._sources.scans.note_outlines(paths)
        names = {each.name for path in paths for each in self._sources.scan(path).directives if each.names_header}
        return {resolver.resolve(name, folder).inferred_root for name in names}


def _is_same_external(before: Resolution, after: Resolution, old: HeaderName) -> bool:
    if before.candidates or after.candidates or after.path or before.absent or before.unlisted != after.unlisted:
        return False
    if old.form != QUOTE or before.unlisted or is_system_header(old.spelling):
        return True
    # Otherwise the build may be going to write it beside its includer, or into a folder that only quotes search.
    return before.problem == MISSING and "/" in old.spelling and not old.spelling.startswith(".")
