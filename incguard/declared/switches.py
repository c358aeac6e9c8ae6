"""The includes that one target's macros switch off, though the graph has them for another target."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from incguard.cpp.conditions import Condition, condition_of, plain_condition
from incguard.cpp.expression import Macros, names_in
from incguard.cpp.macros import BuildMacros, Definition, ProjectDefinitions
from incguard.cpp.scan import scan
from incguard.declared.project_files import ProjectFiles
from incguard.declared.targets import Target
from incguard.graph.view import View

Line = tuple[int, int | None]  # a file, and a line in it
CHANGED = "<changed>"  # as a macro's value in a revision. An include that depends on it counts as off there.


class Switches(NamedTuple):
    names: frozenset[str]  # the macros that some target sets, and that some include depends on
    conditions: Mapping[Line, Condition]  # of the includes that depend on them
    definitions: ProjectDefinitions  # of those macros

    def setting(self, macros: Macros) -> frozenset[tuple[str, str | None]]:
        """All of a target's macros that matter here. Most targets have the same."""
        return frozenset((name, macros[name]) for name in self.names & macros.keys())

    def lines_off(self, macros: Macros) -> set[Line]:
        build = BuildMacros(macros, self.definitions)
        changed = {name for name, value in macros.items() if value == CHANGED}
        return {
            line
            for line, each in self.conditions.items()
            if any(changed & names_in(part.expression) for part in each) or not build.is_possible(each)
        }


def macros_tested(view: View) -> set[str]:
    conditions = {include.condition for include in view.includes_in(view.files)}
    return set().union(*map(names_in, filter(None, conditions)))


def read_switches(project: ProjectFiles, view: View, targets: Sequence[Target]) -> Switches:
    set_by_targets = {name for target in targets for name in (*target.macros, *target.header_macros)}
    names = frozenset(set_by_targets and set_by_targets & macros_tested(view))
    # A file that the build never reads defines nothing.
    listed = {path for target in targets for path in (*target.sources, *target.files)} if names else set()
    paths = [view.paths[file] for file in view.reach(view.graph.ids[path] for path in listed & view.graph.ids.keys())]
    conditions: dict[Line, Condition] = {}
    definitions = {}
    for path, fields in project.parse_each(("switches", *sorted(names)), partial(_fields, names), paths).items():
        of_includes, of_macros = fields or ((), ())
        conditions.update({(view.graph.ids[path], line): condition_of(plain) for line, plain in of_includes})
        if of_macros:
            definitions[path] = [Definition(name, body, condition_of(plain)) for name, body, plain in of_macros]
    return Switches(names, conditions, definitions)


def _fields(names: frozenset[str], data: bytes) -> tuple[Any, ...]:
    """In built-in types, for the cache. An include through a macro has a condition for each value, so is left out."""
    scanned = scan(data, names, modules=True)
    of_includes = [
        (each.line, plain_condition(each.condition))
        for each in scanned.directives
        if any(names & names_in(clause.expression) for clause in each.condition) and scanned.lines.count(each.line) == 1
    ]
    of_macros = [(each.name, each.body, plain_condition(each.condition)) for each in scanned.definitions]
    return of_includes, of_macros
