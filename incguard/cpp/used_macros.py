"""Which of a file's own macros can bear on its includes. Tables define thousands that cannot."""

from __future__ import annotations

import re
from collections.abc import Iterable

_INCLUDE_KEYWORDS = (b"include", b"include_next", b"import")


def used_macros(pieces: Iterable[re.Match[bytes]], watched: Iterable[str]) -> set[bytes] | None:
    """Those that an #if or a build may refer to. None if an include goes through a macro, which may lead to any."""
    tests = []
    for piece in pieces:
        keyword = piece["keyword"]
        if keyword in _INCLUDE_KEYWORDS:
            return None
        if keyword and b"if" in keyword:
            tests.append(piece["body"])
    names = set(re.findall(rb"\w+", b" ".join(tests)))
    return names.union(name.encode(errors="replace") for name in watched)
