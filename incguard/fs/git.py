"""Questions to git. None of them touches the work tree or the index."""

from __future__ import annotations

import os
import re
from collections.abc import Collection
from typing import TYPE_CHECKING, NamedTuple

from incguard.errors import IncguardError
from incguard.fs.text import to_nfc

if TYPE_CHECKING:
    from subprocess import Popen

# A hook inherits these, and they would send git to the hook's repository whatever folder we ask about.
_LOCATING = ("GIT_DIR", "GIT_WORK_TREE", "GIT_PREFIX", "GIT_COMMON_DIR", "GIT_INDEX_FILE")


class Reply(NamedTuple):
    succeeded: bool
    output: bytes = b""
    errors: str = ""

    def text(self) -> str:
        return os.fsdecode(self.output).strip()

    def names(self) -> list[str]:
        """The output of a command that was given -z."""
        return os.fsdecode(self.output).split("\0")[:-1]


def start(folder: str, *arguments: str) -> Popen[bytes] | None:
    """None where there is no git."""
    import subprocess  # a run outside a checkout is spared it

    # fsmonitor names a program to run, and nothing in the checked project is ever run.
    command = ["git", "-C", folder, "-c", "core.fsmonitor=false", *arguments]
    pipe = subprocess.PIPE
    try:
        return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, env=_environment(folder))
    except OSError:
        return None


def finish(process: Popen[bytes] | None, stdin: bytes = b"") -> Reply:
    if process is None:
        return Reply(succeeded=False)
    output, errors = process.communicate(stdin)
    return Reply(process.returncode == 0, output, os.fsdecode(errors))


def run(folder: str, *arguments: str, stdin: bytes = b"") -> Reply:
    return finish(start(folder, *arguments), stdin)


def _environment(folder: str) -> dict[str, str]:
    environment = {name: value for name, value in os.environ.items() if name not in _LOCATING}
    # `git commit -a` gives its hooks an index of their own, which is right for this repository only.
    if "GIT_INDEX_FILE" in os.environ and _top_level(os.getcwd()) == _top_level(folder):
        environment["GIT_INDEX_FILE"] = os.path.abspath(os.environ["GIT_INDEX_FILE"])
    environment["GIT_OPTIONAL_LOCKS"] = "0"
    return environment


def _top_level(folder: str) -> str | None:
    while not os.path.exists(os.path.join(folder, ".git")):
        parent = os.path.dirname(folder)
        if parent == folder:
            return None
        folder = parent
    return folder


def ignored(folder: str, paths: Collection[str]) -> set[str]:
    """Those of `paths` that git ignores, whether or not they exist."""
    if not paths:
        return set()
    # The ./ keeps a name that starts with a colon from being read as a pathspec.
    request = "".join(f"./{path}\0" for path in paths).encode(errors="replace")
    reply = run(folder, "check-ignore", "--no-index", "-z", "--stdin", stdin=request)
    return {to_nfc(name.removeprefix("./")) for name in reply.names()}


def find_commit(folder: str, revision: str) -> str | None:
    if revision.startswith("-"):
        return None
    reply = run(folder, "rev-parse", "--verify", "--quiet", f"{revision}^{{commit}}")
    if not reply.succeeded:
        return None
    return reply.text()


def require_commit(folder: str, revision: str) -> str:
    commit = find_commit(folder, revision)
    if commit:
        return commit
    is_shallow = run(folder, "rev-parse", "--is-shallow-repository")
    if not is_shallow.succeeded:
        raise IncguardError(
            f"{revision}: cannot be looked up, because {folder} is not a git checkout or git is missing"
        )
    if is_shallow.text() != "true":
        raise IncguardError(f"{revision}: no such git revision")
    raise IncguardError(
        f"{revision}: this shallow clone does not have that revision. Fetch it with `{_fetch_command(revision)}`."
    )


def _fetch_command(revision: str) -> str:
    if "~" in revision or "^" in revision:
        return "git fetch --unshallow"
    remote, slash, branch = revision.partition("/")
    if slash:
        return f"git fetch --depth=1 {remote} {branch}:refs/remotes/{revision}"
    if re.fullmatch("[0-9a-f]{40,}", revision):
        return f"git fetch --depth=1 origin {revision}"
    return f"git fetch --depth=1 origin {revision}:{revision}"


def renames(folder: str, old: str, new: str | None = None) -> dict[str, str]:
    """Old paths to new ones, between two commits, or a commit and the work tree."""
    options = ["-z", "-M", "-l0", "--relative", "--name-status", "--diff-filter=R"]
    if new:
        reply = run(folder, "diff-tree", "-r", *options, old, new)
    else:
        reply = run(folder, "diff-index", *options, old)
    # Each rename is three fields: its score, the old path and the new.
    fields = reply.names()
    return dict(zip(fields[1::3], fields[2::3]))


class ObjectReader:
    """Reads objects one at a time, from a git process that is started at the first."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._process: Popen[bytes] | None = None

    def read(self, blob: str) -> bytes:
        if self._process is None:
            self._process = start(self._folder, "cat-file", "--batch")
        process = self._process
        assert process and process.stdin and process.stdout
        process.stdin.write(f"{blob}\n".encode())
        process.stdin.flush()
        header = process.stdout.readline().split()
        if len(header) != 3:
            raise IncguardError(f"git cannot read the object {blob}. In a partial clone, fetch it first.")
        size = int(header[2])
        with_newline = process.stdout.read(size + 1)
        return with_newline[:-1]

    def close(self) -> None:
        finish(self._process)
        self._process = None
