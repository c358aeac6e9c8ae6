import json
import re
import subprocess
from html import unescape
from urllib.parse import unquote

import jsonschema
import pytest
from junitparser import JUnitXml
from support import EXAMPLE, LEAK, NO_NEON, check, need, rule, run, shared

from incguard.reports import CHECK_FORMATS

ODD = "a b%,:<&|é`*[x]\x1b[31m\n::error"
REASON = "50% <b>,: & | `é` \x1b[2J\n::warning::x"


@pytest.fixture
def mixed(box):
    """Findings with and without lines, two at one place, and a file with an odd name."""
    files = LEAK | {f"cl/{ODD}.cpp": '#include "neon/n.h"\n#include "neon/n.h"\n', "t.h": '#include "t.h"\n'}
    return box.write(
        files,
        NO_NEON
        + f"reason = {json.dumps(REASON)}\n"
        + rule("orphans", "lonely", severity="warning")
        + rule("acyclic", "cycles"),
    )


def report(name, *arguments, expect=None):
    return run("check", "--format", name, *arguments, expect=expect).out


def test_text_shows_the_place_the_chain_and_the_reason(box):
    box.write(LEAK, 'include-dirs = ["."]\n' + NO_NEON + 'reason = "CL builds alone."\n')
    assert report("text") == (
        "common/util.h:3:1: error: cl/ must not include neon/ (reached from cl/a.cpp and 2 more) [no-neon]\n"
        '    3 | #include "neon/n.h"\n'
        "      = when defined(NEON)\n"
        "  3 files reach this include, for example:\n"
        "    cl/a.cpp:1\n"
        "    → common/util.h:3\n"
        "    → neon/n.h\n"
        "  CL builds alone.\n"
        "\n"
        "1 error in 5 files (incguard.toml).\n"
    )


def test_text_folds_long_lists_and_concise_does_not(box):
    box.write({f"cl/f{n}.c": '#include "neon/n.h"\n' for n in range(14)} | {"neon/n.h": ""}, NO_NEON)
    assert report("text").count(": error: ") == 10 and "and 4 more of no-neon" in report("text")
    assert report("concise").count(": error: ") == 14


def test_with_no_sources_a_report_points_at_the_map(box):
    box.write(
        {"m.map": (EXAMPLE / "maps/gpu__scale_8cpp__incl.map").read_text()},
        rule("forbidden", from_="*.cpp", to="cpu_*"),
    )
    line = int(re.match(r"m\.map:(\d+):1: error: helpers\.hpp: ", report("text", "m.map"))[1])
    assert "cpu__sum" in box.read("m.map").splitlines()[line - 1]
    assert json.loads(report("gitlab", "m.map"))[0]["location"] == {"path": "m.map", "lines": {"begin": line}}


def test_sarif_is_valid_and_has_the_chain(mixed):
    schema = json.loads(shared("sarif-schema-2.1.0.json").read_text())
    for arguments in ([], [EXAMPLE / "maps", "--config", EXAMPLE / "incguard.toml", "--source-root", "."]):
        jsonschema.validate(json.loads(report("sarif", *arguments)), schema)
    results = json.loads(report("sarif"))["runs"][0]["results"]

    def where(location):
        return unquote(location["physicalLocation"]["artifactLocation"]["uri"]), location["physicalLocation"]["region"][
            "startLine"
        ]

    assert [where(result["locations"][0]) for result in results] == [(path, line or 1) for path, line in check().places]
    flow = results[2]["codeFlows"][0]["threadFlows"][0]["locations"]
    assert [where(step["location"]) for step in flow] == [("cl/a.cpp", 1), ("common/util.h", 3)]


def test_gitlab_has_the_documented_fields(mixed):
    items = json.loads(report("gitlab"))
    assert [(item["location"]["path"], item["location"]["lines"]["begin"]) for item in items] == [
        (path, line or 1) for path, line in check().places
    ]
    assert {item["severity"] for item in items} == {"major", "minor"}
    assert all(item["description"].startswith(item["check_name"]) and item["fingerprint"] for item in items)


def test_fingerprints_are_unique_and_survive_moved_lines(mixed):
    def fingerprints():
        sarif = [
            result["partialFingerprints"]["incguard/v1"] for result in json.loads(report("sarif"))["runs"][0]["results"]
        ]
        assert sarif == [item["fingerprint"] for item in json.loads(report("gitlab"))]
        return sarif

    before = fingerprints()
    mixed.write({name: "\n\n" + mixed.read(name) for name in ("common/util.h", f"cl/{ODD}.cpp", "t.h")})
    assert fingerprints() == before and len(set(before)) == 5


def test_junit_loads_and_fails_when_the_run_does(mixed):
    suites = JUnitXml.fromstring(report("junit").encode())
    assert (suites.tests, suites.failures) == (5, 4)
    assert "<&|é`" in next(iter(next(iter(suites)))).name
    assert JUnitXml.fromstring(report("junit", "--strict").encode()).failures == 5
    mixed.write(config=rule("acyclic", files="gone/"))
    assert JUnitXml.fromstring(report("junit", expect=2).encode()).errors == 1


def test_github_has_one_command_for_each_finding_and_no_other(mixed):
    commands = [line for line in report("github").splitlines() if line.lstrip().startswith("::")]
    parsed = [
        re.fullmatch(r"::(error|warning) file=([^,:]*),line=(\d+),title=([^,:]*)::.*", line).groups()
        for line in commands
    ]
    places = [(unquote(path).replace("\\x1b", "\x1b"), int(line)) for _, path, line, _ in parsed]
    assert sorted(places) == sorted((path, line or 1) for path, line in check().places)
    assert [severity for severity, *_ in parsed] == ["error"] * 4 + ["warning"]


def test_markdown_keeps_text_as_text(mixed):
    text = report("markdown")
    outside_code = re.sub(r"``.*?``|`[^`]*`", "", text)
    assert "<b>" not in outside_code and "|" not in outside_code and "[x]" not in outside_code
    assert "50% <b>,: & | `é`" in unescape(text)


@pytest.mark.parametrize("name", CHECK_FORMATS)
def test_no_format_passes_control_characters_through_and_each_is_repeatable(mixed, name):
    text = report(name)
    assert "\x1b" not in text and "\n::error.cpp" not in text
    assert report(name) == report(name, "--no-cache") == text


def test_json_keeps_names_exactly(mixed):
    assert (check().findings[0]["path"], check().findings[0]["reason"]) == (f"cl/{ODD}.cpp", REASON)


def test_one_run_writes_several_formats(mixed):
    result = run("check", "--report", "sarif=out/a.sarif", "--report", "junit=out/a.xml")
    assert (result.code, result.out, mixed.read("out/a.sarif"), mixed.read("out/a.xml")) == (
        1,
        *map(report, ("text", "sarif", "junit")),
    )


def test_ci_formats_give_paths_from_the_top_of_the_repository(box, monkeypatch):
    box.write({f"lib/{name}": text for name, text in (LEAK | {"incguard.toml": NO_NEON}).items()}).commit()
    monkeypatch.chdir("lib/cl")
    assert json.loads(report("gitlab"))[0]["location"]["path"] == "lib/common/util.h"


def test_real_dot_draws_odd_names_and_marks_the_violation(mixed):
    mixed.write({'q"\\N.h': ""})
    drawn = subprocess.run(
        [need("dot"), "-Tjson"], input=run("graph", "--format", "dot").out, capture_output=True, text=True, check=True
    )
    picture = json.loads(drawn.stdout)
    labels = ["".join(part.get("text", "") for part in node["_ldraw_"]) for node in picture["objects"]]
    assert {'q"\\N.h', "cl/a b%,:<&|é`*[x]\\x1b[31m\\n::error.cpp"} < set(labels)
    red = {(labels[edge["tail"]][:7], labels[edge["head"]]) for edge in picture["edges"] if "color" in edge}
    assert red == {("common/", "neon/n.h"), ("cl/a b%", "neon/n.h"), ("t.h", "t.h")}


@pytest.mark.parametrize(
    ("options", "labels"),
    [
        (["--focus", "b.h", "--depth", "1"], ["cl/b.cpp", "cl/b.h", "common/util.h"]),
        (["--focus", "b.h", "--externals"], ["<vector>", "cl/b.cpp", "cl/b.h", "common/util.h", "neon/n.h"]),
        (["--collapse", "folders"], ["cl/", "common/", "neon/"]),
        (["--collapse", "groups"], ["(other files)", "gpu"]),
    ],
)
def test_a_diagram_can_be_focused_and_collapsed(box, options, labels):
    box.write(LEAK, NO_NEON + '[groups]\ngpu = "cl/"\n')
    assert re.findall(r'n\d+ \[label="([^"\d]+)"', run("graph", "--format", "dot", *options).out) == labels
