"""Sources as inputs, alone or with compile databases."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

from incguard.errors import IncguardError
from incguard.fs.paths import relative_path
from incguard.fs.text import parse_json
from incguard.graph.model import IncludeGraph, Notice, Reading
from incguard.link.declared_search import DeclaredSearch
from incguard.link.reader import read_sources
from incguard.link.sources import Sources, Unit
from incguard.readers.bazel.build_files import read_build_files, workspace_markers
from incguard.readers.bazel.query import read_query
from incguard.readers.bazel.search import declared_search
from incguard.readers.cmake.reply import read_reply
from incguard.readers.database.entries import stream_items
from incguard.readers.database.reader import Database, NoUnitsError, read_database
from incguard.readers.inputs import Input, Kind, ReadContext


def kind_of(text: str, is_named: bool) -> str | None:
    """Only a compile database is known by its text. A source is known by its ending."""
    starts_as_list_of_objects = re.match(r"\s*\[\s*[{\]]", text)
    if not starts_as_list_of_objects:
        return None
    if is_named:
        return Kind.DATABASE
    has_command = re.search(r'"(command|arguments)"\s*:', text)
    if has_command and '"file"' in text:
        return Kind.DATABASE
    return None


def read(inputs: Sequence[Input], context: ReadContext) -> list[IncludeGraph]:
    named = [_read_database(each, context) for each in inputs if each.kind == Kind.DATABASE]
    of_builds = [_database_of_build(each.path, context) for each in inputs if each.kind == Kind.CMAKE_BUILD]
    databases = [*named, *filter(None, of_builds)]
    notices: list[Notice] = [notice for database in named for notice in database.notices]
    names = [each.path for each in inputs if each.kind == Kind.SOURCES]
    declared, of_bazel = _search_of_bazel([each.path for each in inputs if each.kind == Kind.BAZEL_QUERY], context)
    notices += of_bazel
    context = context._replace(settings=context.settings._replace(declared=declared))
    sources = _open_sources(names, databases, context)
    reading = Reading.SOURCES
    if sources.units:
        reading = Reading.DATABASE if named else Reading.CMAKE_REPLY
    graph = read_sources(sources, context.cache, context.workers, reading)
    if failure := context.list_tree().git_failure:
        message = f"Every file on the disk was read, ignored or not, because git failed {failure}."
        notices.append(Notice("git-failed", message))
    return [graph.with_more_notices(notices)]


def _read_database(database: Input, context: ReadContext) -> Database:
    read_items: Callable[[], Iterable[Any]]
    if database.text:
        read_items = partial(iter, parse_json(database.text, database.path))
    else:
        read_items = partial(stream_items, context.build_files, database.path)
    return read_database(read_items, database.path, context.list_tree(), context.build_files)


def _database_of_build(build: str, context: ReadContext) -> Database | None:
    reply = read_reply(context.build_files, build, context.root)
    targets = [target for each in reply.configurations.values() for target in each.values()]
    commands = [command for target in targets for command in target.commands]
    if not commands:
        return None
    try:
        return read_database(lambda: commands, relative_path(build), context.list_tree(), context.build_files)
    except NoUnitsError:
        # A library of headers may compile nothing of its own.
        return None


def _search_of_bazel(queries: Sequence[str], context: ReadContext) -> tuple[DeclaredSearch | None, list[Notice]]:
    """A fault in a BUILD file stops only a rule that is about those. The others can do without its prefixes."""
    tree = context.list_tree()
    if queries:
        return declared_search(read_query(context.build_files, queries[0], tree), tree), []
    if all(map(context.settings.is_set_aside, workspace_markers(tree))):
        return None, []
    try:
        workspaces = read_build_files(tree)
    except IncguardError as error:
        return None, [Notice("build-file", f"The search paths of Bazel's targets are not known. {error}")]
    errors = [f"The search paths of some of Bazel's targets are not known. {error}" for error in workspaces.errors[:1]]
    return declared_search(workspaces, tree), [Notice("build-file", error) for error in errors]


def _open_sources(names: Sequence[str], databases: Sequence[Database], context: ReadContext) -> Sources:
    tree = context.list_tree()
    places = []
    for name in names:
        place = tree.relative(name)
        if place is None:
            raise IncguardError(f"{name}: it lies outside the project root, {context.root}. Pass --source-root.")
        places.append(place)
    units = [unit for database in databases for unit in database.units]

    def read_other_units() -> list[Unit]:
        return [unit for database in databases for unit in database.read_other_units()]

    sources = Sources(tree, places or [""], context.settings, units, read_other_units)
    for name, place in zip(names, places):
        if not sources.covers(place) and not context.may_be_empty:
            raise IncguardError(
                f"{name}: nothing to check: there are no C or C++ sources that git or the config leave in"
            )
    return sources
