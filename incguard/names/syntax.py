"""Walks tree-sitter's trees of C++."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from tree_sitter import Node

CLASSES = ("class_specifier", "struct_specifier", "union_specifier")
KEYWORDS = frozenset(
    """alignas alignof and asm auto bool break case catch char char8_t char16_t char32_t class co_await co_return
    co_yield concept const const_cast consteval constexpr constinit continue decltype default defined delete do double
    dynamic_cast else enum explicit export extern false final float for friend goto if inline int long mutable namespace
    new noexcept not nullptr operator or override private protected public register reinterpret_cast requires restrict
    return short signed sizeof static static_assert static_cast std struct switch template this thread_local throw true
    try typedef typeid typename union unsigned using virtual void volatile wchar_t while xor""".split()  # noqa: SIM905
)


def text_of(node: Node) -> str:
    return (node.text or b"").decode()


def below(root: Node, is_entered: Callable[[Node], bool] = lambda _: True) -> Iterator[Node]:
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        if is_entered(node):
            pending += node.children


def above(node: Node | None) -> Iterator[Node]:
    """Itself first."""
    while node:
        yield node
        node = node.parent


def declared_name(declarator: Node) -> Node:
    """The name within."""
    while declarator.type.endswith("_declarator") and declarator.named_children:
        declarator = declarator.child_by_field_name("declarator") or declarator.named_children[-1]
    return declarator
