"""Which skips CI accepts. Each case runs pytest on a clone in miniature."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

NEEDS_DATA = "def test_it():\n    assert support.shared('a.txt').read_text() == 'a'\n"
NEEDS_TOOL = "def test_it():\n    support.need('no-such-tool')\n"
NEEDS_MODULE = "pytest.importorskip('no_such_module')\n"


def outcome_of(box, test):
    """The last line that pytest prints."""
    box.write({"tests/test_it.py": "import pytest\nimport support\n" + test})
    for name in ("conftest.py", "support.py"):
        shutil.copy(Path(__file__).with_name(name), box.root / "tests")
    done = subprocess.run([sys.executable, "-m", "pytest", "-q", "tests"], capture_output=True, text=True)
    return done.stdout.splitlines()[-1]


@pytest.fixture(autouse=True)
def under_ci(monkeypatch):
    monkeypatch.setenv("CI", "true")


def test_absent_outside_data_is_a_skip(box):
    assert outcome_of(box, NEEDS_DATA).startswith("1 skipped")


def test_outside_data_is_used_where_it_is_present(box):
    box.write({"../shared/data/a.txt": "a"})
    assert outcome_of(box, NEEDS_DATA).startswith("1 passed")


def test_a_file_that_the_outside_data_lacks_is_a_failure(box):
    box.write({"../shared/data/other.txt": ""})
    assert outcome_of(box, NEEDS_DATA).startswith("1 failed")


def test_a_missing_tool_is_a_failure(box):
    assert outcome_of(box, NEEDS_TOOL).startswith("1 failed")


def test_a_missing_module_is_an_error(box):
    assert outcome_of(box, NEEDS_MODULE).startswith("1 error")


def test_outside_ci_a_missing_tool_is_a_skip(box, monkeypatch):
    monkeypatch.delenv("CI")
    assert outcome_of(box, NEEDS_TOOL).startswith("1 skipped")
