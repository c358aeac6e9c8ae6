"""The layers that a project's main folders form today."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from incguard.graph.components import find_components, longest_chains
from incguard.graph.feedback import feedback_edges
from incguard.graph.names import name_of
from incguard.graph.view import View
from incguard.init.parts import Use, count_uses, subfolder_by_path

LOOSE_FILES = "*.*"  # after a folder: the files that lie directly in it

_CONTAINERS = ("src", "source", "sources", "lib", "libs", "include")
_MAX_OPENED_LEVELS = 3
_MAX_PARTS = 25
_MAX_INDEPENDENT_PARTS = 4

_Edge = tuple[int, int]


class Layer(NamedTuple):
    parts: list[list[str]]  # for each, its folders
    independent: bool


def find_layerings(view: View, paths: Sequence[str]) -> Iterator[list[Layer]]:
    """Ways to stack the project's main folders, top first.

    In the first, parts that use each other share a layer. In the second, the fewest includes go against the order.
    """
    folder_by_path = _main_folders(paths)
    part_by_folder = _name_parts(set(folder_by_path.values()))
    part_of = {path: part_by_folder[folder] for path, folder in folder_by_path.items()}
    uses = count_uses(view, part_of)
    parts = sorted({use.user for use in uses} | {use.used for use in uses})
    if not 1 < len(parts) <= _MAX_PARTS:
        return

    weights = {(parts.index(use.user), parts.index(use.used)): count for use, count in uses.items()}
    stackings = [_stack(parts, weights.keys())]
    upward_edges = feedback_edges(len(parts), weights)
    if upward_edges:
        stackings.append(_stack(parts, weights.keys() - set(upward_edges)))
    for rows in stackings:
        if len(rows) > 1:
            yield [_layer(row, part_by_folder, uses) for row in rows]


def _stack(parts: list[str], edges: Collection[_Edge]) -> list[list[str]]:
    """The parts in rows, top first. A part's height is its longest chain of uses."""
    targets: list[list[int]] = [[] for _ in parts]
    for source, target in edges:
        targets[source].append(target)
    heights = longest_chains(targets, find_components(targets))
    rows: list[list[str]] = [[] for _ in range(max(heights) + 1)]
    for part, height in zip(parts, heights):
        rows[height].append(part)
    rows.reverse()
    return rows


def _layer(row: list[str], part_by_folder: Mapping[str, str], uses: Collection[Use]) -> Layer:
    folders = []
    for part in row:
        folders.append(sorted(folder for folder, owner in part_by_folder.items() if owner == part))
    use_each_other = any(use.user in row and use.used in row for use in uses)
    are_few = 1 < len(row) <= _MAX_INDEPENDENT_PARTS
    return Layer(folders, independent=are_few and not use_each_other)


def _main_folders(paths: Sequence[str]) -> dict[str, str]:
    """The main folder of each file. They start as the top folders, and those that only hold others are opened."""
    folder_by_path = subfolder_by_path(paths, "")
    for _ in range(_MAX_OPENED_LEVELS):
        sizes = Counter(folder_by_path.values())
        for folder, size in sizes.items():
            if folder.endswith(LOOSE_FILES) or not _is_container(folder, size, len(paths)):
                continue
            subfolders = subfolder_by_path(paths, folder)
            is_mostly_subfolders = 3 * len(subfolders) > 2 * size
            stays_readable = len(sizes) + len(set(subfolders.values())) <= _MAX_PARTS
            if is_mostly_subfolders and stays_readable:
                _open_folder(folder_by_path, folder, subfolders)
    return folder_by_path


def _is_container(folder: str, size: int, project_size: int) -> bool:
    """Whether it has such a name as src/, or holds over three quarters of the project."""
    return _folder_name(folder) in _CONTAINERS or 4 * size > 3 * project_size


def _open_folder(folder_by_path: dict[str, str], folder: str, subfolders: Mapping[str, str]) -> None:
    inside = [path for path, own_folder in folder_by_path.items() if own_folder == folder]
    for path in inside:
        folder_by_path[path] = subfolders.get(path, folder + LOOSE_FILES)


def _name_parts(folders: set[str]) -> dict[str, str]:
    """Each folder is a part of its own, except that include/X/ and src/X/ together are the part X."""
    namesakes: dict[str, list[str]] = {}
    for folder in folders:
        if not folder.endswith(LOOSE_FILES):
            namesakes.setdefault(_folder_name(folder), []).append(folder)

    part_by_folder = {folder: folder for folder in folders}
    for name, group in namesakes.items():
        tops = {folder.partition("/")[0] for folder in group}
        if "include" in tops and len(tops) == 2:
            part_by_folder.update(dict.fromkeys(group, name))
    return part_by_folder


def _folder_name(folder: str) -> str:
    return name_of(folder.removesuffix("/"))
