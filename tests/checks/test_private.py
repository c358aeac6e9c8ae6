"""private: only some files may include these."""

import pytest
from rule_cases import case, includes
from support import check, rule, run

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


PRIVATE = "// IWYU pragma: private\n"


@pytest.mark.parametrize(
    ("text", "places"),
    [
        ('#include "a.h"  // IWYU pragma: export\n#include "a.h"\n', [2]),
        ('#include "a.h"  /* IWYU pragma: export */\n', []),
        ('// IWYU pragma: begin_exports\n#include "a.h"\n// IWYU pragma: end_exports\n#include "a.h"\n', [4]),
        ('#include "a.h"  //IWYU pragma: export\n', [1]),
    ],
)
def test_a_header_may_include_what_it_exports(box, text, places):
    box.write({"a.h": PRIVATE, "b.h": text}, IWYU)
    assert [line for _, line in check().places] == places


@pytest.mark.parametrize(
    ("text", "is_private"),
    [
        (f"#ifdef A\n{PRIVATE}#endif\n", True),
        (f"#if 0\n#else\n{PRIVATE}#endif\n", True),
        (f"#if 0\n#ifdef A\n{PRIVATE}#endif\n#endif\n", False),
        (f"#if 1\n#else\n{PRIVATE}#endif\n", False),
        ("//IWYU pragma: private\n", False),
        ("/// IWYU pragma: private\n", False),
        ('// IWYU pragma: private,include "b.h"\n', False),
        (f"// IWYU pragma: begin_exports\n{PRIVATE}// IWYU pragma: end_exports\n", False),
    ],
)
def test_only_pragmas_in_force_count(box, text, is_private):
    box.write({"a.h": text, "c.c": includes("a.h")}, IWYU)
    assert bool(check().places) == is_private


@pytest.mark.parametrize(
    ("regex", "path", "is_friend"),
    [
        ('"tests/[[:alnum:]_]+.c"', "tests/a_1.c", True),
        ('"tests/[^[:digit:]]+"', "tests/a_1.c", False),
        (r'"tests/\d.c"', "tests/d.c", True),
        ('"tests/[]a-c]*.c"', "tests/b.c", True),
        ("tests/a.c|other/.*", "other/b.c", True),
        ('"tests/.*"', "app/tests/a.c", False),
        ('"tests/.*"', "src/tests/a.c", True),
        ('"src/tests/.*"', "src/tests/a.c", False),
    ],
)
def test_a_friend_is_a_posix_regex_from_the_nearest_search_folder(box, regex, path, is_friend):
    files = {"src/p.h": f"{PRIVATE}// IWYU pragma: friend {regex}\n", path: includes("p.h")}
    box.write(files, 'include-dirs = [".", "src"]\n' + IWYU)
    assert bool(check().places) != is_friend


def test_a_friend_that_is_no_regex(box):
    box.write({"a.h": f'{PRIVATE}// IWYU pragma: friend "[[:word:]]"\n'}, IWYU)
    assert "a.h:2: the friend of this pragma is not a valid regex" in run("check", expect=2).err
