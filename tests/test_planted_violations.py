"""What a real compiler reaches is never passed, from any kind of input. `make fuzz` runs this for longer."""

import os
import random

import pytest
from planted_project import SYSTEMS, PlantedProject, build
from support import check, rule

PROJECTS = int(os.environ.get("PLANTED_PROJECTS", "8"))
# Each of these has found a silent pass.
TELLING_SEEDS = [12, 44, 122, 139, 173]


@pytest.mark.parametrize("seed", sorted({*range(PROJECTS), *TELLING_SEEDS}))
def test_a_violation_that_the_compiler_sees_is_never_passed(box, seed):
    generator = random.Random(seed)
    project = PlantedProject(box, generator)
    box.write(config=rule("forbidden", from_="app/", to="secret/"))
    box.commit()
    system = list(SYSTEMS)[seed % len(SYSTEMS)]
    built = build(project, system, generator.choice(["gcc", "clang"]))
    assert built.is_secret_reached == project.is_leaky, project.traps

    runs = [[name] for name in built.inputs]
    if project.is_shown_by_sources:
        runs.append(["."])
        runs.append([".", *(f"-I{folder}" for folder in project.folders)])
    for arguments in runs:
        result = check("--strict", *arguments, expect=(0, 1))
        story = f"{system}, {arguments}, {project.traps}\n{result.out}"
        if built.is_secret_reached:
            assert result.code == 1, story
            # An error, or else a warning at the very place where the input loses the chain.
            assert any(finding["path"] in project.chain for finding in result.findings), story
        else:
            assert result.rule_findings == [], story
