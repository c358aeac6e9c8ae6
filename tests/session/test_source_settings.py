"""A graph that was loaded earlier is checked only under the options that it was loaded with."""

import pytest
from support import LEAK, NO_NEON, rule

import incguard

VARIANTS = '[variants.lean]\nundefine = ["NEON"]\n[variants.full]\ndefine = ["NEON=1"]\n'


@pytest.fixture(autouse=True)
def project(box):
    box.write(LEAK, VARIANTS + NO_NEON)


# The option, its value for load(), and its value for check().
DIFFERENT = {
    "another macro": ("define", ["OTHER"], ["NEON"]),
    "another value": ("define", ["NEON=0"], ["NEON=1"]),
    "values in another order": ("define", ["NEON=1", "NEON=0"], ["NEON=0", "NEON=1"]),
    "one macro more": ("define", ["OTHER"], ["OTHER", "NEON"]),
    "a macro, after none": ("define", [], ["NEON"]),
    "another undefined macro": ("undefine", ["NEON"], ["OTHER"]),
    "an undefined macro, after none": ("undefine", [], ["NEON"]),
    "another variant": ("variant", "lean", "full"),
    "a variant, after none": ("variant", None, "lean"),
    "another folder": ("include_dirs", ["."], ["cl"]),
    "folders in another order": ("include_dirs", [".", "cl"], ["cl", "."]),
    "a folder, after none": ("include_dirs", [], ["."]),
}


@pytest.mark.parametrize(("option", "loaded", "checked"), DIFFERENT.values(), ids=DIFFERENT)
def test_another_option_is_refused_by_name(option, loaded, checked):
    graph = incguard.load(**{option: loaded})
    with pytest.raises(incguard.IncguardError, match=f"not loaded with this {option}\\."):
        incguard.check(graph, **{option: checked})


@pytest.mark.parametrize(
    ("option", "value", "exit_code"),
    [("define", ["NEON"], 1), ("undefine", ["NEON"], 0), ("variant", "lean", 0), ("include_dirs", ["."], 1)],
)
def test_the_same_option_may_be_repeated_or_left_out(option, value, exit_code):
    graph = incguard.load(**{option: value})
    assert incguard.check(graph, **{option: value}).exit_code == exit_code
    assert incguard.check(graph).exit_code == exit_code


def test_a_folder_may_be_spelled_in_another_way(box):
    graph = incguard.load(include_dirs=["."])
    assert incguard.check(graph, include_dirs=[box.root]).exit_code == 1


def test_a_variant_that_a_rule_names_is_already_in_the_graph(box):
    box.write(config=VARIANTS + rule("forbidden", from_="cl/", to="neon/", variants=["lean", "full"]))
    graph = incguard.load()
    assert incguard.check(graph, variant="lean").exit_code == 0
    assert incguard.check(graph, variant="full").exit_code == 1
