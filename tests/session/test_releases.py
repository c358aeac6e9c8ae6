"""Releases side by side: which inputs a project has, and that each release is judged alone."""

import random
import shutil

import pytest
from docs_repository import CL_A, CL_B, CLEAN, FORMS, INDEPENDENT, leaking, publish, sites_and_paths
from support import LEAK, NO_NEON, check, rule, run, symlink

import incguard
from incguard.reports import CHECK_FORMATS

UTIL = "src/backends/common/Util.hpp"


@pytest.fixture
def pages(box):
    return box.write(config=INDEPENDENT)


@pytest.mark.parametrize("form", FORMS)
def test_no_chain_is_stitched_from_two_clean_releases(pages, form):
    publish(pages, "1.0", CLEAN, form)
    publish(pages, "2.0", leaking(UTIL) | {CL_A: "#include <map>\n", CL_B: "#include <map>\n"}, form)
    result = check()
    assert result.code == 0
    assert [site["site"] for site in result.json["summary"]["sites"]] == ["1.0", "2.0"]


@pytest.mark.parametrize("form", FORMS)
def test_a_finding_names_its_release_only_where_there_are_several(pages, form):
    publish(pages, "1.0", leaking(CL_A), form)
    publish(pages, "latest", leaking(CL_B), form)
    assert sites_and_paths(check()) == [("1.0", CL_A), ("latest", CL_B)]
    assert sites_and_paths(check("latest", "1.0")) == [("1.0", CL_A), ("latest", CL_B)]
    assert sites_and_paths(check("latest")) == [(None, CL_B)]


def random_sources(generator):
    paths = [f"src/{folder}/{folder}{number}.h" for folder in ("cl", "neon", "base") for number in range(4)]
    present = [paths[0], paths[4], *(path for path in paths if generator.random() < 0.8)]
    sources = {}
    for path in present:
        included = generator.sample(present, generator.randrange(3))
        sources[path] = "#include <vector>\n" + "".join(f'#include "{other[4:]}"\n' for other in included)
    return sources


@pytest.mark.parametrize("seed", range(12))
def test_the_findings_of_releases_together_are_those_of_each_alone(box, seed):
    generator = random.Random(seed)
    box.write(
        config=rule("independent", "apart", members=["cl*.h", "neon*.h"])
        + rule("acyclic", "cycles")
        + rule("max-depth", "depth", limit=2)
        + rule("max-dependents", "users", limit=3)
    )
    folders = ["1.9", "1.10", "latest"]
    for folder in folders:
        publish(box, folder, random_sources(generator), generator.choice(["site", "site", "maps"]))
    alone = [finding | {"site": folder} for folder in folders for finding in check(folder).findings]
    assert alone
    assert check().findings == alone


def test_sites_of_different_files_merge(box):
    sources = {"src/app/util.h": '#include "mid/util.h"\n', "src/mid/util.h": '#include "low/util.h"\n'}
    sources["src/low/util.h"] = "int low;\n"
    publish(box, "app", sources, INPUT="src/app")
    publish(box, "rest", sources, INPUT="src/mid src/low")
    box.write(config=rule("forbidden", from_="src/app/", to="src/low/"))
    result = check()
    assert sites_and_paths(result) == [(None, "src/mid/util.h")]
    assert result.json["summary"]["files"] == 3


def test_a_release_of_two_sites_is_named_by_the_folder_that_holds_them(pages):
    for release in ("1.0", "2.0"):
        publish(pages, f"{release}/backends", leaking(CL_A))
        publish(pages, f"{release}/tools", {"src/tools/tool.h": "#include <map>\n"})
    assert sites_and_paths(check()) == [("1.0", CL_A), ("2.0", CL_A)]


@pytest.mark.parametrize("inputs", [[], ["1.0/html", "1.0/xml", "2.0"]])
def test_the_html_and_xml_of_one_run_are_one_release(pages, inputs):
    publish(pages, "1.0", leaking(CL_A), "run", GENERATE_XML="YES", GENERATE_TAGFILE="../out/project.tag")
    publish(pages, "2.0", leaking(CL_B), "run")
    assert sites_and_paths(check(*inputs)) == [("1.0", CL_A), ("2.0", CL_B)]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("inputs", [[], ["current", "1.0", "2.0"]])
def test_a_folder_and_a_link_to_it_are_one_release(pages, form, inputs):
    publish(pages, "1.0", CLEAN, form)
    publish(pages, "2.0", leaking(CL_A), form)
    symlink("2.0", pages.root / "current")
    assert sites_and_paths(check(*inputs)) == [("2.0", CL_A)]


def test_a_site_at_the_root_may_hold_older_releases(pages):
    publish(pages, "new", leaking(CL_A))
    shutil.copytree(pages.root / "new", pages.root, dirs_exist_ok=True)
    shutil.rmtree(pages.root / "new")
    publish(pages, "1.0", leaking(CL_B))
    assert sites_and_paths(check()) == [("1.0", CL_B), (".", CL_A)]


@pytest.mark.parametrize(
    ("inputs", "sites"),
    [
        pytest.param('["*/"]', ["21.08", "24.02", "[x]", "latest"], id="every folder"),
        pytest.param('["*/", "!2[0-3].*/", "![x]"]', ["24.02", "latest"], id="some taken out"),
        pytest.param('[".", "!2*/"]', ["[x]", "latest"], id="taken out of the root"),
        pytest.param('["*/", "!2*/", "21.08"]', ["21.08", "[x]", "latest"], id="put back"),
        pytest.param('["[x]", "l*"]', ["[x]", "latest"], id="a name that exists is no pattern"),
    ],
)
def test_inputs_may_be_patterns(box, inputs, sites):
    publish(box, "latest", leaking(CL_A))
    for copy in ("21.08", "24.02", "[x]", ".hidden"):
        shutil.copytree(box.root / "latest", box.root / copy)
    box.write({"assets/logo.svg": "<svg/>"}, f"inputs = {inputs}\n" + INDEPENDENT)
    assert sites_and_paths(check()) == [(site, CL_A) for site in sites]


@pytest.mark.parametrize(
    ("inputs", "cause"),
    [('["v*/"]', "'v*/' matches no file or folder"), ('["[a"]', "bad pattern"), ('["!a/"]', "leaves nothing")],
)
def test_inputs_that_name_nothing_are_exit_2_with_the_line(box, inputs, cause):
    box.write(LEAK, f"\ninputs = {inputs}\n" + NO_NEON)
    result = run("check", expect=2)
    assert result.code == 2
    assert "incguard.toml:2: " in result.err
    assert cause in result.err


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("folder", [".", "latest"])
def test_our_own_files_and_reports_are_never_inputs(pages, form, folder):
    publish(pages, "latest", leaking(CL_A), form)
    inputs = [] if folder == "." else [folder]
    before = check(*inputs)
    for name in CHECK_FORMATS:
        assert run("check", *inputs, "--format", name, "--output", f"{folder}/report-{name}").code == 1
    assert run("baseline", *inputs, "--output", f"{folder}/other-baseline.json").code == 0
    assert run("stats", *inputs, "--format", "json", "--output", f"{folder}/stats.json").code == 0
    pages.write({f"{folder}/versions.json": '[{"version": "1.0"}]', f"{folder}/package.json": '{"version": "1"}'})
    assert check(*inputs) == before


def test_a_saved_graph_beside_the_docs_is_not_read_with_them(pages):
    publish(pages, "latest", leaking(CL_A))
    assert run("graph", "--output", "graph.json").code == 0
    publish(pages, "latest", CLEAN)
    assert check().findings == []
    shutil.rmtree(pages.root / "latest")
    assert sites_and_paths(check()) == [(None, CL_A)]


def test_what_git_ignores_is_no_release_and_no_source(pages):
    publish(pages, "latest", CLEAN)
    publish(pages, "_site/latest", leaking(CL_A))
    pages.write({".gitignore": "_site/\nvenv/\n", "venv/lib.h": ""}).commit()
    result = check()
    assert (result.code, result.json["summary"]["files"]) == (0, len(CLEAN))


@pytest.mark.parametrize("folder", [".", "cl"])
def test_a_stylesheet_does_not_make_sources_a_site(box, folder):
    box.write(LEAK | {f"{folder}/doxygen.css": ""}, NO_NEON)
    assert check(folder).places == [("common/util.h", 3)]


@pytest.mark.parametrize("command", [["graph"], ["stats"], ["why", "ClA.cpp", "Util.hpp"]])
def test_questions_about_a_graph_take_the_newest_release(pages, command):
    publish(pages, "1.9", CLEAN | {CL_A: ""})
    publish(pages, "1.10", CLEAN)
    answer = run(*command, expect=0)
    assert "1.10/, the newest of 2 releases" in answer.err
    assert run(*command, "1.10") == (0, answer.out, "")


@pytest.mark.parametrize("damage", ["missing page", "cut-off page", "nothing left", "cut-off map"])
def test_a_damaged_release_is_named_and_the_others_are_still_reported(pages, damage):
    form = "maps" if "map" in damage else "site"
    publish(pages, "1.0", CLEAN, form)
    publish(pages, "2.0", leaking(CL_A), form)
    for file in (pages.root / "1.0").glob("*_8*" if damage == "nothing left" else "ClA_8cpp*"):
        if "cut-off" in damage:
            file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
        else:
            file.unlink()
    result = check(expect=2)
    assert result.code == 2
    assert result.json["failures"]
    assert all(failure.startswith("In 1.0/: ") for failure in result.json["failures"])
    assert sites_and_paths(result) == [("2.0", CL_A)]
    assert run("baseline", expect=2).code == 2


def test_an_empty_xml_index_is_exit_2(pages):
    publish(pages, "1.0", CLEAN, "run", GENERATE_XML="YES")
    pages.write({"1.0/xml/index.xml": ""})
    result = run("check", "1.0/xml", expect=2)
    assert result.code == 2
    assert "index.xml" in result.err


def test_the_config_is_dead_only_where_no_release_needs_it(box):
    publish(box, "1.0", leaking(CL_A))
    publish(box, "2.0", CLEAN | {"src/backends/gpu/Gpu.cpp": "#include <map>\n"})
    members = [f"src/backends/{name}/" for name in ("cl", "neon", "gpu")]
    box.write(config=rule("independent", members=members, except_=[{"from": "ClA.cpp"}, {"from": "ClB.cpp"}]))
    result = check()
    assert result.code == 0
    assert result.messages("unused") == ["the exception from 'ClB.cpp' to '**, <**>' hides nothing. Remove it."]
    publish(box, "3.0", CLEAN)
    assert "In 3.0/: incguard.toml:4: in the rule 'r', members = 'src/backends/gpu/' matches no" in check(expect=2).err


def test_the_api_judges_each_release(pages):
    publish(pages, "1.0", leaking(CL_A))
    publish(pages, "2.0", leaking(CL_B))
    assert [(finding.site, finding.path) for finding in incguard.check().findings] == [("1.0", CL_A), ("2.0", CL_B)]
    with pytest.raises(incguard.IncguardError, match="2 releases"):
        incguard.load()
    assert run("baseline").code == 0
    assert incguard.check(incguard.load("1.0")).baselined == 1


def test_a_run_with_no_config_says_what_it_checked(box):
    box.write(LEAK)
    assert "only include cycles were checked. `incguard init`" in check().notices["no-config"]
    assert "no-config" not in check("--config", "recommended").notices


@pytest.mark.parametrize("jobs", [0, 1, 2])
def test_each_release_gets_its_own_maps_however_many_workers_parse_them(box, jobs):
    """There are enough maps for two workers. In each release another of the files has the leak."""
    leak = '<area shape="rect" id="node2" href="$neon_8h.html" title="" alt="" coords="0,50,9,59"/>\n'
    root = '<area shape="rect" id="node1" title="" alt="" coords="0,0,9,9"/>\n'
    for release in range(1, 4):
        for number in range(250):
            boxes = root + leak if number == release else root
            box.write({f"{release}.0/cl{number}_8h__incl.map": f'<map id="cl/cl{number}.h">\n{boxes}</map>\n'})
    box.write(config=rule("forbidden", "no-neon", **{"from": "cl/", "to": "neon.h"}))
    findings = [finding for finding in incguard.check(jobs=jobs).findings if finding.type == "forbidden"]
    assert [(finding.site, finding.path) for finding in findings] == [
        ("1.0", "cl/cl1.h"),
        ("2.0", "cl/cl2.h"),
        ("3.0", "cl/cl3.h"),
    ]
