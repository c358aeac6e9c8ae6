"""Build logs with the output of -H or /showIncludes."""

import pytest
from support import LEAK, NO_NEON, check, edges, graph, rule, run


@pytest.fixture
def log_of(box, tool):
    """Compiles a unit, and gives the name of a log that holds the command and its output."""

    def compile_and_log(unit):
        command = ["g++", "-I.", "-H", "-fsyntax-only", unit]
        output = tool(*command)
        box.write({"build.log": " ".join(command) + "\n" + output})
        return "build.log"

    return compile_and_log


def test_a_log_that_hides_repeats_cannot_rule_out_cycles(box, tool):
    box.write(LEAK)
    box.write({"a.cpp.log": tool("g++", "-I.", "-H", "-fsyntax-only", "cl/a.cpp")})
    assert edges("a.cpp.log") == {("cl/a.cpp", "common/util.h")}
    assert "does not show every direct include" in " ".join(check("a.cpp.log").messages("coverage"))


def test_a_log_cannot_clear_a_header_whose_include_was_a_repeat(box, log_of):
    files = {
        "m.cpp": '#include "neon/n.h"\n#include "cl/c.h"\n',
        "cl/c.h": '#include "neon/n.h"\n',
        "neon/n.h": "#pragma once\n",
    }
    box.write(files, NO_NEON)
    result = check(log_of("m.cpp"), expect=2)
    assert "does not show what cl/c.h pulls in" in result.err


def test_a_warning_does_not_start_a_unit(box, log_of):
    box.write(LEAK | {"cl/a.cpp": '#warning see cl/b.cpp\n#include "neon/n.h"\n'})
    assert edges(log_of("cl/a.cpp")) == {("cl/a.cpp", "neon/n.h")}


def test_a_chain_through_a_generated_header_is_kept_as_reach(box, log_of):
    box.write(LEAK | {"cl/a.cpp": '#include "build/shim.h"\n'})
    box.write({"build/shim.h": '#include "neon/n.h"\n', ".gitignore": "build/\n"})
    box.commit()
    includes = graph(log_of("cl/a.cpp"))["includes"]
    [reach] = [include for include in includes if include["evidence"] == "reached"]
    assert reach["from"] == "cl/a.cpp"
    assert reach["to"] == "neon/n.h"


@pytest.mark.parametrize(
    "prefix",
    ["Note: including file:", "Hinweis: Einlesen der Datei:", "注意: 包含文件:", "Remarque : inclusion du fichier :"],
)
def test_msvc_logs_in_any_language(box, prefix):
    log = f"1>a.cpp\r\n1>{prefix} C:\\w\\common\\util.h\r\n1>{prefix}  c:\\w\\NEON\\n.h\r\n"
    box.write(LEAK | {"log": log.encode("utf-16")})
    assert edges("log") == {("cl/a.cpp", "common/util.h"), ("common/util.h", "neon/n.h")}


def test_msbuild_indents_the_units_name(box):
    box.write(LEAK, NO_NEON)
    box.write({"log": "  a.cpp\n  Note: including file: C:\\w\\neon\\n.h\n"})
    assert check("log").places == [("cl/a.cpp", None)]


def test_a_unit_that_is_logged_twice_by_name_is_one_file(box):
    box.write(LEAK | {"log": "z.cpp\n. common/util.h\nz.cpp\n. neon/n.h\n"})
    assert edges("log") == {("z.cpp", "common/util.h"), ("z.cpp", "neon/n.h")}


def test_a_log_that_names_no_unit_says_so(box):
    box.write(LEAK | {"log": ". common/util.h\n"})
    assert "Log the command too" in check("log").notices["unit-unknown"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("g++ a.cpp\n. x/a.h\n... x/b.h\n", "nesting jumps"),
        ("g++ -H -c cl/a.cpp cl/b.cpp\n. common/util.h\n", "compiles several files"),
        ("Build succeeded.\n", "nothing to check"),
    ],
)
def test_a_damaged_log_is_no_pass(box, text, cause):
    box.write(LEAK | {"out.txt": text})
    result = run("check", "out.txt", expect=2)
    assert cause in result.err


def test_a_header_that_means_another_file_for_each_target_joins_no_chains(box):
    files = {"cl/a.c": '#include "b.h"\n', "neon/n.c": '#include "b.h"\n', "b.h": '#include "impl.h"\n'}
    jobs = [
        f"gcc -H -I. -I{part} -c {unit}\n. b.h\n.. {part}/impl.h\n"
        for part, unit in (("cl", "cl/a.c"), ("neon", "neon/n.c"))
    ]
    files |= {"cl/impl.h": "", "neon/impl.h": "", "log.txt": "".join(jobs)}
    box.write(files, rule("forbidden", from_="cl/", to="neon/"))
    assert check("log.txt").findings == []
    assert check(".", "log.txt").errors == []
    box.write(config=rule("forbidden", from_="neon/n.c", to="neon/impl.h"))
    assert len(check("log.txt").errors) == 1


def test_the_warning_about_a_generated_unit_names_a_remedy_that_clears_it(box):
    ban = rule("forbidden", from_="cl/", to="neon/")
    log = "gcc -H -c /build/parse.c\n. neon/n.h\ngcc -H -c cl/a.c\n. /usr/include/stdio.h\n"
    box.write({"cl/a.c": "", "neon/n.h": "", "log.txt": log}, ban)
    assert "add their names to `settled`" in check("log.txt").messages("coverage")[0]
    box.write(config='settled = ["parse.c"]\n' + ban)
    assert check("log.txt").findings == []


def test_a_library_that_may_have_an_allowed_spelling_is_no_error(box):
    files = {"a.c": "#include <glib.h>\n", "log.txt": "gcc -H -c a.c\n. /opt/glib-2.0/glib.h\n"}
    box.write(files, rule("allowed", from_="a.c", to="<glib.h>"))
    assert check("log.txt", expect=2).errors == []


@pytest.mark.parametrize("own", ["cl/impl.h", "/usr/include/impl.h"])
def test_targets_differ_in_a_header_though_a_guard_hides_its_include(box, own):
    files = {"cl/a.c": '#include "impl.h"\n#include "b.h"\n', "t.c": '#include "b.h"\n', "b.h": '#include "impl.h"\n'}
    log = f"gcc -H -c cl/a.c\n. {own}\n. b.h\ngcc -H -c t.c\n. b.h\n.. neon/impl.h\n"
    box.write(files | {"cl/impl.h": "", "neon/impl.h": "", "log.txt": log})
    box.write(config=rule("forbidden", from_="cl/a.c", to="neon/"))
    assert check("log.txt").errors == []


def test_a_header_that_includes_more_for_one_unit_does_not_for_another(box):
    log = "gcc -H -c cl/a.c\n. b.h\ngcc -H -DNEON -c t.c\n. b.h\n.. neon/n.h\n"
    header = '#ifdef NEON\n#include "neon/n.h"\n#endif\n'
    box.write({"cl/a.c": '#include "b.h"\n', "t.c": '#include "b.h"\n', "b.h": header, "neon/n.h": "", "log.txt": log})
    box.write(config=rule("forbidden", from_=["cl/a.c", "t.c"], to="neon/"))
    assert [each["sources"] for each in check("log.txt").findings] == [["t.c"]]


def test_an_allowed_route_may_hide_a_direct_include(box):
    files = {"cl/a.c": '#include "wrap.h"\n#include "neon/n.h"\n', "wrap.h": '#include "neon/n.h"\n', "neon/n.h": ""}
    box.write(files | {"log.txt": "gcc -H -I. -c cl/a.c\n. wrap.h\n.. neon/n.h\n"})
    box.write(config=rule("forbidden", from_="cl/", to="neon/", through="wrap.h"))
    assert "every direct include of cl/a.c" in check("log.txt").messages("coverage")[0]
    assert check(".", "log.txt").places == [("cl/a.c", 2)]
    box.write(config=rule("forbidden", from_="cl/", to="other.h"))
    box.write({"other.h": ""})
    assert check("log.txt").findings == []


def test_a_header_is_not_vouched_for_by_a_unit_of_a_higher_layer(box):
    files = {"svc/s.c": "", "svc/s.h": "", "base/u.h": '#include "svc/s.h"\n', "base/b.c": "", "base/b.h": ""}
    log = "gcc -H -c svc/s.c\n. svc/s.h\n. base/u.h\ngcc -H -c base/b.c\n. base/b.h\n"
    box.write(files | {"log.txt": log}, rule("layers", layers=["svc/", "base/"]))
    assert "what base/u.h pulls in" in check("log.txt").messages("coverage")[0]
