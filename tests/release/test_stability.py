"""What released versions promise. Things may be added here; nothing may be changed or taken away."""

import json
import re
from pathlib import Path

import pytest
import yaml
from support import LEAK, NO_NEON, REPOSITORY, check, run

import incguard

STORED = Path(__file__).with_name("version-1")
SHARED = "--config --source-root -I -D -U --variant --baseline --format --output --jobs --no-cache --color"
FLAGS = {
    "check": f"{SHARED} --rule --strict --no-baseline --since --report --with-siblings",
    "baseline": f"{SHARED} --rule --prune --drop-rule",
    "graph": f"{SHARED} --focus --depth --collapse --folder-depth --externals",
    "stats": f"{SHARED} --top",
    "why": SHARED,
    "diff": SHARED,
    "init": SHARED,
    "rules": "--schema",
}


def missing(names, record):
    """Those of the space-separated names that the record lacks."""
    return [name for name in names.split() if name not in record]


@pytest.mark.parametrize("command", FLAGS)
def test_flags(command):
    offered = re.findall(r"-[\w-]+", run(command, "--help").out)
    assert not missing(FLAGS[command], offered)


def test_python_names():
    names = "load check IncguardError IncludeGraph Include Result Finding RuleType Option View Selection Violation"
    assert not missing(names, incguard.__all__)


def test_hook_names():
    hooks = yaml.safe_load((REPOSITORY / ".pre-commit-hooks.yaml").read_text())
    assert not missing("incguard incguard-docs", [hook["id"] for hook in hooks])


def test_pack_names():
    assert not missing("recommended strict armnn public-headers", run("rules").out.split())


@pytest.fixture
def leak(box):
    box.write(LEAK, NO_NEON)
    box.commit()


def test_json_fields_of_check(leak):
    report = check().json
    assert not missing("version findings notices failures summary", report)
    assert not missing("code message", report["notices"][0])
    assert not missing("files includes errors warnings baselined suppressed config readings", report["summary"])
    [finding] = report["findings"]
    fields = "rule type severity message path line target sources chain origin value limit members cut reason"
    assert not missing(fields, finding)
    assert not missing("from to line spelling condition evidence", finding["chain"][0])


JSON_FIELDS = {
    "why cl/ neon/": "version sources chains cut",
    "stats": "version summary deepest heaviest rebuilds savings tangles unresolved",
    "diff HEAD HEAD": (
        "files-added files-removed includes-added includes-removed folder-dependencies-added depth weight"
    ),
}


@pytest.mark.parametrize("command", JSON_FIELDS)
def test_json_fields_of_the_other_commands(leak, command):
    report = run(*command.split(), "--format=json").json
    assert not missing(JSON_FIELDS[command], report)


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


def test_the_api_agrees_with_the_command(box, leak):
    result = incguard.check(incguard.load(box.root))
    assert result.exit_code == 1
    assert result.findings == incguard.check().findings
    assert [(finding.path, finding.line) for finding in result.findings] == check().places
    assert incguard.check(undefine=["NEON"]).exit_code == 0


def test_the_api_raises_what_the_command_prints(leak):
    with pytest.raises(incguard.IncguardError, match="gone: no such file"):
        incguard.check("gone")
