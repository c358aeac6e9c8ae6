"""What the tests of the output formats share."""

import json

from support import IS_WINDOWS, LEAK, NO_NEON, check, rule, run

from incguard.engine.result import ChainStep, Finding
from incguard.graph.model import Origin

IN_DOCS = Origin("latest/a_source.html", 90)
ODD_PATH = "cl/a b%,:<&|é`*[x]\x1b[31m\n::error.cpp"
if IS_WINDOWS:
    ODD_PATH = "cl/a b%,&é`[x].cpp"  # it forbids the rest
ODD_REASON = "50% <b>,: & | `é` \x1b[2J\n::warning::x"


def report(format_name, *arguments, expect=None):
    return run("check", "--format", format_name, *arguments, expect=expect).out


def json_report(format_name, *arguments):
    return json.loads(report(format_name, *arguments))


def write_mixed_findings(box):
    """Four errors and a warning: with and without lines, and two in one file that has an odd name."""
    files = {ODD_PATH: '#include "neon/n.h"\n#include "neon/n.h"\n', "t.h": '#include "t.h"\n'}
    no_neon = NO_NEON + f"reason = {json.dumps(ODD_REASON)}\n"
    box.write(LEAK | files, no_neon + rule("orphans", "lonely", severity="warning") + rule("acyclic", "cycles"))


def places_with_lines():
    """The findings' places, for formats that need a line even where a finding has none."""
    return [(path, line or 1) for path, line in check().places]


def finding_from_docs(line, evidence="stated"):
    step = ChainStep("a.cpp", "neon/n.h", line, spelling=None, condition=None, evidence=evidence)
    return Finding(
        rule="r",
        type="forbidden",
        severity="error",
        message="no",
        path="a.cpp",
        line=line,
        target="neon/n.h",
        sources=["a.cpp"],
        chain=[step],
        origin=IN_DOCS,
    )
