"""DOT, as Graphviz reads it. Mermaid needs a browser, so test_in_a_browser.py has its test."""

import json
import subprocess

import pytest
from report_support import write_mixed_findings
from support import ODD_NAME, need, run

pytestmark = ODD_NAME

ODD_LABEL = "cl/a b%,:<&|é`*[x]\\x1b[31m\\n::error.cpp"
PATH_WITH_DOT_ESCAPES = 'q"\\N.h'


@pytest.fixture
def picture(box):
    write_mixed_findings(box)
    box.write({PATH_WITH_DOT_ESCAPES: ""})
    dot = run("graph", "--format", "dot").out
    drawn = subprocess.run([need("dot"), "-Tjson"], input=dot, capture_output=True, text=True, check=True)
    return json.loads(drawn.stdout)


def drawn_label(node):
    return "".join(operation.get("text", "") for operation in node["_ldraw_"])


def test_odd_names_are_drawn_as_they_are(picture):
    labels = list(map(drawn_label, picture["objects"]))
    assert PATH_WITH_DOT_ESCAPES in labels
    assert ODD_LABEL in labels


def test_violations_are_coloured(picture):
    labels = list(map(drawn_label, picture["objects"]))
    coloured = {(labels[edge["tail"]], labels[edge["head"]]) for edge in picture["edges"] if "color" in edge}
    assert coloured == {("common/util.h", "neon/n.h"), (ODD_LABEL, "neon/n.h"), ("t.h", "t.h")}
