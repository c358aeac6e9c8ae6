"""Checks a config, a baseline or a saved graph against a small part of JSON Schema.

The jsonschema package takes longer to import than a whole run takes. `nullable` is from OpenAPI.
"""

from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple

from incguard.errors import did_you_mean

# The way to a value: the names of tables and the positions in lists.
Key = tuple[str | int, ...]
Schema = dict[str, Any]

TEXT: Schema = {"type": "string"}
TEXTS: Schema = {"type": "array", "items": TEXT}

_MAX_SHOWN = 60
_PYTHON_TYPES = {"string": str, "integer": int, "boolean": bool, "array": list, "object": dict}
_DESCRIPTIONS = {"string": "a string", "integer": "a whole number", "boolean": "true or false", "array": "a list"}


class ShapeError(Exception):
    def __init__(self, key: Key, message: str) -> None:
        super().__init__(message)
        self.key = key


def table_of(properties: Mapping[str, Schema], *required: str, is_closed: bool = True) -> Schema:
    return {
        "type": "object",
        "properties": properties,
        "required": list(required),
        "additionalProperties": not is_closed,
    }


def list_of(item: Schema) -> Schema:
    return {"type": "array", "items": item}


def mapping_to(value: Schema) -> Schema:
    return {"type": "object", "additionalProperties": value}


def nearest_key(key: Key, known: Collection[str]) -> str:
    return did_you_mean(str(key[-1]), known) or f" The keys here are: {', '.join(known)}."


class Validator(NamedTuple):
    """The fields give the words that suit a format."""

    a_table: str = "an object"
    advice_for_unknown: Callable[[Key, Collection[str]], str] = nearest_key

    def check(self, value: object, schema: Schema, key: Key = ()) -> None:
        """Raises ShapeError."""
        if value is None and schema.get("nullable"):
            return
        form = self._form_for(value, schema, key)
        if isinstance(value, list):
            for index, item in enumerate(value):
                self.check(item, form["items"], (*key, index))
        elif isinstance(value, dict):
            self._check_table(value, form, key)
        elif fault := self._fault_of_scalar(value, form):
            raise ShapeError(key, f"{_name(key)} {fault}")

    def _form_for(self, value: object, schema: Schema, key: Key) -> Schema:
        """The alternative that has the value's type."""
        forms: list[Schema] = schema.get("anyOf") or [schema]
        for form in forms:
            # To isinstance(), true would be a whole number.
            if type(value) is _PYTHON_TYPES[form["type"]]:
                return form
        subject = _name(key)
        if key and isinstance(key[-1], int):
            subject = f"each entry of {subject}"
        wanted = dict.fromkeys(_DESCRIPTIONS.get(form["type"], self.a_table) for form in forms)
        raise ShapeError(key, f"{subject} must be {' or '.join(wanted)}, not {self._shown(value)}.")

    def _fault_of_scalar(self, value: object, form: Schema) -> str | None:
        choices = form.get("enum")
        if choices and value not in choices:
            return f"must be one of {', '.join(choices)}, not {self._shown(value)}.{did_you_mean(str(value), choices)}"
        if isinstance(value, str) and "minLength" in form:
            # Such a string is a name or a path.
            if not value:
                return "must not be empty."
            if "\0" in value:
                return "must not hold a NUL character."
        if isinstance(value, int) and "minimum" in form and value < 0:
            return "must not be negative."
        if isinstance(value, int) and value > form.get("maximum", value):
            return "is too large."
        return None

    def _check_table(self, table: dict[str, object], form: Schema, key: Key) -> None:
        known = form.get("properties", {})
        other_keys = form.get("additionalProperties", True)
        for name, value in table.items():
            schema = known.get(name, other_keys)
            if schema is False:
                raise ShapeError((*key, name), f"unknown key '{name}'.{self.advice_for_unknown((*key, name), known)}")
            if schema is not True:
                self.check(value, schema, (*key, name))
        for name in form.get("required", ()):
            if name not in table:
                subject = f"an entry of {_name(key)}" if key else "it"
                raise ShapeError(key, f"{subject} lacks the key '{name}'.")

    def _shown(self, value: object) -> str:
        if value is None:
            return "null"
        if isinstance(value, bool):
            return str(value).lower()
        if isinstance(value, list):
            return "a list"
        if isinstance(value, dict):
            return self.a_table
        if isinstance(value, str):
            return repr(value)[:_MAX_SHOWN]
        return str(value)[:_MAX_SHOWN]


def _name(key: Key) -> str:
    """The last part that is no position in a list."""
    names = [f"'{part}'" for part in key if isinstance(part, str)]
    return names[-1] if names else "it"
