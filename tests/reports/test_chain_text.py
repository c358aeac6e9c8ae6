from incguard.engine.result import ChainStep
from incguard.reports.context import ReportContext
from incguard.reports.text import chain_lines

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
