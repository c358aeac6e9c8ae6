import pytest
from junitparser import JUnitXml
from report_support import report, write_mixed_findings
from support import ODD_NAME, rule


@pytest.fixture(autouse=True)
def mixed_findings(box):
    write_mixed_findings(box)


def load_suites(*arguments, expect=1):
    text = report("junit", *arguments, expect=expect)
    return JUnitXml.fromstring(text.encode())


def test_an_error_fails_and_a_warning_does_not():
    suites = load_suites()
    assert suites.tests == 5
    assert suites.failures == 4


def test_with_strict_a_warning_fails_too():
    assert load_suites("--strict").failures == 5


@ODD_NAME
def test_an_odd_name_is_kept():
    first_suite = next(iter(load_suites()))
    first_case = next(iter(first_suite))
    assert "<&|é`" in first_case.name


def test_a_check_that_could_not_be_made_is_an_error(box):
    box.write(config=rule("acyclic", files="gone/"))
    assert load_suites(expect=2).errors == 1
