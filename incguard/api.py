"""The two functions of the Python API."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence

from incguard.engine.result import Result
from incguard.fs.workers import Workers
from incguard.graph.model import IncludeGraph
from incguard.session.request import CheckOptions, Request
from incguard.session.session import Session

Path = str | os.PathLike[str]


def load(
    *inputs: Path,
    config: Path | None = None,
    source_root: Path | None = None,
    include_dirs: Sequence[Path] = (),
    define: Sequence[str] = (),
    undefine: Sequence[str] = (),
    variant: str | None = None,
    jobs: int = 1,
    cache: bool = True,
) -> IncludeGraph:
    """Reads the include graph, as `incguard graph` does. Raises IncguardError."""
    request = Request(
        inputs=_names(inputs),
        config=_optional_name(config),
        source_root=_optional_name(source_root),
        include_dirs=_names(include_dirs),
        defines=define,
        undefines=undefine,
        variant=variant,
        cache=cache,
        workers=Workers(jobs),
    )
    return Session(request).graph()


def check(
    *inputs: Path | IncludeGraph,
    config: Path | None = None,
    source_root: Path | None = None,
    include_dirs: Sequence[Path] = (),
    define: Sequence[str] = (),
    undefine: Sequence[str] = (),
    variant: str | None = None,
    jobs: int = 1,
    cache: bool = True,
    rules: Sequence[str] = (),
    strict: bool = False,
    baseline: Path | bool = True,
    since: str | None = None,
) -> Result:
    """Checks paths, or one graph from `load`, as `incguard check` does. Raises IncguardError if it cannot start."""
    paths = [each for each in inputs if not isinstance(each, IncludeGraph)]
    graphs = [each for each in inputs if isinstance(each, IncludeGraph)]
    if graphs and len(inputs) > 1:
        raise TypeError("check() takes paths, or one graph")
    request = Request(
        inputs=_names(paths),
        config=_optional_name(config),
        source_root=_optional_name(source_root),
        include_dirs=_names(include_dirs),
        defines=define,
        undefines=undefine,
        variant=variant,
        cache=cache,
        workers=Workers(jobs),
    )
    options = CheckOptions(rule_ids=rules, strict=strict, since=since)
    if isinstance(baseline, bool):
        options = options._replace(use_baseline=baseline)
    else:
        options = options._replace(baseline=os.fspath(baseline))

    session = Session(request)
    if graphs:
        return session.check_graph(graphs[0], options)
    return session.check(options)


def _names(paths: Iterable[Path]) -> list[str]:
    return [os.fspath(path) for path in paths]


def _optional_name(path: Path | None) -> str | None:
    if path is None:
        return None
    return os.fspath(path)
