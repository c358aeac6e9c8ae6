import random
import shlex
import subprocess

import pytest

from incguard.readers.compiler.command_line import expand_response_files, is_msvc, split_posix, split_windows


def random_word(generator):
    length = generator.randint(0, 6)
    return "".join(generator.choices("a \\\"'$é", k=length))


@pytest.mark.parametrize(("join", "split"), [(shlex.join, split_posix), (subprocess.list2cmdline, split_windows)])
def test_splitting_undoes_the_standard_librarys_quoting(join, split):
    generator = random.Random(0)
    for _ in range(2000):
        words = [random_word(generator) for _ in range(3)]
        assert split(join(words)) == words


@pytest.mark.parametrize("command", [r"C:\vs\CL.EXE /c", "sccache clang-cl /c", "clang --driver-mode=cl /c"])
def test_a_command_in_msvcs_dialect(command):
    assert is_msvc(command.split())


@pytest.mark.parametrize("command", ["gcc -c a.cl", "opencl -c", "cc -c -o cl"])
def test_a_command_in_gccs_dialect(command):
    assert not is_msvc(command.split())


def test_response_files_are_expanded_in_place():
    files = {"outer": ["-Ib", "@inner", "-Id"], "inner": ["-Ic"], "nvcc": ["-Ie"]}
    words = expand_response_files(["-Ia", "@outer", "--options-file", "nvcc"], files.get)
    assert list(words) == ["-Ia", "-Ib", "-Ic", "-Id", "-Ie"]


def test_a_response_file_that_names_itself_is_refused():
    words = expand_response_files(["@loop"], lambda name: ["@loop"])
    with pytest.raises(ValueError, match="response files loop"):
        list(words)
