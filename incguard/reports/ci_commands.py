"""Keeps a CI runner from obeying users' text, in any output that may end up in a job's log.

GitHub obeys a line that starts with `::` or holds `##[`, and Azure Pipelines one that holds `##vso[`.
Where a format has escapes, they are used, so that its readers still get the same text.
"""

from __future__ import annotations

import re

_INLINE_COMMAND = r"##(?=(?:vso)?\[)"
_LINE_COMMAND = r"(?m)^([^\S\n]*)::"


def text_without_commands(text: str) -> str:
    return _with_second_marks(text, hash_mark="# ", colon=" :")


def json_without_commands(text: str) -> str:
    """Also for TOML, whose strings have the same escapes."""
    return _with_second_marks(text, hash_mark="\\u0023", colon="\\u003a")


def xml_without_commands(text: str) -> str:
    """Also for DOT, whose labels have the same character references."""
    return _with_second_marks(text, hash_mark="&#35;", colon="&#58;")


def _with_second_marks(text: str, hash_mark: str, colon: str) -> str:
    """Writes the second mark of each `##` or `::` that starts a command in another way."""
    # Nearly every output has neither, and is spared the regexes.
    if "##" in text:
        text = re.sub(_INLINE_COMMAND, lambda _: f"#{hash_mark}", text)
    if "::" in text:
        text = re.sub(_LINE_COMMAND, lambda match: f"{match[1]}:{colon}", text)
    return text
