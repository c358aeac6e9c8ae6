"""Checkouts that git refuses, and those that lack some of their files. A full checkout is the judge."""

import os
import shlex
import shutil
import subprocess

import pytest
from support import (
    COMMAND,
    LEAK,
    LOCAL_SUBMODULES,
    NO_NEON,
    Sandbox,
    check,
    edges,
    graph,
    need,
    not_on_windows,
    run,
    symlink,
)

from incguard.fs.disk import DiskSnapshot

FOUND = [("common/util.h", 3)]


def listing_of(box):
    return DiskSnapshot().list_files(str(box.root))


def clone(box, monkeypatch, *options):
    box.git("config", "uploadpack.allowFilter", "true")
    copy = Sandbox(box.root.parent / "clone")
    box.git("clone", "-q", *options, box.root.as_uri(), copy.root)
    monkeypatch.chdir(copy.root)
    return copy


def packs_of(box):
    return sorted(os.listdir(box.root / ".git/objects/pack"))


@pytest.fixture
def leak(box):
    box.write(LEAK, NO_NEON).commit()
    return box


@pytest.fixture
def with_submodule(box, tmp_path):
    """The middle of the chain is in a submodule, whose name is not its path."""
    library = Sandbox(tmp_path / "library")
    library.write({"util.h": LEAK["common/util.h"]}).commit()
    box.write({name: text for name, text in LEAK.items() if not name.startswith("common/")}, NO_NEON).commit()
    box.git(*LOCAL_SUBMODULES, "submodule", "add", "--name", "other.name", library.root, "common")
    box.commit()
    return box


def test_a_damaged_index_is_refused_with_a_remedy(leak):
    leak.write({".git/index": "junk"})
    error = check(expect=2).err
    assert "index file smaller than expected" in error
    assert f"delete {leak.root / '.git/index'}" in error
    os.unlink(".git/index")
    leak.follow_advice(error)
    assert check().places == FOUND


@pytest.mark.parametrize("options", [[], ["--since", "HEAD"]])
def test_dubious_ownership_is_refused_with_a_remedy(leak, tmp_path, monkeypatch, options):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    # The reason is recognised in any language.
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    monkeypatch.setenv("LANGUAGE", "de")
    error = check(*options, expect=2).err
    assert "dubious ownership" in error
    leak.follow_advice(error)
    check(*options, expect=(0, 1))


def test_a_git_file_that_leads_nowhere_is_no_checkout(box):
    need("git")
    box.write(LEAK | {".git": "gitdir: ../gone\n"}, NO_NEON)
    report = check()
    assert report.places == FOUND
    assert "not a git repository" in report.notices["git-failed"]
    os.unlink(".git")
    assert "git-failed" not in check().notices


def test_without_a_git_program_the_walk_is_noted(with_submodule, monkeypatch):
    copy = clone(with_submodule, monkeypatch)
    monkeypatch.setenv("PATH", "")
    assert "install git" in check().notices["git-failed"]
    assert list(listing_of(copy).absent) == ["common/"]


def test_without_a_git_program_a_sparse_checkout_is_refused(leak, monkeypatch):
    leak.git("sparse-checkout", "set", "cl")
    monkeypatch.setenv("PATH", "")
    assert "install git" in check(expect=2).err


@not_on_windows("Windows has no such modes")
def test_an_unreadable_folder_is_noticed_in_any_language(leak, monkeypatch):
    leak.write({"cl/closed/c.cpp": ""})
    os.chmod("cl/closed", 0)
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    monkeypatch.setenv("LANGUAGE", "de")
    command = [*COMMAND, "check"]
    if os.getuid() == 0:
        command = [need("setpriv"), "--bounding-set=-dac_override,-dac_read_search", "--inh-caps=-all", *command]
    done = subprocess.run(command, capture_output=True, text=True)
    os.chmod("cl/closed", 0o700)
    assert done.returncode == 2
    assert "cl/closed/: cannot be read: permission denied" in done.stdout + done.stderr


def test_a_folder_that_an_outer_repository_ignores_is_walked(box):
    box.write({".gitignore": "/unpacked/\n"}).commit()
    Sandbox(box.root / "unpacked").write(LEAK, NO_NEON)
    assert check("--config", "unpacked/incguard.toml").places == FOUND


def test_how_the_caller_reads_pathspecs_changes_nothing(leak, monkeypatch):
    leak.write({".gitignore": "*.gen\n"})
    monkeypatch.setenv("GIT_LITERAL_PATHSPECS", "1")
    assert DiskSnapshot().ignored(str(leak.root), ["a.gen", "a.h"]) == {"a.gen"}


def test_paths_through_links_do_not_spoil_the_question_of_what_is_ignored(box):
    box.write({".gitignore": "*.gen\n/out\n", "real/r.h": "", "../elsewhere/e.h": ""})
    symlink("real", "link")
    symlink("../elsewhere", "out")
    box.commit()
    paths = ["link/a.gen", "link/a.h", "out/deep/e.h", "..", "z.gen"]
    assert DiskSnapshot().ignored(str(box.root), paths) == {"link/a.gen", "out/deep/e.h", "z.gen"}


@pytest.mark.parametrize("commit_options", [[], ["-a"]], ids=["a relative index", "an index of its own"])
def test_a_hook_may_change_its_folder(box, commit_options):
    Sandbox(box.root / "lib").write(LEAK, NO_NEON)
    box.commit()
    # It stays tracked, which only the right index knows.
    box.write({".gitignore": "util.h\n"}).git("add", ".gitignore")
    box.write({".git/hooks/pre-commit": f"#!/bin/sh\ncd lib && {shlex.join(COMMAND)} check --format concise\n"})
    os.chmod(".git/hooks/pre-commit", 0o755)
    done = subprocess.run(["git", "commit", "-m", "change", *commit_options], capture_output=True, text=True)
    assert done.returncode == 1
    assert "common/util.h:3" in done.stderr


def test_the_index_of_a_hook_is_not_given_to_a_submodule(with_submodule, monkeypatch):
    expected = listing_of(Sandbox(with_submodule.root / "common"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(with_submodule.root / ".git/index"))
    monkeypatch.chdir("common")
    assert listing_of(Sandbox(with_submodule.root / "common")) == expected


def test_a_linked_worktree_is_left_out_but_that_of_another_repository_is_not(leak, tmp_path):
    before = set(listing_of(leak).versions)
    leak.git("worktree", "add", "-q", "trees/feature")
    library = Sandbox(tmp_path / "library")
    library.write({"l.h": ""}).commit()
    library.git("worktree", "add", "-q", leak.root / "vendor")
    assert set(listing_of(leak).versions) == before | {"vendor/l.h"}


SPARSE = {
    "cone": ["sparse-checkout", "set", "cl"],
    "sparse index": ["sparse-checkout", "set", "--sparse-index", "cl"],
    "patterns": ["sparse-checkout", "set", "--no-cone", "/*.toml", "*.cpp"],
}


@pytest.mark.parametrize("command", SPARSE.values(), ids=SPARSE)
def test_a_sparse_checkout_gives_the_reports_of_a_full_one(box, command):
    box.write(LEAK | {"cl/c.cpp": "#include <linked/n.h>\n"}, 'include-dirs = [".", "include"]\n' + NO_NEON)
    os.mkdir("include")
    symlink("../neon", "include/linked")
    box.commit()
    full_graph = graph("--no-cache")
    full_report = run("check", "--no-cache")
    assert '#include "neon/n.h"' in full_report.out
    box.git(*command)
    assert not os.path.exists("common")
    assert graph() == full_graph
    assert run("check") == full_report
    assert run("check") == full_report
    assert check("--since", "HEAD").findings == []


@pytest.fixture
def links_as_files(box, monkeypatch):
    """A clone as Git for Windows makes it by default. The leak is reached only through links."""
    files = {"cl/a.cpp": '#include "alias.h"\n', "cl/b.cpp": "#include <linked/util.h>\n", "neon/n.h": ""}
    box.write(files | {"common/util.h": LEAK["common/util.h"]}, 'include-dirs = [".", "include"]\n' + NO_NEON)
    links = {"cl/alias.h": "../common/util.h", "include/linked": "../common"}
    box.write(links).commit()
    for link in links:
        box.git("update-index", "--cacheinfo", "120000", box.git("rev-parse", f"HEAD:{link}"), link)
    box.git("commit", "-q", "-m", "links")
    copy = clone(box, monkeypatch, "--config", "core.symlinks=false", "--config", "core.autocrlf=true")
    assert copy.read("cl/alias.h") == "../common/util.h"
    return copy


def test_links_that_were_checked_out_as_files_are_followed(links_as_files):
    [finding] = check(expect=1).findings
    assert finding["sources"] == ["cl/a.cpp", "cl/b.cpp"]
    assert edges() == {("cl/a.cpp", "common/util.h"), ("cl/b.cpp", "common/util.h"), ("common/util.h", "neon/n.h")}
    assert check("--since", "HEAD").findings == []


def test_a_file_that_has_replaced_a_link_is_a_file(links_as_files):
    links_as_files.write({"cl/alias.h": '#include "neon/n.h"\n'})
    assert ("cl/alias.h", 1) in check().places


def test_a_name_that_was_committed_in_latin_1_is_read(leak):
    """It is never on the disk, so the test needs no file system that can hold it."""
    blob = leak.git("rev-parse", "HEAD:cl/a.cpp")
    entry = f"100644 {blob}\tcl/é.cpp\n".encode("latin-1")
    subprocess.run([need("git"), "update-index", "--index-info"], input=entry, check=True)
    leak.git("commit", "-q", "-m", "add")
    assert "cl/é.cpp" in run("diff", "HEAD~1", "HEAD").out


def test_a_skipped_file_is_read_from_git_and_a_deleted_one_is_gone(leak):
    leak.git("update-index", "--skip-worktree", "common/util.h")
    leak.git("update-index", "--assume-unchanged", "cl/b.cpp")
    for path in ("common/util.h", "cl/a.cpp", "cl/b.cpp"):
        os.unlink(path)
    [finding] = check().findings
    assert finding["sources"] == ["cl/b.h"]


def test_a_file_that_only_a_filter_can_make_is_absent(leak):
    leak.write({".gitattributes": "util.h filter=big\n"}).commit()
    leak.git("sparse-checkout", "set", "cl")
    assert list(listing_of(leak).absent) == ["common/util.h"]


def test_what_a_partial_clone_lacks_is_absent_and_is_not_fetched(leak, monkeypatch):
    copy = clone(leak, monkeypatch, "--filter=blob:none", "--sparse")
    copy.git("sparse-checkout", "set", "cl", "neon")
    packs = packs_of(copy)
    listing = listing_of(copy)
    assert list(listing.absent) == ["common/util.h"]
    assert "common/util.h" not in listing.versions
    assert check("--since", "HEAD").findings == []
    assert packs_of(copy) == packs
    copy.follow_advice(listing.absent["common/util.h"])
    assert check().places == FOUND


@pytest.mark.parametrize(
    "command",
    [
        ["sparse-checkout", "set", "--sparse-index", "my lib/cl"],
        ["sparse-checkout", "set", "--no-cone", "*.cpp", "*.toml"],
        ["update-index", "--skip-worktree", "my lib/common/util.h"],
    ],
    ids=["sparse index", "patterns", "skipped"],
)
def test_the_remedy_for_an_absent_file_works_from_the_root(box, command):
    project = Sandbox(box.root / "my lib").write(LEAK, NO_NEON)
    box.commit()
    box.write({".git/info/attributes": "util.h filter=big\n"})
    box.git(*command)
    shutil.rmtree("my lib/common", ignore_errors=True)
    project.follow_advice(listing_of(project).absent["common/util.h"])
    assert listing_of(project).absent == {}
    assert project.read("common/util.h") == LEAK["common/util.h"]


@pytest.mark.parametrize("kind", ["blob:none", "tree:0"])
def test_since_says_how_to_fetch_what_a_partial_clone_lacks(leak, monkeypatch, kind):
    leak.append("cl/a.cpp", '#include "neon/n.h"\n')
    leak.commit()
    copy = clone(leak, monkeypatch, f"--filter={kind}")
    packs = packs_of(copy)
    error = check("--since", "HEAD~", expect=2).err
    assert packs_of(copy) == packs
    copy.follow_advice(error)
    assert check("--since", "HEAD~").places == [("cl/a.cpp", 2)]


@pytest.mark.parametrize(
    "command", [["submodule", "deinit", "common"], ["sparse-checkout", "set", "cl"]], ids=["deinit", "sparse"]
)
def test_a_submodule_that_was_put_away_is_read_from_its_objects(with_submodule, command):
    expected = run("check", "--no-cache")
    with_submodule.git(*command)
    shutil.rmtree("common", ignore_errors=True)
    assert run("check") == expected
    assert check().places == FOUND


def test_a_linked_worktree_reads_the_submodules_of_the_main_one(with_submodule, tmp_path, monkeypatch):
    with_submodule.git("worktree", "add", "-q", tmp_path / "worktree")
    monkeypatch.chdir(tmp_path / "worktree")
    assert check().places == FOUND


def test_a_submodule_inside_one_that_was_put_away_is_read(with_submodule, tmp_path):
    inner = Sandbox(tmp_path / "inner")
    inner.write({"i.h": ""}).commit()
    common = Sandbox(with_submodule.root / "common")
    common.git(*LOCAL_SUBMODULES, "submodule", "add", inner.root, "inner")
    common.commit()
    with_submodule.commit()
    expected = listing_of(with_submodule).versions
    assert "common/inner/i.h" in expected
    with_submodule.git("submodule", "deinit", "common")
    assert listing_of(with_submodule).versions == expected


def test_a_submodule_that_was_never_fetched_is_absent(with_submodule, monkeypatch):
    copy = clone(with_submodule, monkeypatch)
    absent = listing_of(copy).absent
    assert list(absent) == ["common/"]
    copy.follow_advice(absent["common/"])
    assert listing_of(copy).absent == {}
    assert check().places == FOUND


def test_a_submodule_that_was_copied_in_is_walked(with_submodule, monkeypatch):
    clone(with_submodule, monkeypatch).write({"common/util.h": LEAK["common/util.h"]})
    assert check().places == FOUND


def test_a_submodule_that_git_refuses_is_read_with_its_edits(with_submodule):
    with_submodule.write({".git/modules/other.name/index": "junk", "common/new.h": ""})
    with_submodule.write({"common/util.h": "\n" + LEAK["common/util.h"]})
    assert check().places == [("common/util.h", 4)]
    absent = listing_of(with_submodule).absent
    assert list(absent) == ["common/new.h"]
    assert "index file smaller than expected" in absent["common/new.h"]


def test_a_submodule_whose_repository_is_gone_is_absent(with_submodule):
    os.rename(".git/modules", "../gone")
    assert "not a git repository" in listing_of(with_submodule).absent["common/"]
