"""incguard init"""

from __future__ import annotations

import argparse
import os

from incguard.cli.arguments import add_output_options, add_reading_options, request_of
from incguard.cli.console import emit
from incguard.errors import IncguardError, plural
from incguard.fs.disk import DiskSnapshot
from incguard.fs.files import is_stream
from incguard.fs.paths import relative_path
from incguard.init.drafting import Draft, draft_config
from incguard.init.survey import Survey, survey
from incguard.policy.config import CONFIG_NAMES, config_in
from incguard.readers.doxygen.formats import page_by_name
from incguard.reports.context import json_without_commands, printable, text_without_commands
from incguard.session.project import Project
from incguard.session.session import Session

EXAMPLES = {
    "incguard init": "write incguard.toml, from the sources or the docs in this folder",
    "incguard init --output -": "print it, and write nothing",
}
_DEFAULT_NAME = CONFIG_NAMES[0]
_NEXT_STEPS = """
Next:
  incguard check       shows the findings
  incguard baseline    accepts today's, so that only new ones fail

To check every commit, add this to .pre-commit-config.yaml:

repos:
  - repo: <the URL or path that you cloned incguard from>
    rev: <a commit of it: `git rev-parse HEAD` there prints one>
    hooks:
      - id: {hook}
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_reading_options(parser.add_argument_group("reading the project").add_argument)
    add_output_options(parser)
    # The rules must hold for a plain `check`, which reads every #if branch.
    parser.set_defaults(config="recommended", defines=[], undefines=[], variant=None)


def run(options: argparse.Namespace) -> int:
    root = options.source_root or "."
    path = options.output or os.path.normpath(os.path.join(root, _DEFAULT_NAME))
    disk = DiskSnapshot()
    if not options.output:
        # A new incguard.toml would hide a config of another name.
        existing = config_in(disk, root)
        if existing:
            raise _exists_error(os.path.normpath(existing))
    is_file = path != "-" and not is_stream(path)
    if is_file and disk.is_taken(path):
        raise _exists_error(path)

    request = request_of(options)._replace(source_root=root)
    project = Session(request).project
    found = survey(project)
    draft = draft_config(found)
    emit(json_without_commands(draft.text), path)
    if is_file:
        emit(text_without_commands(_summary(path, draft, found) + _next_steps(path, project, found)))
    return 0


def _exists_error(path: str) -> IncguardError:
    return IncguardError(
        f"{path}: it is there already, and init never overwrites a config. --output - prints a new one."
    )


def _summary(path: str, draft: Draft, found: Survey) -> str:
    when = "today"
    caveat = ""
    if len(found.releases) > 1:
        newest = found.releases[-1].folder or ""
        when = f"in {printable(newest)}/"
        caveat = f"There are {len(found.releases)} releases. The others may break those rules.\n"
    if draft.pack and draft.pack.findings:
        name, findings = draft.pack
        caveat += f"The pack {name} fits this project, and has {plural(findings, 'finding')}."
        caveat += f" See {'it' if findings == 1 else 'them'} with `incguard check --config {name}`.\n"
    for rule_type in draft.declared_off:
        caveat += f"The rule {rule_type} enforces your build files, and is still off. Its comment says what to do.\n"
    if not found.paths:
        caveat += "The docs give no folders, so no rule is about parts. Set FULL_PATH_NAMES and STRIP_FROM_PATH.\n"
    if found.macros_for_maps is not None:
        caveat += "Maps lack the includes under an #if, unless the Doxyfile has PREDEFINED. The config says more.\n"
    counts = f"Rules that hold {when}: {draft.holding}. Suggested, in comments: {draft.suggested}."
    return f"Wrote {printable(path)}. {counts}\n{caveat}"


def _next_steps(path: str, project: Project, found: Survey) -> str:
    hook = "incguard"
    # The docs hook knows its files by their names, which pasted maps have lost.
    if any(map(page_by_name, found.view.graph.provenance.documents)):
        hook = "incguard-docs"
    text = _NEXT_STEPS.format(hook=hook)

    # Hooks run at the top of the repository, so a config anywhere else must be named.
    top = project.snapshot.repository_top(project.root)
    if top:
        path_from_top = relative_path(path, top)
        if path_from_top != _DEFAULT_NAME:
            text += f"        args: [--config, {printable(path_from_top)}]\n"
    return text
