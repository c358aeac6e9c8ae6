import random

import pytest
from random_graphs import random_targets, reach_sets

from incguard.graph import components
from incguard.graph.components import Structure


@pytest.fixture(params=[1, 3, 100])
def generator(request, monkeypatch):
    """Sets a block size, on which the answers must not depend."""
    monkeypatch.setattr(components, "_BLOCK_SIZE", request.param)
    return random.Random(request.param)


def closure_sizes(edges, weights=None):
    return Structure(edges).closure_sizes(weights)


def test_a_size_is_the_number_of_files_reached(generator):
    for _ in range(100):
        edges = random_targets(generator, 12)
        assert closure_sizes(edges) == [len(reached) for reached in reach_sets(edges)]


def test_a_weighted_size_is_the_weight_of_the_files_reached(generator):
    for _ in range(100):
        edges = random_targets(generator, 12)
        weights = [generator.randint(0, 1000) for _ in edges]
        expected = []
        for reached in reach_sets(edges):
            expected.append(sum(weights[node] for node in reached))
        assert closure_sizes(edges, weights) == expected
