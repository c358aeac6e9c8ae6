"""guards: each header has an include guard that works, in the project's style."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase

from incguard.checks.common.contract import PREPARED, ConfigFault, Doubt, DoubtLevel, Options, RuleType, Violation
from incguard.checks.common.repairs import SetGuard
from incguard.cpp.guards import Guard
from incguard.declared.context import ProjectFiles
from incguard.declared.guards import read_guards
from incguard.errors import examples
from incguard.graph.endings import INLINE_ENDINGS, ending_of, is_header, is_unit
from incguard.graph.model import Cause
from incguard.graph.names import ancestors, folder_of, name_of, normalize_path, without_ending
from incguard.graph.view import View
from incguard.policy.options import Option, listed

_TEMPLATE = r"(?:[\w$]|\{(?:PATH|NAME|EXT)\})+"


def prepare(project: ProjectFiles, view: View, options: Options) -> dict[str, Guard]:
    """A header that is not checked can still hide one that is."""
    files = {file for file in view.files if is_header(view.paths[file])} | _checked_files(view, options)
    files -= view.graph.files_with_gap(Cause.EXCLUDED)
    return read_guards(project, [view.paths[file] for file in sorted(files)])


def check(view: View, options: Options) -> Iterator[Violation | Doubt]:
    if options["name"] and not re.fullmatch(_TEMPLATE, options["name"]):
        message = "its `name` may hold only letters, digits, _, {PATH}, {NAME} and {EXT}."
        yield Doubt("name", message, level=DoubtLevel.FATAL)
        return
    guards: Mapping[str, Guard] = options[PREPARED]
    checked = {view.paths[file]: file for file in _checked_files(view, options)}
    if absent := sorted(checked.keys() - guards.keys()):
        message = f"it needs the sources, and cannot read {examples(absent)}. Pass --source-root."
        yield Doubt("sources", message, level=DoubtLevel.FATAL)

    hiding = _headers_with_same_macro(guards, checked, options)
    for path, file in checked.items():
        if path in hiding:
            guard = guards[path]
            message = f"the guard {guard.macro} is that of {hiding[path]} too, so one header hides the other"
            yield Violation(file, message, line=guard.if_line, subject="a guard of its own")
        elif path in guards and (violation := _violation(file, guards[path], _wanted_name(path, options), options)):
            yield violation


def review(view: View, options: Options) -> Iterator[ConfigFault]:
    folders = {above for path in options[PREPARED] for above in ancestors(folder_of(path))}
    for pattern in listed(options["relative-to"]):
        if not any(_is_folder(folder, pattern) for folder in folders):
            yield ConfigFault(("relative-to",), pattern, f"'{pattern}' is no folder that has headers.")


def _checked_files(view: View, options: Options) -> set[int]:
    """A file that may be meant for including repeatedly is checked only if a pattern names its ending."""
    selection = options["files"]
    words = {word.lower() for term in selection.selector.leaves() for word in re.findall(r"[.{,](\w+)", term.text)}
    checked = set()
    for file in (selection.files & view.files) - view.graph.files_with_gap(Cause.EXCLUDED):
        path = view.paths[file]
        is_plain_header = is_header(path) and ending_of(path) not in INLINE_ENDINGS
        if is_plain_header or (ending_of(path)[1:] in words and not is_unit(path)):
            checked.add(file)
    return checked


def _violation(file: int, guard: Guard, name: str | None, options: Options) -> Violation | None:
    """The gravest, since mending that may mend the rest."""
    style = options["style"]
    repair = None
    if style == "pragma" or (style == "any" and not name and not guard.macro):
        repair = SetGuard(None)
    elif name or guard.macro:
        repair = SetGuard(name or guard.macro)

    def fault(subject: str, line: int, message: str) -> Violation:
        return Violation(file, message, line=line, subject=subject, repair=repair)

    if not guard.top_line:
        return None
    if not guard.macro and not guard.pragma_line:
        wanted = "#pragma once" if style == "pragma" else name
        return fault("a guard", guard.top_line, "this header has no guard" + (f": add {wanted}" if wanted else ""))
    if guard.macro != guard.defined:
        message = f"the guard tests {guard.macro}, but defines {guard.defined}"
        return fault("a guard that works", guard.define_line, message)
    if guard.outside_line and (style == "macro" or not guard.pragma_line):
        message = f"this is outside the guard {guard.macro}"
        return fault("a whole guard", guard.outside_line, message)._replace(repair=None)
    if style == "pragma" and not guard.pragma_line:
        return fault("a guard's style", guard.if_line, "the guard must be #pragma once")
    if style == "macro" and not guard.macro:
        return fault("a guard's style", guard.pragma_line, f"the guard must be {name or 'a macro'}, not #pragma once")
    if style != "pragma" and name and guard.macro not in ("", name):
        return fault("a guard's name", guard.if_line, f"the guard must be named {name}, not {guard.macro}")
    return None


def _headers_with_same_macro(
    guards: Mapping[str, Guard], checked: Mapping[str, int], options: Options
) -> dict[str, str]:
    """For each header that should give its macro up, the one with the best claim to it."""

    def claim(path: str) -> tuple[bool, bool, bool]:
        macro = guards[path].macro
        is_named_after_it = _in_capitals(without_ending(name_of(path))) in macro.upper()
        return path not in checked, macro == _wanted_name(path, options), is_named_after_it

    by_macro: dict[str, list[str]] = defaultdict(list)
    for path, guard in sorted(guards.items()):
        if guard.macro and guard.macro == guard.defined:
            by_macro[guard.macro].append(path)
    owners = {}
    for paths in by_macro.values():
        if len(paths) > 1:
            owner = max(paths, key=claim)
            owners.update({path: owner for path in paths if path != owner})
    return owners


def _wanted_name(path: str, options: Options) -> str | None:
    template: str | None = options["name"]
    if not template:
        return None
    patterns = listed(options["relative-to"])
    roots = [folder for folder in ancestors(folder_of(path)) if any(_is_folder(folder, each) for each in patterns)]
    stem = without_ending(path.removeprefix(roots[0] if roots else ""))
    ending = path.removeprefix(without_ending(path))[1:]
    return template.format(PATH=_in_capitals(stem), NAME=_in_capitals(name_of(stem)), EXT=_in_capitals(ending))


def _is_folder(folder: str, pattern: str) -> bool:
    return fnmatchcase(folder.rstrip("/") or ".", normalize_path(pattern).rstrip("/"))


def _in_capitals(text: str) -> str:
    return re.sub("[^A-Za-z0-9]", "_", text).upper()


RULE = RuleType(
    summary="Every header must have an include guard that works.",
    options={
        "files": Option("patterns", "The headers to check.", default="**"),
        "style": Option("text", "The kind of guard.", default="any", choices=("any", "pragma", "macro")),
        "name": Option("text", "The macro's name, with {PATH}, {NAME} and {EXT}."),
        "relative-to": Option("texts", "The folders that {PATH} starts from."),
    },
    check=check,
    reads_text=True,
    example='style = "macro"\nname = "ACME_{PATH}_H"\nrelative-to = ["include", "src"]',
    across_contexts=True,
    prepare=prepare,
    review=review,
)
