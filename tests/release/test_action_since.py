"""The action's `since`, in clones that are made as actions/checkout makes them."""

import os
import subprocess
import sys

import pytest
import yaml
from support import LEAK, NO_NEON, REPOSITORY, Sandbox, check, need, rule

BAD = '#include "neon/n.h"\n'
SHALLOW = ["--depth=1"]
PULL_REQUEST = "+refs/pull/1/merge:refs/remotes/pull/1/merge"
ALL_BRANCHES = "+refs/heads/*:refs/remotes/origin/*"


@pytest.fixture
def upstream(box):
    """Each commit adds a bad file. `main` has the first three, and a pull request has the fourth."""
    box.write(LEAK | {"main/notes.txt": ""}, NO_NEON).commit()
    box.git("config", "uploadpack.allowFilter", "true")
    box.git("tag", "-am", "first", "v1")
    box.append("cl/a.cpp", BAD)
    box.commit()
    box.git("branch", "release/2")
    box.write({"cl/third.cpp": BAD}).commit()
    box.git("checkout", "-q", "--detach")
    box.write({"cl/fourth.cpp": BAD}).commit()
    box.git("update-ref", "refs/pull/1/merge", "HEAD")
    box.git("checkout", "-q", "main")
    return box


def check_out(upstream, *fetch_options):
    clone = Sandbox(upstream.root.parent / "clone")
    upstream.git("init", "-q", clone.root)
    clone.git("remote", "add", "origin", upstream.root.as_uri())
    clone.git("fetch", "--no-tags", "origin", PULL_REQUEST, *fetch_options)
    clone.git("checkout", "-q", "pull/1/merge")
    return clone


def run_step(clone, since, **more):
    """The action's script, from where it has installed incguard."""
    action = yaml.safe_load((REPOSITORY / "action.yml").read_text())
    [step] = [each for each in action["runs"]["steps"] if "run" in each]
    script = step["run"][step["run"].index("read -r") :]
    variables = {
        "ARGS": "",
        "SINCE": since,
        "SARIF_FILE": "",
        "GITHUB_STEP_SUMMARY": str(clone.root.parent / "summary"),
    }
    environment = os.environ | variables | more | {"bin": os.path.dirname(sys.executable)}
    command = [need("bash"), "-eo", "pipefail", "-c", script]
    return subprocess.run(command, cwd=clone.root, env=environment, capture_output=True, text=True)


def count_of_errors(clone, since):
    done = run_step(clone, since)
    assert done.returncode == 1, done.stderr
    return done.stdout.count("::error file=")


@pytest.mark.parametrize(
    ("since", "count"),
    [
        ("main", 1),  # a folder has this name too
        ("origin/main", 1),
        ("refs/heads/main", 1),
        ("release/2", 2),
        ("v1", 3),
        ("HEAD^", 1),
        ("origin/main~2", 3),
        ("0" * 40, 4),
    ],
)
def test_a_shallow_clone_fetches_the_revision(upstream, since, count):
    assert count_of_errors(check_out(upstream, *SHALLOW), since) == count


@pytest.mark.parametrize("length", [9, 40])
def test_a_hash_is_fetched(upstream, length):
    since = upstream.git("rev-parse", "release/2")[:length]
    assert count_of_errors(check_out(upstream, *SHALLOW), since) == 2


@pytest.mark.parametrize(("since", "count"), [("main", 1), ("v1", 3)])
def test_a_full_clone_stays_full(upstream, since, count):
    clone = check_out(upstream, ALL_BRANCHES)
    assert count_of_errors(clone, since) == count
    assert clone.git("rev-parse", "--is-shallow-repository") == "false"


def test_a_partial_clone_fetches_the_old_files(upstream):
    assert count_of_errors(check_out(upstream, *SHALLOW, "--filter=blob:none"), "v1") == 3


def test_a_name_that_the_remote_lacks_is_refused(upstream):
    done = run_step(check_out(upstream, *SHALLOW), "mian")
    assert done.returncode == 2
    assert "couldn't find remote ref mian" in done.stderr


@pytest.mark.parametrize("since", ["release/2", "origin/release/2", "origin/main~", "HEAD~2"])
def test_without_the_action_the_error_says_what_to_fetch(upstream, monkeypatch, since):
    clone = check_out(upstream, *SHALLOW)
    monkeypatch.chdir(clone.root)
    clone.follow_advice(check("--since", since, expect=2).err)
    assert len(check("--since", since).places) == 2


def test_without_the_action_the_error_names_the_remote_branch(upstream, monkeypatch):
    monkeypatch.chdir(check_out(upstream, ALL_BRANCHES).root)
    assert "Did you mean 'origin/release/2'?" in check("--since", "release/2", expect=2).err


@pytest.mark.parametrize("base", [{"since": "main"}, {"since": "", "GITHUB_BASE_REF": "main"}])
@pytest.mark.parametrize(("limit", "code"), [("1", 1), ("1000", 0), ("", 0)])
def test_the_compile_size_is_shown_and_limited(upstream, base, limit, code):
    clone = check_out(upstream, *SHALLOW)
    clone.write({"lax.toml": rule("acyclic")})
    given = {
        "ARGS": "--strict --config lax.toml -I .",
        "CXX": "none",
        "MAX_GROWTH": limit,
        "SHOWS_DIFF": str(not limit).lower(),
    }
    done = run_step(clone, **base, **given)
    assert done.returncode == code, done.stderr
    assert ("cl/fourth.cpp (new unit)" in done.stderr) == bool(code)
    assert ("::error::The compile size grows" in done.stdout) == bool(code)
    summary = (clone.root.parent / "summary").read_text()
    assert "It rebuilds 1 of 4 units." in summary
    assert "## incguard" in summary


def test_it_warns_if_there_is_nothing_to_compare_the_size_with(upstream):
    done = run_step(check_out(upstream, *SHALLOW), "", MAX_GROWTH="5", GITHUB_BASE_REF="")
    assert "::warning::incguard did not compare the compile size" in done.stdout
