"""Scripts rely on the fields of the JSON formats, so a field is added here on purpose or not at all."""

import json

import pytest
from support import LEAK, NO_NEON, Sandbox, run

from incguard.engine.result import ChainStep, Finding, Result
from incguard.graph.builder import GraphBuilder
from incguard.graph.model import MISSING, STATED, Include, Notice, Origin, Suppression, Unnamed
from incguard.graph.unknown import Cause
from incguard.reports import render
from incguard.reports.context import ReportContext
from incguard.reports.graph_json import render_graph

ORIGIN = Origin("a.map", 2)
NOTICE = Notice("code", "message")
STEP_FIELDS = "from to line spelling condition evidence"
SARIF_RESULT = "runs.results"
SARIF_STEP = f"{SARIF_RESULT}.codeFlows.threadFlows.locations"


def fields_of(data):
    """The names in the objects at each place, in their order. A place is the names that lead to it, with dots."""
    names_by_place = {}

    def visit(value, place):
        if isinstance(value, list):
            for item in value:
                visit(item, place)
        elif isinstance(value, dict):
            names = names_by_place.setdefault(".".join(place), [])
            for name, item in value.items():
                if name not in names:
                    names.append(name)
                visit(item, [*place, name])

    visit(data, [])
    return {place: " ".join(names) for place, names in names_by_place.items()}


def graph_with_every_field():
    builder = GraphBuilder()
    file = builder.file("a.c")
    external = builder.external("gone.h")
    contexts = frozenset(["debug"])
    builder.add(
        Include(
            file,
            external,
            1,
            contexts=contexts,
            origin=ORIGIN,
            problem=MISSING,
            outside_docs=True,
            follows_definition=True,
            follows_code=True,
        )
    )
    builder.contexts["debug"] = None
    builder.file_contexts[external] = contexts
    builder.set_gap(external, Cause.MACRO)
    builder.origins[external] = ORIGIN
    builder.candidates[external] = [file]
    builder.unnamed[file] = Unnamed(direct=1, indirect=1, evidence=STATED)
    builder.suppressions.append(Suppression(file, 1, 1, ("r",), "reason", is_for_file=True))
    builder.notices.append(NOTICE)
    return builder.finish()


def report_with_every_field(format_name):
    step = ChainStep("a.c", "b.h", 1, "b.h", None, STATED)
    finding = Finding("r", "acyclic", "error", "message", "a.c", 1, chain=[step], origin=ORIGIN, cut=[step], site="1.0")
    release = Result([finding], [NOTICE], ["failure"], graph_with_every_field(), [], "incguard.toml", site="1.0")
    result = release._replace(site=None, releases=[release])
    return json.loads(render(format_name, result, ReportContext()))


@pytest.fixture
def project(box):
    return box.write(LEAK | {"self.h": '#include "self.h"\n'}, NO_NEON)


def test_check():
    assert fields_of(report_with_every_field("json")) == {
        "": "version findings notices failures summary",
        "findings": (
            "rule type severity message path line target sources chain origin value limit members cut reason "
            "site cause fixable not-fixed"
        ),
        "findings.chain": STEP_FIELDS,
        "findings.origin": "path line",
        "findings.cut": STEP_FIELDS,
        "notices": "code message",
        "summary": "files includes errors warnings baselined suppressed config readings sites",
        "summary.sites": "site files errors warnings baselined failures",
    }


def test_graph():
    data = json.loads(render_graph(graph_with_every_field()))
    assert fields_of(data) == {
        "": (
            "version whole narrowed spellings ignore-case docs-met-sources contexts files includes suppressions "
            "unread unseen notices failures"
        ),
        "contexts": "name variant",
        "files": "path kind complete lines depth gap origin contexts candidates",
        "files.gap": "cause detail line",
        "files.origin": "path line",
        "includes": (
            "from to line spelling form condition evidence contexts origin problem outside-docs follows-definition "
            "follows-code"
        ),
        "includes.origin": "path line",
        "suppressions": "path line include-line rules reason whole-file",
        "notices": "code message",
    }


def test_why(project):
    assert fields_of(run("why", "a.cpp", "n.h", "--format", "json").json) == {
        "": "version sources chains cut",
        "chains": STEP_FIELDS,
        "cut": f"{STEP_FIELDS} names advice relying",
    }


def test_stats(project):
    assert fields_of(run("stats", "--format", "json").json) == {
        "": "version summary deepest heaviest rebuilds savings free-wins tangles unresolved",
        "summary": "files units includes imports external tangles weight bytes compiler caveats",
        "deepest": "path depth chain",
        "heaviest": "path files lines bytes",
        "rebuilds": "path units",
        "savings": "from to line saved units bytes names advice relying",
        "tangles": "members cut",
        "unresolved": "missing ambiguous case incomplete-files",
    }


def test_affected(project):
    assert fields_of(run("affected", "--changed", "neon/n.h", "--format", "json").json) == {
        "": "version units possible build-files unread"
    }


def test_diff(project, tmp_path):
    old = Sandbox(tmp_path / "old").write(LEAK | {"neon/n.h": '#include "x/gone.h"\n', "x/gone.h": ""})
    new = Sandbox(tmp_path / "new").write(LEAK | {"y/new.h": '#include "neon/n.h"\n'})
    assert fields_of(run("diff", old.root, new.root, "--format", "json").json) == {
        "": (
            "version cost files-added files-removed includes-added includes-removed includes-undecided "
            "folder-dependencies-added folder-dependencies-removed depth weight"
        ),
        "cost": "bytes-before bytes-after units-rebuilt compiler caveats includes files",
        "cost.files": "path bytes change",
        "includes-added": "from to line",
        "includes-removed": "from to line",
        "folder-dependencies-added": "from to includes example",
        "folder-dependencies-added.example": "from to line",
        "folder-dependencies-removed": "from to includes example",
        "folder-dependencies-removed.example": "from to line",
        "depth": "path old new",
        "weight": "path old new",
    }


def test_gitlab():
    assert fields_of(report_with_every_field("gitlab")) == {
        "": "description check_name fingerprint severity location",
        "location": "path lines",
        "location.lines": "begin",
    }


def test_sarif():
    assert fields_of(report_with_every_field("sarif")) == {
        "": "$schema version runs",
        "runs": "tool invocations columnKind results",
        "runs.tool": "driver",
        "runs.tool.driver": "name version rules",
        "runs.tool.driver.rules": "id shortDescription fullDescription help",
        "runs.tool.driver.rules.shortDescription": "text",
        "runs.tool.driver.rules.fullDescription": "text",
        "runs.tool.driver.rules.help": "text",
        "runs.invocations": "executionSuccessful toolExecutionNotifications",
        "runs.invocations.toolExecutionNotifications": "level message",
        "runs.invocations.toolExecutionNotifications.message": "text",
        SARIF_RESULT: "ruleId level message locations partialFingerprints properties codeFlows",
        f"{SARIF_RESULT}.message": "text",
        f"{SARIF_RESULT}.locations": "physicalLocation",
        f"{SARIF_RESULT}.locations.physicalLocation": "artifactLocation region",
        f"{SARIF_RESULT}.locations.physicalLocation.artifactLocation": "uri",
        f"{SARIF_RESULT}.locations.physicalLocation.region": "startLine startColumn endLine endColumn",
        f"{SARIF_RESULT}.partialFingerprints": "incguard/v1",
        f"{SARIF_RESULT}.properties": "site",
        f"{SARIF_RESULT}.codeFlows": "threadFlows",
        f"{SARIF_RESULT}.codeFlows.threadFlows": "locations",
        SARIF_STEP: "location",
        f"{SARIF_STEP}.location": "physicalLocation message",
        f"{SARIF_STEP}.location.physicalLocation": "artifactLocation region",
        f"{SARIF_STEP}.location.physicalLocation.artifactLocation": "uri",
        f"{SARIF_STEP}.location.physicalLocation.region": "startLine startColumn endLine endColumn",
        f"{SARIF_STEP}.location.message": "text",
    }
