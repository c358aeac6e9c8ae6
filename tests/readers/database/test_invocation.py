import random
import shlex
import subprocess

import pytest

from incguard.readers.database.invocation import find_invocation, split_posix, split_windows


def invocation(command):
    return find_invocation(split_posix(command), "/w", split_posix)


@pytest.mark.parametrize(
    ("program", "family"),
    [
        ("/usr/bin/c++", "GCC"),
        ("arm-none-eabi-gcc-12.2.1", "GCC"),
        ("x86_64-w64-mingw32-g++-posix", "GCC"),
        ("gcc13", "GCC"),
        ("aarch64-linux-android24-clang++", "Clang"),
        ("clang++-mp-17", "Clang"),
        ("armclang.exe", "Clang"),
        ("tiarmclang", "Clang"),
        (r"'C:\Program Files\VS\CL.EXE'", "MSVC"),
        ("clang-cl-14", "MSVC"),
        ("/cuda/bin/nvcc", "nvcc"),
        ("armcl", "TI"),
        ("cl2000", "TI"),
        ("iccarm.exe", "IAR"),
        ("icc430", "IAR"),
        ("icc", "GCC"),
        ("armcc", "Arm"),
    ],
)
def test_a_compiler_is_known_by_its_name(program, family):
    found = invocation(f"{program} a.c")
    assert found.is_known_compiler
    assert found.family.name == family
    assert found.arguments == ["a.c"]


@pytest.mark.parametrize(
    "launcher",
    [
        "ccache",
        "/opt/sccache.exe",
        "ccache distcc",
        "icecc",
        "ccache compiler_check=content",
        "env -i -u HOME LANG=C",
        "LANG=C nice -n 5",
        "timeout 60",
        "cmake -E env A=b --",
        "cmake -E __run_co_compile --tidy=clang-tidy --source=a.c --",
        "/bin/bash ../libtool --tag CC --mode=compile",
        "xcrun -sdk macosx",
        "python3 tools/wrapper.py",
        "rewrapper -cfg=r.cfg -exec_root=/w",
        "mkdir -p out &&",
        "cmd.exe /C cd . &&",
    ],
)
def test_the_compiler_is_found_behind_a_launcher(launcher):
    found = invocation(f"{launcher} armcl -Ia a.c")
    assert found.family.name == "TI"
    assert found.arguments == ["-Ia", "a.c"]
    assert found.folder == "/w"


@pytest.mark.parametrize(
    "command",
    [
        "cd sub && cc a.c",
        "cd sub&&cc a.c",
        "cd /w/sub; cc a.c",
        "cd /D sub && cc a.c && touch done",
        "sh -c 'cd sub && cc a.c'",
        "env -C sub cc a.c",
        "env --chdir=sub cc a.c",
        "cmake -E chdir sub cc a.c",
    ],
)
def test_a_command_may_change_its_folder(command):
    found = invocation(command)
    assert found.folder == "/w/sub"
    assert found.arguments == ["a.c"]


@pytest.mark.parametrize("start", ["CPATH=a", "env CPATH=a", "export CPATH=a;", "cmake -E env CPATH=a ccache"])
def test_a_command_may_set_variables(start):
    assert invocation(f"{start} cc a.c").environment == {"CPATH": "a"}


@pytest.mark.parametrize(
    ("command", "family"),
    [
        ("g++ -I/w/cl -c a.c", "GCC"),
        ("cc -o cl a.cl", "GCC"),
        ("opencl -I cl a.c", "GCC"),
        ("clang -c --target=x86_64-pc-windows-msvc --driver-mode=cl a.c", "MSVC"),
        ("clang-cl --driver-mode=g++ a.c", "Clang"),
        ("wrapper.bat /nologo /c a.c", "MSVC"),
    ],
)
def test_of_the_flags_only_a_few_decide_the_family(command, family):
    assert invocation(command).family.name == family


def test_a_launcher_may_imply_the_compiler():
    assert invocation("distcc -Ia -c a.c").arguments == ["-Ia", "-c", "a.c"]


def test_an_unknown_program_keeps_its_arguments():
    found = invocation("echo building && ccrx -Ia -c a.c")
    assert not found.is_known_compiler
    assert found.arguments == ["-Ia", "-c", "a.c"]


def random_word(generator):
    length = generator.randint(0, 6)
    return "".join(generator.choices("a \\\"'$é", k=length))


@pytest.mark.parametrize(("join", "split"), [(shlex.join, split_posix), (subprocess.list2cmdline, split_windows)])
def test_splitting_undoes_the_standard_librarys_quoting(join, split):
    generator = random.Random(0)
    for _ in range(2000):
        words = [random_word(generator) for _ in range(3)]
        assert split(join(words)) == words
