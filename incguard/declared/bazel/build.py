"""From Bazel's rules to the model of targets, as `layering_check` sees them."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property

from incguard.declared.bazel.advice import BazelAdvisor
from incguard.declared.bazel.queried import before_change, staleness
from incguard.declared.bazel.unlisted import (
    OUT_OF_REACH,
    generated_headers,
    open_ended_folders,
    unlisted_in,
    unlisted_targets,
)
from incguard.declared.project_files import ProjectFiles
from incguard.declared.targets import Build, Configuration, Key, Target, bits_by_key, closures
from incguard.errors import IncguardError
from incguard.fs.paths import relative_path
from incguard.fs.snapshot import Tree
from incguard.graph.endings import ASSEMBLY_ENDINGS, is_source, is_unit
from incguard.graph.names import normalize_path
from incguard.graph.unknown import Cause, Unknown
from incguard.graph.view import View
from incguard.link.sources import parse_macros
from incguard.readers.bazel.build_files import build_files, enclosing_workspace, read_build_files
from incguard.readers.bazel.query import read_query
from incguard.readers.bazel.rules import CC_KINDS, DEPS, FILES, UNKNOWN, Label, Origin, Rule, Workspaces
from incguard.readers.inputs import Input, Kind

# These may hold labels, and give no headers.
_HARMLESS = {"name", "data", "visibility", "tags", "args", "env", "copts", "linkopts", "target_compatible_with"}
_COMPILING_NOTHING = r"(pkg|py|java|sh|bzl|copy|write|diff)_|expand_template|alias|label_|filegroup|genrule"
_NOT_PARSED = (".inc", *ASSEMBLY_ENDINGS)


def query_input(project: ProjectFiles, query: str | None) -> Input | None:
    if query is None:
        return None
    return Input(Kind.BAZEL_QUERY, os.path.normpath(os.path.join(project.list_tree().root, query.replace("\\", "/"))))


def full_label(text: str) -> str:
    """As a target is named in findings. `//log` is `//log:log`."""
    package = text.partition("//")[2] if "//" in text else text
    text = text if "//" in text else f"//{text}"
    return text.lstrip("@") if ":" in package else f"{text.lstrip('@')}:{package.rpartition('/')[2]}"


def read_build(project: ProjectFiles, view: View, query: str | None) -> Build:
    """Raises IncguardError."""
    tree = project.list_tree()
    stale: list[Unknown] = []
    if given := query_input(project, query):
        workspaces = read_query(project.build_files, given.path, tree)
        if project.is_of_revision and project.other_tree:
            workspaces = before_change(workspaces, read_build_files(tree), read_build_files(project.other_tree()))
        else:
            stale = staleness(given.path, workspaces, tree)
    else:
        workspaces = _evaluated(tree, may_be_empty=project.is_of_revision)
    reader = _Reader(workspaces, tree, view)
    targets = reader.targets()
    open_ended = open_ended_folders(workspaces, reader.rules.values(), tree)
    unlisted = unlisted_targets(workspaces, reader.rules.values(), reader.listed, open_ended.keys(), view, tree)
    why_unknown = reader.why_unknown | {unlisted_in(folder): reason for folder, reason in open_ended.items()}
    advisor = BazelAdvisor(workspaces, why_unknown, has_query=bool(query))
    unchecked = [
        Unknown(Cause.UNEXPANDED, path, detail=advisor.explain(key))
        for key, target in unlisted.items()
        if target.is_guessed
        for path in filter(is_unit, target.files)
    ]
    configuration = Configuration("", targets | unlisted, generated_headers(workspaces, targets, view, tree))
    return Build([configuration], advisor, [*stale, *unchecked])


def _evaluated(tree: Tree, may_be_empty: bool) -> Workspaces:
    if marker := enclosing_workspace(tree):
        top = relative_path(os.path.dirname(marker))
        raise IncguardError(f"{relative_path(marker)}: the workspace starts above the root. Pass --source-root {top}")
    if not build_files(tree) and not may_be_empty:
        raise IncguardError(f"{relative_path(tree.root)}: there is no BUILD file here, so no Bazel target to check.")
    workspaces = read_build_files(tree)
    if workspaces.errors:
        raise IncguardError(
            f"{workspaces.errors[0]}. If Bazel does not read this file, add its folder to .bazelignore."
        )
    return workspaces


class _Reader:
    """`rules` are those that are, or may be, targets of C or C++. They list the files of `listed`."""

    def __init__(self, workspaces: Workspaces, tree: Tree, view: View) -> None:
        self._workspaces = workspaces
        self._tree = tree
        self._view = view
        self.why_unknown: dict[Key, str] = {}  # for each target that has something which could not be told
        self._of_cc = {path for rule in workspaces.cc_rules for path in self._all_files(rule)}
        self._guessed = {label: rule for label, rule in workspaces.rules.items() if self._may_be_cc(rule)}
        self.rules = {rule.label: rule for rule in workspaces.cc_rules} | self._guessed
        self.listed = self._of_cc.union(*map(self._all_files, self._guessed.values()))
        self._by_folder: dict[str, list[Rule]] = defaultdict(list)
        for rule in self.rules.values():
            self._by_folder[rule.label.folder].append(rule)

    def targets(self) -> dict[Key, Target]:
        targets = {str(label): self._target(rule) for label, rule in self.rules.items()}
        given = {str(label): self._macros(rule) for label, rule in self.rules.items()}
        by_source: dict[str, set[str]] = defaultdict(set)
        for key, target in targets.items():
            for path in target.sources:
                by_source[path].update(given[key])
        # These reach every dependent, so a target may have one that it does not list.
        passed = {str(label): parse_macros(rule.strings("defines")) for label, rule in self.rules.items()}
        bits = bits_by_key(set().union(*passed.values()))
        own = {key: sum(map(bits.__getitem__, macros)) for key, macros in passed.items()}
        inherited = closures(own, {key: {*target.uses, *target.may_use} for key, target in targets.items()})
        for key, target in targets.items():
            # .bazelrc may set any macro. But one that only another compiler of its sources sets is meant to be off.
            of_others = set().union(*map(by_source.__getitem__, target.sources)) - given[key].keys()
            lacked = [name for name in of_others if not bits.get(name, 0) & inherited[key]]
            defined = {name: value for name, value in given[key].items() if value is not None}
            targets[key] = target._replace(macros=dict.fromkeys(lacked) | defined)
        return targets

    def _may_be_cc(self, rule: Rule) -> bool:
        """A rule or a macro of which we know only the attributes."""
        if rule.is_cc or rule.origin == Origin.NATIVE or re.match(_COMPILING_NOTHING, rule.kind):
            return False
        paths = self._all_files(rule)
        has_cc_deps = not self._cc_labels.isdisjoint(self._workspaces.labels(rule, "deps"))
        passes_on = has_cc_deps and not rule.strings(*FILES)
        return passes_on or bool(self._files(rule, "hdrs")) or any(map(is_source, paths - self._of_cc))

    @cached_property
    def _cc_labels(self) -> set[Label]:
        return {rule.label for rule in self._workspaces.cc_rules}

    def _target(self, rule: Rule) -> Target:
        key = str(rule.label)
        elsewhere = self._all_files(rule) - self._files(rule, *FILES)
        own = self._files(rule, "srcs", "non_arc_srcs") | set(filter(is_unit, elsewhere))
        headers = self._files(rule, "hdrs") | elsewhere - own
        exported = headers | self._files(rule, "textual_hdrs")
        # Clang sees these only as part of the target's other files.
        textual = (exported - headers - own) | {path for path in own | headers if path.lower().endswith(_NOT_PARSED)}
        # So one that nothing includes is not judged, and it does not matter if its ending kept it from being read.
        unread = textual - self._view.graph.ids.keys()
        deps = self._workspaces.labels(rule, "deps")
        used = [*deps, *self._workspaces.labels(rule, "implementation_deps")]
        is_guessed = rule.label in self._guessed
        if is_guessed:
            own -= self._of_cc
            self.why_unknown[key] = f"{rule.kind} at {rule.path}:{rule.line} {self._why_unexpanded(rule)}"
        elif rule.has(UNKNOWN, *DEPS):
            self.why_unknown[key] = f"its deps at {rule.path}:{rule.line} have a value from another repository"
        is_off = "-layering_check" in rule.unconditional("features") or (
            "-layering_check" in rule.strings("package_features") and "layering_check" not in rule.strings("features")
        )
        return Target(
            name=key,
            sources=set(filter(is_unit, own - textual)),
            files=(own | exported) - unread,
            private=frozenset() if is_guessed else own - exported,
            textual=textual,
            uses={*map(str, used), OUT_OF_REACH},
            headers_use={*map(str, deps), OUT_OF_REACH},
            is_checked=not is_off,
            may_use=self._may_use(rule, used),
            may_use_anything=rule.has(UNKNOWN, *DEPS),
            is_guessed=is_guessed,
        )

    def _why_unexpanded(self, rule: Rule) -> str:
        if problem := self._problems.get((rule.path, rule.line)):
            return f"could not be expanded ({problem})"
        return "comes from another repository" if rule.origin == Origin.FOREIGN else "is no cc_ rule of Bazel's"

    @cached_property
    def _problems(self) -> dict[tuple[str, int], str]:
        return {(each.path, each.line): each.problem for each in self._workspaces.unread}

    def _may_use(self, rule: Rule, used: Iterable[Label]) -> set[Key]:
        """What a macro may make of its other attributes, and what the dependencies that we do not know may give."""
        reasons = {key: f"{label} may stand for it" for label in used for key in self._behind(label)}
        for name in _other_attributes(rule):
            labels = self._workspaces.labels(rule, name)
            for label in labels if any(text.startswith(("//", ":", "@")) for text in rule.strings(name)) else ():
                reason = f"{rule.kind} at {rule.path}:{rule.line} has it in `{name}`"
                reasons.update(dict.fromkeys([str(label), *self._behind(label)], reason))
        self.why_unknown.update({f"{rule.label} {key}": reason for key, reason in reasons.items()})
        return set(reasons)

    def _behind(self, label: Label) -> list[Key]:
        """The targets whose headers a dependency may give, besides those that it is known to have."""
        if label.is_foreign:
            return []
        rule = self._workspaces.rules.get(label)
        if rule is None:
            # A macro may have made it, most likely of a call whose name it starts with.
            siblings = self._by_folder.get(label.folder, ())
            macros = [each for each in siblings if each.kind not in CC_KINDS or not each.label.is_known]
            likely = [each for each in macros if label.name.startswith(each.label.name)]
            is_proto = re.search(r"proto|grpc", label.name) is not None
            return [*(str(each.label) for each in likely or ([] if is_proto else macros)), unlisted_in(label.folder)]
        if not rule.is_cc and rule.origin != Origin.NATIVE:
            inner = self._workspaces.labels(rule, *sorted(rule.attributes.keys() - _HARMLESS))
            return [*map(str, inner), *([unlisted_in(label.folder)] if label in self._guessed else [])]
        if rule.has(UNKNOWN, "hdrs", "textual_hdrs"):
            return [*(str(each.label) for each in self._by_folder[label.folder]), unlisted_in(label.folder)]
        return []

    def _macros(self, rule: Rule) -> dict[str, str | None]:
        """None for one that may be set or not, as by one branch of a select()."""

        def given(strings_of: Callable[[str], list[str]]) -> dict[str, str | None]:
            in_flags = re.findall(r"(?<!\S)[-/]D(\S+)", " ".join(strings_of("copts")))
            return parse_macros([*strings_of("defines"), *strings_of("local_defines"), *in_flags])

        undefined = re.findall(r"(?<!\S)[-/]U(\w+)", " ".join(rule.strings("copts")))
        return dict.fromkeys(given(rule.strings)) | given(rule.unconditional) | dict.fromkeys(undefined)

    def _all_files(self, rule: Rule) -> set[str]:
        return self._files(rule, *FILES) | set(filter(is_source, self._files(rule, *_other_attributes(rule))))

    def _files(self, rule: Rule, *attributes: str) -> set[str]:
        return set(filter(None, map(self._tree.real, map(normalize_path, self._workspaces.files(rule, *attributes)))))


def _other_attributes(rule: Rule) -> list[str]:
    """Those of which only the macro knows what it makes."""
    if rule.kind in CC_KINDS:
        return []
    return sorted(rule.attributes.keys() - _HARMLESS - {*DEPS, *FILES})
