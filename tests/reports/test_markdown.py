import re
from html import unescape

from report_support import report, write_mixed_findings

CODE_SPAN = r"``.*?``|`[^`]*`"


def test_users_text_is_never_markup(box):
    write_mixed_findings(box)
    outside_code = re.sub(CODE_SPAN, "", report("markdown"))
    assert "<b>" not in outside_code
    assert "|" not in outside_code
    assert "[x]" not in outside_code


def test_users_text_still_reads_the_same(box):
    write_mixed_findings(box)
    assert "50% <b>,: & | `é`" in unescape(report("markdown"))
