"""A query is made by hand, so it can be out of date, and a revision has only today's."""

from __future__ import annotations

from incguard.errors import examples
from incguard.fs.paths import relative_path
from incguard.fs.snapshot import Tree
from incguard.graph.endings import is_unit
from incguard.graph.unknown import Cause, Unknown
from incguard.readers.bazel.build_files import build_files
from incguard.readers.bazel.query import COMMAND
from incguard.readers.bazel.rules import DEPS, FILES, Rule, Workspaces

_CHECKOUT_NANOSECONDS = 500_000_000  # a checkout writes a query and its BUILD files in any order


def staleness(query: str, workspaces: Workspaces, tree: Tree) -> list[Unknown]:
    made_at = (tree.snapshot.modified_at(query) or 0) + _CHECKOUT_NANOSECONDS
    listed = {path for rule in workspaces.rules.values() for path in workspaces.files(rule, *FILES)}
    # A glob may take a new source.
    telling = [path for path in tree.files if path.endswith(".bzl") or (is_unit(path) and path not in listed)]
    telling += build_files(tree).values()
    newer = sorted(path for path in telling if (tree.snapshot.modified_at(tree.full_path(path)) or 0) > made_at)
    name = relative_path(query)
    message = f"{name} is stale: it was made before {examples(newer)} changed. Run `{COMMAND} > {name}`."
    return [Unknown(Cause.STALE_BUILD, path, detail=message) for path in newer[:1]]


def before_change(queried: Workspaces, old: Workspaces, new: Workspaces) -> Workspaces:
    """Takes back what the BUILD files alone show of the change."""
    rules = [rule for label, rule in old.rules.items() if label not in new.rules]
    for label, rule in queried.rules.items():
        written = label if label in new.rules else label._replace(name=rule.name_in_file or "")
        if written not in new.rules:
            rules.append(rule)
        elif written in old.rules:
            attributes = dict(rule.attributes)
            for name in (*DEPS, *FILES, "actual"):
                then, now = (_labels_in(each, each.rules[written], name) for each in (old, new))
                attributes[name] = sorted((_labels_in(queried, rule, name) - (now - then)) | (then - now))
            rules.append(rule._replace(attributes=attributes))
    return Workspaces(rules, queried.names, queried.unread)


def _labels_in(workspaces: Workspaces, rule: Rule, attribute: str) -> set[str]:
    """As a query spells them. Those of other repositories do not matter."""
    labels = [workspaces.label(text, rule.label) for text in rule.strings(attribute)]
    names = {folder: name for name, folder in workspaces.names.items() if folder}
    return {f"@{names.get(each.workspace, '')}//{each.package}:{each.name}" for each in labels if not each.is_foreign}
