"""A snapshot that records what it is asked, and can ask an earlier record's questions again."""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from incguard.fs.files import cause_of
from incguard.fs.reads import Answers, Reads, Topic, digest
from incguard.fs.snapshot import Folder, Listing, Snapshot, SnapshotLayer

# A topic is the name of the method that answers it.
LIST_FILES = ("list_files",)
IS_FILE = ("is_file",)
REAL_PATH = ("real_path",)
LIST_FOLDER = ("list_folder",)
_READ_PIECES = ("read_pieces",)
_IGNORED = "ignored"
# To note this says that a stage learned something that cannot be asked again, so it is never reused.
UNREPEATABLE = ("unrepeatable",)


class ListedNames(NamedTuple):
    """A listing as it is recorded. It has no versions, since a stage notes what it used of each file."""

    joined_paths: str  # one string is several times quicker to store and to compare
    aliases: dict[str, str]
    unreadable: dict[str, str]
    absent: dict[str, str]
    uses_git: bool
    git_failure: str


class RecordingSnapshot(SnapshotLayer):
    """Recorders may be stacked, and then an outer stage depends on all that an inner one read."""

    def __init__(self, base: Snapshot) -> None:
        super().__init__(base)
        self.reads: Reads = {}

    def ask_again(self, topic: Topic, questions: Collection[str]) -> Answers:
        """Today's answers, which are recorded too: what is reused still depends on them."""
        if topic == UNREPEATABLE:
            return {}
        if topic[0] == _IGNORED:
            self.ignored(topic[1], questions)
        else:
            method = getattr(self, topic[0])
            for question in questions:
                with suppress(OSError):
                    method(question)
        return self.reads.get(topic, {})

    def note(self, topic: Topic, answers: Answers) -> None:
        self.reads.setdefault(topic, {}).update(answers)
        self.base.note(topic, answers)

    def read(self, path: str) -> bytes:
        return self._read_and_record(("read",), self.base.read, path)

    def peek(self, path: str) -> bytes:
        return self._read_and_record(("peek",), self.base.peek, path)

    def _read_and_record(self, topic: Topic, read: Callable[[str], bytes], path: str) -> bytes:
        try:
            data = read(path)
        except OSError as error:
            self._record(topic, path, cause_of(error))
            raise
        self._record(topic, path, digest(data))
        return data

    def read_pieces(self, path: str) -> Iterator[bytes]:
        """The whole file is recorded, however much of it the caller takes."""
        if path not in self.reads.get(_READ_PIECES, ()):
            try:
                self._record(_READ_PIECES, path, digest(b"".join(map(digest, self.base.read_pieces(path)))))
            except OSError as error:
                self._record(_READ_PIECES, path, cause_of(error))
                raise
        return self.base.read_pieces(path)

    def list_folder(self, path: str) -> Folder:
        try:
            folder = self.base.list_folder(path)
        except OSError as error:
            self._record(LIST_FOLDER, path, cause_of(error))
            raise
        self._record(LIST_FOLDER, path, (tuple(folder.subfolders), tuple(folder.files)))
        return folder

    def is_file(self, path: str) -> bool:
        answer = self.base.is_file(path)
        self._record(IS_FILE, path, answer)
        return answer

    def is_folder(self, path: str) -> bool:
        answer = self.base.is_folder(path)
        self._record(("is_folder",), path, answer)
        return answer

    def exists(self, path: str) -> bool:
        answer = self.base.exists(path)
        self._record(("exists",), path, answer)
        return answer

    def modified_at(self, path: str) -> int | None:
        answer = self.base.modified_at(path)
        self._record(("modified_at",), path, answer)
        return answer

    def link_target(self, path: str) -> str | None:
        answer = self.base.link_target(path)
        self._record(("link_target",), path, answer)
        return answer

    def real_path(self, path: str) -> str:
        answer = self.base.real_path(path)
        self._record(REAL_PATH, path, answer)
        return answer

    def list_files(self, root: str) -> Listing:
        listing = self.base.list_files(root)
        if root not in self.reads.get(LIST_FILES, ()):
            # A checkout lists a file in another place once it is edited or staged.
            paths = "\0".join(sorted(listing.versions))
            names = ListedNames(
                paths,
                dict(listing.aliases),
                dict(listing.unreadable),
                dict(listing.absent),
                listing.uses_git,
                listing.git_failure,
            )
            self._record(LIST_FILES, root, tuple(names))
        return listing

    def ignored(self, root: str, paths: Collection[str]) -> set[str]:
        ignored = self.base.ignored(root, paths)
        for path in paths:
            self._record((_IGNORED, root), path, path in ignored)
        return ignored

    def _record(self, topic: Topic, question: str, answer: Any) -> None:
        # If a file changes during the run, the first answer is the one that will not hold next time.
        self.reads.setdefault(topic, {}).setdefault(question, answer)
