"""Doxygen's page names, which identify files in its output."""

from __future__ import annotations

import re
from functools import lru_cache

_ESCAPES = dict(zip("_123456789", "_:/<>*&|.!")) | {
    f"0{code}": character for code, character in zip("0123456789abcdefghijkl", ", {}?^%()+=$\\@][#\"~';`")
}
_HASHED_LENGTH = 128
_ESCAPE = re.compile(r"(?:_x[0-9A-F]{2})+|_(0.|.)")
_GRAPH_NAME = re.compile(r"(.+?)(__dep)?__incl(?:_org)?(?:\.[\w.]+)?")
_OTHER_GRAPH = re.compile(
    r"(__(inherit|coll)__graph|_i?cgraph|^inherit_graph_\d+|^dir_\w+_dep|^group__.*|^graph_legend)(_org)?\."
)


def _unescape(match: re.Match[str]) -> str:
    code = match[1]
    if code is None:
        return bytes.fromhex(match[0].replace("_x", "")).decode(errors="replace")
    return _ESCAPES.get(code.lower() if len(code) == 2 else code) or code.upper()


def is_hashed(page: str) -> bool:
    return len(page) == _HASHED_LENGTH and re.search(r"[0-9a-f]{32}$", page) is not None


@lru_cache(maxsize=1 << 16)
def decode_page_name(page: str) -> str | None:
    """The file's name, perhaps after some folders. None for the names of SHORT_NAMES, and for hashed ones."""
    return None if "_8" not in page or is_hashed(page) else _ESCAPE.sub(_unescape, page)


def could_be_page_of(page: str, path: str) -> bool:
    if is_hashed(page):
        # Only the start of a long name is kept, and it may end in the middle of an escape.
        return "/" + _ESCAPE.sub(_unescape, page[: _HASHED_LENGTH - 32])[:-3] in f"/{path}"
    return f"/{path}".endswith(f"/{decode_page_name(page)}")


@lru_cache(maxsize=1 << 16)
def page_of(link: str) -> str:
    """The page name in a link or a file name. A page from another project's tag file gets `$` in front."""
    tag_file, _, path = link.partition("#")[0].rpartition("$")
    name = path.replace("\\", "/").rpartition("/")[2].partition(".")[0].removesuffix("_source")
    if "%" in name:
        from urllib.parse import unquote

        name = unquote(name)
    return f"${name}" if tag_file or "://" in path else name


def graph_name(file_name: str) -> tuple[str, bool] | None:
    """For `P__incl.map` and the like: the page, and whether it is an included-by graph."""
    match = _GRAPH_NAME.fullmatch(file_name.replace("\\", "/").rpartition("/")[2])
    return (match[1], bool(match[2])) if match else None


def is_other_graph(file_name: str) -> bool:
    """Class, call, group and directory graphs are written in the same formats."""
    return graph_name(file_name) is None and _OTHER_GRAPH.search(file_name) is not None


def names_a_file(title: str) -> bool:
    return "::" not in title and re.search(r"[^/]\.[\w+]+$", title) is not None
