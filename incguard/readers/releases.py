"""Reads inputs into one graph for each release."""

from collections.abc import Sequence

from incguard.errors import IncguardError
from incguard.graph.release import Release
from incguard.readers import table
from incguard.readers.discovery import Found
from incguard.readers.doc_releases import read_doc_releases
from incguard.readers.inputs import ReadContext


def read_releases(found: Found, context: ReadContext) -> list[Release]:
    """Oldest first. Inputs other than docs are a part of every release."""
    shared = []
    for reader in table.READERS:
        if reader is not table.DOXYGEN:
            shared += reader.read(found.inputs, context)
    has_docs = any(each.kind in table.DOXYGEN.kinds for each in found.inputs)
    if len(shared) == 1 and not has_docs:
        releases = [Release(None, shared[0])]
    else:
        releases = read_doc_releases(found.inputs, shared, context)

    # What could not be taken for an input belongs to no release, and is to be reported once.
    newest = releases[-1]
    releases[-1] = newest._replace(graph=newest.graph.with_more_failures(found.failures))
    if not context.may_be_empty:
        _refuse_if_empty(releases)
    return releases


def _refuse_if_empty(releases: Sequence[Release]) -> None:
    if any(release.graph.own_files for release in releases):
        return
    failures = [failure for release in releases for failure in release.graph.completeness.failures]
    raise IncguardError("\n".join(failures) or "nothing to check: the input names no files")
