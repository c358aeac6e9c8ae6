"""What a tree's DEPS files add up to for each folder, as Chromium's checkdeps has it."""

import posixpath
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from incguard.declared.deps_file import ALLOW, DepsFile, DepsRule, parse_deps
from incguard.errors import IncguardError
from incguard.fs.files import cause_of
from incguard.fs.text import decode
from incguard.fs.tree import Tree
from incguard.graph.names import ancestors, folder_of, name_of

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
        try:
            return parse_deps(decode(self._tree.read(path)), path)
        except OSError as error:
            raise IncguardError(f"{path}: cannot be read: {cause_of(error)}") from None


@lru_cache(maxsize=10_000)
def _prefixes(included: str) -> list[str]:
    """Those by which a rule can match it."""
    return [included, *(folder[:-1] for folder in ancestors(folder_of(included))[:-1])]
