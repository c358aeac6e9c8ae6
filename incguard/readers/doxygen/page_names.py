"""Doxygen's page names, which identify files in its output."""

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from incguard.graph.names import name_of

OTHER_PROJECT = "$"  # starts the name of a page from another project's tag file

# What follows an underscore, and the character that the two stand for. Any other letter stands for its capital.
_SHORT_ESCAPES = dict(zip("_123456789", "_:/<>*&|.!"))
_ESCAPES_AFTER_ZERO = dict(zip("0123456789abcdefghijkl", ", {}?^%()+=$\\@][#\"~';`"))
_ESCAPE = r"(?:_x[0-9A-F]{2})+|_(?P<code>0.|.)"
_ESCAPED_DOT = "_8"
# A name that is too long is cut to this length, and ends in its MD5 hash.
_HASHED_LENGTH = 128
_HASH_LENGTH = 32
_GRAPH_NAME = r"(?P<page>.+?)(?P<included_by>__dep)?__incl(?:_org)?(?:\.[\w.]+)?"
_OTHER_GRAPH = r"(__(inherit|coll)__graph|_i?cgraph|^inherit_graph_\d+|^dir_\w+_dep|^group__.*|^graph_legend)(_org)?\."


class GraphName(NamedTuple):
    page: str
    reverse: bool  # an included-by graph


def with_slashes(path: str) -> str:
    return path.replace("\\", "/")


def _unescape(match: re.Match[str]) -> str:
    code = match["code"]
    if code is None:
        utf8 = bytes.fromhex(match[0].replace("_x", ""))
        return utf8.decode(errors="replace")
    if len(code) == 2:
        return _ESCAPES_AFTER_ZERO.get(code[1].lower(), code.upper())
    return _SHORT_ESCAPES.get(code, code.upper())


def is_hashed(page: str) -> bool:
    return len(page) == _HASHED_LENGTH and re.search(r"[0-9a-f]{32}$", page) is not None


@lru_cache(maxsize=1 << 16)
def decode_page_name(page: str) -> str | None:
    """The file's name, perhaps after some folders. None for the names of SHORT_NAMES, and for hashed ones."""
    if _ESCAPED_DOT not in page or is_hashed(page):
        return None
    return re.sub(_ESCAPE, _unescape, page)


def could_be_page_of(page: str, path: str) -> bool:
    if not is_hashed(page):
        return f"/{path}".endswith(f"/{decode_page_name(page)}")
    start = re.sub(_ESCAPE, _unescape, page[:-_HASH_LENGTH])
    # It may have been cut in the middle of an escape.
    certain_start = start[:-3]
    return f"/{certain_start}" in f"/{path}"


@lru_cache(maxsize=1 << 16)
def page_of(link: str) -> str:
    """The page name in a link or a file name."""
    without_anchor = link.partition("#")[0]
    tag_file, _, path = without_anchor.rpartition("$")
    stem = name_of(with_slashes(path)).partition(".")[0]
    name = unquote(stem.removesuffix("_source"))
    if tag_file or "://" in path:
        return OTHER_PROJECT + name
    return name


def graph_name(file_name: str) -> GraphName | None:
    """For `P__incl.map` and the like."""
    match = re.fullmatch(_GRAPH_NAME, name_of(with_slashes(file_name)))
    if match is None:
        return None
    return GraphName(match["page"], reverse=match["included_by"] is not None)


def is_other_graph(file_name: str) -> bool:
    """Class, call, group and directory graphs are written in the same formats."""
    return graph_name(file_name) is None and re.search(_OTHER_GRAPH, file_name) is not None


def names_a_file(title: str) -> bool:
    return "::" not in title and re.search(r"[^/]\.[\w+]+$", title) is not None
