"""The second cached stage: each file's links, which are reused until something that they read has changed."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain

from incguard.cpp.directive import HeaderName
from incguard.cpp.expansion import Macros
from incguard.fs.cache import Key, Stage, is_worth_writing
from incguard.fs.reads import Answers, Reads, Topic, changed_questions
from incguard.fs.recording import IS_FILE, LIST_FILES, REAL_PATH, ListedNames, RecordingSnapshot
from incguard.fs.tree import Tree
from incguard.graph.endings import TEMPLATE_ENDINGS
from incguard.graph.names import name_of, normalize_path
from incguard.link.evidence import Evidence
from incguard.link.links import Link, LinkTable
from incguard.link.sources import Sources

_TOPICS_ABOUT_ONE_NAME = {LIST_FILES, REAL_PATH, IS_FILE}


class LinkIndex:
    """`rows` has the link numbers of each file that need not be linked again.

    A row depends on its file's scan, on the files that share a last name with one of its includes, whether they were
    found or missed, and on two facts about the whole project: the macros that are certain, and the evidence for roots.
    """

    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._recorder = RecordingSnapshot(sources.tree.snapshot)
        # Linking must look at the files through this tree, so that it is known what it read.
        self.tree = Tree(self._recorder, sources.tree.root)
        self.table = LinkTable()
        self.rows: dict[str, Sequence[int]] = {}
        self._project_facts: object = None
        # The last names of what unlisted headers include. No row says which of these it depends on.
        self._names_behind: set[str] = set()
        self._added = 0
        stored = sources.cache.load(self._key())
        if stored:
            self._reuse(stored)

    def searched_names(self, paths: Iterable[str]) -> set[HeaderName]:
        """Those that the files include, and that do not lie beside them. The files have rows."""
        numbers = set(chain.from_iterable(map(self.rows.__getitem__, paths)))
        links = map(self.table.links.__getitem__, numbers)
        return {link.name for link in links if not link.is_beside_includer}

    def assume(self, known_macros: Macros, evidence: Evidence | None) -> None:
        """Drops every row if these are not what they were."""
        facts = (dict(known_macros), tuple(evidence or ()))
        if facts != self._project_facts:
            self._project_facts = facts
            self.table = LinkTable()
            self.rows = {}

    def add(self, path: str, row: Sequence[int]) -> None:
        self.rows[path] = row
        self._added += 1

    def save(self, linked: Collection[str], unlisted_spellings: Iterable[str]) -> None:
        """`linked` are the files that this run reached, whether or not it had to link them."""
        sources = self._sources
        scanned = [path for path in linked if not sources.is_excluded(path)]
        self._recorder.note(sources.scans.topic, sources.scans.digests(scanned))
        rows = {path: self.rows[path] for path in scanned if path in self.rows}
        names_behind = self._names_behind | set(map(_last_name, unlisted_spellings))
        result = (list(map(tuple, self.table.links)), rows, self._project_facts, names_behind)
        reads = {topic: dict(answers) for topic, answers in self._recorder.reads.items()}
        sources.cache.store(self._key(), Stage(result, reads), is_worth_writing(self._added, len(rows)))

    def _key(self) -> Key:
        settings = self._sources.settings
        given = repr((self._sources.places, settings.flags, settings.filters, settings.endings, settings.hints))
        return ("links", self._sources.tree.root, given)

    def _reuse(self, stored: Stage) -> None:
        links, rows, self._project_facts, self._names_behind = stored.result
        self.table = LinkTable(map(Link._make, links))
        self.rows = dict(rows)
        changed = changed_questions(stored.reads, self._ask_again)
        for path in changed.pop(self._sources.scans.topic, ()):
            self.rows.pop(path, None)
        if not changed:
            return
        names = self._changed_names(changed, stored.reads)
        if names.isdisjoint(self._names_behind) and changed.keys() <= _TOPICS_ABOUT_ONE_NAME:
            self._drop_rows_that_name(names)
        else:
            self.rows = {}

    def _ask_again(self, topic: Topic, questions: Collection[str]) -> Answers:
        if topic == self._sources.scans.topic:
            return self._sources.scans.digests(questions)
        return self._recorder.ask_again(topic, questions)

    def _changed_names(self, changed: Mapping[Topic, Sequence[str]], old_reads: Reads) -> set[str]:
        """The last names of the files that have come, gone or moved."""
        paths: list[str] = []
        for topic, questions in changed.items():
            if topic == LIST_FILES:
                paths += self._changed_in_listing(ListedNames(*old_reads[LIST_FILES][self.tree.root]))
            else:
                paths += questions
        names = {_last_name(path) for path in paths}
        # A link outside the project may lead to a file of another name in it.
        for path, real in old_reads.get(REAL_PATH, {}).items():
            if _last_name(real) in names:
                names.add(_last_name(path))
        return names

    def _changed_in_listing(self, old: ListedNames) -> list[str]:
        new = ListedNames(*self._recorder.reads[LIST_FILES][self.tree.root])
        if old.uses_git != new.uses_git or old.absent != new.absent:
            # Where there is no git, missing files are not probed, so nothing is known of them.
            self.rows = {}
        return [path for path, _ in old.real_paths().items() ^ new.real_paths().items()]

    def _drop_rows_that_name(self, names: set[str]) -> None:
        touched = set()
        for number, link in enumerate(self.table.links):
            if _last_name(normalize_path(link.spelling)) in names:
                touched.add(number)
        if touched:
            self.rows = {path: row for path, row in self.rows.items() if touched.isdisjoint(row)}


def _last_name(path: str) -> str:
    """It is the same for all the files that can affect one spelling: in any letter case, and their templates."""
    name = name_of(path.replace(os.sep, "/")).lower()
    while name.endswith(TEMPLATE_ENDINGS):
        name = name.rpartition(".")[0]
    return name
