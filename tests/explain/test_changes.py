import pytest
from support import LEAK, Sandbox, run

EDITS = {"cl/a.cpp": "", "neon/n.h": '#include "x/new.h"\n', "x/new.h": ""}


@pytest.fixture(autouse=True)
def two_commits(box):
    box.write(LEAK).commit()
    box.write(EDITS).commit()


def changes(old, new):
    return run("diff", old, new, "--format", "json").json


def test_what_was_added_and_removed():
    found = changes("HEAD~1", "HEAD")
    assert found["files-added"] == ["x/new.h"]
    assert found["files-removed"] == []
    assert found["includes-removed"] == [{"from": "cl/a.cpp", "to": "common/util.h", "line": 1}]
    assert found["folder-dependencies-added"] == [
        {"from": "neon/", "to": "x/", "includes": 1, "example": {"from": "neon/n.h", "to": "x/new.h", "line": 1}}
    ]


def test_the_largest_change_comes_first():
    found = changes("HEAD~1", "HEAD")
    assert found["depth"][0] == {"path": "cl/a.cpp", "old": 2, "new": 0}
    assert found["weight"][0] == {"path": "cl/a.cpp", "old": 2, "new": 0}


def test_folders_compare_as_revisions_do(tmp_path):
    old = Sandbox(tmp_path / "old").write(LEAK)
    new = Sandbox(tmp_path / "new").write(LEAK | EDITS)
    assert changes(old.root, new.root) == changes("HEAD~1", "HEAD")


def test_a_dot_is_the_work_tree():
    assert changes("HEAD~1", ".") == changes("HEAD~1", "HEAD")


def test_as_text():
    assert "neon/ → x/, by neon/n.h:1" in run("diff", "HEAD~1", "HEAD").out


def test_as_markdown():
    assert "- `neon/n.h:1` → `x/new.h`" in run("diff", "HEAD~1", "HEAD", "--format", "markdown").out


def test_no_change():
    size, rebuilt, _, graphs, *_ = run("diff", "HEAD", "HEAD").out.splitlines()
    assert size.startswith("The compile size stays at ")
    assert (rebuilt, graphs) == ("It rebuilds 0 of 2 units.", "The include graphs are the same.")


def test_an_unknown_revision():
    assert "nope: no such git revision" in run("diff", "HEAD", "nope", expect=2).err
