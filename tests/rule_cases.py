"""For the tables of cases in which a rule must fire, and must not."""

import pytest
from saved_graphs import save_graph


def includes(*headers):
    """A file's text, with one include to a line. A header that is not in angles is quoted."""
    written = [header if header.startswith("<") else f'"{header}"' for header in headers]
    return "".join(f"#include {header}\n" for header in written)


def case(description, *values):
    return pytest.param(*values, id=description)


def save_numbered(box, count, pairs, reached=()):
    """A whole graph of the files f0.h, f1.h and so on. The pairs in `reached` are not known to be direct."""
    edges = []
    for source, target in pairs:
        evidence = "reached" if (source, target) in reached else "stated"
        edges.append((f"f{source}.h", f"f{target}.h", evidence))
    return save_graph(box, [f"f{number}.h" for number in range(count)], edges, whole=True)


def save_chain(box, length):
    return save_numbered(box, length, [(number, number + 1) for number in range(length - 1)])
