"""The lines of a source that declare or import a C++20 module.

`module` and `import` are no keywords, so `import x;` can also declare a variable. The rest of the file shows which.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from incguard.cpp.lexer import SPLICE, Source, code_of
from incguard.fs.text import to_nfc

# The kinds of line.
DECLARATION = "declaration"  # of an interface or a partition, which others can import
IMPLEMENTATION = "implementation"  # `module a;`, which imports a
IMPORT = "import"
HEADER_IMPORT = "header-import"

_AFTER_WORD = rb"""[ \t]*(?:[;:<"\\]|/\*)|[ \t]+[\w$\x80-\xff]+[ \t]*(?:[;:.\[\\]|/\*)"""
_SPLICED_WORD = rb"\\(?<=[impordul]\\)[ \t]*\n[mportdule\\]"

_NAME = rb"[A-Za-z_$\x80-\xff][\w$\x80-\xff]*"
_DOTTED = _NAME + rb"(?:[ ]*\.[ ]*" + _NAME + rb")*"
_LINE = rb"""
    \n[ ]* (?P<export>export[ ]+)? (?P<word>import|module) (?![\w$\x80-\xff]) [ ]*
    (?: (?P<header><[^>\n]+>|"[^"\n]+") | (?P<name>%s)? [ ]* (?::[ ]*(?P<partition>%s))? )
    [ ]* (?:\[\[[^\n;]*\]\][ ]*)? ;
""" % (_DOTTED, _DOTTED)
_TYPE_NAMED_IMPORT = rb"(?:\b(?:struct|class|union|enum|using)\s+|\btypedef\b[^;{]*|\}[ ]*)\bimport\s*[;{=:]"


class ModuleLine(NamedTuple):
    kind: str
    operand: str  # `a`, `a:part`, `:part`, or a header as written
    position: int  # in `Source.text`


def may_have_module_lines(data: bytes) -> bool:
    """A cheap search, which spares nearly every other source the lexing of all its text."""
    # Searching for one byte is many times as fast as for a word, and the largest files are tables with no semicolon.
    end = data.rfind(b";") + 1
    if _has_word(data, b"import", end):
        return True
    # A module is declared before any other code.
    start = data[: _first_closing_brace(data, end)]
    if _has_word(start, b"module", len(start)):
        return True
    if b"\\" in start and re.search(_SPLICED_WORD, start):
        return may_have_module_lines(SPLICE.sub(b"", start).replace(b"\\", b""))
    return False


def _first_closing_brace(data: bytes, end: int) -> int:
    """At the start of a line. It is `end` if there is none, or if it may be in a comment or a macro."""
    brace = data.find(b"\n}", 0, end)
    if brace < 1 or data.endswith(b"\\", 0, brace) or data.rfind(b"/*", 0, brace) > data.rfind(b"*/", 0, brace):
        return end
    return brace


def _has_word(data: bytes, word: bytes, end: int) -> bool:
    start = data.find(word, 0, end)
    while start >= 0:
        if re.compile(_AFTER_WORD).match(data, start + len(word)) and _may_start_line(data, start):
            return True
        start = data.find(word, start + 1, end)
    return False


def _may_start_line(data: bytes, position: int) -> bool:
    nearby = data[max(position - 200, 0) : position]
    before = nearby.rpartition(b"\n")[2].strip()
    return not before or before.endswith((b"*/", b"export"))


def module_lines(source: Source) -> list[ModuleLine]:
    code = code_of(source.text)
    lines = []
    is_module_unit = False
    has_type_named_import = re.search(_TYPE_NAMED_IMPORT, code) is not None
    for match, follows_code in _outside_braces(code):
        if match["word"] == b"module":
            # Only directives may come before a module's first line, and no include may.
            is_first = not follows_code and not _has_plain_include(source.text, match.start())
            is_module_unit = is_module_unit or bool(match["export"]) or is_first
            if is_module_unit and match["name"]:
                kind = DECLARATION if match["export"] or match["partition"] else IMPLEMENTATION
                lines.append(ModuleLine(kind, _module_name(match), match.start("word")))
        elif match["header"]:
            header = source.text[match.start("header") : match.end("header")]
            lines.append(ModuleLine(HEADER_IMPORT, to_nfc(header.decode()), match.start("word")))
        elif _module_name(match) and (is_module_unit or not has_type_named_import):
            lines.append(ModuleLine(IMPORT, _module_name(match), match.start("word")))
    return lines


def _outside_braces(code: bytes) -> Iterator[tuple[re.Match[bytes], bool]]:
    """The lines that look right, each with whether other code comes before it."""
    depth = 0
    position = 0
    follows_code = False
    for match in re.finditer(_LINE, code, re.VERBOSE):
        between = code[position : match.start()]
        position = match.end()
        depth += between.count(b"{") - between.count(b"}")
        follows_code = follows_code or bool(between.strip())
        if depth <= 0 or match["export"]:
            yield match, follows_code


def _has_plain_include(text: bytes, end: int) -> bool:
    """Before `end`, and before any #if."""
    first = re.search(rb"\n[ \t]*#[ \t]*(if|include)", text[:end])
    return first is not None and first[1] == b"include"


def _module_name(match: re.Match[bytes]) -> str:
    name = match["name"] or b""
    if match["partition"]:
        name += b":" + match["partition"]
    return to_nfc(name.replace(b" ", b"").decode())
