"""With --since, an old unknown is no warning, unless the change may have broken a rule by way of it."""

import os
import random

import pytest
from support import check, rule

HISTORIES = int(os.environ.get("HISTORIES", "25"))
BAN = rule("forbidden", from_="gpu/", to="cpu/")
AMBIGUOUS = {
    "gpu/a.c": '#include "../lib/m.h"\n',
    "gpu/b.c": "",
    "lib/m.h": '#include "util.h"\n',
    "lib/plain.h": "",
    "cpu/util.h": "",
    "cpu/c.h": "",
    "other/util.h": "",
    "spare/c.c": '#include "../lib/m.h"\n',
}


def warned_at():
    return [(each["path"], each["line"]) for each in check("--since", "HEAD").findings]


@pytest.mark.parametrize(
    ("change", "is_news"),
    [
        ({"gpu/b.c": '#include "../lib/m.h"\n'}, True),
        ({"gpu/new.c": '#include "../lib/m.h"\n'}, True),
        ({"other/util.h": '#include "../cpu/c.h"\n'}, True),
        ({"gpu/b.c": '#include "../lib/plain.h"\n'}, False),
        ({"gpu/a.c": '#include "../lib/plain.h"\n#include "../lib/m.h"\n'}, False),
        ({"spare/new.c": '#include "../lib/m.h"\n'}, False),
    ],
)
def test_an_old_unknown_is_news_if_it_may_now_do_more_harm(box, change, is_news):
    box.write(AMBIGUOUS, BAN).commit()
    box.write(change)
    assert warned_at() == ([("lib/m.h", 1)] if is_news else [])


def test_a_file_that_moves_under_the_rule_brings_its_unknowns(box):
    box.write(AMBIGUOUS, BAN).commit()
    box.git("mv", "spare/c.c", "gpu/c.c")
    assert warned_at() == [("lib/m.h", 1)]


def test_an_unknown_stays_old_when_the_files_that_it_may_mean_move(box):
    box.write(AMBIGUOUS | {"cpu/util.h": "int cpu;\n"}, BAN).commit()
    (box.root / "cpu/sub").mkdir()
    box.git("mv", "cpu/util.h", "cpu/sub/util.h")
    assert warned_at() == []


def test_the_second_of_two_like_unknowns_is_new(box):
    box.write({"gpu/a.c": "#include H\n", "cpu/c.h": ""}, BAN).commit()
    box.append("gpu/a.c", "#undef H\n#include H\n")
    assert warned_at() == [("gpu/a.c", 3)]


def test_a_finding_that_is_newly_held_back_revives_only_the_unknowns_below_it(box):
    box.write({"src/a.c": "#include OLD\n", "cfg.h": ""}, rule("required", from_="src/", to="cfg.h")).commit()
    box.write({"src/z.c": "#include NEW\n"})
    assert warned_at() == [("src/z.c", 1)]


RULES = {
    "forbidden": rule("forbidden", from_="a/", to="b/"),
    "layers": rule("layers", layers=["a/", "b/", "c/"]),
    "required": rule("required", from_="a/", to="b/"),
    "orphans": rule("orphans", files=["**", "!twins/"]),
    "acyclic": rule("acyclic"),
    "acyclic-folders": rule("acyclic", level="folder"),
    "max-depth": rule("max-depth", files="a/", limit=1),
    "max-includes": rule("max-includes", files="a/", limit=2),
    "max-dependents": rule("max-dependents", files="b/", limit=2),
}
PATHS = [f"{folder}/{folder}{number}.h" for folder in "abcs" for number in range(3)]


def texts_of(includes, hidden):
    """Each file has a twin, so an include of its bare name from another folder is ambiguous."""
    texts = dict.fromkeys([*PATHS, *(f"twins/{path[2:]}" for path in PATHS)], "")
    for source, target in includes:
        spelling = target[2:] if (source, target) in hidden else f"../{target}"
        texts[source] += f'#include "{spelling}"\n'
    return texts


@pytest.mark.parametrize("name", RULES)
def test_a_change_that_truly_fails_is_never_passed_in_silence(box, name):
    failed = 0
    for seed in range(HISTORIES):
        generator = random.Random(seed)
        pairs = generator.sample([(a, b) for a in PATHS for b in PATHS if a != b], 16)
        old, new = pairs[:13], pairs[1:]
        hidden = set(generator.sample(pairs, 5))
        results = []
        for unknown in (set(), hidden):
            box.write(texts_of(old, unknown) | {"seed": f"{seed} {len(unknown)}"}, RULES[name]).commit()
            box.write(texts_of(new, unknown))
            results.append(check("--since", "HEAD"))
        truth, seen = results
        failed += bool(truth.errors)
        assert seen.findings or not truth.errors, seed
    assert failed
