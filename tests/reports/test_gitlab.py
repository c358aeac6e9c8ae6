from report_support import json_report, places_with_lines, write_mixed_findings
from support import LEAK, NO_NEON, Sandbox


def place_of(issue):
    return issue["location"]["path"], issue["location"]["lines"]["begin"]


def test_each_finding_is_an_issue_at_its_place(box):
    write_mixed_findings(box)
    issues = json_report("gitlab")
    assert list(map(place_of, issues)) == places_with_lines()
    assert {issue["severity"] for issue in issues} == {"major", "minor"}


def test_the_description_starts_with_the_rule(box):
    write_mixed_findings(box)
    for issue in json_report("gitlab"):
        assert issue["description"].startswith(issue["check_name"])


def test_paths_start_at_the_top_of_the_repository(box, monkeypatch):
    Sandbox(box.root / "lib").write(LEAK, NO_NEON)
    box.commit()
    monkeypatch.chdir("lib/cl")
    [issue] = json_report("gitlab")
    assert issue["location"]["path"] == "lib/common/util.h"
