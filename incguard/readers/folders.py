"""What a folder holds that can be checked, as far as the names of its files say."""

from __future__ import annotations

import os
import re
from collections.abc import Callable

from incguard.fs.snapshot import Folder, Snapshot
from incguard.fs.text import decode
from incguard.graph.endings import is_header, is_source, is_unit
from incguard.readers.build_logs.depfiles import looks_like_depfile
from incguard.readers.doxygen.formats import FORMAT_FOLDERS, is_site, without_redundant_graphs

DATABASE_NAME = "compile_commands.json"
_BUILD_MARKS = {"CMakeCache.txt", "build.ninja", "meson-info"}
# Automake's are .Po and .Plo.
_DEPFILE_ENDINGS = (".d", ".dep", ".Po", ".Plo")
# The subfolders of a site: its search index, those of CREATE_SUBDIRS, and the run's other formats.
_DOXYGENS_OWN = "|".join(("search", "d[0-9a-f]", *FORMAT_FOLDERS))
_PICTURES = (".png", ".jpg", ".gif", ".pdf")
_BINARIES = (".o", ".obj", ".gch", ".pch", ".a", ".so", ".zip", ".tar.gz", ".tgz", ".xz", ".bz2")
_NEVER_INPUTS = (*_PICTURES, *_BINARIES, ".md5", ".js", ".css", ".toml", ".md", ".xsd")


class Contents:
    def __init__(self) -> None:
        self.is_sources = False
        self.sites: list[str] = []
        self.files: list[str] = []  # outside the sites. Only their text can say whether they are inputs.
        self.objects: list[str] = []


def inspect_folder(snapshot: Snapshot, top: str, is_left_out: Callable[[str], bool]) -> Contents:
    """For a folder that was named as an input. Raises OSError."""
    contents = Contents()
    listing = snapshot.list_folder(top)
    if is_site(snapshot, top, listing.files):
        contents.sites.append(top)
        return contents
    has_own_sources = any(map(is_source, listing.files))
    is_docs = not has_own_sources and _site_of_run(snapshot, top, listing) is not None
    is_build = _is_build_folder(listing)
    if is_build and not is_docs and DATABASE_NAME in listing.files:
        contents.files.append(os.path.join(top, DATABASE_NAME))
        return contents
    return _inspect_below(snapshot, top, is_left_out, is_build=is_build, is_docs=is_docs)


def _is_build_folder(folder: Folder) -> bool:
    # Autoconf builds among the sources as often as not.
    is_autoconf_build = "config.status" in folder.files and "configure" not in folder.files
    return is_autoconf_build or not _BUILD_MARKS.isdisjoint(folder.files + folder.subfolders)


def _inspect_below(
    snapshot: Snapshot, top: str, is_left_out: Callable[[str], bool], is_build: bool, is_docs: bool
) -> Contents:
    """The first unit makes it a folder of sources, except in a build, or in docs, where sources are examples.

    So does a header, unless there are depfiles: it is then taken for one that a build wrote.
    """
    contents = Contents()
    has_headers = False
    for path, folder in snapshot.walk(top):
        if _visit_folder(snapshot, path, folder, contents, is_left_out):
            # A site that comes before any other file makes it a folder of docs.
            if not contents.files:
                is_docs = True
            continue
        contents.objects += [os.path.join(path, name) for name in folder.files if name.endswith((".o", ".obj"))]
        if is_build:
            contents.files += [os.path.join(path, name) for name in folder.files if name.endswith(_DEPFILE_ENDINGS)]
            continue
        if not is_docs and any(map(is_unit, folder.files)):
            contents.is_sources = True
            return contents
        if not is_docs and any(map(is_header, folder.files)):
            has_headers = True
        contents.files += [os.path.join(path, name) for name in folder.files]
    if has_headers and not any(_is_depfile(snapshot, file) for file in contents.files):
        contents.is_sources = True
        return contents
    contents.files = [file for file in worth_reading(contents.files) if not is_left_out(file)]
    return contents


def _is_depfile(snapshot: Snapshot, path: str) -> bool:
    """D sources and DTrace scripts have the same ending."""
    if not path.endswith(_DEPFILE_ENDINGS):
        return False
    return looks_like_depfile(decode(snapshot.read(path)))


def search_for_docs(snapshot: Snapshot, top: str, is_left_out: Callable[[str], bool]) -> Contents:
    """For the project root, whatever sources it has. It may be a site, with older ones inside. Raises OSError."""
    contents = Contents()
    for path, folder in snapshot.walk(top):
        if not _visit_folder(snapshot, path, folder, contents, is_left_out):
            contents.files += [os.path.join(os.path.normpath(path), name) for name in folder.files]
    contents.files = [file for file in worth_reading(contents.files) if not is_left_out(file)]
    return contents


def worth_reading(files: list[str]) -> list[str]:
    files = without_redundant_graphs(files)
    return [file for file in files if not file.endswith(_NEVER_INPUTS) and not is_source(file)]


def _visit_folder(
    snapshot: Snapshot, path: str, folder: Folder, contents: Contents, is_left_out: Callable[[str], bool]
) -> bool:
    """Whether the folder is a site, which is then added to `contents`.

    Either way, only the subfolders that are worth a look are left in `folder`, for the walk to go on with.
    """
    folder.subfolders[:] = [
        name for name in folder.subfolders if name != ".git" and not is_left_out(os.path.join(path, name, ""))
    ]
    if is_site(snapshot, path, folder.files):
        contents.sites.append(path)
        # Its own subfolders hold its pages, but an older release may be kept inside it.
        folder.subfolders[:] = [name for name in folder.subfolders if not re.fullmatch(_DOXYGENS_OWN, name)]
        return True
    if best := _site_of_run(snapshot, path, folder):
        folder.subfolders[:] = [name for name in folder.subfolders if name == best or name not in FORMAT_FOLDERS]
    return False


def _site_of_run(snapshot: Snapshot, path: str, folder: Folder) -> str | None:
    """The subfolder to read, if this is the output folder of a Doxygen run. XML is the quicker to read."""
    for name in ("xml", "html"):
        if name in folder.subfolders:
            subfolder = os.path.join(path, name)
            if is_site(snapshot, subfolder, snapshot.list_folder(subfolder).files):
                return name
    return None
