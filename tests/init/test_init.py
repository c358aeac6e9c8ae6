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


def test_init_writes_rules_that_hold_and_then_bite(box):
    result = box.write(PROJECT) and run("init")
    config = box.read("incguard.toml")
    assert "- id: incguard" in result.out
    assert 'exclude = ["third_party/"]' in config and '# inputs = ["build/compile_commands.json"]' in config
    assert (check("--strict").code, check().findings) == (0, [])
    box.append("src/backends/a/a.h", '#include "backends/b/b.h"\n')
    box.append("include/lib/api.h", '#include "core/core.h"\n')
    assert {"independent-backends", "layers", "public-headers"} <= {finding["rule"] for finding in check().findings}


def test_a_rule_that_does_not_hold_is_suggested_in_a_comment(box):
    box.write(PROJECT).append("src/backends/a/a.h", '#include "backends/b/b.h"\n')
    run("init")
    assert check().code == 0
    box.write(config=re.sub(r"(?m)^# (\[\[rule|id =|type =|members =)", r"\1", box.read("incguard.toml")))
    assert check().places == [("src/backends/a/a.h", 2)]


def test_init_never_overwrites(box):
    box.write(PROJECT | {"pyproject.toml": "[tool.incguard]\n"})
    assert "never overwrites" in run("init", expect=2).err and not (box.root / "incguard.toml").exists()
    assert run("init", "--output", "pyproject.toml", expect=2).code == 2
    assert box.read("pyproject.toml") == "[tool.incguard]\n"


def test_odd_folder_names_make_a_valid_config(box):
    box.write({'a "[x]/a.c': '#include "../!b{c}/b.h"\n', "!b{c}/b.h": "", "@d\\e/d.c": ""})
    assert (run("init").code, check("--strict").code) == (0, 0)
    assert "layers" in box.read("incguard.toml")


def test_tests_that_lie_among_the_sources_do_not_blur_the_layers(box):
    box.write(
        {"db/db.h": '#include "util/u.h"\n', "util/u.h": "", "util/u_test.cc": '#include "db/db.h"\n', "util/u.cc": ""}
    )
    assert (run("init").code, check().code) == (0, 0)
    box.append("util/u.cc", '#include "db/db.h"\n')
    assert check().places == [("util/u.cc", 1)]


@pytest.mark.parametrize("form", FORMS)
def test_init_follows_the_newest_release_of_the_docs(box, form):
    publish(box, "1.0", leaking(CL_A), form)
    publish(box, "latest", CLEAN, form)
    result = run("init")
    assert "Rules that hold in latest/" in result.out
    assert "- id: incguard-docs" in result.out
    assert check("--strict", "latest").findings == []
    assert sites_and_paths(check()) == [("1.0", CL_A)]
