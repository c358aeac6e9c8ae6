"""What a new user sees first."""

import re
import shlex
import shutil

import pytest
from support import EXAMPLE, run

from incguard.cli.commands import COMMANDS, parse_arguments
from incguard.policy.config import pack_names

IDLE = [
    ("baseline", "--format", "json"),
    ("baseline", "--color", "always"),
    ("graph", "--baseline", "other.json"),
    ("graph", "--color", "always"),
    ("stats", "--baseline", "other.json"),
    ("why gpu_scale.cpp cpu_sum.hpp", "--baseline", "other.json"),
    ("diff . .", "--baseline", "other.json"),
    ("init", "--config", "strict"),
    ("init", "--baseline", "other.json"),
    ("init", "--format", "toml"),
    ("init", "--color", "always"),
    ("init", "-D", "A"),
    ("init", "-U", "A"),
    ("init", "--variant", "a"),
    ("affected --changed a.h", "--baseline", "other.json"),
    ("affected --changed a.h", "--color", "always"),
    ("server", "--format", "text"),
    ("server", "--output", "log"),
    ("server", "--color", "always"),
]


def examples_of(*command):
    return [shlex.split(line) for line in re.findall(r"(?m)^  incguard ([^>\n]*)", run(*command, "--help").out)]


@pytest.fixture
def example(box):
    shutil.copytree(EXAMPLE, box.root, dirs_exist_ok=True)
    return box


def test_no_command_shows_the_commands_and_is_no_pass():
    result = run(expect=2)
    assert result.out == run("--help").out
    assert re.findall(r"(?m)^    (\w+)  ", result.out) == list(COMMANDS)
    assert "`incguard check`" in result.err


def test_a_mistyped_command_gets_a_suggestion():
    assert "Did you mean 'check'?" in run("chekc", expect=2).err
    assert "The commands are: check, baseline" in run("src/", expect=2).err


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_examples_that_parse(command):
    examples = examples_of(command)
    assert examples
    for words in examples:
        assert parse_arguments(words).command == command


@pytest.mark.parametrize("command", ["check", "baseline", "graph", "stats", "why", "diff", "rules", "completion"])
def test_the_examples_run(example, command):
    example.commit()
    for words in examples_of(command):
        run(*words)


@pytest.mark.parametrize("command", ["check", "baseline", "graph", "stats", "why", "diff"])
def test_help_names_the_inputs_and_the_packs(command):
    text = run(command, "--help").out
    for name in ["compile_commands.json", "Doxygen", "depfiles", *pack_names()]:
        assert name in text


@pytest.mark.parametrize(("command", "option", "value"), IDLE)
def test_an_option_that_would_do_nothing_is_refused(example, command, option, value):
    words = command.split()
    result = run(*words, option, value, expect=2)
    assert f"incguard {words[0]}: error: unrecognized arguments: {option}" in result.err
    assert result.out == ""


def test_a_pack_says_that_it_takes_the_place_of_the_config(example):
    assert "incguard.toml was not read, since --config names a pack" in run("check", "--config", "strict").out
    assert "was not read" not in run("check").out


def test_baseline_names_the_check_that_reads_it(example):
    assert "`incguard check --config strict` reports only new ones" in run("baseline", "--config", "strict").out


def test_an_option_for_drawings_is_refused_with_json(example):
    assert "need --format dot or mermaid" in run("graph", "--externals", expect=2).err
