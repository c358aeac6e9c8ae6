"""The loops in C give what those in Python do, down to the order."""

import random

import pytest
from support import need_native

from incguard import native
from incguard.graph.components import Structure


def results(edges, roots, weights):
    whole = Structure(edges)
    return Structure(edges, roots).components, whole.components, whole.depths, whole.closure_sizes(weights)


@pytest.mark.parametrize(("size", "rounds"), [(0, 1), (1, 10), (12, 500), (3000, 3)])
def test_random_graphs(size, rounds):
    need_native()
    generator = random.Random(size)
    for _ in range(rounds):
        # Most edges lead down, so that there are many components, and the largest graphs need several blocks.
        ends = [size if generator.random() < 0.05 else file for file in range(size)]
        edges = [[int(end * generator.random() ** 2) for _ in range(generator.randint(0, 4)) if end] for end in ends]
        roots = generator.sample(range(size), size // 3)
        weights = generator.choice([None, [generator.randrange(1 << 40) for _ in edges]])
        with_c = results(edges, roots, weights)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(native, "LIBRARY", None)
            assert with_c == results(edges, roots, weights)


def test_an_edge_to_no_file_is_refused():
    need_native()
    with pytest.raises(MemoryError):
        native.FlatGraph([[1]]).depths()
