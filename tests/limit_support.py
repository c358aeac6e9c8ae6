"""Limits on small graphs that are built in memory, and the plainest way to work out their values."""

from itertools import pairwise
from pathlib import Path

from support import rule

from incguard.engine.check_run import apply_rules
from incguard.graph.model import EXTERNAL, PROJECT, Completeness, Include, IncludeGraph, ListedIncludes, Provenance
from incguard.session.request import Request
from incguard.session.session import Session


def graph_of(pairs, files=(), lines=None, contexts=None):
    """`contexts` gives the one build context of each include that is not in both "x" and "y"."""
    paths = sorted({*files, *(path for pair in pairs for path in pair)})
    ids = {path: file for file, path in enumerate(paths)}
    rows = [[] for _ in paths]
    for source, target in pairs:
        row = rows[ids[source]]
        include = Include(ids[source], ids[target], len(row) + 1)
        if contexts and (source, target) in contexts:
            include = include._replace(contexts=frozenset([contexts[source, target]]))
        row.append(include)
    lines = lines or {}
    context_names = {}
    if contexts:
        context_names = {"x": None, "y": None}
    targets = [[include.target for include in row] for row in rows]
    return IncludeGraph(
        paths,
        [_kind_of(path) for path in paths],
        targets,
        includes_by_file=ListedIncludes(rows),
        line_counts=[lines.get(path, 1) for path in paths],
        completeness=Completeness(whole=True),
        provenance=Provenance(readings=["sources"]),
        contexts=context_names,
    )


def _kind_of(path):
    if path.startswith("<"):
        return EXTERNAL
    return PROJECT


def scope_of(config):
    """Writes the config into the working folder."""
    Path("incguard.toml").write_text(config)
    return Session(Request()).project.scope()


def judge(graph, kind, **options):
    return apply_rules(graph, scope_of(rule(kind, **options)))


def chain_of(*paths):
    return list(pairwise(paths))


def random_pairs(generator, cycles):
    files = [f"f{index:02}.{generator.choice('hhc')}" for index in range(generator.randint(5, 13))]
    pairs = []
    for index, file in enumerate(files):
        possible = files[index + 1 :]
        if cycles and generator.random() < 0.2:
            possible = files
        count = min(generator.randint(1, 3), len(possible))
        pairs += [(file, target) for target in generator.sample(possible, count)]
    lines = {file: generator.randint(1, 9) for file in files}
    return files, pairs, lines


def reached(pairs, start):
    found = {start}
    while True:
        targets = {target for source, target in pairs if source in found}
        if targets <= found:
            return found
        found |= targets


def value_of(kind, pairs, lines, file):
    below = reached(pairs, file)
    if kind == "max-includes":
        return len(below) - 1
    if kind == "max-lines":
        return sum(lines[each] for each in below)
    if kind == "max-dependents":
        reverse = [(target, source) for source, target in pairs]
        return len(reached(reverse, file)) - 1
    # The depth. Files that include each other count as one.
    cycle = {each for each in below if file in reached(pairs, each)}
    exits = {target for source, target in pairs if source in cycle} - cycle
    return max((1 + value_of(kind, pairs, lines, each) for each in exits), default=0)
