"""What one rule found."""

from __future__ import annotations

from incguard.checks.common.contract import Doubt, DoubtLevel
from incguard.engine.violations import ViolationInView, distinct
from incguard.engine.waivers import Waiver
from incguard.graph.model import Include
from incguard.policy.rules import Rule


class RuleResult:
    """In all of the rule's contexts."""

    def __init__(self, rule: Rule) -> None:
        self.rule = rule
        self.violations: list[ViolationInView] = []
        self.discouraged: list[ViolationInView] = []
        self.doubts: dict[str, Doubt] = {}  # one for each cause
        self.hidden: dict[Waiver, set[Include]] = {}  # by each waiver that was in force
        self.spared_files: set[int] = set()  # those with a violation that a suppression for the whole file covers
        self.without_waivers: RuleResult | None = None  # for the same contexts, if the rule has waivers

    @property
    def suppressed(self) -> int:
        """How many more findings there would be with no exceptions or suppressions."""
        if self.without_waivers is None or not (self.spared_files or any(self.hidden.values())):
            return 0
        more = len(distinct(self.without_waivers.violations)) - len(distinct(self.violations))
        return max(more, 0)

    def is_left_undecided_by(self, doubt: Doubt) -> bool:
        if doubt.level == DoubtLevel.FATAL_IF_CLEAN:
            return not self.violations
        return doubt.level == DoubtLevel.FATAL

    def add_doubt(self, doubt: Doubt) -> None:
        """The first of each cause stays, unless it is of the mildest level and this one is not."""
        known = self.doubts.setdefault(doubt.cause, doubt)
        if known.level == DoubtLevel.WARNING_IF_CLEAN and doubt.level != known.level:
            self.doubts[doubt.cause] = doubt
        elif known is not doubt and doubt.unplaced:
            # The remedy is to clear them all at once.
            self.doubts[doubt.cause] = known._replace(unplaced=known.unplaced + doubt.unplaced)
