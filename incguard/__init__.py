"""An architecture linter for C and C++ includes. Only the names exported here are public."""

from incguard.api import check, load
from incguard.checks.common.contract import RuleType, Violation
from incguard.engine.result import Finding, Result
from incguard.errors import IncguardError
from incguard.graph.model import Include, IncludeGraph
from incguard.graph.view import View
from incguard.policy.options import Option
from incguard.policy.selection import Selection
from incguard.version import __version__

__all__ = [
    "Finding",
    "IncguardError",
    "Include",
    "IncludeGraph",
    "Option",
    "Result",
    "RuleType",
    "Selection",
    "View",
    "Violation",
    "__version__",
    "check",
    "load",
]
