"""A graph does not change once built, so it can be shared between rules, reports and runs."""

import pytest
from limit_support import scope_of
from support import NO_NEON, rule

from incguard.engine.check_run import apply_rules, result_of
from incguard.graph.builder import GraphBuilder
from incguard.graph.merging import merge, restrict, set_aside
from incguard.graph.model import MISSING, Include, Notice, Suppression
from incguard.graph.unknown import Cause
from incguard.graph.view import View
from incguard.reports import CHECK_FORMATS, render
from incguard.reports.context import ReportContext
from incguard.reports.graph_json import render_graph

UNIT, HEADER, NEON, GONE = range(4)


@pytest.fixture
def builder():
    builder = GraphBuilder()
    for path in ("cl/a.cpp", "common/util.h", "neon/n.h"):
        builder.line_counts[builder.file(path)] = 5
    builder.external("n.h")
    builder.add(Include(UNIT, HEADER, line=1))
    builder.add(Include(HEADER, NEON, line=1))
    builder.add(Include(HEADER, GONE, line=2, spelling="n.h", problem=MISSING))
    builder.add(Include(NEON, HEADER, line=1))
    builder.candidates[GONE] = [NEON]
    return builder


@pytest.fixture
def graph(builder):
    return builder.finish()


@pytest.mark.parametrize("name", ["paths", "targets", "completeness", "whole", "ids", "includes", "a_new_attribute"])
def test_no_attribute_can_be_set(graph, name):
    with pytest.raises(AttributeError, match="does not change once built"):
        setattr(graph, name, None)


def test_no_attribute_can_be_deleted(graph):
    with pytest.raises(AttributeError, match="does not change once built"):
        del graph.paths


def test_no_field_of_its_records_can_be_set(graph):
    with pytest.raises(AttributeError):
        graph.completeness.whole = True
    with pytest.raises(AttributeError):
        graph.provenance.variant = "lean"
    with pytest.raises(AttributeError):
        graph.includes(UNIT)[0].target = NEON


def test_later_work_on_the_builder_does_not_reach_the_graph(builder, graph):
    before = render_graph(graph)
    builder.add(Include(UNIT, builder.file("new.h"), line=2))
    builder.line_counts[UNIT] = 99
    builder.set_gap(UNIT, Cause.MACRO)
    builder.candidates[GONE].append(HEADER)
    builder.contexts["debug"] = None
    builder.suppressions.append(Suppression(UNIT, 1, 1, ("r",), "reason"))
    builder.notices.append(Notice("code", "message"))
    builder.failures.append("failure")
    builder.unread.append("unread.h")
    assert render_graph(graph) == before


@pytest.mark.parametrize(
    "derive",
    [
        pytest.param(lambda graph: graph.with_completeness(whole=True), id="other completeness"),
        pytest.param(lambda graph: graph.with_more_failures(["failure"]), id="more failures"),
        pytest.param(lambda graph: graph.with_more_notices([Notice("code", "message")]), id="more notices"),
        pytest.param(lambda graph: restrict(graph, roots=[NEON], included=[]), id="a part"),
        pytest.param(lambda graph: set_aside(graph, excluded=[NEON], generated=[]), id="an excluded file"),
        pytest.param(lambda graph: merge([graph, graph.with_completeness(whole=True)]), id="a merge"),
    ],
)
def test_a_change_gives_another_graph(graph, derive):
    before = render_graph(graph)
    derived = derive(graph)
    assert render_graph(derived) != before
    assert render_graph(graph) == before


def test_hiding_an_include_in_a_view_leaves_it_in_the_graph(graph):
    view = View(graph).without(graph.includes(UNIT))
    assert view.targets[UNIT] == []
    assert graph.targets[UNIT] == [HEADER]


def test_checking_and_reporting_leave_the_graph_as_it_was(box, graph):
    before = render_graph(graph)
    config = NO_NEON + rule("acyclic", "cycles") + rule("max-lines", "lines", limit=12)
    result = result_of(apply_rules(graph, scope_of(config)))
    for format_name in CHECK_FORMATS:
        render(format_name, result, ReportContext())
    assert {finding.rule for finding in result.findings} == {"no-neon", "cycles", "lines"}
    assert render_graph(graph) == before
