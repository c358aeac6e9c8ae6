"""incguard graph --collapse, as a table of uses."""

from __future__ import annotations

import argparse
from collections.abc import Mapping
from collections.abc import Set as AbstractSet
from typing import Any

from incguard.cli.report_context import group_files, target_files
from incguard.errors import IncguardError, did_you_mean
from incguard.explain.uses import Patterns, members_by_folder, members_by_group, uses_table
from incguard.graph.context_views import merged_view
from incguard.graph.model import IncludeGraph
from incguard.policy.options import listed
from incguard.policy.rules import Rule
from incguard.policy.selection import Matcher, Taking
from incguard.policy.selectors import parse_selector
from incguard.policy.writing import exact_pattern
from incguard.reports.uses import render_uses_json, render_uses_toml
from incguard.session.project import Project

BUILT_IN_CHOICES = ("folders", "groups", "targets")
_KEPT_OPTIONS = ("members", "direct", "through")


def table_text(project: Project, graph: IncludeGraph, options: argparse.Namespace) -> str:
    view = merged_view(graph, graph.own_variant(options.variant))
    matcher = Matcher(graph)
    keys: dict[str, Any] = {"id": "architecture", "type": "components"}
    new_groups: dict[str, list[str]] = {}
    if rule := rule_to_collapse(project, options.collapse):
        selected = matcher.select_in(rule.options)
        table = uses_table(view, selected["members"], selected)
        keys["id"] = rule.id
        keys |= {name: at.value for name, at in rule.options_declared_at.items() if name in _KEPT_OPTIONS}
    else:
        members: list[Patterns]
        groups = project.config.groups
        if options.collapse == "targets":
            for name, files in sorted(targets_to_collapse(project, graph).items()):
                new_groups[name] = sorted(exact_pattern(graph.paths[file]) for file in files)
            groups = new_groups
            members = [f"@{name}" for name in sorted(groups)]
        elif options.collapse == "groups":
            members = members_by_group(groups_to_collapse(project, graph))
        else:
            members = members_by_folder(view, options.folder_depth)
        entries = [matcher.select(parse_selector(listed(member), groups), Taking.CERTAIN) for member in members]
        table = uses_table(view, entries)
        keys["members"] = members
    if options.format == "json":
        return render_uses_json(listed(keys["members"]), table)
    return render_uses_toml(keys, table, new_groups)


def rule_to_collapse(project: Project, choice: str | None) -> Rule | None:
    """None for folders and for groups."""
    if choice is None or choice in BUILT_IN_CHOICES:
        return None
    with_members = {rule.id: rule for rule in project.config.rules if rule.options.get("members")}
    if choice not in with_members:
        hint = did_you_mean(choice, [*BUILT_IN_CHOICES, *with_members])
        raise IncguardError(f"--collapse takes folders, groups, targets or a rule with members, not '{choice}'.{hint}")
    return with_members[choice]


def groups_to_collapse(project: Project, graph: IncludeGraph) -> dict[str, AbstractSet[int]]:
    if not project.config.groups:
        raise IncguardError(f"{project.config.document.name}: there are no [groups] to collapse to")
    return group_files(project, graph)


def targets_to_collapse(project: Project, graph: IncludeGraph) -> Mapping[str, AbstractSet[int]]:
    targets = target_files(project, graph)
    if not targets:
        raise IncguardError("--collapse targets needs a cmake-targets rule. Add --config cmake.")
    return targets
