"""Docs that cover only part of a project, through real Doxygen, with and without the sources at hand."""

import shutil

import pytest
from doxygen_support import VERSIONS, doxygen
from support import check, edges, graph, rule, run

PICTURES = {"HAVE_DOT": "YES", "SHOW_INCLUDE_FILES": "NO", "VERBATIM_HEADERS": "NO"}
FORMATS = {
    "listings": {"SOURCE_BROWSER": "YES"},
    "pages": {"VERBATIM_HEADERS": "NO"},
    "xml": {"GENERATE_XML": "YES", "GENERATE_HTML": "NO"},
    "svg": PICTURES | {"DOT_IMAGE_FORMAT": "svg"},
    "dot": PICTURES | {"DOT_CLEANUP": "NO"},
}
LEAK = {"src/cl/a.cpp": '#include <vector>\n#include "neon/n.h"\n', "src/neon/n.h": "int n;\n"}
CHAIN = {
    "src/cl/a.cpp": '#include "common/util.h"\n',
    "src/common/util.h": '#pragma once\n#include "deep.h"\n',
    "src/common/deep.h": '#pragma once\n#ifdef NEON\n#include "neon/n.h"\n#endif\n',
    "src/neon/n.h": "int n;\n",
}
MAP_OF_A = """<map id="src/a.cpp" name="src/a.cpp">
<area shape="rect" id="node1" title=" " alt="" coords="5,5,90,32"/>
<area shape="rect" id="node2" href="$n_8h.html" title=" " alt="" coords="5,80,90,107"/>
</map>
"""
NO_NEON = rule("forbidden", from_="src/cl/", to="src/neon/", allow_empty=True)


@pytest.fixture
def document(box, tmp_path):
    def document(version="system", **settings):
        settings.setdefault("INPUT", "src/cl")
        return doxygen(box.root, tmp_path / "docs", version, **settings).parent

    return document


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("name", FORMATS)
def test_a_leak_out_of_the_docs_is_an_error_with_sources_and_a_doubt_without(box, document, alone, version, name):
    box.write(LEAK, NO_NEON)
    docs = document(version, **FORMATS[name])
    assert check(docs).places == [("src/cl/a.cpp", 2)]
    without_sources = check(docs, "--strict", *alone)
    assert without_sources.code == 1
    assert without_sources.places == []
    [message] = without_sources.messages("coverage")
    assert "neon/n.h" in message


@pytest.mark.parametrize("name", FORMATS)
def test_a_chain_is_followed_through_undocumented_headers(box, document, name):
    box.write(CHAIN, NO_NEON)
    docs = document(**FORMATS[name])
    assert edges(docs) == edges()
    assert check(docs).places == [("src/common/deep.h", 3)]
    assert check(docs, "-U", "NEON").findings == []


def test_a_chain_that_cannot_be_followed_is_a_doubt(box, document, alone):
    box.write(CHAIN, NO_NEON)
    result = check(document(), *alone)
    assert [(each["type"], each["path"]) for each in result.findings] == [("coverage", "src/cl/a.cpp")]
    assert "common/util.h" in result.notices["outside-docs"]


def test_a_suppression_in_an_undocumented_header_counts(box, document):
    box.write(CHAIN | {"src/common/deep.h": '#include "neon/n.h" // incguard: ignore[r] for now\n'}, NO_NEON)
    assert check(document()).findings == []


@pytest.mark.parametrize("setting", ["exclude", "generated"])
def test_a_chain_ends_at_a_file_that_the_config_sets_aside(box, document, setting):
    box.write(CHAIN, f'{setting} = ["util.h"]\n' + NO_NEON)
    docs = document()
    assert check(docs).findings == []
    assert edges(docs) <= edges()


def test_a_chain_through_a_file_that_git_ignores_is_a_doubt(box, document):
    box.write(CHAIN | {".gitignore": "deep.h\n"}, NO_NEON)
    box.commit()
    docs = document()
    [doubt] = check(docs).findings
    assert "leads to src/neon/n.h" in doubt["message"]
    assert edges(docs) == {("src/cl/a.cpp", "src/common/util.h")}


def test_each_variant_follows_its_own_branches(box, document):
    variants = '[variants.on]\ndefine = ["NEON"]\n[variants.off]\nundefine = ["NEON"]\n'
    rules = [rule("forbidden", name, from_="src/cl/", to="src/neon/", variants=[name]) for name in ("on", "off")]
    box.write(CHAIN, variants + "".join(rules))
    assert [finding["rule"] for finding in check(document()).findings] == ["on"]


def test_the_sources_overrule_a_link_to_a_documented_namesake(box, document):
    box.write({"src/cl/a.cpp": '#include "util.h"\n', "src/cl/util.h": "", "src/neon/util.h": ""})
    docs = document(INPUT="src/cl/a.cpp src/neon")
    assert edges(docs) == {("src/cl/a.cpp", "src/cl/util.h")}


def test_a_name_that_is_ambiguous_in_the_sources_makes_no_edge(box, document):
    box.write({"src/cl/a.cpp": '#include "n.h"\n', "src/neon/n.h": "", "src/ref/n.h": ""}, NO_NEON)
    docs = document()
    assert edges(docs) == set()
    assert "include-dirs" in check(docs).messages("coverage")[0]


def test_a_leak_that_only_stale_docs_show_is_still_resolved(box, document):
    box.write(LEAK, NO_NEON)
    docs = document()
    box.write({"src/cl/a.cpp": "int a;\n"})
    assert edges(docs) == {("src/cl/a.cpp", "src/neon/n.h")}


def test_a_pattern_for_undocumented_files_is_not_dead(box, document):
    box.write(LEAK | {"src/cl/a.cpp": "#include <vector>\n"}, rule("forbidden", from_="src/cl/", to="src/neon/"))
    result = check(document(), "--strict")
    assert result.code == 0
    assert result.findings == []


def test_a_loose_labelled_graph_is_judged_like_its_site(box, document, alone, tmp_path):
    box.write(LEAK, NO_NEON)
    loose = shutil.copy(document(**FORMATS["svg"]) / "html/a_8cpp__incl.svg", tmp_path)
    assert check(loose).places == [("src/cl/a.cpp", 2)]
    assert "neon/n.h" in check(loose, *alone).messages("coverage")[0]


@pytest.mark.parametrize("has_sources", [True, False])
def test_a_saved_graph_gives_the_same_findings(box, document, alone, has_sources):
    box.write(LEAK, NO_NEON)
    docs = document()
    options = alone
    if has_sources:
        options = []
    box.write({"saved.json": run("graph", docs, *options).out})
    findings = check(docs, *options).findings
    assert len(findings) == 1
    assert check("saved.json", *options).findings == findings


@pytest.mark.parametrize("pattern", ["<neon/n.h>", "<neon/**>", "src/neon/n.h"])
def test_a_generated_header_is_settled(box, document, alone, pattern):
    box.write(LEAK, f'generated = ["{pattern}"]\n' + NO_NEON)
    assert check(document(), *alone).findings == []


def test_widening_the_input_turns_the_doubt_into_an_error(box, document, alone):
    box.write(LEAK, NO_NEON)
    result = check(document(INPUT="src"), *alone)
    assert result.messages("coverage") == []
    assert len(result.places) == 1


def test_documents_still_name_the_files_that_they_describe(box, document):
    box.write(CHAIN)
    origins = {file["path"]: file.get("origin") for file in graph(document())["files"]}
    assert origins["src/cl/a.cpp"]["path"].endswith("a_8cpp.html")
    assert origins["src/common/util.h"] is None


def test_source_root_is_not_advised_when_the_sources_are_there(box):
    box.write({"src/a.cpp": '#include "x/n.h"\n', "src/x/n.h": "", "src/y/n.h": ""})
    box.write({"a_8cpp__incl.map": MAP_OF_A}, rule("forbidden", from_="*.cpp", to="src/x/"))
    result = check("a_8cpp__incl.map", expect=2)
    assert "More than one file" in result.notices["name-only"]
    assert "cannot be decided" in result.err
    assert "--source-root" not in result.out + result.err


def doubts_at(*arguments):
    return [(each["type"], each["path"], each["line"]) for each in check(*arguments).findings]


@pytest.mark.parametrize("kind", FORMATS)
def test_a_chain_through_a_template_is_a_doubt_with_the_sources_at_hand(box, document, kind):
    files = {"src/cl/a.cpp": '#include "gen.h"\n', "src/gen.h.in": '#include "neon/n.h"\n', "src/neon/n.h": "int n;\n"}
    box.write(files, NO_NEON)
    assert doubts_at(document(INPUT="src", **FORMATS[kind])) == [("coverage", "src/cl/a.cpp", 1)]


def test_an_include_into_an_absent_submodule_is_a_doubt_with_the_sources_at_hand(box, document):
    box.write({"src/cl/a.cpp": '#include "sub/w.h"\n', "src/neon/n.h": "int n;\n"}, NO_NEON).commit()
    box.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},sub")
    (box.root / "sub").mkdir()
    assert doubts_at(document(INPUT="src", SOURCE_BROWSER="YES")) == [("coverage", "src/cl/a.cpp", 1)]


def maps_of(docs, folder):
    folder.mkdir()
    for path in docs.glob("html/*incl.map"):
        shutil.copy(path, folder)
    return folder


@pytest.mark.parametrize(("text", "mapping", "kinds"), [
    ('#include "neon/n.h"\n', "", ["coverage"]),
    ('#include "neon/n.h"\n', "cuh=C++", ["forbidden"]),
    ("int w;\n", "", []),
])  # fmt: skip
def test_a_map_does_not_vouch_for_a_file_that_doxygen_did_not_parse(box, document, tmp_path, text, mapping, kinds):
    box.write({"src/cl/a.cpp": '#include "util/w.cuh"\n', "src/util/w.cuh": text, "src/neon/n.h": "int n;\n"}, NO_NEON)
    docs = document(INPUT="src", HAVE_DOT="YES", FILE_PATTERNS="*.cpp *.h *.cuh", EXTENSION_MAPPING=mapping)
    assert [each[0] for each in doubts_at(maps_of(docs, tmp_path / "maps"), "--source-root", ".")] == kinds


def test_a_macro_that_the_docs_leave_out_is_a_doubt_until_they_have_source_pages(box, document, tmp_path):
    files = {"src/cl/a.cpp": '#include "cfg.h"\n#include H\n', "src/cfg.h": '#define H "neon/n.h"\n'}
    box.write(files | {"src/neon/n.h": "int n;\n"}, NO_NEON)
    docs = document(INPUT="src", HAVE_DOT="YES")
    for given in (docs, maps_of(docs, tmp_path / "maps")):
        assert doubts_at(given, "--source-root", ".") == [("coverage", "src/cl/a.cpp", 2)]
    assert doubts_at(document(INPUT="src", SOURCE_BROWSER="YES")) == [("forbidden", "src/cl/a.cpp", 2)]


@pytest.mark.parametrize("text", ['#define H "neon/n.h"\n#include H\n', '\n#include "gen.h"\n'])
def test_the_sources_show_what_a_map_leaves_out(box, document, tmp_path, text):
    files = {"src/cl/a.cpp": "#include <vector>\n" + text, "src/gen.h.in": '#include "neon/n.h"\n'}
    box.write(files | {"src/neon/n.h": "#include <map>\n"}, NO_NEON)
    maps = maps_of(document(INPUT="src", HAVE_DOT="YES"), tmp_path / "maps")
    assert doubts_at(maps, "--source-root", ".") == [("coverage", "src/cl/a.cpp", 3)]
