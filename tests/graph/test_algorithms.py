import random

import pytest
from random_graphs import Edge, distances

from incguard.graph import closures
from incguard.graph.components import find_components
from incguard.graph.reached import unexplained
from incguard.graph.walks import reverse


def random_edges(generator, count):
    return [generator.choices(range(count), k=generator.randint(0, 2)) for _ in range(count)]


def reach_sets(rows):
    edges = [Edge(source, target, 0) for source, targets in enumerate(rows) for target in targets]
    return [set(distances(edges, node)) for node in range(len(rows))]


@pytest.mark.parametrize("block", [1, 3, 100])
def test_closures_do_not_depend_on_the_block_size(monkeypatch, block):
    monkeypatch.setattr(closures, "_BLOCK_SIZE", block)
    generator = random.Random(block)
    for _ in range(100):
        rows = random_edges(generator, 12)
        weights = [generator.randint(0, 1000) for _ in rows]
        given = rows, reverse(rows), find_components(rows)
        assert closures.closure_sizes(*given) == list(map(len, reach_sets(rows)))
        assert closures.closure_sizes(*given, weights) == [
            sum(weights[node] for node in nodes) for nodes in reach_sets(rows)
        ]


def test_dropping_explained_claims_keeps_all_reach_and_no_spare_claim():
    generator = random.Random(0)
    for _ in range(300):
        known = [row[:1] for row in random_edges(generator, 9)]
        claims = {node: set(generator.sample(range(9), 3)) - {node} for node in generator.sample(range(9), 4)}
        kept = unexplained(known, claims, list("abcdefghi"))
        after = [[*row, *kept.get(node, ())] for node, row in enumerate(known)]
        assert reach_sets(after) == reach_sets([[*row, *claims.get(node, ())] for node, row in enumerate(known)])
        for node, targets in kept.items():
            for target in targets:
                less = [[each for each in row if (index, each) != (node, target)] for index, row in enumerate(after)]
                assert target not in reach_sets(less)[node]
