import re
import shutil

import pytest
from docs_repository import CL_A, CLEAN, FORMS, leaking, publish, sites_and_paths
from rule_cases import includes
from support import ODD_NAME, check, run, shared

from incguard.policy.document import parse_toml

PROJECT = {
    "include/lib/api.h": "#include <vector>\n",
    "src/app/main.cpp": '#include "core/core.h"\n#include "backends/a/a.h"\n',
    "src/core/core.h": "#include <lib/api.h>\n#include <z/z.h>\n",
    "src/backends/common/base.h": '#include "core/core.h"\n',
    "src/backends/a/a.h": '#include "backends/common/base.h"\n',
    "src/backends/b/b.h": '#include "backends/common/base.h"\n',
    "tests/t.cpp": '#include "backends/b/b.h"\n',
    "third_party/z/z.h": '#include "z.h"\n',
    "build/compile_commands.json": "[]",
}


def test_the_rules_hold_today(box):
    box.write(PROJECT)
    result = run("init")
    assert "Rules that hold today: 6. Suggested, in comments: 0." in result.out
    assert "- id: incguard\n" in result.out
    assert check("--strict", expect=0).findings == []


BAD_INCLUDES = {
    "independent-backends": ("src/backends/a/a.h", "backends/b/b.h"),
    "components": ("src/core/core.h", "backends/b/b.h"),
    "public-headers": ("include/lib/api.h", "core/core.h"),
    "no-tests-in-product": ("src/app/main.cpp", "tests/t.cpp"),
    "no-source-includes": ("tests/t.cpp", "app/main.cpp"),
}


@pytest.mark.parametrize("rule_id", BAD_INCLUDES)
def test_each_rule_catches_a_later_mistake(box, rule_id):
    box.write(PROJECT)
    run("init")
    path, header = BAD_INCLUDES[rule_id]
    box.append(path, f'#include "{header}"\n')
    assert rule_id in [finding["rule"] for finding in check(expect=1).findings]


def test_vendored_code_is_excluded_and_a_build_is_offered(box):
    box.write(PROJECT)
    lines = run("init", "--output", "-").out.splitlines()
    assert 'exclude = ["third_party/"]' in lines
    assert '# inputs = ["build/compile_commands.json"]' in lines


def test_a_rule_that_does_not_hold_is_suggested_in_a_comment(box):
    box.write(PROJECT)
    box.append("src/backends/a/a.h", '#include "backends/b/b.h"\n')
    assert "Suggested, in comments: 1." in run("init").out
    check(expect=0)
    uncommented = re.sub(r"(?m)^# (\[\[rule|id =|type =|members =)", r"\1", box.read("incguard.toml"))
    box.write(config=uncommented)
    assert check().places == [("src/backends/a/a.h", 2)]


def test_init_never_hides_another_config(box):
    box.write(PROJECT | {"pyproject.toml": "[tool.incguard]\n"})
    assert "never overwrites" in run("init", expect=2).err
    assert not (box.root / "incguard.toml").exists()


def test_init_never_overwrites(box):
    box.write(PROJECT | {"notes.toml": "mine"})
    run("init", "--output", "notes.toml", expect=2)
    assert box.read("notes.toml") == "mine"


@ODD_NAME
def test_odd_folder_names_make_a_valid_config(box):
    box.write({'a "[x]/a.c': '#include "../!b{c}/b.h"\n', "!b{c}/b.h": "", "@d\\e/d.c": ""})
    run("init")
    assert "[rule.uses]" in box.read("incguard.toml")
    check("--strict", expect=0)


def test_tests_that_lie_among_the_sources_do_not_blur_the_components(box):
    box.write({"db/db.h": '#include "util/u.h"\n', "util/u.h": "", "util/u.cc": ""})
    box.write({"util/u_test.cc": '#include "db/db.h"\n'})
    run("init")
    check(expect=0)
    box.append("util/u.cc", '#include "db/db.h"\n')
    assert check().places == [("util/u.cc", 1)]


def config_for(box, files):
    box.write(files)
    run("init")
    assert check(expect=0).messages("unused") == []
    return parse_toml(box.read("incguard.toml"), "incguard.toml")


def uses_in(config):
    [rule] = [each for each in config["rule"] if each["type"] == "components"]
    return rule["uses"]


def in_folders(*folders):
    return {f"{folder}/{name}.h": "" for folder in folders for name in "abc"}


LAYOUTS = {
    "folders at the top": (in_folders("db", "util"), {"db", "util"}),
    "include/ beside src/": (in_folders("include/db", "src/db", "include/util", "src/util"), {"db", "util"}),
    "a namespace in include/": (in_folders("include/x/db", "src/db", "include/x/util", "src/util"), {"db", "util"}),
    "a namespace in src/": (in_folders("src/x/db", "src/x/util", "src/test"), {"db", "util"}),
    "files beside the folders": (in_folders("src", "src/db", "src/util"), {"src/", "db", "util"}),
    "files at the top": (in_folders("db", "util") | {"main.c": ""}, {"top-level", "db", "util"}),
    "two folders of one name": (in_folders("src/db", "src/a", "lib/db", "lib/b"), {"db", "a", "b", "src/db/"}),
}


@pytest.mark.parametrize(("files", "names"), LAYOUTS.values(), ids=LAYOUTS)
def test_it_finds_the_level_of_the_components(box, files, names):
    assert set(uses_in(config_for(box, files))) == names


def test_a_tangle_holds_today_and_its_cycles_are_marked(box):
    files = in_folders("app", "base", "net") | {"base/a.h": includes("app/c.h")}
    config_for(box, files | {"app/a.h": includes("base/b.h", "base/c.h")})
    assert 'base = [\n    "app",  # makes a cycle: 1 include\n]' in box.read("incguard.toml")
    box.write({"net/a.h": includes("base/b.h")})
    assert check(expect=1).places == [("net/a.h", 1)]


OURS = "// Copyright 2024 Acme\n"
THEIRS = "// Copyright (c) 2010 Jane Roe\n"
OWN_FILES = dict.fromkeys(in_folders("src/app", "src/base"), OURS) | {"LICENSE": "ours"}
# What src/zip/ has, and whether that makes it vendored.
ORIGINS = {
    "a licence": ({"src/zip/z.h": "", "src/zip/COPYING": "theirs"}, True),
    "another copyright": ({"src/zip/z.h": THEIRS}, True),
    "a mark for git": ({"src/zip/z.h": OURS, ".gitattributes": "src/zip/** linguist-vendored\n"}, True),
    "no sign": ({"src/zip/z.h": ""}, False),
    "the project's licence": ({"src/zip/z.h": "", "src/zip/LICENSE": "ours"}, False),
    "a licence, and the project's copyright": ({"src/zip/z.h": OURS, "src/zip/LICENSE": "theirs"}, False),
    "another copyright, and an include of the project": ({"src/zip/z.h": THEIRS + includes("base/a.h")}, False),
    "another copyright, and the project's paths": (
        {"src/zip/z.h": THEIRS + includes("src/zip/y.h"), "src/zip/y.h": ""},
        False,
    ),
}


@pytest.mark.parametrize(("files", "is_vendored"), ORIGINS.values(), ids=ORIGINS)
def test_vendored_code_is_known_by_more_than_its_name(box, files, is_vendored):
    config = config_for(box, OWN_FILES | {"src/app/a.h": OURS + includes("zip/z.h")} | files)
    assert config.get("exclude", []) == ["src/zip/"] * is_vendored
    assert ("zip" in uses_in(config)) != is_vendored


GTEST = "#include <gtest/gtest.h>\n"
TESTS = {
    "a word that ends in test": ["base/a_embeddertest.cpp"],
    "a name in CamelCase": ["base/ParserTests.cpp"],
    "a folder with test in its name": ["base/test_support/s.cpp"],
    "a folder that uses a framework": ["base/qa/one.cpp", "base/qa/two.cpp"],
    "an ending that uses a framework": ["base/one_spec.cpp", "base/two_spec.cpp"],
}


@pytest.mark.parametrize("name", TESTS)
def test_tests_are_known_by_more_than_a_list_of_names(box, name):
    text = includes("app/a.h") + GTEST * ("framework" in name)
    product = in_folders("app", "base") | {"app/latest.cpp": includes("base/a.h"), "base/b.cpp": ""}
    assert uses_in(config_for(box, product | dict.fromkeys(TESTS[name], text))) == {"app": ["base"], "base": []}


def test_a_header_only_library_is_not_taken_for_its_tests(box):
    library = {"func/f.h": "", "func/check_all.cpp": GTEST + includes("func/f.h"), "app/b.cpp": includes("func/f.h")}
    assert uses_in(config_for(box, in_folders("app", "base") | library))["app"] == ["func"]


@pytest.mark.parametrize("form", FORMS)
def test_init_follows_the_newest_release_of_the_docs(box, form):
    publish(box, "1.0", leaking(CL_A), form)
    publish(box, "latest", CLEAN, form)
    result = run("init")
    assert "Rules that hold in latest/" in result.out
    assert "- id: incguard-docs" in result.out
    assert check("--strict", "latest").findings == []
    assert set(sites_and_paths(check())) == {("1.0", CL_A)}


def test_many_components_are_kept_apart(box):
    files = {f"components/c{number}/c{number}.c": includes("c1.h") for number in range(120)}
    files |= {f"components/c{number}/include/c{number}.h": "" for number in range(120)}
    assert len(uses_in(config_for(box, files))) == 120
    box.append("components/c1/c1.c", includes("c2.h"))
    assert check(expect=1).places == [("components/c1/c1.c", 2)]


def test_lexers_and_grammars_are_read(box):
    grammar = "%{\n#include \"base/a.h\"\n%}\n%%\nsum: sum '+' term;\n"
    files = in_folders("app", "base", "sql") | {"sql/parse.y": grammar, "sql/scan.ll": grammar}
    assert config_for(box, files | {"third_party/x/x.rl": grammar, "third_party/x/x.h": ""})["endings"] == [".ll"]
    assert check("--strict", expect=0).findings == []
    box.append("sql/parse.y", includes("app/a.h"))
    assert check(expect=1).places == [("sql/parse.y", 6)]
    box.write({"sql/parse.y": '%code requires { #include "app/a.h" }\n' + grammar})
    assert check(expect=1).places == [("sql/parse.y", 1)]


@pytest.mark.parametrize("pattern", ["[-+/*()]", r"a\/*", '[^"]* { /* "\n#include "app/a.h"\n*/ }', '"/*"'])
def test_a_lexers_pattern_opens_no_comment(box, pattern):
    lexer = f'%{{\n#include "base/a.h"\n%}}\n%%\n{pattern}  return 1;\n%%\n'
    config_for(box, in_folders("app", "base", "sql") | {"sql/scan.l": lexer})
    assert check("--strict", expect=0).findings == []
    box.append("sql/scan.l", includes("app/a.h") + "/* the end */\n")
    assert check(expect=1).places == [("sql/scan.l", lexer.count("\n") + 1)]


def test_resource_scripts_and_templates_are_read(box):
    template = '#cmakedefine WITH_X\n#if @HAVE_Y@\n#include "base/a.h"\n#endif\n'
    files = {"app/app.rc": includes("base/a.h"), "app/config.h.in": template, "app/b.h": includes("config.h")}
    assert config_for(box, in_folders("app", "base") | files)["endings"] == [".h.in", ".rc"]
    assert check("--strict", expect=0).findings == []


def test_each_folder_of_many_components_is_split(box):
    folders = [f"{parent}/{parent}{number}" for parent in ("apps", "libs", "plugins", "tools") for number in range(8)]
    assert len(uses_in(config_for(box, in_folders(*folders)))) == len(folders)


def test_libraries_in_small_groups_are_kept_apart(box):
    libraries = [f"src/group{number // 2}/lib{number}" for number in range(12)]
    files = in_folders(*(f"{library}/{folder}" for library in libraries for folder in ("include", "src")))
    assert len(uses_in(config_for(box, files))) == len(libraries)


@pytest.mark.parametrize("build", ["build/", ""])
@pytest.mark.parametrize("folders", [["src/app", "src/base"], ["app", "base", "net"]])
def test_a_build_folder_that_git_does_not_ignore_is_no_component(box, folders, build):
    box.write(in_folders(*folders)).commit()
    config_for(box, {f"{build}CMakeCache.txt": "", f"{build}CMakeFiles/Id.c": ""})
    shutil.rmtree(box.root / (build or "CMakeFiles"))
    assert check("--strict", expect=0).findings == []


def test_the_config_holds_without_the_flags_that_init_had(box):
    box.write({"app/a.c": "#include <id.h>\n#ifdef UI\n#include <ui/a.h>\n#endif\n", "ui/a.h": ""})
    box.write({"base/id.h": "", "other/id.h": ""})
    run("init", "-I", "base", "-I", ".")
    assert check("--strict", expect=0).findings == []


WINDOWS_SIGNS = {
    "a project file": ({"app.vcxproj": ""}, True),
    "in angle brackets": ({"app.vcxproj": "", "app/a.h": "#include <Base/A.h>\n"}, True),
    "a wrapper": (
        {"app.vcxproj": ""} | dict.fromkeys(["app/a.h", "SQL/SQL.h"], "#include <sql/sql.h>\n"),
        False,
    ),
    "windows.h": ({"app/b.h": "#include <Windows.h>\n"}, True),
    "windows.h under an #if": ({"app/b.h": "#ifdef _WIN32\n#include <windows.h>\n#endif\n"}, False),
    "no wrong case": ({"app.vcxproj": "", "app/a.h": ""}, False),
}


@pytest.mark.parametrize(("files", "is_set"), WINDOWS_SIGNS.values(), ids=WINDOWS_SIGNS)
def test_a_windows_project_ignores_case(box, files, is_set):
    config = config_for(box, in_folders("app", "base") | {"app/a.h": includes("Base/A.h")} | files)
    assert config.get("ignore-case", False) == is_set
    assert uses_in(config)["app"] == ["base"] * is_set


def test_an_absent_submodule_is_excluded(box):
    box.write(in_folders("src/app", "src/base") | {"src/app/a.h": includes("fmt/core.h")}).commit()
    (box.root / "src/fmt").mkdir()
    box.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},src/fmt")
    assert config_for(box, {})["exclude"] == ["src/fmt/"]
    assert check("--strict", expect=0).findings == []


BACKENDS = {
    "src/backends/cl/ClA.cpp": includes("backends/cl/ClId.hpp", "backends/common/Util.hpp"),
    "src/backends/cl/ClId.hpp": "",
    "src/backends/common/Util.hpp": "#include <map>\n",
    "src/backends/common/Other.hpp": includes("Shared.hpp"),
    "src/backends/common/Shared.hpp": "",
    "src/backends/neon/test/NeonTest.cpp": includes("backends/neon/Simd.hpp"),
    "src/backends/neon/Simd.hpp": "",
    "src/backends/neon/NeonA.cpp": includes("backends/neon/NeonId.hpp", "backends/neon/Helper.hpp"),
    "src/backends/neon/NeonB.cpp": includes("backends/common/Util.hpp"),
    "src/backends/neon/NeonId.hpp": "",
    "src/backends/neon/Helper.hpp": "",
}


def publish_maps(box, sources):
    publish(box, "1.0", sources, "maps", INCLUDED_BY_GRAPH="NO")


@pytest.mark.parametrize(
    ("header", "code"),
    [
        ("neon/NeonId.hpp", 1),
        ("neon/NeonNew.hpp", 1),
        ("neon/Helper.hpp", 2),
        ("neon/Util.hpp", 2),
        ("common/Clock.hpp", 2),
        ("common/Shared.hpp", 0),
        ("neon/Simd.hpp", 2),
    ],
)
def test_headers_with_no_map_are_covered(box, header, code):
    publish_maps(box, BACKENDS)
    config = config_for(box, {})
    assert config["groups"]["cl"] == ["Cl[!a-z]*", "!*/", "src/backends/cl/"]
    assert config["extends"] == ["recommended", "armnn"]
    publish_maps(box, BACKENDS | {CL_A: BACKENDS[CL_A] + includes(f"backends/{header}"), f"src/backends/{header}": ""})
    check(expect=code)


DEVICES = {
    f"src/backends/{name}/{name.title()}{word}.cpp": includes("core/Base.h")
    for name in ("cpu", "gpu", "npu")
    for word in ("A", "B")
} | {"src/core/Base.h": "#include <map>\n", "src/backends/cpu/CpuId.h": ""}


def including(header, *includers, sources=DEVICES):
    return sources | {includer: sources[includer] + includes(header) for includer in includers}


@pytest.mark.parametrize("includers", [["src/core/Base.h"], ["src/backends/gpu/GpuA.cpp", "src/backends/npu/NpuA.cpp"]])
def test_a_shared_header_with_a_parts_prefix_is_not_taken_for_that_parts(box, includers):
    sources = including("core/CpuInfo.h", *includers) | {"src/core/CpuInfo.h": ""}
    publish_maps(box, sources)
    config = config_for(box, {})
    assert "!CpuInfo.h" in config["groups"]["cpu"]
    assert "today. Uncomment" not in box.read("incguard.toml")
    check(expect=0)
    publish_maps(box, including("backends/cpu/CpuId.h", "src/backends/gpu/GpuB.cpp", sources=sources))
    assert {each["target"] for each in check(expect=1).errors} == {"CpuId.h"}


def test_a_leaf_that_a_shared_header_includes_may_still_be_a_parts_own(box):
    sources = including("backends/gpu/Formats.h", "src/core/Base.h", "src/backends/gpu/GpuA.cpp") | {
        "src/backends/gpu/Formats.h": ""
    }
    publish_maps(box, sources)
    config_for(box, {})
    check(expect=0)
    publish_maps(box, including("backends/gpu/Formats.h", "src/backends/npu/NpuA.cpp", sources=sources))
    assert "Formats.h" in run("check", expect=2).err


def test_a_factory_may_not_pass_a_parts_leaf_on_to_another(box):
    own = {"src/backends/gpu/GpuOps.h": includes("Formats.h"), "src/backends/gpu/Formats.h": ""}
    sources = DEVICES | own | {"src/core/Factory.cpp": includes("backends/gpu/GpuOps.h")}
    publish_maps(box, sources)
    config_for(box, {})
    check(expect=0)
    publish_maps(box, including("backends/gpu/Formats.h", "src/core/Base.h", sources=sources))
    assert "Formats.h" in run("check", expect=2).err


@pytest.mark.parametrize("target", ["src/backends/mtl/a.h", "include/fw/backends/mtl/api.h"])
def test_backends_are_components_however_small_they_are(box, target):
    names = ("gl", "mtl", "vk")
    files = in_folders(*(f"src/backends/{name}" for name in names))
    files |= {f"include/fw/backends/{name}/api.h": "" for name in names}
    files |= {f"{folder}/c{number}.h": "" for folder in ("src/core", "include/fw") for number in range(40)}
    config_for(box, files | {"src/backends/vk/old.c": includes("src/backends/gl/a.h")})
    check(expect=0)
    box.write({"src/backends/gl/new.c": includes(target)})
    check(expect=1)


def test_one_backends_public_folder_is_a_part_of_it(box):
    files = in_folders("src/backends/posix", "src/backends/win32") | {"include/acme/win32/api.h": ""}
    config_for(box, files | {f"include/acme/c{number}.h": "" for number in range(5)})
    box.write({"src/backends/win32/new.c": includes("include/acme/win32/api.h")})
    check(expect=0)
    box.write({"src/backends/posix/new.c": includes("include/acme/win32/api.h")})
    check(expect=1)


def test_a_header_that_is_guessed_to_be_shared_is_settled_only_where_it_is_included(box):
    sources = including("backends/cpu/CpuId.h", "src/core/Base.h")
    publish_maps(box, sources)
    config_for(box, {})
    publish_maps(box, including("backends/cpu/CpuId.h", "src/backends/gpu/GpuA.cpp", sources=sources))
    assert "CpuId.h" in run("check", expect=2).err


def test_a_known_folder_counts_for_more_than_a_prefix(box):
    publish_maps(box, DEVICES)
    config_for(box, {})
    publish_maps(
        box, including("core/CpuInfo.h", "src/backends/gpu/GpuA.cpp") | {"src/core/CpuInfo.h": "#include <map>\n"}
    )
    assert check(expect=0).findings == []


def test_a_pack_that_fails_today_is_in_a_comment_with_its_count(box):
    publish_maps(box, BACKENDS | {CL_A: includes("backends/neon/NeonId.hpp")})
    assert config_for(box, {})["extends"] == ["recommended"]
    assert re.search(r'# "armnn",.* 1 finding today', box.read("incguard.toml"))
    box.write(config=box.read("incguard.toml").replace('# "armnn"', '"armnn"'))
    assert len(check(expect=1).findings) == 1


def test_the_depth_limit_holds_where_maps_show_more_depth_than_includes(box):
    box.write({path.name: path.read_bytes() for path in shared("armnn-five-maps").iterdir()})
    assert "- id: incguard\n" in run("init").out
    comment = "The longest chain has 12 includes today. To fail on a deeper one, delete `severity`."
    assert f"{comment}\n[[rule]]" in box.read("incguard.toml")
    assert check("--strict", expect=0).findings == []


def test_it_says_that_the_rule_for_the_build_files_is_off(box):
    packages = {f"{name}/package.xml": f"<package><name>{name}</name></package>" for name in "ab"}
    box.write(packages | {"a/a.c": includes("b/b.h"), "b/include/b/b.h": ""})
    assert "The rule ros-packages enforces your build files, and is still off." in run("init").out
