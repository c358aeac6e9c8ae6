"""private: only some files may include these."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from collections.abc import Set as AbstractSet

from incguard.checks.contract import PREPARED, Options, RuleType, Violation, at_include, bound, files_of, following
from incguard.declared.pragmas import Pragmas, PrivateHeader, read_project_pragmas
from incguard.declared.project_files import ProjectFiles
from incguard.graph import walks
from incguard.graph.model import Reading
from incguard.graph.names import ends_with_path, without_ascent
from incguard.graph.units import unit_names
from incguard.graph.unknown import Cause, Unknown
from incguard.graph.view import View
from incguard.policy.options import Option
from incguard.policy.selection import Selection, selections_in


def prepare(project: ProjectFiles, view: View, options: Options) -> object:
    if not options["iwyu"]:
        return None
    return read_project_pragmas(project, view)


def check(view: View, options: Options) -> Iterator[Violation | Unknown]:
    view = view.direct
    for part in options["files"].split() if options["files"] else ():
        yield from _check_part(view, part, bound(options["visible-to"], part.binding))
    if options["iwyu"]:
        if Reading.ALL.isdisjoint(view.graph.provenance.readings) and not options[PREPARED].private:
            yield Unknown(Cause.NO_PRAGMAS)
        insiders = files_of(options["files"]) | files_of(options["visible-to"])
        yield from pragma_violations(view, options[PREPARED], insiders)


def _check_part(view: View, private: Selection, visible_to: Selection | None) -> Iterator[Violation]:
    targets: Iterable[int] = private.files
    if private.by_spelling:
        # An include of any file may be spelled so.
        targets = range(len(view.paths))
    outsiders = walks.step(view.includers, targets) - private.files - files_of(visible_to)
    friends = visible_to or private
    for include in private.hits_in(view, outsiders):
        yield at_include(include, f"{view.paths[include.target]} is private to {friends.label}")


RULE = RuleType(
    summary="Some files may be included directly only by each other and by those listed.",
    options={
        "files": Option("patterns", "The private files.", required=True, unless="iwyu"),
        "visible-to": Option("patterns", "The other files that may include them."),
        "iwyu": Option("flag", "Add the headers that are marked `IWYU pragma: private`.", default=False),
    },
    check=check,
    sight=lambda options: following(None, direct=True, goals=list(selections_in(options["files"]))),
    subject="",
    reads_text=True,
    example='files = "src/{lib}/detail/"\nvisible-to = "src/{lib}/"',
    prepare=prepare,
)


# Includes of the headers that an IWYU pragma makes private.


def pragma_violations(view: View, pragmas: Pragmas, insiders: AbstractSet[int]) -> Iterator[Violation]:
    """`insiders` may include them all."""
    headers = pragmas.private
    paths = view.paths
    marked = {view.graph.ids[path] for path in headers}
    includers = walks.step(view.includers, marked) - insiders
    unit_of = unit_names(view.graph, includers | marked)
    for include in view.includes_of(marked, includers):
        header = headers[paths[include.target]]
        if unit_of[include.source] == unit_of[include.target] or _may_include(paths[include.source], header, pragmas):
            continue
        if pragmas.exports(paths[include.source], include.line):
            continue
        message = f"{paths[include.target]} is private, by its IWYU pragma"
        if header.public_headers:
            message += f": include {header.public_headers[0]} instead"
        yield at_include(include, message)


def _may_include(path: str, header: PrivateHeader, pragmas: Pragmas) -> bool:
    headers = pragmas.private
    if any(ends_with_path(path, without_ascent(public)) for public in header.public_headers):
        return True
    # The private parts of one public header belong together.
    if path in headers and headers[path].public_headers == header.public_headers:
        return True
    return any(friend.search(name) for friend in header.friends for name in pragmas.names_of(path))
