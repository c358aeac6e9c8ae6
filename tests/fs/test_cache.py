"""The cache can only save time."""

import os
import random
import subprocess
from pathlib import Path

import pytest
from support import COMMAND, LEAK, NO_NEON, check, rule, run

from incguard.fs import cache, listing
from incguard.link import store

FOLDERS = ["cl", "neon", "common", "include", "cl/sub", "one", "two"]
NAMES = ["a.h", "b.h", "c.h", "d.h", "e.cpp", "f.cpp", "t.inc"]
RULES = [
    rule("forbidden", "f", from_="cl/", to="neon/", allow_empty=True),
    rule("acyclic", "c"),
    rule("max-depth", "d", limit=2),
    rule("unresolved", "u"),
    rule("max-lines", "l", limit=12),
]
FLAGS = [[], ["-Ione", "-Itwo", "-I."], ["-UX"], ["-DX", "-Itwo"], ["cl"], ["--strict"]]


@pytest.fixture
def trusting(monkeypatch):
    """Trusts stamps at once, as for files written some seconds ago."""
    monkeypatch.setattr(listing, "_TICK_NS", -(10**9))
    monkeypatch.setattr(listing, "_STALE_FOLDERS", 0)


def entries():
    return sorted(Path(os.environ["INCGUARD_CACHE_DIR"]).iterdir())


def random_line(generator):
    name = generator.choice(["", "", *(f"{folder}/" for folder in FOLDERS[:3])]) + generator.choice(
        NAMES[:4] + NAMES[-1:]
    )
    include = generator.choice([f'#include "{name}"', f'#include "{name}"', f"#include <{name}>", "#include <vector>"])
    rare = [
        f"#ifdef X\n{include}\n#endif",
        "#define X",
        '#define M "a.h"',
        "#include M",
        f"{include} // incguard: ignore[f] x",
        "#if",
    ]
    return generator.choice([include] * 12 + ["int x;", f"{include} // note"] * 2 + rare) + "\n"


def change_something(box, generator, state):
    files = sorted(path for path in box.root.rglob("*.*") if path.name in NAMES)
    file, fresh = generator.choice(files), box.root / generator.choice(FOLDERS) / generator.choice(NAMES)
    lines = file.read_text().splitlines(keepends=True)
    action = generator.choice(
        ["insert"] * 5
        + ["drop", "shift", "comment"] * 2
        + ["add", "delete", "rename", "config", "flags", "ignore", "baseline"]
    )
    if action in ("insert", "drop", "shift", "comment"):
        edited = {"insert": [*lines, random_line(generator)], "drop": lines[1:], "shift": ["\n", *lines]}
        file.write_text("".join(edited.get(action, [line.replace("\n", " // x\n") for line in lines])))
    elif action == "add":
        box.write({fresh: random_line(generator)})
    elif action == "delete" and len(files) > 8 and file.parent.name != "cl":
        file.unlink()
    elif action == "rename":
        file.replace(fresh)
    elif action == "config":
        box.write(
            config=generator.choice(["", 'exclude = ["two/"]\n', 'generated = ["d.h"]\n'])
            + "".join(generator.sample(RULES, 3))
        )
    elif action == "flags":
        state["flags"] = generator.choice(FLAGS)
    elif action == "ignore":
        box.write({".gitignore": generator.choice(["", "b.h\n", "one/\n"])})
    elif action == "baseline":
        run("baseline", "--no-cache")


@pytest.mark.parametrize("seed", range(10))
def test_the_cached_result_is_the_uncached_one_after_every_change(box, trusting, monkeypatch, seed):
    generator = random.Random(seed)
    for folder in FOLDERS:
        box.write(
            {
                f"{folder}/{name}": "".join(random_line(generator) for _ in range(3))
                for name in generator.sample(NAMES, 4)
            }
        )
    box.write(config="".join(RULES[:4]))
    if seed % 3 == 0:
        box.git("init", "-q")
    state = {"flags": []}
    for _ in range(70):
        change_something(box, generator, state)
        for command in (["check"], ["check", "--format", "json"], ["graph"]):
            flags = [flag for flag in state["flags"] if flag != "--strict" or command[0] == "check"]
            assert run(*command, *flags) == run(*command, *flags, "--no-cache")


def test_a_warm_run_scans_only_what_changed(box, trusting, monkeypatch):
    box.write(LEAK, NO_NEON)
    before = run("check")
    scan, scanned = store.scan, []
    monkeypatch.setattr(store, "scan", lambda data, watched: scanned.append(data) or scan(data, watched))
    box.write({"neon/n.h": "int edited;\n"})
    assert run("check") == before and scanned == [b"int edited;\n"]


def test_an_edit_of_the_same_size_within_one_clock_tick(box, monkeypatch):
    box.write(LEAK, NO_NEON)
    frozen = {str(box.root / name): os.lstat(box.root / name) for name in LEAK}
    lstat = os.lstat
    monkeypatch.setattr(os, "lstat", lambda path, **options: frozen.get(str(path)) or lstat(path, **options))
    assert check().code == 1
    box.write({"common/util.h": LEAK["common/util.h"].replace("neon", "noon")})
    assert check().code == 0


def test_a_header_outside_the_project_that_comes_to_shadow_one_inside(box, trusting):
    box.write(LEAK | {"../sdk/other.h": ""}, NO_NEON)
    assert check("-I../sdk", "-I.").code == 1
    box.write({"../sdk/neon/n.h": ""})
    assert check("-I../sdk", "-I.").code == 0


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[: len(data) // 2], lambda data: data.replace(b"neon", b"noon")]
)
def test_a_corrupt_cache_is_a_miss(box, trusting, damage):
    expected = box.write(LEAK, NO_NEON) and check()
    for entry in entries():
        entry.write_bytes(damage(entry.read_bytes()))
    assert entries() and check() == expected


@pytest.mark.parametrize("limits", ["trap '' XFSZ; ulimit -f 0", "export INCGUARD_CACHE_DIR=/proc/read-only"])
def test_a_full_or_read_only_cache_changes_nothing(box, limits):
    box.write(LEAK, NO_NEON)
    done = subprocess.run(["sh", "-c", f'{limits}; exec "$@"', "sh", *COMMAND, "check"], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == run("check", "--no-cache")
    assert entries() == []


def test_another_versions_entries_are_never_found(tmp_path, monkeypatch):
    shelf = cache.Cache(str(tmp_path))
    shelf.store("key", "value")
    assert shelf.load("key") == "value"
    monkeypatch.setattr(cache, "_program", lambda: "another version")
    assert shelf.load("key") is None


def test_the_cache_is_bounded_and_removes_only_its_own_files(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "MAX_CACHE_BYTES", 10_000)
    (tmp_path / "other").write_text("x" * 20_000)
    for key in range(30):
        cache.Cache(str(tmp_path)).store(key, bytes(1000))
    assert 5_000 < sum(path.stat().st_size for path in tmp_path.glob("*.incguard")) <= 10_000
    assert (tmp_path / "other").exists()


def test_the_default_cache_is_never_in_the_checkout(box, monkeypatch):
    monkeypatch.delenv("INCGUARD_CACHE_DIR")
    monkeypatch.setenv("XDG_CACHE_HOME", str(box.root / ".cache"))
    assert box.write(LEAK, NO_NEON) and check().code == 1
    assert not (box.root / ".cache").exists()


def test_a_new_include_that_gives_a_header_its_macro(box, trusting):
    box.write(
        LEAK | {"common/util.h": "", "cl/t.h": "#include IMPL\n", "cl/a.cpp": '#define IMPL "../neon/n.h"\n'}, NO_NEON
    )
    assert check().code == 0
    box.append("cl/a.cpp", '#include "t.h"\n')
    assert check().places == [("cl/t.h", 1)]
