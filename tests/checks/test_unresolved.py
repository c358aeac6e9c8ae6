"""unresolved: every quoted include must lead to exactly one file."""

import pytest
from rule_cases import case, includes
from support import check, rule

UNRESOLVED = rule("unresolved")

MUST_FIRE = [
    case("a header that does not exist", UNRESOLVED, {"a.c": includes("gone.h")}, [("a.c", 1)]),
    case(
        "a name that two headers have",
        UNRESOLVED,
        {"a.c": includes("two.h"), "x/two.h": "", "y/two.h": ""},
        [("a.c", 1)],
    ),
    case("a name in the wrong letter case", UNRESOLVED, {"a.c": includes("Case.h"), "case.h": ""}, [("a.c", 1)]),
]
MUST_NOT_FIRE = [
    case("a header beside the file", UNRESOLVED, {"x/a.c": includes("two.h"), "x/two.h": "", "y/two.h": ""}),
    case("an include in angles", UNRESOLVED, {"a.c": includes("<gone.h>")}),
    case("a standard header in quotes", UNRESOLVED, {"a.c": includes("stdio.h")}),
    case("a file that is not checked", rule("unresolved", files="*.h"), {"a.c": includes("gone.h"), "a.h": ""}),
]


@pytest.mark.parametrize(("config", "files", "places"), MUST_FIRE)
def test_must_fire(box, config, files, places):
    box.write(files, config)
    assert check().places == places


@pytest.mark.parametrize(("config", "files"), MUST_NOT_FIRE)
def test_must_not_fire(box, config, files):
    box.write(files, config)
    assert check().findings == []


def test_the_messages_say_in_which_way(box):
    files = {"a.c": includes("gone.h", "two.h", "Case.h"), "x/two.h": "", "y/two.h": "", "case.h": ""}
    box.write(files, UNRESOLVED)
    assert check().messages("unresolved") == [
        '"gone.h" is not found',
        '"two.h" is ambiguous: it may mean x/two.h, y/two.h',
        '"Case.h" is found only if letter case is ignored: case.h',
    ]
