"""required: some files must include something."""

import pytest
from rule_cases import case, includes
from support import check, rule

CONFIG_H = rule("required", from_="*.c", to="config.h")
OWN_HEADER_FIRST = rule("required", from_="**/{name}.cpp", to="**/{name}.h", first=True)

MUST_FIRE = [
    case("a file without the include", CONFIG_H, {"a.c": includes("<stdio.h>"), "config.h": ""}, [("a.c", None)]),
    case(
        "a chain, when only direct includes count",
        rule("required", from_="*.c", to="config.h", direct=True),
        {"a.c": includes("m.h"), "m.h": includes("config.h"), "config.h": ""},
        [("a.c", None)],
    ),
    case(
        "the own header in second place",
        OWN_HEADER_FIRST,
        {"b.cpp": includes("a.h", "b.h"), "a.h": "", "b.h": ""},
        [("b.cpp", 1)],
    ),
    case("the own header left out", OWN_HEADER_FIRST, {"c.cpp": "", "c.h": ""}, [("c.cpp", None)]),
]
MUST_NOT_FIRE = [
    case("a direct include", CONFIG_H, {"a.c": includes("config.h"), "config.h": ""}),
    case("a chain", CONFIG_H, {"a.c": includes("m.h"), "m.h": includes("config.h"), "config.h": ""}),
    case("the required file itself", rule("required", from_="*.h", to="config.h"), {"config.h": ""}),
    case("the own header in first place", OWN_HEADER_FIRST, {"a.cpp": includes("a.h", "<vector>"), "a.h": ""}),
    case("a source that has no header of its own", OWN_HEADER_FIRST, {"main.cpp": "", "a.h": ""}),
]


@pytest.mark.parametrize(("config", "files", "places"), MUST_FIRE)
def test_must_fire(box, config, files, places):
    box.write(files, config)
    assert check().places == places


@pytest.mark.parametrize(("config", "files"), MUST_NOT_FIRE)
def test_must_not_fire(box, config, files):
    box.write(files, config)
    assert check().findings == []


def test_the_messages_name_the_header(box):
    files = {"a.cpp": "", "a.h": "", "b.cpp": includes("a.h", "b.h"), "b.h": ""}
    box.write(files, OWN_HEADER_FIRST)
    assert check().messages("required") == ["this file must include a.h", "this file must include b.h first"]
