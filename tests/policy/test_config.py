import json
import sys

import jsonschema
import pytest
from support import LEAK, NO_NEON, REPOSITORY, check, rule, run

from incguard.policy.config_files import pack_names

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

SCHEMA = json.loads((REPOSITORY / "docs" / "incguard.schema.json").read_text())
MISSHAPEN = [
    ('exlude = ["x"]\n', 1, "unknown key 'exlude'. Did you mean 'exclude'?"),
    (NO_NEON + "\n" + rule("forbidden", "b", form="cl/", to="neon/"), 10, "unknown key 'form'. Did you mean 'from'?"),
    (NO_NEON + 'inputs = ["cl"]\n', 6, "must stand above the first [table]"),
    (rule("max-depth", limit="10"), 4, "'limit' must be a whole number, not '10'"),
    (rule("max-depth", limit=True), 4, "'limit' must be a whole number, not true"),
    (rule("max-depth", limit=-1), 4, "must not be negative"),
    (rule("acyclic", severity="warn"), 4, "Did you mean 'warning'?"),
    (rule("acyclic", except_=[{"form": "a"}]), 4, "Did you mean 'from'?"),
    ('[rule]\nid = "r"\n', 1, "[[rule]]"),
    ('[variants.v]\ndefines = ["A"]\n', 2, "Did you mean 'define'?"),
    ('include-dirs = [{ prefix = "a" }]\n', 1, "lacks the key 'dir'"),
    ('[[rule]]\ntype = "acyclic"\n', 1, "needs an 'id'"),
]
SENSELESS = [
    (rule("forbiden"), 3, "Did you mean 'forbidden'?"),
    (rule("forbidden", from_="cl/"), 2, "needs 'to'"),
    (rule("acyclic", files="@cll") + '[groups]\ncl = "cl/"\n', 4, "Did you mean 'cl'?"),
    ('[groups]\na = "@b"\nb = "@a"\n', 2, "contains itself"),
    (rule("acyclic", files="!cl/"), 4, "must come first"),
    (rule("acyclic", files="a[b"), 4, "bad pattern 'a[b'"),
    (rule("acyclic", variants="v"), 4, "no variant 'v'"),
    (rule("acyclic") * 2, 5, "used twice"),
    ('extends = ["recomended"]\n', 1, "Did you mean 'recommended'?"),
    ('extends = ["incguard.toml"]\n', 1, "loops"),
    ('extends = "recommended"\n[[rule]]\nid = "no-cycle"\n', 3, "Did you mean 'no-cycles'?"),
]


@pytest.mark.parametrize(("config", "line", "cause"), MISSHAPEN + SENSELESS)
def test_a_bad_config_names_the_line_and_the_cause(box, config, line, cause):
    result = box.write(LEAK, config) and run("check", expect=2)
    assert result.code == 2 and f"incguard.toml:{line}: " in result.err and cause in result.err


def test_the_published_schema_is_the_codes():
    assert run("rules", "--schema").json == SCHEMA


def test_the_schema_takes_the_packs_and_refuses_what_the_code_refuses():
    for name in pack_names():
        jsonschema.validate(tomllib.loads(run("rules", name).out), SCHEMA)
    assert not any(jsonschema.Draft7Validator(SCHEMA).is_valid(tomllib.loads(config)) for config, _, _ in MISSHAPEN)


def test_extends_overrides_key_by_key(box):
    box.write(
        LEAK | {"policy/base.toml": NO_NEON + 'reason = "base"\n'},
        'extends = ["policy/base.toml"]\n[[rule]]\nid = "no-neon"\nseverity = "warning"\n',
    )
    result = check()
    assert (result.code, result.findings[0]["reason"], check("--strict").code) == (0, "base", 1)


def test_source_root_and_inputs(box):
    box.write(
        LEAK
        | {
            "neon/bad.h": '#include "bad.h"\n',
            "tools/policy.toml": 'source-root = ".."\ninputs = ["cl"]\n' + NO_NEON + rule("acyclic", "c"),
        }
    )
    assert check("--config", "tools/policy.toml").places == [("common/util.h", 3)]
    assert run("graph", "--config", "tools/policy.toml").json["whole"]


def test_rules_can_be_chosen_or_off(box):
    box.write(LEAK, NO_NEON + rule("acyclic", "cycles") + rule("orphans", "off", severity="off"))
    assert (check("--rule", "cycles").code, check("--rule", "no-neon").code) == (0, 1)
    assert "Did you mean 'cycles'?" in check("--rule", "cycle", expect=2).err
    assert "no rule to apply" in (box.write(config="") and check(expect=2).err)
