"""The policy that a config file and all that it extends add up to."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from incguard.errors import IncguardError, did_you_mean
from incguard.policy.config_files import open_document
from incguard.policy.document import Document
from incguard.policy.options import RULE_KEYS, SETTINGS, Key, Option, ShapeError, check_table, listed
from incguard.policy.patterns import PatternError
from incguard.policy.selectors import STANDARD_GROUP, Selector, parse_selector

MAX_EXTENDS = 50
# Gives a rule type's options. Raises LookupError, with a message for the user, for an unknown type.
OptionsOf = Callable[[str], Mapping[str, Option]]


class ConfigValue(NamedTuple):
    """A value, and where it was written."""

    value: Any
    document: Document
    key: Key

    def error(self, message: str) -> IncguardError:
        return self.document.error(self.key, message)


class Exemption(NamedTuple):
    """One entry of a rule's `except`."""

    holders: Selector
    targets: Selector
    entry: ConfigValue


class Rule(NamedTuple):
    id: str
    type: str
    severity: str
    reason: str | None
    exemptions: list[Exemption]
    variants: list[str]
    allow_empty: bool
    options: dict[str, Any]  # patterns are Selectors; members and layers are lists of them
    entries: dict[str, ConfigValue]


class Config:
    def __init__(self, document: Document, options_of: OptionsOf) -> None:
        self.document = document
        self.documents: list[Document] = []
        self._settings: dict[str, ConfigValue] = {}
        self._groups: dict[str, ConfigValue] = {}
        self.variants: dict[str, dict[str, Any]] = {}
        self._rules: dict[str, dict[str, ConfigValue]] = {}
        self._absorb(document, ())
        self.groups = {name: listed(entry.value) for name, entry in self._groups.items()}
        for name, entry in self._groups.items():
            if name == STANDARD_GROUP:
                raise entry.error("the group 'std' is built in. Give yours another name.")
            self._selector(entry, f"@{name}")
        self.rules = [self._build_rule(entries, options_of) for entries in self._rules.values()]
        self.exclude = self._optional_selector("exclude")
        self.generated = self._optional_selector("generated")

    def setting(self, name: str) -> Any:
        return self._settings[name].value if name in self._settings else SETTINGS[name].default

    def setting_error(self, name: str, message: str) -> IncguardError:
        return self._settings[name].error(message)

    def is_pack_group(self, name: str) -> bool:
        return name in self._groups and self._groups[name].document.is_pack

    @property
    def root(self) -> str | None:
        """The project root that the config implies. A pack implies none."""
        if entry := self._settings.get("source-root"):
            root = os.path.join(os.path.dirname(entry.document.path), entry.value.replace("\\", "/"))
            if not os.path.isdir(root):
                raise entry.error(f"'source-root' names '{entry.value}', which is not a folder.")
            return root
        return None if self.document.is_pack else os.path.dirname(self.document.path)

    def _absorb(self, document: Document, above: Sequence[str]) -> None:
        self.documents.append(document)
        data = document.data
        try:
            check_table(data, SETTINGS)
        except ShapeError as error:
            raise document.error(error.key, str(error)) from None
        for reference in listed(data.get("extends")):
            try:
                base = open_document(reference.replace("\\", "/"), os.path.dirname(document.name))
            except IncguardError as error:
                raise document.error(("extends",), str(error)) from None
            if base.path in (*above, document.path) or len(self.documents) > MAX_EXTENDS:
                raise document.error(("extends",), f"'extends' loops, or names more than {MAX_EXTENDS} files.")
            self._absorb(base, (*above, document.path))
        self._settings.update({name: ConfigValue(value, document, (name,)) for name, value in data.items()})
        self._groups.update(
            {name: ConfigValue(value, document, ("groups", name)) for name, value in data.get("groups", {}).items()}
        )
        self.variants.update(data.get("variants", {}))
        seen = set()
        for index, table in enumerate(data.get("rule", [])):
            rule_id = table.get("id")
            if not isinstance(rule_id, str) or not re.fullmatch(r"[^\s,\[\]]+", rule_id):
                raise document.error(
                    ("rule", index), "each rule needs an 'id': a string with no space, comma or bracket."
                )
            if rule_id in seen:
                raise document.error(("rule", index, "id"), f"the rule id '{rule_id}' is used twice.")
            seen.add(rule_id)
            entries = {name: ConfigValue(value, document, ("rule", index, name)) for name, value in table.items()}
            self._rules.setdefault(rule_id, {}).update(entries)

    def _build_rule(self, entries: dict[str, ConfigValue], options_of: OptionsOf) -> Rule:
        rule_id = entries["id"].value
        if "type" not in entries:
            hint = did_you_mean(rule_id, self._rules.keys() - {rule_id}, 0.8)
            for name, entry in entries.items():
                if name not in RULE_KEYS and did_you_mean(name, ["type"], 0.7):
                    raise entry.error(f"unknown key '{name}'. Did you mean 'type'?")
            raise entries["id"].error(f"the rule '{rule_id}' has no 'type', and overrides no other rule.{hint}")
        try:
            options = options_of(str(entries["type"].value))
        except LookupError as error:
            raise entries["type"].error(str(error)) from None
        keys = {**RULE_KEYS, **options}
        for name, entry in entries.items():
            try:
                check_table({name: entry.value}, keys, entry.key[:-1])
            except ShapeError as error:
                raise entry.document.error(error.key, str(error)) from None
        for name, option in options.items():
            if option.required and name not in entries:
                raise entries["id"].error(f"the rule '{rule_id}' needs '{name}'. {option.help}")
        full = {name: entries.get(name, entries["id"]._replace(value=option.default)) for name, option in keys.items()}
        variants = listed(full["variants"].value)
        for variant in variants:
            if variant not in self.variants:
                raise full["variants"].error(f"there is no variant '{variant}'.{did_you_mean(variant, self.variants)}")
        return Rule(
            rule_id,
            full["type"].value,
            full["severity"].value,
            full["reason"].value,
            self._exemptions(full["except"]),
            variants,
            full["allow-empty"].value,
            {name: self._option_value(option, full[name]) for name, option in options.items()},
            entries,
        )

    def _exemptions(self, entry: ConfigValue) -> list[Exemption]:
        exemptions = []
        for index, table in enumerate(entry.value or []):
            own = ConfigValue(table, entry.document, (*entry.key, index))
            if "from" not in table and "to" not in table:
                raise own.error("an 'except' entry needs 'from', 'to' or both.")
            holders = self._selector(own, table.get("from", "**"))
            exemptions.append(Exemption(holders, self._selector(own, table.get("to", ["**", "<**>"])), own))
        return exemptions

    def _option_value(self, option: Option, entry: ConfigValue) -> Any:
        if entry.value is None:
            return None
        if option.kind == "patterns":
            return self._selector(entry, entry.value)
        if option.kind == "members":
            return self._members(entry, entry.value)
        if option.kind == "layers":
            shared = [layer for layer in entry.value if isinstance(layer, str) and layer.startswith("!")]
            return [
                self._members(entry, [*listed(layer["independent"]), *shared])
                if isinstance(layer, dict)
                else self._members(entry, [layer, *shared])[0]
                for layer in entry.value
                if layer not in shared
            ]
        return listed(entry.value) if option.kind == "texts" else entry.value

    def _members(self, entry: ConfigValue, members: str | list[Any]) -> list[Selector]:
        written: list[Any] = [members] if isinstance(members, str) else members
        shared = [member for member in written if isinstance(member, str) and member.startswith("!")]
        return [self._selector(entry, [*listed(member), *shared]) for member in written if member not in shared]

    def _selector(self, entry: ConfigValue, texts: str | list[str]) -> Selector:
        try:
            return parse_selector(listed(texts), self.groups)
        except PatternError as error:
            raise entry.error(str(error)) from None

    def _optional_selector(self, name: str) -> Selector | None:
        entry = self._settings.get(name)
        return self._selector(entry, entry.value) if entry and entry.value else None
