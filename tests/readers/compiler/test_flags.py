import pytest

from incguard.readers.compiler.flags import parse_flags


def gnu(command):
    return parse_flags(command.split(), msvc=False)


def msvc(command):
    return parse_flags(command.split(), msvc=True)


@pytest.mark.parametrize(
    ("command", "folders"),
    [
        pytest.param("-Ia -I b --include-directory=c", ["a", "b", "c"], id="joined or apart"),
        pytest.param("-idirafter a -isystem b -Ic", ["c", "b", "a"], id="own, then system, then last"),
        pytest.param("-Ia -Ib -isystem a", ["b", "a"], id="a folder given both ways is a system folder"),
        pytest.param("-isystem-after a -isystem b", ["b", "a"], id="a flag that starts with another"),
        pytest.param("-I=/a --sysroot=/old -isysroot /new", ["/new/a"], id="the last sysroot"),
        pytest.param("-Xclang -I -Xclang a -Wp,-Ib,-Ic", ["a", "b", "c"], id="forwarded"),
        pytest.param("-MT -Ia -I- -I", [], id="no folder"),
    ],
)
def test_the_search_order(command, folders):
    assert gnu(command).folders == folders


def test_quote_folders_are_kept_apart():
    flags = gnu("-iquote a -Ib")
    assert flags.quote_folders == ["a"]
    assert flags.folders == ["b"]


def test_a_compiled_header_is_not_a_forced_include():
    flags = gnu("-include a.h -include-pch b.pch -imacros c.h")
    assert flags.forced == ["a.h", "c.h"]


def test_the_last_word_on_a_macro_holds():
    flags = gnu("-DA -UA -UB -DB=2 -DC")
    assert flags.macros == {"A": None, "B": "2", "C": "1"}


def test_msvc_takes_a_slash_or_a_dash():
    flags = msvc("/external:I a /Ib -Ic /FIp.h /DA#2 -UB")
    assert flags.folders == ["b", "c", "a"]
    assert flags.forced == ["p.h"]
    assert flags.macros == {"A": "2", "B": None}


def test_an_absolute_path_is_no_flag_to_gcc():
    assert gnu("-c /Images/a.c").folders == []
