"""cmake-targets with --since: what a change to the CMake files is blamed for."""

import os

import pytest
from cmake_project import (
    FILES,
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
from cmake_support import WITH_BOTH_CMAKES, configure, run_cmake
from rule_cases import includes
from support import check

HELPER = "function(uses name)\ntarget_link_libraries(${name} PRIVATE ${ARGN})\nendfunction()\n"
BY_KEYWORD = (
    'function(uses name)\ncmake_parse_arguments(A "" "" "DEPS;OWN_DEPS" ${{ARGN}})\n'
    "target_link_libraries(${{name}} {} ${{A_DEPS}} PRIVATE ${{A_OWN_DEPS}})\nendfunction()\n"
    "uses(net {} log)\ntarget_link_libraries(app PRIVATE net)"
)
LATE_NAME = (
    'function(uses)\ncmake_parse_arguments(A "FAST;SMALL" "NAME" "DEPS" ${{ARGN}})\n'
    "target_link_libraries(${{A_NAME}} PRIVATE ${{A_DEPS}})\nendfunction()\n"
    "uses(FAST SMALL NAME app DEPS m {})\nuses(FAST SMALL NAME net DEPS m)"
)
ONE_LINK = "function(use_log name)\ntarget_link_libraries(${name} PRIVATE log)\nendfunction()\nuse_log(net)\n"
EACH = "foreach(name {})\ntarget_link_libraries(${{name}} PRIVATE log)\nendforeach()"
ALIAS = "set(N log)\nadd_library(p::l ALIAS ${N})\n"
OPTIONAL = 'option(LOG "" {})\nif(LOG)\ntarget_link_libraries(app PRIVATE log)\nendif()'
LISTED_LINK = "{}\nlist(APPEND L log)\nendif()\nset(ALL m ${{L}})\ntarget_link_libraries(app ${{ALL}})"
UNLISTED_LINK = "set(L m log)\nif({})\nlist(REMOVE_ITEM L log)\nendif()\ntarget_link_libraries(app ${{L}})"


@WITH_BOTH_CMAKES
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("target_link_libraries(app PRIVATE log)", ""),
        ("add_library(p::l ALIAS log)\ntarget_link_libraries(app PRIVATE m p::l)", ""),
        ("set(L m log)\ntarget_link_libraries(app ${L})", "set(L m)\ntarget_link_libraries(app ${L})"),
        (HELPER + "uses(app m log)", HELPER + "uses(app m)"),
        (ONE_LINK + "use_log(app)", ONE_LINK),
        (LATE_NAME.format("log"), LATE_NAME.format("")),
        (BY_KEYWORD.format("PUBLIC", "DEPS"), BY_KEYWORD.format("PUBLIC", "OWN_DEPS")),
        (BY_KEYWORD.format("PUBLIC", "DEPS"), BY_KEYWORD.format("PRIVATE", "DEPS")),
        (EACH.format("app net"), EACH.format("net")),
        ("add_library(i INTERFACE)\ntarget_link_libraries(i INTERFACE log)\ntarget_link_libraries(app i)", ""),
        (
            "set(L m log)\ntarget_link_libraries(app ${L})",
            "set(L m log)\nlist(REMOVE_ITEM L log)\ntarget_link_libraries(app ${L})",
        ),
        ("set(V PUBLIC)\n" + THROUGH_NET.format("${V}"), "set(V PRIVATE)\n" + THROUGH_NET.format("${V}")),
        (ALIAS + "target_link_libraries(app p::l)", ALIAS),
        (
            "if(APPLE OR UNIX)\ntarget_link_libraries(app log)\nendif()",
            "if(APPLE)\ntarget_link_libraries(app log)\nendif()",
        ),
        (OPTIONAL.format("ON"), OPTIONAL.format("OFF")),
        (LISTED_LINK.format("if(UNIX)"), LISTED_LINK.format("if(APPLE)")),
        (LISTED_LINK.format('option(O "" ON)\nif(O)'), LISTED_LINK.format('option(O "" OFF)\nif(O)')),
        (UNLISTED_LINK.format("APPLE"), UNLISTED_LINK.format("UNIX")),
        ("target_link_libraries(app log)", "if(UNIX)\nreturn()\nendif()\ntarget_link_libraries(app log)"),
        (THROUGH_NET.format("PUBLIC"), THROUGH_NET.format("PRIVATE")),
    ],
)
def test_since_reports_a_link_that_was_removed_and_no_old_finding(box, age, before, after):
    old_finding = {"log/log.c": includes("net/net.h")}
    box.write(FILES | old_finding | {"CMakeLists.txt": f"{TARGETS}{before}\n"}, RULE).commit()
    project(box, age, after, old_finding)
    assert check("--since", "HEAD").places == MAIN


@WITH_BOTH_CMAKES
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("target_link_libraries(app PRIVATE ext::zz)", ""),
        ("target_include_directories(app PRIVATE ${SDK})", ""),
        ("include_directories(${SDK})", ""),
        (HELPER + "uses(app m ext::zz)", HELPER + "uses(app m)"),
        (
            THROUGH_NET.replace("log", "ext::zz").format("PUBLIC"),
            THROUGH_NET.replace("log", "ext::zz").format("PRIVATE"),
        ),
    ],
)
def test_since_reports_a_header_that_is_no_longer_found(box, tmp_path, age, before, after):
    imported = imported_library(tmp_path)
    kept = imported + "target_link_libraries(log PRIVATE ext::zz)\n"
    files = {"app/main.c": includes("<zz.h>")}
    project(box, age, kept + before, files, [f"-DSDK={tmp_path}/sdk"]).commit()
    check(expect=0)
    project(box, age, kept + after, files)
    assert check("--since", "HEAD").places == MAIN


@WITH_BOTH_CMAKES
def test_since_does_not_blame_an_addition_for_what_was_missing_before(box, age, tmp_path):
    imported = imported_library(tmp_path)
    lines = imported + BY_KEYWORD.format("PUBLIC", "OWN_DEPS") + "\ntarget_link_libraries(log PRIVATE ext::zz)"
    files = {"app/main.c": includes("log/log.h", "<zz.h>"), "net/more.c": ""}
    project(box, age, lines, files).commit()
    assert check().places == [*MAIN, ("app/main.c", 2)]
    added = lines.replace("OWN_DEPS log", "OWN_DEPS m log").replace("app PRIVATE", "app PRIVATE m")
    project(box, age, added + "\ntarget_sources(net PRIVATE net/more.c)", files)
    check("--since", "HEAD", "--strict", expect=0)


def since(box, age, before, after, files=()):
    box.write({"build/.cmake/api/v1/query/cmakeFiles-v1": ""})
    project(box, age, before, files).commit()
    # An option takes its default only in a new cache.
    (box.root / "build/CMakeCache.txt").unlink()
    project(box, age, after, files)
    return check("--since", "HEAD").places


def under(condition, lines):
    return f"if({condition})\n{lines}\nendif()"


TOOL = "file(GLOB ALL ${CMAKE_SOURCE_DIR}/tool/*.c)\nadd_executable(tool ${ALL})"
TOOL_FILES = {"tool/tool.c": includes("log/log.h"), "tool/CMakeLists.txt": TOOL, "tool.cmake": TOOL}
LISTED_SOURCE = "{}\nlist(APPEND S tool/tool.c)\nendif()\ntarget_sources(net PRIVATE ${{S}})"
UNLISTED_SOURCE = (
    "set(S tool/tool.c)\nif({})\nlist(REMOVE_ITEM S tool/tool.c)\nendif()\ntarget_sources(net PRIVATE ${{S}})"
)
ADD_TOOL = "function(add_tool name)\nadd_executable(my_${name} tool/${name}.c)\nendfunction()\n"


def flipped(lines):
    return lines.replace("@", "OFF"), lines.replace("@", "ON")


@WITH_BOTH_CMAKES
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("# add_subdirectory(tool)", "add_subdirectory(tool)"),
        ("", "include(${CMAKE_SOURCE_DIR}/tool.cmake)"),
        (under("WIN32", TOOL), TOOL),
        (under("WIN32", TOOL), under("WIN32 OR UNIX", TOOL)),
        (under("WIN32", "add_subdirectory(tool)"), under("NOT WIN32", "add_subdirectory(tool)")),
        (under("WIN32", "target_sources(net PRIVATE tool/tool.c)"), "target_sources(net PRIVATE tool/tool.c)"),
        ("set(T OFF)\n" + under("T", "add_subdirectory(tool)"), "set(T ON)\n" + under("T", "add_subdirectory(tool)")),
        (LISTED_SOURCE.format("if(APPLE)"), LISTED_SOURCE.format("if(UNIX)")),
        flipped(LISTED_SOURCE.format('option(T "" @)\nif(T)')),
        (UNLISTED_SOURCE.format("UNIX"), UNLISTED_SOURCE.format("APPLE")),
        flipped('option(T "" @)\n' + under("NOT T", "return()") + "\nadd_subdirectory(tool)"),
        (under("UNIX", "return()") + f"\n{TOOL}", TOOL),
        flipped('include(CMakeDependentOption)\ncmake_dependent_option(T "" @ UNIX OFF)\n' + under("T", TOOL)),
        flipped('set(DEFAULT @)\noption(T "" ${DEFAULT})\n' + under("T", TOOL)),
        flipped('option(FULL "" @)\n' + under("FULL", "set(T ON)") + "\n" + under("T", TOOL)),
        (ADD_TOOL, ADD_TOOL + "add_tool(tool)"),
        ("", TOOL),
    ],
)
def test_since_reports_code_that_is_newly_built(box, age, before, after):
    assert since(box, age, before, after, TOOL_FILES) == [("tool/tool.c", 1)]


@WITH_BOTH_CMAKES
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("add_subdirectory(tool)", under("NOT WIN32", "add_subdirectory(${CMAKE_SOURCE_DIR}/tool)")),
        (under("UNIX", TOOL), under("UNIX AND NOT APPLE", TOOL)),
        (under("APPLE", "target_link_libraries(app log)"), under("APPLE OR WIN32", "target_link_libraries(app log)")),
        (LISTED_SOURCE.format("if(UNIX)"), LISTED_SOURCE.format("if(UNIX AND NOT APPLE)")),
        (TOOL, under("WIN32", "return()") + f"\n{TOOL}"),
        (f"{TOOL}\n" + under("WIN32", "return()"), TOOL),
        (ADD_TOOL + "add_tool(tool)", ADD_TOOL + "add_tool(tool FAST)"),
        (ADD_TOOL + "add_executable(my_tool tool/tool.c)", ADD_TOOL + "add_tool(tool)"),
    ],
)
def test_since_does_not_blame_a_condition_that_changes_nothing(box, age, before, after):
    assert since(box, age, before, after, TOOL_FILES) == []
    assert MAIN[0] in check().places


@WITH_BOTH_CMAKES
def test_since_reports_a_lost_link_by_an_alias_that_a_helper_makes(box, age):
    alias = "function(al target name)\nadd_library(p::${name} ALIAS ${target})\nendfunction()\nal(log logging)\n"
    files = {"log/log.c": includes("net/net.h")}
    assert since(box, age, alias + "target_link_libraries(app PRIVATE p::logging)", alias, files) == MAIN


@pytest.mark.parametrize("spelling", ["log/log.h", "log.h"])
def test_since_reports_a_header_that_went_to_a_private_file_set(box, spelling):
    lines = "target_sources(log {} FILE_SET HEADERS BASE_DIRS log FILES log/log.h)\ntarget_link_libraries(app log)"
    files = {"app/main.c": includes(spelling)}
    assert since(box, "new", lines.format("PUBLIC"), lines.format("PRIVATE"), files) == MAIN


def test_since_finds_owners_by_todays_links(box):
    """Before CMake 4.2, only those who link it show whose header this is."""
    lines = "add_library(h INTERFACE)\ntarget_sources(h INTERFACE h.h)\ntarget_link_libraries(net PRIVATE h)\n"
    files = {"h.h": "", "app/main.c": includes("h.h")}
    lines += "add_library(o OBJECT o.c)\ntarget_link_libraries(o PRIVATE h)\n"
    lines += "target_sources(app PRIVATE $<TARGET_OBJECTS:o>)\n"
    assert since(box, "old", lines + "target_link_libraries(log PRIVATE h)", lines, files | {"o.c": ""}) == []
    assert check().places == MAIN


@WITH_BOTH_CMAKES
def test_a_linked_library_that_keeps_its_folder_to_itself(box, age):
    lines = "target_include_directories(log {} log)\ntarget_link_libraries(app PRIVATE log)"
    files = {"app/main.c": includes("log.h") + "int main(void) { return 0; }"}
    assert since(box, age, lines.format("PUBLIC"), lines.format("PRIVATE"), files) == MAIN
    assert "make that folder PUBLIC in log, or else" in check().out
    assert follow_advice(box, age) == {"target_include_directories(app PRIVATE ${CMAKE_SOURCE_DIR}/log)"}
    check("--strict", expect=0)
    run_cmake(box, age, "--build", "build")


def test_since_reports_a_source_that_went_to_another_target(box):
    files = {"app/main.c": "", "extra.c": includes("log/log.h")}
    project(box, "new", "target_sources(log PRIVATE extra.c)", files).commit()
    project(box, "new", "target_sources(app PRIVATE extra.c)", files)
    assert check("--since", "HEAD").places == [("extra.c", 1)]


def test_since_warns_of_a_build_that_the_change_made_stale(box):
    project(box, "new", "target_link_libraries(app PRIVATE log)").commit()
    next_tick()
    box.write({"CMakeLists.txt": TARGETS})
    assert "stale" in check("--since", "HEAD", "--strict", expect=1).out


def test_since_does_not_blame_a_source_that_is_only_listed_in_another_way(box):
    project(box, "new", "").commit()
    box.write(
        {
            "CMakeLists.txt": TARGETS.replace(
                "add_executable(app app/main.c)", "set(S app/main.c)\nadd_executable(app ${S})"
            )
        }
    )
    configure(box)
    check("--since", "HEAD", "--strict", expect=0)


def test_since_reports_a_link_in_a_file_that_was_deleted(box):
    project(box, "new", "include(links.cmake)", {"links.cmake": "target_link_libraries(app log)"}).commit()
    os.remove("links.cmake")
    project(box, "new", "")
    assert check("--since", "HEAD").places == MAIN


@pytest.mark.parametrize(
    ("before", "after"),
    [("target_compile_definitions(app PRIVATE QUIET)", ""), ('option(QUIET "" ON)', 'option(QUIET "" OFF)')],
)
def test_since_reports_an_include_that_a_macro_switched_on(box, before, after):
    files = {"options.h.in": "#cmakedefine QUIET\n", "app/main.c": includes("options.h") + guarded("#ifndef QUIET")}
    box.write(FILES | files | {"CMakeLists.txt": f"{TARGETS}{before}\n{OPTIONS_HEADER}"}, RULE).commit()
    project(box, "new", f"{after}\n{OPTIONS_HEADER}", files)
    assert check("--since", "HEAD").places == [("app/main.c", 3)]


def globbed(pattern, then=""):
    return f"file({pattern})\n{then}\ntarget_sources(net PRIVATE ${{S}})"


PARTS = {"part/a.c": "", "part/net.c": includes("log/log.h")}
PART = [("part/net.c", 1)]
ALL_PARTS = globbed("GLOB S part/*.c")
BOTH_PARTS = "target_sources(net PRIVATE part/a.c part/net.c)"
ADDS_PART = {"part/CMakeLists.txt": "target_sources(net PRIVATE net.c)", "part.cmake": BOTH_PARTS}


@WITH_BOTH_CMAKES
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", BOTH_PARTS),
        (globbed("GLOB S part/*.c", "list(REMOVE_ITEM S ${CMAKE_CURRENT_SOURCE_DIR}/part/net.c)"), ALL_PARTS),
        (globbed("GLOB S part/*.c", "file(GLOB X part/n*.c)\nlist(REMOVE_ITEM S ${X})"), ALL_PARTS),
        (globbed("GLOB S part/*.c", r'list(FILTER S EXCLUDE REGEX "net\\.c$")'), ALL_PARTS),
        (globbed("GLOB S part/*.c", 'list(FILTER S INCLUDE REGEX "/a.c$")'), ALL_PARTS),
        (globbed("GLOB S net/*.c"), globbed("GLOB S net/*.c ${PROJECT_SOURCE_DIR}/part/*.c")),
        (globbed("GLOB S ne?.c"), globbed("GLOB_RECURSE S ne?.c")),
        ("target_sources(net PRIVATE part/a.c)", ALL_PARTS),
        ("", "aux_source_directory(part S)\ntarget_sources(net PRIVATE ${S})"),
        ("", "add_subdirectory(part)"),
        ("", "include(part.cmake)"),
        flipped('option(T "" @)\n' + under("T", "add_subdirectory(part)")),
        flipped('option(T "" @)\ntarget_sources(net PRIVATE $<$<BOOL:${T}>:part/net.c>)'),
        (under("TARGET extra", BOTH_PARTS), "add_library(extra INTERFACE)\n" + under("TARGET extra", BOTH_PARTS)),
        tuple(
            f"set(S part/net.c)\ntarget_sources(log PRIVATE ${{S}})\nset(S {names})\ntarget_sources(net PRIVATE ${{S}})"
            for names in ("part/a.c", "part/a.c part/net.c")
        ),
    ],
)
def test_since_reports_a_source_that_joins_a_target(box, age, before, after):
    assert since(box, age, before, after, PARTS | ADDS_PART) == PART


@WITH_BOTH_CMAKES
@pytest.mark.parametrize(
    "before",
    [
        ALL_PARTS,
        globbed("GLOB_RECURSE S CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/part/*.[ch]"),
        globbed("GLOB S RELATIVE ${CMAKE_SOURCE_DIR} part/*.c", 'list(FILTER S INCLUDE REGEX "^part/n")'),
        "set(D part)\n" + globbed("GLOB S ${D}/*.c"),
        "aux_source_directory(part S)\ntarget_sources(net PRIVATE ${S})",
        "add_subdirectory(part)",
        "include(part.cmake)",
    ],
)
def test_since_does_not_blame_another_way_to_the_same_sources(box, age, before):
    assert since(box, age, before, BOTH_PARTS, PARTS | ADDS_PART) == []
    assert PART[0] in check().places
    assert since(box, age, BOTH_PARTS, before, PARTS | ADDS_PART) == []


LINK = "target_link_libraries(app PRIVATE log)"
ADDS_LINK = {"links.cmake": LINK, "outer.cmake": "include(links.cmake)", "sub/CMakeLists.txt": "add_library(s s.c)"}
SET_LINKS = "set(L log)\n{}\ntarget_link_libraries(app PRIVATE ${{L}})"


@WITH_BOTH_CMAKES
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("include(links.cmake)", ""),
        ("include(outer.cmake)", under("WIN32", "include(outer.cmake)")),
        flipped('option(T "" @)\n' + under("NOT T", "include(links.cmake)")),
        flipped('option(T "" @)\ntarget_link_libraries(app PRIVATE $<$<NOT:$<BOOL:${T}>>:log>)'),
        ("add_subdirectory(sub)\n" + under("TARGET s", LINK), under("TARGET s", LINK)),
        (under("NOT TARGET s", LINK), "add_subdirectory(sub)\n" + under("NOT TARGET s", LINK)),
        (SET_LINKS.format("list(APPEND L m)"), SET_LINKS.format("set(L m)")),
        (SET_LINKS.format(under("UNIX", "list(APPEND L m)")), SET_LINKS.format(under("UNIX", "set(L m)"))),
    ],
)
def test_since_reports_a_link_that_is_lost_from_a_distance(box, age, before, after):
    assert since(box, age, before, after, ADDS_LINK | {"sub/s.c": ""}) == MAIN


OTHER = "add_executable(@ other.c)\ntarget_link_libraries(@ PRIVATE log)"


@WITH_BOTH_CMAKES
@pytest.mark.parametrize(
    ("before", "after"),
    [
        (OTHER.replace("@", "other"), ""),
        (OTHER.replace("@", "other"), OTHER.replace("@", "renamed")),
        ("set(N other)\n" + OTHER.replace("@", "${N}"), ""),
        flipped('option(T "" @)\n' + under("NOT T", OTHER.replace("@", "other"))),
        flipped('option(T "" @)\n' + under("NOT T", "add_subdirectory(sub)")),
        (under("WIN32", OTHER.replace("@", "other")), under("WIN32", "add_executable(other other.c)")),
        (under("WIN32", "include(links.cmake)"), under("WIN32", "include(links.cmake)") + "\nset(X 1)"),
    ],
)
def test_since_does_not_blame_a_target_for_what_another_lost(box, age, before, after):
    files = {"other.c": "", "sub/other.c": "", "sub/CMakeLists.txt": OTHER.replace("@", "other")}
    assert since(box, age, before, after, ADDS_LINK | files) == []
    assert check().places == MAIN


DEFINE = "target_compile_definitions({} LOUD)"
BY_NET = "\ntarget_link_libraries(app PRIVATE net)"


@WITH_BOTH_CMAKES
@pytest.mark.parametrize(
    ("before", "after", "is_new"),
    [
        ("add_definitions(-DLOUD)", "add_compile_definitions(LOUD)", False),
        ("add_definitions(-DLOUD)", DEFINE.format("app PRIVATE"), False),
        (DEFINE.format("app PRIVATE") + BY_NET, DEFINE.format("net PUBLIC") + BY_NET, False),
        (DEFINE.format("app PRIVATE"), DEFINE.format("app PRIVATE") + "\n" + DEFINE.format("net PRIVATE"), False),
        (DEFINE.format("net PRIVATE"), "add_definitions(-DLOUD)", True),
        (DEFINE.format("net PRIVATE") + BY_NET, DEFINE.format("net PUBLIC") + BY_NET, True),
        ("add_definitions(-DLOUD=0)", "add_compile_definitions(LOUD=1)", True),
        ("", "include(loud.cmake)", True),
        (*flipped('option(T "" @)\ntarget_compile_definitions(app PRIVATE LOUD=$<BOOL:${T}>)'), True),
        (*flipped('option(T "" @)\ntarget_compile_definitions(app PRIVATE $<$<BOOL:${T}>:LOUD>)'), True),
    ],
)
def test_since_blames_a_macro_only_where_it_changed(box, age, before, after, is_new):
    files = {"app/main.c": guarded("#if LOUD"), "loud.cmake": DEFINE.format("app PRIVATE")}
    assert since(box, age, before, after, files) == ([("app/main.c", 2)] if is_new else [])
    assert check().places == [("app/main.c", 2)]


def test_since_does_not_blame_a_source_that_only_moved(box):
    project(box, "new", "target_sources(net PRIVATE part/net.c)", PARTS).commit()
    os.rename("part", "moved")
    project(box, "new", "target_sources(net PRIVATE moved/net.c)")
    assert ("moved/net.c", 1) in check().places
    assert check("--since", "HEAD").places == []


def test_since_blames_a_folder_that_moved_only_for_the_link_that_it_lost(box):
    library = "add_library(part net.c)\n"
    project(box, "new", "add_subdirectory(part)", PARTS | {"part/CMakeLists.txt": library + LINK}).commit()
    os.rename("part", "moved")
    project(box, "new", "add_subdirectory(moved)", {"moved/CMakeLists.txt": library})
    assert ("moved/net.c", 1) in check().places
    assert check("--since", "HEAD").places == MAIN


@WITH_BOTH_CMAKES
@pytest.mark.parametrize(
    "lines",
    [
        "file(GLOB A log/*.c)\ntarget_sources(log PRIVATE ${A})\n" + globbed("GLOB S net/*.c"),
        "foreach(name log net)\nfile(GLOB S ${name}/*.c)\ntarget_sources(${name} PRIVATE ${S})\nendforeach()",
    ],
)
def test_since_reports_a_file_that_moved_from_one_glob_to_another(box, age, lines):
    project(box, age, lines, {"log/part.c": includes("log/log.h"), "net/old.c": includes("log/log.h") + "int x;\n"})
    box.commit()
    os.rename("log/part.c", "net/part.c")
    os.rename("net/old.c", "net/renamed.c")
    project(box, age, lines)
    assert check("--since", "HEAD").places == [("net/part.c", 1)]


UNIT = "function(unit name source)\nadd_executable(${name}_test ${source})\n"
UNIT += "target_link_libraries(${name}_test ${ARGN})\nendfunction()\n"


@WITH_BOTH_CMAKES
@pytest.mark.parametrize("name", ["part", "net"])
@pytest.mark.parametrize("source", ["part/net.c", "log/use.c"])
def test_since_reports_a_lost_link_of_a_target_that_a_helper_names(box, age, name, source):
    calls = UNIT + f"unit({name} {source} @ m)"
    files = {source: includes("log/log.h")}
    assert since(box, age, calls.replace("@", "log"), calls.replace("@", ""), files) == [(source, 1)]


@pytest.mark.parametrize(
    ("entry", "file", "lines"),
    [
        ("add_subdirectory(part)", "part/CMakeLists.txt", "set(S ${S} @ PARENT_SCOPE)"),
        ("add_subdirectory(part)", "part/CMakeLists.txt", "list(APPEND S @)\nset(S ${S} PARENT_SCOPE)"),
        ("include(part/more.cmake)", "part/more.cmake", "list(APPEND S @)"),
    ],
)
def test_since_reports_a_source_that_another_file_adds_to_a_list(box, entry, file, lines):
    box.write({"build/.cmake/api/v1/query/cmakeFiles-v1": ""})
    top = f"set(S part/a.c)\n{entry}\ntarget_sources(net PRIVATE ${{S}})"
    project(box, "new", top, PARTS | {file: lines.replace("@", "")}).commit()
    project(box, "new", top, {file: lines.replace("@", "${CMAKE_CURRENT_LIST_DIR}/net.c")})
    assert check("--since", "HEAD").places == PART


@WITH_BOTH_CMAKES
def test_since_reports_a_target_that_stops_compiling_a_librarys_source(box, age):
    assert since(box, age, "target_sources(app PRIVATE log/log.c)", "") == MAIN


def test_a_new_route_names_only_the_target_that_takes_it(box):
    project(box, "new", "", {"shared.h": includes("log/log.h"), "app/main.c": includes("shared.h")}).commit()
    box.write({"net/net.c": includes("shared.h")})
    [message] = check("--since", "HEAD").messages("cmake-targets")
    assert message.startswith("net includes a header of log")
    assert "(app " not in message


def switched(parameters, test, line):
    parsing = 'cmake_parse_arguments(A "FLAG" "MODE" "" ${ARGN})'
    return f"function(tune name {parameters})\n{parsing}\n{under(test, line)}\nendfunction()\n"


@WITH_BOTH_CMAKES
@pytest.mark.parametrize(
    ("parameters", "test", "off", "on"),
    [
        ("", "A_FLAG", "", "FLAG"),
        ("", "NOT A_FLAG", "FLAG", ""),
        ("", "A_MODE", "MODE OFF", "MODE ON"),
        ("", 'A_MODE STREQUAL "fast"', "MODE slow", "MODE fast"),
        ("wanted", "${wanted}", "FALSE", "TRUE"),
    ],
)
def test_since_follows_the_switches_of_a_helper(box, age, parameters, test, off, on):
    linking = switched(parameters, test, "target_link_libraries(${name} PRIVATE log)") + f"tune(net {off})\n"
    files = PARTS | {"net/net.c": includes("log/log.h")}
    assert since(box, age, f"{linking}tune(app {on})", f"{linking}tune(app {off})", files) == MAIN
    listing = switched(parameters, test, "target_sources(${name} PRIVATE part/net.c)")
    assert since(box, age, f"{listing}tune(net {off})", f"{listing}tune(net {on})", PARTS) == PART
    assert since(box, age, f"{listing}tune(net {on})", f"{listing}tune(net {on} OTHER)", PARTS) == []


SKIPPING = "foreach(name a net)\n{}\ntarget_sources(net PRIVATE part/${{name}}.c)\nendforeach()"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (under("Threads_FOUND", BOTH_PARTS), "find_package(Threads)\n" + under("Threads_FOUND", BOTH_PARTS)),
        (under("BUILD_TESTING", BOTH_PARTS), "include(CTest)\n" + under("BUILD_TESTING", BOTH_PARTS)),
        (
            under("WIN32", "add_subdirectory(part)"),
            under("WIN32", "add_subdirectory(part)\nelse()\nadd_subdirectory(part)"),
        ),
        (SKIPPING.format(under("name STREQUAL net", "continue()").replace("net", '"net"')), SKIPPING.format("")),
    ],
)
def test_since_reports_a_source_that_is_no_longer_passed_over(box, before, after):
    assert since(box, "new", before, after, PARTS | ADDS_PART) == PART


@pytest.mark.parametrize(
    ("before", "places"), [("port/a", [("port/b/board.h", 1)]), ("${PROJECT_SOURCE_DIR}/port/b/", [])]
)
@pytest.mark.parametrize("listing", ["", "\ntarget_sources(app PRIVATE ${{BOARD}}/board.h)"])
def test_since_reports_a_header_that_another_search_folder_brings_in(box, before, places, listing):
    files = {"port/a/board.h": "", "port/b/board.h": includes("log/log.h"), "app/main.c": includes("board.h")}
    lines = "set(BOARD {})\ntarget_include_directories(app PRIVATE ${{BOARD}})" + listing
    assert since(box, "new", lines.format(before), lines.format("port/b"), files) == places
    assert ("port/b/board.h", 1) in check().places
