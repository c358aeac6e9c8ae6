"""What a rule type is given to read the project's own declarations from."""

from collections.abc import Callable
from typing import NamedTuple

from incguard.fs.cache import Cache
from incguard.fs.snapshot import Snapshot
from incguard.fs.tree import Tree
from incguard.fs.workers import Workers


class ProjectFiles(NamedTuple):
    list_tree: Callable[[], Tree]
    build_files: Snapshot  # they are not committed, so even for a revision these are today's
    workers: Workers
    cache: Cache
