import io
import random
import re
import shutil
import subprocess
import tarfile

import pytest
from doxygen_support import doxygen
from saved_graphs import save_graph
from support import EXAMPLE, check, edges, graph, need, rule, run, shared

from incguard.readers.doxygen.maps import read_maps
from incguard.readers.doxygen.page_names import decode_page_name

WORKLOADS = "src/backends/cl/workloads/"
MAP = (EXAMPLE / "maps" / "gpu__scale_8cpp__incl.map").read_text()


def five(*numbers):
    return [next(shared("armnn-five-maps").glob(f"00{number}*")) for number in numbers]


@pytest.fixture(scope="module")
def armnn(tmp_path_factory):
    folder = tmp_path_factory.mktemp("armnn")
    with tarfile.open(shared("armnn-21.08/maps.tar.xz")) as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            (folder / member.name.rpartition("/")[2]).write_bytes(archive.extractfile(member).read())
    return folder


def test_the_five_maps_have_one_error(box):
    result = check("--config", "armnn", shared("armnn-five-maps"))
    [error] = [finding for finding in result.findings if finding["severity"] == "error"]
    assert result.code == 1
    assert (error["path"], error["target"]) == ("ArmComputeUtils.hpp", "NeonReduceWorkload.hpp")
    assert error["sources"] == [WORKLOADS + "ClL2NormalizationFloatWorkload.cpp", WORKLOADS + "ClTileWorkload.cpp"]
    assert [step["to"] for step in error["chain"]] == ["ArmComputeUtils.hpp", "NeonReduceWorkload.hpp"]
    assert "_arm_compute" not in five(2)[0].read_text().splitlines()[error["origin"]["line"] - 1]
    assert "_neon_reduce" in five(2)[0].read_text().splitlines()[error["origin"]["line"] - 1]
    assert check("--config", "armnn", *five(0, 1, 3)).code == 0


@pytest.mark.parametrize(
    ("number", "boxes", "direct", "depth"),
    [(0, 66, 5, 9), (1, 92, 3, 10), (2, 103, 6, 12), (3, 65, 4, 10), (4, 102, 5, 12)],
)
def test_each_of_the_five_maps_has_its_size_and_depth(box, number, boxes, direct, depth):
    data = graph(*five(number))
    [root] = [file for file in data["files"] if file["kind"] == "project"]
    assert (len(data["files"]), root["depth"]) == (boxes, depth)
    assert sum(each["from"] == root["path"] and each["evidence"] == "inferred" for each in data["includes"]) == direct
    box.write(
        config=rule("max-includes", limit=boxes - 2)
        + rule("max-includes", "d", files=root["path"], limit=0, direct=True)
    )
    assert [finding["value"] for finding in check(*five(number)).findings if finding["value"]] == [boxes - 1, direct]


def test_a_folder_rule_on_names_alone_is_no_pass(box):
    neon = MAP.replace("src/gpu/gpu_scale.cpp", "src/backends/neon/NeonOther.cpp")
    box.write({"neon.map": neon}, rule("forbidden", from_=WORKLOADS, to="src/backends/neon/"))
    for extra in ([], ["neon.map"]):
        result = run("check", shared("armnn-five-maps"), *extra, expect=2)
        assert result.code == 2
        assert "names without folders" in result.err and "--source-root" in result.err


def test_the_release_data_is_recovered_with_no_wrong_edge(box, armnn):
    def table(name):
        return [tuple(line.split("\t")) for line in shared(f"armnn-21.08/{name}").read_text().splitlines()[1:]]

    path_of = {decode_page_name(page.removesuffix(".html")): path for page, path in table("pages.tsv")}
    name_only = {file["path"] for file in graph(armnn)["files"] if file["kind"] == "name-only"}
    found = {tuple(path_of[path] if path in name_only else path for path in edge) for edge in edges(armnn)}
    truth = set(table("includes.tsv"))
    assert len(truth) == 3502
    assert found <= truth and len(found) >= 0.99 * len(truth)


@pytest.mark.parametrize(("start", "end", "sources"), [("cl", "neon", 27), ("neon", "cl", 21)])
def test_the_release_has_one_leak_each_way(box, armnn, start, end, sources):
    box.write(config=rule("forbidden", from_=f"src/backends/{start}/workloads/", to=f"src/backends/{end}/"))
    [finding] = check(armnn).findings
    assert (finding["path"], len(finding["sources"])) == ("src/backends/aclCommon/ArmComputeUtils.hpp", sources)
    assert (
        len(run("why", f"src/backends/{start}/workloads/", f"src/backends/{end}/", armnn, "--format=json").json["cut"])
        == 1
    )


def test_a_saved_graph_gives_the_same_findings(box, armnn):
    box.write(config='extends = ["armnn"]\n' + rule("max-includes", limit=100) + rule("acyclic", "c"))
    for data in (armnn, shared("armnn-five-maps")):
        run("graph", data, "--output", "graph.json")
        assert check("graph.json").findings == check(data).findings != []


def test_why_on_the_five_maps(box):
    result = run("why", "ClTileWorkload.cpp", "NeonBaseWorkload.hpp", shared("armnn-five-maps"))
    names = re.findall(r"(?m)^    (?:→ )?(\S+)(?:  \(.+\))?$", result.out)
    assert names == [
        WORKLOADS + "ClTileWorkload.cpp",
        "ArmComputeUtils.hpp",
        "NeonReduceWorkload.hpp",
        "NeonBaseWorkload.hpp",
    ]


def random_picture(generator):
    """A DOT graph written depth first, as Doxygen writes it, and its edges."""
    count = generator.randint(3, 45)
    linked = [index == 0 or generator.random() < 0.7 for index in range(count)]
    children = [
        generator.sample(range(index + 1, count), min(count - index - 1, generator.randint(1, 5)))
        for index in range(count)
    ]
    numbers, lines, truth = {}, [], set()

    def visit(node):
        numbers[node] = len(numbers) + 1
        label = r"\l".join("x" * generator.randint(3, 17) for _ in range(generator.choice([1, 1, 2, 3])))
        link = f'URL="$f{node}_8h.html",' if linked[node] and node else ""
        lines.append(f'Node{numbers[node]} [label="{label}",{link}tooltip=" ",height=0.2,width=0.4];')
        for child in children[node] if linked[node] else ():
            number = numbers.get(child, len(numbers) + 1)
            lines.append(f"Node{numbers[node]} -> Node{number};")
            truth.add((numbers[node], number))
            if child not in numbers:
                visit(child)

    visit(0)
    return 'digraph "src/root.cpp" {node [fontsize=10,shape=record];\n' + "\n".join(lines) + "}\n", truth


def test_no_inferred_edge_is_ever_false():
    generator = random.Random(1)
    pictures = [random_picture(generator) for _ in range(300)]
    maps = subprocess.run(
        [need("dot"), "-Tcmapx"], input="".join(text for text, _ in pictures), text=True, capture_output=True
    ).stdout
    drawings = list(read_maps(maps, "random"))
    assert len(drawings) == len(pictures)
    for drawing, (_, truth) in zip(drawings, pictures):
        assert {edge[:2] for edge in drawing.edges} <= truth
    assert sum(len(drawing.edges) for drawing in drawings) > 1500


@pytest.mark.parametrize("version", ["system", "1.9.7"])
@pytest.mark.parametrize("keep_names", [True, False])
def test_a_namesake_is_no_self_cycle(box, tmp_path, version, keep_names):
    box.write({"src/cl/Utils.hpp": '#include "../Utils.hpp"\n', "src/Utils.hpp": "#include <vector>\n"})
    html = doxygen(
        box.root, tmp_path / "docs", version, HAVE_DOT="YES", INCLUDED_BY_GRAPH="YES" if keep_names else "NO"
    )
    (tmp_path / "maps").mkdir()
    for index, file in enumerate(html.glob("*__incl.map")):
        shutil.copy(file, tmp_path / "maps" / (file.name if keep_names else f"{index}.txt"))
    assert check(tmp_path / "maps", "--source-root", tmp_path / "maps").findings == []
    assert edges(tmp_path / "maps") == {("src/cl/Utils.hpp", "src/Utils.hpp")}


def test_other_maps_in_a_folder_are_passed_over(box, tmp_path):
    box.write(
        {
            "src/a/a.h": '#include "b/b.h"\nstruct A : B { void f() { g(); } };\n',
            "src/b/b.h": "struct B {};\nvoid g() {}\n",
        }
    )
    html = doxygen(box.root, tmp_path / "docs", HAVE_DOT="YES", CALL_GRAPH="YES", DIRECTORY_GRAPH="YES")
    (tmp_path / "maps").mkdir()
    others = [shutil.copy(file, tmp_path / "maps") for file in html.glob("*.map") if "__incl" not in file.name]
    assert len(others) >= 4
    assert run("check", tmp_path / "maps", expect=2).code == 2
    shutil.copy(html / "a_8h__incl.map", tmp_path / "maps")
    assert [file["path"] for file in graph(tmp_path / "maps")["files"]] == ["src/a/a.h", "src/b/b.h"]


def essence(data):
    return [(each["from"], each["to"], each["evidence"]) for each in data["includes"]], [
        file["depth"] for file in data["files"]
    ]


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
    assert essence(graph("saved.txt")) == essence(graph("clean.txt"))
    assert len(edges("saved.txt")) >= 3


def test_several_maps_on_standard_input(box, monkeypatch):
    files = sorted(set((EXAMPLE / "maps").iterdir()) - set((EXAMPLE / "maps").glob("*__dep__*")))
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"".join(file.read_bytes() for file in files))))
    assert edges("-") == edges(*files) != set()


def test_a_map_from_before_1_8_15_gives_reach_only(box):
    box.write({"old.map": re.sub(r"(?m)^<area(?!.*href).*\n", "", MAP)})
    assert {each["evidence"] for each in graph("old.map")["includes"]} == {"reached"}
    assert "needs direct includes" in run("check", "old.map", expect=2).err


def test_a_map_with_exactly_the_node_limit_may_be_truncated(box):
    boxes = "".join(f'<area id="node{n}" href="$f{n}_8h.html" coords="{n},50,{n},70"/>\n' for n in range(2, 51))
    box.write(
        {"a.map": f'<map id="src/a.c">\n<area id="node1" coords="0,0,9,20"/>\n{boxes}</map>'},
        rule("forbidden", from_="a.c", to="x.h"),
    )
    assert "DOT_GRAPH_MAX_NODES" in check("a.map").messages("coverage")[0]


def test_the_sources_place_names_and_give_lines(box):
    [finding] = check("--config", EXAMPLE / "incguard.toml", EXAMPLE / "maps" / "gpu__scale_8cpp__incl.map").findings
    assert (finding["path"], finding["line"], finding["chain"][0]["line"]) == ("src/common/helpers.hpp", 4, 3)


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
def test_page_names(page, name):
    assert decode_page_name(page) == name


def test_a_depth_that_only_a_maps_rows_show_gets_no_advice_on_what_to_remove(box):
    name = save_graph(box, {"a.cpp": {"depth": 3}, "b.h": {}}, [("a.cpp", "b.h", "reached")])
    box.write(config=rule("max-depth", limit=2))
    report = run("check", name).out
    assert "The map shows this depth, but not the chain." in report
    assert "Removing" not in report
