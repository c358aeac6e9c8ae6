"""layers: a lower layer must not pull in a higher one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate
from operator import or_

from incguard.checks.contract import DIRECT, THROUGH, Options, RuleType, Sight, Violation, bound, files_of, following
from incguard.checks.members import Member, crossings, files_in_no_member, members_of, overlap_in
from incguard.graph.view import View
from incguard.policy.options import Option
from incguard.policy.selection import Binding, Selection, selections_in

Layer = Selection | list[Selection]  # a list holds independent siblings


def check(view: View, options: Options) -> Iterator[Violation]:
    for binding in _stack_bindings(options["layers"]):
        stack = _Stack(options["layers"], options["closed"] or (), binding)
        wrappers = files_of(bound(options["through"], binding))
        yield from crossings(view, stack.members, stack.banned(), stack.fault, wrappers, options["direct"])
    if options["exhaustive"]:
        yield from files_in_no_member(view, options["exhaustive"], list(selections_in(options["layers"])), "layer")


def sight(options: Options) -> Sight:
    layers: list[Layer] = options["layers"]
    is_top_free = bool(layers) and isinstance(layers[0], Selection) and not options["closed"]
    restricted = list(selections_in(layers[1:] if is_top_free else layers))
    return following(restricted, options["direct"], goals=list(selections_in(layers)), through=options["through"])


def refuse(view: View, options: Options) -> str | None:
    in_a_layer: set[int] = set().union(*(entry.files for entry in selections_in(options["layers"])))
    for closed in options["closed"] or ():
        if closed.files and in_a_layer.isdisjoint(closed.files):
            return f"'closed' names '{closed.label}', which is not a layer."
    stacks = (_Stack(options["layers"], (), binding) for binding in _stack_bindings(options["layers"]))
    return next(filter(None, (overlap_in(view, stack.members) for stack in stacks)), None)


def _stack_bindings(layers: Sequence[Layer]) -> list[Binding]:
    """A capture that several layers share makes one stack of layers for each of its values."""
    names = _shared_captures(layers)
    if not names:
        return [{}]
    values = set()
    for layer in layers:
        for entry in selections_in(layer):
            for part in entry.split():
                if all(name in part.binding for name in names):
                    values.add(tuple(part.binding[name] for name in names))
    return [dict(zip(names, each)) for each in sorted(values)] or [{}]


def _shared_captures(layers: Sequence[Layer]) -> list[str]:
    """One that only lists of siblings have is not shared: there it tells the siblings apart."""
    layer_counts: Counter[str] = Counter()
    outside_siblings: set[str] = set()
    for layer in layers:
        names = {name for entry in selections_in(layer) for name in entry.selector.captures}
        layer_counts.update(names)
        if isinstance(layer, Selection):
            outside_siblings |= names
    return sorted(name for name in outside_siblings if layer_counts[name] > 1)


class _Stack:
    """The layers for one value of the shared captures. The top layer has depth 0."""

    def __init__(self, layers: Sequence[Layer], closed: Sequence[Selection], binding: Binding) -> None:
        self.members: list[Member] = []
        self._layer_count = len(layers)
        self._depths: list[int] = []  # of each member
        for depth, layer in enumerate(layers):
            if isinstance(layer, list):
                self._add(members_of(entry.bind(binding) for entry in layer), depth)
            else:
                selection = layer.bind(binding)
                self._add([Member(selection, selection.files)], depth)
        self._closed_labels: dict[int, str] = {}  # by depth
        for member, depth in zip(self.members, self._depths):
            if any(_names_member(entry, member) for entry in closed):
                self._closed_labels[depth] = member.label

    def banned(self) -> list[int]:
        """For each member, a mask of those that it must not enter."""
        in_layer = [0] * self._layer_count
        for index, depth in enumerate(self._depths):
            in_layer[depth] |= 1 << index
        # For each depth, the members at it and above it.
        down_to = list(accumulate(in_layer, or_))
        banned = []
        for index, depth in enumerate(self._depths):
            mask = down_to[depth] ^ (1 << index)
            closed_below = [closed for closed in self._closed_labels if closed > depth]
            if closed_below:
                mask |= down_to[-1] ^ down_to[min(closed_below)]
            banned.append(mask)
        return banned

    def fault(self, source: int, target: int, verb: str) -> str:
        """Why one member must not enter another, which `banned` says."""
        start = self._depths[source]
        end = self._depths[target]
        ban = f"{self.members[source].label} must not {verb} {self.members[target].label}"
        if end < start:
            return f"{ban}, which is a higher layer"
        if end == start:
            return f"{ban}, which is a sibling layer"
        skipped = next(label for depth, label in self._closed_labels.items() if start < depth < end)
        return f"{ban} except through {skipped}"

    def _add(self, members: Sequence[Member], depth: int) -> None:
        self.members += members
        self._depths += [depth] * len(members)


def _names_member(entry: Selection, member: Member) -> bool:
    # By name too, since a layer is closed even where the input has none of its files.
    return entry.selector.label == member.selection.selector.label or not entry.files.isdisjoint(member.files)


RULE = RuleType(
    summary="A lower layer must not pull in a higher one.",
    options={
        "layers": Option(
            "layers", "The layers, top first. { independent = [...] } puts several side by side.", required=True
        ),
        "closed": Option("members", "Layers that cannot be skipped."),
        "exhaustive": Option("patterns", "Files that must all be in a layer."),
        "direct": DIRECT,
        "through": THROUGH,
    },
    check=check,
    sight=sight,
    refuse=refuse,
    example='layers = ["src/app/", { independent = ["src/net/", "src/db/"] }, "src/base/"]',
)
