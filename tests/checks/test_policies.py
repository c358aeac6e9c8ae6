"""Policies that real projects have, and the doubts that rules raise."""

import random
from graphlib import TopologicalSorter

import pytest
from saved_graphs import save_graph
from support import EXAMPLE, check, rule, run

POLICIES = {
    "never include a .cpp": (
        rule("forbidden", from_="**", to="*.cpp", direct=True),
        {"a.cpp": '#include "b.h"\n#include "b.cpp"\n', "b.cpp": "", "b.h": ""},
        [("a.cpp", 2)],
    ),
    "listed Boost headers only": (
        rule("allowed", from_="src/", to=["@std", "<boost/{optional,variant}.hpp>"]),
        {
            "src/a.cpp": (
                "#include <vector>\n#include <unistd.h>\n#include <boost/variant.hpp>\n"
                '#include <boost/asio.hpp>\n#include "b.h"\n'
            ),
            "src/b.h": "",
        },
        [("src/a.cpp", 4)],
    ),
    "protobuf through one wrapper": (
        rule("forbidden", from_="**", to="<google/protobuf/**>", through="proto.h"),
        {
            "proto.h": "#include <google/protobuf/any.h>\n",
            "a.cpp": '#include "proto.h"\n',
            "b.cpp": '#include "google/protobuf/any.h"\n',
        },
        [("b.cpp", 1)],
    ),
    "a spelling, resolved or not": (
        rule("forbidden", from_="src/", to="<boost/**>"),
        {
            "src/a.cpp": '#include <boost/a.h>\n#include "../ext/boost/b.h"\n',
            "ext/boost/a.h": "#include <boost/c.h>\n",
            "ext/boost/b.h": "#include <boost/a.h>\n",
        },
        [("ext/boost/b.h", 1), ("src/a.cpp", 1)],
    ),
    "windows.h inside platform/": (
        rule("private", files="<windows.h>", visible_to="platform/"),
        {"platform/w.h": "#include <windows.h>\n", "a.cpp": "#include <windows.h>\n#include <x/windows.h>\n"},
        [("a.cpp", 1)],
    ),
    "layers that span include/ and lib/": (
        rule("layers", layers=["{include,lib}/IR/", "{include,lib}/Support/"]),
        {
            "include/IR/i.h": '#include "Support/s.h"\n',
            "include/Support/s.h": "",
            "lib/Support/s.cpp": '#include "Support/s.h"\n#include "IR/i.h"\n',
        },
        [("lib/Support/s.cpp", 2)],
    ),
    "the same layers in every component": (
        rule("layers", layers=["{part}/ui/", "{part}/core/"]),
        {"a/ui/u.h": "", "b/ui/u.h": "", "b/core/c.h": "", "a/core/c.h": '#include "b/ui/u.h"\n#include "a/ui/u.h"\n'},
        [("a/core/c.h", 2)],
    ),
    "members that join by value": (
        rule("independent", members=["include/{m}/", "lib/{m}/"]),
        {"include/a/a.h": "", "include/b/b.h": "", "lib/a/a.c": '#include "a/a.h"\n#include "b/b.h"\n'},
        [("lib/a/a.c", 2)],
    ),
    "own header first": (
        rule("required", from_="**/{name}.cpp", to="**/{name}.h", first=True),
        {
            "a.cpp": '#include "a.h"\n',
            "b.cpp": '#include "a.h"\n#include "b.h"\n',
            "c.cpp": "",
            "main.cpp": "",
            "a.h": "",
            "b.h": "",
            "c.h": "",
        },
        [("b.cpp", 1), ("c.cpp", None)],
    ),
    "public headers reach only public ones": (
        'extends = ["public-headers"]',
        {"include/l/a.h": '#include "internal/b.h"\n', "include/l/internal/b.h": '#include "p.h"\n', "src/p.h": ""},
        [("include/l/internal/b.h", 1)],
    ),
    "units": (
        rule("acyclic", level="unit"),
        {
            "a.cpp": '#include "a.h"\n#include "b.h"\n',
            "lib/b.cpp": '#include "b.h"\n#include "a.h"\n',
            "a.h": "",
            "include/b.h": "",
        },
        [("lib/b.cpp", 2)],
    ),
    "a source beside its own header is that unit": (
        rule("acyclic", level="unit"),
        {"a.cpp": '#include "x/a.h"\n', "a.h": "", "x/a.h": '#include "../a.h"\n'},
        [("x/a.h", 1)],
    ),
    "an inline file that its header does not include": (
        rule("acyclic", inline_pairs=True),
        {"a.h": '#include "b.h"\n', "b.h": '#include "a.inl"\n', "a.inl": '#include "a.h"\n'},
        [("a.inl", 1)],
    ),
    "a chain does not run through a wrapper or a banned file": (
        rule("forbidden", from_="a.c", to="n/", through="w.h"),
        {"a.c": '#include "w.h"\n', "w.h": '#include "m.h"\n', "m.h": '#include "n/n.h"\n', "n/n.h": ""},
        [],
    ),
    "inline pairs": (
        'extends = ["recommended"]',
        {
            "a.h": '#include "a-inl.h"\n#include "impl/a.ipp"\n#include "impl/a.h"\n',
            "b.h": '#include "a.inl"\n',
            "a.inl": '#include "b.h"\n',
        }
        | {
            "a-inl.h": '#include "a.h"\n',
            "impl/a.ipp": '#include "../a.h"\n',
            "impl/a.h": '#include "../a.h"\n',
            "x/third_party/t.h": '#include "t.h"\n',
        },
        [("b.h", 1)],
    ),
    "strict": (
        'extends = ["strict"]',
        {
            "s/a.c": (
                '#include "stdio.h"\n#include "../b.h"\n#include "gone.h"\n#include "C.h"\n#ifdef X\n'
                '#include "stdio.h"\n#endif\n'
            ),
            "b.h": "",
            "s/c.h": "",
        },
        [("s/a.c", 3), ("s/a.c", 4), ("s/a.c", 2), ("s/a.c", 1), ("s/a.c", 6)],
    ),
}


@pytest.mark.parametrize("name", POLICIES)
def test_policy(box, name):
    config, files, places = POLICIES[name]
    box.write(files, config)
    assert check().places == places


def test_unresolved_says_which_way(box):
    box.write(
        {"a.c": '#include "gone.h"\n#include "two.h"\n#include "Case.h"\n', "x/two.h": "", "y/two.h": "", "case.h": ""},
        rule("unresolved"),
    )
    assert check().messages("unresolved") == [
        '"gone.h" is not found',
        '"two.h" is ambiguous: it may mean x/two.h, y/two.h',
        '"Case.h" is found only if letter case is ignored: case.h',
    ]


AMBIGUOUS = {
    "cl/a.c": '#include "../mid/m.h"\n',
    "mid/m.h": '#include "cfg.h"\n',
    "neon/cfg.h": '#include "../mid/m.h"\n',
    "other/cfg.h": "",
    "safe/s.h": "",
}


@pytest.mark.parametrize(
    ("risky", "safe"),
    [
        (rule("forbidden", from_="cl/", to="neon/"), rule("forbidden", from_="cl/", to="neon/", direct=True)),
        (rule("forbidden", from_="cl/", to="other/"), rule("forbidden", from_="cl/", to="safe/")),
        (rule("independent", members=["cl/", "neon/"]), rule("independent", members=["cl/", "safe/"])),
        (rule("layers", layers=["other/", "cl/"]), rule("layers", layers=["cl/", "other/"])),
        (rule("allowed", from_="mid/", to="other/"), rule("allowed", from_="mid/", to="cfg.h")),
        (rule("private", files="other/"), rule("private", files="other/", visible_to="mid/")),
        (rule("required", from_="cl/", to="other/"), rule("required", from_="cl/", to="mid/")),
        (rule("acyclic"), rule("acyclic", files=["**", "!neon/"])),
        (rule("acyclic", level="folder"), rule("acyclic", level="folder", files=["**", "!neon/"])),
        (rule("orphans", files="other/"), rule("orphans", files="mid/")),
    ],
)
def test_an_ambiguous_include_is_a_doubt_only_where_it_matters(box, risky, safe):
    box.write(AMBIGUOUS, risky)
    [finding] = check().findings
    assert (finding["type"], finding["severity"], finding["path"], finding["line"]) == (
        "coverage",
        "warning",
        "mid/m.h",
        1,
    )
    box.write(config=safe)
    assert check().findings == []


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        (rule("orphans"), "needs the whole project"),
        (rule("unresolved"), "how includes are spelled"),
        (rule("spelling", form="angle"), "how includes are spelled"),
        (rule("forbidden", from_="**", to="<vector>"), "how includes are spelled"),
        (rule("independent", members=["*.cpp", "<vector>"]), "how includes are spelled"),
        (rule("required", from_="*.cpp", to="*.hpp", first=True), "how includes are spelled"),
        (rule("max-lines", limit=5), "does not give the length"),
        (rule("independent", members=["src/gpu/", "src/cpu/"], allow_empty=True), "names without folders"),
        (rule("allowed", from_="*.cpp", to="src/common/"), "names without folders"),
        (rule("private", files="src/cpu/"), "names without folders"),
        (rule("required", from_="*.cpp", to="src/cpu/"), "names without folders"),
        (rule("acyclic", level="folder"), "names without folders"),
        (rule("acyclic", members=["src/gpu/", "src/cpu/"]), "names without folders"),
        (rule("forbidden", from_="*.cpp", to="cpu"), "names without folders"),
        ("[variants.v]\n" + rule("acyclic", variants="v"), "needs the variant 'v'"),
    ],
)
def test_a_rule_that_a_map_cannot_decide_is_exit_2(box, config, cause):
    box.write(config=config)
    result = run("check", EXAMPLE / "maps" / "gpu__scale_8cpp__incl.map", expect=2)
    assert result.code == 2 and cause in result.err


@pytest.mark.parametrize(
    "config",
    [
        rule("forbidden", from_="*.cpp", to="x.h", direct=True),
        rule("max-includes", limit=99, direct=True),
        rule("max-dependents", limit=99),
        rule("allowed", from_="*.cpp", to="*.hpp"),
        rule("private", files="x.h"),
        rule("layers", layers=["x.h", "*.cpp"], direct=True),
    ],
)
def test_a_rule_that_a_map_decides_only_in_part_warns(box, config):
    box.write(config=config)
    result = check(EXAMPLE / "maps" / "gpu__scale_8cpp__incl.map")
    assert (result.code, [finding["type"] for finding in result.findings]) == (0, ["coverage"])


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        (rule("independent", members=["a/", "*.h"]), "a/x.h is in both 'a/' and '*.h'"),
        (rule("layers", layers=["a/", "*.h"]), "a/x.h is in both"),
        (rule("acyclic", members=["a/", "*.h"]), "a/x.h is in both"),
        (rule("layers", layers=["a/"], closed="b/"), "not a layer"),
        (rule("spelling"), "checks nothing"),
    ],
)
def test_a_rule_that_makes_no_sense_is_exit_2(box, config, cause):
    result = box.write({"a/x.h": "", "b/y.h": ""}, config) and run("check", expect=2)
    assert result.code == 2 and cause in result.err


def save_numbered(box, count, pairs, evidence=None):
    includes = [(f"f{a}.h", f"f{b}.h", (evidence or {}).get((a, b), "stated")) for a, b in pairs]
    save_graph(box, [f"f{number}.h" for number in range(count)], includes, whole=True)


def test_a_chain_of_50000_files(box):
    save_numbered(box, 50_000, [(n, n + 1) for n in range(49_999)])
    rules = (
        rule("max-depth", "d", limit=49_998)
        + rule("max-includes", "i", limit=49_998)
        + rule("max-dependents", "m", limit=49_998)
    )
    box.write(config=rules + rule("forbidden", from_="f0.h", to="f49999.h") + rule("acyclic", "c"))
    assert [(each["value"], len(each["chain"])) for each in check("g.json").findings] == [
        (49_999, 100),
        (49_999, 0),
        (49_999, 0),
        (None, 49_999),
    ]


def test_a_tangle_of_5000_files(box):
    generator = random.Random(0)
    pairs = {(n, other) for n in range(5000) for other in ((n + 1) % 5000, *generator.sample(range(5000), 2))}
    save_numbered(box, 5000, sorted(pairs))
    [finding] = check("g.json").findings
    left = {(f"f{a}.h", f"f{b}.h") for a, b in pairs} - {(step["from"], step["to"]) for step in finding["cut"]}
    sorter = TopologicalSorter()
    for source, target in left:
        sorter.add(source, target)
    assert len(finding["members"]) == len(list(sorter.static_order())) == 5000
    assert len(finding["cut"]) < len(pairs) / 4


@pytest.mark.parametrize("stated", range(3))
def test_a_reached_edge_is_never_in_a_cut(box, stated):
    ring = [(0, 1), (1, 2), (2, 0)]
    save_numbered(box, 3, ring, {pair: "reached" for pair in ring if pair != ring[stated]})
    assert [step["from"] for step in check("g.json").findings[0]["cut"]] == [f"f{stated}.h"]


def test_a_source_that_is_banned_too_passes_no_chain_on(box):
    box.write(
        {"a.c": '#include "b.c"\n', "b.c": '#include "c.c"\n', "c.c": ""}, rule("forbidden", from_="**", to="*.c")
    )
    assert [(each["sources"], each["message"]) for each in check().findings] == [
        ([name], "no file may include *.c") for name in ("a.c", "b.c")
    ]


def test_a_chain_that_leaves_a_member_and_comes_back(box):
    files = {"a/1.h": '#include "../s.h"\n', "s.h": '#include "a/2.h"\n', "a/2.h": '#include "../b/b.h"\n', "b/b.h": ""}
    box.write(files, rule("independent", members=["a/", "b/"]))
    assert [each["sources"] for each in check().findings] == [["a/1.h", "a/2.h"]]


def test_layers_say_what_is_wrong(box):
    files = {
        "top/t.h": '#include "../low/l.h"\n',
        "a/a.h": '#include "../b/b.h"\n#include "../top/t.h"\n',
        "b/b.h": "",
        "low/l.h": "",
    }
    box.write(files, rule("layers", layers=["top/", {"independent": ["a/", "b/"]}, "low/"], closed="a/"))
    assert check().messages("layers") == [
        "a/ must not include b/, which is a sibling layer",
        "a/ must not include top/, which is a higher layer",
        "top/ must not include low/ except through a/",
    ]


def test_a_file_may_be_allowed_under_one_spelling_only(box):
    box.write(
        {"a.c": '#include <lib/l.h>\n#include "ext/lib/l.h"\n', "ext/lib/l.h": ""},
        rule("allowed", from_="a.c", to="<lib/**>"),
    )
    assert check().places == [("a.c", 2)]


def test_a_tangles_message_counts_its_members(box):
    box.write({"a.h": '#include "b.h"\n', "b.h": '#include "a.h"\n', "me.h": '#include "me.h"\n'})
    assert check().messages("acyclic") == ["2 files include each other", "this file includes itself"]
