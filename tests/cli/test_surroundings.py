"""The places where people run the command."""

import os
import subprocess
import sys

import pytest
from support import COMMAND, LEAK, NO_NEON, check, symlink


@pytest.fixture
def expected(box):
    """The result at the top of a checkout."""
    box.write(LEAK, NO_NEON)
    box.commit()
    return check(expect=1)


def test_the_same_findings_through_a_symlink(box, expected, tmp_path, monkeypatch):
    link = tmp_path / "link"
    symlink(box.root, link)
    monkeypatch.chdir(link / "cl")
    assert check().findings == expected.findings
    monkeypatch.chdir(box.root)
    assert check("--source-root", link, link / "cl").findings == expected.findings


def test_the_same_result_in_a_worktree(box, expected, tmp_path, monkeypatch):
    box.git("worktree", "add", "-q", tmp_path / "worktree")
    monkeypatch.chdir(tmp_path / "worktree")
    assert check() == expected


def test_the_same_findings_without_git(expected, monkeypatch):
    monkeypatch.setenv("PATH", "")
    report = check()
    assert report.findings == expected.findings
    assert report.json["summary"] == expected.json["summary"]
    assert report.notices.keys() - expected.notices.keys() == {"git-failed"}


def test_sources_outside_the_working_folder_are_their_own_project(box):
    box.write({"../other/a.h": '#include "a.h"\n'})
    assert check("../other").places == [("a.h", 1)]


def test_nothing_in_the_project_is_run(box):
    box.write(LEAK, NO_NEON)
    box.commit()
    box.git("config", "core.fsmonitor", "touch ran")
    check("--since", "HEAD", expect=0)
    assert not (box.root / "ran").exists()


def write_namesakes_of_modules(box, names):
    """Each leaves a file behind if it is imported."""
    box.write({f"{name}.py": f"import {os.name}\n{os.name}.mkdir('ran-{name}')\n" for name in names})


def test_python_m_imports_nothing_from_the_project(box):
    box.write(LEAK | {"modules.py": "import sys\nprint(*sys.modules)\n"}, NO_NEON)
    # Python imports these before it starts any module.
    imported_by_python = subprocess.check_output([sys.executable, "-m", "modules"], text=True).split()
    write_namesakes_of_modules(box, sys.stdlib_module_names.union(["platformdirs"]).difference(imported_by_python))
    done = subprocess.run([*COMMAND, "check"], capture_output=True, text=True)
    assert list(box.root.glob("ran-*")) == []
    assert done.returncode == 1
    assert "neon/n.h" in done.stdout


def test_a_worker_that_is_not_forked_imports_nothing_from_the_project(box, tmp_path):
    box.write(LEAK | {f"many/{number}.h": "" for number in range(2100)}, NO_NEON)
    write_namesakes_of_modules(box, ["multiprocessing", "pickle", "signal"])
    script = tmp_path / "spawning.py"
    script.write_text(
        "import multiprocessing, incguard.cli\n"
        "if __name__ == '__main__':\n"
        "    multiprocessing.set_start_method('spawn')\n"
        "    incguard.cli.run()\n"
    )
    # Python 3.10 has no PYTHONSAFEPATH, but passes -I on to its workers.
    flags = ["-I"] if sys.version_info < (3, 11) else []
    done = subprocess.run([sys.executable, *flags, script, "check", "--jobs", "2"], capture_output=True, text=True)
    assert list(box.root.glob("ran-*")) == []
    assert done.returncode == 1
    assert "neon/n.h" in done.stdout
