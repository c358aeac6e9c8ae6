"""incguard baseline"""

from __future__ import annotations

import argparse
import os

from incguard.cli.arguments import add_inputs, add_shared_options, project_of
from incguard.cli.console import emit, print_error, report_failures
from incguard.errors import plural
from incguard.reports.scene import printable
from incguard.session.checking import baseline_path
from incguard.verdict.baseline import baseline_text, read_baseline
from incguard.verdict.judge import Judge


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
    old = read_baseline(path, name) if options.prune or os.path.lexists(path) else []
    graph = project.read()
    project.refuse_hidden_configs()
    judge = Judge(graph, project.scope(options.rule))
    if report_failures(judge.result().failures):
        print_error(f"{name} was not written.")
        return 2
    upkeep = judge.upkeep()
    if options.prune:
        left = [upkeep.pruned(entry) for entry in old]
        entries = [entry for entry in left if entry]
        lowered = sum(rest not in (None, entry) for entry, rest in zip(old, left))
        done = f"Entries removed: {len(old) - len(entries):,}. Lowered: {lowered:,}. Left in {name}: {len(entries):,}."
    else:
        entries = upkeep.recorded(old)
        count = plural(sum(entry.times for entry in entries), "finding")
        done = f"Recorded {count} in {name}. Commit it, and `incguard check` reports only new ones."
    emit(baseline_text(entries), options.output or path)
    if not options.output:
        emit(printable(done) + "\n")
    return 0
