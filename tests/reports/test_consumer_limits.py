"""A report that is too large for its consumer is cut to fit, loses warnings first, and says what it left out."""

import gzip
import json
import random
import re
from urllib.parse import unquote

import pytest
from report_support import report
from support import LEAK, NO_NEON, rule, run

from incguard.engine.result import ChainStep, Finding, Result
from incguard.graph.builder import GraphBuilder
from incguard.reports import render, sarif
from incguard.reports.context import ReportContext


def finding(number, severity="error", **fields):
    return Finding("r", "forbidden", severity, "no", f"f{number}.h", line=1)._replace(**fields)


def rendered(name, findings, failures=(), **context):
    result = Result(findings, [], failures, GraphBuilder().finish(), [], "incguard.toml")
    return render(name, result, ReportContext(**context))


def sarif_run(findings):
    [only] = json.loads(rendered("sarif", findings))["runs"]
    return only


def notifications(run_record):
    return [each["message"]["text"] for each in run_record["invocations"][0]["toolExecutionNotifications"]]


def test_sarif_keeps_25000_results_and_every_error():
    run_record = sarif_run([*(finding(number, "warning") for number in range(25_000)), finding("x"), finding("y")])
    levels = [result["level"] for result in run_record["results"]]
    assert (len(levels), levels.count("error")) == (25_000, 2)
    assert "0 errors and 2 warnings" in notifications(run_record)[0]


def test_sarif_that_fits_leaves_nothing_out(monkeypatch):
    monkeypatch.setattr(sarif, "MAX_RESULTS", 3)
    run_record = sarif_run([finding(number) for number in range(3)])
    assert len(run_record["results"]) == 3
    assert notifications(run_record) == []


def test_sarif_stays_within_its_zipped_size(monkeypatch):
    monkeypatch.setattr(sarif, "MAX_ZIPPED_BYTES", 50_000)
    noise = random.Random(1)
    text = rendered("sarif", [finding(number, message=noise.randbytes(500).hex()) for number in range(200)])
    assert 40_000 < len(gzip.compress(text.encode())) <= 50_000
    [run_record] = json.loads(text)["runs"]
    assert f"{200 - len(run_record['results'])} errors" in notifications(run_record)[0]


def test_a_long_code_flow_keeps_the_include_at_fault():
    chain = [ChainStep(f"{step}.h", f"{step + 1}.h", 1, None, None, "stated") for step in range(10_003)]
    [flow] = sarif_run([finding(0, chain=chain)])["results"][0]["codeFlows"]
    steps = flow["threadFlows"][0]["locations"]
    assert len(steps) == 10_000
    assert steps[-1]["location"]["message"]["text"] == "includes 10003.h"
    assert "3 includes" in flow["message"]["text"]


@pytest.mark.parametrize("bytes_before", [0, 600_000])
def test_markdown_fits_a_step_summary(bytes_before):
    severities = ["warning"] * 100 + ["error"] * 100
    findings = [finding(0, severity, rule=f"r{n}", message="é" * 4000) for n, severity in enumerate(severities)]
    text = rendered("markdown", findings, bytes_before=bytes_before)
    assert 1_030_000 < bytes_before + len(text.encode()) <= 1 << 20
    errors = text.count(": 1 error\n")
    warnings = text.count(": 1 warning\n")
    assert errors == 100 or warnings == 0
    left_out = re.findall(r"(\d+) (?:error|warning)", text.splitlines()[-1])
    assert errors + warnings + sum(map(int, left_out)) == 200


def test_markdown_counts_the_failures_that_it_does_not_list():
    text = rendered("markdown", [], failures=[f"{number}.map: cut off" for number in range(130)])
    assert text.count("Not checked") == 100
    assert "- and 30 more" in text


def test_github_gets_ten_annotations_of_each_level_and_the_rest_is_in_the_log():
    findings = [finding(number, severity) for number, severity in enumerate(["warning"] * 12 + ["error"] * 14)]
    lines = rendered("github", findings, failures=["a.map: cut off"]).splitlines()
    commands = [line for line in lines if line.startswith("::")]
    assert [command.split()[0] for command in commands] == ["::error"] * 10 + ["::warning"] * 10 + ["::notice"]
    assert "7 annotations" in commands[-1]
    assert all(f"{each.path}:1" in "".join(lines) for each in findings)


def test_a_long_annotation_is_cut_and_says_so():
    command = rendered("github", [finding(0, message="%😀" * 3000)]).splitlines()[0]
    message = unquote(command.split("::")[2])
    assert 4090 < len(message.encode("utf-16-le")) // 2 <= 4096
    assert message.endswith("(cut short)")


def test_a_small_report_has_no_word_of_limits(box):
    box.write(LEAK, NO_NEON)
    for name in ("sarif", "markdown", "github"):
        assert "Left out" not in report(name)
    assert run("graph", "--format", "mermaid").err == ""


@pytest.mark.parametrize(("count", "name_length"), [(600, 1), (300, 200)], ids=["many edges", "long names"])
def test_mermaid_keeps_the_errors_and_says_what_it_left_out(box, count, name_length):
    files = {f"a/{'x' * name_length}{number}.c": '#include "neon/n.h"\n' for number in range(count)}
    box.write(LEAK | files, rule("forbidden", "soft", from_="a/", to="neon/", severity="warning") + NO_NEON)
    result = run("graph", "--format", "mermaid")
    assert len(result.out) <= 50_000
    arrows = result.out.count("-->")
    assert 200 < arrows <= 500
    box_of = {label: name for name, label in re.findall(r'(n\d+)\["(.*)"\]', result.out)}
    assert f"{box_of['common/util.h']} --> {box_of['neon/n.h']}" in result.out
    left_out = f"{count + 4 - arrows} edges"
    assert left_out in result.out
    assert left_out in result.err
    assert "--collapse" in result.err
