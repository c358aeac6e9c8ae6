"""acyclic: files, units, folders or members must not include each other."""

import random
from graphlib import TopologicalSorter

import pytest
from link_support import database
from rule_cases import case, includes, save_chain, save_numbered
from support import check, rule, run

FILES = rule("acyclic")
UNITS = rule("acyclic", level="unit")
BUT_INLINE_PAIRS = rule("acyclic", inline_pairs=True)
FOLDER_CYCLE = {"a/1.h": includes("b/b.h"), "a/2.h": "", "b/b.h": includes("a/2.h")}

MUST_FIRE = [
    case("two files that include each other", FILES, {"a.h": includes("b.h"), "b.h": includes("a.h")}, [("b.h", 1)]),
    case("a file that includes itself", FILES, {"a.h": includes("a.h")}, [("a.h", 1)]),
    case("two folders", rule("acyclic", level="folder"), FOLDER_CYCLE, [("b/b.h", 1)]),
    case("two members", rule("acyclic", members=["a/", "b/"]), FOLDER_CYCLE, [("b/b.h", 1)]),
    case(
        "two units, one with its header in another folder",
        UNITS,
        {"a.cpp": includes("a.h", "b.h"), "lib/b.cpp": includes("b.h", "a.h"), "a.h": "", "include/b.h": ""},
        [("lib/b.cpp", 2)],
    ),
    case(
        "a source that belongs with the header beside it",
        UNITS,
        {"a.cpp": includes("x/a.h"), "a.h": "", "x/a.h": includes("../a.h")},
        [("x/a.h", 1)],
    ),
    case(
        "an inline file that its own header does not include",
        BUT_INLINE_PAIRS,
        {"a.h": includes("b.h"), "b.h": includes("a.inl"), "a.inl": includes("a.h")},
        [("a.inl", 1)],
    ),
    case(
        "the inline file of another header",
        BUT_INLINE_PAIRS,
        {"b.h": includes("a.inl"), "a.inl": includes("b.h")},
        [("b.h", 1)],
    ),
]
BY_UNIT = 'include-dirs = ["include"]\n' + rule("acyclic", level="unit")
A_BELOW_B = {"include/a.h": "", "include/b.h": includes("a.h")}
MUST_NOT_FIRE = [
    case("a test with a header's name", BY_UNIT, A_BELOW_B | {"tests/a.cpp": includes("a.h", "b.h")}),
    case(
        "a namesake of a header that has its source beside it",
        BY_UNIT,
        A_BELOW_B | {"tools/a.cpp": includes("a.h", "b.h"), "include/a.cpp": includes("a.h")},
    ),
    case(
        "a namesake of a header that has its source in src/",
        BY_UNIT,
        A_BELOW_B | {"tools/a.cpp": includes("a.h", "b.h"), "src/a.cpp": includes("a.h")},
    ),
    case(
        "a diamond", FILES, {"a.h": includes("b.h", "c.h"), "b.h": includes("d.h"), "c.h": includes("d.h"), "d.h": ""}
    ),
    case("a cycle of folders that is none of files", FILES, FOLDER_CYCLE),
    case(
        "a cycle within one folder, at the level of folders",
        rule("acyclic", level="folder"),
        {"x/a.h": includes("b.h"), "x/b.h": includes("a.h")},
    ),
    case(
        "a cycle through a file that is not checked",
        rule("acyclic", files="a.h"),
        {"a.h": includes("b.h"), "b.h": includes("a.h")},
    ),
    case("a source that includes its own header", UNITS, {"a.cpp": includes("a.h"), "a.h": ""}),
    case(
        "a header and its inline files",
        BUT_INLINE_PAIRS,
        {
            "a.h": includes("a-inl.h", "impl/a.ipp", "impl/a.h"),
            "a-inl.h": includes("a.h"),
            "impl/a.ipp": includes("../a.h"),
            "impl/a.h": includes("../a.h"),
        },
    ),
]


@pytest.mark.parametrize(("config", "files", "places"), MUST_FIRE)
def test_must_fire(box, config, files, places):
    box.write(files, config)
    assert check().places == places


@pytest.mark.parametrize(("config", "files"), MUST_NOT_FIRE)
def test_must_not_fire(box, config, files):
    box.write(files, config)
    assert check().findings == []


def test_the_message_counts_the_members(box):
    files = {"a.h": includes("b.h"), "b.h": includes("a.h"), "me.h": includes("me.h")}
    box.write(files, FILES)
    assert check().messages("acyclic") == ["2 files include each other", "this file includes itself"]


def test_a_file_in_two_members_is_exit_2(box):
    box.write({"a/x.h": "", "b/y.h": ""}, rule("acyclic", members=["a/", "*.h"]))
    assert "a/x.h is in both" in run("check", expect=2).err


@pytest.mark.parametrize("stated", range(3))
def test_a_reached_edge_is_never_in_a_cut(box, stated):
    ring = [(0, 1), (1, 2), (2, 0)]
    saved = save_numbered(box, 3, ring, reached=set(ring) - {ring[stated]})
    [finding] = check(saved).findings
    assert [step["from"] for step in finding["cut"]] == [f"f{stated}.h"]


def test_a_chain_of_50000_files(box):
    box.write(config=FILES)
    assert check(save_chain(box, 50_000)).findings == []


def test_a_small_cut_undoes_a_tangle_of_5000_files(box):
    count = 5000
    generator = random.Random(0)
    pairs = set()
    for file in range(count):
        pairs.add((file, (file + 1) % count))
        pairs.update((file, other) for other in generator.sample(range(count), 2))
    [finding] = check(save_numbered(box, count, sorted(pairs))).findings
    assert len(finding["members"]) == count
    assert len(finding["cut"]) < len(pairs) / 4

    cut = {(step["from"], step["to"]) for step in finding["cut"]}
    sorter = TopologicalSorter()
    for source, target in {(f"f{source}.h", f"f{target}.h") for source, target in pairs} - cut:
        sorter.add(source, target)
    assert len(list(sorter.static_order())) == count


@pytest.mark.parametrize("options", [{"level": "folder"}, {"level": "unit"}, {"members": ["a/", "b/"]}])
def test_a_cycle_above_files_may_span_two_build_contexts(box, options):
    files = {"a/x.c": '#include "u.h"\n#include "b/y.h"\n', "b/y.c": '#include "u.h"\n#include "a/x.h"\n'}
    files |= {"u.h": '#ifndef A\n#include "v.h"\n#endif\n', "v.h": "", "a/x.h": "", "b/y.h": ""}
    box.write(files, rule("acyclic", **options))
    assert len(check(database(box, {"a/x.c": "-I. -DA", "b/y.c": "-I. -UA"})).errors) == 1
