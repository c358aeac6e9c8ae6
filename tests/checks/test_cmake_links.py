"""cmake-targets on what CMake's output hides or misstates, and its advice where CMake is particular."""

import os
import re
import shutil
import subprocess

import pytest
from cmake_project import (
    MAIN,
    OPTIONS_HEADER,
    RULE,
    TARGETS,
    THROUGH_NET,
    follow_advice,
    guarded,
    imported_library,
    next_tick,
    project,
)
from cmake_support import WITH_BOTH_CMAKES, cmake_program, configure, run_cmake
from rule_cases import includes
from support import Sandbox, check, rule, run

MULTI_CONFIG = ("-G", "Ninja Multi-Config")


@WITH_BOTH_CMAKES
def test_a_target_that_gets_a_header_from_a_link_does_not_own_it(box, age):
    lines = "target_sources(log PUBLIC log/log.h)\ntarget_link_libraries(net PRIVATE log)\n"
    project(box, age, lines + "target_link_libraries(app PRIVATE net)")
    assert check().places == MAIN


@WITH_BOTH_CMAKES
def test_an_interface_library_owns_the_headers_that_it_passes_on(box, age):
    lines = "add_library(h INTERFACE)\ntarget_sources(h INTERFACE h.h)\ntarget_link_libraries(net PRIVATE log h)"
    project(box, age, lines, {"h.h": "", "app/main.c": includes("h.h")})
    assert follow_advice(box, age) == {"target_link_libraries(app PRIVATE h)"}
    check("--strict", expect=0)


def test_a_private_file_set(box):
    lines = "target_sources(log PRIVATE FILE_SET HEADERS FILES own.h)\ntarget_link_libraries(app PRIVATE log)"
    project(box, "new", lines, {"own.h": "", "app/main.c": includes("own.h"), "log/log.c": includes("own.h")})
    assert check().places == MAIN
    assert "PRIVATE file set of log" in check().out


@WITH_BOTH_CMAKES
def test_each_target_that_compiles_a_source_needs_the_link(box, age):
    lines = "add_executable(test app/main.c)\nadd_executable(tool app/main.c)\ntarget_link_libraries(test PRIVATE log)"
    project(box, age, lines)
    assert follow_advice(box, age) == {f"target_link_libraries({name} PRIVATE log)" for name in ("app", "tool")}
    check("--strict", expect=0)


@pytest.mark.parametrize(("test", "places"), [("#ifdef", []), ("#ifndef", [("app/main.c", 2)])])
def test_a_shared_source_is_judged_with_each_targets_macros(box, test, places):
    lines = "add_executable(test app/main.c)\ntarget_link_libraries(test PRIVATE log)\n"
    source = f'{test} TESTING\n#include "log/log.h"\n#endif\n'
    project(box, "new", lines + "target_compile_definitions(test PRIVATE TESTING)", {"app/main.c": source})
    assert check().places == places


def test_a_macro_that_a_header_may_define_switches_nothing_off(box):
    lines = "add_executable(test app/main.c)\ntarget_link_libraries(test PRIVATE log)\n"
    files = {"app/main.c": '#include "main.h"\n#ifdef T\n#include "log/log.h"\n#endif\n', "app/main.h": "#define T\n"}
    project(box, "new", lines + "target_compile_definitions(test PRIVATE T)", files)
    assert check().places == [("app/main.c", 3)]


def test_a_shared_source_finds_each_targets_own_namesake(box):
    lines = "".join(
        f"target_sources({name} PRIVATE shared.c {name}/config.h)\ntarget_include_directories({name} PRIVATE {name})\n"
        for name in ("log", "net")
    )
    files = {"shared.c": includes("config.h"), "log/config.h": "", "net/config.h": "", "app/main.c": ""}
    project(box, "new", lines, files)
    check("--strict", expect=0)


def test_a_header_may_use_a_private_link_under_a_private_macro(box):
    lines = "target_link_libraries(net PRIVATE log)\ntarget_link_libraries(app PRIVATE net)\n"
    files = {"app/main.c": includes("net/net.h"), "net/net.h": '#ifdef IN_NET\n#include "log/log.h"\n#endif\n'}
    project(box, "new", lines + "target_compile_definitions(net PRIVATE IN_NET)", files)
    check("--strict", expect=0)
    project(box, "new", lines + "target_compile_definitions(net PUBLIC IN_NET)", files)
    assert check().places == [("net/net.h", 2)]


@WITH_BOTH_CMAKES
def test_each_configuration_needs_the_link(box, age):
    project(box, age, "target_link_libraries(app PRIVATE $<$<CONFIG:Debug>:log>)", options=MULTI_CONFIG)
    [finding] = check("--strict", expect=1).findings
    assert finding["path"] == "app/main.c"
    assert age == "old" or "does not link in RelWithDebInfo, Release" in finding["message"]


def test_an_include_and_a_link_that_are_both_for_one_configuration(box):
    source = '#ifndef NDEBUG\n#include "log/log.h"\n#endif\n'
    lines = "target_link_libraries(app PRIVATE $<$<CONFIG:Debug>:log>)"
    project(box, "new", lines, {"app/main.c": source}, MULTI_CONFIG)
    check("--strict", expect=0)


@WITH_BOTH_CMAKES
def test_a_header_that_leaks_an_imported_library(box, age, tmp_path):
    imported = imported_library(tmp_path)
    lines = "target_link_libraries(log PRIVATE ext::zz m)\ntarget_link_libraries(app PRIVATE log)"
    project(box, age, imported + lines, {"log/log.h": includes("<zz.h>")})
    assert check().places == [("log/log.h", 1)]
    assert follow_advice(box, age) == {"target_link_libraries(log PUBLIC ext::zz)"}
    check("--strict", expect=0)


def test_a_header_that_leaks_a_private_search_folder(box, tmp_path):
    Sandbox(tmp_path / "sdk").write({"zz.h": ""})
    lines = f"target_include_directories(log PRIVATE {tmp_path}/sdk)\ntarget_link_libraries(app PRIVATE log)"
    project(box, "new", lines, {"log/log.h": includes("<zz.h>")})
    assert follow_advice(box, "new") == {f"target_include_directories(log PUBLIC {tmp_path}/sdk)"}
    check("--strict", expect=0)


@WITH_BOTH_CMAKES
@pytest.mark.parametrize(
    ("keyword", "line"),
    [
        ("PUBLIC", "target_link_libraries(app PRIVATE log)"),
        ("PRIVATE", "target_include_directories(app PRIVATE ${CMAKE_BINARY_DIR}/made)"),
    ],
)
def test_the_advice_for_a_generated_header_holds_in_another_build_folder(box, age, keyword, line):
    lines = "configure_file(v.h.in made/v.h)\ntarget_include_directories(log %s ${CMAKE_CURRENT_BINARY_DIR}/made)"
    project(box, age, lines % keyword, {"v.h.in": "", "app/main.c": includes("v.h") + "int main(void) { return 0; }"})
    assert follow_advice(box, age) == {line}
    check("--strict", expect=0)
    shutil.rmtree("build")
    configure(box, age, build="other")
    run_cmake(box, age, "--build", "other")


@WITH_BOTH_CMAKES
def test_a_shared_library_needs_a_static_one_to_be_position_independent(box, age):
    files = {"log/log.c": "int count; int next(void) { return count++; }", "app/main.c": ""}
    files |= {"so.c": includes("log/log.h") + "int next(void); int f(void) { return next(); }"}
    project(box, age, "add_library(so SHARED so.c)\ntarget_link_libraries(log PRIVATE net)", files)
    assert check().messages("cmake-targets")[0].endswith(", and turn on POSITION_INDEPENDENT_CODE for log, net")
    box.append("CMakeLists.txt", "set_target_properties(log net PROPERTIES POSITION_INDEPENDENT_CODE ON)\n")
    configure(box, age)
    assert "POSITION" not in check().out
    follow_advice(box, age)
    run_cmake(box, age, "--build", "build", "--target", "so")


@pytest.mark.parametrize("spelling", ["<log.h>", "log.h"])
def test_a_header_that_only_the_missing_link_would_find(box, spelling):
    project(box, "new", "target_include_directories(log PUBLIC log)", {"app/main.c": includes(spelling)})
    assert [finding["severity"] for finding in check().findings] == ["error"]
    assert follow_advice(box, "new") == {"target_link_libraries(app PRIVATE log)"}


def test_under_an_if_such_a_header_may_be_another(box):
    project(box, "new", "target_include_directories(log PUBLIC log)", {"app/main.c": "#if A\n#include <log.h>\n#endif"})
    assert "may be a header of log" in check(expect=0).messages("coverage")[0]


@WITH_BOTH_CMAKES
def test_imported_targets_of_one_name(box, age):
    lines = "add_subdirectory(a)\nadd_library(dep INTERFACE IMPORTED)\ntarget_link_libraries(app PRIVATE dep)"
    inner = "add_library(dep INTERFACE IMPORTED)\ntarget_link_libraries(dep INTERFACE log)\n"
    project(box, age, lines, {"a/CMakeLists.txt": inner})
    assert [finding["path"] for finding in check("--strict", expect=1).findings] == ["app/main.c"]


@WITH_BOTH_CMAKES
@pytest.mark.parametrize(
    "lines",
    [
        "target_link_libraries(app PRIVATE $<LINK_ONLY:log>)",
        "target_sources(app PRIVATE $<TARGET_OBJECTS:log>)",
        "add_library(h INTERFACE)\nadd_dependencies(h log)\ntarget_link_libraries(app PRIVATE h)",
        "add_library(h INTERFACE)\ntarget_link_libraries(h INTERFACE log)\nadd_dependencies(app h)",
        "target_link_libraries(net PRIVATE log)\nadd_dependencies(net log)\ntarget_link_libraries(app PRIVATE net)",
    ],
)
def test_what_graphviz_draws_as_a_link_and_is_none(box, age, lines):
    project(box, age, lines, options=["-DKIND=OBJECT"])
    assert [finding["path"] for finding in check("--strict", expect=1).findings] == ["app/main.c"]


@pytest.mark.parametrize("keyword", ["", "PRIVATE", "PUBLIC"])
def test_a_link_beside_add_dependencies_is_real(box, keyword):
    project(box, "old", f"add_dependencies(app log)\ntarget_link_libraries(app {keyword} log)")
    check("--strict", expect=0)


def test_an_interface_library_that_graphviz_hides_is_a_doubt(box):
    lines = "add_library(h INTERFACE)\ntarget_link_libraries(h INTERFACE log)\ntarget_link_libraries(app PRIVATE h)"
    project(box, "old", lines, {"CMakeGraphVizOptions.cmake": "set(GRAPHVIZ_INTERFACE_LIBS FALSE)"})
    assert check(expect=0).messages("coverage")


@WITH_BOTH_CMAKES
def test_a_link_that_depends_on_the_consumer_is_a_doubt(box, age):
    lines = "target_link_libraries(net INTERFACE $<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:log>)\n"
    project(box, age, lines + "target_link_libraries(app PRIVATE net)")
    assert check(expect=0).messages("coverage")


def test_a_path_that_starts_like_a_flag_of_msvc(box):
    options = '"SHELL:-idirafter /Developer/Headers" "SHELL:-include ${CMAKE_SOURCE_DIR}/log/log.h"'
    project(box, "new", f"target_compile_options(app PRIVATE {options})", {"app/main.c": ""})
    assert [finding["target"] for finding in check().rule_findings] == ["log/log.h"]


def test_a_listed_file_that_was_not_read_is_a_doubt(box):
    files = {"net/scan.rl": includes("log/log.h"), "other.rl": includes("log/log.h"), "app/main.c": ""}
    project(box, "new", "target_sources(net PRIVATE net/scan.rl)", files)
    assert [finding["path"] for finding in check("--strict", expect=1).findings] == ["net/scan.rl"]
    assert "other.rl" not in check().messages("coverage")[0]


@WITH_BOTH_CMAKES
@pytest.mark.parametrize("first", ["app net", "app m", "${NAME} m"])
def test_the_advice_has_the_form_of_the_other_links(box, age, first):
    project(box, age, f"set(NAME app)\ntarget_link_libraries({first})")
    assert follow_advice(box, age) == {"target_link_libraries(app log)"}
    check("--strict", expect=0)


@WITH_BOTH_CMAKES
@pytest.mark.parametrize(("kind", "count"), [("OBJECT", 1), ("SHARED", 1), ("STATIC", 2)])
def test_links_that_together_would_close_a_cycle(box, age, kind, count):
    files = {"log/log.c": includes("net/net.h"), "net/net.c": includes("log/log.h"), "app/main.c": ""}
    project(box, age, "", files, [f"-DKIND={kind}"])
    assert ["a cycle" in message for message in check().messages("cmake-targets")] == [False, True]
    assert len(follow_advice(box, age)) == count


def test_a_program_cannot_be_linked(box):
    project(box, "new", "", {"app/main.h": "", "app/main.c": "", "log/log.c": includes("app/main.h")})
    assert "is a program and cannot be linked" in check().messages("cmake-targets")[0]
    assert not follow_advice(box, "new")


LINKED = "if(WITH_LOG)\ntarget_link_libraries(app PRIVATE log)\nelseif(FAIL)\nmessage(FATAL_ERROR no)\nendif()"


def staleness():
    [message] = [each for each in check("--strict", expect=1).messages("coverage") if "build is stale" in each]
    return message


@WITH_BOTH_CMAKES
def test_a_run_that_failed(box, age):
    project(box, age, LINKED, options=["-DWITH_LOG=ON"])
    next_tick()
    assert subprocess.run([cmake_program(age), "-DWITH_LOG=OFF", "-DFAIL=ON", "build"], capture_output=True).returncode
    assert "last run failed" in staleness()


def test_a_graph_of_an_earlier_run(box):
    project(box, "old", LINKED, options=["-DWITH_LOG=ON"])
    next_tick()
    run_cmake(box, "old", "-DWITH_LOG=OFF", "build")
    assert "without --graphviz" in staleness()
    run_cmake(box, "old", *re.search("`cmake (.*)`", staleness())[1].split())
    assert check().places == MAIN


@pytest.mark.parametrize("keyword", ["PRIVATE", "PUBLIC", ""])
def test_a_link_that_only_the_graph_of_an_earlier_run_has(box, keyword):
    project(box, "old", f"target_link_libraries(app {keyword} log)")
    next_tick()
    box.write({"CMakeLists.txt": TARGETS})
    next_tick()
    run_cmake(box, "old", "build")
    assert check(expect=1).errors[0]["path"] == "app/main.c"
    assert "without --graphviz" in staleness()


@WITH_BOTH_CMAKES
@pytest.mark.parametrize("glob", ["file(GLOB MORE CONFIGURE_DEPENDS app/*.c)", "aux_source_directory(app MORE)"])
def test_a_glob_that_takes_a_new_source(box, age, glob):
    project(box, age, f"{glob}\ntarget_sources(app PRIVATE ${{MORE}})", {"app/main.c": "", "app/old.c": ""})
    next_tick()
    box.write({"elsewhere/new.c": ""})
    check("--strict", expect=0)
    box.write({"app/new.c": includes("log/log.h")})
    assert "app/new.c came or went" in staleness()
    os.remove("app/new.c")
    os.rename("app/old.c", "app/renamed.c")
    assert "app/old.c came or went" in staleness()


def test_a_link_that_was_added_since_the_configure_is_no_error(box):
    project(box, "new", "")
    next_tick()
    box.append("CMakeLists.txt", "target_link_libraries(app PRIVATE log)\n")
    assert "stale" in check(expect=0).out


def test_allow_accepts_a_pair_and_no_other(box):
    project(box, "new", "").write(config=rule("cmake-targets", allow={"app": ["log"]}))
    box.write({"app/main.c": includes("log/log.h", "log/log.h")})
    check("--strict", expect=0)
    box.write({"app/main.c": includes("net/net.h")})
    assert check().places == MAIN
    assert check().messages("unused") == ["`allow` lets app use log, and nothing needs that."]


def test_a_guess_at_owners_is_a_few_patterns(box):
    headers = [f"{folder}/h{number}.h" for folder in ("log", "log/detail", "include/net", ".") for number in range(30)]
    headers = [os.path.normpath(path).replace(os.sep, "/") for path in headers]
    files = dict.fromkeys(headers, "") | {"log/log.c": includes(*headers[:60]), "net/net.c": includes(*headers[60:])}
    project(box, "new", "", files | {"app/main.c": ""})
    [warning] = check().messages("coverage")
    assert 'owners = { log = ["log/"], net = ["/*.h", "include/"] }' in warning
    box.write(config=RULE + re.search(r"owners = \{.*\}", warning)[0])
    check("--strict", expect=0)
    os.remove("incguard.toml")
    assert '# log = ["log/"]' in run("init", "--output", "-").out


def test_the_guess_gives_a_librarys_header_to_it_and_its_twin_and_not_to_a_test(box):
    lines = "add_library(log_shared SHARED log/log.c log/log.h)\ntarget_link_libraries(app PRIVATE log)\n"
    tests = {f"app/t{number}.c": includes("include/api.h") for number in range(3)}
    files = {"include/api.h": "", "log/log.c": includes("include/api.h"), **tests}
    project(box, "new", lines + f"target_sources(app PRIVATE {' '.join(tests)})", files)
    assert 'owners = { log = ["include/"], log_shared = ["include/"] }' in check().messages("coverage")[0]


@pytest.mark.parametrize("part", ["log/impl.c", "log/options.h"])
def test_the_guess_does_not_give_a_programs_part_to_the_library_beside_it(box, part):
    lines = "target_sources(app PRIVATE log/tool.c log/tool.h)\ntarget_link_libraries(app PRIVATE log)"
    project(box, "new", lines, {part: includes("log/tool.h"), "log/tool.c": includes(part), "log/tool.h": ""})
    [warning] = check().messages("coverage")
    box.write(config=RULE + re.search(r"owners = \{.*\}", warning)[0])
    check("--strict", expect=0)


def test_the_guess_leaves_out_a_header_that_unrelated_targets_share(box):
    lines = "add_executable(one one.c)\nadd_executable(two two.c)"
    users = dict.fromkeys(["one.c", "two.c", "app/main.c", "net/net.c"], includes("common/test.h"))
    project(box, "new", lines, {**users, "common/test.h": ""})
    [warning] = check().messages("coverage")
    assert "guess" not in warning


def test_the_guess_gives_no_program_a_header_that_another_includes(box):
    lines = "add_executable(one one.c deps/opt.c)\nadd_executable(two two.c)"
    users = dict.fromkeys(["one.c", "two.c"], includes("deps/vec.h"))
    project(box, "new", lines, {**users, "deps/vec.h": "", "deps/opt.c": "", "app/main.c": ""})
    [warning] = check().messages("coverage")
    assert "guess" not in warning


@WITH_BOTH_CMAKES
@pytest.mark.parametrize("listed", ["msg.h", "msg.c"])
def test_a_generated_header_has_an_owner(box, age, listed):
    lines = (
        "add_custom_command(OUTPUT msg.h msg.c COMMAND make-them)\ninclude_directories(${CMAKE_BINARY_DIR})\n"
        f"target_sources(log PRIVATE ${{CMAKE_BINARY_DIR}}/{listed})\n"
        "target_link_libraries(net PRIVATE log)\ntarget_link_libraries(app PRIVATE net)"
    )
    project(box, age, lines, {"net/net.h": includes("msg.h"), "app/main.c": includes("net/net.h")})
    assert follow_advice(box, age) == {"target_link_libraries(net PUBLIC log)"}
    check("--strict", expect=0)


@WITH_BOTH_CMAKES
def test_the_library_that_has_the_objects_is_told_to_pass_their_headers_on(box, age):
    lines = "add_library(whole SHARED $<TARGET_OBJECTS:log>)\ntarget_link_libraries(app PRIVATE whole)"
    project(box, age, lines, options=["-DKIND=OBJECT"])
    assert follow_advice(box, age) == ({"target_link_libraries(whole INTERFACE log)"} if age == "new" else set())
    check("--strict", expect=0 if age == "new" else 1)


def test_a_programs_header_is_not_said_to_leak(box):
    files = {"app/main.h": includes("log/log.h"), "net/net.c": includes("app/main.h")}
    project(box, "new", "target_link_libraries(app PRIVATE log)", files)
    assert check().places == [("net/net.c", 1)]


@WITH_BOTH_CMAKES
def test_the_advice_for_a_library_that_is_exported(box, age):
    lines = "install(TARGETS net EXPORT p)\ninstall(EXPORT p DESTINATION lib)"
    project(box, age, lines, {"net/net.c": includes("log/log.h"), "app/main.c": ""})
    assert follow_advice(box, age) == {"target_link_libraries(net PRIVATE $<BUILD_INTERFACE:log>)"}
    check("--strict", expect=0)


def test_a_precompiled_header_that_is_reused(box):
    lines = "target_sources(net PRIVATE pch.h)\ntarget_precompile_headers(net PRIVATE pch.h)\n"
    lines += "target_precompile_headers(app REUSE_FROM net)\n"
    lines += "target_link_libraries(net PRIVATE log)\ntarget_link_libraries(app PRIVATE log)"
    project(box, "new", lines, {"pch.h": includes("log/log.h")})
    check("--strict", expect=0)


def test_a_header_in_a_public_file_set_is_for_others_though_none_includes_it(box):
    lines = "target_sources(net PUBLIC FILE_SET HEADERS FILES api.h)\ntarget_link_libraries(net PRIVATE log)"
    project(box, "new", lines, {"api.h": includes("log/log.h"), "app/main.c": ""})
    assert check().places == [("api.h", 1)]


def test_an_edit_to_a_source_that_a_glob_leaves_out_is_not_stale(box):
    project(box, "new", "file(GLOB ALL app/*.c)", {"app/windows.c": "", "app/main.c": ""})
    next_tick()
    box.append("app/windows.c", "\n")
    check("--strict", expect=0)


@WITH_BOTH_CMAKES
def test_the_guess_follows_a_helper_that_keeps_the_headers_from_cmake(box, age):
    helper = "function(headers _ name)\nadd_library(${name} INTERFACE)\nendfunction()\nheaders(NAME one HDRS log/a.h)\n"
    project(box, age, helper + "target_link_libraries(app one)", {"log/a.h": "", "app/main.c": includes("log/a.h")})
    assert 'owners = { one = ["log/a.h"] }' in check().messages("coverage")[0]


@pytest.mark.parametrize(
    ("switch", "test"),
    [("#cmakedefine01 WITH_LOG", "#if"), ("#cmakedefine WITH_LOG", "#ifdef"), ("", "#ifdef")],
)
@pytest.mark.parametrize(("value", "count"), [("OFF", 0), ("ON", 1)])
def test_an_include_for_an_option_counts_only_if_that_is_on(box, switch, test, value, count):
    lines = "configure_file(options.h.in options.h)\ninclude_directories(${CMAKE_BINARY_DIR})\n"
    if not switch:
        lines += "if(WITH_LOG)\ntarget_compile_definitions(app PRIVATE WITH_LOG)\nendif()"
    source = f'#include "options.h"\n{test} WITH_LOG\n#include "log/log.h"\n#endif\n'
    files = {"options.h.in": f"#ifndef G\n#define G\n{switch}\n#endif\n", "app/main.c": source}
    project(box, "new", lines, files, [f"-DWITH_LOG={value}"])
    assert len(check().errors) == count
    box.commit()
    assert len(check().errors) == count


@WITH_BOTH_CMAKES
def test_an_imported_library_whose_headers_are_in_the_project(box, age):
    lines = "add_library(z::z INTERFACE IMPORTED)\ntarget_include_directories(z::z INTERFACE ${CMAKE_SOURCE_DIR}/sdk)\n"
    lines += "target_link_libraries(z::z INTERFACE zz)\n"
    lines += "target_link_libraries(log PRIVATE z::z)\ntarget_link_libraries(app PRIVATE log)"
    project(box, age, lines, {"sdk/zz.h": "", "log/log.h": includes("zz.h"), "log/log.c": includes("log.h")})
    assert follow_advice(box, age) == {"target_link_libraries(log PUBLIC z::z)"}
    check("--strict", expect=0)


def test_a_source_that_is_made_from_a_template(box):
    lines = "configure_file(made.c.in made.c)\ntarget_sources(net PRIVATE ${CMAKE_BINARY_DIR}/made.c)"
    project(box, "new", lines, {"made.c.in": includes("log/log.h"), "app/main.c": ""}).commit()
    assert "made.c.in" in check(expect=0).messages("coverage")[0]
    box.write(config='endings = [".c.in"]\n' + RULE)
    assert check().places == [("made.c.in", 1)]


def test_the_advice_is_plain_after_a_helpers_link_that_the_old_reply_lacks(box):
    helper = "function(uses name library)\ntarget_link_libraries(${name} ${library})\nendfunction()"
    box.write({"build/.cmake/api/v1/query/cmakeFiles-v1": ""})
    project(box, "old", "include(uses.cmake)\nadd_library(i INTERFACE)\nuses(app i)", {"uses.cmake": helper})
    assert follow_advice(box, "old") == {"target_link_libraries(app log)"}


def test_a_generated_header_holds_only_for_the_targets_that_include_it(box):
    files = {"options.h.in": "#cmakedefine ON\n", "app/main.c": guarded("#ifndef ON")}
    files["net/net.c"] = includes("options.h") + guarded("#ifndef ON")
    project(box, "new", OPTIONS_HEADER, files, ["-DON=1"]).commit()
    assert check().places == [("app/main.c", 2)]


def test_an_option_stays_off_past_an_undef_and_another_builds_header(box):
    files = {"options.h.in": "#undef LOG\n#cmakedefine LOG\n", "gyp/platform.h": "#define LOG\n"}
    project(box, "new", OPTIONS_HEADER, files | {"app/main.c": includes("options.h") + guarded("#ifdef LOG")}).commit()
    assert check().errors == []


@pytest.mark.parametrize(
    ("lines", "test", "count"),
    [
        ("add_compile_definitions(NDEBUG)\ntarget_compile_options(app PRIVATE -UNDEBUG)", "#ifndef NDEBUG", 1),
        ("if(MSVC)\nadd_definitions(-D__SSE2__)\nendif()", "#ifdef __SSE2__", 1),
        ('if(LOG)\nset(CMAKE_C_FLAGS "${CMAKE_C_FLAGS} -DLOG")\nendif()', "#ifdef LOG", 0),
        ("if(LOG)\nset_property(TARGET app PROPERTY COMPILE_DEFINITIONS LOG)\nendif()", "#ifdef LOG", 0),
    ],
)
def test_other_ways_to_set_a_macro(box, lines, test, count):
    project(box, "new", lines, {"app/main.c": guarded(test)})
    assert len(check().errors) == count


def test_a_test_that_compiles_a_librarys_source_does_not_excuse_its_header(box):
    lines = THROUGH_NET.format("PRIVATE") + "\nadd_executable(a_test net/net.c)\ntarget_link_libraries(a_test log)"
    project(box, "new", lines, {"net/net.h": includes("log/log.h"), "app/main.c": includes("net/net.h")})
    assert follow_advice(box, "new") == {"target_link_libraries(net PUBLIC log)"}


@WITH_BOTH_CMAKES
@pytest.mark.parametrize("spelling", ["q/q.h", "<q/q.h>"])
def test_a_library_of_headers_that_nothing_links(box, age, spelling):
    lines = "add_library(q INTERFACE)\n"
    lines += "target_include_directories(q INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/dep/include>)"
    project(box, age, lines, {"dep/include/q/q.h": "", "app/main.c": includes(spelling)})
    assert follow_advice(box, age) == {"target_link_libraries(app PRIVATE q)"}
    assert check().errors == []


def test_the_advice_for_a_library_that_is_exported_from_the_build(box):
    lines, files = "export(TARGETS net FILE net.cmake)", {"net/net.c": includes("log/log.h"), "app/main.c": ""}
    project(box, "old", lines, files)
    assert "and add log to the export set of net" in check().messages("cmake-targets")[0]
    project(box, "new", lines, files)
    assert follow_advice(box, "new") == {"target_link_libraries(net PRIVATE $<BUILD_LOCAL_INTERFACE:log>)"}


def test_a_lexer_is_judged_for_the_target_that_compiles_its_output(box):
    lines = "add_custom_command(OUTPUT scan.c COMMAND flex)\ntarget_sources(net PRIVATE ${CMAKE_BINARY_DIR}/scan.c)"
    project(box, "new", lines, {"net/scan.l": '%{\n#include "log/log.h"\n%}\n%%\n', "app/main.c": ""})
    assert check().places == [("net/scan.l", 2)]


HEADER_ONLY = (
    "add_library({0} INTERFACE)\ntarget_include_directories({0} INTERFACE {1})\ntarget_link_libraries(app {0})"
)


@WITH_BOTH_CMAKES
@pytest.mark.parametrize(("name", "folder", "places"), [("api", "log", []), ("log_options", ".", MAIN)])
def test_an_interface_library_shares_the_headers_in_one_librarys_folder(box, age, name, folder, places):
    project(box, age, HEADER_ONLY.format(name, folder))
    assert check().places == places


@WITH_BOTH_CMAKES
@pytest.mark.parametrize("home", ["vendor", "build/_deps"])
def test_the_header_only_form_of_a_library(box, age, home):
    lines = "add_library(f f.c include/f.h)\nadd_library(other f.c include/other.h)\n"
    lines += "add_library(f-header-only INTERFACE)\ntarget_include_directories(f-header-only INTERFACE include)\n"
    files = {f"{home}/{path}": "" for path in ("f.c", "include/f.h", "include/other.h")}
    files |= {f"{home}/CMakeLists.txt": lines, ".gitignore": "build/\n", "app/main.c": includes("f.h", "other.h")}
    project(box, age, f"add_subdirectory({home} fetched)\ntarget_link_libraries(app f-header-only)", files).commit()
    assert check().places == [("app/main.c", 2)]


@WITH_BOTH_CMAKES
def test_a_tool_does_not_own_the_header_of_the_library_of_its_name(box, age):
    lines = "add_library(q INTERFACE)\ntarget_include_directories(q INTERFACE include)\nadd_executable(tool src/q.c)\n"
    lines += "target_link_libraries(tool q)\ntarget_link_libraries(app q)"
    files = {"include/q.h": "", "src/q.c": includes("q.h") + "int main(void) {}\n", "app/main.c": includes("q.h")}
    project(box, age, lines, files)
    assert 'owners = { q = ["include/"] }' in check(expect=0).findings[0]["message"]


def test_a_program_owns_the_header_of_a_source_with_no_main(box):
    lines = "target_include_directories(log PUBLIC include)\ntarget_sources(app PRIVATE src/cli.c)\n"
    files = {"include/cli.h": "", "src/cli.c": includes("cli.h"), "log/log.c": includes("cli.h")}
    project(box, "new", lines + "target_link_libraries(app log)", files)
    assert check().places == [("log/log.c", 1)]


def test_a_program_that_lists_all_headers_does_not_take_them_from_their_libraries(box):
    lines = "add_library(q src/q.c)\ntarget_sources(app PRIVATE include/q.h)\ntarget_link_libraries(app log q)"
    project(box, "new", lines, {"include/q.h": "", "src/q.c": includes("include/q.h")})
    check("--strict", expect=0)


def test_a_stale_build_keeps_the_errors_that_no_edit_has_mended(box):
    project(box, "new", THROUGH_NET.format("PRIVATE"))
    next_tick()
    box.append("CMakeLists.txt", "# a comment\n")
    assert check().errors[0]["path"] == "app/main.c"


@WITH_BOTH_CMAKES
@pytest.mark.parametrize(
    "link",
    [
        "if(WITH_LOG)\ntarget_link_libraries(app PRIVATE log)\nendif()",
        "if(WITH_LOG)\nset(MORE log)\nendif()\ntarget_link_libraries(app PRIVATE net ${MORE})",
        "target_link_libraries(app PRIVATE $<$<PLATFORM_ID:QNX>:log>)",
    ],
)
def test_a_link_that_is_switched_off_excuses_nothing_in_a_stale_build(box, age, link):
    project(box, age, link)
    assert check(expect=1).places == MAIN
    next_tick()
    os.utime("CMakeLists.txt")
    assert check(expect=1).errors[0]["path"] == "app/main.c"
    assert "CMakeLists.txt changed" in staleness()


def test_a_stale_build_fixes_no_entry_of_the_baseline(box):
    project(box, "new", "")
    run("baseline", expect=0)
    next_tick()
    box.append("CMakeLists.txt", "if(WINDOWS_PHONE)\ntarget_link_libraries(app PRIVATE log)\nendif()\n")
    assert "is fixed" not in check(expect=0).out
    run("baseline", "--prune", expect=0)
    configure(box, "new")
    check(expect=0)


@pytest.mark.parametrize(
    ("kind", "use", "line"),
    [
        ("OBJECT", "target_sources(app PRIVATE $<TARGET_OBJECTS:o-two>)", "app PRIVATE o-two"),
        ("OBJECT", "target_sources(log PRIVATE $<TARGET_OBJECTS:o-two>)", "log INTERFACE o-two"),
        ("STATIC", "target_link_libraries(log PRIVATE o-two)", "app PRIVATE o-two"),
    ],
)
def test_advice_names_the_form_of_a_library_that_the_target_is_built_with(box, kind, use, line):
    lines = f"add_library(o {kind} o.c o.h)\nadd_library(o-two {kind} o.c o.h)\n{use}\n"
    files = {"o.c": "int o;\n", "o.h": "", "app/main.c": includes("o.h") + "int main(void) { return 0; }\n"}
    project(box, "new", lines + "target_link_libraries(app PRIVATE log)", files)
    assert follow_advice(box, "new") == {f"target_link_libraries({line})"}
    check("--strict", expect=0)
    run_cmake(box, "new", "--build", "build")


@WITH_BOTH_CMAKES
@pytest.mark.parametrize("remedy", ["target_sources(app PRIVATE part.c o.h)", "target_link_libraries(app PRIVATE o)"])
def test_advice_for_a_target_that_compiles_a_source_of_an_object_library(box, age, remedy):
    library = "add_library(o OBJECT o.c o.h part.c)\n"
    files = {"o.c": "", "o.h": "", "part.c": includes("o.h") + "int main(void) { return 0; }\n", "app/main.c": ""}
    project(box, age, library + "target_sources(app PRIVATE part.c)", files)
    [message] = check().messages("cmake-targets")
    assert "list the header among its sources, or take part.c out of them and add target_link_libraries(app" in message
    project(box, age, library + remedy, files)
    check("--strict", expect=0)
    run_cmake(box, age, "--build", "build")


OBJECTS = {"o.c": "int o;\n", "o.h": "", "app/main.c": includes("o.h") + "int main(void) { return 0; }\n"}


def test_a_link_replaces_the_objects_that_a_target_has_among_its_links(box):
    lines = "add_library(o OBJECT o.c o.h)\ntarget_link_libraries(app PRIVATE {})"
    project(box, "new", lines.format("$<TARGET_OBJECTS:o>"), OBJECTS)
    [message] = check().messages("cmake-targets")
    assert "take $<TARGET_OBJECTS:o> out of its links and add target_link_libraries(app PRIVATE o)" in message
    project(box, "new", lines.format("o"), OBJECTS)
    check("--strict", expect=0)
    run_cmake(box, "new", "--build", "build")


@WITH_BOTH_CMAKES
def test_a_library_that_passes_on_objects_is_told_to_pass_on_their_headers(box, age):
    lines = "add_library(o OBJECT o.c o.h)\nadd_library(carrier INTERFACE)\n"
    lines += "target_link_libraries(carrier INTERFACE $<TARGET_OBJECTS:o>)\ntarget_link_libraries(app PRIVATE carrier)"
    project(box, age, lines, OBJECTS)
    check("--strict", expect=1)
    if age == "new":
        assert follow_advice(box, age) == {"target_link_libraries(carrier INTERFACE o)"}
        check("--strict", expect=0)
        run_cmake(box, age, "--build", "build")


@WITH_BOTH_CMAKES
def test_a_library_of_objects_alone_shares_its_headers_with_them(box, age):
    lines = "add_library(o OBJECT o.c)\nadd_library(whole STATIC $<TARGET_OBJECTS:o> api.h)"
    project(box, age, lines, {"o.c": includes("api.h"), "api.h": "", "app/main.c": includes("api.h")})
    assert check().places == MAIN
    assert follow_advice(box, age) == {"target_link_libraries(app PRIVATE whole)"}
    check("--strict", expect=0)


@WITH_BOTH_CMAKES
def test_advice_links_the_library_that_would_pass_on_the_folder(box, age):
    lines = "add_library(q q.c)\ntarget_include_directories(q PUBLIC include PRIVATE detail)"
    main = includes("api.h") + "int main(void) { return q(); }\n"
    files = {"q.c": "int q(void) { return 0; }\n", "include/api.h": "int q(void);\n", "app/main.c": main}
    project(box, age, lines, files)
    assert follow_advice(box, age) == {"target_link_libraries(app PRIVATE q)"}
    check(expect=0)
    run_cmake(box, age, "--build", "build")


@WITH_BOTH_CMAKES
def test_advice_keeps_to_the_signature_of_the_helper_that_made_the_target(box, age):
    helper = (
        "function(part name)\nadd_library(${name} ${name}.c)\ntarget_link_libraries(${name} ${ARGN})\nendfunction()"
    )
    project(box, age, f"{helper}\npart(q m)", {"q.c": includes("log/log.h"), "app/main.c": ""})
    assert follow_advice(box, age) == {"target_link_libraries(q log)"}
    check("--strict", expect=0)


@pytest.mark.parametrize(("test", "user"), [("ifdef", "cxx"), ("ifndef", "app")])
def test_a_targets_language_decides_a_branch(box, test, user):
    both = includes("both.h")
    files = {"both.h": f'#{test} __cplusplus\n#include "log/log.h"\n#endif\n', "app/main.c": both, "cxx.cpp": both}
    project(box, "new", "enable_language(CXX)\nadd_executable(cxx cxx.cpp)", files)
    assert follow_advice(box, "new") == {f"target_link_libraries({user} PRIVATE log)"}
    check(expect=0)


def test_a_targets_macro_switches_off_an_import(box):
    files = {
        "log/log.cppm": "export module log;\n",
        "app/main.c": "",
        "app/use.cpp": "#if MODULES\nimport log;\n#endif\n",
    }
    lines = "enable_language(CXX)\ntarget_sources(log PRIVATE log/log.cppm)\ntarget_sources(app PRIVATE app/use.cpp)\n"
    lines += "add_executable(new app/use.cpp)\ntarget_compile_definitions(new PRIVATE MODULES=1)\n"
    project(box, "new", lines + "target_compile_definitions(app PRIVATE MODULES=0)", files)
    [message] = check().messages("cmake-targets")
    assert message.startswith("new imports a module of log") and "app" not in message


def test_advice_names_each_library_that_would_do_as_well(box):
    lines = "add_library(q8 q.c q.h)\nadd_library(q16 q.c q.h)\nadd_executable(tool q.c q.h)"
    project(box, "new", lines, {"q.c": "", "q.h": "", "app/main.c": includes("q.h")})
    [message] = check().messages("cmake-targets")
    assert "(app PRIVATE q16)" in message and "another that has this header: q8" in message
    assert "tool" not in message


@WITH_BOTH_CMAKES
def test_objects_that_a_variable_collects_do_not_depend_on_each_other(box, age):
    lines = "add_library(o OBJECT o.c o.h)\nadd_library(p OBJECT p.c)\n"
    lines += "set(PARTS $<TARGET_OBJECTS:o> $<TARGET_OBJECTS:p>)\ntarget_sources(app PRIVATE ${PARTS})"
    project(box, age, lines, {"o.c": "", "o.h": "", "p.c": includes("o.h"), "app/main.c": ""})
    assert follow_advice(box, age) == {"target_link_libraries(p PRIVATE o)"}
    check("--strict", expect=0)


@WITH_BOTH_CMAKES
def test_a_header_that_only_the_librarys_user_can_find(box, age):
    lines = "add_library(mock all.c)\ntarget_include_directories(mock PUBLIC mock)\n"
    files = {"all.c": "", "mock/api.h": "", "log/log.h": includes("api.h"), "log/log.c": includes("log.h")}
    lines += "target_link_libraries(app PRIVATE log mock)\ntarget_link_libraries(net PRIVATE log)"
    project(box, age, lines, files | {"net/net.c": includes("log/log.h")})
    assert follow_advice(box, age) == {"target_link_libraries(log PUBLIC mock)"}
    check(expect=0)


def test_a_part_of_a_static_library_is_not_told_to_link_the_shared_form(box):
    lines = "add_library(o OBJECT o.c)\nadd_library(api SHARED api.c)\nadd_library(api-static STATIC api.c)\n"
    files = {"o.c": includes("api.h"), "api.c": "", "api.h": "", "app/main.c": ""}
    project(box, "new", lines + "target_link_libraries(api-static PRIVATE o)", files)
    [message] = check().messages("cmake-targets")
    assert "since api-static needs o too" in message


@pytest.mark.parametrize(("macro", "places"), [("ALONE", []), ("OTHER", [("log/log.c", 2)])])
def test_a_source_that_a_test_includes_is_judged_as_the_tests(box, macro, places):
    lines = f"target_compile_definitions(log PRIVATE ALONE)\ntarget_compile_definitions(app PRIVATE {macro})\n"
    files = {"log/log.c": '#ifndef ALONE\n#include "net/net.h"\n#endif\n', "app/main.c": includes("log/log.c")}
    project(box, "new", lines + "target_link_libraries(app PRIVATE log)\ntarget_link_libraries(net PRIVATE log)", files)
    assert check().places == places
    assert all(each.startswith("app includes a header of net") for each in check().messages("cmake-targets"))


def test_advice_does_not_rely_on_a_link_of_another_configuration(box):
    lines = "add_library(o OBJECT o.c o.h)\ntarget_sources(net PRIVATE $<TARGET_OBJECTS:o>)\n"
    lines += "target_link_libraries(app PRIVATE $<$<CONFIG:Debug>:net>)"
    project(box, "new", lines, {"o.c": "", "o.h": "", "app/main.c": includes("o.h")}, MULTI_CONFIG)
    assert follow_advice(box, "new") == {"target_link_libraries(app PRIVATE o)"}


@pytest.mark.parametrize("spelling", ["inner.h", "../q/src/inner.h"])
@pytest.mark.parametrize(("links", "places"), [("q log", []), ("q", [("q/src/inner.h", 1)])])
def test_a_test_of_a_librarys_internals_needs_their_links_itself(box, links, places, spelling):
    lines = "add_library(q q/src/inner.c)\ntarget_include_directories(q PUBLIC q/include PRIVATE q/src)\n"
    lines += "target_link_libraries(q PRIVATE log)\ntarget_include_directories(app PRIVATE q/src)\n"
    files = {"q/src/inner.c": includes("inner.h"), "q/src/inner.h": includes("log/log.h"), "q/include/q.h": ""}
    project(box, "new", f"{lines}target_link_libraries(app {links})", files | {"app/main.c": includes(spelling)})
    assert check().places == places
    assert follow_advice(box, "new") <= {"target_link_libraries(app log)"}


@pytest.mark.parametrize(("source", "is_fake"), [("fakes/log.c", True), ("log_mock.c", True), ("mock_net.c", False)])
def test_a_fake_stands_in_for_the_library_of_its_header(box, source, is_fake):
    lines = f"add_library(double {source})\ntarget_link_libraries(app double)"
    project(box, "new", lines, {source: includes("log/log.h"), "net/net.c": includes("log/log.h")})
    assert len(check().places) == (1 if is_fake else 3)
    assert "target_link_libraries(net PRIVATE log)" in follow_advice(box, "new")


def test_a_mock_with_a_header_of_its_own(box):
    files = {"mock_log.c": includes("mock_log.h"), "mock_log.h": includes("log/log.h")}
    project(box, "new", "target_sources(app PRIVATE mock_log.c)", files)
    check("--strict", expect=0)


@WITH_BOTH_CMAKES
def test_a_source_of_a_unity_build_is_judged_with_its_targets_macros(box, age):
    lines = "set_target_properties(app PROPERTIES UNITY_BUILD ON)\ntarget_compile_definitions(app PRIVATE QUIET)\n"
    lines += "add_executable(tool app/main.c)\ntarget_link_libraries(tool log net)"
    project(box, age, lines, {"app/main.c": '#include "net/net.h"\n#ifndef QUIET\n#include "log/log.h"\n#endif\n'})
    assert check().places == MAIN


@WITH_BOTH_CMAKES
def test_a_namesake_that_no_target_can_find_does_not_excuse_a_missing_link(box, age):
    files = {"tls/include/tls/api.h": "", "tls/tls.c": "", "tls_win/include/tls/api.h": ""}
    lines = "add_library(secure tls/tls.c tls/include/tls/api.h)\ntarget_include_directories(secure PUBLIC tls/include)"
    project(box, age, lines, files | {"app/main.c": includes("tls/api.h")})
    assert check(expect=1).places == MAIN
    assert follow_advice(box, age) == {"target_link_libraries(app PRIVATE secure)"}
    check("--strict", expect=0)


def test_a_baseline_does_not_accept_another_targets_route_through_a_header_with_no_owner(box):
    project(box, "new", "", {"api.h": includes("log/log.h"), "app/main.c": includes("api.h")})
    run("baseline")
    box.write({"net/net.c": includes("api.h")})
    assert check(expect=1).places == [("net/net.c", 1)]


@WITH_BOTH_CMAKES
def test_the_line_for_a_target_that_a_loop_makes_goes_after_the_loop(box, age):
    loop = "foreach(name one two)\n  add_executable(${name} ${name}.c)\n  foreach(x 1)\n  endforeach()\nendforeach()"
    project(box, age, loop, {"app/main.c": "", "one.c": "", "two.c": includes("log/log.h")})
    [message] = check().messages("cmake-targets")
    added, line = re.search(r"add (.*\)) at CMakeLists.txt:(\d+)", message).groups()
    lines = box.read("CMakeLists.txt").splitlines()
    lines.insert(int(line), added)
    box.write({"CMakeLists.txt": "\n".join(lines)})
    configure(box, age)
    check("--strict", expect=0)


def test_a_librarys_own_includes_do_not_count_against_a_target_that_reaches_in(box):
    lines = "target_include_directories(log PUBLIC . build/made)"
    files = {"log/log.h": includes("log/level.h"), "log/level.h": "", "net/net.c": includes("log/log.h")}
    links = "target_sources(log PRIVATE log/level.h)\ntarget_link_libraries(app PRIVATE log)"
    project(box, "new", f"{lines}\n{links}", files)
    assert check().places == [("net/net.c", 1)]


def test_the_line_does_not_go_under_another_links_condition(box):
    project(box, "new", "if(NOT NEVER)\n  target_link_libraries(app PRIVATE net)\nendif()")
    line = TARGETS.count("\n")
    assert f"PRIVATE log) at CMakeLists.txt:{line}" in check().messages("cmake-targets")[0]


def test_a_library_that_passes_on_the_root_has_no_internal_headers(box):
    lines = "target_include_directories(log PUBLIC . build/made)\ntarget_link_libraries(log PRIVATE net)"
    text = TARGETS.replace("include_directories(.)\n", "") + f"{lines}\ntarget_link_libraries(app PRIVATE log)"
    project(box, "new", "", {"CMakeLists.txt": text, "log/log.h": includes("net/net.h")})
    [message] = check().messages("cmake-targets")
    assert message.startswith("log links net only privately")


def test_a_librarys_other_form_shares_its_owners_and_is_still_judged(box):
    lines = (
        "add_library(log-so SHARED log/log.c log/log.h)\nadd_library(net-so SHARED net/net.c)\n"
        "target_link_libraries(net PRIVATE log)\ntarget_link_libraries(app PRIVATE log)"
    )
    project(box, "new", lines, {"net/net.c": includes("net/own.h", "log/log.h"), "net/own.h": ""})
    box.write(config=rule("cmake-targets", owners={"net": "net/", "log": "log/"}))
    assert follow_advice(box, "new") == {"target_link_libraries(net-so PRIVATE log-so)"}
    check("--strict", expect=0)


def test_of_two_links_that_would_be_a_cycle_the_one_with_more_includes_is_advised(box):
    files = {"net/net.c": includes("log/log.h"), "net/net.h": includes("log/more.h"), "log/more.h": ""}
    files |= {"log/log.c": includes("net/net.h"), "app/main.c": ""}
    project(box, "new", "target_sources(log PRIVATE log/more.h)", files, ["-DKIND=SHARED"])
    assert follow_advice(box, "new") == {"target_link_libraries(net PUBLIC log)"}
    [left] = check().messages("cmake-targets")
    assert left.startswith("log includes a header of net") and "CMake refuses" in left


def test_of_a_headers_owners_the_one_that_is_linked_is_named(box):
    lines = (
        "add_library(zlog log/log.c log/log.h)\n"
        "target_link_libraries(net PRIVATE zlog)\ntarget_link_libraries(app PRIVATE net)"
    )
    project(box, "new", lines, {"net/net.h": includes("log/log.h"), "app/main.c": includes("net/net.h")})
    assert follow_advice(box, "new") == {"target_link_libraries(net PUBLIC zlog)"}


def test_the_advice_for_a_library_that_a_function_exports_holds_in_a_static_build_too(box):
    helper = "function(ship name)\n  install(TARGETS ${name} EXPORT p)\nendfunction()\n"
    lines = "add_library(z OBJECT z.c z.h)\ninclude(ship.cmake)\nship(net)\ninstall(EXPORT p DESTINATION lib)"
    files = {"ship.cmake": helper, "net/net.c": includes("z.h"), "app/main.c": "", "z.c": "", "z.h": ""}
    project(box, "new", lines, files, ["-DKIND=SHARED"])
    assert follow_advice(box, "new") == {"target_link_libraries(net PRIVATE $<BUILD_INTERFACE:z>)"}
    configure(box, "new", "-DKIND=STATIC")
    check("--strict", expect=0)


def test_a_shared_library_that_an_exported_one_needs_must_be_exported_too(box):
    files = {"net/net.c": includes("log/log.h"), "app/main.c": ""}
    project(box, "new", "install(TARGETS net EXPORT p)\ninstall(EXPORT p DESTINATION lib)", files, ["-DKIND=SHARED"])
    assert check().messages("cmake-targets")[0].endswith("and add log to the export set of net")
    box.append("CMakeLists.txt", "install(TARGETS log EXPORT p)\n")
    configure(box)
    assert follow_advice(box, "new") == {"target_link_libraries(net PRIVATE log)"}


def test_a_link_of_an_unknown_style_is_refused(box):
    project(box, "old", "target_link_libraries(app PRIVATE log)")
    box.write({"build/any.name": box.read("build/any.name").replace("style = dotted ] //", "style = bold ] //")})
    assert "a link in it is not as CMake writes it" in check(expect=2).err
