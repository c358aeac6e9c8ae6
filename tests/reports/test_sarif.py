import json
from urllib.parse import unquote

import jsonschema
import pytest
from report_support import json_report, places_with_lines, write_mixed_findings
from support import EXAMPLE, shared


@pytest.fixture(autouse=True)
def mixed_findings(box):
    write_mixed_findings(box)


def results():
    return json_report("sarif")["runs"][0]["results"]


def place_of(location):
    physical = location["physicalLocation"]
    return unquote(physical["artifactLocation"]["uri"]), physical["region"]["startLine"]


@pytest.mark.parametrize(
    "arguments",
    [
        pytest.param([], id="sources"),
        pytest.param([EXAMPLE / "maps", "--config", EXAMPLE / "incguard.toml", "--source-root", "."], id="maps"),
    ],
)
def test_it_fits_the_schema(arguments):
    schema = json.loads(shared("sarif-schema-2.1.0.json").read_text())
    jsonschema.validate(json_report("sarif", *arguments), schema)


def test_each_finding_is_a_result_at_its_place():
    assert [place_of(result["locations"][0]) for result in results()] == places_with_lines()


def test_the_chain_is_a_code_flow():
    steps = results()[2]["codeFlows"][0]["threadFlows"][0]["locations"]
    assert [place_of(step["location"]) for step in steps] == [("cl/a.cpp", 1), ("common/util.h", 3)]


def test_columns_are_counted_as_the_run_says(box):
    box.write({"cl/wide.cpp": '#include "neon/n.h" // é𝄞\n'})
    [run] = json_report("sarif")["runs"]
    [result] = [each for each in run["results"] if place_of(each["locations"][0]) == ("cl/wide.cpp", 1)]
    assert run["columnKind"] == "utf16CodeUnits"
    assert result["locations"][0]["physicalLocation"]["region"]["endColumn"] == 27
