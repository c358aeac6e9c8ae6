"""What git knows of the files in a checkout. It spares a `stat` for each, and its ids survive a fresh clone."""

from __future__ import annotations

import re
from typing import NamedTuple

from incguard.fs import git

# Without these, a user's settings could make git miss an edit that keeps a file's size and time.
_THOROUGH = ("-c", "core.trustctime=true", "-c", "core.checkStat=default")
# An entry of `ls-files --stage -v` for an ordinary file that git watches, and that is in no conflict.
_WATCHED = ("H 100644", "H 100755")
_UNREADABLE_FOLDER = re.compile(r"could not open directory '(.*)': (.*)")


class WorkTree(NamedTuple):
    blobs: dict[str, str]  # the object that the index has for each ordinary file
    # Those that git does not vouch for: edited, deleted, untracked, assumed unchanged, links and submodules.
    unverified: list[str]
    filtered: list[str]  # the verified files that have a filter attribute
    unreadable: dict[str, str]  # folders, with the cause


def read_work_tree(folder: str) -> WorkTree:
    """Empty where git gives no answer."""
    # They run side by side.
    untracked_query = git.start(folder, "ls-files", "-z", "--others", "--exclude-standard")
    edited_query = git.start(
        folder, *_THOROUGH, "diff-files", "-z", "--name-only", "--relative", "--ignore-submodules=all"
    )
    filtered_query = git.start(folder, "ls-files", "-z", ".", ":(exclude,attr:!filter)")
    blobs, special = _read_index(folder)

    untracked_reply = git.finish(untracked_query)
    untracked = [path.rstrip("/") for path in untracked_reply.names() if path != "./"]
    unreadable = {path: cause.lower() for path, cause in _UNREADABLE_FOLDER.findall(untracked_reply.errors)}

    edited_reply = git.finish(edited_query)
    filtered_reply = git.finish(filtered_query)
    edited = edited_reply.names()
    if not edited_reply.succeeded or not filtered_reply.succeeded:
        edited = list(blobs)

    unverified = dict.fromkeys(special + edited + untracked)
    filtered = [path for path in filtered_reply.names() if path not in unverified and path in blobs]
    return WorkTree(blobs, list(unverified), filtered, unreadable)


def _read_index(folder: str) -> tuple[dict[str, str], list[str]]:
    """The objects of the ordinary files, and the paths of the other entries."""
    entries = git.run(folder, "ls-files", "-z", "--stage", "-v").names()
    if not entries:
        return {}, []
    # All start with fields of the same widths, and slicing them is several times as fast as splitting.
    path_start = entries[0].index("\t") + 1
    blob_field = slice(len(_WATCHED[0]) + 1, path_start - len(" 0\t"))
    blobs = {entry[path_start:]: entry[blob_field] for entry in entries if entry.startswith(_WATCHED)}
    if len(blobs) == len(entries):
        return blobs, []
    return blobs, [entry[path_start:] for entry in entries if not entry.startswith(_WATCHED)]
