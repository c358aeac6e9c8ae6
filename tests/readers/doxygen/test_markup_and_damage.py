"""Real Doxygen sites with files that it does not parse, with newer markup, and with damage."""

import re

import pytest
from doxygen_support import VERSIONS, doxygen
from support import check, edges, graph, rule

PROJECT = {
    "src/app/a.cpp": '#include "secret/s.h"\n#include "table.inc"\n',
    "src/app/table.inc": "int table;\n",
    "src/secret/s.h": "int s;\n",
}
KERNEL = """/*
#include "secret/commented.h"
*/
#if 0
#include "secret/dead.h"
#endif

#ifdef FAST
\t#  include "secret/s.h"
#endif
#include "secret/excused.h" // incguard: ignore[r] for now
"""
UNPARSED = {
    "src/app/k.cu": KERNEL,
    "src/app/m.tcc": '#include "secret/s.h"\n',
    "src/app/ok.cpp": '#include "m.tcc"\n',
    **{f"src/secret/{name}.h": "int s;\n" for name in ("s", "commented", "dead", "excused")},
}
ENDINGS = {"FILE_PATTERNS": "*.h *.cpp *.cu *.tcc *.inc"}
LISTED = {"SOURCE_BROWSER": "YES", "GENERATE_XML": "YES"}
PICTURES = {"HAVE_DOT": "YES", "SHOW_INCLUDE_FILES": "NO", "VERBATIM_HEADERS": "NO"}
SVG = PICTURES | {"DOT_IMAGE_FORMAT": "svg"}
NO_SECRETS = rule("forbidden", from_="src/app/", to="src/secret/")


@pytest.fixture
def document(box, tmp_path):
    def document(files, version="system", **settings):
        box.write(files, NO_SECRETS)
        return doxygen(box.root, tmp_path / "docs", version, **ENDINGS, **settings).parent

    return document


@pytest.mark.parametrize("version", VERSIONS)
def test_a_listing_that_doxygen_did_not_parse_is_lexed(document, alone, version):
    docs = document(UNPARSED, version, **LISTED)
    for site in (docs / "html", docs / "xml"):
        assert edges(site, *alone) == edges()
        assert check(site, *alone).places == [("src/app/k.cu", 9), ("src/app/m.tcc", 1)]
        assert check(site, *alone, "-U", "FAST").places == [("src/app/m.tcc", 1)]


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize(
    "settings",
    [{"VERBATIM_HEADERS": "NO"}, {"GENERATE_XML": "YES", "XML_PROGRAMLISTING": "NO"}, SVG],
    ids=["pages", "xml", "svg"],
)
def test_an_unparsed_file_with_no_listing_is_a_gap(document, alone, version, settings):
    docs = document(UNPARSED, version, **settings)
    complete = {file["path"]: file["complete"] for file in graph(docs, *alone)["files"]}
    assert not complete["src/app/k.cu"]
    assert not complete["src/app/m.tcc"]
    assert complete["src/app/ok.cpp"]
    assert "Doxygen does not parse .cu files" in check(docs, *alone).messages("coverage")[0]


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("short_names", ["YES", "NO"])
def test_a_folder_is_never_taken_for_a_file(document, alone, version, short_names):
    docs = document(PROJECT, version, SHORT_NAMES=short_names, **PICTURES)
    assert {file["path"] for file in graph(docs, *alone)["files"]} == set(PROJECT)


@pytest.mark.parametrize("version", VERSIONS)
def test_folded_graphs_are_read(document, alone, version):
    docs = document(PROJECT, version, HTML_DYNAMIC_SECTIONS="YES", **SVG)
    assert edges(docs, *alone) == edges()


@pytest.mark.parametrize("classes", [r"\1 extra", r"extra \1"])
@pytest.mark.parametrize(
    ("site", "settings"),
    [("html", LISTED), ("xml", LISTED), ("html", {"VERBATIM_HEADERS": "NO"}), ("html", SVG)],
    ids=["listings", "xml", "pages", "svg"],
)
def test_a_further_class_on_every_element_changes_nothing(document, alone, site, settings, classes):
    docs = document(UNPARSED | PROJECT, **settings) / site
    before = graph(docs, *alone)
    for file in docs.glob(f"*.{site}"):
        text = file.read_text("utf-8")
        text = re.sub(r'class="([^"]*)"', f'class="{classes}"', text)
        file.write_text(text, "utf-8")
    assert graph(docs, *alone) == before


def cut_off_versions(data):
    lengths = [len(data) // 2, 30, 0]
    if b"<!-- contents -->" in data:
        lengths.append(data.index(b"<!-- contents -->") - 20)
    return [data[:length] for length in lengths]


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize(
    ("settings", "names"),
    [
        (LISTED, ["html/a_8cpp.html", "html/a_8cpp_source.html", "html/table_8inc_source.html", "xml/a_8cpp.xml"]),
        (LISTED, ["html/files.html"]),
        (SVG, ["html/a_8cpp__incl.svg"]),
    ],
    ids=["pages", "list of files", "graph"],
)
def test_a_damaged_file_is_a_failure_that_names_it(document, alone, version, settings, names):
    docs = document(PROJECT, version, **settings)
    for name in names:
        file = docs / name
        whole = file.read_bytes()
        for data in cut_off_versions(whole):
            file.write_bytes(data)
            assert file.name in check(file.parent, *alone, expect=2).err
        file.unlink()
        assert file.name in check(file.parent, *alone, expect=2).err
        file.write_bytes(whole)


@pytest.mark.parametrize(
    ("settings", "name"),
    [
        (LISTED, "xml/index.xml"),
        (PICTURES, "html/a_8cpp__incl.map"),
        (PICTURES | {"DOT_CLEANUP": "NO"}, "html/a_8cpp__incl.dot"),
        (LISTED | {"SHOW_FILES": "NO"}, "html/a_8cpp_source.html"),
    ],
    ids=["xml index", "map", "dot", "page of a site with no list of files"],
)
def test_a_cut_off_file_is_a_failure_that_names_it(document, alone, settings, name):
    file = document(PROJECT, **settings) / name
    whole = file.read_bytes()
    file.write_bytes(whole[: len(whole) // 2])
    result = check(file.parent, *alone, expect=2)
    assert file.name in result.err


@pytest.mark.parametrize("version", VERSIONS)
def test_a_site_that_was_made_with_no_list_of_files_is_not_damaged(document, alone, version):
    html = document(PROJECT, version, SHOW_FILES="NO", **LISTED) / "html"
    assert not (html / "files.html").exists()
    assert ("src/app/a.cpp", "src/secret/s.h") in edges(html)
