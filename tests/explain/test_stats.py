import random

from explain_support import edge_of, random_projects, without
from random_graphs import Edge, distances
from support import EXAMPLE, LEAK, rule, run


def stats(*arguments):
    return run("stats", "--format", "json", *arguments).json


def includes_text(*targets):
    return "".join(f'#include "{target}"\n' for target in targets)


def units_of(texts):
    return [file for file in texts if file.endswith(".c")]


def preprocessed_lines(texts, edges):
    total = 0
    for unit in units_of(texts):
        for file in distances(edges, unit):
            total += texts.get(file, "").count("\n")
    return total


def recomputed_savings(texts, edges):
    total = preprocessed_lines(texts, edges)
    savings = {}
    for edge in edges:
        saved = total - preprocessed_lines(texts, without(edges, [edge]))
        if saved:
            savings[edge] = saved
    return savings


def reported_savings(answer):
    return {edge_of(row): row["saved"] for row in answer["savings"]}


def test_savings_and_rebuilds_are_what_recomputing_gives(box):
    for project in random_projects(box, 200):
        # A saved graph has no bytes, and so is ranked by lines.
        run("graph", *project.options, "--output", "graph.json")
        answer = run("stats", "graph.json", "--top", "99", *project.options).json
        units = units_of(project.texts)
        if not units:
            continue
        savings = reported_savings(answer)
        assert savings == recomputed_savings(project.texts, project.edges)
        assert list(savings.values()) == sorted(savings.values(), reverse=True)
        for row in answer["rebuilds"]:
            rebuilt = [unit for unit in units if row["path"] in distances(project.edges, unit)]
            assert row["units"] == len(rebuilt)


def test_savings_from_sources_are_ranked_by_bytes_and_keep_their_lines(box):
    for project in random_projects(box, 30):
        if units_of(project.texts):
            answer = run("stats", "--top", "99", "--compiler", "none", *project.options).json
            savings = recomputed_savings(project.texts, project.edges)
            assert all(saved == savings.get(edge, 0) for edge, saved in reported_savings(answer).items())
            sizes = [row["bytes"] for row in answer["savings"]]
            assert sizes == sorted(sizes, reverse=True)


def test_savings_in_dense_tangles(box):
    headers = [f"h{number}.h" for number in range(7)]
    for seed in range(60):
        generator = random.Random(seed)
        texts = {}
        edges = []
        for file in ["a.c", "b.c", *headers]:
            first, second = generator.sample(headers, 2)
            texts[file] = includes_text(first, second)
            edges += [Edge(file, first, 1), Edge(file, second, 2)]
        box.write(texts)
        assert reported_savings(stats("--top", "99")) == recomputed_savings(texts, edges)


def test_savings_through_a_long_tangle_with_many_units(box):
    cycle = {
        "a.h": includes_text("b.h"),
        "b.h": includes_text("c.h"),
        "c.h": includes_text("d.h"),
        "d.h": includes_text("e.h", "c.h"),
        "e.h": includes_text("a.h", "d.h"),
    }
    units_with_e = {f"u{number}.c": includes_text("a.h", "e.h") for number in range(7)}
    other_units = {f"u{number}.c": includes_text("a.h") for number in range(7, 20)}
    box.write(cycle | units_with_e | other_units)
    # Thirteen units lose the six lines of b, c, d and e. The seven that include e lose only b.
    assert reported_savings(stats("--top", "1")) == {Edge("a.h", "b.h", 1): 13 * 6 + 7}


def test_the_text_has_every_list(box):
    box.write(LEAK | {"me.h": includes_text("me.h", "gone.h")})
    text = run("stats").out
    assert "  3  cl/b.cpp\n" in text
    assert "  2  common/util.h\n" in text
    assert "cl/b.cpp:1 → cl/b.h  (1 unit)" in text
    assert "Largest of 1 group of files that include each other" in text
    assert "1 external, 1 not found" in text


def test_without_line_counts_weight_is_in_files(box):
    assert stats(EXAMPLE / "maps")["summary"]["weight"] == "files"


def test_a_saved_graph_is_shown_under_one_variant_at_a_time(box):
    variants = '[variants.lean]\nundefine = ["NEON"]\ninclude-dirs = ["lean", "."]\n'
    box.write(LEAK | {"lean/vector": ""}, variants + rule("acyclic", variants="lean"))
    run("graph", "--output", "g.json")
    default = stats("g.json")["summary"]
    lean = stats("g.json", "--variant", "lean")["summary"]
    assert default["includes"] == 5
    assert default["external"] == 1
    assert lean["includes"] == 4
    assert lean["external"] == 0
