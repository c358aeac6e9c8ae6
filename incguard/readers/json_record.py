"""A JSON object whose fields are checked as they are taken."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from incguard.errors import IncguardError

_NUMBER_LIMIT = 1 << 40  # every number is a line, a count or a depth


class JsonRecord:
    """A null field is the same as an absent one. Unknown fields are for later versions, and are ignored."""

    def __init__(self, data: object, where: str) -> None:
        if not isinstance(data, dict):
            raise IncguardError(f"{where} is not an object")
        self._data = data
        self.where = where

    def text(self, name: str) -> str | None:
        value = self._data.get(name)
        if value is None or isinstance(value, str):
            return value
        raise self._invalid(name)

    def required_text(self, name: str) -> str:
        value = self._data.get(name)
        if isinstance(value, str):
            return value
        raise self._invalid(name)

    def choice(self, name: str, choices: Sequence[str]) -> str | None:
        value: str | None = self._data.get(name)
        if value is None or value in choices:
            return value
        raise self._invalid(name)

    def required_choice(self, name: str, choices: Sequence[str]) -> str:
        value = self.choice(name, choices)
        if value is None:
            raise self._invalid(name)
        return value

    def number(self, name: str) -> int | None:
        value = self._data.get(name)
        if value is None:
            return None
        # isinstance would take `true` for a number.
        if type(value) is int and 0 <= value < _NUMBER_LIMIT:
            return value
        raise self._invalid(name)

    def required_number(self, name: str) -> int:
        value = self.number(name)
        if value is None:
            raise self._invalid(name)
        return value

    def flag(self, name: str, default: bool = False) -> bool:
        value = self._data.get(name)
        if value is None:
            return default
        if isinstance(value, bool):
            return value
        raise self._invalid(name)

    def array(self, name: str) -> list[Any] | None:
        value = self._data.get(name)
        if value is None or isinstance(value, list):
            return value
        raise self._invalid(name)

    def texts(self, name: str) -> list[str] | None:
        values = self.array(name)
        if values and not all(isinstance(value, str) for value in values):
            raise IncguardError(f"{self.where}: '{name}' must be a list of strings")
        return values

    def record(self, name: str) -> JsonRecord | None:
        data = self._data.get(name)
        if data is None:
            return None
        return JsonRecord(data, f"{self.where}: '{name}'")

    def records(self, name: str) -> list[JsonRecord]:
        items = self.array(name) or []
        return [JsonRecord(item, f"{self.where}: {name}[{position}]") for position, item in enumerate(items)]

    def required_records(self, name: str) -> list[JsonRecord]:
        if self.array(name) is None:
            raise self._invalid(name)
        return self.records(name)

    def _invalid(self, name: str) -> IncguardError:
        return IncguardError(f"{self.where}: '{name}' is missing or not valid")
