import json

from support import EXAMPLE, LEAK, NO_NEON, check, graph, run


def saved(box, name, files, includes=(), **top):
    records = [{"path": path, "kind": "name-only" if path[0].isupper() else "project"} for path in files]
    pairs = [dict(zip(("from", "to", "evidence", "line", "contexts"), include)) for include in includes]
    box.write({name: json.dumps({"version": 1, "files": records, "includes": pairs, **top})})
    return name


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
