"""ros-packages. catkin_pkg, the reference parser, says what a manifest means and whether it is valid."""

import itertools
import re

import pytest
from catkin_pkg.package import InvalidPackage, parse_package_string
from rule_cases import includes
from support import check, rule, run

RULE = rule("ros-packages")
TAGS = ["depend", "build_depend", "build_export_depend", "exec_depend", "run_depend", "test_depend"]
USERS = {"app/src/a.cpp": "build", "app/include/app/a.h": "export", "app/test/a.cpp": "test"}


def manifest(name, lines=(), version=3):
    return "\n".join(
        [
            '<?xml version="1.0"?>',
            f'<package format="{version}">' if version > 1 else "<package>",
            f"<name>{name}</name><version>1.0.0</version><description>d</description>",
            '<maintainer email="m@example.invalid">m</maintainer><license>MIT</license>',
            *lines,
            "</package>\n",
        ]
    )


def project(box, lines=(), version=3, users=("app/src/a.cpp",)):
    files = {"log/package.xml": manifest("log"), "log/include/log/log.h": ""}
    files["app/package.xml"] = manifest("app", lines, version)
    return box.write(files | dict.fromkeys(users, includes("log/log.h")), RULE)


def lacking(text):
    package = parse_package_string(text)
    depends = {"build": package.build_depends, "export": package.build_export_depends}
    depends["test"] = package.build_depends + package.test_depends
    return {path for path, need in USERS.items() if not depends[need]}


def valid_manifests():
    for version, tags in itertools.product((1, 2, 3), [(), *zip(TAGS), *itertools.combinations(TAGS, 2)]):
        lines = [f"<{tag}>log</{tag}>" for tag in tags]
        try:
            parse_package_string(manifest("app", lines, version))
        except InvalidPackage:
            continue
        yield pytest.param(version, lines, id=f"{version}-{'-'.join(tags)}")


@pytest.mark.parametrize(("version", "lines"), list(valid_manifests()))
@pytest.mark.parametrize("users", [list(USERS), ["app/test/a.cpp"]], ids=["all", "tests"])
def test_the_reference_parser_agrees_and_accepts_the_advice(box, version, lines, users):
    project(box, lines, version, users)
    report = check()
    assert {path for path, _ in report.places} == lacking(manifest("app", lines, version)) & set(users)
    if "in place of its <test_depend>" in report.out:
        lines = [line for line in lines if "test_depend" not in line]
    advised = sorted(set(re.findall(r"<\w+>log</\w+>", report.out)))
    assert lacking(manifest("app", lines + advised, version)).isdisjoint(users)


def test_a_finding_names_the_tag_and_the_line(box):
    project(box, ["<depend>rclcpp</depend>"])
    assert check("--config", "ros").messages("ros-packages") == [
        "app includes a header of log, which it does not depend on: add <depend>log</depend> at app/package.xml:5"
    ]


@pytest.mark.parametrize(
    ("line", "count"),
    [
        ('<depend condition="$ROS_VERSION == 1" version_gte="1.0"> log\n</depend>', 0),
        ("<depend><!-- why -->log</depend>", 0),
        ("<!-- <depend>log</depend> -->", 1),
        ("<export><depend>log</depend></export>", 1),
    ],
)
def test_what_counts_as_a_dependency(box, line, count):
    project(box, [line])
    assert len(check().findings) == count


def test_a_package_is_any_that_a_manifest_names(box):
    project(box).write({"log/package.xml": manifest("log", ["<exec_depend>tf2</exec_depend>"])})
    box.write({"app/src/a.cpp": includes("<tf2/a.h>", "<boost/a.h>", "<app/a.h>", "<tf2>")})
    assert check().places == [("app/src/a.cpp", 1)]


def test_a_packages_own_folder_with_another_packages_name(box):
    project(box).write({"app/src/log/log.h": ""})
    assert check().findings == []


@pytest.mark.parametrize("path", ["app/src/tests/a.cpp", "app/benchmark/a.cpp", "app/test/include/a.h"])
def test_other_places_of_tests(box, path):
    project(box, ["<test_depend>log</test_depend>"], users=[path])
    assert check().findings == []


def test_a_package_within_another_and_one_that_is_ignored(box):
    project(box, ["<depend>log</depend>"]).write({"app/in/package.xml": manifest("inner")})
    box.write({"app/in/a.cpp": includes("log/log.h")})
    assert check().places == [("app/in/a.cpp", 1)]
    box.write({"app/in/COLCON_IGNORE": ""})
    project(box, users=["app/in/a.cpp"]).write({"app/src/a.cpp": ""})
    assert check().findings == []


def test_a_dependency_that_would_close_a_cycle(box):
    project(box).write({"log/package.xml": manifest("log", ["<depend>app</depend>"])})
    assert "would close a cycle" in check().messages("ros-packages")[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<package>\n<name>a</name>\n<depend>b</package>", "app/package.xml:3: it is not well-formed XML"),
        ("<package/>", "app/package.xml:1: the package has no <name>"),
        ('<package format="4"><name>a</name></package>', "format 4 is not known"),
    ],
)
def test_a_bad_manifest(box, text, cause):
    project(box).write({"app/package.xml": text})
    assert cause in run("check", expect=2).err


def test_another_tools_package_xml_is_no_package(box):
    box.write({"package.xml": '<package xmlns="urn:pear"/>', "a.c": ""}, RULE)
    assert "there is no package.xml" in run("check", expect=2).err


def test_allow_the_baseline_and_since(box):
    project(box, ["<depend>log</depend>"]).commit()
    project(box)
    assert check("--since", "HEAD").places == [("app/src/a.cpp", 1)]
    box.write(config=rule("ros-packages", allow={"app": "log"}))
    check("--strict", expect=0)
    box.write(config=RULE)
    run("baseline")
    check("--strict", expect=0)


def test_packages_as_components(box):
    project(box)
    assert run("graph", "--collapse", "targets", "--format", "json").json["uses"] == {"app": ["log"], "log": []}


def test_init_and_a_first_check_propose_it(box):
    project(box, ["<depend>log</depend>"])
    (box.root / "incguard.toml").unlink()
    assert "--config ros" in run("check").out
    run("init")
    assert re.search(r'(?m)^type = "ros-packages"', box.read("incguard.toml"))


@pytest.mark.parametrize("spelling", ["<big/plan.h>", "<other/plan.h>", "<flat.h>", "../../core/include/other/plan.h"])
def test_a_header_is_of_the_package_that_has_it_whatever_its_folder(box, spelling):
    files = {
        "big/package.xml": manifest("big"),
        "core/package.xml": manifest("core"),
        "app/src/a.cpp": includes(spelling),
    }
    files |= {
        "core/include/big/plan.h": includes("<big/version.h>"),
        "core/include/other/plan.h": "",
        "core/include/flat.h": "",
    }
    project(box).write(files)
    assert ["<depend>core</depend>" in message for message in check().messages("ros-packages")] == [True]
    project(box, ["<depend>core</depend>"]).write(files)
    assert check().findings == []


@pytest.mark.parametrize(
    ("folder", "key"),
    [
        ("boost", "libboost-system-dev"),
        ("yaml-cpp", "yaml_cpp_vendor"),
        ("gtest", "ament_cmake_gmock"),
        ("ros", "rostime"),
        ("assimp", "rviz_assimp_vendor"),
        ("moveit", "moveit_core"),
    ],
)
def test_a_library_has_several_keys(box, folder, key):
    files = {
        "log/package.xml": manifest("log", [f"<depend>{folder}</depend>"]),
        "app/src/a.cpp": includes(f"<{folder}/a.h>"),
    }
    project(box).write(files)
    assert check().places == [("app/src/a.cpp", 1)]
    project(box, [f"<depend>{key}</depend>"]).write(files)
    assert check().findings == []


def test_since_knows_the_packages_of_both_revisions(box):
    source = {"app/src/a.cpp": includes("<tf2/a.h>", "<laser/a.h>")}
    project(box, ["<depend>laser</depend>"]).write(source).commit()
    project(box).write(source | {"log/package.xml": manifest("log", ["<depend>tf2</depend>"])})
    assert check("--since", "HEAD").places == [("app/src/a.cpp", 2)]


def test_the_headers_of_a_module_and_a_template_of_a_manifest(box):
    project(box, ["<build_depend>log</build_depend>"], users=["app/module/include/app/a.h", "app/src/include/a.h"])
    box.write({"app/templates/package.xml": "<"})
    assert check().places == [("app/module/include/app/a.h", 1)]


def test_the_advice_keeps_to_the_key_that_the_manifest_has(box):
    project(box, ["<build_depend>liblog-dev</build_depend>"], users=["app/include/app/a.h"])
    (box.root / "log/include/log/log.h").unlink()
    assert "add <build_export_depend>liblog-dev<" in check().messages("ros-packages")[0]


@pytest.mark.parametrize("name", ["test_app", "app_tests"])
def test_a_package_of_tests(box, name):
    project(box, users=USERS).write({"app/package.xml": manifest(name, ["<test_depend>log</test_depend>"])})
    assert check().findings == []
