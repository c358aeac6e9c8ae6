"""The names that one file declares and mentions, by tree-sitter's C++ grammar. It knows no scopes and no other file."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import tree_sitter_cpp
from tree_sitter import Language, Node, Parser, Query, QueryCursor

from incguard.cpp.lexer import Source
from incguard.fs.text import source_in_utf_8
from incguard.names.facts import Facts, packed
from incguard.names.unmasking import Directive, Unmasked, unmask

# A larger file is generated, and would take seconds.
_MAX_BYTES = 1 << 20

_CLASSES = ("class_specifier", "struct_specifier", "union_specifier")
_POINTERS = ("pointer_declarator", "abstract_pointer_declarator")
_REFERENCES = ("reference_declarator", "abstract_reference_declarator")
# Where a pointer is only handed on or compared.
_HANDS_ON = ("argument_list", "return_statement", "init_declarator", "condition_clause", "unary_expression")
# Libraries and the language call these, though the file that needs them does not name them.
_CALLED_UNSEEN = frozenset(
    """AbslHashValue AbslStringify AbslParseFlag AbslUnparseFlag PrintTo begin end format_as from_json get hash_value
    intrusive_ptr_add_ref intrusive_ptr_release make_error_code qHash serialize swap tag_invoke to_json""".split()  # noqa: SIM905
)
_KEYWORDS = frozenset(
    """alignas alignof and asm auto bool break case catch char char8_t char16_t char32_t class co_await co_return
    co_yield concept const const_cast consteval constexpr constinit continue decltype default defined delete do double
    dynamic_cast else enum explicit export extern false final float for friend goto if inline int long mutable namespace
    new noexcept not nullptr operator or override private protected public register reinterpret_cast requires restrict
    return short signed sizeof static static_assert static_cast std struct switch template this thread_local throw true
    try typedef typeid typename union unsigned using virtual void volatile wchar_t while xor""".split()  # noqa: SIM905
)
# In C these are macros of standard headers.
_KEYWORDS_ONLY_IN_CPP = frozenset(["bool", "true", "false", "static_assert", "wchar_t"])
_PLAINLY_CPP = r"\w::\w|\bnamespace \w+\s*\{|\bpublic:|\btemplate ?<"

_MENTION = re.compile(
    r"(?<![\w$])(?:std\s*::\s*(?:(?:ranges|pmr)::)?(?P<standard>\w+)(?:::\w+)*|(?P<name>[A-Za-z_]\w*))"
    r"|(?:(?<!\.)\.|->(?! ))\s*(?:template\s+)?(?P<member>[A-Za-z_]\w*)"
)
_MACRO_DEFINITION = re.compile(r"(?s)(?P<name>\w+)(?:\((?P<parameters>[^)]*)\))?\s*(?P<body>.*)")
# A macro with such a name and the value 1 is likely to be for a library's headers to test.
_SWITCH = re.compile(r"(^|_)(USE|ENABLE|DISABLE|NO|STATIC|IMPLEMENTATION)(_|$)|NOMINMAX|UNICODE|LEAN_AND_MEAN")
_MAY_SHIFT = re.compile(
    r"<<|\s>>\s+[\w*]|\w>>\w|(CHECK|EXPECT|ASSERT|REQUIRE)_(EQ|NE|[LG][TE])|lexical_cast|stream_iterator"
)
_LASTING_PRAGMA = re.compile(r"\b(pack|comment|warning|diagnostic|weak|visibility|poison|detect_mismatch)\b")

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
"""


def read_facts(data: bytes) -> tuple[Any, ...]:
    """A `Facts`, packed for the cache. Empty for a file that is too large."""
    if len(data) > _MAX_BYTES:
        return ()
    source = Source(source_in_utf_8(data))
    unmasked = unmask(source)
    parser, _ = _grammar()
    root = parser.parse(unmasked.plain.encode("ascii", errors="replace")).root_node

    declarations = _Declarations()
    declarations.read_file(root)
    macros = _Macros(unmasked.directives)
    mentions, members_used = _mentions("\n".join([unmasked.code, *macros.texts]))
    inner = _shadowing(root, unmasked.code, declarations)
    parses = source.fault is None and _parses(root)
    expanded = _declaring_macros(root, unmasked)
    pointers = _Pointers(root, unmasked.code, macros.texts)
    return packed(
        Facts(
            parses=parses,
            names=declarations.names | macros.names,
            macros=macros.names,
            types=declarations.types,
            forward=declarations.forward - declarations.types,
            classes=declarations.classes,
            derived=declarations.derived,
            members=declarations.members,
            unsure=declarations.nested | declarations.subjects,
            hidden=set() if parses and not expanded else mentions,
            pasted={word for each in expanded for word in re.findall(r"[A-Za-z_]\w*", each)} - _KEYWORDS,
            namespaces=declarations.namespaces,
            mentions=mentions - inner - declarations.namespaces - macros.guard,
            shadowed=mentions & inner,
            members_used=members_used,
            only_pointed_to=pointers.only_pointed_to,
            handed_on=pointers.handed_on,
            has_effects=(parses and declarations.has_effects)
            or macros.has_effects
            or any("REGIST" in each for each in expanded),
            is_read_once=macros.is_read_once,
            usings=declarations.usings,
            has_stream_operator=declarations.has_stream_operator,
            has_nameless=bool(declarations.foreign),
            shifts=_MAY_SHIFT.search("\n".join([unmasked.code, *macros.texts])) is not None,
            fixed_lines=_fixed_lines(root, source, unmasked.directives),
        )
    )


@cache
def _grammar() -> tuple[Parser, Query]:
    language = Language(tree_sitter_cpp.language())
    return Parser(language), Query(language, _INNER_NAMES)


def _text(node: Node) -> str:
    return (node.text or b"").decode()


def _below(root: Node, is_entered: Any = lambda _: True) -> Iterator[Node]:
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        if is_entered(node):
            pending += node.children


def _above(node: Node | None) -> Iterator[Node]:
    """Itself first."""
    while node:
        yield node
        node = node.parent


def _parses(root: Node) -> bool:
    return not any(node.is_error or node.is_missing for node in _below(root, _has_error_that_matters))


def _has_error_that_matters(node: Node) -> bool:
    """The grammar lacks some forms of parameters, and knows no macros. No declaration is lost within those brackets."""
    if not node.has_error or not node.children or node.children[-1].is_missing:
        return node.has_error
    if node.type == "compound_statement":
        return re.search(r"[A-Z]{2}|[(]", _text(node)) is None
    return node.type not in (
        "parameter_list",
        "template_parameter_list",
        "template_argument_list",
        "argument_list",
        "decltype",
        "noexcept",
    )


def _mentions(code: str) -> tuple[set[str], set[str]]:
    """The names, with `std::` before the standard library's; and apart, those after a `.` or `->`."""
    found = set(_MENTION.findall(code))
    names = {f"std::{standard}" if standard else name for standard, name, member in found if not member}
    keywords = _KEYWORDS if re.search(_PLAINLY_CPP, code) else _KEYWORDS - _KEYWORDS_ONLY_IN_CPP
    return names - keywords, {member for _, _, member in found if member}


def _declared(declarator: Node) -> Node:
    """The name within."""
    while declarator.type.endswith("_declarator") and declarator.named_children:
        declarator = declarator.child_by_field_name("declarator") or declarator.named_children[-1]
    return declarator


def _shadowing(root: Node, code: str, declarations: _Declarations) -> set[str]:
    """The names of its parameters, variables and members, unless it plainly means something else by one too."""
    _, query = _grammar()
    captures = QueryCursor(query).captures(root)
    declared = list(map(_declared, captures.get("declarator", ())))
    variables = {_text(node) for node in declared if node.type != "type_identifier"}
    own_types = {_text(node) for node in declared if node.type == "type_identifier"} | declarations.member_types
    # As in `struct timer *timer`, in `time(NULL)` beside a variable `time`, and in `::close(file)`.
    others = set(map(_text, captures.get("type", ()))) - own_types
    others |= variables.intersection(map(_text, captures.get("called", ()))) - declarations.members
    others.update(re.findall(r"(?<![\w>])::(\w+)", code))
    return (variables | own_types | declarations.members) - others - declarations.names


def _declaring_macros(root: Node, unmasked: Unmasked) -> list[str]:
    """Those that stand where the file's own declarations do."""
    names = []
    for name, position in unmasked.expansions:
        around = {node.type for node in _above(root.descendant_for_byte_range(position, position))}
        if around.isdisjoint(("compound_statement", "field_declaration_list", "initializer_list")):
            names.append(name)
    return names


def _fixed_lines(root: Node, source: Source, directives: Sequence[Directive]) -> list[int]:
    """Of the includes that are there for another reason than a name: those within a declaration, or with a pragma."""
    lines = []
    for keyword, _, start, end in directives:
        if keyword not in ("include", "import", "include_next"):
            continue
        around = {node.type for node in _above(root.descendant_for_byte_range(start + 1, start + 1))}
        is_nested = not around <= {"translation_unit", "linkage_specification", "declaration_list"}
        last_range = re.findall(rb"IWYU pragma: (begin|end)_", source.text[:start])[-1:]
        has_pragma = b"IWYU pragma:" in source.text[start:end] or last_range == [b"begin"]
        if is_nested or has_pragma or keyword == "include_next":
            lines.append(source.line_at(start + 1))
    return lines


class _Macros:
    def __init__(self, directives: Sequence[Directive]) -> None:
        self.texts: list[str] = []  # the conditions and the bodies, which mention names as code does
        self.guard = _guard(directives)
        bodies: dict[str, list[str | None]] = defaultdict(list)  # None for one with parameters
        undefined = set()
        pragmas = []
        for keyword, text, _, _ in directives:
            if keyword == "define" and (macro := _MACRO_DEFINITION.match(text)):
                bodies[macro["name"]].append(macro["body"] if macro["parameters"] is None else None)
                self.texts.append(_without_parameters(macro["body"], macro["parameters"] or ""))
            elif keyword == "undef":
                undefined.add(text)
            elif keyword == "pragma":
                pragmas.append(text)
            elif keyword.startswith(("if", "el")) or text[:1] not in '"<':
                self.texts.append("" if keyword in ("error", "warning") else re.sub(r"<[\w./]+>", "", text))
        self.names = bodies.keys() - self.guard
        self.is_read_once = bool(self.guard) or "once" in pragmas
        leaves_pragma = any(map(_LASTING_PRAGMA.search, pragmas)) and not any("pop" in each for each in pragmas)
        for_itself = {word for each in directives if _is_positive_test(each) for word in re.findall(r"\w+", each.text)}
        has_switch = any(_is_switch(name, bodies[name]) for name in self.names - undefined - for_itself)
        self.has_effects = leaves_pragma or has_switch or not undefined <= self.names


def _is_positive_test(directive: Directive) -> bool:
    return directive.keyword in ("if", "ifdef", "elif") and "!" not in directive.text


def _guard(directives: Sequence[Directive]) -> set[str]:
    """Its macro, if there is one."""
    first, second, *_ = [*(each for each in directives if each.keyword != "pragma"), None, None]
    if first and second and first.keyword.startswith("if") and second.keyword == "define":
        name = second.text.partition(" ")[0]
        if name in re.findall(r"\w+", first.text) and directives[-1].keyword in ("endif", "pragma"):
            return {name}
    return set()


def _without_parameters(body: str, parameters: str) -> str:
    names = set(re.findall(r"\w+", parameters))
    return re.sub(r"\w+", lambda word: "" if word[0] in names else word[0], body) if names else body


def _is_switch(name: str, bodies: Sequence[str | None]) -> bool:
    """Whether it may be there to change what other headers declare."""
    if re.fullmatch(r"_[A-Z_][A-Z0-9_]*|NDEBUG", name) and None not in bodies:
        return True
    return set(bodies) == {""} or (set(bodies) <= {"", "0", "1"} and _SWITCH.search(name) is not None)


class _Declarations:
    """Those outside functions. The fields are as in `Facts`."""

    def __init__(self) -> None:
        self.names: set[str] = set()
        self.types: set[str] = set()
        self.forward: set[str] = set()
        self.classes: set[str] = set()
        self.derived: set[str] = set()
        self.members: set[str] = set()
        self.member_types: set[str] = set()
        self.nested: set[str] = set()  # within a struct, where C takes them for the file's
        self.namespaces: set[str] = set()
        self.usings: set[str] = set()
        self.has_stream_operator = False
        self.has_effects = False
        self._not_classes: set[str] = set()
        self._nameless: list[Node] = []  # operators, specialisations, and members that are defined apart

    @property
    def foreign(self) -> list[Node]:
        """The nameless ones about other headers' names. The rest are needed only along with a name of its own."""
        return [
            each for each in self._nameless if self.types.isdisjoint(_words(each)) and _subject(each) not in self.names
        ]

    @property
    def subjects(self) -> set[str]:
        return {name for each in self.foreign for name in (_subject(each), _last_type(each)) if name}

    def read_file(self, root: Node) -> None:
        pending = list(root.named_children)
        while pending:
            node = pending.pop()
            if node.type in ("namespace_definition", "linkage_specification"):
                name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
                self.namespaces.update(_words(name) if name else ())
                pending += [body] if body else []
            elif node.type in ("declaration_list", "ERROR"):
                pending += node.named_children
            else:
                self._read(node, is_template=False)
        self.classes -= self._not_classes

    def _read(self, node: Node, is_template: bool) -> None:
        if node.type == "template_declaration":
            self._read(node.named_children[-1], is_template=True)
        elif node.type in (*_CLASSES, "enum_specifier"):
            self._read_type(node, is_template, is_alone=True)
        elif node.type in ("alias_declaration", "concept_definition", "namespace_alias_definition"):
            self._add(node.child_by_field_name("name"), node)
        elif node.type == "using_declaration":
            self._read_using(node)
        elif node.type in ("declaration", "function_definition", "type_definition"):
            self._read_declaration(node, is_template)
        elif node.type == "template_instantiation":
            self._nameless.append(node)
        elif node.type == "expression_statement" and node.named_children:
            self.has_effects = True

    def _read_using(self, node: Node) -> None:
        words = re.findall(r"\w+", _text(node))
        if words[1:2] != ["namespace"]:
            self.names.add(words[-1])
            return
        self.usings.add(words[-1])

    def _read_declaration(self, node: Node, is_template: bool) -> None:
        kind = node.child_by_field_name("type")
        declarators = node.children_by_field_name("declarator")
        if kind and kind.type in (*_CLASSES, "enum_specifier"):
            self._read_type(kind, is_template, is_alone=not declarators)
        for declarator in declarators:
            self._add(_declared(declarator), node)
            if node.type == "type_definition" and kind and kind.child_by_field_name("body"):
                self.types.add(_text(_declared(declarator)))
        if not is_template and node.type != "type_definition":
            self.has_effects = self.has_effects or _makes_code(node, declarators)

    def _add(self, name: Node | None, declaration: Node) -> None:
        if name and _text(name).isidentifier():
            self.names.add(_text(name))
            self._not_classes.add(_text(name))
        if name and re.fullmatch(r"([\w:]+::)?operator\s*(<<|>>)", _text(name)):
            self.has_stream_operator = True
        elif not name or not _text(name).isidentifier() or _text(name) in _CALLED_UNSEEN:
            self._nameless.append(declaration.child_by_field_name("declarator") or declaration)

    def _read_type(self, node: Node, is_template: bool, is_alone: bool) -> None:
        """`is_alone` tells `struct a;` from the use in `struct a *f();`."""
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if name and not _text(name).isidentifier():
            self._nameless.append(name)
        elif name and (body or is_alone):
            self.names.add(_text(name))
            (self.types if body else self.forward).add(_text(name))
            if body and node.type != "enum_specifier" and not is_template:
                self.classes.add(_text(name))
            if any(child.type == "base_class_clause" for child in node.children):
                self.derived.add(_text(name))
        if body and node.type == "enum_specifier":
            is_scoped = node.children[1].type in ("class", "struct")
            (self.members if is_scoped else self.names).update(_enumerators(body))
        elif body:
            self._read_members(body, may_be_c=node.type != "class_specifier")

    def _read_members(self, body: Node, may_be_c: bool) -> None:
        for node in _below(body, lambda each: each.type not in ("compound_statement", "parameter_list")):
            if node.type == "field_identifier":
                self.members.add(_text(node))
            elif node.type in ("type_definition", "function_definition", "declaration"):
                names = {_text(_declared(each)) for each in node.children_by_field_name("declarator")}
                self.members |= names
                self.member_types |= names if node.type == "type_definition" else set()
            elif node.type == "alias_declaration" or (node.type in _CLASSES and node.child_by_field_name("body")):
                self._add_nested(node, may_be_c and node.type != "alias_declaration")
            elif node.type == "enumerator" or (node.type == "enum_specifier" and node.child_by_field_name("body")):
                self._add_nested(node, may_be_c)

    def _add_nested(self, node: Node, may_be_c: bool) -> None:
        if name := node.child_by_field_name("name"):
            self.members.add(_text(name))
            self.member_types.add(_text(name))
            if may_be_c:
                self.nested.add(_text(name))


def _words(node: Node) -> list[str]:
    return re.findall(r"\w+", _text(node))


def _subject(nameless: Node) -> str:
    """The template that it specialises, or the member that it defines. Empty for an operator."""
    name = _text(_declared(nameless))
    if "operator" in name or nameless.type == "template_instantiation":
        return ""
    return "".join(re.findall(r"\w+", re.sub(r"(?s)<.*>", "", name))[-1:])


def _last_type(nameless: Node) -> str:
    """That of `hash<A>` or `operator==(B, A)`, which is the likeliest to be what it is there for."""
    if _declared(nameless).type == "qualified_identifier" and not re.search(r"operator|>$", _text(_declared(nameless))):
        return ""
    types = [
        node for node in _below(nameless) if node.type in ("type_identifier", "primitive_type", "namespace_identifier")
    ]
    return next((_text(node) for node in types if _text(node) not in _KEYWORDS), "")


def _enumerators(body: Node) -> list[str]:
    return [_text(each.named_children[0]) for each in body.named_children if each.type == "enumerator"]


def _makes_code(node: Node, declarators: Sequence[Node]) -> bool:
    """Whether the linker may need it, or it may run at the start: as a registration does."""
    words = {_text(child) for child in node.children if child.type in ("storage_class_specifier", "type_qualifier")}
    if node.type == "function_definition":
        return words.isdisjoint(("inline", "static", "constexpr", "consteval"))
    if "extern" in words or "constexpr" in words:
        return False
    for declarator in declarators:
        if declarator.type == "init_declarator":
            value = _text(declarator.named_children[-1])
            if "const" not in words or re.search(r"(?i)\w\(|regist", value):
                return True
        elif "(" not in _text(declarator):
            return True
    return False


class _Pointers:
    """The types that the file needs only declared: it names them by pointer or reference, and never looks inside."""

    def __init__(self, root: Node, code: str, macro_texts: Sequence[str]) -> None:
        self.only_pointed_to: set[str] = set()
        self.handed_on: set[str] = set()  # such a pointer may be converted to that of a base class
        self._root = root
        if re.search(r"\bdelete\b(?!\s*;)", code):
            return
        self._places: dict[str, list[int]] = defaultdict(list)
        for word in re.finditer(r"[A-Za-z_]\w*", code):
            self._places[word[0]].append(word.start())
        candidates = set(re.findall(r"([A-Za-z_]\w*)\s*(?:const\s*)?[*&]", code)) - _KEYWORDS
        for name in candidates.difference(re.findall(r"\w+", " ".join(macro_texts))):
            if all(self._needs_no_definition(name, node) for node in self._nodes(name)):
                self.only_pointed_to.add(name)

    def _nodes(self, name: str) -> Iterator[Node]:
        for start in self._places.get(name, ()):
            yield self._root.descendant_for_byte_range(start, start + len(name)) or self._root

    def _needs_no_definition(self, name: str, mention: Node) -> bool:
        if mention.type != "type_identifier":
            return False
        for holder in _above(mention.parent):
            if holder.type not in ("qualified_identifier", *_CLASSES):
                break
        if mention.parent and mention.parent.child_by_field_name("body"):
            return False
        if holder.type in ("friend_declaration", "translation_unit", "declaration_list"):
            return True
        around = {each.type for each in _above(holder)}
        declarators = holder.children_by_field_name("declarator")
        if not declarators or around & {"compound_statement", "type_definition", "alias_declaration"}:
            return False
        return all(self._is_never_followed(name, each) for each in declarators)

    def _is_never_followed(self, type_name: str, declarator: Node) -> bool:
        if declarator.type not in (*_POINTERS, *_REFERENCES):
            return False
        for use in self._nodes(_text(_declared(declarator))):
            parent = use.parent
            if parent is None or parent.type.endswith("_declarator") or parent.type == "field_initializer":
                continue
            if parent.parent and parent.parent.type == "field_initializer":
                continue
            is_compared = parent.type in ("binary_expression", "assignment_expression") and any(
                child.type in ("=", "==", "!=", "&&", "||") for child in parent.children
            )
            if declarator.type in _REFERENCES or not (is_compared or parent.type in _HANDS_ON):
                return False
            self.handed_on.add(type_name)
        return True
