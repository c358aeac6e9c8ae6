"""Chromium's DEPS files, and what they add up to for each folder, as checkdeps has it."""

from __future__ import annotations

import ast
import posixpath
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from incguard.errors import IncguardError
from incguard.fs.snapshot import Tree
from incguard.fs.text import to_nfc
from incguard.graph.names import ancestors, folder_of, name_of

# One of Chromium's DEPS files. It is Python, and is parsed but never run.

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


# What a tree's DEPS files add up to for each folder, as Chromium's checkdeps has it.

NAME = "DEPS"
# For each prefix its last rule, with how many rules came before it. Of those that match, the last wins.
_RuleList = Mapping[str, tuple[int, DepsRule]]


class Decision(NamedTuple):
    rule: DepsRule | None  # None if no rule applies, which denies the include
    nearest: DepsFile | None  # where a rule could be added
    reviewed_folder: str | None = None  # if broader rules would have applied but for its `new_usages_require_review`


class _FolderRules(NamedTuple):
    general: _RuleList
    specific: Mapping[re.Pattern[str], _RuleList]  # in the order in which the keys first appeared
    nearest: DepsFile | None = None


class DepsTree:
    """Raises IncguardError for a DEPS file that applies and cannot be read."""

    def __init__(self, tree: Tree, folders: Iterable[str]) -> None:
        """`folders` are those of the files to check."""
        self._tree = tree
        self._paths = {folder_of(path): path for path in (*tree.files, *tree.aliases) if name_of(path) == NAME}
        for path, cause in tree.absent.items():
            if name_of(path) == NAME:
                raise IncguardError(f"{path}: cannot be read: {cause}")
        if not self._paths:
            raise IncguardError(f"{tree.root}: there is no {NAME} file here. Pass --source-root, if it is elsewhere.")
        self.files: dict[str, DepsFile] = {}  # those that apply, by folder
        self._skipped: set[str] = set()
        self._rules: dict[str, _FolderRules] = {}
        self._reviews: dict[str, bool] = {}
        self._added = 0
        for folder in sorted({above for each in folders for above in ancestors(each)}):
            self._add_folder(folder)
        for folder in self._paths:
            self._note_review(folder)

    def is_checked(self, path: str) -> bool:
        return folder_of(path) in self._rules

    def rule_lists(self, includer: str) -> list[_RuleList]:
        """In the order in which they are tried. The includer `is_checked`."""
        rules = self._rules[folder_of(includer)]
        name = name_of(includer)
        specific = [each for regex, each in rules.specific.items() if regex.match(name)]
        return [*specific, rules.general]

    def decide(self, includer: str, rule_lists: Iterable[_RuleList], included: str) -> Decision:
        """`included` is the spelling."""
        folder = folder_of(includer)
        if "../" in included:
            included = posixpath.normpath(posixpath.join(folder, included))
        nearest = self._rules[folder].nearest
        prefixes = _prefixes(included)
        reviewed = self._reviewed_folder(included)
        blocked = None
        for rule_list in rule_lists:
            matches = [rule_list[prefix] for prefix in prefixes if prefix in rule_list]
            if reviewed is not None and matches:
                blocked = reviewed
                matches = [(order, rule) for order, rule in matches if f"{rule.prefix}/".startswith(reviewed or "./")]
            if matches:
                return Decision(max(matches)[1], nearest)
        return Decision(None, nearest, blocked)

    def _add_folder(self, folder: str) -> None:
        """After its parent."""
        inherited = _FolderRules({}, {})
        if folder:
            parent = ancestors(folder)[1]
            # checkdeps does not enter another repository.
            if parent not in self._rules or folder in self._skipped or self._is_checkout(folder):
                return
            inherited = self._rules[parent]
        own_rule = DepsRule(ALLOW, folder[:-1] or ".")
        if folder not in self._paths:
            self._rules[folder] = inherited._replace(general=self._extended(inherited.general, [own_rule]))
            return

        deps = self._read(self._paths[folder])
        self.files[folder] = deps
        self._skipped.update(f"{folder}{name}/" for name in deps.skipped)
        if deps.has_no_parent:
            inherited = _FolderRules({}, {})
        specific = dict(inherited.specific)
        for regex, rules in deps.specific_rules.items():
            if rules:
                specific[regex] = self._extended(specific.get(regex, {}), rules)
        self._rules[folder] = _FolderRules(self._extended(inherited.general, [own_rule, *deps.rules]), specific, deps)

    def _extended(self, earlier: _RuleList, rules: Iterable[DepsRule]) -> _RuleList:
        extended = dict(earlier)
        for rule in rules:
            self._added += 1
            extended[rule.prefix] = (self._added, rule)
        return extended

    def _is_checkout(self, folder: str) -> bool:
        return self._tree.snapshot.exists(self._tree.full_path(f"{folder}.git"))

    def _note_review(self, folder: str) -> None:
        """A folder that is not checked can still ask for it, but its DEPS file may be of any other kind."""
        with suppress(IncguardError):
            deps = self.files.get(folder) or self._read(self._paths[folder])
            if deps.requires_review is not None:
                self._reviews[folder] = deps.requires_review

    def _reviewed_folder(self, included: str) -> str | None:
        if self._reviews:
            for folder in ancestors(folder_of(posixpath.normpath(included))):
                if folder in self._reviews:
                    return folder if self._reviews[folder] else None
        return None

    def _read(self, path: str) -> DepsFile:
        return parse_deps(self._tree.read_text(path), path)


@lru_cache(maxsize=10_000)
def _prefixes(included: str) -> list[str]:
    """Those by which a rule can match it."""
    return [included, *(folder[:-1] for folder in ancestors(folder_of(included))[:-1])]
