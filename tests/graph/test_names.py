import pytest

from incguard.graph.names import as_written, could_mean, normalize_path, without_ending


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        pytest.param("a/b.h", "a/b", id="one ending"),
        pytest.param("a/b.c.h", "a/b.c", id="two endings"),
        pytest.param("a.d/Core", "a.d/Core", id="a dot in the folder"),
        pytest.param("a/.hidden", "a/.hidden", id="a leading dot"),
    ],
)
def test_without_ending(path, expected):
    assert without_ending(path) == expected


@pytest.mark.parametrize(("path", "expected"), [("a//b.h", "a/b.h"), ("a/../b.h", "b.h"), ("a\\b.h", "a/b.h")])
def test_normalize_path(path, expected):
    assert normalize_path(path) == expected


def test_a_spelling_is_written_in_its_form():
    assert as_written("a.h", "angle") == "<a.h>"
    assert as_written("a.h", "quote") == '"a.h"'


def test_a_spelling_may_climb_out_of_its_folder():
    assert could_mean("../x/a.h", "src/x/a.h")


def test_a_spelling_may_have_more_folders_than_a_name_only_file():
    assert could_mean("x/a.h", "a.h", placed=False)
    assert not could_mean("x/a.h", "a.h")


def test_a_spelling_matches_whole_names():
    assert not could_mean("cl/a.h", "opencl/a.h", placed=False)
