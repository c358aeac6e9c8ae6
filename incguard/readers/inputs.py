"""What every reader is given: its inputs, and what it may know of the project."""

from __future__ import annotations

import gzip
import io
import zlib
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from incguard.errors import IncguardError
from incguard.fs.cache import Cache
from incguard.fs.files import MAX_FILE_BYTES, PIECE_BYTES, cause_of, too_large
from incguard.fs.snapshot import Snapshot, Tree
from incguard.fs.text import decode, without_fences
from incguard.fs.workers import Workers
from incguard.graph.merging import set_aside
from incguard.graph.model import IncludeGraph
from incguard.link.sources import SourceSettings

if TYPE_CHECKING:
    from incguard.readers.doxygen.documents import Parsed

STANDARD_INPUT = "<stdin>"
GZIP_MARK = b"\x1f\x8b"
FILES_IN_A_BATCH = 40  # for a worker that reads inputs


class Kind:
    SOURCES = "sources"
    DATABASE = "database"
    CMAKE_BUILD = "cmake-build"  # a folder with a reply, which a rule brings in
    BAZEL_QUERY = "bazel-query"  # a rule brings it in too
    DEPFILE = "depfile"
    NINJA = "ninja"
    LOG = "log"
    OBJECT = "object"  # in a folder of depfiles; its text is its path from that folder
    GRAPH = "graph"
    SITE = "site"  # a whole Doxygen site
    DOCUMENTS = "documents"  # some Doxygen files of one folder, or of one site


class Document(NamedTuple):
    """One file of Doxygen's output."""

    path: str
    is_named: bool = False  # by the user, so it is a failure if it says nothing of includes
    text: str | None = None  # of a pipe, which cannot be read twice
    parsed: Parsed | None = None  # once it has been, to know what it is or by `parse_ahead`


class Input(NamedTuple):
    kind: str
    path: str
    text: str = ""
    documents: Sequence[Document] = ()


class ReadContext(NamedTuple):
    """The tree is listed only when a reader asks for it."""

    root: str
    snapshot: Snapshot  # where the inputs are
    # Where response files and the like are. They are not committed, so even for a revision these are today's.
    build_files: Snapshot
    list_tree: Callable[[], Tree]
    settings: SourceSettings
    workers: Workers
    cache: Cache
    root_is_chosen: bool = False  # by the user, and not by the working folder
    may_be_empty: bool = False  # as an old revision may be


def read_document(snapshot: Snapshot, path: str) -> str:
    return _document_from(snapshot.read, path)


def peek_document(snapshot: Snapshot, path: str) -> str:
    """To see whether a file is an input at all."""
    return _document_from(snapshot.peek, path)


def _document_from(read: Callable[[str], bytes], path: str) -> str:
    try:
        data = read(path)
    except OSError as error:
        raise IncguardError(f"{path}: cannot be read: {cause_of(error)}") from None
    return document_text(data, path)


def document_text(data: bytes, name: str) -> str:
    """Generated files may be gzipped, and pasted ones may be in a Markdown fence."""
    # The size of a pipe is known only once it has been read.
    if len(data) > MAX_FILE_BYTES:
        raise IncguardError(f"{name}: cannot be read: {cause_of(too_large(MAX_FILE_BYTES))}")
    if data.startswith(GZIP_MARK):
        data = b"".join(unzip(io.BytesIO(data), name, MAX_FILE_BYTES))
    text = decode(data)
    return without_fences(text) if "```" in text[:2000] else text


def unzip(file: io.BufferedIOBase, name: str, limit: int) -> Iterator[bytes]:
    """All of its members, in pieces: `cat a.gz b.gz` and `gzip >> log.gz` make several."""
    unzipper = gzip.GzipFile(fileobj=file, mode="rb")
    try:
        while piece := unzipper.read(PIECE_BYTES):
            if unzipper.tell() > limit:
                raise IncguardError(f"{name}: the gzip data unzips to more than the limit of {limit >> 20} MB")
            yield piece
    except EOFError:
        raise IncguardError(f"{name}: the gzip data is cut off") from None
    except (gzip.BadGzipFile, zlib.error) as error:
        raise IncguardError(f"{name}: the gzip data is damaged: {error}") from None


# Applies `exclude` and `generated` to a finished graph. The source reader applies them as it goes.


def apply_filters(graph: IncludeGraph, settings: SourceSettings) -> IncludeGraph:
    excluded = set()
    generated = set()
    for file in graph.own_files:
        path = graph.paths[file]
        if settings.is_excluded and settings.is_excluded(path):
            excluded.add(file)
        if settings.is_generated and settings.is_generated(path, False):
            generated.add(file)
    return set_aside(graph, excluded, generated)
