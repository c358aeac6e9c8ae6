"""JUnit XML: a suite for each rule and release, and a case for each finding, which fails if the run does for it."""

from __future__ import annotations

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from incguard.engine.result import ERROR, Finding, Result
from incguard.reports.context import ReportContext, printable
from incguard.reports.wording import chain_places, one_line, release_name, releases_of


def render(result: Result, context: ReportContext) -> str:
    suites = Element("testsuites", name="incguard")
    for (site, rule), findings in _suites(result).items():
        name = printable(_suite_name(site, rule))
        suite = SubElement(suites, "testsuite", name=name)
        if not findings and _is_complete(result, site):
            SubElement(suite, "testcase", classname=name, name="holds")
        for finding in findings:
            _add_case(suite, finding, context, fails=result.strict or finding.severity == ERROR)
    if result.failures:
        suite = SubElement(suites, "testsuite", name="incguard")
        for failure in map(printable, result.failures):
            SubElement(SubElement(suite, "testcase", classname="incguard", name=failure), "error", message=failure)
    for element in (*suites, suites):
        for attribute, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error")):
            element.set(attribute, str(len(element.findall(f".//{tag}"))))
    indent(suites)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + str(tostring(suites, encoding="us-ascii"), "ascii") + "\n"


def _suites(result: Result) -> dict[tuple[str | None, str], list[Finding]]:
    suites: dict[tuple[str | None, str], list[Finding]] = {}
    for release in releases_of(result):
        for rule in result.rules:
            suites[release.site, rule.id] = []
    for finding in result.findings:
        suites.setdefault((finding.site, finding.rule), []).append(finding)
    return suites


def _suite_name(site: str | None, rule: str) -> str:
    if site is None:
        return rule
    return f"{rule} in {release_name(site)}"


def _is_complete(result: Result, site: str | None) -> bool:
    return not any(release.failures for release in releases_of(result) if release.site == site)


def _add_case(suite: Element, finding: Finding, context: ReportContext, fails: bool) -> None:
    place = context.place(finding, in_repository=True)
    message = printable(one_line(finding, place))
    name = f"{place}: {printable(finding.target or finding.message)}"
    classname = printable(_suite_name(finding.site, finding.rule))
    case = SubElement(suite, "testcase", classname=classname, name=name, file=printable(place.path))
    if place.line:
        case.set("line", str(place.line))
    body = SubElement(case, "failure", message=message, type=finding.type) if fails else SubElement(case, "system-out")
    details = [f"{finding.severity}: {message}", *(f"  {where}" for where, _ in chain_places(finding.chain))]
    body.text = "\n".join([*details, printable(finding.reason or "")]).rstrip()
