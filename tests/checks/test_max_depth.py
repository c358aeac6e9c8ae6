"""max-depth: no chain may be longer than a limit."""

import pytest
from rule_cases import case, includes, save_chain
from support import check, rule, run

TWO_DEEP = {"a.c": includes("b.h"), "b.h": includes("c.h"), "c.h": ""}

MUST_FIRE = [
    case("a chain that is one too long", rule("max-depth", limit=1), TWO_DEEP, [("a.c", 1)]),
    case("each file that starts one", rule("max-depth", limit=0), TWO_DEEP, [("a.c", 1), ("b.h", 1)]),
    case(
        "the longest of two routes, at its first include",
        rule("max-depth", limit=1),
        TWO_DEEP | {"a.c": includes("c.h", "b.h")},
        [("a.c", 2)],
    ),
    case("a library header as the last step", rule("max-depth", limit=0), {"a.c": includes("<vector>")}, [("a.c", 1)]),
]
MUST_NOT_FIRE = [
    case("a chain of just the limit", rule("max-depth", limit=2), TWO_DEEP),
    case("a file that is not checked", rule("max-depth", files="*.h", limit=1), TWO_DEEP),
    case("a cycle, which counts as one file", rule("max-depth", limit=1), TWO_DEEP | {"c.h": includes("b.h")}),
]


@pytest.mark.parametrize(("config", "files", "places"), MUST_FIRE)
def test_must_fire(box, config, files, places):
    box.write(files, config)
    assert check().places == places


@pytest.mark.parametrize(("config", "files"), MUST_NOT_FIRE)
def test_must_not_fire(box, config, files):
    box.write(files, config)
    assert check().findings == []


def test_the_message_gives_the_depth_and_the_limit(box):
    box.write(TWO_DEEP, rule("max-depth", limit=1))
    assert check().messages("max-depth") == ["includes nest 2 deep (limit 1)"]


def test_a_chain_of_50000_files(box):
    box.write(config=rule("max-depth", limit=49_998))
    [finding] = check(save_chain(box, 50_000)).findings
    assert finding["value"] == 49_999
    assert len(finding["chain"]) == 100


def test_a_chain_that_is_longer_than_its_depth_says_why(box):
    files = {"a.c": '#include "b.h"\n', "b.h": '#include "c.h"\n', "c.h": '#include "b.h"\n#include <map>\n'}
    box.write(files, rule("max-depth", limit=1))
    assert "The steps within a cycle are shown, and not counted." in run("check").out
