"""The manual's examples work as printed."""

import json
import re
import shlex
import shutil
import subprocess
import sys
import tarfile
from itertools import pairwise
from pathlib import Path

import pytest
import yaml
from cmake_support import START, configure, run_cmake
from support import EXAMPLE, LEAK, REPOSITORY, Sandbox, check, need, rule, run, shared

from incguard.checks import BUILT_IN, rule_type
from incguard.policy.options import SETTINGS

PAGES = {"README.md": REPOSITORY / "README.md"} | {path.name: path for path in sorted(REPOSITORY.glob("docs/*.md"))}
PAGES["CHANGELOG.md"] = REPOSITORY / "CHANGELOG.md"
# The others need more than includes.
NEEDING_MORE = ("guards", "cmake-targets", "bazel-targets", "ros-packages", "deps-files")
SELF_CONTAINED = [kind for kind in BUILT_IN if kind not in NEEDING_MORE]


def text_of(page):
    return PAGES[page].read_text("utf-8")


def blocks(text, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", text)


@pytest.fixture
def example(box):
    shutil.copytree(EXAMPLE, box.root, dirs_exist_ok=True)
    box.commit()
    return box


def test_the_readmes_report(box):
    """Arm NN's sources are empty here, but for the two lines that it quotes."""
    with tarfile.open(shared("armnn-21.08/maps.tar.xz")) as archive:
        maps = {f"docs/{Path(each.name).name}": archive.extractfile(each).read() for each in archive if each.isfile()}
    leak = '#if defined(ARMCOMPUTENEON_ENABLED)\n#include "neon/workloads/NeonReduceWorkload.hpp"\n#endif\n'
    sources = {
        "src/backends/cl/ClBackend.cpp": "\n" * 18 + "#include <aclCommon/ArmComputeUtils.hpp>\n",
        "src/backends/aclCommon/ArmComputeUtils.hpp": "\n" * 14 + leak,
    }
    _heading, *pages = shared("armnn-21.08/pages.tsv").read_text().splitlines()
    box.write(maps | {row.split("\t")[1]: "" for row in pages} | sources)
    command, finding = blocks(text_of("README.md"), "text")[0].partition("...\n")[0].split("\n", 1)
    assert finding in run(*command.split()[2:], expect=1).out


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(text_of(page), "console")])
def test_commands(example, page):
    if page == "README.md":
        # It starts with `incguard init`.
        (example.root / "incguard.toml").unlink()
    transcript = "".join(blocks(text_of(page), "console"))
    for line in transcript.splitlines():
        if line.startswith("$ "):
            _prompt, _program, *arguments = shlex.split(line, comments=True)
            result = run(*arguments)
            assert result.code in (0, 1), result.err
        else:
            assert line in result.out


@pytest.mark.parametrize(("page", "exit_code"), [("README.md", 1), ("configuration.md", 0), ("rules.md", 0)])
def test_configs(example, page, exit_code):
    example.write(config=blocks(text_of(page), "toml")[0])
    assert check(expect=exit_code).messages("unused") == []


def test_the_readme_counts_the_rule_types():
    assert f"[{len(BUILT_IN)} types]" in text_of("README.md")


def test_the_coverage_warning_and_its_remedy(box):
    page = text_of("warnings.md")
    config = 'rule = [{ id = "apart", type = "independent", members = ["gpu/", "cpu/"] }]\n'
    box.write({"gpu/a.cpp": "#include BACKEND_HEADER\n", "cpu/b.h": ""}, config)
    assert blocks(page, "text")[0] in run("check", expect=0).out
    box.write(config=blocks(page, "toml")[0] + config)
    assert check().findings == []


def section_on(kind):
    _before, rest = text_of("rules.md").split(f"\n## {kind}\n")
    return rest.partition("\n## ")[0]


def code_spans(text):
    return re.findall("`(.*?)`", text)


def project_from(text):
    """The files that chains such as `a.c → b.h → <vector>` describe."""
    files = {}
    for chain in code_spans(text):
        for source, target in pairwise(chain.split(" → ")):
            files.setdefault(source, "")
            if target.startswith(("<", '"')):
                files[source] += f"#include {target}\n"
            else:
                files[source] += f'#include "{target}"\n'
                files.setdefault(target, "")
    return files


@pytest.mark.parametrize("kind", BUILT_IN)
def test_a_rule_types_options_are_listed(kind):
    listed = re.search("Options: (.*)", section_on(kind))[1]
    assert code_spans(listed) == list(rule_type(kind).options)


@pytest.mark.parametrize("kind", SELF_CONTAINED)
@pytest.mark.parametrize(("verdict", "exit_code"), [("Fails", 1), ("Passes", 0)])
def test_rule_examples(box, kind, verdict, exit_code):
    section = section_on(kind)
    config = rule(kind, allow_empty=True) + blocks(section, "toml")[0]
    examples = re.findall(rf"(?m)^- {verdict}: (.*)", section)
    assert examples
    for number, chains in enumerate(examples):
        project = Sandbox(box.root / str(number))
        project.write(project_from(chains), config)
        assert check("--config", project.root / "incguard.toml").code == exit_code, chains


@pytest.mark.parametrize("kind", BUILT_IN)
def test_the_example_that_the_rules_command_prints(box, kind):
    config = run("rules", kind).out.partition("Example:")[2]
    declarations = {
        "DEPS": "",
        "CMakeLists.txt": START,
        "BUILD.bazel": "",
        "package.xml": "<package><name>p</name></package>",
    }
    box.write(LEAK | declarations, config + "allow-empty = true\n")
    if kind == "cmake-targets":
        configure(box)
    assert check("cl", "common", "neon", ".").json["failures"] == []


@pytest.mark.parametrize("setting", SETTINGS)
def test_a_setting_has_a_row_in_the_manual(setting):
    assert re.search(rf"\| `\[*{setting}\b", text_of("configuration.md"))


def flags_in(text):
    return set(re.findall(r"--[a-z-]+", text))


def test_every_flag_is_in_the_manual():
    documented = flags_in(text_of("commands.md")) | {"--help"}
    commands = re.findall(r"(?m)^    (\w+)  ", run("--help").out)
    assert "check" in commands
    for command in commands:
        assert flags_in(run(command, "--help").out) <= documented, command


def test_the_python_example(example):
    program = blocks(text_of("python-api.md"), "python")[0]
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stderr == ""
    assert done.stdout == "3 src/common/tensor.hpp\n4 src/cpu/cpu_sum.hpp\n"


@pytest.fixture
def plug_in(box, tmp_path, monkeypatch):
    """Installs the manual's rule type, and an entry point that is no rule type."""
    page = text_of("python-api.md")
    entry_points = blocks(page, "toml")[0].replace("project.entry-points.", "").replace('"', "")
    site = Sandbox(tmp_path / "site")
    site.write(
        {
            "my_rules.py": blocks(page, "python")[1],
            "my_rules-1.dist-info/METADATA": "Name: my_rules\n",
            "my_rules-1.dist-info/entry_points.txt": entry_points + "broken = my_rules:check\n",
        }
    )
    monkeypatch.syspath_prepend(site.root)
    box.write(LEAK, rule("unconditional", files="common/"))


def test_the_custom_rule_type(box, plug_in):
    assert check().places == [("common/util.h", 3)]
    assert "must not depend on macros" in run("rules", "unconditional").out
    run("baseline")
    assert check().findings == []
    box.write({"bad.h": "#if A\n"})
    assert "bad.h" in check().messages("coverage")[0]


def test_an_entry_point_that_is_no_rule_type(box, plug_in):
    box.write(config=rule("broken"))
    assert "is not an incguard.RuleType" in check(expect=2).err


def test_the_gitlab_job(example):
    job = yaml.safe_load(blocks(text_of("ci.md"), "yaml")[-1])["incguard"]
    _program, *arguments = job["script"][1].split()
    run(*arguments, expect=1)
    for report in job["artifacts"]["reports"].values():
        assert (example.root / report).exists()


def test_the_problem_matcher(example):
    task = json.loads(blocks(text_of("editors.md"), "json")[-1])
    pattern = task["problemMatcher"]["pattern"]
    first_line = run("check", "--format", "concise").out.splitlines()[0]
    match = re.match(pattern["regexp"], first_line)
    assert match[pattern["file"]] == "src/common/helpers.hpp"
    assert match[pattern["line"]] == "4"
    assert match[pattern["code"]] == "backends-independent"


def test_the_cmake_recipe(example):
    recipe = blocks(text_of("ci.md"), "cmake")[0]
    example.write({"CMakeLists.txt": "cmake_minimum_required(VERSION 3.18)\nproject(p NONE)\n" + recipe})
    programs = Path(sys.executable).parent
    subprocess.run([need("cmake"), "-B", "build", f"-DCMAKE_PROGRAM_PATH={programs}"], check=True, capture_output=True)
    tested = subprocess.run(["ctest", "--output-on-failure"], cwd="build", capture_output=True, text=True)
    assert tested.returncode != 0
    assert "gpu must not include cpu" in tested.stdout


def test_the_cmake_example(box):
    shutil.copytree(REPOSITORY / "examples/cmake-targets", box.root, dirs_exist_ok=True)
    *configuring, checking = blocks(text_of("declared.md"), "sh")[0].splitlines()
    for command in configuring:
        run_cmake(box, "old", *shlex.split(command, comments=True)[1:])
    assert blocks(text_of("declared.md"), "text")[0] in run(*checking.split()[1:], expect=1).out
    box.write(config=blocks(text_of("declared.md"), "toml")[0])
    assert check().findings == []


def anchors_in(path):
    titles = re.findall(r"(?m)^#+ (.*)", path.read_text("utf-8"))
    return [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]


@pytest.mark.parametrize("page", PAGES)
def test_links(page):
    prose = re.sub(r"`[^`]*`", "", text_of(page))
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", prose):
        path = PAGES[page].parent / (target or page)
        assert path.exists(), target
        if anchor:
            assert anchor in anchors_in(path)
