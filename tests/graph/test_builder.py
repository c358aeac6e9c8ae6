import random

from random_graphs import random_targets, reach_sets

from incguard.graph.builder import unexplained

PATHS = list("abcdefghi")
NODES = range(len(PATHS))


def random_cases():
    """Known edges, and what some nodes claim to reach."""
    generator = random.Random(0)
    for _ in range(300):
        known = [targets[:1] for targets in random_targets(generator, len(NODES))]
        claims = {}
        for node in generator.sample(NODES, 4):
            claims[node] = set(generator.sample(NODES, 3)) - {node}
        yield known, claims


def with_claims(known, claims):
    return [[*targets, *claims.get(node, ())] for node, targets in enumerate(known)]


def test_what_reaches_what_stays_the_same():
    for known, claims in random_cases():
        kept = unexplained(known, claims, PATHS)
        assert reach_sets(with_claims(known, kept)) == reach_sets(with_claims(known, claims))


def test_no_claim_is_kept_that_other_edges_explain():
    for known, claims in random_cases():
        kept = unexplained(known, claims, PATHS)
        for node, targets in kept.items():
            for target in targets:
                edges = with_claims(known, kept)
                edges[node].remove(target)
                assert target not in reach_sets(edges)[node]
