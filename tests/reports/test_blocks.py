import json

import pytest
from limit_support import graph_of
from support import LEAK, NO_NEON, check, rule, run

from incguard.engine.result import ChainStep, Finding, Result
from incguard.graph.model import Origin
from incguard.reports import render
from incguard.reports.context import Place, ReportContext

DEEP = {
    "x.c": '#include "top.h"\n',
    "y.c": '#include "top.h"\n',
    "top.h": '\n#include "mid.h"\n',
    "mid.h": '#include "low.h"\n',
    "low.h": '#include "base.h"\n',
    "base.h": "",
}
DEPTH = rule("max-depth", "deep", limit=2, severity="warning")
IN_DOCS = Origin("latest/a_source.html", 90)


def report(name):
    return run("check", "--format", name).out


def test_one_cause_is_one_block(box):
    box.write(DEEP, DEPTH)
    assert report("text") == (
        "top.h:2:1: warning: includes nest 3 deep (limit 2), which puts 2 files above it over the limit too [deep]\n"
        "    top.h:2\n"
        "    → mid.h:1\n"
        "    → low.h:1\n"
        "    → base.h\n"
        "  3 files are over. The worst is x.c, at 4.\n"
        "  Removing the include of mid.h from top.h:2 helps most: it brings 3 files within the limit.\n"
        "\n"
        "3 warnings in 6 files (incguard.toml).\n"
    )


@pytest.mark.parametrize(
    ("name", "mark", "count"),
    [
        ("markdown", "\n- ", 1),
        ("github", "::warning ", 1),
        ("html", "helps most", 1),
        ("concise", ": warning: ", 3),
        ("sarif", '"ruleId"', 3),
        ("gitlab", '"fingerprint"', 3),
        ("junit", "<testcase", 3),
    ],
)
def test_people_get_a_block_and_tools_a_finding_for_each_file(box, name, mark, count):
    box.write(DEEP, DEPTH)
    assert report(name).count(mark) == count


def test_json_has_the_cause_and_nothing_of_the_block(box):
    box.write(DEEP | LEAK, DEPTH + NO_NEON)
    findings = check().findings
    assert [finding["cause"] for finding in findings] == ["cl/b.cpp", "top.h", "top.h", "top.h", None]
    assert list(findings[0])[-3:] == ["reason", "site", "cause"]


@pytest.mark.parametrize("name", ["text", "concise", "markdown", "github", "html"])
def test_errors_come_before_warnings(box, name):
    box.write(DEEP | LEAK, DEPTH + NO_NEON)
    text = report(name)
    assert text.index("must not include") < text.index("includes nest")


@pytest.mark.parametrize("name", ["text", "concise", "markdown", "github", "gitlab", "sarif", "junit", "html"])
def test_a_finding_in_a_shared_header_says_whose_chain_it_is(box, name):
    box.write(LEAK, rule("forbidden", from_="cl/", to="neon/n.h"))
    assert "reached from cl/a.cpp and 2 more" in report(name)


def finding_from_docs(line, evidence="stated"):
    step = ChainStep("a.cpp", "neon/n.h", line, None, None, evidence)
    return Finding("r", "forbidden", "error", "no", "a.cpp", line, "neon/n.h", ["a.cpp"], [step], IN_DOCS)


@pytest.mark.parametrize(
    ("line", "source", "is_in_the_source"),
    [
        pytest.param(3, "#include <neon/n.h>", True, id="the source has it"),
        pytest.param(3, "#include BACKEND", True, id="the source has a macro"),
        pytest.param(None, "int c;", False, id="only the docs have it"),
        pytest.param(3, "int c;", False, id="the line is now code"),
        pytest.param(3, "#include <vector>", False, id="the line is now another include"),
        pytest.param(3, None, False, id="the file is now shorter"),
    ],
)
def test_an_include_is_shown_where_it_can_be_seen(line, source, is_in_the_source):
    context = ReportContext(exists=lambda _path: True, source_line=lambda _path, _line: source)
    expected = Place("a.cpp", 3) if is_in_the_source else Place(*IN_DOCS, is_source=False)
    assert context.place(finding_from_docs(line)) == expected


@pytest.mark.parametrize(
    ("evidence", "words"),
    [("inferred", "= worked out from the layout"), ("reached", "= directly or through other files")],
)
def test_weak_evidence_is_explained_in_words(evidence, words):
    result = Result([finding_from_docs(None, evidence)], [], [], graph_of([]), [], "incguard.toml")
    assert words in render("text", result, ReportContext())
    assert json.loads(render("json", result, ReportContext()))["findings"][0]["chain"][0]["evidence"] == evidence
