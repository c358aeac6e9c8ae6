"""Finds the folders that hold other people's code.

To exclude a folder of the project's own would let its includes pass in silence. So a licence or a copyright counts only
for a folder that includes nothing else of the project.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from incguard.fs.text import decode_source
from incguard.graph.conventions import is_in_test_folder
from incguard.graph.model import IncludeGraph
from incguard.graph.names import ancestors, folder_name, folder_of, name_of
from incguard.policy.patterns import Pattern, PatternError
from incguard.policy.selectors import parse_selector
from incguard.session.project import Project

_LICENCE_NAME = r"(?i)(licen[sc]e|copying|unlicense)([-_.].*)?"
_COPYRIGHT = r"(?i)(?:copyright|public domain by)\b(.*)"
_MARKED_VENDORED = r"(?m)^([^#\s]\S*).*[ \t]linguist-vendored(?:=true)?(?!\S)"
_NO_NAME = {"c", "the", "and", "by", "all", "rights", "reserved", "inc", "ltd", "authors", "developers", "present"}
_HEAD_CHARACTERS = 2000
_FILES_SAMPLED = 20
_PROJECT_FILES_SAMPLED = 300
_MAX_DEPTH = 4


def find_vendored(project: Project, graph: IncludeGraph, paths: Sequence[str], has_sources: bool) -> dict[str, str]:
    """Each folder with the reason, in order. None is inside another."""
    files_by_folder: dict[str, list[str]] = {}
    for path in paths:
        for folder in ancestors(folder_of(path))[:-1]:
            files_by_folder.setdefault(folder, []).append(path)
    reasons = dict(_declared(project, sorted(files_by_folder)))
    if has_sources:
        own = [path for path in paths if not path.startswith(tuple(reasons))]
        # An example may be anyone's, and is the project's all the same.
        folders = [folder for folder in files_by_folder if not is_in_test_folder(folder)]
        small = {folder: files_by_folder[folder] for folder in folders if 2 * len(files_by_folder[folder]) < len(own)}
        foreign = dict(_Origins(project, own).foreign(small))
        adopted = tuple(folder for folder in foreign if _was_adopted(folder, small[folder], graph))
        suspects = {folder: reason for folder, reason in foreign.items() if not folder.startswith(adopted)}
        reasons = _self_contained(suspects, graph, files_by_folder, declared=tuple(reasons)) | reasons
    outermost = [folder for folder in sorted(reasons) if reasons.keys().isdisjoint(ancestors(folder)[1:])]
    return {folder: reasons[folder] for folder in outermost}


def _declared(project: Project, folders: Sequence[str]) -> Iterator[tuple[str, str]]:
    by_name = parse_selector(["@vendored"], project.config.groups)
    marked = _marked_patterns(project)
    for folder in folders:
        if by_name.accepts(folder):
            yield folder, ""
        elif project.snapshot.exists(f"{project.root}/{folder}.git"):
            yield folder, "a submodule"
        elif _is_build_output(project, folder):
            yield folder, "a build folder"
        elif folder_name(folder).startswith("."):
            yield folder, "a hidden folder"
        elif any(pattern.match(f"{folder}any") is not None for pattern in marked):
            yield folder, "linguist-vendored in .gitattributes"


def _is_build_output(project: Project, folder: str) -> bool:
    """A build among the sources leaves its marks beside their CMakeLists.txt."""
    files = project.tree.files
    is_marked = f"{folder}CMakeCache.txt" in files or f"{folder}meson-info/meson-info.json" in files
    return folder_name(folder) == "CMakeFiles" or (is_marked and f"{folder}CMakeLists.txt" not in files)


def _marked_patterns(project: Project) -> list[Pattern]:
    patterns = []
    for text in re.findall(_MARKED_VENDORED, _text_of(project, ".gitattributes")):
        try:
            patterns.append(Pattern(text))
        except PatternError:
            # It is git's pattern, and need not be one of ours.
            continue
    return patterns


class _Origins:
    """What licence files and copyright lines say about who wrote a folder."""

    def __init__(self, project: Project, paths: Sequence[str]) -> None:
        self._project = project
        self._includers: dict[str, frozenset[str]] = {}
        self._licences: dict[str, list[str]] = {}  # by folder
        for path in project.tree.files:
            if re.fullmatch(_LICENCE_NAME, name_of(path)):
                self._licences.setdefault(folder_of(path), []).append(path)
        sample = _sample(paths, _PROJECT_FILES_SAMPLED)
        counts = Counter(word for path in sample for word in self._includers_of(path))
        # The words of the name that most files give as their owner's.
        self._own_words = {word for word, count in counts.items() if 3 * count > len(sample)}

    def foreign(self, files_by_folder: Mapping[str, Sequence[str]]) -> Iterator[tuple[str, str]]:
        own_licences = {_text_of(self._project, path) for path in self._licences.get("", ())}
        for folder, paths in files_by_folder.items():
            licences = {_text_of(self._project, path) for path in self._licences.get(folder, ())}
            if not licences and folder.count("/") > _MAX_DEPTH:
                continue
            includers = [self._includers_of(path) for path in _sample(paths, _FILES_SAMPLED)]
            count_of_own = sum(not self._own_words.isdisjoint(words) for words in includers)
            if 2 * count_of_own > len(includers):
                continue
            if own_licences and licences - own_licences:
                yield folder, "it has a licence of its own"
            elif self._own_words and not count_of_own and any(includers):
                yield folder, "its copyright is someone else's"

    def _includers_of(self, path: str) -> frozenset[str]:
        """The words of its copyright lines."""
        if path not in self._includers:
            lines = re.findall(_COPYRIGHT, _text_of(self._project, path)[:_HEAD_CHARACTERS])
            # The text of a licence speaks of "this copyright notice", with no year.
            names = [line for line in lines if not re.match(r"\s*[a-z]{3}", line)]
            self._includers[path] = frozenset(re.findall(r"[^\W\d_]+", " ".join(names).lower())) - _NO_NAME
        return self._includers[path]


def _was_adopted(folder: str, paths: Sequence[str], graph: IncludeGraph) -> bool:
    """Whether its files name each other through the folder above it, which only the project would write."""
    from_parent = "/".join(folder.split("/")[-3:])
    if from_parent.count("/") < 2:
        return False
    includes = [include for path in paths for include in graph.includes(graph.ids[path])]
    return any(from_parent in (include.spelling or "") for include in includes)


def _self_contained(
    suspects: dict[str, str],
    graph: IncludeGraph,
    files_by_folder: Mapping[str, Sequence[str]],
    declared: tuple[str, ...],
) -> dict[str, str]:
    """Those that include only each other and the `declared` folders."""
    included = {}
    for folder in suspects:
        targets = {target for path in files_by_folder[folder] for target in graph.targets[graph.ids[path]]}
        included[folder] = [graph.paths[target] for target in targets - graph.externals]
    while True:
        foreign = (*declared, *suspects)
        left = {folder: why for folder, why in suspects.items() if all(p.startswith(foreign) for p in included[folder])}
        if left == suspects:
            return left
        suspects = left


def _sample(paths: Sequence[str], count: int) -> Sequence[str]:
    return paths[:: len(paths) // count + 1]


def _text_of(project: Project, path: str) -> str:
    try:
        return decode_source(project.snapshot.read(project.full_path(path)))
    except OSError:
        # It only gives no evidence.
        return ""
