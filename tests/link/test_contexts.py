"""Which compile commands share a build context."""

import pytest
from random_builds import write_commands
from support import check, graph, rule

CHOICE = '#if FAST\n#include "fast.h"\n#else\n#include "slow.h"\n#endif\n'


def compile_with(box, *units_and_flags):
    commands = []
    for unit, flags in units_and_flags:
        commands.append({"directory": str(box.root), "file": unit, "command": f"cc {flags} -c {unit}"})
    write_commands(box, commands)


def context_names():
    return [context["name"] for context in graph("compile_commands.json")["contexts"]]


@pytest.mark.parametrize("name", ["choice.inc", "choice.def", "choice"])
def test_a_macro_that_only_an_included_fragment_tests_separates_contexts(box, name):
    files = {"a.c": f'#include "{name}"\n', "b.c": f'#include "{name}"\n', name: CHOICE, "fast.h": "", "slow.h": ""}
    config = rule("forbidden", "fast", from_="*.c", to="fast.h") + rule("forbidden", "slow", from_="*.c", to="slow.h")
    box.write(files, config)
    compile_with(box, ("a.c", "-DFAST=1"), ("b.c", "-DFAST=0"))

    assert len(graph("compile_commands.json")["contexts"]) == 2
    findings = check("compile_commands.json").findings
    assert {finding["rule"]: finding["sources"] for finding in findings} == {"fast": ["a.c"], "slow": ["b.c"]}


SHARED = {
    "a.c": '#include "shared.h"\n',
    "b.c": '#include "shared.h"\n',
    "shared.h": "#include <x.h>\n#if ON\n#include <on>\n#endif\n",
    "one/x.h": "",
    "two/x.h": "",
}
# The flags of a.c and of b.c, and how many contexts they make.
DIFFERENCES = {
    "a macro that nothing tests": ("-Ione -DNAME=a", "-Ione -DNAME=b", 1),
    "two values that take the same branch": ("-Ione -DON=1", "-Ione -DON=2", 1),
    "a build folder": ("-Ione -Ibuild/a", "-Ione -Ibuild/b", 1),
    "a folder after the one that has the header": ("-Ione", "-Ione -Itwo", 1),
    "values that take different branches": ("-Ione -DON=1", "-Ione -DON=0", 2),
    "the order of two folders that have the header": ("-Ione -Itwo", "-Itwo -Ione", 2),
}


@pytest.mark.parametrize(("of_a", "of_b", "count"), DIFFERENCES.values(), ids=DIFFERENCES)
def test_only_a_difference_that_changes_an_include_separates_contexts(box, of_a, of_b, count):
    box.write(SHARED | {"not_built.c": ""})
    compile_with(box, ("a.c", of_a), ("b.c", of_b))
    assert context_names() == [*["build 1 (a.c)", "build 2 (b.c)"][:count], "not built"]


def test_a_cycle_of_folders_is_found_across_targets_with_different_flags(box):
    files = {"net/n.c": "#include <d.h>\n", "net/n.h": "", "db/d.c": "#include <n.h>\n", "db/d.h": ""}
    box.write(files, rule("acyclic", level="folder"))
    compile_with(box, ("net/n.c", "-Idb"), ("db/d.c", "-Inet"))
    [finding] = check("compile_commands.json").findings
    assert finding["members"] == ["db/", "net/"]
