"""Questions to git. None of them touches the work tree or the index."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from incguard.errors import IncguardError
from incguard.fs.text import read_regular_file, to_nfc

if TYPE_CHECKING:
    from subprocess import Popen

# A hook inherits these, and they would send git to the hook's repository whatever folder we ask about.
_LOCATING = ("GIT_DIR", "GIT_WORK_TREE", "GIT_PREFIX", "GIT_COMMON_DIR", "GIT_INDEX_FILE")


def top_level(folder: str) -> str | None:
    while not os.path.exists(os.path.join(folder, ".git")):
        if folder == (parent := os.path.dirname(folder)):
            return None
        folder = parent
    return folder


def start(folder: str, *arguments: str) -> Popen[bytes] | None:
    """None where there is no git."""
    import subprocess

    environment = {name: value for name, value in os.environ.items() if name not in _LOCATING}
    if "GIT_INDEX_FILE" in os.environ and top_level(os.getcwd()) == top_level(folder):
        environment["GIT_INDEX_FILE"] = os.path.abspath(os.environ["GIT_INDEX_FILE"])
    environment["GIT_OPTIONAL_LOCKS"] = "0"
    # fsmonitor names a program to run, and nothing in the checked project is ever run.
    command = ["git", "-C", folder, "-c", "core.fsmonitor=false", *arguments]
    pipe = subprocess.PIPE
    try:
        return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, env=environment)
    except OSError:
        return None


def finish(process: Popen[bytes] | None, stdin: bytes = b"") -> bytes | None:
    """The output, or None on failure."""
    if process is None:
        return None
    output = process.communicate(stdin)[0]
    return None if process.returncode else output


def run(folder: str, *arguments: str, stdin: bytes = b"") -> bytes | None:
    return finish(start(folder, *arguments), stdin)


def names(output: bytes | None) -> list[str]:
    return os.fsdecode(output or b"").split("\0")[:-1]


def ignored(folder: str, paths: Collection[str]) -> set[str]:
    """Those of `paths` that git ignores, whether or not they exist."""
    if not paths:
        return set()
    process = start(folder, "check-ignore", "--no-index", "-z", "--stdin")
    request = b"".join(f"./{path}".encode(errors="replace") + b"\0" for path in paths)
    return {to_nfc(name.removeprefix("./")) for name in names(process.communicate(request)[0] if process else None)}


def ignore_rules(folder: str, paths: Iterable[str]) -> list[bytes]:
    """The contents of the project's files that say what git ignores."""
    places = [path for path in paths if path.endswith(".gitignore")]
    above = folder
    while above != top_level(folder) and above != (above := os.path.dirname(above)):
        places.append(os.path.join(above, ".gitignore"))
    rules = []
    for place in (*places, os.path.join(above, ".git", "info", "exclude")):
        with suppress(OSError):
            rules.append(read_regular_file(os.path.join(folder, place)))
    return rules


def find_commit(folder: str, revision: str) -> str | None:
    if revision.startswith("-"):
        return None
    output = run(folder, "rev-parse", "--verify", "--quiet", f"{revision}^{{commit}}")
    return output.decode().strip() if output else None


def require_commit(folder: str, revision: str) -> str:
    if commit := find_commit(folder, revision):
        return commit
    shallow = run(folder, "rev-parse", "--is-shallow-repository")
    if shallow is None:
        raise IncguardError(
            f"{revision}: cannot be looked up, because {folder} is not a git checkout or git is missing"
        )
    if shallow.strip() != b"true":
        raise IncguardError(f"{revision}: no such git revision")
    remote, slash, branch = revision.partition("/")
    if any(mark in revision for mark in "~^"):
        fetch = "git fetch --unshallow"
    elif slash:
        fetch = f"git fetch --depth=1 {remote} {branch}:refs/remotes/{revision}"
    else:
        is_hash = len(revision) >= 40 and set(revision) <= set("0123456789abcdef")
        fetch = f"git fetch --depth=1 origin {revision}" + ("" if is_hash else f":{revision}")
    raise IncguardError(f"{revision}: this shallow clone does not have that revision. Fetch it with `{fetch}`.")


def read_blobs(folder: str, blobs: Sequence[str]) -> list[bytes]:
    output = run(folder, "cat-file", "--batch", stdin="".join(f"{blob}\n" for blob in blobs).encode()) or b""
    contents, position = [], 0
    for blob in blobs:
        end = output.find(b"\n", position)
        header = output[position:end].split()
        if len(header) != 3:
            raise IncguardError(f"git cannot read the object {blob}. In a partial clone, fetch it first.")
        position = end + 1 + int(header[2]) + 1
        contents.append(output[end + 1 : position - 1])
    return contents


class ObjectReader:
    """Reads objects one at a time, from a git process that is started at the first."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._process: Popen[bytes] | None = None

    def read(self, blob: str) -> bytes:
        process = self._process = self._process or start(self._folder, "cat-file", "--batch")
        assert process and process.stdin and process.stdout
        process.stdin.write(f"{blob}\n".encode())
        process.stdin.flush()
        header = process.stdout.readline().split()
        if len(header) != 3:
            raise IncguardError(f"git cannot read the object {blob}. In a partial clone, fetch it first.")
        with_newline = process.stdout.read(int(header[2]) + 1)
        return with_newline[:-1]

    def close(self) -> None:
        finish(self._process)
        self._process = None


def renames(folder: str, old: str, new: str | None = None) -> dict[str, str]:
    """Old paths to new ones, between two commits, or a commit and the work tree."""
    compare = ["diff-tree", "-r", old, new] if new else ["diff-index", old]
    fields = names(
        run(folder, compare[0], "-z", "-M", "-l0", "--relative", "--name-status", "--diff-filter=R", *compare[1:])
    )
    return dict(zip(fields[1::3], fields[2::3]))
