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
    "baseline": f"{SHARED} --rule --prune",
    "graph": f"{SHARED} --focus --depth --collapse --folder-depth --externals",
    "stats": f"{SHARED} --top",
    "why": SHARED,
    "diff": SHARED,
    "init": SHARED,
    "rules": "--schema",
}


def has(record, names):
    return set(names.split()) <= set(record)


@pytest.mark.parametrize("command", FLAGS)
def test_flags(command):
    assert has(re.findall(r"-[\w-]+", run(command, "--help").out), FLAGS[command])


def test_names():
    assert has(
        incguard.__all__,
        "load check IncguardError IncludeGraph Include Result Finding RuleType Option View Selection Violation",
    )
    assert has(
        [hook["id"] for hook in yaml.safe_load((REPOSITORY / ".pre-commit-hooks.yaml").read_text())],
        "incguard incguard-docs",
    )
    assert has(run("rules").out.split(), "recommended strict armnn public-headers")


def test_json_fields(box):
    report = box.write(LEAK, NO_NEON).commit() and check().json
    assert has(report, "version findings notices failures summary") and has(report["notices"][0], "code message")
    assert has(report["summary"], "files includes errors warnings baselined suppressed config readings")
    [finding] = report["findings"]
    assert has(
        finding, "rule type severity message path line target sources chain origin value limit members cut reason"
    )
    assert has(finding["chain"][0], "from to line spelling condition evidence")
    assert has(run("why", "cl/", "neon/", "--format=json").json, "version sources chains cut")
    assert has(
        run("stats", "--format=json").json, "version summary deepest heaviest rebuilds savings tangles unresolved"
    )
    changes = run("diff", "HEAD", "HEAD", "--format=json").json
    assert has(
        changes, "files-added files-removed includes-added includes-removed folder-dependencies-added depth weight"
    )


def test_files_stored_by_version_1_open_whole(box):
    box.write({path.name: path.read_bytes() for path in STORED.iterdir()})
    stored, rewritten = json.loads(box.read("graph.json")), run("graph", "graph.json").json
    for name in ("files", "includes", "suppressions", "contexts"):
        assert [
            {key: new[key] for key in old} for old, new in zip(stored[name], rewritten[name], strict=True)
        ] == stored[name]
    result = check("graph.json")
    assert (result.places, result.json["summary"]["baselined"]) == (
        [],
        len(check("graph.json", "--no-baseline").places),
    )
    assert result.json["summary"]["baselined"] == 6


def test_the_api_agrees_with_the_command(box):
    box.write(LEAK, NO_NEON)
    graph = incguard.load(box.root)
    [include] = graph.includes(graph.ids["common/util.h"])
    assert (graph.paths[include.target], include.line, include.condition) == ("neon/n.h", 3, "defined(NEON)")
    result = incguard.check(graph)
    assert result.findings == incguard.check().findings
    assert (result.exit_code, [(finding.path, finding.line) for finding in result.findings]) == (1, check().places)
    assert incguard.check(undefine=["NEON"]).exit_code == 0
    with pytest.raises(incguard.IncguardError, match="gone: no such file"):
        incguard.check("gone")
