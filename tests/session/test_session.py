"""Whatever has happened to a project, a long-lived session and the cache on disk both give what a fresh run does."""

import os
import random
from contextlib import contextmanager

import pytest
from random_builds import RandomDatabase
from random_project import RandomProject
from support import LEAK, NO_NEON, run

from incguard import IncguardError
from incguard.reports import render
from incguard.reports.context import ReportContext
from incguard.session.request import CheckOptions, Request
from incguard.session.session import Session

SEEDS = int(os.environ.get("SESSION_SEEDS", "7"))
STEPS = 40
DATABASE = "build/compile_commands.json"
# The same options, for a session and for the command line.
OPTIONS = [
    (Request(inputs=[DATABASE]), [DATABASE]),
    (Request(), []),
    (Request(inputs=[DATABASE]), [DATABASE]),
    (Request(), []),
    (Request(undefines=["X"]), ["-UX"]),
    (Request(defines=["X"], include_dirs=["two", "../sdk"]), ["-DX", "-Itwo", "-I../sdk"]),
    (Request(inputs=["cl"]), ["cl"]),
]


def everything_of(session):
    """The graph, down to the order of its ids, and the verdict."""
    graph = session.graph()
    files = range(len(graph.paths))
    return {
        "paths": graph.paths,
        "includes": [graph.includes(file) for file in files],
        "line counts": [graph.line_count(file) for file in files],
        "completeness": graph.completeness,
        "suppressions": graph.suppressions,
        "report": render("json", session.check(CheckOptions()), ReportContext()).splitlines(),
    }


@contextmanager
def saved(buffers):
    """Writes the buffers to the disk, and then puts back what was there."""
    before = {path: path.read_bytes() if path.exists() else None for path in buffers}
    for path, content in buffers.items():
        path.write_bytes(content)
    yield
    for path, content in before.items():
        if content is None:
            path.unlink()
        else:
            path.write_bytes(content)


def change_a_buffer(project, session, buffers):
    if len(buffers) > 2 or (buffers and project.random.random() < 0.4):
        path = project.random.choice(sorted(buffers))
        del buffers[path]
        session.set_buffers({os.path.abspath(each): text for each, text in buffers.items()})
        return "close a buffer"
    # Links come and go at these two names, and one file must not have two buffers.
    path = project.any_path().resolve()
    if path.name in ("d.h", "l.h"):
        return "nothing"
    buffers[path] = project.text().encode()
    session.set_buffer(path, buffers[path])
    return "edit a buffer"


def assert_cache_changes_nothing(arguments, where):
    # A change may leave the project in a state that is refused, and then both runs must say the same.
    cached = run(*arguments, expect=(0, 1, 2))
    assert cached == run(*arguments, "--no-cache", expect=(0, 1, 2)), where


@pytest.mark.parametrize("seed", range(SEEDS))
def test_after_every_change_the_session_and_the_cache_equal_a_fresh_run(box, settled, monkeypatch, seed):
    generator = random.Random(seed)
    project = RandomProject(box, generator, uses_git=seed % 3 != 0)
    request, flags = OPTIONS[seed % len(OPTIONS)]
    if DATABASE in flags:
        RandomDatabase(project)
    session = Session(request)
    buffers = {}
    for step in range(STEPS):
        if generator.random() < 0.25:
            change = change_a_buffer(project, session, buffers)
        else:
            change = project.change()
            session.refresh()
        where = f"step {step}: {change}"

        actual = everything_of(session)
        commands = [["check"], ["graph"]]
        if project.uses_git and step % 5 == 0:
            commands.append(["check", "--since", "HEAD"])
        for command in commands:
            assert_cache_changes_nothing([*command, *flags], where)
        if project.uses_git and DATABASE not in flags and step % 10 == 0:
            clone = box.root.with_name(f"clone-{step}")
            box.git("clone", "--quiet", box.root, clone)
            with monkeypatch.context() as in_clone:
                in_clone.chdir(clone)
                assert_cache_changes_nothing(["check", *flags], f"{where}, in a clone")
        with saved(buffers):
            expected = everything_of(Session(request._replace(cache=False)))
        for part in expected:
            assert actual[part] == expected[part], f"{where}: {part}"


def test_a_buffer_changes_the_verdict_and_not_the_disk(box):
    box.write(LEAK, NO_NEON)
    session = Session(Request())
    session.set_buffer("common/util.h", b"")
    assert session.check(CheckOptions()).exit_code == 0
    assert box.read("common/util.h") == LEAK["common/util.h"]
    session.set_buffers({})
    assert session.check(CheckOptions()).exit_code == 1


def test_a_buffer_may_be_a_new_file_in_a_new_folder(box):
    box.write(LEAK | {"common/util.h": ""}, NO_NEON)
    session = Session(Request())
    session.set_buffer("cl/new/c.cpp", b'#include "neon/n.h"\n')
    [finding] = session.check(CheckOptions()).findings
    assert finding.path == "cl/new/c.cpp"


def test_a_session_outlives_a_broken_config_in_a_buffer(box):
    box.write(LEAK, NO_NEON)
    session = Session(Request())
    session.set_buffer("incguard.toml", b"[[rule")
    with pytest.raises(IncguardError, match="not valid TOML"):
        session.check(CheckOptions())
    session.set_buffer("incguard.toml", NO_NEON.encode())
    assert session.check(CheckOptions()).exit_code == 1


def test_an_earlier_graph_stays_as_it_was(box, settled):
    box.write(LEAK, NO_NEON)
    session = Session(Request())
    graph = session.graph()
    box.write({"cl/a.cpp": "\n\n#include <map>\n"})
    session.refresh()
    session.graph()
    file = graph.ids["cl/a.cpp"]
    [include] = graph.includes(file)
    assert (include.line, include.spelling) == (1, "common/util.h")
