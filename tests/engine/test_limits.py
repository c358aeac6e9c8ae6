"""The cause of a broken limit, and the include whose removal helps most."""

import random

import pytest
from limit_support import chain_of, graph_of, judge, random_pairs, reached, value_of

from incguard.engine import limits
from incguard.engine.check_run import result_of

pytestmark = pytest.mark.usefixtures("box")
LIMITS = {"max-depth": 2, "max-includes": 3, "max-lines": 20}
SEEDS = range(60)


def limit_findings(graph, kind, **options):
    return [finding for finding in result_of(judge(graph, kind, **options)).findings if finding.type == kind]


def lowest_by_walking(kind, pairs, lines, file):
    def highest_first(each):
        return -value_of(kind, pairs, lines, each), each

    while True:
        cycle = {each for each in reached(pairs, file) if file in reached(pairs, each)}
        below = {target for source, target in pairs if source in cycle} - cycle
        over = [each for each in below if value_of(kind, pairs, lines, each) > LIMITS[kind]]
        if not over:
            return min(cycle)
        file = min(over, key=highest_first)


def blocks_of(findings):
    blocks = {}
    for finding in findings:
        blocks.setdefault(finding.cause, []).append(finding)
    return blocks.values()


def excess(kind, pairs, lines, findings):
    return sum(max(value_of(kind, pairs, lines, each.path) - each.limit, 0) for each in findings)


@pytest.mark.parametrize("files", ["**", "*.c"])
@pytest.mark.parametrize("kind", LIMITS)
def test_the_cause_is_the_lowest_file_over_the_limit(kind, files):
    checked = 0
    for seed in SEEDS:
        paths, pairs, lines = random_pairs(random.Random(seed), cycles=True)
        for finding in limit_findings(graph_of(pairs, paths, lines), kind, limit=LIMITS[kind], files=files):
            assert finding.cause == lowest_by_walking(kind, pairs, lines, finding.path), seed
            checked += 1
    assert checked > 50


@pytest.mark.parametrize("kind", LIMITS)
def test_causes_and_removals_do_not_mix_build_contexts(kind):
    checked = 0
    for seed in SEEDS:
        generator = random.Random(seed)
        paths, pairs, lines = random_pairs(generator, cycles=False)
        contexts = {pair: generator.choice("xy") for pair in generator.sample(pairs, len(pairs) // 3)}
        views = [[pair for pair in pairs if contexts.get(pair, name) == name] for name in "xy"]
        for finding in limit_findings(graph_of(pairs, paths, lines, contexts), kind, limit=LIMITS[kind]):
            worst = [view for view in views if value_of(kind, view, lines, finding.path) == finding.value]
            assert finding.cause in [lowest_by_walking(kind, view, lines, finding.path) for view in worst], seed
            if step := finding.block.removal:
                rests = [[pair for pair in view if pair != (step.source, step.target)] for view in views]
                after = max(value_of(kind, rest, lines, finding.path) for rest in rests)
                assert max(finding.value_after_removal, finding.limit) == max(after, finding.limit), seed
                checked += 1
    assert checked > 50


@pytest.mark.parametrize("kind", LIMITS)
def test_no_removal_helps_more_than_the_one_named(kind):
    checked = 0
    for seed in SEEDS:
        paths, pairs, lines = random_pairs(random.Random(seed), cycles=seed % 2)
        for findings in blocks_of(limit_findings(graph_of(pairs, paths, lines), kind, limit=LIMITS[kind])):
            block = findings[0].block
            least = min(excess(kind, set(pairs) - {pair}, lines, findings) for pair in pairs)
            assert block.is_best_removal
            if block.removal is None:
                assert least >= excess(kind, pairs, lines, findings), seed
                continue
            rest = set(pairs) - {(block.removal.source, block.removal.target)}
            assert excess(kind, rest, lines, findings) == least, seed
            for finding in findings:
                assert finding.value_after_removal == value_of(kind, rest, lines, finding.path), seed
            checked += 1
    assert checked > 30


def test_a_search_that_is_cut_short_does_not_claim_to_be_the_best(monkeypatch):
    monkeypatch.setattr(limits, "_MAX_SUM_TRIALS", 1)
    findings = limit_findings(graph_of(chain_of(*"abcdef")), "max-includes", limit=2)
    assert findings[0].block.removal is not None
    assert not findings[0].block.is_best_removal


def test_max_dependents_has_no_cause():
    findings = limit_findings(graph_of(chain_of(*"abcd")), "max-dependents", limit=1)
    assert [finding.cause for finding in findings] == [None, None]


def test_under_a_direct_limit_each_file_is_its_own_cause():
    findings = limit_findings(graph_of(chain_of(*"abc")), "max-includes", limit=0, direct=True)
    assert [finding.cause for finding in findings] == ["a", "b"]


def test_a_very_long_chain_has_one_cause_and_one_block():
    paths = [f"h{index:05}.h" for index in range(5000)]
    findings = limit_findings(graph_of(chain_of(*paths)), "max-depth", limit=3)
    assert {finding.cause for finding in findings} == {paths[-5]}
    assert len({id(finding.block) for finding in findings}) == 1


def test_a_removal_chosen_on_a_sample_is_still_measured_for_every_file(monkeypatch):
    monkeypatch.setattr(limits, "_MAX_FILES", 2)
    monkeypatch.setattr(limits, "_SAMPLE", 1)
    pairs = chain_of(*"abcdefgh")
    findings = limit_findings(graph_of(pairs), "max-depth", limit=2)
    block = findings[0].block
    rest = set(pairs) - {(block.removal.source, block.removal.target)}
    assert not block.is_best_removal
    assert [each.value_after_removal for each in findings] == [
        value_of("max-depth", rest, {}, path) for path in "abcde"
    ]
