"""Which files Doxygen reads for includes, by their endings."""

from __future__ import annotations

from incguard.graph.names import name_of

# Those that every version parses with no EXTENSION_MAPPING. Letter case does not matter.
_PARSED = frozenset("c cc cxx cpp c++ ii ixx ipp i++ inl h hh hxx hpp h++ m mm".split())  # noqa: SIM905


def unparsed_ending(path: str) -> str | None:
    """The ending, such as `.cu`, if Doxygen gives such a file a page without looking for its includes."""
    _, dot, ending = name_of(path).rpartition(".")
    if not dot or ending.lower() in _PARSED:
        return None
    return dot + ending
