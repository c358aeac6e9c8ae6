"""What only Windows has: drives, backslashes, names in any letter case, and files that are locked while open."""

import os
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest
from support import EXAMPLE, LEAK, NO_NEON, REPOSITORY, check, rule, run


@pytest.fixture(autouse=True)
def project(box):
    box.write(LEAK, NO_NEON)


@pytest.fixture
def other_drive(box):
    """A folder that is not on the project's drive, and that must not be written to."""
    if REPOSITORY.drive == box.root.drive:
        pytest.skip("the repository and the temporary folder are on one drive")
    return EXAMPLE


@pytest.mark.parametrize("name", [r"cl\a.cpp", r".\cl\a.cpp", r"CL\A.CPP", r"{root}\cl\a.cpp", r"cl\A.c*"])
def test_an_input_may_be_written_as_windows_allows(box, name):
    assert check(name.format(root=str(box.root).swapcase())).findings == check("cl/a.cpp", expect=1).findings


def test_the_working_folder_may_be_in_another_case(box, monkeypatch):
    expected = check(expect=1)
    monkeypatch.chdir(str(box.root).swapcase())
    assert check() == expected


@pytest.mark.parametrize("is_checkout", [False, True])
def test_an_include_in_another_case_needs_ignore_case(box, is_checkout):
    box.write({"common/util.h": '#include "../Neon/N.h"\n'})
    if is_checkout:
        box.commit()
    report = check("--strict", expect=1)
    assert [finding["type"] for finding in report.findings] == ["coverage"]
    box.write(config="ignore-case = true\n" + NO_NEON)
    assert check().places == [("common/util.h", 1)]


@pytest.mark.parametrize("form", ['"{}"', "<{}>"])
def test_an_include_may_start_with_a_drive(box, form):
    spelling = form.format(box.root / "neon/n.h")
    box.write({"common/util.h": f"#include {spelling}\n"})
    assert check().places == [("common/util.h", 1)]


@pytest.mark.parametrize("command", ["check", "check --diff", "check --fix", "baseline", "stats", "why cl/ neon/"])
def test_a_run_from_another_drive(box, other_drive, monkeypatch, command):
    box.write({"cl/c.cpp": '#include "vector"\n'}, NO_NEON + rule("spelling", form="angle"))
    monkeypatch.chdir(other_drive)
    run(*command.split(), "--config", box.root / "incguard.toml")


def test_a_config_on_another_drive(box, other_drive):
    box.write(config=rule("forbidden", from_="src/gpu/", to=["src/cpu/", "gone/"]))
    report = check("--source-root", other_drive, expect=1)
    [warning] = [finding for finding in report.findings if finding["type"] == "unused"]
    assert warning["path"] == (box.root / "incguard.toml").as_posix()


def test_sources_on_two_drives_are_refused(box, other_drive, monkeypatch):
    (box.root.parent / "elsewhere").mkdir()
    monkeypatch.chdir(box.root.parent / "elsewhere")
    assert "on different drives" in run("check", box.root, other_drive, expect=2).err


def test_output_can_go_to_nul(box):
    run("check", "--output", "NUL", expect=1)
    assert sorted(os.listdir(box.root)) == ["cl", "common", "incguard.toml", "neon"]


@pytest.mark.parametrize("mode", [0o666, 0o444], ids=["writable", "read-only"])
def test_output_to_a_file_that_is_open_leaves_nothing_behind(box, mode):
    box.write({"out/report.txt": "old"})
    os.chmod("out/report.txt", mode)
    with open("out/report.txt"):
        assert "cannot be written" in run("check", "--output", "out/report.txt", expect=2).err
    assert os.listdir("out") == ["report.txt"]
    assert box.read("out/report.txt") == "old"


def test_a_git_program_in_the_project_is_not_run(box, monkeypatch):
    box.write({".git/HEAD": "ref: refs/heads/main\n"})
    shutil.copy(os.environ["COMSPEC"], "git.exe")
    monkeypatch.setenv("PATH", ".")
    assert "there is no git program" in check(expect=1).notices["git-failed"]


def test_the_launcher_can_start_workers(box):
    box.write({f"many/{number}.h": "" for number in range(2100)})
    launcher = Path(sysconfig.get_path("scripts"), "incguard.exe")
    done = subprocess.run([launcher, "check", "--jobs", "2", "--no-cache"], capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stdout, done.stderr) == run("check", "--jobs", "1", expect=1)
