"""A project's graph as it was at a git revision."""

from __future__ import annotations

import os
from tempfile import TemporaryDirectory

from incguard.errors import IncguardError
from incguard.files import git
from incguard.files.revision import export, tree_at
from incguard.files.text import composed
from incguard.files.tree import Tree
from incguard.graph.model import IncludeGraph
from incguard.graph.names import SOURCE_ENDINGS
from incguard.session.project import Project


def graph_at(project: Project, revision: str) -> tuple[IncludeGraph, Tree]:
    commit = git.require_commit(project.root, revision)
    tree = tree_at(project.tree, commit)
    inputs = project.new_inputs(tree)
    inputs.may_be_empty = True
    with TemporaryDirectory() as scratch:
        for name in project.input_names():
            today = project.new_inputs()
            today.add(name)
            place = project.tree.relative(name)
            if today.follows_sources:
                inputs.add(name)
            elif place and export(project.root, commit, place, scratch):
                inputs.add(os.path.join(scratch, place))
            else:
                raise IncguardError(
                    f"{name}: it is not in {revision}, so there is nothing to compare with. Check the sources."
                )
        # What today's input newly reaches is not new itself, so the old sources are read in full.
        if project.request.inputs and inputs.source_places:
            inputs.source_places.append(project.root)
        graph = project.read(inputs)
    return graph, tree


def renames_since(project: Project, revision: str, old: Tree) -> dict[str, str]:
    """What git sees as renamed, and files that were moved unchanged without telling git."""
    found = git.renames(project.root, git.require_commit(project.root, revision))
    renames = {composed(before): composed(after) for before, after in found.items()}
    now = project.tree
    gone = {
        data: path for path, data in old.contents.items() if data and path not in now.stamps and path not in renames
    }
    for path in sorted(now.stamps.keys() - old.stamps.keys() - set(renames.values())) if gone else ():
        if (
            path.endswith(SOURCE_ENDINGS)
            and os.access(now.on_disk(path), os.R_OK)
            and (before := gone.pop(now.read(path), None))
        ):
            renames[before] = path
    return renames
