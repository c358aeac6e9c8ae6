"""What is not understood is a doubt, its remedy clears it, and the common cases are edges."""

import json
import os

import pytest
from link_support import assert_clean, doubts
from support import check, edges, graph, includes_of, rule, run, symlink

BAN = rule("forbidden", from_="app/", to="secret/")
SEARCHED = 'include-dirs = ["app"]\n'


def write_database(box, *commands):
    entries = [{"directory": str(box.root), "file": command.split()[-1], "command": command} for command in commands]
    box.write({"compile_commands.json": json.dumps(entries)})
    return "compile_commands.json"


def link(box, name, target):
    path = box.root / name
    path.parent.mkdir(parents=True, exist_ok=True)
    symlink(os.path.relpath(box.root / target, path.parent), path)


# The include, the file that it may mean, and the config.
MAY_BE_MEANT = {
    "a bare name off the search path": ("<s.h>", "secret/s.h", SEARCHED),
    "another letter case, in angles": ("<Store/Page.h>", "secret/store/page.h", ""),
    "another letter case, with a search path": ("<Store/Page.h>", "secret/store/page.h", SEARCHED),
    "a framework": ("<Kit/s.h>", "secret/Kit.framework/Headers/s.h", ""),
    "a header map": ("<Kit/s.h>", "secret/Kit/Classes/s.h", ""),
}


@pytest.mark.parametrize(("literal", "path", "config"), MAY_BE_MEANT.values(), ids=MAY_BE_MEANT)
def test_a_file_that_may_be_meant_is_a_doubt_until_it_is_settled(box, literal, path, config):
    box.write({"app/a.c": f"#include {literal}\n", path: ""}, config + BAN)
    [doubt] = doubts()
    assert path in doubt
    assert f'add "{literal}" to `settled`' in doubt
    box.write(config=f'settled = ["{literal}"]\n' + config + BAN)
    assert_clean()


def test_a_file_that_may_be_meant_is_no_doubt_for_a_rule_that_it_cannot_break(box):
    box.write({"app/a.c": "#include <s.h>\n", "other/s.h": "", "secret/t.h": ""}, SEARCHED + BAN)
    assert_clean()


def test_the_folder_that_a_doubt_names_makes_the_edge(box):
    box.write({"app/a.c": "#include <s.h>\n", "secret/s.h": ""}, SEARCHED + BAN)
    assert '"secret" first' in doubts()[0]
    assert check("-I", "secret").places == [("app/a.c", 1)]


@pytest.mark.parametrize(
    "config", [BAN, rule("independent", members=["app/", "secret/"])], ids=["forbidden", "members"]
)
def test_a_chain_of_two_unresolved_includes_is_a_doubt(box, config):
    box.write({"app/a.c": "#include <m.h>\n", "mid/m.h": "#include <s.h>\n", "secret/s.h": ""}, SEARCHED + config)
    [doubt] = doubts()
    assert "mid/m.h" in doubt


def test_a_system_name_in_a_searched_folder_is_a_doubt(box):
    box.write({"app/a.c": "#include <time.h>\n", "secret/inc/time.h": "", "secret/inc/x/y.h": ""}, BAN)
    assert_clean()
    box.write({"secret/b.c": "#include <x/y.h>\n"})
    assert "secret/inc/time.h" in doubts()[0]


@pytest.mark.parametrize("config", ["", 'include-dirs = ["secret"]\n'], ids=["inferred", "given"])
def test_ignore_case_makes_the_edge(box, config):
    files = {"app/a.c": '#include <Store/Page.h>\n#include "B.H"\n', "app/b.h": "", "secret/store/page.h": ""}
    box.write(files, "ignore-case = true\n" + config + BAN)
    assert includes_of("app/a.c") == [("secret/store/page.h", 1), ("app/b.h", 2)]


def test_ignore_case_matches_spellings_in_a_saved_graph_too(box):
    ban = rule("forbidden", from_="app/", to="<windows.h>")
    box.write({"app/a.c": "#include <Windows.h>\n"}, ban)
    assert check().places == []
    box.write(config="ignore-case = true\n" + ban)
    assert check().places == [("app/a.c", 1)]
    run("graph", "--output", "graph.json")
    assert check("graph.json").places == [("app/a.c", 1)]


def test_a_wrappers_namesake_is_ambiguous_only_near_the_wrapper(box):
    far = "#include <util/a.h>\n#include <net.h>\n"
    wrapper = "#include <net.h>\n"
    box.write({"src/net.h": "", "src/util/a.h": "", "src/util/a.cpp": far, "src/test/util/net.h": wrapper})
    assert edges() == {("src/util/a.cpp", "src/util/a.h"), ("src/util/a.cpp", "src/net.h")}


def test_a_wrapper_that_goes_by_a_longer_spelling_hides_nothing(box):
    near = "#include <test/util/net.h>\n#include <net.h>\n"
    box.write({"src/net.h": "", "src/test/util/net.h": "#include <net.h>\n", "src/test/util/a.cpp": near})
    assert includes_of("src/test/util/a.cpp") == [("src/test/util/net.h", 1), ("src/net.h", 2)]
    assert includes_of("src/test/util/net.h") == [("src/net.h", 1)]


def test_two_dots_after_a_link_lead_up_from_its_end(box):
    box.write({"a.c": '#include "ln/../t.h"\n', "t.h": "", "real/t.h": "", "real/deep/d.h": ""})
    link(box, "ln", "real/deep")
    assert includes_of("a.c") == [("real/t.h", 1)]


def test_include_next_in_a_header_that_is_found_beside_searches_from_the_start(box):
    box.write({"app/a.c": '#include "w.h"\n', "app/w.h": "#include_next <w.h>\n", "secret/w.h": ""})
    assert includes_of("app/w.h", "-Isecret", "-Iapp") == [("secret/w.h", 1)]
    box.write({"app/a.c": "#include <w.h>\n"})
    assert includes_of("app/w.h", "-Isecret", "-Iapp") == [("<w.h>", 1)]


class TestIgnoredFolders:
    @pytest.fixture(autouse=True)
    def project(self, box):
        box.write({".gitignore": "build/\n", "app/a.c": "#include <lib/g.h>\n", "secret/s.h": "int s;\n"}, BAN)
        box.commit()

    def test_a_link_is_followed(self, box):
        link(box, "build/include/lib/g.h", "secret/s.h")
        assert check("-Ibuild/include").places == [("app/a.c", 1)]
        assert check(write_database(box, "cc -Ibuild/include -c app/a.c")).places == [("app/a.c", 1)]

    def test_a_link_is_a_doubt_with_no_search_path(self, box):
        link(box, "build/include/lib/g.h", "secret/s.h")
        assert "secret/s.h" in doubts()[0]

    @pytest.mark.parametrize("arguments", [(), ("-Ibuild/include", "-I.")], ids=["inferred", "given"])
    def test_a_chain_through_generated_headers_is_a_doubt(self, box, settled, arguments):
        box.write({"build/include/lib/g.h": '#include "inner.h"\n', "build/include/lib/inner.h": ""})
        assert_clean(*arguments)
        box.write({"build/include/lib/inner.h": "#include <secret/s.h>\n"})
        [doubt] = doubts(*arguments)
        assert "leads to secret/s.h" in doubt
        box.write(config='generated = ["build/"]\n' + BAN)
        assert doubts(*arguments) == [doubt]
        box.write(config='settled = ["<lib/g.h>"]\n' + BAN)
        assert_clean(*arguments)

    def test_a_new_file_that_a_generated_header_includes_is_noticed(self, box, settled):
        box.write({"build/include/lib/g.h": "#include <secret/new.h>\n"})
        assert_clean("-Ibuild/include", "-I.")
        box.write({"secret/new.h": ""})
        assert "secret/new.h" in doubts("-Ibuild/include", "-I.")[0]

    def test_a_copy_is_a_doubt(self, box):
        box.write({"app/a.c": "#include <lib/s.h>\n", "build/include/lib/s.h": "int other;\n"})
        assert "build/include/lib/s.h" in check("-Ibuild/include", "--strict", expect=0).notices["ignored-headers"]
        box.write({"build/include/lib/s.h": box.read("secret/s.h")})
        assert "secret/s.h" in doubts("-Ibuild/include")[0]

    def test_a_search_folder_that_is_yet_to_be_made_leaves_namesakes_open(self, box):
        box.write({"app/a.c": "#include <s.h>\n"})
        database = write_database(box, "cc -Ibuild/include -c app/a.c")
        assert "secret/s.h" in doubts(database)[0]
        box.write({"build/include/other.h": ""})
        assert_clean(database)


@pytest.mark.parametrize("template", ["app/config.h.in", "cmake/config.h.cmake"])
def test_a_chain_through_a_template_is_a_doubt(box, template):
    box.write({"app/a.c": '#include "config.h"\n', template: "#include <secret/s.h>\n", "secret/s.h": ""}, BAN)
    assert any("leads to secret/s.h" in doubt for doubt in doubts())


def test_an_include_through_an_unknown_macro_is_a_doubt_for_each_rule_that_looks_at_its_file(box):
    box.write({"app/a.c": "#include PICK(s)\n", "secret/s.h": ""}, rule("acyclic", files="secret/"))
    assert_clean()
    box.write(config=rule("acyclic"))
    assert "app/a.c (PICK(s))" in doubts()[0]
    box.write(config=BAN)
    assert "app/a.c (PICK(s))" in doubts()[0]
    box.write(config='settled = ["app/a.c"]\n' + BAN)
    assert_clean()


INCLUDE = '#include "../secret/s.h"\n'


@pytest.mark.parametrize(
    "ending", ["S", "sx", "asm", "ino", "cxxm", "ccm", "c++m", "CC", "Cpp", "HXX", "mxx", "l", "y", "yy"]
)
def test_more_endings_are_read(box, ending):
    box.write({f"app/x.{ending}": INCLUDE, "secret/s.h": ""}, BAN)
    assert check().places == [(f"app/x.{ending}", 1)]
    assert check(f"app/x.{ending}").places == [(f"app/x.{ending}", 1)]


def test_comments_in_assembly_raise_no_doubt(box):
    box.write({"app/x.s": "# if the carry is set\n", "app/y.s": "# include the carry\n", "secret/s.h": ""}, BAN)
    assert_clean()


@pytest.mark.parametrize(
    ("name", "ending"), [("x.ll", ".ll"), ("newsfeed.inc", ".inc"), ("x.metal", ".metal"), ("Core", "Core")]
)
def test_another_file_with_includes_is_a_doubt_until_it_is_read_or_excluded(box, settled, name, ending):
    box.write({"app/a.c": "", f"app/{name}": "", "secret/s.h": ""}, BAN)
    assert_clean()
    box.write({f"app/{name}": "\n" + INCLUDE})
    [finding] = check("--strict", expect=1).findings
    assert (finding["path"], finding["line"]) == (f"app/{name}", 2)
    assert f'endings = ["{ending}"]' in finding["message"]
    run("graph", "--output", "../graph.json")
    assert doubts("../graph.json") == [finding["message"]]
    box.write(config=f'endings = ["{ending}"]\n' + BAN)
    assert check().places == [(f"app/{name}", 2)]
    box.write(config=f'exclude = ["{name}"]\n' + BAN)
    assert_clean()


def test_another_file_with_includes_is_only_a_note_where_no_rule_starts_from_it(box):
    box.write({"app/a.c": "", "tools/x.ll": INCLUDE, "secret/s.h": ""}, BAN + rule("acyclic", "cycles"))
    assert "tools/x.ll" in check("--strict", expect=0).notices["unread-endings"]


QUOTATIONS = {
    "README.md": INCLUDE,
    "Makefile.in": INCLUDE,
    "probe": "#!/bin/sh\n" + INCLUDE,
    "blob.xyz": "\0\n" + INCLUDE,
    "notes.xyz": "# include the rest\n",
}


def test_files_that_only_quote_an_include_are_passed_over(box):
    box.write({f"app/{name}": text for name, text in QUOTATIONS.items()})
    box.write({"app/a.c": "", "secret/s.h": ""}, BAN)
    assert graph()["unseen"] == []


def test_an_empty_ending_is_refused(box):
    box.write({"a.c": ""}, 'endings = [""]\n' + BAN)
    assert "incguard.toml:1" in run("check", expect=2).err


@pytest.mark.parametrize(("flags", "count"), [(["-UA", "-DA"], 1), (["-DA", "-UA"], 0), (["-UA", "-DA=2"], 1)])
def test_the_last_word_on_a_macro_wins(box, flags, count):
    box.write({"app/a.c": f"#ifdef A\n{INCLUDE}#endif\n", "secret/s.h": ""}, BAN)
    assert len(check(*flags).places) == count


def test_a_repeat_after_a_definition_is_no_duplicate(box):
    source = '#define X 1\n#include "l.def"\n#undef X\n#include "./l.def"\n#include "l.def"\n'
    box.write({"a.c": source, "l.def": ""}, rule("spelling", duplicates=False))
    assert check().messages("spelling") == ['"l.def" repeats the include on line 4']
    run("graph", "--output", "../graph.json")
    assert check("../graph.json").places == [("a.c", 5)]


def test_a_namesake_in_between_does_not_make_it_one(box):
    source = '#include "a/l.h"\n#undef X\n#include "b/l.h"\n#include "a/l.h"\n'
    box.write({"m.c": source, "a/l.h": "", "b/l.h": ""}, rule("spelling", duplicates=False))
    assert check().findings == []


@pytest.mark.parametrize(("form", "line"), [("quote", 1), ("angle", 2)])
def test_allowed_can_check_one_form(box, form, line):
    files = {"app/a.c": INCLUDE + "#include <zlib.h>\n", "secret/s.h": ""}
    box.write(files, rule("allowed", from_="app/", to="@std", form=form))
    assert check().places == [("app/a.c", line)]


def test_allowed_reports_an_unresolved_include_that_is_wrong_either_way(box):
    files = {"app/a.c": "#include <s.h>\n", "secret/s.h": ""}
    box.write(files, SEARCHED + rule("allowed", from_="app/", to="@std"))
    assert check().places == [("app/a.c", 1)]


PROBES = {
    "its own probe": ('#if __has_include("a.h")\n#include "a.h"\n#endif\n', []),
    "another's probe": ('#if __has_include("data.h")\n#include "a.h"\n#endif\n', [("m.c", 2)]),
    "the other branch": ('#if __has_include("a.h")\n#else\n#include "a.h"\n#endif\n', [("m.c", 3)]),
}


@pytest.mark.parametrize(("source", "places"), PROBES.values(), ids=PROBES)
def test_only_a_probe_for_itself_excuses_a_missing_header(box, source, places):
    box.write({"m.c": source}, rule("unresolved"))
    assert check().places == places


@pytest.mark.parametrize("ending", [".h", ".def"])
@pytest.mark.parametrize(
    "config",
    [BAN, rule("independent", members=["app/", "secret/"]), rule("acyclic")],
    ids=["forbidden", "independent", "acyclic"],
)
def test_a_file_behind_a_generated_header_counts_though_no_command_is_seen_to_reach_it(box, config, ending):
    files = {
        "app/a.c": '#include "a.h"\n',
        "app/a.h": "#include <made.h>\n",
        "build/made.h": f'#include "../lib/step{ending}"\n',
        f"lib/step{ending}": '#include "../secret/s.h"\n',
        "secret/s.h": '#include "../lib/back.h"\n',
        "lib/back.h": "",
        ".gitignore": "/build/\n",
    }
    if "acyclic" in config:
        files["lib/back.h"] = '#include "../app/a.h"\n'
    box.write(files, config)
    box.commit()
    [doubt] = doubts(write_database(box, "cc -Ibuild -c app/a.c"))
    assert "<made.h> is not among the project's files" in doubt


def test_an_unknown_flag_that_names_a_folder_is_a_doubt_until_it_is_vouched_for(box):
    box.write({"app/a.c": "", "lib/l.h": "", "secret/s.h": ""}, BAN)
    database = write_database(box, "cc --look-in=lib -c app/a.c")
    [doubt] = doubts(database)
    assert "app/a.c (--look-in=lib)" in doubt
    box.write(config='harmless-flags = ["--look-in"]\n' + BAN)
    assert_clean(database)


def test_the_folder_of_an_unknown_flag_can_be_given_by_hand(box):
    box.write({"app/a.c": "#include <s.h>\n", "secret/s.h": ""}, BAN)
    database = write_database(box, "cc --look-in=secret -c app/a.c")
    assert check(database, "--strict", expect=1).places == []
    assert check(database, "-Isecret").places == [("app/a.c", 1)]


def test_since_follows_a_link_farm_on_both_sides(box):
    box.write({"app/a.c": "#include <p/s.h>\n", "secret/s.h": "", ".gitignore": "/build/\n"}, BAN)
    link(box, "build/p", "secret")
    box.commit()
    box.write({"app/b.c": "#include <p/s.h>\n"})
    assert check("-Ibuild", "--since", "HEAD").places == [("app/b.c", 1)]


def test_an_include_through_a_macro_matters_behind_an_ambiguous_one(box):
    files = {"app/a.c": "#include <twin.h>\n", "x/twin.h": "#include HEADER\n", "y/twin.h": "", "secret/s.h": ""}
    box.write(files, BAN)
    [doubt] = doubts()
    assert "x/twin.h (HEADER)" in doubt


def test_a_doubt_names_the_includes_that_would_be_next(box):
    files = {"app/a.c": "#include <s.h>\n#include <t.h>\n", "secret/s.h": "", "secret/t.h": ""}
    box.write(files, SEARCHED + BAN)
    [doubt] = doubts()
    assert doubt.startswith("<s.h> is unresolved")
    assert doubt.endswith("Also unresolved: <t.h>.")


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ('// a\n\n#include "secret/s.h"\n/ { };\n', 3),
        ('// a\r\n\r\n#include "secret/s.h"\r\n', 3),
        ('// a\r#include "secret/s.h"\r#include "secret/s.h"\n', 2),
        ('#include "secret/s.h"', 1),
        ('/*\n#include "secret/s.h"\n*/\n#include "secret/s.h"\n', 4),
        ('#if 0\n#include "secret/s.h"\n#endif\n#include "secret/s.h"\n', 4),
    ],
)
def test_an_unread_file_is_doubted_at_its_first_live_include(box, text, line):
    box.write({"app/a.c": "", "app/board.dts": text.encode(), "secret/s.h": ""}, BAN)
    [finding] = check().findings
    assert (finding["path"], finding["line"]) == ("app/board.dts", line)


class TestValuesOfAMacro:
    @pytest.fixture(autouse=True)
    def project(self, box):
        files = {"app/a.c": '#include "../base/c.h"\n#include H\n', "app/ok.h": "", "secret/s.h": "", "secret/s.x": ""}
        box.write(files, BAN)

    @pytest.mark.parametrize("other", ['#define H "secret/s.x"', '#define S "secret/s.h"\n#define H S'])
    def test_each_is_an_edge(self, box, other):
        box.write({"base/c.h": f'#ifdef A\n#define H "app/ok.h"\n#else\n{other}\n#endif\n'})
        assert check().places == [("app/a.c", 2)]

    @pytest.mark.parametrize("path", ["base/c.h", "base/d.h"])
    def test_one_that_cannot_be_expanded_is_a_doubt(self, box, path):
        box.write({"base/c.h": '#include "d.h"\n#ifdef A\n#define H "app/ok.h"\n#endif\n', "base/d.h": ""})
        assert_clean()
        box.append(path, "#ifndef A\n#define H PICK(s)\n#endif\n")
        assert "app/a.c (H)" in doubts()[0]

    def test_another_files_value_counts_beside_a_default(self, box):
        default = '#include "../base/c.h"\n#ifndef H\n#define H "ok.h"\n#endif\n#include H\n'
        box.write({"app/a.c": default, "base/c.h": '#define H "secret/s.h"\n'})
        assert check().places == [("app/a.c", 5)]

    def test_one_that_pop_macro_may_bring_back_is_a_doubt(self, box):
        popping = '#pragma push_macro("H")\n#undef H\n#define H <stddef.h>\n#pragma pop_macro("H")\n'
        box.write({"app/a.c": f'#define H "secret/s.h"\n{popping}#include H\n'})
        assert "app/a.c (H)" in doubts()[0]


@pytest.mark.parametrize("config", ['exclude = "vendor/"\n', 'generated = "vendor/"\n', ""])
def test_a_header_that_is_not_read_may_still_change_a_macro(box, config):
    files = {"app/a.c": f'#include "../vendor/c.h"\n#if ON\n{INCLUDE}#endif\n', "vendor/c.h": "", "secret/s.h": ""}
    box.write(files | {".gitignore": "" if config else "vendor/\n"}, config + BAN).commit()
    assert check("-DON=0").places == []
    box.write({"vendor/c.h": "#undef ON\n#define ON 1\n"})
    assert check("-DON=0").places == [("app/a.c", 3)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n", "git lfs pull"),
        ("\0GITCRYPT\0 1234", "git-crypt unlock"),
        ('??=include "../secret/s.h"\n', "trigraph"),
    ],
    ids=["LFS", "git-crypt", "trigraph"],
)
def test_a_file_whose_includes_cannot_be_seen_is_a_doubt(box, text, cause):
    box.write({"app/a.c": text, "secret/s.h": ""}, BAN)
    assert cause in doubts()[0]


def test_a_comment_in_assembly_hides_no_include_through_a_macro(box):
    box.write({"app/a.S": "# include A carry too\n#include PICK(s)\n", "secret/s.h": ""}, BAN)
    assert "PICK(s)" in doubts()[0]


def test_the_likeliest_file_is_an_edge_and_its_rival_a_doubt(box):
    files = {"app/a.c": '#include "u.h"\n', "include/u.h": "", "secret/u.h": "", "secret/s.h": ""}
    box.write(files, BAN)
    assert_clean()
    box.write({"test/t.c": '#include "s.h"\n'})
    assert includes_of("app/a.c") == [("include/u.h", 1)]
    [doubt] = doubts()
    assert "taken for include/u.h, and the verdict may change if it means secret/u.h" in doubt
    run("graph", "--output", "../graph.json")
    assert doubts("../graph.json") == [doubt]
    assert_clean("-Iinclude", "-Isecret")
    box.write(config='settled = ["<u.h>"]\n' + BAN)
    assert_clean()


def test_a_neighbour_in_another_case_may_come_before_the_systems_header(box):
    box.write({"app/a.c": '#include "memory.h"\n', "app/Memory.h": INCLUDE, "secret/s.h": ""})
    box.write(config=rule("forbidden", from_="*.c", to="secret/"))
    assert "app/Memory.h" in doubts()[0]


def test_an_include_in_a_linked_file_is_looked_for_beside_the_link(box):
    box.write({"common/a.c": '#include "port.h"\n', "app/port.h": INCLUDE, "x/port.h": "", "secret/s.h": ""})
    box.write(config=rule("forbidden", from_="*.c", to="secret/"))
    link(box, "app/a.c", "common/a.c")
    assert check().places == [("app/port.h", 1)]
    box.write({"common/port.h": ""})
    assert "if it means app/port.h" in doubts()[0]


@pytest.mark.parametrize("compiler", ["cl /c", "clang --target=x86_64-pc-windows-msvc -c", "cl6x"])
def test_some_compilers_look_beside_the_files_above(box, compiler):
    files = {"app/a.c": '#include "../util/u.h"\n', "util/u.h": '#include "c.h"\n', "app/c.h": "", "common/c.h": ""}
    box.write(files | {"other/b.c": files["app/a.c"]})
    assert includes_of("util/u.h", write_database(box, "cc -Icommon -c app/a.c")) == [("common/c.h", 1)]
    (box.root / "other/b.c").unlink()
    assert includes_of("util/u.h", write_database(box, f"{compiler} -Icommon app/a.c")) == [("app/c.h", 1)]
    box.write({"other/b.c": files["app/a.c"]}, rule("forbidden", from_="util/", to="app/"))
    database = write_database(box, f"{compiler} -Icommon app/a.c", f"{compiler} -Icommon other/b.c")
    assert sorted(includes_of("util/u.h", database)) == [("app/c.h", 1), ("common/c.h", 1)]
    assert check(database).places == [("util/u.h", 1)]


def test_a_flag_for_one_target_does_not_hold_for_all(box):
    box.write({"app/a.c": f"#ifndef SSE\n{INCLUDE}#endif\n", "secret/s.h": "", "ok/x.h": ""}, BAN)
    assert check(write_database(box, "clang -Xarch_x86_64 -DSSE -c app/a.c")).places == [("app/a.c", 2)]
    assert "-Iok" in doubts(write_database(box, "clang -DSSE -Xarch_device -Iok -c app/a.c"))[0]


def test_include_next_goes_on_from_the_folder_that_a_longer_spelling_found(box):
    box.write({"app/a.c": "#include <wrap/w.h>\n", "wrap/w.h": "#include_next <w.h>\n", "secret/w.h": ""}, BAN)
    assert check("-I.", "-Isecret", "-Iwrap").places == [("wrap/w.h", 1)]


@pytest.mark.parametrize("pattern", ["<gen.h>", "app/gen.h"])
@pytest.mark.parametrize("name", ["app/gen.h", "app/gen.h.in"])
def test_a_chain_through_a_header_that_is_listed_as_generated_is_a_doubt(box, pattern, name):
    config = f'generated = ["{pattern}"]\n' + rule("forbidden", from_="*.c", to="secret/")
    box.write({"app/a.c": '#include "gen.h"\n', name: INCLUDE, "secret/s.h": ""}, config)
    assert "leads to secret/s.h" in doubts()[0]


def test_a_definition_in_no_unit_of_the_include_may_not_be_its_value(box):
    box.write({"app/a.c": "#include HOOK\n", "examples/c.h": "#define HOOK <stddef.h>\n", "secret/s.h": ""}, BAN)
    assert [each["type"] for each in check().findings] == ["coverage"]
    box.write({"app/a.c": "#ifdef HOOK\n#include HOOK\n#endif\n", "examples/c.h": '#define HOOK "secret/s.h"\n'})
    assert [each["type"] for each in check().findings] == ["coverage"]
    assert_clean("-UHOOK")


def test_an_ignored_header_may_give_a_macro_its_value(box):
    text = '#include "../build/c.h"\n#ifndef H\n#define H <stddef.h>\n#endif\n#include H\n'
    box.write({"app/a.c": text, "build/c.h": '#define H "secret/s.h"\n', "secret/s.h": "", ".gitignore": "build/"}, BAN)
    box.commit()
    assert "app/a.c (H)" in doubts()[0]


def test_each_unit_of_msvc_has_its_own_precompiled_header(box):
    units = {f"{folder}/a.c": '#include "../shared/u.h"\n' for folder in ("app", "secret")}
    box.write(units | {"shared/u.h": '#include "stdafx.h"\n', "app/stdafx.h": "", "secret/stdafx.h": ""}, BAN)
    database = write_database(box, *(f"cl /c {unit}" for unit in units))
    assert_clean(database)
    assert {target for target, _ in includes_of("shared/u.h", database)} == {"app/stdafx.h", "secret/stdafx.h"}


def test_a_linked_source_is_compiled_only_by_the_name_in_its_command(box):
    box.write({"common/a.c": '#include "port.h"\n', "common/port.h": "", "app/port.h": ""})
    link(box, "app/a.c", "common/a.c")
    for folder in ("app", "common"):
        saved = graph(write_database(box, f"cc -c {folder}/a.c"))
        assert [each["to"] for each in saved["includes"]] == [f"{folder}/port.h"]
        assert not any("unknowns" in each for each in saved["files"])


def test_the_ending_to_read_a_template_by_takes_no_makefile(box):
    box.write({"app/a.c": "", "app/x.h.in": INCLUDE, "secret/s.h": ""}, BAN)
    assert 'endings = [".h.in"]' in doubts()[0]


def test_a_debian_patch_only_quotes_its_includes(box):
    box.write({"app/a.c": "", "app/debian/patches/fix-build": f"@@ -1 +1 @@\n {INCLUDE}", "secret/s.h": ""}, BAN)
    assert_clean()


@pytest.mark.parametrize(("folder", "warnings"), [("compat", 1), ("util", 0)])
def test_a_folder_of_stand_ins_may_hide_a_system_header(box, folder, warnings):
    box.write({"app/a.c": "#include <sys/queue.h>\n", f"{folder}/sys/queue.h": ""})
    box.write(config=rule("forbidden", from_="app/", to=f"{folder}/"))
    assert len(doubts()) == warnings


def test_the_search_path_of_the_config_settles_a_name_in_a_file_that_no_command_compiles(box):
    files = {"app/win.c": '#include "common.h"\n', "secret/common.h": "", "ok/common.h": "", "a.c": "", "b.c": ""}
    box.write(files, BAN)
    database = write_database(box, "cc -Isecret -c a.c", "cc -Iok -c b.c")
    assert "if it means secret/common.h" in doubts(database)[0]
    box.write(config='include-dirs = ["secret", "ok"]\n' + BAN)
    assert (check(database).places, doubts(database)) == ([("app/win.c", 1)], [])
    assert_clean(database, "-Iok")


def test_a_file_that_no_command_compiles_may_mean_its_own_platforms_header(box):
    files = {"app/win.c": '#include "port.h"\n', "app/include/port.h": "", "linux/port.h": "", "secret/s.h": ""}
    box.write(files | {"a.c": '#include "port.h"\n'}, rule("forbidden", from_="app/", to="linux/"))
    database = write_database(box, "cc -Ilinux -c a.c")
    assert check(database).errors == []
    assert "if it means app/include/port.h" in doubts(database)[0]
    assert_clean(database, "-Iapp/include")
    box.write({"app/include/port.h": '#include "../../secret/s.h"\n'}, rule("forbidden", from_="*.c", to="secret/"))
    assert [(each["type"], each["path"]) for each in check(database).findings] == [("coverage", "app/win.c")]


def test_a_guess_for_files_with_no_command_holds_back_no_finding_of_a_command(box):
    files = {"app/a.c": '#include "../os.h"\n', "win.c": '#include "os.h"\n', "os.h": '#include "port.h"\n'}
    box.write(files | {"secret/port.h": "", "win/port.h": ""}, BAN + rule("forbidden", "w", from_="app/", to="win/"))
    database = write_database(box, "cc -Isecret -c app/a.c")
    run("graph", database, "--format", "json", "--output", "saved.json")
    for name in (database, "saved.json"):
        assert (check(name).places, doubts(name)) == ([("os.h", 1)], [])
