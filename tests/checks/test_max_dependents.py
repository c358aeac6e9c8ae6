"""max-dependents: a limit on how many files pull one in."""

import pytest
from rule_cases import case, includes, save_chain
from support import check, rule

DIAMOND = {"a.c": includes("b.h", "c.h"), "b.h": includes("d.h"), "c.h": includes("d.h"), "d.h": ""}

MUST_FIRE = [
    case("one dependent too many, through chains", rule("max-dependents", limit=2), DIAMOND, [("d.h", None)]),
    case("one direct includer too many", rule("max-dependents", limit=1, direct=True), DIAMOND, [("d.h", None)]),
]
MUST_NOT_FIRE = [
    case("a file that reaches it twice counts once", rule("max-dependents", limit=3), DIAMOND),
    case("chains, when only direct includes count", rule("max-dependents", limit=2, direct=True), DIAMOND),
    case("a file that is not checked", rule("max-dependents", files="b.h", limit=1), DIAMOND),
    case("a file that includes itself", rule("max-dependents", limit=0), {"a.h": includes("a.h")}),
]


@pytest.mark.parametrize(("config", "files", "places"), MUST_FIRE)
def test_must_fire(box, config, files, places):
    box.write(files, config)
    assert check().places == places


@pytest.mark.parametrize(("config", "files"), MUST_NOT_FIRE)
def test_must_not_fire(box, config, files):
    box.write(files, config)
    assert check().findings == []


def test_the_message_gives_the_count_and_the_limit(box):
    box.write(DIAMOND, rule("max-dependents", limit=2))
    assert check().messages("max-dependents") == ["3 files pull this one in (limit 2)"]


def test_a_chain_of_50000_files(box):
    box.write(config=rule("max-dependents", limit=49_998))
    [finding] = check(save_chain(box, 50_000)).findings
    assert finding["value"] == 49_999
    assert finding["chain"] == []
