"""What is certain of each target's macros. An option that is off takes away a link, and its includes too."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from collections.abc import Set as AbstractSet

from incguard.cpp.expression import SOME_VALUE, Macros
from incguard.cpp.outline import read_outline
from incguard.declared.cmake.owners import Consumers
from incguard.declared.switches import CHANGED
from incguard.declared.targets import Key

_CERTAIN_VALUES = {None, "", "0", "1"}


def target_macros(
    given: Macros, switches: AbstractSet[str], headers: Sequence[Macros], tested: AbstractSet[str]
) -> Macros:
    """Those that are `tested`. `given` are the target's own, with None for what is not certain.

    `switches` are those that the build may give a target, so one that this target lacks is undefined.
    `headers` has those of each header that CMake has written and that the target includes.
    """
    values: dict[str, set[str | None]] = defaultdict(set)
    for header in headers:
        for name in tested & header.keys():
            values[name].add(header[name])
    macros: dict[str, str | None] = dict.fromkeys((tested & switches) - values.keys())
    macros |= {name: each.pop() for name, each in values.items() if len(each) == 1 and each <= _CERTAIN_VALUES}
    macros |= {name: given[name] for name in tested & given.keys()}
    return {name: value for name, value in macros.items() if value is not None or name not in given}


def language_macros(languages: AbstractSet[str]) -> Macros:
    if languages == {"C"}:
        return {"__cplusplus": None}
    return {"__cplusplus": SOME_VALUE} if languages == {"CXX"} else {}


def header_macros(macros: Mapping[Key, Macros], consumers: Consumers) -> dict[Key, Macros]:
    """For each target, those on which all of its consumers agree, and those that have changed for any."""
    holders: dict[tuple[str, str | None], int] = defaultdict(int)
    for key, bit in consumers.bits.items():
        for setting in macros[key].items():
            holders[setting] |= bit
    changed = {name: having for (name, value), having in holders.items() if value == CHANGED}
    return {
        key: {name: value for (name, value), having in holders.items() if mask and not mask & ~having}
        | {name: CHANGED for name, having in changed.items() if having & (mask | consumers.bits.get(key, 0))}
        for key, mask in consumers.of.items()
    }


def switches_among(names: Iterable[str]) -> set[str]:
    """The compiler may define one that starts with two underscores, though the build does not."""
    return {name for name in names if not name.startswith("__")}


def macros_in(text: str) -> Macros:
    """Of a header that #cmakedefine has filled in. A value under an #if other than the guard is not known."""
    macros: dict[str, str | None] = dict.fromkeys(re.findall(r"/\* #undef (\w+) \*/", text))
    statements = read_outline(text.encode(errors="replace")).statements
    for statement in [each for each in statements if each.keyword in ("define", "undef")]:
        if statement.branch != statements[0].branch:
            macros[statement.macro] = SOME_VALUE
        elif statement.keyword == "undef":
            macros[statement.macro] = None
        else:
            macros[statement.macro] = statement.text.removeprefix(statement.macro).strip()
    return macros
