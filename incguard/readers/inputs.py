"""Sends each input to its reader, and merges what they give."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from incguard.errors import IncguardError
from incguard.files.cache import Cache
from incguard.files.snapshot import Snapshot
from incguard.files.text import cause_of, parse_json
from incguard.files.tree import Tree
from incguard.files.workers import Workers
from incguard.graph.merging import merge, restrict, set_aside
from incguard.graph.model import IncludeGraph, Notice
from incguard.graph.names import SOURCE_ENDINGS
from incguard.readers.doxygen.documents import absorb, parse_document
from incguard.readers.doxygen.facts import Drawing, Facts
from incguard.readers.folders import inspect_folder
from incguard.readers.kinds import DOXYGEN_KINDS, Kind, document_text, kind_of, read_document, site_around, site_index
from incguard.readers.source.settings import SourceSettings, Unit

if TYPE_CHECKING:
    from incguard.readers.compiler.records import Record
    from incguard.readers.source.sources import Sources

_EXPECTED = "sources, Doxygen's output, a compile database, depfiles, an include log or a saved graph"


class Surroundings(NamedTuple):
    """What readers need from the project. The tree is listed only when one asks for it."""

    root: str
    list_tree: Callable[[], Tree]
    settings: SourceSettings
    workers: Workers
    cache: Cache | None = None
    root_is_chosen: bool = False  # by the user, and not by the working folder


class _Parsed(NamedTuple):
    name: str
    kind: str | None
    content: Any = None
    error: str | None = None


def _parse(name: str, text: str | None = None) -> _Parsed:
    try:
        text = read_document(Snapshot(), name) if text is None else text
        kind = kind_of(text, name)
        if kind is None:
            cause = (
                "it is empty"
                if not text.strip()
                else "it is a binary file"
                if "\0" in text
                else f"it is not {_EXPECTED}"
            )
            return _Parsed(name, None, f"{name}: nothing to check: {cause}")
        return _Parsed(name, kind, parse_document(kind, text, name) if kind in DOXYGEN_KINDS else text)
    except IncguardError as error:
        return _Parsed(name, None, error=str(error))


class Inputs:
    """Sorts the inputs by kind as they are added. `read` then builds the graph."""

    def __init__(self, surroundings: Surroundings) -> None:
        self._around = surroundings
        self.source_places: list[str] = []
        self._units: list[Unit] = []
        self._records: list[Record] = []
        self._facts = Facts()
        self._sites: dict[str, list[_Parsed] | None] = {}  # with the loose files, if only those were asked for
        self._site_of: dict[str, str | None] = {}
        self._graphs: list[IncludeGraph] = []
        self._notices: list[Notice] = []
        self.failures: list[str] = []
        self._sources: Sources | None = None
        self.may_be_empty = False  # as an old revision may be
        self.is_selection = False  # a hook's files, which stand for their whole site and are not the configured inputs

    def add(self, name: str) -> None:
        if name == "-":
            self._add_parsed(_parse("<stdin>", document_text(sys.stdin.buffer.read(), "<stdin>")), required=True)
        elif not os.path.exists(name):
            raise IncguardError(f"{name}: no such file or folder")
        elif os.path.isdir(name):
            self._add_folder(name)
        elif name.endswith(SOURCE_ENDINGS):
            self.source_places.append(name)
        elif os.path.isfile(name):
            self._add_parsed(_parse(name), required=True)
        else:
            with open(name, "rb") as pipe:
                self._add_parsed(_parse(name, document_text(pipe.read(1 << 28), name)), required=True)

    def add_files(self, files: Sequence[str], only_doxygen: bool = False) -> bool:
        """Passes over files that hold no includes. Returns whether any did."""
        parsed = self._around.workers.map(_parse, files, "Reading files", 40)
        wanted = [each for each in parsed if not only_doxygen or each.kind in (None, *DOXYGEN_KINDS)]
        return sum(self._add_parsed(each, required=False) for each in wanted) > 0

    def _add_folder(self, folder: str) -> None:
        try:
            contents = inspect_folder(folder, os.path.realpath(folder) == self._around.root)
        except OSError as error:
            raise IncguardError(f"{folder}: cannot be read: {cause_of(error)}") from None
        if contents.site:
            self._sites[os.path.normpath(contents.site)] = None
        elif contents.is_sources:
            self.source_places.append(folder)
        elif not self.add_files(contents.files):
            raise IncguardError(
                self.failures[0] if self.failures else f"{folder}: nothing to check: it holds no {_EXPECTED}"
            )

    def _add_parsed(self, parsed: _Parsed, required: bool) -> bool:
        name, kind, content, error = parsed
        if error:
            self.failures.append(error)
        elif kind is None or not content:
            if required or (kind is None and "__incl" in os.path.basename(name)):
                self.failures.append(content or f"{name}: nothing to check: it is not a file's include graph or page")
        elif kind in DOXYGEN_KINDS:
            self._add_doxygen(parsed)
        elif kind == Kind.GRAPH:
            from incguard.readers.saved_graph import read_saved_graph

            self._graphs.append(read_saved_graph(parse_json(content, name), name))
        else:
            self._add_build_output(name, kind, content)
        return bool(kind and content)

    def _add_doxygen(self, parsed: _Parsed) -> None:
        folder = os.path.dirname(parsed.name)
        if folder not in self._site_of:
            self._site_of[folder] = site_around(parsed.name)
        site = self._site_of[folder] if parsed.kind != Kind.TAGS and parsed.name != "<stdin>" else None
        if site is None:
            absorb(self._facts, parsed.kind or "", parsed.content)
        elif (loose := self._sites.setdefault(os.path.normpath(site), [])) is not None:
            loose.append(parsed)

    def _add_build_output(self, name: str, kind: str, text: str) -> None:
        from incguard.readers.compiler import database, depfiles, logs

        if kind == Kind.DATABASE:
            units, notices = database.read_database(parse_json(text, name), name, self._around.list_tree())
            self._units += units
            self._notices += notices
        else:
            read = {Kind.DEPFILE: depfiles.read_depfile, Kind.NINJA: depfiles.read_ninja_deps, Kind.LOG: logs.read_log}
            self._records += read[kind](text, name)

    @property
    def sources(self) -> Sources | None:
        """None if no input is a source, a folder of them, or a compile database."""
        if self._sources is None and (self.source_places or self._units):
            from incguard.readers.source.sources import Sources

            around = self._around
            tree = around.list_tree()
            places = []
            for name in self.source_places:
                if (place := tree.relative(name)) is None:
                    raise IncguardError(f"{name}: it lies outside the project root, {around.root}. Pass --source-root.")
                places.append(place)
            self._sources = Sources(tree, places or [""], around.settings, self._units, around.workers, around.cache)
            for name, place in zip(self.source_places, places):
                if not self._sources.covers(place) and not self.may_be_empty:
                    raise IncguardError(
                        f"{name}: nothing to check: there are no C or C++ sources that git or the config leave in"
                    )
        return self._sources

    @property
    def follows_sources(self) -> bool:
        """Whether every edge comes from the source files."""
        return not (self._records or self._sites or self._graphs or self.failures or self._facts.readings)

    def read(self) -> IncludeGraph:
        graphs = list(self._graphs)
        if self._records:
            from incguard.readers.compiler.records import records_graph

            graphs.append(records_graph(self._records, self._around.list_tree()))
        if self._facts.readings:
            graphs.append(self._assemble(self._facts))
        graphs += [self._read_site(site, loose) for site, loose in self._sites.items()]
        graphs = list(map(self._filtered, graphs))
        if self.sources:
            from incguard.readers.source.reader import read_sources

            graphs.insert(0, read_sources(self.sources))
        if not any(graph.own_files for graph in graphs) and not self.may_be_empty:
            raise IncguardError("\n".join(self.failures) or "nothing to check: the input names no files")
        graph = merge(graphs)
        graph.notices += self._notices
        graph.failures += self.failures
        return graph

    def _filtered(self, graph: IncludeGraph) -> IncludeGraph:
        """Applies `exclude` and `generated`, which the source reader does as it goes."""
        _, is_excluded, is_generated, *_ = self._around.settings
        excluded = {file for file in graph.own_files if is_excluded(graph.paths[file])} if is_excluded else ()
        generated = {file for file in graph.own_files if is_generated(graph.paths[file], False)} if is_generated else ()
        return set_aside(graph, excluded, generated)

    def _read_site(self, site: str, loose: list[_Parsed] | None) -> IncludeGraph:
        from incguard.readers.doxygen.site import read_site

        facts = read_site(Snapshot(), site, site_index(site), self._around.workers, may_be_empty=loose is not None)
        if loose is None:
            return self._assemble(facts)
        for parsed in loose:
            absorb(
                facts,
                parsed.kind or "",
                [_in_site(item, facts) if isinstance(item, Drawing) else item for item in parsed.content],
            )
        graph = self._assemble(facts)
        if self.is_selection:
            return graph
        subjects = {
            graph.documents[path] for parsed in loose if (path := os.path.abspath(parsed.name)) in graph.documents
        }
        included_by = {drawing.origin.path for drawing in facts.drawings if drawing.reverse}.intersection(
            each.name for each in loose
        )
        return restrict(graph, subjects, {graph.documents[os.path.abspath(name)] for name in included_by})

    def _assemble(self, facts: Facts) -> IncludeGraph:
        from incguard.readers.doxygen.assemble import assemble
        from incguard.readers.doxygen.identity import exist_under

        around = self._around

        def find_sources(paths: Sequence[str]) -> Tree | None:
            return around.list_tree() if around.root_is_chosen or exist_under(around.root, paths) else None

        return assemble(facts, around.settings, find_sources)


def _in_site(drawing: Drawing, facts: Facts) -> Drawing:
    """With short or hashed names, only the page that embeds a graph says whose it is."""
    stem = os.path.basename(drawing.origin.path).partition(".")[0].removesuffix("_org")
    for page in facts.pages.values() if drawing.page is None else ():
        for link, reverse in page.graphs:
            if os.path.basename(link).partition(".")[0] == stem:
                return drawing._replace(page=page.key, reverse=drawing.reverse if reverse is None else reverse)
    return drawing
