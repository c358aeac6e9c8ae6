"""For many files at once, the lowest file below it that is over a limit."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from incguard.graph.view import View


def lowest_over_limit(view: View, files: Iterable[int], value_of: Callable[[int], int], limit: int) -> dict[int, int]:
    """For each of `files` that is over the limit or pulls one in that is, the last such file on its way down.

    The way down always takes the include with the highest value, so for a depth it is the longest chain.
    The files of a tangle share one answer.
    """

    def highest_first(file: int) -> tuple[int, str]:
        return -value_of(file), view.paths[file]

    lowest: dict[int, int] = {}
    for leader in filter(view.reach(files).__contains__, view.components.order):
        members = view.components.members(leader)
        below = []
        for member in members:
            below += [target for target in view.targets[member] if target in lowest]
        if below:
            answer = lowest[min(below, key=highest_first)]
        else:
            over = [member for member in members if value_of(member) > limit]
            if not over:
                continue
            answer = min(over, key=highest_first)
        for member in members:
            lowest[member] = answer
    return lowest
