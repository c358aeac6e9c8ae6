"""Which files of a tree are the project's own to edit."""

from __future__ import annotations

import os
from functools import cached_property

from incguard.fs import git
from incguard.fs.guard import has_other_names
from incguard.fs.snapshot import Tree, path_below

_WATCHED = "H"  # the tag of `git ls-files -v` for a file whose changes git shows


class EditableFiles:
    """A hook's commit stops only if `git diff` shows an edit, so `must_show_in_git` keeps to such files."""

    def __init__(self, tree: Tree, must_show_in_git: bool) -> None:
        self._tree = tree
        self._must_show_in_git = must_show_in_git and tree.uses_git

    def obstacle(self, path: str) -> str | None:
        """Why the file must not be edited."""
        tree = self._tree
        real = tree.snapshot.real_path(tree.full_path(path))
        stored_path = path_below(real, tree.root)
        if stored_path is None:
            return "the file lies outside the project, behind a symbolic link"
        if has_other_names(real):
            return "the file has a hard link, which an edit would split from it"
        if not self._must_show_in_git:
            return None
        tag = self._git_tags.get(stored_path)
        if tag == _WATCHED:
            return None
        if tag is not None:
            return "git would not show an edit to the file, which is skipped, assumed unchanged or in conflict"
        steps = stored_path.split("/")
        is_in_submodule = any("/".join(steps[:count]) in self._git_tags for count in range(1, len(steps)))
        if is_in_submodule or tree.snapshot.repository_top(os.path.dirname(real)) != tree.snapshot.repository_top(
            tree.root
        ):
            return "the file belongs to a submodule or another repository"
        return "git does not track the file. Run `git add` on it first"

    @cached_property
    def _git_tags(self) -> dict[str, str]:
        entries = git.run(self._tree.root, "ls-files", "-z", "-v").names()
        return {path: tag for tag, _, path in (entry.partition(" ") for entry in entries)}
