"""One include, as a file states it."""

from __future__ import annotations

from typing import NamedTuple

from incguard.cpp.conditions import Condition

# The kinds of directive. Objective-C's #import is an INCLUDE.
INCLUDE = "include"
INCLUDE_NEXT = "include_next"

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

    def with_header(self, literal: str) -> Directive:
        """With its macro replaced by `"a.h"` or `<a.h>`."""
        name = parse_header_name(literal)
        return self._replace(spelling=name.spelling, form=name.form)


def is_literal(text: str) -> bool:
    """Whether the text is `"a.h"` or `<a.h>`, and not a macro."""
    return len(text) > 2 and text[0] + text[-1] in ('""', "<>")


def parse_header_name(literal: str) -> HeaderName:
    if literal.startswith('"'):
        return HeaderName(literal[1:-1], QUOTE)
    return HeaderName(literal[1:-1], ANGLE)
