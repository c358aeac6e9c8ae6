from report_support import ODD_PATH, ODD_REASON, write_mixed_findings
from support import check


def test_names_and_reasons_are_kept_exactly(box):
    write_mixed_findings(box)
    finding = check().findings[0]
    assert finding["path"] == ODD_PATH
    assert finding["reason"] == ODD_REASON
