"""Bazel's targets as plain data, and how they name each other and their files."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from incguard.graph.names import normalize_path

# These stand among an attribute's strings. `evaluator.py` has them too.
UNKNOWN = "<unknown>"  # there may be any others
SELECTED = "<selected>"  # before and after those of all the branches of a select()
OR = "<or>"  # between the branches of a select() of strings

CC_KINDS = ("cc_library", "cc_binary", "cc_test", "cc_import", "objc_library")
FILES = ("srcs", "hdrs", "textual_hdrs", "non_arc_srcs")
DEPS = ("deps", "implementation_deps")
# The kinds of rule that stand for other labels, each with the attribute that has those.
_ALIASES = {"alias": "actual", "label_flag": "build_setting_default", "label_setting": "build_setting_default"}
_OUTPUTS = ("outs", "out", "output", "outputs")


class Origin:
    """Of the function that was called."""

    NATIVE = "native"
    FOREIGN = "foreign"  # another repository has it
    RULE = "rule"  # it is written in Starlark, and only Bazel can tell what it does
    UNEXPANDED = "unexpanded"  # a macro of this repository


class Label(NamedTuple):
    workspace: str  # its folder, or `@name` if it is not in the project
    package: str
    name: str

    def __str__(self) -> str:
        return f"{self.workspace.rstrip('/')}//{self.package}:{self.name}"

    @property
    def folder(self) -> str:
        return f"{self.workspace}{self.package}/" if self.package else self.workspace

    @property
    def is_known(self) -> bool:
        """A rule whose name is not has a description in brackets."""
        return not self.name.startswith("(")

    @property
    def is_foreign(self) -> bool:
        return self.workspace.startswith("@")


class Rule(NamedTuple):
    label: Label
    kind: str
    origin: str
    attributes: Mapping[str, Sequence[str]]  # with the package's defaults
    path: str  # of its BUILD file
    line: int
    name_in_file: str | None  # that of the call which made it, if it is written out there
    is_of_macro: bool = False
    takes_deps: bool = True  # a label that is added to the call's `deps` goes to its own

    def strings(self, *names: str) -> list[str]:
        """Those that are known."""
        texts = [text for name in names for each in self.attributes.get(name, ()) for text in each.split(OR)]
        return [text for text in texts if UNKNOWN not in text and SELECTED not in text]

    def unconditional(self, name: str) -> list[str]:
        """Those of an attribute's strings that are in no select()."""
        between_marks = "\n".join(self.attributes.get(name, ())).split(SELECTED)
        return [text for part in between_marks[::2] for text in part.split("\n") if text]

    def has(self, mark: str, *names: str) -> bool:
        return any(mark in text for name in names for text in self.attributes.get(name, ()))

    @property
    def is_test_only(self) -> bool:
        return self.kind.endswith("_test") or self.strings("testonly") == ["1"]

    @property
    def is_cc(self) -> bool:
        """Another repository knows none of our targets, so its wrapper of a cc_ rule can add none of them."""
        if self.origin == Origin.FOREIGN and re.search(r"(^|[_.])cc_(?!.*(proto|grpc|embed|toolchain))", self.kind):
            return "name" in self.attributes
        return self.origin in (Origin.NATIVE, Origin.FOREIGN) and self.kind in CC_KINDS


class Unread(NamedTuple):
    """A statement of a BUILD file that could not be evaluated, or a package that a query left out."""

    path: str
    line: int
    problem: str


class Header(NamedTuple):
    """A file that a spelling leads to, for a target and for all that depend on it."""

    spelling: str
    path: str


class Workspaces:
    """All of a project's. `names` has the folder of each, by the name that it has as a repository."""

    def __init__(
        self, rules: Iterable[Rule], names: Mapping[str, str], unread: Sequence[Unread], errors: Sequence[str] = ()
    ) -> None:
        self.rules = {rule.label: rule for rule in rules}
        self.names = names
        self.unread = unread
        self.errors = errors  # of files that are no Starlark

    def label(self, text: str, base: Label) -> Label:
        repository, slashes, rest = text.partition("//")
        if not slashes and not text.startswith("@"):
            return base._replace(name=text.removeprefix(":"))
        name = repository.lstrip("@")
        workspace = self.names.get(name.rstrip("+~"), f"@{name}") if name else base.workspace
        package, _, target = rest.partition(":")
        return Label(workspace, package, target or package.rpartition("/")[2] or name)

    def labels(self, rule: Rule, *attributes: str) -> list[Label]:
        """An alias is replaced by all that it may stand for."""
        return list(_expanded(self._written(rule, *attributes), self.aliases))

    def past_aliases(self, label: Label) -> list[Label]:
        return list(_expanded([label], self.aliases))

    def files(self, rule: Rule, *attributes: str) -> list[str]:
        """By their paths from the root. A generated one has the path that it would have in the sources."""
        paths = []
        for label in _expanded(self._written(rule, *attributes), self._groups):
            if label in self.rules and label.name not in self.rules[label].strings(*_OUTPUTS):
                paths += [label.folder + name for name in self.rules[label].strings(*_OUTPUTS)]
            elif not label.is_foreign:
                paths.append(label.folder + label.name)
        return paths

    def prefixed_headers(self, rule: Rule) -> Iterator[Header]:
        """Those that `include_prefix` and `strip_include_prefix` give another spelling."""
        prefixes, strips = rule.strings("include_prefix"), rule.strings("strip_include_prefix")
        if not any(prefixes) and not any(strips):
            return
        paths = self.files(rule, "hdrs", "textual_hdrs")
        for strip in strips or [""]:
            stripped = _folder(rule.label.workspace if strip.startswith("/") else rule.label.folder, strip)
            for prefix in prefixes or [""]:
                below = [path for path in paths if path.startswith(stripped)]
                yield from (Header(normalize_path(f"./{prefix}/{path[len(stripped) :]}"), path) for path in below)

    def spellings(self, rule: Rule, paths: Iterable[str]) -> list[Header]:
        """Of some of its files: from the top of the workspace, from its `includes`, and by its prefixes."""
        folders = [rule.label.workspace, *self.search_folders(rule)]
        headers = [Header(path.removeprefix(each), path) for path in paths for each in folders if path.startswith(each)]
        known = {header.path for header in headers}
        return headers + [header for header in self.prefixed_headers(rule) if header.path in known]

    def search_folders(self, rule: Rule) -> list[str]:
        """Those of `includes`, which its dependents search too."""
        return [_folder(rule.label.folder, each) for each in rule.strings("includes")]

    def own_search_folders(self, rule: Rule) -> list[str]:
        flags = " ".join(rule.strings("copts", "cxxopts", "conlyopts"))
        found = re.findall(r"(?<!\S)-(?:I|isystem|iquote) ?([^\s$/][^\s$]*)(?!\S)", flags)
        return [_folder(rule.label.workspace, each) for each in found]

    @cached_property
    def cc_rules(self) -> list[Rule]:
        return [rule for rule in self.rules.values() if rule.is_cc]

    @cached_property
    def aliases(self) -> dict[Label, list[Label]]:
        """Each with what it may stand for. A rule that is given libraries and no file can only forward those."""
        libraries = {rule.label for rule in self.cc_rules if rule.kind not in ("cc_binary", "cc_test")}
        aliases = {}
        for label, rule in self.rules.items():
            if rule.kind in _ALIASES:
                aliases[label] = self._written(rule, _ALIASES[rule.kind])
            elif rule.origin == Origin.RULE and not rule.strings(*FILES, *_OUTPUTS):
                given = sorted(libraries.intersection(self._written(rule, *rule.attributes.keys() - {"name"})))
                # Among several, those in `deps` may be only what the others need.
                if len(given) == 1 or (given and libraries.isdisjoint(self._written(rule, "deps"))):
                    aliases[label] = given
        return aliases

    @cached_property
    def _groups(self) -> dict[Label, list[Label]]:
        groups = {label: self._written(rule, "srcs") for label, rule in self.rules.items() if rule.kind == "filegroup"}
        return self.aliases | groups

    def _written(self, rule: Rule, *attributes: str) -> list[Label]:
        return [self.label(text, rule.label) for text in rule.strings(*attributes)]


def _expanded(labels: Iterable[Label], inner: Mapping[Label, list[Label]]) -> Iterator[Label]:
    """Each key of `inner` is replaced by its labels."""
    pending = list(dict.fromkeys(labels))
    seen = set(pending)
    for label in pending:
        if label in inner:
            pending += [each for each in dict.fromkeys(inner[label]) if each not in seen]
            seen.update(inner[label])
        else:
            yield label


def _folder(base: str, relative: str) -> str:
    path = normalize_path(f"./{base}{relative.lstrip('/')}").rstrip("/")
    return "" if path in ("", ".") else f"{path}/"
