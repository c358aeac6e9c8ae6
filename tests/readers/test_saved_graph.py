import pytest

from incguard.errors import IncguardError
from incguard.graph.model import Include, Origin, Unnamed
from incguard.graph.unknown import Cause, Unknown
from incguard.readers.saved_graph import read_saved_graph

FILES = [{"path": "a.c"}, {"path": "b.h"}]
INCLUDE = {"from": "a.c", "to": "b.h"}


def read(**fields):
    return read_saved_graph({"version": 1, "files": FILES, "includes": [INCLUDE], **fields}, "g.json")


def test_an_include_needs_only_its_two_ends():
    graph = read()
    assert list(graph.includes(0)) == [Include(source=0, target=1)]


def test_an_include_keeps_every_field():
    fields = {
        "line": 3,
        "spelling": "b.h",
        "form": "angle",
        "condition": "X",
        "evidence": "inferred",
        "problem": "ambiguous",
    }
    record = {**INCLUDE, **fields, "contexts": ["gpu"], "origin": {"path": "a.map", "line": 7}, "outside-docs": True}
    [include] = read(includes=[record]).includes(0)
    assert include == Include(0, 1, **fields, contexts={"gpu"}, origin=Origin("a.map", 7), outside_docs=True)


def test_fields_of_later_versions_are_ignored():
    graph = read(files=[{"path": "a.c", "colour": "red"}], includes=[], owner="me")
    assert list(graph.paths) == ["a.c"]


def test_an_incomplete_file_with_no_cause_counts_as_truncated():
    graph = read(files=[{"path": "a.c", "complete": False}, {"path": "b.h"}])
    assert graph.gaps == {0: Unknown(Cause.TRUNCATED, graph.paths[0])}


def test_unnamed_boxes_are_counted_and_get_no_node():
    files = [{"path": "a.c"}, {"path": "(1)", "kind": "unnamed"}, {"path": "(2)", "kind": "unnamed"}]
    includes = [{"from": "a.c", "to": "(1)"}, {"from": "a.c", "to": "(2)", "evidence": "reached"}]
    graph = read(files=files, includes=includes)
    assert list(graph.paths) == ["a.c"]
    assert graph.completeness.unnamed == {0: Unnamed(direct=1, indirect=1, evidence="stated")}


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"version": 2}, "format version 2, which needs a newer incguard"),
        ({"version": True}, "'version' must be a whole number, not true"),
        ({"findings": []}, "this is a report from `incguard check`"),
        ({"includes": None}, "'includes' must be a list, not null"),
        ({"files": [], "includes": []}, "the graph names no files"),
        ({"files": ["a.c"]}, "files[0]: each entry of 'files' must be an object"),
        ({"files": [{"path": "a.c", "kind": "folder"}]}, "files[0]: 'kind' must be one of project, "),
        ({"includes": [{**INCLUDE, "line": -1}]}, "includes[0]: 'line' must not be negative"),
        ({"includes": [{**INCLUDE, "to": "z.h"}]}, "includes[0]: it names 'z.h', which is not among the files"),
        ({"unread": [1]}, "unread[0]: each entry of 'unread' must be a string"),
    ],
)
def test_a_bad_graph_names_the_cause(fields, message):
    with pytest.raises(IncguardError) as error:
        read(**fields)
    assert message in str(error.value)
