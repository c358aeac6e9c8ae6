"""A file's HTML page and its listing. Only the parts that matter are handed to the parser."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain

from incguard.cpp.directive import parse_header_name
from incguard.graph.names import SOURCE_ENDINGS, name_of
from incguard.readers.doxygen.facts import Listed, Page
from incguard.readers.doxygen.listing import ListedLine, directive_text, verbatim_text
from incguard.readers.doxygen.markup import Element, divs_of_class, has_class, parse_html, require_whole_page, text_of
from incguard.readers.doxygen.page_names import decode_page_name, graph_name, page_of

_CLASS = r"""\s+class=["']?(?:[\w-]+ )*?"""  # up to any one of an element's classes
_LINE_START = re.compile(rf"<div{_CLASS}line(?![\w-])[^<>]*>")
_HIGHLIGHT = re.compile(rf"<span{_CLASS}(?:preprocessor|comment|keyword|stringliteral)")
_LINE_NUMBER = re.compile(r"""(?:name|id)=["']?l(\d{5,8})\b""")
_MEMBERS = re.compile(rf"<table{_CLASS}memberdecls|<h2{_CLASS}groupheader")
_PATH_GOES_ON = re.compile(r"[\w/]|\.\w")
_DIRECTIVE = re.compile(r'(?:#\s*include|#?\s*import)\s*("[^"]+"|<[^>]+>)')


def read_html(text: str, document: str, indexed_path: str | None = None) -> Page | None:
    """None if it is not about a file. `indexed_path` is the file's path in the site's index, if it is there."""
    is_listing = re.search(r"_source\.\w+$", document) is not None
    stop = (_LINE_START if is_listing else _MEMBERS).search(text)
    if (
        not is_listing
        and not indexed_path
        and (line := _LINE_START.search(text))
        and "Source File" in text[: line.start()]
    ):
        is_listing, stop = True, line
    head = parse_html(text[: stop.start()] if stop else text)
    page = _identify(head, text, page_of(document), indexed_path)
    if page is None:
        return None
    require_whole_page(text, document)
    if is_listing:
        listing, places = _read_listing(text, stop.start() if stop else 0)
        return page._replace(listing=listing, listing_document=document, listing_lines=places)
    return page._replace(document=document, listed=list(_include_list(head)), graphs=list(_graphs(head)))


def _identify(head: Element, text: str, key: str, indexed_path: str | None) -> Page | None:
    title = " ".join(text_of(head.find(".//title")).split())
    headings = divs_of_class(head, "title")
    heading = " ".join(text_of(headings[0]).split()) if headings else ""
    name = name_of(indexed_path or _name_in(f"{heading} {title}", decode_page_name(key)))
    if not name:
        return None
    path = indexed_path if indexed_path and "/" in indexed_path else _breadcrumb(text, name) or indexed_path
    # The index and the breadcrumb can omit leading folders that the title keeps.
    folders = _folders_before(path or name, title)
    if folders:
        return Page(key, folders + (path or name))
    return Page(key, path or name, placed=bool(path and "/" in path))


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


def _name_in(titles: str, decoded: str | None) -> str:
    """The page name can mislead about letter case and accents, so the titles have the last word."""
    if decoded and (at := titles.lower().find(name_of(decoded).lower())) >= 0 and "." in name_of(decoded):
        return titles[at : at + len(name_of(decoded))]
    words = re.findall(r"[^\s/]+\.[\w+]+", titles)
    return next((word for word in words if word.endswith(SOURCE_ENDINGS)), "")


def _breadcrumb(text: str, name: str) -> str | None:
    start = re.search(r"""id=["']?nav-path""", text)
    if not start:
        return None
    trail = parse_html("<div " + text[start.start() : text.find("</ul>", start.start())])
    steps = [item for item in trail.iter("li") if has_class(item, "navelem")]
    folders = [text_of(item).strip() for item in steps]
    return "/".join([*(folders[:-1] if name_of("".join(folders[-1:])) == name else folders), name]) if folders else None


def _include_list(head: Element) -> Iterator[Listed]:
    blocks = divs_of_class(head, "textblock")
    for code in chain.from_iterable(block.iterfind("code") for block in blocks):
        if directive := _DIRECTIVE.fullmatch(" ".join(text_of(code).replace("\xa0", " ").split()).rstrip(";")):
            link = code.find("a")
            target = None if link is None or has_class(link, "elRef") else page_of(link.get("href", ""))
            header = parse_header_name(directive[1])
            yield Listed(header._replace(spelling=header.spelling.strip()), target, code.sourceline)


def _graphs(head: Element) -> Iterator[tuple[str, bool | None]]:
    sections = divs_of_class(head, "dyncontent")
    for element in chain.from_iterable(section.iter("img", "iframe", "object") for section in sections):
        if link := element.get("src") or element.get("data"):
            name, used_map = graph_name(link), element.get("usemap")
            yield link, name[1] if name else used_map.endswith("dep") if used_map else None


def _read_listing(text: str, start: int) -> tuple[str, dict[int, int]]:
    """`start` is where its first line is."""
    if not _HIGHLIGHT.search(text, start):
        return verbatim_text(_listed_lines(text, every_line=True))
    last = _LINE_NUMBER.search(text, text.rfind('name="l')) if 'name="l' in text else None
    total = int(last[1]) if last else max(map(int, _LINE_NUMBER.findall(text)), default=0)
    return directive_text(_listed_lines(text), total)


def _listed_lines(text: str, every_line: bool = False) -> Iterator[ListedLine]:
    """Parsing only the lines that hold a directive is several times as fast as parsing them all."""
    chunks = _LINE_START.split(text)
    wanted, places = [], []
    place, follows_splice = 1 + chunks[0].count("\n"), False
    for chunk in chunks[1:]:
        if every_line or follows_splice or "preprocessor" in chunk or "incguard:" in chunk:
            chunk_end = chunk.find("</div>")
            wanted.append(f"<div>{chunk[:chunk_end]}</div>")
            places.append(place)
            follows_splice = "\\" in chunk[:chunk_end].rstrip()[-40:]
        place += chunk.count("\n")
    body = parse_html("".join(wanted)).find("body")
    for source, place, line in zip(wanted, places, () if body is None else body):
        if number := _LINE_NUMBER.search(source):
            yield int(number[1]), place, _runs(line)


def _runs(line: Element) -> Iterator[tuple[list[str], str]]:
    for child in line:
        if not has_class(child, "lineno"):
            yield child.get("class", "").split(), text_of(child)
        yield [], child.tail or ""
