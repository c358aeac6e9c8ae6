"""The result of a check, in paths and text. Every report is made from it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from incguard.checks.contract import Repair
from incguard.graph.model import Include, IncludeGraph, Notice, Origin
from incguard.unknowns.doubts import Unplaced

# Severities.
ERROR = "error"
WARNING = "warning"

# The types of the findings that are no rule's violations.
COVERAGE = "coverage"
UNUSED = "unused"

SHOWN_PER_RULE = 10  # blocks, in the reports for people


class ChainStep(NamedTuple):
    """One include of a chain."""

    source: str
    target: str
    line: int | None
    spelling: str | None
    condition: str | None
    evidence: str
    word: str = "include"  # or "import"


def step_of(graph: IncludeGraph, include: Include) -> ChainStep:
    source = graph.paths[include.source]
    target = graph.paths[include.target]
    return ChainStep(source, target, include.line, include.spelling, include.condition, include.evidence, include.word)


class LimitBlock(NamedTuple):
    """What the findings of one cause, or of one added include, have in common."""

    path: str  # the cause, or the file that holds the added include
    message: str = ""  # about the cause's own value
    chain: Sequence[ChainStep] = ()  # the cause's longest chain, or the added include alone
    origin: Origin | None = None
    is_added_include: bool = False
    removal: ChainStep | None = None  # the include whose removal helps
    is_best_removal: bool = False  # no other helps more. With no `removal`, none helps at all.
    is_chain_unknown: bool = False  # a map shows the depth, but not the includes that make it
    has_cycle: bool = False  # some steps of the chain are within one
    ends_unnamed: bool = False  # the maps show all but its last step

    @property
    def key(self) -> tuple[object, ...]:
        """Tells it from the others of its rule."""
        return self.path, self.is_added_include and self.chain[0]


class Edit(NamedTuple):
    """Lines count from 1, and columns from 0, in characters."""

    line: int
    column: int
    end_line: int
    end_column: int
    text: str


class Fix(NamedTuple):
    content: bytes  # of the file that the edits are for
    edits: Sequence[Edit]


class Finding(NamedTuple):
    """`path` and `line` are the place to edit."""

    rule: str
    type: str
    severity: str
    message: str
    path: str
    line: int | None = None
    target: str | None = None
    sources: Sequence[str] = ()
    chain: Sequence[ChainStep] = ()
    origin: Origin | None = None
    value: int | None = None
    limit: int | None = None
    members: Sequence[str] = ()
    cut: Sequence[ChainStep] = ()
    reason: str | None = None
    site: str | None = None  # the release's folder, where there are several
    cause: str | None = None  # the lowest file below it that is over the limit too, or its own
    not_fixed: str | None = None  # why --fix leaves it, if it is of a kind that --fix mends
    rules: Sequence[str] = ()  # for a coverage warning, all that it bears on. `rule` is the first.
    # These are for the reports, and are not in the JSON.
    about: tuple[object, ...] = ()  # for an `unused` warning, what tells it from others in its file
    other_messages: Sequence[str] = ()  # the same include breaks the rule for other members too
    shown_with: str | None = None  # the findings that have the same are one block
    block: LimitBlock | None = None
    value_after_removal: int | None = None  # its value without the block's `removal`
    repair: Repair | None = None
    fix: Fix | None = None  # if the repair is safe

    @property
    def fixable(self) -> bool:
        return self.fix is not None


class RuleSummary(NamedTuple):
    id: str
    type: str
    description: str


class Result(NamedTuple):
    """`failures` are the reasons why the check could not be made in full.

    For releases side by side, `releases` holds each one's own result, oldest first, and each of those has a `site`.
    The findings, notices, failures and counts are then those of all, and `graph` is the newest release's.
    """

    findings: Sequence[Finding]
    notices: Sequence[Notice]
    failures: Sequence[str]
    graph: IncludeGraph
    rules: Sequence[RuleSummary]
    config: str
    baselined: int = 0
    suppressed: int = 0
    strict: bool = False
    site: str | None = None
    releases: Sequence[Result] = ()
    # For a finding and another file: the chains by which that file has a part in it.
    chains_from: Callable[[Finding, str], Sequence[Sequence[ChainStep]]] = lambda _finding, _path: ()
    # By rule: why it would be undecided, if it had no finding.
    moot_failures: Mapping[str, str] = MappingProxyType({})
    # By failure, moot or not: the files with no folder that `settled` would have to list.
    unplaced: Mapping[str, Collection[Unplaced]] = MappingProxyType({})

    @property
    def errors(self) -> int:
        return sum(finding.severity == ERROR for finding in self.findings)

    @property
    def warnings(self) -> int:
        return len(self.findings) - self.errors

    @property
    def exit_code(self) -> int:
        if self.failures:
            return 2
        if self.errors or (self.strict and self.findings):
            return 1
        return 0
