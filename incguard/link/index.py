"""The second cached stage: each file's links, which are reused until something that they read has changed."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import chain
from typing import Any, Generic, Protocol, TypeVar

from incguard.cpp.directive import HeaderName
from incguard.fs.by_content import project_name
from incguard.fs.cache import Key, Stage, is_worth_writing
from incguard.fs.reads import Answers, Reads, Topic, changed_questions, moved
from incguard.fs.recording import IS_FILE, LIST_FILES, LIST_FOLDER, REAL_PATH, ListedNames, RecordingSnapshot
from incguard.fs.snapshot import Folder
from incguard.fs.tree import Tree
from incguard.graph.endings import TEMPLATE_ENDINGS
from incguard.graph.names import name_of, normalize_path
from incguard.link.links import Link
from incguard.link.scans import Outlines, paths_in
from incguard.link.sources import Sources


class Table(Protocol):
    """What the numbers in a row stand for."""

    def __init__(self, packed: Any = ()) -> None: ...

    def pack(self) -> Any:
        """In built-in types, for the constructor."""

    def links_of(self, numbers: Iterable[int]) -> Iterable[Link]: ...

    def forget(self, is_touched: Callable[[str], bool]) -> set[int]:
        """Gives the numbers whose spellings must be resolved again."""


SomeTable = TypeVar("SomeTable", bound=Table)


class LinkIndex(Generic[SomeTable]):
    """`rows` has the numbers, in `table`, for each file that need not be linked again.

    A row depends on its file's scan, on the files that share a last name with one of its includes, whether they were
    found or missed, and on the facts about the whole project that were passed to `assume`.
    """

    def __init__(self, sources: Sources, table_type: type[SomeTable]) -> None:
        self._sources = sources
        self._table_type = table_type
        self._recorder = RecordingSnapshot(sources.tree.snapshot)
        # Linking must look at the files through this tree, so that it is known what it read.
        self.tree = Tree(self._recorder, sources.tree.root)
        self.table = table_type()
        self.rows: dict[str, Sequence[int]] = {}
        # Of the files whose scans must be opened in every run, for their macros, suppressions or dead branches.
        self.partial_rows: dict[str, Sequence[int]] = {}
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
        return {link.name for link in self.table.links_of(numbers) if not link.is_beside_includer}

    def assume(self, facts: object) -> None:
        """Drops every row if these are not what they were. They are of built-in types."""
        if facts != self._project_facts:
            self._project_facts = facts
            self._clear()

    def add(self, path: str, row: Sequence[int]) -> None:
        self.rows[path] = row
        self._added += 1

    def add_partial(self, path: str, row: Sequence[int]) -> None:
        if row != self.partial_rows.get(path):
            self.partial_rows[path] = row
            self._added += 1

    def save(self, reached: Sequence[str], unlisted_spellings: Iterable[str]) -> None:
        """`reached` are the files that this run came to, whether or not it had to link them."""
        sources = self._sources
        self._recorder.note(sources.scans.topic, sources.scans.outlines_as_answers(reached))
        self._drop_rows((self.rows.keys() | self.partial_rows.keys()).difference(reached))
        names_behind = self._names_behind | set(map(_last_name, unlisted_spellings))
        result = (self.tree.root, self.table.pack(), self.rows, self.partial_rows, self._project_facts, names_behind)
        reads = {topic: dict(answers) for topic, answers in self._recorder.reads.items()}
        sources.cache.store(self._key(), Stage(result, reads), is_worth_writing(self._added, len(reached)))

    def _key(self) -> Key:
        sources = self._sources
        settings = sources.settings
        given = repr((sources.places, settings.flags, settings.filters, settings.endings, settings.hints))
        return ("links", self._table_type.__name__, project_name(sources.tree, sources.cache), given)

    def _clear(self) -> None:
        self.table = self._table_type()
        self.rows = {}
        self.partial_rows = {}

    def _drop_rows(self, paths: Iterable[str]) -> None:
        for path in paths:
            self.rows.pop(path, None)
            self.partial_rows.pop(path, None)

    def _reuse(self, stored: Stage) -> None:
        root, table, rows, partial_rows, self._project_facts, self._names_behind = stored.result
        reads = moved(stored.reads, root, self.tree.root)
        outlines = reads.pop(self._sources.scans.topic, None)
        if outlines is None:
            # The builds set other macros now.
            return
        self.table = self._table_type(table)
        self.rows = dict(rows)
        self.partial_rows = dict(partial_rows)
        self._drop_rows(self._files_with_other_outlines(outlines))
        changed = changed_questions(reads, self._recorder.ask_again)
        if not changed:
            return
        names = self._changed_names(changed, reads)
        if names is None or not names.isdisjoint(self._names_behind):
            self._clear()
        elif names:
            self._drop_rows_that_name(names)

    def _files_with_other_outlines(self, outlines: Answers) -> list[str]:
        [(question, answer)] = outlines.items()
        paths = paths_in(question)
        earlier = Outlines(*answer)
        digests = self._sources.scans.outlines(paths, earlier).digests
        return [path for path, old, new in zip(paths, earlier.digests, digests) if old != new]

    def _changed_names(self, changed: Mapping[Topic, Sequence[str]], old_reads: Reads) -> set[str] | None:
        """The last names of the files that have come, gone or moved. None if more than that has changed."""
        paths: list[str] = []
        for topic, questions in changed.items():
            for question in questions:
                new = self._recorder.reads.get(topic, {}).get(question)
                touched = _paths_touched(topic, question, old_reads[topic][question], new)
                if touched is None:
                    return None
                paths += touched
        names = {_last_name(path) for path in paths}
        # A link outside the project may lead to a file of another name in it.
        for path, real in old_reads.get(REAL_PATH, {}).items():
            if _last_name(real) in names:
                names.add(_last_name(path))
        return names

    def _drop_rows_that_name(self, names: set[str]) -> None:
        def is_touched(spelling: str) -> bool:
            return _last_name(normalize_path(spelling)) in names

        touched = self.table.forget(is_touched)
        if touched:
            all_rows = chain(self.rows.items(), self.partial_rows.items())
            self._drop_rows([path for path, row in all_rows if not touched.isdisjoint(row)])


def _paths_touched(topic: Topic, question: str, old: Any, new: Any) -> Collection[str] | None:
    """The files that make an answer differ. None if the difference is not about single files."""
    if topic in (IS_FILE, REAL_PATH):
        return [question]
    if topic == LIST_FILES:
        return _changed_in_listing(ListedNames(*old), ListedNames(*new))
    if topic == LIST_FOLDER and isinstance(old, tuple) and isinstance(new, tuple):
        return _changed_in_folder(Folder(*old), Folder(*new))
    return None


def _changed_in_listing(old: ListedNames, new: ListedNames) -> list[str] | None:
    if old.uses_git != new.uses_git or old.absent != new.absent:
        # Where there is no git, missing files are not probed, so nothing is known of them.
        return None
    relinked = [path for path, _ in old.aliases.items() ^ new.aliases.items()]
    return [*set(paths_in(old.joined_paths)).symmetric_difference(paths_in(new.joined_paths)), *relinked]


def _changed_in_folder(old: Folder, new: Folder) -> set[str] | None:
    # A revision has no .git, and a worktree has it as a file.
    if set(old.subfolders).symmetric_difference(new.subfolders) - {".git"}:
        return None
    return set(old.files).symmetric_difference(new.files) - {".git"}


def _last_name(path: str) -> str:
    """It is the same for all the files that can affect one spelling: in any letter case, and their templates."""
    name = name_of(path.replace(os.sep, "/")).lower()
    while name.endswith(TEMPLATE_ENDINGS):
        name = name.rpartition(".")[0]
    return name
