import pytest
from saved_graphs import save_graph
from support import EXAMPLE, LEAK, NO_NEON, check, graph, rule, run


def ends_of(includes):
    return [(include["from"], include["to"]) for include in includes]


def column(records, field):
    return [record[field] for record in records]


def test_sources_override_what_maps_infer(box):
    options = ["--config", EXAMPLE / "incguard.toml"]
    sources = graph(EXAMPLE / "src", *options)
    both = graph(EXAMPLE / "maps", EXAMPLE / "src", *options)
    assert both["includes"] == sources["includes"]
    assert column(both["files"], "path") == column(sources["files"], "path")
    assert column(both["files"], "lines") == column(sources["files"], "lines")
    assert set(column(both["files"], "complete")) == {True}
    assert set(column(both["files"], "depth")) == {None}


def test_a_name_joins_only_a_unique_path(box):
    names = save_graph(box, ["a.c", "One.h", "Two.h"], [("a.c", "One.h"), ("a.c", "Two.h")], name="names.json")
    paths = save_graph(box, ["x/One.h", "x/Two.h", "y/Two.h"], name="paths.json")
    assert ends_of(graph(names, paths)["includes"]) == [("a.c", "x/One.h"), ("a.c", "Two.h")]


def test_a_name_never_joins_a_path_that_its_own_input_has_too(box):
    first = save_graph(box, ["x/U.h", "U.h"], [("x/U.h", "U.h")], name="first.json")
    second = save_graph(box, ["a.c", "U.h", "y/U.h"], name="second.json")
    assert ends_of(graph(first, second)["includes"]) == [("x/U.h", "U.h")]


def test_one_input_explains_anothers_reach(box):
    box.write(LEAK | {"a.d": "a.o: cl/a.cpp common/util.h neon/n.h\n"}, NO_NEON)
    assert check("a.d", "common", "cl/a.cpp").places == [("common/util.h", 3)]


def test_one_contexts_edges_do_not_explain_anothers_reach(box):
    includes = [
        ("a.c", "b.h", "stated", 1, ["x"]),
        ("b.h", "n.h", "stated", 1, ["y"]),
        ("a.c", "n.h", "reached"),
    ]
    box.write(config=rule("forbidden", from_="a.c", to="n.h"))
    saved = save_graph(box, ["a.c", "b.h", "n.h"], includes)
    assert check(saved).places == [("a.c", None)]


def test_one_include_from_two_builds_has_both_contexts(box):
    first = save_graph(box, ["a.c", "b.h"], [("a.c", "b.h", "stated", 1, ["x"])], name="x.json")
    second = save_graph(box, ["a.c", "b.h"], [("a.c", "b.h", "stated", 1, ["y"])], name="y.json")
    [include] = graph(first, second)["includes"]
    assert include["contexts"] == ["x", "y"]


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
    original = graph()
    assert graph("one.json") == original
    assert graph("one.json", "one.json") == original


@pytest.mark.parametrize("inputs", [("guessed.json", "known.json"), ("known.json", "guessed.json")])
def test_the_input_that_knows_more_wins_in_either_order(box, inputs):
    save_graph(
        box,
        {"a.c": {"gap": {"cause": "inferred"}, "depth": 2}, "b.h": {"gap": {"cause": "mentioned"}}, "c.h": {}},
        [("a.c", "b.h", "inferred"), ("a.c", "c.h", "inferred"), ("b.h", "c.h", "inferred")],
        name="guessed.json",
    )
    save_graph(
        box,
        {"a.c": {"gap": {"cause": "truncated"}}, "b.h": {}, "c.h": {}},
        [("a.c", "c.h", "stated", 7), ("a.c", "c.h", "stated", 2)],
        name="known.json",
        spellings=True,
    )
    merged = graph(*inputs)
    assert merged["files"][0]["gap"]["cause"] == "inferred"
    assert column(merged["files"], "complete") == [False, True, True]
    assert column(merged["files"], "depth") == [2, None, None]
    assert ends_of(merged["includes"]) == [("a.c", "c.h"), ("a.c", "c.h"), ("a.c", "b.h")]
    assert column(merged["includes"], "line") == [2, 7, None]


BEHIND = {"cl/a.c": '#include "u.h"\n', "cl/u.h": '#include "gen.h"\n', "neon/n.h": ""}
DEPFILE = {"a.d": "a.o: cl/a.c cl/u.h /build/gen.h neon/n.h\n"}


def test_what_only_a_compiler_saw_is_a_warning_and_not_an_edge(box):
    box.write(BEHIND | DEPFILE, NO_NEON)
    run("graph", ".", "a.d", "--output", "saved.json")
    for inputs in ([".", "a.d"], ["saved.json"]):
        [finding] = check(*inputs).findings
        assert (finding["type"], finding["path"]) == ("coverage", "cl/a.c")
        assert "has cl/a.c pull in neon/n.h" in finding["message"]
    assert len(check("a.d").errors) == 1
    box.write(config='settled = ["cl/a.c"]\n' + NO_NEON)
    assert check(".", "a.d").findings == []


@pytest.mark.parametrize("include", ['"neon/n.h"', '"n.h"', "PICK(n)"])
def test_what_the_sources_may_lead_to_by_an_approved_way_is_no_news(box, include):
    wrapped = rule("forbidden", from_="cl/a.c", to="neon/", through="cl/u.h")
    box.write(BEHIND | DEPFILE | {"cl/u.h": f"#include {include}\n", "other/n.h": ""}, wrapped)
    assert check(".", "a.d").findings == []


def logged(*headers):
    return {"log.txt": "gcc -H -c cl/a.c\n" + "".join(f"{line}\n" for line in headers)}


def test_a_log_does_not_count_a_header_of_the_sources_again(box):
    box.write({"cl/a.c": "#include <glib.h>\n"} | logged(". /opt/glib/glib.h"), rule("max-includes", limit=1))
    assert check(".", "log.txt").findings == []


def test_an_old_log_keeps_no_mended_error_alive(box):
    box.write({"cl/a.c": "", "neon/n.h": ""} | logged(". neon/n.h"), NO_NEON)
    assert [each["type"] for each in check(".", "log.txt").findings] == ["coverage"]


def test_a_log_says_what_an_ambiguous_include_means(box):
    box.write({"cl/a.c": '#include "n.h"\n', "neon/n.h": "", "other/n.h": ""} | logged(". neon/n.h"), NO_NEON)
    assert [each["target"] for each in check(".", "log.txt").errors] == ["neon/n.h"]


def test_an_excluded_header_explains_only_other_excluded_ones(box):
    files = {"cl/a.c": '#include "../third/t.h"\n', "third/t.h": '#include "u.h"\n', "third/u.h": "", "neon/n.h": ""}
    config = 'exclude = "third/"\n' + rule("forbidden", from_="cl/", to=["neon/", "third/u.h"])
    box.write(files | {"a.d": "a.o: cl/a.c third/t.h third/u.h\n"}, config)
    assert check(".", "a.d").findings == []
    box.write({"a.d": "a.o: cl/a.c third/t.h third/u.h neon/n.h\n"})
    assert "has cl/a.c pull in neon/n.h" in check(".", "a.d").messages("coverage")[0]


def test_a_log_does_not_add_a_namesake_to_an_include_that_is_resolved(box):
    box.write({"cl/a.c": '#include "n.h"\n', "cl/n.h": "", "neon/n.h": ""} | logged(". neon/n.h"), NO_NEON)
    assert [each["type"] for each in check(".", "log.txt").findings] == ["coverage"]
