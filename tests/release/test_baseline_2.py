"""Baselines of format 2, as users have stored them. Never regenerate baseline-2/.

Each sample is a config, its baseline, and in files.json the project that they were made for.
"""

import json
from pathlib import Path

import pytest
from support import check, run

STORED = Path(__file__).with_name("baseline-2")
BASELINE = "incguard-baseline.json"


def unpack(box, sample):
    box.write({name: (STORED / sample / name).read_bytes() for name in ("incguard.toml", BASELINE)})
    box.write(json.loads((STORED / sample / "files.json").read_text()))


@pytest.mark.parametrize(("sample", "count"), [("sources", 10), ("releases", 2)])
def test_it_covers_all_that_it_recorded(box, sample, count):
    unpack(box, sample)
    assert len(check("--no-baseline").places) == count
    result = check("--strict", expect=0)
    assert result.json["summary"]["baselined"] == count


@pytest.mark.parametrize("sample", ["sources", "releases"])
def test_opening_and_writing_it_loses_nothing(box, sample):
    unpack(box, sample)
    assert run("baseline", "--prune", "--output", "-").json == run("baseline", "--output", "-").json


# A file, the include that is added to it, and the rules that then fail.
WORSE = {
    "a new source on a long route": ("cl/new.cpp", "cl/base.h", {"apart"}),
    "a new source on a short route": ("cl/k00.cpp", "common/small.h", {"apart"}),
    "a third repeat": ("cl/list.tbl", "neon/n.h", {"apart"}),
    "more debt": ("db/d.h", "app/types.h", {"folders", "parts"}),
    "a higher value": ("deep/3.h", "app/types.h", {"depth"}),
    "an include in the intended direction": ("app/types.h", "db/d.h", set()),
}


@pytest.mark.parametrize(("path", "target", "rules"), WORSE.values(), ids=WORSE)
def test_it_still_ratchets(box, path, target, rules):
    unpack(box, "sources")
    with (box.root / path).open("a") as file:
        file.write(f'#include "{target}"\n')
    assert {finding["rule"] for finding in check().rule_findings} == rules


def test_each_release_keeps_its_own_entries(box):
    unpack(box, "releases")
    box.write({"2.0/a_8cpp__incl.dot": box.read("1.0/a_8cpp__incl.dot")})
    report = check(expect=1).json
    sites = report["summary"]["sites"]
    assert [(site["site"], site["errors"], site["baselined"]) for site in sites] == [
        ("1.0", 0, 1),
        ("2.0", 1, 0),
        ("3.0", 0, 1),
    ]
    assert {"files", "warnings", "failures"} <= set(sites[0])
