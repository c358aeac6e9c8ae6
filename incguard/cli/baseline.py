"""incguard baseline"""

from __future__ import annotations

import argparse
import os

from incguard.cli.arguments import add_inputs, add_shared_options, project_of
from incguard.cli.console import emit, print_error, report_failures
from incguard.engine.baseline.file import FORMAT_VERSION, Baseline, baseline_text
from incguard.errors import plural
from incguard.reports.context import printable
from incguard.session.baselines import baseline_path, read_baseline
from incguard.session.checking import judge_for_baseline


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_inputs(parser)
    parser.add_argument(
        "--rule", metavar="ID", action="append", default=[], help="record only this rule, and keep the rest"
    )
    parser.add_argument("--prune", action="store_true", help="only remove entries and lower values")
    add_shared_options(parser, ["json"])


def run(options: argparse.Namespace) -> int:
    project = project_of(options)
    path = baseline_path(project, options.baseline)
    name = os.path.relpath(path)
    old = read_baseline(path, name) if options.prune or os.path.lexists(path) else Baseline()
    result, update = judge_for_baseline(project, old, options.rule)
    if report_failures(result.failures):
        print_error(f"{name} was not written.")
        return 2
    if options.prune:
        new = update.pruned()
        removed = len(old.entries) - len(new.entries)
        done = f"Entries removed: {removed:,}. Lowered: {update.count_lowered():,}. "
        done += f"Left in {name}: {len(new.entries):,}."
    else:
        new = update.recorded()
        count = plural(sum(entry.times for entry in new.entries), "finding")
        of_releases = f" of {plural(len(new.sites), 'release')}" if new.sites else ""
        done = f"Recorded {count}{of_releases} in {name}. Commit it, and `incguard check` reports only new ones."
    emit(baseline_text(new), options.output or path)
    if options.output:
        return 0
    emit(printable(done) + "\n")
    if old.version < FORMAT_VERSION:
        emit(f"It is now in format {FORMAT_VERSION}, so update incguard wherever it is read: hooks and CI too.\n")
    return 0
