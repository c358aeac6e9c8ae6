"""Which added include is blamed for a value that rose."""

import random

import pytest
from limit_support import chain_of, graph_of, judge, random_pairs, value_of

from incguard.past.before import Before, only_new
from incguard.past.blame import includes_under_limits
from incguard.past.entries import entries_of
from incguard.past.revision import before_of
from incguard.reports import render
from incguard.reports.context import ReportContext

pytestmark = pytest.mark.usefixtures("box")
LIMITS = {"max-depth": 2, "max-includes": 3, "max-lines": 20, "max-dependents": 2}
OLD = [*chain_of("a.c", "top.h", "mid.h", "base.h"), ("b.c", "top.h"), ("c.c", "mid.h")]


def after_baseline(old, new, kind, with_table=True, **options):
    before = judge(old, kind, **options)
    entries = entries_of(before.rule_results[0].rule, before.rule_results[0].violations)
    table = None
    if with_table:
        table = includes_under_limits(before.rule_results)
    return only_new(judge(new, kind, **options), Before(entries, includes=table or {}))


def since(old, new, kind, **options):
    now = judge(new, kind, **options)
    return only_new(now, before_of(judge(old, kind, **options), now, renames={}))


def blamed(finding):
    if finding.block is None or not finding.block.is_added_include:
        return None
    step = finding.block.chain[0]
    return step.source, step.target


def first_lines(result):
    return [line for line in render("text", result, ReportContext()).splitlines() if ": error: " in line]


def test_the_table_has_only_the_headers_below_files_that_are_over():
    results = judge(graph_of([*OLD, ("d.c", "other.h")]), "max-depth", limit=2).rule_results
    assert includes_under_limits(results) == {"top.h": {"mid.h"}, "mid.h": {"base.h"}, "base.h": set()}


@pytest.mark.parametrize(("kind", "limit"), [("max-depth", 2), ("max-includes", 2), ("max-lines", 3)])
def test_after_a_baseline_one_edit_is_one_block_and_a_finding_for_each_file(kind, limit):
    result = after_baseline(graph_of(OLD), graph_of([*OLD, ("base.h", "new.h")]), kind, limit=limit)
    assert [finding.path for finding in result.findings] == ["a.c", "b.c", "c.c", "top.h"]
    assert first_lines(result) == [
        f"base.h:1:1: error: this include puts 4 files over the limit of {limit}, or further over [r]"
    ]


def test_a_new_file_that_raises_many_dependents_is_one_block():
    result = after_baseline(graph_of(OLD), graph_of([*OLD, ("new.c", "top.h")]), "max-dependents", limit=2)
    assert [blamed(finding) for finding in result.findings] == [("new.c", "top.h")] * 3
    assert len(first_lines(result)) == 1


@pytest.mark.parametrize("kind", ["max-depth", "max-includes"])
def test_a_harmless_include_that_came_after_the_baseline_is_not_blamed(kind):
    old = [*OLD, ("mid.h", "side.h")]
    harmless = ("top.h", "base.h")
    result = after_baseline(graph_of(old), graph_of([harmless, *old, ("base.h", "new.h")]), kind, limit=2)
    assert set(map(blamed, result.findings)) == {("base.h", "new.h")}


def test_a_file_that_grew_is_shown_by_its_cause():
    grown = graph_of([*OLD, ("top.h", "base.h")], lines={"base.h": 50})
    result = after_baseline(graph_of(OLD), grown, "max-lines", limit=3)
    assert set(map(blamed, result.findings)) == {None}
    assert len(first_lines(result)) == 1
    assert first_lines(result)[0].startswith("base.h:1:1: error: this file comes to 50 lines")


@pytest.mark.parametrize("kind", LIMITS)
def test_an_include_is_blamed_only_for_values_that_it_raises_and_verdicts_stay(kind):
    checked = 0
    for seed in range(80):
        generator = random.Random(seed)
        paths, pairs, lines = random_pairs(generator, cycles=seed % 2)
        added = generator.sample(pairs, generator.randint(1, 2))
        old_pairs = [pair for pair in pairs if pair not in added]
        old = graph_of(old_pairs, paths, lines)
        new = graph_of(pairs, paths, lines)
        result = after_baseline(old, new, kind, limit=LIMITS[kind])
        without_table = after_baseline(old, new, kind, with_table=False, limit=LIMITS[kind])
        assert render("json", result, ReportContext()) == render("json", without_table, ReportContext())
        accused = [(blamed(finding), finding.path) for finding in result.findings if blamed(finding)]
        for finding in since(old, new, kind, limit=LIMITS[kind]).findings:
            assert finding.sources, seed
            accused += [((finding.path, finding.target), path) for path in finding.sources]
        for pair, path in accused:
            assert pair in added, seed
            raises_alone = value_of(kind, [*old_pairs, pair], lines, path) > value_of(kind, old_pairs, lines, path)
            is_needed = value_of(kind, set(pairs) - {pair}, lines, path) < value_of(kind, pairs, lines, path)
            assert raises_alone or is_needed, seed
            checked += 1
    assert checked > 50


def test_since_gives_one_finding_at_the_added_include():
    new = graph_of([("top.h", "base.h"), *OLD, ("base.h", "new.h"), ("new.h", "<vector>")])
    (finding,) = since(graph_of([*OLD, ("base.h", "<map>")]), new, "max-depth", limit=2).findings
    assert (finding.path, finding.target) == ("base.h", "new.h")
    assert finding.sources == ["a.c", "b.c", "c.c", "mid.h", "top.h"]
    assert finding.cause == "mid.h"
