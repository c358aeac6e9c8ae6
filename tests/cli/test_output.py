"""--output and --report never replace an input, and add to a stream."""

import json
import os
import shlex
import shutil
import subprocess

import pytest
from docs_repository import CL_A, INDEPENDENT, leaking, publish
from support import COMMAND, EXAMPLE, LEAK, NO_NEON, need, run, symlink

BASELINE = "incguard-baseline.json"
COMMANDS = ["check", "graph", "stats", "why cl/ neon/", "diff HEAD .", "baseline"]


@pytest.fixture
def project(box):
    box.write(LEAK | {"rules.toml": NO_NEON}, 'extends = ["./rules.toml"]\n').commit_if_git_is_installed()
    return box


def assert_refused(box, file, *arguments):
    before = (box.root / file).read_bytes()
    result = run(*arguments, expect=2)
    assert "not written, because it is" in result.err
    assert result.out == ""
    assert (box.root / file).read_bytes() == before
    return result.err


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("file", ["neon/n.h", "incguard.toml", "rules.toml"])
def test_no_command_replaces_a_source_or_a_config(project, command, file):
    if "HEAD" in command:
        need("git")
    assert_refused(project, file, *command.split(), "--output", file)


@pytest.mark.parametrize("command", ["check", "check --no-baseline", "graph"])
def test_the_baseline_is_not_replaced_by_a_report(project, command):
    run("baseline")
    assert_refused(project, BASELINE, *command.split(), "--output", BASELINE)


def test_the_baseline_can_be_updated_in_place(project):
    run("baseline")
    project.write({"common/util.h": ""})
    run("baseline", "--output", BASELINE)
    assert json.loads(project.read(BASELINE))["entries"] == []


@pytest.mark.parametrize("link", [symlink, os.link])
def test_a_link_to_a_source_is_refused(project, tmp_path, link):
    link(project.root / "cl/b.h", tmp_path / "report.txt")
    assert "cl/b.h" in assert_refused(project, "cl/b.h", "check", "--report", f"text={tmp_path}/report.txt")


def test_a_file_that_a_link_brings_into_the_project_is_refused(project, tmp_path):
    (tmp_path / "outside.txt").write_text("")
    symlink(tmp_path / "outside.txt", project.root / "cl/linked.h")
    assert_refused(project, "cl/linked.h", "check", "--output", tmp_path / "outside.txt")


UNREAD = {
    "other/o.cpp": '#include "numbers.txt"\n#include "Core"\n',
    "other/numbers.txt": "1, 2",
    "other/Core": "int core;",
    "other/ops.def": "OP(add)",
    "other/config.h.in": "int made;",
    "other/kernel.ispc": '#include "o.h"\n',
    "vendor/v.h": "int v;",
    "other/CMakeLists.txt": "add_library(o o.cpp)",
}


@pytest.mark.parametrize("command", ["check cl", "diff HEAD HEAD", "baseline cl"])
@pytest.mark.parametrize("file", UNREAD)
def test_a_source_that_the_run_does_not_read_is_refused(project, command, file):
    project.write(UNREAD, 'exclude = ["vendor/"]\n' + NO_NEON).commit()
    assert_refused(project, file, *command.split(), "--output", file)


@pytest.mark.parametrize("link", [symlink, os.link])
def test_a_link_to_an_unread_source_is_refused(project, tmp_path, link):
    project.write(UNREAD)
    link(project.root / "vendor/v.h", tmp_path / "report.txt")
    assert_refused(project, "vendor/v.h", "check", "cl", "--report", f"text={tmp_path}/report.txt")


@pytest.mark.parametrize("name", ["report", "report.txt", "report.out"])
def test_last_times_report_is_replaced_whatever_its_name(project, name):
    run("check", "--output", name, expect=1)
    project.write({"common/util.h": ""})
    run("check", "--output", name, expect=0)
    assert "No findings" in project.read(name)


def test_an_included_file_is_refused_whatever_its_ending(project):
    project.write({"cl/c.cpp": '#include "table.txt"\n', "cl/table.txt": "1, 2"})
    assert_refused(project, "cl/table.txt", "check", "--output", "cl/table.txt")


def test_a_source_is_refused_when_its_scan_is_cached(project, settled):
    run("check")
    assert_refused(project, "neon/n.h", "graph", "--output", "neon/n.h")


def test_a_source_whose_scan_is_cached_is_not_written_over(project, settled, tmp_path):
    output = tmp_path / "report.txt"
    run("check", "--output", output, expect=1)
    output.unlink()
    os.link(project.root / "neon/n.h", output)
    assert_refused(project, "neon/n.h", "check", "--output", output)


@pytest.mark.parametrize("file", ["build/compile_commands.json", "build/flags.rsp"])
def test_a_compile_database_and_its_response_files_are_refused(project, file):
    entry = {"directory": str(project.root), "file": "cl/a.cpp", "command": "g++ @build/flags.rsp -c cl/a.cpp"}
    project.write({"build/compile_commands.json": json.dumps([entry]), "build/flags.rsp": "-I."})
    assert_refused(project, file, "check", "build/compile_commands.json", "--output", file)


@pytest.mark.parametrize("command", ["graph g.json", "diff g.json .", "check --since g.json"])
def test_a_saved_graph_is_refused_where_it_is_read(project, command):
    run("graph", "--output", "g.json")
    assert_refused(project, "g.json", *command.split(), "--output", "g.json")


@pytest.mark.parametrize("redirection", ["- --output g.json < g.json", "g.json --output /dev/stdout >> g.json"])
def test_an_input_is_refused_behind_a_redirection(project, redirection):
    run("graph", "--output", "g.json")
    before = project.read("g.json")
    assert shell(f"incguard check {redirection}").returncode == 2
    assert project.read("g.json") == before


def test_a_page_that_a_worker_reads_is_refused(box):
    publish(box, "html", leaking(CL_A) | {f"src/f{number}.h": "" for number in range(260)})
    page = "html/ClA_8cpp_source.html"
    assert_refused(box, page, "check", "html", "--jobs", "2", "--output", page)


@pytest.mark.parametrize("form", ["site", "maps"])
@pytest.mark.parametrize("command", ["check --format html", "check --format json", "graph", "graph --format dot"])
def test_last_times_output_among_the_docs_is_replaced(box, form, command):
    if form == "site":
        publish(box, "docs", leaking(CL_A))
        box.write(config=INDEPENDENT)
    else:
        shutil.copytree(EXAMPLE / "maps", box.root / "docs")
    for folder in (".", "docs"):
        arguments = [*command.split(), "--output", f"{folder}/report.out"]
        assert run(*arguments) == run(*arguments)


def test_last_times_output_among_the_sources_is_replaced(project):
    project.write({"report.txt": "old"})
    for _ in range(2):
        run("check", "--output", "report.txt", expect=1)
        assert project.read("report.txt") == run("check").out


def shell(script):
    script = script.replace("incguard", shlex.join(COMMAND))
    return subprocess.run([need("sh"), "-c", script], capture_output=True, text=True, timeout=60)


@pytest.mark.parametrize(
    "script",
    [
        "{ echo before; incguard check --output /dev/stdout; echo after; } > ../log",
        "echo before > ../log; { incguard check --output /dev/fd/3; echo after >&3; } 3>> ../log",
        "ln -s /dev/stdout ../out; { echo before; incguard check --output ../out; echo after; } > ../log",
        "mkfifo ../fifo; cat ../fifo > ../log & { echo before; incguard check --output ../fifo; echo after; } >../fifo"
        "; wait",
    ],
    ids=["standard output", "a descriptor", "a link", "a FIFO"],
)
def test_a_stream_is_added_to(project, script):
    shell(script)
    assert project.read("../log") == f"before\n{run('check').out}after\n"


def test_init_writes_to_a_stream(project):
    assert shell("incguard init --output /dev/stdout").stdout == run("init", "--output", "-").out


def test_the_step_summary_is_added_to_within_its_limit(project, tmp_path, monkeypatch):
    summary = tmp_path / "summary"
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(summary))
    summary.write_bytes(b"# Build\n")
    run("check", "--report", f"markdown={summary}", expect=1)
    assert summary.read_text("utf-8") == "# Build\n" + run("check", "--format", "markdown").out

    summary.write_bytes(b"\n" * ((1 << 20) - 450))
    run("check", "--report", f"markdown={summary}", expect=1)
    assert summary.stat().st_size <= 1 << 20
    assert "Left out, to stay within 1 MiB:** 1 error" in summary.read_text("utf-8")
