"""A cached stage: the evidence for roots. An added include is nearly always one that another file has too."""

from __future__ import annotations

from collections.abc import Set as AbstractSet

from incguard.cpp.directive import HeaderName
from incguard.fs.by_content import project_name
from incguard.fs.cache import Stage
from incguard.link.evidence import Evidence, gather_evidence
from incguard.link.namesakes import Namesakes
from incguard.link.sources import Sources

# For fewer, it is as quick to gather the evidence again.
MIN_NAMES_ON_DISK = 2000


def evidence_for(sources: Sources, namesakes: Namesakes, names: AbstractSet[HeaderName]) -> Evidence:
    """`namesakes` are those of the whole tree. `names` are those that the starts search for."""
    tree = sources.tree
    starts = set(sources.starts)
    paths = "\0".join((*tree.files, *tree.aliases))
    answers: dict[tuple[str, str, str], bool] = {}

    def holds(path: str, name: HeaderName) -> bool:
        answer = path in starts and sources.scans.includes_name(path, name)
        answers[path, name.spelling, name.form] = answer
        return answer

    key = ("evidence", project_name(tree, sources.cache))
    if stored := sources.cache.load(key):
        evidence, old_paths, old_names, old_answers = stored.result
        if old_paths == paths and old_names == names:
            for path, spelling, form in old_answers:
                holds(path, HeaderName(spelling, form))
            if answers == old_answers:
                return Evidence(*evidence)

    answers.clear()
    evidence = gather_evidence(namesakes, names, holds)
    result = (tuple(evidence), paths, set(map(tuple, names)), answers)
    sources.cache.store(key, Stage(result, {}), on_disk=len(names) >= MIN_NAMES_ON_DISK)
    return evidence
