"""The kinds of value that a config key can take. Validation and the JSON Schema both come from these."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from incguard.shapes import Key, Schema, ShapeError, Validator, nearest_key, table_of

_STRING: Schema = {"type": "string", "minLength": 1}
_STRINGS: Schema = {"type": "array", "items": _STRING}
_PATTERNS: Schema = {"anyOf": [_STRING, _STRINGS]}

_MEMBERS: Schema = {"anyOf": [_STRING, {"type": "array", "items": _PATTERNS}]}
_INCLUDE_DIRS: Schema = {
    "type": "array",
    "items": {"anyOf": [_STRING, table_of({"prefix": _STRING, "dir": _STRING}, "prefix", "dir")]},
}
_SHAPES: dict[str, Schema] = {
    "flag": {"type": "boolean"},
    "count": {"type": "integer", "minimum": 0},
    "text": _STRING,
    "texts": _PATTERNS,
    "patterns": _PATTERNS,
    "members": _MEMBERS,
    "pattern-table": {"type": "object", "additionalProperties": _PATTERNS},
    "table": {"type": "object", "additionalProperties": _PATTERNS},
    "layers": {
        "type": "array",
        "items": {"anyOf": [_STRING, _STRINGS, table_of({"independent": _MEMBERS}, "independent")]},
    },
    "settled": {
        "anyOf": [
            _STRING,
            {
                "type": "array",
                "items": {"anyOf": [_STRING, table_of({"from": _PATTERNS, "to": _PATTERNS}, "from", "to")]},
            },
        ]
    },
    "exceptions": {"type": "array", "items": table_of({"from": _PATTERNS, "to": _PATTERNS, "reason": _STRING})},
    "include-dirs": _INCLUDE_DIRS,
    "groups": {"type": "object", "additionalProperties": _PATTERNS},
    "variants": {
        "type": "object",
        "additionalProperties": table_of({"define": _STRINGS, "undefine": _STRINGS, "include-dirs": _INCLUDE_DIRS}),
    },
    "rules": {"type": "array", "items": {"type": "object"}},
}


class Option(NamedTuple):
    """One key of a rule. `kind` is "patterns", "flag", "count", "text" or "texts"."""

    kind: str
    help: str
    required: bool = False
    default: Any = None
    choices: tuple[str, ...] = ()
    unless: str = ""  # a flag with which it is not required

    @property
    def schema(self) -> Schema:
        schema = dict(_SHAPES[self.kind])
        if self.choices:
            schema["enum"] = list(self.choices)
        return schema


SETTINGS = {
    "extends": Option("texts", "Packs or other config files to start from."),
    "source-root": Option("text", "The project root, relative to this file."),
    "inputs": Option("texts", "What to read when the command line names nothing: paths, or patterns."),
    "include-dirs": Option("include-dirs", "The search path. Without one, it is inferred."),
    "exclude": Option("patterns", "Files that are not read. Includes that lead to them still count."),
    "generated": Option("patterns", "Headers that the build writes. They count as outside the project."),
    "endings": Option("texts", "More file extensions to read as sources."),
    "ignore-case": Option("flag", "Resolve includes and match spellings as Windows does.", default=False),
    "settled": Option("settled", "Files and includes that you have looked at, so need no coverage warning."),
    "harmless-flags": Option("texts", "Prefixes of compile flags that have no effect on includes."),
    "baseline": Option("text", "The baseline file.", default="incguard-baseline.json"),
    "new-sources": Option(
        "text",
        "The severity when one more file pulls in a baselined include.",
        default="error",
        choices=("error", "warning"),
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
    "except": Option("exceptions", "Includes that this rule ignores."),
    "variants": Option("texts", "Check the rule under each of these [variants] of the config."),
    "allow-empty": Option("flag", "Allow patterns and exceptions that match nothing.", default=False),
}


def listed(value: str | list[str] | None) -> list[str]:
    """Wherever a config takes a list of strings, it takes one string too."""
    if value is None:
        return []
    if isinstance(value, str):
        return [value]
    return value


def check_table(table: Mapping[str, Any], options: Mapping[str, Option], key: Key = ()) -> None:
    """Raises ShapeError for an unknown key or a wrong value. Keys that are required may come from another file."""
    properties = {name: option.schema for name, option in options.items()}
    try:
        Validator("a table", _advice_for_unknown).check(table, table_of(properties), key)
    except ShapeError as error:
        if error.key == ("rule",):
            raise ShapeError(error.key, f"{error} Write each rule under [[rule]], with two brackets.") from None
        raise


def _advice_for_unknown(key: Key, known: Collection[str]) -> str:
    if len(key) > 1 and key[-1] in SETTINGS:
        return " It is a top-level key, so it must stand above the first [table]."
    return nearest_key(key, known)


# The config's JSON Schema, made from the same tables that validate it.

Options = Mapping[str, Option]


def config_schema(rule_types: Mapping[str, Options]) -> Schema:
    properties = _properties(SETTINGS)
    properties["rule"]["items"] = _rule_schema(rule_types)
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "incguard configuration",
        "type": "object",
        "properties": properties,
        "additionalProperties": False,
    }


def _rule_schema(rule_types: Mapping[str, Options]) -> Schema:
    """Only `id` is required of a rule, since one that overrides another gives just the keys that change."""
    properties = _properties(RULE_KEYS)
    properties["type"]["examples"] = list(rule_types)
    return {
        "type": "object",
        "required": ["id"],
        "properties": properties,
        "allOf": [_rule_type_schema(name, options) for name, options in rule_types.items()],
    }


def _rule_type_schema(name: str, options: Options) -> Schema:
    # The common keys have their shapes in the rule's schema. Here they need only be allowed.
    common_keys = dict.fromkeys(RULE_KEYS, True)
    return {
        "if": {"properties": {"type": {"const": name}}, "required": ["type"]},
        "then": {"properties": {**common_keys, **_properties(options)}, "additionalProperties": False},
    }


def _properties(options: Options) -> dict[str, Schema]:
    properties = {}
    for name, option in options.items():
        schema = {"description": option.help, **option.schema}
        if option.default is not None:
            schema["default"] = option.default
        properties[name] = schema
    return properties
