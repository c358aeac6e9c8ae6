import pytest
from support import LEAK, NO_NEON, check, rule, run


def test_dead_selectors_are_all_named_with_the_nearest_path(box):
    box.write(
        {f"src/{name}": text for name, text in LEAK.items()},
        rule("forbidden", from_="cl/", to="src/noen/") + rule("acyclic", "b", files="utl.h"),
    )
    result = run("check", expect=2)
    assert result.code == 2
    assert [line.split("Did you mean ")[1] for line in result.err.splitlines()] == [
        "'src/cl/'?",
        "'src/neon/'?",
        "'util.h'?",
    ]
    assert result.err.startswith("incguard: incguard.toml:4: ")


@pytest.mark.parametrize(
    "config",
    [
        rule("forbidden", from_="cl/", to="gone/", allow_empty=True),
        rule("forbidden", from_="cl/", to="<gone.h>"),
        'extends = ["armnn"]',
    ],
)
def test_what_may_match_nothing(box, config):
    result = box.write(LEAK, config) and check("--strict")
    assert (result.code, result.findings) == (0, [])


def test_on_partial_input_a_dead_selector_is_a_notice(box):
    result = box.write(LEAK, NO_NEON) and check("neon")
    assert result.code == 0 and "from = 'cl/' matches no file" in result.notices["no-match"]


def test_dead_patterns_and_exceptions_are_warnings(box):
    exceptions = 'except = [\n  { from = "common/", to = "neon/" },\n  { from = "cl/", to = "<vector>" },\n]\n'
    box.write(LEAK, rule("forbidden", from_=["cl/", "gone/"], to="neon/") + exceptions)
    result = check()
    assert [(each["type"], each["path"], each["line"]) for each in result.findings] == [
        ("unused", "incguard.toml", 4),
        ("unused", "incguard.toml", 8),
    ]
    assert (result.code, result.json["summary"]["suppressed"]) == (0, 1)


INCLUDE = '#include "neon/n.h"'


@pytest.mark.parametrize(
    ("text", "errors", "warning"),
    [
        (f"{INCLUDE} // incguard: ignore[no-neon] legacy", 0, None),
        (f"/* incguard: ignore[no-neon] legacy */\n{INCLUDE}", 0, None),
        (f"/* incguard: ignore[no-neon]\n * legacy */\n{INCLUDE}", 0, None),
        (f"#if 0\n{INCLUDE} // incguard: ignore[no-neon] legacy\n#endif", 0, None),
        (f'auto s = "// incguard: ignore[no-neon] x";\n{INCLUDE}', 1, None),
        (f"{INCLUDE} /* incguard: ignore[no-neon] */", 0, "gives no reason"),
        (f"{INCLUDE} // incguard: ignore[no-noen] legacy", 1, "Did you mean 'no-neon'?"),
        (f"{INCLUDE} // incguard: ignore", 1, "names no rule"),
        (f"#include <x> // incguard: ignore[no-neon] legacy\n{INCLUDE}", 1, "hides nothing"),
        (f"// incguard: ignore[no-neon] legacy\n\n{INCLUDE}", 1, "not on an include's line"),
    ],
)
def test_suppressions(box, text, errors, warning):
    result = box.write(LEAK | {"common/util.h": text}, NO_NEON) and check()
    assert len(result.places) == errors
    assert [warning in message for message in result.messages("unused")] == [True] * bool(warning)
    run("graph", "--output", "graph.json")
    assert check("graph.json").findings == result.findings


def test_a_suppression_on_the_way_removes_only_its_own_sources_from_its_own_rule(box):
    box.write(
        LEAK | {"cl/a.cpp": "// incguard: ignore[no-neon] one\n// incguard: ignore[deep] two\n" + LEAK["cl/a.cpp"]}
    )
    box.write(
        config=NO_NEON
        + rule("forbidden", "other", from_="a.cpp", to="neon/")
        + rule("max-depth", "deep", files="a.cpp", limit=1)
    )
    assert [each["sources"] for each in check().findings] == [["cl/b.cpp", "cl/b.h"], ["cl/a.cpp"]]


def test_files_outside_the_configured_inputs_still_exist(box):
    rules = rule("forbidden", from_="src/", to="legacy/") + rule(
        "required", "own", from_="src/{n}.c", to="include/{n}.h"
    )
    box.write({"src/a.c": "", "include/a.h": "", "legacy/l.h": ""}, 'inputs = ["src"]\n' + rules)
    assert (check().code, check().places) == (1, [("src/a.c", None)])


def test_a_capture_that_takes_files_out_is_not_dead(box):
    box.write({"src/a/a.h": "", "src/b/b.h": ""}, rule("forbidden", from_="src/{l}/", to=["src/*/", "!src/{l}/"]))
    assert check("--strict").code == 0
