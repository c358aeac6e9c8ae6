"""incguard graph"""

from __future__ import annotations

import argparse
from collections.abc import Callable, Mapping, Sequence
from collections.abc import Set as AbstractSet
from typing import Any

from incguard.checks.members import named_members
from incguard.cli.arguments import (
    add_inputs,
    add_output_options,
    add_project_options,
    newest_graph,
    positive,
    session_of,
)
from incguard.cli.console import emit, print_note, report_failures
from incguard.cli.report_context import group_files, target_files
from incguard.engine.check_run import apply_rules, result_of
from incguard.engine.result import ERROR, Finding
from incguard.errors import IncguardError, did_you_mean
from incguard.explain.diagram import around, by_folder, by_group, draw
from incguard.explain.uses import Patterns, members_by_folder, members_by_group, uses_table
from incguard.explain.why import select_named
from incguard.graph.model import IncludeGraph
from incguard.graph.view import View, merged_view
from incguard.policy.options import listed
from incguard.policy.rules import Rule
from incguard.policy.selection import Matcher, Taking
from incguard.policy.selectors import parse_selector
from incguard.policy.writing import exact_pattern
from incguard.reports.diagrams import cut_for_mermaid, fits_mermaid, render_dot, render_mermaid
from incguard.reports.graph_json import render_graph
from incguard.reports.uses import render_uses_json, render_uses_toml
from incguard.reports.wording import edges_at_fault
from incguard.session.project import Project

EXAMPLES = {
    "incguard graph --output graph.json": "save the graph, which any command takes as an input",
    "incguard graph --format mermaid --collapse folders": "draw which folder uses which",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(keeps_graph=True)
    add_inputs(parser)
    parser.add_argument(
        "--focus",
        metavar="PATTERN",
        help="draw only these files, what they pull in and what pulls them in",
    )
    parser.add_argument(
        "--depth",
        type=positive,
        metavar="N",
        help="go at most N includes from the focus, or from the topmost files",
    )
    parser.add_argument(
        "--collapse",
        metavar="folders|groups|targets|RULE",
        help="one box for each folder, group, target or rule's member; as JSON or TOML, which uses which",
    )
    parser.add_argument("--folder-depth", type=positive, metavar="N", help="collapse to folders at most N levels down")
    parser.add_argument("--externals", action="store_true", help="draw headers from outside the project too")
    add_project_options(parser)
    add_output_options(parser, ["json", "toml", "dot", "mermaid"])


def run(options: argparse.Namespace) -> int:
    is_diagram = options.format in ("dot", "mermaid")
    is_collapsed = options.collapse or options.folder_depth
    if not is_diagram and (options.focus or options.depth or options.externals):
        raise IncguardError(
            "--externals, --focus and --depth need --format dot or mermaid. JSON and TOML are of the whole graph."
        )
    if options.format == "toml" and not is_collapsed:
        raise IncguardError("--format toml writes which component uses which, so it needs --collapse")
    project = session_of(options).project
    graph = newest_graph(project)
    if is_diagram:
        text = _diagram_text(project, graph, options)
    elif is_collapsed:
        text = table_text(project, graph, options)
    else:
        text = render_graph(graph)
    emit(text, options.output)
    return report_failures(graph.completeness.failures)


def _diagram_text(project: Project, graph: IncludeGraph, options: argparse.Namespace) -> str:
    view = merged_view(graph, graph.own_variant(options.variant))
    focus: AbstractSet[int] = frozenset()
    if options.focus:
        focus = select_named(options.focus, Matcher(graph), project.config).files
    files = _files_to_draw(view, focus, options.depth)
    findings = result_of(apply_rules(graph, project.scope())).findings
    violating = _edges_at_fault(findings)
    if not options.externals:
        # An external header is still drawn if it is in focus, or if including it breaks a rule.
        violating_targets = {graph.ids[target] for _, target in violating}
        files -= graph.externals - focus - violating_targets
    labeller = _box_labeller(project, view, options)
    diagram = draw(view, files, focus, violating, labeller)
    if options.format == "dot":
        return render_dot(diagram)
    if fits_mermaid(diagram):
        return render_mermaid(diagram)

    errors = _edges_at_fault([finding for finding in findings if finding.severity == ERROR])
    arrows = draw(view, files, focus, errors, labeller).arrows
    cut = cut_for_mermaid(diagram, {(arrow.source, arrow.target) for arrow in arrows if arrow.is_violating})
    print_note(f"{cut.note} Draw less with --collapse, --focus or --depth, or all of it with --format dot.")
    return render_mermaid(cut.diagram)


def _files_to_draw(view: View, focus: AbstractSet[int], depth: int | None) -> set[int]:
    if focus:
        return around(view, focus, depth)
    if depth:
        topmost = {file for file in view.files if not view.includers[file]}
        return around(view, topmost, depth)
    return set(range(len(view.paths)))


def _edges_at_fault(findings: Sequence[Finding]) -> set[tuple[str, str]]:
    edges: set[tuple[str, str]] = set()
    for finding in findings:
        edges.update(edges_at_fault(finding))
    return edges


def _box_labeller(project: Project, view: View, options: argparse.Namespace) -> Callable[[int], str] | None:
    """What names the box that a file is collapsed into. None if each file has a box of its own."""
    if rule := rule_to_collapse(project, options.collapse):
        members = named_members(Matcher(view.graph).select_in(rule.options["members"]))
        return by_group({name: member.files for name, member in members.items()})
    if options.collapse == "targets":
        return by_group(targets_to_collapse(project, view.graph))
    if options.collapse == "groups":
        return by_group(groups_to_collapse(project, view.graph))
    if options.collapse or options.folder_depth:
        return by_folder(view, options.folder_depth)
    return None


# incguard graph --collapse, as a table of uses.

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
        raise IncguardError("--collapse targets needs a rule that reads the build. Add --config cmake, bazel or ros.")
    return targets
