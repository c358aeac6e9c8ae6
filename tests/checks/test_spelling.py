"""spelling: includes must be written one way."""

import pytest
from doxygen_support import doxygen
from rule_cases import case, includes
from support import check, rule, run

STD_IN_ANGLES = rule("spelling", to="@std", form="angle")
NO_DOTS = rule("spelling", relative=False)
NO_REPEATS = rule("spelling", duplicates=False)

MUST_FIRE = [
    case("a standard header in quotes", STD_IN_ANGLES, {"a.c": includes("stdio.h")}, [("a.c", 1)]),
    case(
        "a project header in angles",
        rule("spelling", to="**", form="quote"),
        {"a.c": includes("<vector>", "<lib/l.h>"), "lib/l.h": ""},
        [("a.c", 2)],
    ),
    case("a path with two dots", NO_DOTS, {"x/a.c": includes("../b.h"), "b.h": ""}, [("x/a.c", 1)]),
    case("a repeat", NO_REPEATS, {"a.c": includes("a.h", "a.h"), "a.h": ""}, [("a.c", 2)]),
    case("a repeat under another spelling", NO_REPEATS, {"a.c": includes("a.h", "./a.h"), "a.h": ""}, [("a.c", 2)]),
]
MUST_NOT_FIRE = [
    case("a standard header in angles", STD_IN_ANGLES, {"a.c": includes("<stdio.h>")}),
    case("an include of something that is not checked", STD_IN_ANGLES, {"a.c": includes("a.h"), "a.h": ""}),
    case("two dots within a name", NO_DOTS, {"a.c": includes("a..h"), "a..h": ""}),
    case(
        "a repeat under another condition",
        NO_REPEATS,
        {"a.c": "#if A\n#include <map>\n#else\n#include <map>\n#endif\n"},
    ),
    case("the same include in two files", NO_REPEATS, {"a.c": includes("<map>"), "b.c": includes("<map>")}),
]


@pytest.mark.parametrize(("config", "files", "places"), MUST_FIRE)
def test_must_fire(box, config, files, places):
    box.write(files, config)
    assert check().places == places


@pytest.mark.parametrize(("config", "files"), MUST_NOT_FIRE)
def test_must_not_fire(box, config, files):
    box.write(files, config)
    assert check().findings == []


REPEATS = {
    "src/once.h": "#pragma once\nint once;\n",
    "src/pack.h": "#pragma pack(push, 1)\n",
    "src/guarded.c": '#include "once.h"\nint a;\n#include "once.h"\n',
    "src/standard.c": "#include <stdio.h>\nint a;\n#include <stdio.h>\n",
    "src/comment.c": "#include <sdk.h>\n\n// int a;\n#include <stdio.h>\n#include <sdk.h>\n",
    "src/third.c": '#include "pack.h"\nint a;\n#include "pack.h"\n#include "pack.h"\n',
    # These may be meant.
    "src/unguarded.c": '#include "pack.h"\nint a;\n#include "pack.h"\n',
    "src/outside.c": "#include <pshpack1.h>\nint a;\n#include <pshpack1.h>\n",
    "src/assert.c": "#include <assert.h>\nint a;\n#include <assert.h>\n",
    "src/around.c": '#include "pack.h"\n#include "once.h"\n#include "pack.h"\n',
    "src/longer.h": "#undef T\n#define T long\n",
    "src/template.c": '#include <template.h>\n#include "longer.h"\n#include <template.h>\n',
    "src/pragma.c": '#include "pack.h"\n#pragma pack(pop)\n#include "pack.h"\n',
}
IDLE_REPEATS = [("src/comment.c", 5), ("src/guarded.c", 3), ("src/standard.c", 3), ("src/third.c", 4)]


def test_a_repeat_after_code_is_a_finding_only_if_it_is_known_to_do_nothing(box):
    box.write(REPEATS, NO_REPEATS)
    assert check().places == IDLE_REPEATS
    run("graph", "--output", "graph.json")
    for path in REPEATS:
        (box.root / path).unlink()
    assert check("graph.json").places == IDLE_REPEATS


@pytest.mark.parametrize("folder", ["html", "xml"])
def test_docs_show_the_code_between_repeats(box, tmp_path, folder):
    box.write(REPEATS, NO_REPEATS)
    doxygen(box.root, tmp_path / "docs", GENERATE_XML="YES", SOURCE_BROWSER="YES")
    for path in REPEATS:
        (box.root / path).unlink()
    found = check(tmp_path / "docs" / folder).places
    assert [(f"src/{path.removeprefix('src/')}", line) for path, line in found] == IDLE_REPEATS


def test_the_cache_sees_a_repeat_lose_its_purpose(box, settled):
    box.write({path: REPEATS[path] for path in ("src/pack.h", "src/unguarded.c")}, NO_REPEATS)
    check(expect=0)
    box.write({"src/pack.h": REPEATS["src/once.h"]})
    check(expect=1)
    box.write({"src/pack.h": REPEATS["src/pack.h"]})
    check(expect=0)
    box.write({"src/unguarded.c": REPEATS["src/unguarded.c"].replace("int a;", "")})
    check(expect=1)


def test_one_message_gives_all_the_faults_of_an_include(box):
    files = {"x/a.c": includes("b.h", "../b.h"), "b.h": ""}
    box.write(files, rule("spelling", relative=False, duplicates=False))
    assert check().messages("spelling") == [""""../b.h" must not use '..' and repeats the include on line 1"""]


def test_a_rule_that_asks_for_nothing_is_exit_2(box):
    box.write({"a/x.h": "", "b/y.h": ""}, rule("spelling"))
    assert "checks nothing" in run("check", expect=2).err
