"""What would mend a finding that has one right answer. `incguard.fixes` makes the edit, where that is safe."""

from typing import NamedTuple

from incguard.graph.model import Include, Suppression


class Respell(NamedTuple):
    """An include in the wrong letter case gets the right one."""

    include: Include
    form: str | None = None
    without_dots: bool = False


class RemoveRepeat(NamedTuple):
    include: Include
    first: Include


class SetGuard(NamedTuple):
    """What the header should have."""

    pragma: bool
    macro: str = ""
    endif_comment: str | None = None  # None if any will do


class DropSuppression(NamedTuple):
    suppression: Suppression
    rule: str


class Unmendable(NamedTuple):
    """For a finding of a kind that is often fixed, to say why this one is not."""

    reason: str


Repair = Respell | RemoveRepeat | SetGuard | DropSuppression | Unmendable
