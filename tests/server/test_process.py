"""The server as a process: its streams, its end, and a real Neovim."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support import COMMAND, NO_NEON, REPOSITORY, need_own_tool, not_on_windows, run

from incguard.cli import server


def framed(body):
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


def message(method, parameters=None, **more):
    return framed(json.dumps({"jsonrpc": "2.0", "method": method, "params": parameters, **more}).encode())


def read_message(stream):
    headers = b"".join(iter(stream.readline, b"\r\n"))
    length = re.fullmatch(rb"Content-Length: (\d+)\r\n(Content-Type: .*\r\n)?", headers)
    return json.loads(stream.read(int(length[1])))


@pytest.fixture
def start(box):
    started = []

    def start(client=None):
        process = subprocess.Popen(
            [*COMMAND, "server", "--stdio"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
        )
        started.append(process)
        process.stdin.write(message("initialize", {"processId": client, "capabilities": {}}, id=1))
        assert read_message(process.stdout)["id"] == 1
        return process

    yield start
    for process in started:
        process.kill()
        process.wait()


def test_malformed_messages_do_not_stop_it(box, start):
    box.write({"cl/a.cpp": "", "neon/n.h": ""}, NO_NEON)
    process = start()
    document = {"uri": (box.root / "cl/a.cpp").as_uri(), "languageId": "c", "version": 1, "text": '#include "neon/n.h"'}
    for data in [b"junk\r\n\r\n", framed(b"{"), framed(b"\xff"), framed(b"[]"), message("textDocument/didOpen", {})]:
        process.stdin.write(data)
    process.stdin.write(message("textDocument/didOpen", {"textDocument": document}))
    while (received := read_message(process.stdout)).get("method") != "textDocument/publishDiagnostics":
        assert received["jsonrpc"] == "2.0"
    assert len(received["params"]["diagnostics"]) == 1
    process.stdin.write(message("shutdown", id=2) + message("exit"))
    assert read_message(process.stdout)["id"] == 2
    assert process.wait(60) == 0


def as_vs_code_writes_it(uri):
    return re.sub("^file:///([A-Z]):", lambda drive: f"file:///{drive[1].lower()}%3A", uri)


def with_a_host(uri):
    return uri.replace("file://", "file://localhost")


@pytest.mark.parametrize("respell", [str, as_vs_code_writes_it, with_a_host])
def test_diagnostics_come_under_the_uri_that_the_editor_gave(box, start, respell):
    box.write({"cl/a b#é.cpp": "", "neon/n.h": ""}, NO_NEON)
    process = start()
    uri = respell((box.root / "cl/a b#é.cpp").as_uri())
    document = {"uri": uri, "languageId": "c", "version": 1, "text": '#include "neon/n.h"'}
    process.stdin.write(message("textDocument/didOpen", {"textDocument": document}))
    received = read_message(process.stdout)["params"]
    assert received["uri"] == uri
    assert len(received["diagnostics"]) == 1


def test_a_request_after_the_shutdown_is_refused(start):
    process = start()
    process.stdin.write(message("shutdown", id=2))
    assert read_message(process.stdout)["id"] == 2
    place = {"textDocument": {"uri": "file:///a.h"}, "position": {"line": 0, "character": 0}}
    process.stdin.write(message("textDocument/hover", place, id=3))
    answer = read_message(process.stdout)
    assert (answer["id"], answer["error"]["code"]) == (3, -32600)
    process.stdin.write(message("exit"))
    assert process.wait(60) == 0


def test_it_exits_when_its_input_ends(start):
    process = start()
    process.stdin.close()
    assert process.wait(60) == 1


@not_on_windows("on Windows only the end of the input is watched")
def test_it_exits_when_its_client_dies(start):
    client = subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE)
    process = start(client.pid)
    process.stdin.write(message("shutdown", id=2))
    read_message(process.stdout)
    client.communicate(b"\n")
    assert process.wait(60) == 0


def test_without_the_extra(monkeypatch):
    monkeypatch.setattr(server, "find_spec", lambda _name: None)
    assert "pipx install --force '.[server]'" in run("server", expect=2).err


_TYPE_AND_UNDO = """
vim.cmd.edit("cl/größe.cpp")
local function wait_for(count)
  assert(vim.wait(60000, function() return #vim.diagnostic.get(0) == count end), "no diagnostic")
end
vim.api.nvim_buf_set_lines(0, 1, 1, false, { '/* é𝄞 */ #include "neon/n.h"' })
wait_for(1)
local shown = vim.diagnostic.get(0)[1]
io.write(vim.api.nvim_buf_get_text(0, shown.lnum, shown.col, shown.end_lnum, shown.end_col, {})[1], "|", shown.message)
vim.cmd.undo()
wait_for(0)
"""


def test_the_manuals_recipe_in_neovim(box):
    neovim = need_own_tool("nvim/bin/nvim", "Neovim is not installed in .tools/nvim")
    recipe = re.search(r"(?s)```lua\n(.*?)```", (REPOSITORY / "docs/editors.md").read_text("utf-8"))[1]
    box.write({"cl/größe.cpp": "// é\r\n", "neon/n.h": "", "../test.lua": recipe + _TYPE_AND_UNDO}, NO_NEON)
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    environment |= {"XDG_STATE_HOME": str(box.root.parent), "LC_ALL": "C.UTF-8"}
    command = [neovim, "--clean", "--headless", "-l", "../test.lua"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=180)
    assert done.returncode == 0, done.stderr
    assert done.stdout == '#include "neon/n.h"|cl/ must not include neon/'
