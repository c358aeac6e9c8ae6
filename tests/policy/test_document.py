import pytest
from support import LEAK, rule, run

from incguard.policy.document import key_lines
from incguard.session.request import Request
from incguard.session.session import Session

# An error in a config points at the line to edit.


def test_a_key_is_not_confused_with_its_name_in_a_string(box):
    box.write(LEAK, rule("max-depth", reason="Stay under the limit.", limit="ten"))
    assert "incguard.toml:5: 'limit' must be" in run("check", expect=2).err


def test_an_error_in_a_list_points_at_the_entry(box):
    box.write(LEAK, 'exclude = [\n  "a/",\n  3,\n]\n')
    assert "incguard.toml:3: each entry of 'exclude'" in run("check", expect=2).err


def test_another_tools_key_in_pyproject_is_not_blamed(box):
    box.write(LEAK | {"pyproject.toml": "[tool.other]\nexclude = 1\n[tool.incguard]\nexclude = 1\n"})
    assert "pyproject.toml:4: 'exclude' must be" in run("check", expect=2).err


SYNTAX_ERRORS = {
    "an open string": ('\n\na = "b\n', "incguard.toml:3: not valid TOML"),
    "a Windows path": ('exclude = "src\\gen"\n', "Write paths with / or in 'single quotes'."),
    "endless nesting": ("a = " + "[" * 100_000, "not valid TOML"),
}


@pytest.mark.parametrize(("config", "message"), SYNTAX_ERRORS.values(), ids=SYNTAX_ERRORS)
def test_a_syntax_error_is_explained(box, config, message):
    box.write(LEAK, config)
    assert message in run("check", expect=2).err


# A rule knows the file and the line of each of its parts.

BASE = """\
# What all our projects share.
[[rule]]
id = "no-neon"
type = "forbidden"
from = "cl/"
to = "neon/"
except = [
  { from = "cl/old.h" },
]
"""
OVERRIDE = """\
extends = ["base.toml"]

# The reference backend too.
[[rule]]
id = "no-neon"
to = ["neon/", "ref/"]
"""


def only_rule(box, name):
    config = Session(Request(config=name)).project.config
    [rule] = config.rules
    return rule


def place(declaration):
    return declaration.document.name, declaration.line


def test_a_rule_is_declared_at_its_id(box):
    box.write({"base.toml": BASE})
    assert place(only_rule(box, "base.toml").declared_at) == ("base.toml", 3)


def test_each_part_of_an_overridden_rule_is_declared_where_it_was_last_written(box):
    box.write({"base.toml": BASE}, OVERRIDE)
    rule = only_rule(box, "incguard.toml")
    assert place(rule.declared_at) == ("incguard.toml", 5)
    assert place(rule.options_declared_at["to"]) == ("incguard.toml", 6)
    assert place(rule.options_declared_at["from"]) == ("base.toml", 5)
    assert place(rule.exemptions[0].declared_at) == ("base.toml", 8)


def test_asking_for_a_rule_that_is_off_points_at_the_rule(box):
    box.write({"base.toml": BASE, "a.h": ""}, OVERRIDE + 'severity = "off"\n')
    result = run("check", "--rule", "no-neon", expect=2)
    assert "incguard.toml:5: the rule 'no-neon' is off." in result.err


CASES = {
    "a key's name in an earlier string": ('reason = "the limit = 1"\nlimit = 2\n', ("limit",), 2),
    "a key's name in a comment": ("# limit = 1\nlimit = 2\n", ("limit",), 2),
    "a key in a string of several lines": ('a = """\nlimit = 1\n"""\nlimit = 2\n', ("limit",), 4),
    "a header in a literal string of several lines": ("a = '''\n[[rule]]\n'''\n[[rule]]\n", ("rule", 0), 4),
    "a string that ends in quotes": ('a = """x"""""\nb = 1\n', ("b",), 2),
    "an escaped quote": ('a = "\\" # ["\nb = 1\n', ("b",), 2),
    "a backslash in a literal string": ("a = 'x\\'\nb = 1\n", ("b",), 2),
    "a quoted key": ('a = 1\n"b.\\u0063" = 1\n', ("b.c",), 2),
    "a dotted key": ("a.b = 1\na . c = 2\n", ("a", "c"), 2),
    "the same key in another table": ("[a]\nx = 1\n[b]\nx = 2\n", ("b", "x"), 4),
    "the second of an array of tables": ("[[a]]\nx = 1\n[[a]]\nx = 2\n", ("a", 1, "x"), 4),
    "an array of tables inside another": ("[[a]]\n[[a.b]]\n[[a]]\n[[a.b]]\nx = 1\n", ("a", 1, "b", 0, "x"), 5),
    "a list entry": ('a = [\n  "x", # one\n\n  "y",\n]\n', ("a", 1), 4),
    "an inline table in a list": ("a = [\n  { x = 1 },\n  { x = [2] },\n]\n", ("a", 1, "x", 0), 3),
    "after empty values": ("a = []\nb = {}\nc = ''\nd = 1", ("d",), 4),
    "after a date and a float": ("a = 1979-05-27 07:32:00Z\nb = +1.5e3\nc = 1\n", ("c",), 3),
}


@pytest.mark.parametrize(("text", "key", "line"), CASES.values(), ids=CASES)
def test_the_line_of_a_key(text, key, line):
    assert key_lines(text)[key] == line
