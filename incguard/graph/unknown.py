"""The one record of what a reader does not know. `incguard.unknowns` decides which of them could change a verdict."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple


class Cause:
    """Those that a saved graph holds keep their names there."""

    # A file may have any include besides those in the graph.
    UNREADABLE = "unreadable"  # it fails the run, so no rule need judge it
    MALFORMED = "malformed"
    ABSENT = "absent"  # an include may lead into a part of the project that is not on the disk
    COMMAND = "command"  # its compile command has a word that is not understood, and that names a place in the project
    MACRO = "macro"  # an include through a macro that could not be expanded
    HIDDEN_HEADERS = "hidden-headers"  # a compiler log leaves out what a precompiled or forced header brings in
    UNKNOWN_UNIT = "unknown-unit"  # it stands for a unit that a compiler's output does not name
    TRUNCATED = "truncated"  # a drawn graph was cut short here
    UNDOCUMENTED = "undocumented"  # generated docs name the file, but hold nothing on its includes

    # By its nature, or as the config asks, the input shows only so much of a file.
    EXCLUDED = "excluded"
    REPEATS_HIDDEN = "repeats-hidden"  # a compiler log leaves out includes of headers already read
    INFERRED = "inferred"  # all that it reaches is known, and some of its direct includes
    REACH_ONLY = "reach-only"  # all that it reaches is known, and none of its direct includes
    MENTIONED = "mentioned"  # known only as something that another file reaches

    # A part of the project is not in the graph.
    ENDING = "ending"  # it has includes, but not the ending of a source
    UNSEEN = "unseen"  # it is not on the disk. A folder's path ends in `/`.

    # An include may mean one of some files.
    AMBIGUOUS = "ambiguous"
    WRONG_CASE = "case"
    SEVERAL_DECLARE = "several-declare"  # a module
    UNREAD_HEADER = "unread-header"  # it is a header outside the project that includes those files, or copies one
    LEADS_OUT = "leads-out"  # it is a header that the build makes, and that includes those external ones
    GUESSED = "guessed"  # the graph has the likeliest
    UNEXPLAINED = "unexplained"  # a compiler saw the file reach those, by no include that a fuller input has
    OUTSIDE_DOCS = "outside-docs"  # the docs lack its header, so only its spelling hints at where that is

    # The input lacks something that only some rules need.
    NO_FOLDER = "name-only"
    NO_REACH = "unshown"
    NO_DIRECT = "unshown-direct"
    ONLY_REACH = "only-reach"
    NO_ROUTE = "route"
    NO_SPELLINGS = "spelling"
    NO_IMPORTS = "imports"
    NO_LENGTH = "lines"
    NO_CONDITIONS = "variant"
    PARTIAL = "partial"
    NO_SOURCE = "sources"
    NO_PRAGMAS = "iwyu"

    OLD_TEXT = "old-text"  # of a file at the revision of --since

    # What the build declares is not known in full.
    STALE_BUILD = "stale"
    OWNERLESS = "ownerless"
    UNKNOWN_LINK = "links"
    UNEXPANDED = "unexpanded"  # a source that a part of a BUILD file which is not known may compile


# The causes that leave a file of the graph incomplete. Of two inputs, the one with the earlier cause knows more.
GAPS = (
    Cause.UNREADABLE,
    Cause.MALFORMED,
    Cause.ABSENT,
    Cause.COMMAND,
    Cause.MACRO,
    Cause.EXCLUDED,
    Cause.REPEATS_HIDDEN,
    Cause.HIDDEN_HEADERS,
    Cause.UNKNOWN_UNIT,
    Cause.INFERRED,
    Cause.REACH_ONLY,
    Cause.TRUNCATED,
    Cause.MENTIONED,
    Cause.UNDOCUMENTED,
)
# With one of these, a file may include anything.
OPEN_ENDED = (
    Cause.MALFORMED,
    Cause.ABSENT,
    Cause.COMMAND,
    Cause.MACRO,
    Cause.HIDDEN_HEADERS,
    Cause.UNKNOWN_UNIT,
    Cause.TRUNCATED,
    Cause.UNDOCUMENTED,
)
NOT_IN_GRAPH = (Cause.ENDING, Cause.UNSEEN)
UNRESOLVED = (Cause.AMBIGUOUS, Cause.WRONG_CASE, Cause.SEVERAL_DECLARE, Cause.UNREAD_HEADER)
# A file keeps these. An unresolved include is an unknown by its own fields.
KEPT_BY_FILE = (*GAPS, Cause.LEADS_OUT, Cause.GUESSED, Cause.UNEXPLAINED)
OF_THE_BUILD = (Cause.STALE_BUILD, Cause.OWNERLESS, Cause.UNKNOWN_LINK, Cause.UNEXPANDED)
ABOUT_TARGETS = (*UNRESOLVED, Cause.LEADS_OUT, Cause.GUESSED, Cause.OUTSIDE_DOCS)


class Unknown(NamedTuple):
    """One occurrence. It names files by path, so that those of two graphs can be compared."""

    cause: str
    path: str = ""  # none, if it is about the whole input
    line: int | None = None
    detail: str = ""  # for the message of its cause: the include as written, a pattern's label, or what went wrong
    may_mean: tuple[str, ...] | None = None  # None for anything
    target: str = ""  # for an include, what the graph has in their place. With no include, the file itself.
    contexts: frozenset[str] | None = None  # those in which a target is a guess, if other build contexts are sure of it

    @property
    def key(self) -> tuple[str, str, str]:
        """The same for as long as it is there, though lines move and other unknowns come and go."""
        is_about_others_too = self.cause in (Cause.NO_ROUTE, *OF_THE_BUILD)
        return self.cause, self.path, self.target if is_about_others_too else self.detail

    @property
    def files_meant(self) -> tuple[str, ...]:
        """Of `may_mean`, those that must be in the graph. An external header is there only if some file includes it."""
        return () if self.cause == Cause.LEADS_OUT else self.may_mean or ()

    @property
    def spelling(self) -> str:
        """Of an include."""
        written = self.detail if self.cause == Cause.GUESSED else self.target
        return written[1:-1].replace("\\", "/")


def gap_rank(cause: str | None) -> int:
    """Lower for an input that knows more about a file. None stands for no gap."""
    if cause is None:
        return -1
    return GAPS.index(cause)


def first_gap(unknowns: Iterable[Unknown]) -> Unknown | None:
    """Of those of one file."""
    return next((each for each in unknowns if each.cause in GAPS), None)
