"""A record of what was read holds exactly until one of its answers changes."""

import marshal
import os
from contextlib import suppress

import pytest
from support import symlink

from incguard.fs.disk import DiskSnapshot
from incguard.fs.reads import all_hold, changed_questions
from incguard.fs.recording import RecordingSnapshot


@pytest.fixture
def project(box):
    box.write({"src/a.h": "a", "other/b.h": "b"})
    symlink("src", "link")
    return box


def recorder():
    return RecordingSnapshot(DiskSnapshot())


def still_holds(snapshot):
    """The record goes through marshal, as it does in the cache."""
    reads = marshal.loads(marshal.dumps(snapshot.reads))
    return all_hold(reads, recorder().ask_again)


# The method, the path that it is asked about, and the file that is then written.
QUESTIONS = {
    "an edited file": ("read", "src/a.h", "src/a.h"),
    "a file that could not be read": ("read", "new.h", "new.h"),
    "a missing file": ("is_file", "new.h", "new.h"),
    "a missing folder": ("is_folder", "new", "new/a.h"),
    "a missing name": ("exists", "new", "new"),
    "the names in a folder": ("list_folder", "src", "src/new.h"),
    "a folder that could not be listed": ("list_folder", "new", "new/a.h"),
    "the project's files": ("list_files", "", "src/new.h"),
}


@pytest.mark.parametrize(("method", "path", "written"), QUESTIONS.values(), ids=QUESTIONS)
def test_only_a_change_to_the_answer_ends_a_record(project, method, path, written):
    snapshot = recorder()
    with suppress(FileNotFoundError):
        getattr(snapshot, method)(str(project.root / path))
    project.write({"other/b.h": "edited"})
    assert still_holds(snapshot)
    project.write({written: "changed"})
    assert not still_holds(snapshot)


@pytest.mark.parametrize("method", ["link_target", "real_path"])
def test_a_retargeted_link_ends_a_record(project, method):
    snapshot = recorder()
    getattr(snapshot, method)("link")
    assert still_holds(snapshot)
    os.unlink("link")
    symlink("other", "link")
    assert not still_holds(snapshot)


def test_an_ignore_rule_ends_a_record_only_if_it_matches(project):
    project.commit()
    snapshot = recorder()
    snapshot.ignored(str(project.root), ["a.gen"])
    project.write({".gitignore": "*.o\n"})
    assert still_holds(snapshot)
    project.write({".gitignore": "*.gen\n"})
    assert not still_holds(snapshot)


def test_a_failed_read_is_still_raised(project):
    with pytest.raises(FileNotFoundError):
        recorder().read("absent.h")


def test_the_changed_questions_are_named(project):
    snapshot = recorder()
    snapshot.read("src/a.h")
    snapshot.read("other/b.h")
    snapshot.is_file("src/a.h")
    project.write({"src/a.h": "edited"})
    assert changed_questions(snapshot.reads, recorder().ask_again) == {("read",): ["src/a.h"]}


def test_a_file_that_changed_between_two_reads_ends_a_record(project):
    snapshot = recorder()
    snapshot.read("src/a.h")
    project.write({"src/a.h": "edited"})
    snapshot.read("src/a.h")
    assert not still_holds(snapshot)


def test_an_outer_stage_depends_on_what_an_inner_one_read_and_noted(project):
    outer = recorder()
    outer.read("other/b.h")
    inner = RecordingSnapshot(outer)
    inner.is_file("src/a.h")
    inner.note(("derived",), {"src/a.h": 1})
    assert inner.reads == {("is_file",): {"src/a.h": True}, ("derived",): {"src/a.h": 1}}
    assert outer.reads.keys() == {("read",), ("is_file",), ("derived",)}


def test_an_outer_stage_depends_on_what_a_reused_one_had_read(project):
    earlier = recorder()
    earlier.read("src/a.h")
    outer = recorder()
    assert all_hold(earlier.reads, RecordingSnapshot(outer).ask_again)
    assert outer.reads == earlier.reads
