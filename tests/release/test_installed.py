"""The package as users get it: from a wheel, from git, through pre-commit, and as a GitHub Action."""

import json
import os
import shutil
import subprocess
import sys

import pytest
import yaml
from docs_repository import CL_A, CL_B, CLEAN, FORMS, INDEPENDENT, leaking, publish
from doxygen_support import doxygen
from support import EXAMPLE, LEAK, NO_NEON, REPOSITORY, Sandbox, check, need, run, shared

SHIPPED = ["pyproject.toml", "README.md", ".pre-commit-hooks.yaml", "action.yml"]


def call(*command, **options):
    return subprocess.run(
        list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options
    )


def succeed(*command, **options):
    done = call(*command, **options)
    assert done.returncode == 0, done.stdout


@pytest.fixture
def release(tmp_path):
    """The work tree as a git repository of its own."""
    copy = Sandbox(tmp_path / "release").write({name: (REPOSITORY / name).read_bytes() for name in SHIPPED})
    shutil.copytree(REPOSITORY / "incguard", copy.root / "incguard", ignore=shutil.ignore_patterns("__pycache__"))
    copy.commit()
    return copy


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_finds_the_leak_in_the_five_maps(box, release, tmp_path, source):
    maps = shared("armnn-five-maps")
    requirement = f"git+{release.root.as_uri()}"
    if source == "wheel":
        succeed(sys.executable, "-m", "build", "--outdir", tmp_path, release.root)
        [requirement] = tmp_path.glob("*.whl")
    succeed(sys.executable, "-m", "venv", tmp_path / "venv")
    succeed(tmp_path / "venv/bin/pip", "install", requirement)
    shutil.rmtree(release.root)
    done = call(tmp_path / "venv/bin/incguard", "check", "--config", "armnn", "--format", "json", maps)
    assert (done.returncode, json.loads(done.stdout)["summary"]["errors"]) == (1, 1)
    assert "</html>" in call(tmp_path / "venv/bin/python", "-m", "incguard", "check", "--format", "html", maps).stdout


@pytest.fixture
def commit_with(box, release, tmp_path, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))

    def install(hook):
        repos = [{"repo": str(release.root), "rev": release.git("rev-parse", "HEAD"), "hooks": [{"id": hook}]}]
        box.write({".pre-commit-config.yaml": yaml.dump({"repos": repos})}).commit()
        succeed(sys.executable, "-m", "pre_commit", "install")
        return lambda: call(need("git"), "commit", "-m", "change") if box.git("add", "-A") == "" else None

    return install


def test_the_hook_refuses_a_commit_until_it_is_fixed(box, commit_with):
    box.write(
        LEAK | {"common/util.h": '#include "n.h"\n', "common/n.h": ""}, 'include-dirs = [".", "neon"]\n' + NO_NEON
    )
    commit = commit_with("incguard")
    # Deleting a header breaks a file that did not change, and pre-commit passes no file for it.
    (box.root / "common/n.h").unlink()
    refused = commit()
    assert refused.returncode == 1 and "common/util.h:1:1: error" in refused.stdout
    box.write({"common/util.h": ""})
    accepted = commit()
    assert accepted.returncode == 0 and "Passed" in accepted.stdout


def test_the_docs_hook_refuses_a_commit_until_it_is_fixed(box, commit_with, tmp_path):
    shutil.copytree(EXAMPLE / "src", box.root / "src")
    box.write(config=(EXAMPLE / "incguard.toml").read_text())
    commit = commit_with("incguard-docs")
    shutil.copytree(EXAMPLE / "maps", box.root / "maps")
    refused = commit()
    assert refused.returncode == 1 and "src/common/helpers.hpp:4:1: error" in refused.stdout
    box.write({"src/common/helpers.hpp": '#include "common/tensor.hpp"\n', "logo.svg": "<svg/>"})
    shutil.rmtree(box.root / "maps")
    (box.root / "maps").mkdir()
    for file in doxygen(box.root, tmp_path / "docs", HAVE_DOT="YES").glob("*.map"):
        shutil.copy(file, box.root / "maps")
    accepted = commit()
    assert accepted.returncode == 0 and "Passed" in accepted.stdout


@pytest.mark.parametrize("hook", ["incguard-docs", "incguard"])
@pytest.mark.parametrize("form", FORMS)
def test_a_repository_of_releases_from_init_to_release_day(box, commit_with, form, hook):
    publish(box, "21.08", leaking(CL_A), form)
    publish(box, "24.02", CLEAN, form)
    publish(box, "latest", CLEAN, form)
    for command in ("init", "baseline", "check"):
        assert run(command).code == 0
    config = box.read("incguard.toml")
    commit = commit_with(hook)

    publish(box, "latest", leaking(CL_A), form)
    refused = commit()
    assert refused.returncode == 1
    assert "latest/" in refused.stdout
    assert "[independent-backends]" in refused.stdout
    publish(box, "latest", CLEAN | {CL_A: CLEAN[CL_A] + "#include <map>\n"}, form)
    assert commit().returncode == 0

    publish(box, "21.11", leaking(CL_A, CL_B), form)
    refused = commit()
    assert refused.returncode == 1
    assert "ClB.cpp" in refused.stdout
    publish(box, "21.11", leaking(CL_A), form)
    accepted = commit()
    assert accepted.returncode == 0
    assert "Passed" in accepted.stdout
    assert box.read("incguard.toml") == config


@pytest.mark.parametrize("kind", ["maps", "site"])
def test_the_docs_hooks_verdict_does_not_depend_on_batching(box, kind):
    box.write(config=(EXAMPLE / "incguard.toml").read_text())
    if kind == "maps":
        files = sorted(shutil.copytree(EXAMPLE / "maps", box.root / "maps").iterdir())
    else:
        files = sorted(
            doxygen(EXAMPLE, box.root, HAVE_DOT="YES", DOT_IMAGE_FORMAT="svg", CREATE_SUBDIRS="YES").rglob(
                "*cpp*.[hs][tv]*"
            )
        )
    together = check("--with-siblings", *files).findings
    alone = {file.name: check("--with-siblings", file) for file in files}
    assert len(together) == 1
    assert all(result.findings == (together if result.code else []) for result in alone.values())
    assert {
        name[:3] for name, result in alone.items() if name.endswith(("cpp__incl.map", "cpp.html")) and result.code
    } == {"gpu"}


def run_action(release, folder, tmp_path, **inputs):
    action = yaml.safe_load(release.read("action.yml"))
    [step] = action["runs"]["steps"]
    given = {}
    for name, spec in action["inputs"].items():
        given[f"${{{{ inputs.{name} }}}}"] = inputs.get(name.replace("-", "_"), spec["default"])
    environment = os.environ | {name: given[value] for name, value in step["env"].items()}
    environment |= {
        "RUNNER_TEMP": str(tmp_path),
        "GITHUB_ACTION_PATH": str(release.root),
        "GITHUB_STEP_SUMMARY": str(tmp_path / "summary"),
    }
    return call(need("bash"), "-eo", "pipefail", "-c", step["run"], cwd=folder, env=environment)


def annotated_files(done):
    return [line.split(",")[0] for line in done.stdout.splitlines() if line.startswith("::")]


def test_the_action_annotates_what_is_new(box, release, tmp_path):
    base = box.write(LEAK, NO_NEON).commit()
    box.write({"cl/new.cpp": '#include "neon/n.h"\n'}).commit()
    box.git("clone", "-q", "--depth=1", box.root.as_uri(), tmp_path / "clone")
    done = run_action(
        release, tmp_path / "clone", tmp_path, since=base, sarif_file="out file.sarif", args="--rule\nno-neon"
    )
    assert done.returncode == 1, done.stdout
    assert annotated_files(done) == ["::error file=cl/new.cpp"]
    assert "cl/new.cpp" in (tmp_path / "summary").read_text()
    assert (tmp_path / "clone/out file.sarif").exists()


def test_the_action_compares_one_release_with_another(box, release, tmp_path):
    publish(box, "1.0", leaking(CL_A))
    publish(box, "2.0", leaking(CL_A, CL_B))
    box.write(config=INDEPENDENT).commit()
    done = run_action(release, box.root, tmp_path, since="./1.0", args="2.0")
    assert done.returncode == 1, done.stdout
    assert annotated_files(done) == ["::error file=2.0/ClB_8cpp_source.html"]
