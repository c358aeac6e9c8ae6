import pytest
from report_support import report
from support import LEAK, NO_NEON, check, rule

DEEP = {
    "x.c": '#include "top.h"\n',
    "y.c": '#include "top.h"\n',
    "top.h": '\n#include "mid.h"\n',
    "mid.h": '#include "low.h"\n',
    "low.h": '#include "base.h"\n',
    "base.h": "",
}
DEPTH = rule("max-depth", "deep", limit=2, severity="warning")


def test_one_cause_is_one_block(box):
    box.write(DEEP, DEPTH)
    assert report("text") == (
        "top.h:2:1: warning: includes nest 3 deep (limit 2), which puts 2 files above it over the limit too [deep]\n"
        "    top.h:2\n"
        "    → mid.h:1\n"
        "    → low.h:1\n"
        "    → base.h\n"
        "  3 files are over. The worst is x.c, at 4.\n"
        "  Removing the include of mid.h from top.h:2 helps most: it brings 3 files within the limit.\n"
        "\n"
        "3 warnings in 6 files (incguard.toml).\n"
    )


@pytest.mark.parametrize(
    ("name", "mark", "count"),
    [
        ("markdown", "\n- ", 1),
        ("github", "::warning ", 1),
        ("html", "helps most", 1),
        ("concise", ": warning: ", 3),
        ("sarif", '"ruleId"', 3),
        ("gitlab", '"fingerprint"', 3),
        ("junit", "<testcase", 3),
    ],
)
def test_people_get_a_block_and_tools_a_finding_for_each_file(box, name, mark, count):
    box.write(DEEP, DEPTH)
    assert report(name).count(mark) == count


def test_json_has_the_cause_and_nothing_of_the_block(box):
    box.write(DEEP | LEAK, DEPTH + NO_NEON)
    findings = check().findings
    assert [finding["cause"] for finding in findings] == ["cl/b.cpp", "top.h", "top.h", "top.h", None]
    assert list(findings[0])[-5:] == ["reason", "site", "cause", "fixable", "not-fixed"]


@pytest.mark.parametrize("name", ["text", "concise", "markdown", "github", "html"])
def test_errors_come_before_warnings(box, name):
    box.write(DEEP | LEAK, DEPTH + NO_NEON)
    text = report(name)
    assert text.index("must not include") < text.index("includes nest")
