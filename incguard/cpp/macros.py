"""The values that a macro may have: by a file's own #defines, and in one build."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from incguard.cpp.conditions import Clause, Condition, both
from incguard.cpp.directive import MODULE, OVERRIDDEN_MACRO, Directive, is_literal
from incguard.cpp.expression import SOME_VALUE, Macros, names_in

# A file's own #defines, and the headers that an include through one of them may name.

# Macros that name each other could otherwise give alternatives without end.
MAX_ALTERNATIVES = 64


class Definition(NamedTuple):
    name: str
    body: str | None  # None for an #undef
    condition: Condition


class _InForce(NamedTuple):
    definitions: list[Definition]  # oldest first; each has a body
    is_complete: bool  # one of them applies in every build


class OwnDefinitions:
    """Those of one file, up to the line that is being read."""

    def __init__(self, restores_macros: bool) -> None:
        self._restores_macros = restores_macros
        self._by_name: dict[str, list[Definition]] = {}

    def add(self, definition: Definition) -> None:
        self._by_name.setdefault(definition.name, []).append(definition)

    def expand(self, directive: Directive) -> list[Directive]:
        """For `#include MACRO`: one directive for each value that the macro may have here."""
        expanded = []
        pending = [directive]
        for _ in range(MAX_ALTERNATIVES):
            current = pending.pop()
            if self._restores_macros and len(self._by_name.get(current.spelling, ())) > 1:
                # A #pragma pop_macro may have brought any of them back.
                return [directive]
            in_force = self._in_force(current.spelling, directive.condition)
            if not in_force.definitions:
                expanded.append(current)
            elif not in_force.is_complete:
                expanded.append(current._replace(form=OVERRIDDEN_MACRO))

            for definition in in_force.definitions:
                body = definition.body or ""
                alternative = current._replace(condition=both(definition.condition, current.condition))
                if is_literal(body):
                    expanded.append(alternative.with_header(body))
                else:
                    pending.append(alternative._replace(spelling=body))
            if not pending:
                return expanded
        return [directive]

    def expand_import(self, directive: Directive) -> list[Directive]:
        """Where no macro applies, the name is a module's own."""
        expanded = self.expand(directive)
        return [each._replace(form=MODULE) if each.form == OVERRIDDEN_MACRO else each for each in expanded]

    def _in_force(self, name: str, here: Condition) -> _InForce:
        found: list[Definition] = []
        recent = self._by_name.get(name, [])[-MAX_ALTERNATIVES:]
        for definition in reversed(recent):
            if definition.body and definition.body != SOME_VALUE:
                found.insert(0, definition)
            always_applies = here[: len(definition.condition)] == definition.condition
            if always_applies:
                return _InForce(found, is_complete=True)
        return _InForce(found, is_complete=False)


# What is certain about macros in one build, once the project's own #defines are taken into account.

# The definitions that scans keep, by the path of their file.
ProjectDefinitions = Mapping[str, Sequence[Definition]]


class BuildMacros:
    """`known` are those of the `given` macros that no file of the project may change."""

    def __init__(self, given: Macros, definitions: ProjectDefinitions) -> None:
        self.given = given
        self.known = dict(given)
        self._is_possible: dict[Clause, bool] = {}
        self._give_up_redefined([each for in_file in definitions.values() for each in in_file if each.name in given])

        self._definitions: dict[str, dict[str, list[Definition]]] = {}
        for path, in_file in definitions.items():
            for definition in in_file:
                if definition.body is not None and self.is_possible(definition.condition):
                    by_file = self._definitions.setdefault(definition.name, {})
                    by_file.setdefault(path, []).append(definition)

    def is_possible(self, condition: Condition, has_include: Callable[[str], bool] | None = None) -> bool:
        for clause in condition:
            if has_include and clause.looks_for_header:
                if clause.evaluate(self.known, has_include) is False:
                    return False
            elif not self._is_clause_possible(clause):
                return False
        return True

    def given_header(self, macro: str) -> str | None:
        """The `"a.h"` or `<a.h>` that the build defines the macro as, perhaps through others."""
        # A longer chain would be a loop.
        for _ in self.known:
            macro = self.known.get(macro) or ""
            if is_literal(macro):
                return macro
        return None

    def definitions_of(self, macro: str) -> ProjectDefinitions:
        """Those that this build may see."""
        return self._definitions.get(macro, {})

    def _is_clause_possible(self, clause: Clause) -> bool:
        if clause not in self._is_possible:
            is_unaffected = self.known.keys().isdisjoint(names_in(clause.expression))
            self._is_possible[clause] = is_unaffected or clause.evaluate(self.known) is not False
        return self._is_possible[clause]

    def _give_up_redefined(self, rivals: list[Definition]) -> None:
        """A definition in a dead branch changes nothing. Giving up a macro may bring more branches to life."""
        while True:
            live = [each for each in rivals if self._contradicts(each) and self.is_possible(each.condition)]
            if not live:
                return
            for definition in live:
                stays_defined = definition.body is not None and self.known.get(definition.name) is not None
                if stays_defined:
                    self.known[definition.name] = SOME_VALUE
                else:
                    self.known.pop(definition.name, None)
            self._is_possible.clear()

    def _contradicts(self, definition: Definition) -> bool:
        if definition.name not in self.known:
            return False
        known = self.known[definition.name]
        if known == SOME_VALUE:
            return definition.body is None
        return known != definition.body


def relevant_macros(macros: Macros, tested: Iterable[str]) -> dict[str, str | None]:
    """Those of `macros` that the project tests, directly or through another's body."""
    kept: dict[str, str | None] = {}
    pending = list(macros.keys() & tested)
    while pending:
        name = pending.pop()
        if name in macros and name not in kept:
            kept[name] = macros[name]
            pending += names_in(macros[name] or "")
    return kept
