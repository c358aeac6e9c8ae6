"""What released versions promise. Things may be added here; nothing may be changed or taken away."""

import json
from importlib.metadata import metadata
from inspect import signature
from pathlib import Path

import pytest
import yaml
from support import LEAK, NO_NEON, REPOSITORY, check, run

import incguard
from incguard.cli.commands import parser_of_all_commands

STORED = Path(__file__).with_name("version-1")
READING = "--source-root -I --jobs --no-cache"
PROJECT = f"{READING} --config -D -U --variant"
FLAGS = {
    "check": (
        f"{PROJECT} --baseline --format --output --color --rule --strict --quiet --no-baseline --since --report "
        "--with-siblings --fix --diff"
    ),
    "baseline": f"{PROJECT} --baseline --output --rule --prune --drop-rule",
    "graph": f"{PROJECT} --format --output --focus --depth --collapse --folder-depth --externals",
    "stats": f"{PROJECT} --format --output --color --top --focus --compiler",
    "affected": f"{PROJECT} --format --output --since --changed",
    "why": f"{PROJECT} --format --output --color",
    "diff": f"{PROJECT} --format --output --color --max-growth --compiler",
    "init": f"{READING} --output",
    "rules": "--schema",
    "server": f"{PROJECT} --baseline --stdio --compiler",
    "completion": "",
}
CHOICES = {
    ("check", "format"): "text concise json sarif github gitlab junit markdown html",
    ("graph", "format"): "json toml dot mermaid",
    ("stats", "format"): "text json html",
    ("affected", "format"): "text json",
    ("why", "format"): "text json",
    ("diff", "format"): "text json markdown",
    ("completion", "shell"): "bash zsh tcsh",
}
SETTINGS = (
    "extends source-root inputs include-dirs exclude generated baseline new-sources groups variants rule "
    "endings ignore-case settled harmless-flags"
)
RULE_OPTIONS = {
    "forbidden": "from to direct through",
    "independent": "members direct through",
    "layers": "layers closed exhaustive direct through",
    "components": "members uses transitive exhaustive direct through",
    "allowed": "from to form",
    "private": "files visible-to iwyu",
    "required": "from to direct first",
    "acyclic": "files level members inline-pairs",
    "max-depth": "files limit",
    "max-includes": "files limit direct",
    "max-lines": "files limit",
    "max-dependents": "files limit direct",
    "unresolved": "files",
    "spelling": "files to form relative duplicates",
    "orphans": "files",
    "guards": "files style name relative-to reserved endif",
    "cmake-targets": "build owners unused allow",
    "bazel-targets": "query allow",
    "ros-packages": "allow",
    "deps-files": "files",
}


def missing(names, record):
    """Those of the space-separated names that the record lacks."""
    return [name for name in names.split() if name not in record]


def arguments_of(command):
    _, parsers = parser_of_all_commands()
    [parser] = [parser for parser in parsers if parser.prog == f"incguard {command}"]
    return parser._actions


@pytest.mark.parametrize("command", FLAGS)
def test_flags(command):
    accepted = [flag for argument in arguments_of(command) for flag in argument.option_strings]
    assert not missing(FLAGS[command], accepted)


@pytest.mark.parametrize(("command", "name"), CHOICES)
def test_choices(command, name):
    [argument] = [argument for argument in arguments_of(command) if argument.dest == name]
    assert not missing(CHOICES[command, name], argument.choices)


def test_settings():
    assert not missing(SETTINGS, run("rules", "--schema").json["properties"])


@pytest.mark.parametrize("kind", RULE_OPTIONS)
def test_rule_options(kind):
    options = [line.split()[0] for line in run("rules", kind).out.splitlines() if line.startswith("  ")]
    assert not missing(f"{RULE_OPTIONS[kind]} id type severity reason except variants allow-empty", options)


def test_the_inputs_of_the_action():
    action = yaml.safe_load((REPOSITORY / "action.yml").read_text())
    assert not missing("args since sarif-file working-directory cache diff max-growth", action["inputs"])


def test_the_extra_for_the_server():
    assert "server" in metadata("incguard").get_all("Provides-Extra")


def test_python_names():
    names = "load check IncguardError IncludeGraph Include Result Finding RuleType Option View Selection Violation"
    assert not missing(names, incguard.__all__)


def test_the_keywords_of_a_rule_type():
    assert not missing("summary options check example is_about_absence", signature(incguard.RuleType).parameters)


def test_hook_names():
    hooks = yaml.safe_load((REPOSITORY / ".pre-commit-hooks.yaml").read_text())
    assert not missing("incguard incguard-docs incguard-fix", [hook["id"] for hook in hooks])


@pytest.mark.parametrize(
    ("pack", "rule_id"), [("cmake", "cmake-targets"), ("bazel", "bazel-targets"), ("ros", "ros-packages")]
)
def test_the_ids_that_a_config_repeats_to_set_options(pack, rule_id):
    assert f'id = "{rule_id}"' in run("rules", pack).out


def test_pack_names():
    assert not missing("recommended strict armnn public-headers cmake bazel ros chromium", run("rules").out.split())


@pytest.fixture
def leak(box):
    box.write(LEAK, NO_NEON)
    box.commit()


def test_json_fields_of_check(leak):
    report = check().json
    assert not missing("version findings notices failures summary", report)
    assert not missing("code message", report["notices"][0])
    assert not missing("files includes errors warnings baselined suppressed config readings sites", report["summary"])
    [finding] = report["findings"]
    fields = "rule type severity message path line target sources chain origin value limit members cut reason"
    assert not missing(fields, finding)
    assert not missing("site cause fixable not-fixed", finding)
    assert not missing("from to line spelling condition evidence", finding["chain"][0])


JSON_FIELDS = {
    "why cl/ neon/": "version sources chains cut",
    "stats": "version summary deepest heaviest rebuilds savings tangles unresolved free-wins",
    "affected --changed neon/n.h": "version units possible build-files unread",
    "graph --collapse folders": "version members uses cycles against_order",
    "diff HEAD HEAD": (
        "files-added files-removed includes-added includes-removed folder-dependencies-added depth weight "
        "includes-undecided cost"
    ),
}


@pytest.mark.parametrize("command", JSON_FIELDS)
def test_json_fields_of_the_other_commands(leak, command):
    report = run(*command.split(), "--format=json").json
    assert not missing(JSON_FIELDS[command], report)


def test_json_fields_of_cost_and_use(leak):
    use = "names advice relying"
    saving = f"from to line bytes units saved {use}"
    stats = run("stats", "--format=json", "--focus", "util.h", "--compiler", "none").json
    assert not missing("bytes compiler caveats", stats["summary"])
    assert not missing("path files lines bytes", stats["heaviest"][0])
    assert not missing(saving, stats["savings"][0])
    assert not missing("path units bytes includes includers", stats["focus"])
    assert not missing(saving, stats["focus"]["includers"][0])
    assert not missing(use, run("why", "cl/", "neon/", "--format=json").json["cut"][0])
    cost = run("diff", "HEAD", ".", "--format=json", "--compiler", "none").json["cost"]
    assert not missing("bytes-before bytes-after units-rebuilt compiler caveats includes files", cost)


def test_affected_names_the_declared_targets(box):
    files = {"a/package.xml": "<package><name>a</name></package>", "a/a.c": ""}
    box.write(files)
    assert run("affected", "--config", "ros", "--changed", "a/a.c", "--format=json").json["targets"] == ["a"]


@pytest.fixture
def version_1(box):
    box.write({path.name: path.read_bytes() for path in STORED.iterdir()})


@pytest.mark.parametrize("section", ["files", "includes", "suppressions", "contexts"])
def test_a_graph_stored_by_version_1_loses_nothing(box, version_1, section):
    stored = json.loads(box.read("graph.json"))
    rewritten = run("graph", "graph.json").json
    for old, new in zip(stored[section], rewritten[section], strict=True):
        assert {key: new[key] for key in old} == old


def test_a_baseline_stored_by_version_1_still_applies(version_1):
    assert len(check("graph.json", "--no-baseline").places) == 6
    result = check("graph.json")
    assert result.places == []
    assert result.json["summary"]["baselined"] == 6


def test_the_api_loads_a_graph(box, leak):
    graph = incguard.load(box.root)
    [include] = graph.includes(graph.ids["common/util.h"])
    assert graph.paths[include.target] == "neon/n.h"
    assert include.line == 3
    assert include.condition == "defined(NEON)"


def test_an_import_is_an_edge_of_the_form_module(box):
    box.write({"a.cpp": "import net.http;\n", "http.cppm": "export module net.http;\n"})
    [edge] = run("graph").json["includes"]
    assert (edge["to"], edge["form"], edge["spelling"]) == ("http.cppm", "module", "net.http")


def test_members_of_a_finding_in_python(leak):
    [finding] = incguard.check().findings
    assert (finding.site, finding.cause, finding.fixable) == (None, None, False)


def test_the_api_agrees_with_the_command(box, leak):
    result = incguard.check(incguard.load(box.root))
    assert result.exit_code == 1
    assert result.findings == incguard.check().findings
    assert [(finding.path, finding.line) for finding in result.findings] == check().places
    assert incguard.check(undefine=["NEON"]).exit_code == 0


def test_the_api_raises_what_the_command_prints(leak):
    with pytest.raises(incguard.IncguardError, match="gone: no such file"):
        incguard.check("gone")
