"""Output formats. Each module turns a result into text, and is imported only when it is asked for."""

from __future__ import annotations

from importlib import import_module

from incguard.engine.result import Result
from incguard.reports.context import ReportContext

# The module of each format.
CHECK_FORMATS = {
    "text": "text",
    "concise": "concise",
    "json": "result_json",
    "sarif": "sarif",
    "github": "github",
    "gitlab": "gitlab",
    "junit": "junit",
    "markdown": "markdown",
    "html": "page",
}


def render(name: str, result: Result, context: ReportContext) -> str:
    module = import_module(f"{__name__}.{CHECK_FORMATS[name]}")
    text: str = module.render(result, context)
    return text
