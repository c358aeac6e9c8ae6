"""Arm NN's published maps: five that were pasted as text, and all those of release 21.08."""

import re
import tarfile

import pytest
from support import check, edges, graph, rule, run, shared

from incguard.readers.doxygen.formats import decode_page_name

WORKLOADS = "src/backends/cl/workloads/"
NEON_MAP = """<map id="src/backends/neon/NeonOther.cpp" name="src/backends/neon/NeonOther.cpp">
<area shape="rect" id="node1" title=" " alt="" coords="5,5,90,32"/>
<area shape="rect" id="node2" href="$other_8h.html" title=" " alt="" coords="5,80,90,107"/>
</map>
"""


@pytest.fixture
def five_maps():
    return shared("armnn-five-maps")


def one_of_five(number):
    [path] = shared("armnn-five-maps").glob(f"00{number}*")
    return path


@pytest.fixture(scope="module")
def release_maps(tmp_path_factory):
    folder = tmp_path_factory.mktemp("armnn")
    with tarfile.open(shared("armnn-21.08/maps.tar.xz")) as archive:
        for member in archive:
            if member.isfile():
                name = member.name.rpartition("/")[2]
                (folder / name).write_bytes(archive.extractfile(member).read())
    return folder


def release_table(name):
    _heading, *rows = shared(f"armnn-21.08/{name}").read_text().splitlines()
    return [tuple(row.split("\t")) for row in rows]


def test_the_five_maps_have_one_error(box, five_maps):
    result = check("--config", "armnn", five_maps, expect=1)
    [error] = [finding for finding in result.findings if finding["severity"] == "error"]
    assert error["path"] == "ArmComputeUtils.hpp"
    assert error["target"] == "NeonReduceWorkload.hpp"
    assert error["sources"] == [WORKLOADS + "ClL2NormalizationFloatWorkload.cpp", WORKLOADS + "ClTileWorkload.cpp"]
    assert [step["to"] for step in error["chain"]] == ["ArmComputeUtils.hpp", "NeonReduceWorkload.hpp"]

    map_lines = one_of_five(2).read_text().splitlines()
    origin_line = map_lines[error["origin"]["line"] - 1]
    assert "_neon_reduce" in origin_line
    assert "_arm_compute" not in origin_line


def test_three_of_the_five_maps_are_clean(box):
    result = check("--config", "armnn", one_of_five(0), one_of_five(1), one_of_five(3))
    assert result.code == 0


@pytest.mark.parametrize(
    ("number", "boxes", "direct", "depth"),
    [(0, 66, 5, 9), (1, 92, 3, 10), (2, 103, 6, 12), (3, 65, 4, 10), (4, 102, 5, 12)],
)
def test_each_of_the_five_maps_has_its_size_and_depth(box, number, boxes, direct, depth):
    data = graph(one_of_five(number))
    [root] = [file for file in data["files"] if file["kind"] == "project"]
    evidence_from_root = [include["evidence"] for include in data["includes"] if include["from"] == root["path"]]
    assert len(data["files"]) == boxes
    assert root["depth"] == depth
    assert evidence_from_root.count("inferred") == direct

    total_limit = rule("max-includes", "total", limit=boxes - 2)
    direct_limit = rule("max-includes", "direct", files=root["path"], limit=0, direct=True)
    box.write(config=total_limit + direct_limit)
    findings = check(one_of_five(number)).rule_findings
    assert [finding["value"] for finding in findings] == [boxes - 1, direct]


@pytest.mark.parametrize("more_maps", [[], ["neon.map"]], ids=["no file in the folder", "one file in the folder"])
def test_a_folder_rule_on_names_alone_is_no_pass(box, five_maps, more_maps):
    box.write({"neon.map": NEON_MAP}, rule("forbidden", from_=WORKLOADS, to="src/backends/neon/"))
    result = run("check", five_maps, *more_maps, expect=2)
    assert "names without folders" in result.err
    assert "--source-root" in result.err


def test_why_on_the_five_maps(box, five_maps):
    result = run("why", "ClTileWorkload.cpp", "NeonBaseWorkload.hpp", five_maps)
    names = re.findall(r"(?m)^    (?:→ )?(\S+)(?:  \(.+\))?$", result.out)
    assert names == [
        WORKLOADS + "ClTileWorkload.cpp",
        "ArmComputeUtils.hpp",
        "NeonReduceWorkload.hpp",
        "NeonBaseWorkload.hpp",
    ]


def test_the_release_is_recovered_with_no_wrong_edge(box, release_maps):
    path_by_name = {}
    for page, path in release_table("pages.tsv"):
        path_by_name[decode_page_name(page.removesuffix(".html"))] = path
    true_paths = {}
    for file in graph(release_maps)["files"]:
        if file["kind"] == "name-only":
            true_paths[file["path"]] = path_by_name[file["path"]]
        else:
            true_paths[file["path"]] = file["path"]
    found = {(true_paths[source], true_paths[target]) for source, target in edges(release_maps)}
    truth = set(release_table("includes.tsv"))
    assert len(truth) == 3502
    assert found <= truth
    assert len(found) >= 0.99 * len(truth)


@pytest.mark.parametrize(("backend", "other_backend", "source_count"), [("cl", "neon", 27), ("neon", "cl", 21)])
def test_the_release_has_one_leak_each_way(box, release_maps, backend, other_backend, source_count):
    start = f"src/backends/{backend}/workloads/"
    end = f"src/backends/{other_backend}/"
    box.write(config=rule("forbidden", from_=start, to=end))
    [finding] = check(release_maps).findings
    assert finding["path"] == "src/backends/aclCommon/ArmComputeUtils.hpp"
    assert len(finding["sources"]) == source_count
    answer = run("why", start, end, release_maps, "--format=json").json
    assert len(answer["cut"]) == 1


@pytest.mark.parametrize("fixture", ["release_maps", "five_maps"])
def test_a_saved_graph_gives_the_same_findings(box, request, fixture):
    maps = request.getfixturevalue(fixture)
    box.write(config='extends = ["armnn"]\n' + rule("max-includes", limit=100) + rule("acyclic", "c"))
    run("graph", maps, "--output", "graph.json")
    findings = check(maps).findings
    assert findings != []
    assert check("graph.json").findings == findings
