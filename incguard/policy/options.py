"""The kinds of value that a config key can take. Validation and the JSON Schema both come from these."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from incguard.errors import did_you_mean

Key = tuple[str | int, ...]
Schema = dict[str, Any]

_STRING: Schema = {"type": "string", "minLength": 1}
_STRINGS: Schema = {"type": "array", "items": _STRING}
_PATTERNS: Schema = {"anyOf": [_STRING, _STRINGS]}


def _table(properties: Mapping[str, Schema], *required: str) -> Schema:
    return {"type": "object", "properties": properties, "required": list(required), "additionalProperties": False}


_MEMBERS: Schema = {"anyOf": [_STRING, {"type": "array", "items": _PATTERNS}]}
_INCLUDE_DIRS: Schema = {
    "type": "array",
    "items": {"anyOf": [_STRING, _table({"prefix": _STRING, "dir": _STRING}, "prefix", "dir")]},
}
_SHAPES: dict[str, Schema] = {
    "flag": {"type": "boolean"},
    "count": {"type": "integer", "minimum": 0},
    "text": _STRING,
    "texts": _PATTERNS,
    "patterns": _PATTERNS,
    "members": _MEMBERS,
    "layers": {
        "type": "array",
        "items": {"anyOf": [_STRING, _STRINGS, _table({"independent": _MEMBERS}, "independent")]},
    },
    "exceptions": {"type": "array", "items": _table({"from": _PATTERNS, "to": _PATTERNS, "reason": _STRING})},
    "include-dirs": _INCLUDE_DIRS,
    "groups": {"type": "object", "additionalProperties": _PATTERNS},
    "variants": {
        "type": "object",
        "additionalProperties": _table({"define": _STRINGS, "undefine": _STRINGS, "include-dirs": _INCLUDE_DIRS}),
    },
    "rules": {"type": "array", "items": {"type": "object"}},
}
_TYPES: dict[str, tuple[type, str]] = {
    "string": (str, "a string"),
    "integer": (int, "a whole number"),
    "boolean": (bool, "true or false"),
    "array": (list, "a list"),
    "object": (dict, "a table"),
}


class Option(NamedTuple):
    """One key of a rule. `kind` is "patterns", "flag", "count", "text" or "texts"."""

    kind: str
    help: str
    required: bool = False
    default: Any = None
    choices: tuple[str, ...] = ()

    @property
    def schema(self) -> Schema:
        return {**_SHAPES[self.kind], **({"enum": list(self.choices)} if self.choices else {})}


SETTINGS = {
    "extends": Option("texts", "Packs or other config files to start from."),
    "source-root": Option("text", "The project root, relative to this file."),
    "inputs": Option("texts", "What to read when the command line names nothing: paths, or patterns."),
    "include-dirs": Option("include-dirs", "The search path. Without one, it is inferred."),
    "exclude": Option("patterns", "Files that are not read. Includes that lead to them still count."),
    "generated": Option("patterns", "Files or spellings that are always external, built or not."),
    "baseline": Option("text", "The baseline file.", default="incguard-baseline.json"),
    "new-sources": Option(
        "text", "The severity of a new route to a baselined include.", default="error", choices=("error", "warning")
    ),
    "groups": Option("groups", "Named lists of patterns, used as @name."),
    "variants": Option("variants", "Named build configurations."),
    "rule": Option("rules", "The rules."),
}
RULE_KEYS = {
    "id": Option("text", "The rule's name in reports, baselines and suppressions.", required=True),
    "type": Option("text", "The rule type.", required=True),
    "severity": Option("text", "What a finding counts as.", default="error", choices=("error", "warning", "off")),
    "reason": Option("text", "Why the rule exists. Shown with each finding."),
    "except": Option("exceptions", "Includes that this rule does not see."),
    "variants": Option("texts", "Check the rule under each of these variants."),
    "allow-empty": Option("flag", "Allow patterns and exceptions that match nothing.", default=False),
}


class ShapeError(Exception):
    def __init__(self, key: Key, message: str) -> None:
        super().__init__(message)
        self.key = key


def listed(value: str | list[str] | None) -> list[str]:
    return [value] if isinstance(value, str) else value or []


def check_table(table: Mapping[str, Any], options: Mapping[str, Option], key: Key = ()) -> None:
    """Raises ShapeError for an unknown key or a wrong value. Keys that are required may come from another file."""
    check_shape(table, _table({name: option.schema for name, option in options.items()}), key)


def check_shape(value: object, schema: Schema, key: Key) -> None:
    """The small part of JSON Schema that the shapes use; the jsonschema package takes longer to import than a run."""
    name = next((part for part in reversed(key) if isinstance(part, str)), "")
    forms = schema.get("anyOf", [schema])
    form = next((form for form in forms if type(value) is _TYPES[form["type"]][0]), None)
    if form is None:
        subject = f"each entry of '{name}'" if isinstance(key[-1], int) else f"'{name}'"
        wanted = " or ".join(dict.fromkeys(_TYPES[form["type"]][1] for form in forms))
        advice = " Write each rule under [[rule]], with two brackets." if key == ("rule",) else ""
        raise ShapeError(key, f"{subject} must be {wanted}, not {_shown(value)}.{advice}")
    if "enum" in form and value not in form["enum"]:
        hint = did_you_mean(str(value), form["enum"])
        raise ShapeError(key, f"'{name}' must be one of {', '.join(form['enum'])}, not {_shown(value)}.{hint}")
    if value == "" or (isinstance(value, int) and value < 0):
        raise ShapeError(key, f"'{name}' must not be {'empty' if value == '' else 'negative'}.")
    if isinstance(value, str) and "\0" in value:
        raise ShapeError(key, f"'{name}' must not hold a NUL character.")
    if isinstance(value, list):
        for index, item in enumerate(value):
            check_shape(item, form["items"], (*key, index))
    elif isinstance(value, dict):
        properties = form.get("properties", {})
        for child, item in value.items():
            child_schema = properties.get(child) or form.get("additionalProperties", True)
            if child_schema is False:
                raise ShapeError((*key, child), f"unknown key '{child}'.{_advice_for_key(child, properties, key)}")
            if child_schema is not True:
                check_shape(item, child_schema, (*key, child))
        for needed in form.get("required", ()):
            if needed not in value:
                raise ShapeError(key, f"an entry of '{name}' lacks the key '{needed}'.")


def _advice_for_key(name: str, known: Mapping[str, Schema], parent: Key) -> str:
    if parent and name in SETTINGS:
        return " It is a top-level key, so it must stand above the first [table]."
    return did_you_mean(name, known) or f" The keys here are: {', '.join(known)}."


def _shown(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, (list, dict)):
        return "a list" if isinstance(value, list) else "a table"
    return repr(value)[:60] if isinstance(value, str) else str(value)[:60]
