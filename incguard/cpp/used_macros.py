"""Which of a file's own macros can bear on its includes. Tables define thousands that cannot."""

from __future__ import annotations

import re
from collections.abc import Iterable

from incguard.cpp.directive import KIND_BY_KEYWORD


def used_macros(pieces: Iterable[re.Match[bytes]], watched: Iterable[str]) -> set[bytes] | None:
    """Those that an #if or a build may refer to. None if an include goes through a macro, which may lead to any."""
    tests = []
    for piece in pieces:
        keyword = piece["keyword"]
        # An include that names its header is an `include` piece, and has no `keyword`.
        if keyword in KIND_BY_KEYWORD:
            return None
        if keyword and b"if" in keyword:
            tests.append(piece["body"])
    names = set(re.findall(rb"\w+", b" ".join(tests)))
    return names.union(name.encode(errors="replace") for name in watched)
