"""Scans as bytes, and back."""

import pytest

from incguard.cpp.packing import pack, pack_outline, unpack
from incguard.cpp.scan import Fault, Scan, scan

SOURCES = {
    "nothing": "",
    "every kind and form": '#include "é.h"\n#include <b>\n#include_next <c>\n#include MACRO\n',
    "conditions": "#if A\n#include <a>\n#elif B\n#include <b>\n#else\n#include <c>\n#endif\n",
    "definitions": '#define WATCHED(x) x\n#ifndef A\n#undef WATCHED\n#define H "a.h"\n#endif\n#include H\n',
    "suppressions": "#include <a> // incguard: ignore[r, s] why\n\n// incguard: ignore[r] on no include\n",
    "a fault": "#include <a>\n#if A\n",
}


@pytest.mark.parametrize("source", SOURCES.values(), ids=SOURCES)
def test_everything_comes_back(source):
    original = scan(source.encode(), frozenset({"WATCHED"}))
    # A plain tuple equals a named one, but is not shown as one.
    restored = unpack(pack(original))
    assert repr(restored.directives) == repr(original.directives)
    assert repr(list(restored.definitions)) == repr(list(original.definitions))
    assert repr(list(restored.suppressions)) == repr(list(original.suppressions))
    assert repr(restored.fault) == repr(original.fault)


def test_the_fault_of_an_unreadable_file_comes_back():
    fault = Fault("permission denied", line=None)
    assert unpack(pack(Scan(fault=fault))).fault == fault


@pytest.mark.parametrize("source", SOURCES.values(), ids=SOURCES)
def test_equal_scans_give_equal_bytes(source):
    packed = pack(scan(source.encode()))
    assert pack(unpack(packed)) == packed


def test_only_an_edit_above_an_include_changes_the_bytes():
    packed = pack(scan(b"#include <a>\n"))
    assert pack(scan(b"#include <a>\nint x;\n")) == packed
    assert pack(scan(b"int x;\n#include <a>\n")) != packed


def test_the_outline_leaves_out_the_lines_of_ordinary_includes():
    outline = pack_outline(scan(b"#include <a>\n"))
    assert pack_outline(scan(b"int x;\n#include <a>\n")) == outline
    assert pack_outline(scan(b"#if A\n#include <a>\n#endif\n")) != outline
    assert pack_outline(scan(b"#include <b>\n")) != outline
