"""The two functions of the Python API."""

from __future__ import annotations

import os
from collections.abc import Sequence

from incguard.engine.result import Result
from incguard.fs.workers import Workers
from incguard.graph.model import IncludeGraph
from incguard.session.checking import CheckOptions, check_project
from incguard.session.project import Project, Request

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
    return _project(inputs, config, source_root, include_dirs, define, undefine, variant, jobs, cache).read_graph()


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
    project = _project(paths, config, source_root, include_dirs, define, undefine, variant, jobs, cache)
    releases = [project.release_of(graphs[0])] if graphs else project.read_releases()
    file = None if isinstance(baseline, bool) else os.fspath(baseline)
    return check_project(project, releases, CheckOptions(rules, strict, file, baseline is not False, since))


def _project(
    inputs: Sequence[Path],
    config: Path | None,
    source_root: Path | None,
    include_dirs: Sequence[Path],
    define: Sequence[str],
    undefine: Sequence[str],
    variant: str | None,
    jobs: int,
    cache: bool,
) -> Project:
    config_name, root = (None if path is None else os.fspath(path) for path in (config, source_root))
    names, folders = [os.fspath(path) for path in inputs], [os.fspath(path) for path in include_dirs]
    return Project(Request(names, config_name, root, folders, define, undefine, variant, cache, Workers(jobs)))
