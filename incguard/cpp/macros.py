"""What is certain about macros in one build, once the project's own #defines are taken into account."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from incguard.cpp.branches import Conditions
from incguard.cpp.expression import SOME_VALUE, Macros, evaluate, names_in
from incguard.cpp.scan import Definition, is_literal
from incguard.graph.names import HEADER_ENDINGS


class BuildMacros:
    """`definitions` are the project's, each with the file that holds it."""

    def __init__(self, given: Macros, definitions: Sequence[tuple[str, Definition]]) -> None:
        self.known = dict(given)
        self._verdicts: dict[str, bool] = {}
        # A definition in a dead branch changes nothing. Each macro that is given up may bring more branches to life.
        rivals = [definition for _, definition in definitions if definition[0] in given]
        while live := [each for each in rivals if self._contradicts(each) and self.possible(each[2])]:
            for name, body, _ in live:
                if body is None or self.known.get(name) is None:
                    self.known.pop(name, None)
                else:
                    self.known[name] = SOME_VALUE
            self._verdicts.clear()
        self._headers: dict[str, list[tuple[str, str, Conditions]]] = {}
        for path, (name, body, tests) in definitions:
            if body and is_literal(body) and self.possible(tests):
                self._headers.setdefault(name, []).append((path, body, tests))

    def _contradicts(self, definition: Definition) -> bool:
        name, body, _ = definition
        return name in self.known and self.known[name] != body and (body is None or self.known[name] != SOME_VALUE)

    def possible(self, tests: Conditions, has_include: Callable[[str], bool] | None = None) -> bool:
        for test in tests:
            if has_include and "__has_include" in test:
                if evaluate(test, self.known, has_include) is False:
                    return False
            elif self.known:
                if test not in self._verdicts:
                    unaffected = self.known.keys().isdisjoint(names_in(test))
                    self._verdicts[test] = unaffected or evaluate(test, self.known) is not False
                if not self._verdicts[test]:
                    return False
        return True

    def given_header(self, macro: str) -> str | None:
        for _ in self.known:
            macro = self.known.get(macro) or ""
            if is_literal(macro):
                return macro
        return None

    def project_headers(self, macro: str, is_includer: Callable[[str], bool]) -> list[tuple[str, Conditions]]:
        """The headers that another file defines the macro as. If several files do, which one applies is not known."""
        definitions = self._headers.get(macro, [])
        definers = {path for path, _, _ in definitions}
        if len(definers) != 1 or not all(path.endswith(HEADER_ENDINGS) or is_includer(path) for path in definers):
            return []
        return [(header, tests) for _, header, tests in definitions]


def relevant(macros: Macros, tested: Iterable[str]) -> dict[str, str | None]:
    """Those of `macros` that the project tests, directly or through another's body."""
    kept: dict[str, str | None] = {}
    pending = macros.keys() & tested
    while pending:
        kept.update({name: macros[name] for name in pending})
        pending = {used for name in pending for used in names_in(macros[name] or "") if used in macros} - kept.keys()
    return kept
