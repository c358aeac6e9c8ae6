"""The places where people run the command."""

import pytest
from support import LEAK, NO_NEON, check


@pytest.fixture
def expected(box):
    """The result at the top of a checkout."""
    box.write(LEAK, NO_NEON)
    box.commit()
    return check(expect=1)


def test_the_same_findings_through_a_symlink(box, expected, tmp_path, monkeypatch):
    link = tmp_path / "link"
    link.symlink_to(box.root)
    monkeypatch.chdir(link / "cl")
    assert check().findings == expected.findings
    monkeypatch.chdir(box.root)
    assert check("--source-root", link, link / "cl").findings == expected.findings


def test_the_same_result_in_a_worktree(box, expected, tmp_path, monkeypatch):
    box.git("worktree", "add", "-q", tmp_path / "worktree")
    monkeypatch.chdir(tmp_path / "worktree")
    assert check() == expected


def test_the_same_result_without_git(expected, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert check() == expected


def test_sources_outside_the_working_folder_are_their_own_project(box):
    box.write({"../other/a.h": '#include "a.h"\n'})
    assert check("../other").places == [("a.h", 1)]


def test_nothing_in_the_project_is_run(box):
    box.write(LEAK, NO_NEON)
    box.commit()
    box.git("config", "core.fsmonitor", "touch ran")
    check("--since", "HEAD", expect=0)
    assert not (box.root / "ran").exists()
