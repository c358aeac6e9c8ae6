from support import LEAK, run


def test_an_external_is_named_with_or_without_its_angles(box):
    box.write(LEAK)
    assert run("why", "b.cpp", "vector", expect=0).out.startswith("cl/b.cpp pulls in <vector>:")
    assert run("why", "a.cpp", "<vector>", expect=1).out == "cl/a.cpp does not pull in <vector>.\n"


def test_an_ambiguous_name_lists_the_candidates(box):
    box.write(LEAK | {"other/util.h": ""})
    assert "common/util.h, other/util.h" in run("why", "a.cpp", "util.h", expect=2).err


def test_a_whole_path_is_not_ambiguous(box):
    box.write(LEAK | {"old/cl/a.cpp": ""})
    assert run("why", "cl/a.cpp", "util.h", expect=0).out.startswith("cl/a.cpp pulls in common/util.h:")


def test_a_misspelled_name_gets_a_suggestion(box):
    box.write(LEAK | {"other/util.h": ""})
    assert "Did you mean 'util.h'?" in run("why", "a.cpp", "utli.h", expect=2).err


def test_a_whole_path_may_have_backslashes(box):
    box.write(LEAK | {"old/cl/a.cpp": ""})
    assert run("why", r".\cl\a.cpp", r"common\util.h") == run("why", "cl/a.cpp", "util.h", expect=0)
