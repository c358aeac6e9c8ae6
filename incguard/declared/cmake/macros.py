"""What is certain of each target's macros. An option that is off takes away a link, and its includes too."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping

from incguard.cpp.expression import SOME_VALUE, Macros
from incguard.cpp.outline import read_outline
from incguard.declared.cmake.owners import Consumers
from incguard.declared.targets import Key
from incguard.readers.cmake.reply import ReplyTarget


def switches_of(written: Iterable[str], built: Iterable[ReplyTarget], made_headers: Iterable[str]) -> Macros:
    """For a target that does not set them itself.

    A macro is undefined if the CMake files or the build give it only to others. A header that CMake has written, as
    with #cmakedefine, is taken to hold for all.
    """
    values: dict[str, set[str | None]] = defaultdict(set)
    for text in made_headers:
        for name, value in _switches_in(text):
            values[name].add(value)
    given = set(written).union(*(target.macros for target in built))
    made = {
        name: min(each, key=str) for name, each in values.items() if len(each) == 1 and each <= {None, "", "0", "1"}
    }
    return dict.fromkeys(given - values.keys()) | made


def own_macros(target: ReplyTarget, switches: Macros, tested: Container[str]) -> Macros:
    defined = {name: value for name, value in target.macros.items() if value is not None and name in tested}
    return {name: value for name, value in switches.items() if name not in target.macros} | defined


def header_macros(macros: Mapping[Key, Macros], consumers: Consumers) -> dict[Key, Macros]:
    """For each target, those on which all of its consumers agree."""
    holders: dict[tuple[str, str | None], int] = defaultdict(int)
    for key, bit in consumers.bits.items():
        for setting in macros[key].items():
            holders[setting] |= bit
    return {
        key: {name: value for (name, value), having in holders.items() if mask and not mask & ~having}
        for key, mask in consumers.of.items()
    }


def _switches_in(text: str) -> Iterator[tuple[str, str | None]]:
    """Each macro with its value, which is not known if it is under an #if other than the guard."""
    for name in re.findall(r"/\* #undef (\w+) \*/", text):
        yield name, None
    outline = read_outline(text.encode(errors="replace"))
    for statement in outline.statements:
        if statement.keyword in ("define", "undef"):
            is_plain = statement.keyword == "define" and statement.branch == outline.statements[0].branch
            yield statement.macro, statement.text.removeprefix(statement.macro).strip() if is_plain else SOME_VALUE
