"""The table of readers: how to know each kind of input, and how to read it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from incguard.graph.model import IncludeGraph
from incguard.readers import saved_graph, source_input
from incguard.readers.build_logs import reader as compiler
from incguard.readers.doxygen import formats as doxygen_formats
from incguard.readers.doxygen import reader as doxygen
from incguard.readers.inputs import Input, Kind, ReadContext

EXPECTED = "sources, Doxygen's output, a compile database, depfiles, an include log or a saved graph"


class Reader(NamedTuple):
    kinds: tuple[str, ...]
    kind_of: Callable[[str, bool], str | None]  # None for a file that is not this reader's
    read_own: Callable[[Sequence[Input], ReadContext], list[IncludeGraph]]

    def read(self, inputs: Sequence[Input], context: ReadContext) -> list[IncludeGraph]:
        """The graphs of those inputs that are this reader's."""
        own = [each for each in inputs if each.kind in self.kinds]
        return self.read_own(own, context) if own else []


DOXYGEN = Reader((Kind.SITE, Kind.DOCUMENTS), doxygen_formats.kind_of, doxygen.read)
SAVED_GRAPHS = Reader((Kind.GRAPH,), saved_graph.kind_of, saved_graph.read)
SOURCES = Reader(
    (Kind.SOURCES, Kind.DATABASE, Kind.CMAKE_BUILD, Kind.BAZEL_QUERY), source_input.kind_of, source_input.read
)
BUILD_OUTPUT = Reader((Kind.DEPFILE, Kind.NINJA, Kind.LOG, Kind.OBJECT), compiler.kind_of, compiler.read)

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
