"""deps-files: the include rules of Chromium's DEPS files."""

import pytest
from rule_cases import case, includes
from support import check, rule, run

RULE = rule("deps-files")


def general(*rules):
    return f"include_rules = {list(rules)!r}\n"


def specific(table):
    return f"specific_include_rules = {table!r}\n"


REVIEWED = "new_usages_require_review = True\n"
# The DEPS files, the includer and the spelling.
DENIED = [
    case("no rule", {"DEPS": ""}, "ui/a.cc", "db/b.h"),
    case("a prefix that ends inside a name", {"DEPS": general("+d")}, "ui/a.cc", "db/b.h"),
    case("the last match wins", {"DEPS": general("+db/b.h", "-db")}, "ui/a.cc", "db/b.h"),
    case("a child overrides", {"DEPS": general("+db"), "ui/DEPS": general("-db")}, "ui/a.h", "db/b.h"),
    case("the root does not allow itself", {"DEPS": ""}, "a.cc", "db/b.h"),
    case("a specific rule comes first", {"DEPS": general("+db") + specific({"a": ["-db"]})}, "ui/ab.cc", "db/b.h"),
    case("a regex is anchored at the start", {"DEPS": specific({"test": ["+db"]})}, "ui/a_test.cc", "db/b.h"),
    case(
        "a parent's key beats a child's other key",
        {"DEPS": specific({".*": ["-db"]}), "ui/DEPS": specific({"a": ["+db"]})},
        "ui/a.cc",
        "db/b.h",
    ),
    case("noparent", {"DEPS": general("+db"), "ui/DEPS": "noparent = True"}, "ui/a.cc", "db/b.h"),
    case("noparent drops the folders above", {"ui/menu/DEPS": "noparent = True"}, "ui/menu/a.cc", "ui/b.h"),
    case("a folder under review", {"DEPS": general("+db"), "db/key/DEPS": REVIEWED}, "ui/a.cc", "db/key/b.h"),
    case("a path with ..", {"DEPS": ""}, "ui/a.cc", "../db/b.h"),
    case("a backslash", {"DEPS": general("+db")}, "ui/a.cc", "db\\b.h"),
    case("deps grants nothing", {"DEPS": "deps = {'db': Var('x') + '/db'}"}, "ui/a.mm", "db/b.h"),
]
ALLOWED = [
    case("a folder above", {"DEPS": ""}, "ui/menu/a.cc", "ui/b.h"),
    case("a parent's ban, inside the banned folder", {"ui/DEPS": general("-ui/menu")}, "ui/menu/a.cc", "ui/menu/b.h"),
    case("the last match wins", {"DEPS": general("-db/b.h", "+db")}, "ui/a.cc", "db/b.h"),
    case("for now", {"DEPS": general("!db/b.h")}, "ui/a.cc", "db/b.h"),
    case(
        "equal keys extend one list",
        {"DEPS": specific({".*": ["-db"]}), "ui/DEPS": specific({".*": ["+db"]})},
        "ui/a.cc",
        "db/b.h",
    ),
    case("a regex in a plain string", {"DEPS": 'specific_include_rules = {"a\\.cc": ["+db"]}'}, "ui/a.cc", "db/b.h"),
    case("a skipped folder", {"DEPS": "skip_child_includes = ['ui']"}, "ui/menu/a.cc", "db/b.h"),
    case("a rule at the reviewed folder", {"DEPS": general("+db/key"), "db/key/DEPS": REVIEWED}, "a.cc", "db/key/b.h"),
    case(
        "a review that is reset",
        {"DEPS": general("+db"), "db/DEPS": REVIEWED, "db/open/DEPS": "new_usages_require_review = False"},
        "ui/a.cc",
        "db/open/b.h",
    ),
    case("a name without a folder", {"DEPS": ""}, "ui/a.cc", "b.h"),
    case("angles", {"DEPS": ""}, "ui/a.cc", "<db/b.h>"),
    case("an ending that checkdeps leaves out", {"DEPS": "", "b.cc": ""}, "ui/a.hpp", "db/b.h"),
]


@pytest.mark.parametrize(("deps", "includer", "spelling"), DENIED)
def test_must_fire(box, deps, includer, spelling):
    box.write({**deps, includer: includes(spelling)})
    assert check("--config", "chromium").places == [(includer, 1)]


@pytest.mark.parametrize(("deps", "includer", "spelling"), ALLOWED)
def test_must_not_fire(box, deps, includer, spelling):
    box.write({**deps, includer: includes(spelling)})
    assert check("--config", "chromium").findings == []


def test_the_message_has_the_deciding_line(box):
    box.write({"ui/DEPS": 'include_rules = [\n  "+db",\n  "-db/raw",\n]\n', "ui/a.cc": includes("db/raw/b.h")}, RULE)
    assert check().messages("deps-files") == ['"db/raw/b.h" is denied by "-db/raw" at ui/DEPS:3']


def test_comments_and_else_are_read_as_the_compiler_does(box):
    source = '/*\n#include "db/a.h"\n*/\n#if 0\n#include "db/b.h"\n#else\n#include "db/c.h" // "x"\n#endif\n'
    box.write({"DEPS": "", "ui/a.cc": source}, RULE)
    assert check().places == [("ui/a.cc", 7)]


def test_a_new_use_of_a_temporary_rule_is_a_warning(box):
    box.write({"DEPS": general("!db"), "ui/a.cc": includes("db/old.h")}, RULE).commit()
    box.append("ui/a.cc", includes("db/new.h"))
    assert check("--strict").findings == []
    [finding] = check("--since", "HEAD", expect=0).findings
    assert (finding["severity"], finding["line"]) == ("warning", 2)


def test_since_sees_a_rule_that_was_taken_away(box):
    box.write({"DEPS": general("+db"), "ui/a.cc": includes("db/b.h")}, RULE).commit()
    box.write({"DEPS": ""})
    assert check("--since", "HEAD").places == [("ui/a.cc", 1)]


def test_a_changed_deps_file_is_seen_through_the_cache(box, settled):
    box.write({"DEPS": general("+db"), "ui/a.cc": includes("db/b.h")}, RULE)
    check(expect=0)
    box.write({"ui/DEPS": general("-db")})
    check(expect=1)
    box.write({"ui/DEPS": general("+db", "+x")})
    check(expect=0)


def test_a_repeated_key_is_a_warning(box):
    deps = 'specific_include_rules = {\n".*": ["+db"],\n".*": ["+net"],\n}\n'
    box.write({"DEPS": deps, "ui/a.cc": includes("db/b.h")}, RULE)
    report = check()
    assert report.places == [("ui/a.cc", 1)]
    assert report.messages("unused") == ["'.*' is repeated, which drops the rules at line 2. Join the two."]


@pytest.mark.parametrize(
    "second_line",
    [
        "include_rules = ['+a' '+b'",
        "include_rules = ['+' + name]",
        "include_rules += ['+a']",
        "include_rules.append('+a')",
        "include_rules = ['a']",
        "include_rules = ['']",
        "include_rules = ['+a/']",
        "specific_include_rules = {'(': ['+a']}",
    ],
)
def test_a_deps_file_that_cannot_be_read(box, second_line):
    box.write({"ui/DEPS": f"# rules\n{second_line}\n", "ui/a.cc": ""}, RULE)
    assert "ui/DEPS:2: " in run("check", expect=2).err


def test_a_deps_file_is_never_run(box):
    box.write({"DEPS": "open('ran', 'w')\n", "a.cc": ""}, RULE)
    check(expect=0)
    assert not (box.root / "ran").exists()


def test_a_project_with_no_deps_file(box):
    box.write({"a.cc": ""}, RULE)
    assert "there is no DEPS file" in run("check", expect=2).err


def test_suppressions_and_the_baseline(box):
    box.write({"DEPS": "", "ui/a.cc": '#include "db/a.h" // incguard: ignore[r] for now\n#include "db/b.h"\n'}, RULE)
    assert check().places == [("ui/a.cc", 2)]
    run("baseline")
    box.append("ui/a.cc", includes("db/c.h"))
    assert check().places == [("ui/a.cc", 3)]


def test_init_proposes_the_rule(box):
    box.write({"DEPS": general("+db"), "ui/a.cc": includes("db/b.h"), "db/b.h": ""})
    run("init")
    check(expect=0)
    box.append("ui/a.cc", includes("net/c.h"))
    assert check().messages("deps-files")
