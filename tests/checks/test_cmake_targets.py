"""cmake-targets: a target may include only the headers of the targets that it links."""

import os
import re
import shutil

import pytest
from cmake_support import START, WITH_BOTH_CMAKES, configure, run_cmake, run_commands_in
from rule_cases import includes
from support import Sandbox, check, rule, run

import incguard

TARGETS = START + (
    "include_directories(include)\n"
    "add_library(log log.c include/log.h)\n"
    "add_library(net net.c include/net.h)\n"
    "target_link_libraries(net PRIVATE log)\n"
    "add_executable(app main.c)\n"
    "target_link_libraries(app PRIVATE net)\n"
)
CLEAN = {
    "CMakeLists.txt": TARGETS,
    "include/log.h": "",
    "include/net.h": "",
    "log.c": includes("<log.h>"),
    "net.c": includes("<net.h>", "<log.h>"),
    "main.c": includes("<net.h>"),
}
RULE = rule("cmake-targets")
APP_USES_LOG = {"main.c": includes("<net.h>", "<log.h>")}


def project(box, age="new", changes=(), config=RULE):
    box.write(CLEAN | dict(changes), config)
    configure(box, age)
    return box


@WITH_BOTH_CMAKES
def test_declared_includes_pass(box, age):
    project(box, age)
    assert check("--strict", expect=0).json["summary"]["readings"] == ["CMake's reply"]


@WITH_BOTH_CMAKES
def test_a_finding_names_both_targets_and_the_line_to_edit(box, age):
    project(box, age, APP_USES_LOG)
    report = check("--config", "cmake", expect=1)
    assert report.places == [("main.c", 2)]
    assert report.messages("cmake-targets") == [
        "app includes a header of log, which it does not link: "
        "add target_link_libraries(app PRIVATE log) at CMakeLists.txt:9"
    ]


@WITH_BOTH_CMAKES
def test_a_header_that_others_include_needs_a_public_link(box, age):
    project(box, age, {"include/net.h": includes("<log.h>")})
    report = check()
    assert report.places == [("include/net.h", 1)]
    assert "net links log only privately" in report.out
    box.append("CMakeLists.txt", re.search(r"target_link_libraries\(net PUBLIC log\)", report.out)[0])
    configure(box, age)
    assert check().findings == []


def test_a_header_that_only_its_target_includes_may_use_private_links(box):
    project(box, changes={"include/net.h": includes("<log.h>"), "main.c": ""})
    assert check().findings == []


def test_the_includes_between_two_targets_are_one_block_with_one_remedy(box):
    unlinked = TARGETS.replace("target_link_libraries(net PRIVATE log)\n", "")
    project(box, changes={"CMakeLists.txt": unlinked, "include/net.h": includes("<log.h>")})
    assert check().places == [("include/net.h", 1), ("net.c", 2)]
    text = run("check").out
    assert re.findall(r"target_link_libraries\(.*?\)", text) == ["target_link_libraries(net PUBLIC log)"]
    assert "The same at net.c:2." in text


def test_a_link_that_would_make_a_cycle_is_said_to(box):
    project(box, changes={"log.c": includes("<net.h>")})
    assert (
        check()
        .messages("cmake-targets")[0]
        .endswith("remove the include, since net depends on log by a link or an include")
    )


@WITH_BOTH_CMAKES
def test_the_line_to_edit_is_outside_helper_functions(box, age):
    helper = "function(program name)\nadd_executable(${name} main.c)\ntarget_link_libraries(${name} net)\nendfunction()"
    lists = TARGETS.partition("add_executable")[0] + "include(helper.cmake)\nprogram(app)\n"
    project(box, age, {**APP_USES_LOG, "CMakeLists.txt": lists, "helper.cmake": helper})
    assert check().messages("cmake-targets")[0].endswith(" at CMakeLists.txt:9")


def test_the_reply_gives_each_targets_macros(box):
    lists = TARGETS + "target_compile_definitions(app PRIVATE LOGGING=0)\n"
    project(box, changes={"CMakeLists.txt": lists, "main.c": "#if LOGGING\n#include <log.h>\n#endif\n"})
    assert check().findings == []


def test_a_header_goes_with_the_source_of_its_name(box):
    project(box, changes={**APP_USES_LOG, "CMakeLists.txt": TARGETS.replace(" include/log.h", "")})
    assert check().places == [("main.c", 2)]


def test_a_header_with_no_owner_is_followed_and_doubted(box):
    project(box, changes={"main.c": includes("<extra.h>"), "include/extra.h": includes("<log.h>")})
    report = check()
    assert report.places == [("include/extra.h", 1)]
    [doubt] = report.messages("coverage")
    box.write(config=RULE + re.search(r"owners = \{.*\}", doubt)[0])
    assert check().messages("coverage") == []


def test_owners_override_cmake(box):
    project(box, changes=APP_USES_LOG, config=rule("cmake-targets", owners={"net": "include/log.h"}))
    assert check().places == [("log.c", 1)]


def test_an_owner_that_is_no_target(box):
    project(box, config=rule("cmake-targets", owners={"nett": "include/log.h"}))
    assert "Did you mean 'net'" in check(expect=2).err


def test_unused_links_are_reported_only_on_request(box):
    project(box, changes={"net.c": includes("<net.h>")})
    assert check().findings == []
    box.write(config=rule("cmake-targets", unused=True))
    [finding] = check().findings
    assert (finding["path"], finding["line"]) == ("CMakeLists.txt", 7)
    assert finding["message"].startswith("net links log, but")


@WITH_BOTH_CMAKES
def test_add_dependencies_is_no_link(box, age):
    lists = TARGETS + "add_executable(tool tool.c)\nadd_dependencies(tool log)\n"
    project(box, age, {"CMakeLists.txt": lists, "tool.c": includes("<log.h>")})
    assert [finding["path"] for finding in check("--strict", expect=1).findings] == ["tool.c"]


def test_a_target_that_graphviz_hides_is_a_doubt(box):
    project(box, "old", {"CMakeGraphVizOptions.cmake": "set(GRAPHVIZ_EXECUTABLES OFF)"})
    assert "does not show whether app links net" in check(expect=0).messages("coverage")[0]


def test_a_link_that_graphviz_hides_is_a_doubt(box):
    project(box, "old", {"CMakeGraphVizOptions.cmake": "set(GRAPHVIZ_IGNORE_TARGETS log)"})
    assert "does not show whether net links log" in check(expect=0).messages("coverage")[0]


@WITH_BOTH_CMAKES
def test_the_commands_for_a_missing_reply_work(box, age):
    box.write(CLEAN | APP_USES_LOG, RULE)
    run_commands_in(box, age, run("check", expect=2).err)
    assert check().places == [("main.c", 2)]


def test_the_command_for_missing_graphviz_output_works(box):
    box.write(CLEAN, RULE)
    configure(box, "old", with_graphviz=False)
    run_commands_in(box, "old", run("check", expect=2).err)
    check(expect=0)


@WITH_BOTH_CMAKES
def test_a_stale_reply(box, age, settled):
    project(box, age)
    check("--strict", expect=0)
    os.utime(box.root / "CMakeLists.txt")
    [doubt] = check("--strict", expect=1).messages("coverage")
    assert "stale: it was configured before CMakeLists.txt changed" in doubt
    run_cmake(box, age, *re.search("`cmake (.*)`", doubt)[1].split())
    check("--strict", expect=0)


@pytest.mark.parametrize("name", ["index-", "codemodel-", "target-net"])
def test_a_reply_that_is_cut_off(box, name):
    project(box)
    [path] = (box.root / "build/.cmake/api/v1/reply").glob(f"{name}*")
    path.write_bytes(path.read_bytes()[:200])
    error = run("check", expect=2).err
    assert "cut off" in error
    assert path.name in error
    run_commands_in(box, "new", error)
    check(expect=0)


def test_graphviz_output_that_is_cut_off(box):
    project(box, "old")
    box.write({"build/any.name": box.read("build/any.name")[:-40]})
    assert "any.name: it is cut off" in run("check", expect=2).err


def test_a_reply_from_another_tree(box, tmp_path):
    other = project(Sandbox(tmp_path / "other"))
    box.write(CLEAN, RULE)
    shutil.copytree(other.root / "build", box.root / "build")
    assert "configured from another source tree" in run("check", expect=2).err


def test_of_several_builds_one_must_be_named(box):
    project(box)
    configure(box, build="out/debug")
    assert "several build folders" in run("check", expect=2).err
    box.write(config=rule("cmake-targets", build="out/debug"))
    check(expect=0)


def test_exceptions_suppressions_the_baseline_and_since(box):
    project(box).commit()
    box.write(APP_USES_LOG)
    assert check("--since", "HEAD").places == [("main.c", 2)]
    box.commit()
    check("--since", "HEAD", expect=0)
    box.write(config=rule("cmake-targets", except_=[{"from": "main.c", "reason": "for now"}]))
    check("--strict", expect=0)
    box.write({"main.c": "#include <log.h> // incguard: ignore[r] for now\n"}, RULE)
    check("--strict", expect=0)
    box.write(APP_USES_LOG)
    run("baseline")
    check("--strict", expect=0)
    box.write({"log.c": includes("<net.h>")})
    assert check().places == [("log.c", 1)]


@pytest.mark.parametrize("name", ["concise", "sarif", "github", "gitlab", "junit", "markdown", "html"])
def test_every_format(box, name):
    project(box, changes=APP_USES_LOG)
    assert "app includes a header of log" in run("check", "--format", name, expect=1).out


def test_a_graph_from_the_api(box):
    project(box, changes=APP_USES_LOG)
    assert [finding.path for finding in incguard.check(incguard.load()).findings] == ["main.c"]


def test_targets_as_components(box):
    project(box)
    table = run("graph", "--collapse", "targets", "--format", "json").json
    assert table["uses"] == {"app": ["net"], "log": [], "net": ["log"]}
    config = run("graph", "--collapse", "targets", "--format", "toml").out
    box.write(APP_USES_LOG, config)
    assert check().places == [("main.c", 2)]


def test_init_proposes_the_rule(box):
    box.write(CLEAN)
    configure(box)
    run("init")
    check(expect=0)
    box.write(APP_USES_LOG)
    assert check().messages("cmake-targets")


def test_init_says_how_to_configure_a_build(box):
    box.write(CLEAN)
    run("init")
    assert "codemodel-v2" in box.read("incguard.toml")
    check(expect=0)


@WITH_BOTH_CMAKES
def test_an_interface_link_that_is_written_twice_does_not_pass(box, age):
    lists = TARGETS.replace("target_link_libraries(net PRIVATE log)", "target_link_libraries(net INTERFACE log log)")
    project(box, age, {"CMakeLists.txt": lists})
    assert [finding["path"] for finding in check("--strict", expect=1).findings] == ["net.c"]


@WITH_BOTH_CMAKES
def test_static_libraries_that_link_each_other(box, age):
    lists = TARGETS.replace("PRIVATE log", "PUBLIC log") + "target_link_libraries(log PUBLIC net)\n"
    project(box, age, {"CMakeLists.txt": lists, "log.c": includes("<net.h>")})
    assert check().findings == []


def test_a_link_in_graphviz_output_that_cannot_be_read_is_not_taken_for_absent(box):
    project(box, "old")
    box.write({"build/any.name": box.read("build/any.name").replace('" -> "', '"\xa0->\xa0"')})
    assert "any.name: a link in it is not as CMake writes it" in run("check", expect=2).err


def test_an_include_that_one_target_finds_and_another_does_not_is_one_finding(box):
    targets = START + (
        "add_library(log log/log.c log/log.h)\n"
        "target_include_directories(log PUBLIC log)\n"
        "add_library(net net/net.c net/net.h)\n"
        "target_include_directories(net PUBLIC net)\n"
        "target_link_libraries(net PUBLIC log)\n"
    )
    files = {"log/log.c": includes("log.h"), "log/log.h": includes("net.h"), "net/net.c": includes("log.h")}
    box.write(files | {"net/net.h": "", "CMakeLists.txt": targets}, RULE)
    configure(box, "new")
    assert [(finding["path"], finding["severity"]) for finding in check().findings] == [("log/log.h", "error")]
