from incguard.graph.names import as_written, could_mean, normalize_path, without_ending
from incguard.graph.standard import is_system_header


def test_endings_and_tidying():
    assert list(map(without_ending, ["a/b.c.h", "a.d/Core", "a/.hidden", "a/b.h"])) == [
        "a/b.c",
        "a.d/Core",
        "a/.hidden",
        "a/b",
    ]
    assert list(map(normalize_path, ["a//b.h", "a/../b.h", "a\\b.h"])) == ["a/b.h", "b.h", "a/b.h"]
    assert (as_written("a.h", "angle"), as_written("a.h", "quote")) == ("<a.h>", '"a.h"')


def test_a_spelling_may_have_more_folders_than_a_name_only_file():
    assert could_mean("../x/a.h", "src/x/a.h") and could_mean("x/a.h", "a.h", placed=False)
    assert not could_mean("x/a.h", "a.h") and not could_mean("cl/a.h", "opencl/a.h", placed=False)


def test_system_headers():
    assert list(filter(is_system_header, ["windows.h", "sys/queue.h", "sys/x/y.h", "zlib.h"])) == [
        "windows.h",
        "sys/queue.h",
    ]
