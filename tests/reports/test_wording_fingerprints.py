import pytest
from report_support import ODD_PATH, json_report, write_mixed_findings


@pytest.fixture(autouse=True)
def mixed_findings(box):
    write_mixed_findings(box)


def gitlab_fingerprints():
    return [issue["fingerprint"] for issue in json_report("gitlab")]


def test_each_finding_has_its_own():
    assert len(set(gitlab_fingerprints())) == 5


def test_sarif_and_gitlab_have_the_same():
    results = json_report("sarif")["runs"][0]["results"]
    assert [result["partialFingerprints"]["incguard/v1"] for result in results] == gitlab_fingerprints()


def test_they_survive_moved_lines(box):
    before = gitlab_fingerprints()
    for path in ("common/util.h", ODD_PATH, "t.h"):
        box.write({path: "\n\n" + box.read(path)})
    assert gitlab_fingerprints() == before
