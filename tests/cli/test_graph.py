"""graph --collapse writes a table of uses that holds today, and that has no allowance to spare."""

import random

import pytest
from random_graphs import random_project
from rule_cases import includes
from support import Sandbox, check, rule, run

GROUPS = '[groups]\nfirst = ["a/"]\nsecond = ["b/", "**/x/"]\nthird = ["c/"]\n'
CHOICES = {
    "folders": ["--collapse", "folders"],
    "top folders": ["--folder-depth", "1"],
    "groups": ["--collapse", "groups"],
    "a rule's members": ["--collapse", "old"],
}


@pytest.mark.parametrize("options", CHOICES.values(), ids=CHOICES)
def test_the_table_holds_and_each_allowance_is_needed(box, monkeypatch, options):
    for seed in range(15):
        texts, _ = random_project(random.Random(seed))
        settings = 'include-dirs = ["."]\n' + GROUPS
        project = Sandbox(box.root / str(seed))
        project.write(texts | {"main.c": includes(min(texts)), "a/x/a.h": "", "b/b.h": "", "d/d.h": ""})
        project.write(config=settings + rule("independent", "old", members=["{top}/", "!d/"], direct=seed % 2 == 0))
        monkeypatch.chdir(project.root)
        table = run("graph", *options, "--format", "json").json
        text = run("graph", *options, "--format", "toml").out

        project.write(config=settings + text)
        assert check(expect=0).findings == []
        for user, row in table["uses"].items():
            for used in row:
                fewer = table["uses"] | {user: [each for each in row if each != used]}
                direct = "direct = true" in text
                project.write(config=settings + rule("components", members=table["members"], uses=fewer, direct=direct))
                check(expect=1)


def test_the_fewest_includes_of_a_cycle_are_marked(box):
    box.write({"app/a.h": includes("base/b.h", "base/c.h"), "base/b.h": "", "base/c.h": includes("app/a.h")})
    table = run("graph", "--collapse", "folders").json
    assert table["cycles"] == [["app/", "base/"]]
    assert table["against_order"] == [{"from": "base/", "to": "app/", "includes": 1}]
    assert '"app/",  # makes a cycle: 1 include' in run("graph", "--collapse", "folders", "--format", "toml").out


@pytest.mark.parametrize(
    ("options", "cause"),
    [(["--format", "toml"], "needs --collapse"), (["--collapse", "folder"], "Did you mean 'folders'")],
)
def test_a_table_needs_something_to_collapse_to(box, options, cause):
    box.write({"a.h": ""})
    assert cause in run("graph", *options, expect=2).err
