"""Each family's flags. test_search_order.py compares the order with real compilers."""

import os

import pytest
from command_support import read_unit, read_units
from support import POSIX_SHELL


@pytest.fixture(autouse=True)
def project(box):
    box.write({"a.c": "", "b.c": "", "a/x.h": "", "b/x.h": "", "c/x.h": "", "p.h": "", "q.h": ""})


def folders(command):
    unit = read_unit(command)
    assert unit.unknown_words == ()
    return "".join(unit.flags.search.folders)


@pytest.mark.parametrize(
    "command",
    [
        "cc -Ia -I b --include-directory=c",
        "cc -isystem c -Ia -Ib",
        "cc -I=/a -I=/b -Ic --sysroot=/other -isysroot .",
        "cc -MT -Ic -o -Ib -Ia -Ib -Ic -I",
        "clang -Xclang -I -Xclang c -Wp,-Ia,-Ib",
        "libtool --mode=compile cc -Wc,-Ia -Xcompiler -Ib -Ic",
        f"CPATH=b{os.pathsep}c cc -Ia",
        "cl /external:I c /Ia -Ib",
        "cl /Ia /I b /Ic /link /Id",
        "set INCLUDE=b;c && cl /Ia",
        "clang-cl -imsvc c /clang:-Ib /Ia",
        "nvcc -I a,b --system-include=c",
        "nvcc -Xcompiler=-fPIC,-Ia --include-path=b -isystem=c",
        pytest.param("nvcc --compiler-options '-Wall -Ia' -I=b -isystem c", marks=POSIX_SHELL),
        "armcl --include_path=a -I b -i=c --c_file=a.c",
        "iccarm a.c -I a -Ib --system_include_dir c",
        "armcc -Ic -Ja,b",
    ],
)
def test_search_folders(command):
    assert folders(command) == "a/b/c/"


@pytest.mark.parametrize(
    "command",
    [
        "cc -include p.h -imacros q.h",
        "cc --include=p.h -Wp,-include,q.h",
        "clang -Xclang -include -Xclang q.h -includep.h",
        "cl /FIp.h -FI q.h",
        "nvcc --pre-include p.h,q.h",
        "cl6x --preinclude=p.h --preinclude q.h",
        "iccarm --preinclude p.h --preinclude=q.h",
        "armcc --preinclude=p.h --preinclude q.h",
    ],
)
def test_forced_headers(command):
    assert read_unit(command).forced == ("p.h", "q.h")


@pytest.mark.parametrize(
    "command",
    [
        "cc -DA -UA -UB -DB=2",
        "cc -Wp,-DB=2 -UB --undefine-macro A",
        "cl /DB#2 -UA",
        "nvcc -D A,B=2 -U A",
        "armcl --define=B=2 --undefine=A",
        "iccarm -D B=2 -UA",
        "armcc -DB=2 -UA",
    ],
)
def test_the_last_word_on_a_macro_holds(command):
    assert read_unit(command).flags.macros == {"A": None, "B": "2"}


def test_quote_folders_and_frameworks_are_kept_apart():
    search = read_unit("clang -iframework c -iquote a -Ib -Fa").flags.search
    assert search.quote_folders == ("a/",)
    assert search.folders == ("b/",)
    assert search.frameworks == ("a/", "c/")


@pytest.mark.parametrize(("command", "ignores_case"), [("cl /c", True), ("clang-cl -c", True), ("g++ -Ia/cl", False)])
def test_only_msvc_ignores_case(command, ignores_case):
    assert read_unit(command).flags.search.ignores_case == ignores_case


def test_an_absolute_path_is_no_flag_to_gcc():
    assert folders("cc -c /Images/a.c") == ""


@pytest.mark.parametrize(
    "command",
    [
        "cc -Ia @f.rsp",
        "cl /Ia @f.rsp",
        "nvcc -Ia -optf f.rsp",
        "nvcc -Ia --options-file=f.rsp",
        "armcl -Ia --cmd_file=commented.rsp",
        "armcl -Ia -@commented.rsp",
        "iccarm -Ia -f commented.rsp",
        "armcc -Ja --via commented.rsp",
        "clang -Ic --config sub/f.cfg",
    ],
)
def test_response_files(box, command):
    files = {
        "f.rsp": "-I @inner.rsp\n-Ic",
        "inner.rsp": '"b"',
        "commented.rsp": "# -Id\n-Ib\n-Ic\n",
        "sub/f.cfg": "# -Id\n-I<CFGDIR>/../a @beside.cfg\n",
        "sub/beside.cfg": "-Ib",
    }
    box.write(files)
    assert folders(command) == "a/b/c/"


@pytest.mark.parametrize("words", ["-install_name @rpath/a.dylib", "-rpath @loader_path", "-Xlinker @executable_path"])
def test_a_mach_o_path_is_no_response_file(words):
    assert folders(f"clang {words} -Ia") == "a/"


def test_commands_that_differ_only_in_their_files_are_parsed_once():
    entries = [{"file": f"{name}.c", "command": f"cc -Ic -MF {name}.d -o {name}.o -c {name}.c"} for name in "ab"]
    first, second = read_units(entries)
    assert first.flags is second.flags


def test_a_file_name_that_is_also_a_flags_value_is_not_shared():
    entries = [{"file": f"{name}.c", "command": f"cc -include {name}.c"} for name in "ab"]
    assert [unit.forced for unit in read_units(entries)] == [("a.c",), ("b.c",)]
