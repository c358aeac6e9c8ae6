import re

import pytest
from support import LEAK, NO_NEON, run

BOX_LABEL = r'^  n\d+ \[label="([^"]+)"'


@pytest.mark.parametrize(
    ("options", "labels"),
    [
        (["--focus", "b.h", "--depth", "1"], ["cl/b.cpp", "cl/b.h", "common/util.h"]),
        (["--focus", "b.h", "--externals"], ["<vector>", "cl/b.cpp", "cl/b.h", "common/util.h", "neon/n.h"]),
        (["--collapse", "folders"], ["cl/", "common/", "neon/"]),
        (["--collapse", "groups"], ["(other files)", "gpu"]),
    ],
)
def test_a_diagram_can_be_focused_and_collapsed(box, options, labels):
    box.write(LEAK, NO_NEON + '[groups]\ngpu = "cl/"\n')
    dot = run("graph", "--format", "dot", *options).out
    assert re.findall(BOX_LABEL, dot, re.MULTILINE) == labels
