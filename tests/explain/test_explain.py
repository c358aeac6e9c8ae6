import random
from itertools import combinations, pairwise

import pytest
from random_graphs import Edge, distances, random_project
from support import EXAMPLE, LEAK, rule, run


def projects(box, count):
    for seed in range(count):
        texts, edges = random_project(random.Random(seed))
        root = type(box)(box.root / str(seed)).write(texts).root
        yield texts, edges, ["--source-root", root, "-I", root, "--format", "json"]


def joined(edges, sources, goals):
    return any(goals & distances(edges, source).keys() for source in sources)


def test_chains_are_shortest_and_cuts_are_minimal(box):
    cuts = []
    for texts, edges, options in projects(box, 200):
        sources, goals = ({file for file in texts if file[0] == top} for top in "ab")
        if not sources or not goals:
            continue
        result = run("why", "a/", "b/", *options)
        assert result.code == int(not joined(edges, sources, goals))
        cut = {Edge(step["from"], step["to"], step["line"]) for step in result.json["cut"]}
        assert cut <= set(edges) and not joined(list(set(edges) - cut), sources, goals)
        if cut:
            assert all(
                joined(list(set(edges) - set(fewer)), sources, goals)
                for fewer in combinations(edges, min(len(cut) - 1, 3))
            )
            chain = result.json["chains"][0]
            assert all(one["to"] == other["from"] for one, other in pairwise(chain))
            assert len(chain) == min(
                far for source in sources for file, far in distances(edges, source).items() if file in goals
            )
        cuts.append(len(cut))
    assert sum(size > 1 for size in cuts) > 20


def test_savings_and_rebuilds_are_what_recomputing_gives(box):
    for texts, edges, options in projects(box, 200):
        units = [file for file in texts if file.endswith(".c")]

        def total(edges, units=units, texts=texts):
            return sum(texts.get(file, "").count("\n") for unit in units for file in distances(edges, unit))

        stats = run("stats", "--top", "99", *options).json
        if units:
            savings = {edge: total(edges) - total([other for other in edges if other != edge]) for edge in edges}
            found = {Edge(row["from"], row["to"], row["line"]): row["saved"] for row in stats["savings"]}
            assert found == {edge: saved for edge, saved in savings.items() if saved}
            assert list(found.values()) == sorted(found.values(), reverse=True)
            for row in stats["rebuilds"]:
                assert row["units"] == sum(row["path"] in distances(edges, unit) for unit in units)


def test_why_takes_names_and_shows_conditions(box):
    result = box.write(LEAK) and run("why", "b.cpp", "n.h")
    assert "→ common/util.h:3  (when defined(NEON))" in result.out
    assert result.out.endswith("Removing 1 include separates them:\n    common/util.h:3 → neon/n.h\n")
    assert (run("why", "b.cpp", "vector").code, run("why", "a.cpp", "<vector>").code) == (0, 1)


@pytest.mark.parametrize(
    ("name", "hint"), [("util.h", "common/util.h, other/util.h"), ("utli.h", "Did you mean 'util.h'?")]
)
def test_why_lists_candidates(box, name, hint):
    result = box.write(LEAK | {"other/util.h": ""}) and run("why", "a.cpp", name, expect=2)
    assert result.code == 2 and hint in result.err


def test_stats_as_text(box):
    text = box.write(LEAK | {"me.h": '#include "me.h"\n#include "gone.h"\n'}) and run("stats").out
    for part in (
        "  3  cl/b.cpp\n",
        "  2  common/util.h\n",
        "cl/b.cpp:1 → cl/b.h  (1 unit)",
        "Largest of 1 tangle",
        "1 external, 1 not found",
    ):
        assert part in text
    assert run("stats", EXAMPLE / "maps", "--format", "json").json["summary"]["weight"] == "files"


def test_diff_of_revisions_and_of_folders(box, tmp_path):
    new = {"cl/a.cpp": "", "neon/n.h": '#include "x/new.h"\n', "x/new.h": ""}
    type(box)(tmp_path / "old").write(LEAK)
    type(box)(tmp_path / "new").write(LEAK | new)
    box.write(LEAK).commit()
    box.write(new).commit()
    changes = run("diff", "HEAD~1", "HEAD", "--format", "json").json
    assert (
        changes
        == run("diff", tmp_path / "old", tmp_path / "new", "--format", "json").json
        == run("diff", "HEAD~1", ".", "--format", "json").json
    )
    assert (changes["files-added"], changes["files-removed"]) == (["x/new.h"], [])
    assert changes["includes-removed"] == [{"from": "cl/a.cpp", "to": "common/util.h", "line": 1}]
    assert [(row["from"], row["to"]) for row in changes["folder-dependencies-added"]] == [("neon/", "x/")]
    assert changes["depth"][0] == changes["weight"][0] == {"path": "cl/a.cpp", "old": 2, "new": 0}
    assert "neon/ → x/, by neon/n.h:1" in run("diff", "HEAD~1", "HEAD").out
    assert "- `neon/n.h:1` → `x/new.h`" in run("diff", "HEAD~1", "HEAD", "--format", "markdown").out
    assert run("diff", "HEAD", "HEAD").out == "The include graphs are the same.\n"
    assert "nope: no such git revision" in run("diff", "HEAD", "nope", expect=2).err


def test_savings_through_a_long_tangle_with_many_units(box):
    units = {f"u{number}.c": '#include "a.h"\n' + '#include "e.h"\n' * (number < 7) for number in range(20)}
    ring = {f"{name}.h": f'#include "{after}.h"\n' for name, after in zip("abcde", "bcdea")}
    box.write(units | ring | {"e.h": '#include "a.h"\n#include "d.h"\n', "d.h": '#include "e.h"\n#include "c.h"\n'})
    [row] = run("stats", "--top", "1", "--format", "json").json["savings"]
    # Thirteen units lose b, c, d and e; the seven that include e lose only b.
    assert (row["from"], row["to"], row["saved"]) == ("a.h", "b.h", 13 * 6 + 7)


def test_a_saved_graph_is_shown_under_one_variant_at_a_time(box):
    variants = '[variants.lean]\nundefine = ["NEON"]\ninclude-dirs = ["lean", "."]\n'
    box.write(LEAK | {"lean/vector": ""}, variants + rule("acyclic", variants="lean"))
    run("graph", "--output", "g.json")

    def summary(*flags):
        return run("stats", "g.json", "--format", "json", *flags).json["summary"]

    assert [(each["includes"], each["external"]) for each in (summary(), summary("--variant", "lean"))] == [
        (5, 1),
        (4, 0),
    ]


def test_why_names_no_cut_through_an_unknown_chain(box):
    box.write(LEAK | {"a.d": "a.o: cl/a.cpp neon/n.h\n"})
    assert "No cut can be named" in run("why", "a.cpp", "n.h", "a.d").out


def test_savings_in_dense_tangles(box):
    for seed in range(60):
        generator = random.Random(seed)
        headers = [f"h{number}.h" for number in range(7)]
        edges = [
            Edge(file, target, line)
            for file in ["a.c", "b.c", *headers]
            for line, target in enumerate(generator.sample(headers, 2), 1)
        ]
        box.write(
            {
                file: "".join(f'#include "{edge.target}"\n' for edge in edges if edge.source == file)
                for file, _, _ in edges
            }
        )

        def total(edges):
            return 2 * sum(len(distances(edges, unit)) for unit in ("a.c", "b.c"))

        savings = {edge: total(edges) - total([other for other in edges if other != edge]) for edge in edges}
        rows = run("stats", "--top", "99", "--format", "json").json["savings"]
        assert {Edge(row["from"], row["to"], row["line"]): row["saved"] for row in rows} == {
            edge: saved for edge, saved in savings.items() if saved
        }
