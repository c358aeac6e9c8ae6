"""Includes whose header is named by a macro."""

import pytest
from support import check, edges, includes_of


@pytest.fixture(autouse=True)
def project(box):
    box.write({"a.cpp": "#include PICK\n", "yes.h": "", "no.h": ""})


def test_a_macro_that_nothing_defines_is_reported():
    assert "1 include through macros could not be expanded: a.cpp:1" in check().notices["macro-include"]


def test_a_macro_from_the_command_line():
    assert includes_of("a.cpp", '-DPICK="yes.h"') == [("yes.h", 1)]


def test_a_macro_from_another_header(box):
    box.write({"config.h": '#include <vector>\nint x;\n#define PICK "yes.h"\n'})
    assert includes_of("a.cpp") == [("yes.h", 1)]


def test_headers_that_disagree_give_no_edge(box):
    box.write({"config.h": '#define PICK "yes.h"\n', "other.h": '#define PICK "no.h"\n'})
    assert includes_of("a.cpp") == []


def test_a_default_yields_to_the_command_line(box):
    box.write({"a.cpp": '#include <x>\n#ifndef PICK\n#define PICK "no.h"\n#endif\n#include PICK\n'})
    assert edges() == {("a.cpp", "no.h")}
    assert edges('-DPICK="yes.h"') == {("a.cpp", "yes.h")}
