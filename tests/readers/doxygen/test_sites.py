"""One project through real Doxygen, under the settings that change its output, against the source reader."""

import gzip
import re
import shutil

import pytest
from doxygen_support import VERSIONS, doxygen
from support import check, edges, graph, rule, run, symlink

LONG = "src/common/" + "a_very_long_name_" * 8 + ".h"
PROJECT = {
    "src/cl/Backend.cpp": '#include "Backend.hpp"\n#include <time.h>\n#include <vector>\n\nint backend;\n',
    "src/cl/Backend.hpp": (
        '/** Docs,\n * hidden. */\n#pragma once\n#include "Utils.hpp"\n#  include   "../common/Log.hpp"\n'
    ),
    "src/cl/Utils.hpp": '#pragma once\n/*\n#include "neon/Utils.hpp"\n*/\n#include "common/ring_a.h"\nclass Tool {};\n',
    "src/neon/Utils.hpp": '#pragma once\n#include "common/my file+1.h"\n#include "common/café.h"\n',
    "src/neon/Neon.cpp": f'#include "Utils.hpp"\n#include "{LONG[4:]}"\n',
    "src/common/Log.hpp": '#pragma once\n#ifdef WITH_NEON\n#include "neon/Utils.hpp"\n#endif\n#include <string>\n',
    "src/common/ring_a.h": '#pragma once\n#include "ring_b.h"\n',
    "src/common/ring_b.h": '#pragma once\n#include "ring_a.h"\n',
    "src/common/my file+1.h": "#pragma once\nint odd;\n",
    "src/common/café.h": "#pragma once\nint cafe;\n",
    "src/compat/time.h": "#pragma once\nint fake;\n",
    LONG: '#pragma once\n#include "ring_a.h"\n',
}
CONDITIONAL = ("src/common/Log.hpp", "src/neon/Utils.hpp")
LISTED = {"SOURCE_BROWSER": "YES"}
PICTURES = {"HAVE_DOT": "YES", "SHOW_INCLUDE_FILES": "NO", "VERBATIM_HEADERS": "NO"}
COMPLETE = {
    "pages and listings": LISTED,
    "headers listed only": {},
    "short names": LISTED | {"SHORT_NAMES": "YES"},
    "subfolders": LISTED | {"CREATE_SUBDIRS": "YES"},
    "no full paths": LISTED | {"FULL_PATH_NAMES": "NO"},
    "absolute paths": LISTED | {"STRIP_FROM_PATH": "/nowhere"},
    "case-blind names": LISTED | {"CASE_SENSE_NAMES": "NO"},
    "unicode names": LISTED | {"ALLOW_UNICODE_NAMES": "YES"},
    "german": LISTED | {"OUTPUT_LANGUAGE": "German"},
    "french xhtml": LISTED | {"OUTPUT_LANGUAGE": "French", "HTML_FILE_EXTENSION": ".xhtml"},
    "tree view": LISTED | {"GENERATE_TREEVIEW": "YES", "FULL_PATH_NAMES": "NO"},
    "undocumented": LISTED | {"EXTRACT_ALL": "NO"},
    "no preprocessing": LISTED | {"ENABLE_PREPROCESSING": "NO"},
    "xml": {"GENERATE_XML": "YES", "GENERATE_HTML": "NO"},
}
ONE_CONFIGURATION = {
    "no listings": {"VERBATIM_HEADERS": "NO"},
    "svg": PICTURES | {"DOT_IMAGE_FORMAT": "svg"},
    "interactive svg, short names": PICTURES
    | {"DOT_IMAGE_FORMAT": "svg", "INTERACTIVE_SVG": "YES", "SHORT_NAMES": "YES"},
    "dot, subfolders": PICTURES | {"DOT_CLEANUP": "NO", "CREATE_SUBDIRS": "YES"},
}


@pytest.fixture
def generate(box, tmp_path):
    box.write(PROJECT)

    def generate(version="system", **settings):
        return doxygen(box.root, tmp_path / "docs", version, **settings)

    return generate


def lines_of(data):
    includes = [include for include in data["includes"] if include["line"]]
    return {(include["from"], include["to"], include["line"], include["condition"]) for include in includes}


def under_src(path):
    return "src/" + path.removeprefix("src/")


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("name", COMPLETE)
def test_a_site_with_listings_agrees_with_the_sources(generate, alone, version, name):
    docs = generate(version, **COMPLETE[name]).parent
    expected = edges()
    assert CONDITIONAL in expected
    assert len(expected) == 12
    without_sources = edges(docs, *alone)
    if COMPLETE[name].get("FULL_PATH_NAMES") == "NO":
        # Doxygen may then keep no trace of the folder that all files share.
        without_sources = {(under_src(source), under_src(target)) for source, target in without_sources}
    assert without_sources == expected
    if name in ("pages and listings", "xml"):
        assert lines_of(graph(docs, *alone)) == lines_of(graph())
    placed = graph(docs, "--source-root", ".")
    assert placed["whole"]
    assert lines_of(placed) == lines_of(graph())
    assert "stale-docs" not in [notice["code"] for notice in placed["notices"]]


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("name", ONE_CONFIGURATION)
def test_a_site_without_listings_says_that_it_saw_one_configuration(generate, alone, version, name):
    docs = generate(version, **ONE_CONFIGURATION[name])
    found = edges(docs, *alone)
    assert found | {CONDITIONAL} == edges()
    if CONDITIONAL not in found:
        assert "one-configuration" in check(docs, *alone).notices


@pytest.mark.parametrize("version", VERSIONS)
def test_maps_alone_invent_no_edge_and_keep_every_reach(generate, tmp_path, version):
    html = generate(version, **PICTURES)
    maps = tmp_path / "maps"
    maps.mkdir()
    for file in html.glob("*.map"):
        shutil.copy(file, maps)
    assert edges(maps, "--source-root", ".") <= edges()
    assert run("why", "src/cl/Backend.cpp", "ring_b.h", maps, "--source-root", ".").code == 0
    assert run("why", "src/cl/Backend.cpp", "src/neon/", maps, "--source-root", ".").code == 1


@pytest.mark.parametrize("version", VERSIONS)
def test_a_tag_file_gives_documented_edges_and_says_so(generate, tmp_path, box, version):
    generate(version, GENERATE_TAGFILE=tmp_path / "project.tag")
    assert edges(tmp_path / "project.tag") == edges() - {CONDITIONAL}
    box.write(config=rule("forbidden", from_="src/cl/", to="src/neon/"))
    assert "do not show all the includes" in check(tmp_path / "project.tag").messages("coverage")[0]


def test_listings_obey_macros_and_suppressions(generate, box, alone):
    box.append("src/neon/Neon.cpp", '#include "cl/Utils.hpp" // incguard: ignore[back] for now\n')
    docs = generate(**LISTED)
    no_neon = rule("forbidden", from_="src/cl/", to="src/neon/")
    no_cl = rule("forbidden", "back", from_="src/neon/", to="src/cl/")
    box.write(config=no_neon + no_cl)
    [finding] = check(docs, *alone).findings
    assert finding["path"] == "src/common/Log.hpp"
    assert finding["line"] == 3
    assert finding["chain"][-1]["condition"] == "defined(WITH_NEON)"
    assert check(docs, *alone, "-U", "WITH_NEON").findings == []
    assert "Doxygen listings, Doxygen pages" in run("check", docs, *alone).out


def test_pages_left_by_an_earlier_run_are_ignored(generate, box, alone):
    generate(HAVE_DOT="YES", **LISTED)
    (box.root / "src/neon/Neon.cpp").unlink()
    box.write({"src/cl/Utils.hpp": "#pragma once\n"})
    html = generate(HAVE_DOT="YES", **LISTED)
    assert edges(html, *alone) == edges()


def test_stale_docs_are_named_and_no_wrong_line_is_given(generate, box):
    docs = generate(**LISTED)
    box.write({"src/cl/Utils.hpp": "#pragma once\n", "src/common/ring_a.h": "\n\n" + PROJECT["src/common/ring_a.h"]})
    data = graph(docs)
    lines = {(each["from"], each["to"]): each["line"] for each in data["includes"]}
    assert lines["src/cl/Utils.hpp", "src/common/ring_a.h"] is None
    assert lines["src/common/ring_a.h", "src/common/ring_b.h"] == 4
    assert "src/cl/Utils.hpp, src/common/ring_a.h" in check(docs).notices["stale-docs"]


@pytest.mark.parametrize(
    "name", ["Backend_8cpp__incl.map", "Backend_8cpp__incl.svg", "Backend_8cpp.html", "Backend_8cpp_source.html"]
)
def test_a_loose_file_in_a_site_uses_the_pages_beside_it(generate, alone, name):
    html = generate(HAVE_DOT="YES", DOT_IMAGE_FORMAT="svg", **LISTED)
    data = graph(html / name, *alone)
    assert ("src/cl/Backend.hpp", "src/cl/Utils.hpp", 4, None) in lines_of(data)
    assert "src/neon/Neon.cpp" not in [file["path"] for file in data["files"]]
    assert not data["whole"]


@pytest.mark.parametrize(
    ("name", "encode"),
    [
        ("html/Backend_8cpp.html", bytes),
        ("html/Backend_8cpp__incl.svg", bytes),
        ("html/Backend_8cpp__incl.dot", bytes),
        ("html/Backend_8cpp__incl.dot", gzip.compress),
        ("xml/Backend_8cpp.xml", bytes),
    ],
)
def test_each_format_works_as_a_loose_file(generate, tmp_path, name, encode):
    docs = generate(HAVE_DOT="YES", DOT_IMAGE_FORMAT="svg", DOT_CLEANUP="NO", GENERATE_XML="YES").parent
    loose = tmp_path / "loose"
    data = (docs / name).read_bytes()
    loose.write_bytes(encode(data))
    found = edges(loose)
    assert ("src/cl/Backend.cpp", "src/cl/Backend.hpp") in found
    assert found <= edges()


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("ending", ["svg", "dot"])
def test_an_included_by_graph_is_reversed_even_under_another_name(generate, tmp_path, alone, version, ending):
    html = generate(version, HAVE_DOT="YES", DOT_IMAGE_FORMAT="svg", DOT_CLEANUP="NO")
    shutil.copy(html / f"Log_8hpp__dep__incl.{ending}", tmp_path / "renamed")
    assert edges(tmp_path / "renamed", *alone) == {
        ("src/cl/Backend.cpp", "src/cl/Backend.hpp"),
        ("src/cl/Backend.hpp", "src/common/Log.hpp"),
    }


def test_a_truncated_graph_is_a_doubt(generate, box, tmp_path):
    html = generate(HAVE_DOT="YES", DOT_IMAGE_FORMAT="svg", MAX_DOT_GRAPH_DEPTH="1")
    shutil.copy(html / "Backend_8cpp__incl.svg", tmp_path)
    box.write(config=rule("forbidden", from_="*.cpp", to="ring_b.h"))
    result = check(tmp_path / "Backend_8cpp__incl.svg")
    assert "cut short at src/cl/Backend.hpp" in result.messages("coverage")[0]
    assert check(tmp_path / "Backend_8cpp__incl.svg", "--strict").code == 1


def test_a_file_with_no_graph_is_incomplete_not_clean(generate, alone):
    html = generate(DOT_GRAPH_MAX_NODES="3", **PICTURES, INCLUDED_BY_GRAPH="NO", DOT_IMAGE_FORMAT="svg")
    complete = {file["path"]: file["complete"] for file in graph(html, *alone)["files"]}
    assert not complete["src/cl/Backend.cpp"]


@pytest.mark.parametrize("settings", [{"SHOW_INCLUDE_FILES": "NO"}, {"EXTRACT_ALL": "NO"}])
def test_docs_with_no_include_information_name_the_settings(generate, settings):
    result = run("check", generate(VERBATIM_HEADERS="NO", **settings), expect=2)
    assert "EXTRACT_ALL = YES" in result.err
    assert "SHOW_INCLUDE_FILES = YES" in result.err


def test_no_link_is_followed_out_of_the_folder(generate, tmp_path, alone):
    html = generate()
    (html / "Backend_8cpp.html").rename(tmp_path / "outside.html")
    symlink(tmp_path / "outside.html", html / "Backend_8cpp.html")
    result = run("graph", html, *alone, expect=2)
    assert "lies outside" in result.err
    assert all(each["from"] != "src/cl/Backend.cpp" for each in result.json["includes"])


def test_no_external_entity_is_resolved(box):
    secret_url = (box.root / "secret.txt").as_uri()
    page = (
        f'<!DOCTYPE doxygen [<!ENTITY x SYSTEM "{secret_url}">]>\n<doxygen><compounddef id="a_8h" kind="file">'
        '<includes local="yes">b&x;.h</includes><location file="src/a.h"/></compounddef></doxygen>'
    )
    box.write({"secret.txt": "SECRET", "a.xml": page})
    result = run("graph", "a.xml")
    assert "src/a.h" in result.out
    assert "SECRET" not in result.out


RESAVED = {
    "re-indented": lambda text: re.sub(r"(<[a-z/][^<>]*>)", r"\n    \1\n      ", text).encode(),
    "minified": lambda text: re.sub(r">\s*\n\s*<", "><", text).encode(),
    "UTF-16 and CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "single quotes": lambda text: re.sub(r'''(\w)="([^"'<>]*)"''', r"\1='\2'", text).encode(),
}


@pytest.mark.parametrize("change", RESAVED)
@pytest.mark.parametrize(
    "settings", [LISTED, COMPLETE["xml"], ONE_CONFIGURATION["svg"]], ids=["listings", "xml", "svg"]
)
def test_a_site_reads_the_same_however_its_markup_was_saved(generate, alone, change, settings):
    docs = generate(**settings).parent

    def includes():
        return [{**each, "origin": None} for each in graph(docs, *alone)["includes"]]

    before = includes()
    resave = RESAVED[change]
    for file in docs.rglob("*"):
        if file.suffix in (".html", ".xml", ".svg"):
            file.write_bytes(resave(file.read_text("utf-8")))
    assert includes() == before


def test_exclude_applies_to_docs_too(generate, box):
    docs = generate(**LISTED)
    rules = rule("acyclic") + rule("forbidden", "f", from_="ring_a.h", to="ring_b.h")
    box.write(config='exclude = ["ring_b.h"]\n' + rules)
    assert check().places == [("src/common/ring_a.h", 2)]
    assert check(docs).places == [("src/common/ring_a.h", 2)]
