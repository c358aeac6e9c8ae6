"""The names that one file declares and mentions, by tree-sitter's C++ grammar. It knows no scopes and no other file."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import tree_sitter_cpp
from tree_sitter import Language, Node, Parser, Query, QueryCursor

from incguard.cpp.lexer import Source
from incguard.fs.text import source_in_utf_8
from incguard.names.declarations import Declarations
from incguard.names.facts import Facts, packed
from incguard.names.macros import Macros
from incguard.names.pointers import Pointers, carriers
from incguard.names.standard import may_be_standard
from incguard.names.syntax import KEYWORDS, above, below, declared_name, text_of
from incguard.names.unmasking import Directive, Unmasked, unmask

# A larger file is generated, and would take seconds.
_MAX_BYTES = 1 << 20

_SCOPES = ("translation_unit", "declaration_list", "namespace_definition", "linkage_specification")
_LISTS = (
    "parameter_list",
    "template_parameter_list",
    "template_argument_list",
    "argument_list",
    "initializer_list",
    "decltype",
    "noexcept",
)
_HARD_TO_PARSE = r"[A-Z]{2}|\w<|\btemplate\b"
_NO_CPP = r"[@`]|<{7}"
# In C these are macros of standard headers.
_KEYWORDS_ONLY_IN_CPP = frozenset(["bool", "true", "false", "static_assert", "wchar_t"])
_BUILT_IN = frozenset(["__cplusplus", "deprecated", "fallthrough", "maybe_unused", "nodiscard"])
# These need a standard header, though they name nothing in it.
_NEEDS_STANDARD_NAME = {
    "std::new": r"\bnew\s*\(.*\)\s*[A-Za-z_:]|\boperator\s+(new|delete)\b",
    "std::initializer_list": r"\bfor\s*\([^;{]*:\s*\{",
    "std::chrono": r"(?<![\w.])\d[\d.']*(ns|us|ms|s|min|h)\b",
    "std::string_view": r'"" *sv\b',
    "std::type_info": r"\btypeid\s*\(",
    "std::strong_ordering": r"<=>",
    "std::coroutine_traits": r"\bco_(await|return|yield)\b",
}
# Registrations, by a macro, a base class, a static member or an attribute.
_RUNS_AT_THE_START = (
    r"REGIST[A-Z_]*\(|: *(public )?[\w:]*Regist\w*<|(static inline|inline static) (?!constexpr)[^;(){}]*=[^;]*\("
    r"|__attribute__ *\(\([^;]*\b(constructor|used|section)\b"
)
_PLAINLY_CPP = r"\w::\w|\bnamespace \w+\s*\{|\bpublic:|\btemplate ?<"
_FILLED_IN = r"(?:define|typedef\b[^;\n@$]*(?=[@$]))\s*(\w*)\s*(?:@\w+@|\$\{\w+\})[ *]*(\w*)"

_MENTION = re.compile(
    r"(?<![\w$])(?:std\s*::\s*(?:(?:ranges|pmr)::)?(?P<standard>\w+)(?:::\w+)*|(?P<name>[A-Za-z_]\w*))"
    r"|(?:(?<!\.)\.|->(?! )|(?<=\S)>::)\s*(?:template\s+)?(?P<member>[A-Za-z_]\w*)"
)
_SHIFTED_NUMBER = r"(?:[=(,]|\breturn) *\d\w* *<<"
_MAY_SHIFT = re.compile(
    r"<<|\s>>\s+[\w*]|\w>>\w|(CHECK|EXPECT|ASSERT|REQUIRE)_(EQ|NE|[LG][TE])|lexical_cast|stream_iterator"
)

_INNER_NAMES = """
(parameter_declaration declarator: (_) @declarator)
(optional_parameter_declaration declarator: (_) @declarator)
(variadic_parameter_declaration declarator: (_) @declarator)
(compound_statement (declaration declarator: (_) @declarator))
(compound_statement (type_definition declarator: (_) @declarator))
(case_statement (declaration declarator: (_) @declarator))
(for_statement initializer: (declaration declarator: (_) @declarator))
(for_range_loop declarator: (_) @declarator)
(condition_clause (declaration declarator: (_) @declarator))
(structured_binding_declarator (identifier) @declarator)
(type_parameter_declaration (type_identifier) @declarator)
(optional_type_parameter_declaration name: (type_identifier) @declarator)
(variadic_type_parameter_declaration (type_identifier) @declarator)
(statement_identifier) @declarator
(type_identifier) @type
(call_expression function: (identifier) @called)
(initializer_list (identifier) @passed)
(initializer_pair value: (identifier) @passed)
(assignment_expression right: (identifier) @passed)
(argument_list (identifier) @passed)
"""


def read_facts(data: bytes) -> tuple[Any, ...]:
    """A `Facts`, packed for the cache. Empty for a file that is too large."""
    if len(data) > _MAX_BYTES:
        return ()
    source = Source(source_in_utf_8(data))
    unmasked = unmask(source)
    parser, query = _grammar()
    root = parser.parse(unmasked.plain.encode("ascii", errors="replace")).root_node

    declarations = Declarations()
    declarations.read_file(root)
    macros = Macros(unmasked.directives)
    all_code = "\n".join([unmasked.code, *macros.texts])
    mentions, members_used = _mentions(all_code)
    captures = QueryCursor(query).captures(root)
    inner, doubtful = _shadowing(captures, unmasked.code, declarations)
    errors = _Errors(root)
    parses = source.fault is None and not errors.are_grave
    expanded = _declaring_macros(root, unmasked)
    tagged = set(re.findall(r"\b(?:struct|union|class) +(\w+)", unmasked.code))
    has_effects = macros.has_effects or (parses and declarations.has_effects)
    # As in `#define free_all my_free_all`, before `void free_all();`.
    renamed = {word for name in declarations.names for word in macros.words.get(name, ()) if name in word}
    pointers = Pointers(root, unmasked.code, macros.texts)
    return packed(
        Facts(
            parses=parses,
            names=declarations.names | macros.names | renamed,
            macros=macros.names,
            types=declarations.types,
            forward=declarations.forward - declarations.types,
            incomplete=(tagged | pointers.only_pointed_to) - declarations.types,
            classes=declarations.classes,
            derived=declarations.derived,
            members=declarations.members | errors.member_words,
            unsure=declarations.nested | declarations.subjects | macros.undefined | (errors.words - KEYWORDS),
            hidden=_mentions("\n".join(macros.texts if expanded else []))[0] if parses else mentions,
            pasted={word for each in expanded for word in re.findall(r"[A-Za-z_]\w*", each)} - KEYWORDS,
            namespaces=declarations.namespaces,
            mentions=mentions - inner - declarations.namespaces - macros.guard,
            shadowed=mentions & doubtful,
            qualifiers=_qualifiers(all_code),
            carriers=carriers(unmasked.code, set(map(text_of, captures.get("type", ()))), declarations, macros.words),
            filled_in=set(map("".join, re.findall(_FILLED_IN, source.blanked.decode("latin-1")))),
            defaults=macros.defaults,
            pointed_to=pointers.pointed_to,
            called=mentions & {*re.findall(r"(\w+)\s*\(", all_code), *tagged},
            tested=mentions & macros.tested,
            members_used=members_used,
            pastes=macros.pastes,
            only_pointed_to=pointers.only_pointed_to,
            handed_on=pointers.handed_on,
            has_effects=has_effects or re.search(_RUNS_AT_THE_START, unmasked.code) is not None,
            sets_up=macros.sets_up,
            is_read_once=macros.is_read_once,
            usings=declarations.usings,
            has_stream_operator=declarations.has_stream_operator,
            has_templates="template" in unmasked.code,
            has_nameless=bool(declarations.foreign) or "operator" in errors.words,
            switches=macros.switches,
            shifts=_MAY_SHIFT.search(re.sub(_SHIFTED_NUMBER, "", all_code)) is not None,
            fixed_lines=_fixed_lines(root, source, unmasked.directives),
        )
    )


@cache
def _grammar() -> tuple[Parser, Query]:
    language = Language(tree_sitter_cpp.language())
    return Parser(language), Query(language, _INNER_NAMES)


class _Errors:
    """The grammar knows no macros, and lacks some forms of templates. It is forgiven where little is lost by that."""

    def __init__(self, root: Node) -> None:
        self.are_grave = False
        self.words: set[str] = set()  # of the declarations that it could not make out
        self.member_words: set[str] = set()
        pending = [root]
        while pending:
            node = pending.pop()
            if node.has_error and not self._forgive(node):
                self.are_grave = self.are_grave or node.is_error or node.is_missing
                pending += node.children

    def _forgive(self, node: Node) -> bool:
        text = text_of(node)
        is_closed = not (node.children and node.children[-1].is_missing) and text.count("{") == text.count("}")
        if not is_closed or text.count("(") != text.count(")") or re.search(_NO_CPP, text):
            return False
        if node.type in _LISTS:
            return True
        if node.type == "compound_statement":
            return re.search(_HARD_TO_PARSE + r"|\(", text) is not None
        if node.type == "field_declaration_list" and re.search(_HARD_TO_PARSE, text):
            self.member_words.update(re.findall(r"(\w+)\s*[(;=\[]", text))
            return True
        is_declaration = node.parent is not None and node.parent.type in _SCOPES and node.type not in _SCOPES
        has_error_outside = any(child.is_error or child.is_missing for child in below(node, _is_not_body))
        if is_declaration and (has_error_outside or node.is_error) and _is_one_hard_declaration(text):
            self.words.update(re.findall(r"[A-Za-z_]\w*", text.partition("{")[0]))
            return True
        return False


def _is_not_body(node: Node) -> bool:
    return node.has_error and node.type not in (*_LISTS, "compound_statement", "field_declaration_list")


def _is_one_hard_declaration(text: str) -> bool:
    head = text.partition("{")[0]
    return head.count(";") <= 1 and "namespace" not in head and re.search(_HARD_TO_PARSE, head) is not None


def _mentions(code: str) -> tuple[set[str], set[str]]:
    """The names, with `std::` before the standard library's; and apart, those after a `.` or `->`."""
    found = set(_MENTION.findall(code))
    names = {f"std::{standard}" if standard else name for standard, name, member in found if not member}
    members = {member for _, _, member in found if member}
    names = {name for name in names - _BUILT_IN if name.strip("_")}
    names.update(re.findall(r"(?:\bauto \w+|\])\([^;{}]*\)(?: const)? ?->(\w+)", code))
    names.update(name for name, pattern in _NEEDS_STANDARD_NAME.items() if re.search(pattern, code))
    if not re.search(_PLAINLY_CPP, code):
        return names - (KEYWORDS - _KEYWORDS_ONLY_IN_CPP), members
    return names - KEYWORDS, members


def _qualifiers(code: str) -> dict[str, str]:
    qualifiers = defaultdict(set)
    for qualifier, name in re.findall(r"\b(\w+)::(?=(\w+))", code):
        qualifiers[name].add(qualifier)
    alone = set(re.findall(r"(?<!\w::)\b\w+", code)) if qualifiers else set()
    return {name: " ".join(sorted(each)) for name, each in qualifiers.items() if name not in alone and each != {"std"}}


def _shadowing(captures: Mapping[str, list[Node]], code: str, declarations: Declarations) -> tuple[set[str], set[str]]:
    """The names of its parameters, variables and members; and those of them that may mean another file's name too.

    A name by which it plainly means something else is in neither.
    """
    declared = list(map(declared_name, captures.get("declarator", ())))
    variables = {text_of(node) for node in declared if node.type != "type_identifier"}
    own_types = {text_of(node) for node in declared if node.type == "type_identifier"} | declarations.member_types
    called = set(map(text_of, captures.get("called", ())))
    passed = set(map(text_of, captures.get("passed", ())))
    # As in `struct timer *timer`, in `time(NULL)` beside a variable `time`, and in `::close(file)`.
    others = set(map(text_of, captures.get("type", ()))) - own_types
    others.update(filter(may_be_standard, (variables & called) - declarations.members))
    others.update(re.findall(r"(?<![\w>])::(\w+)", code))
    inner = (variables | own_types | declarations.members) - others - declarations.names
    # The standard library has many everyday words, so one is in doubt only as in `free(a)` beside a member `free`.
    used = called | (passed - variables)
    return inner, {name for name in inner if name in used or not may_be_standard(name)}


def _declaring_macros(root: Node, unmasked: Unmasked) -> list[str]:
    """Those that stand where the file's own declarations do."""
    names = []
    for name, position in unmasked.expansions:
        around = {node.type for node in above(root.descendant_for_byte_range(position, position))}
        if around.isdisjoint(("compound_statement", "field_declaration_list", "initializer_list")):
            names.append(name)
    return names


def _fixed_lines(root: Node, source: Source, directives: Sequence[Directive]) -> list[int]:
    """Of the includes that are there for another reason than a name: those within a declaration, or with a pragma."""
    lines = []
    for keyword, _, start, end in directives:
        if keyword not in ("include", "import", "include_next"):
            continue
        around = {node.type for node in above(root.descendant_for_byte_range(start + 1, start + 1))}
        is_nested = not around <= {"translation_unit", "linkage_specification", "declaration_list"}
        last_range = re.findall(rb"IWYU pragma: (begin|end)_", source.text[:start])[-1:]
        has_pragma = b"IWYU pragma:" in source.text[start:end] or last_range == [b"begin"]
        if is_nested or has_pragma or keyword == "include_next":
            lines.append(source.line_at(start + 1))
    return lines
