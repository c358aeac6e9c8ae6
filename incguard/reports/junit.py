"""JUnit XML: a suite for each rule and release, and a case for each finding, which fails if the run does for it."""

from collections.abc import Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from incguard.engine.result import ERROR, Finding, Result
from incguard.reports.context import ReportContext, on_one_line, printable, xml_without_commands
from incguard.reports.wording import chain_places, one_line, release_name, releases_of

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>'


class _Suite(NamedTuple):
    site: str | None
    rule: str

    @property
    def name(self) -> str:
        if self.site is None:
            return printable(self.rule)
        return printable(f"{self.rule} in {release_name(self.site)}")


def render(result: Result, context: ReportContext) -> str:
    root = Element("testsuites", name="incguard")
    incomplete_sites = {release.site for release in releases_of(result) if release.failures}
    for suite, findings in _findings_by_suite(result).items():
        element = SubElement(root, "testsuite", name=suite.name)
        if not findings and suite.site not in incomplete_sites:
            SubElement(element, "testcase", classname=suite.name, name="holds")
        for finding in findings:
            fails = result.strict or finding.severity == ERROR
            element.append(_test_case(suite, finding, context, fails))
    if result.failures:
        root.append(_suite_of_failures(result.failures))
    for element in (*root, root):
        _set_counts(element)
    indent(root)
    # ASCII with character references survives any console.
    body = tostring(root, encoding="us-ascii").decode("ascii")
    return xml_without_commands(f"{_DECLARATION}\n{body}\n")


def _findings_by_suite(result: Result) -> dict[_Suite, list[Finding]]:
    suites: dict[_Suite, list[Finding]] = {}
    for release in releases_of(result):
        for rule in result.rules:
            suites[_Suite(release.site, rule.id)] = []
    for finding in result.findings:
        suites.setdefault(_Suite(finding.site, finding.rule), []).append(finding)
    return suites


def _test_case(suite: _Suite, finding: Finding, context: ReportContext, fails: bool) -> Element:
    place = context.place(finding, in_repository=True)
    name = f"{place}: {printable(finding.target or finding.message)}"
    case = Element("testcase", classname=suite.name, name=name, file=printable(place.path))
    if place.line:
        case.set("line", str(place.line))
    message = printable(one_line(finding, place))
    if fails:
        body = SubElement(case, "failure", message=message, type=finding.type)
    else:
        body = SubElement(case, "system-out")
    body.text = _details(finding, message)
    return case


def _details(finding: Finding, message: str) -> str:
    lines = [f"{finding.severity}: {message}"]
    lines += [f"  {place}" for place in chain_places(finding.chain)]
    if finding.reason:
        lines.append(printable(finding.reason))
    return "\n".join(lines).rstrip()


def _suite_of_failures(failures: Sequence[str]) -> Element:
    suite = Element("testsuite", name="incguard")
    for failure in map(printable, map(on_one_line, failures)):
        case = SubElement(suite, "testcase", classname="incguard", name=failure)
        SubElement(case, "error", message=failure)
    return suite


def _set_counts(element: Element) -> None:
    for attribute, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error")):
        count = len(element.findall(f".//{tag}"))
        element.set(attribute, str(count))
