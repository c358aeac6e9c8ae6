"""Finding the config. To pass one over would apply the wrong rules, so what may be one is never skipped."""

import pytest
from support import LEAK, NO_NEON, check, run, symlink

CONFIG_NAMES = ["incguard.toml", ".incguard.toml", "pyproject.toml"]
INLINE_RULE = '{ id = "no-neon", type = "forbidden", from = "cl/", to = "neon/" }'
THE_LEAK = [("common/util.h", 3)]


@pytest.mark.parametrize("name", CONFIG_NAMES)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_config_is_found_from_a_subfolder_however_it_was_saved(box, monkeypatch, name, encoding):
    text = NO_NEON + 'reason = "café"\n'
    if name == "pyproject.toml":
        text = text.replace("[[rule]]", "[[tool.incguard.rule]]")
    box.write(LEAK | {name: text.replace("\n", "\r\n").encode(encoding)})
    monkeypatch.chdir("cl")
    [finding] = check().findings
    assert finding["path"] == "common/util.h"
    assert finding["reason"] == "café"


OUR_TABLE = {
    "a header": f"[tool.incguard]\nrule = [{INLINE_RULE}]\n",
    "a header with quotes and spaces": f"[ 'tool' . \"incguard\" ]\nrule = [{INLINE_RULE}]\n",
    "an inline table": f"[tool]\nincguard = {{ rule = [{INLINE_RULE}] }}\n",
    "a dotted key": f"tool.incguard.rule = [{INLINE_RULE}]\n",
}


@pytest.mark.parametrize("text", OUR_TABLE.values(), ids=OUR_TABLE)
def test_pyproject_is_a_config_however_the_table_is_written(box, text):
    box.write(LEAK | {"pyproject.toml": text})
    assert check().places == THE_LEAK


NOT_OUR_TABLE = {
    "another tool's": "[tool.other]\n",
    "in a comment": "# [tool.incguard]\n",
    "in a string": 'text = """\n[tool.incguard]\n"""\n',
    "tool is no table": "tool = 1\n",
}


@pytest.mark.parametrize("text", NOT_OUR_TABLE.values(), ids=NOT_OUR_TABLE)
def test_a_pyproject_without_the_table_is_passed_over(box, monkeypatch, text):
    box.write(LEAK | {"cl/pyproject.toml": text}, NO_NEON)
    monkeypatch.chdir("cl")
    assert check().places == THE_LEAK


def test_a_pyproject_that_does_not_parse_is_no_pass(box):
    box.write(LEAK | {"pyproject.toml": "\n[tool.incguard\n"})
    result = run("check", expect=2)
    assert "pyproject.toml:2: not valid TOML" in result.err
    assert "--config" in result.err
    run("check", "--config", "recommended", expect=0)


def test_a_table_without_the_tool_prefix_is_no_pass(box):
    box.write(LEAK | {"pyproject.toml": f"[incguard]\nrule = [{INLINE_RULE}]\n"})
    assert "it has no [tool.incguard] table" in run("check", expect=2).err


@pytest.mark.parametrize("name", CONFIG_NAMES)
def test_a_config_that_is_a_dangling_link_is_no_pass(box, name):
    box.write(LEAK)
    symlink("policy/shared.toml", name)
    assert f"{name}: it is a link to policy/shared.toml, which does not exist" in run("check", expect=2).err


def test_a_config_can_be_a_link(box):
    box.write(LEAK | {"policy/shared.toml": NO_NEON})
    symlink("policy/shared.toml", "incguard.toml")
    assert check().places == THE_LEAK


def test_a_config_in_a_subfolder_is_no_pass(box):
    files = LEAK | {"incguard.toml": NO_NEON}
    box.write({f"lib/{name}": text for name, text in files.items()})
    assert "Pass --config lib/incguard.toml" in run("check", expect=2).err
    assert run("check", "--config", "lib/incguard.toml").out.startswith("lib/common/util.h:3:1: error:")
    run("check", "--config", "recommended", expect=0)
