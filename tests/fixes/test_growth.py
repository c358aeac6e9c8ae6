"""Finding the fixes takes work in proportion to the input. The work is counted in calls, and not timed."""

import cProfile
import pstats

import pytest
from support import check, rule

CONFIG = 'include-dirs = ["."]\n' + rule("spelling", relative=False, duplicates=False) + rule("guards", "g")
CLIMBING = '#include "../base/c.h"\n'
HEADER = {"base/c.h": "#pragma once\n"}
SHAPES = {
    "files that climb": lambda count: {f"a/f{number}.cpp": CLIMBING for number in range(count)},
    "repeats in a file": lambda count: {"a/f.cpp": CLIMBING * count},
    "headers with no guard": lambda count: {f"a/f{number}.h": f"int f{number};\n" for number in range(count)},
    "defaults in a header": lambda count: {
        "a/f.h": "".join(f"#ifndef C{number}\n#define C{number} 1\n#endif\n" for number in range(count))
    },
}


@pytest.mark.parametrize("shape", SHAPES)
def test_eight_times_the_input_is_at_most_nine_times_the_work(box, shape):
    calls = []
    # The first run pays for the imports.
    for count in (1, 100, 800):
        box.write(HEADER | SHAPES[shape](count), CONFIG)
        with cProfile.Profile() as profile:
            check("--no-cache", "--jobs", "1")
        calls.append(pstats.Stats(profile).total_calls)
    assert calls[2] < 9 * calls[1]
