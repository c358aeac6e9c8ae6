"""Paths as output and messages give them, the same on every system."""

import os

_MAX_SHOWN_ASCENTS = 3


def relative_path(path: str, start: str = os.curdir) -> str:
    """With `/`. On Windows no relative path leads to another drive, so a file there keeps its full path."""
    try:
        path = os.path.relpath(path, start)
    except ValueError:
        path = os.path.abspath(path)
    return path.replace(os.sep, "/")


def shown_path(path: str) -> str:
    """From the working folder, unless that makes it harder to read."""
    relative = relative_path(path)
    if relative.count("..") > _MAX_SHOWN_ASCENTS:
        return path
    return relative
