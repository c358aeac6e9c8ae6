"""What a rule type is given to read the project's own declarations from, and its headers' guards."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple

from incguard.cpp.guards import Guard, read_guard
from incguard.fs.cache import Cache, Key
from incguard.fs.snapshot import Parse, Snapshot, Tree
from incguard.fs.workers import Workers


class ProjectFiles(NamedTuple):
    list_tree: Callable[[], Tree]
    build_files: Snapshot  # they are not committed, so even for a revision these are today's
    workers: Workers
    cache: Cache
    is_of_revision: bool = False
    other_tree: Callable[[], Tree] | None = None  # with --since: today's for the revision, and the revision's for today

    def parse_each(self, key: Key, parse: Parse, paths: Iterable[str], effort: int = 1) -> dict[str, Any]:
        """Cached by content, under `key`. A file that is not listed is left out, and an unreadable one gives ()."""
        tree = self.list_tree()
        listed = [path for path in paths if path in tree.files]
        parse_all = partial(tree.snapshot.parse_files, parse, workers=self.workers)
        values, errors = self.cache.scans(key, tree, listed, parse_all, effort)
        return values | dict.fromkeys(errors, ())


# The include guards of a project's headers.


def read_guards(project: ProjectFiles, paths: Iterable[str]) -> dict[str, Guard]:
    """A file that is not at hand or cannot be read is left out."""
    fields = project.parse_each(("guards",), _guard_fields, paths)
    return {path: Guard(*each) for path, each in fields.items() if each}


def _guard_fields(data: bytes) -> tuple[Any, ...]:
    return tuple(read_guard(data))
