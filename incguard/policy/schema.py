"""The config's JSON Schema, made from the same tables that validate it."""

from __future__ import annotations

from collections.abc import Mapping

from incguard.policy.options import RULE_KEYS, SETTINGS, Option, Schema


def config_schema(rule_types: Mapping[str, Mapping[str, Option]]) -> Schema:
    """Only `id` is required of a rule, since one that overrides another gives just the keys that change."""
    typed = [
        {
            "if": {"properties": {"type": {"const": name}}, "required": ["type"]},
            "then": {
                "properties": {**dict.fromkeys(RULE_KEYS, True), **_properties(options)},
                "additionalProperties": False,
            },
        }
        for name, options in rule_types.items()
    ]
    rule = {"type": "object", "required": ["id"], "properties": _properties(RULE_KEYS), "allOf": typed}
    rule["properties"]["type"]["examples"] = list(rule_types)  # type: ignore[index]
    properties = _properties(SETTINGS)
    properties["rule"]["items"] = rule
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "incguard configuration",
        "type": "object",
        "properties": properties,
        "additionalProperties": False,
    }


def _properties(options: Mapping[str, Option]) -> dict[str, Schema]:
    return {
        name: {
            "description": option.help,
            **option.schema,
            **({} if option.default is None else {"default": option.default}),
        }
        for name, option in options.items()
    }
