"""One include, as a file states it."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from incguard.cpp.conditions import Condition, PlainCondition, condition_of, plain_condition

# The kinds of directive. Objective-C's #import is an INCLUDE.
INCLUDE = "include"
INCLUDE_NEXT = "include_next"
KIND_BY_KEYWORD = {b"include": INCLUDE, b"import": INCLUDE, b"include_next": INCLUDE_NEXT}

# The forms.
QUOTE = "quote"
ANGLE = "angle"
MODULE = "module"  # a C++20 import, whose spelling is the name of a module or a partition
MACRO = "macro"  # the spelling is a macro that the file itself does not define
# A macro that the file defines in some builds. Each value is a directive of its own, and this stands for -D.
OVERRIDDEN_MACRO = "overridden-macro"


class HeaderName(NamedTuple):
    """What an include asks for. Two includes with the same one, in one folder, mean the same file."""

    spelling: str
    form: str

    def as_written(self) -> str:
        if self.form == ANGLE:
            return f"<{self.spelling}>"
        if self.form == MODULE:
            return self.spelling
        return f'"{self.spelling}"'


class Directive(NamedTuple):
    kind: str
    spelling: str
    form: str
    line: int
    condition: Condition
    follows_definition: bool = False  # it repeats an include, and a macro has changed since

    @property
    def name(self) -> HeaderName:
        return HeaderName(self.spelling, self.form)

    @property
    def names_header(self) -> bool:
        """As opposed to a macro or a module."""
        return self.form in (QUOTE, ANGLE)

    def with_header(self, literal: str) -> "Directive":
        """With its macro replaced by `"a.h"` or `<a.h>`."""
        name = parse_header_name(literal)
        return self._replace(spelling=name.spelling, form=name.form)


class DirectiveColumns(NamedTuple):
    """One file's directives, in built-in types. Making an object for each would double the time of a large run."""

    operands: list[str]  # as written: `"a.h"`, `<a.h>`, a macro or a module
    lines: list[int]
    conditions: dict[int, PlainCondition]  # by index, of those that have one
    unusual: dict[int, tuple[str, str]]  # the kind and form of each that is not an #include of a header
    after_definition: list[int]  # the indexes of those that have `follows_definition`

    def add_includes(self, headers: list[str], lines: Iterable[int], condition: Condition) -> None:
        if condition:
            indexes = range(len(self.operands), len(self.operands) + len(headers))
            self.conditions.update(dict.fromkeys(indexes, plain_condition(condition)))
        self.operands.extend(headers)
        self.lines.extend(lines)

    def add(self, directive: Directive) -> None:
        operand = directive.spelling
        if directive.names_header:
            operand = directive.name.as_written()
        if directive.kind != INCLUDE or not directive.names_header:
            self.unusual[len(self.operands)] = (directive.kind, directive.form)
        self.add_includes([operand], [directive.line], directive.condition)

    @property
    def is_plain(self) -> bool:
        """Whether all are #includes of headers that every build compiles."""
        return not (self.unusual or self.conditions or self.after_definition)

    def directives(self) -> list[Directive]:
        if self.is_plain:
            return list(map(_plain_directive, self.operands, self.lines))
        directives = []
        for index, operand in enumerate(self.operands):
            kind, form = self.unusual.get(index, (INCLUDE, None))
            spelling = operand
            if form not in (MACRO, OVERRIDDEN_MACRO, MODULE):
                spelling, form = parse_header_name(operand)
            condition = condition_of(self.conditions.get(index, ()))
            directives.append(Directive(kind, spelling, form, self.lines[index], condition))
        for index in self.after_definition:
            directives[index] = directives[index]._replace(follows_definition=True)
        return directives


@lru_cache(maxsize=8192)
def _plain_directive(literal: str, line: int) -> Directive:
    """Kept, since an editor's next check shows mostly the same chains."""
    return Directive(INCLUDE, *parse_header_name(literal), line, ())


def no_directives() -> DirectiveColumns:
    return DirectiveColumns([], [], {}, {}, [])


def is_literal(text: str) -> bool:
    """Whether the text is `"a.h"` or `<a.h>`, and not a macro."""
    return len(text) > 2 and text[0] + text[-1] in ('""', "<>")


def parse_header_name(literal: str) -> HeaderName:
    if literal.startswith('"'):
        return HeaderName(literal[1:-1], QUOTE)
    return HeaderName(literal[1:-1], ANGLE)
