"""spelling: includes must be written one way."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from incguard.checks.contract import (
    FILES,
    Options,
    RemoveRepeat,
    Repair,
    Respell,
    RuleType,
    Sight,
    Violation,
    at_include,
    following,
)
from incguard.graph.model import Include
from incguard.graph.names import as_written, folder_of, normalize_path
from incguard.graph.unknown import ABOUT_TARGETS, Cause
from incguard.graph.view import View
from incguard.policy.options import Option


def check(view: View, options: Options) -> Iterator[Violation]:
    view = view.direct
    for part in options["files"].split():
        files = part.files & view.files
        includes = options["to"].bind(part.binding).hits_in(view, files) if options["to"] else view.includes_in(files)
        yield from _violations(view, includes, options)


def sight(options: Options) -> Sight:
    needs_targets = options["to"] or not options["duplicates"]
    ignores = () if needs_targets else (*ABOUT_TARGETS, Cause.ABSENT)
    return following([options["files"]], direct=True, spellings=True, ignores=ignores)


def refuse(_view: View, options: Options) -> str | None:
    if not options["form"] and options["relative"] and options["duplicates"]:
        return "it checks nothing. Set 'form', 'relative = false' or 'duplicates = false'."
    return None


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
    sight=sight,
    refuse=refuse,
    judges_repeats=True,
    example='to = "@std"\nform = "angle"',
)
