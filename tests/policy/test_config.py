import json
import sys

import jsonschema
import pytest
from support import LEAK, NO_NEON, REPOSITORY, check, rule, run, symlink

from incguard.policy.config import pack_names

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

SCHEMA = json.loads((REPOSITORY / "docs" / "incguard.schema.json").read_text())
VALIDATOR = jsonschema.Draft7Validator(SCHEMA)
# A config, the line at fault, and part of the message. The schema refuses these too.
MISSHAPEN = {
    "a misspelled setting": ('exlude = ["x"]\n', 1, "unknown key 'exlude'. Did you mean 'exclude'?"),
    "a misspelled option of the second rule": (
        NO_NEON + "\n" + rule("forbidden", "b", form="cl/", to="neon/"),
        10,
        "unknown key 'form'. Did you mean 'from'?",
    ),
    "a setting below a rule": (NO_NEON + 'inputs = ["cl"]\n', 6, "must stand above the first [table]"),
    "a string for a number": (rule("max-depth", limit="10"), 4, "'limit' must be a whole number, not '10'"),
    "true for a number": (rule("max-depth", limit=True), 4, "'limit' must be a whole number, not true"),
    "a negative number": (rule("max-depth", limit=-1), 4, "must not be negative"),
    "an empty string": (rule("acyclic", files=""), 4, "'files' must not be empty"),
    "a misspelled choice": (rule("acyclic", severity="warn"), 4, "Did you mean 'warning'?"),
    "a misspelled key of an exception": (rule("acyclic", except_=[{"form": "a"}]), 4, "Did you mean 'from'?"),
    "a rule with one bracket": ('[rule]\nid = "r"\n', 1, "[[rule]]"),
    "a misspelled key of a variant": ('[variants.v]\ndefines = ["A"]\n', 2, "Did you mean 'define'?"),
    "a prefix with no folder": ('include-dirs = [{ prefix = "a" }]\n', 1, "lacks the key 'dir'"),
    "a rule with no id": ('[[rule]]\ntype = "acyclic"\n', 1, "needs an 'id'"),
}
# The same, for what a schema cannot tell.
SENSELESS = {
    "a misspelled type": (rule("forbiden"), 3, "Did you mean 'forbidden'?"),
    "a missing option": (rule("forbidden", from_="cl/"), 2, "needs 'to'"),
    "a misspelled group": (rule("acyclic", files="@cll") + '[groups]\ncl = "cl/"\n', 4, "Did you mean 'cl'?"),
    "groups in a loop": ('[groups]\na = "@b"\nb = "@a"\n', 2, "contains itself"),
    "only a negation": (rule("acyclic", files="!cl/"), 4, "must come first"),
    "a bad pattern": (rule("acyclic", files="a[b"), 4, "bad pattern 'a[b'"),
    "an unknown variant": (rule("acyclic", variants="v"), 4, "no variant 'v'"),
    "one id for two rules": (rule("acyclic") * 2, 5, "used twice"),
    "a misspelled pack": ('extends = ["recomended"]\n', 1, "Did you mean 'recommended'?"),
    "a config that extends itself": ('extends = ["incguard.toml"]\n', 1, "loops"),
    "a misspelled override": ('extends = "recommended"\n[[rule]]\nid = "no-cycle"\n', 3, "Did you mean 'no-cycles'?"),
}
BAD_CONFIGS = MISSHAPEN | SENSELESS


@pytest.mark.parametrize(("config", "line", "cause"), BAD_CONFIGS.values(), ids=BAD_CONFIGS)
def test_a_bad_config_names_the_line_and_the_cause(box, config, line, cause):
    box.write(LEAK, config)
    result = run("check", expect=2)
    assert f"incguard.toml:{line}: " in result.err
    assert cause in result.err


def test_the_published_schema_is_the_codes():
    VALIDATOR.check_schema(SCHEMA)
    assert run("rules", "--schema").json == SCHEMA


@pytest.mark.parametrize("pack", pack_names())
def test_the_schema_takes_a_pack(pack):
    data = tomllib.loads(run("rules", pack).out)
    assert list(VALIDATOR.iter_errors(data)) == []


@pytest.mark.parametrize("name", MISSHAPEN)
def test_the_schema_refuses_what_the_code_refuses(name):
    config, _line, _cause = MISSHAPEN[name]
    assert not VALIDATOR.is_valid(tomllib.loads(config))


def test_extends_overrides_key_by_key(box):
    box.write(LEAK | {"policy/base.toml": NO_NEON + 'reason = "base"\n'})
    box.write(config='extends = ["policy/base.toml"]\n[[rule]]\nid = "no-neon"\nseverity = "warning"\n')
    [finding] = check(expect=0).findings
    assert finding["reason"] == "base"
    check("--strict", expect=1)


def test_source_root_and_inputs(box):
    config = 'source-root = ".."\ninputs = ["cl"]\n' + NO_NEON + rule("acyclic", "c")
    box.write(LEAK | {"neon/bad.h": '#include "bad.h"\n', "tools/policy.toml": config})
    assert check("--config", "tools/policy.toml").places == [("common/util.h", 3)]
    assert run("graph", "--config", "tools/policy.toml").json["whole"]


def test_rules_can_be_chosen(box):
    box.write(LEAK, NO_NEON + rule("acyclic", "cycles"))
    check("--rule", "cycles", expect=0)
    check("--rule", "no-neon", expect=1)
    assert "Did you mean 'cycles'?" in check("--rule", "cycle", expect=2).err


def test_a_rule_can_be_off(box):
    box.write(LEAK, NO_NEON + 'severity = "off"\n' + rule("acyclic", "cycles"))
    assert check(expect=0).findings == []


def test_a_config_with_no_rule_is_no_pass(box):
    box.write(LEAK, "")
    assert "no rule to apply" in check(expect=2).err


# Finding the config. To pass one over would apply the wrong rules, so what may be one is never skipped.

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
