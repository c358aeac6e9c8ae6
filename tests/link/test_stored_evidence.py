"""The evidence for roots is gathered again exactly when something that it rests on has changed."""

import pytest
from support import edges

from incguard.link import stored_evidence

FILES = {
    "app/main.c": '#include <fmt/os.h>\n#include "net/a.h"\n',
    "app/other.c": "",
    "deep/compat/fmt/os.h": "",
    "lib/net/a.h": "",
}


@pytest.fixture
def gathered(box, settled, monkeypatch):
    """Has an item for each time since a first run."""
    calls = []
    gather_evidence = stored_evidence.gather_evidence

    def counted(*arguments):
        calls.append(arguments)
        return gather_evidence(*arguments)

    monkeypatch.setattr(stored_evidence, "MIN_NAMES_ON_DISK", 0)
    box.write(FILES)
    edges()
    monkeypatch.setattr(stored_evidence, "gather_evidence", counted)
    return calls


def test_an_include_that_another_file_has_changes_nothing(box, gathered):
    box.write({"app/other.c": '#include "net/a.h"\n'})
    cached = edges()
    assert gathered == []
    assert cached == edges("--no-cache")


@pytest.mark.parametrize(
    "change",
    [
        pytest.param({"deep/compat/fmt/os.h": "#include <fmt/os.h>\n"}, id="a file becomes a wrapper"),
        pytest.param({"app/other.c": '#include "compat/fmt/os.h"\n'}, id="a new name"),
        pytest.param({"other/net/a.h": ""}, id="a new namesake"),
    ],
)
def test_a_change_to_what_it_rests_on_is_seen(box, gathered, change):
    box.write(change)
    cached = edges()
    assert len(gathered) == 1
    assert cached == edges("--no-cache")
