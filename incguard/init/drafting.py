"""The text of a first config. Each rule is tried on the graph, and left in a comment unless it holds."""

from typing import NamedTuple

from incguard.checks import rule_type
from incguard.checks.common.contract import DoubtLevel
from incguard.engine.rule_result import RuleResult
from incguard.engine.runner import run_rules
from incguard.engine.violations import distinct
from incguard.errors import plural
from incguard.fs.memory import MemorySnapshot
from incguard.init.declared import rule_text
from incguard.init.product import find_product
from incguard.init.proposals import Proposal, propose_groups, propose_rules
from incguard.init.survey import Survey
from incguard.policy.config import Config
from incguard.policy.document import Document
from incguard.policy.selection import Matcher
from incguard.policy.writing import inline_toml, literal_pattern, toml_row, toml_value

_MAX_SHOWN_ROOTS = 20
_MAX_SHOWN_INPUTS = 3


class Draft(NamedTuple):
    text: str
    holding: int  # how many rules apply
    suggested: int  # how many are in comments


class _Tried(NamedTuple):
    comment: str
    rule: str
    findings: int | None  # None if it cannot be applied yet
    advice: str = ""


def draft_config(survey: Survey) -> Draft:
    product = find_product(survey.view, survey.paths)
    proposals = list(propose_rules(survey, product))
    settings = _settings(survey) + _groups_text(propose_groups(product, proposals))
    tried = [_Tried(each.comment, rule_text(each.type), each.findings, each.advice) for each in survey.declared]
    for proposal in proposals:
        rule = _rule_text(proposal)
        findings = _count_findings(survey, f"{settings}\n{rule}", proposal.id)
        if findings is not None:
            tried.append(_Tried(proposal.comment, rule, findings))
    holding = sum(each.findings == 0 for each in tried)
    return Draft("\n\n".join([settings, *map(_block, tried)]) + "\n", holding, len(tried) - holding)


def _block(tried: _Tried) -> str:
    lines = [f"# {tried.comment}", tried.rule]
    if tried.findings:
        count = plural(tried.findings, "finding")
        lines.insert(1, f"# {count} today. Uncomment it, then fix them or run `incguard baseline`.")
    if tried.findings != 0:
        lines[-1] = _commented(tried.rule)
    if tried.advice:
        lines.append(_commented(tried.advice))
    return "\n".join(lines)


def _rule_text(proposal: Proposal) -> str:
    lines = ["[[rule]]", f"id = {toml_value(proposal.id)}"]
    lines += [f"{key} = {toml_value(value)}" for key, value in proposal.keys.items()]
    if proposal.table:
        lines += ["", proposal.table]
    return "\n".join(lines)


def _groups_text(groups: dict[str, list[str]]) -> str:
    if not groups:
        return ""
    return "\n".join(["\n\n[groups]", *(toml_row(name, patterns) for name, patterns in groups.items())])


def _exclusions(vendored: dict[str, str]) -> str:
    plain = []
    explained = []
    for folder, reason in vendored.items():
        if reason:
            explained.append(f"{inline_toml(literal_pattern(folder))},  # {reason}")
        else:
            plain.append(literal_pattern(folder))
    return toml_row("exclude", plain, explained)


def _commented(text: str) -> str:
    return "\n".join(f"# {line}" for line in text.split("\n"))


def _count_findings(survey: Survey, text: str, rule_id: str) -> int | None:
    """In the newest release. None if the rule cannot be decided on this input."""
    document = Document(text, "incguard.toml", "incguard.toml")
    config = Config(document, lambda name: rule_type(name).options, MemorySnapshot({}))
    rules = [rule for rule in config.rules if rule.id == rule_id]
    # An older release may break the rule, but one that cannot decide it would stop every check.
    for release in survey.releases:
        [result] = run_rules(rules, Matcher(release.graph))
        if not _is_decided(result):
            return None
    return len(distinct(result.violations))


def _is_decided(result: RuleResult) -> bool:
    for doubt in result.doubts.values():
        # Maps never show all direct includes, so a rule about those would warn on every run.
        always_warns = doubt.cause == "unshown" and doubt.level == DoubtLevel.WARNING
        if always_warns or doubt.level == DoubtLevel.FATAL:
            return False
        if doubt.level == DoubtLevel.FATAL_IF_CLEAN and not result.violations:
            return False
    return True


def _settings(survey: Survey) -> str:
    lines = [
        "# Rules for this project's includes. `incguard rules` explains each type.",
        'extends = ["recommended"]  # warns of include cycles',
    ]
    if survey.releases[-1].folder is not None:
        lines += [
            "",
            "# There are no sources here, so all of Doxygen's output is read, and each release is judged alone.",
            '# A new release needs no change to this file. To leave some out, add a pattern such as "!1.*/".',
            'inputs = ["."]',
        ]
    if survey.vendored:
        lines += [
            "",
            "# Other people's code is not read. Includes that lead there still count.",
            _exclusions(survey.vendored),
        ]
    if survey.other_inputs:
        lines += ["", "# The sources are read with every #if branch. To check one build or the docs instead:"]
        for path in survey.other_inputs[:_MAX_SHOWN_INPUTS]:
            lines.append(f"# inputs = {inline_toml([path])}")
    if survey.roots and len(survey.roots) <= _MAX_SHOWN_ROOTS:
        lines += [
            "",
            "# The search path is inferred from how includes are spelled. To pin it:",
            _commented(toml_row("include-dirs", survey.roots)),
        ]
    return "\n".join(lines)
