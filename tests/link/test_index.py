"""A change relinks only the files that it touches, and the graph is that of a fresh run."""

import os
from typing import NamedTuple

import pytest
from support import symlink

from incguard.fs.cache import Cache
from incguard.fs.disk import DiskSnapshot
from incguard.fs.tree import Tree
from incguard.link.linking import OpenScans
from incguard.link.reader import read_sources
from incguard.link.settings import BuildFlags, SearchPath, SourceSettings
from incguard.link.sources import Sources

SEARCHED = BuildFlags(SearchPath(("first/", "second/"), inferred=False))
INFERRED = BuildFlags()
FILES = {
    "src/found.c": "#include <x.h>\n",
    "src/missed.c": '#include "gone.h"\n',
    "src/other.c": '#include "other.h"\n',
    "src/other.h": "#include <vector>\n",
    "second/x.h": "",
}


def facts_of(graph):
    includes = [graph.includes(file) for file in range(len(graph.paths))]
    return graph.paths, graph.targets, includes, graph.completeness, graph.provenance


class Relinked(NamedTuple):
    files: set[str]
    changed_the_graph: bool


@pytest.fixture
def link(box, monkeypatch):
    """Links with one cache, and fails unless a fresh run agrees."""
    cache = Cache()
    linked = set()
    history = [None]
    fixed_includes = OpenScans.fixed_includes

    def watched_fixed_includes(scans, path):
        """This is the first step of linking a file."""
        linked.add(path)
        return fixed_includes(scans, path)

    def read(flags, cache):
        tree = Tree(DiskSnapshot(), str(box.root))
        return facts_of(read_sources(Sources(tree, [""], SourceSettings({None: flags}), cache=cache)))

    def link(flags=SEARCHED):
        fresh = read(flags, Cache())
        linked.clear()
        assert read(flags, cache) == fresh
        history.append(fresh)
        return Relinked(set(linked), changed_the_graph=fresh != history[-2])

    monkeypatch.setattr(OpenScans, "fixed_includes", watched_fixed_includes)
    box.write(FILES)
    return link


def test_with_no_change_nothing_is_linked_again(link):
    assert link().files == set(FILES)
    assert link().files == set()


# The files that are written, and those that are linked again.
WRITES = {
    "an edit below the includes": ({"src/found.c": "#include <x.h>\nint x;\n"}, set()),
    "a new include": ({"src/other.h": "#include <x.h>\n"}, {"src/other.h"}),
    "a new header that nothing names": ({"first/y.h": ""}, {"first/y.h"}),
    "a new file that is no source": ({"notes.txt": ""}, set()),
    "a namesake that comes first": ({"first/x.h": ""}, {"first/x.h", "src/found.c"}),
    "a miss becomes a hit": ({"second/gone.h": ""}, {"second/gone.h", "src/missed.c"}),
    "a miss gets a candidate": ({"far/gone.h": ""}, {"far/gone.h", "src/missed.c"}),
    "a miss gets a namesake in another case": ({"src/Gone.h": ""}, {"src/Gone.h", "src/missed.c"}),
    "a miss gets a template": ({"src/gone.h.cmake.in": ""}, {"src/missed.c"}),
    "a system header is shadowed": ({"first/vector": ""}, {"first/vector", "src/other.h"}),
}


@pytest.mark.parametrize("is_checkout", [False, True], ids=["no git", "a checkout"])
@pytest.mark.parametrize(("files", "expected"), WRITES.values(), ids=WRITES)
def test_a_written_file(box, link, is_checkout, files, expected):
    if is_checkout:
        box.commit()
    link()
    box.write(files)
    assert link() == Relinked(expected, changed_the_graph=bool(expected))
    assert link().files == set()


@pytest.mark.parametrize(("path", "expected"), [("second/x.h", {"src/found.c"}), ("src/found.c", set())])
def test_a_deleted_file(link, path, expected):
    link()
    os.unlink(path)
    assert link() == Relinked(expected, changed_the_graph=True)


def test_a_retargeted_link(link):
    symlink("other.h", "src/gone.h")
    link()
    os.unlink("src/gone.h")
    symlink("../second/x.h", "src/gone.h")
    assert link() == Relinked({"src/missed.c"}, changed_the_graph=True)


def test_an_ignored_header_that_comes_first(box, link):
    box.write({".gitignore": "/first/\n"})
    box.commit()
    link()
    box.write({"first/x.h": ""})
    assert link() == Relinked({"src/found.c"}, changed_the_graph=True)


def test_a_header_that_is_only_probed(box, link):
    box.write({"src/probe.c": "#if !__has_include(<new.h>)\n#include <x.h>\n#endif\n"})
    link()
    box.write({"first/new.h": ""})
    assert link() == Relinked({"src/probe.c", "first/new.h"}, changed_the_graph=True)


def test_a_definition_elsewhere_that_makes_a_macro_uncertain(box, link):
    flags = SEARCHED._replace(macros={"M": None})
    box.write({"src/found.c": "#ifndef M\n#include <x.h>\n#endif\n#ifdef M\n#include <y.h>\n#endif\n"})
    link(flags)
    box.write({"src/other.h": "#include <vector>\n#define M\n"})
    assert link(flags).changed_the_graph
    box.write({"src/other.h": FILES["src/other.h"]})
    assert link(flags).changed_the_graph


def test_an_edit_that_leaves_the_evidence_for_roots_as_it_was(box, link):
    link(INFERRED)
    box.write({"src/other.h": "#include <map>\n"})
    assert link(INFERRED) == Relinked({"src/other.h"}, changed_the_graph=True)


def test_an_edit_elsewhere_that_proves_a_root(box, link):
    box.write({"second/y.h": ""})
    link(INFERRED)
    box.write({"src/other.h": '#include "y.h"\n'})
    assert "src/found.c" in link(INFERRED).files


def test_another_search_path(box, link):
    box.write({"first/x.h": ""})
    link()
    assert link(BuildFlags(SearchPath(("second/", "first/"), inferred=False))).changed_the_graph
