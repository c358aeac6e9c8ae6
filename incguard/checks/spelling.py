"""spelling: includes must be written one way."""

from __future__ import annotations

from collections.abc import Iterator

from incguard.checks.common.contract import FILES, Doubt, DoubtLevel, Options, RuleType, Violation, at_include
from incguard.checks.common.coverage import RequiredEvidence, gap_doubts, spelling_doubts
from incguard.checks.common.guesses import Guesses
from incguard.checks.common.outside_docs import held_by, outside_doubts
from incguard.graph.model import Include
from incguard.graph.names import as_written
from incguard.graph.view import View
from incguard.policy.options import Option


def check(view: View, options: Options) -> Iterator[Violation | Doubt]:
    if not options["form"] and options["relative"] and options["duplicates"]:
        message = "it checks nothing. Set 'form', 'relative = false' or 'duplicates = false'."
        yield Doubt("empty", message, level=DoubtLevel.FATAL)
    view = view.direct
    guesses = Guesses(view, [options["to"]] if options["to"] else [])
    for part in options["files"].split():
        files = part.files & view.files
        includes = options["to"].bind(part.binding).hits_in(view, files) if options["to"] else view.includes_in(files)
        firsts: dict[tuple[int, int, str | None], Include] = {}
        for include in includes:
            if include.spelling is None or include.form is None:
                continue
            earlier = firsts.setdefault((include.source, include.target, include.condition), include)
            if faults := list(_faults(include, earlier, options)):
                message = f"{as_written(include.spelling, include.form)} {' and '.join(faults)}"
                yield at_include(include, message)._replace(repeats=earlier)
        if options["to"]:
            checked = options["to"].bind(part.binding)
            unsettled = [each for each in held_by(guesses.may_name(checked), files) if not checked.hits(each)]
            misspelled = [each for each in unsettled if each.form and any(_faults(each, each, options))]
            yield from outside_doubts(view, misspelled, f"in {checked.label}, whose includes must be written otherwise")
    yield from spelling_doubts(view)
    yield from gap_doubts(view, options["files"].files, RequiredEvidence.DIRECT)


def _faults(include: Include, earlier: Include, options: Options) -> Iterator[str]:
    spelling = include.spelling or ""
    if options["form"] and include.form != options["form"]:
        yield f"must be written {as_written(spelling, options['form'])}"
    if not options["relative"] and ".." in spelling.replace("\\", "/").split("/"):
        yield "must not use '..'"
    if not options["duplicates"] and earlier.line != include.line:
        yield f"repeats the include on line {earlier.line}"


RULE = RuleType(
    "Includes must be written one way.",
    {
        "files": FILES,
        "to": Option("patterns", "Check only the includes of these."),
        "form": Option("text", "The form that includes must have.", choices=("quote", "angle")),
        "relative": Option("flag", "false bans '..' in an include.", default=True),
        "duplicates": Option("flag", "false bans a repeat under the same condition.", default=True),
    },
    check,
    'to = "@std"\nform = "angle"',
)
