"""components: each member may use only those that its row lists."""

import pytest
from rule_cases import case, includes
from saved_graphs import save_graph
from support import check, rule, run

FILES = {"app/a.c": "", "net/n.h": "", "db/d.h": "", "base/b.h": ""}


def table(uses, members="{name}/", **options):
    """With each row on a line of its own, from line 6 if there are no options."""
    rows = "".join(f'"{name}" = {row!r}\n' for name, row in uses.items())
    return rule("components", members=members, **options) + "[rule.uses]\n" + rows


CHAIN = {"app": ["net"], "net": ["db"]}
USING_CHAIN = {"app/a.c": includes("net/n.h"), "net/n.h": includes("db/d.h")}
MUST_FIRE = [
    case("a member with no row", table({}), {"net/n.h": includes("db/d.h")}, [("net/n.h", 1)]),
    case("a use against the table", table(CHAIN), {"db/d.h": includes("net/n.h")}, [("db/d.h", 1)]),
    case("what a listed member may use", table(CHAIN), {"app/a.c": includes("db/d.h")}, [("app/a.c", 1)]),
    case(
        "a chain through a file of no member",
        table({}),
        {"app/a.c": includes("s.h"), "s.h": includes("db/d.h")},
        [("s.h", 1)],
    ),
    case("a file in no member", table({}, exhaustive="**"), {"s.h": ""}, [("s.h", None)]),
]
MUST_NOT_FIRE = [
    case("a chain of listed uses", table(CHAIN), USING_CHAIN),
    case("the row for all", table({"*": ["base"]}), {"db/d.h": includes("base/b.h")}),
    case(
        "what a listed member may use, if transitive",
        table(CHAIN, transitive=True),
        {"app/a.c": includes("db/d.h")},
    ),
    case(
        "a group's name and a pattern as names",
        '[groups]\nfront = ["app/"]\n' + table({"front": ["db/"]}, members=["@front", "db/", "net/"]),
        {"app/a.c": includes("db/d.h")},
    ),
    case("a wrapper", table({}, through="s.h"), {"app/a.c": includes("s.h"), "s.h": includes("db/d.h")}),
    case("a chain, if direct", table({}, direct=True), {"app/a.c": includes("s.h"), "s.h": includes("db/d.h")}),
]


@pytest.mark.parametrize(("config", "files", "places"), MUST_FIRE)
def test_must_fire(box, config, files, places):
    box.write(FILES | files, config)
    assert check().places == places


@pytest.mark.parametrize(("config", "files"), MUST_NOT_FIRE)
def test_must_not_fire(box, config, files):
    box.write(FILES | files, config)
    assert check().findings == []


def test_a_finding_says_what_to_add_to_the_table(box):
    box.write(FILES | USING_CHAIN | {"app/b.c": includes("db/d.h"), "db/d.h": includes("base/b.h")}, table(CHAIN))
    assert check().messages("components") == [
        'app must not use db (if it should, add "db" to the row app of `uses`)',
        'db must not use base (if it should, add the row db = ["base"] to `uses`)',
    ]


@pytest.mark.parametrize("uses", [{"net": [], "ap": []}, {"net": [], "app": ["nett"]}], ids=["a row", "an entry"])
@pytest.mark.parametrize("command", ["check", "baseline"])
def test_a_name_that_is_no_member_is_exit_2_with_its_line(box, uses, command):
    box.write(FILES, table(uses))
    error = run(command, expect=2).err
    assert "incguard.toml:7: " in error
    assert "Did you mean" in error
    assert not (box.root / "incguard-baseline.json").exists()


def test_a_member_that_this_run_did_not_read_is_still_one(box):
    box.write(FILES | USING_CHAIN, 'exclude = ["base/", "net/"]\n' + table(CHAIN | {"base": ["db"]}))
    assert check(expect=0).findings == []
    assert check("db", expect=0).findings == []


def test_an_allowance_that_nothing_needs_is_a_warning_at_its_line(box):
    box.write(FILES | USING_CHAIN, table({"app": ["net"], "net": ["db", "base"], "*": ["app"]}))
    findings = check(expect=0).findings
    assert [(each["type"], each["line"], each["message"]) for each in findings] == [
        ("unused", 7, "net does not use base. Take it out of this row."),
        ("unused", 8, "no member uses app. Take it out of this row."),
    ]


@pytest.mark.parametrize("text", ["#include HEADER\n", includes("x.h")], ids=["a macro", "an ambiguous name"])
def test_an_allowance_that_an_unknown_include_may_need_is_not_unused(box, text):
    box.write(FILES | {"app/a.c": text, "db/x.h": "", "net/x.h": ""}, table({"app": ["db"]}))
    assert check().messages("unused") == []


def test_an_unknown_chain_may_run_through_several_allowed_members(box):
    box.write(config=table(CHAIN | {"db": ["base"]}))
    files = {"app/a.c": {}, "net/n.h": {"complete": False}, "db/d.h": {"complete": False}, "base/b.h": {}}
    graph = save_graph(box, files, [("app/a.c", path, "reached") for path in ("net/n.h", "base/b.h")])
    assert check(graph, expect=2).rule_findings == []


@pytest.mark.parametrize(("second", "is_noted"), [("{tool}", True), ("{lib}", False)])
def test_members_that_join_under_differently_named_captures_are_noted(box, second, is_noted):
    box.write(
        {"libs/zip/a.h": "", "tools/zip/a.c": ""}, rule("independent", members=["libs/{lib}/", f"tools/{second}/"])
    )
    assert ("libs/zip/ with tools/zip/" in check().notices.get("joined-members", "")) == is_noted
