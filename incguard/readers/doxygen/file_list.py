"""The list of files of an HTML site, files.html."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from incguard.errors import IncguardError
from incguard.fs.snapshot import Snapshot
from incguard.graph.names import name_of
from incguard.readers.doxygen.markup import RESTORE, Element, has_class, parse_html, require_whole_page, text_of
from incguard.readers.inputs import read_document

_INDEX_NAMES = ("index.xml", "files.html", "files.xhtml", "files.htm")
# Which of these holds the menu depends on Doxygen's version and settings.
_MENUS = ("menudata.js", "navtreedata.js", "index.html", "index.xhtml", "index.htm")
_LINK_TO_LIST = re.compile(r"""["'](?P<name>files\.x?html?)["']""")
_FOLDER_PAGE = re.compile(r"dir_(?:[0-9a-f]{32}|\d{6})\.\w+")
_FOLDER_ICON = re.compile(r"iconf(open|closed|older)")


class ListedFile(NamedTuple):
    path: str
    links: list[str]  # to its page and its listing


def read_file_list(snapshot: Snapshot, document: str) -> Iterator[ListedFile]:
    text = read_document(snapshot, document)
    require_whole_page(text, document)
    folders: dict[str, str] = {}
    for row in parse_html(text).iter("tr"):
        cell = row.find("td")
        if cell is None or not has_class(cell, "entry"):
            continue
        names = [text_of(part).strip() for part in cell if part.tag == "b" or has_class(part, "el")]
        if not names:
            continue
        # The row row_1_0_2_ is a child of row_1_0_.
        position = row.get("id", "")
        parent_position = re.sub(r"\d+_$", "", position)
        above = folders.get(parent_position, "")
        links = _own_links(cell)
        if _is_folder(cell, links):
            folders[position] = f"{above}{names[-1]}/"
        else:
            # With FULL_PATH_NAMES off, namesakes carry a part of their path.
            yield ListedFile(above + name_of(names[-1]), links)


def _own_links(cell: Element) -> list[str]:
    links = [link.get("href", "") for link in cell.iter("a") if not has_class(link, "elRef")]
    return list(dict.fromkeys(filter(None, links)))


def _is_folder(cell: Element, links: list[str]) -> bool:
    """No one sign is there in every version and under every setting."""
    if any(_FOLDER_PAGE.fullmatch(name_of(link)) for link in links):
        return True
    for part in cell.iter("span", "div"):
        if has_class(part, "arrow") or _FOLDER_ICON.search(part.get("class", "")):
            return True
    return False


def refuse_lost_file_list(snapshot: Snapshot, folder: str) -> None:
    """For a site in which no list of files was recognised. That is right only if it was made with SHOW_FILES = NO."""
    for name in _INDEX_NAMES:
        document = os.path.join(folder, name)
        if snapshot.is_file(document):
            raise IncguardError(f"{document}: the list of files is empty or cut off. {RESTORE}")
    for name in _MENUS:
        menu = os.path.join(folder, name)
        if not snapshot.is_file(menu):
            continue
        link = _LINK_TO_LIST.search(read_document(snapshot, menu))
        if link is None:
            continue
        document = os.path.join(folder, link["name"])
        if not snapshot.exists(f"{document}.gz"):
            raise IncguardError(f"{document}: the list of files is missing, though {name} links to it. {RESTORE}")
