"""One of Chromium's DEPS files. It is Python, and is parsed but never run."""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from incguard.errors import IncguardError
from incguard.fs.text import to_nfc

ALLOW = "+"
DENY = "-"
ALLOW_FOR_NOW = "!"
_NEVER_RUN = "incguard reads a DEPS file without running it."
_KEYS = ("include_rules", "specific_include_rules", "skip_child_includes", "noparent", "new_usages_require_review")


class DepsRule(NamedTuple):
    sign: str
    prefix: str
    place: str = ""  # as `ui/DEPS:3`. The rule that each folder has for itself has none.


class RepeatedKey(NamedTuple):
    name: str
    line: int
    dropped_line: int


class DepsFile(NamedTuple):
    path: str
    line: int  # of its `include_rules`, or else 1
    rules: list[DepsRule]
    specific_rules: dict[re.Pattern[str], list[DepsRule]]  # by a regex for the start of a file's name
    skipped: list[str]  # subfolders
    has_no_parent: bool
    requires_review: bool | None
    repeated_keys: list[RepeatedKey]


def parse_deps(text: str, path: str) -> DepsFile:
    """Raises IncguardError."""
    return _Parser(path).parse(text)


class _Parser:
    def __init__(self, path: str) -> None:
        self._path = path
        self._repeated: list[RepeatedKey] = []

    def parse(self, text: str) -> DepsFile:
        values = self._last_values(self._assignments(self._syntax_tree(text)))
        specific = {}
        if table := values.get("specific_include_rules"):
            specific = self._specific_rules(table)
        general = values.get("include_rules")
        review = self._literal(values.get("new_usages_require_review"))
        return DepsFile(
            path=self._path,
            line=general.lineno if general else 1,
            # checkdeps takes an empty regex for no regex.
            rules=self._rules(general) + specific.pop(re.compile(""), []),
            specific_rules=specific,
            skipped=[name for name, _ in self._texts(values.get("skip_child_includes"))],
            has_no_parent=bool(self._literal(values.get("noparent"))),
            requires_review=None if review is None else bool(review),
            repeated_keys=self._repeated,
        )

    def _syntax_tree(self, text: str) -> ast.Module:
        try:
            with warnings.catch_warnings():
                # Regexes are often written with "\\." in a plain string.
                warnings.simplefilter("ignore")
                return ast.parse(text)
        except SyntaxError as error:
            raise self._error(error.lineno or 1, f"it cannot be parsed: {error.msg}") from None
        except (ValueError, RecursionError, MemoryError):
            raise self._error(1, "it cannot be parsed: it has a NUL character, or is nested too deeply") from None

    def _assignments(self, module: ast.Module) -> Iterator[tuple[str, int, ast.expr]]:
        for statement in module.body:
            if isinstance(statement, ast.Assign) and all(isinstance(each, ast.Name) for each in statement.targets):
                names = [each.id for each in statement.targets if isinstance(each, ast.Name) and each.id in _KEYS]
                yield from ((name, statement.lineno, statement.value) for name in names)
                continue
            for node in ast.walk(statement):
                if isinstance(node, ast.Name) and node.id in _KEYS:
                    raise self._error(node.lineno, f"'{node.id}' must be set by one plain assignment. {_NEVER_RUN}")

    def _last_values(self, entries: Iterable[tuple[str, int, ast.expr]]) -> dict[str, ast.expr]:
        """As in Python, a repeated key keeps its first place and its last value."""
        values = {}
        lines: dict[str, int] = {}
        for name, line, value in entries:
            if name in lines:
                self._repeated.append(RepeatedKey(name, line, lines[name]))
            values[name] = value
            lines[name] = line
        return values

    def _specific_rules(self, table: ast.expr) -> dict[re.Pattern[str], list[DepsRule]]:
        if not isinstance(table, ast.Dict) or None in table.keys:
            raise self._error(table.lineno, f"'specific_include_rules' must be a literal dictionary. {_NEVER_RUN}")
        entries = [(self._text(key), key.lineno, value) for key, value in zip(table.keys, table.values) if key]
        regexes = {text: self._regex(text, line) for text, line, _ in entries}
        return {regexes[text]: self._rules(value) for text, value in self._last_values(entries).items()}

    def _regex(self, text: str, line: int) -> re.Pattern[str]:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                return re.compile(text)
        except (re.error, OverflowError, RecursionError) as error:
            raise self._error(line, f"'{text}' is not a valid regex: {error}") from None

    def _rules(self, node: ast.expr | None) -> list[DepsRule]:
        rules = []
        for text, line in self._texts(node):
            if not text.startswith((ALLOW, DENY, ALLOW_FOR_NOW)):
                raise self._error(line, f"the rule '{text}' must start with +, - or !")
            if text.endswith("/"):
                raise self._error(line, f"the rule '{text}' must not end with /")
            rules.append(DepsRule(text[0], text[1:], f"{self._path}:{line}"))
        return rules

    def _texts(self, node: ast.expr | None) -> list[tuple[str, int]]:
        """Each with its line."""
        if node is None:
            return []
        is_empty_dictionary = isinstance(node, ast.Dict) and not node.keys
        if is_empty_dictionary:
            return []
        if not isinstance(node, ast.List | ast.Tuple | ast.Set):
            raise self._error(node.lineno, f"this must be a literal list. {_NEVER_RUN}")
        return [(self._text(item), item.lineno) for item in node.elts]

    def _text(self, node: ast.expr) -> str:
        value = self._literal(node)
        if not isinstance(value, str):
            raise self._error(node.lineno, "this must be a string")
        return to_nfc(value)

    def _literal(self, node: ast.expr | None) -> Any:
        if node is None:
            return None
        if not isinstance(node, ast.Constant):
            raise self._error(node.lineno, f"this is not a literal. {_NEVER_RUN}")
        return node.value

    def _error(self, line: int, message: str) -> IncguardError:
        return IncguardError(f"{self._path}:{line}: {message}")
