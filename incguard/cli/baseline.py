"""incguard baseline"""

from __future__ import annotations

import argparse
import os

from incguard.cli.arguments import add_inputs, add_shared_options, request_of
from incguard.cli.console import emit, print_error, report_failures
from incguard.engine.baseline.file import FORMAT_VERSION, Baseline, baseline_text
from incguard.errors import plural
from incguard.fs.disk import DiskSnapshot
from incguard.reports.ci_commands import json_without_commands, text_without_commands
from incguard.reports.context import printable
from incguard.session.baselines import read_baseline
from incguard.session.checking import judge_for_baseline
from incguard.session.session import Session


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
    add_shared_options(parser, ["json"])


def run(options: argparse.Namespace) -> int:
    project = Session(request_of(options)).project
    path = project.baseline_path(options.baseline)
    name = os.path.relpath(path)
    if options.prune or project.snapshot.is_taken(path):
        # Not through the project, which would refuse an --output that updates the baseline in place.
        old = read_baseline(DiskSnapshot(), path, name)
    else:
        old = Baseline()

    result, update = judge_for_baseline(project, old, options.rule)
    if result.failures:
        report_failures(result.failures)
        print_error(f"{name} was not written.")
        return 2

    if options.prune:
        new = update.pruned()
        summary = _pruned_summary(old, new, update.count_lowered(), name)
    else:
        new = update.recorded()
        summary = _recorded_summary(new, name)

    if options.output:
        emit(json_without_commands(baseline_text(new)), options.output)
        return 0
    emit(baseline_text(new), path)
    emit(text_without_commands(printable(summary)) + "\n")
    if old.version < FORMAT_VERSION:
        emit(f"It is now in format {FORMAT_VERSION}, so update incguard wherever it is read: hooks and CI too.\n")
    return 0


def _pruned_summary(old: Baseline, new: Baseline, lowered: int, name: str) -> str:
    left = len(new.entries)
    removed = len(old.entries) - left
    return f"Entries removed: {removed:,}. Lowered: {lowered:,}. Left in {name}: {left:,}."


def _recorded_summary(baseline: Baseline, name: str) -> str:
    count = sum(entry.times for entry in baseline.entries)
    findings = plural(count, "finding")
    if baseline.sites:
        findings += " of " + plural(len(baseline.sites), "release")
    return f"Recorded {findings} in {name}. Commit it, and `incguard check` reports only new ones."
