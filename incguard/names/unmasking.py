"""Makes a source fit for a grammar that knows no macros: with no directives, and no macros among its declarations."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from incguard.cpp.lexer import Source

_DIRECTIVE = re.compile(r"\n *# *(\w*) *(.*)")
_LITERAL = re.compile(r'(?:\b(?:u8|[uUL])?R)?"_*"')

# By convention, a macro is in capitals or is reserved.
_MACRO = r"(?:[A-Z][A-Z0-9]*_[A-Z0-9_]*|[A-Z][A-Z0-9]{2,}|__\w+|_[A-Z]\w*)\b"
_ARGUMENTS = r"\((?:[^()]|\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\))*\)"
_MACRO_USE = re.compile(rf"(?<![\w.:])(?!NULL\b)(?P<name>{_MACRO})(?P<arguments> *{_ARGUMENTS})?")
# It fails on these in some places, and they declare nothing.
_NOT_IN_GRAMMAR = re.compile(
    r"=\s*delete(?=\s*;)|\[\[[^\[\]]*\]\]|\b\w[\w:]*::(?=\s*\*)|(?<=\*)\s*const\b|(?<=->)\*"
    r"|\b(\w+_(nonnull|nullable|nullability_\w+)|_N(onnull|ullable)|restrict)\b(?!\s*\()"
    r"|(?<=[a-z] )(slots|Q_SLOTS)(?= *:)|\b(emit|Q_EMIT)(?= \w)"
    rf"|\b_*asm_*\s+_*(volatile|goto)_*\s*{_ARGUMENTS}"
    rf"|(?<=\w\*) +(?!{_MACRO}|const\b)\w+(?= +(?!{_MACRO})[A-Za-z_])"  # an annotation between a * and a name
)
# As in `vector_of(int) numbers;`, where the macro is not in capitals.
_MACRO_AS_TYPE = re.compile(
    r"(?m)^( *(?:typedef |static )?)(?!(?:if|for|while|switch|return|decltype|typeof)\b)([a-z]\w{2,}\([\w *,]*\))"
    r"(?= +\**(?!const|override|noexcept|final)[a-z_]\w* *[;=,])"
)
_QUALIFIERS = """case class const constexpr else enum explicit extern friend goto inline mutable namespace new operator
register return sizeof static struct throw typedef typename union using virtual volatile"""
_TYPES = "auto bool char double float int long short signed unsigned void"
_DECLARATION_STARTS = f"""{_TYPES} class constexpr enum explicit extern friend inline namespace private protected public
static static_assert struct template typedef typename union using virtual"""
_IS_QUALIFIER = frozenset(_QUALIFIERS.split())
_IS_KEYWORD = frozenset([*_QUALIFIERS.split(), *_TYPES.split()])

# Annotations in lower case, as in `static av_cold int f()`, `int av_cold f()` and `int f() av_pure;`.
_WORD = r"[a-z]+_\w+"
_KEYWORD_FIRST = rf"(?:{'|'.join(_TYPES.split())}|static|inline|extern|typedef|struct|enum)\b"
_TYPE_FIRST = rf"(?:const )?(?!const\b|{_MACRO})\w+[ *]+[a-z]\w*\s*[(;=\[]"
_ANNOTATION = r"[a-z]+_\w*(?:attr|printf|pure|const|unused|noreturn|alloc_size|nonnull|deprecated)\w*(?:\([\d, ]*\))?"
_EXTRA_WORD = re.compile(
    rf"(?<![\w.>:])(?!\w+_t\b|thread_local){_WORD}(?=\s+(?:{_WORD}\s+){{0,3}}(?:{_KEYWORD_FIRST}|{_TYPE_FIRST}))"
    rf"|(?:(?<=\bint )|(?<=\bvoid )|(?<=_t )){_WORD}(?= +[a-z]\w*\()"
    rf"|(?<=\))(?:\s+{_ANNOTATION})+(?=;)"
    rf"|(?<=\n){_WORD}\([\d, ]*\)(?= +{_KEYWORD_FIRST})|(?<=\}} ){_WORD}(?= \w+;)"
)

# What may follow a macro.
_TYPE = r"(?:::)?[A-Za-z_][\w:]*\b(?:\s*<[^;{}]{0,200}>[\w:]*\b|\s*<[^;{}]{0,200}>)?"
_A_DECLARATION = re.compile(
    rf"\s*(?:(?:{'|'.join(_DECLARATION_STARTS.split())})\b|~\w+\(\)|\[\["
    rf"|(?:const\s+)?(?!const\b){_TYPE}(?:[\s*&]|\bconst\b)+(?!const\b)(?!{_MACRO} *[;=])[A-Za-z_])"
)
_A_CLASS_NAME = re.compile(rf"(?:\s*{_MACRO}(?: *{_ARGUMENTS})?)*\s+(?!final\b)\w[\w:]*\s*(?:final\b|[:{{<])")
_A_NAME = re.compile(r"\s*(?!const\b)[A-Za-z_]")
_A_POINTER_NAME = re.compile(r"\s*\*\s*\w+\s*\)\s*\(")
_THE_END = re.compile(rf"\s*(?:[;{{=,):]|->|(?:override|const|final)\b|{_MACRO})")
# As in `struct A FINAL : B` and `using A DEPRECATED = B`, by the keyword.
_AFTER_NAME = {"class": re.compile(r"\s*[:{]"), "struct": re.compile(r"\s*[:{]"), "using": re.compile(r"\s*=")}
_ENUM_START = re.compile(r"\benum\b[^;{}()]*\{\s*$")
_SOME_FUNCTION = "int _()"

# These declare nothing.
_ALWAYS_HIDDEN = re.compile(r"__(attribute|declspec|pragma|extension|restrict|asm|cdecl|stdcall)\w*|_Pragma|_Noreturn")
_ONLY_ANNOTATES = re.compile(r"DEPRECAT|WARN|DIAG|PRAGMA|ATTR|ASSERT|NAMESPACE|ALIGN|PRINTF|NONNULL|SUPPRESS|LINT")


class Directive(NamedTuple):
    keyword: str
    text: str
    start: int
    end: int


class Unmasked(NamedTuple):
    """Positions are the same in both texts, and in the `Source`."""

    code: str  # with no comments, directives or contents of literals
    plain: str  # also without the macros and branches that would not parse
    directives: list[Directive]
    expansions: list[tuple[str, int]]  # the hidden macros that may declare something, with their positions


def unmask(source: Source) -> Unmasked:
    text = source.blanked.decode("latin-1")
    directives = [Directive(match[1], match[2].strip(), *match.span()) for match in _DIRECTIVE.finditer(text)]
    code = _blanked(text, [(each.start + 1, each.end) for each in directives])
    code = _LITERAL.sub(lambda literal: '""'.ljust(len(literal[0])), code)
    unparsed = [match.span() for pattern in (_NOT_IN_GRAMMAR, _EXTRA_WORD) for match in pattern.finditer(code)]
    plain = _blanked(code, [*unparsed, *_spare_branches(code, directives)])
    plain = re.sub(r"(?m)^ *(signals|Q_SIGNALS)(?= *:\s)", lambda label: "public".ljust(len(label[0])), plain)
    plain = _MACRO_AS_TYPE.sub(lambda use: use[1] + "int".ljust(len(use[2])), plain)
    plain, expansions = _without_macros(plain)
    return Unmasked(code, plain, directives, expansions)


def _blanked(text: str, spans: Sequence[tuple[int, int]]) -> str:
    pieces = []
    position = 0
    for start, end in sorted(spans):
        start = max(start, position)
        if end > start:
            pieces += [text[position:start], " " * (end - start)]
            position = end
    return "".join([*pieces, text[position:]])


def _spare_branches(code: str, directives: Sequence[Directive]) -> list[tuple[int, int]]:
    """Those of `#if 0`, and all but the first where each holds only a part of a declaration or a statement."""
    spare = []
    groups: list[list[Directive]] = []
    for directive in directives:
        if directive.keyword.startswith("if"):
            groups.append([directive])
        elif groups and directive.keyword.startswith("el"):
            groups[-1].append(directive)
        elif groups and directive.keyword == "endif":
            group = [*groups.pop(), directive]
            branches = [(first.end, second.start) for first, second in pairwise(group)]
            if group[0].text == "0":
                spare.append(branches.pop(0))
            if len(branches) > 1 and not all(_is_whole(code[start:end]) for start, end in branches):
                spare += branches[1:]
    return spare


def _is_whole(code: str) -> bool:
    is_balanced = code.count("{") == code.count("}") and code.count("(") == code.count(")")
    return is_balanced and code.rstrip()[-1:] in ";},"


def _without_macros(code: str) -> tuple[str, list[tuple[str, int]]]:
    pieces = []
    expansions = []
    before = ";"  # the end of what has been kept
    position = 0
    while use := _MACRO_USE.search(code, position):
        between = code[position : use.start()]
        before = " ".join([before, *between.rstrip()[-200:].split()])[-80:]
        stand_in = _stand_in(use, before, code)
        if stand_in is None:
            kept, position = use["name"], use.end("name")
        else:
            kept, position = stand_in.ljust(len(use[0])), use.end()
            if _may_declare(use, before, code):
                expansions.append((use[0], use.start()))
        pieces += [between, kept]
        before = f"{before} {kept}".rstrip()
    return "".join([*pieces, code[position:]]), expansions


def _last_tokens(before: str) -> tuple[str, str]:
    *_, earlier, last = ["", *re.findall(r"\w+|::|\S", before)]
    return earlier, last


def _stand_in(use: re.Match[str], before: str, code: str) -> str | None:
    """What the grammar gets in the macro's place. None if it can take the macro for a name."""
    earlier, last = _last_tokens(before)
    end = use.end()
    if _ALWAYS_HIDDEN.fullmatch(use["name"]):
        return ""
    if re.fullmatch(r"\(\w+\)", use["arguments"] or "") and code.startswith("(", end):
        # As in `typedef int CALLBACK(on_read)(void)`.
        return use["arguments"][1:-1].rjust(len(use[0]) - 1)
    if last in ("class", "struct", "union", "enum"):
        is_declared_forward = last == "class" and re.match(r"\s+\w+\s*;", code[end : end + 100])
        return "" if is_declared_forward or _A_CLASS_NAME.match(code, end) else None
    if earlier in _AFTER_NAME and last.isidentifier() and _AFTER_NAME[earlier].match(code, end):
        return ""
    if last == "explicit" and _A_NAME.match(code, end):
        return ""
    if _A_DECLARATION.match(code, end):
        return "inline" if _is_inline(use) else ""
    is_after_type = last in "*&" or (last.isidentifier() and last not in _IS_QUALIFIER)
    if (is_after_type and _A_NAME.match(code, end)) or (last == "(" and _A_POINTER_NAME.match(code, end)):
        return ""
    if last == ")" and re.match(r"\s*\)", code[end : end + 100]):
        # It is what a cast converts.
        return None
    is_after_enumerator = earlier in ",{" and last.isidentifier() and last not in _IS_KEYWORD and use["arguments"]
    if (is_after_enumerator or _ends_declarator(earlier, last)) and _THE_END.match(code, end):
        return ""
    return _stand_in_at_start(use, before, code)


def _is_inline(use: re.Match[str]) -> bool:
    return re.search(r"(?i)(?<!NO)(?<!NO_)INLINE|STATIC", use["name"]) is not None


def _ends_declarator(earlier: str, last: str) -> bool:
    if last in (")", "]", "override", "noexcept", "final") or (earlier, last) == (")", "const"):
        return True
    is_after_type = earlier in ("*", "&", ">") or (earlier.isidentifier() and earlier not in _IS_QUALIFIER)
    return is_after_type and last.isidentifier() and last not in _IS_KEYWORD


def _stand_in_at_start(use: re.Match[str], before: str, code: str) -> str | None:
    """For one that may be a whole declaration, or its type."""
    _, last = _last_tokens(before)
    following = code[use.end() : use.end() + 200]
    if use["arguments"] and re.match(r" *[A-Za-z_]", following):
        return "inline _" if _is_inline(use) else "int"
    if last == "," or _ENUM_START.search(before):
        # It is an enumerator, unless the next one follows with no comma.
        return "" if re.match(r"\s*\w", following) or (use["arguments"] and re.match(r"\s*\}", following)) else None
    if last in ("extern", "static") and use["arguments"] and following.startswith(";"):
        return "int"
    if last not in ";{}:":
        return None
    if use["arguments"] and re.match(r"\s*\{", following) and len(use[0]) >= len(_SOME_FUNCTION):
        return _SOME_FUNCTION
    if re.match(r"\s*\{", following) and re.search("TRY|CATCH", use["name"]):
        return ""
    is_alone_on_line = re.match(r" *(\n|$)", following) and not re.match(r"\s*[-+*/|&=,.<>?:({]", following)
    if use["arguments"]:
        return "" if is_alone_on_line or re.match(r"\s*;", following) else None
    is_type = re.match(r"\s*[*&]*\s*[\w:]+\s*[(;=]", following) and not re.match(rf"\s*{_MACRO}", following)
    return "" if is_alone_on_line and not is_type else None


def _may_declare(use: re.Match[str], before: str, code: str) -> bool:
    if _last_tokens(before)[1] not in (*";{},", "extern", "static") or not (
        use["arguments"] or _ENUM_START.search(before)
    ):
        return False
    if _ALWAYS_HIDDEN.fullmatch(use["name"]) or _ONLY_ANNOTATES.search(use["name"].upper()):
        return False
    return re.match(r" *([;}]|\n|$)", code[use.end() : use.end() + 200]) is not None
