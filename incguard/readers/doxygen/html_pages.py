"""A file's HTML page. Only the parts that matter are handed to the parser."""

from __future__ import annotations

import re
from collections.abc import Iterator

from incguard.cpp.directive import parse_header_name
from incguard.graph.endings import is_source
from incguard.graph.names import name_of
from incguard.readers.doxygen.facts import EmbeddedGraph, Listed, Page, page_at
from incguard.readers.doxygen.html_listing import LINE_START, read_html_listing
from incguard.readers.doxygen.listing import with_listing
from incguard.readers.doxygen.markup import (
    UP_TO_A_CLASS,
    Element,
    divs_of_class,
    has_class,
    parse_html,
    require_whole_page,
    text_of,
)
from incguard.readers.doxygen.page_names import decode_page_name, graph_name, page_of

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
