"""What would mend a finding that has one right answer. `incguard.fixes` makes the edit, where that is safe."""

from typing import NamedTuple

from incguard.graph.model import Include


class Respell(NamedTuple):
    """An include in the wrong letter case gets the right one."""

    include: Include
    form: str | None = None
    without_dots: bool = False


class RemoveRepeat(NamedTuple):
    include: Include
    first: Include


class SetGuard(NamedTuple):
    macro: str | None  # None for #pragma once


class DropSuppression(NamedTuple):
    rule: str


Repair = Respell | RemoveRepeat | SetGuard | DropSuppression
