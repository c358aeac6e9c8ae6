"""private: only some files may include these."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from incguard.checks.common.contract import PREPARED, Options, RuleType, Violation, at_include, following
from incguard.checks.common.optional import bound, files_of
from incguard.checks.common.pragmas import pragma_violations
from incguard.declared.context import ProjectFiles
from incguard.declared.iwyu import private_headers
from incguard.graph import walks
from incguard.graph.model import Reading
from incguard.graph.unknown import Cause, Unknown
from incguard.graph.view import View
from incguard.policy.options import Option
from incguard.policy.selection import Selection, selections_in


def prepare(project: ProjectFiles, view: View, options: Options) -> object:
    if not options["iwyu"]:
        return None
    return private_headers(project, [view.paths[file] for file in view.files])


def check(view: View, options: Options) -> Iterator[Violation | Unknown]:
    view = view.direct
    for part in options["files"].split() if options["files"] else ():
        yield from _check_part(view, part, bound(options["visible-to"], part.binding))
    if options["iwyu"]:
        if Reading.ALL.isdisjoint(view.graph.provenance.readings) and not options[PREPARED]:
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
