"""Worker processes change no result, and none is left behind however a run ends."""

import math
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support import COMMAND, LEAK, NO_NEON, need_path, not_on_windows, run

from incguard.fs.workers import Workers

# Enough batches for two workers to be started.
MANY = {f"cl/many/f{number}.cpp": f'#include "common/util.h"\n#include <h{number}>\n' for number in range(2500)}
# A run whose workers each write ../PID.pid, and then wait in their first file until there is a ../go.
HELD = """
import multiprocessing, os, signal, sys, time
from incguard.cli import main
from incguard.link import scans
multiprocessing.set_start_method("fork")
signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job starts with it ignored
scan = scans.scan
def held(*arguments):
    open(f"../{os.getpid()}.pid", "w").close()
    while not os.path.exists("../go"):
        time.sleep(0.01)
    return scan(*arguments)
scans.scan = held
sys.exit(main(["check", "--jobs", "2"]))
"""


@pytest.fixture(autouse=True)
def without_c(monkeypatch):
    """The C lexer runs on threads, and starts no process."""
    monkeypatch.setenv("INCGUARD_PURE_PYTHON", "1")


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def is_running(pid):
    try:
        status = Path(f"/proc/{pid}/stat").read_text()
    except OSError:
        return False
    # The state follows the program's name, which is in brackets. Z has ended, but nothing has collected it.
    state = status.rpartition(") ")[2][0]
    return state != "Z"


@pytest.fixture
def large(box):
    return box.write(LEAK | MANY, NO_NEON)


@pytest.fixture
def held(box, tmp_path):
    """The process of a HELD run, and the ids of its workers."""
    need_path(Path("/proc/self/stat"), "there is no /proc to watch processes in")
    box.write(LEAK | MANY, NO_NEON)
    process = subprocess.Popen(
        [sys.executable, "-c", HELD],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        start_new_session=True,
    )
    wait_for(lambda: len(list(tmp_path.glob("*.pid"))) == 2)
    yield process, [int(path.stem) for path in tmp_path.glob("*.pid")]
    (tmp_path / "go").touch()
    process.kill()


@pytest.mark.parametrize("method", [pytest.param("fork", marks=not_on_windows("Windows cannot fork")), "spawn"])
def test_workers_give_the_same_graph(large, method):
    script = f"import multiprocessing, incguard.cli; multiprocessing.set_start_method({method!r}); incguard.cli.run()"
    done = subprocess.run(
        [sys.executable, "-c", script, "graph", "--jobs", "2", "--no-cache"], capture_output=True, encoding="utf-8"
    )
    # Where workers take over three seconds to start, the run also says that the C part would be faster.
    errors = [line for line in done.stderr.splitlines() if "Unset INCGUARD_PURE_PYTHON" not in line]
    assert (done.returncode, errors) == (0, [])
    assert done.stdout == run("graph", "--jobs", "1", "--no-cache", expect=0).out


def test_runs_at_once_agree(large):
    processes = [subprocess.Popen([*COMMAND, "check"], stdout=subprocess.PIPE, encoding="utf-8") for _ in range(3)]
    outputs = [process.communicate()[0] for process in processes]
    expected = run("check", "--no-cache", expect=1).out
    assert outputs == [expected] * 3
    assert run("check").out == expected


def test_a_worker_that_dies_is_an_error(held):
    process, workers = held
    os.kill(workers[0], signal.SIGKILL)
    _out, err = process.communicate()
    assert "a worker process died" in err
    assert process.returncode == 2
    assert not any(map(is_running, workers))


def test_ctrl_c_stops_everything(held):
    process, workers = held
    os.killpg(process.pid, signal.SIGINT)
    assert process.communicate() == ("", "")
    assert process.returncode == 130
    assert not any(map(is_running, workers))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="Python does not fork here")
def test_ctrl_c_while_a_worker_starts_is_quiet(large):
    script = (
        "import multiprocessing, os, signal, sys, incguard.cli; multiprocessing.set_start_method('fork'); "
        "signal.signal(signal.SIGINT, signal.default_int_handler); "
        "os.register_at_fork(after_in_child=lambda: os.killpg(0, signal.SIGINT)); "
        "sys.exit(incguard.cli.main())"
    )
    command = [sys.executable, "-c", script, "check", "--jobs", "2"]
    done = subprocess.run(command, capture_output=True, text=True, start_new_session=True)
    assert (done.returncode, done.stderr) == (130, "")


def test_a_run_killed_midway_leaves_no_worker_and_no_harm(held, tmp_path):
    process, workers = held
    process.kill()
    wait_for(lambda: not any(map(is_running, workers)))
    assert run("check", expect=1) == run("check", "--no-cache")


FORKING = """
import os, signal, sys
from incguard.fs.objects import ObjectStore
store = ObjectStore(os.getcwd())
assert store.read(sys.argv[1]) == b"text"
if os.fork() == 0:
    signal.alarm(20)
    del store
    os._exit(0)
assert os.wait()[1] == 0
assert store.read(sys.argv[1]) == b"text"
"""


@not_on_windows("there is no fork")
def test_a_worker_that_collects_its_copy_of_a_git_reader_leaves_it_alone(box):
    box.write({"a.h": "text"}).commit()
    subprocess.run([sys.executable, "-c", FORKING, "HEAD:a.h"], check=True)


def test_outcomes_come_in_order_though_batches_finish_out_of_it():
    # The first takes longest. A worker that is not forked could not import a function of this file.
    items = [50_000, *range(100)]
    outcomes = Workers(jobs=2).map(math.factorial, items, "Multiplying", batch_size=3)
    assert list(outcomes) == list(map(math.factorial, items))


def test_what_a_worker_raises_reaches_the_caller():
    with pytest.raises(ValueError, match="no number"):
        list(Workers(jobs=2).map(int, ["1"] * 50 + ["no number"] + ["1"] * 50, "Parsing", batch_size=1))
