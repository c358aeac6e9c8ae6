"""ROS packages, in the model of `declared.targets`. REP 127, 140 and 149 give the three formats of package.xml."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

from incguard.declared.project_files import ProjectFiles
from incguard.declared.targets import Build, Configuration, Gap, Key, Target, cycles_among
from incguard.errors import IncguardError
from incguard.fs.files import cause_of
from incguard.fs.paths import relative_path
from incguard.fs.snapshot import Tree
from incguard.fs.text import decode
from incguard.graph.names import ancestors, folder_of, name_of
from incguard.graph.view import View

_MANIFEST = "package.xml"
_IGNORE_MARKERS = ("COLCON_IGNORE", "CATKIN_IGNORE", "AMENT_IGNORE")
_TEST_FOLDERS = {"test", "tests", "benchmark", "benchmarks"}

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
    """Without the packages that the build tools skip."""
    paths = [path for path in tree.files if path.endswith(_MANIFEST) and name_of(path) == _MANIFEST]
    markers = [path for path in tree.files if path.endswith(_IGNORE_MARKERS)] if paths else []
    ignored = tuple(filter(None, map(folder_of, markers)))
    return sorted(path for path in paths if not path.startswith(ignored))


def read_build(project: ProjectFiles, view: View) -> Build:
    """Raises IncguardError."""
    tree = project.list_tree()
    manifests = {folder_of(path): each for path in manifest_paths(tree) if (each := _read_manifest(tree, path))}
    if not manifests and not project.is_of_revision:
        raise IncguardError(f"{relative_path(tree.root)}: there is no package.xml here, so no ROS package to check.")
    packages = {name for each in manifests.values() for name in (each.name, *each.tags)}

    by_part: dict[tuple[str, str], set[str]] = defaultdict(set)
    named = {}
    for file in view.files:
        path = view.paths[file]
        folder = next((each for each in ancestors(folder_of(path)) if each in manifests), None)
        if folder is None:
            continue
        by_part[folder, _part_of(path.removeprefix(folder), manifests[folder].name)].add(path)
        for spelling in filter(None, (include.spelling for include in view.includes(file))):
            first, slash, _ = spelling.replace("\\", "/").partition("/")
            if slash and first in packages and first != manifests[folder].name:
                named[path, spelling] = (first,)

    targets = {name: Target(name) for name in packages}
    parts = {}
    for (folder, part), paths in by_part.items():
        manifest = manifests[folder]
        files = set().union(*(by_part.get((folder, each), ()) for each in _TAGS))
        used = {name for name, tags in manifest.tags.items() if tags & _TAGS[part]}
        targets[f"{manifest.path} {part}"] = Target(manifest.name, sources=paths, files=files, uses=used)
        parts[f"{manifest.path} {part}"] = (manifest, part)
    return Build([Configuration("", targets, named, goes_by_names=True)], _Advisor(parts, list(manifests.values())))


def _part_of(path: str, package: str) -> str:
    """`path` is from the package's folder."""
    folders = path.split("/")[:-1]
    if folders[:1] == ["include"]:
        return _HEADERS
    return _TESTS if _TEST_FOLDERS.intersection(folders) or package.endswith("_tests") else _SOURCES


def _read_manifest(tree: Tree, path: str) -> Manifest | None:
    """None for the package.xml of another tool."""
    # It is slow to import.
    from lxml import etree

    try:
        text = decode(tree.read(path)).lstrip("\ufeff")
        parser = etree.XMLParser(encoding="utf-8", resolve_entities=False, remove_comments=True, remove_pis=True)
        root = etree.fromstring(text.encode(), parser)
    except OSError as error:
        raise IncguardError(f"{path}: cannot be read: {cause_of(error)}") from None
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
    def __init__(self, parts: Mapping[Key, tuple[Manifest, str]], manifests: Collection[Manifest]) -> None:
        self._parts = parts
        self._manifests = manifests

    def advise(self, gaps: Collection[Gap]) -> dict[Gap, str]:
        lacking: dict[tuple[str, str], set[str]] = defaultdict(set)
        ordering = set().union(*_TAGS.values(), {"exec_depend"})
        edges = {each.name: {name for name, tags in each.tags.items() if tags & ordering} for each in self._manifests}
        for gap in gaps:
            manifest, part = self._parts[gap.user]
            lacking[manifest.path, gap.owners[0]].add(part)
            edges[manifest.name].add(gap.owners[0])
        cycles = cycles_among(edges)
        messages = {}
        for gap in gaps:
            manifest, _ = self._parts[gap.user]
            [used] = gap.owners
            problem = f"{manifest.name} includes a header of {used}, {_what_is_declared(manifest, used)}"
            if used in cycles[manifest.name] and used not in manifest.tags:
                messages[gap] = (
                    f"{problem}. A dependency would close a cycle, since {used} needs {manifest.name} too: remove the "
                    "include, move the header into a package that both depend on, or add the pair to `allow`"
                )
            else:
                messages[gap] = f"{problem}: {_remedy(manifest, used, lacking[manifest.path, used])}"
        return messages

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
