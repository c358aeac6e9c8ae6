"""private: only some files may include these."""

import pytest
from rule_cases import case, includes
from support import check, rule

DETAIL = rule("private", files="{lib}/detail/", visible_to="{lib}/")

MUST_FIRE = [
    case(
        "another library's private header",
        DETAIL,
        {"a/detail/d.h": "", "b/b.h": includes("a/detail/d.h")},
        [("b/b.h", 1)],
    ),
    case(
        "a neighbour, when no file is listed as a friend",
        rule("private", files="a/detail/"),
        {"a/detail/d.h": "", "a/a.h": includes("detail/d.h")},
        [("a/a.h", 1)],
    ),
    case(
        "windows.h outside platform/",
        rule("private", files="<windows.h>", visible_to="platform/"),
        {"platform/w.h": includes("<windows.h>"), "a.cpp": includes("<windows.h>", "<x/windows.h>")},
        [("a.cpp", 1)],
    ),
]
MUST_NOT_FIRE = [
    case("the library's own private header", DETAIL, {"a/detail/d.h": "", "a/a.h": includes("detail/d.h")}),
    case(
        "one private header from another",
        rule("private", files="detail/"),
        {"detail/d.h": includes("e.h"), "detail/e.h": ""},
    ),
    case(
        "a chain through the library's public header",
        DETAIL,
        {"a/detail/d.h": "", "a/a.h": includes("detail/d.h"), "b/b.h": includes("a/a.h")},
    ),
]


@pytest.mark.parametrize(("config", "files", "places"), MUST_FIRE)
def test_must_fire(box, config, files, places):
    box.write(files, config)
    assert check().places == places


@pytest.mark.parametrize(("config", "files"), MUST_NOT_FIRE)
def test_must_not_fire(box, config, files):
    box.write(files, config)
    assert check().findings == []


def test_the_message_says_who_may_include_it(box):
    files = {"a/detail/d.h": "", "b/b.h": includes("a/detail/d.h")}
    box.write(files, DETAIL)
    assert check().messages("private") == ["a/detail/d.h is private to a/"]


IWYU = rule("private", iwyu=True)
MARKED = {
    "lib/detail.h": '// IWYU pragma: private, include "lib/api.h"\n// IWYU pragma: friend "tests/.*"\n',
    "lib/api.h": includes("lib/detail.h"),
    "lib/detail.c": includes("lib/detail.h"),
    "tests/t.c": includes("lib/detail.h"),
}


def test_a_marked_header_is_visible_to_its_public_header_and_its_friends(box):
    box.write(MARKED | {"app/a.c": includes("lib/api.h", "lib/detail.h")}, IWYU)
    report = check()
    assert report.places == [("app/a.c", 2)]
    assert report.messages("private") == ["lib/detail.h is private, by its IWYU pragma: include lib/api.h instead"]


def test_a_pragma_counts_only_in_a_comment(box):
    box.write({"a.h": 'auto text = "// IWYU pragma: private";\n', "b.c": includes("a.h")}, IWYU)
    assert check().findings == []


def test_a_new_pragma_is_seen_through_the_cache_and_by_since(box, settled):
    box.write({"a.h": "\n", "b.c": includes("a.h")}, IWYU).commit()
    check(expect=0)
    box.write({"a.h": "/* IWYU pragma: private */\n"})
    check(expect=1)
    check("--since", "HEAD", expect=1)


def test_a_pragma_that_was_pasted_with_no_break_spaces(box):
    box.write({"a.h": "//\xa0IWYU\xa0pragma:\xa0private\n", "b.c": includes("a.h")}, IWYU)
    assert check().places == [("b.c", 1)]
