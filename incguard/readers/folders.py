"""What to read of a folder that is given as an input."""

from __future__ import annotations

import os
from typing import NamedTuple

from incguard.graph.names import SOURCE_ENDINGS, UNIT_ENDINGS
from incguard.readers.doxygen.page_names import is_other_graph
from incguard.readers.kinds import is_site

_BUILD_MARKS = {"CMakeCache.txt", "build.ninja", "meson-info"}
_NEVER_INPUTS = (
    ".png",
    ".jpg",
    ".gif",
    ".pdf",
    ".md5",
    ".js",
    ".css",
    ".o",
    ".obj",
    ".a",
    ".so",
    ".toml",
    ".md",
    ".xsd",
)
_SAME_GRAPH = (".dot", ".dot.gz", ".svg")


class Contents(NamedTuple):
    site: str | None = None
    is_sources: bool = False
    files: list[str] = []  # noqa: RUF012


def inspect_folder(folder: str, is_root: bool) -> Contents:
    if is_site(folder):
        return Contents(site=folder)
    names = set(os.listdir(folder))
    has_sources = any(name.endswith(SOURCE_ENDINGS) for name in names)
    for inner in ("xml", "html"):
        if not is_root and not has_sources and is_site(os.path.join(folder, inner)):
            return Contents(site=os.path.join(folder, inner))
    is_build = not is_root and not names.isdisjoint(_BUILD_MARKS)
    if is_build and "compile_commands.json" in names:
        return Contents(files=[os.path.join(folder, "compile_commands.json")])
    files: list[str] = []
    has_depfiles = False
    for place, subfolders, found in os.walk(folder):
        subfolders[:] = sorted(name for name in subfolders if name != ".git")
        # Beside depfiles, a header is one that the build wrote.
        has_depfiles = has_depfiles or (not is_root and any(name.endswith(".d") for name in found))
        if not is_build and any(name.endswith(UNIT_ENDINGS if has_depfiles else SOURCE_ENDINGS) for name in found):
            return Contents(is_sources=True)
        if place != folder and is_site(place) and not files and not is_root:
            return Contents(site=place)
        files += [os.path.join(place, name) for name in sorted(found) if name.endswith(".d") or not is_build]
    return Contents(files=worth_reading(files))


def worth_reading(files: list[str]) -> list[str]:
    """Leaves out pictures, other kinds of graph, and a graph's poorer forms when a better one is there."""
    present = set(files)

    def is_outdone(file: str) -> bool:
        if file.endswith("_org.svg"):
            return file.removesuffix("_org.svg") + ".svg" in present
        stem, ending = os.path.splitext(file)
        return ending in (".map", ".svg") and any(
            stem + better in present for better in _SAME_GRAPH if better != ending
        )

    return [
        file
        for file in files
        if not file.endswith(_NEVER_INPUTS + SOURCE_ENDINGS)
        and not is_other_graph(os.path.basename(file))
        and not is_outdone(file)
    ]
