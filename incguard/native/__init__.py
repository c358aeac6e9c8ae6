"""The part in C. It is built on install where there is a compiler, and Python does the same work where there is none.

It is a plain library, so it needs no Python headers, and ctypes lets other threads run during each call.
"""

from __future__ import annotations

import ctypes
import os
from array import array
from collections.abc import Collection, Iterable, Sequence
from ctypes import POINTER, c_bool, c_char_p, c_size_t, c_uint32, c_void_p
from itertools import accumulate, chain
from typing import Any, NamedTuple

# Two more kinds of entry than cpp/lexer.py has.
END_OF_FILE = "$"
LEFT_TO_PYTHON = "?"

_LIBRARY_NAME = "libincguard.dll" if os.name == "nt" else "libincguard.so"


class _Buffer(ctypes.Structure):
    _fields_ = (("bytes", c_void_p), ("size", c_size_t), ("capacity", c_size_t), ("failed", c_bool))


class _Output(ctypes.Structure):
    _fields_ = (("kinds", _Buffer), ("lines", _Buffer), ("texts", _Buffer))


class _Language(ctypes.Structure):
    _fields_ = (("watched", c_char_p), ("has_modules", c_bool))


class _Graph(ctypes.Structure):
    _fields_ = (("file_count", c_uint32), ("edge_count", c_uint32), ("offsets", c_void_p), ("targets", c_void_p))


class _Components(ctypes.Structure):
    _fields_ = (("leaders", c_void_p), ("members", c_void_p), ("member_count", c_uint32))


class Directives(NamedTuple):
    """Of several files. native.h describes the columns."""

    kinds: str
    lines: list[int]
    texts: bytes


def is_turned_off() -> bool:
    return os.environ.get("INCGUARD_PURE_PYTHON", "") not in ("", "0")


def _load() -> ctypes.CDLL | None:
    if is_turned_off():
        return None
    try:
        library = ctypes.CDLL(os.path.join(os.path.dirname(os.path.abspath(__file__)), _LIBRARY_NAME))
    except OSError:
        return None
    graph = POINTER(_Graph)
    parameters: dict[str, list[Any]] = {
        "incguard_lex": [c_char_p, c_size_t, POINTER(_Language), POINTER(_Output)],
        "incguard_lex_files": [c_void_p, c_size_t, POINTER(_Language), POINTER(_Output), c_void_p],
        "incguard_free_output": [POINTER(_Output)],
        "incguard_components": [graph, c_void_p, c_uint32, POINTER(_Components)],
        "incguard_depths": [graph, c_void_p],
        "incguard_closure_sizes": [graph, c_void_p, c_void_p],
    }
    for name, types in parameters.items():
        getattr(library, name).argtypes = types
        getattr(library, name).restype = c_bool
    library.incguard_free_output.restype = None
    return library


LIBRARY = _load()


def lex(data: bytes, watched: Collection[str], modules: bool) -> Directives:
    assert LIBRARY
    output = _Output()
    return _taken(LIBRARY.incguard_lex(data, len(data), _language(watched, modules), output), output)


def lex_files(paths: Sequence[str], watched: Collection[str], modules: bool) -> tuple[Directives, Sequence[int]]:
    """With the second in which each file last changed."""
    assert LIBRARY
    pointers: object
    if os.name == "nt":
        pointers = (ctypes.c_wchar_p * len(paths))(*paths)
    else:
        pointers = (c_char_p * len(paths))(*map(os.fsencode, paths))
    output = _Output()
    changed_at = array("q", [0]) * len(paths)
    language = _language(watched, modules)
    has_succeeded = LIBRARY.incguard_lex_files(pointers, len(paths), language, output, _address(changed_at))
    return _taken(has_succeeded, output), changed_at


def _language(watched: Collection[str], modules: bool) -> _Language:
    return _Language(" ".join(watched).replace("\0", " ").encode(errors="replace"), modules)


def _taken(has_succeeded: bool, output: _Output) -> Directives:
    assert LIBRARY
    try:
        _require(has_succeeded)
        kinds, lines, texts = (
            ctypes.string_at(each.bytes, each.size) for each in (output.kinds, output.lines, output.texts)
        )
    finally:
        LIBRARY.incguard_free_output(output)
    return Directives(kinds.decode(), array("I", lines).tolist(), texts)


class FlatGraph:
    """Edges as two arrays. native.h describes the results."""

    def __init__(self, edges: Sequence[Sequence[int]]) -> None:
        self._count = len(edges)
        self._offsets = array("I", list(accumulate(map(len, edges), initial=0)))
        self._targets = array("I", list(chain.from_iterable(edges)))
        self._graph = _Graph(self._count, len(self._targets), _address(self._offsets), _address(self._targets))

    def components(self, roots: Iterable[int]) -> tuple[list[int], list[int]]:
        """The leaders and the members."""
        assert LIBRARY
        root_array = array("I", roots)
        leaders = self._zeros("I")
        members = self._zeros("I")
        found = _Components(_address(leaders), _address(members))
        _require(LIBRARY.incguard_components(self._graph, _address(root_array), len(root_array), found))
        return leaders.tolist(), members[: found.member_count].tolist()

    def depths(self) -> list[int]:
        assert LIBRARY
        depths = self._zeros("I")
        _require(LIBRARY.incguard_depths(self._graph, _address(depths)))
        return depths.tolist()

    def closure_sizes(self, weights: Sequence[int]) -> list[int]:
        assert LIBRARY and len(weights) == self._count
        weight_array = array("Q", weights)
        sizes = self._zeros("Q")
        _require(LIBRARY.incguard_closure_sizes(self._graph, _address(weight_array), _address(sizes)))
        return sizes.tolist()

    def _zeros(self, kind: str) -> array[int]:
        return array(kind, [0]) * self._count


def _address(numbers: array[int]) -> int:
    """The array must outlive its use. That of an empty one may be 0."""
    return numbers.buffer_info()[0]


def _require(has_succeeded: bool) -> None:
    if not has_succeeded:
        raise MemoryError
