"""independent: no member may pull in another."""

import pytest
from rule_cases import case, includes
from support import check, rule, run

A_AND_B = rule("independent", members=["a/", "b/"])

MUST_FIRE = [
    case(
        "an include in each direction",
        A_AND_B,
        {"a/a.h": includes("b/b.h"), "b/b.h": includes("a/a.h")},
        [("a/a.h", 1), ("b/b.h", 1)],
    ),
    case(
        "a chain through a file of no member",
        A_AND_B,
        {"a/a.h": includes("s.h"), "s.h": includes("b/b.h"), "b/b.h": ""},
        [("s.h", 1)],
    ),
    case(
        "members that join by their captured value",
        rule("independent", members=["include/{m}/", "lib/{m}/"]),
        {"include/a/a.h": "", "include/b/b.h": "", "lib/a/a.c": includes("a/a.h", "b/b.h")},
        [("lib/a/a.c", 2)],
    ),
]
MUST_NOT_FIRE = [
    case("an include within a member", A_AND_B, {"a/a.c": includes("a.h"), "a/a.h": "", "b/b.h": ""}),
    case("a header that both use", A_AND_B, {"a/a.h": includes("s.h"), "b/b.h": includes("s.h"), "s.h": ""}),
    case(
        "a file of no member that uses both", A_AND_B, {"main.c": includes("a/a.h", "b/b.h"), "a/a.h": "", "b/b.h": ""}
    ),
    case(
        "a folder that is taken out of the members",
        rule("independent", members=["{m}/", "!common/"]),
        {"a/a.h": includes("common/c.h"), "b/b.h": "", "common/c.h": ""},
    ),
    case(
        "a chain through a wrapper",
        rule("independent", members=["a/", "b/"], through="s.h"),
        {"a/a.h": includes("s.h"), "s.h": includes("b/b.h"), "b/b.h": ""},
    ),
    case(
        "a chain, when only direct includes count",
        rule("independent", members=["a/", "b/"], direct=True),
        {"a/a.h": includes("s.h"), "s.h": includes("b/b.h"), "b/b.h": ""},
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


def test_a_chain_that_leaves_a_member_and_comes_back(box):
    box.write(
        {"a/1.h": includes("../s.h"), "s.h": includes("a/2.h"), "a/2.h": includes("../b/b.h"), "b/b.h": ""}, A_AND_B
    )
    [finding] = check().findings
    assert finding["sources"] == ["a/1.h", "a/2.h"]


def test_a_file_in_two_members_is_exit_2(box):
    box.write({"a/x.h": "", "b/y.h": ""}, rule("independent", members=["a/", "*.h"]))
    assert "a/x.h is in both 'a/' and '*.h'" in run("check", expect=2).err
