"""A suppression at the top of a file covers the findings about the file itself."""

import pytest
from rule_cases import case
from support import check, rule, run

COMMENT = "// incguard: ignore[r] on purpose\n"
FILES = {"a.h": '#include "b.h"\nint a;\n', "b.h": '#pragma once\n#include "c.h"\n', "c.h": "#pragma once\n"}
USER = {"m.c": '#include "a.h"\n'}
GUARDS = rule("guards")
RULES = [
    case("guards", GUARDS, {}),
    case("orphans", rule("orphans"), {}),
    case("required", rule("required", from_="a.h", to="m.c"), USER),
    case("max-depth", rule("max-depth", limit=1), {}),
    case("max-includes", rule("max-includes", limit=1), {}),
    case("max-lines", rule("max-lines", limit=4), {}),
    case("max-dependents", rule("max-dependents", files="a.h", limit=0), USER),
]


@pytest.mark.parametrize(("config", "others"), RULES)
def test_it_covers_the_file_in_the_sources_and_in_a_saved_graph(box, settled, config, others):
    box.write(FILES | others, config)
    assert [path for path, _ in check(expect=1).places] == ["a.h"]
    box.write({"a.h": f"{COMMENT}\n{FILES['a.h']}"})
    run("graph", "--output", "graph.json")
    for inputs in ([], [], ["graph.json"]):
        result = check("--strict", *inputs, expect=0)
        assert result.json["summary"]["suppressed"] == 1
    box.write(FILES)
    check(expect=1)


@pytest.mark.parametrize(
    "text", [f"/* Licence */\n{COMMENT}int a;\n", f"#define N 1\n{COMMENT}int a;\n", f"#undef N\n{COMMENT}"]
)
def test_where_it_may_stand(box, text):
    box.write({"a.h": text}, GUARDS)
    check("--strict", expect=0)


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        case("after code", f"int a;\n{COMMENT}", "is not at the top of the file"),
        case("after an include", f"#include <a>\n\n{COMMENT}int a;\n", "is not at the top of the file"),
        case("before an include", f"{COMMENT}#include <a>\n", "since it is for one include"),
    ],
)
def test_a_misplaced_one_covers_nothing_and_is_not_removed(box, text, warning):
    box.write({"a.h": text}, GUARDS)
    result = check(expect=1)
    assert warning in result.messages("unused")[0]
    assert [each["fixable"] for each in result.findings if each["type"] == "unused"] == [False]


def test_a_misplaced_one_keeps_the_guard_from_being_fixed(box):
    text = f"{COMMENT}#include <map>\nint a;\n"
    box.write({"a.h": text}, GUARDS)
    assert "out of place" in check("--fix", expect=1).rule_findings[0]["not-fixed"]
    assert box.read("a.h") == text


def test_the_files_above_still_count_its_includes(box):
    box.write(FILES | USER | {"a.h": f"{COMMENT}\n{FILES['a.h']}"}, rule("max-depth", limit=1))
    [finding] = check(expect=1).findings
    assert (finding["path"], finding["value"]) == ("m.c", 3)


def test_one_that_covers_nothing_is_unused(box):
    box.write({"a.h": f"{COMMENT}#pragma once\n"}, GUARDS)
    assert check().messages("unused") == ["this suppression hides nothing. Remove it."]
    run("check", "--fix", "--strict", expect=0)
    assert box.read("a.h") == "#pragma once\n"


def test_removing_one_is_new_since_a_revision(box):
    box.write({"a.h": f"{COMMENT}int a;\n"}, GUARDS).commit()
    box.write({"a.h": "int a;\n"})
    check("--since", "HEAD", expect=1)
