"""A rule knows the file and the line of each of its parts."""

from support import run

from incguard.session.request import Request
from incguard.session.session import Session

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
