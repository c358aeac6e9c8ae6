"""The lines of a source that declare or import a C++20 module.

`module` and `import` are no keywords, so `import x;` can also declare a variable. The rest of the file shows which.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from incguard.cpp.lexer import Source, text_of

# The kinds of line.
DECLARATION = "declaration"  # of an interface or a partition, which others can import
IMPLEMENTATION = "implementation"  # `module a;`, which imports a
IMPORT = "import"
HEADER_IMPORT = "header-import"

_NAME = rb"[A-Za-z_$\x80-\xff][\w$\x80-\xff]*"
_DOTTED = _NAME + rb"(?:[ ]*\.[ ]*" + _NAME + rb")*"
_LINE = rb"""
    \n[ ]* (?P<export>export[ ]+)? (?P<word>import|module) (?![\w$\x80-\xff]) [ ]*
    (?: (?P<header><[^>\n]+>|"[^"\n]+") | (?P<name>%s)? [ ]* (?::[ ]*(?P<partition>%s))? )
    [ ]* (?:\[\[[^\n;]*\]\][ ]*)? ;
""" % (_DOTTED, _DOTTED)
_CONDITIONAL = rb"\n *(?:#|%:) *(if|el|endif)"
_TYPE_NAMED_IMPORT = rb"(?:\b(?:struct|class|union|enum|using)\s+|\btypedef\b[^;{]*|\}[ ]*)\bimport\s*[;{=:]"


class ModuleLine(NamedTuple):
    kind: str
    operand: str  # `a`, `a:part`, `:part`, or a header as written
    line: int


def module_lines(source: Source) -> list[ModuleLine]:
    if not re.search(rb"\n *(?:export|import|module)\b", source.blanked):
        return []
    code = source.code
    lines = []
    is_module_unit = False
    has_type_named_import = re.search(_TYPE_NAMED_IMPORT, code) is not None
    for match, follows_code in _outside_braces(source):
        line = source.line_at(match.start("word"))
        if match["word"] == b"module":
            # Only directives may come before a module's first line, and no include may.
            is_first = not follows_code and not _has_plain_include(source.text, match.start())
            is_module_unit = is_module_unit or bool(match["export"]) or is_first
            if is_module_unit and match["name"]:
                kind = DECLARATION if match["export"] or match["partition"] else IMPLEMENTATION
                lines.append(ModuleLine(kind, _module_name(match), line))
        elif match["header"]:
            header = source.text[match.start("header") : match.end("header")]
            lines.append(ModuleLine(HEADER_IMPORT, text_of(header), line))
        elif _module_name(match) and (is_module_unit or not has_type_named_import):
            lines.append(ModuleLine(IMPORT, _module_name(match), line))
    return lines


def _outside_braces(source: Source) -> Iterator[tuple[re.Match[bytes], bool]]:
    """The lines that look right, each with whether other code comes before it in every build.

    Only one branch of an #if is compiled, if any is, so the one that leaves the fewest braces open counts.
    """
    code = source.code
    conditionals = re.finditer(_CONDITIONAL, source.blanked)
    depth = 0
    groups: list[list[int]] = []  # for each open #if, the depth before it, and that after each branch so far
    position = 0
    follows_code = False
    for match in sorted([*re.finditer(_LINE, code, re.VERBOSE), *conditionals], key=re.Match.start):
        between = code[position : match.start()]
        position = match.end()
        depth = max(depth + between.count(b"{") - between.count(b"}"), 0)
        follows_code = follows_code or (not groups and bool(between.strip()))
        if "word" in match.re.groupindex:
            if depth == 0 or match["export"]:
                yield match, follows_code
        elif match[1] == b"if":
            groups.append([depth])
        elif groups and match[1] == b"el":
            groups[-1].append(depth)
            depth = groups[-1][0]
        elif groups:
            depth = min(depth, *groups.pop())


def _has_plain_include(text: bytes, end: int) -> bool:
    """Before `end`, and before any #if."""
    first = re.search(rb"\n[ \t]*#[ \t]*(if|include)", text[:end])
    return first is not None and first[1] == b"include"


def _module_name(match: re.Match[bytes]) -> str:
    name = match["name"] or b""
    if match["partition"]:
        name += b":" + match["partition"]
    return text_of(name.replace(b" ", b""))
