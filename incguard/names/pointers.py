"""The types that a file needs only declared."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from incguard.names.syntax import CLASSES, KEYWORDS, above, declared_name, text_of

_POINTERS = ("pointer_declarator", "abstract_pointer_declarator")
_REFERENCES = ("reference_declarator", "abstract_reference_declarator")
# Where a pointer is only handed on or compared.
_HANDS_ON = ("argument_list", "return_statement", "init_declarator", "condition_clause", "unary_expression")


class Pointers:
    """It names them by pointer or reference, and never looks inside."""

    def __init__(self, root: Node, code: str, macro_texts: Sequence[str]) -> None:
        self.only_pointed_to: set[str] = set()
        self.handed_on: set[str] = set()  # such a pointer may be converted to that of a base class
        self._root = root
        if re.search(r"\bdelete\b(?!\s*;)", code):
            return
        self._places: dict[str, list[int]] = defaultdict(list)
        for word in re.finditer(r"[A-Za-z_]\w*", code):
            self._places[word[0]].append(word.start())
        candidates = set(re.findall(r"([A-Za-z_]\w*)\s*(?:const\s*)?[*&]", code)) - KEYWORDS
        for name in candidates.difference(re.findall(r"\w+", " ".join(macro_texts))):
            if all(self._needs_no_definition(name, node) for node in self._nodes(name)):
                self.only_pointed_to.add(name)

    def _nodes(self, name: str) -> Iterator[Node]:
        for start in self._places.get(name, ()):
            yield self._root.descendant_for_byte_range(start, start + len(name)) or self._root

    def _needs_no_definition(self, name: str, mention: Node) -> bool:
        if mention.type != "type_identifier":
            return False
        for holder in above(mention.parent):
            if holder.type not in ("qualified_identifier", *CLASSES):
                break
        if mention.parent and mention.parent.child_by_field_name("body"):
            return False
        if holder.type in ("friend_declaration", "translation_unit", "declaration_list"):
            return True
        around = {each.type for each in above(holder)}
        declarators = holder.children_by_field_name("declarator")
        if not declarators or around & {"compound_statement", "type_definition", "alias_declaration"}:
            return False
        return all(self._is_never_followed(name, each) for each in declarators)

    def _is_never_followed(self, type_name: str, declarator: Node) -> bool:
        if declarator.type not in (*_POINTERS, *_REFERENCES):
            return False
        for use in self._nodes(text_of(declared_name(declarator))):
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
