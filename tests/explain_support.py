"""Random projects on disk, for the commands that explain a graph."""

import random
from typing import NamedTuple

from random_graphs import Edge, random_project
from support import Sandbox


class WrittenProject(NamedTuple):
    texts: dict[str, str]
    edges: list[Edge]
    options: list  # make a command read this project, and answer in JSON


def random_projects(box, count):
    for seed in range(count):
        texts, edges = random_project(random.Random(seed))
        root = box.root / str(seed)
        Sandbox(root).write(texts)
        yield WrittenProject(texts, edges, ["--source-root", root, "-I", root, "--format", "json"])


def without(edges, removed):
    return [edge for edge in edges if edge not in removed]


def edge_of(record):
    return Edge(record["from"], record["to"], record["line"])
