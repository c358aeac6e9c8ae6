"""The rules for what a project's DEPS files or CMake targets already say."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from incguard.checks.common.contract import PREPARED
from incguard.engine.check_run import apply_rules
from incguard.engine.violations import distinct
from incguard.errors import IncguardError
from incguard.graph.unknown import Cause
from incguard.policy.writing import exact_pattern, toml_row
from incguard.readers.cmake.locating import build_folders, configuring_commands
from incguard.session.fitting_packs import has_include_rules, is_built_by_cmake
from incguard.session.project import Project


class Declared(NamedTuple):
    """A rule that has been tried on the project."""

    type: str
    comment: str
    findings: int | None  # None if it could not be applied, which `advice` then explains
    advice: str = ""  # lines for a comment after the rule


def declared_rules(project: Project, with_config: Callable[[str], Project]) -> Iterator[Declared]:
    """`with_config` gives the project with these rules."""
    if has_include_rules(project.tree):
        yield _tried(with_config, "deps-files", "The include rules of the DEPS files, as checkdeps applies them.")
    if is_built_by_cmake(project.tree):
        comment = "Each CMake target may include only the headers of those that it links. It needs a configured build."
        tried = _tried(with_config, "cmake-targets", comment)
        if tried.findings is None and not build_folders(project.snapshot, project.root):
            commands = configuring_commands(project.root, f"{project.root}/build")
            tried = tried._replace(advice="\n".join(["First run:", *(f"  {command}" for command in commands)]))
        yield tried


def rule_text(rule_type: str) -> str:
    return f'[[rule]]\nid = "{rule_type}"\ntype = "{rule_type}"'


def _tried(with_config: Callable[[str], Project], rule_type: str, comment: str) -> Declared:
    try:
        project = with_config(rule_text(rule_type))
        [result] = apply_rules(project.read_releases()[-1].graph, project.scope()).rule_results
    except IncguardError as error:
        return Declared(rule_type, comment, None, advice=str(error))
    advice = ""
    if any(doubt.cause == Cause.OWNERLESS for doubt in result.doubts):
        ownership = result.rule.options[PREPARED].ownership
        owners = ownership.suggested_owners(ownership.ownerless_headers())
        rows = [toml_row(name, list(map(exact_pattern, paths))) for name, paths in owners.items()]
        advice = "\n".join(["No target lists these headers. This is a guess at their owners:", "[rule.owners]", *rows])
    return Declared(rule_type, comment, len(distinct(result.violations)), advice)
