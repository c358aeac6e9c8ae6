import json
import re

import jsonschema
import pytest
from junitparser import JUnitXml
from release_support import CLEAN, DEEP, LEAKING, release, together, unreadable, with_config_warning
from support import shared

from incguard.reports import CHECK_FORMATS, render
from incguard.reports.context import ReportContext
from incguard.reports.wording import fingerprints, summary

PROBLEM_MATCHER = r"^(.+?):(\d+):(\d+): (?P<severity>error|warning): (?P<message>.*) \[(.+)\]$"


@pytest.fixture
def three(box):
    return together(release("1.0", LEAKING + DEEP), release("2.0", CLEAN + DEEP), release("latest", LEAKING + DEEP))


def leaks(count):
    return [(f"cl/f{index}.c", "neon/n.h") for index in range(count)]


def report(name, result):
    return render(name, result, ReportContext())


def problems(text):
    """Each finding's severity and release."""
    found = []
    for problem in re.finditer(PROBLEM_MATCHER, text, re.MULTILINE):
        in_release = re.match(r"in (?P<release>\S+/): ", problem["message"])
        found.append((problem["severity"], in_release["release"]))
    return found


def test_text_has_every_error_first_and_a_shared_warning_once(three):
    text = report("text", three)
    assert problems(text) == [("error", "latest/"), ("error", "1.0/"), ("warning", "latest/")]
    assert "  Also in 2.0/ (3 files), 1.0/ (3 files).\n" in text


def test_concise_has_every_finding_of_every_release(three):
    found = problems(report("concise", three))
    assert found[:2] == [("error", "1.0/"), ("error", "latest/")]
    assert len(found) == 11


def test_the_cap_of_ten_is_for_each_release(box):
    text = report("text", together(release("1.0", LEAKING), release("2.0", leaks(12))))
    assert problems(text) == [("error", "2.0/")] * 10 + [("error", "1.0/")]
    assert "... and 2 more of no-neon (2 in 2.0/)." in text


def test_the_summary_names_each_release(three):
    assert summary(three) == (
        "2 errors and 9 warnings in 30 files of 3 releases (incguard.toml). "
        "latest/, 1.0/: 1 error and 3 warnings in each; 2.0/: 3 warnings."
    )


def test_the_summary_of_thirty_releases_is_short(box):
    releases = [release(f"{number}.0", leaks(number)) for number in range(1, 31)]
    text = summary(together(*releases))
    assert len(text) < 250
    assert text.endswith("and 24 more releases.")


def test_a_lone_release_is_named(box):
    assert summary(together(release("latest", CLEAN))) == "No findings in 4 files of latest/ (incguard.toml)."


def test_json_counts_each_release(three):
    four = together(unreadable("0.9"), *three.releases)
    data = json.loads(report("json", with_config_warning(four)))
    assert {finding["site"] for finding in data["findings"]} == {"1.0", "2.0", "latest", None}
    assert data["summary"]["files"] == 30
    assert data["summary"]["includes"] == 23
    assert data["summary"]["sites"][:2] == [
        {"site": "0.9", "files": 0, "errors": 0, "warnings": 0, "baselined": 0, "failures": 1},
        {"site": "1.0", "files": 10, "errors": 1, "warnings": 3, "baselined": 0, "failures": 0},
    ]


def test_fingerprints_do_not_depend_on_the_other_releases(three):
    alone = list(fingerprints(three.releases[-1].findings))
    every = list(fingerprints(three.findings))
    assert every[-len(alone) :] == alone
    assert len(set(every)) == 11


def test_sarif_fits_the_schema(three):
    schema = json.loads(shared("sarif-schema-2.1.0.json").read_text())
    jsonschema.validate(json.loads(report("sarif", three)), schema)


def test_sarif_carries_the_release(three):
    results = json.loads(report("sarif", three))["runs"][0]["results"]
    assert [result["properties"]["site"] for result in results] == [finding.site for finding in three.findings]


def test_junit_has_a_suite_for_each_rule_and_release(box):
    result = together(unreadable("0.9"), release("1.0", LEAKING), release("2.0", CLEAN))
    suites = {suite.name: suite for suite in JUnitXml.fromstring(report("junit", result).encode())}
    assert suites["no-neon in 0.9/"].tests == 0
    assert suites["no-neon in 1.0/"].failures == 1
    assert [case.name for case in suites["no-neon in 2.0/"]] == ["holds"]


@pytest.mark.parametrize("name", ["text", "concise", "sarif", "github", "gitlab", "junit", "markdown", "html"])
def test_each_format_names_the_release_of_a_finding(three, name):
    text = report(name, three)
    assert "in 1.0/: cl/ must not include neon/" in text
    assert "in latest/: cl/ must not include neon/" in text


@pytest.mark.parametrize("name", CHECK_FORMATS)
def test_an_odd_release_name_stays_text(box, name):
    odd = "a\x1b[2J\n::error"
    releases = together(unreadable("0.9"), release(odd, DEEP), release(f"{odd}2", DEEP))
    text = report(name, with_config_warning(releases))
    assert "\x1b" not in text
    assert "\n::error/" not in text
