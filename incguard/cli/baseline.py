"""incguard baseline"""

from __future__ import annotations

import argparse
from collections.abc import Sequence

from incguard.cli.arguments import add_inputs, add_output_options, add_project_options, request_of
from incguard.cli.console import emit, print_error, print_note, report_failures
from incguard.errors import IncguardError, did_you_mean, examples, plural
from incguard.fs.disk import DiskSnapshot
from incguard.fs.paths import command_line, relative_path
from incguard.past.baseline_file import FORMAT_VERSION, Baseline, baseline_text
from incguard.past.update import Dropped, dropped_entries, without_rules
from incguard.reports.context import json_without_commands, printable, text_without_commands
from incguard.session.baselines import BaselineUpdate, read_baseline
from incguard.session.checking import judge_for_baseline
from incguard.session.outputs import refuse_sources_as_outputs
from incguard.session.session import Session

EXAMPLES = {
    "incguard baseline": "accept today's findings",
    "incguard baseline --prune": "drop the entries that have been fixed",
}
_SHOWN_DROPPED = 10  # of each rule


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_inputs(parser)
    parser.add_argument(
        "--rule",
        metavar="ID",
        action="append",
        default=[],
        help="record only this rule, and keep the rest",
    )
    parser.add_argument("--prune", action="store_true", help="only remove entries and lower values")
    parser.add_argument(
        "--drop-rule",
        metavar="ID",
        action="append",
        default=[],
        help="only remove the entries of this rule, which need not be in the config",
    )
    add_project_options(parser, has_baseline=True)
    add_output_options(parser)


def run(options: argparse.Namespace) -> int:
    if options.drop_rule and (options.prune or options.rule or options.inputs):
        raise IncguardError("--drop-rule checks nothing, so it takes no inputs, --rule or --prune")
    project = Session(request_of(options)).project
    refuse_sources_as_outputs(project)
    path = project.baseline_path(options.baseline)
    name = relative_path(path)
    old = Baseline()
    if options.prune or options.drop_rule or project.snapshot.is_taken(path):
        # Not through the project, which would refuse an --output that updates the baseline in place.
        old = read_baseline(DiskSnapshot(), path, name)

    if options.drop_rule:
        _require_entries(old, options.drop_rule, name)
        new = without_rules(old, options.drop_rule)
        summary = [_removed_summary(old, new, 0, name)]
    else:
        result, update = judge_for_baseline(project, old, path, options.rule)
        if result.failures:
            report_failures(result.failures)
            print_error(f"{name} was not written.")
            return 2
        if options.prune:
            new = update.pruned()
            summary = [_removed_summary(old, new, update.count_lowered(), name)]
        else:
            new = update.recorded()
            summary = [_recorded_summary(new, name, options)]
        summary += _kept_lines(update, new)
        if result.moot_failures:
            rules = examples(f"'{rule_id}'" for rule_id in result.moot_failures)
            summary.append(f"Files with no folder still leave {rules} undecided. `incguard check` gives the remedy.")

    _write(old, new, summary, path, options.output)
    return 0


def _write(old: Baseline, new: Baseline, summary: list[str], path: str, output: str | None) -> None:
    emit(json_without_commands(baseline_text(new)), output or path)
    dropped_lines = _dropped_lines(dropped_entries(old, new))
    if output:
        # Standard output may be the baseline itself.
        for line in dropped_lines:
            print_note(line)
        return
    lines = dropped_lines + summary
    if old.version < FORMAT_VERSION:
        lines.append(f"It is now in format {FORMAT_VERSION}, so update incguard wherever it is read: hooks and CI too.")
    emit(text_without_commands("".join(f"{printable(line)}\n" for line in lines)))


def _require_entries(baseline: Baseline, rule_ids: Sequence[str], name: str) -> None:
    recorded = {entry.rule for entry in baseline.entries}
    for rule_id in rule_ids:
        if rule_id not in recorded:
            raise IncguardError(f"{name}: it has no entry of the rule '{rule_id}'.{did_you_mean(rule_id, recorded)}")


def _dropped_lines(dropped: Sequence[Dropped]) -> list[str]:
    subjects_by_rule: dict[str, list[str]] = {}
    for site, entry in dropped:
        subject = entry.describe()
        if site is not None:
            subject += f" in {site}/"
        subjects_by_rule.setdefault(entry.rule, []).append(subject)
    lines = []
    for rule_id, subjects in subjects_by_rule.items():
        lines.append(f"Dropped from '{rule_id}':")
        lines += [f"  {subject}" for subject in subjects[:_SHOWN_DROPPED]]
        if len(subjects) > _SHOWN_DROPPED:
            lines.append(f"  ... and {len(subjects) - _SHOWN_DROPPED:,} more")
    return lines


def _kept_lines(update: BaselineUpdate, new: Baseline) -> list[str]:
    lines = []
    if count := update.count_unexamined(new):
        lines.append(f"Entries kept because this run did not look at their rules, or at all of their files: {count:,}.")
    if unknown := update.unknown_rules():
        lines.append(f"Not in this config: {examples(unknown)}. `--drop-rule ID` removes the entries of such a rule.")
    return lines


def _removed_summary(old: Baseline, new: Baseline, lowered: int, name: str) -> str:
    left = len(new.entries)
    removed = len(old.entries) - left
    return f"Entries removed: {removed:,}. Lowered: {lowered:,}. Left in {name}: {left:,}."


def _recorded_summary(baseline: Baseline, name: str, options: argparse.Namespace) -> str:
    count = sum(entry.times for entry in baseline.entries)
    findings = plural(count, "finding")
    if baseline.sites:
        findings += " of " + plural(len(baseline.sites), "release")
    words = ["incguard", "check"]
    if options.config:
        words += ["--config", options.config]
    if options.baseline:
        words += ["--baseline", options.baseline]
    return f"Recorded {findings} in {name}. Commit it, and `{command_line(*words)}` reports only new ones."
