"""What `diff` says of the compile size."""

import json
import os

import pytest
from support import EXAMPLE, Sandbox, run

BIG = "// " + "x" * 9996 + "\n"
ADDED = '#include "big.h"\n'


@pytest.fixture(autouse=True)
def project(box):
    """The units read 1,000 bytes together."""
    units = {"a.c": '#include "core.h"\n', "b.c": '#include "core.h"\n', "c.c": "\n" * 764}
    box.write(units | {"core.h": "\n" * 100, "big.h": BIG}).commit()


def diff(*arguments, expect=0):
    return run("diff", "HEAD", ".", "--compiler", "none", *arguments, expect=expect)


def cost():
    return diff("--format", "json").json["cost"]


def test_an_edit_that_changes_no_include(box):
    box.append("core.h", "int x;\n")
    answer = cost()
    assert (answer["bytes-before"], answer["bytes-after"], answer["units-rebuilt"]) == (1000, 1014, 2)
    assert answer["files"] == [{"path": "core.h", "bytes": 14, "change": "edited"}]
    assert diff().out.startswith("Compile size: 1.0 kB → 1.0 kB (+14 B, +1.40%).\nIt rebuilds 2 of 3 units.\n")


def test_an_include_counts_only_for_the_units_that_lacked_its_header(box):
    box.append("b.c", ADDED)
    box.commit()
    box.append("core.h", ADDED)
    assert cost()["includes"] == [{"from": "core.h", "to": "big.h", "line": 101, "bytes": 10_000, "units": 1}]


def test_a_removed_include_and_a_removed_unit(box):
    box.write({"a.c": ""})
    (box.root / "c.c").unlink()
    answer = cost()
    assert [(row["from"], row["bytes"]) for row in answer["includes"]] == [("a.c", -100)]
    assert answer["files"][0] == {"path": "c.c", "bytes": -764, "change": "removed unit"}


@pytest.mark.parametrize(("limit", "code"), [("1.3", 1), ("1.4", 0), ("2%", 0), ("0", 1)])
def test_the_limit(box, limit, code):
    box.append("core.h", "int x;\n")
    assert ("--max-growth allows" in diff("--max-growth", limit, expect=code).out) == bool(code)


@pytest.mark.parametrize("options", [["--format", "json"], ["--output", "../report"]])
def test_the_log_names_the_include_if_the_report_goes_elsewhere(box, options):
    box.append("core.h", ADDED)
    assert "core.h:101 -> big.h (added, 2 units)" in diff("--max-growth", "5", *options, expect=1).err


def test_markdown(box):
    box.write({"core.h": ADDED})
    lines = diff("--format", "markdown").out.splitlines()
    assert lines[2] == "**Compile size: 1.0 kB → 20.8 kB (+19.8 kB, +1983.40%).** It rebuilds 2 of 3 units."
    assert "- **+20.0 kB** `core.h:1` → `big.h` (added, 2 units)" in lines


@pytest.mark.parametrize("limit", ["-1", "nan", "five", ""])
def test_a_limit_that_is_no_percentage(limit):
    assert "is not a percentage" in diff(f"--max-growth={limit}", expect=2).err


def test_a_limit_cannot_pass_for_lack_of_sources():
    maps = EXAMPLE / "maps"
    assert run("diff", maps, maps, "--format", "json").json["cost"] is None
    assert "needs the sources" in run("diff", maps, maps, "--max-growth", "5", expect=2).err


def test_the_revision_is_read_with_the_database_too(box):
    box.write({"compile_commands.json": json.dumps([{"directory": ".", "file": "a.c", "command": "cc -c a.c"}])})
    answer = run("diff", "HEAD", "compile_commands.json", "--compiler", "none", "--format", "json").json["cost"]
    assert answer["bytes-before"] == answer["bytes-after"] == 118


def with_build(box, *units):
    entries = [{"directory": str(box.root), "file": unit, "command": f"cc -I build -c {unit}"} for unit in units]
    box.write({".gitignore": "build/\n", "build/compile_commands.json": json.dumps(entries)})
    return ["diff", "HEAD", "build/compile_commands.json", "--compiler", "none", "--format", "json"]


def test_a_unit_that_is_gone_from_the_database_counts_before(box):
    (box.root / "c.c").unlink()
    answer = run(*with_build(box, "a.c", "b.c")).json["cost"]
    assert (answer["bytes-before"], answer["bytes-after"]) == (1000, 236)


@pytest.mark.parametrize(("gone", "before"), [("net/tcp.c", 1009), ("tests/old/a_test.c", 1000)])
def test_a_folder_that_is_gone_counts_unless_the_build_leaves_its_neighbours_out(box, gone, before):
    box.write(dict.fromkeys([gone, "tests/b_test.c"], "int tcp;\n")).commit()
    box.git("rm", gone)
    answer = run(*with_build(box, "a.c", "b.c", "c.c")).json["cost"]
    assert (answer["bytes-before"], answer["bytes-after"]) == (before, 1000)


@pytest.mark.parametrize("unit", ["a.c", "c.c"])
def test_a_new_header_that_turns_on_an_include_of_another(box, unit):
    box.write({"log.h": f"#ifdef LOUD\n{ADDED}#endif\n"} | dict.fromkeys(["a.c", "b.c", "c.c"], '#include "log.h"\n'))
    box.commit()
    box.write({"loud.h": '#define LOUD\n#include "log.h"\n', unit: '#include "loud.h"\n'})
    answer = cost()
    assert answer["bytes-after"] - answer["bytes-before"] == 10_031


@pytest.mark.parametrize("copy", ["int x;\n", "int x;\nint y;\n"])
def test_a_header_that_the_build_copies(box, copy):
    box.write({"a.c": "#include <api.h>\n", "inc/api.h": "int x;\n"})
    command = with_build(box, "a.c")
    box.commit()
    box.write({"inc/api.h": "int x;\nint y;\n", "build/api.h": copy})
    answer = run(*command).json["cost"]
    assert (answer["bytes-after"] - answer["bytes-before"], answer["units-rebuilt"]) == (7, 1)


@pytest.mark.parametrize("path", ["config.h.in", "api.proto", "CMakeLists.txt"])
def test_it_says_that_what_the_build_reads_is_not_weighed(box, path):
    box.write({"a.c": '#include "config.h"\n#include "api.pb.h"\n', path: "", "notes.txt": ""}).commit()
    box.write(dict.fromkeys([path, "notes.txt"], "changed\n"))
    assert f"The change to {path} is not in the sizes" in diff().out


def test_the_work_tree_is_the_same_from_any_folder(box):
    box.write({"docs/notes.txt": ""}).commit()
    os.chdir("docs")
    assert diff().out.startswith("The compile size stays at 1.0 kB.\nIt rebuilds 0 of 3 units.")


def test_the_builds_of_two_checkouts(box, tmp_path):
    box.git("worktree", "add", tmp_path / "old")
    box.append("core.h", "int x;\n")
    with_build(Sandbox(tmp_path / "old"), "a.c", "c.c")
    _, _, *rest = with_build(box, "a.c", "c.c")
    answer = run("diff", "../old/build/compile_commands.json", *rest).json["cost"]
    assert (answer["bytes-before"], answer["bytes-after"], answer["units-rebuilt"]) == (882, 889, 1)


@pytest.mark.parametrize("include", ['#ifdef OTHER\n#include "big.h"\n#endif', "#ifdef MINE\n#include MINE\n#endif"])
def test_a_branch_that_is_not_compiled_rebuilds_nothing(box, include):
    box.write({"core.h": include, "c.c": ADDED}).commit()
    box.append("big.h", "int x;\n")
    assert run(*with_build(box, "a.c", "b.c", "c.c")).json["cost"]["units-rebuilt"] == 1


def test_it_says_that_it_chose_between_namesakes(box):
    box.write({"a.c": '#include "port.h"\n', "x/port.h": "", "y/port.h": BIG})
    assert 'Several files fit "port.h"' in diff().out


def test_a_rename_makes_no_difference(box):
    box.git("mv", "c.c", "d.c")
    assert cost()["files"] == []


def test_a_unity_build_reads_a_header_once(box):
    unity = f'#include "{box.root.as_posix()}/a.c"\n#include "{box.root.as_posix()}/b.c"\n'
    box.write({"build/unity.c": unity})
    box.append("core.h", "int x;\n")
    answer = run(*with_build(box, "build/unity.c")).json["cost"]
    assert (answer["bytes-before"], answer["bytes-after"] - len(unity)) == (len(unity) + 136, 143)
    assert answer["units-rebuilt"] == 1


@pytest.mark.parametrize(("change", "members", "saved"), [("mv b.c d.c", "a.c d.c", 0), ("rm b.c", "a.c c.c", 18)])
def test_a_unity_file_has_todays_names(box, change, members, saved):
    box.git(*change.split())
    box.write({"build/unity.c": "".join(f'#include "{box.root.as_posix()}/{each}"\n' for each in members.split())})
    answer = run(*with_build(box, "build/unity.c")).json["cost"]
    assert answer["bytes-before"] - answer["bytes-after"] == saved


def test_moving_a_source_that_is_not_compiled_saves_nothing(box):
    box.write({"test/a_test.c": ADDED}).commit()
    box.git("mv", "test", "tests")
    assert run(*with_build(box, "a.c", "b.c", "c.c")).json["cost"]["bytes-before"] == 1000


def test_a_source_that_one_target_joins_and_another_does_not(box):
    box.write({"build/unity.c": f'#include "{box.root.as_posix()}/a.c"\n#include "{box.root.as_posix()}/b.c"\n'})
    box.append("core.h", "int x;\n")
    answer = run(*with_build(box, "a.c", "b.c", "build/unity.c")).json["cost"]
    assert (answer["bytes-after"] - answer["bytes-before"], answer["units-rebuilt"]) == (3 * 7, 3)


def test_it_says_that_a_generated_source_is_left_out(box):
    box.write({"build/version.c": ADDED})
    assert "build/version.c. They are left out" in run(*with_build(box, "a.c", "build/version.c")).out


def test_it_says_that_a_new_source_has_no_command(box):
    box.write({"new.c": ADDED})
    assert "no command for the new new.c" in run(*with_build(box, "a.c")).json["cost"]["caveats"][-1]
