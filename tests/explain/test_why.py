from itertools import combinations, pairwise

from explain_support import edge_of, random_projects, without
from random_graphs import distances
from support import LEAK, run


def shortest_distance(edges, sources, goals):
    """None if no source reaches a goal."""
    found = []
    for source in sources:
        found += [distance for file, distance in distances(edges, source).items() if file in goals]
    return min(found, default=None)


def assert_is_minimum_cut(cut, edges, sources, goals):
    assert cut <= set(edges)
    assert shortest_distance(without(edges, cut), sources, goals) is None
    # Trying every smaller set takes too long above this size.
    smaller_size = min(len(cut) - 1, 3)
    for smaller in combinations(edges, smaller_size):
        assert shortest_distance(without(edges, smaller), sources, goals) is not None


def test_chains_are_shortest_and_cuts_are_minimal(box):
    large_cuts = 0
    for project in random_projects(box, 200):
        sources = {file for file in project.texts if file.startswith("a/")}
        goals = {file for file in project.texts if file.startswith("b/")}
        if not sources or not goals:
            continue
        distance = shortest_distance(project.edges, sources, goals)
        if distance is None:
            answer = run("why", "a/", "b/", *project.options, expect=1).json
            assert answer["cut"] == []
            continue
        answer = run("why", "a/", "b/", *project.options, expect=0).json
        chain = answer["chains"][0]
        assert len(chain) == distance
        for step, next_step in pairwise(chain):
            assert step["to"] == next_step["from"]
        cut = set(map(edge_of, answer["cut"]))
        assert_is_minimum_cut(cut, project.edges, sources, goals)
        if len(cut) > 1:
            large_cuts += 1
    assert large_cuts > 20


def test_the_text_shows_conditions_and_the_cut(box):
    box.write(LEAK)
    text = run("why", "b.cpp", "n.h", expect=0).out
    assert "→ common/util.h:3  (when defined(NEON))" in text
    assert text.endswith("Removing 1 include separates them:\n    common/util.h:3 → neon/n.h\n")


def test_no_cut_is_named_through_an_unknown_chain(box):
    box.write(LEAK | {"a.d": "a.o: cl/a.cpp neon/n.h\n"})
    assert "it is not known which to remove" in run("why", "a.cpp", "n.h", "a.d", expect=0).out


def test_an_external_is_named_with_or_without_its_angles(box):
    box.write(LEAK)
    assert run("why", "b.cpp", "vector", expect=0).out.startswith("cl/b.cpp pulls in <vector>:")
    assert run("why", "a.cpp", "<vector>", expect=1).out == "cl/a.cpp does not pull in <vector>.\n"


def test_an_ambiguous_name_lists_the_candidates(box):
    box.write(LEAK | {"other/util.h": ""})
    assert "common/util.h, other/util.h" in run("why", "a.cpp", "util.h", expect=2).err


def test_a_whole_path_is_not_ambiguous(box):
    box.write(LEAK | {"old/cl/a.cpp": ""})
    assert run("why", "cl/a.cpp", "util.h", expect=0).out.startswith("cl/a.cpp pulls in common/util.h:")


def test_a_misspelled_name_gets_a_suggestion(box):
    box.write(LEAK | {"other/util.h": ""})
    assert "Did you mean 'util.h'?" in run("why", "a.cpp", "utli.h", expect=2).err


def test_a_whole_path_may_have_backslashes(box):
    box.write(LEAK | {"old/cl/a.cpp": ""})
    assert run("why", r".\cl\a.cpp", r"common\util.h") == run("why", "cl/a.cpp", "util.h", expect=0)
