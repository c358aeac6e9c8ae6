import io
import random
import re
import shutil
import subprocess

import pytest
from doxygen_support import doxygen
from saved_graphs import save_graph
from support import EXAMPLE, check, edges, graph, need, rule, run

from incguard.readers.doxygen.maps import infer_children, read_maps, rows_of

MAP_FILE = EXAMPLE / "maps" / "gpu__scale_8cpp__incl.map"
MAP = MAP_FILE.read_text()


@pytest.fixture
def maps(tmp_path):
    """An empty folder outside the project."""
    folder = tmp_path / "maps"
    folder.mkdir()
    return folder


@pytest.mark.parametrize("version", ["system", "1.9.7"])
@pytest.mark.parametrize(
    ("included_by_graphs", "name_of_copy"),
    [pytest.param("YES", "{name}", id="Doxygen's names"), pytest.param("NO", "{number}.txt", id="renamed")],
)
def test_a_namesake_is_no_self_cycle(box, tmp_path, maps, version, included_by_graphs, name_of_copy):
    box.write({"src/cl/Utils.hpp": '#include "../Utils.hpp"\n', "src/Utils.hpp": "#include <vector>\n"})
    html = doxygen(box.root, tmp_path / "docs", version, HAVE_DOT="YES", INCLUDED_BY_GRAPH=included_by_graphs)
    for number, file in enumerate(html.glob("*__incl.map")):
        shutil.copy(file, maps / name_of_copy.format(name=file.name, number=number))
    assert check(maps, "--source-root", maps).findings == []
    assert edges(maps) == {("src/cl/Utils.hpp", "src/Utils.hpp")}


def test_other_maps_in_a_folder_are_passed_over(box, tmp_path, maps):
    box.write({"src/a/a.h": '#include "b/b.h"\nstruct A : B { void f() { g(); } };\n'})
    box.write({"src/b/b.h": "struct B {};\nvoid g() {}\n"})
    html = doxygen(box.root, tmp_path / "docs", HAVE_DOT="YES", CALL_GRAPH="YES", DIRECTORY_GRAPH="YES")
    other_maps = [file for file in html.glob("*.map") if "__incl" not in file.name]
    assert len(other_maps) >= 4
    for file in other_maps:
        shutil.copy(file, maps)
    run("check", maps, expect=2)

    shutil.copy(html / "a_8h__incl.map", maps)
    assert [file["path"] for file in graph(maps)["files"]] == ["src/a/a.h", "src/b/b.h"]


def includes_in(name):
    return [(include["from"], include["to"], include["evidence"]) for include in graph(name)["includes"]]


def depths_in(name):
    return [file["depth"] for file in graph(name)["files"]]


@pytest.mark.parametrize(
    "saved",
    [
        pytest.param(MAP.replace("\n", "\r\n").encode("utf-8-sig"), id="CRLF and BOM"),
        pytest.param(MAP.encode("utf-16"), id="UTF-16"),
        pytest.param(MAP.encode("utf-16-le"), id="UTF-16 with no mark"),
        pytest.param(MAP.replace('title=" "', 'title="caf\xe9 > 1"').encode("latin-1"), id="Latin-1"),
        pytest.param(MAP.replace('"', "'"), id="single quotes"),
        pytest.param(re.sub(r'shape="rect" (.*) (coords="[^"]*")', r"\2 \1 SHAPE=rect ", MAP), id="other order"),
        pytest.param(MAP.replace("\n", ""), id="minified"),
        pytest.param(MAP.replace('" ', '"\n      '), id="re-indented"),
        pytest.param(f"Here it is:\n```html\n{MAP}```\n", id="fenced"),
        pytest.param("".join(f"| {line} |\n" for line in MAP.splitlines()), id="table bars"),
        pytest.param("".join(f"{number}\t{line}\n" for number, line in enumerate(MAP.splitlines())), id="gutter"),
        pytest.param(MAP.replace("src/gpu/", "src\\gpu\\"), id="backslashes"),
        pytest.param(MAP + MAP, id="twice"),
    ],
)
def test_a_map_reads_the_same_however_it_was_saved(box, saved):
    box.write({"clean.txt": MAP, "saved.txt": saved})
    assert includes_in("saved.txt") == includes_in("clean.txt")
    assert depths_in("saved.txt") == depths_in("clean.txt")
    assert len(edges("saved.txt")) >= 3


def test_several_maps_on_standard_input(box, monkeypatch):
    files = [file for file in sorted(MAP_FILE.parent.iterdir()) if "__dep__" not in file.name]
    data = b"".join(file.read_bytes() for file in files)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
    expected = edges(*files)
    assert expected != set()
    assert edges("-") == expected


def test_a_map_from_before_1_8_15_gives_reach_only(box):
    box.write({"old.map": re.sub(r"(?m)^<area(?!.*href).*\n", "", MAP)})
    assert {each["evidence"] for each in graph("old.map")["includes"]} == {"reached"}
    assert "needs direct includes" in run("check", "old.map", expect=2).err


def test_a_map_with_exactly_the_node_limit_may_be_truncated(box):
    boxes = "".join(f'<area id="node{n}" href="$f{n}_8h.html" coords="{n},50,{n},70"/>\n' for n in range(2, 51))
    root = '<area id="node1" coords="0,0,9,20"/>\n'
    box.write({"a.map": f'<map id="src/a.c">\n{root}{boxes}</map>'}, rule("forbidden", from_="a.c", to="x.h"))
    assert "DOT_GRAPH_MAX_NODES" in check("a.map").messages("coverage")[0]


def test_the_sources_place_names_and_give_lines(box):
    [finding] = check("--config", EXAMPLE / "incguard.toml", MAP_FILE).findings
    assert finding["path"] == "src/common/helpers.hpp"
    assert finding["line"] == 4
    assert finding["chain"][0]["line"] == 3


def test_a_depth_that_only_a_maps_rows_show_gets_no_advice_on_what_to_remove(box):
    name = save_graph(box, {"a.cpp": {"depth": 3}, "b.h": {}}, [("a.cpp", "b.h", "reached")])
    box.write(config=rule("max-depth", limit=2))
    report = run("check", name).out
    assert "The map shows this depth, but not the chain." in report
    assert "Removing" not in report


def test_a_link_with_an_entity_is_decoded(box):
    escaped = MAP.replace("_8hpp.html", "&#95;8hpp.html").replace("_8h.html", "&#95;8h.html")
    assert escaped != MAP
    box.write({"clean.txt": MAP, "escaped.txt": escaped})
    assert includes_in("escaped.txt") == includes_in("clean.txt")


# Edges inferred from where Graphviz put the boxes.


def test_boxes_at_nearly_one_height_are_one_row():
    assert rows_of([37, 187, 190, 337, 187]) == [0, 1, 1, 2, 1]


def test_a_box_with_two_possible_parents_gets_neither():
    assert infer_children(order=[1, 2, 3], rows=[0, 1, 2], linked={2}) == {1: {2}}


def test_a_box_with_no_link_has_no_children():
    assert infer_children(order=[1, 2, 3], rows=[0, 1, 2], linked=set()) == {1: {2, 3}}


def test_a_box_that_is_written_after_a_higher_number_has_a_later_parent():
    assert infer_children(order=[1, 2, 4, 3], rows=[0, 1, 1, 2], linked={2}) == {1: {2, 4}, 2: {3}}


def test_a_map_with_a_missing_number_gives_no_edges():
    assert infer_children(order=[1, 2, 4], rows=[0, 1, 1], linked={2}) == {}


class RandomGraph:
    """A DOT graph that is written depth first, as Doxygen writes it. `edges` joins the numbers of its boxes."""

    def __init__(self, generator):
        self._generator = generator
        self._size = generator.randint(3, 45)
        self._numbers = {}
        self._statements = []
        self.edges = set()
        self._write_file(0)

    def dot(self):
        statements = "\n".join(self._statements)
        return f'digraph "src/root.cpp" {{node [fontsize=10,shape=record];\n{statements}}}\n'

    def _write_file(self, file):
        number = len(self._numbers) + 1
        self._numbers[file] = number
        is_root = file == 0
        has_link = not is_root and self._generator.random() < 0.7
        link = ""
        if has_link:
            link = f'URL="$f{file}_8h.html",'
        self._statements.append(f'Node{number} [label="{self._label()}",{link}tooltip=" ",height=0.2,width=0.4];')
        if is_root or has_link:
            for included in self._choose_includes(file):
                self._write_include(number, included)

    def _write_include(self, parent_number, file):
        number = self._numbers.get(file, len(self._numbers) + 1)
        self._statements.append(f"Node{parent_number} -> Node{number};")
        self.edges.add((parent_number, number))
        if file not in self._numbers:
            self._write_file(file)

    def _choose_includes(self, file):
        later_files = range(file + 1, self._size)
        count = min(len(later_files), self._generator.randint(1, 5))
        return self._generator.sample(later_files, count)

    def _label(self):
        line_count = self._generator.choice([1, 1, 2, 3])
        lines = ["x" * self._generator.randint(3, 17) for _ in range(line_count)]
        return r"\l".join(lines)


def test_no_inferred_edge_is_ever_false():
    generator = random.Random(1)
    graphs = [RandomGraph(generator) for _ in range(300)]
    dot = "".join(graph.dot() for graph in graphs)
    maps = subprocess.check_output([need("dot"), "-Tcmapx"], input=dot, text=True)
    drawings = list(read_maps(maps, "random"))
    for drawing, drawn in zip(drawings, graphs, strict=True):
        inferred = {(parent, child) for parent, child, _ in drawing.edges}
        assert inferred <= drawn.edges
    assert sum(len(drawing.edges) for drawing in drawings) > 1500
