"""Where something is written in a config file."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from incguard.errors import IncguardError
from incguard.policy.document import Document
from incguard.shapes import Key


class Declaration(NamedTuple):
    """A file and a line. The line is worked out on demand, because that takes a second parse of the file."""

    document: Document
    key: Key

    @property
    def path(self) -> str:
        return self.document.path

    @property
    def line(self) -> int:
        return self.document.line_of(self.key)

    @property
    def value(self) -> Any:
        """As it is written."""
        return self.document.value_of(self.key)

    @property
    def is_in_pack(self) -> bool:
        return self.document.is_pack

    def line_of_pattern(self, pattern: str | None) -> int:
        """In a list that spans lines, each pattern has a line of its own."""
        return self.document.line_of(self.key, pattern)

    def error(self, message: str) -> IncguardError:
        return self.document.error(self.key, message)

    def child(self, part: str | int) -> Declaration:
        """Of one key of the table, or one item of the array, that is declared here."""
        return Declaration(self.document, (*self.key, part))

    def values_of(self, table: Mapping[str, Any]) -> dict[str, ConfigValue]:
        """Gives each value of the table that is declared here its own place."""
        return {name: ConfigValue(value, self.child(name)) for name, value in table.items()}


class ConfigValue(NamedTuple):
    value: Any
    declared_at: Declaration
