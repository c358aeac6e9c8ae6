"""The search paths and prefixes of Bazel's targets, which serve every rule."""

from __future__ import annotations

import re
from collections import defaultdict

from incguard.fs.snapshot import Tree
from incguard.graph.names import folder_of
from incguard.link.declared_search import DeclaredSearch
from incguard.readers.bazel.rules import CC_KINDS, DEPS, FILES, Label, Workspaces


def declared_search(workspaces: Workspaces, tree: Tree) -> DeclaredSearch:
    rules = [rule for rule in workspaces.rules.values() if rule.is_cc or rule.strings("hdrs")]
    numbers = {rule.label: number for number, rule in enumerate(rules)}
    dependencies = []
    roots = {}
    targets_in: dict[str, int] = defaultdict(int)
    folders: dict[str, int] = defaultdict(int)
    own_folders: dict[str, int] = defaultdict(int)
    prefixed: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
    foreign: dict[str, int] = defaultdict(int)
    test_only = 0
    for number, rule in enumerate(rules):
        bit = 1 << number
        used = workspaces.labels(rule, *DEPS)
        dependencies.append([numbers[label] for label in used if label in numbers])
        # A macro may add search folders, and then only inference finds the project's header of that name.
        for label in used if rule.kind in CC_KINDS else ():
            for word in _first_words(label) if label.is_foreign else ():
                foreign[word] |= bit
        test_only |= bit if rule.is_test_only else 0
        paths = workspaces.files(rule, *FILES)
        for folder in set(map(folder_of, paths)):
            targets_in[folder] |= bit
            roots[folder] = rule.label.workspace
        searched = workspaces.search_folders(rule)
        # A dependent finds the headers of another repository from that one's top.
        for folder in [*searched, *filter(None, [rule.label.workspace])]:
            folders[folder] |= bit
        for folder in workspaces.own_search_folders(rule):
            own_folders[folder] |= bit
        generated = [path for path in paths if tree.real(path) is None]
        for header in [*workspaces.prefixed_headers(rule), *workspaces.spellings(rule, generated)]:
            prefixed[header.spelling][header.path] |= bit
    return DeclaredSearch(dependencies, targets_in, roots, folders, own_folders, prefixed, foreign, test_only)


def _first_words(label: Label) -> set[str]:
    """Those with which the headers of another repository's target most likely start."""
    repository = label.workspace[1:]
    words = {repository, label.package.partition("/")[0], *re.split(r"[-_.]", repository)}
    if not label.package:
        words.update([label.name], re.split(r"[-_.]", label.name))
    return words | {"gmock"} if "gtest" in words else words
