"""Configuration that does nothing: dead patterns, and unused exceptions and suppressions."""

from __future__ import annotations

from collections.abc import Container, Iterator, Mapping, Sequence
from functools import reduce
from typing import Any

from incguard.checks import rule_type
from incguard.checks.contract import ConfigFault, DropSuppression
from incguard.checks.members import captured_values
from incguard.engine.result import UNUSED, WARNING, Finding
from incguard.engine.runner import RuleResult, Waiver
from incguard.errors import did_you_mean, examples
from incguard.fs.paths import relative_path
from incguard.graph.model import Notice, Suppression
from incguard.graph.unknown import Cause
from incguard.graph.view import View
from incguard.policy.config import Config
from incguard.policy.document import Declaration
from incguard.policy.options import listed
from incguard.policy.patterns import Pattern
from incguard.policy.rules import Rule
from incguard.policy.selection import Selection, selections_in
from incguard.policy.selectors import Selector
from incguard.policy.suggestions import nearest_path
from incguard.unknowns.judging import Judge

_HIDES_NOTHING = "hides nothing. Remove it."


class DeadConfiguration:
    def __init__(self, config: Config, judge: Judge, root: str, is_past_release: bool, has_releases: bool) -> None:
        self._has_releases = has_releases
        self._is_past_release = is_past_release
        self._config = config
        self._judge = judge
        self._matcher = judge.matcher
        self._graph = judge.matcher.graph
        self._root = root
        self._noted_rules: set[str] = set()
        self.failures: list[str] = []
        self.findings: list[Finding] = []
        self.notices: list[Notice] = []

    def check_patterns(self, rule: Rule) -> None:
        if rule.allow_empty:
            return
        for name, declared_at in rule.options_declared_at.items():
            if not declared_at.is_in_pack:
                self._check_option(rule, name, declared_at)

    def check_options(self, rule: Rule) -> None:
        """What the rule's type finds in them, and members that join by accident."""
        kind = rule_type(rule.type)
        options = self._matcher.select_in(rule.options)
        for name, option in kind.options.items():
            if option.kind in ("members", "layers") and options[name]:
                self.notices += joining_notices(rule.id, options[name], has_layers=option.kind == "layers")
        if kind.review is None:
            return
        possible = self._judge.possible
        # An excluded file that the rule does not name is other people's code, which leads to none of its files.
        foreign = self._graph.files_with_gap(Cause.EXCLUDED).difference(
            *(each.files for each in selections_in(options))
        )
        incomplete = self._graph.gaps.keys() - foreign
        for fault in kind.review(View(possible.matcher.graph if possible else self._graph), options):
            if not incomplete.isdisjoint(fault.rests_on):
                continue
            if fault.place:
                self.findings.append(Finding(rule.id, UNUSED, WARNING, fault.message, *fault.place, about=fault.key))
            elif not rule.allow_empty:
                self._report_fault(rule, fault)

    def check_exemptions(self, rule: Rule, unused: Container[Waiver]) -> None:
        for exemption in rule.exemptions:
            if exemption in unused:
                message = (
                    f"the exception from '{exemption.includers.label}' to '{exemption.targets.label}' hides "
                    "nothing. Remove it."
                )
                self._warn(
                    rule, exemption.declared_at, message, (exemption.includers.label, exemption.targets.label, None)
                )

    def check_suppressions(self, results: Sequence[RuleResult], unused: Mapping[str, Container[Waiver]]) -> None:
        """`unused` is by the id of each result's rule."""
        known = [rule.id for rule in self._config.rules]
        applied = {result.rule.id: result for result in results}
        for suppression in self._graph.suppressions:
            if not suppression.rules:
                self._warn_of_suppression(suppression, "suppression", "names no rule. Write ignore[rule-id].")
            for rule_id in suppression.rules:
                fault = None
                if rule_id not in known:
                    fault = f"names '{rule_id}', which is not a rule.{did_you_mean(rule_id, known)}"
                elif rule_id in applied:
                    fault = _suppression_fault(suppression, applied[rule_id], suppression in unused[rule_id])
                if fault:
                    self._warn_of_suppression(suppression, rule_id, fault)

    def check_search_path(self, missing_folders: Sequence[str]) -> None:
        """These come first, since they may be why the others are dead."""
        name = self._config.document.name
        for position, folder in enumerate(missing_folders):
            message = f"the include folder '{folder}' does not exist, so includes that need it are not followed."
            self.findings.insert(position, Finding("include-dirs", UNUSED, WARNING, message, name, about=(folder,)))

    def _report_fault(self, rule: Rule, fault: ConfigFault) -> None:
        option, *below = fault.key
        declared_at = reduce(Declaration.child, below, rule.options_declared_at[option])
        completeness = self._graph.completeness
        has_all_files = completeness.whole and not self._graph.absent_parts
        is_current = has_all_files and not self._is_past_release
        if not fault.names_nothing:
            if is_current and not completeness.narrowed and not completeness.failures:
                self._warn(rule, declared_at, fault.message, (*fault.key, fault.value))
        elif has_all_files and self._has_releases:
            # Another release may need it. The warning is shown only if each release gives it.
            self._warn(rule, declared_at, fault.message, (*fault.key, fault.value))
        elif is_current:
            line = declared_at.line_of_pattern(fault.value)
            self.failures.append(f"{declared_at.document.name}:{line}: in the rule '{rule.id}', {fault.message}")
        elif rule.id not in self._noted_rules:
            self._noted_rules.add(rule.id)
            message = f"The rule '{rule.id}' names members that this input lacks, such as '{fault.value or below[-1]}'."
            self.notices.append(Notice("no-match", message))

    def _warn_of_suppression(self, suppression: Suppression, rule_id: str, fault: str) -> None:
        path = self._graph.paths[suppression.file]
        finding = Finding(rule_id, UNUSED, WARNING, f"this suppression {fault}", path, suppression.line)
        finding = finding._replace(about=(fault, suppression.reason))
        if fault == _HIDES_NOTHING:
            finding = finding._replace(repair=DropSuppression(suppression, rule_id))
        self.findings.append(finding)

    def _check_option(self, rule: Rule, name: str, declared_at: Declaration) -> None:
        # By their text, since the members of one option may share a pattern.
        patterns: dict[str, Pattern] = {}
        for selector in _selectors(rule.options[name]):
            if self._selects_something(selector):
                patterns.update({pattern.text: pattern for pattern in self._own_patterns(selector)})
            else:
                self._report_dead_selector(rule, name, selector, declared_at)
        if not self._graph.whole:
            return
        # Such as a build folder, which a fresh clone lacks.
        excluded = listed(self._config.setting("exclude") or [])
        for text, pattern in patterns.items():
            if self._is_dead(pattern) and text not in excluded:
                message = f"the pattern '{text}' matches no file.{self._nearest(pattern)}"
                self._warn(rule, declared_at, message, (name, text))

    def _report_dead_selector(self, rule: Rule, name: str, selector: Selector, declared_at: Declaration) -> None:
        problem = f"the rule '{rule.id}', {name} = '{selector.label}' matches no file"
        if self._is_past_release:
            self.notices.append(Notice("no-match", f"In {problem} of this release."))
        elif not self._graph.whole:
            self.notices.append(Notice("no-match", f"In {problem} in this part of the project."))
        else:
            line = declared_at.line
            if selector.terms:
                line = declared_at.line_of_pattern(selector.terms[0].text)
            self.failures.append(f"{declared_at.document.name}:{line}: in {problem}.{self._remedy(selector)}")

    def _remedy(self, selector: Selector) -> str:
        for pattern in selector.patterns():
            if hint := self._nearest(pattern):
                if self._has_releases:
                    hint += " If only older releases have it, set allow-empty = true."
                return hint
        return " Mend it, or set allow-empty = true."

    def _warn(self, rule: Rule, declared_at: Declaration, message: str, about: tuple[str | None, ...]) -> None:
        """The last of `about` is the entry of the list there, if it is about one."""
        path = relative_path(declared_at.document.real_path, self._root)
        self.findings.append(
            Finding(rule.id, UNUSED, WARNING, message, path, declared_at.line_of_pattern(about[-1]), about=about)
        )

    def _selects_something(self, selector: Selector) -> bool:
        selection = self._matcher.select(selector)
        # What `!{name}/` takes out depends on the value that another option gives the name.
        if any(term.negated and term.pattern and term.pattern.captures for term in selector.leaves()):
            return not all(map(self._is_dead, selector.patterns()))
        if selection.names_externals:
            return True
        if self._graph.whole:
            return selection.exists
        return bool(selection.files)

    def _own_patterns(self, selector: Selector) -> Iterator[Pattern]:
        for term in selector.terms:
            if term.group and not self._config.is_pack_group(term.text[1:]):
                yield from self._own_patterns(term.group)
            elif term.pattern and not term.pattern.is_spelling:
                yield term.pattern

    def _is_dead(self, pattern: Pattern) -> bool:
        return not self._matcher.matches(pattern, ()) and not self._matcher.of_unread.matches(pattern, ())

    def _nearest(self, pattern: Pattern) -> str:
        graph = self._graph
        read = [graph.paths[file] for file in graph.own_files]
        return nearest_path(pattern, [*read, *graph.completeness.unread])


def _suppression_fault(suppression: Suppression, result: RuleResult, is_unused: bool) -> str | None:
    judges_files = rule_type(result.rule.type).judges_files or suppression.file in result.spared_files
    if suppression.include_line is None and not judges_files:
        return "is not on an include's line or the line above."
    if suppression.include_line is None and not suppression.is_for_file:
        return "is not at the top of the file, on an include's line or on the line above."
    if not is_unused:
        return None if suppression.reason else "gives no reason. Add one after the brackets."
    if judges_files and any(found.violation.file == suppression.file for found in result.violations):
        return "hides nothing, since it is for one include. For the file, put it at the top with an empty line below."
    return _HIDES_NOTHING


def _selectors(value: Any) -> Iterator[Selector]:
    if isinstance(value, Selector):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from _selectors(item)
    elif isinstance(value, dict):
        yield from _selectors(list(value.values()))


# Members join on equal captured values. Where the captures have different names, that is rarely meant.


def joining_notices(rule_id: str, value: Sequence[Any], has_layers: bool) -> Iterator[Notice]:
    """`value` is a list of members, or of layers, of which only the lists of siblings are members."""
    lists = [value]
    if has_layers:
        lists = [layer for layer in value if isinstance(layer, list)]
    for entries in lists:
        if joined := _joined_under_other_names(entries):
            message = (
                f"In the rule '{rule_id}', these count as one member, since their {{captures}} match the same text: "
                f"{examples(joined)}. If that is meant, give the captures one name. Otherwise, list them one by one."
            )
            yield Notice("joined-members", message)


def _joined_under_other_names(entries: Sequence[Selection]) -> list[str]:
    labels: dict[tuple[str, ...], dict[tuple[str, ...], str]] = {}  # by the values, and by the captures' names
    for entry in entries:
        for part in entry.split():
            if captured := captured_values(entry, part):
                labels.setdefault(tuple(captured.values()), {}).setdefault(tuple(captured), part.label)
    return [" with ".join(by_names.values()) for by_names in labels.values() if len(by_names) > 1]
