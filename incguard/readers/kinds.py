"""What kind of input a file or a folder is, from its content."""

from __future__ import annotations

import os
import re

from incguard.errors import IncguardError
from incguard.files.snapshot import Snapshot
from incguard.files.text import MAX_FILE_BYTES, cause_of, decode, read_text, unfenced


class Kind:
    MAP = "map"
    DOT = "dot"
    SVG = "svg"
    HTML = "html"
    XML = "xml"
    TAGS = "tags"
    GRAPH = "graph"
    DATABASE = "database"
    DEPFILE = "depfile"
    NINJA = "ninja"
    LOG = "log"


DOXYGEN_KINDS = (Kind.MAP, Kind.DOT, Kind.SVG, Kind.HTML, Kind.XML, Kind.TAGS)
_MARKUP = {"svg": Kind.SVG, "doxygen": Kind.XML, "tagfile": Kind.TAGS}


def read_document(snapshot: Snapshot, path: str) -> str:
    try:
        data = snapshot.read(path)
    except OSError as error:
        raise IncguardError(f"{path}: cannot be read: {cause_of(error)}") from None
    return document_text(data, path)


def document_text(data: bytes, name: str) -> str:
    """Generated files may be gzipped."""
    if data.startswith(b"\x1f\x8b"):
        import zlib

        unzipper = zlib.decompressobj(wbits=31)
        try:
            data = unzipper.decompress(data, MAX_FILE_BYTES)
        except zlib.error as error:
            raise IncguardError(f"{name}: the gzip data is damaged: {error}") from None
        if not unzipper.eof:
            cause = (
                f"unzips to more than the limit of {MAX_FILE_BYTES >> 20} MB"
                if unzipper.unconsumed_tail
                else "is cut off"
            )
            raise IncguardError(f"{name}: the gzip data {cause}")
    return unfenced(decode(data))


def kind_of(text: str, name: str) -> str | None:
    head = text[:4000]
    if head.startswith("<map "):
        return Kind.MAP
    if "\0" in head:
        return None
    first_tag = (
        re.search(r"<(\w+)[\s>]", re.sub(r"(?s)<!--.*?-->", "", head)) if head.lstrip().startswith("<") else None
    )
    if first_tag and first_tag[1] in _MARKUP:
        return _MARKUP[first_tag[1]]
    if first_tag and re.search(r"""class=["']?(headertitle|contents)\b""", text):
        return Kind.HTML
    if re.match(r'\s*\{\s*"', head):
        return Kind.GRAPH if '"files"' in text or '"includes"' in text or '"version"' in head else None
    if re.match(r"\s*\[\s*[{\]]", head):
        return Kind.DATABASE
    if re.search(r"(?i)<map\s+(id|name)\s*=|<area\s[^<>]*coords", text):
        return Kind.MAP
    if re.search(r'(?m)^\s*digraph\s+"', head):
        return Kind.DOT
    from incguard.readers.compiler import depfiles, logs

    if depfiles.NINJA_HEADER.search(head):
        return Kind.NINJA
    if logs.looks_like_log(text):
        return Kind.LOG
    return Kind.DEPFILE if depfiles.looks_like_depfile(text) else None


def site_index(folder: str) -> str | None:
    """The name of the file list of the Doxygen site at `folder`."""
    for name in ("index.xml", "files.html", "files.xhtml", "files.htm", "files.php", "files.asp"):
        path = os.path.join(folder, name)
        if os.path.isfile(path) and re.search(r"(?i)doxygen|class=.?directory", read_text(path)):
            return name
    return None


def is_site(folder: str) -> bool:
    return bool(site_index(folder)) or os.path.isfile(os.path.join(folder, "doxygen.css"))


def site_around(file: str) -> str | None:
    """The site that a file belongs to. With CREATE_SUBDIRS it lies two folders down."""
    folder = os.path.dirname(file)
    if re.search(r"(^|[\\/])d[0-9a-f][\\/]d[0-9a-f]{2}$", os.path.abspath(folder)):
        folder = os.path.normpath(os.path.join(folder, "..", ".."))
    return (folder or ".") if site_index(folder or ".") else None
