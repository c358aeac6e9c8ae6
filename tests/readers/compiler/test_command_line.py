import random
import shlex
import subprocess

import pytest

from incguard.readers.database.invocation import split_posix, split_windows


def random_word(generator):
    length = generator.randint(0, 6)
    return "".join(generator.choices("a \\\"'$é", k=length))


@pytest.mark.parametrize(("join", "split"), [(shlex.join, split_posix), (subprocess.list2cmdline, split_windows)])
def test_splitting_undoes_the_standard_librarys_quoting(join, split):
    generator = random.Random(0)
    for _ in range(2000):
        words = [random_word(generator) for _ in range(3)]
        assert split(join(words)) == words
