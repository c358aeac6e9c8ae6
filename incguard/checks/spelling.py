"""spelling: includes must be written one way."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from incguard.checks.common.contract import FILES, Doubt, DoubtLevel, Options, RuleType, Violation, at_include
from incguard.checks.common.gaps import RequiredEvidence, gap_doubts, spelling_doubts
from incguard.checks.common.guesses import Guesses
from incguard.checks.common.outside_docs import held_by, outside_doubts
from incguard.checks.common.repairs import RemoveRepeat, Repair, Respell
from incguard.graph.model import Include
from incguard.graph.names import as_written, folder_of, normalize_path
from incguard.graph.view import View
from incguard.policy.options import Option


def check(view: View, options: Options) -> Iterator[Violation | Doubt]:
    if not options["form"] and options["relative"] and options["duplicates"]:
        message = "it checks nothing. Set 'form', 'relative = false' or 'duplicates = false'."
        yield Doubt("empty", message, level=DoubtLevel.FATAL)
    view = view.direct
    if options["to"]:
        yield from _check_selected_includes(view, options)
    else:
        for part in options["files"].split():
            yield from _violations(view, view.includes_in(part.files & view.files), options)
    yield from spelling_doubts(view)
    yield from gap_doubts(view, options["files"].files, RequiredEvidence.DIRECT)


def _check_selected_includes(view: View, options: Options) -> Iterator[Violation | Doubt]:
    guesses = Guesses(view, [options["to"]])
    for part in options["files"].split():
        files = part.files & view.files
        checked = options["to"].bind(part.binding)
        yield from _violations(view, checked.hits_in(view, files), options)
        unsettled = [each for each in held_by(guesses.may_name(checked), files) if not checked.hits(each)]
        misspelled = [each for each in unsettled if each.form and _faults(view, each, options)]
        yield from outside_doubts(view, misspelled, f"in {checked.label}, whose includes must be written otherwise")


def _violations(view: View, includes: Iterable[Include], options: Options) -> Iterator[Violation]:
    firsts: dict[tuple[int, int, str | None], Include] = {}
    for include in includes:
        if include.spelling is None or include.form is None:
            continue
        faults = _faults(view, include, options)
        repair: Repair = Respell(include, options["form"], _has_banned_dots(include, options))
        repeats = None
        if not options["duplicates"]:
            key = (include.source, include.target, include.condition)
            if include.follows_definition or include.follows_code:
                firsts[key] = include
            first = firsts.setdefault(key, include)
            if first.line != include.line:
                repeats = first
                repair = RemoveRepeat(include, first)
                faults.append(f"repeats the {include.word} on line {first.line}")
        if faults:
            message = f"{as_written(include.spelling, include.form)} {' and '.join(faults)}"
            yield at_include(include, message)._replace(repeats=repeats, repair=repair)


def _faults(view: View, include: Include, options: Options) -> list[str]:
    """Those that the include has by itself."""
    spelling = include.spelling or ""
    faults = []
    if options["form"] and include.form not in (options["form"], "module"):
        # Angles do not look beside the includer, so the same spelling may find nothing in them.
        is_beside = normalize_path(folder_of(view.paths[include.source]) + spelling) == view.paths[include.target]
        if options["form"] == "angle" and is_beside:
            faults.append("must be written in angle brackets, with its path from a search folder")
        else:
            faults.append(f"must be written {as_written(spelling, options['form'])}")
    if _has_banned_dots(include, options):
        faults.append("must not use '..'")
    return faults


def _has_banned_dots(include: Include, options: Options) -> bool:
    return not options["relative"] and ".." in (include.spelling or "").replace("\\", "/").split("/")


RULE = RuleType(
    summary="Includes must be written one way.",
    options={
        "files": FILES,
        "to": Option("patterns", "Check only the includes of these."),
        "form": Option("text", "Whether includes must use quotes or angle brackets.", choices=("quote", "angle")),
        "relative": Option("flag", "false bans '..' in an include.", default=True),
        "duplicates": Option("flag", "false bans a repeat that does nothing.", default=True),
    },
    check=check,
    judges_repeats=True,
    example='to = "@std"\nform = "angle"',
)
