"""What to call a header's guard: by a rule's template, or as the project's other headers do."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from incguard.graph.names import ancestors, folder_of, name_of, without_ending


def in_capitals(text: str) -> str:
    return _as_written(text).upper()


def _as_written(text: str) -> str:
    return re.sub("[^A-Za-z0-9]", "_", text)


def _in_capital_words(text: str) -> str:
    """FOO_BAR for FooBar."""
    return in_capitals(re.sub("(?<=[a-z0-9])(?=[A-Z])", "_", text))


# Of those that fit equally many guards, the first is taken.
_CASINGS = (in_capitals, _in_capital_words, _as_written)


class Naming(NamedTuple):
    template: str
    root: str = ""  # the folder that {PATH} starts from
    casing: Callable[[str], str] = in_capitals

    def name_for(self, path: str) -> str:
        stem = without_ending(path.removeprefix(self.root))
        fields = {"PATH": stem, "NAME": name_of(stem), "EXT": _ending_of(path)}
        return self.template.format_map({field: self.casing(text) for field, text in fields.items()})


class UsualNames:
    """`macros` has the guard of each header that has one, by path."""

    def __init__(self, macros: Mapping[str, str]) -> None:
        uses = Counter(naming for path, macro in sorted(macros.items()) for naming in _namings_of(path, macro))
        self._best_by_root: dict[str, tuple[int, Naming]] = {}
        for naming, count in uses.most_common():
            # Any one name fits a template of its own.
            if count > 1 or len(macros) == 1:
                self._best_by_root.setdefault(naming.root, (count, naming))
        if macros:
            self._best_by_root.setdefault("", (0, Naming("{PATH}_{EXT}")))

    def name_for(self, path: str) -> str | None:
        """None if no header has a macro for its guard."""
        fitting = [self._best_by_root[root] for root in ancestors(folder_of(path)) if root in self._best_by_root]
        if not fitting:
            return None
        _, naming = max(fitting, key=lambda each: each[0])
        return naming.name_for(path)


def _namings_of(path: str, macro: str) -> Iterator[Naming]:
    """Those that would give the file this macro."""
    for casing in _CASINGS:
        for root in ancestors(folder_of(path)):
            stem = casing(without_ending(path.removeprefix(root)))
            before, found, after = f"_{macro}_".rpartition(f"_{stem}_")
            if not found:
                break
            prefix = f"{before}_"[1:]
            suffix = f"_{after}".replace(f"_{casing(_ending_of(path))}_", "_{EXT}_")[:-1]
            yield Naming(f"{prefix}{{PATH}}{suffix}", root, casing)
            if root and root == folder_of(path):
                yield Naming(f"{prefix}{{NAME}}{suffix}", "", casing)


def _ending_of(path: str) -> str:
    return path.removeprefix(without_ending(path))[1:]
