"""The package as users get it: from a wheel, from git, through pre-commit, and as a GitHub Action."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest
import yaml
from docs_repository import CL_A, CL_B, CLEAN, FORMS, INDEPENDENT, leaking, publish
from doxygen_support import doxygen
from support import EXAMPLE, LEAK, NO_NEON, REPOSITORY, Sandbox, check, need, rule, run, shared

SHIPPED = ["pyproject.toml", "hatch_build.py", "README.md", ".pre-commit-hooks.yaml", "action.yml"]


def call(*command, expect=0, **options):
    """Returns all that the command printed."""
    words = [str(word) for word in command]
    done = subprocess.run(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options)
    assert done.returncode == expect, done.stdout
    return done.stdout


@pytest.fixture
def release(tmp_path):
    """The work tree as a git repository of its own."""
    copy = Sandbox(tmp_path / "release")
    copy.write({name: (REPOSITORY / name).read_bytes() for name in SHIPPED})
    for folder in ("incguard", "rules"):
        shutil.copytree(
            REPOSITORY / folder, copy.root / folder, ignore=shutil.ignore_patterns("__pycache__", "libincguard.*")
        )
    copy.commit()
    return copy


def install(release, source, folder):
    """Into a new virtual environment, with the sources removed afterwards. Returns the folder of its programs."""
    if source == "wheel":
        call(sys.executable, "-m", "build", "--outdir", folder, release.root)
        [requirement] = folder.glob("*.whl")
    else:
        requirement = f"git+{release.root.as_uri()}"
    call(sys.executable, "-m", "venv", folder / "venv")
    programs = folder / "venv/bin"
    call(programs / "pip", "install", requirement)
    shutil.rmtree(release.root)
    return programs


@pytest.fixture(params=[True, False], ids=["with a compiler", "with none"])
def has_compiler(request, monkeypatch):
    if not request.param:
        monkeypatch.setenv("CC", "no-such-compiler")
    return request.param


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_has_all_its_parts(box, release, tmp_path, source, has_compiler):
    programs = install(release, source, tmp_path)
    box.write(LEAK | {"a.h": '#include "a.h"\n'}, NO_NEON)
    assert "common/util.h:3:1: error" in call(programs / "incguard", "check", expect=1)
    assert "[no-cycles]" in call(programs / "incguard", "check", "--config", "recommended")
    assert "</html>" in call(programs / "python", "-m", "incguard", "check", "--format", "html", expect=1)
    is_loaded = call(programs / "python", "-c", "from incguard import native; print(native.LIBRARY is not None)")
    assert is_loaded.strip() == str(has_compiler)


def test_an_installed_copy_finds_the_leak_in_the_five_maps(box, release, tmp_path):
    maps = shared("armnn-five-maps")
    programs = install(release, "wheel", tmp_path)
    output = call(programs / "incguard", "check", "--config", "armnn", "--format", "json", maps, expect=1)
    assert json.loads(output)["summary"]["errors"] == 1


@pytest.fixture
def install_hook(box, release, tmp_path, tmp_path_factory, monkeypatch, request):
    """pre-commit takes seconds to build its environment, so only a test of that build gets a new one."""
    folder = tmp_path if "has_compiler" in request.fixturenames else tmp_path_factory.getbasetemp()
    monkeypatch.setenv("PRE_COMMIT_HOME", str(folder / "pre-commit"))
    if not (folder / "hooks").exists():
        shutil.copytree(release.root, folder / "hooks")
    release = Sandbox(folder / "hooks")

    def install_hook(hook, **keys):
        hooks = [{"id": hook, **keys}]
        repository = {"repo": str(release.root), "rev": release.git("rev-parse", "HEAD"), "hooks": hooks}
        box.write({".pre-commit-config.yaml": yaml.dump({"repos": [repository]})})
        box.commit()
        call(sys.executable, "-m", "pre_commit", "install")

    return install_hook


def commit(expect):
    """Returns what the hook printed."""
    call(need("git"), "add", "-A")
    return call("git", "commit", "-m", "change", expect=expect)


def test_the_hook_refuses_a_commit_until_it_is_fixed(box, install_hook, tmp_path, has_compiler):
    box.write(LEAK, 'include-dirs = [".", "neon"]\n' + NO_NEON)
    box.write({"common/util.h": '#include "n.h"\n', "common/n.h": ""})
    install_hook("incguard")
    # Deleting a header breaks a file that did not change, and pre-commit passes no file for it.
    (box.root / "common/n.h").unlink()
    assert "common/util.h:1:1: error" in commit(expect=1)
    box.write({"common/util.h": ""})
    assert "Passed" in commit(expect=0)
    assert any(tmp_path.glob("pre-commit/**/site-packages/incguard/native/libincguard.*")) == has_compiler


def test_a_hook_that_passes_shows_its_warnings_and_no_notes(box, install_hook):
    box.write(LEAK, rule("max-depth", limit=2, severity="warning"))
    install_hook("incguard")
    assert "note:" in run("check").out
    box.write({"other.h": ""})
    output = commit(expect=0)
    assert "cl/b.cpp:1:1: warning" in output
    assert "note:" not in output


def test_the_fixing_hook_mends_a_commit(box, install_hook):
    box.write({"a.h": "#pragma once\n"}, rule("guards", style="pragma"))
    install_hook("incguard-fix")
    box.write({"b.h": "int b;\n"})
    assert "files were modified by this hook" in commit(expect=1)
    assert "Passed" in commit(expect=0)
    assert box.git("show", "HEAD:b.h") == "#pragma once\n\nint b;"


def test_the_readmes_hook_refuses_the_five_pasted_maps(box, install_hook):
    maps = shared("armnn-five-maps")
    readme = re.search(r"(?s)```yaml\n(.*?)```", (REPOSITORY / "README.md").read_text("utf-8"))[1]
    [hook] = yaml.safe_load(readme)["repos"][0]["hooks"]
    install_hook(hook["id"], args=hook["args"])
    box.write({"notes.txt": "Our docs\n", "CMakeLists.txt": ""})
    assert "Passed" in commit(expect=0)
    box.write({f"docs/{path.name}": path.read_bytes() for path in maps.iterdir()})
    assert "cl must not include neon" in commit(expect=1)


def test_the_docs_hook_refuses_a_commit_until_it_is_fixed(box, install_hook, tmp_path):
    shutil.copytree(EXAMPLE / "src", box.root / "src")
    box.write(config=(EXAMPLE / "incguard.toml").read_text())
    install_hook("incguard-docs")
    shutil.copytree(EXAMPLE / "maps", box.root / "maps")
    assert "src/common/helpers.hpp:4:1: error" in commit(expect=1)
    box.write({"src/common/helpers.hpp": '#include "common/tensor.hpp"\n', "logo.svg": "<svg/>"})
    shutil.rmtree(box.root / "maps")
    (box.root / "maps").mkdir()
    for file in doxygen(box.root, tmp_path / "docs", HAVE_DOT="YES").glob("*.map"):
        shutil.copy(file, box.root / "maps")
    assert "Passed" in commit(expect=0)


@pytest.mark.parametrize("hook", ["incguard-docs", "incguard"])
@pytest.mark.parametrize("form", FORMS)
def test_a_repository_of_releases_from_init_to_release_day(box, install_hook, form, hook):
    publish(box, "21.08", leaking(CL_A), form)
    publish(box, "24.02", CLEAN, form)
    publish(box, "latest", CLEAN, form)
    for command in ("init", "baseline", "check"):
        run(command, expect=0)
    config = box.read("incguard.toml")
    install_hook(hook)

    publish(box, "latest", leaking(CL_A), form)
    refusal = commit(expect=1)
    assert "latest/" in refusal
    assert refusal.count("must not include") == 1
    assert "[backends-independent]" in refusal
    publish(box, "latest", CLEAN | {CL_A: CLEAN[CL_A] + "#include <map>\n"}, form)
    commit(expect=0)

    publish(box, "21.11", leaking(CL_A, CL_B), form)
    refusal = commit(expect=1)
    assert "ClB.cpp" in refusal
    publish(box, "21.11", leaking(CL_A), form)
    assert "Passed" in commit(expect=0)
    assert box.read("incguard.toml") == config


@pytest.mark.parametrize("kind", ["maps", "site"])
def test_the_docs_hooks_verdict_does_not_depend_on_batching(box, kind):
    box.write(config=(EXAMPLE / "incguard.toml").read_text())
    if kind == "maps":
        maps = shutil.copytree(EXAMPLE / "maps", box.root / "maps")
        files = sorted(maps.iterdir())
    else:
        site = doxygen(EXAMPLE, box.root, HAVE_DOT="YES", DOT_IMAGE_FORMAT="svg", CREATE_SUBDIRS="YES")
        files = sorted([*site.rglob("*cpp*.html"), *site.rglob("*cpp*.svg")])
    [finding] = check("--with-siblings", *files).findings

    failing_sources = []
    for file in files:
        alone = check("--with-siblings", file)
        if alone.code == 0:
            assert alone.findings == []
            continue
        assert alone.findings == [finding]
        if file.name.endswith(("cpp__incl.map", "cpp.html")):
            failing_sources.append(file.name)
    assert {name.partition("_")[0] for name in failing_sources} == {"gpu"}


def run_action(release, folder, tmp_path, **inputs):
    """Runs the action's script as GitHub would, on a change that it refuses."""
    action = yaml.safe_load(release.read("action.yml"))
    [step] = [each for each in action["runs"]["steps"] if "run" in each]
    given = {}
    for name, spec in action["inputs"].items():
        expression = "${{ inputs." + name + " }}"
        given[expression] = inputs.get(name.replace("-", "_"), spec["default"])
    environment = os.environ | {name: given[value] for name, value in step["env"].items()}
    environment |= {
        "RUNNER_TEMP": str(tmp_path),
        "GITHUB_ACTION_PATH": str(release.root),
        "GITHUB_STEP_SUMMARY": str(tmp_path / "summary"),
    }
    return call(need("bash"), "-eo", "pipefail", "-c", step["run"], cwd=folder, env=environment, expect=1)


def annotated_files(output):
    return [line.split(",")[0] for line in output.splitlines() if line.startswith("::")]


def test_the_action_annotates_what_is_new(box, release, tmp_path):
    box.write(LEAK, NO_NEON)
    base = box.commit()
    box.write({"cl/new.cpp": '#include "neon/n.h"\n'})
    box.commit()
    box.git("clone", "-q", "--depth=1", box.root.as_uri(), tmp_path / "clone")
    output = run_action(
        release, tmp_path / "clone", tmp_path, since=base, sarif_file="out file.sarif", args="--rule\nno-neon"
    )
    assert annotated_files(output) == ["::error file=cl/new.cpp"]
    assert "cl/new.cpp" in (tmp_path / "summary").read_text()
    assert (tmp_path / "clone/out file.sarif").exists()

    cache_step, _ = yaml.safe_load(release.read("action.yml"))["runs"]["steps"]
    kept = cache_step["with"]["path"].replace("${{ runner.temp }}/", "")
    assert list(tmp_path.glob(f"{kept}/*.incguard"))


def test_the_action_compares_one_release_with_another(box, release, tmp_path):
    publish(box, "1.0", leaking(CL_A))
    publish(box, "2.0", leaking(CL_A, CL_B))
    box.write(config=INDEPENDENT)
    box.commit()
    output = run_action(release, box.root, tmp_path, since="./1.0", args="2.0")
    assert annotated_files(output) == ["::error file=2.0/ClB_8cpp_source.html"]
