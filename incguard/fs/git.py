"""Questions to git. None of them touches the work tree or the index, or makes git fetch."""

from __future__ import annotations

import os
import re
import subprocess
from collections.abc import Collection
from subprocess import Popen
from typing import NamedTuple

from incguard.errors import IncguardError
from incguard.fs.child import find_program
from incguard.fs.files import cause_of, read_regular_file
from incguard.fs.text import decode_name, to_nfc

# A hook inherits these. They would send git to the hook's repository, or change how it reads a pathspec.
_NOT_INHERITED = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_PREFIX",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_LITERAL_PATHSPECS",
    "GIT_GLOB_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
)
_SETTINGS = {
    "LC_ALL": "C",  # some of git's messages are parsed
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "",  # for a git that is too old for the above
}
_NO_CHECKOUT = "(?m)^fatal: (not a git repository|invalid gitfile|this operation must be run in a work)"


class GitError(IncguardError):
    """Git gave no answer."""

    def __init__(self, folder: str, reason: str, remedy: str) -> None:
        super().__init__(folder, reason, remedy)
        self.folder = folder
        self.reason = reason
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.folder}: git failed ({self.reason}): {self.remedy}"


class NoCheckoutError(GitError):
    """There is no git program, or git sees no work tree here."""


class Reply(NamedTuple):
    output: bytes
    errors: str

    def text(self) -> str:
        return decode_name(self.output).strip()

    def names(self) -> list[str]:
        """The output of a command that was given -z."""
        return decode_name(self.output).split("\0")[:-1]


class Query:
    """A git command that is under way. `objects` is another repository's folder of objects, to read instead."""

    def __init__(self, folder: str, *arguments: str, objects: str | None = None) -> None:
        self._folder = os.path.normpath(folder)
        # fsmonitor names a program to run, and nothing in the checked project is ever run.
        words = ["-C", folder, "-c", "core.fsmonitor=false", *arguments]
        environment = _environment(self._folder, objects)
        pipe = subprocess.PIPE
        try:
            self.process: Popen[bytes] = subprocess.Popen(
                [_git_program(), *words], stdin=pipe, stdout=pipe, stderr=pipe, env=environment
            )
        except (FileNotFoundError, PermissionError):
            raise NoCheckoutError(self._folder, "there is no git program", "install git") from None
        except OSError as error:
            raise GitError(self._folder, cause_of(error), "try again") from None

    def reply(self, stdin: bytes = b"", may_find_nothing: bool = False) -> Reply:
        """Raises GitError. Commands that search exit with 1 if they find nothing."""
        output, error_bytes = self.process.communicate(stdin)
        errors = decode_name(error_bytes)
        status = self.process.returncode
        if status == 0 or (status == 1 and may_find_nothing):
            return Reply(output, errors)
        raise _failure(self._folder, status, errors)

    def abandon(self) -> None:
        self.process.communicate()


def run(folder: str, *arguments: str, stdin: bytes = b"", may_find_nothing: bool = False) -> Reply:
    """Raises GitError."""
    return Query(folder, *arguments).reply(stdin, may_find_nothing)


def _git_program() -> str:
    """Raises FileNotFoundError."""
    return find_program("git") if os.name == "nt" else "git"


def _failure(folder: str, status: int, errors: str) -> GitError:
    causes = dict.fromkeys(re.findall("^(?:fatal|error): (.*)", errors, re.M))
    reason = "; ".join(causes) or errors.strip() or f"exit status {status}"
    if re.search(_NO_CHECKOUT, errors):
        return NoCheckoutError(folder, reason, "clone it again, or remove its .git")
    if command := re.search("git config --global --add safe.directory .*", errors):
        return GitError(folder, reason, f"if you trust its owner, run `{command[0]}`")
    if "index file" in reason:
        index = os.path.join(git_folder_of(top_level(folder) or folder) or ".git", "index")
        return GitError(folder, reason, f"delete {index} and run `git reset` there, which unstages all changes")
    if "promisor remote" in reason:
        return GitError(folder, reason, "this partial clone lacks objects, so run `git fetch --refetch --no-filter`")
    return GitError(folder, reason, "run `git status` and `git fsck` there, and mend what they report")


def _environment(folder: str, objects: str | None) -> dict[str, str]:
    environment = {name: value for name, value in os.environ.items() if name not in _NOT_INHERITED}
    environment.update(_SETTINGS)
    if index := _index_of_hook(folder):
        environment["GIT_INDEX_FILE"] = index
    if objects:
        environment["GIT_OBJECT_DIRECTORY"] = objects
    return environment


def _index_of_hook(folder: str) -> str | None:
    """`git commit -a` gives its hooks an index of their own, which is right for that checkout only."""
    given = os.environ.get("GIT_INDEX_FILE")
    top = given and top_level(folder)
    if not given or not top:
        return None
    # A hook starts at the top, wherever it has gone since.
    index = os.path.join(top, given)
    if os.path.realpath(os.path.dirname(index)) != git_folder_of(top):
        return None
    # Git would take a missing index for an empty one.
    if not os.path.isfile(index):
        return None
    return index


def ignored(folder: str, paths: Collection[str]) -> set[str]:
    """Those of `paths` that git ignores, whether or not they exist."""
    if not paths:
        return set()
    # The ./ keeps a name that starts with a colon from being read as a pathspec.
    request = "".join(f"./{path}\0" for path in paths).encode(errors="replace")
    try:
        reply = run(folder, "check-ignore", "--no-index", "-z", "--stdin", stdin=request, may_find_nothing=True)
    except NoCheckoutError:
        return set()
    return {to_nfc(name.removeprefix("./")) for name in reply.names()}


def has_filter(folder: str, path: str) -> bool:
    """Whether .gitattributes gives the file one. Raises GitError."""
    *_, value = run(folder, "check-attr", "-z", "filter", "--", path).names()
    return value not in ("unspecified", "unset", "set")


def find_commit(folder: str, revision: str) -> str | None:
    if revision.startswith("-") or _is_range(revision):
        return None
    try:
        reply = run(folder, "rev-parse", "--verify", "--quiet", f"{revision}^{{commit}}", may_find_nothing=True)
    except NoCheckoutError:
        return None
    return reply.text() or None


def _is_range(revision: str) -> bool:
    """No branch has two dots in its name, but a message that is searched for may."""
    return ".." in revision and not revision.startswith(":/") and "^{/" not in revision


def require_commit(folder: str, revision: str) -> str:
    if _is_range(revision) and not revision.startswith("."):
        start, end = (name or "HEAD" for name in re.split(r"\.{2,}", revision, maxsplit=1))
        remedy = f"For what a branch has changed, name the one that `git merge-base {start} {end}` prints."
        raise IncguardError(f"{revision}: this is a range, and one revision is needed. {remedy}")
    commit = find_commit(folder, revision)
    if commit:
        return commit
    try:
        is_shallow = run(folder, "rev-parse", "--is-shallow-repository")
    except NoCheckoutError as error:
        raise IncguardError(
            f"{revision}: cannot be looked up, because {folder} is not a git checkout or git is missing: {error.reason}"
        ) from None
    if find_commit(folder, f"origin/{revision}") and not revision.startswith("HEAD"):
        raise IncguardError(f"{revision}: no such git revision. Did you mean 'origin/{revision}'?")
    if is_shallow.text() != "true":
        raise IncguardError(f"{revision}: no such git revision")
    command = _fetch_command(folder, revision)
    raise IncguardError(f"{revision}: this shallow clone does not have that revision. Fetch it with `{command}`.")


def _fetch_command(folder: str, revision: str) -> str:
    name = re.split("[~^]", revision)[0]
    is_short_hash = re.fullmatch("[0-9a-f]{7,39}", name)
    if is_short_hash or find_commit(folder, name):
        return "git fetch --unshallow"
    depth = "--depth=1" if name == revision else "--unshallow"
    if re.fullmatch("[0-9a-f]{40,}", name):
        return f"git fetch {depth} origin {name}"
    remote, _, branch = name.partition("/")
    if remote in run(folder, "remote").text().split():
        return f"git fetch {depth} {remote} {branch}:refs/remotes/{name}"
    return f"git fetch {depth} origin {name}:{name}"


def renames(folder: str, commit: str) -> dict[str, str]:
    """Old paths to new ones, between a commit and the work tree."""
    options = ["-z", "-M", "-l0", "--relative", "--name-status", "--diff-filter=R"]
    try:
        fields = run(folder, "diff-index", *options, commit).names()
    except GitError as error:
        raise with_remedy_for_history(error, folder, commit) from None
    # Each rename is three fields: its score, the old path and the new.
    return dict(zip(fields[1::3], fields[2::3]))


def staged_changes(folder: str, commit: str) -> set[str]:
    """The files and submodules that the index has in another state than a commit. It reads no file's content."""
    options = ["-z", "--cached", "--relative", "--name-only", "--ignore-submodules=none"]
    return set(map(to_nfc, run(folder, "diff-index", *options, commit).names()))


def changed_outside(top: str, folder: str, commit: str) -> list[str]:
    """The full paths of the files that may differ from the commit, in the checkout but not in `folder`."""
    if folder == top:
        return []
    elsewhere = ["--", f":(exclude,literal){os.path.relpath(folder, top).replace(os.sep, '/')}"]
    edited = run(top, "diff-index", "-z", "--name-only", commit, *elsewhere).names()
    added = run(top, "ls-files", "-z", "--others", "--exclude-standard", *elsewhere).names()
    return [f"{top}/{path}".replace(os.sep, "/") for path in [*edited, *added]]


def with_remedy_for_history(error: GitError, folder: str, commit: str) -> GitError:
    """A partial clone needs only what differs from the commit, and a diff fetches just that."""
    if "promisor remote" not in error.reason and "is missing" not in error.reason:
        return error
    remedy = f"in a partial clone, run `git diff --shortstat {commit}` there, which fetches the old files"
    return GitError(folder, error.reason, remedy)


# Where git keeps a checkout's data. These need no git process, and work where git refuses the checkout.


def top_level(folder: str) -> str | None:
    while not os.path.exists(os.path.join(folder, ".git")):
        parent = os.path.dirname(folder)
        if parent == folder:
            return None
        folder = parent
    return folder


def git_folder_of(top: str) -> str | None:
    """The real path of `.git`, or of what it names if it is a file. None if `top` is not the top of a checkout."""
    dot_git = os.path.join(top, ".git")
    if os.path.exists(os.path.join(dot_git, "HEAD")):
        return os.path.realpath(dot_git)
    return _named_folder(dot_git, "gitdir: ")


def common_folder_of(git_folder: str) -> str:
    """What all the worktrees of a repository share, such as its objects."""
    return _named_folder(os.path.join(git_folder, "commondir")) or git_folder


def are_of_one_repository(top: str, other_top: str) -> bool:
    first = git_folder_of(top)
    second = git_folder_of(other_top)
    if first is None or second is None:
        return False
    return common_folder_of(first) == common_folder_of(second)


def may_be_sparse(top: str) -> bool:
    git_folder = git_folder_of(top)
    return git_folder is not None and os.path.exists(os.path.join(git_folder, "info", "sparse-checkout"))


def empty_submodules(top: str) -> list[str]:
    """The full paths of the empty folders that .gitmodules names."""
    try:
        text = decode_name(read_regular_file(os.path.join(top, ".gitmodules")))
        paths = re.findall(r'^[ \t]*path[ \t]*=[ \t]*"?([^"\r\n]*)', text, re.M)
        places = [os.path.normpath(os.path.join(top, path.strip())) for path in paths]
        return [place for place in places if os.path.isdir(place) and not os.listdir(place)]
    except OSError:
        # There is no such file, or the walk reports what cannot be read.
        return []


def _named_folder(file: str, prefix: str = "") -> str | None:
    try:
        name = decode_name(read_regular_file(file)).removeprefix(prefix).rstrip("\r\n")
        return os.path.realpath(os.path.join(os.path.dirname(file), name))
    except (OSError, ValueError):
        return None
