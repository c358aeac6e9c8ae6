"""required: some files must include something."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from incguard.checks.contract import DIRECT, Options, RuleType, Sight, Violation, following
from incguard.graph import walks
from incguard.graph.endings import is_module_interface
from incguard.graph.view import View
from incguard.policy.options import Option
from incguard.policy.selection import Selection


def check(view: View, options: Options) -> Iterator[Violation]:
    direct = options["direct"] or options["first"]
    if direct:
        view = view.direct
    for origin in options["from"].split():
        wanted: Selection = options["to"].bind(origin.binding)
        # As with main.cpp, which has no main.h to include.
        if wanted.selector.captures and not wanted.exists:
            continue
        files = set(origin.files & view.files) - wanted.files
        lacking = _lacking(view, files, wanted, direct)
        for file in lacking:
            yield Violation(file, _demand(view, wanted), subject=wanted.label)
        if options["first"]:
            yield from _not_first(view, files - lacking, wanted)


def sight(options: Options) -> Sight:
    direct = options["direct"] or options["first"]
    return following(
        [options["from"]], direct, goals=[options["to"]], spellings=options["first"], first_only=options["first"]
    )


def _lacking(view: View, files: set[int], wanted: Selection, direct: bool) -> set[int]:
    lacking = files - {include.source for include in wanted.hits_in(view, files)}
    if direct or not lacking:
        return lacking
    region = view.reach(lacking)
    includers = {include.source for include in wanted.hits_in(view, region)}
    return lacking - walks.reach(view.includers, includers, region)


def _not_first(view: View, files: Iterable[int], wanted: Selection) -> Iterator[Violation]:
    for file in files:
        # An include with no line is not written in the file, and one through a macro may have several targets.
        line = next((include.line for include in view.includes(file) if include.line), None)
        if line and not any(wanted.hits(include) for include in view.includes(file) if include.line == line):
            yield Violation(file, f"{_demand(view, wanted)} first", line=line, subject=wanted.label)


def _demand(view: View, wanted: Selection) -> str:
    name = wanted.label
    if len(wanted.files) == 1:
        name = view.paths[min(wanted.files)]
    verb = "import" if is_module_interface(name) else "include"
    return f"this file must {verb} {name}"


RULE = RuleType(
    summary="Some files must include something.",
    options={
        "from": Option("patterns", "The files that must have the include.", required=True),
        "to": Option("patterns", "What they must include; any one match will do.", required=True),
        "direct": DIRECT,
        "first": Option("flag", "It must be the file's first include.", default=False),
    },
    check=check,
    sight=sight,
    example='from = "**/{name}.cpp"\nto = "**/{name}.h"\nfirst = true',
    is_about_absence=True,
    judges_files=True,
    subject="from",
)
