"""The manual's examples work as printed."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import pytest
import yaml
from support import EXAMPLE, LEAK, REPOSITORY, check, need, rule, run

from incguard.checks import BUILT_IN, rule_type
from incguard.policy.options import SETTINGS

PAGES = {path.name: path for path in (REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md")))}


def text_of(page):
    return PAGES[page].read_text("utf-8")


def blocks(text, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", text)


@pytest.fixture
def example(box):
    shutil.copytree(EXAMPLE, box.root, dirs_exist_ok=True)
    box.commit()
    return box


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(text_of(page), "console")])
def test_commands(example, page):
    if page == "README.md":
        assert blocks(text_of(page), "text")[0] in run("check").out
        (example.root / "incguard.toml").unlink()
    for line in "".join(blocks(text_of(page), "console")).splitlines():
        if line.startswith("$ "):
            result = run(*shlex.split(line, comments=True)[2:])
            assert result.code < 2, result.err
        else:
            assert line in result.out


@pytest.mark.parametrize("page", ["README.md", "configuration.md"])
def test_configs(example, page):
    example.write(config=blocks(text_of(page), "toml")[0])
    assert (check().code, check().messages("unused")) == (int(page == "README.md"), [])


def project_from(chains):
    files = {}
    for chain in re.findall("`(.*?)`", chains):
        for source, target in pairwise(chain.split(" → ")):
            files[source] = files.get(source, "") + (
                f"#include {target}\n" if target[0] in '<"' else f'#include "{target}"\n'
            )
            if target[0] not in '<"':
                files.setdefault(target, "")
    return files


@pytest.mark.parametrize("kind", BUILT_IN)
def test_rule_examples(box, kind):
    section = text_of("rules.md").split(f"\n## {kind}\n")[1].split("\n## ")[0]
    assert re.findall("`(.*?)`", re.search("Options: (.*)", section)[1]) == list(rule_type(kind).options)
    examples = re.findall(r"(?m)^- (Fails|Passes): (.*)", section)
    assert {verdict for verdict, _ in examples} == {"Fails", "Passes"}
    for number, (verdict, chains) in enumerate(examples):
        root = (
            type(box)(box.root / str(number))
            .write(project_from(chains), rule(kind, allow_empty=True) + blocks(section, "toml")[0])
            .root
        )
        assert check("--config", root / "incguard.toml").code == int(verdict == "Fails"), chains
    box.write(LEAK, run("rules", kind).out.partition("Example:")[2] + "allow-empty = true\n")
    assert check("cl", "common", "neon", ".").code < 2


def test_every_setting_and_flag_is_in_the_manual():
    assert [name for name in SETTINGS if not re.search(rf"\| `\[*{name}\b", text_of("configuration.md"))] == []
    for command in re.findall(r"(?m)^    (\w+)  ", run("--help").out):
        flags = set(re.findall(r"--[a-z-]+", run(command, "--help").out)) - {"--help"}
        assert flags <= set(re.findall(r"--[a-z-]+", text_of("commands.md")))


def test_the_python_example(example):
    done = subprocess.run(
        [sys.executable, "-c", blocks(text_of("python-api.md"), "python")[0]], capture_output=True, text=True
    )
    assert (done.stdout, done.stderr) == ("3 src/common/tensor.hpp\n4 src/cpu/cpu_sum.hpp\n", "")


def test_the_custom_rule_type(box, monkeypatch):
    page = text_of("python-api.md")
    entry_points = blocks(page, "toml")[0].replace("project.entry-points.", "").replace('"', "")
    package = {
        "my_rules.py": blocks(page, "python")[1],
        "my_rules-1.dist-info/entry_points.txt": entry_points + "broken = my_rules:check\n",
    }
    monkeypatch.syspath_prepend(
        type(box)(box.root.parent / "site").write(package | {"my_rules-1.dist-info/METADATA": "Name: my_rules\n"}).root
    )
    box.write(LEAK, rule("unconditional", files="common/"))
    assert check().places == [("common/util.h", 3)]
    assert "must not depend on macros" in run("rules", "unconditional").out
    run("baseline")
    assert check().findings == []
    box.write({"bad.h": "#if A\n"})
    assert "bad.h" in check().messages("coverage")[0]
    assert "is not an incguard.RuleType" in (box.write(config=rule("broken")) and check(expect=2).err)


def test_the_ci_recipes(example):
    page = text_of("ci.md")
    job = yaml.safe_load(blocks(page, "yaml")[1])["incguard"]
    assert run(*job["script"][1].split()[1:]).code == 1
    assert all((example.root / name).exists() for name in job["artifacts"]["reports"].values())
    matcher = json.loads(blocks(page, "json")[0])["problemMatcher"]["pattern"]["regexp"]
    assert re.match(matcher, run("check", "--format", "concise").out.splitlines()[0]).group(1, 2, 6) == (
        "src/common/helpers.hpp",
        "4",
        "backends-independent",
    )
    example.write(
        {"CMakeLists.txt": "cmake_minimum_required(VERSION 3.18)\nproject(p NONE)\n" + blocks(page, "cmake")[0]}
    )
    subprocess.run(
        [need("cmake"), "-B", "build", f"-DCMAKE_PROGRAM_PATH={Path(sys.executable).parent}"],
        check=True,
        capture_output=True,
    )
    tested = subprocess.run(["ctest", "--output-on-failure"], cwd="build", capture_output=True, text=True)
    assert tested.returncode and "gpu must not include cpu" in tested.stdout


@pytest.mark.parametrize("page", PAGES)
def test_links(page):
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", re.sub(r"`[^`]*`", "", text_of(page))):
        path = PAGES[page].parent / target if target else PAGES[page]
        assert path.exists(), target
        if anchor:
            assert anchor in [
                title.lower().replace(" ", "-") for title in re.findall(r"(?m)^#+ (.*)", path.read_text("utf-8"))
            ]
