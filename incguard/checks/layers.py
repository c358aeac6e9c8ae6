"""layers: a lower layer must not pull in a higher one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator

from incguard.checks.common.contract import DIRECT, THROUGH, Doubt, DoubtLevel, Options, RuleType, Violation
from incguard.checks.common.coverage import only_by_folder, unplaced
from incguard.checks.common.crossings import crossings
from incguard.checks.common.members import Member, members_of
from incguard.checks.common.outside_docs import crossing_doubts, unseen_members
from incguard.graph.view import View
from incguard.policy.options import Option
from incguard.policy.selection import Binding, Selection

Layer = Selection | list[Selection]


def check(view: View, options: Options) -> Iterator[Violation | Doubt]:
    layers: list[Layer] = options["layers"]
    entries = [entry for layer in layers for entry in _entries(layer)]
    in_a_layer: set[int] = set().union(*(entry.files for entry in entries))
    for closed in options["closed"] or ():
        if closed.files and in_a_layer.isdisjoint(closed.files):
            yield Doubt("closed", f"'closed' names '{closed.label}', which is not a layer.", level=DoubtLevel.FATAL)
    for binding in _containers(layers):
        yield from _check_stack(view, options, binding)
    if options["exhaustive"]:
        outside = (options["exhaustive"].files & view.files) - in_a_layer
        unknown = outside & view.graph.name_only if any(map(only_by_folder, entries)) else set()
        yield from (Violation(file, "this file is in no layer") for file in outside - unknown)
        for entry in entries:
            yield from unplaced(view, unknown, entry)


def _entries(layer: Layer) -> list[Selection]:
    return layer if isinstance(layer, list) else [layer]


def _containers(layers: list[Layer]) -> list[Binding]:
    """A capture that several layers share makes one stack of layers for each of its values."""
    uses = Counter(
        name for layer in layers for name in {n for entry in _entries(layer) for n in entry.selector.captures}
    )
    plain = [layer for layer in layers if isinstance(layer, Selection)]
    shared = {name for layer in plain for name in layer.selector.captures if uses[name] > 1}
    values = {
        tuple((name, part.binding[name]) for name in sorted(shared))
        for layer in layers
        for entry in _entries(layer)
        for part in (entry.split() if shared else ())
        if shared <= part.binding.keys()
    }
    return [dict(pairs) for pairs in sorted(values)] or [{}]


def _check_stack(view: View, options: Options, binding: Binding) -> Iterator[Violation | Doubt]:
    members: list[Member] = []
    heights: list[int] = []
    for height, layer in enumerate(options["layers"]):
        bound = [entry.bind(binding) for entry in _entries(layer)]
        siblings = members_of(bound) if isinstance(layer, list) else [Member(bound[0], bound[0].files)]
        members += siblings
        heights += [height] * len(siblings)
    closed = {
        height: member.label
        for member, height in zip(members, heights)
        # By name too, since a layer is closed even where the input has none of its files.
        if any(
            entry.selector.label == member.selection.selector.label or not entry.files.isdisjoint(member.files)
            for entry in options["closed"] or ()
        )
    }

    def describe(source: int, target: int) -> str:
        start, end = heights[source], heights[target]
        names = f"{members[source].label} must not include {members[target].label}"
        if end < start:
            return f"{names}, which is a higher layer"
        if end == start:
            return f"{names}, which is a sibling layer" if source != target else ""
        return next((f"{names} except through {label}" for height, label in closed.items() if start < height < end), "")

    banned = _banned(len(members), describe)
    through = options["through"].bind(binding) if options["through"] else None
    wrappers = through.files if through else frozenset()
    yield from crossings(view, members, banned, describe, wrappers, options["direct"])
    if not view.graph.completeness.holders_of_outside_docs:
        return
    for height, layer in enumerate(options["layers"]):
        if isinstance(layer, list):
            unseen = unseen_members([entry.bind(binding) for entry in layer])
            members += unseen
            heights += [height] * len(unseen)
    yield from crossing_doubts(view, members, _banned(len(members), describe), through, options["direct"])


def _banned(count: int, describe: Callable[[int, int], str]) -> list[int]:
    """For each member, a mask of those that it must not enter."""
    return [sum(1 << target for target in range(count) if describe(source, target)) for source in range(count)]


RULE = RuleType(
    "A lower layer must not pull in a higher one.",
    {
        "layers": Option("layers", "The layers, top first. { independent = [...] } holds siblings.", required=True),
        "closed": Option("members", "Layers that cannot be skipped."),
        "exhaustive": Option("patterns", "Files that must all be in a layer."),
        "direct": DIRECT,
        "through": THROUGH,
    },
    check,
    'layers = ["src/app/", { independent = ["src/net/", "src/db/"] }, "src/base/"]',
)
