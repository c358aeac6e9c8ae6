"""The text of a first config. Each rule is tried on the graph, and left in a comment unless it holds."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from incguard.checks import rule_type
from incguard.checks.common.contract import DoubtLevel
from incguard.engine.runner import RuleResult, run_rules
from incguard.engine.violations import distinct
from incguard.errors import plural
from incguard.graph.names import UNIT_ENDINGS
from incguard.init.structure import LOOSE_FILES, Layer, aside_patterns, find_layerings, find_siblings
from incguard.init.survey import Survey
from incguard.policy.config import Config
from incguard.policy.document import Document
from incguard.policy.selection import Matcher
from incguard.policy.selectors import parse_selector

_SHOWN_ROOTS = 20
_WIDTH = 100


class _Draft(NamedTuple):
    comment: str
    keys: dict[str, Any]


def draft_config(survey: Survey) -> str:
    head = "\n".join(_settings(survey))
    blocks = [head]
    for comment, keys in _drafts(survey):
        rule = "[[rule]]\n" + "\n".join(f"{key} = {_toml(value)}" for key, value in keys.items())
        count = _count_findings(survey, f"{head}\n{rule}", keys["id"])
        if count == 0:
            blocks.append(f"# {comment}\n{rule}")
        elif count:
            advice = f"# {plural(count, 'finding')} today. Uncomment it, then fix them or run `incguard baseline`."
            blocks.append(f"# {comment}\n{advice}\n" + "\n".join(f"# {line}" for line in rule.split("\n")))
    return "\n\n".join(blocks) + "\n"


def _count_findings(survey: Survey, text: str, rule_id: str) -> int | None:
    """In the newest release. None if the rule cannot be decided on this input."""
    config = Config(Document("incguard.toml", "incguard.toml", text=text), lambda name: rule_type(name).options)
    rules = [rule for rule in config.rules if rule.id == rule_id]
    # An older release may break the rule, but one that cannot decide it would stop every check.
    for release in survey.releases:
        [outcome] = run_rules(rules, Matcher(release.graph))
        if not _is_decided(outcome):
            return None
    return len(distinct(outcome.violations))


def _is_decided(outcome: RuleResult) -> bool:
    for doubt in outcome.doubts.values():
        # Maps never show all direct includes, so a rule about those would warn on every run.
        always_warns = doubt.cause == "unshown" and doubt.level == DoubtLevel.WARNING
        if always_warns or doubt.level == DoubtLevel.FATAL:
            return False
        if doubt.level == DoubtLevel.FATAL_IF_CLEAN and not outcome.violations:
            return False
    return True


def _toml(value: Any, nested: bool = False) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {_toml(item, True)}" for key, item in value.items()) + " }"
    if not isinstance(value, list):
        return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
    items = [_toml(item, True) for item in value]
    is_short = nested or sum(map(len, items)) + 2 * len(items) < _WIDTH - 15
    return f"[{', '.join(items)}]" if is_short else "[\n" + "".join(f"    {item},\n" for item in items) + "]"


def _literal(path: str) -> str:
    return re.sub(r"[*?\[{}]|^[!@<]", lambda match: f"[{match[0]}]" if match[0] != "!" else "/!", path)


def _layer(layer: Layer) -> Any:
    def patterns(folders: list[str]) -> str | list[str]:
        written = [
            _literal(each.removesuffix(LOOSE_FILES)) + LOOSE_FILES * each.endswith(LOOSE_FILES) for each in folders
        ]
        return written[0] if len(written) == 1 else written

    if layer.independent:
        return {"independent": list(map(patterns, layer.parts))}
    return patterns([folder for part in layer.parts for folder in part])


def _settings(survey: Survey) -> Iterator[str]:
    yield "# Rules for this project's includes. `incguard rules` explains each type."
    yield 'extends = ["recommended"]  # warns of include cycles'
    if survey.releases[-1].folder is not None:
        yield "\n# There are no sources here, so all of Doxygen's output is read, and each release is judged alone."
        yield '# A new release needs no change to this file. To leave some out, add a pattern such as "!1.*/".'
        yield 'inputs = ["."]'
    if survey.vendored:
        yield "\n# Other people's code is not read. Includes that lead there still count."
        yield f"exclude = {_toml(list(map(_literal, survey.vendored)))}"
    if survey.other_inputs:
        yield "\n# The sources are read with every #if branch. To check one build or the docs instead:"
        yield from (f"# inputs = {_toml([name])}" for name in survey.other_inputs[:3])
    if survey.roots and len(survey.roots) <= _SHOWN_ROOTS:
        yield "\n# The search path is inferred from how includes are spelled. To pin it:"
        yield f"# include-dirs = {_toml(survey.roots, nested=True)}"


def _drafts(survey: Survey) -> Iterator[_Draft]:
    view = survey.view
    aside = aside_patterns(survey.paths)
    is_aside = parse_selector(aside, {}).accepts
    product = [path for path in survey.paths if not is_aside(path)]
    if not product:
        aside, product = [], survey.paths
    without_aside = [f"!{pattern}" for pattern in aside]
    for siblings in find_siblings(view, product):
        name = re.sub(r"[^\w]+", "-", siblings.parent).strip("-").removeprefix("src-")
        members = [
            f"{_literal(siblings.parent)}{{name}}/",
            *(f"!{_literal(each)}" for each in siblings.shared),
            *without_aside,
        ]
        comment = (
            f"The folders in {json.dumps(siblings.parent)[1:-1]} must not pull each other in, even through shared "
            "headers."
        )
        yield _Draft(comment, {"id": f"independent-{name}", "type": "independent", "members": members})
    for index, layering in enumerate(find_layerings(view, product)):
        layers = list(map(_layer, layering))
        comment = "Which folders use which today, top first. A lower layer must not pull in a higher one."
        if index:
            comment = "The same, with the folders that use each other put in the order that most includes follow."
        yield _Draft(
            comment,
            {"id": "finer-layers" if index else "layers", "type": "layers", "layers": [*layers, *without_aside]},
        )
    if 0 < sum(path.startswith("include/") for path in product) < len(view.files):
        outside = {"id": "public-headers", "type": "forbidden", "from": "include/", "to": ["**", "!include/"]}
        yield _Draft("Installed headers must work without the rest of the tree.", outside)
    if aside:
        keys: dict[str, Any] = {"id": "no-tests-in-product", "type": "private", "files": aside}
        yield _Draft("The product must not include its tests and examples.", keys)
    if endings := [ending[1:] for ending in UNIT_ENDINGS[:4] if any(path.endswith(ending) for path in product)]:
        to_sources = f"*.{endings[0]}" if len(endings) == 1 else f"*.{{{','.join(endings)}}}"
        keys = {"id": "no-source-includes", "type": "forbidden", "from": "**", "to": to_sources}
        yield _Draft("Include headers, never source files.", {**keys, "direct": True})
    if deepest := max((view.depths[view.graph.ids[path]] for path in survey.paths), default=0):
        keys = {"id": "include-depth", "type": "max-depth", "severity": "warning"}
        yield _Draft(
            f"The longest chain has {plural(deepest, 'include')} today.", {**keys, "limit": max(deepest + 2, 10)}
        )
