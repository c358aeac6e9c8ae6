"""guards: each header has an include guard that works, in the project's style."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from fnmatch import fnmatchcase
from functools import cache, partial
from typing import NamedTuple

from incguard.checks.contract import (
    PREPARED,
    ConfigFault,
    Needs,
    Options,
    RuleType,
    SetGuard,
    Sight,
    Unmendable,
    Violation,
)
from incguard.cpp.guards import Guard, is_reserved
from incguard.declared.project_files import ProjectFiles, read_guards
from incguard.graph.endings import INLINE_ENDINGS, ending_of, is_header, is_unit
from incguard.graph.names import ancestors, folder_of, name_of, normalize_path, without_ending
from incguard.graph.unknown import ABOUT_TARGETS, OPEN_ENDED, Cause, Unknown
from incguard.graph.view import View
from incguard.policy.options import Option, listed

_NAME_TEMPLATE = r"(?:[\w$]|\{(?:PATH|NAME|EXT)\})+"
_ONE_COMMENT = r"//[^\r\n]*[^\s\\]|/\*(?:(?!\*/)[^\r\n])*\*/"


class _Habits(NamedTuple):
    """What most of the project's headers do. A new guard follows it where the rule does not say."""

    style: str | None
    names: UsualNames


def prepare(project: ProjectFiles, view: View, options: Options) -> dict[str, Guard]:
    """A header that is not checked can still hide one that is."""
    files = {file for file in view.files if is_header(view.paths[file])} | _checked_files(view, options)
    files -= view.graph.files_with_gap(Cause.EXCLUDED)
    return read_guards(project, [view.paths[file] for file in sorted(files)])


def check(view: View, options: Options) -> Iterator[Violation | Unknown]:
    guards: Mapping[str, Guard] = options[PREPARED]
    checked = {view.paths[file]: file for file in _checked_files(view, options)}
    for path in checked.keys() - guards.keys():
        yield Unknown(Cause.NO_SOURCE, path)

    hiding = _headers_with_same_macro(guards, checked, options)
    # Only a header that is to get a new guard needs them.
    habits = cache(partial(_find_habits, guards, checked))
    for path, file in checked.items():
        if path in hiding:
            guard = guards[path]
            message = f"the guard {guard.macro} is that of {hiding[path]} too, so one header hides the other"
            repair = Unmendable("a unit that includes both would then compile the hidden one")
            yield Violation(file, message, line=guard.if_line, subject="a guard of its own", repair=repair)
        elif path in guards and (violation := _violation(file, path, guards[path], habits, options)):
            yield violation


def review(view: View, options: Options) -> Iterator[ConfigFault]:
    folders = {above for path in options[PREPARED] for above in ancestors(folder_of(path))}
    for pattern in listed(options["relative-to"]):
        if not any(_is_folder(folder, pattern) for folder in folders):
            yield ConfigFault(("relative-to",), pattern, f"'{pattern}' is no folder that has headers.")


def sight(options: Options) -> Sight:
    """It reads the headers, and not their includes."""
    return Sight([options["files"]], Needs.NOTHING, follows=False, ignores=(*OPEN_ENDED, *ABOUT_TARGETS, Cause.ENDING))


def refuse(_view: View, options: Options) -> str | None:
    name = options["name"]
    if name and not re.fullmatch(_NAME_TEMPLATE, name):
        return "its `name` may hold only letters, digits, _, {PATH}, {NAME} and {EXT}."
    if name and not options["reserved"] and is_reserved(name):
        return "its `name` starts with _ or holds __, which `reserved = false` bans."
    endif = options["endif"]
    if endif and not re.fullmatch(_ONE_COMMENT, endif.strip()):
        return "its `endif` must be one comment, such as '// {GUARD}' or '/* {GUARD} */'."
    if endif and re.search(r"\{(?!GUARD\})\w+\}", endif):
        return "its `endif` may hold no field but {GUARD}."
    return None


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


def _violation(file: int, path: str, guard: Guard, habits: Callable[[], _Habits], options: Options) -> Violation | None:
    """The gravest, since mending that may mend the rest."""
    if not guard.top_line:
        return None
    style = options["style"]
    name = _wanted_name(path, options)
    has_pragma = bool(guard.pragma_line)

    def fault(subject: str, line: int, message: str, repair: SetGuard | Unmendable) -> Violation:
        return Violation(file, message, line=line, subject=subject, repair=repair)

    def with_macro(macro: str | None, pragma: bool = has_pragma) -> SetGuard | Unmendable:
        if not macro:
            return Unmendable("the rule has no `name`, and no other header shows what to call the guard")
        return SetGuard(pragma, macro, _endif_comment(macro, options))

    if guard.flaw:
        message = f"this header has no guard that works: {guard.flaw}"
        return fault("a guard", guard.flaw_line, message, Unmendable("a guard that works may change what is compiled"))
    if not guard.macro and not has_pragma:
        new_style = _style_of_new_guard(habits, options)
        is_stated = style == "pragma" or name
        message = _missing_guard_message(guard, "#pragma once" if is_stated and new_style == "pragma" else name)
        if new_style == "pragma":
            return fault("a guard", guard.top_line, message, SetGuard(pragma=True))
        repair = with_macro(name or _usual_name(path, habits, options), pragma=new_style == "both")
        return fault("a guard", guard.top_line, message, repair)
    if guard.macro != guard.defined:
        message = f"the guard tests {guard.macro}, but defines {guard.defined}"
        repair = SetGuard(pragma=True) if style == "pragma" else with_macro(name or guard.macro)
        return fault("a guard that works", guard.define_line, message, repair)
    if guard.outside_line and (style in ("macro", "both") or not has_pragma):
        message = f"this is outside the guard {guard.macro}"
        return fault("a whole guard", guard.outside_line, message, Unmendable("it may be meant to be read each time"))

    if style == "pragma" and not has_pragma:
        return fault("a guard's style", guard.if_line, "the guard must be #pragma once", SetGuard(pragma=True))
    if style == "macro" and not guard.macro:
        message = f"the guard must be {name or 'a macro'}, not #pragma once"
        repair = with_macro(name or _usual_name(path, habits, options), pragma=False)
        return fault("a guard's style", guard.pragma_line, message, repair)
    if style == "both" and not guard.macro:
        message = f"the guard must have {name or 'a macro'} as well as #pragma once"
        repair = with_macro(name or _usual_name(path, habits, options))
        return fault("a guard's style", guard.pragma_line, message, repair)
    if style == "both" and not has_pragma:
        message = f"the guard must have #pragma once as well as {guard.macro}"
        return fault("a guard's style", guard.if_line, message, with_macro(guard.macro, pragma=True))

    if not guard.macro:
        return None
    if style != "pragma" and name and guard.macro != name:
        message = f"the guard must be named {name}, not {guard.macro}"
        return fault("a guard's name", guard.if_line, message, with_macro(name))
    if not options["reserved"] and is_reserved(guard.macro):
        message = f"the guard {guard.macro} has a reserved name: it must not start with _ or hold __"
        return fault("a guard's name", guard.if_line, message, with_macro(name or _unreserved(guard.macro)))
    comment = _endif_comment(guard.macro, options)
    if comment and guard.endif_line and guard.endif_comment != comment:
        message = f"the guard's #endif must be followed by {comment}"
        return fault("a guard's comment", guard.endif_line, message, with_macro(guard.macro))
    return None


def _missing_guard_message(guard: Guard, wanted: str | None) -> str:
    if guard.partial_pragma_line:
        return f"this header has no guard: the #pragma once on line {guard.partial_pragma_line} is under an #if"
    if wanted:
        return f"this header has no guard: add {wanted}"
    return "this header has no guard"


def _headers_with_same_macro(
    guards: Mapping[str, Guard], checked: Mapping[str, int], options: Options
) -> dict[str, str]:
    """For each header that should give its macro up, the one with the best claim to it."""

    def claim(path: str) -> tuple[bool, bool, bool]:
        macro = guards[path].macro
        is_named_after_it = in_capitals(without_ending(name_of(path))) in macro.upper()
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


def _find_habits(guards: Mapping[str, Guard], checked: Mapping[str, int]) -> _Habits:
    """The headers that are not checked may be other people's, so they count only if no checked one has a guard."""
    guarded = {path: guard for path, guard in guards.items() if guard.macro or guard.pragma_line}
    guarded = {path: guard for path, guard in guarded.items() if path in checked} or guarded
    styles = Counter(map(_style_of, guarded.values())).most_common(2)
    is_tied = len(styles) == 2 and styles[0][1] == styles[1][1]
    style = styles[0][0] if styles and not is_tied else None

    return _Habits(style, UsualNames({path: guard.macro for path, guard in guarded.items() if guard.macro}))


def _style_of(guard: Guard) -> str:
    if guard.macro and guard.pragma_line:
        return "both"
    return "macro" if guard.macro else "pragma"


def _style_of_new_guard(habits: Callable[[], _Habits], options: Options) -> str:
    style: str = options["style"]
    if style != "any":
        return style
    return habits().style or ("macro" if options["name"] else "pragma")


def _usual_name(path: str, habits: Callable[[], _Habits], options: Options) -> str | None:
    name = habits().names.name_for(path)
    return name and _allowed(name, options)


def _wanted_name(path: str, options: Options) -> str | None:
    if not options["name"]:
        return None
    patterns = listed(options["relative-to"])
    roots = [folder for folder in ancestors(folder_of(path)) if any(_is_folder(folder, each) for each in patterns)]
    return _allowed(Naming(options["name"], roots[0] if roots else "").name_for(path), options)


def _allowed(name: str, options: Options) -> str:
    """A path such as a/_b.h would give a reserved name."""
    if not options["reserved"] and is_reserved(name):
        return _unreserved(name)
    return name


def _unreserved(macro: str) -> str:
    return re.sub("_+", "_", macro.removesuffix("__")).lstrip("_")


def _endif_comment(macro: str, options: Options) -> str | None:
    template: str | None = options["endif"]
    return template and template.strip().replace("{GUARD}", macro)


def _is_folder(folder: str, pattern: str) -> bool:
    return fnmatchcase(folder.rstrip("/") or ".", normalize_path(pattern).rstrip("/"))


RULE = RuleType(
    summary="Every header must have an include guard that works.",
    options={
        "files": Option("patterns", "The headers to check.", default="**"),
        "style": Option("text", "The kind of guard.", default="any", choices=("any", "pragma", "macro", "both")),
        "name": Option("text", "The macro's name, with {PATH}, {NAME} and {EXT}."),
        "relative-to": Option("texts", "The folders that {PATH} starts from."),
        "reserved": Option("flag", "false bans a guard that starts with _, or holds __.", default=True),
        "endif": Option("text", "The comment after the guard's #endif, with {GUARD}."),
    },
    check=check,
    sight=sight,
    refuse=refuse,
    reads_text=True,
    judges_files=True,
    example='style = "macro"\nname = "ACME_{PATH}_H"\nrelative-to = ["include", "src"]',
    across_contexts=True,
    prepare=prepare,
    review=review,
)


# What to call a header's guard: by a rule's template, or as the project's other headers do.


def in_capitals(text: str) -> str:
    return _as_written(text).upper()


def _as_written(text: str) -> str:
    return re.sub("[^A-Za-z0-9]", "_", text)


def _in_capital_words(text: str) -> str:
    """FOO_BAR for FooBar."""
    return in_capitals(re.sub("(?<=[a-z0-9])(?=[A-Z])", "_", text))


# Of those that fit equally many guards, the first is taken.
_CASINGS = (in_capitals, _in_capital_words, _as_written)


class Naming(NamedTuple):
    template: str
    root: str = ""  # the folder that {PATH} starts from
    casing: Callable[[str], str] = in_capitals

    def name_for(self, path: str) -> str:
        stem = without_ending(path.removeprefix(self.root))
        fields = {"PATH": stem, "NAME": name_of(stem), "EXT": _ending_of(path)}
        return self.template.format_map({field: self.casing(text) for field, text in fields.items()})


class UsualNames:
    """`macros` has the guard of each header that has one, by path."""

    def __init__(self, macros: Mapping[str, str]) -> None:
        uses = Counter(naming for path, macro in sorted(macros.items()) for naming in _namings_of(path, macro))
        self._best_by_root: dict[str, tuple[int, Naming]] = {}
        for naming, count in uses.most_common():
            # Any one name fits a template of its own.
            if count > 1 or len(macros) == 1:
                self._best_by_root.setdefault(naming.root, (count, naming))
        if macros:
            self._best_by_root.setdefault("", (0, Naming("{PATH}_{EXT}")))

    def name_for(self, path: str) -> str | None:
        """None if no header has a macro for its guard."""
        fitting = [self._best_by_root[root] for root in ancestors(folder_of(path)) if root in self._best_by_root]
        if not fitting:
            return None
        _, naming = max(fitting, key=lambda each: each[0])
        return naming.name_for(path)


def _namings_of(path: str, macro: str) -> Iterator[Naming]:
    """Those that would give the file this macro."""
    for casing in _CASINGS:
        for root in ancestors(folder_of(path)):
            stem = casing(without_ending(path.removeprefix(root)))
            before, found, after = f"_{macro}_".rpartition(f"_{stem}_")
            if not found:
                break
            prefix = f"{before}_"[1:]
            suffix = f"_{after}".replace(f"_{casing(_ending_of(path))}_", "_{EXT}_")[:-1]
            yield Naming(f"{prefix}{{PATH}}{suffix}", root, casing)
            if root and root == folder_of(path):
                yield Naming(f"{prefix}{{NAME}}{suffix}", "", casing)


def _ending_of(path: str) -> str:
    return path.removeprefix(without_ending(path))[1:]
