"""The tables of one release in the HTML report. All else refers to their rows, which keeps a kernel's page small."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import Any, Generic, TypeVar

from incguard.engine.result import ChainStep
from incguard.graph.model import INFERRED, REACHED, STATED, Include
from incguard.reports.context import ReportContext, printable

Row = TypeVar("Row", bound=Hashable)

# The scripts know these by their positions.
_EVIDENCE = (STATED, INFERRED, REACHED)
_MAX_CODE_WIDTH = 200


class _Table(Generic[Row]):
    """Holds each row once, in the order in which they were first asked for."""

    def __init__(self, first_rows: Iterable[Row] = ()) -> None:
        self.rows = {row: index for index, row in enumerate(first_rows)}

    def index(self, row: Row) -> int:
        return self.rows.setdefault(row, len(self.rows))


class Tables:
    def __init__(self, sorted_paths: Iterable[str], context: ReportContext) -> None:
        self._context = context
        # After the graph's files come the other paths that findings name, such as the config's.
        self._paths = _Table(sorted_paths)
        self._texts = _Table([""])
        self._steps: _Table[ChainStep] = _Table()
        self._lists: _Table[tuple[int, ...]] = _Table([()])

    def path(self, path: str) -> int:
        return self._paths.index(path)

    def text(self, text: str | None) -> int:
        return self._texts.index(text or "")

    def code(self, source_line: str | None) -> int:
        """A row of the texts. A generated file may be all on one line."""
        code = (source_line or "").strip().expandtabs(4)
        if len(code) > _MAX_CODE_WIDTH:
            code = code[:_MAX_CODE_WIDTH] + "…"
        return self.text(code)

    def steps(self, steps: Iterable[ChainStep]) -> list[int]:
        return list(map(self._steps.index, steps))

    def path_list(self, paths: Iterable[str]) -> int:
        return self._lists.index(_runs(sorted(map(self._paths.index, paths))))

    def write(self) -> dict[str, Any]:
        # The steps come first, because they add to the texts.
        steps = list(map(self._step, self._steps.rows))
        return {
            "steps": steps,
            "lists": list(self._lists.rows),
            "paths": list(map(printable, self._paths.rows)),
            "texts": list(map(printable, self._texts.rows)),
        }

    def _step(self, step: ChainStep) -> list[int]:
        return [
            self.path(step.source),
            self.path(step.target),
            step.line or 0,
            evidence_index(step),
            self.text(step.condition),
            self.code(self._context.source_of(step)),
        ]


def evidence_index(include: Include | ChainStep) -> int:
    # A line means that the sources bear out what was inferred.
    if include.line:
        return 0
    return _EVIDENCE.index(include.evidence)


def _runs(ascending: Iterable[int]) -> tuple[int, ...]:
    """How many numbers to skip and how many to take, in turn. The files of a list mostly lie side by side."""
    runs: list[int] = []
    end = 0
    for number in ascending:
        if runs and number == end:
            runs[-1] += 1
        else:
            runs += [number - end, 1]
        end = number + 1
    return tuple(runs)
