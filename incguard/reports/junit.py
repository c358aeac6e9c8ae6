"""JUnit XML: a suite for each rule, and a case for each finding. A case fails if it makes the run fail."""

from __future__ import annotations

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from incguard.reports.scene import Scene, printable
from incguard.reports.wording import chain_places, one_line
from incguard.verdict.result import ERROR, Finding, Result


def render(result: Result, scene: Scene) -> str:
    by_rule: dict[str, list[Finding]] = {rule.id: [] for rule in result.rules}
    for finding in result.findings:
        by_rule.setdefault(finding.rule, []).append(finding)
    suites = Element("testsuites", name="incguard")
    for rule, findings in by_rule.items():
        suite = SubElement(suites, "testsuite", name=printable(rule))
        if not findings and not result.failures:
            SubElement(suite, "testcase", classname=printable(rule), name="holds")
        for finding in findings:
            _add_case(suite, finding, scene, fails=result.strict or finding.severity == ERROR)
    if result.failures:
        suite = SubElement(suites, "testsuite", name="incguard")
        for failure in map(printable, result.failures):
            SubElement(SubElement(suite, "testcase", classname="incguard", name=failure), "error", message=failure)
    for element in (*suites, suites):
        for attribute, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error")):
            element.set(attribute, str(len(element.findall(f".//{tag}"))))
    indent(suites)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + str(tostring(suites, encoding="us-ascii"), "ascii") + "\n"


def _add_case(suite: Element, finding: Finding, scene: Scene, fails: bool) -> None:
    place = scene.place(finding, in_repository=True)
    message = printable(one_line(finding, place))
    name = f"{place}: {printable(finding.target or finding.message)}"
    case = SubElement(suite, "testcase", classname=printable(finding.rule), name=name, file=printable(place.path))
    if place.line:
        case.set("line", str(place.line))
    body = SubElement(case, "failure", message=message, type=finding.type) if fails else SubElement(case, "system-out")
    details = [f"{finding.severity}: {message}", *(f"  {where}" for where, _ in chain_places(finding.chain))]
    body.text = "\n".join([*details, printable(finding.reason or "")]).rstrip()
