"""deps-files: the include rules of Chromium's DEPS files."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import groupby

from incguard.checks.contract import PREPARED, ConfigFault, Options, RuleType, Sight, Violation, at_include, following
from incguard.declared.deps import ALLOW_FOR_NOW, DENY, Decision, DepsTree
from incguard.declared.project_files import ProjectFiles
from incguard.graph.model import Include
from incguard.graph.names import folder_of
from incguard.graph.unknown import ABOUT_TARGETS, Cause
from incguard.graph.view import View
from incguard.policy.options import Option


def prepare(project: ProjectFiles, view: View, options: Options) -> DepsTree:
    return DepsTree(project.list_tree(), {"", *(folder_of(view.paths[file]) for file in options["files"].files)})


def check(view: View, options: Options) -> Iterator[Violation]:
    deps: DepsTree = options[PREPARED]
    files = {file for file in options["files"].files & view.files if deps.is_checked(view.paths[file])}
    for file, includes in groupby(view.direct.includes_in(files), key=lambda include: include.source):
        yield from _violations(deps, view.paths[file], includes)


def sight(options: Options) -> Sight:
    """checkdeps goes by spellings alone, and does not enter submodules."""
    deps: DepsTree = options[PREPARED]
    ignores = (*ABOUT_TARGETS, Cause.ABSENT)
    return following(
        [options["files"]],
        direct=True,
        spellings=True,
        enters_submodules=False,
        ignores=ignores,
        skips=lambda path: not deps.is_checked(path),
    )


def review(_view: View, options: Options) -> Iterator[ConfigFault]:
    for deps in options[PREPARED].files.values():
        for key in deps.repeated_keys:
            message = f"'{key.name}' is repeated, which drops the rules at line {key.dropped_line}. Join the two."
            yield ConfigFault((key.name,), None, message, place=(deps.path, key.line))


def _violations(deps: DepsTree, path: str, includes: Iterable[Include]) -> Iterator[Violation]:
    rule_lists = deps.rule_lists(path)
    for include in includes:
        spelling = include.spelling
        if include.form != "quote" or not spelling:
            continue
        if "\\" in spelling:
            yield at_include(include, f'"{spelling}" must be written with / and not with a backslash')
        elif "/" in spelling:
            yield from _judge(include, spelling, deps.decide(path, rule_lists, spelling))


def _judge(include: Include, spelling: str, decision: Decision) -> Iterator[Violation]:
    rule = decision.rule
    if rule is None:
        yield at_include(include, _no_rule_message(spelling, decision))
    elif rule.sign == DENY:
        yield at_include(include, f'"{spelling}" is denied by "-{rule.prefix}" at {rule.place}')
    elif rule.sign == ALLOW_FOR_NOW:
        message = f'"{spelling}" is allowed only for now, by "!{rule.prefix}" at {rule.place}'
        yield at_include(include, message)._replace(is_only_discouraged=True)


def _no_rule_message(spelling: str, decision: Decision) -> str:
    where = "in any DEPS file"
    if decision.nearest:
        where = f"at {decision.nearest.path}:{decision.nearest.line} or above"
    message = f'"{spelling}" is allowed by no rule {where}'
    if decision.reviewed_folder is not None:
        message += (
            f" ({decision.reviewed_folder}DEPS sets new_usages_require_review, so the rule must name that folder)"
        )
    return message


RULE = RuleType(
    summary="Includes must keep to the include rules of the project's DEPS files, as Chromium's checkdeps has them.",
    options={"files": Option("patterns", "The files to check.", default="*.{h,cc,cpp,m,mm}")},
    check=check,
    sight=sight,
    example='files = "*.{h,cc,c}"',
    prepare=prepare,
    review=review,
)
