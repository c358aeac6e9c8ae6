"""From Bazel's rules to the model of targets, as `layering_check` sees them."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property

from incguard.declared.bazel.advice import BazelAdvisor
from incguard.declared.project_files import ProjectFiles
from incguard.declared.targets import Build, Configuration, Key, Owners, Target, bits_by_key, closures
from incguard.errors import IncguardError, examples
from incguard.fs.paths import relative_path
from incguard.fs.snapshot import Tree
from incguard.graph.endings import ASSEMBLY_ENDINGS, is_source, is_unit
from incguard.graph.names import ancestors, folder_of, name_of, normalize_path
from incguard.graph.unknown import Cause, Unknown
from incguard.graph.view import View
from incguard.link.sources import parse_macros
from incguard.readers.bazel.build_files import build_files, enclosing_workspace, is_build_file, read_build_files
from incguard.readers.bazel.query import COMMAND, read_query
from incguard.readers.bazel.rules import CC_KINDS, UNKNOWN, Label, Origin, Rule, Workspaces
from incguard.readers.inputs import Input, Kind

_FILES = ("srcs", "hdrs", "textual_hdrs", "non_arc_srcs")
_DEPS = ("deps", "implementation_deps")
# These may hold labels, and give no headers.
_HARMLESS = {"name", "data", "visibility", "tags", "args", "env", "copts", "linkopts", "target_compatible_with"}
_COMPILING_NOTHING = r"(pkg|py|java|sh|bzl|copy|write|diff)_|expand_template|alias|label_|filegroup|genrule"
_NOT_PARSED = (".inc", *ASSEMBLY_ENDINGS)
_OUT_OF_REACH = "out of reach"  # the key of the files that an include most likely does not mean
_CHECKOUT_NANOSECONDS = 500_000_000  # a checkout writes a query and its BUILD files in any order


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
            workspaces = _before_change(workspaces, read_build_files(tree), read_build_files(project.other_tree()))
        else:
            stale = _staleness(given.path, workspaces, tree)
    else:
        workspaces = _evaluated(tree, may_be_empty=project.is_of_revision)
    reader = _Reader(workspaces, tree, view)
    targets = reader.targets()
    configuration = Configuration("", targets, reader.generated_headers(targets))
    advisor = BazelAdvisor(workspaces, reader.why_unknown, has_query=bool(query))
    return Build([configuration], advisor, [*stale, *reader.unchecked_sources(advisor)])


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
    def __init__(self, workspaces: Workspaces, tree: Tree, view: View) -> None:
        self._workspaces = workspaces
        self._tree = tree
        self._view = view
        self.why_unknown: dict[Key, str] = {}  # for each target that has something which could not be told
        self._of_cc = {path for rule in workspaces.cc_rules for path in self._all_files(rule)}
        self._guessed = {label: rule for label, rule in workspaces.rules.items() if self._may_be_cc(rule)}
        self._rules = {rule.label: rule for rule in workspaces.cc_rules} | self._guessed
        self._by_folder: dict[str, list[Rule]] = defaultdict(list)
        for rule in self._rules.values():
            self._by_folder[rule.label.folder].append(rule)

    def targets(self) -> dict[Key, Target]:
        targets = {str(label): self._target(rule) for label, rule in self._rules.items()}
        given = {str(label): self._macros(rule) for label, rule in self._rules.items()}
        by_source: dict[str, set[str]] = defaultdict(set)
        for key, target in targets.items():
            for path in target.sources:
                by_source[path].update(given[key])
        # These reach every dependent, so a target may have one that it does not list.
        inherited = {name.partition("=")[0] for rule in self._rules.values() for name in rule.strings("defines")}
        for key, target in targets.items():
            # .bazelrc may set any macro. But one that only another compiler of its sources sets is meant to be off.
            lacked = set().union(*map(by_source.__getitem__, target.sources)) - given[key].keys() - inherited
            defined = {name: value for name, value in given[key].items() if value is not None}
            targets[key] = target._replace(macros=dict.fromkeys(lacked) | defined)
        return targets | self._unlisted

    def generated_headers(self, targets: Mapping[Key, Target]) -> dict[tuple[str, str], Owners]:
        view = self._view
        by_spelling: dict[str, set[Key]] = defaultdict(set)
        for rule in self._workspaces.cc_rules:
            paths = [path for path in self._workspaces.files(rule, *_FILES) if self._tree.real(path) is None]
            paths = [path for path in paths if is_source(path) and not self._is_of_proto(path)]
            for header in self._workspaces.spellings(rule, paths):
                by_spelling[header.spelling].add(str(rule.label))
        if not by_spelling:
            return {}
        bits = bits_by_key(targets)
        below = closures(bits, {key: target.uses for key, target in targets.items()})
        reached: dict[str, int] = defaultdict(int)
        for key, target in targets.items():
            for path in target.files:
                reached[path] |= below[key]
        named = {}
        for include in view.includes_of(view.graph.externals, view.files):
            path, spelling = view.paths[include.source], include.spelling or ""
            owners = by_spelling.get(spelling, set())
            near = [owner for owner in owners if reached[path] & bits[owner]]
            # A bare name that no dependency leads to may be any library's.
            if near or (owners and "/" in spelling):
                named[path, spelling] = tuple(sorted(near or owners))
        return named

    def unchecked_sources(self, advisor: BazelAdvisor) -> Iterator[Unknown]:
        """Those that may be a target's, in a package that is not known in full."""
        for key, target in self._unlisted.items():
            for path in filter(is_unit, target.files) if target.is_guessed else ():
                yield Unknown(Cause.UNEXPANDED, path, detail=advisor.explain(key))

    def _may_be_cc(self, rule: Rule) -> bool:
        """A rule or a macro of which we know only the attributes."""
        if rule.is_cc or rule.origin == Origin.NATIVE or re.match(_COMPILING_NOTHING, rule.kind):
            return False
        paths = self._all_files(rule)
        passes_on = not rule.strings(*_FILES) and any(
            each in self._cc_labels for each in self._workspaces.labels(rule, "deps")
        )
        return passes_on or bool(self._files(rule, "hdrs")) or any(map(is_source, paths - self._of_cc))

    @cached_property
    def _cc_labels(self) -> set[Label]:
        return {rule.label for rule in self._workspaces.cc_rules}

    def _target(self, rule: Rule) -> Target:
        key = str(rule.label)
        elsewhere = self._all_files(rule) - self._files(rule, *_FILES)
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
        elif rule.has(UNKNOWN, *_DEPS):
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
            uses={*map(str, used), _OUT_OF_REACH},
            headers_use={*map(str, deps), _OUT_OF_REACH},
            is_checked=not is_off,
            may_use=self._may_use(rule, used),
            may_use_anything=rule.has(UNKNOWN, *_DEPS),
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
            macros = [
                each
                for each in self._by_folder.get(label.folder, ())
                if each.kind not in CC_KINDS or each.label.name[0] == "("
            ]
            likely = [each for each in macros if label.name.startswith(each.label.name)]
            is_proto = re.search(r"proto|grpc", label.name) is not None
            return [*(str(each.label) for each in likely or ([] if is_proto else macros)), _unlisted_in(label.folder)]
        if not rule.is_cc and rule.origin != Origin.NATIVE:
            inner = [
                each for name in rule.attributes.keys() - _HARMLESS for each in self._workspaces.labels(rule, name)
            ]
            return [*map(str, inner), *([_unlisted_in(label.folder)] if label in self._guessed else [])]
        if rule.has(UNKNOWN, "hdrs", "textual_hdrs"):
            return [*(str(each.label) for each in self._by_folder[label.folder]), _unlisted_in(label.folder)]
        return []

    def _macros(self, rule: Rule) -> dict[str, str | None]:
        """None for one that may be set or not, as by one branch of a select()."""

        def given(strings_of: Callable[[str], list[str]]) -> dict[str, str | None]:
            in_flags = re.findall(r"(?<!\S)[-/]D(\S+)", " ".join(strings_of("copts")))
            return parse_macros([*strings_of("defines"), *strings_of("local_defines"), *in_flags])

        undefined = re.findall(r"(?<!\S)[-/]U(\w+)", " ".join(rule.strings("copts")))
        return dict.fromkeys(given(rule.strings)) | given(rule.unconditional) | dict.fromkeys(undefined)

    @cached_property
    def _unlisted(self) -> dict[Key, Target]:
        """For each package, a target with no name that has the files which no real one lists."""
        packages = build_files(self._tree)
        open_ended = self._open_ended(packages.keys())
        self.why_unknown.update({_unlisted_in(folder): reason for folder, reason in open_ended.items()})
        listed = self._of_cc.union(*map(self._all_files, self._guessed.values()))
        unlisted = {self._view.paths[file] for file in self._view.files} - listed
        out_of_reach = self._out_of_reach(unlisted)
        by_package: dict[str, set[str]] = defaultdict(set)
        for path in unlisted:
            package = next((each for each in ancestors(folder_of(path)) if each in packages or each in open_ended), "")
            if package in open_ended or path not in out_of_reach:
                by_package[package].add(path)
                out_of_reach.discard(path)
        of_protos = set(filter(self._is_of_proto, self._of_cc))
        targets = {_OUT_OF_REACH: Target("", files=out_of_reach | of_protos, is_checked=False)}
        for folder, paths in by_package.items():
            targets[_unlisted_in(folder)] = Target("", files=paths, is_checked=False, is_guessed=folder in open_ended)
        return targets

    def _is_of_proto(self, path: str) -> bool:
        """Then any rule for protocol buffers may make a header of that name too."""
        stem, is_made, _ = name_of(path).replace(".upb", ".pb").partition(".pb")
        return bool(is_made) and f"{stem}.proto" in self._protos

    @cached_property
    def _protos(self) -> set[str]:
        rules = [rule for rule in self._workspaces.rules.values() if "proto" in rule.kind]
        return {name_of(path) for rule in rules for path in self._workspaces.files(rule, "srcs")}

    def _open_ended(self, packages: Iterable[str]) -> dict[str, str]:
        """The folders that may have more targets or files than we know of, each with the reason."""
        workspaces = self._workspaces
        own = [rule for rule in workspaces.rules.values() if rule.origin == Origin.OWN]
        recorded = {(rule.path, rule.line) for rule in own if rule.strings(*_FILES) and not rule.has(UNKNOWN, *_FILES)}
        reasons = {}
        for path, line, problem in reversed(workspaces.unread):
            if (path, line) not in recorded:
                reasons[folder_of(path)] = f"{path}:{line} could not be evaluated ({problem})"
        for rule in self._rules.values():
            if rule.has(UNKNOWN, *_FILES):
                reasons[rule.label.folder] = f"{rule.path}:{rule.line} lists files that are not known"
        for folder in set(workspaces.names.values()).difference(
            [""], packages, map(folder_of, filter(is_build_file, self._tree.files))
        ):
            reasons[folder] = f"{folder} is a repository whose BUILD file is elsewhere"
        return reasons

    def _out_of_reach(self, paths: Iterable[str]) -> set[str]:
        """Those that no include finds from its own folder or one that Bazel searches, as a generated header's copy."""
        view = self._view
        searched: set[str] = set()
        for rule in self._rules.values():
            searched.update([rule.label.workspace], self._workspaces.search_folders(rule))
            searched.update(self._workspaces.own_search_folders(rule))
        unfound = set(paths)
        for include in view.includes_of({view.graph.ids[path] for path in unfound}, view.files):
            path, spelling = view.paths[include.target], include.spelling or ""
            if (
                path.removesuffix(spelling) in searched
                or normalize_path(folder_of(view.paths[include.source]) + spelling) == path
            ):
                unfound.discard(path)
        return unfound

    def _all_files(self, rule: Rule) -> set[str]:
        return self._files(rule, *_FILES) | set(filter(is_source, self._files(rule, *_other_attributes(rule))))

    def _files(self, rule: Rule, *attributes: str) -> set[str]:
        return set(filter(None, map(self._tree.real, map(normalize_path, self._workspaces.files(rule, *attributes)))))


def _unlisted_in(folder: str) -> Key:
    return f"unlisted {folder}"


def _other_attributes(rule: Rule) -> list[str]:
    """Those of which only the macro knows what it makes."""
    if rule.kind in CC_KINDS:
        return []
    return sorted(rule.attributes.keys() - _HARMLESS - {*_DEPS, *_FILES})


# A query is made by hand, so it can be out of date, and a revision has only today's.


def _staleness(query: str, workspaces: Workspaces, tree: Tree) -> list[Unknown]:
    made_at = (tree.snapshot.modified_at(query) or 0) + _CHECKOUT_NANOSECONDS
    listed = {path for rule in workspaces.rules.values() for path in workspaces.files(rule, *_FILES)}
    # A glob may take a new source.
    telling = [path for path in tree.files if path.endswith(".bzl") or (is_unit(path) and path not in listed)]
    telling += build_files(tree).values()
    newer = sorted(path for path in telling if (tree.snapshot.modified_at(tree.full_path(path)) or 0) > made_at)
    name = relative_path(query)
    message = f"{name} is stale: it was made before {examples(newer)} changed. Run `{COMMAND} > {name}`."
    return [Unknown(Cause.STALE_BUILD, path, detail=message) for path in newer[:1]]


def _before_change(queried: Workspaces, old: Workspaces, new: Workspaces) -> Workspaces:
    """Takes back what the BUILD files alone show of the change."""
    rules = [rule for label, rule in old.rules.items() if label not in new.rules]
    for label, rule in queried.rules.items():
        written = label if label in new.rules else label._replace(name=rule.name_in_file or "")
        if written not in new.rules:
            rules.append(rule)
        elif written in old.rules:
            attributes = dict(rule.attributes)
            for name in (*_DEPS, *_FILES, "actual"):
                then, now = (_labels_in(each, each.rules[written], name) for each in (old, new))
                attributes[name] = sorted((_labels_in(queried, rule, name) - (now - then)) | (then - now))
            rules.append(rule._replace(attributes=attributes))
    return Workspaces(rules, queried.names, queried.unread)


def _labels_in(workspaces: Workspaces, rule: Rule, attribute: str) -> set[str]:
    """As a query spells them. Those of other repositories do not matter."""
    labels = [workspaces.label(text, rule.label) for text in rule.strings(attribute)]
    names = {folder: name for name, folder in workspaces.names.items() if folder}
    return {f"@{names.get(each.workspace, '')}//{each.package}:{each.name}" for each in labels if not each.is_foreign}
