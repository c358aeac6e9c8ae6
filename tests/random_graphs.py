"""Small random projects, and the plainest possible graph algorithms to compare with."""

from typing import NamedTuple

FOLDERS = ["a", "b", "c", "d", "a/x"]
# Each pattern, with what it means in plain Python.
PATTERNS = {
    "a/": lambda path: path.startswith("a/"),
    "b/": lambda path: path.startswith("b/"),
    "c/": lambda path: path.startswith("c/"),
    "**/x/": lambda path: "/x/" in path,
    "*.c": lambda path: path.endswith(".c"),
    "f[0-3].*": lambda path: path.rpartition("/")[2][:3] in ("f0.", "f1.", "f2.", "f3."),
    "{b,d}/*.h": lambda path: path[:2] in ("b/", "d/") and path.endswith(".h"),
    "<vector>": lambda path: path == "<vector>",
}


class Edge(NamedTuple):
    source: str
    target: str
    line: int


def random_project(generator, acyclic=False):
    """The files' texts, and the includes in them."""
    files = []
    for index in range(generator.randint(4, 14)):
        files.append(f"{generator.choice(FOLDERS)}/f{index}.{generator.choice('hhc')}")
    texts = {}
    edges = []
    for index, file in enumerate(files):
        possible = files[index + 1 :]
        if not acyclic and generator.random() >= 0.6:
            possible = files
        targets = generator.choices([*possible, "<vector>", "<map>"], k=generator.randint(0, 3))
        edges += [Edge(file, target, line) for line, target in enumerate(targets, 1)]
        includes = "".join(_directive(target) for target in targets)
        texts[file] = includes + "int x;\n" * generator.randint(0, 9)
    return texts, edges


def _directive(target):
    if target.startswith("<"):
        return f"#include {target}\n"
    return f'#include "{target}"\n'


def random_selector(generator, externals=False):
    patterns = [pattern for pattern in PATTERNS if externals or not pattern.startswith("<")]
    selector = generator.sample(patterns, generator.randint(1, 2))
    negation = "!" + generator.choice(patterns)
    if generator.random() < 0.3:
        selector.append(negation)
    return selector


def selected(selector, paths):
    chosen = set()
    for pattern in selector or ():
        matches = set(filter(PATTERNS[pattern.lstrip("!")], paths))
        if pattern.startswith("!"):
            chosen -= matches
        else:
            chosen |= matches
    return chosen


def distances(edges, start):
    found = {start: 0}
    for distance in range(len(edges)):
        for edge in edges:
            if found.get(edge.source) == distance:
                found.setdefault(edge.target, distance + 1)
    return found


def cycles(pairs):
    """The sets of nodes that reach each other, and each node with an edge to itself."""
    edges = [Edge(source, target, 0) for source, target in pairs]
    reach = {edge.source: distances(edges, edge.source) for edge in edges}
    found = set()
    for node in reach:
        cycle = frozenset(other for other in reach[node] if node in reach.get(other, ()))
        if len(cycle) > 1 or (node, node) in pairs:
            found.add(cycle)
    return found


def random_targets(generator, count):
    """For each of the nodes 0 to count-1, up to two nodes that it leads to."""
    return [generator.choices(range(count), k=generator.randint(0, 2)) for _ in range(count)]


def reach_sets(targets_by_node):
    """For each node, itself and all that it leads to."""
    edges = []
    for source, targets in enumerate(targets_by_node):
        edges += [Edge(source, target, 0) for target in targets]
    return [set(distances(edges, node)) for node in range(len(targets_by_node))]
