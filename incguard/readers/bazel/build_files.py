"""Finds a project's workspaces and packages, and has their BUILD files evaluated."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from importlib.util import find_spec
from typing import Any

from incguard.errors import IncguardError
from incguard.fs.child import run_script
from incguard.fs.snapshot import Tree
from incguard.fs.text import to_nfc
from incguard.graph.endings import is_source
from incguard.graph.names import ancestors, folder_of, is_absolute, name_of, normalize_path
from incguard.readers.bazel.rules import UNKNOWN, Label, Origin, Rule, Unread, Workspaces

MAX_SECONDS = 10  # for one BUILD file, with all that it loads
MAX_MEGABYTES = 1024
_MARKERS = ("MODULE.bazel", "REPO.bazel", "WORKSPACE", "WORKSPACE.bazel")
_BUILD_NAMES = ("BUILD", "BUILD.bazel")  # the last wins
_DEFAULTS = {"default_visibility": "visibility", "default_testonly": "testonly"}


def workspace_markers(tree: Tree) -> list[str]:
    return sorted(path for path in tree.files if path.endswith(_MARKERS) and name_of(path) in _MARKERS)


def is_build_file(path: str) -> bool:
    return name_of(path) in _BUILD_NAMES


def build_files(tree: Tree) -> dict[str, str]:
    """By their folders, without those that .bazelignore names."""
    paths = [path for path in (*tree.files, *tree.aliases) if path.endswith((*_BUILD_NAMES, ".bazelignore"))]
    ignored = tuple(
        f"{normalize_path(folder_of(path) + line.strip()).rstrip('/')}/"
        for path in paths
        if name_of(path) == ".bazelignore"
        for line in _text(tree, path).splitlines()
        if line.strip()
    )
    kept = [path for path in sorted(paths) if is_build_file(path) and not path.startswith(ignored)]
    return {folder_of(path): path for path in kept}


def workspace_names(tree: Tree) -> dict[str, str]:
    """The folder of each workspace in the project, by each name that it has as a repository."""
    names = {}
    # The name that the outer workspace uses comes last.
    for marker in sorted(workspace_markers(tree), key=lambda path: -path.count("/")):
        text = re.sub(r"(?m)^\s*#.*", "", _text(tree, marker))
        calls = re.findall(r"(\w+)\s*\(([^()]*)", text)
        for call, arguments in sorted(calls, key=lambda each: each[0] == "bazel_dep"):
            values = dict(re.findall(r"""(\w+)\s*=\s*["']([^"']*)""", arguments))
            own_names = [values[key] for key in ("name", "repo_name", "module_name") if key in values]
            if call in ("module", "workspace"):
                names.update(dict.fromkeys(own_names, folder_of(marker)))
            elif "local_" in call and "path" in values and not is_absolute(values["path"]):
                folder = normalize_path(f"./{folder_of(marker)}{values['path']}")
                names.update(dict.fromkeys(own_names, f"{folder}/"))
            elif call == "bazel_dep" and values.get("name") in names:
                names.update(dict.fromkeys(own_names, names[values["name"]]))
    return {name: "" if folder == "./" else folder for name, folder in names.items() if ".." not in folder}


@lru_cache(maxsize=2)
def read_build_files(tree: Tree) -> Workspaces:
    """Raises IncguardError. The reader of sources and the rule both need it, as a revision's do, so it is kept."""
    if find_spec("starlark") is None:
        raise IncguardError(
            "BUILD files are read with starlark-pyo3, which has no wheel for this platform. Install Rust and run "
            "`pip install starlark-pyo3`, or give the rule a `query`."
        )
    by_folder = build_files(tree)
    names = workspace_names(tree)
    packages = _packages(tree, by_folder, set(map(folder_of, workspace_markers(tree))))
    paths = [*by_folder.values(), *(path for path in (*tree.files, *tree.aliases) if path.endswith(".bzl"))]
    job = {
        "texts": {path: _text(tree, path) for path in paths},
        "packages": list(packages.values()),
        "workspaces": names,
        "seconds": MAX_SECONDS,
        "megabytes": MAX_MEGABYTES,
    }
    ended = run_script(os.path.join(os.path.dirname(__file__), "evaluator.py"), json.dumps(job))
    # The last line may be cut off.
    events = [json.loads(line) for line in ended.output.split("\n")[:-1]]
    if not ended.succeeded:
        raise _past_limit(events, ended.errors)
    errors = [f"{event[1]}:{event[2]}: {event[3]}" for event in events if event[0] == "syntax"]
    rules, unread = _rules_in(events, packages)
    return Workspaces(rules, names, unread, errors)


def enclosing_workspace(tree: Tree) -> str | None:
    """The marker of one that the root is only a part of."""
    if any(marker in tree.files for marker in _MARKERS):
        return None
    folder = tree.root
    while folder != os.path.dirname(folder) and tree.snapshot.repository_top(folder) != folder:
        folder = os.path.dirname(folder)
        if found := [path for name in _MARKERS if tree.snapshot.is_file(path := os.path.join(folder, name))]:
            return found[0]
    return None


def _text(tree: Tree, path: str) -> str:
    """The library takes no tab even where Bazel does."""
    return to_nfc(re.sub(r"\r\n?", "\n", tree.read_text(path))).replace("\t", " ")


def _packages(tree: Tree, by_folder: Mapping[str, str], workspaces: set[str]) -> dict[str, dict[str, Any]]:
    """By the path of their BUILD files, as the evaluator wants them."""
    packages: dict[str, dict[str, Any]] = {}
    for folder, path in by_folder.items():
        workspace = next((each for each in ancestors(folder) if each in workspaces), "")
        name = folder.removeprefix(workspace).rstrip("/")
        packages[path] = {"path": path, "workspace": workspace, "name": name, "files": []}
    for path in sorted((*tree.files, *tree.aliases)):
        for folder in ancestors(folder_of(path)):
            if folder in by_folder:
                packages[by_folder[folder]]["files"].append(path.removeprefix(folder))
                break
    return packages


def _past_limit(events: Sequence[list[Any]], errors: str) -> IncguardError:
    places = [f"{event[1]}:{event[2]}" for event in events if event[0] == "at"]
    if not places or ("Traceback" in errors and "memory" not in errors.lower()):
        return IncguardError(
            f"{''.join(places[-1:]) or 'the BUILD files'}: cannot be evaluated: {errors.strip()[-300:]}"
        )
    limit = f"{MAX_SECONDS} seconds" if "Timeout" in errors else f"{MAX_MEGABYTES} MB, or is nested too deeply"
    return IncguardError(f"{places[-1]}: evaluating this takes more than {limit}. Mend it, or give the rule a `query`.")


def _rules_in(
    events: Iterable[list[Any]], packages: Mapping[str, Mapping[str, Any]]
) -> tuple[list[Rule], list[Unread]]:
    rules: list[Rule] = []
    unread = []
    package: Mapping[str, Any] = {}
    defaults: dict[str, list[str]] = {}
    path, line, name_in_file = "", 0, None
    first = 0  # of the rules that the statement has made
    for event, *fields in events:
        if event == "package":
            package = packages[fields[0]]
            defaults = {}
        elif event == "at":
            path, line, name_in_file = fields
            first = len(rules)
        elif event == "failed":
            unread.append(Unread(path, line, fields[0]))
        elif event == "macro":
            rules[first:] = [
                each._replace(is_of_macro=True, takes_deps=each.label.name in fields[0]) for each in rules[first:]
            ]
        elif event == "call" and fields[0] == "package":
            defaults = fields[2]
        elif event == "call" and path == package["path"]:
            kind, origin, attributes = fields
            if name := _name_of_rule(kind, origin, attributes, f"{len(rules) - first + 1} at line {line}"):
                label = Label(package["workspace"], package["name"], name)
                rules.append(Rule(label, kind, origin, _with_defaults(attributes, defaults), path, line, name_in_file))
    return rules, unread


def _name_of_rule(kind: str, origin: str, attributes: Mapping[str, list[str]], place: str) -> str | None:
    """A call with no name is no rule, and yet a macro may make one of the sources that it is given."""
    [name, *_] = attributes.get("name") or [""]
    if name and UNKNOWN not in name:
        return name
    has_sources = origin != Origin.NATIVE and any(is_source(text) for row in attributes.values() for text in row)
    return f"({kind} {place})" if name or has_sources else None


def _with_defaults(attributes: dict[str, list[str]], defaults: Mapping[str, list[str]]) -> dict[str, list[str]]:
    for default, name in _DEFAULTS.items():
        attributes[name] = attributes.get(name) or defaults.get(default, [])
    attributes["package_features"] = defaults.get("features", [])
    return attributes
