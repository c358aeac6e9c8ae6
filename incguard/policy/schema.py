"""The config's JSON Schema, made from the same tables that validate it."""

from __future__ import annotations

from collections.abc import Mapping

from incguard.policy.options import RULE_KEYS, SETTINGS, Option
from incguard.shapes import Schema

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
