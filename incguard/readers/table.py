"""The table of readers: how to know each kind of input, and how to read it."""

from collections.abc import Sequence
from importlib import import_module
from typing import NamedTuple

from incguard.graph.model import IncludeGraph
from incguard.readers.inputs import Input, Kind, ReadContext

EXPECTED = "sources, Doxygen's output, a compile database, depfiles, an include log or a saved graph"


class Reader(NamedTuple):
    """`module` is imported only when a run needs it, which saves a small run an eighth of its time. It has:

    kind_of(text, is_named) gives the kind of a file that is this reader's, or else None.
    read(inputs, context) gives the graphs of all its inputs.
    """

    module: str
    kinds: tuple[str, ...]
    module_for_kind_of: str = ""  # a lighter one, for a reader that is asked about every other reader's files

    def kind_of(self, text: str, is_named: bool) -> str | None:
        kind: str | None = import_module(self.module_for_kind_of or self.module).kind_of(text, is_named)
        return kind

    def read(self, inputs: Sequence[Input], context: ReadContext) -> list[IncludeGraph]:
        own = [each for each in inputs if each.kind in self.kinds]
        if not own:
            return []
        graphs: list[IncludeGraph] = import_module(self.module).read(own, context)
        return graphs


DOXYGEN = Reader("incguard.readers.doxygen.reader", (Kind.SITE, Kind.DOCUMENTS), "incguard.readers.doxygen.formats")
SAVED_GRAPHS = Reader("incguard.readers.saved_graph_input", (Kind.GRAPH,))
SOURCES = Reader("incguard.readers.source_input", (Kind.SOURCES, Kind.DATABASE, Kind.CMAKE_BUILD))
BUILD_OUTPUT = Reader("incguard.readers.compiler.reader", (Kind.DEPFILE, Kind.NINJA, Kind.LOG, Kind.OBJECT))

# A file goes to the first reader that knows it. Logs are last, since nearly any text can be in one.
READERS = (DOXYGEN, SOURCES, SAVED_GRAPHS, BUILD_OUTPUT)


def kind_of(text: str, is_named: bool) -> str | None:
    """A file that the user named goes to the likeliest reader, which says what is wrong with it.

    One that was found in a folder must be plainly an input, since reports and baselines lie there too.
    """
    is_binary = "\0" in text[:4000]
    if is_binary:
        return None
    for reader in READERS:
        if kind := reader.kind_of(text, is_named):
            return kind
    return None
