"""How the docs' paths map to the sources'."""

import pytest

from incguard.fs.memory import MemorySnapshot
from incguard.fs.snapshot import Tree
from incguard.readers.doxygen.placement import match_sources


def match(source_paths, documented_paths, has_only_names=False):
    tree = Tree(MemorySnapshot(dict.fromkeys(source_paths, b"")), MemorySnapshot.ROOT)
    return match_sources(tree, documented_paths, has_only_names)


@pytest.mark.parametrize(
    ("source_paths", "documented_paths", "expected"),
    [
        pytest.param(["src/a.h"], ["src/a.h"], "src/a.h", id="the same root"),
        pytest.param(["src/a.h"], ["/ci/job/src/a.h"], "src/a.h", id="another machine"),
        pytest.param(["lib/a.h", "lib/b.h", "test/a.h"], ["a.h", "b.h"], "lib/a.h", id="the subfolder with most"),
        pytest.param(["a.h", "copy/a.h"], ["a.h"], "a.h", id="a tie goes to the top"),
    ],
)
def test_where_the_first_documented_file_lies(source_paths, documented_paths, expected):
    sources = match(source_paths, documented_paths)
    assert sources.path_of(documented_paths[0]) == expected


@pytest.mark.parametrize(
    ("source_paths", "documented_paths"),
    [
        pytest.param(["a.h"], ["src/z.h"], id="other files"),
        pytest.param(["one/a.h", "two/a.h"], ["a.h"], id="two subfolders fit as well"),
        pytest.param(["lib/a.h"], ["a.h", "b.h"], id="a subfolder with only half of the files"),
    ],
)
def test_sources_that_do_not_match(source_paths, documented_paths):
    assert match(source_paths, documented_paths) is None


def test_bare_names_need_not_agree_on_a_folder():
    sources = match(["one/a.h", "two/b.h"], ["a.h", "b.h"], has_only_names=True)
    assert sources.files_named("b.h") == ["two/b.h"]
