"""From the names of files and folders to inputs, each of a known kind."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import NamedTuple

from incguard.errors import IncguardError
from incguard.fs.files import MAX_FILE_BYTES, cause_of, read_pipe
from incguard.fs.paths import relative_path
from incguard.fs.snapshot import Folder, Snapshot
from incguard.fs.text import decode
from incguard.graph.endings import is_header, is_source, is_unit
from incguard.readers import table
from incguard.readers.build_logs.depfiles import looks_like_depfile
from incguard.readers.database.entries import start_if_large
from incguard.readers.doxygen.formats import (
    FORMAT_FOLDERS,
    home_of,
    is_site,
    page_by_name,
    site_index,
    without_redundant_graphs,
)
from incguard.readers.doxygen.reader import parse
from incguard.readers.inputs import (
    FILES_IN_A_BATCH,
    STANDARD_INPUT,
    Document,
    Input,
    Kind,
    ReadContext,
    document_text,
    peek_document,
)


def _leave_in(_path: str) -> bool:
    return False


class InputName(NamedTuple):
    path: str
    is_optional: bool = False  # a pattern matched it, so it need not hold anything
    is_left_out: Callable[[str], bool] = _leave_in  # of the paths below it


class Found(NamedTuple):
    inputs: list[Input]
    failures: list[str]

    def paths(self) -> list[str]:
        documents = [document.path for each in self.inputs for document in each.documents]
        return [each.path for each in self.inputs] + documents


def find_inputs(names: Sequence[InputName], context: ReadContext) -> Found:
    inputs: list[Input] = []
    failures: list[str] = []
    for name in names:
        found = _find(name, context)
        inputs += found.inputs
        failures += found.failures
    return Found(_join_docs(inputs, context.snapshot), failures)


def find_docs(name: InputName, context: ReadContext) -> list[Input]:
    """All of Doxygen's output at or below a folder, whatever else is there."""
    contents = search_for_docs(context.snapshot, name.path, name.is_left_out)
    inputs = _read_contents(contents, context).inputs
    return _join_docs(_docs_among(inputs), context.snapshot)


def find_loose_docs(files: Sequence[str], context: ReadContext) -> list[Input]:
    """Those of the files that are Doxygen's, and about includes."""
    contents = Contents()
    contents.files = worth_reading(list(files))
    inputs = _read_contents(contents, context).inputs
    return _join_docs(_docs_among(inputs), context.snapshot)


def holds_sources(snapshot: Snapshot, folder: str) -> bool:
    try:
        return inspect_folder(snapshot, folder, _leave_in).is_sources
    except OSError:
        return False


def _find(name: InputName, context: ReadContext) -> Found:
    snapshot = context.snapshot
    path = name.path
    if path == "-":
        snapshot.rely_on(["/dev/stdin"])
        return _find_in_pipe(STANDARD_INPUT, sys.stdin.buffer.read(MAX_FILE_BYTES + 1))
    if not snapshot.exists(path):
        raise IncguardError(f"{path}: no such file or folder")
    if snapshot.is_folder(path):
        return _find_in_folder(name, context)
    if context.settings.is_source(path):
        return Found([Input(Kind.SOURCES, path)], [])
    if snapshot.is_file(path):
        return _find_in_file(snapshot, path, is_named=not name.is_optional)
    return _find_in_pipe(path, read_pipe(path))


def _find_in_folder(name: InputName, context: ReadContext) -> Found:
    folder = name.path
    try:
        if context.snapshot.real_path(folder) == context.root:
            found = _find_in_root(name, context)
        else:
            contents = inspect_folder(context.snapshot, folder, name.is_left_out)
            if contents.is_sources:
                return Found([Input(Kind.SOURCES, folder)], [])
            found = _read_contents(contents, context)
            if any(each.kind == Kind.DEPFILE for each in found.inputs):
                found.inputs.extend(Input(Kind.OBJECT, path, relative_path(path, folder)) for path in contents.objects)
    except OSError as error:
        raise IncguardError(f"{error.filename or folder}: cannot be read: {cause_of(error)}") from None
    if found.inputs or name.is_optional:
        return found
    if found.failures:
        raise IncguardError(found.failures[0])
    raise IncguardError(f"{folder}: nothing to check: it holds no {table.EXPECTED}")


def _find_in_root(name: InputName, context: ReadContext) -> Found:
    """The sources, or else the docs, or else whatever other inputs there are."""
    is_site = site_index(context.snapshot, name.path) is not None
    if not is_site and _has_sources(context):
        return Found([Input(Kind.SOURCES, name.path)], [])

    def is_left_out(path: str) -> bool:
        is_hidden = os.path.basename(os.path.normpath(path)).startswith(".")
        return is_hidden or name.is_left_out(path)

    found = _read_contents(search_for_docs(context.snapshot, name.path, is_left_out), context)
    # Beside docs, a saved graph is one that incguard made from them.
    if docs := _docs_among(found.inputs):
        return Found(_unignored(docs, context), found.failures)
    return found


def _has_sources(context: ReadContext) -> bool:
    is_excluded = context.settings.is_excluded or _leave_in
    return any(context.settings.is_source(path) and not is_excluded(path) for path in context.list_tree().files)


def _unignored(docs: list[Input], context: ReadContext) -> list[Input]:
    """A folder that git ignores is a copy, such as a site generator makes, unless there is nothing else."""
    folder_of = {each.path: relative_path(each.path, context.root) + "/" for each in docs}
    if len(folder_of) < 2 or not context.snapshot.repository_top(context.root):
        return docs
    ignored = context.snapshot.ignored(context.root, set(folder_of.values()))
    # A folder can match an ignore rule and be committed all the same.
    tracked = context.list_tree().files
    copies = {folder for folder in ignored if not any(path.startswith(folder) for path in tracked)}
    originals = [each for each in docs if folder_of[each.path] not in copies]
    return originals or docs


def _docs_among(inputs: Sequence[Input]) -> list[Input]:
    return [each for each in inputs if each.kind in table.DOXYGEN.kinds]


def _read_contents(contents: Contents, context: ReadContext) -> Found:
    found = Found([Input(Kind.SITE, os.path.normpath(site)) for site in contents.sites], [])
    unknown = []
    by_folder: dict[str, list[Document]] = {}
    for file in contents.files:
        if page_by_name(file):
            by_folder.setdefault(os.path.dirname(file), []).append(Document(file))
        # A tag file repeats a part of what its site says.
        elif not (contents.sites and file.endswith(".tag")):
            unknown.append(file)
    found.inputs.extend(map(_documents_input, by_folder.values()))
    find_in_file = partial(_find_in_file, context.snapshot, is_named=False)
    for in_file in context.workers.map(find_in_file, unknown, "Reading files", FILES_IN_A_BATCH):
        found.inputs.extend(in_file.inputs)
        found.failures.extend(in_file.failures)
    return found


def _find_in_file(snapshot: Snapshot, path: str, is_named: bool) -> Found:
    if _is_large_database(snapshot, path, is_named):
        # With no text, it is read as a stream.
        return Found([Input(Kind.DATABASE, path)], [])
    try:
        text = peek_document(snapshot, path)
    except IncguardError as error:
        return Found([], [str(error)])
    kind = table.kind_of(text, is_named)
    if kind is None and is_named:
        return Found([], [_why_not_an_input(path, text)])
    if kind is None:
        return Found([], [])
    if kind != Kind.DOCUMENTS:
        return Found([Input(kind, path, text)], [])
    if is_named:
        return Found([_documents_input([Document(path, is_named)])], [])
    parsed = parse(snapshot, Document(path, text=text))
    # A logo, a class's page and the like say nothing. A damaged file stays in, to be reported with its release.
    if not parsed.items and not parsed.failure:
        return Found([], [])
    return Found([_documents_input([Document(path, parsed=parsed)])], [])


def _is_large_database(snapshot: Snapshot, path: str, is_named: bool) -> bool:
    # A folder may hold thousands of other files, which should not be read twice.
    if not is_named and not path.endswith((".json", ".json.gz")):
        return False
    try:
        start = start_if_large(snapshot, path)
    except IncguardError:
        # Reading it again gives the error, with the limit for its kind.
        return os.path.basename(path) == DATABASE_NAME
    return start != "" and table.SOURCES.kind_of(start, is_named) == Kind.DATABASE


def _find_in_pipe(name: str, data: bytes) -> Found:
    text = document_text(data, name)
    kind = table.kind_of(text, is_named=True)
    if kind is None:
        return Found([], [_why_not_an_input(name, text)])
    if kind == Kind.DOCUMENTS:
        return Found([Input(kind, STANDARD_INPUT, documents=[Document(name, is_named=True, text=text)])], [])
    return Found([Input(kind, name, text)], [])


def _why_not_an_input(path: str, text: str) -> str:
    if not text.strip():
        return f"{path}: nothing to check: it is empty"
    if "\0" in text:
        return f"{path}: nothing to check: it is a binary file"
    return f"{path}: nothing to check: it is not {table.EXPECTED}"


def _documents_input(documents: Sequence[Document]) -> Input:
    """They are all of one folder."""
    return Input(Kind.DOCUMENTS, home_of(documents[0].path), documents=documents)


def _join_docs(inputs: Sequence[Input], snapshot: Snapshot) -> list[Input]:
    """One input for each folder of docs, however often and by whichever links it was named."""
    by_path: dict[str, list[Input]] = {}
    for each in _docs_among(inputs):
        by_path.setdefault(each.path, []).append(each)

    def goes_through_link(path: str) -> bool:
        return snapshot.real_path(path) != os.path.abspath(path)

    # A folder goes by its first name, so those with no link come first.
    by_folder: dict[str, list[Input]] = {}
    for path in sorted(by_path, key=goes_through_link):
        by_folder.setdefault(snapshot.real_path(path), []).extend(by_path[path])
    others = [each for each in inputs if each.kind not in table.DOXYGEN.kinds]
    return others + [_join_folder(same) for same in by_folder.values()]


def _join_folder(inputs: Sequence[Input]) -> Input:
    """They are all of one folder. A whole site has all of its documents."""
    path = inputs[0].path
    if any(each.kind == Kind.SITE for each in inputs):
        return Input(Kind.SITE, path)
    documents: dict[tuple[str, str], Document] = {}
    # relative_path is slow, and thousands of documents are in one folder.
    relative = cache(relative_path)
    for each in inputs:
        for document in each.documents:
            folder, name = os.path.split(document.path)
            documents.setdefault((relative(folder or os.curdir, each.path), name), document)
    return Input(Kind.DOCUMENTS, path, documents=list(documents.values()))


# What a folder holds that can be checked, as far as the names of its files say.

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
