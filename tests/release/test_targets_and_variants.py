"""What users have stored since configs know Bazel and ROS, and baselines know variants. Never regenerate it."""

import json
from pathlib import Path

import pytest
from support import check, run

STORED = Path(__file__).with_name("targets-and-variants")
RECORDED = [("app/a.c", 2), ("db/reserved.h", 2)]


@pytest.fixture(autouse=True)
def project(box):
    box.write({name: (STORED / name).read_bytes() for name in ("incguard.toml", "incguard-baseline.json")})
    box.write(json.loads((STORED / "files.json").read_text()))


@pytest.mark.parametrize("inputs", [[], [STORED / "graph.json"]], ids=["sources", "saved graph"])
def test_the_config_the_baseline_and_the_graph_still_give_the_same(inputs):
    assert check(*inputs, "--no-baseline").places == RECORDED
    report = check(*inputs, expect=0).json
    assert (report["summary"]["baselined"], report["summary"]["suppressed"]) == (2, 1)
    [warning] = report["findings"]
    assert (warning["type"], warning["path"]) == ("coverage", "app/open.c")
    assert warning["rules"] == ["no-db", "bazel", "ros", "repeats"]


def test_the_baseline_accepts_only_the_variant_that_it_names(box):
    box.write({"app/a.c": '#include "db/d.h"\n'})
    assert check().places == [("app/a.c", 1)]


def test_opening_and_writing_them_loses_nothing(box):
    assert run("baseline", "--prune", "--output", "-").json == json.loads(box.read("incguard-baseline.json"))
    stored = json.loads((STORED / "graph.json").read_text())
    rewritten = run("graph", STORED / "graph.json").json
    for section in ("files", "includes", "suppressions", "contexts"):
        for old, new in zip(stored[section], rewritten[section], strict=True):
            assert {key: new[key] for key in old} == old
