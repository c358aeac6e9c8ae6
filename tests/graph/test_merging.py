import pytest
from saved_graphs import save_graph
from support import EXAMPLE, LEAK, NO_NEON, check, graph, rule, run


def saved(box, name, files, includes=(), **top):
    return save_graph(box, files, includes, name, **top)


def test_sources_override_what_maps_infer(box):
    options = ["--config", EXAMPLE / "incguard.toml"]
    sources, both = graph(EXAMPLE / "src", *options), graph(EXAMPLE / "maps", EXAMPLE / "src", *options)
    assert both["includes"] == sources["includes"]
    assert [(file["path"], file["complete"], file["depth"], file["lines"]) for file in both["files"]] == [
        (file["path"], True, None, file["lines"]) for file in sources["files"]
    ]


def test_a_name_joins_only_a_unique_path(box):
    names = saved(box, "names.json", ["a.c", "One.h", "Two.h"], [("a.c", "One.h"), ("a.c", "Two.h")])
    paths = saved(box, "paths.json", ["x/One.h", "x/Two.h", "y/Two.h"])
    assert [each["to"] for each in graph(names, paths)["includes"]] == ["x/One.h", "Two.h"]


def test_one_input_explains_anothers_reach(box):
    box.write(LEAK | {"a.d": "a.o: cl/a.cpp common/util.h neon/n.h\n"}, NO_NEON)
    assert check("a.d", "common", "cl/a.cpp").places == [("common/util.h", 3)]


def test_one_include_from_two_builds_has_both_contexts(box):
    inputs = [saved(box, f"{name}.json", ["a.c", "b.h"], [("a.c", "b.h", "stated", 1, [name])]) for name in "xy"]
    assert [each["contexts"] for each in graph(*inputs)["includes"]] == [["x", "y"]]


def test_merging_a_graph_with_itself_changes_nothing(box):
    files = {
        "cl/c.cpp": '#include "x.h" // incguard: ignore[no-neon] why\n#include "n.h"\n',
        "p/x.h": "",
        "neon/x.h": "",
        "bad.h": "#if A\n",
        "ex/e.h": "",
    }
    box.write(LEAK | files, 'exclude = ["ex/"]\n' + NO_NEON)
    run("graph", "--output", "one.json")
    assert graph("one.json", "one.json") == graph("one.json") == graph()


@pytest.mark.parametrize("order", [1, -1])
def test_the_input_that_knows_more_wins_in_either_order(box, order):
    guessed = {"a.c": {"gap": {"cause": "inferred"}, "depth": 2}, "b.h": {"gap": {"cause": "mentioned"}}, "c.h": {}}
    known = {"a.c": {"gap": {"cause": "truncated"}}, "b.h": {}, "c.h": {}}
    inputs = [
        saved(
            box, "x.json", guessed, [("a.c", "b.h", "inferred"), ("a.c", "c.h", "inferred"), ("b.h", "c.h", "inferred")]
        ),
        saved(box, "y.json", known, [("a.c", "c.h", "stated", 7), ("a.c", "c.h", "stated", 2)], spellings=True),
    ]
    data = graph(*inputs[::order])
    assert [(file.get("gap", {}).get("cause"), file["depth"]) for file in data["files"]] == [
        ("inferred", 2),
        (None, None),
        (None, None),
    ]
    assert [(each["from"], each["to"], each["line"]) for each in data["includes"]] == [
        ("a.c", "c.h", 2),
        ("a.c", "c.h", 7),
        ("a.c", "b.h", None),
    ]


def test_a_name_never_joins_a_path_that_its_own_input_has_too(box):
    inputs = [saved(box, "x.json", ["x/U.h", "U.h"], [("x/U.h", "U.h")]), saved(box, "y.json", ["a.c", "U.h", "y/U.h"])]
    assert [(each["from"], each["to"]) for each in graph(*inputs)["includes"]] == [("x/U.h", "U.h")]


def test_one_contexts_edges_do_not_explain_anothers_reach(box):
    includes = [("a.c", "b.h", "stated", 1, ["x"]), ("b.h", "n.h", "stated", 1, ["y"]), ("a.c", "n.h", "reached")]
    box.write(config=rule("forbidden", from_="a.c", to="n.h"))
    assert check(saved(box, "g.json", ["a.c", "b.h", "n.h"], includes)).places == [("a.c", None)]
