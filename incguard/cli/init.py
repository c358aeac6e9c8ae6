"""incguard init"""

from __future__ import annotations

import argparse
import os

from incguard.cli.arguments import add_shared_options, request_of
from incguard.cli.console import emit
from incguard.errors import IncguardError
from incguard.fs import git
from incguard.init.drafting import draft_config
from incguard.init.survey import survey
from incguard.policy.document import CONFIG_NAMES, is_config
from incguard.reports.context import printable
from incguard.session.project import Project
from incguard.version import __version__

_NEXT_STEPS = """
Next:
  incguard check       shows the findings
  incguard baseline    accepts today's, so that only new ones fail

To check every commit, add this to .pre-commit-config.yaml:

repos:
  - repo: <the URL or path that you cloned incguard from>
    rev: <a tag or commit of it, such as v{version}>
    hooks:
      - id: {hook}
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_shared_options(parser, ["toml"])


def run(options: argparse.Namespace) -> int:
    root = options.source_root or "."
    path = options.output or os.path.normpath(os.path.join(root, CONFIG_NAMES[0]))
    rivals = [] if options.output else [os.path.normpath(os.path.join(root, name)) for name in CONFIG_NAMES]
    if existing := next(filter(is_config, rivals), path if path != "-" and os.path.lexists(path) else None):
        raise IncguardError(
            f"{existing}: it is there already, and init never overwrites a config. --output - prints a new one."
        )
    project = Project(request_of(options)._replace(config="recommended", source_root=root))
    found = survey(project)
    text = draft_config(found)
    emit(text, path)
    if path != "-":
        top = git.top_level(project.root)
        place = os.path.relpath(path, top).replace(os.sep, "/") if top else CONFIG_NAMES[0]
        arguments = f"        args: [--config, {printable(place)}]\n" if place != CONFIG_NAMES[0] else ""
        rules, suggested = text.count("\n[[rule]]"), text.count("\n# [[rule]]")
        newest = found.releases[-1].folder
        when = f"in {printable(newest or '')}/" if found.releases[1:] else "today"
        emit(f"Wrote {printable(path)}. Rules that hold {when}: {rules}. Suggested, in comments: {suggested}.\n")
        if found.releases[1:]:
            emit(f"There are {len(found.releases)} releases. The older ones may break those rules.\n")
        emit(_NEXT_STEPS.format(version=__version__, hook="incguard-docs" if newest else "incguard") + arguments)
    return 0
