"""A file's HTML page. Only the parts that matter are handed to the parser."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from incguard.cpp.directive import parse_header_name
from incguard.errors import IncguardError
from incguard.fs.snapshot import Snapshot
from incguard.graph.endings import is_source
from incguard.graph.names import name_of
from incguard.readers.doxygen.facts import EmbeddedGraph, Listed, Page, page_at
from incguard.readers.doxygen.formats import decode_page_name, graph_name, page_of
from incguard.readers.doxygen.markup import (
    RESTORE,
    SUPPRESSION_MARK,
    UP_TO_A_CLASS,
    Element,
    ListedLine,
    Listing,
    Span,
    directive_listing,
    divs_of_class,
    has_class,
    needs_code,
    parse_html,
    require_whole_page,
    text_of,
    verbatim_listing,
    with_listing,
)
from incguard.readers.inputs import read_document

_MEMBERS = re.compile(rf"<table{UP_TO_A_CLASS}memberdecls|<h2{UP_TO_A_CLASS}groupheader")
_PATH_GOES_ON = re.compile(r"[\w/]|\.\w")
_DIRECTIVE = re.compile(r'(?:#\s*include|#?\s*import)\s*(?P<header>"[^"]+"|<[^>]+>)')


def read_html(text: str, document: str, indexed_path: str | None = None) -> Page | None:
    """None if it is not about a file. `indexed_path` is the file's path in the site's index, if it is there."""
    is_listing = _is_listing(text, document, indexed_path)
    if is_listing:
        head_end = LINE_START.search(text)
    else:
        head_end = _MEMBERS.search(text)
    if head_end:
        body_start = head_end.start()
        head = parse_html(text[:body_start])
    else:
        body_start = 0
        head = parse_html(text)
    page = _identify(head, text, page_of(document), indexed_path)
    if page is None:
        return None
    require_whole_page(text, document)
    if is_listing:
        return with_listing(page, read_html_listing(text, body_start), document)
    return page._replace(document=document, listed=list(_listed_includes(head)), graphs=list(_embedded_graphs(head)))


def _is_listing(text: str, document: str, indexed_path: str | None) -> bool:
    if re.search(r"_source\.\w+$", document):
        return True
    if indexed_path:
        return False
    # A loose page may have been saved under any name.
    first_line = LINE_START.search(text)
    return first_line is not None and "Source File" in text[: first_line.start()]


def _words_of(element: Element | None) -> str:
    return " ".join(text_of(element).split())


def _identify(head: Element, text: str, key: str, indexed_path: str | None) -> Page | None:
    title = _words_of(head.find(".//title"))
    name = name_of(indexed_path or _name_in_titles(f"{_heading(head)} {title}", key))
    if not name:
        return None
    if indexed_path and "/" in indexed_path:
        path = indexed_path
    else:
        path = _path_in_breadcrumb(text, name) or name
    # The index and the breadcrumb can omit leading folders that the title keeps.
    return page_at(key, _folders_before(path, title) + path)


def _heading(head: Element) -> str:
    headings = divs_of_class(head, "title")
    if not headings:
        return ""
    return _words_of(headings[0])


def _folders_before(path: str, title: str) -> str:
    """Searches without a regex for the path, since compiling one for each page took a fifth of a site's time."""
    start = title.find(path)
    while start >= 0:
        folders = title[:start].rpartition(" ")[2]
        is_whole_path = not folders or folders.endswith("/")
        if is_whole_path and not _PATH_GOES_ON.match(title, start + len(path)):
            return folders
        start = title.find(path, start + 1)
    return ""


def _name_in_titles(titles: str, key: str) -> str:
    """The page name can mislead about letter case and accents, so the titles have the last word."""
    decoded = name_of(decode_page_name(key) or "")
    start = titles.lower().find(decoded.lower())
    if "." in decoded and start >= 0:
        return titles[start : start + len(decoded)]
    for word in re.finditer(r"[^\s/]+\.[\w+]+", titles):
        if is_source(word[0]):
            return word[0]
    return ""


def _path_in_breadcrumb(text: str, name: str) -> str | None:
    marker = re.search(r"""id=["']?nav-path""", text)
    if marker is None:
        return None
    end = text.find("</ul>", marker.start())
    breadcrumb = parse_html("<div " + text[marker.start() : end])
    folders = [text_of(item).strip() for item in breadcrumb.iter("li") if has_class(item, "navelem")]
    # With a tree view, the file itself is the last step.
    if folders and name_of(folders[-1]) == name:
        folders.pop()
    return "/".join([*folders, name])


def _listed_includes(head: Element) -> Iterator[Listed]:
    for block in divs_of_class(head, "textblock"):
        for code in block.iterfind("code"):
            directive = _DIRECTIVE.fullmatch(_words_of(code).rstrip(";"))
            if directive is None:
                continue
            header = parse_header_name(directive["header"])
            header = header._replace(spelling=header.spelling.strip())
            yield Listed(header, _linked_page(code), code.sourceline)


def _linked_page(code: Element) -> str | None:
    """A link of the class elRef leads to another project."""
    link = code.find("a")
    if link is None or has_class(link, "elRef"):
        return None
    return page_of(link.get("href", ""))


def _embedded_graphs(head: Element) -> Iterator[EmbeddedGraph]:
    for section in divs_of_class(head, "dyncontent"):
        for picture in section.iter("img", "iframe", "object"):
            link = picture.get("src") or picture.get("data")
            if link:
                yield EmbeddedGraph(link, _is_included_by_graph(link, picture))


def _is_included_by_graph(link: str, picture: Element) -> bool | None:
    name = graph_name(link)
    if name:
        return name.reverse
    map_name = picture.get("usemap")
    if map_name:
        return map_name.endswith("dep")
    return None


# The listing in a file's HTML source page.

LINE_START = re.compile(rf"<div{UP_TO_A_CLASS}line(?![\w-])[^<>]*>")
_HIGHLIGHT = re.compile(rf"<span{UP_TO_A_CLASS}(?:preprocessor|comment|keyword|stringliteral)")
_LINE_NUMBER = re.compile(r"""(?:name|id)=["']?l(?P<number>\d{5,8})\b""")
# Closing tags may follow the backslash that ends a line.
_LINE_END_LENGTH = 40


class _LineMarkup(NamedTuple):
    html: str
    document_line: int


def read_html_listing(text: str, start: int) -> Listing:
    """`start` is where its first line is."""
    if not _HIGHLIGHT.search(text, start):
        return verbatim_listing(_parse_lines(_select_lines(text, every_line=True)))
    listing = directive_listing(_parse_lines(_select_lines(text, every_line=False)), _line_count(text))
    if needs_code(listing):
        return directive_listing(_parse_lines(_select_lines(text, every_line=True)), _line_count(text))
    return listing


def _line_count(text: str) -> int:
    last_anchor = text.rfind('name="l')
    if last_anchor >= 0:
        last = _LINE_NUMBER.search(text, last_anchor)
        if last:
            return int(last["number"])
    numbers = [int(number) for number in _LINE_NUMBER.findall(text)]
    return max(numbers, default=0)


def _select_lines(text: str, every_line: bool) -> list[_LineMarkup]:
    """Parsing only the lines that hold a directive is several times as fast as parsing them all."""
    head, *chunks = LINE_START.split(text)
    selected = []
    document_line = 1 + head.count("\n")
    is_continued = False
    for chunk in chunks:
        if every_line or is_continued or "preprocessor" in chunk or SUPPRESSION_MARK in chunk:
            html = chunk[: chunk.find("</div>")]
            selected.append(_LineMarkup(html, document_line))
            is_continued = "\\" in html.rstrip()[-_LINE_END_LENGTH:]
        document_line += chunk.count("\n")
    return selected


def _parse_lines(lines: list[_LineMarkup]) -> Iterator[ListedLine]:
    html = "".join(f"<div>{line.html}</div>" for line in lines)
    body = parse_html(html).find("body")
    if body is None:
        return
    for line, element in zip(lines, body):
        anchor = _LINE_NUMBER.search(line.html)
        if anchor:
            yield ListedLine(int(anchor["number"]), line.document_line, _spans(element))


def _spans(line: Element) -> Iterator[Span]:
    for child in line:
        if not has_class(child, "lineno"):
            yield Span(child.get("class", "").split(), text_of(child))
        if child.tail:
            yield Span((), child.tail)


# The list of files of an HTML site, files.html.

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
