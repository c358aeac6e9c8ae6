"""A cached stage: the evidence for roots. An added include is nearly always one that another file has too."""

from __future__ import annotations

from collections.abc import Set as AbstractSet

from incguard.cpp.directive import HeaderName, parse_header_name
from incguard.fs.by_content import project_name
from incguard.fs.cache import Stage
from incguard.fs.reads import Answers, Reads, Topic, all_hold
from incguard.link.evidence import Evidence, gather_evidence
from incguard.link.namesakes import Namesakes
from incguard.link.sources import Sources

# For fewer, it is as quick to gather the evidence again.
MIN_NAMES_ON_DISK = 2000

_PROJECT = ("project",)
# Whether a file has an include. The question is its path, a zero, and the name as written.
_HAS_INCLUDE = ("has_include",)


def evidence_for(sources: Sources, namesakes: Namesakes, names: AbstractSet[HeaderName]) -> Evidence:
    """`namesakes` are those of the whole tree. `names` are those that the starts search for."""
    tree = sources.tree
    starts = set(sources.starts)
    paths = "\0".join((*tree.files, *tree.aliases))
    answers: dict[str, bool] = {}

    def has_include(question: str) -> bool:
        path, _, literal = question.partition("\0")
        return path in starts and sources.scans.includes_name(path, parse_header_name(literal))

    def ask_again(topic: Topic, old_answers: Answers) -> Answers:
        if topic == _PROJECT:
            return {"paths": paths, "names": names}
        return {question: has_include(question) for question in old_answers}

    def ask_and_record(path: str, name: HeaderName) -> bool:
        question = f"{path}\0{name.as_written()}"
        answers[question] = has_include(question)
        return answers[question]

    key = ("evidence", project_name(tree, sources.cache))
    stored = sources.cache.load(key)
    if stored and all_hold(stored.reads, ask_again):
        return Evidence(*stored.result)
    evidence = gather_evidence(namesakes, names, ask_and_record)
    reads: Reads = {_PROJECT: {"paths": paths, "names": set(map(tuple, names))}, _HAS_INCLUDE: answers}
    sources.cache.store(key, Stage(tuple(evidence), reads), on_disk=len(names) >= MIN_NAMES_ON_DISK)
    return evidence
