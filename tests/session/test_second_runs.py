"""A second run scans only what has changed, and sees every change."""

import json
import os

import pytest
from support import LEAK, NO_NEON, check, graph, rule, run, symlink

from incguard.fs import cache
from incguard.link import scans

UNRESOLVED = rule("unresolved")


@pytest.fixture
def scanned(monkeypatch):
    """Has the name of each file that was scanned."""
    names = []
    scan_all = scans._scan_all

    def watched(*arguments):
        names.extend(map(os.path.basename, arguments[-1]))
        return scan_all(*arguments)

    monkeypatch.setattr(scans, "_scan_all", watched)
    return names


def test_an_edit_scans_one_file(box, settled, scanned):
    box.write(LEAK, NO_NEON)
    before = run("check")
    scanned.clear()
    box.write({"neon/n.h": "int edited;\n"})
    assert run("check") == before
    assert scanned == ["n.h"]


def test_new_times_on_committed_files_cost_no_scan(box, settled, scanned):
    box.write(LEAK, NO_NEON).commit()
    before = run("check")
    scanned.clear()
    for name in LEAK:
        (box.root / name).unlink()
    box.git("checkout", ".")
    assert run("check") == before
    assert scanned == []


def test_an_edit_to_a_line_that_the_report_shows(box, settled):
    box.write(LEAK, NO_NEON)
    run("check", expect=1)
    box.write({"common/util.h": LEAK["common/util.h"].replace('n.h"', 'n.h" // why not')})
    assert "why not" in run("check", expect=1).out


@pytest.mark.parametrize("is_committed", [False, True], ids=["outside git", "committed"])
def test_an_include_that_only_moves_is_reported_at_its_new_line(box, settled, is_committed):
    lines = []
    for padding in ("", "\n\n"):
        box.write(LEAK | {"common/util.h": padding + LEAK["common/util.h"]}, NO_NEON)
        if is_committed:
            box.commit()
        [finding] = check().findings
        lines.append(finding["line"])
    assert lines[1] == lines[0] + 2


def test_a_longer_file_under_a_limit_on_lines(box, settled):
    box.write({"a.cpp": '#include "a.h"\n', "a.h": "int a;\n"}, rule("max-lines", limit=5))
    check(expect=0)
    box.append("a.h", "int more;\n" * 10)
    check(expect=1)


def test_an_edit_of_the_same_size_within_one_clock_tick(box, monkeypatch):
    box.write(LEAK, NO_NEON)
    frozen = {str(box.root / name): os.lstat(box.root / name) for name in LEAK}
    lstat = os.lstat
    monkeypatch.setattr(os, "lstat", lambda path, **options: frozen.get(str(path)) or lstat(path, **options))
    check(expect=1)
    box.write({"common/util.h": LEAK["common/util.h"].replace("neon", "noon")})
    check(expect=0)


def test_a_header_outside_the_project_that_comes_to_shadow_one_inside(box, settled):
    box.write(LEAK | {"../sdk/other.h": ""}, NO_NEON)
    check("-I../sdk", "-I.", expect=1)
    box.write({"../sdk/neon/n.h": ""})
    check("-I../sdk", "-I.", expect=0)


def test_a_new_include_that_gives_a_header_its_macro(box, settled):
    box.write(LEAK, NO_NEON)
    box.write({"common/util.h": "", "cl/t.h": "#include IMPL\n", "cl/a.cpp": '#define IMPL "../neon/n.h"\n'})
    check(expect=0)
    box.append("cl/a.cpp", '#include "t.h"\n')
    assert check().places == [("cl/t.h", 1)]


@pytest.mark.parametrize("rules_file", ["../global-ignore", ".git/info/exclude", "src/gen/.gitignore"])
def test_a_change_to_any_of_gits_ignore_rules(box, settled, rules_file):
    box.write({"src/a.cpp": '#include "gen/version.h"\n'}, UNRESOLVED).commit()
    box.git("config", "core.excludesFile", box.root / "../global-ignore")
    box.write({rules_file: "version.h\n.gitignore\n"})
    check(expect=0)
    box.write({rules_file: ".gitignore\n"})
    check(expect=1)


def test_an_edited_response_file(box, settled):
    box.write(LEAK | {"../flags.rsp": "-I. -UNEON"}, NO_NEON)
    entry = {"directory": str(box.root), "file": "cl/a.cpp", "command": "c++ @../flags.rsp -c cl/a.cpp"}
    box.write({"compile_commands.json": json.dumps([entry])})
    check("compile_commands.json", expect=0)
    box.write({"../flags.rsp": "-I. -DNEON"})
    check("compile_commands.json", expect=1)


def test_an_edit_does_not_rewrite_the_scans_of_the_other_files(box, settled, monkeypatch):
    box.write({**LEAK, **{f"more/{number}.h": "" for number in range(10)}}, NO_NEON)
    run("check")
    written = []
    monkeypatch.setattr(cache, "_write_table", lambda path, _table: written.append(path))
    box.write({"neon/n.h": "int edited;\n"})
    run("check")
    assert written == []


SEARCHED = ("-Ifirst", "-Isecond")
LINKED = {
    "src/found.c": "#include <x.h>\n",
    "src/missed.c": '#include "gone.h"\n',
    "src/probe.c": "#if !__has_include(<new.h>)\n#include <x.h>\n#endif\n",
    "src/other.h": "#include <vector>\n#ifdef M\n#include <y.h>\n#endif\n",
    "first/other.txt": "",
    "second/x.h": "",
    ".gitignore": "/first/x.h\n",
}
# Each changes what an include means in a file that stays as it is.
WRITES = {
    "a namesake that comes first": {"first/x.h": ""},
    "a miss becomes a hit": {"second/gone.h": ""},
    "a miss gets a candidate": {"far/gone.h": ""},
    "a miss gets a namesake in another case": {"src/Gone.h": ""},
    "a miss gets a template": {"src/gone.h.cmake.in": ""},
    "a system header is shadowed": {"first/vector": ""},
    "a header that is only probed": {"first/new.h": ""},
    "a definition that makes a macro uncertain": {"src/config.h": "#define M\n"},
}


def meanings(shown):
    return shown["includes"], [file["candidates"] for file in shown["files"] if file.get("candidates")]


@pytest.mark.parametrize("is_checkout", [False, True], ids=["no git", "a checkout"])
@pytest.mark.parametrize("files", WRITES.values(), ids=WRITES)
def test_a_new_file_changes_the_includes_of_others(box, settled, is_checkout, files):
    box.write(LINKED)
    if is_checkout:
        box.commit()
    before = graph(*SEARCHED, "-UM")
    box.write(files)
    after = graph(*SEARCHED, "-UM")
    assert meanings(after) != meanings(before)
    assert after == graph(*SEARCHED, "-UM", "--no-cache")


def test_a_retargeted_link(box, settled):
    box.write(LINKED)
    for target, expected in [("other.h", "src/other.h"), ("../second/x.h", "second/x.h")]:
        symlink(target, "src/gone.h")
        assert [each["to"] for each in graph()["includes"] if each["from"] == "src/missed.c"] == [expected]
        os.unlink("src/gone.h")
