"""An exception or a suppression is called unused exactly when removing it changes nothing."""

import random
from typing import NamedTuple

import pytest
from limit_support import scope_of
from support import NO_NEON, check, rule

from incguard.engine import unused_waivers
from incguard.engine.check_run import apply_rules, result_of
from incguard.graph.model import (
    AMBIGUOUS,
    EXTERNAL,
    PROJECT,
    Completeness,
    Include,
    IncludeGraph,
    ListedIncludes,
    Suppression,
)
from incguard.past.entries import entries_of

IGNORE = " // incguard: ignore[r] why"
NO_REPEATS = rule("spelling", duplicates=False)
CL_TO_NEON = rule("forbidden", from_="cl/", to="neon/")


def unused_places():
    return [(each["path"], each["line"]) for each in check().findings if each["type"] == "unused"]


def test_a_suppression_on_the_first_of_two_equal_includes_is_needed(box):
    box.write({"a.c": f'#include "a.h"{IGNORE}\n#include "a.h"\n', "a.h": ""}, NO_REPEATS)
    assert check().findings == []


def test_of_two_suppressions_that_cover_for_each_other_one_is_unused(box):
    files = {"cl/a.c": f'#include "../m.h"{IGNORE}\n', "m.h": f'#include "neon/n.h"{IGNORE}\n', "neon/n.h": ""}
    box.write(files, CL_TO_NEON)
    assert unused_places() == [("cl/a.c", 1)]


def test_a_suppression_that_an_exception_covers_is_unused(box):
    config = CL_TO_NEON + 'except = [{ from = "cl/" }]\n'
    box.write({"cl/a.c": f'#include "../neon/n.h"{IGNORE}\n', "neon/n.h": ""}, config)
    assert unused_places() == [("cl/a.c", 1)]


def test_an_exception_for_the_first_of_two_equal_includes_is_needed(box):
    config = NO_REPEATS + 'except = [{ to = "<./a.h>" }]\n'
    box.write({"a.c": '#include "./a.h"\n#include "a.h"\n', "a.h": ""}, config)
    assert check().findings == []


def test_an_exception_that_repeats_another_is_unused(box):
    config = NO_NEON + 'except = [\n  { from = "cl/" },\n  { from = "cl/" },\n]\n'
    box.write({"cl/a.c": '#include "../neon/n.h"\n', "neon/n.h": ""}, config)
    assert unused_places() == [("incguard.toml", 7)]


def test_with_no_work_to_spare_an_idle_suppression_is_still_named_and_a_needed_one_is_not(box, monkeypatch):
    monkeypatch.setattr(unused_waivers, "_WORK_FOR_TRIALS", 0)
    files = {"a.c": f'#include "a.h"{IGNORE}\n', "b.c": f'#include "a.h"{IGNORE}\n', "a.h": ""}
    box.write(files, rule("max-includes", files="a.c", limit=0))
    assert unused_places() == [("b.c", 1)]


RULES = {
    "forbidden": CL_TO_NEON,
    "independent": rule("independent", members=["cl/", "neon/"]),
    "layers": rule("layers", layers=["cl/", "base/", "neon/"]),
    "allowed": rule("allowed", from_="cl/", to="base/"),
    "private": rule("private", files="neon/"),
    "required": rule("required", from_="cl/", to="neon/"),
    "required first": rule("required", from_="cl/", to="base/", first=True),
    "file cycles": rule("acyclic"),
    "folder cycles": rule("acyclic", level="folder"),
    "max-depth": rule("max-depth", limit=1),
    "max-includes": rule("max-includes", limit=2),
    "max-lines": rule("max-lines", limit=3),
    "max-dependents": rule("max-dependents", limit=2),
    "unresolved": rule("unresolved"),
    "repeats": NO_REPEATS,
    "form and repeats": rule("spelling", form="quote", duplicates=False),
    "orphans": rule("orphans"),
}
PATHS = ["cl/a.h", "base/b.h", "cl/c.h", "base/d.h", "neon/e.h", "neon/f.h", "<either.h>"]
UNRESOLVED = PATHS.index("<either.h>")
SEEDS = range(100)


class RandomProject:
    """With an odd seed it has two build contexts."""

    def __init__(self, seed):
        self._random = random.Random(seed)
        self._contexts = {}
        if seed % 2:
            self._contexts = {"x": None, "y": None}
        self._includes = [self._random_includes(file) for file in range(UNRESOLVED)] + [[]]
        self.suppressions = set()
        for includes in self._includes:
            for include in includes:
                if self._random.random() < 0.4:
                    self.suppressions.add(Suppression(include.source, include.line, include.line, ("r",), "why"))

    def _random_includes(self, file):
        includes = []
        for line in range(1, self._random.randint(1, 4)):
            target = self._random.randrange(len(PATHS))
            form = self._random.choice(["quote", "quote", "angle"])
            include = Include(file, target, line, PATHS[target].strip("<>"), form)
            if target == UNRESOLVED:
                include = include._replace(problem=AMBIGUOUS)
            if self._contexts and self._random.random() < 0.5:
                include = include._replace(contexts=frozenset(self._random.choice("xy")))
            includes.append(include)
        return includes

    def graph(self, suppressions):
        return IncludeGraph(
            paths=PATHS,
            kinds=[PROJECT] * UNRESOLVED + [EXTERNAL],
            targets=[[include.target for include in includes] for includes in self._includes],
            includes_by_file=ListedIncludes(self._includes),
            line_counts=[1] * len(PATHS),
            completeness=Completeness(whole=True, has_spellings=True, candidates={UNRESOLVED: [1, 4]}),
            suppressions=sorted(suppressions),
            contexts=self._contexts,
        )


class Outcome(NamedTuple):
    verdict: tuple  # all that the check says, and what a baseline would hold it to, but for chains and unused warnings
    unused: set
    count: int
    suppressed: int


def outcome(project, suppressions, scope):
    run = apply_rules(project.graph(suppressions), scope)
    result = result_of(run)
    doubts = [each for each in result.findings if each.type == "coverage"]
    findings = [each for each in result.findings if each.type not in ("unused", "coverage")]
    messages = [(each.path, each.line, each.message) for each in findings if not each.members and not each.value]
    entries = {
        entry._replace(via=None) for entry in entries_of(run.rule_results[0].rule, run.rule_results[0].violations)
    }
    cycles = [found.violation.cycle for found in run.rule_results[0].violations if found.violation.cycle]
    cyclic = {include for cycle in cycles for include in cycle.includes}
    warned = {(each.path, each.line) for each in result.findings if each.type == "unused"}
    unused = {each for each in suppressions if (PATHS[each.file], each.line) in warned}
    return Outcome((doubts, messages, entries, cyclic), unused, len(findings), result.suppressed)


@pytest.fixture(params=RULES)
def scope(request, box):
    return scope_of(RULES[request.param])


def test_removing_the_unused_suppressions_changes_nothing(scope):
    checked = 0
    for seed in SEEDS:
        project = RandomProject(seed)
        before = outcome(project, project.suppressions, scope)
        for removed in [before.unused, *({each} for each in before.unused)]:
            after = outcome(project, project.suppressions - removed, scope)
            assert after.verdict == before.verdict, seed
        checked += len(before.unused)
    assert checked > 20


def test_removing_any_other_suppression_changes_the_verdict_alone_or_along_with_the_unused(scope):
    checked = 0
    for seed in SEEDS:
        project = RandomProject(seed)
        before = outcome(project, project.suppressions, scope)
        used = project.suppressions - before.unused
        for suppression in used:
            alone = outcome(project, project.suppressions - {suppression}, scope)
            if alone.verdict == before.verdict:
                along_with_unused = outcome(project, used - {suppression}, scope)
                assert along_with_unused.verdict != before.verdict, seed
        checked += len(used)
    assert checked > 10


def test_the_suppressed_count_is_how_many_more_findings_there_are_without_suppressions(scope):
    for seed in SEEDS:
        project = RandomProject(seed)
        before = outcome(project, project.suppressions, scope)
        after = outcome(project, set(), scope)
        assert before.suppressed == max(after.count - before.count, 0), seed
