"""The include guards of a project's headers."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from incguard.cpp.guards import Guard, read_guard
from incguard.declared.context import ProjectFiles


def read_guards(project: ProjectFiles, paths: Iterable[str]) -> dict[str, Guard]:
    """A file that is not at hand or cannot be read is left out."""
    fields = project.parse_each(("guards",), _guard_fields, paths)
    return {path: Guard(*each) for path, each in fields.items() if each}


def _guard_fields(data: bytes) -> tuple[Any, ...]:
    return tuple(read_guard(data))
