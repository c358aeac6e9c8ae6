"""Checks a value against the small part of JSON Schema that the config uses.

The jsonschema package takes longer to import than a whole run takes.
"""

from collections.abc import Collection
from typing import Any, NamedTuple

from incguard.errors import did_you_mean

# The way to a value: the names of tables and the positions in lists.
Key = tuple[str | int, ...]
Schema = dict[str, Any]

_MAX_SHOWN = 60


class _Type(NamedTuple):
    python_type: type
    description: str


_TYPES = {
    "string": _Type(str, "a string"),
    "integer": _Type(int, "a whole number"),
    "boolean": _Type(bool, "true or false"),
    "array": _Type(list, "a list"),
    "object": _Type(dict, "a table"),
}


class ShapeError(Exception):
    def __init__(self, key: Key, message: str) -> None:
        super().__init__(message)
        self.key = key


def check_shape(value: object, schema: Schema, key: Key, top_level_keys: Collection[str]) -> None:
    """Raises ShapeError. `top_level_keys` serve to say that a key is known, but stands in the wrong place."""
    form = _form_for(value, schema, key)
    if isinstance(value, list):
        for index, item in enumerate(value):
            check_shape(item, form["items"], (*key, index), top_level_keys)
    elif isinstance(value, dict):
        _check_table(value, form, key, top_level_keys)
    else:
        _check_scalar(value, form, key)


def _form_for(value: object, schema: Schema, key: Key) -> Schema:
    """The alternative that has the value's type."""
    forms: list[Schema] = schema.get("anyOf", [schema])
    for form in forms:
        # To isinstance(), true would be a whole number.
        if type(value) is _TYPES[form["type"]].python_type:
            return form

    subject = f"'{_name(key)}'"
    if isinstance(key[-1], int):
        subject = f"each entry of {subject}"
    wanted = dict.fromkeys(_TYPES[form["type"]].description for form in forms)
    message = f"{subject} must be {' or '.join(wanted)}, not {_shown(value)}."
    if key == ("rule",):
        message += " Write each rule under [[rule]], with two brackets."
    raise ShapeError(key, message)


def _check_scalar(value: object, form: Schema, key: Key) -> None:
    name = _name(key)
    choices = form.get("enum")
    if choices and value not in choices:
        hint = did_you_mean(str(value), choices)
        raise ShapeError(key, f"'{name}' must be one of {', '.join(choices)}, not {_shown(value)}.{hint}")
    if value == "":
        raise ShapeError(key, f"'{name}' must not be empty.")
    if isinstance(value, int) and value < 0:
        raise ShapeError(key, f"'{name}' must not be negative.")
    if isinstance(value, str) and "\0" in value:
        raise ShapeError(key, f"'{name}' must not hold a NUL character.")


def _check_table(table: dict[str, object], form: Schema, key: Key, top_level_keys: Collection[str]) -> None:
    known = form.get("properties", {})
    other_keys = form.get("additionalProperties", True)
    for name, value in table.items():
        schema = known.get(name, other_keys)
        if schema is False:
            if key and name in top_level_keys:
                advice = " It is a top-level key, so it must stand above the first [table]."
            else:
                advice = did_you_mean(name, known) or f" The keys here are: {', '.join(known)}."
            raise ShapeError((*key, name), f"unknown key '{name}'.{advice}")
        if schema is not True:
            check_shape(value, schema, (*key, name), top_level_keys)
    for name in form.get("required", ()):
        if name not in table:
            raise ShapeError(key, f"an entry of '{_name(key)}' lacks the key '{name}'.")


def _name(key: Key) -> str:
    """The last part that is no position in a list."""
    names = [part for part in key if isinstance(part, str)]
    return names[-1]


def _shown(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list):
        return "a list"
    if isinstance(value, dict):
        return "a table"
    if isinstance(value, str):
        return repr(value)[:_MAX_SHOWN]
    return str(value)[:_MAX_SHOWN]
