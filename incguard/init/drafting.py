"""The text of a first config. Each rule is tried on the graph, and left in a comment unless it holds."""

from collections.abc import Sequence
from typing import NamedTuple

from incguard.checks import rule_type
from incguard.engine.runner import RuleResult, Runner, distinct
from incguard.errors import plural
from incguard.fs.memory import MemorySnapshot
from incguard.graph.unknown import Cause
from incguard.init.components import find_product
from incguard.init.proposals import Layout, Proposal, find_layout, propose_groups, propose_rules
from incguard.init.survey import Survey, rule_text
from incguard.policy.config import Config, open_pack
from incguard.policy.document import Document
from incguard.policy.writing import inline_toml, literal_pattern, toml_pair, toml_row, toml_value
from incguard.readers.doxygen.source_lines import Predefined
from incguard.session.combining import ARM_NN, is_arm_nn

_MAX_SHOWN_ROOTS = 20
_MAX_SHOWN_INPUTS = 3
_SETTING_COMMENTS = {
    "include-dirs": "The search path, as it was given with -I.",
    "endings": "These files have includes too.",
    "ignore-case": "Some includes are found only as Windows finds them, whatever their letter case.",
}
_DOXYFILE_SETTINGS = """\
Maps show one configuration, and may be cut short. For complete ones, set this in the Doxyfile:
  EXTRACT_ALL = YES
  HAVE_DOT = YES
  DOT_GRAPH_MAX_NODES = 10000
  MAX_DOT_GRAPH_DEPTH = 0
  FULL_PATH_NAMES = YES
  STRIP_FROM_PATH = <the top folder of the sources>
  INCLUDE_PATH = <the build's search path>
  INCLUDED_BY_GRAPH = YES
  PREDEFINED = {macros}
Keep the *__dep__incl.map files too: they give the folders of the headers that include nothing."""


class Pack(NamedTuple):
    name: str
    findings: int  # in the newest release


class Draft(NamedTuple):
    text: str
    holding: int  # how many rules and packs apply
    suggested: int  # how many are in comments
    pack: Pack | None  # one that is made for this project
    declared_off: Sequence[str]  # the rules that read the build's files, and are in comments


class _Tried(NamedTuple):
    comment: str
    rule: str
    findings: int | None  # None if it cannot be applied yet
    advice: str = ""


def draft_config(survey: Survey) -> Draft:
    product = find_product(survey.view, survey.paths)
    layout = find_layout(survey, product)
    proposals = list(propose_rules(survey, product, layout))
    settings = (
        _settings(survey) + _settled_text(layout) + _groups_text(layout, propose_groups(product, layout, proposals))
    )
    tried = [_Tried(each.comment, rule_text(each.type), each.findings, each.advice) for each in survey.declared]
    for proposal in proposals:
        rule = _rule_text(proposal)
        findings = _count_findings(survey, f"{_extends_text(None)}{settings}\n{rule}", [proposal.id])
        if findings is not None:
            tried.append(_Tried(proposal.comment, rule, findings))
    body = "\n\n".join([settings, *map(_block, tried)]) + "\n"
    pack = _tried_pack(survey, body)
    counts = [each.findings for each in tried] + ([pack.findings] if pack else [])
    declared_off = [each.type for each in survey.declared if each.findings != 0]
    return Draft(_extends_text(pack) + body, counts.count(0), len(counts) - counts.count(0), pack, declared_off)


def _tried_pack(survey: Survey, body: str) -> Pack | None:
    """With the rest of the config, which may override its rules. The other packs' rules are proposed as rules."""
    if not is_arm_nn(survey.view.graph):
        return None
    rule_ids = [rule["id"] for rule in open_pack(ARM_NN).data["rule"]]
    findings = _count_findings(survey, _extends_text(Pack(ARM_NN, 0)) + body, rule_ids)
    if findings is None:
        return None
    return Pack(ARM_NN, findings)


def _extends_text(pack: Pack | None) -> str:
    title = "# Rules for this project's includes. `incguard rules` explains each type."
    if pack is None:
        return f'{title}\nextends = ["recommended"]  # warns of include cycles'
    entry = f'"{pack.name}",  # made for this project. `incguard rules {pack.name}` prints it.'
    if pack.findings:
        entry = f'# "{pack.name}",  # made for this project. {_to_do(pack.findings)}'
    return "\n".join([title, "extends = [", '    "recommended",  # warns of include cycles', f"    {entry}", "]"])


def _to_do(findings: int) -> str:
    return f"{plural(findings, 'finding')} today. Uncomment it, then fix them or run `incguard baseline`."


def _block(tried: _Tried) -> str:
    lines = [f"# {tried.comment}", tried.rule]
    if tried.findings:
        lines.insert(1, f"# {_to_do(tried.findings)}")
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


def _groups_text(layout: Layout, groups: dict[str, list[str]]) -> str:
    if not groups:
        return ""
    lines = ["", "", "[groups]"]
    if layout.groups:
        lines.append("# A header that includes nothing has no map to give its folder, so it goes by its name.")
        lines.append('# "!*/" leaves out the files whose folder is known, and the last pattern takes those by folder.')
    return "\n".join([*lines, *(toml_row(name, patterns) for name, patterns in groups.items())])


def _settled_text(layout: Layout) -> str:
    if not layout.settled:
        return ""
    lines = [
        "",
        "",
        "# The headers with no folder in the maps that each part may include. Any other stops the check, until you",
        "# have looked where it is and added it here.",
    ]
    return "\n".join([*lines, "settled = [", *(toml_pair(*row) for row in layout.settled), "]"])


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


def _count_findings(survey: Survey, text: str, rule_ids: Sequence[str]) -> int | None:
    """In the newest release. None if the rule cannot be decided on this input."""
    document = Document(text, "incguard.toml", "incguard.toml")
    config = Config(document, lambda name: rule_type(name).options, MemorySnapshot({}))
    rules = [rule for rule in config.rules if rule.id in rule_ids]
    # An older release may break the rule, but one that cannot decide it would stop every check.
    for release in survey.releases:
        results = Runner(release.graph, config.settled).run(rules)
        if not all(map(_is_decided, results)):
            return None
    return sum(len(distinct(result.violations)) for result in results)


def _is_decided(result: RuleResult) -> bool:
    # Maps never show all direct includes, so a rule about those would warn on every run.
    always_warns = any(doubt.cause == Cause.NO_DIRECT for doubt in result.doubts)
    return not (result.refusal or always_warns or any(map(result.is_left_undecided_by, result.doubts)))


def _settings(survey: Survey) -> str:
    """Each paragraph starts with an empty line."""
    lines = [""]
    if survey.releases[-1].folder is not None:
        lines += [
            "",
            "# There are no sources here, so all of Doxygen's output is read, and each release is judged alone.",
            '# A new release needs no change to this file. To leave some out, add a pattern such as "!1.*/".',
            'inputs = ["."]',
        ]
    for key, value in survey.settings.items():
        lines += ["", f"# {_SETTING_COMMENTS[key]}", f"{key} = {inline_toml(value)}"]
    if survey.vendored:
        lines += [
            "",
            "# Other people's code and build output are not read. Includes that lead there still count.",
            _exclusions(survey.vendored),
        ]
    if survey.other_inputs:
        lines += ["", "# The sources are read with every #if branch. To check one build or the docs instead:"]
        for path in survey.other_inputs[:_MAX_SHOWN_INPUTS]:
            lines.append(f"# inputs = {inline_toml([path])}")
    if survey.macros_for_maps is not None:
        lines += ["", _commented(_doxyfile_advice(survey.macros_for_maps))]
    if survey.roots and "include-dirs" not in survey.settings and len(survey.roots) <= _MAX_SHOWN_ROOTS:
        lines += [
            "",
            "# The search path is inferred from how includes are spelled. To pin it:",
            _commented(toml_row("include-dirs", survey.roots)),
        ]
    return "\n".join(lines)


def _doxyfile_advice(macros: Predefined) -> str:
    listed = " ".join(macros.revealing) or "<the macros whose #if branches are to be checked>"
    return f"{_DOXYFILE_SETTINGS.format(macros=listed)}\n{macros.caveat}".rstrip()
