"""A rule is applied only where it found something, or where something changed, and the verdict is a fresh run's."""

import os
import random

import pytest
from random_project import RULES, RandomProject
from support import LEAK, NO_NEON, check, rule

from incguard.checks import forbidden, rule_type
from incguard.reports import render
from incguard.reports.context import ReportContext
from incguard.session.request import CheckOptions, Request
from incguard.session.session import Session

SEEDS = int(os.environ.get("SESSION_SEEDS", "7"))
ELSEWHERE = {"tools/t.cpp": '#include "tools/t.h"\n', "tools/t.h": "", "cl/quiet.cpp": "#include <map>\n"}


@pytest.fixture
def files_seen(monkeypatch):
    """The files of the last view that a `forbidden` rule was applied to."""
    seen = set()

    def watched_check(view, options):
        seen.clear()
        seen.update(view.paths[file] for file in view.files)
        return forbidden.check(view, options)

    monkeypatch.setattr(forbidden, "RULE", forbidden.RULE._replace(check=watched_check))
    rule_type.cache_clear()
    yield seen
    rule_type.cache_clear()


def test_a_clean_rule_whose_files_have_not_changed_sees_no_file(box, files_seen):
    box.write(LEAK | ELSEWHERE | {"common/util.h": ""}, NO_NEON)
    check(expect=0)
    assert "cl/a.cpp" in files_seen
    box.write({"tools/t.h": '#include "neon/n.h"\n', "tools/new.cpp": ""})
    check(expect=0)
    assert files_seen == set()


def test_it_sees_what_may_pull_in_a_changed_file(box, files_seen):
    box.write(LEAK | ELSEWHERE | {"common/util.h": ""}, NO_NEON)
    check(expect=0)
    box.write({"cl/b.h": '#include "neon/n.h"\n'})
    assert check(expect=1).places == [("cl/b.h", 1)]
    assert files_seen == {"cl/b.cpp", "cl/b.h", "neon/n.h"}


def test_old_findings_are_found_again_at_their_new_lines(box, files_seen):
    box.write(LEAK | ELSEWHERE, NO_NEON)
    check(expect=1)
    box.write({"common/util.h": "\n" + LEAK["common/util.h"]})
    assert check(expect=1).places == [("common/util.h", 4)]
    assert files_seen == set(LEAK)


def test_a_check_that_stopped_early_is_not_taken_for_clean(box):
    files = {"a/x.h": '#include "b/y.h"\n', "b/y.h": "", "a/both.inl": ""}
    box.write(files, rule("independent", members=["a/", ["b/", "*.inl"]], allow_empty=True))
    check(expect=2)
    (box.root / "a/both.inl").unlink()
    assert check(expect=1).places == [("a/x.h", 1)]


def report_of(session):
    session.refresh()
    result = session.check(CheckOptions())
    # Only the text has the advice for a broken limit, which is cached too.
    return [render(name, result, ReportContext()) for name in ("json", "text")]


@pytest.mark.parametrize("seed", range(SEEDS))
def test_with_every_rule_each_edit_gives_the_report_of_a_fresh_run(box, seed):
    """The project is sparse and has few doubts, so that most of it is left out most of the time."""
    generator = random.Random(seed)
    project = RandomProject(box, generator, uses_git=False)
    for _ in range(generator.choice([40, 120])):
        project.drop_line()
    box.write(config=generator.choice(["", 'include-dirs = [".", "include"]\n']) + "".join(RULES[:-1]))
    changes = [project.add_include, project.drop_line] * 3 + [project.shift_lines, project.add_file] * 2
    changes += [project.delete_file, project.rename_file]
    session = Session(Request(cache=False))
    for step in range(40):
        change = generator.choice(changes)
        change()
        assert report_of(session) == report_of(Session(Request(cache=False))), f"step {step}: {change.__name__}"
