from report_support import report
from support import LEAK, NO_NEON


def test_text_shows_the_place_the_chain_and_the_reason(box):
    box.write(LEAK, 'include-dirs = ["."]\n' + NO_NEON + 'reason = "CL builds alone."\n')
    assert report("text") == (
        "common/util.h:3:1: error: cl/ must not include neon/ (reached from cl/a.cpp and 2 more) [no-neon]\n"
        '    3 | #include "neon/n.h"\n'
        "      = when defined(NEON)\n"
        "  3 files reach this include, for example:\n"
        "    cl/a.cpp:1\n"
        "    → common/util.h:3\n"
        "    → neon/n.h\n"
        "  CL builds alone.\n"
        "\n"
        "1 error in 5 files (incguard.toml).\n"
    )


def test_text_folds_long_lists_and_concise_does_not(box):
    units = {f"cl/f{number}.c": '#include "neon/n.h"\n' for number in range(14)}
    box.write(units | {"neon/n.h": ""}, NO_NEON)
    text = report("text")
    assert text.count(": error: ") == 10
    assert "and 4 more of no-neon" in text
    assert report("concise").count(": error: ") == 14
