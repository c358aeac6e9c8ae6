"""Each rule type raises a doubt for a gap that could change its verdict, and for no other."""

import pytest
from saved_graphs import save_graph
from support import EXAMPLE, check, rule, run

ONE_MAP = EXAMPLE / "maps" / "gpu__scale_8cpp__incl.map"


def verdict(box, config, files, includes=(), **top):
    """The exit code for a saved graph, and the type and path of each finding."""
    box.write(config=config + "allow-empty = true\n")
    result = check(save_graph(box, files, includes, **top), expect=(0, 1, 2))
    return result.code, [(finding["type"], finding["path"]) for finding in result.findings]


OWN = ["a/a.c"]
BELOW = [*OWN, "m/m.h"]
ANY = [*BELOW, "z/z.c"]


@pytest.mark.parametrize(
    ("config", "relevant"),
    [
        (rule("forbidden", from_="a/", to="n/"), BELOW),
        (rule("forbidden", from_="a/", to="n/", direct=True), OWN),
        (rule("independent", members=["a/", "n/"]), BELOW),
        (rule("layers", layers=["z/", "a/"], direct=True), OWN),
        (rule("allowed", from_="a/", to="m/"), OWN),
        (rule("private", files="n/"), ANY),
        (rule("required", from_="a/", to="m/"), BELOW),
        (rule("acyclic", files="a/"), OWN),
        (rule("max-depth", files="a/", limit=9), BELOW),
        (rule("max-includes", files="a/", limit=9), BELOW),
        (rule("max-lines", files="a/", limit=9), BELOW),
        (rule("max-dependents", files="m/", limit=9), ANY),
        (rule("unresolved", files="a/"), OWN),
        (rule("spelling", files="a/", form="quote"), OWN),
        (rule("orphans"), ANY),
    ],
)
def test_a_malformed_file_matters_to_the_rules_that_look_at_it(box, config, relevant):
    for broken in ANY:
        files = {path: {"lines": 1} for path in ANY}
        files[broken]["gap"] = {"cause": "malformed"}
        expected = []
        if broken in relevant:
            expected = [("coverage", broken)]
        assert verdict(box, config, files, [("a/a.c", "m/m.h")], whole=True, spellings=True) == (0, expected)


MENTIONED = {"gap": {"cause": "mentioned"}}
REACH_ONLY = {"gap": {"cause": "reach-only"}}
A_TO_N = rule("forbidden", from_="a/", to="n/")


def test_a_source_of_unknown_reach_is_a_doubt_unless_a_known_source_covers_it(box):
    files = {"a/a.c": REACH_ONLY, "a/a.h": MENTIONED, "z/z.c": REACH_ONLY, "z/z.h": MENTIONED}
    assert verdict(box, A_TO_N, files, [("a/a.c", "a/a.h", "reached")]) == (0, [])
    assert verdict(box, A_TO_N, files, [("z/z.c", "a/a.h", "reached")]) == (0, [("coverage", "a/a.h")])
    assert verdict(box, rule("forbidden", from_="*.h", to="n/"), files) == (2, [])


def test_reach_alone_is_fatal_only_if_no_direct_include_is_known(box):
    files = {"a.c": REACH_ONLY, "b.h": MENTIONED}
    assert verdict(box, rule("acyclic"), files, [("a.c", "b.h", "reached")]) == (2, [])
    assert verdict(box, rule("acyclic"), files | {"c.c": {}}) == (0, [("coverage", "a.c")])
    assert verdict(box, rule("acyclic"), files, [("b.h", "a.c")]) == (0, [("coverage", "a.c")])


def test_a_maps_depth_decides_max_depth_without_edges(box):
    files = {"a.c": REACH_ONLY | {"depth": 3}, "b.h": MENTIONED}
    reach = [("a.c", "b.h", "reached")]
    assert verdict(box, rule("max-depth", limit=3), files, reach) == (0, [])
    assert verdict(box, rule("max-depth", limit=1), files, reach) == (1, [("max-depth", "a.c")])
    assert check("g.json").findings[0]["chain"] == []
    assert verdict(box, rule("max-depth", limit=3), files | {"c.c": REACH_ONLY}, reach) == (2, [])


@pytest.mark.parametrize(
    ("config", "includes", "expected"),
    [
        (A_TO_N, [("a/a.c", "X.h")], (2, [])),
        (A_TO_N, [("z/z.c", "X.h"), ("a/a.c", "z/z.h")], (0, [])),
        (A_TO_N, [("X.h", "z/z.h"), ("z/z.h", "n/n.h")], (0, [("coverage", "X.h")])),
        (A_TO_N, [("a/a.c", "X.h"), ("X.h", "n/n.h")], (1, [("forbidden", "X.h")])),
        (A_TO_N + 'through = "X.h"\n', [("a/a.c", "X.h"), ("X.h", "n/n.h")], (0, [])),
        (A_TO_N + "direct = true\n", [("X.h", "n/n.h")], (0, [("coverage", "X.h")])),
        (rule("forbidden", from_=["a/", "X*"], to="n/"), [("a/a.c", "X.h")], (0, [])),
        (rule("forbidden", from_="a/", to=["n/", "n*"]), [("a/a.c", "X.h")], (0, [])),
        (rule("forbidden", from_="a/", to=["n/", "Y*"]), [("a/a.c", "X.h")], (2, [])),
        (rule("forbidden", from_="a/", to=["n/", "n.h"]), [("a/a.c", "X.h")], (2, [])),
        (rule("forbidden", from_="a/", to=["n/", "*.inl"]), [("a/a.c", "X.h")], (2, [])),
        (rule("forbidden", from_="a/", to="n/n.h"), [("a/a.c", "X.h")], (0, [])),
        (rule("forbidden", from_="a/", to="n/*.h"), [("a/a.c", "X.h")], (2, [])),
        (rule("forbidden", from_="a/", to=["*.h", "!z/"]), [("a/a.c", "X.h")], (2, [])),
        (rule("forbidden", from_="a/", to=["X*", "!z/"]), [("a/a.c", "X.h")], (1, [("forbidden", "a/a.c")])),
        (rule("independent", members=["a/", "n/"]), [("z/z.c", "X.h"), ("a/a.c", "z/z.h")], (0, [])),
        (rule("independent", members=["a/", "n/"], through="X.h"), [("a/a.c", "X.h")], (0, [])),
        (rule("independent", members=["a/{m}.c"]), [("a/a.c", "X.h")], (0, [])),
        (rule("independent", members=["a/{m}.{c,h}"]), [("a/a.c", "X.h")], (2, [])),
        (rule("independent", members=["b/{m}/"]), [], (0, [])),
        (rule("independent", members=["b/{m}/"]), [("X.h", "n/n.h")], (2, [])),
        (rule("private", files="n/"), [("a/a.c", "z/z.h")], (0, [])),
        (rule("private", files="n/", visible_to="a/"), [("X.h", "n/n.h")], (0, [("coverage", "X.h")])),
        (rule("private", files="n/", visible_to="a/"), [("z/z.c", "n/n.h")], (1, [("private", "z/z.c")])),
        (rule("layers", layers=["a/", "n/", "z/"], exhaustive="**"), [], (0, [("coverage", "X.h")])),
        (rule("acyclic", level="folder", files="*.c"), [], (0, [])),
    ],
)
def test_a_name_only_file_matters_where_its_folder_would(box, config, includes, expected):
    assert verdict(box, config, ["a/a.c", "n/n.h", "z/z.c", "z/z.h", "X.h"], includes) == expected


def test_on_whole_input_too_a_name_only_file_leaves_a_ban_undecided(box):
    assert verdict(box, A_TO_N, ["a/a.c", "X.h"], [("a/a.c", "X.h")], whole=True) == (2, [])


@pytest.mark.parametrize("config", [rule("allowed", from_="a.c", to="@std"), rule("private", files="<x.h>")])
def test_externals_cannot_be_judged_without_spellings(box, config):
    assert verdict(box, config, ["a.c", "b.c"], [("b.c", "a.c")]) == (2, [])


def test_an_excluded_file_has_no_length_and_raises_no_doubt(box):
    files = {"a.c": {"lines": 1}, "b.h": {"gap": {"cause": "excluded"}}, "c.h": {}}
    assert verdict(box, rule("max-lines", files="a.c", limit=9), files, [("a.c", "b.h")]) == (0, [])
    assert verdict(box, rule("max-lines", files="a.c", limit=9), files, [("a.c", "c.h")]) == (0, [("coverage", "c.h")])


def test_a_name_only_file_closes_no_folder_cycle(box):
    includes = [("a/a.h", "X.h"), ("X.h", "a/a.h")]
    assert verdict(box, rule("acyclic", level="folder"), ["a/a.h", "X.h"], includes) == (2, [])


def test_a_name_only_file_that_a_name_pattern_places_raises_no_doubt(box):
    files = ["a/a.c", "X.h", "Y.h"]
    includes = [("a/a.c", "X.h"), ("Y.h", "a/a.c")]
    assert verdict(box, rule("private", files="**/X.h", visible_to="a/"), files, includes) == (0, [])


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
    assert finding["type"] == "coverage"
    assert finding["severity"] == "warning"
    assert (finding["path"], finding["line"]) == ("mid/m.h", 1)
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
    result = run("check", ONE_MAP, expect=2)
    assert cause in result.err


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
    result = check(ONE_MAP, expect=0)
    assert [finding["type"] for finding in result.findings] == ["coverage"]


@pytest.mark.parametrize("level", ["file", "folder"])
def test_all_the_names_that_may_close_a_cycle_are_given_at_once(box, level):
    second = {"mid/n.h": '#include "opt.h"\n', "neon/opt.h": '#include "../mid/n.h"\n', "other/opt.h": ""}
    box.write(AMBIGUOUS | second, rule("acyclic", level=level))
    [message] = check().messages("coverage")
    assert message.startswith('"cfg.h" is unresolved')
    assert message.endswith("Also unresolved: <opt.h>.")


def test_a_header_that_wraps_a_library_is_not_taken_to_include_itself(box):
    box.write({"include/Acme/Bench/Bench.h": "#include <bench/bench.h>\n"}, rule("acyclic"))
    assert check().findings == []


def test_a_cause_is_given_once_with_the_rules_that_it_bears_on(box):
    rules = rule("acyclic", "one") + rule("max-depth", "two", limit=9) + rule("acyclic", "elsewhere", files="b/")
    box.write({"a/a.c": "#include PICK(x)\n", "a/b.c": "#include PICK(y)\n", "b/b.h": ""}, rules)
    [finding] = check().findings
    assert (finding["rule"], finding["rules"]) == ("one", ["one", "two"])
    assert "a/a.c (PICK(x)), a/b.c (PICK(y))" in finding["message"]
    assert finding["message"].endswith("It bears on the rules 'one', 'two'.")


def test_a_finding_that_an_unknown_may_make_false_is_named_and_stays_in_the_baseline(box):
    box.write({"a.c": "", "lost.h": ""}, rule("orphans"))
    run("baseline")
    box.write({"a.c": "#include PICK(x)\n"})
    assert check().messages("unused") == []
    [finding] = check("--no-baseline").findings
    assert finding["message"].endswith("Until then, 'r' does not report lost.h.")
    box.write(config='settled = ["a.c"]\n' + rule("orphans"))
    assert check("--no-baseline").places == [("lost.h", None)]


def test_what_could_only_raise_a_value_is_a_doubt_once_that_is_tolerated(box):
    files = {"a.c": '#include "b.h"\n#include "x.h"\n', "b.h": "", "p/x.h": "#include <map>\n", "q/x.h": ""}
    box.write(files, rule("max-includes", files="a.c", limit=1))
    assert [finding["type"] for finding in check().findings] == ["max-includes"]
    run("baseline")
    assert [finding["type"] for finding in check().findings] == ["coverage"]


def test_a_limit_on_direct_includes_needs_no_meanings(box):
    box.write(AMBIGUOUS, rule("max-includes", limit=1, direct=True))
    assert check().findings == []


@pytest.mark.parametrize(
    ("comment", "more"),
    [(" // incguard: ignore[r] it is ours", ""), ("", 'except = [{ from = "a/a.c" }]\n')],
    ids=["suppression", "exception"],
)
def test_a_waiver_covers_an_include_through_a_macro(box, comment, more):
    box.write({"a/a.c": f"#include PICK(x){comment}\n", "n/n.h": ""}, A_TO_N + more)
    assert check().findings == []


@pytest.mark.parametrize(
    ("text", "first", "types"),
    [
        ('#include "o.h"\n#include "p.h"\n#include X\n', True, ["required"]),
        ('#include "p.h"\n#include X\n', True, []),
        ('#include X\n#include "p.h"\n', True, ["coverage"]),
        ('#include X\n#include "p.h"\n', False, []),
        ('#include "o.h"\n#include X\n', False, ["coverage"]),
    ],
)
def test_a_macro_matters_to_required_only_where_it_could_change_the_verdict(box, text, first, types):
    box.write({"a.c": text, "o.h": "", "p.h": ""}, rule("required", from_="a.c", to="p.h", first=first))
    assert [finding["type"] for finding in check().findings] == types


def test_a_git_lfs_pointer_is_no_header_without_a_guard(box):
    box.write({"a.h": "version https://git-lfs.github.com/spec/v1\nsize 9\n"}, rule("guards"))
    assert [finding["type"] for finding in check().findings] == ["coverage"]
