"""`baseline` says what it drops, and neither drops nor calls fixed what the run did not look at."""

import json
import shlex
import shutil

import pytest
from support import EXAMPLE, LEAK, NO_NEON, check, rule, run

BASELINE = "incguard-baseline.json"
CYCLE = {"t/a.h": '#include "b.h"\n', "t/b.h": '#include "a.h"\n'}
CYCLES = rule("acyclic", "cycles")
WAYS = pytest.mark.parametrize("way", [[], ["--prune"]], ids=["record", "prune"])


def entries(box):
    return json.loads(box.read(BASELINE))["entries"]


def assert_all_is_kept(box, *arguments):
    before = box.read(BASELINE)
    assert not any("is fixed" in message for message in check(*arguments).messages("unused"))
    for way in ([], ["--prune"]):
        said = run("baseline", *arguments, *way).out
        assert box.read(BASELINE) == before
        assert "Dropped" not in said
        assert "Entries kept because this run did not look" in said


@pytest.fixture
def recorded(box):
    box.write(LEAK | CYCLE, NO_NEON + CYCLES)
    run("baseline")
    return box


@WAYS
def test_each_dropped_entry_is_named(recorded, way):
    recorded.write({"common/util.h": "", "t/b.h": ""})
    assert run("baseline", *way).out.splitlines()[:-1] == [
        "Dropped from 'cycles':",
        "  the cycle among t/a.h, t/b.h",
        "Dropped from 'no-neon':",
        "  common/util.h -> neon/n.h",
    ]


def test_what_is_dropped_is_said_beside_a_baseline_on_standard_output(recorded):
    recorded.write({"common/util.h": ""})
    result = run("baseline", "--output", "-")
    assert len(result.json["entries"]) == 1
    assert "common/util.h -> neon/n.h" in result.err


def test_an_entry_that_only_changes_is_not_called_dropped(recorded):
    recorded.write({"cl/a.cpp": "", "t/b.h": '#include "a.h"\n#include "c.h"\n', "t/c.h": '#include "a.h"\n'})
    assert run("baseline").out.startswith("Recorded 2 findings")


def test_a_long_list_of_dropped_entries_is_counted(box):
    files = {f"cl/{number}.c": '#include "neon/n.h"\n' for number in range(13)}
    box.write(files | {"neon/n.h": ""}, NO_NEON)
    run("baseline")
    box.write(dict.fromkeys(files, ""))
    assert "  ... and 3 more\n" in run("baseline").out


def test_entries_of_rules_that_did_not_run_are_kept(recorded):
    recorded.write({"common/util.h": ""}, NO_NEON + 'severity = "off"\n' + CYCLES)
    assert_all_is_kept(recorded)


def test_two_configs_keep_each_others_entries(recorded):
    run("baseline", "--config", "recommended")
    assert [entry["rule"] for entry in entries(recorded)] == ["cycles", "no-cycles", "no-neon"]
    assert_all_is_kept(recorded)
    assert_all_is_kept(recorded, "--config", "recommended")


@pytest.mark.parametrize("other", ["other.toml", "broken own config"])
def test_another_config_does_not_judge_a_rule_of_the_same_id(recorded, other):
    recorded.write({"other.toml": 'exclude = ["t/"]\n' + CYCLES + NO_NEON})
    if other == "broken own config":
        recorded.write(config="[[rule")
    assert_all_is_kept(recorded, "--config", "other.toml")


@pytest.mark.parametrize("config", ["./incguard.toml", "other.toml"])
def test_a_named_config_judges_its_own_baseline(box, config):
    box.write(LEAK | {"other.toml": 'baseline = "other.json"\n' + NO_NEON}, NO_NEON)
    run("baseline", "--config", config)
    box.write({"common/util.h": ""})
    assert "Entries removed: 1." in run("baseline", "--prune", "--config", config).out


def test_the_entries_of_a_deleted_rule_go_only_as_the_warning_advises(recorded):
    recorded.write({"cl/new.cpp": '#include "neon/n.h"\n'}, NO_NEON)
    assert "Not in this config: cycles." in run("baseline", "--prune").out
    [warning] = check().messages("unused")
    advised = shlex.split(warning.split("`")[1])
    assert "the cycle among t/a.h, t/b.h" in run(*advised[1:]).out
    assert [entry["path"] for entry in entries(recorded)] == ["common/util.h"]
    assert check().messages("unused") == []


@pytest.mark.parametrize(
    ("arguments", "cause"), [(["cycle"], "Did you mean 'cycles'?"), (["cycles", "--prune"], "checks nothing")]
)
def test_a_mistaken_drop_changes_nothing(recorded, arguments, cause):
    before = recorded.read(BASELINE)
    assert cause in run("baseline", "--drop-rule", *arguments, expect=2).err
    assert recorded.read(BASELINE) == before


def save_graph_with_gap(box, path, cause):
    """The file's includes are gone from it."""
    saved = run("graph").json
    saved["includes"] = [include for include in saved["includes"] if include["from"] != path]
    [file] = [file for file in saved["files"] if file["path"] == path]
    file.update(complete=False, gap={"cause": cause, "detail": "x", "line": 1})
    box.write({"g.json": json.dumps(saved)})


@pytest.mark.parametrize("cause", ["unreadable", "malformed", "ending", "absent", "command", "hidden-headers", "macro"])
def test_an_entry_is_kept_if_its_file_was_not_read_in_full(recorded, cause):
    save_graph_with_gap(recorded, "common/util.h", cause)
    assert_all_is_kept(recorded, "g.json")


def test_an_entry_is_kept_if_the_way_to_it_was_not_read_in_full(recorded):
    recorded.write({"cl/a.cpp": "#include UTIL\n", "cl/b.h": ""})
    assert_all_is_kept(recorded)


def test_an_include_that_is_gone_is_fixed_whatever_is_known_of_its_sources(recorded):
    recorded.write({"cl/a.cpp": "#include UTIL\n", "common/util.h": ""})
    assert "Entries removed: 1." in run("baseline", "--prune").out


def test_an_entry_is_kept_if_its_include_became_ambiguous(box):
    box.write({"cl/a.c": '#include "x.h"\n', "neon/x.h": ""}, NO_NEON)
    run("baseline")
    assert len(entries(box)) == 1
    box.write({"other/x.h": ""})
    assert_all_is_kept(box)


@pytest.mark.parametrize(
    "limit",
    [rule("max-depth", files="cl/b.cpp", limit=2), rule("max-dependents", files="neon/", limit=0)],
    ids=["below it", "above it"],
)
def test_a_value_is_kept_if_a_file_that_it_counts_was_not_read_in_full(box, limit):
    box.write(LEAK, limit)
    run("baseline")
    assert len(entries(box)) == 1
    save_graph_with_gap(box, "common/util.h", "absent")
    assert_all_is_kept(box, "g.json")


@WAYS
def test_a_sparse_checkout_keeps_the_releases_that_it_lacks(box, way):
    for release in ("1.0", "2.0"):
        shutil.copytree(EXAMPLE / "maps", box.root / release)
    box.write(config=rule("max-depth", limit=1))
    run("baseline")
    before = box.read(BASELINE)
    assert list(json.loads(before)["sites"]) == ["1.0", "2.0"]
    box.commit()
    box.git("sparse-checkout", "set", "2.0")
    run("baseline", *way)
    assert box.read(BASELINE) == before


@pytest.mark.parametrize("submodule", ["cl", "common", "neon"], ids=["the source", "the include", "the target"])
def test_a_clone_without_a_submodule_keeps_its_entries(box, submodule):
    box.write(LEAK, NO_NEON + "allow-empty = true\n")
    run("baseline")
    commit = box.commit()
    box.git("rm", "-rq", submodule)
    box.git("update-index", "--add", "--cacheinfo", f"160000,{commit},{submodule}")
    (box.root / submodule).mkdir()
    assert_all_is_kept(box)


def test_an_entry_is_kept_if_its_files_ending_is_no_longer_read(box):
    box.write(LEAK | {"cl/kernel.x": '#include "neon/n.h"\n'}, 'endings = [".x"]\n' + NO_NEON)
    run("baseline")
    assert len(entries(box)) == 2
    box.write(config=NO_NEON)
    assert_all_is_kept(box)


def test_an_entry_is_kept_if_its_search_path_is_not_understood(box):
    def write_database(flag):
        entry = {"directory": str(box.root), "file": "cl/a.c", "command": f"gcc {flag} -c cl/a.c"}
        box.write({"compile_commands.json": json.dumps([entry])})

    box.write({"cl/a.c": "#include <n.h>\n", "neon/n.h": ""}, 'inputs = ["compile_commands.json"]\n' + NO_NEON)
    write_database("-Ineon")
    run("baseline")
    write_database("--headers-from=neon")
    assert_all_is_kept(box)


def test_a_pack_that_is_tried_does_not_call_the_projects_rules_gone(recorded):
    assert check("--config", "recommended").messages("unused") == []


@pytest.mark.parametrize("config", [rule("acyclic", level="folder"), rule("max-includes", files="a/a.h", limit=1)])
def test_an_entry_is_kept_if_an_ambiguous_include_may_only_hide_it(box, config):
    box.write({"a/a.h": '#include "b.h"\n', "a/c.h": "", "b/b.h": '#include "../a/c.h"\n'}, config)
    run("baseline")
    box.write({"stub/b.h": ""})
    assert_all_is_kept(box)


def test_the_entries_of_a_variant_outlast_its_name(box):
    def config(name):
        variants = f'[variants.{name}]\ndefine = ["X"]\n[variants.off]\nundefine = ["X"]\n'
        return variants + NO_NEON + f'variants = ["{name}", "off"]\n'

    box.write({"cl/a.c": '#ifdef X\n#include "neon/n.h"\n#endif\n', "neon/n.h": ""}, config("on"))
    run("baseline")
    box.write(config=config("debug"))
    check("--strict", expect=0)
    run("baseline", "--prune")
    assert [entry["variants"] for entry in entries(box)] == [["debug"]]
