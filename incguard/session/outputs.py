"""Keeps --output and --report off the project's sources. `fs/guard.py` keeps them off whatever else a run reads."""

from __future__ import annotations

import os
import re
from functools import partial

from incguard.errors import IncguardError
from incguard.fs.files import is_stream
from incguard.fs.guard import has_other_names
from incguard.fs.paths import relative_path
from incguard.graph.endings import TEMPLATE_ENDINGS, ending_of, may_be_preprocessed, may_run_in_build
from incguard.session.project import Project

_ENDINGS_OF_FRAGMENTS = (".inc", ".def", ".incl", ".l", ".ll", ".y", ".yy", ".mxx", ".pch")
_ENDINGS_OF_REPORTS = (".json", ".sarif", ".html", ".md", ".xml", ".dot", ".mmd", ".toml", ".patch", ".diff", ".log")
# No report or patch has one at the start of a line.
_DIRECTIVE = rb"(?m)^\#[ \t]*(?:(?:include|import)[ \t]*[\"<]|(?:define|ifdef|ifndef|pragma)[ \t]+\w)"


def refuse_sources_as_outputs(project: Project) -> None:
    """Raises IncguardError, or OutputIsInputError. The run need not read a source for it to be one."""
    snapshot = project.snapshot
    for output in project.request.outputs:
        if not snapshot.is_file(output) or is_stream(output):
            continue
        if has_other_names(output):
            snapshot.rely_on(map(project.tree.full_path, filter(may_be_preprocessed, project.tree.files)))
        real = snapshot.real_path(output)
        if any(_is_source(project, path) for path in dict.fromkeys([os.path.abspath(output), real])):
            what = "it is" if real == os.path.abspath(output) else f"it is the same file as {relative_path(real)},"
            raise IncguardError(
                f"{output}: not written, because {what} a source or a build file. Write the output to another file."
            )


def _is_source(project: Project, full_path: str) -> bool:
    name = os.path.basename(full_path)
    made = next((name.removesuffix(ending) for ending in TEMPLATE_ENDINGS if name.endswith(ending)), name)
    if project.context.settings.is_source(made) or ending_of(made) in _ENDINGS_OF_FRAGMENTS:
        return True
    if ending_of(name) in _ENDINGS_OF_REPORTS or project.snapshot.relative(full_path, project.root) is None:
        return False
    if may_run_in_build(name):
        return True
    # Any other name may be that of last time's report, or of a table that a source includes.
    try:
        has_directive = may_be_preprocessed(name) and re.search(_DIRECTIVE, project.snapshot.peek(full_path))
    except OSError:
        return True
    return bool(has_directive) or _is_included(project, name)


def _is_included(project: Project, name: str) -> bool:
    sources = list(filter(project.context.settings.is_source, project.tree.files))
    found = project.files.parse_each(("includes of", name), partial(_includes, name), sources)
    return any(found.values())


def _includes(name: str, data: bytes) -> bool:
    encoded = os.fsencode(name)
    return encoded in data and bool(
        re.search(rb"""(?:include|import)\s*["<](?:.*/)?%s[">]""" % re.escape(encoded), data)
    )
