"""How Doxygen lays out and names its output, and which format a file is in."""

from __future__ import annotations

import os
import re
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from incguard.fs.snapshot import Snapshot
from incguard.graph.names import name_of
from incguard.readers.inputs import Kind, read_document

# Which of Doxygen's formats a file is in, from its content.


class Format:
    MAP = "map"
    DOT = "dot"
    SVG = "svg"
    HTML = "html"
    XML = "xml"
    TAGS = "tags"


_BY_FIRST_TAG = {"svg": Format.SVG, "doxygen": Format.XML, "tagfile": Format.TAGS}


def kind_of(text: str, is_named: bool) -> str | None:
    if format_of(text):
        return Kind.DOCUMENTS
    return None


def format_of(text: str) -> str | None:
    head = text[:4000]
    if head.startswith("<map "):
        return Format.MAP
    is_json = re.match(r'\s*(\{\s*"|\[\s*[{\]])', head) is not None
    if is_json or "\0" in head:
        return None
    first_tag = _first_tag(head)
    if first_tag in _BY_FIRST_TAG:
        return _BY_FIRST_TAG[first_tag]
    if first_tag and re.search(r"""class=["']?(headertitle|contents)\b""", text):
        return Format.HTML
    if re.search(r"(?i)<map\s+(id|name)\s*=|<area\s[^<>]*coords", text):
        return Format.MAP
    if re.search(r'(?m)^\s*digraph\s+"', head):
        return Format.DOT
    return None


def _first_tag(head: str) -> str:
    if not head.lstrip().startswith("<"):
        return ""
    without_comments = re.sub(r"(?s)<!--.*?-->", "", head)
    tag = re.search(r"<(\w+)[\s>]", without_comments)
    if tag is None:
        return ""
    return tag[1]


# How Doxygen lays out its output: what makes a folder a site, and which files in it are about includes.

INDEX_NAMES = ("index.xml", "files.html", "files.xhtml", "files.htm", "files.php", "files.asp")
# One run writes each format to a folder of its own.
FORMAT_FOLDERS = ("xml", "html", "latex", "docbook", "rtf")
_SUBDIRS = r"(^|[\\/])d[0-9a-f][\\/]d[0-9a-f]{2}$"
_PAGE_ENDINGS = (".html", ".xhtml", ".htm", ".php", ".asp")
_FILE_DOCUMENT = (
    r"(?P<graph>.+?)(__dep)?__incl(_org)?\.(map|cmapx|svg|dot|dot\.gz|dot\.cmapx)"
    r"|(?P<page>\w*_8[a-z0-9_]+?|a\d{5})(_source)?\.(x?html?|xml)(\.gz)?"
)
_BETTER_THAN_A_MAP = (".dot", ".dot.gz", ".svg")


def site_index(snapshot: Snapshot, folder: str) -> str | None:
    """The name of the file list of the site at `folder`."""
    for name in INDEX_NAMES:
        path = os.path.join(folder, name)
        if not snapshot.is_file(path):
            continue
        # An index that was cut down to nothing is still one, and reading it will say so.
        if name == "index.xml" and snapshot.is_file(os.path.join(folder, "compound.xsd")):
            return name
        if re.search(r"(?i)doxygen|class=.?directory", read_document(snapshot, path)):
            return name
    return None


def is_site(snapshot: Snapshot, folder: str, names: Collection[str]) -> bool:
    """`names` are the folder's files. A stylesheet with no pages is only a theme."""
    if "doxygen.css" in names and any(name.endswith(_PAGE_ENDINGS) for name in names):
        return True
    return any(name in names for name in INDEX_NAMES) and site_index(snapshot, folder) is not None


def home_of(document: str) -> str:
    """The site or the folder that a file belongs to. With CREATE_SUBDIRS it lies two folders down."""
    folder = os.path.dirname(document)
    if re.search(_SUBDIRS, os.path.abspath(folder)):
        folder = os.path.join(folder, "..", "..")
    return os.path.normpath(folder)


def page_by_name(document: str) -> str | None:
    """The page name of the source that a document is about, if Doxygen's name for the document says so."""
    match = re.fullmatch(_FILE_DOCUMENT, os.path.basename(document))
    if match is None:
        return None
    return match["graph"] or match["page"]


def without_redundant_graphs(files: list[str]) -> list[str]:
    """Leaves out class and call graphs, and an include graph's poorer forms where a better one is there."""
    present = set(files)
    return [file for file in files if not is_other_graph(os.path.basename(file)) and not _is_outdone(file, present)]


def _is_outdone(file: str, present: Collection[str]) -> bool:
    if file.endswith("_org.svg"):
        return file.removesuffix("_org.svg") + ".svg" in present
    stem, ending = os.path.splitext(file)
    if ending not in (".map", ".svg"):
        return False
    return any(stem + better in present for better in _BETTER_THAN_A_MAP if better != ending)


# Doxygen's page names, which identify files in its output.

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


# Which files Doxygen reads for includes, by their endings.

# Those that every version parses with no EXTENSION_MAPPING. Letter case does not matter.
_PARSED = frozenset("c cc cxx cpp c++ ii ixx ipp i++ inl h hh hxx hpp h++ m mm".split())  # noqa: SIM905


def unparsed_ending(path: str) -> str | None:
    """The ending, such as `.cu`, if Doxygen gives such a file a page without looking for its includes."""
    _, dot, ending = name_of(path).rpartition(".")
    if not dot or ending.lower() in _PARSED:
        return None
    return dot + ending
