"""Output formats. Each module turns a result into text, and is imported only when it is asked for."""

from __future__ import annotations

from importlib import import_module

from incguard.engine.result import Result
from incguard.reports.context import ReportContext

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
    text: str = import_module(f"{__name__}.{CHECK_FORMATS[name]}").render(result, context)
    return text
