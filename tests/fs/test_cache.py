"""The cache can only save time."""

import os
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support import COMMAND, EXAMPLE, IS_WINDOWS, LEAK, NO_NEON, REPOSITORY, check, need, run

from incguard.fs import cache
from incguard.fs.cache import Cache
from incguard.fs.memory import MemorySnapshot
from incguard.fs.snapshot import Parsed, Tree

# What platformdirs goes by.
USER_CACHE_VARIABLE = "WIN_PD_OVERRIDE_LOCAL_APPDATA" if IS_WINDOWS else "XDG_CACHE_HOME"


def cache_files():
    return sorted(Path(os.environ["INCGUARD_CACHE_DIR"]).glob("*.incguard*"))


def scan_with(own, value, key="key"):
    """The scan of one file: `value`, unless the cache has another."""
    tree = Tree(MemorySnapshot({}), MemorySnapshot.ROOT)
    tree.files = {"a.h": "version"}
    scans, _ = own.scans((key,), tree, ["a.h"], lambda paths: [Parsed(value) for _ in paths])
    return scans["a.h"]


def test_another_process_finds_a_scan_of_the_same_kind():
    assert scan_with(Cache("root"), "first") == "first"
    assert scan_with(Cache("root"), "second") == "first"
    assert scan_with(Cache("root"), "third", key="other") == "third"


def test_scans_may_be_kept_in_memory_only():
    own = Cache("root")
    own.is_written = False
    assert [scan_with(own, "first"), scan_with(own, "second")] == ["first", "first"]
    assert cache_files() == []


def test_another_versions_entries_are_never_found(monkeypatch):
    scan_with(Cache("root"), "first")
    monkeypatch.setattr(cache, "_program", lambda: "another version")
    assert scan_with(Cache("root"), "second") == "second"


def test_the_cache_is_bounded_and_removes_only_its_own_files(tmp_path, monkeypatch):
    monkeypatch.setenv("INCGUARD_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(cache, "MAX_CACHE_BYTES", 10_000)
    (tmp_path / ".incguard.toml").write_text("x" * 20_000)
    for number in range(30):
        scan_with(Cache("root"), bytes(1000), key=str(number))
    total_bytes = sum(path.stat().st_size for path in tmp_path.glob("*.incguard"))
    assert 5_000 < total_bytes <= 10_000
    assert (tmp_path / ".incguard.toml").exists()


@pytest.mark.parametrize(
    "damage",
    [
        pytest.param(lambda data: b"", id="emptied"),
        pytest.param(lambda data: data[: len(data) // 2], id="cut off"),
        pytest.param(lambda data: data.replace(b"neon", b"noon"), id="altered"),
    ],
)
def test_a_corrupt_cache_is_a_miss(box, settled, damage):
    box.write(LEAK, NO_NEON)
    expected = check(expect=1)
    assert cache_files()
    for file in cache_files():
        file.write_bytes(damage(file.read_bytes()))
    assert check() == expected


@pytest.mark.parametrize(
    "setup",
    [
        # With the signal ignored, a write past the size limit fails as it does on a full disk.
        pytest.param("trap '' XFSZ; ulimit -f 0", id="full"),
        pytest.param("export INCGUARD_CACHE_DIR=/proc/read-only", id="read-only"),
    ],
)
def test_a_full_or_read_only_cache_changes_nothing(box, setup):
    box.write(LEAK, NO_NEON)
    command = [need("sh"), "-c", f'{setup}; exec "$@"', "sh", *COMMAND, "check"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stdout, done.stderr) == run("check", "--no-cache", expect=1)
    assert cache_files() == []


def test_no_cache_writes_nothing(box, settled):
    box.write(LEAK, NO_NEON)
    check("--no-cache", expect=1)
    assert cache_files() == []


@pytest.mark.parametrize(("place", "is_used"), [("../cache", True), (".cache", False)])
def test_the_default_cache_is_the_users_unless_that_is_in_the_checkout(box, settled, monkeypatch, place, is_used):
    monkeypatch.delenv("INCGUARD_CACHE_DIR")
    monkeypatch.setenv(USER_CACHE_VARIABLE, str(box.root / place))
    box.write(LEAK, NO_NEON)
    check(expect=1)
    assert (box.root / place / "incguard").exists() == is_used


@pytest.mark.parametrize("in_git", [True, False])
def test_a_cache_inside_the_project_changes_no_report(box, settled, monkeypatch, in_git):
    box.write(LEAK, NO_NEON)
    if in_git:
        box.commit()
    expected = run("check", "--no-cache", expect=1)
    monkeypatch.setenv("INCGUARD_CACHE_DIR", "cl/cache")
    assert [run("check") for _ in range(3)] == [expected] * 3
    assert cache_files()
    if in_git:
        assert box.git("status", "--porcelain") == ""


def test_a_cache_among_the_docs_is_no_input(box, settled, monkeypatch):
    shutil.copytree(EXAMPLE / "maps", box.root / "docs")
    expected = check("docs")
    monkeypatch.setenv("INCGUARD_CACHE_DIR", "docs/cache")
    check("--config", EXAMPLE / "incguard.toml")
    assert cache_files()
    assert check("docs") == expected


def test_a_folder_that_holds_other_files_gets_no_gitignore(box, settled, monkeypatch):
    box.write(LEAK, NO_NEON)
    monkeypatch.setenv("INCGUARD_CACHE_DIR", ".")
    check(expect=1)
    assert cache_files()
    assert not (box.root / ".gitignore").exists()


@pytest.mark.parametrize("variable", ["INCGUARD_CACHE_DIR", USER_CACHE_VARIABLE])
def test_entries_that_were_committed_are_not_used(box, monkeypatch, variable):
    box.write({"lib/a.h": ""}).commit()
    monkeypatch.delenv("INCGUARD_CACHE_DIR")
    monkeypatch.setenv(variable, str(box.root / "cache"))
    root = str(box.root / "lib")
    assert [scan_with(Cache(root), "planted"), scan_with(Cache(root), "true")] == ["planted", "planted"]
    box.git("add", "--force", "cache")
    assert scan_with(Cache(root), "true") == "true"


def test_another_installation_of_the_same_code_finds_the_entries(box, tmp_path):
    box.write(LEAK, NO_NEON)
    # As the fixture `settled` does. Otherwise the files might settle between the two runs.
    script = "import incguard.cli, incguard.fs.listing as listing; listing.TICK_NS = -(10**9); incguard.cli.run()"
    command = [sys.executable, "-c", script, "check"]
    names = []
    for folder in ("first", "second"):
        for package in ("incguard", "rules"):
            shutil.copytree(REPOSITORY / package, tmp_path / folder / package, copy_function=shutil.copy)
        done = subprocess.run(command, env=os.environ | {"PYTHONPATH": str(tmp_path / folder)})
        assert done.returncode == 1
        names.append({file.name for file in cache_files()})
    assert names[0]
    assert names[1] == names[0]


def test_runs_that_race_or_are_killed_leave_a_cache_that_gives_the_right_verdict(box):
    generator = random.Random(0)
    box.write(LEAK | {f"cl/{number}.cpp": '#include "cl/b.h"\n' for number in range(300)}, NO_NEON)
    for round_number in range(6):
        box.write({"common/util.h": generator.choice(["", LEAK["common/util.h"]])})
        box.commit()
        expected = run("check", "--no-cache")
        if round_number % 2 == 0:
            for file in cache_files():
                file.unlink()
        victim, *racers = [
            subprocess.Popen([*COMMAND, "check"], stdout=subprocess.PIPE, encoding="utf-8") for _ in range(3)
        ]
        time.sleep(generator.uniform(0.1, 0.6))
        victim.kill()
        victim.communicate()
        for racer in racers:
            assert racer.communicate()[0] == expected.out
        assert run("check") == expected


@pytest.mark.parametrize("writes_before_the_kill", range(3))
def test_a_run_that_is_killed_between_two_writes_leaves_the_right_verdict(box, settled, writes_before_the_kill):
    box.write(LEAK | {"common/util.h": ""}, NO_NEON)
    box.commit()
    check(expect=0)
    box.write({path: f"{text}#include <map>\n" for path, text in LEAK.items()} | {"a.c": ""})
    write_table = cache._write_table
    writes = []

    def write_or_stop(path, table):
        if len(writes) == writes_before_the_kill:
            raise KeyboardInterrupt
        writes.append(path)
        write_table(path, table)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cache, "_write_table", write_or_stop)
        check(expect=(1, 130))
    assert check(expect=1) == check("--no-cache")
