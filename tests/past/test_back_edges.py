"""The ratchet for cycles of units, folders and members: only includes against the order are back edges."""

import json
import random

import pytest
from random_graphs import cycles
from rule_cases import includes
from support import Sandbox, check, rule, run

BASELINE = "incguard-baseline.json"
SETTINGS = 'include-dirs = ["."]\n'
LEVELS = {"folder": {"level": "folder"}, "member": {"members": ["{top}/"]}, "unit": {"level": "unit"}}
WAYS = ["format 2", "format 1", "since"]
TANGLED = {
    "base/log.h": "",
    "base/old.c": includes("app/app.h"),
    "app/app.h": includes("base/log.h"),
    "app/one.c": includes("base/log.h"),
}


def as_format_1(box, node_of, pairs):
    """Each cycle with all of its includes, as the first release recorded it."""
    entries = []
    for members in cycles({(node_of(source), node_of(target)) for source, target in pairs}):
        table = {}
        for source, target in sorted(pairs):
            if {node_of(source), node_of(target)} <= members:
                table.setdefault(source, []).append(target)
        entries.append({"rule": "r", "members": sorted(members), "includes": table})
    box.write({BASELINE: json.dumps({"version": 1, "entries": entries})})


def top_of(path):
    return path.partition("/")[0]


class RandomCycle:
    """Each node is a folder with one source and its header, so that all levels give the same graph."""

    def __init__(self, box, seed):
        self.box = box
        self.random = random.Random(seed)
        self.nodes = "abcdefg"[: self.random.randint(3, 7)]
        self.pairs = set()
        self.add(self.random.randint(3, 12))

    def add(self, number):
        added = set()
        for _ in range(number):
            user, used = self.random.sample(self.nodes, 2)
            added.add((f"{user}/{user}.{self.random.choice('ch')}", f"{used}/{used}.h"))
        added -= self.pairs
        self.pairs |= added
        self.write()
        return added

    def write(self):
        for path in [f"{node}/{node}.{ending}" for node in self.nodes for ending in "ch"]:
            self.box.write({path: includes(*sorted(target for source, target in self.pairs if source == path))})

    def has_cycle_without(self, pairs):
        return bool(cycles({(top_of(source), top_of(target)) for source, target in self.pairs - pairs}))


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("way", WAYS)
def test_a_change_passes_if_the_graph_without_the_debt_has_no_cycle(box, monkeypatch, level, way):
    verdicts = []
    for seed in range(24):
        project = RandomCycle(Sandbox(box.root / str(seed)), seed)
        project.box.write(config=SETTINGS + rule("acyclic", **LEVELS[level]))
        monkeypatch.chdir(project.box.root)
        back_edges = {(step["from"], step["to"]) for finding in check().findings for step in finding["cut"]}
        assert not project.has_cycle_without(back_edges)
        options = []
        if way == "since":
            project.box.commit()
            options = ["--since", "HEAD"]
        elif way == "format 1":
            as_format_1(project.box, top_of, project.pairs)
        else:
            run("baseline")
        assert check(*options).findings == []

        project.pairs -= set(project.random.sample(sorted(project.pairs - back_edges), project.random.randrange(2)))
        added = project.add(project.random.randint(1, 2))
        findings = check(*options).rule_findings
        verdicts.append(bool(findings))
        assert bool(findings) == project.has_cycle_without(back_edges), seed
        blamed = {(step["from"], step["to"]) for finding in findings for step in finding["cut"]}
        assert not project.has_cycle_without(back_edges | blamed), seed
        # With no cycle there is no record, and format 1 has none of the includes outside its cycles.
        if way == "since" or (way == "format 2" and back_edges):
            assert blamed <= added, seed
            assert {(each["path"], each["target"]) for each in findings} <= blamed
    assert 3 < sum(verdicts) < 21


@pytest.fixture(params=WAYS)
def news(request, box):
    """The options that report what is new since TANGLED."""
    box.write(TANGLED, SETTINGS + rule("acyclic", members=["{top}/"]))
    if request.param == "since":
        box.commit()
        return ["--since", "HEAD"]
    if request.param == "format 1":
        pairs = [("base/old.c", "app/app.h"), ("app/app.h", "base/log.h"), ("app/one.c", "base/log.h")]
        as_format_1(box, top_of, pairs)
    else:
        run("baseline")
    return []


def test_only_another_include_against_the_order_fails(box, news):
    box.write({"app/new.c": includes("base/log.h")})
    result = check(*news, expect=0)
    assert result.findings == []
    assert "baseline-slack" not in result.notices
    box.write({"base/new.c": includes("app/app.h")})
    [finding] = check(*news, expect=1).findings
    assert finding["path"] == "base/new.c"
    assert "from base/ to app/ goes the wrong way" in finding["message"]


def test_the_order_stays_when_files_are_deleted(box, news):
    (box.root / "app/one.c").unlink()
    box.write({"base/new.c": includes("app/app.h"), "base/newer.c": includes("app/app.h")})
    assert check(*news, expect=1).places == [("base/new.c", 1)]


def test_pruning_format_1_keeps_only_the_debt_and_says_what_changed(box):
    box.write(TANGLED, SETTINGS + rule("acyclic", members=["{top}/"]))
    as_format_1(box, top_of, [("base/old.c", "app/app.h"), ("app/app.h", "base/log.h"), ("app/one.c", "base/log.h")])
    assert "now in format 2" in run("baseline", "--prune").out
    written = json.loads(box.read(BASELINE))
    assert [entry["debt"] for entry in written["entries"]] == [{"base/old.c": ["app/app.h"]}]
    assert written["orders"] == {"r": ["app/", "base/"]}


def test_paid_debt_is_fixed(box):
    box.write(TANGLED, SETTINGS + rule("acyclic", level="folder"))
    run("baseline")
    box.write({"base/old.c": ""})
    assert "is fixed" in check().messages("unused")[0]
    run("baseline", "--prune")
    assert json.loads(box.read(BASELINE)) == {"version": 2, "entries": []}


@pytest.mark.parametrize("options", [[], ["--prune"]])
def test_debt_is_kept_while_the_rest_of_its_cycle_cannot_be_read(box, options):
    box.write(TANGLED, SETTINGS + rule("acyclic", level="folder"))
    run("baseline")
    box.write({path: "/*\n" + TANGLED[path] for path in ("app/app.h", "app/one.c")})
    run("baseline", *options)
    box.write(TANGLED)
    assert check(expect=0).findings == []
