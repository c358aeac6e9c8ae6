import re

import pytest
from docs_repository import CL_A, CLEAN, FORMS, leaking, publish, sites_and_paths
from support import check, run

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
    "layers": ("src/core/core.h", "backends/b/b.h"),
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


def test_odd_folder_names_make_a_valid_config(box):
    box.write({'a "[x]/a.c': '#include "../!b{c}/b.h"\n', "!b{c}/b.h": "", "@d\\e/d.c": ""})
    run("init")
    assert "layers" in box.read("incguard.toml")
    check("--strict", expect=0)


def test_tests_that_lie_among_the_sources_do_not_blur_the_layers(box):
    box.write({"db/db.h": '#include "util/u.h"\n', "util/u.h": "", "util/u.cc": ""})
    box.write({"util/u_test.cc": '#include "db/db.h"\n'})
    run("init")
    check(expect=0)
    box.append("util/u.cc", '#include "db/db.h"\n')
    assert check().places == [("util/u.cc", 1)]


def test_a_folder_in_include_and_its_namesake_in_src_are_one_layer(box):
    box.write(
        {"include/db/db.h": "#include <util/u.h>\n", "src/db/db.c": "", "include/util/u.h": "", "src/util/u.c": ""}
    )
    config = run("init", "--output", "-").out
    assert 'layers = [["include/db/", "src/db/"], ["include/util/", "src/util/"]]' in config


@pytest.mark.parametrize("form", FORMS)
def test_init_follows_the_newest_release_of_the_docs(box, form):
    publish(box, "1.0", leaking(CL_A), form)
    publish(box, "latest", CLEAN, form)
    result = run("init")
    assert "Rules that hold in latest/" in result.out
    assert "- id: incguard-docs" in result.out
    assert check("--strict", "latest").findings == []
    assert sites_and_paths(check()) == [("1.0", CL_A)]
