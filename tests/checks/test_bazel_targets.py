"""bazel-targets, and what BUILD files give the other rules. test_against_bazel.py has Bazel itself as the judge."""

import json
import os
import re
import sys

import pytest
from rule_cases import includes
from support import Sandbox, check, edges, rule, run, symlink

from incguard.readers.bazel import build_files

RULE = rule("bazel-targets")
PUBLIC = 'package(default_visibility = ["//visibility:public"])\n'
FILES = {
    "MODULE.bazel": 'module(name = "acme")\n',
    "log/BUILD": PUBLIC + 'cc_library(name = "log", srcs = ["log.cc", "own.h"], hdrs = ["log.h"])\n',
    "log/log.cc": includes("log/log.h", "log/own.h"),
    "log/log.h": "",
    "log/own.h": "",
    "net/BUILD": PUBLIC + 'cc_library(name = "net", hdrs = ["net.h"], deps = ["//log"])\n',
    "net/net.h": includes("log/log.h"),
    "app/main.cc": includes("log/log.h"),
}
QUOTE = '"' if os.name == "nt" else "'"
MAIN = [("app/main.cc", 1)]
FOREIGN = 'load("@other//:defs.bzl", "other_cc_binary", "extension", "more_deps", "FLAG", "VERSION")\n'


def app(deps='["//net"]', kind="cc_binary", more=""):
    return f'{kind}(name = "main", srcs = ["main.cc"], deps = {deps}{more})\n'


def project(box, build=None, changes=()):
    return box.write(FILES | {"app/BUILD": build or app()} | dict(changes), RULE)


def verdict():
    return [(finding["path"], finding["severity"]) for finding in check().findings]


def test_a_finding_names_the_label_the_line_and_the_command(box):
    project(box, "\n\n" + app())
    assert check("--config", "bazel").messages("bazel-targets") == [
        '//app:main includes a header of //log:log, which is not in its deps: add "//log:log" to deps at app/BUILD:3 '
        + ("(`buildozer 'add deps //log:log' //app:main`)".replace("'", QUOTE))
    ]


MACROS = {
    "BUILD": "",
    "lists.bzl": 'LOG = ["//log"]\nNAMES = struct(log = Label("//log"))\n',
    "macros.bzl": '''
load(":lists.bzl", "LOG")
load("@rules_cc//cc:defs.bzl", _binary = "cc_binary")

def program(name, deps = [], **kwargs):
    """For a cc_binary or _binary."""
    _declare(name, deps + LOG, **kwargs)

def _declare(name, deps, **kwargs):
    _binary(name = "%s_%s" % (name, native.package_name()), deps = deps, **kwargs)

def _implementation(name, visibility, srcs, deps):
    native.cc_binary(name = name, srcs = srcs, deps = deps + LOG)

symbolic = macro(implementation = _implementation, attrs = {"srcs": attr.label_list(), "deps": attr.label_list()})
''',
}


@pytest.mark.parametrize(
    "build",
    [
        app('["//log"]'),
        app('["@acme//log:log"]'),
        app('["@//log"]'),
        'label_flag(name = "l", build_setting_default = "//log")\n' + app('[":l"]'),
        app('select({":a": ["//net"], ":b": ["//log"], "//conditions:default": []}) + []'),
        'load("@bazel_skylib//lib:selects.bzl", "selects")\n' + app('selects.with_or({(":a", ":b"): ["//log"]})'),
        'alias(name = "l", actual = select({":a": "//net", ":b": "//log"}))\n' + app('[":l"]'),
        '[cc_test(name = each[:-3], srcs = [each], deps = ["//log"]) for each in glob(["*.cc"])]',
        'load("//:lists.bzl", "NAMES")\n' + app("[NAMES.log]"),
        'load("//:macros.bzl", "program")\n' + app(kind="program"),
        'load("@acme//:macros.bzl", "symbolic")\n' + app(kind="symbolic"),
        'cc_binary(\r\n\tname = "main",\r\n\tsrcs = ["main.cc"],  # (\r\n\tdeps = ["//log"],\r\n)',
        FOREIGN + app('["//log"]', "other_cc_binary"),
        'sh_test(name = "t", data = ["main.cc"])\nfail("x")\n' + app('["//log"]'),
    ],
)
def test_ways_to_declare_a_dependency(box, build):
    project(box, build, MACROS)
    assert verdict() == []
    box.append("app/main.cc", includes("log/own.h"))
    assert check().places == [("app/main.cc", 2)]


def test_a_private_file_and_one_that_no_target_lists(box):
    project(box, app('["//log"]'), {"app/main.cc": includes("log/own.h", "log/stray.h"), "log/stray.h": ""})
    private, unlisted = check().messages("bazel-targets")
    assert "private to //log:log" in private
    assert "a file that no target lists" in unlisted


def test_a_glob_stops_at_a_package(box):
    build = 'cc_library(name = "all", hdrs = glob(["**/*.h"]))\n' + app('[":all"]')
    files = {"app/main.cc": includes("app/a/a.h", "app/b/b.h"), "app/a/a.h": "", "app/b/b.h": "", "app/b/BUILD": ""}
    project(box, build, files)
    assert check().places == [("app/main.cc", 2)]


def test_a_header_that_others_include_cannot_use_implementation_deps(box):
    project(box, changes={"net/BUILD": FILES["net/BUILD"].replace("deps", "implementation_deps"), "app/main.cc": ""})
    assert verdict() == []
    box.write({"app/main.cc": includes("net/net.h")})
    assert check().places == [("net/net.h", 1)]
    assert "move implementation_deps deps //log:log" in check().out


@pytest.mark.parametrize(
    ("build", "places"),
    [
        (app(more=', features = ["-layering_check"]'), []),
        ('package(features = ["-layering_check"])\n' + app(), []),
        ('package(features = ["-layering_check"])\n' + app(more=', features = ["layering_check"]'), MAIN),
    ],
)
def test_opting_out(box, build, places):
    project(box, build)
    assert check().places == places


@pytest.mark.parametrize(
    ("copts", "places"),
    [('["-DBARE"] + select({":a": ["-O2"]})', []), ('select({":a": ["-DBARE"]})', [("app/main.cc", 2)])],
)
def test_a_shared_source_is_judged_with_each_targets_macros(box, copts, places):
    build = app('["//log"]') + f'cc_binary(name = "bare", srcs = ["main.cc"], copts = {copts})\n'
    project(box, build, {"app/main.cc": '#ifndef BARE\n#include "log/log.h"\n#endif\n'})
    assert check().places == places


def test_a_generated_header_has_an_owner(box):
    build = 'genrule(name = "g", outs = ["made.h"])\ncc_library(name = "made", hdrs = [":g"])\n'
    project(box, changes={"log/BUILD": FILES["log/BUILD"] + build, "app/main.cc": includes("log/made.h")})
    assert '"//log:made"' in check().messages("bazel-targets")[0]


def test_another_repositorys_wrapper_of_a_cc_rule_is_judged(box):
    project(box, FOREIGN + app(kind="other_cc_binary", more=', repository = "@other"'))
    assert verdict() == [("app/main.cc", "error")]


@pytest.mark.parametrize(
    "build",
    [
        app(kind="other_cc_binary", more=', extra_deps = ["//log"]'),
        app(kind="extension"),
        'extension("main", ["main.cc"])',
        app('more_deps(["//net"])'),
        app('["//log"] if FLAG else []'),
        app('["//log:log_with_more"]'),
        'load("//:own.bzl", "wrapper")\n' + app(kind="wrapper"),
        'load("//:own.bzl", "own_rule")\n' + app(kind="own_rule"),
        'load("//:own.bzl", "own_rule")\nown_rule(name = "l", deps = ["//log", "//net"])\n' + app('[":l"]'),
        'load("//:own.bzl", "all_programs")\nall_programs()',
        'load("//:missing.bzl", "cc_binary")\n' + app(),
    ],
)
def test_what_cannot_be_expanded_is_a_warning(box, build):
    own = FOREIGN + (
        "def _helper(name):\n    if FLAG:\n        pass\n"
        "def wrapper(name, **kwargs):\n    _helper(name)\n"
        "def all_programs():\n    _helper('')\n"
        "own_rule = rule(implementation = _helper)\n"
    )
    log = FOREIGN + FILES["log/BUILD"].replace("cc_library", "other_cc_binary")
    project(box, FOREIGN + build, {"own.bzl": own, "BUILD": "", "log/BUILD": log})
    assert verdict() == [("app/main.cc", "warning")]
    assert "set the rule's `query`" in check().out


def test_advice_where_bazel_would_refuse_the_dependency(box):
    project(box, changes={"log/log.cc": includes("net/net.h"), "app/main.cc": ""})
    assert "would close a cycle" in check().out
    assert "buildozer" not in check().out
    project(box, changes={"log/BUILD": FILES["log/BUILD"].replace("hdrs", "testonly = True, hdrs")})
    assert "is testonly" in check().out


@pytest.mark.parametrize(
    ("visibility", "is_visible"),
    [("//net:__pkg__", False), ("//app:__pkg__", True), ("//:__subpackages__", True), (":a", True), (":b", False)],
)
def test_advice_opens_the_visibility(box, visibility, is_visible):
    groups = 'package_group(name = "a", packages = ["//app/..."])\npackage_group(name = "b", packages = ["//ap/..."])\n'
    project(box, changes={"log/BUILD": FILES["log/BUILD"].replace("//visibility:public", visibility) + groups})
    assert (f"add visibility {visibility} //app:__pkg__" in check().out) != is_visible


def test_a_workspace_within_the_project(box):
    module = 'bazel_dep(name = "z", repo_name = "zz")\nlocal_path_override(module_name = "z", path = "ext/z")\n'
    inner = PUBLIC + 'cc_library(name = "z", hdrs = ["z.h"], deps = ["//in"])\n'
    files = {"ext/z/MODULE.bazel": "", "ext/z/BUILD": inner, "ext/z/z.h": includes("in/in.h"), "ext/z/in/in.h": ""}
    files |= {"ext/z/in/BUILD": 'cc_library(name = "in", hdrs = ["in.h"])', "app/main.cc": includes("z.h")}
    project(box, changes=files | {"MODULE.bazel": module})
    assert check().places == MAIN
    assert '"@zz//:z"' in check().messages("bazel-targets")[0]
    box.write({"app/BUILD": app('["@zz//:z"]')})
    assert verdict() == []


@pytest.mark.parametrize(
    ("attribute", "spelling"),
    [
        ('include_prefix = "acme/storage"', "acme/storage/api/table.h"),
        ('strip_include_prefix = "api", include_prefix = "acme"', "acme/table.h"),
        ('strip_include_prefix = "/db"', "<api/table.h>"),
        ('includes = ["api"]', "<table.h>"),
    ],
)
def test_every_rule_gets_the_search_path(box, attribute, spelling):
    libraries = {f"{name}/BUILD": f'cc_library(name = "{name}", hdrs = ["api/table.h"], ' for name in ("db", "twin")}
    box.write({path: text + attribute.replace("/db", f"/{path[:-6]}") + ")" for path, text in libraries.items()})
    box.write({"WORKSPACE": "", "db/api/table.h": "", "twin/api/table.h": "", "app/BUILD": app('["//db"]')})
    box.write({"app/main.cc": includes(spelling)}, rule("forbidden", from_="app/", to="db/"))
    assert verdict() == [("app/main.cc", "error")]


def test_a_compile_database_whose_virtual_folder_is_not_built(box):
    command = {"directory": str(box.root), "file": "app/main.cc", "arguments": ["cc", "-Ibazel-out/_virtual_includes"]}
    box.write({"compile_commands.json": json.dumps([command])})
    files = {"log/BUILD": FILES["log/BUILD"].replace("hdrs", 'include_prefix = "x", hdrs')}
    project(box, changes=files | {"app/main.cc": includes("x/log.h")})
    assert ("app/main.cc", "log/log.h") in edges("compile_commands.json")


def test_a_header_of_another_repository_is_not_taken_for_a_namesake(box):
    files = {"app/main.cc": includes("lite/error.h"), "util/lite/error.h": ""}
    project(box, app('["@runtime//lite:core"]'), files)
    assert verdict() == []


def test_bazels_links_to_its_output_are_no_part_of_the_project(box, tmp_path):
    project(box)
    Sandbox(tmp_path / "execroot/main").write({"external/x/BUILD": "(", "external/x/a.cc": ""})
    symlink(tmp_path / "execroot/main", box.root / "bazel-project")
    assert check().places == MAIN


@pytest.mark.parametrize("path", ["app/BUILD", "own.bzl"])
def test_a_syntax_error(box, path):
    project(box, 'load("//:own.bzl", "X")\n' + app(), {"own.bzl": "X = 1\n"})
    box.write({path: 'X = 1\nY = ["a" "b"]\n'})
    assert f"{path}:2: unexpected string" in run("check", expect=2).err
    assert f"{path}:2" in check("--config", "recommended", expect=0).notices["build-file"]
    box.write({".bazelignore": "app/\n"})
    check(expect=0)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("for a in range(1 << 30):\n        for b in range(1 << 30):\n            pass", "2 seconds"),
        (
            "a = [0]\n    b = [0]\n    for _ in range(80):\n        a, b = [a, a], [b, b]\n    return a == b",
            "2 seconds",
        ),
        pytest.param("text = 'x'\n    for _ in range(60):\n        text += text", "100 MB", id="memory"),
    ][: 3 if sys.platform == "linux" else 2],
)
def test_a_file_past_the_limits(box, monkeypatch, body, cause):
    monkeypatch.setattr(build_files, "MAX_SECONDS", 2)
    monkeypatch.setattr(build_files, "MAX_MEGABYTES", 100)
    project(box, 'load("//:own.bzl", "f")\n\nf()\n', {"own.bzl": f"def f():\n    {body}\n"})
    assert f"app/BUILD:3: evaluating this takes more than {cause}" in run("check", expect=2).err


def test_no_build_file(box):
    box.write({"a.c": ""}, RULE)
    assert "there is no BUILD file" in run("check", expect=2).err


def queried(name, **lists):
    attributes = [{"name": key, "type": "LABEL_LIST", "stringListValue": value} for key, value in lists.items()]
    fields = {"name": name, "ruleClass": "cc_library", "location": "/w/BUILD:7:1", "attribute": attributes}
    return json.dumps({"type": "RULE", "rule": fields}) + "\n"


def write_query(box, deps, log=None):
    log = log or queried("//log:log", srcs=["//log:log.cc", "//log:own.h"], hdrs=["//log:log.h"])
    text = log + queried("//app:main", srcs=["//app:main.cc"], deps=deps)
    box.write({"q.json": text}, rule("bazel-targets", query="q.json"))


def test_a_query_answers_for_a_macro(box):
    write_query(project(box, FOREIGN + app(kind="extension")), ["//log:log"])
    assert verdict() == []
    write_query(box, [])
    assert "at app/BUILD:7" in check().messages("bazel-targets")[0]


def test_a_query_that_is_stale_cut_off_or_missing(box):
    write_query(project(box), ["//log:log"])
    os.utime("q.json", (1, 1))
    assert "q.json is stale" in check("--strict", expect=1).out
    box.write({"q.json": box.read("q.json")[:-9]})
    assert "q.json:2: it is cut off" in run("check", expect=2).err
    os.remove("q.json")
    assert "bazel query" in run("check", expect=2).err


@pytest.mark.parametrize("has_query", [False, True])
def test_since_reports_a_dependency_that_was_removed(box, has_query):
    project(box, app('["//log"]')).commit()
    box.write({"app/BUILD": app()})
    if has_query:
        write_query(box, [])
    assert check("--since", "HEAD").places == MAIN
    box.commit()
    check("--since", "HEAD", expect=0)


@pytest.mark.parametrize("label", ["//log", "//log:log", "log"])
def test_allow(box, label):
    project(box).write(config=rule("bazel-targets", allow={"//app:main": [label]}))
    assert verdict() == []
    box.write({"app/main.cc": ""})
    assert len(check().messages("unused")) == 1


def test_exceptions_suppressions_and_the_baseline(box):
    project(box).write(config=rule("bazel-targets", except_=[{"from": "app/"}]))
    check("--strict", expect=0)
    project(box, changes={"app/main.cc": '#include "log/log.h" // incguard: ignore[r] for now\n'})
    check("--strict", expect=0)
    project(box)
    run("baseline")
    check("--strict", expect=0)
    box.append("app/main.cc", includes("log/own.h"))
    assert check().places == [("app/main.cc", 2)]


@pytest.mark.parametrize("name", ["text", "concise", "sarif", "github", "gitlab", "junit", "markdown", "html"])
def test_every_format(box, name):
    project(box)
    assert "which is not in its deps" in run("check", "--format", name, expect=1).out


def test_targets_as_components(box):
    project(box)
    uses = run("graph", "--collapse", "targets", "--format", "json").json["uses"]
    assert uses == {"//app:main": ["//log:log"], "//log:log": [], "//net:net": ["//log:log"]}
    box.write(config=run("graph", "--collapse", "targets", "--format", "toml").out)
    check("--strict", expect=0)


def test_init_and_a_first_check_propose_it(box):
    box.write(FILES | {"app/BUILD": app('["//log"]')})
    assert "--config bazel" in run("check").out
    run("init")
    assert re.search(r'(?m)^type = "bazel-targets"', box.read("incguard.toml"))
    check("--strict", expect=0)


@pytest.mark.parametrize(
    ("attribute", "spelling"), [('includes = ["in"]', "config.h"), ('include_prefix = "x"', "x/in/config.h")]
)
def test_a_generated_header_by_another_spelling(box, attribute, spelling):
    made = 'genrule(name = "g", outs = ["in/config.h"])\n'
    log = made + f'cc_library(name = "log", hdrs = [":g", "log.h"], {attribute})'
    project(box, changes={"log/BUILD": log, "app/main.cc": includes(spelling), "log/cmake/config.h": ""})
    assert "a header of //log:log" in check().messages("bazel-targets")[0]
    box.write({"app/BUILD": app('["//log"]')})
    assert verdict() == []


def test_a_copy_that_bazel_would_not_find_is_no_unlisted_file(box):
    project(box, changes={"app/main.cc": includes("proto/any.pb.h"), "copies/proto/any.pb.h": ""})
    box.write({"copies/proto/unbuilt.cc": includes("any.pb.h")})
    assert verdict() == []


def test_what_clang_does_not_parse_alone_is_not_judged_alone(box):
    build = 'cc_library(name = "a", hdrs = ["a.inc"], srcs = ["a.S"])\n' + app('[":a", "//log"]')
    files = {"app/a.inc": includes("log/log.h"), "app/a.S": includes("log/log.h"), "app/main.cc": includes("a.inc")}
    project(box, build, files)
    assert verdict() == []


@pytest.mark.parametrize(
    ("parameters", "deps", "has_command"), [("deps = []", "deps", True), ("deps = []", "[]", False), ("", "[]", False)]
)
def test_a_command_is_given_for_a_macro_only_if_it_works(box, parameters, deps, has_command):
    macro = f'def m(name, {parameters}):\n    native.cc_test(name = name + "_test", srcs = ["main.cc"], deps = {deps})'
    project(box, 'load("//:m.bzl", "m")\nm(name = "main")', {"m.bzl": macro})
    assert ("//app:main`" in check().messages("bazel-targets")[0]) == has_command


def test_advice_names_a_visible_alias_and_the_library_with_the_source(box):
    log = FILES["log/BUILD"].removeprefix(PUBLIC) + (
        'cc_library(name = "all", hdrs = ["log.h"], visibility = ["//visibility:public"])\n'
        'alias(name = "door", actual = ":log", visibility = ["//visibility:public"])'
    )
    project(box, changes={"log/BUILD": log})
    assert check().messages("bazel-targets")[0].endswith("add deps //log:door' //app:main`)".replace("'", QUOTE))


def test_since_with_a_query_reports_a_header_that_became_private(box):
    project(box, app('["//log"]')).commit()
    box.write({"log/BUILD": 'cc_library(name = "log", srcs = ["log.cc", "own.h", "log.h"])'})
    write_query(box, ["//log:log"], queried("//log:log", srcs=["//log:log.cc", "//log:own.h", "//log:log.h"]))
    assert check("--since", "HEAD").places == MAIN


def test_a_root_below_the_top_of_the_workspace(box, monkeypatch):
    project(box).write({"app/incguard.toml": RULE})
    monkeypatch.chdir("app")
    assert "Pass --source-root .." in run("check", expect=2).err


def test_a_header_that_a_proto_rule_makes_too_is_not_judged(box):
    rules = 'proto_library(name = "p", srcs = ["m.proto"])\ncc_library(name = "copy", hdrs = ["m.pb.h"])\n'
    rules += 'load("@pkg//:a.bzl", "pkg_files")\npkg_files(name = "dist", srcs = glob(["*"]))'
    files = {
        "pb/BUILD": rules,
        "pb/m.pb.h": "",
        "pb/old.cc": includes("log/log.h"),
        "app/main.cc": includes("pb/m.pb.h"),
    }
    project(box, app('["//pb:p_cc_proto"]'), files)
    assert verdict() == []


def test_a_shim_hides_a_system_header_only_from_its_dependents(box):
    shim = 'cc_library(name = "shim", hdrs = ["win/unistd.h"], includes = ["win"])\n'
    project(box, shim + app(), {"app/win/unistd.h": "", "app/main.cc": includes("<unistd.h>")})
    assert check().errors == []
    box.write({"app/BUILD": app(), "shim/BUILD": shim, "shim/win/unistd.h": ""})
    assert verdict() == []
    box.write({"app/BUILD": shim + app('[":shim"]')})
    assert ("app/main.cc", "app/win/unistd.h") in edges()


def test_advice_names_the_alias_that_chooses_a_platform(box):
    log = FILES["log/BUILD"] + 'cc_library(name = "win", hdrs = ["log.h"])\n'
    project(box, changes={"log/BUILD": log + 'alias(name = "any", actual = select({":w": ":win", ":x": ":log"}))'})
    assert 'add "//log:any"' in check().messages("bazel-targets")[0]


def test_a_workspace_that_is_ignored(box):
    files = {"demo/MODULE.bazel": 'module(name = "demo")', "demo/in/BUILD": "", "demo/a.cc": "", ".bazelignore": "demo"}
    project(box, app('["//log"]'), files)
    assert verdict() == []


def test_targets_whose_names_are_not_known(box):
    build = 'load("@lib//:a.bzl", "stem")\n[cc_test(name = stem(each)[0], srcs = [each]) for each in glob(["*.cc"])]'
    project(box, build, {"app/other.cc": ""})
    assert check().places == MAIN


def test_a_rule_that_forwards_a_private_library(box):
    own = "def _forward(ctx):\n    return [ctx.attr.inner[CcInfo]]\nforward = rule(implementation = _forward)\n"
    log = 'load("//:own.bzl", "forward")\n' + FILES["log/BUILD"].removeprefix(PUBLIC)
    log += 'forward(name = "api", inner = ":log", visibility = ["//visibility:public"])'
    project(box, changes={"own.bzl": own, "log/BUILD": log})
    assert 'add "//log:api"' in check().messages("bazel-targets")[0]
    box.write({"app/BUILD": app('["//log:api"]')})
    assert verdict() == []


def test_advice_passes_over_anothers_flag(box):
    project(box, changes={"other/BUILD": 'label_flag(name = "backend", build_setting_default = "//log")'})
    assert 'add "//log:log"' in check().messages("bazel-targets")[0]


@pytest.mark.parametrize("value", ["VERSION", '(module_version() or "dev")'])
def test_a_rule_is_judged_though_an_attribute_that_does_not_matter_is_unknown(box, value):
    project(box, FOREIGN + app(more=f', defines = ["V=" + {value}]'))
    assert verdict() == [("app/main.cc", "error")]


def test_of_the_targets_that_list_a_header_the_one_that_gives_it_needs_its_dependencies(box):
    net = FILES["net/BUILD"] + 'cc_library(name = "bare", hdrs = ["net.h"])'
    project(box, changes={"net/BUILD": net, "app/main.cc": includes("net/net.h")})
    assert verdict() == []
    box.write({"app/BUILD": app('["//net:bare"]')})
    assert check().messages("bazel-targets")[0].startswith("//net:bare includes")
    box.write({"net/BUILD": net.replace('name = "bare",', 'name = "bare", deps = [":net"],')})
    assert verdict() == []


@pytest.mark.parametrize(
    "label, spelling",
    [("@com_google_googletest//:gtest_main", "gmock/gmock.h"), ("@nlohmann_json//:json", "nlohmann/json.h")],
)
def test_another_repositorys_header_is_not_taken_for_a_vendored_copy(box, label, spelling):
    outside = f'local_repository(name = "{label[1:].partition("/")[0]}", path = "/opt/library")'
    copy = f'cc_library(name = "copy", hdrs = ["{spelling}"], includes = ["."])'
    files = {"WORKSPACE": outside, "copy/BUILD": copy, f"copy/{spelling}": "", "app/main.cc": includes(f"<{spelling}>")}
    project(box, app(f'["{label}"]'), files)
    assert verdict() == []
    box.write({"app/BUILD": app()})
    assert check().places == MAIN


def test_a_systems_header_is_not_taken_for_the_fake_that_tests_have(box):
    fake = 'cc_library(name = "fake", hdrs = ["zlib.h"], includes = ["."], testonly = True)'
    project(box, changes={"fake/BUILD": fake, "fake/zlib.h": "", "app/main.cc": includes("<zlib.h>")})
    assert verdict() == []
    box.write({"app/BUILD": app(kind="cc_test")})
    assert check().places == MAIN


@pytest.mark.parametrize(
    "of_impl, of_api", [("", 'deps = [":impl"]'), ('deps = ["//app:main"], visibility = ["//app:__pkg__"]', "")]
)
def test_advice_passes_over_an_owner_that_is_hidden_or_closes_a_cycle(box, of_impl, of_api):
    log = f'cc_library(name = "impl", srcs = ["log.cc"], hdrs = ["log.h", "own.h"], {of_impl})\n'
    log += f'cc_library(name = "api", hdrs = ["log.h"], visibility = ["//visibility:public"], {of_api})\n'
    project(box, app("[]", kind="cc_library"), {"log/BUILD": log, "net/BUILD": ""})
    assert 'add "//log:api" to deps' in check().messages("bazel-targets")[0]


def test_a_generated_table(box):
    tables = 'genrule(name = "make", outs = ["ops.def"])\ncc_library(name = "ops", textual_hdrs = ["ops.def"])'
    project(box, changes={"ops/BUILD": tables, "app/main.cc": includes("ops/ops.def")})
    assert check().places == MAIN


def test_defines_reach_only_the_targets_that_depend_on_them(box):
    verbose = 'cc_library(name = "verbose", srcs = ["main.cc"], defines = ["LOG"], deps = ["//log"])\n'
    project(box, verbose + app(), {"app/main.cc": '#ifdef LOG\n#include "log/log.h"\n#endif\n'})
    assert verdict() == []
    box.write({"app/BUILD": verbose + app('[":verbose"]')})
    assert check().places == [("app/main.cc", 2)]


def test_a_query_covers_a_package_with_no_rules(box):
    project(box, changes={"BUILD": "", "stray.h": "", "app/main.cc": includes("stray.h")})
    write_query(box, [])
    assert verdict() == [("app/main.cc", "warning")]
    box.append("q.json", "\n" + json.dumps({"type": "SOURCE_FILE", "sourceFile": {"name": "//:BUILD"}}))
    assert verdict() == [("app/main.cc", "error")]


def test_advice_for_a_library_of_one_platform(box):
    log = FILES["log/BUILD"].replace("hdrs", 'target_compatible_with = ["@platforms//os:windows"], hdrs')
    project(box, changes={"log/BUILD": log})
    assert check().messages("bazel-targets")[0].endswith("in a select() for its target_compatible_with")


def test_a_prefix_that_skylib_joins(box):
    log = FILES["log/BUILD"].replace("hdrs", 'include_prefix = paths.join("acme", package_name()), hdrs')
    log = 'load("@bazel_skylib//lib:paths.bzl", "paths")\n' + log
    project(box, changes={"log/BUILD": log, "app/main.cc": includes("acme/log/log.h")})
    assert check().places == MAIN


def test_a_nested_module_that_has_the_outer_one_by_another_name(box):
    module = 'bazel_dep(name = "acme", repo_name = "outer")\nlocal_path_override(module_name = "acme", path = "..")'
    project(box, app('["@outer//log"]'), {"app/MODULE.bazel": module})
    assert verdict() == []
    box.write({"app/BUILD": app('["@outer//net"]')})
    assert check().places == MAIN
