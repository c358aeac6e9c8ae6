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
    files = [
        f"{generator.choice(FOLDERS)}/f{index}.{generator.choice('hhc')}" for index in range(generator.randint(4, 14))
    ]
    texts, edges = {}, []
    for index, file in enumerate(files):
        possible = [*files[index + 1 if acyclic or generator.random() < 0.6 else 0 :], "<vector>", "<map>"]
        targets = generator.choices(possible, k=generator.randint(0, 3))
        edges += [Edge(file, target, line) for line, target in enumerate(targets, 1)]
        includes = [f"#include {target}\n" if target[0] == "<" else f'#include "{target}"\n' for target in targets]
        texts[file] = "".join(includes) + "int x;\n" * generator.randint(0, 9)
    return texts, edges


def random_selector(generator, externals=False):
    names = [name for name in PATTERNS if externals or name[0] != "<"]
    return generator.sample(names, generator.randint(1, 2)) + [f"!{generator.choice(names)}"] * (
        generator.random() < 0.3
    )


def selected(selector, paths):
    chosen = set()
    for pattern in selector or ():
        matches = set(filter(PATTERNS[pattern.lstrip("!")], paths))
        chosen = chosen - matches if pattern[0] == "!" else chosen | matches
    return chosen


def distances(edges, start):
    found = {start: 0}
    for distance in range(len(edges)):
        for edge in edges:
            if found.get(edge.source) == distance:
                found.setdefault(edge.target, distance + 1)
    return found


def tangles(pairs):
    edges = [Edge(source, target, 0) for source, target in pairs]
    reach = {node: set(distances(edges, node)) for pair in pairs for node in pair}
    groups = {frozenset(other for other in reach[node] if node in reach[other]) for node in reach}
    return {group for group in groups if len(group) > 1 or (*group, *group) in pairs}
