"""The last cached stage: a whole check with its reports, which is reused while all that it read is the same.

Most edits change no include, so most runs end here.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any

from incguard.checks import BUILT_IN
from incguard.engine.result import Result
from incguard.fs.cache import Key, Stage
from incguard.fs.reads import Answers, Topic, all_hold, digest_of_value
from incguard.fs.recording import RecordingSnapshot
from incguard.fs.workers import Workers
from incguard.readers import table
from incguard.session.checking import check_project
from incguard.session.project import Project
from incguard.session.request import CheckOptions

# It must read files only through the project that it is given.
Present = Callable[[Project, Result], Any]


def check_and_present(project: Project, options: CheckOptions, style: object, present: Present) -> Any:
    if not _can_be_recorded(project, options):
        return present(project, check_project(project, project.read_releases(), options))

    cache = project.context.cache
    key = _key(project, options, style)
    stored = cache.load(key)
    if stored and _still_holds(stored, project):
        return stored.result

    recorder = RecordingSnapshot(project.snapshot)
    recorded = project.in_snapshot(recorder)
    presented = present(recorded, check_project(recorded, recorded.read_releases(), options))
    cache.store(key, Stage(presented, recorder.reads))
    return presented


def _can_be_recorded(project: Project, options: CheckOptions) -> bool:
    """Git's history, pipes, plug-ins and the workers that read docs all learn things that no recorder sees."""
    if not project.request.cache or options.since:
        return False
    if any(rule.type not in BUILT_IN for rule in project.config.rules):
        return False
    if project.inputs.failures:
        return False
    snapshot = project.snapshot
    for each in project.inputs.inputs:
        if each.kind not in table.SOURCES.kinds:
            return False
        if not snapshot.is_file(each.path) and not snapshot.is_folder(each.path):
            return False
    return True


def _key(project: Project, options: CheckOptions, style: object) -> Key:
    request = project.request._replace(workers=Workers())
    # Workers may have looked for the inputs, so what they found is in the key.
    inputs = [(each.kind, each.path, digest_of_value(each.text)) for each in project.inputs.inputs]
    return ("report", os.getcwd(), repr(request), repr(options), inputs, style)


def _still_holds(stored: Stage, project: Project) -> bool:
    from incguard.link.scans import SCAN, SCAN_TOPICS, ScanOptions, ScanTable  # a run on docs is spared the lexer

    context = project.context
    recorder = RecordingSnapshot(project.snapshot)
    tables: dict[ScanOptions, ScanTable] = {}

    def ask_again(topic: Topic, old_answers: Answers) -> Answers:
        if topic[0] not in SCAN_TOPICS:
            return recorder.ask_again(topic, old_answers)
        options = ScanOptions(*topic[1:])
        if options not in tables:
            tables[options] = ScanTable(project.tree, options, context.workers, context.cache)
        return tables[options].ask_again(topic, old_answers)

    # A changed scan is the likeliest, and it spares the other questions.
    scans_first = sorted(stored.reads, key=lambda topic: topic[0] != SCAN)
    holds = all_hold({topic: stored.reads[topic] for topic in scans_first}, ask_again)
    for scans in tables.values():
        scans.save()
    return holds
