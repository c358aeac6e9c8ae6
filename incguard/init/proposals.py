"""The rules that would suit a project, whether or not they hold."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from incguard.errors import plural
from incguard.init.layers import LOOSE_FILES, Layer, find_layerings
from incguard.init.product import Product, find_product
from incguard.init.siblings import find_siblings
from incguard.init.survey import Survey
from incguard.policy.writing import any_of, literal_pattern

_SOURCE_ENDINGS = ("c", "cc", "cpp", "cxx")
_SPARE_DEPTH = 2
_MIN_DEPTH_LIMIT = 10


class Proposal(NamedTuple):
    comment: str
    id: str
    keys: dict[str, object]  # the others


def propose_rules(survey: Survey) -> Iterator[Proposal]:
    product = find_product(survey.paths)
    yield from _independent_siblings(survey, product)
    yield from _layers(survey, product)
    yield from _public_headers(survey, product)
    yield from _no_tests_in_product(product)
    yield from _no_source_includes(product)
    yield from _include_depth(survey)


def _independent_siblings(survey: Survey, product: Product) -> Iterator[Proposal]:
    for siblings in find_siblings(survey.view, product.paths):
        name = re.sub(r"\W+", "-", siblings.parent).strip("-").removeprefix("src-")
        members = [literal_pattern(siblings.parent) + "{name}/"]
        members += [f"!{literal_pattern(folder)}" for folder in siblings.shared]
        members += product.without_tests
        # A line break in a folder's name must not end the comment.
        escaped_parent = json.dumps(siblings.parent)[1:-1]
        yield Proposal(
            f"The folders in {escaped_parent} must not pull each other in, even through shared headers.",
            f"independent-{name}",
            {"type": "independent", "members": members},
        )


def _layers(survey: Survey, product: Product) -> Iterator[Proposal]:
    comments = {
        "layers": "Which folders use which today, top first. A lower layer must not pull in a higher one.",
        "finer-layers": "The same, with the folders that use each other put in the order that most includes follow.",
    }
    for rule_id, layering in zip(comments, find_layerings(survey.view, product.paths)):
        layers = [_layer_value(layer) for layer in layering]
        yield Proposal(comments[rule_id], rule_id, {"type": "layers", "layers": [*layers, *product.without_tests]})


def _layer_value(layer: Layer) -> object:
    if layer.independent:
        return {"independent": [_folder_patterns(part) for part in layer.parts]}
    return _folder_patterns([folder for part in layer.parts for folder in part])


def _folder_patterns(folders: list[str]) -> str | list[str]:
    patterns = []
    for folder in folders:
        if folder.endswith(LOOSE_FILES):
            patterns.append(literal_pattern(folder.removesuffix(LOOSE_FILES)) + LOOSE_FILES)
        else:
            patterns.append(literal_pattern(folder))
    if len(patterns) == 1:
        return patterns[0]
    return patterns


def _public_headers(survey: Survey, product: Product) -> Iterator[Proposal]:
    public = [path for path in product.paths if path.startswith("include/")]
    if public and len(public) < len(survey.view.files):
        yield Proposal(
            "Installed headers must work without the rest of the tree.",
            "public-headers",
            {"type": "forbidden", "from": "include/", "to": ["**", "!include/"]},
        )


def _no_tests_in_product(product: Product) -> Iterator[Proposal]:
    if product.test_patterns:
        yield Proposal(
            "The product must not include its tests and examples.",
            "no-tests-in-product",
            {"type": "private", "files": product.test_patterns},
        )


def _no_source_includes(product: Product) -> Iterator[Proposal]:
    endings = []
    for ending in _SOURCE_ENDINGS:
        if any(path.endswith(f".{ending}") for path in product.paths):
            endings.append(ending)
    if endings:
        yield Proposal(
            "Include headers, never source files.",
            "no-source-includes",
            {"type": "forbidden", "from": "**", "to": f"*.{any_of(endings)}", "direct": True},
        )


def _include_depth(survey: Survey) -> Iterator[Proposal]:
    view = survey.view
    deepest = max((view.depths[view.graph.ids[path]] for path in survey.paths), default=0)
    if deepest:
        yield Proposal(
            f"The longest chain has {plural(deepest, 'include')} today.",
            "include-depth",
            {"type": "max-depth", "severity": "warning", "limit": max(deepest + _SPARE_DEPTH, _MIN_DEPTH_LIMIT)},
        )
