import re
from urllib.parse import unquote

import pytest
from report_support import places_with_lines, report, write_mixed_findings

ANNOTATION = r"::(?P<severity>error|warning) file=(?P<file>[^,:]*),line=(?P<line>\d+),title=[^,:]*::.*"


@pytest.fixture
def commands(box):
    """Every line that the runner would obey."""
    write_mixed_findings(box)
    lines = [line for line in report("github").splitlines() if line.lstrip().startswith("::")]
    return [re.fullmatch(ANNOTATION, line) for line in lines]


def test_each_finding_has_one_command_and_there_is_no_other(commands):
    places = []
    for command in commands:
        path = unquote(command["file"]).replace("\\x1b", "\x1b")
        places.append((path, int(command["line"])))
    assert sorted(places) == sorted(places_with_lines())


def test_errors_come_first(commands):
    assert [command["severity"] for command in commands] == ["error", "error", "error", "error", "warning"]
