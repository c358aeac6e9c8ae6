"""layers: a lower layer must not pull in a higher one."""

import pytest
from rule_cases import case, includes
from support import check, rule, run

APP_OVER_BASE = rule("layers", layers=["app/", "base/"])
CLOSED_MIDDLE = rule("layers", layers=["app/", "net/", "base/"], closed="net/")

MUST_FIRE = [
    case(
        "an include of a higher layer",
        APP_OVER_BASE,
        {"app/a.h": "", "base/b.h": includes("app/a.h")},
        [("base/b.h", 1)],
    ),
    case(
        "a chain through a file of no layer",
        APP_OVER_BASE,
        {"app/a.h": "", "s.h": includes("app/a.h"), "base/b.h": includes("s.h")},
        [("s.h", 1)],
    ),
    case(
        "an include that skips a closed layer",
        CLOSED_MIDDLE,
        {"app/a.h": includes("base/b.h"), "net/n.h": "", "base/b.h": ""},
        [("app/a.h", 1)],
    ),
    case(
        "a file in no layer, when all must be in one",
        rule("layers", layers=["app/"], exhaustive="**"),
        {"app/a.h": "", "stray.h": ""},
        [("stray.h", None)],
    ),
    case(
        "layers that span include/ and lib/",
        rule("layers", layers=["{include,lib}/IR/", "{include,lib}/Support/"]),
        {
            "include/IR/i.h": includes("Support/s.h"),
            "include/Support/s.h": "",
            "lib/Support/s.cpp": includes("Support/s.h", "IR/i.h"),
        },
        [("lib/Support/s.cpp", 2)],
    ),
    case(
        "the same layers within each component",
        rule("layers", layers=["{part}/ui/", "{part}/core/"]),
        {"a/ui/u.h": "", "b/ui/u.h": "", "b/core/c.h": "", "a/core/c.h": includes("b/ui/u.h", "a/ui/u.h")},
        [("a/core/c.h", 2)],
    ),
]
MUST_NOT_FIRE = [
    case("an include of a lower layer", APP_OVER_BASE, {"app/a.h": includes("base/b.h"), "base/b.h": ""}),
    case(
        "an include that skips an open layer",
        rule("layers", layers=["app/", "net/", "base/"]),
        {"app/a.h": includes("base/b.h"), "net/n.h": "", "base/b.h": ""},
    ),
    case(
        "a chain through the closed layer",
        CLOSED_MIDDLE,
        {"app/a.h": includes("net/n.h"), "net/n.h": includes("base/b.h"), "base/b.h": ""},
    ),
    case("a file in no layer", APP_OVER_BASE, {"app/a.h": "", "base/b.h": "", "stray.h": includes("app/a.h")}),
]


@pytest.mark.parametrize(("config", "files", "places"), MUST_FIRE)
def test_must_fire(box, config, files, places):
    box.write(files, config)
    assert check().places == places


@pytest.mark.parametrize(("config", "files"), MUST_NOT_FIRE)
def test_must_not_fire(box, config, files):
    box.write(files, config)
    assert check().findings == []


def test_the_messages_say_what_is_wrong(box):
    files = {"top/t.h": includes("../low/l.h"), "a/a.h": includes("../b/b.h", "../top/t.h"), "b/b.h": "", "low/l.h": ""}
    box.write(files, rule("layers", layers=["top/", {"independent": ["a/", "b/"]}, "low/"], closed="a/"))
    assert check().messages("layers") == [
        "a/ must not include b/, which is a sibling layer",
        "a/ must not include top/, which is a higher layer",
        "top/ must not include low/ except through a/",
    ]


def test_a_file_in_two_layers_is_exit_2(box):
    box.write({"a/x.h": "", "b/y.h": ""}, rule("layers", layers=["a/", "*.h"]))
    assert "a/x.h is in both" in run("check", expect=2).err


def test_closing_what_is_no_layer_is_exit_2(box):
    box.write({"a/x.h": "", "b/y.h": ""}, rule("layers", layers=["a/"], closed="b/"))
    assert "not a layer" in run("check", expect=2).err
