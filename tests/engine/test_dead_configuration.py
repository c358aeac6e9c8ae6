"""Patterns that match nothing, and exceptions and suppressions that are written in vain."""

import pytest
from rule_cases import case
from support import LEAK, NO_NEON, check, rule, run


def test_dead_selectors_are_all_named_with_the_nearest_path(box):
    files = {f"src/{name}": text for name, text in LEAK.items()}
    box.write(files, rule("forbidden", from_="cl/", to="src/noen/") + rule("acyclic", "b", files="utl.h"))
    result = run("check", expect=2)
    suggestions = [line.split("Did you mean ")[1] for line in result.err.splitlines()]
    assert suggestions == ["'src/cl/'?", "'src/neon/'?", "'util.h'?"]
    assert result.err.startswith("incguard: incguard.toml:4: ")


@pytest.mark.parametrize(
    "config",
    [
        case("a rule with allow-empty", rule("forbidden", from_="cl/", to="gone/", allow_empty=True)),
        case("a spelling", rule("forbidden", from_="cl/", to="<gone.h>")),
        case("a pack", 'extends = ["armnn"]'),
    ],
)
def test_what_may_match_nothing(box, config):
    box.write(LEAK, config)
    assert check("--strict", expect=0).findings == []


def test_on_partial_input_a_dead_selector_is_a_notice(box):
    box.write(LEAK, NO_NEON)
    result = check("neon", expect=0)
    assert "from = 'cl/' matches no file" in result.notices["no-match"]


def test_dead_patterns_and_exceptions_are_warnings(box):
    exceptions = 'except = [\n  { from = "common/", to = "neon/" },\n  { from = "cl/", to = "<vector>" },\n]\n'
    box.write(LEAK, rule("forbidden", from_=["cl/", "gone/"], to="neon/") + exceptions)
    result = check(expect=0)
    assert [(each["type"], each["path"], each["line"]) for each in result.findings] == [
        ("unused", "incguard.toml", 4),
        ("unused", "incguard.toml", 8),
    ]
    assert result.json["summary"]["suppressed"] == 1


INCLUDE = '#include "neon/n.h"'


def check_with_header(box, text):
    """Checks the sources, and asserts that a graph that is saved from them gives the same."""
    box.write(LEAK | {"common/util.h": text}, NO_NEON)
    result = check()
    run("graph", "--output", "graph.json")
    # A saved graph has no text to mend.
    assert check("graph.json").findings == [finding | {"fixable": False} for finding in result.findings]
    return result


@pytest.mark.parametrize(
    "text",
    [
        case("on the same line", f"{INCLUDE} // incguard: ignore[no-neon] legacy"),
        case("on the line above", f"/* incguard: ignore[no-neon] legacy */\n{INCLUDE}"),
        case("with its reason on a second line", f"/* incguard: ignore[no-neon]\n * legacy */\n{INCLUDE}"),
        case("under #if 0", f"#if 0\n{INCLUDE} // incguard: ignore[no-neon] legacy\n#endif"),
    ],
)
def test_a_good_suppression_gives_no_finding(box, text):
    assert check_with_header(box, text).findings == []


def test_a_string_is_no_suppression(box):
    result = check_with_header(box, f'auto s = "// incguard: ignore[no-neon] x";\n{INCLUDE}')
    assert [finding["type"] for finding in result.findings] == ["forbidden"]


@pytest.mark.parametrize(
    ("text", "errors", "warning"),
    [
        case("no reason", f"{INCLUDE} /* incguard: ignore[no-neon] */", 0, "gives no reason"),
        case("a misspelled id", f"{INCLUDE} // incguard: ignore[no-noen] legacy", 1, "Did you mean 'no-neon'?"),
        case("no id", f"{INCLUDE} // incguard: ignore", 1, "names no rule"),
        case("another include", f"#include <x> // incguard: ignore[no-neon] legacy\n{INCLUDE}", 1, "hides nothing"),
        case("two lines above", f"// incguard: ignore[no-neon] legacy\n\n{INCLUDE}", 1, "not on an include's line"),
    ],
)
def test_a_faulty_suppression_is_a_warning(box, text, errors, warning):
    result = check_with_header(box, text)
    assert len(result.places) == errors
    [message] = result.messages("unused")
    assert warning in message


def test_a_suppression_on_the_way_removes_only_its_own_sources_from_its_own_rule(box):
    comments = "// incguard: ignore[no-neon] one\n// incguard: ignore[deep] two\n"
    other = rule("forbidden", "other", from_="a.cpp", to="neon/")
    deep = rule("max-depth", "deep", files="a.cpp", limit=1)
    box.write(LEAK | {"cl/a.cpp": comments + LEAK["cl/a.cpp"]}, NO_NEON + other + deep)
    assert [each["sources"] for each in check().findings] == [["cl/b.cpp", "cl/b.h"], ["cl/a.cpp"]]


def test_files_outside_the_configured_inputs_still_exist(box):
    no_legacy = rule("forbidden", from_="src/", to="legacy/")
    own_header = rule("required", "own", from_="src/{n}.c", to="include/{n}.h")
    box.write({"src/a.c": "", "include/a.h": "", "legacy/l.h": ""}, 'inputs = ["src"]\n' + no_legacy + own_header)
    assert check(expect=1).places == [("src/a.c", None)]


def test_a_capture_that_takes_files_out_is_not_dead(box):
    box.write({"src/a/a.h": "", "src/b/b.h": ""}, rule("forbidden", from_="src/{l}/", to=["src/*/", "!src/{l}/"]))
    assert check("--strict").code == 0
