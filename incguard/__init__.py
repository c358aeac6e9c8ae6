"""An architecture linter for C and C++ includes. Only the names exported here are public."""

# `python -m incguard` runs this while the checked project is still on the import path, so it imports nothing yet.
TYPE_CHECKING = False

if TYPE_CHECKING:
    from typing import Any

    from incguard.api import check, load
    from incguard.checks.contract import RuleType, Violation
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

# A name is imported at its first use, so that the command line is ready for a Ctrl-C before that.
_MODULES = {
    "check": "incguard.api",
    "load": "incguard.api",
    "RuleType": "incguard.checks.contract",
    "Violation": "incguard.checks.contract",
    "Finding": "incguard.engine.result",
    "Result": "incguard.engine.result",
    "IncguardError": "incguard.errors",
    "Include": "incguard.graph.model",
    "IncludeGraph": "incguard.graph.model",
    "View": "incguard.graph.view",
    "Option": "incguard.policy.options",
    "Selection": "incguard.policy.selection",
    "__version__": "incguard.version",
}


def __getattr__(name: str) -> "Any":
    from importlib import import_module

    if name not in _MODULES:
        raise AttributeError(f"module 'incguard' has no attribute '{name}'")
    return getattr(import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
