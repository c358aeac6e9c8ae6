"""A file's HTML page and its listing. Only the parts that matter are handed to the parser."""

from __future__ import annotations

import re
from collections.abc import Iterator

from incguard.errors import IncguardError
from incguard.graph.names import SOURCE_ENDINGS, name_of
from incguard.readers.doxygen.facts import Listed, Page
from incguard.readers.doxygen.listing import ListedLine, directive_text
from incguard.readers.doxygen.markup import Element, has_class, parse_html, text_of
from incguard.readers.doxygen.page_names import decode_page_name, graph_name, page_of

_LINE_START = re.compile(r"""<div\s+class=["']?line["']?\s*>""")
_LINE_NUMBER = re.compile(r"""(?:name|id)=["']?l(\d{5,8})\b""")
_MEMBERS = re.compile(r"""<table\s+class=["']?memberdecls|<h2\s+class=["']?groupheader""")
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
    if "<!-- contents -->" not in text[-20000:] and not re.search(r"(?i)</(html|body)>|<!-- contents -->", text):
        raise IncguardError(f"{document}: the page is cut off")
    if is_listing:
        last = _LINE_NUMBER.search(text, max(text.rfind('name="l'), 0)) if 'name="l' in text else None
        total = int(last[1]) if last else max(map(int, _LINE_NUMBER.findall(text)), default=0)
        listing, places = directive_text(_listed_lines(text), total)
        return page._replace(listing=listing, listing_document=document, listing_lines=places)
    return page._replace(document=document, listed=list(_include_list(head)), graphs=list(_graphs(head)))


def _identify(head: Element, text: str, key: str, indexed_path: str | None) -> Page | None:
    title = " ".join(text_of(head.find(".//title")).split())
    heading = " ".join(text_of(head.find(".//div[@class='title']")).split())
    name = name_of(indexed_path or _name_in(f"{heading} {title}", decode_page_name(key)))
    if not name:
        return None
    path = indexed_path if indexed_path and "/" in indexed_path else _breadcrumb(text, name) or indexed_path
    # The index and the breadcrumb can omit leading folders that the title keeps.
    shown = re.search(rf"(?:^|\s)(\S*/)?{re.escape(path or name)}(?![\w/]|\.\w)", title)
    if shown and shown[1]:
        return Page(key, shown[1] + (path or name))
    return Page(key, path or name, placed=bool(path and "/" in path))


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
    for code in head.iterfind(".//div[@class='textblock']/code"):
        if directive := _DIRECTIVE.fullmatch(" ".join(text_of(code).replace("\xa0", " ").split()).rstrip(";")):
            link = code.find("a")
            target = None if link is None or has_class(link, "elRef") else page_of(link.get("href", ""))
            operand = directive[1]
            yield Listed(operand[0] + operand[1:-1].strip() + operand[-1], target, code.sourceline)


def _graphs(head: Element) -> Iterator[tuple[str, bool | None]]:
    for element in head.iterfind(".//div[@class='dyncontent']//*"):
        if element.tag in ("img", "iframe", "object") and (link := element.get("src") or element.get("data")):
            name, used_map = graph_name(link), element.get("usemap")
            yield link, name[1] if name else used_map.endswith("dep") if used_map else None


def _listed_lines(text: str) -> Iterator[ListedLine]:
    """Parsing only the lines that hold a directive is several times as fast as parsing them all."""
    chunks = _LINE_START.split(text)
    wanted, places = [], []
    place, follows_splice = 1 + chunks[0].count("\n"), False
    for chunk in chunks[1:]:
        if follows_splice or "preprocessor" in chunk or "incguard:" in chunk:
            chunk_end = chunk.find("</div>")
            wanted.append(f"<div>{chunk[:chunk_end]}</div>")
            places.append(place)
            follows_splice = "\\" in chunk[:chunk_end].rstrip()[-40:]
        place += chunk.count("\n")
    body = parse_html("".join(wanted)).find("body")
    for source, place, line in zip(wanted, places, () if body is None else body):
        if number := _LINE_NUMBER.search(source):
            yield int(number[1]), place, _runs(line)


def _runs(line: Element) -> Iterator[tuple[str, str]]:
    for child in line:
        if not has_class(child, "lineno"):
            yield child.get("class", ""), text_of(child)
        yield "", child.tail or ""
