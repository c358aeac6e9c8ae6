"""The disk: what is listed, which version each file has, and what git ignores."""

import os

import pytest
from support import symlink

from incguard.fs import listing
from incguard.fs.disk import DiskSnapshot
from incguard.fs.snapshot import NO_VERSION
from incguard.graph.endings import is_header


def listing_of(box):
    return DiskSnapshot(is_header).list_files(str(box.root))


@pytest.fixture
def checkout(box):
    box.write({".gitignore": "*.gen\n/real/hidden.h\n", "real/a.h": "", "../outside/o.h": ""})
    symlink("real", "alias")
    symlink("../outside", "away")
    box.commit()
    return box


# A path that git would refuse or misread, and whether it counts as ignored.
AWKWARD = {
    "through a link": ("alias/a.h", False),
    "through a link to an ignored file": ("alias/hidden.h", True),
    "a link as a folder": ("alias/", False),
    "through a link out of the checkout": ("away/o.gen", False),
    "above the root": ("../outside/o.gen", False),
    "like a pathspec": (":(top)x.gen", True),
    "with a newline": ("a\nb.gen", True),
    "with a zero byte": ("a\0b.gen", False),
}


@pytest.mark.parametrize(("path", "is_ignored"), AWKWARD.values(), ids=AWKWARD)
def test_an_awkward_path_does_not_lose_the_other_answers(checkout, path, is_ignored):
    expected = {"before.gen", "later.gen"}
    if is_ignored:
        expected.add(path)
    paths = ["before.gen", path, "real/a.h", "later.gen"]
    assert DiskSnapshot().ignored(str(checkout.root), paths) == expected


def test_a_second_question_gets_only_its_own_answers(checkout):
    disk = DiskSnapshot()
    disk.ignored(str(checkout.root), ["a.gen", "b.gen", "c.h"])
    assert disk.ignored(str(checkout.root), ["b.gen", "c.h", "d.gen"]) == {"b.gen", "d.gen"}


def test_a_checkout_lists_tracked_and_unignored_files_that_exist(box):
    box.write({"tracked.gen": "", "deleted.h": ""})
    box.commit()
    box.write({".gitignore": "*.gen\n", "ignored.gen": "", "new.h": ""})
    os.unlink("deleted.h")
    assert set(listing_of(box).versions) == {".gitignore", "tracked.gen", "new.h"}


def test_without_git_nothing_is_ignored(box):
    box.write({".gitignore": "*.gen\n", "a.gen": ""})
    assert set(listing_of(box).versions) == {".gitignore", "a.gen"}


def test_a_link_inside_is_an_alias_and_one_that_leads_out_brings_its_files_in(checkout):
    listing = listing_of(checkout)
    assert set(listing.versions) == {".gitignore", "real/a.h", "away/o.h"}
    assert listing.aliases == {"alias/a.h": "real/a.h"}


@pytest.mark.parametrize("flag", ["--no-assume-unchanged", "--assume-unchanged", "--skip-worktree"])
def test_an_edit_changes_the_version_whatever_git_was_told(checkout, settled, flag):
    checkout.git("update-index", flag, "real/a.h")
    before = listing_of(checkout).versions
    checkout.write({"real/a.h": "edited"})
    after = listing_of(checkout).versions
    assert after["real/a.h"] != before["real/a.h"]
    assert after[".gitignore"] == checkout.git("rev-parse", "HEAD:.gitignore")


def test_a_file_that_was_just_written_has_no_version(box):
    disk = DiskSnapshot(is_header)
    box.write({"a.h": ""})
    assert disk.list_files(str(box.root)).versions == {"a.h": NO_VERSION}


def test_a_linked_folder_is_a_subfolder(checkout):
    folder = DiskSnapshot().list_folder(".")
    assert folder.subfolders == [".git", "alias", "away", "real"]
    assert folder.files == [".gitignore"]


def test_workers_list_what_one_process_does(box, settled, monkeypatch):
    paths = [f"top{top}/{below}{name}" for top in range(80) for below in ("", "deep/er/") for name in ("a.h", "b.txt")]
    box.write(dict.fromkeys(["first.h", *paths], ""))
    symlink("../first.h", box.root / "top7/link.h")
    alone = listing_of(box)

    monkeypatch.setattr(listing, "_FILES_WALKED_ALONE", 1)
    shared = DiskSnapshot(is_header, jobs=2).list_files(str(box.root))
    assert shared.versions.keys() == {"first.h", *paths}
    assert shared.aliases == {"top7/link.h": "first.h"}
    assert shared == alone
