import pytest

from incguard.readers.doxygen.formats import GraphName, decode_page_name, graph_name, page_of


@pytest.mark.parametrize(
    ("page", "name"),
    [
        ("_my___file2__8h_8h", "My_File2_8h.h"),
        ("caf_xC3_xA9_8h", "café.h"),
        ("_xml_8h", "Xml.h"),
        ("cl_2a-b_01c_09_0A_0g_8hpp", "cl/a-b c+=#.hpp"),
        ("a00005", None),
    ],
)
def test_the_file_name_in_a_page_name(page, name):
    assert decode_page_name(page) == name


@pytest.mark.parametrize(
    ("link", "page"),
    [
        pytest.param("$a_8h.html", "a_8h", id="in a map"),
        pytest.param("../../d1/d2f/a_8h_source.html#l00003", "a_8h", id="a line of a listing"),
        pytest.param("caf%C3%A9_8h.html", "café_8h", id="percent-encoded"),
        pytest.param("lib.tag$a_8h.html", "$a_8h", id="through a tag file"),
    ],
)
def test_the_page_of_a_link(link, page):
    assert page_of(link) == page


@pytest.mark.parametrize(
    ("file_name", "name"),
    [
        ("html/a_8h__incl.map", GraphName("a_8h", reverse=False)),
        ("a_8h__dep__incl_org.svg", GraphName("a_8h", reverse=True)),
        ("classA__coll__graph.map", None),
    ],
)
def test_the_name_of_a_graphs_file(file_name, name):
    assert graph_name(file_name) == name
