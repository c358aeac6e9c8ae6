"""Which compile commands share a build context."""

import json

import pytest
from support import check, graph, rule

CHOICE = '#if FAST\n#include "fast.h"\n#else\n#include "slow.h"\n#endif\n'


@pytest.mark.parametrize("name", ["choice.inc", "choice.def", "choice"])
def test_a_macro_that_only_an_included_fragment_tests_separates_contexts(box, name):
    commands = [
        {"directory": str(box.root), "file": "a.c", "command": "cc -DFAST=1 -c a.c"},
        {"directory": str(box.root), "file": "b.c", "command": "cc -DFAST=0 -c b.c"},
    ]
    files = {"a.c": f'#include "{name}"\n', "b.c": f'#include "{name}"\n', name: CHOICE, "fast.h": "", "slow.h": ""}
    config = rule("forbidden", "fast", from_="*.c", to="fast.h") + rule("forbidden", "slow", from_="*.c", to="slow.h")
    box.write(files | {"compile_commands.json": json.dumps(commands)}, config)

    assert len(graph("compile_commands.json")["contexts"]) == 2
    findings = check("compile_commands.json").findings
    assert {finding["rule"]: finding["sources"] for finding in findings} == {"fast": ["a.c"], "slow": ["b.c"]}
