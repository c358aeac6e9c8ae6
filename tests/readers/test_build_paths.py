import pytest

from incguard.readers.build_paths import joined


@pytest.mark.parametrize(
    ("folder", "path", "expected"),
    [
        pytest.param("/p/build", "../a.c", "/p/a.c", id="relative"),
        pytest.param("/p/build", "/q/a.c", "/q/a.c", id="absolute"),
        pytest.param("/p/build", r"c:\w\.\a.c", "C:/w/a.c", id="windows"),
        pytest.param("", "cafe\u0301.h", "caf\xe9.h", id="decomposed accent"),
    ],
)
def test_a_joined_path_is_normalized(folder, path, expected):
    assert joined(folder, path) == expected
