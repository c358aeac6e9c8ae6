"""The baseline and --since, in a real git repository."""

import json
from functools import partial

import pytest
from support import LEAK, NO_NEON, Sandbox, check, rule, run

BASELINE = "incguard-baseline.json"
OLD = LEAK | {
    "common/mid.h": "",
    "t/a.h": '#include "b.h"\n',
    "t/b.h": '#include "a.h"\n',
    "t/c.h": '#include "a.h"\n',
    "neon/m.h": "",
    "deep/d.c": '#include "e.h"\n',
    "deep/e.h": "",
    "deep/f.h": "",
}
RULES = NO_NEON + rule("acyclic", "cycles") + rule("max-includes", "size", files="d.c", limit=0)


@pytest.fixture(params=["baseline", "since"])
def news(request, box):
    """Gives the check that reports what is new since OLD."""
    box.write(OLD, RULES)
    if request.param == "since":
        box.commit()
        return partial(check, "--since", "HEAD")
    run("baseline")
    box.commit()
    return check


@pytest.fixture
def recorded(box):
    box.write(OLD, RULES)
    run("baseline")
    return box


def test_old_findings_pass_wherever_their_lines_move(box, news):
    box.write({name: "\n\n" + text for name, text in OLD.items()})
    result = news(expect=0)
    assert result.findings == []
    assert result.json["summary"]["baselined"] == 3


@pytest.mark.parametrize(
    ("additions", "places"),
    [
        pytest.param({"common/util.h": '#include "neon/m.h"\n'}, [("common/util.h", 5)], id="a new bad include"),
        pytest.param({"common/util.h": '#include "neon/n.h"\n'}, [("common/util.h", 5)], id="the old one again"),
        pytest.param({"cl/new.cpp": '\n#include "cl/b.h"\n'}, [("cl/new.cpp", 2)], id="a new source"),
        pytest.param(
            dict.fromkeys(("cl/x.cpp", "cl/y.cpp", "cl/a.cpp"), '#include "common/mid.h"\n')
            | {"common/mid.h": '#include "util.h"\n'},
            [("common/mid.h", 1)],
            id="new sources by one new route",
        ),
        pytest.param({"t/b.h": '#include "b.h"\n'}, [("t/b.h", 2)], id="a new include in a tangle"),
    ],
)
def test_what_is_new_fails_once(box, news, additions, places):
    box.write({name: OLD.get(name, "") + text for name, text in additions.items()})
    assert news(expect=1).places == places


def test_another_route_from_an_old_source_passes(box, news):
    box.append("cl/a.cpp", '#include "cl/b.h"\n')
    assert news(expect=0).places == []


def test_a_new_file_in_a_tangle_fails(box, news):
    box.append("t/b.h", '#include "c.h"\n')
    [finding] = news().findings
    assert (finding["path"], finding["line"]) == ("t/b.h", 2)
    assert finding["members"] == ["t/a.h", "t/b.h", "t/c.h"]


def test_a_higher_value_fails(box, news):
    box.append("deep/e.h", '#include "f.h"\n')
    [finding] = news().findings
    assert finding["value"] == 2
    assert "up from 1" in finding["message"]


def test_new_sources_can_be_softened(box, news):
    box.write({"cl/new.cpp": LEAK["cl/a.cpp"]}, 'new-sources = "warning"\n' + RULES)
    [finding] = news(expect=0).findings
    assert finding["severity"] == "warning"
    box.append("cl/new.cpp", '#include "neon/m.h"\n')
    assert news().code == 1


def test_a_rewritten_baseline_is_the_same_after_lines_move(recorded):
    before = recorded.read(BASELINE)
    recorded.write({name: "\n\n" + text for name, text in OLD.items()})
    run("baseline")
    assert recorded.read(BASELINE) == before
    assert len(check("--no-baseline").findings) == 3


def test_prune_only_removes_and_lowers(recorded):
    recorded.write(
        {
            "t/b.h": "",
            "cl/a.cpp": "",
            "cl/new.cpp": '#include "neon/m.h"\n' + LEAK["cl/a.cpp"],
            "deep/e.h": '#include "f.h"\n',
        }
    )
    before = recorded.read(BASELINE)
    assert "t/a.h, t/b.h is fixed. Run `incguard baseline --prune`" in check().messages("unused")[0]
    assert recorded.read(BASELINE) == before
    run("baseline", "--prune")
    assert json.loads(recorded.read(BASELINE))["entries"] == [
        {"rule": "no-neon", "path": "common/util.h", "target": "neon/n.h", "sources": ["cl/b.cpp", "cl/b.h"]},
        {"rule": "size", "path": "deep/d.c", "value": 1},
    ]


@pytest.mark.parametrize("narrowing", [["deep"], ["cl/a.cpp"], ["--rule", "size"], ["-UNEON"]])
@pytest.mark.parametrize("prune", [[], ["--prune"]])
def test_what_a_run_did_not_look_at_is_kept(recorded, narrowing, prune):
    before = recorded.read(BASELINE)
    assert check(*narrowing).findings == []
    assert run("baseline", *narrowing, *prune).code == 0
    assert recorded.read(BASELINE) == before


def test_recording_one_rule_leaves_the_others(recorded):
    recorded.write({"t/c.h": '#include "c.h"\n', "cl/new.cpp": '#include "neon/m.h"\n'})
    run("baseline", "--rule", "cycles")
    assert check().places == [("cl/new.cpp", 1)]


def test_the_baseline_can_be_elsewhere(box):
    box.write(OLD, 'baseline = "ci/known.json"\n' + RULES)
    assert check("--baseline", "other.json", expect=2).code == 2
    run("baseline")
    assert check().code == 0
    assert check("--baseline", "ci/known.json").code == 0


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"version": 1, "entries": [', "not valid JSON"),
        (
            '{"version": 1,\n<<<<<<< HEAD\n',
            ":2: the baseline has merge markers. Keep either side, then run `incguard baseline --prune`",
        ),
        ('{\n"version": 3, "entries": []}', ":2: this baseline is in format version 3, which needs a newer incguard"),
        ('{"version": 2, "entries": [],\n"more": {}}', ":2: unknown key 'more'. The file is damaged, or needs a newer"),
        (
            '{"version": 2, "entries": [], "sites": {"1.0": {"entries": [\n\n7]}}}',
            ":3: each entry of 'entries' must be",
        ),
        ('{"version": 2, "entries": [], "includes": {"b.h": [],\n"a.h": 1}}', ":2: 'a.h' must be a list, not 1"),
        ('{"version": 2, "entries": [{"rule": "r", "path": "a",\n"routes": true}]}', ":2: entry 1 is damaged"),
        ('{"version": 1, "entries": [{"rule": "r", "path": "a"},\n{"rule": "r",\n"path": 3}]}', ":3: 'path' must"),
        ("[]", "not an incguard baseline"),
    ],
)
@pytest.mark.parametrize("command", [["check"], ["baseline"], ["baseline", "--prune"]])
def test_a_damaged_baseline_is_exit_2_and_left_alone(box, text, cause, command):
    box.write(OLD | {BASELINE: text}, RULES)
    result = run(*command, expect=2)
    assert BASELINE in result.err
    assert cause in result.err
    assert box.read(BASELINE) == text


def test_since_points_at_the_include_that_was_added(box):
    box.write(OLD | {"cl/a.cpp": "", "cl/b.h": "", "t/b.h": ""}, RULES).commit()
    box.write({"cl/b.h": LEAK["cl/b.h"], "t/b.h": OLD["t/b.h"], "deep/e.h": '\n#include "f.h"\n'})
    status = box.git("status", "--porcelain")
    assert check("--since", "HEAD").places == [("cl/b.h", 2), ("t/b.h", 1), ("deep/e.h", 2)]
    assert box.git("status", "--porcelain") == status


@pytest.mark.parametrize("tell_git", [True, False])
def test_since_follows_renames(box, tell_git):
    box.write(OLD, RULES)
    start = box.commit()
    (box.root / "cl/b.cpp").rename(box.root / "cl/moved.cpp")
    if tell_git:
        box.commit()
    assert check("--since", start).findings == []


def test_since_works_below_the_top_and_before_the_sources_existed(box):
    start = box.write({"README": ""}).commit()
    box.write({f"lib/{name}": text for name, text in (LEAK | {"incguard.toml": NO_NEON}).items()}).commit()
    assert check("--config", "lib/incguard.toml", "--since", start).places == [("common/util.h", 3)]
    assert check("--config", "lib/incguard.toml", "--since", "HEAD").places == []


def test_since_reads_a_committed_input_as_it_was(box):
    box.write(LEAK, NO_NEON)
    run("graph", "--output", "graph.json")
    box.write({".gitignore": "*.json"}).commit()
    assert "graph.json: it is not in" in check("graph.json", "--since", "HEAD", expect=2).err
    box.write({".gitignore": ""}).commit()
    box.write({"cl/new.cpp": LEAK["cl/a.cpp"]})
    run("graph", "--output", "graph.json")
    assert check("graph.json", "--since", "HEAD").places == [("cl/new.cpp", 1)]


@pytest.mark.parametrize("by_hash", [True, False])
def test_a_shallow_clone_is_told_what_to_fetch(box, tmp_path, monkeypatch, by_hash):
    first = box.write(OLD, RULES).commit()
    box.git("branch", "base")
    box.commit()
    box.git("clone", "-q", "--depth=1", box.root.as_uri(), tmp_path / "shallow")
    monkeypatch.chdir(tmp_path / "shallow")
    revision = "origin/base"
    if by_hash:
        revision = first
    result = run("check", "--since", revision, expect=2)
    advised_command = result.err.split("`")[1]
    Sandbox(tmp_path / "shallow").git(*advised_command.removeprefix("git ").split())
    assert run("check", "--since", revision).code == 0


def test_an_entry_is_not_fixed_by_hiding_it(recorded):
    before = recorded.read(BASELINE)
    run("graph", "-UNEON", "--output", "narrow.json")
    recorded.write({"common/util.h": "/* open\n" + OLD["common/util.h"]})
    for inputs in ([], ["narrow.json"]):
        run("baseline", "--prune", *inputs)
        assert recorded.read(BASELINE) == before


def test_since_on_a_subfolder_knows_what_lay_outside_it(box):
    box.write(OLD, RULES).commit()
    box.append("cl/a.cpp", '#include "../t/a.h"\n')
    assert check("cl", "--since", "HEAD").findings == []


def test_since_reports_a_new_doubt_behind_an_old_one(box):
    box.write({"cl/a.c": '#include "x.h"\n', "cl/b.c": "", "neon/x.h": "", "other/x.h": ""}, NO_NEON).commit()
    assert check("--since", "HEAD").findings == []
    box.append("cl/b.c", '#include "x.h"\n')
    assert [(each["type"], each["path"]) for each in check("--since", "HEAD").findings] == [("coverage", "cl/b.c")]


def test_a_tool_may_have_saved_the_version_with_a_point(recorded):
    recorded.write({BASELINE: json.dumps(json.loads(recorded.read(BASELINE)) | {"version": 2.0})})
    assert check().findings == []


def test_a_finding_that_was_fixed_in_one_variant_and_pruned_may_not_come_back(box):
    variants = '[variants.on]\ndefine = ["X"]\n[variants.off]\nundefine = ["X"]\n'
    always = '#include "neon/n.h"\n'
    box.write({"cl/a.c": always, "neon/n.h": ""}, variants + NO_NEON + 'variants = ["on", "off"]\n')
    run("baseline")
    assert "variants" not in box.read("incguard-baseline.json")
    box.write({"cl/a.c": f"#ifdef X\n{always}#endif\n"})
    run("baseline", "--prune")
    check("--strict", expect=0)
    box.write({"cl/a.c": always})
    check("--variant", "on", expect=0)
    check("--variant", "off", expect=1)
    check(expect=1)


def test_a_file_cycle_that_has_grown_asks_to_remove_one_include(box):
    chain = {"app.h": "window.h", "widget.h": "window.h", "table.h": "log.h"}
    files = {path: f'#include "{target}"\n' for path, target in chain.items()}
    box.write(files | {"window.h": '#include "widget.h"\n#include "table.h"\n', "log.h": ""}, rule("acyclic"))
    run("baseline")
    box.write({"log.h": '#include "app.h"\n'})
    [finding] = check(expect=1).rule_findings
    assert finding["message"].startswith("an old cycle has grown")
    [step] = finding["cut"]
    box.write({step["from"]: box.read(step["from"]).replace(f'#include "{step["to"]}"', "")})
    check(expect=0)
