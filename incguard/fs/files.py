"""Reading and writing one file on the disk. A project's files are read through a Snapshot, never from here."""

from __future__ import annotations

import errno
import os
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

MAX_FILE_BYTES = 256 << 20
MAX_STREAM_BYTES = 8 << 30
PIECE_BYTES = 1 << 20
# Without O_NONBLOCK, even opening a pipe could block for ever.
_OPEN_FLAGS = os.O_RDONLY | getattr(os, "O_BINARY", 0) | getattr(os, "O_NONBLOCK", 0)
_STANDARD_STREAMS = {"/dev/stdout": 1, "/dev/stderr": 2}
_MAX_LINKS = 40


def read_regular_file(path: str, limit: int = MAX_FILE_BYTES) -> bytes:
    """Raises OSError, also for a pipe or a device."""
    data, _ = read_with_status(path, limit)
    return data


def read_with_status(path: str, limit: int = MAX_FILE_BYTES) -> tuple[bytes, os.stat_result]:
    """The status is from after the reading. This is a third quicker than open(), and runs for every source."""
    try:
        descriptor = os.open(path, _OPEN_FLAGS)
    except ValueError:
        raise OSError(errno.EINVAL, "no file can have this name") from None
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise OSError(errno.EINVAL, "not a regular file")
        if status.st_size > limit:
            raise too_large(limit)
        data = os.read(descriptor, status.st_size + 1)
        if len(data) != status.st_size:
            with open(descriptor, "rb", closefd=False) as file:
                data += file.read()
        return data, os.fstat(descriptor)
    finally:
        os.close(descriptor)


def read_in_pieces(path: str) -> Iterator[bytes]:
    """For a file that is too large to hold in memory. Raises OSError, also for a pipe or a device."""
    status = os.stat(path)
    if not stat.S_ISREG(status.st_mode):
        raise OSError(errno.EINVAL, "not a regular file")
    if status.st_size > MAX_STREAM_BYTES:
        raise too_large(MAX_STREAM_BYTES)
    with open(path, "rb") as file:
        while piece := file.read(PIECE_BYTES):
            yield piece


def read_pipe(path: str) -> bytes:
    """For an input such as `<(ninja -t deps)`, which is no file of the project and can be read only once.

    It stops one byte past the limit, by which the caller knows that there was too much.
    """
    with open(path, "rb") as pipe:
        return pipe.read(MAX_FILE_BYTES + 1)


def write_atomically(path: str, *parts: bytes) -> None:
    """Raises OSError, and then leaves what was at `path` as it was."""
    with _replacement(os.path.realpath(path)) as file:
        file.writelines(parts)


def replace_content(path: str, old: bytes, new: bytes) -> None:
    """Of a user's source. Raises OSError, and then leaves it as it was. After a crash it has the one or the other."""
    path = os.path.realpath(path)
    status = os.stat(path)
    if not status.st_mode & stat.S_IWUSR or not os.access(path, os.W_OK):
        raise OSError(errno.EACCES, "it is read-only")
    if status.st_nlink > 1:
        raise OSError(errno.EMLINK, "it has a hard link")
    with _replacement(path) as file:
        file.write(new)
        file.flush()
        os.fsync(file.fileno())
        if hasattr(os, "fchown"):
            with suppress(PermissionError):
                os.fchown(file.fileno(), status.st_uid, status.st_gid)
        # As late as can be.
        if read_regular_file(path) != old:
            raise OSError(errno.ESTALE, "it has changed since it was read")


@contextmanager
def _replacement(path: str) -> Iterator[BinaryIO]:
    temporary = f"{path}.{os.getpid()}.tmp"
    try:
        with open(temporary, "wb") as file:
            yield file
        if os.path.exists(path):
            os.chmod(temporary, stat.S_IMODE(os.stat(path).st_mode))
        os.replace(temporary, path)
    finally:
        if os.path.exists(temporary):
            # Windows deletes no file that is read-only.
            os.chmod(temporary, stat.S_IWUSR)
            os.unlink(temporary)


def is_stream(path: str) -> bool:
    """Whether output to `path` is added to what came before, as for a pipe, or a redirected /dev/stdout."""
    if _descriptor_named(path) is not None or _is_step_summary(path):
        return True
    return os.path.exists(path) and not os.path.isfile(path)


def bytes_in_step_summary(path: str) -> int:
    """What an earlier command has written there, if `path` is the summary of a step of GitHub Actions."""
    if _is_step_summary(path) and os.path.isfile(path):
        return os.path.getsize(path)
    return 0


def _is_step_summary(path: str) -> bool:
    summary = os.environ.get("GITHUB_STEP_SUMMARY")
    return bool(summary and os.path.realpath(path) == os.path.realpath(summary))


def _descriptor_named(path: str) -> int | None:
    """Links are followed one at a time, since the last one leads on to the file that the stream is redirected to."""
    for _ in range(_MAX_LINKS):
        folder, name = os.path.split(path)
        path = os.path.join(os.path.realpath(folder), name)
        if path in _STANDARD_STREAMS:
            return _STANDARD_STREAMS[path]
        if numbered := re.fullmatch(rf"(?:/dev|/proc/{os.getpid()})/fd/([0-9]{{1,9}})", path):
            return int(numbered[1])
        if not os.path.islink(path):
            break
        path = os.path.join(os.path.dirname(path), os.readlink(path))
    return None


def write_output(path: str, data: bytes) -> None:
    """Raises OSError. A stream is appended to, and a file is replaced."""
    if is_stream(path):
        descriptor = _descriptor_named(path)
        # Opened again by its name, it would have a position of its own, and the shell's next write would cover ours.
        target = path if descriptor is None else descriptor
        with open(target, "ab", closefd=descriptor is None) as stream:
            stream.write(data)
        return
    os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
    write_atomically(path, data)


def take_standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """Input and output, for a protocol. Nothing else can read or write them afterwards, not even a child process."""
    reading = os.fdopen(os.dup(0), "rb")
    writing = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return reading, writing


def too_large(limit: int) -> OSError:
    return OSError(errno.EFBIG, f"larger than the limit of {limit >> 20} MB")


def not_found() -> OSError:
    return FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT))


def cause_of(error: OSError) -> str:
    """The reason, to follow a colon in a message."""
    cause = error.strerror or str(error)
    return cause[:1].lower() + cause[1:]
