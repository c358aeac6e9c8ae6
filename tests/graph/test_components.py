import random

import pytest
from random_graphs import random_targets, reach_sets

from incguard.graph import components
from incguard.graph.components import Structure, find_components


def test_files_share_a_component_if_they_reach_each_other():
    generator = random.Random(0)
    for _ in range(200):
        edges = random_targets(generator, 10)
        reach = reach_sets(edges)
        components = find_components(edges)
        for file, leader in enumerate(components.leader):
            expected = {other for other in reach[file] if file in reach[other]}
            assert set(components.members(leader)) == expected


def test_a_component_comes_after_all_that_it_leads_to():
    generator = random.Random(0)
    for _ in range(200):
        edges = random_targets(generator, 10)
        components = find_components(edges)
        positions = [components.order.index(leader) for leader in components.leader]
        for file, targets in enumerate(edges):
            for target in targets:
                assert positions[target] <= positions[file]


def test_includes_within_a_tangle_add_no_depth():
    edges = [[1], [2], [1, 3], []]
    assert Structure(edges).depths == [2, 1, 1, 0]


def test_a_chain_may_be_longer_than_the_recursion_limit():
    edges = [[file + 1] for file in range(20_000)]
    edges.append([])
    assert Structure(edges).depths[0] == 20_000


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
