"""Paths as output and messages give them, the same on every system."""

import os


def relative_path(path: str, start: str = os.curdir) -> str:
    """With `/`. On Windows no relative path leads to another drive, so a file there keeps its full path."""
    try:
        path = os.path.relpath(path, start)
    except ValueError:
        path = os.path.abspath(path)
    return path.replace(os.sep, "/")
