"""A chain through a header that the build makes, from a template or a grammar, is never passed in silence."""

import pytest
from link_support import assert_clean, database, doubts
from support import check, rule, run

BAN = rule("forbidden", from_="app/", to="secret/")
NO_THREADS = rule("forbidden", from_="app/", to="<pthread.h>")
WITH_THREADS = {"app/a.c": '#include "config.h"\n', "cmake/config.h.in": "#include <pthread.h>\n"}


def configure(box):
    """Gives a compile database that searches build/, which git ignores."""
    box.write({".gitignore": "build/\n", "build/CMakeCache.txt": ""})
    box.git("init", "-q")
    return database(box, {"app/a.c": "-I. -Ibuild"})


@pytest.mark.parametrize(
    ("written", "template", "is_meant"),
    [
        ('"proj/config.h"', "cmake/config.h.in", True),
        ("<app/config.h>", "cmake/config.h.in", True),
        ("<ssl/config.h>", "cmake/config.h.in", False),
        ('"config.h"', "cmake_config.h.in", True),
        ('"config.h"', "config.h.meson", True),
        ('"config.h"', "config_h.in", True),
        ('"config.h"', "config.hin", True),
        ("<config.h>", "config.in.h", True),
        ('"config.h"', "other_config.h.in", False),
    ],
)
def test_a_template_may_make_a_header_of_its_name_anywhere(box, written, template, is_meant):
    box.write({"app/a.c": f"#include {written}\n", template: "#include <secret/s.h>\n", "secret/s.h": ""}, BAN)
    assert any("leads to secret/s.h" in doubt for doubt in doubts()) == is_meant


def test_each_template_of_a_name_counts(box):
    files = {"a/config.h.in": "#include <plain.h>\n", "b/config.h.in": "#include <secret/s.h>\n"}
    box.write(files | {"app/a.c": '#include "config.h"\n', "plain.h": "", "secret/s.h": ""}, BAN)
    assert "leads to secret/s.h" in doubts()[0]


@pytest.mark.parametrize(("block", "is_in_header"), [("%code requires {\n{}}\n", True), ("%{\n{}%}\n", False)])
@pytest.mark.parametrize(("line_end", "encoding"), [("\n", "utf-8"), ("\r", "utf-8"), ("\r\n", "utf-16")])
def test_the_header_of_a_grammar_has_the_includes_that_it_requires(box, block, is_in_header, line_end, encoding):
    text = block.replace("{}", "#include <secret/s.h>\n") + "%%\na: ;\n"
    grammar = text.replace("\n", line_end).encode(encoding)
    box.write({"app/a.c": '#include "parse.tab.h"\n', "parse.y": grammar, "secret/s.h": ""}, BAN)
    assert bool(doubts()) == is_in_header


@pytest.mark.parametrize("kind", ["max-depth", "max-includes"])
@pytest.mark.parametrize("limit", [2, 3])
def test_a_generated_header_counts_besides_what_it_leads_to(box, kind, limit):
    files = {"a.c": '#include "p.h"\n', "p.h": '#include "gen.h"\n', "gen.h.in": '#include "q.h"\n', "q.h": ""}
    box.write(files, rule(kind, files="a.c", limit=limit))
    assert len(doubts()) == (limit == 2)


@pytest.mark.parametrize("template", ["config.h.in", "cmake/config.h.cmake"])
def test_one_platforms_copy_of_a_generated_header_is_only_a_candidate(box, template):
    box.write({"app/a.c": '#include "config.h"\n', "secret/config.h": "", template: ""}, BAN)
    assert check().errors == []
    assert "if it means secret/config.h" in doubts()[0]


@pytest.mark.parametrize("search_path", ["", 'include-dirs = ["."]\n'])
@pytest.mark.parametrize("namesake", ["win32/config.h", "third/foo/src/config.h"])
def test_a_namesake_does_not_hide_the_chain_through_a_template(box, search_path, namesake):
    files = {"app/a.c": '#include "config.h"\n', "config.h.in": "#include <secret/s.h>\n", "secret/s.h": ""}
    box.write(files | {namesake: ""}, search_path + BAN)
    assert "leads to secret/s.h" in doubts()[0]


@pytest.mark.parametrize("template", ["third/foo/version.h.in", "docs/version.h.in", "src/version.y"])
def test_a_template_that_is_further_away_is_no_rival(box, template):
    files = {"src/app/a.c": '#include "version.h"\n', "src/core/version.h": "", template: ""}
    box.write(files, rule("unresolved"))
    assert_clean()


@pytest.mark.parametrize(
    ("written", "template", "namesake"),
    [
        ('"config.h"', "config.h.in", "app/win32/config.h"),
        ('"config.h"', "cmake/templates/config.h.in", "win32/config.h"),
        ('"config.h"', "builds/cmake/config.h.in", "win32/config.h"),
        ("<foo/config.h>", "include/foo/config.h.in", "win32/foo/config.h"),
    ],
)
def test_a_template_in_its_usual_place_outranks_a_platforms_copy(box, written, template, namesake):
    box.write({"app/a.c": f"#include {written}\n", template: "#include <secret/s.h>\n", "secret/s.h": "", namesake: ""})
    box.write(config=BAN + rule("forbidden", "copy", from_="app/a.c", to=namesake))
    assert check().errors == []
    assert check().findings[0]["rules"] == ["r", "copy"]


def test_a_grammar_leaves_a_written_header_of_its_name_the_likeliest(box):
    files = {"app/a.c": '#include "parser.h"\n', "src/parser.y": "%%\n", "src/include/parser.h": "", "secret/s.h": ""}
    box.write(files, BAN + rule("forbidden", "header", from_="app/", to="src/include/") + rule("unresolved", "u"))
    assert [(each["rule"], each["type"]) for each in check().findings] == [("header", "forbidden")]
    box.write({"src/parser.y": "%code requires {\n#include <secret/s.h>\n}\n%%\n"})
    assert [each["rules"] for each in check().findings] == [["r", "header"]]


def test_a_template_in_a_folder_that_other_includes_need_is_a_rival(box):
    files = {"app/a.c": '#include "config.h"\n#include "common.h"\n', "src/common.h": "", "src/config.h.cmake": ""}
    box.write(files | {"src/gsm/config.h": ""}, rule("forbidden", from_="app/", to="src/gsm/"))
    assert check().errors == []
    assert "if it means src/gsm/config.h" in doubts()[0]


def test_a_grammar_beside_the_includer_outranks_a_namesake(box):
    box.write({"app/a.c": '#include "parser.h"\n', "app/parser.y": "%%\n", "secret/parser.h": ""}, BAN)
    assert check().errors == []
    assert "if it means secret/parser.h" in doubts()[0]


@pytest.mark.parametrize("written", ['"parser.h"', "<parser.h>", '"sql/parser.h"'])
def test_a_grammar_counts_in_a_build_that_is_only_configured(box, written):
    grammar = "%code requires {\n#include <secret/s.h>\n}\n%%\n"
    box.write({"app/a.c": f"#include {written}\n", "sql/parser.y": grammar, "secret/s.h": ""}, BAN)
    assert "leads to secret/s.h" in doubts(configure(box))[0]


def test_one_template_may_include_the_header_of_another(box):
    files = {"lib/config.h.in": '#include "version.h"\n', "lib/version.h.in": "#include <secret/s.h>\n"}
    box.write(files | {"app/a.c": '#include "lib/config.h"\n', "secret/s.h": ""}, BAN)
    assert "leads to secret/s.h" in doubts()[0]


@pytest.mark.parametrize("operand", ['"@BACKEND@"', "<${BACKEND}>", "BACKEND"])
def test_an_include_that_the_build_fills_in_may_be_anything_until_it_has(box, operand):
    files = {"app/a.c": '#include "config.h"\n', "config.h.in": f"#include {operand}\n", "secret/s.h": ""}
    box.write(files, BAN)
    commands = configure(box)
    assert " in config.h.in)" in doubts(commands)[0]
    box.write({"build/config.h": "#include <stdio.h>\n"})
    assert_clean(commands)


def test_an_external_header_behind_a_template_is_a_doubt_until_it_is_settled(box):
    box.write(WITH_THREADS, NO_THREADS)
    assert "leads to <pthread.h>. Take that include out" in doubts()[0]
    run("graph", "--format", "json", "--output", "saved.json")
    assert doubts("saved.json") == doubts()
    box.write(config='settled = ["<config.h>"]\n' + NO_THREADS)
    assert_clean()


def test_an_external_header_behind_a_built_one_is_a_doubt(box):
    box.write({"app/a.c": '#include "a.pb.h"\n', "build/a.pb.h": "#include <pthread.h>\n"}, NO_THREADS)
    assert "leads to <pthread.h>" in doubts(configure(box))[0]


def test_a_required_header_may_come_through_a_template(box):
    box.write(WITH_THREADS, rule("required", from_="app/", to="<pthread.h>"))
    assert check().errors == []
    assert "leads to <pthread.h>" in doubts()[0]


@pytest.mark.parametrize(
    "config",
    [
        rule("forbidden", from_="app/", to="<windows.h>"),
        rule("forbidden", from_="app/", to="<pthread.h>", direct=True),
        rule("allowed", from_="app/", to="<config.h>"),
        rule("max-includes", files="app/", limit=1),
    ],
)
def test_an_external_header_behind_a_template_is_nothing_to_a_rule_that_does_not_look_there(box, config):
    box.write(WITH_THREADS, config)
    assert_clean()


def test_a_built_header_does_not_hide_an_edit_to_its_template(box):
    files = {"app/a.c": '#include "config.h"\n', "config.h.in": "#include <secret/s.h>\n", "secret/s.h": ""}
    box.write(files | {"build/config.h": "#define OLD\n"}, BAN)
    assert "leads to secret/s.h" in doubts(configure(box))[0]
    assert "leads to secret/s.h" in doubts()[0]
