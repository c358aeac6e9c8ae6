"""The level of folders at which a project's components are, as the `members` of a rule."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence

from incguard.explain.uses import Patterns
from incguard.graph.names import ancestors, folder_name, folder_of
from incguard.policy.writing import literal_pattern

ROOT_GROUP = "top-level"
ROOT_FILES = ["**", "!*/"]

_HEADER_CONTAINERS = ("include", "inc")
_CONTAINERS = ("src", "source", "sources", "lib", "libs", "libraries", "modules", "components", *_HEADER_CONTAINERS)
# With fewer folders at the top than this, each is listed, and a new one is not taken for a component.
_MIN_CAPTURED_AT_TOP = 3
# So many folders side by side are components, however small a share of the project they are.
_MANY_SUBFOLDERS = 8


class _Folders:
    def __init__(self, paths: Sequence[str]) -> None:
        self.loose = Counter(map(folder_of, paths))  # the files directly in each
        self.size: Counter[str] = Counter()
        self.children: dict[str, list[str]] = {}
        for folder, count in self.loose.items():
            for above in ancestors(folder):
                self.size[above] += count
        for folder in sorted(self.size):
            self.children[folder] = []
            if folder:
                self.children[ancestors(folder)[1]].append(folder)


def find_members(paths: Sequence[str], containers: Sequence[str]) -> list[Patterns]:
    """`paths` are the product's. Each folder in one of the `containers` is a component."""
    folders = _Folders(paths)
    members: list[Patterns] = []
    container_of_name: dict[str, str] = {}
    for container in containers:
        own = [child for child in folders.children[container] if child not in containers]
        # Equal captured values join, which is right for include/x/ and src/x/ alone.
        listed = [child for child in own if not _may_join(container, container_of_name.get(folder_name(child)))]
        if not container and len(containers) > 1 and len(own) < _MIN_CAPTURED_AT_TOP:
            listed = own
        captured = [child for child in own if child not in listed]
        if captured:
            others = [each for each in (*containers, *listed) if _is_below(each, container, containers)]
            members.append(_with_exclusions(literal_pattern(container) + "{name}/", others))
            container_of_name.update(dict.fromkeys(map(folder_name, captured), container))
        members += map(literal_pattern, listed)
        if folders.loose[container] and container:
            members.append([literal_pattern(container), f"!{literal_pattern(container)}*/"])
    if folders.loose[""] and members:
        members.append(f"@{ROOT_GROUP}")
    return members


def find_containers(paths: Sequence[str]) -> list[str]:
    return _containers(_Folders(paths))


def _containers(folders: _Folders) -> list[str]:
    """The root, and the folders below it that only hold components. The higher come first."""
    containers = [""]
    # The list grows as containers are found.
    for container in containers:
        for child in sorted(folders.children[container], key=lambda each: -folders.size[each]):
            if _is_container(folders, child, container):
                containers.append(child)
    return containers


def _is_container(folders: _Folders, folder: str, parent: str) -> bool:
    size = folders.size[folder]
    in_subfolders = 1 - folders.loose[folder] / size
    if folder_name(folder).lower() in _CONTAINERS:
        return in_subfolders > 1 / 3
    share = size / folders.size[""]
    # As with include/acme/, which has a folder for each component.
    is_namespace = folder_name(parent).lower() in _HEADER_CONTAINERS and len(folders.children[parent]) == 1
    if share > 3 / 4 or is_namespace:
        return in_subfolders > 1 / 2
    children = folders.children[folder]
    holds_libraries = len(children) > 1 and all(_is_laid_out_as_one(folders, child) for child in children)
    is_large = len(children) >= _MANY_SUBFOLDERS or (share > 1 / 3 and len(children) > 2)
    return (is_large or holds_libraries) and in_subfolders > 0.95 and not _is_laid_out_as_one(folders, folder)


def _is_laid_out_as_one(folders: _Folders, folder: str) -> bool:
    """As a library is, with its own src/ or include/."""
    return any(folder_name(child).lower() in _CONTAINERS for child in folders.children[folder])


def _may_join(container: str, earlier: str | None) -> bool:
    return earlier is None or holds_headers(container) != holds_headers(earlier)


def holds_headers(folder: str) -> bool:
    return any(name in _HEADER_CONTAINERS for name in folder.lower().split("/"))


def _is_below(folder: str, container: str, containers: Collection[str]) -> bool:
    """Whether `container` is the nearest one above it."""
    return bool(folder) and next(above for above in ancestors(folder)[1:] if above in containers) == container


def _with_exclusions(pattern: str, folders: Collection[str]) -> Patterns:
    if not folders:
        return pattern
    return [pattern, *(f"!{literal_pattern(folder)}" for folder in sorted(folders))]
