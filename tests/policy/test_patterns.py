import fnmatch
import random
import re

import pytest

from incguard.policy.patterns import Pattern, PatternError


@pytest.mark.parametrize(
    ("pattern", "matches", "misses"),
    [
        ("net/", ["net/a.h", "net/x/a.h"], ["x/net/a.h", "net", "netx/a.h"]),
        ("net", ["net/a.h", "x/net/a.h", "x/net"], ["netx/a.h"]),
        ("**/test/", ["test/a.h", "x/y/test/z/a.h"], ["x/test", "contest/a.h"]),
        ("*.{h,hpp}", ["a.h", "x/a.hpp"], ["a.hxx", "a.h.in"]),
        ("src/*.h", ["src/a.h"], ["src/x/a.h", "x/src/a.h"]),
        ("src/**/a?.h", ["src/ab.h", "src/x/y/ab.h"], ["src/a.h"]),
        ("Cl[A-Z]*", ["x/ClTile.h"], ["Clock.h", "clTile.h"]),
        ("[!a].h", ["b.h"], ["a.h"]),
        ("./a.h", ["a.h"], ["x/a.h"]),
        ("src\\cl\\", ["src/cl/a.h"], ["src/a.h"]),
        ("a[[]1].h", ["a[1].h"], ["a1.h"]),
        ("{x}/{x}.h", ["a/a.h"], ["a/b.h"]),
        ("src/{x}_*/{x}.h", ["src/net_v1/net.h", "src/http_client_v1/http_client.h"], ["src/net_v1/v1.h"]),
        ("**/{x}/**/{x}.h", ["a/b/c/b.h"], ["a/b/c/d.h"]),
        ("<boost/**>", ["boost/a/b.hpp"], ["x/boost/a.hpp", "boost"]),
        ("<memory>", ["memory"], ["memory/pool.h"]),
        ("cafe\u0301/", ["caf\u00e9/a.h"], ["cafe/a.h"]),
    ],
)
def test_matching(pattern, matches, misses):
    for path in matches:
        assert Pattern(pattern).match(path) is not None, path
    for path in misses:
        assert Pattern(pattern).match(path) is None, path


def test_captures_take_all_or_part_of_a_segment():
    assert Pattern("src/{lib}/**/{name}_test.{c,cc}").match("src/io/x/a_b_test.cc") == ("io", "a_b")


def test_a_name_pattern_agrees_with_fnmatch():
    generator = random.Random(0)
    for _ in range(5000):
        pattern = "".join(generator.choices(["a", "b", "*", "?", "[ab]", "[!a]"], k=generator.randint(1, 6)))
        name = "".join(generator.choices("abc", k=generator.randint(1, 7)))
        is_match = Pattern(pattern).match(name) is not None
        assert is_match == fnmatch.fnmatchcase(name, pattern), (pattern, name)


def test_repeated_captures_agree_with_a_regex_that_tries_everything():
    generator = random.Random(0)
    plain = {"*": "[^/]*", "/**/": "/(?:[^/]*/)*"}
    matches = 0
    for _ in range(3000):
        tokens = ["a", *generator.choices(["a", "_", "/a", "*_", "{x}", "{x}", "{y}", "/**/a"], k=6), "/a"]
        regex = ""
        for token in re.findall(r"/\*\*/|\{.\}|.", "".join(tokens)):
            if token.startswith("{"):
                regex += f"(?P={token[1]})" if f"<{token[1]}>" in regex else f"(?P<{token[1]}>[^/]+)"
            else:
                regex += plain.get(token, token)
        values = {name: "".join(generator.choices("a_", k=generator.randint(1, 3))) for name in "xyz"}
        path = "".join(tokens).replace("**", generator.choice(["a", "a/a_"])).replace("*", "{z}").format(**values)
        if generator.random() < 0.3:
            path = path.replace("_", "a", 1)
        expected = re.match(regex + r"(?:/|\Z)", path) is not None
        assert (Pattern("".join(tokens)).match(path) is not None) == expected, (tokens, path)
        matches += expected
    assert 2000 < matches < 3000


def test_patterns_that_make_regexes_backtrack_finish():
    assert Pattern("*a" * 60 + "b").match("a" * 250) is None
    assert Pattern("**/a/" * 60 + "b").match("a/" * 250 + "c") is None
    assert Pattern("*a" * 60 + "{x}/{x}").match("a" * 250 + "/b") is None


@pytest.mark.parametrize(
    "pattern", ["", "[a", "{a,b", "{a,{b,c}}", "{a b}", "<vector", "../x", "[z-a]", "{a,b}" * 9, "{a}{b}{c}{d}" * 2]
)
def test_bad_patterns(pattern):
    with pytest.raises(PatternError):
        Pattern(pattern)
