"""One include, as a file states it."""

from __future__ import annotations

from typing import NamedTuple

QUOTE = "quote"
ANGLE = "angle"


class HeaderName(NamedTuple):
    """What an include asks for. Two includes with the same one, in one folder, mean the same file."""

    spelling: str
    form: str

    def as_written(self) -> str:
        if self.form == ANGLE:
            return f"<{self.spelling}>"
        return f'"{self.spelling}"'


def is_literal(text: str) -> bool:
    """Whether the text is `"a.h"` or `<a.h>`, and not a macro."""
    return len(text) > 2 and text[0] + text[-1] in ('""', "<>")


def parse_header_name(literal: str) -> HeaderName:
    form = QUOTE if literal.startswith('"') else ANGLE
    return HeaderName(literal[1:-1], form)
