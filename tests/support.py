"""What the tests share: a scratch project, and the outside tools and data that some of them need."""

import contextlib
import io
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pytest

from incguard import native
from incguard.cli import main

REPOSITORY = Path(__file__).resolve().parent.parent
EXAMPLE = REPOSITORY / "examples" / "two-backends"
# Data that is other people's, and so not in the repository.
OUTSIDE_DATA = REPOSITORY.parent / "shared" / "data"
NO_OUTSIDE_DATA = "there is no ../shared/data beside the repository"
IS_WINDOWS = os.name == "nt"
COMMAND = [sys.executable, "-m", "incguard"]
LOCAL_SUBMODULES = ("-c", "protocol.file.allow=always")
LEAK = {
    "cl/a.cpp": '#include "common/util.h"\n',
    "cl/b.cpp": '#include "cl/b.h"\n',
    "cl/b.h": '#include <vector>\n#include "common/util.h"\n',
    "common/util.h": '#pragma once\n#ifdef NEON\n#include "neon/n.h"\n#endif\n',
    "neon/n.h": "",
}


def need(tool):
    path = shutil.which(tool)
    if path is None:
        pytest.skip(f"{tool} is not installed")
    return path


def need_native():
    if native.LIBRARY is None:
        pytest.skip("the C part is not built, or is turned off")


def need_path(path, why):
    if not path.exists():
        pytest.skip(why)
    return path


def need_own_tool(path, why):
    """A program that .ci/run puts in .tools. It is for Linux, though Wine can see it."""
    if IS_WINDOWS:
        pytest.skip("it needs a Linux program from .tools")
    return need_path(REPOSITORY / ".tools" / path, why)


def not_on_windows(reason):
    """A mark for a test or a parameter."""
    return pytest.mark.skipif(IS_WINDOWS, reason=reason)


ODD_NAME = not_on_windows("Windows forbids this file name")
POSIX_SHELL = not_on_windows("a build on Windows has no POSIX quotes")


@cache
def has_symlinks():
    """Windows needs a privilege for them. Wine reports success, and makes none."""
    with tempfile.TemporaryDirectory() as folder, contextlib.suppress(OSError):
        link = Path(folder, "link")
        link.symlink_to("target")
        return link.is_symlink()
    return False


def symlink(target, link):
    if not has_symlinks():
        pytest.skip("symbolic links cannot be made here")
    os.symlink(os.fspath(target).replace("/", os.sep), link)


def shared(name):
    """A file of the outside data. Where that data is present, a file that it lacks is a failure."""
    path = need_path(OUTSIDE_DATA, NO_OUTSIDE_DATA) / name
    assert path.exists(), f"{path} is missing"
    return path


def toml(value):
    if isinstance(value, dict):
        pairs = ", ".join(f"{toml(key)} = {toml(item)}" for key, item in value.items())
        return f"{{ {pairs} }}"
    if isinstance(value, list):
        items = ", ".join(toml(item) for item in value)
        return f"[{items}]"
    return json.dumps(value, ensure_ascii=False)


def rule(kind, id="r", **options):
    """A rule as TOML. Write `from_` for from, and `visible_to` for visible-to."""
    text = f"[[rule]]\nid = {toml(id)}\ntype = {toml(kind)}\n"
    for name, value in options.items():
        key = name.rstrip("_").replace("_", "-")
        if value is not None:
            text += f"{key} = {toml(value)}\n"
    return text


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
    def rule_findings(self):
        """Without the warnings about the input and the config."""
        return [finding for finding in self.findings if finding["type"] not in ("coverage", "unused")]

    @property
    def errors(self):
        return [finding for finding in self.findings if finding["severity"] == "error"]

    @property
    def places(self):
        return [(finding["path"], finding["line"]) for finding in self.rule_findings]

    @property
    def notices(self):
        return {notice["code"]: notice["message"] for notice in self.json["notices"]}

    def messages(self, kind):
        return [finding["message"] for finding in self.findings if finding["type"] == kind]


def run(*arguments, expect=None):
    """Runs the command line. Fails unless the exit code is `expect`, or one of them if that is a tuple."""
    out = _capture()
    err = _capture()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        code = main([str(argument) for argument in arguments])
    out.seek(0)
    err.seek(0)
    result = Run(code, out.read(), err.read())
    assert "internal error" not in result.err, result.err
    allowed = _allowed_codes(arguments, expect)
    assert code in allowed, f"exit code {code}, expected one of {allowed}\n{result.err}{result.out}"
    return result


def _capture():
    """With a byte buffer behind it, as a real stream has."""
    return io.TextIOWrapper(io.BytesIO(), "utf-8", newline="")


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
    pairs = set()
    for include in graph(*arguments)["includes"]:
        is_project_file = not include["to"].startswith(("<", "("))
        if is_project_file and include["evidence"] != "reached":
            pairs.add((include["from"], include["to"]))
    return pairs


def includes_of(path, *arguments):
    """The target and the line of each include in one file."""
    includes = graph(*arguments)["includes"]
    return [(include["to"], include["line"]) for include in includes if include["from"] == path]


class Sandbox:
    def __init__(self, root):
        self.root = root

    def write(self, files=(), config=None):
        files = dict(files)
        if config is not None:
            files["incguard.toml"] = config
        for name, content in files.items():
            if isinstance(content, str):
                content = content.encode()
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        return self

    def read(self, name):
        return (self.root / name).read_text("utf-8")

    def append(self, name, text):
        self.write({name: self.read(name) + text})

    def git(self, *arguments):
        done = subprocess.run([need("git"), *map(str, arguments)], cwd=self.root, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def follow_advice(self, message):
        """Runs the first git command that a message quotes."""
        command = re.search("`git (.*?)`", message)
        self.git(*LOCAL_SUBMODULES, *shlex.split(command[1]))

    def commit_if_git_is_installed(self):
        """For a test that holds outside a checkout too."""
        if shutil.which("git"):
            self.commit()

    def commit(self):
        if not (self.root / ".git").exists():
            self.git("init", "-q", "-b", "main")
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "change")
        return self.git("rev-parse", "HEAD")
