"""What a file's directives define, mention and do to the files after it."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from incguard.names.unmasking import Directive

_MACRO_DEFINITION = re.compile(r"(?s)(?P<name>\w+)(?:\((?P<parameters>[^)]*)\))?\s*(?P<body>.*)")
# A macro with such a name and the value 1 is likely to be for a library's headers to test.
_SWITCH = re.compile(r"(^|_)(USE|ENABLE|DISABLE|NO|STATIC|IMPLEMENTATION)(_|$)")
_FOR_THE_SYSTEM = (
    r"_\w*_(SOURCE|BITS|WINNT|WARNINGS|DEPRECATE|DEFINES|MACROS)|_(GLIBCXX|LIBCPP|CRT|DARWIN)_\w+|_REENTRANT|__[A-Z\d_]+__"
    r"|NDEBUG|NOMINMAX|_?UNICODE|WIN32_LEAN_AND_MEAN|WINVER|FD_SETSIZE"
    r"|new|private|malloc|calloc|realloc|free"
)
_LASTING_PRAGMA = re.compile(
    r"\b(pack|comment|config|startup|section|warning|diagnostic|weak|visibility|poison|detect_mismatch)\b"
)


class Macros:
    def __init__(self, directives: Sequence[Directive]) -> None:
        self.texts: list[str] = []  # the conditions and the bodies, which mention names as code does
        self.pastes: set[str] = set()
        self.words: dict[str, set[str]] = defaultdict(set)  # of each macro's bodies
        self.guard = _guard(directives)
        bodies: dict[str, list[str | None]] = defaultdict(list)  # None for one with parameters
        undefined = set()
        pragmas = []
        for keyword, text, _, _ in directives:
            if keyword == "define" and (macro := _MACRO_DEFINITION.match(text)):
                bodies[macro["name"]].append(macro["body"] if macro["parameters"] is None else None)
                self.texts.append(_without_parameters(macro["body"], macro["parameters"] or ""))
                self.words[macro["name"]].update(re.findall(r"\b[A-Za-z_]\w*", self.texts[-1]))
                self.pastes.update(_pastes(macro["body"], macro["parameters"] or ""))
            elif keyword == "undef":
                undefined.add(text)
            elif keyword == "pragma":
                pragmas.append(text)
            elif keyword.startswith(("if", "el")) or text[:1] not in '"<':
                self.texts.append("" if keyword in ("error", "warning") else re.sub(r"<[\w./]+>", "", text))
        self.names = bodies.keys() - self.guard
        tests = "\n".join(each.text for each in directives if each.keyword.startswith(("if", "elif")))
        self.tested = set(re.findall(r"\w+", tests))
        self.defaults = self.names.intersection(re.findall(r"(?:^|!\s*defined\W+)(\w+)", tests, re.M))
        self.is_read_once = bool(self.guard) or "once" in pragmas
        is_restored = any("pop" in each or each == "pack()" for each in pragmas)
        leaves_pragma = any(map(_LASTING_PRAGMA.search, pragmas)) and not is_restored
        for_itself = {word for each in directives if _is_positive_test(each) for word in re.findall(r"\w+", each.text)}
        for_others = self.names - undefined - for_itself
        own_prefixes = {name.strip("_").partition("_")[0] for name in self.guard}
        switches = {name for name in for_others if _is_switch(name, bodies[name])}
        self.switches = {name for name in switches if name.partition("_")[0] not in own_prefixes}
        is_for_system = any(re.fullmatch(_FOR_THE_SYSTEM, name) for name in self.names | undefined)
        self.has_effects = leaves_pragma
        self.sets_up = is_for_system or (leaves_pragma and any(each.startswith("pack") for each in pragmas))
        self.undefined = undefined - self.names


def _is_positive_test(directive: Directive) -> bool:
    return directive.keyword in ("if", "ifdef", "elif") and "!" not in directive.text


def _guard(directives: Sequence[Directive]) -> set[str]:
    """Its macro, if there is one."""
    first, second, *_ = [*(each for each in directives if each.keyword != "pragma"), None, None]
    if first and second and first.keyword.startswith("if") and second.keyword == "define":
        name, *value = second.text.split() or [""]
        if (
            value in ([], ["1"])
            and name in re.findall(r"\w+", first.text)
            and directives[-1].keyword in ("endif", "pragma")
        ):
            return {name}
    return set()


def _without_parameters(body: str, parameters: str) -> str:
    names = set(re.findall(r"\w+", parameters))
    return re.sub(r"\w+", lambda word: "" if word[0] in names else word[0], body) if names else body


def _pastes(body: str, parameters: str) -> Iterator[str]:
    """Those that have a fixed part and one parameter, which becomes `*`."""
    names = re.findall(r"\w+", parameters)
    for paste in re.findall(r"\b\w+(?:\s*##\s*\w+)+", body):
        parts = ["*" if part in names else part for part in re.findall(r"\w+", paste)]
        if parts.count("*") == 1:
            yield "".join(parts)


def _is_switch(name: str, bodies: Sequence[str | None]) -> bool:
    """Whether it may be there to change what other headers declare."""
    return set(bodies) == {""} or (set(bodies) <= {"", "0", "1"} and _SWITCH.search(name) is not None)
