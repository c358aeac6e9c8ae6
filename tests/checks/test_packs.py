"""The packs that come with incguard, on the projects that they are meant for."""

import pytest
from rule_cases import case, includes
from support import check

RECOMMENDED = 'extends = ["recommended"]'
PUBLIC_HEADERS = 'extends = ["public-headers"]'
STRICT = 'extends = ["strict"]'


MUST_FIRE = [
    case("recommended: a cycle", RECOMMENDED, {"b.h": includes("a.inl"), "a.inl": includes("b.h")}, [("b.h", 1)]),
    case(
        "public-headers: a chain to a private header",
        PUBLIC_HEADERS,
        {"include/l/a.h": includes("internal/b.h"), "include/l/internal/b.h": includes("p.h"), "src/p.h": ""},
        [("include/l/internal/b.h", 1)],
    ),
    case(
        "strict: a missing header, and one in the wrong case",
        STRICT,
        {"a.c": includes("gone.h", "C.h"), "c.h": ""},
        [("a.c", 1), ("a.c", 2)],
    ),
    case("strict: a path with two dots", STRICT, {"s/a.c": includes("../b.h"), "b.h": ""}, [("s/a.c", 1)]),
    case(
        "strict: a quoted standard header, wherever it is",
        STRICT,
        {"a.c": '#include "stdio.h"\n#ifdef X\n#include "stdio.h"\n#endif\n'},
        [("a.c", 1), ("a.c", 3)],
    ),
]
MUST_NOT_FIRE = [
    case(
        "recommended: a header and its inline file",
        RECOMMENDED,
        {"a.h": includes("a-inl.h"), "a-inl.h": includes("a.h")},
    ),
    case("recommended: a cycle in vendored code", RECOMMENDED, {"x/third_party/t.h": includes("t.h")}),
    case(
        "public-headers: a source that uses a private header",
        PUBLIC_HEADERS,
        {"include/l/a.h": "", "src/a.c": includes("l/a.h", "p.h"), "src/p.h": ""},
    ),
    case("strict: tidy includes", STRICT, {"a.c": includes("a.h", "<stdio.h>"), "a.h": ""}),
]


@pytest.mark.parametrize(("config", "files", "places"), MUST_FIRE)
def test_must_fire(box, config, files, places):
    box.write(files, config)
    assert check().places == places


@pytest.mark.parametrize(("config", "files"), MUST_NOT_FIRE)
def test_must_not_fire(box, config, files):
    box.write(files, config)
    assert check().findings == []
