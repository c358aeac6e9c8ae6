"""A file's own #defines, and the headers that an include through one of them may name."""

from typing import NamedTuple

from incguard.cpp.conditions import Condition, both
from incguard.cpp.directive import MODULE, OVERRIDDEN_MACRO, Directive, is_literal
from incguard.cpp.expansion import SOME_VALUE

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
