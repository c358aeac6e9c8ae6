"""The header names that files ask for, each with its links in the builds that have asked so far."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from incguard.link.links import Link, LinkTable


class Question(NamedTuple):
    spelling: str
    form: str
    folder: str  # one of those from which it means the same
    next_after: str = ""  # for an #include_next, the file that holds it


class QuestionTable:
    """Numbers the distinct questions, so that a file's includes are a row of integers in all builds at once."""

    def __init__(self, packed: Any = ()) -> None:
        links, questions, answers = packed or ((), (), ())
        self.links = LinkTable(links)
        self.questions = list(map(Question._make, questions))
        # For each question: by the number of a link, the builds that get it.
        self.answers: list[dict[int, int]] = list(map(dict, answers))
        self._numbers = dict(zip(self.questions, range(len(self.questions))))

    def number(self, question: Question) -> int:
        number = self._numbers.setdefault(question, len(self.questions))
        if number == len(self.questions):
            self.questions.append(question)
            self.answers.append({})
        return number

    def pack(self) -> tuple[Any, ...]:
        return self.links.pack(), list(map(tuple, self.questions)), self.answers

    def links_of(self, numbers: Iterable[int]) -> Iterator[Link]:
        for number in numbers:
            yield from self.links.links_of(self.answers[number])

    def forget(self, is_touched: Callable[[str], bool]) -> set[int]:
        touched = {number for number, question in enumerate(self.questions) if is_touched(question.spelling)}
        for number in touched:
            self.answers[number] = {}
        return touched
