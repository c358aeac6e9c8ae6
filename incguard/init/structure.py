"""The architecture that a project's folders have today: layers, and siblings that keep apart."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from incguard.graph.components import find_components, longest_chains
from incguard.graph.feedback import feedback_edges
from incguard.graph.names import name_of
from incguard.graph.view import View

_ASIDE = re.compile(
    r"(unit_?|integration_)?tests?|testing|examples?|samples?|demos?|bench(marks?)?|fuzz(ing|ers?)?|docs?", re.I
)
_SIBLING_PARENTS = re.compile(
    r"backends?|drivers|plug-?ins|modules|platforms?|ports?|arch|targets|codecs|providers|adapters|hal", re.I
)
_TEST_FILES = ("*_test.*", "*_unittest.*", "*_benchmark.*", "test_*.*", "testutil*.*", "*Test.c*", "*Tests.c*")
_CONTAINERS = ("src", "source", "sources", "lib", "libs", "include")
_MAX_PARTS = 25
_MAX_SIBLINGS = 4
LOOSE_FILES = "*.*"  # after a folder: the files that lie directly in it


class Siblings(NamedTuple):
    parent: str
    shared: list[str]  # the folders that the others build on


class Layer(NamedTuple):
    parts: list[list[str]]  # for each, its folders
    independent: bool


def aside_patterns(paths: Sequence[str]) -> list[str]:
    """Patterns for the project's tests, examples and the like."""
    names = sorted({name for path in paths for name in path.split("/")[:-1] if _ASIDE.fullmatch(name)})
    folders = [f"**/{names[0] if len(names) == 1 else '{' + ','.join(names) + '}'}/"] if names else []
    rest = {name_of(path) for path in paths if not any(map(_ASIDE.fullmatch, path.split("/")[:-1]))}
    return folders + [glob for glob in _TEST_FILES if any(fnmatchcase(name, glob) for name in rest)]


def _children(paths: Sequence[str], parent: str) -> dict[str, str]:
    """For each file two or more levels below `parent`, the folder just below it."""
    below = (path for path in paths if path.startswith(parent) and "/" in path[len(parent) :])
    return {path: path[: path.index("/", len(parent)) + 1] for path in below}


def _uses(view: View, part_of: Mapping[str, str]) -> Counter[tuple[str, str]]:
    ids, paths = view.graph.ids, view.paths
    pairs = (
        (part, part_of.get(paths[target], part)) for path, part in part_of.items() for target in view.targets[ids[path]]
    )
    return Counter(pair for pair in pairs if pair[0] != pair[1])


def find_siblings(view: View, paths: Sequence[str]) -> Iterator[Siblings]:
    parents = {
        path[: match.end()]
        for path in paths
        for match in re.finditer(r"([^/]+)/", path)
        if _SIBLING_PARENTS.fullmatch(match[1])
    }
    for parent in sorted(parents, key=lambda folder: (folder.count("/"), folder))[:3]:
        part_of = _children(paths, parent)
        uses, parts = _uses(view, part_of), set(part_of.values())
        users = Counter(target for _, target in uses)
        is_base = re.compile(r"(?i)(common|core|base|shared|utils?|include|generic)/$").search
        shared = sorted(
            part for part in parts if users[part] and (is_base(part) or users[part] > max(len(parts) // 3, 1))
        )
        if len(parts) - len(shared) > 1:
            yield Siblings(parent, shared)


def find_layerings(view: View, paths: Sequence[str]) -> Iterator[list[Layer]]:
    """Ways to stack the project's main folders, top first.

    In the first, parts that use each other share a layer. In the second, the fewest includes go against the order.
    """
    part_of = _main_parts(paths)
    uses = _uses(view, part_of)
    names = sorted({name for pair in uses for name in pair})
    if not 1 < len(names) <= _MAX_PARTS:
        return
    weights = {(names.index(source), names.index(target)): count for (source, target), count in uses.items()}
    folders = {name: sorted({_folder(path, name) for path, part in part_of.items() if part == name}) for name in names}
    for upward in dict.fromkeys([(), tuple(feedback_edges(len(names), weights))]):
        edges: list[list[int]] = [[] for _ in names]
        for source, target in weights.keys() - set(upward):
            edges[source].append(target)
        heights = longest_chains(edges, find_components(edges))
        rows = [[name for name, own in zip(names, heights) if own == height] for height in range(max(heights), -1, -1)]
        if len(rows) > 1:
            yield [
                Layer(
                    [folders[name] for name in row],
                    1 < len(row) <= _MAX_SIBLINGS
                    and not any(source in row and target in row for source, target in uses),
                )
                for row in rows
            ]


def _folder(path: str, name: str) -> str:
    return name if "/" in name else path[: f"/{path}".index(f"/{name}/") + len(name) + 1]


def _main_parts(paths: Sequence[str]) -> dict[str, str]:
    """Each file's part. A folder that holds most of the project is opened, and include/X/ joins src/X/."""
    part_of = _children(paths, "")
    for _ in range(3):
        sizes = Counter(part_of.values())
        for folder, size in (item for item in sizes.items() if item[0].endswith("/")):
            inner = _children(paths, folder)
            is_container = folder.split("/")[-2] in _CONTAINERS or 4 * size > 3 * len(paths)
            if is_container and 3 * len(inner) > 2 * size and len(sizes) + len(set(inner.values())) <= _MAX_PARTS:
                part_of = {path: part for path, part in part_of.items() if part != folder} | {
                    path: inner.get(path, folder + LOOSE_FILES) for path, part in part_of.items() if part == folder
                }
    tops: dict[str, set[str]] = {}
    for folder in (part for part in set(part_of.values()) if part.endswith("/")):
        tops.setdefault(folder.split("/")[-2], set()).add(folder.partition("/")[0])
    joined = {name for name, found in tops.items() if "include" in found and len(found) == 2}
    return {
        path: name if part.endswith("/") and (name := part.split("/")[-2]) in joined else part
        for path, part in part_of.items()
    }
