"""What a command, or a call of the API, asks for."""

from collections.abc import Sequence
from typing import NamedTuple

from incguard.fs.workers import Workers


class Request(NamedTuple):
    """The options that all commands share. Paths are relative to the working folder."""

    inputs: Sequence[str] = ()
    config: str | None = None
    source_root: str | None = None
    include_dirs: Sequence[str] = ()
    defines: Sequence[str] = ()
    undefines: Sequence[str] = ()
    variant: str | None = None
    cache: bool = True
    workers: Workers = Workers()
    outputs: Sequence[str] = ()  # the files that will be written, and so must not be inputs
    inputs_are_staged: bool = False  # they are a hook's files, and stand for their releases
    is_for_graph: bool = False  # one that was read earlier takes the place of the inputs
    keeps_graph: bool = True  # other rules than the config's may be applied to it later

    @property
    def is_narrowed(self) -> bool:
        """Whether it may leave out some #if branches."""
        return bool(self.defines or self.undefines or self.variant)


class CheckOptions(NamedTuple):
    rule_ids: Sequence[str] = ()
    strict: bool = False
    baseline: str | None = None
    use_baseline: bool = True
    since: str | None = None
    # Without it, a broken limit has no cause and no block, and its line is left to the first step of its chain.
    explains_limits: bool = True
    is_for_editor: bool = False  # the user makes each fix, and sees it, so git need not
