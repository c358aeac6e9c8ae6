from report_support import report
from support import LEAK, NO_NEON, rule, run

from incguard.engine.result import ChainStep
from incguard.reports.context import ReportContext
from incguard.reports.text import chain_lines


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


ASCII = ReportContext(unicode=False)


def step(source, target, line=1, condition=None):
    return ChainStep(source, target, line, None, condition, "stated")


def chain_of_length(length):
    return [step(f"h{number}.h", f"h{number + 1}.h") for number in range(length)]


def test_thirteen_steps_are_shown_in_full():
    assert len(chain_lines(chain_of_length(13), ASCII)) == 14


def test_a_longer_chain_is_folded_before_its_last_step():
    lines = chain_lines(chain_of_length(14), ASCII)
    assert lines[9:] == ["    -> h9.h:1", "    -> ... 3 more", "    -> h13.h:1", "    -> h14.h"]


def test_a_cycle_of_folders_starts_afresh_in_each_folder():
    chain = [step("a/x.h", "b/y.h"), step("b/z.h", "a/x.h")]
    assert chain_lines(chain, ASCII) == ["    a/x.h:1", "    -> b/y.h", "    b/z.h:1", "    -> a/x.h"]


def test_a_remark_is_not_repeated_for_a_step_with_no_line():
    chain = [step("a.c", "b.h", line=None, condition="X"), step("b.h", "c.h", line=None, condition="X")]
    assert chain_lines(chain, ASCII) == ["    a.c  (when X)", "    -> b.h  (likewise)", "    -> c.h"]


def test_the_other_members_that_reach_an_include_are_named(box):
    files = {f"{name}/a.c": '#include "shared.h"\n' for name in "abc"} | {"shared.h": '#include "d/d.h"\n', "d/d.h": ""}
    box.write(files, rule("independent", members=["a/", "b/", "c/", "d/"]))
    assert "\n  Also, b/ must not include d/, c/ must not include d/.\n" in run("check", expect=1).out
