"""max-lines: a limit on the lines of project code that one file pulls in."""

import pytest
from rule_cases import case, includes
from support import check, rule

TEN_LINES = "int x;\n" * 10
# a.c comes to 14 lines.
DIAMOND = {"a.c": includes("b.h", "c.h"), "b.h": includes("d.h"), "c.h": includes("d.h"), "d.h": TEN_LINES}

MUST_FIRE = [
    case("a file that is too long by itself", rule("max-lines", limit=9), {"a.c": TEN_LINES}, [("a.c", None)]),
    case("one line too many, with all that it pulls in", rule("max-lines", limit=13), DIAMOND, [("a.c", None)]),
]
MUST_NOT_FIRE = [
    case("a file that is reached twice counts once", rule("max-lines", limit=14), DIAMOND),
    case("a library header, which has no lines", rule("max-lines", limit=1), {"a.c": includes("<vector>")}),
    case("a file that is not checked", rule("max-lines", files="*.h", limit=11), DIAMOND),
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
    box.write(DIAMOND, rule("max-lines", limit=13))
    assert check().messages("max-lines") == ["this file comes to 14 lines with all that it pulls in (limit 13)"]
