"""Which of Doxygen's formats a file is in, from its content."""

from __future__ import annotations

import re

from incguard.readers.inputs import Kind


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
