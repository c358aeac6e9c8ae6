"""What a stage of the work has read. This is the only proof that a cached result still holds.

A stage is a function of its key and of the answers that it got. To see what has changed, its questions are asked again.
"""

from __future__ import annotations

import marshal
import os
from _blake2 import blake2b  # this is hashlib.blake2b, but hashlib loads OpenSSL: a twentieth of a small run
from collections.abc import Callable, Mapping
from typing import Any

# A kind of question, with what it is about: ("is_file",), or ("ignored", root).
Topic = tuple[Any, ...]
# By question, which is nearly always a path. An answer holds only built-in types.
Answers = Mapping[str, Any]
Reads = dict[Topic, dict[str, Any]]
# From the old answers to today's. One that it leaves out counts as changed.
Ask = Callable[[Topic, Answers], Answers]

DIGEST_BYTES = 12
_NO_ANSWER = object()


def changed_questions(reads: Reads, ask: Ask) -> dict[Topic, list[str]]:
    changed = {}
    for topic, old in reads.items():
        new = ask(topic, old)
        if new != old:
            changed[topic] = [question for question, answer in old.items() if new.get(question, _NO_ANSWER) != answer]
    return {topic: questions for topic, questions in changed.items() if questions}


def all_hold(reads: Reads, ask: Ask) -> bool:
    """Stops at the first topic with a change."""
    return not any(changed_questions({topic: answers}, ask) for topic, answers in reads.items())


def moved(reads: Reads, old_root: str, new_root: str) -> Reads:
    """The same questions and answers, about a clone of the project in another folder."""
    if old_root == new_root:
        return dict(reads)

    def move(value: Any) -> Any:
        # What lay in the new folder was outside the project then. Swapping the two keeps it from seeming unchanged.
        for start, end in ((old_root, new_root), (new_root, old_root)):
            if isinstance(value, str) and f"{value}/".startswith((f"{start}/", start + os.sep)):
                return end + value.removeprefix(start)
        return value

    return {
        tuple(map(move, topic)): {move(question): move(answer) for question, answer in answers.items()}
        for topic, answers in reads.items()
    }


def digest(data: bytes) -> bytes:
    return blake2b(data, digest_size=DIGEST_BYTES).digest()


def digest_of_value(value: object) -> str:
    # Version 2 writes equal values as equal bytes. Later ones record which objects are shared.
    return digest(marshal.dumps(value, 2)).hex()  # type: ignore[arg-type]
