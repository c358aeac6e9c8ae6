"""A CI runner obeys nothing that a project wrote, whichever output reaches the job's log."""

import json
import re
import subprocess
from xml.etree import ElementTree

import pytest
from report_support import report
from support import need, rule, run

from incguard.reports import CHECK_FORMATS

SOURCE = "::warning::a ##[error]b ##vso[c].cpp"
HEADER = "neon ##[group]/::error::n.h"
REASON = "##[warning]why\n  ::stop-commands::x"
OUTPUTS = [
    *(["check", "--format", name] for name in CHECK_FORMATS),
    *(["graph", "--format", name] for name in ("json", "dot", "mermaid")),
    *(["stats", "--format", name] for name in ("text", "json")),
    *(["why", "*.cpp", "*n.h", "--format", name] for name in ("text", "json")),
    *(["diff", "HEAD", ".", "--format", name] for name in ("text", "json", "markdown")),
    ["baseline", "--output", "-"],
    ["baseline", "--baseline", "##[error].json"],
    ["init", "--output", "-"],
    ["init", "--output", "##[error].toml"],
]


@pytest.fixture(autouse=True)
def project(box):
    box.commit()
    files = {
        SOURCE: '#include "::notice::m.h" // ##[debug]\n',
        "::notice::m.h": f'#include "{HEADER}"\n',
        HEADER: "",
        "cl ##[group]/a.h": f'#include "{HEADER}"\n',
    }
    box.write(files, rule("forbidden", from_="*.cpp", to="neon*/", reason=REASON))


def obeyed_lines(log):
    """As GitHub's runner tells them, less incguard's own annotation, in which it looks for no other command."""
    lines = [line for line in re.split("[\r\n]", log) if not line.startswith("::error file=")]
    return [line for line in lines if line.lstrip().startswith("::") or "##[" in line or "##vso[" in line]


@pytest.mark.parametrize("arguments", OUTPUTS, ids=" ".join)
def test_no_output_holds_a_command(arguments):
    result = run(*arguments)
    assert re.search("warning|error|group", result.out)
    assert obeyed_lines(result.out + result.err) == []


@pytest.mark.parametrize("argument", ["no ##[error].h", "--##[error]", "--\n::error::"])
def test_no_error_message_holds_a_command(argument):
    result = run("check", argument, expect=2)
    assert "error" in result.err
    assert obeyed_lines(result.err) == []


def test_json_still_has_the_same_text():
    [finding] = json.loads(report("json"))["findings"]
    assert (finding["sources"], finding["target"], finding["reason"]) == ([SOURCE], HEADER, REASON)


def test_xml_still_has_the_same_text():
    failure = ElementTree.fromstring(report("junit")).find(".//failure")
    assert f"\n  {SOURCE}:1\n" in failure.text


def test_dot_still_has_the_same_text():
    svg = subprocess.check_output([need("dot"), "-Tsvg"], input=run("graph", "--format", "dot").out, text=True)
    assert SOURCE in ElementTree.fromstring(svg).itertext()
