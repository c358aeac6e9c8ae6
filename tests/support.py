"""What the tests share: a scratch project, and the outside tools and data that some of them need."""

import contextlib
import io
import json
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from incguard.cli import main

REPOSITORY = Path(__file__).resolve().parent.parent
EXAMPLE = REPOSITORY / "examples" / "two-backends"
COMMAND = [sys.executable, "-m", "incguard"]
LEAK = {
    "cl/a.cpp": '#include "common/util.h"\n',
    "cl/b.cpp": '#include "cl/b.h"\n',
    "cl/b.h": '#include <vector>\n#include "common/util.h"\n',
    "common/util.h": '#pragma once\n#ifdef NEON\n#include "neon/n.h"\n#endif\n',
    "neon/n.h": "",
}


def need(tool):
    return shutil.which(tool) or pytest.skip(f"{tool} is not installed")


def need_path(path, why):
    return path if path.exists() else pytest.skip(why)


def shared(name):
    return need_path(REPOSITORY.parent / "shared" / "data" / name, f"../shared/data/{name} is absent")


def toml(value):
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {toml(item)}" for key, item in value.items()) + " }"
    return f"[{', '.join(map(toml, value))}]" if isinstance(value, list) else json.dumps(value, ensure_ascii=False)


def rule(kind, id="r", **options):
    """A rule as TOML. Write `from_` for from, and `visible_to` for visible-to."""
    keys = {"id": id, "type": kind} | {key.rstrip("_").replace("_", "-"): value for key, value in options.items()}
    return "[[rule]]\n" + "".join(f"{key} = {toml(value)}\n" for key, value in keys.items() if value is not None)


NO_NEON = rule("forbidden", "no-neon", from_="cl/", to="neon/")


class Run(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def findings(self):
        return self.json["findings"]

    @property
    def places(self):
        """Of the rules' own findings."""
        return [(each["path"], each["line"]) for each in self.findings if each["type"] not in ("coverage", "unused")]

    @property
    def notices(self):
        return {notice["code"]: notice["message"] for notice in self.json["notices"]}

    def messages(self, kind):
        return [finding["message"] for finding in self.findings if finding["type"] == kind]


def run(*arguments, expect=None):
    """Runs the command line. Fails unless the exit code is `expect`, or one of them if that is a tuple."""
    out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", newline="") for _ in range(2))
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        code = main([str(argument) for argument in arguments])
    for stream in (out, err):
        stream.seek(0)
    result = Run(code, out.read(), err.read())
    assert "internal error" not in result.err, result.err
    allowed = _allowed_codes(arguments, expect)
    assert code in allowed, f"exit code {code}, expected one of {allowed}\n{result.err}{result.out}"
    return result


def _allowed_codes(arguments, expect):
    if isinstance(expect, int):
        return (expect,)
    if expect is not None:
        return expect
    if arguments and arguments[0] in ("check", "why"):
        # For these two, 1 is an answer: there are findings, or there is no chain.
        return (0, 1)
    return (0,)


def check(*arguments, expect=None):
    return run("check", "--format", "json", *arguments, expect=expect)


def graph(*arguments):
    return run("graph", *arguments).json


def edges(*arguments):
    """The direct includes between project files."""
    includes = graph(*arguments)["includes"]
    return {
        (each["from"], each["to"]) for each in includes if each["to"][0] not in "<(" and each["evidence"] != "reached"
    }


class Sandbox:
    def __init__(self, root):
        self.root = root

    def write(self, files=(), config=None):
        for name, content in (dict(files) | ({} if config is None else {"incguard.toml": config})).items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return self

    def read(self, name):
        return (self.root / name).read_text("utf-8")

    def append(self, name, text):
        self.write({name: self.read(name) + text})

    def git(self, *arguments):
        done = subprocess.run([need("git"), *map(str, arguments)], cwd=self.root, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def commit(self):
        if not (self.root / ".git").exists():
            self.git("init", "-q", "-b", "main")
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "change")
        return self.git("rev-parse", "HEAD")
