import pytest

from incguard.readers.release_names import group_folders, nearest_release, version_order


def test_releases_sort_as_versions():
    names = ["1.9", "v1.10-rc1", "old/1.10", "1.10.1", "21.08", "release-24.02", "latest"]
    assert sorted(names[3:] + names[2::-1], key=version_order) == names


@pytest.mark.parametrize(
    ("name", "known", "nearest"),
    [
        pytest.param("2.5", ["1.0", "2.0", "3.0", "latest"], "2.0", id="the one before"),
        pytest.param("0.5", ["1.0", "2.0"], "1.0", id="else the one after"),
        pytest.param("latest", ["1.0", "2.0"], "2.0", id="a name with no number is the newest"),
        pytest.param("b/2.1", ["a/2.0", "b/1.0"], "b/1.0", id="of the same library"),
        pytest.param("3.0", ["old/2.0", "latest"], "old/2.0", id="in an archive"),
    ],
)
def test_the_nearest_release(name, known, nearest):
    assert nearest_release(name, known) == nearest


def test_docs_that_rival_no_others_are_a_part_of_every_release():
    groups = group_folders({"1.0": {"a.h"}, "2.0": {"a.h", "b.h"}, "extras": {"x.h"}})
    assert groups == [("1.0", ["1.0", "extras"]), ("2.0", ["2.0", "extras"])]
