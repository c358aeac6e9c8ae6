"""Where git keeps a checkout's data. These need no git process, and work where git refuses the checkout."""

from __future__ import annotations

import os
import re

from incguard.fs.files import read_regular_file
from incguard.fs.text import decode_name


def top_level(folder: str) -> str | None:
    while not os.path.exists(os.path.join(folder, ".git")):
        parent = os.path.dirname(folder)
        if parent == folder:
            return None
        folder = parent
    return folder


def git_folder_of(top: str) -> str | None:
    """The real path of `.git`, or of what it names if it is a file. None if `top` is not the top of a checkout."""
    dot_git = os.path.join(top, ".git")
    if os.path.exists(os.path.join(dot_git, "HEAD")):
        return os.path.realpath(dot_git)
    return _named_folder(dot_git, "gitdir: ")


def common_folder_of(git_folder: str) -> str:
    """What all the worktrees of a repository share, such as its objects."""
    return _named_folder(os.path.join(git_folder, "commondir")) or git_folder


def are_of_one_repository(top: str, other_top: str) -> bool:
    first = git_folder_of(top)
    second = git_folder_of(other_top)
    if first is None or second is None:
        return False
    return common_folder_of(first) == common_folder_of(second)


def may_be_sparse(top: str) -> bool:
    git_folder = git_folder_of(top)
    return git_folder is not None and os.path.exists(os.path.join(git_folder, "info", "sparse-checkout"))


def empty_submodules(top: str) -> list[str]:
    """The full paths of the empty folders that .gitmodules names."""
    try:
        text = decode_name(read_regular_file(os.path.join(top, ".gitmodules")))
        paths = re.findall(r'^[ \t]*path[ \t]*=[ \t]*"?([^"\r\n]*)', text, re.M)
        places = [os.path.normpath(os.path.join(top, path.strip())) for path in paths]
        return [place for place in places if os.path.isdir(place) and not os.listdir(place)]
    except OSError:
        # There is no such file, or the walk reports what cannot be read.
        return []


def _named_folder(file: str, prefix: str = "") -> str | None:
    try:
        name = decode_name(read_regular_file(file)).removeprefix(prefix).rstrip("\r\n")
        return os.path.realpath(os.path.join(os.path.dirname(file), name))
    except (OSError, ValueError):
        return None
