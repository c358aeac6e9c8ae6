"""The types that a file needs only declared, and those that it hands to other files."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from collections.abc import Set as AbstractSet

from tree_sitter import Node

from incguard.names.declarations import Declarations
from incguard.names.syntax import CLASSES, KEYWORDS, above, declared_name, text_of

_POINTERS = ("pointer_declarator", "abstract_pointer_declarator")
_REFERENCES = ("reference_declarator", "abstract_reference_declarator")
# Where a pointer is only handed on or compared.
_HANDS_ON = ("argument_list", "return_statement", "init_declarator", "condition_clause", "unary_expression")
_CALLS = ("call_expression", "field_expression", "field_initializer", "new_expression")
_BY_POINTER = r"\b([A-Za-z_]\w*)\s*(?:const\s*)?[*&]|_ptr<(?:const )?(?:\w+::)*(\w+)>"


def carriers(
    code: str, types: AbstractSet[str], declarations: Declarations, macro_words: Mapping[str, AbstractSet[str]]
) -> dict[str, str]:
    """As in `Facts`. With `Shop *nearest();`, that is `nearest` for `Shop`. A macro stands for each of its words."""
    foreign = types - declarations.types
    declared = (declarations.names | declarations.members) - declarations.types - declarations.forward
    names: dict[str, set[str]] = defaultdict(set)
    for statement in re.split("[;{}]", code):
        words = set(re.findall(r"\w+", statement))
        for name in words & foreign:
            names[name] |= (words & declared) - {name}
            if _comes_with_the_class(name, statement, declarations.types, is_named=bool(words & declared)):
                names[name] |= declarations.types
    for macro, body in macro_words.items():
        for word in body - KEYWORDS - {macro}:
            names[word].add(macro)
    return {name: " ".join(sorted(each)) for name, each in names.items() if each}


def _comes_with_the_class(type_name: str, member: str, classes: AbstractSet[str], is_named: bool) -> bool:
    """Whether a user of the class may need the whole of the type, and yet not name the member."""
    before, is_function, parameters = member.partition("(")
    if not is_function:
        # Its constructors and its destructor need what a `unique_ptr` points to.
        return is_named and not re.search(rf"\b{type_name}\s*[*&]|shared_ptr|weak_ptr|\b(using|typedef)\b", member)
    if re.search(r"\boperator\b|\bc?begin\s*$", before):
        return True
    is_constructor = not classes.isdisjoint(re.findall(r"\w+", before)[-1:])
    return is_constructor and re.search(rf"\b{type_name}\s*(const\s*)?&", parameters) is not None


class Pointers:
    """The fields are as in `Facts`."""

    def __init__(self, root: Node, code: str, macro_texts: Sequence[str]) -> None:
        self._root = root
        self._places: dict[str, list[int]] = defaultdict(list)
        for word in re.finditer(r"[A-Za-z_]\w*", code):
            self._places[word[0]].append(word.start())
        counts = Counter(map("".join, re.findall(_BY_POINTER, code)))
        candidates = (counts.keys() - KEYWORDS).difference(re.findall(r"\w+", " ".join(macro_texts)))
        self.handed_on: set[str] = set()
        self.only_pointed_to = set(filter(self._needs_no_definition, candidates))
        self.pointed_to = {name for name in candidates if counts[name] == len(self._places[name])}

    def _nodes(self, name: str) -> Iterator[Node]:
        for start in self._places.get(name, ()):
            yield self._root.descendant_for_byte_range(start, start + len(name)) or self._root

    def _needs_no_definition(self, type_name: str) -> bool:
        declarators = []
        is_a_variable_too = False
        for mention in self._nodes(type_name):
            if mention.type != "type_identifier":
                is_a_variable_too = True
            elif (found := _pointers_declared_with(mention)) is not None:
                declarators += found
            else:
                return False
        names = {text_of(declared_name(each)) for each in declarators}
        if is_a_variable_too and type_name not in names:
            return False
        return all(self._is_never_followed(type_name, each, names) for each in declarators)

    def _is_never_followed(self, type_name: str, declarator: Node, alike: AbstractSet[str]) -> bool:
        """`alike` are all the pointers and references to the type, and the functions that return one."""
        declaration = declarator.parent or declarator
        if _may_be_covariant(declarator):
            self.handed_on.add(type_name)
        if declarator.type in _REFERENCES and self._may_bind_a_temporary(declaration):
            return False
        for use in self._nodes(text_of(declared_name(declarator))):
            parent = use.parent
            if parent is None or use.type == "type_identifier" or parent.type == "field_initializer":
                continue
            if parent.type.endswith("_declarator") and parent.child_by_field_name("value") != use:
                continue
            if _receiver(parent) in alike or _parameter_named_like(use, type_name):
                continue
            is_compared = parent.type in ("binary_expression", "assignment_expression") and any(
                child.type in ("=", "==", "!=", "&&", "||") for child in parent.children
            )
            is_handed_on = is_compared or parent.type in (*_HANDS_ON, "initializer_list")
            if declarator.type in _REFERENCES or not is_handed_on:
                return False
            self.handed_on.add(type_name)
        return True

    def _may_bind_a_temporary(self, parameter: Node) -> bool:
        """As with a default of `{}`, or a call such as `set("")` in this file."""
        if parameter.type != "parameter_declaration":
            return parameter.type == "optional_parameter_declaration"
        function = next((each for each in above(parameter) if each.type == "function_declarator"), None)
        uses = self._nodes(text_of(declared_name(function))) if function else ()
        return any(use.parent and use.parent.type in _CALLS for use in uses)


def _pointers_declared_with(mention: Node) -> list[Node] | None:
    """The declarators that follow this name of a type. None if it is there for anything else."""
    holder = next(each for each in above(mention.parent) if each.type not in ("qualified_identifier", *CLASSES))
    if mention.parent and mention.parent.type in CLASSES and mention.parent.child_by_field_name("body"):
        return None
    if holder.type in ("friend_declaration", "translation_unit", "declaration_list"):
        return []
    around = {each.type for each in above(holder)}
    declarators = holder.children_by_field_name("declarator")
    if not declarators or around & {"compound_statement", "type_definition", "alias_declaration"}:
        return None
    return declarators if all(each.type in (*_POINTERS, *_REFERENCES) for each in declarators) else None


def _may_be_covariant(declarator: Node) -> bool:
    """Whether it is what a derived class's function returns. An override needs no keyword."""
    if not any(each.type == "function_declarator" for each in declarator.children):
        return False
    classes = (each for each in above(declarator) if each.type in CLASSES)
    return any(child.type == "base_class_clause" for each in classes for child in each.children)


def _receiver(parent: Node) -> str:
    """The member that gets a value here, or the function that returns it."""
    if parent.parent and parent.parent.type == "field_initializer":
        return text_of(parent.parent.children[0])
    if parent.type != "return_statement":
        return ""
    function = next((each for each in above(parent) if each.type in ("function_definition", "lambda_expression")), None)
    declarator = function and function.child_by_field_name("declarator")
    return text_of(declared_name(declarator)) if declarator else ""


def _parameter_named_like(use: Node, type_name: str) -> bool:
    """Whether it is a parameter of a function that has none of this type."""
    function = next((each for each in above(use) if each.type == "function_definition"), None)
    declarator = function and function.child_by_field_name("declarator")
    parameters = re.findall(r"\w+", text_of(declarator).partition("(")[2]) if declarator else []
    return text_of(use) in parameters and type_name not in parameters
