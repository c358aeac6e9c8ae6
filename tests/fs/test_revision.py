"""A revision shows what was committed. Only what no commit can hold comes from today's disk."""

import os

import pytest
from support import Sandbox, symlink

from incguard.fs.disk import DiskSnapshot
from incguard.fs.revision import RevisionSnapshot
from incguard.fs.snapshot import Tree


def tree_at(commit, box, folder=""):
    """The project in `folder` of the checkout, as it was."""
    root = str(box.root / folder)
    today = Tree(DiskSnapshot(), root)
    return Tree(RevisionSnapshot(today, str(box.root), commit, lambda path: path.endswith(".h")), root)


def retarget(link, target):
    os.unlink(link)
    symlink(target, link)


# What is said to git after the edit.
EDITS = {
    "not staged": ["status"],
    "staged": ["add", "a.h"],
    "committed": ["commit", "-am", "edit"],
    "assumed unchanged": ["update-index", "--assume-unchanged", "a.h"],
    "skipped in the work tree": ["update-index", "--skip-worktree", "a.h"],
}


@pytest.mark.parametrize("command", EDITS.values(), ids=EDITS)
def test_a_later_edit_is_not_seen(box, settled, command):
    box.write({"a.h": "old", "same.h": "same"})
    commit = box.commit()
    box.write({"a.h": "edited"})
    box.git(*command)
    tree = tree_at(commit, box)
    assert tree.read("a.h") == b"old"
    assert tree.read("same.h") == b"same"


@pytest.mark.parametrize("is_committed", [False, True], ids=["in the work tree", "committed"])
def test_a_moved_header_is_where_it_was(box, is_committed):
    box.write({"old/a.h": "text"})
    commit = box.commit()
    os.rename("old", "new")
    if is_committed:
        box.commit()

    tree = tree_at(commit, box)
    assert list(tree.files) == ["old/a.h"]
    assert tree.read("old/a.h") == b"text"
    assert tree.snapshot.list_folder(".").subfolders == ["old"]
    assert tree.snapshot.is_folder("old")
    assert not tree.snapshot.exists("new")
    assert not tree.snapshot.is_file("new/a.h")
    with pytest.raises(FileNotFoundError):
        tree.read("new/a.h")


def test_the_checkout_around_the_project_is_as_it_was_too(box):
    box.write({"app/a.c": "", "lib/old.h": "old"})
    commit = box.commit()
    box.write({"lib/old.h": "edited", "lib/new.h": ""})
    tree = tree_at(commit, box, "app")
    assert list(tree.files) == ["a.c"]
    assert tree.read("../lib/old.h") == b"old"
    assert not tree.snapshot.is_file("lib/new.h")


def test_a_link_leads_where_it_did(box):
    box.write({"v1/a.h": "one", "v2/a.h": "two"})
    symlink("v1", "current")
    commit = box.commit()
    retarget("current", "v2")
    tree = tree_at(commit, box)
    assert tree.snapshot.link_target("current") == "v1"
    assert tree.aliases == {"current/a.h": "v1/a.h"}
    assert tree.read("current/a.h") == b"one"


def test_a_link_out_of_the_root_brings_in_committed_files_as_they_were(box):
    box.write({"app/a.c": "", "lib/l.h": "old"})
    symlink("../lib", "app/lib")
    commit = box.commit()
    box.write({"lib/l.h": "edited", "lib/new.h": ""})
    tree = tree_at(commit, box, "app")
    assert set(tree.files) == {"a.c", "lib/l.h"}
    assert tree.read("lib/l.h") == b"old"


def test_a_link_out_of_the_checkout_leads_to_todays_files_at_its_old_target(box):
    box.write({"../v1/one.h": "old", "../v2/two.h": ""})
    symlink("../v1", "vendor")
    commit = box.commit()
    retarget("vendor", "../v2")
    box.write({"../v1/one.h": "edited"})
    tree = tree_at(commit, box)
    assert list(tree.files) == ["vendor/one.h"]
    assert tree.read("vendor/one.h") == b"edited"


def test_a_link_to_itself_is_no_file(box):
    box.write({"a.h": ""})
    symlink("loop.h", "loop.h")
    tree = tree_at(box.commit(), box)
    assert tree.real("loop.h") is None
    assert not tree.snapshot.is_file("loop.h")


def test_an_ignored_file_is_there_but_is_not_listed(box):
    box.write({".gitignore": "/build/\n"})
    commit = box.commit()
    box.write({"build/config.h": "generated"})
    tree = tree_at(commit, box)
    assert list(tree.files) == [".gitignore"]
    assert tree.snapshot.is_file("build/config.h")
    assert tree.read("build/config.h") == b"generated"


def test_an_ignored_link_leads_to_the_old_file(box):
    box.write({".gitignore": "/build/\n", "src/a.h": "old", "build/config.h": ""})
    commit = box.commit()
    box.write({"src/a.h": "edited", "src/new.h": "", "added/b.h": ""})
    symlink("../src", "build/farm")
    tree = tree_at(commit, box)
    assert tree.relative("build/farm/a.h") == "src/a.h"
    assert tree.read("build/farm/a.h") == b"old"
    assert not tree.snapshot.is_file("build/farm/new.h")
    assert tree.snapshot.list_folder(".").subfolders == ["build", "src"]
    assert tree.snapshot.list_folder("build") == (["farm"], ["config.h"])


def add_submodule(box, tmp_path):
    library = Sandbox(tmp_path / "library")
    library.write({"l.h": "old"})
    library.commit()
    box.git("-c", "protocol.file.allow=always", "submodule", "add", library.root, "lib")


@pytest.mark.parametrize(
    "command", [["status"], ["mv", "lib", "moved"], ["rm", "-f", "lib"]], ids=lambda words: words[0]
)
def test_a_submodule_is_at_its_recorded_commit(box, tmp_path, command):
    box.write({"a.c": ""})
    box.commit()
    add_submodule(box, tmp_path)
    commit = box.commit()
    box.write({"lib/l.h": "edited", "lib/new.h": ""})
    box.git(*command)
    tree = tree_at(commit, box)
    assert set(tree.files) == {".gitmodules", "a.c", "lib/l.h"}
    assert tree.read("lib/l.h") == b"old"


def test_a_submodule_that_was_added_later_is_not_there(box, tmp_path):
    box.write({"a.c": ""})
    commit = box.commit()
    add_submodule(box, tmp_path)
    tree = tree_at(commit, box)
    assert list(tree.files) == ["a.c"]
    assert not tree.snapshot.is_file("lib/l.h")
