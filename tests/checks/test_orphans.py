"""orphans: every header must be included by something."""

import pytest
from rule_cases import case, includes
from support import check, rule

ORPHANS = rule("orphans")

MUST_FIRE = [
    case("a header that nothing includes", ORPHANS, {"a.c": "", "a.h": ""}, [("a.h", None)]),
    case("a header that only includes itself", ORPHANS, {"a.h": includes("a.h")}, [("a.h", None)]),
    case("only the top of a chain of unused headers", ORPHANS, {"a.h": includes("b.h"), "b.h": ""}, [("a.h", None)]),
]
MUST_NOT_FIRE = [
    case("an included header", ORPHANS, {"a.c": includes("a.h"), "a.h": ""}),
    case("a source file", ORPHANS, {"a.c": ""}),
    case(
        "a header that is included under a condition", ORPHANS, {"a.c": '#ifdef X\n#include "a.h"\n#endif\n', "a.h": ""}
    ),
    case("a header that is not checked", rule("orphans", files="src/"), {"src/a.c": "", "include/api.h": ""}),
]


@pytest.mark.parametrize(("config", "files", "places"), MUST_FIRE)
def test_must_fire(box, config, files, places):
    box.write(files, config)
    assert check().places == places


@pytest.mark.parametrize(("config", "files"), MUST_NOT_FIRE)
def test_must_not_fire(box, config, files):
    box.write(files, config)
    assert check().findings == []
