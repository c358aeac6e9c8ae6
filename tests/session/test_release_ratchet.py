"""The baseline and --since, where releases lie side by side."""

import json
import shutil

import pytest
from docs_repository import CL_A, CL_B, CLEAN, FORMS, INDEPENDENT, leaking, publish, sites_and_paths
from doxygen_support import doxygen
from support import check, rule, run, symlink

BASELINE = "incguard-baseline.json"


def record(*arguments):
    result = run("baseline", *arguments)
    assert result.code == 0, result.err
    return result.out


def recorded_paths(box):
    data = json.loads(box.read(BASELINE))
    sections = {None: data, **data.get("sites", {})}
    return {site: [entry["path"] for entry in section["entries"]] for site, section in sections.items()}


@pytest.fixture(params=FORMS)
def form(request):
    return request.param


@pytest.fixture
def pages(box, form):
    box.write(config=INDEPENDENT)
    publish(box, "1.9", leaking(CL_A), form)
    publish(box, "2.0", CLEAN, form)
    publish(box, "latest", CLEAN, form)
    return box


@pytest.fixture(params=["baseline", "since"])
def news(request, pages):
    """Gives the check that reports what is new."""
    if request.param == "baseline":
        record()
    pages.commit()
    options = ["--since", "HEAD"] if request.param == "since" else []
    return lambda *inputs: check(*inputs, *options)


def test_a_leak_that_returns_fails_though_an_old_release_has_it(pages, news, form):
    assert news().code == 0
    assert news("1.9").code == 0
    publish(pages, "latest", leaking(CL_A), form)
    assert sites_and_paths(news()) == [("latest", CL_A)]
    assert sites_and_paths(news("latest")) == [(None, CL_A)]


@pytest.mark.parametrize(
    ("release", "nearest", "new"),
    [
        pytest.param("1.10", "1.9", [CL_B], id="the one before"),
        pytest.param("2.1", "2.0", [CL_A, CL_B], id="not an older one"),
        pytest.param("1.0", "1.9", [CL_B], id="else the one after"),
    ],
)
def test_a_new_release_is_compared_with_the_nearest(pages, news, form, release, nearest, new):
    publish(pages, release, leaking(CL_A, CL_B), form)
    for result in (news(), news(release)):
        assert [path for _, path in sites_and_paths(result)] == new
        assert f"{release}/, so it was compared with {nearest}/" in result.notices["nearest-release"]


def test_since_takes_an_input_and_a_name_that_is_both_means_the_revision(pages, form):
    pages.commit()
    pages.git("tag", "1.9")
    publish(pages, "latest", leaking(CL_A, CL_B), form)
    assert sites_and_paths(check("latest", "--since", "./1.9")) == [(None, CL_B)]
    assert sites_and_paths(check("latest", "--since", "1.9")) == [(None, CL_A), (None, CL_B)]


def test_since_follows_a_link_as_it_was(box):
    box.write(config='inputs = ["latest"]\n' + INDEPENDENT)
    publish(box, "1.0", leaking(CL_A))
    symlink("1.0", box.root / "latest")
    box.commit()
    publish(box, "2.0", leaking(CL_A, CL_B))
    (box.root / "latest").unlink()
    symlink("2.0", box.root / "latest")
    assert sites_and_paths(check("--since", "HEAD")) == [(None, CL_B)]


def test_since_a_revision_with_no_docs_everything_is_new(box):
    box.write(config=INDEPENDENT).commit()
    publish(box, "latest", leaking(CL_A))
    assert sites_and_paths(check("--since", "HEAD")) == [(None, CL_A)]


def test_recording_one_release_leaves_the_others(pages, form):
    record("1.9")
    assert recorded_paths(pages) == {None: [], "1.9": [CL_A]}
    record()
    publish(pages, "2.0", leaking(CL_B), form)
    publish(pages, "latest", leaking(CL_B), form)
    record("2.0")
    assert recorded_paths(pages) == {None: [], "1.9": [CL_A], "2.0": [CL_B], "latest": []}


def test_a_fix_is_pruned_in_its_own_release_and_a_deleted_release_is_dropped(pages, form):
    publish(pages, "2.0", leaking(CL_A), form)
    record()
    publish(pages, "2.0", CLEAN, form)
    shutil.rmtree(pages.root / "latest")
    [fixed] = check().findings
    assert (fixed["type"], fixed["site"]) == ("unused", "2.0")
    record("--prune")
    assert recorded_paths(pages) == {None: [], "1.9": [CL_A], "2.0": []}


def test_format_1_applies_to_every_release_until_it_is_recorded_again(pages, form):
    entry = {"rule": "apart", "path": CL_A, "target": "src/backends/neon/NeonA.hpp", "sources": [CL_A]}
    pages.write({BASELINE: json.dumps({"version": 1, "entries": [entry]})})
    publish(pages, "2.0", leaking(CL_A), form)
    for inputs in ([], ["latest"]):
        assert check("--strict", *inputs).findings == []
    record("--prune", "latest")
    assert recorded_paths(pages) == {None: [CL_A]}
    record()
    assert recorded_paths(pages) == {None: [], "1.9": [CL_A], "2.0": [CL_A], "latest": []}


def test_writing_over_format_1_says_so(box):
    box.write(CLEAN | {BASELINE: '{"version": 1, "entries": []}'}, INDEPENDENT)
    assert "now in format 2" in record()
    assert "now in format 2" not in record()


def test_recording_one_rule_of_a_new_release_keeps_what_it_inherited(box):
    box.write(config=INDEPENDENT + rule("acyclic", "cycles"))
    publish(box, "1.0", leaking(CL_A))
    publish(box, "latest", CLEAN)
    record()
    publish(box, "1.1", leaking(CL_A))
    record("--rule", "cycles")
    assert check().code == 0


@pytest.mark.parametrize("prune", [[], ["--prune"]])
@pytest.mark.parametrize(
    "settings",
    [
        pytest.param({"INPUT": f"src/backends/neon {CL_A}", "SOURCE_BROWSER": "YES"}, id="a file outside INPUT"),
        pytest.param({"VERBATIM_HEADERS": "NO"}, id="a branch that Doxygen did not take"),
    ],
)
def test_docs_do_not_fix_what_they_do_not_show_of_the_sources(box, tmp_path, settings, prune):
    box.write(CLEAN | {CL_B: '#ifdef NEON\n#include "backends/neon/NeonA.hpp"\n#endif\n'}, INDEPENDENT)
    record()
    before = box.read(BASELINE)
    html = doxygen(box.root, tmp_path / "docs", **settings)
    assert check(html).messages("unused") == []
    record(html, *prune)
    assert box.read(BASELINE) == before


def test_docs_fix_the_entry_of_a_file_that_the_sources_show_to_be_deleted(box, tmp_path):
    box.write(leaking(CL_B), INDEPENDENT)
    record()
    (box.root / CL_B).unlink()
    html = doxygen(box.root, tmp_path / "docs", SOURCE_BROWSER="YES")
    assert "is fixed" in check(html).messages("unused")[0]


def test_with_no_sources_only_a_new_record_drops_the_entry_of_a_file_that_the_docs_lack(box):
    box.write(config=INDEPENDENT)
    publish(box, "latest", leaking(CL_B))
    record()
    publish(box, "latest", {path: text for path, text in CLEAN.items() if path != CL_B})
    result = check()
    assert result.findings == []
    assert CL_B in result.notices["baseline-uncovered"]
    record("--prune")
    assert recorded_paths(box) == {None: [CL_B]}
    record()
    assert recorded_paths(box) == {None: []}


def test_since_reports_a_new_include_that_leaves_the_docs_behind_an_old_one(box):
    box.write(config='extends = ["armnn"]\n')
    publish(box, "latest", leaking(CL_A), INPUT="src/backends/cl src/backends/common")
    box.commit()
    assert check("--since", "HEAD").findings == []
    publish(box, "latest", leaking(CL_A, CL_B), INPUT="src/backends/cl src/backends/common")
    [doubt] = check("--since", "HEAD").findings
    assert (doubt["type"], doubt["path"]) == ("coverage", CL_B)
    assert doubt["origin"]["path"] == "latest/ClB_8cpp_source.html"
    assert doubt["origin"]["line"] > 1


def test_the_baseline_remembers_enough_to_name_the_include_that_raised_many_values(box):
    sources = {f"src/user{number}.h": '#include "mid.h"\n' for number in range(4)}
    sources |= {"src/mid.h": '#include "base.h"\n', "src/base.h": "int base;\n"}
    box.write(config=rule("max-depth", limit=1))
    for release in ("1.0", "latest"):
        publish(box, release, sources)
    record()
    publish(box, "latest", sources | {"src/base.h": '\n#include "new.h"\n', "src/new.h": "int added;\n"})
    [block] = [line for line in run("check").out.splitlines() if ": error: " in line]
    assert block.startswith("latest/base_8h_source.html:")
    assert len(check().findings) == 5
