"""ROS packages, in the model of `declared.targets`. REP 127, 140 and 149 give the three formats of package.xml."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from functools import cache, partial
from typing import NamedTuple

from incguard.declared.project_files import ProjectFiles
from incguard.declared.targets import Build, Configuration, Gap, Key, Target, cycles_among
from incguard.errors import IncguardError
from incguard.fs.paths import relative_path
from incguard.fs.snapshot import Tree
from incguard.graph.model import Include
from incguard.graph.names import ancestors, folder_name, folder_of, name_of
from incguard.graph.view import View

_MANIFEST = "package.xml"
_IGNORE_MARKERS = ("COLCON_IGNORE", "CATKIN_IGNORE", "AMENT_IGNORE")
_TEST_FOLDERS = {"test", "tests", "benchmark", "benchmarks"}
# The headers in each of these folders are not those of the package of that name, but of those that match.
_SHARED_FOLDERS = {
    "ros": r"roscpp.*|rostime|rosconsole|roslib|cpp_common",
    "moveit": r"moveit_(?!msgs|resources|common).*",
    "gazebo": r"gazebo_(dev|ros)",
}

# The parts of a package, each with the tags that let it include another.
_SOURCES = "sources"
_TESTS = "tests"
_HEADERS = "headers"
_TAGS = {
    _SOURCES: {"depend", "build_depend"},
    _TESTS: {"depend", "build_depend", "test_depend"},
    _HEADERS: {"depend", "build_export_depend", "run_depend"},
}


class Manifest(NamedTuple):
    path: str
    name: str
    format: str
    tags: dict[str, set[str]]  # for each package that it names, whatever the tag's `condition`
    line: int  # of the last dependency, after which another can go


def manifest_paths(tree: Tree) -> list[str]:
    return sorted(path for path in tree.files if path.endswith(_MANIFEST) and name_of(path) == _MANIFEST)


def read_build(project: ProjectFiles, view: View) -> Build:
    """Raises IncguardError."""
    tree = project.list_tree()
    manifests = _read_manifests(tree)
    if not manifests and not project.is_of_revision:
        raise IncguardError(f"{relative_path(tree.root)}: there is no package.xml here, so no ROS package to check.")
    names = _names_in(manifests.values())
    if project.other_tree:
        # Or to remove the last dependency on a package would pass, and to add the first would blame others.
        with suppress(IncguardError):
            names |= _names_in(_read_manifests(project.other_tree()).values())

    packages = _Packages(view, tree, manifests, names)
    by_part: dict[tuple[str, str], set[str]] = defaultdict(set)
    named = {}
    for path, folder in packages.folders.items():
        by_part[folder, _part_of(path.removeprefix(folder), manifests[folder].name)].add(path)
        for include in view.includes(view.graph.ids[path]):
            owners = packages.owners_of(include)
            if owners and manifests[folder].name not in owners:
                named[path, include.spelling or ""] = tuple(sorted(owners))

    targets = {name: Target(name) for name in names}
    parts = {}
    for (folder, part), paths in by_part.items():
        manifest = manifests[folder]
        files = set().union(*(by_part.get((folder, each), ()) for each in _TAGS))
        keys = {key for key, tags in manifest.tags.items() if tags & _TAGS[part]}
        used = keys | (set().union(*map(_libraries_of, keys)) - packages.with_files)
        targets[f"{manifest.path} {part}"] = Target(manifest.name, sources=paths, files=files, uses=used)
        parts[f"{manifest.path} {part}"] = (manifest, part)
    advisor = _Advisor(
        parts, list(manifests.values()), {path: manifests[each].name for path, each in packages.folders.items()}
    )
    return Build([Configuration("", targets, named, goes_by_names=True)], advisor)


class _Packages:
    """Which package each file is in, and each include is of."""

    def __init__(self, view: View, tree: Tree, manifests: Mapping[str, Manifest], names: Collection[str]) -> None:
        self._view = view
        self._manifests = manifests
        self._names = names
        self.folders: dict[str, str] = {}  # of each file's package
        self._exporters: dict[str, set[str]] = defaultdict(set)  # by a folder in include/
        is_ignored = cache(partial(_is_ignored, tree))
        for path in map(view.paths.__getitem__, view.files):
            above = ancestors(folder_of(path))
            folder = next((each for each in above if each in manifests), None)
            if folder is not None and not any(map(is_ignored, above[:-1])):
                self.folders[path] = folder
                if exported := re.search(r"(?:^|/)include/([^/]+)/", path.removeprefix(folder)):
                    self._exporters[exported[1]].add(manifests[folder].name)
        self.with_files = {manifests[folder].name for folder in self.folders.values()}

    def owners_of(self, include: Include) -> set[str]:
        """That of its first folder. But packages may share a folder, as those of MoveIt do, or name theirs freely."""
        spelling = (include.spelling or "").replace("\\", "/")
        first, slash, _ = spelling.partition("/")
        owners = {first} if slash and first in self._names else set()
        path = self._view.paths[include.target]
        if path not in self.folders:
            return owners and owners | self._exporters.get(first, set())
        if first == ".." or path.endswith(f"/include/{spelling}"):
            return {self._manifests[self.folders[path]].name, *owners.difference(_SHARED_FOLDERS)}
        return owners


def _names_in(manifests: Iterable[Manifest]) -> set[str]:
    return {name for each in manifests for name in (each.name, *each.tags)}


def _libraries_of(key: str) -> set[str]:
    """The folders of a library whose key is libboost-dev, yaml_cpp_vendor or ament_cmake_gmock."""
    match = re.fullmatch(r"lib(\w+)(?:-.*)?|(\w+)_vendor|ament_cmake_(?:google_)?(\w+)", key)
    names = {name for name in match.groups() if name} if match else set()
    names |= {key.split("_")[-2]} if key.endswith("_vendor") else set()
    names |= {key.removeprefix("lib").removesuffix("-dev"), *(name.replace("_", "-") for name in names)}
    names |= {folder for folder, regex in _SHARED_FOLDERS.items() if re.fullmatch(regex, key)}
    return names | ({"gtest"} if "gmock" in names else set())


def _part_of(path: str, package: str) -> str:
    """`path` is from the package's folder."""
    if package.endswith("_tests") or package.startswith("test_"):
        return _TESTS
    for folder in path.split("/")[:-1]:
        if folder in _TEST_FOLDERS:
            return _TESTS
        if folder == "include" and not path.startswith("src/"):
            return _HEADERS
    return _SOURCES


def _is_ignored(tree: Tree, folder: str) -> bool:
    """By the build tools. Git may ignore the marker."""
    is_hidden = folder_name(folder).startswith(".")
    return is_hidden or any(tree.snapshot.is_file(tree.full_path(folder + marker)) for marker in _IGNORE_MARKERS)


def _read_manifests(tree: Tree) -> dict[str, Manifest]:
    """By their folders."""
    manifests: dict[str, Manifest] = {}
    for path in sorted(manifest_paths(tree), key=len):
        above = ancestors(folder_of(path))
        if any(_is_ignored(tree, each) for each in above[:-1]):
            continue
        try:
            manifest = _read_manifest(tree, path)
        except IncguardError:
            # The build tools never look inside a package, so this is a template or a test's data.
            if manifests.keys().isdisjoint(above):
                raise
            continue
        if manifest:
            manifests[folder_of(path)] = manifest
    return manifests


def _read_manifest(tree: Tree, path: str) -> Manifest | None:
    """None for the package.xml of another tool."""
    # It is slow to import.
    from lxml import etree

    text = tree.read_text(path).lstrip("\ufeff")
    parser = etree.XMLParser(encoding="utf-8", resolve_entities=False, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(text.encode(), parser)
    except etree.XMLSyntaxError as error:
        raise IncguardError(f"{path}:{error.lineno}: it is not well-formed XML: {error.msg}") from None
    if root.tag != "package":
        return None
    name = (root.findtext("name") or "").strip()
    if not name:
        raise IncguardError(f"{path}:{root.sourceline}: the package has no <name>.")
    version = root.get("format", "1").strip()
    if version not in ("1", "2", "3"):
        raise IncguardError(f"{path}:{root.sourceline}: format {version} is not known. Formats 1 to 3 are.")
    tags: dict[str, set[str]] = defaultdict(set)
    line = root.sourceline
    for element in root.iterchildren(etree.Element):
        tag = str(element.tag)
        if tag.endswith("depend") and tag != "group_depend":
            tags[(element.text or "").strip()].add(tag)
        if tag.endswith("depend") or (tag == "license" and not tags):
            line = element.sourceline
    return Manifest(path, name, version, dict(tags), line or 1)


class _Advisor:
    def __init__(
        self, parts: Mapping[Key, tuple[Manifest, str]], manifests: Collection[Manifest], packages: Mapping[str, str]
    ) -> None:
        """`packages` has the name of each file's."""
        self._parts = parts
        self._packages = packages
        self._manifests = manifests

    def advise(self, gaps: Collection[Gap]) -> dict[Gap, str]:
        lacking: dict[tuple[str, str], set[str]] = defaultdict(set)
        ordering = set().union(*_TAGS.values(), {"exec_depend"})
        edges = {each.name: {name for name, tags in each.tags.items() if tags & ordering} for each in self._manifests}
        for gap in gaps:
            manifest, part = self._parts[gap.user]
            lacking[manifest.path, self._owner(gap)].add(part)
            edges[manifest.name].add(self._owner(gap))
        cycles = cycles_among(edges)
        messages = {}
        for gap in gaps:
            manifest, _ = self._parts[gap.user]
            used = self._owner(gap)
            problem = f"{manifest.name} includes a header of {used}, {_what_is_declared(manifest, used)}"
            if used in cycles[manifest.name] and used not in manifest.tags:
                messages[gap] = (
                    f"{problem}. A dependency would close a cycle, since {used} needs {manifest.name} too: remove the "
                    "include, move the header into a package that both depend on, or add the pair to `allow`"
                )
            else:
                messages[gap] = f"{problem}: {_remedy(manifest, used, lacking[manifest.path, used])}"
        return messages

    def _owner(self, gap: Gap) -> str:
        """The package that has the file, or else that of the first folder, by the key that the manifest has for it."""
        likely = [self._packages.get(gap.header), gap.header.partition("/")[0]]
        owner = next((name for name in likely if name in gap.owners), None) or gap.owners[0]
        keys = self._parts[gap.user][0].tags
        return owner if owner in keys else next((key for key in keys if owner in _libraries_of(key)), owner)

    def doubt(self, gap: Gap) -> str:
        raise AssertionError("a manifest leaves nothing open")


def _what_is_declared(manifest: Manifest, used: str) -> str:
    if tags := manifest.tags.get(used):
        return f"for which it has only {' and '.join(f'<{tag}>' for tag in sorted(tags))}"
    return "which it does not depend on"


def _remedy(manifest: Manifest, used: str, parts: Collection[str]) -> str:
    """One for all the parts that lack it. The build tools refuse a tag that another makes redundant."""
    declared = manifest.tags.get(used, set())
    is_first_format = manifest.format == "1"
    if set(parts) == {_TESTS} and not (is_first_format and "run_depend" in declared):
        tags = ["test_depend"]
    elif not is_first_format and declared.isdisjoint({"build_depend", "build_export_depend", "exec_depend"}):
        tags = ["depend"]
    else:
        tags = [] if "build_depend" in declared else ["build_depend"]
        if _HEADERS in parts:
            tags.append("run_depend" if is_first_format else "build_export_depend")
    text = " and ".join(f"<{tag}>{used}</{tag}>" for tag in tags)
    instead = ", in place of its <test_depend>" if is_first_format and "test_depend" in declared else ""
    return f"add {text} at {manifest.path}:{manifest.line}{instead}"
