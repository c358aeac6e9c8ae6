"""forbidden: some files must not pull in some others."""

import pytest
from rule_cases import case, includes, save_chain
from support import check, rule

CL_TO_NEON = rule("forbidden", from_="cl/", to="neon/")

MUST_FIRE = [
    case("a direct include", CL_TO_NEON, {"cl/a.c": includes("neon/n.h"), "neon/n.h": ""}, [("cl/a.c", 1)]),
    case(
        "a chain, once, at the include that enters",
        CL_TO_NEON,
        {"cl/a.c": includes("m.h"), "cl/b.c": includes("m.h"), "m.h": includes("neon/n.h"), "neon/n.h": ""},
        [("m.h", 1)],
    ),
    case(
        "an include under a condition",
        CL_TO_NEON,
        {"cl/a.c": '#ifdef NEON\n#include "neon/n.h"\n#endif\n', "neon/n.h": ""},
        [("cl/a.c", 2)],
    ),
    case(
        "an included source file",
        rule("forbidden", from_="**", to="*.cpp", direct=True),
        {"a.cpp": includes("b.h", "b.cpp"), "b.cpp": "", "b.h": ""},
        [("a.cpp", 2)],
    ),
    case(
        "a library that is used past its wrapper",
        rule("forbidden", from_="**", to="<google/protobuf/**>", through="proto.h"),
        {
            "proto.h": includes("<google/protobuf/any.h>"),
            "a.cpp": includes("proto.h"),
            "b.cpp": includes("google/protobuf/any.h"),
        },
        [("b.cpp", 1)],
    ),
    case(
        "a spelling, whether or not it is resolved",
        rule("forbidden", from_="src/", to="<boost/**>"),
        {
            "src/a.cpp": includes("<boost/a.h>", "../ext/boost/b.h"),
            "ext/boost/a.h": includes("<boost/c.h>"),
            "ext/boost/b.h": includes("<boost/a.h>"),
        },
        [("ext/boost/b.h", 1), ("src/a.cpp", 1)],
    ),
    case(
        "the file with the same captured value",
        rule("forbidden", from_="{lib}/api.h", to="{lib}/impl.h"),
        {"a/api.h": includes("b/impl.h", "impl.h"), "a/impl.h": "", "b/impl.h": ""},
        [("a/api.h", 2)],
    ),
]
MUST_NOT_FIRE = [
    case("an include the other way", CL_TO_NEON, {"cl/a.h": "", "neon/n.h": includes("cl/a.h")}),
    case(
        "a file that the protected ones do not reach",
        CL_TO_NEON,
        {"cl/a.c": "", "m.h": includes("neon/n.h"), "neon/n.h": ""},
    ),
    case(
        "a chain, when only direct includes count",
        rule("forbidden", from_="cl/", to="neon/", direct=True),
        {"cl/a.c": includes("m.h"), "m.h": includes("neon/n.h"), "neon/n.h": ""},
    ),
    case(
        "a chain through a wrapper",
        rule("forbidden", from_="a.c", to="n/", through="w.h"),
        {"a.c": includes("w.h"), "w.h": includes("m.h"), "m.h": includes("n/n.h"), "n/n.h": ""},
    ),
    case("an include in a comment", CL_TO_NEON, {"cl/a.c": '// #include "neon/n.h"\n', "neon/n.h": ""}),
]


@pytest.mark.parametrize(("config", "files", "places"), MUST_FIRE)
def test_must_fire(box, config, files, places):
    box.write(files, config)
    assert check().places == places


@pytest.mark.parametrize(("config", "files"), MUST_NOT_FIRE)
def test_must_not_fire(box, config, files):
    box.write(files, config)
    assert check().findings == []


def test_a_source_that_is_banned_too_passes_no_chain_on(box):
    box.write({"a.c": includes("b.c"), "b.c": includes("c.c"), "c.c": ""}, rule("forbidden", from_="**", to="*.c"))
    result = check()
    assert [finding["sources"] for finding in result.findings] == [["a.c"], ["b.c"]]
    assert result.messages("forbidden") == ["no file may include *.c"] * 2


def test_a_chain_of_50000_files(box):
    box.write(config=rule("forbidden", from_="f0.h", to="f49999.h"))
    [finding] = check(save_chain(box, 50_000)).findings
    assert len(finding["chain"]) == 49_999
