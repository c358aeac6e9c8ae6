"""A baseline holds long routes as one table, and tolerates just what lists of files would."""

import json
import random

import pytest
from random_graphs import random_project
from rule_cases import includes
from support import NO_NEON, Sandbox, check, rule, run

from incguard.graph import compact
from incguard.past import baseline_file

BASELINE = "incguard-baseline.json"
RULES = [
    rule("forbidden", "plain", from_=["a/", "b/"], to=["<vector>", "d/"], allow_empty=True),
    rule("forbidden", "captured", from_="{top}/", to=["*.c", "!{top}/"], allow_empty=True),
    rule("independent", "apart", members=["{top}/", "!d/", "!c/"], allow_empty=True),
    rule("layers", "layers", layers=["a/", "b/", "c/"], allow_empty=True, except_=[{"from": "**/x/"}]),
]


def edit(box, generator, texts):
    """Adds, drops or moves an include, or adds a file."""
    path = generator.choice([*texts, f"{generator.choice('abc')}/new{len(texts)}.h"])
    lines = texts.get(path, "").splitlines(keepends=True)
    if lines and generator.random() < 0.4:
        del lines[generator.randrange(len(lines))]
    else:
        lines.append(includes(generator.choice([*texts, "<vector>"])))
    texts[path] = "".join(lines)
    box.write({path: texts[path]})


def in_format(version, *arguments):
    """Format 2 with every route in the table and every set as bits, or format 1 with neither."""
    largest_list = {1: 10**6, 2: 1}[version]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(baseline_file, "MAX_LISTED_FILES", largest_list)
        patch.setattr(compact, "_MAX_ORDINARY_SET", largest_list)
        return run(*arguments, "--baseline", f"{version}.json", "--no-cache")


def report_in(version):
    report = in_format(version, "check", "--format", "json")
    return report.code, report.out.replace(f"{version}.json", BASELINE)


def test_formats_1_and_2_give_the_same_reports_after_random_edits(box, monkeypatch):
    fields_seen = set()
    for seed in range(40):
        generator = random.Random(seed)
        texts, _ = random_project(generator)
        project = Sandbox(box.root / str(seed)).write(texts, 'include-dirs = ["."]\n' + "".join(RULES))
        monkeypatch.chdir(project.root)
        for _ in range(10):
            edit(project, generator, texts)
        for options in ([], ["--prune"], ["--rule", "plain"]):
            for version in (1, 2):
                in_format(version, "baseline", *options)
            project.write({"1.json": project.read("1.json").replace('"version": 2', '"version": 1')})
            fields_seen.update(*json.loads(project.read("2.json"))["entries"])
            for _ in range(2):
                edit(project, generator, texts)
                assert report_in(2) == report_in(1), seed
    assert {"routes", "off_route", "not_sources"} <= fields_seen


def many_sources(box, count):
    """Each source reaches each of as many bad includes."""
    includers = [f"common/h{number:03}.h" for number in range(count)]
    box.write(
        {includer: includes("neon/n.h") for includer in includers} | {"common/all.h": includes(*includers)}, NO_NEON
    )
    box.write({f"cl/s{number:03}.c": includes("common/all.h") for number in range(count)} | {"neon/n.h": ""})


def test_the_size_follows_the_findings_plus_the_files(box):
    sizes = []
    for count in (50, 200):
        many_sources(box, count)
        run("baseline")
        sizes.append(len(box.read(BASELINE)))
    assert sizes[1] < 4.5 * sizes[0]
    box.write({"cl/new.c": includes("common/all.h")})
    assert check(expect=1).places == [("cl/new.c", 1)]


@pytest.mark.parametrize("count", [10, 100])
@pytest.mark.parametrize("options", [[], ["--prune"]])
def test_two_branches_that_each_fix_something_merge_cleanly(box, count, options):
    many_sources(box, count)
    box.write({f"cl/own{number}.c": includes("neon/n.h") for number in range(5)})
    run("baseline")
    start = box.commit()
    for branch, fixed in (("one", ["cl/own1.c", "cl/s002.c"]), ("two", ["cl/own3.c", "cl/s007.c", "common/h005.h"])):
        box.git("checkout", "-q", "-b", branch, start)
        box.write(dict.fromkeys(fixed[: 3 if count > 10 else 1], ""))
        run("baseline", *options)
        box.commit()
    box.git("merge", "one")
    merged = box.read(BASELINE)
    assert check(expect=0).findings == []
    run("baseline")
    assert box.read(BASELINE) == merged
