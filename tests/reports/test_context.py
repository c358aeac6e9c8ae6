import re

import pytest
from report_support import IN_DOCS, finding_from_docs, json_report, report
from support import EXAMPLE, rule

from incguard.reports.context import Place, ReportContext

SOURCE = Place("a.cpp", 3)
DOCUMENT = Place(IN_DOCS.path, IN_DOCS.line, is_source=False)


@pytest.mark.parametrize(
    ("line", "source", "expected"),
    [
        pytest.param(3, "#include <neon/n.h>", SOURCE, id="the source has it"),
        pytest.param(3, "#include BACKEND", SOURCE, id="the source has a macro"),
        pytest.param(None, "int c;", DOCUMENT, id="only the docs have it"),
        pytest.param(3, "int c;", DOCUMENT, id="the line is now code"),
        pytest.param(3, "#include <vector>", DOCUMENT, id="the line is now another include"),
        pytest.param(3, None, DOCUMENT, id="the file is now shorter"),
    ],
)
def test_an_include_is_shown_where_it_can_be_seen(line, source, expected):
    context = ReportContext(exists=lambda _path: True, source_line=lambda _path, _line: source)
    assert context.place(finding_from_docs(line)) == expected


def test_with_no_sources_a_report_points_at_the_map(box):
    map_text = (EXAMPLE / "maps/gpu__scale_8cpp__incl.map").read_text()
    box.write({"m.map": map_text}, rule("forbidden", from_="*.cpp", to="cpu_*"))
    first_line = re.match(r"m\.map:(?P<line>\d+):1: error: helpers\.hpp: ", report("text", "m.map"))
    line = int(first_line["line"])
    assert "cpu__sum" in map_text.splitlines()[line - 1]
    issue = json_report("gitlab", "m.map")[0]
    assert issue["location"] == {"path": "m.map", "lines": {"begin": line}}
