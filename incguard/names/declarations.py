"""What a file declares for others."""

from __future__ import annotations

import re
from collections.abc import Sequence

from tree_sitter import Node

from incguard.names.syntax import CLASSES, KEYWORDS, below, declared_name, text_of

# Libraries and the language call these, though the file that needs them does not name them.
_CALLED_UNSEEN = frozenset(
    """AbslHashValue AbslStringify AbslParseFlag AbslUnparseFlag PrintTo begin end format_as from_json get hash_value
    intrusive_ptr_add_ref intrusive_ptr_release make_error_code qHash serialize swap tag_invoke to_json""".split()  # noqa: SIM905
)


class Declarations:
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
        own = self.names - _CALLED_UNSEEN
        return [each for each in self._nameless if self.types.isdisjoint(_words(each)) and _subject(each) not in own]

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
        elif node.type in (*CLASSES, "enum_specifier"):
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
        words = re.findall(r"\w+", text_of(node))
        if words[1:2] != ["namespace"]:
            self.names.add(words[-1])
            self._not_classes.add(words[-1])
            return
        self.usings.add(words[-1])

    def _read_declaration(self, node: Node, is_template: bool) -> None:
        kind = node.child_by_field_name("type")
        declarators = node.children_by_field_name("declarator")
        if kind and kind.type in (*CLASSES, "enum_specifier"):
            self._read_type(kind, is_template, is_alone=not declarators)
        for declarator in declarators:
            self._add(declared_name(declarator), node)
            if node.type == "type_definition" and kind and kind.child_by_field_name("body"):
                self.types.add(text_of(declared_name(declarator)))
        if not is_template and node.type != "type_definition":
            self.has_effects = self.has_effects or _makes_code(node, declarators)

    def _add(self, name: Node | None, declaration: Node) -> None:
        if name and text_of(name).isidentifier():
            self.names.add(text_of(name))
            self._not_classes.add(text_of(name))
        if name and re.fullmatch(r"([\w:]+::)?operator\s*(<<|>>)", text_of(name)):
            self.has_stream_operator = True
        elif not name or not text_of(name).isidentifier() or text_of(name) in _CALLED_UNSEEN:
            self._nameless.append(declaration.child_by_field_name("declarator") or declaration)

    def _read_type(self, node: Node, is_template: bool, is_alone: bool) -> None:
        """`is_alone` tells `struct a;` from the use in `struct a *f();`."""
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if name and not text_of(name).isidentifier():
            self._nameless.append(name)
        elif name and (body or is_alone):
            self.names.add(text_of(name))
            (self.types if body else self.forward).add(text_of(name))
            if body and node.type != "enum_specifier" and not is_template:
                self.classes.add(text_of(name))
            if any(child.type == "base_class_clause" for child in node.children):
                self.derived.add(text_of(name))
        if body and node.type == "enum_specifier":
            is_scoped = node.children[1].type in ("class", "struct")
            (self.members if is_scoped else self.names).update(_enumerators(body))
        elif body:
            self._read_members(body, may_be_c=node.type != "class_specifier")

    def _read_members(self, body: Node, may_be_c: bool) -> None:
        for node in below(body, lambda each: each.type not in ("compound_statement", "parameter_list")):
            if node.type == "field_identifier":
                self.members.add(text_of(node))
            elif node.type in ("type_definition", "function_definition", "declaration"):
                names = {text_of(declared_name(each)) for each in node.children_by_field_name("declarator")}
                self.members |= names
                self.member_types |= names if node.type == "type_definition" else set()
            elif node.type == "alias_declaration" or (node.type in CLASSES and node.child_by_field_name("body")):
                self._add_nested(node, may_be_c and node.type != "alias_declaration")
            elif node.type == "enumerator" or (node.type == "enum_specifier" and node.child_by_field_name("body")):
                self._add_nested(node, may_be_c)

    def _add_nested(self, node: Node, may_be_c: bool) -> None:
        if name := node.child_by_field_name("name"):
            self.members.add(text_of(name))
            self.member_types.add(text_of(name))
            if may_be_c:
                self.nested.add(text_of(name))


def _words(node: Node) -> list[str]:
    return re.findall(r"\w+", text_of(node))


def _subject(nameless: Node) -> str:
    """The template that it specialises, or the member that it defines. Empty for an operator."""
    name = text_of(declared_name(nameless))
    if "operator" in name or nameless.type == "template_instantiation":
        return ""
    return "".join(re.findall(r"\w+", re.sub(r"(?s)<.*>", "", name))[-1:])


def _last_type(nameless: Node) -> str:
    """That of `hash<A>` or `operator==(B, A)`, which is the likeliest to be what it is there for."""
    if declared_name(nameless).type == "qualified_identifier" and not re.search(
        r"operator|>$", text_of(declared_name(nameless))
    ):
        return ""
    types = [
        node for node in below(nameless) if node.type in ("type_identifier", "primitive_type", "namespace_identifier")
    ]
    return next((text_of(node) for node in types if text_of(node) not in KEYWORDS), "")


def _enumerators(body: Node) -> list[str]:
    return [text_of(each.named_children[0]) for each in body.named_children if each.type == "enumerator"]


def _makes_code(node: Node, declarators: Sequence[Node]) -> bool:
    """Whether the linker may need it, or it may run at the start: as a registration does."""
    words = {text_of(child) for child in node.children if child.type in ("storage_class_specifier", "type_qualifier")}
    if node.type == "function_definition":
        return words.isdisjoint(("inline", "static", "constexpr", "consteval"))
    if "extern" in words or "constexpr" in words:
        return False
    is_built_in = any(child.type in ("primitive_type", "sized_type_specifier") for child in node.children)
    for declarator in declarators:
        if declarator.type == "init_declarator":
            value = text_of(declarator.named_children[-1])
            # In C, even a constant table is there for the linker.
            is_table = value.startswith("{") and "static" not in words
            is_inert = "const" in words or ("static" in words and is_built_in)
            if not is_inert or is_table or re.search(r"(?i)\w(?<!sizeof)\(|regist", value):
                return True
        elif "(" not in text_of(declarator):
            return True
    return False
