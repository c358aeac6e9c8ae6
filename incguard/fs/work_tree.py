"""What git knows of the files in a checkout. It spares a `stat` for each, and its ids survive a fresh clone."""

import re
from typing import NamedTuple

from incguard.fs import git
from incguard.fs.objects import LINK_MODE, SUBMODULE_MODE, Entry

# Without these, a user's settings could make git miss an edit that keeps a file's size and time.
_THOROUGH = ("-c", "core.trustctime=true", "-c", "core.checkStat=default")
# An entry of `ls-files --stage -v` for an ordinary file that git watches, and that is in no conflict.
_WATCHED = ("H 100644", "H 100755")
_UNREADABLE_FOLDER = r"could not open directory '(.*)': (.*)"


class WorkTree(NamedTuple):
    blobs: dict[str, str]  # the object that the index has for each ordinary file
    # Those that git does not vouch for: edited, deleted, untracked, assumed unchanged, skipped, and links.
    unverified: list[str]
    skipped: dict[str, Entry]  # those that git does not expect on the disk, as in a sparse checkout
    links: list[Entry]
    submodules: list[Entry]
    filtered: list[str]  # the files that have a filter attribute
    unreadable: dict[str, str]  # folders, with the cause


def read_work_tree(folder: str) -> WorkTree:
    """Raises GitError."""
    # They run side by side. The index comes first, so that it is parsed while git answers the others.
    index_query = git.Query(folder, "ls-files", "-z", "--stage", "-v")
    untracked_query = git.Query(folder, "ls-files", "-z", "--others", "--exclude-standard")
    try:
        index = index_query.reply()
    except git.GitError:
        untracked_query.abandon()
        raise
    edited_query = git.Query(
        folder, *_THOROUGH, "diff-files", "-z", "--name-only", "--relative", "--ignore-submodules=all"
    )
    filtered_query = git.Query(folder, "ls-files", "-z", ".", ":(exclude,attr:!filter)")
    blobs, special = _parse_index(index.names())
    edited = _names_unless_failed(edited_query)
    filtered = _names_unless_failed(filtered_query)
    untracked_reply = untracked_query.reply()
    untracked = [path.rstrip("/") for path in untracked_reply.names() if path != "./"]
    unreadable = {path: cause.lower() for path, cause in re.findall(_UNREADABLE_FOLDER, untracked_reply.errors)}

    if edited is None or filtered is None:
        # These two only spare a `stat` for each file, so nothing is lost without them.
        edited = list(blobs)

    submodules = {entry.path: entry for _, entry in special if entry.mode == SUBMODULE_MODE}
    links = [entry for _, entry in special if entry.mode == LINK_MODE]
    skipped = {entry.path: entry for tag, entry in special if tag in "Ss"}
    unverified = dict.fromkeys([entry.path for _, entry in special] + edited + untracked)
    files = [path for path in unverified if path not in submodules]
    return WorkTree(blobs, files, skipped, links, list(submodules.values()), filtered or [], unreadable)


def _names_unless_failed(query: git.Query) -> list[str] | None:
    try:
        return query.reply().names()
    except git.GitError:
        return None


def _parse_index(lines: list[str]) -> tuple[dict[str, str], list[tuple[str, Entry]]]:
    """The objects of the ordinary files, and the other entries with their tags. Git expands a sparse index."""
    if not lines:
        return {}, []
    # All start with fields of the same widths, and slicing them is several times as fast as splitting.
    path_start = lines[0].index("\t") + 1
    blob_field = slice(len(_WATCHED[0]) + 1, path_start - len(" 0\t"))
    blobs = {line[path_start:]: line[blob_field] for line in lines if line.startswith(_WATCHED)}
    if len(blobs) == len(lines):
        return blobs, []
    special = []
    for line in [line for line in lines if not line.startswith(_WATCHED)]:
        tag, mode, object_id, _ = line[:path_start].split()
        # Inside a submodule that is not checked out, git lists the submodule itself.
        if line[path_start:] != "./":
            special.append((tag, Entry(line[path_start:], mode, object_id)))
    return blobs, special
