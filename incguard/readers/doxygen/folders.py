"""How Doxygen lays out its output: what makes a folder a site, and which files in it are about includes."""

from __future__ import annotations

import os
import re
from collections.abc import Collection

from incguard.fs.snapshot import Snapshot
from incguard.readers.doxygen.page_names import is_other_graph
from incguard.readers.inputs import read_document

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
