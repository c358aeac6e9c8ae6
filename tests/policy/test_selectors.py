import pytest

from incguard.policy.patterns import PatternError
from incguard.policy.selection import path_matcher
from incguard.policy.selectors import parse_selector

GROUPS = {"backends": ["cl/", "neon/", "!*_test.c"]}
PATHS = ["cl/a.c", "cl/a_test.c", "neon/n.h", "main.c"]
SELECTED = {
    "the last match decides": (["**", "!cl/", "a.c"], ["cl/a.c", "neon/n.h", "main.c"]),
    "a group": (["@backends"], ["cl/a.c", "neon/n.h"]),
    "a group's negation stays inside it": (["*.c", "@backends"], PATHS),
    "a negated group": (["**", "!@backends"], ["cl/a_test.c", "main.c"]),
    "a spelling is no path": (["<main.c>"], []),
}


def select(texts):
    return path_matcher(PATHS).select(parse_selector(texts, GROUPS))


def paths_of(selection):
    return [PATHS[file] for file in sorted(selection.files)]


@pytest.mark.parametrize(("texts", "expected"), SELECTED.values(), ids=SELECTED)
def test_the_same_files_are_selected_with_a_graph_and_without(texts, expected):
    selector = parse_selector(texts, GROUPS)
    assert [path for path in PATHS if selector.accepts(path)] == expected
    assert paths_of(select(texts)) == expected


def test_std_holds_spellings():
    standard = parse_selector(["@std"], {})
    assert standard.accepts("vector", spelling=True)
    assert not standard.accepts("vector")
    assert not standard.accepts("zlib.h", spelling=True)


def test_a_pattern_with_no_capture_is_a_part_of_its_own():
    parts = select(["{name}/", "main.c"]).split()
    assert {part.label: paths_of(part) for part in parts} == {
        "main.c": ["main.c"],
        "cl/": ["cl/a.c", "cl/a_test.c"],
        "neon/": ["neon/n.h"],
    }


@pytest.mark.parametrize(
    ("texts", "label"),
    [
        (["**"], "any file"),
        (["**", "!cl/"], "files outside cl/"),
        (["@backends", "!main.c"], "backends"),
        (["a", "b", "c", "d"], "a, b, c, ..."),
    ],
)
def test_labels(texts, label):
    assert parse_selector(texts, GROUPS).label == label


def test_groups_that_double_at_each_level_are_refused():
    groups = {f"g{level}": [f"@g{level + 1}"] * 2 for level in range(40)}
    groups["g40"] = ["a"]
    with pytest.raises(PatternError, match="more than 10,000 patterns"):
        parse_selector(["@g0"], groups)
