"""spelling: includes must be written one way."""

import pytest
from rule_cases import case, includes
from support import check, rule, run

STD_IN_ANGLES = rule("spelling", to="@std", form="angle")
NO_DOTS = rule("spelling", relative=False)
NO_REPEATS = rule("spelling", duplicates=False)

MUST_FIRE = [
    case("a standard header in quotes", STD_IN_ANGLES, {"a.c": includes("stdio.h")}, [("a.c", 1)]),
    case(
        "a project header in angles",
        rule("spelling", to="**", form="quote"),
        {"a.c": includes("<vector>", "<lib/l.h>"), "lib/l.h": ""},
        [("a.c", 2)],
    ),
    case("a path with two dots", NO_DOTS, {"x/a.c": includes("../b.h"), "b.h": ""}, [("x/a.c", 1)]),
    case("a repeat", NO_REPEATS, {"a.c": includes("a.h", "a.h"), "a.h": ""}, [("a.c", 2)]),
    case("a repeat under another spelling", NO_REPEATS, {"a.c": includes("a.h", "./a.h"), "a.h": ""}, [("a.c", 2)]),
]
MUST_NOT_FIRE = [
    case("a standard header in angles", STD_IN_ANGLES, {"a.c": includes("<stdio.h>")}),
    case("an include of something that is not checked", STD_IN_ANGLES, {"a.c": includes("a.h"), "a.h": ""}),
    case("two dots within a name", NO_DOTS, {"a.c": includes("a..h"), "a..h": ""}),
    case(
        "a repeat under another condition",
        NO_REPEATS,
        {"a.c": "#if A\n#include <map>\n#else\n#include <map>\n#endif\n"},
    ),
    case("the same include in two files", NO_REPEATS, {"a.c": includes("<map>"), "b.c": includes("<map>")}),
]


@pytest.mark.parametrize(("config", "files", "places"), MUST_FIRE)
def test_must_fire(box, config, files, places):
    box.write(files, config)
    assert check().places == places


@pytest.mark.parametrize(("config", "files"), MUST_NOT_FIRE)
def test_must_not_fire(box, config, files):
    box.write(files, config)
    assert check().findings == []


def test_one_message_gives_all_the_faults_of_an_include(box):
    files = {"x/a.c": includes("b.h", "../b.h"), "b.h": ""}
    box.write(files, rule("spelling", relative=False, duplicates=False))
    assert check().messages("spelling") == [""""../b.h" must not use '..' and repeats the include on line 1"""]


def test_a_rule_that_asks_for_nothing_is_exit_2(box):
    box.write({"a/x.h": "", "b/y.h": ""}, rule("spelling"))
    assert "checks nothing" in run("check", expect=2).err
