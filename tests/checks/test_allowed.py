"""allowed: some files may include only what is listed."""

import pytest
from rule_cases import case, includes
from support import check, rule

CORE_USES_BASE = rule("allowed", from_="core/", to="base/")

MUST_FIRE = [
    case(
        "a project file that is not listed",
        CORE_USES_BASE,
        {"core/c.h": includes("base/b.h", "ui/u.h"), "base/b.h": "", "ui/u.h": ""},
        [("core/c.h", 2)],
    ),
    case(
        "a library header that is not listed, once some are",
        rule("allowed", from_="src/", to=["@std", "<boost/{optional,variant}.hpp>"]),
        {
            "src/a.cpp": includes("<vector>", "<unistd.h>", "<boost/variant.hpp>", "<boost/asio.hpp>", "b.h"),
            "src/b.h": "",
        },
        [("src/a.cpp", 4)],
    ),
    case(
        "an allowed file under another spelling",
        rule("allowed", from_="a.c", to="<lib/**>"),
        {"a.c": includes("<lib/l.h>", "ext/lib/l.h"), "ext/lib/l.h": ""},
        [("a.c", 2)],
    ),
]
MUST_NOT_FIRE = [
    case("a listed file", CORE_USES_BASE, {"core/c.h": includes("base/b.h"), "base/b.h": ""}),
    case(
        "another of the restricted files", CORE_USES_BASE, {"core/c.c": includes("c.h"), "core/c.h": "", "base/b.h": ""}
    ),
    case("a library header, when none is listed", CORE_USES_BASE, {"core/c.h": includes("<zlib.h>"), "base/b.h": ""}),
    case(
        "what a listed file includes in turn",
        CORE_USES_BASE,
        {"core/c.h": includes("base/b.h"), "base/b.h": includes("ui/u.h"), "ui/u.h": ""},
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


def test_the_message_names_the_included_file(box):
    files = {"core/c.h": includes("ui/u.h"), "base/b.h": "", "ui/u.h": ""}
    box.write(files, CORE_USES_BASE)
    assert check().messages("allowed") == ["ui/u.h is not among the includes allowed here"]
