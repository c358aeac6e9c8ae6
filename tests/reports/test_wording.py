import json

import pytest
from limit_support import graph_of
from report_support import finding_from_docs, report
from support import LEAK, rule

from incguard.engine.result import Result
from incguard.reports import render
from incguard.reports.context import ReportContext


@pytest.mark.parametrize("name", ["text", "concise", "markdown", "github", "gitlab", "sarif", "junit", "html"])
def test_a_finding_in_a_shared_header_says_whose_chain_it_is(box, name):
    box.write(LEAK, rule("forbidden", from_="cl/", to="neon/n.h"))
    assert "reached from cl/a.cpp and 2 more" in report(name)


@pytest.mark.parametrize(
    ("evidence", "words"),
    [("inferred", "= worked out from the layout"), ("reached", "= directly or through other files")],
)
def test_weak_evidence_is_explained_in_words(evidence, words):
    finding = finding_from_docs(line=None, evidence=evidence)
    result = Result([finding], notices=[], failures=[], graph=graph_of([]), rules=[], config="incguard.toml")
    assert words in render("text", result, ReportContext())
    data = json.loads(render("json", result, ReportContext()))
    assert data["findings"][0]["chain"][0]["evidence"] == evidence
