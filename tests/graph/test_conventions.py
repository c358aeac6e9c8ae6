import pytest

from incguard.graph.conventions import is_system_header


@pytest.mark.parametrize("spelling", ["vector", "stdio.h", "windows.h", "sys/queue.h"])
def test_a_system_header(spelling):
    assert is_system_header(spelling)


@pytest.mark.parametrize("spelling", ["sys/x/y.h", "zlib.h"])
def test_another_header(spelling):
    assert not is_system_header(spelling)
