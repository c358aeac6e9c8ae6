"""What holds for every format of `incguard check`."""

import pytest
from report_support import report, write_mixed_findings
from support import run

from incguard.reports import CHECK_FORMATS


@pytest.fixture(autouse=True)
def mixed_findings(box):
    write_mixed_findings(box)


@pytest.mark.parametrize("name", CHECK_FORMATS)
def test_no_format_passes_control_characters_through(name):
    text = report(name)
    assert "\x1b" not in text
    assert "\n::error.cpp" not in text


@pytest.mark.parametrize("name", CHECK_FORMATS)
def test_each_format_is_the_same_with_and_without_the_cache(name):
    first = report(name)
    assert report(name) == first
    assert report(name, "--no-cache") == first


def test_one_run_writes_several_formats(box):
    result = run("check", "--report", "sarif=out/a.sarif", "--report", "junit=out/a.xml", expect=1)
    assert result.out == report("text")
    assert box.read("out/a.sarif") == report("sarif")
    assert box.read("out/a.xml") == report("junit")
