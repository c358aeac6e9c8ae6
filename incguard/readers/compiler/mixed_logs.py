"""Finds the lines of a log that cannot belong to the command above them.

Parallel jobs write to one log as they go, and their lines can nest as if they were one job's. The sources show it:
a file is logged with a header that it does not include, and an earlier job lacks that header.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator

from incguard.errors import IncguardError
from incguard.graph.model import PROJECT
from incguard.readers.compiler.locator import Locator
from incguard.readers.compiler.logs import KEEP_JOBS_APART
from incguard.readers.compiler.placing import Placed, short_name, unknown_unit
from incguard.readers.compiler.stated_includes import StatedIncludes


def separate_jobs(compilations: Iterable[Placed], stated: StatedIncludes, locator: Locator) -> Iterator[Placed]:
    """For those of one document. Raises IncguardError if they are mixed."""
    lacking: dict[str, Placed] = {}  # for the name of a header, a job that may have yet to log it
    silent: Placed | None = None  # a job with no output, whose source is not at hand to say whether it should have some
    for placed in compilations:
        if placed.compilation.is_buffered:
            yield placed
            continue
        if silent and placed.headers:
            raise _mixed(placed, 0, silent, " If that file has no includes, pass --source-root.")
        surplus = _surplus(placed, stated)
        for position in surplus:
            earlier = lacking.get(short_name(placed.compilation.headers[position].path))
            if earlier:
                raise _mixed(placed, position, earlier)
        yield from _without_foreign_end(placed, surplus)
        names = placed.names()
        for file in set(placed.files()):
            lacking.update(dict.fromkeys(stated.of(file).counts.keys() - names, placed))
        unit = placed.unit.place
        is_guessed = unit.kind == PROJECT and unit.path not in locator.tree.files
        if is_guessed and not placed.headers and not placed.compilation.unlisted:
            silent = placed


def _mixed(placed: Placed, position: int, earlier: Placed, other_remedy: str = "") -> IncguardError:
    header = placed.compilation.headers[position]
    return IncguardError(
        f"{placed.compilation.document}:{header.line}: the log mixes parallel jobs, or is older than the sources: "
        f"{header.path} seems to belong to {earlier.unit.place.path}, at line {earlier.compilation.line}. "
        f"{KEEP_JOBS_APART}{other_remedy}"
    )


def _surplus(placed: Placed, stated: StatedIncludes) -> list[int]:
    """The positions of the headers that are logged more often than their includers name them."""
    surplus = []
    logged: Counter[tuple[int, str]] = Counter()
    open_files = [(-1, stated.of(placed.unit.place))]
    for position, (header, place) in enumerate(zip(placed.compilation.headers, placed.headers)):
        del open_files[header.depth :]
        includer, includes = open_files[-1]
        if includes.is_complete:
            name = short_name(header.path)
            logged[includer, name] += 1
            if logged[includer, name] > includes.counts[name]:
                surplus.append(position)
        open_files.append((position, stated.of(place)))
    return surplus


def _without_foreign_end(placed: Placed, surplus: list[int]) -> Iterator[Placed]:
    """Where a unit's own includes are followed by others, those are of a compiler whose command was not logged."""
    compilation = placed.compilation
    is_surplus = set(surplus)
    has_own = False
    for position, header in enumerate(compilation.headers):
        if header.depth > 1:
            continue
        if position not in is_surplus:
            has_own = True
        elif has_own and placed.headers[position].kind == PROJECT:
            own = compilation._replace(headers=compilation.headers[:position])
            yield placed._replace(compilation=own, headers=placed.headers[:position])
            rest = compilation._replace(
                headers=compilation.headers[position:], line=header.line, source="", unlisted=()
            )
            yield placed._replace(compilation=rest, unit=unknown_unit(rest), headers=placed.headers[position:])
            return
    yield placed
