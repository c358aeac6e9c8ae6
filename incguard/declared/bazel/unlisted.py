"""The owners of what no target lists as a file of the project: stray files, and headers that the build makes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from collections.abc import Set as AbstractSet

from incguard.declared.targets import Key, Owners, Target, bits_by_key, closures
from incguard.fs.snapshot import Tree
from incguard.graph.names import ancestors, folder_of, folders_above, name_of, normalize_path
from incguard.graph.view import View
from incguard.readers.bazel.build_files import build_files, is_build_file
from incguard.readers.bazel.rules import FILES, UNKNOWN, Origin, Rule, Workspaces

OUT_OF_REACH = "out of reach"  # the key of the files that an include most likely does not mean. Every target uses it.


def unlisted_in(folder: str) -> Key:
    return f"unlisted {folder}"


def open_ended_folders(workspaces: Workspaces, rules: Iterable[Rule], tree: Tree) -> dict[str, str]:
    """Those that may have more targets or files than `rules` show, each with the reason."""
    own = [rule for rule in workspaces.rules.values() if rule.origin == Origin.UNEXPANDED]
    recorded = {(rule.path, rule.line) for rule in own if rule.strings(*FILES) and not rule.has(UNKNOWN, *FILES)}
    reasons = {}
    for path, line, problem in reversed(workspaces.unread):
        if (path, line) not in recorded:
            reasons[folder_of(path)] = f"{path}:{line} could not be evaluated ({problem})"
    for rule in rules:
        if rule.has(UNKNOWN, *FILES):
            reasons[rule.label.folder] = f"{rule.path}:{rule.line} lists files that are not known"
    with_build_file = folders_above(filter(is_build_file, tree.files))
    for folder in set(workspaces.names.values()) - with_build_file - {""}:
        reasons[folder] = f"{folder} is a repository whose BUILD file is elsewhere"
    return reasons


def unlisted_targets(
    workspaces: Workspaces,
    rules: Iterable[Rule],
    listed: AbstractSet[str],
    open_ended: Collection[str],
    view: View,
    tree: Tree,
) -> dict[Key, Target]:
    """For each package, a target with no name that has the files which no real one lists."""
    packages = {*build_files(tree), *open_ended}
    unlisted = {view.paths[file] for file in view.files} - listed
    in_reach = _in_reach(unlisted, listed, _searched_folders(workspaces, rules), view)
    protos = _proto_names(workspaces)
    out_of_reach = {path for path in listed if _is_made_from(protos, path)}
    by_package: dict[str, set[str]] = defaultdict(set)
    for path in unlisted:
        package = next((each for each in ancestors(folder_of(path)) if each in packages), "")
        if path in in_reach or package in open_ended:
            by_package[package].add(path)
        else:
            out_of_reach.add(path)
    targets = {OUT_OF_REACH: Target("", files=out_of_reach, is_checked=False)}
    for folder, paths in by_package.items():
        targets[unlisted_in(folder)] = Target("", files=paths, is_checked=False, is_guessed=folder in open_ended)
    return targets


def _searched_folders(workspaces: Workspaces, rules: Iterable[Rule]) -> set[str]:
    folders: set[str] = set()
    for rule in rules:
        folders.update([rule.label.workspace], workspaces.search_folders(rule), workspaces.own_search_folders(rule))
    return folders


def _in_reach(paths: Iterable[str], listed: AbstractSet[str], searched: Collection[str], view: View) -> set[str]:
    """Those that Bazel's compiler finds for some include. Inference finds more, such as a generated header's copy."""
    ids = view.graph.ids
    found = set()
    for include in view.includes_of({ids[path] for path in paths}, [ids[path] for path in listed & ids.keys()]):
        path, spelling = view.paths[include.target], include.spelling or ""
        beside = normalize_path(folder_of(view.paths[include.source]) + spelling)
        if path == beside or path.removesuffix(spelling) in searched:
            found.add(path)
    return found


def generated_headers(
    workspaces: Workspaces, targets: Mapping[Key, Target], view: View, tree: Tree
) -> dict[tuple[str, str], Owners]:
    """By includer and spelling."""
    protos = _proto_names(workspaces)
    by_spelling: dict[str, set[Key]] = defaultdict(set)
    for rule in workspaces.cc_rules:
        paths = [path for path in workspaces.files(rule, *FILES) if tree.real(path) is None]
        for header in workspaces.spellings(rule, [path for path in paths if not _is_made_from(protos, path)]):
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


def _proto_names(workspaces: Workspaces) -> set[str]:
    rules = [rule for rule in workspaces.rules.values() if "proto" in rule.kind]
    return {name_of(path) for rule in rules for path in workspaces.files(rule, "srcs")}


def _is_made_from(protos: Collection[str], path: str) -> bool:
    """Then any rule for protocol buffers may make a header of that name too."""
    stem, is_made, _ = name_of(path).replace(".upb", ".pb").partition(".pb")
    return bool(is_made) and f"{stem}.proto" in protos
