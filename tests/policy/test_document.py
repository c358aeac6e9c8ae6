"""An error in a config points at the line to edit."""

import pytest
from support import LEAK, rule, run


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
