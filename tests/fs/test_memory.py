"""Unsaved buffers give the answers that the disk gives once they are saved."""

import os

import pytest
from support import symlink

from incguard.fs.disk import DiskSnapshot
from incguard.fs.memory import BufferSnapshot
from incguard.fs.workers import Workers
from incguard.graph.endings import is_header

BUFFERED_PATHS = {
    "an edit": "src/a.h",
    "a new file": "src/new.h",
    "a new file in new folders": "deep/er/new.h",
    "an edit through a link": "alias/a.h",
    "a new file through a link": "alias/new.h",
    "a new file outside, through a link": "away/new.h",
    "the target of a dangling link": "src/awaited.h",
    "an ignored file": "src/new.gen",
    "a deleted file that git tracks and would ignore": "tracked.gen",
}
PATHS = [*BUFFERED_PATHS.values(), ".", "src", "alias", "away", "deep", "deep/er", "dangling.h", "absent"]


@pytest.fixture(params=["a checkout", "no git"])
def project(box, request):
    box.write({"src/a.h": "saved a", "src/b.h": "saved b", "tracked.gen": "", "../outside/o.h": ""})
    symlink("src", "alias")
    symlink("../outside", "away")
    symlink("src/awaited.h", "dangling.h")
    if request.param == "a checkout":
        box.commit()
    box.write({".gitignore": "*.gen\n"})
    os.unlink("tracked.gen")
    return box


def answers_of(snapshot, root):
    listing = snapshot.list_files(str(root))
    answers = {"files": set(listing.versions), "aliases": listing.aliases}
    for path in PATHS:
        answers["exists", path] = snapshot.exists(path)
        if snapshot.is_file(path):
            answers["content", path] = snapshot.read(path)
        if snapshot.is_folder(path):
            answers["names", path] = snapshot.list_folder(path)
    return answers


@pytest.mark.parametrize("content", [b"unsaved", b""], ids=["text", "empty"])
@pytest.mark.parametrize("path", BUFFERED_PATHS.values(), ids=BUFFERED_PATHS)
def test_a_buffer_is_like_the_saved_file(project, path, content):
    buffered = answers_of(BufferSnapshot(DiskSnapshot(), {path: content}), project.root)
    project.write({path: content})
    assert buffered == answers_of(DiskSnapshot(), project.root)


def test_the_snapshot_below_is_left_as_it_was(project):
    disk = DiskSnapshot()
    before = answers_of(disk, project.root)
    buffered = BufferSnapshot(disk, {"src/a.h": b"unsaved", "alias/new.h": b""})
    assert answers_of(buffered, project.root) != before
    assert answers_of(disk, project.root) == before


def test_the_version_follows_the_buffers_content(project, settled):
    disk = DiskSnapshot(is_header)

    def version_with(buffers):
        return BufferSnapshot(disk, buffers).list_files(str(project.root)).versions["src/a.h"]

    first = version_with({"src/a.h": b"one"})
    assert first == version_with({"alias/a.h": b"one"})
    assert first != version_with({"src/a.h": b"two"})
    assert first != version_with({})


def test_buffered_and_saved_files_are_parsed_in_the_order_given(project):
    snapshot = BufferSnapshot(DiskSnapshot(), {"src/a.h": b"unsaved"})
    results = list(snapshot.parse_files(bytes.upper, ["src/b.h", "alias/a.h", "absent"], Workers()))
    assert [parsed.value for parsed in results] == [b"SAVED B", b"UNSAVED", None]
    assert [parsed.error for parsed in results] == ["", "", "no such file or directory"]


def test_a_folder_that_holds_no_buffer_is_still_missing(project):
    snapshot = BufferSnapshot(DiskSnapshot(), {"deeper/new.h": b""})
    with pytest.raises(FileNotFoundError):
        snapshot.list_folder("deep")
