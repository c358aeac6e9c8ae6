"""The thorough order is nearly always the best one."""

import random
from itertools import permutations

from incguard.graph.cycles import feedback_edges


def least_backward_weight(count, weights):
    totals = []
    for rank in permutations(range(count)):
        totals.append(sum(weight for (source, target), weight in weights.items() if rank[source] > rank[target]))
    return min(totals)


def test_against_brute_force():
    generator = random.Random(0)
    totals = {"best": 0, "thorough": 0, "greedy": 0}
    for _ in range(100):
        edges = generator.sample(list(permutations(range(6), 2)), 18)
        weights = {edge: generator.choice([1, 2, 5, 30, 150]) for edge in edges}
        totals["best"] += least_backward_weight(6, weights)
        totals["thorough"] += sum(weights[edge] for edge in feedback_edges(6, weights, thorough=True))
        totals["greedy"] += sum(weights[edge] for edge in feedback_edges(6, weights))
    assert totals["thorough"] < 1.05 * totals["best"] < totals["greedy"]
