"""A rule, and how it is made from the config's [[rule]] tables."""

from collections.abc import Callable, Mapping, Sequence
from collections.abc import Set as AbstractSet
from typing import Any, NamedTuple

from incguard.errors import did_you_mean
from incguard.fs.text import to_nfc
from incguard.policy.document import ConfigValue, Declaration
from incguard.policy.options import RULE_KEYS, Option, check_table, listed
from incguard.policy.patterns import PatternError
from incguard.policy.selectors import Selector, parse_selector
from incguard.shapes import ShapeError

# Gives a rule type's options. Raises LookupError, with a message for the user, for an unknown type.
OptionsOf = Callable[[str], Mapping[str, Option]]
# The keys that are written for one rule id, in whichever files.
RuleTable = dict[str, ConfigValue]
Groups = Mapping[str, list[str]]

_ANY_FILE = "**"
_ANY_FILE_OR_EXTERNAL = ["**", "<**>"]


class Exemption:
    """One entry of a rule's `except`. Two entries are never equal, even if they say the same."""

    def __init__(self, includers: Selector, targets: Selector, declared_at: Declaration) -> None:
        self.includers = includers
        self.targets = targets
        self.declared_at = declared_at


class Rule(NamedTuple):
    id: str
    type: str
    severity: str
    reason: str | None
    exemptions: list[Exemption]
    variants: list[str]
    allow_empty: bool
    options: dict[str, Any]  # patterns are Selectors; members and layers are lists of them
    declared_at: Declaration  # its id, in the last file that declares or overrides it
    options_declared_at: dict[str, Declaration]  # for the options that are not left at their defaults


def selector_at(declared_at: Declaration, patterns: str | list[str], groups: Groups) -> Selector:
    try:
        return parse_selector(listed(patterns), groups)
    except PatternError as error:
        raise declared_at.error(str(error)) from None


class RuleBuilder:
    """For the rules of one config, which has these groups, variants and rule ids."""

    def __init__(
        self, options_of: OptionsOf, groups: Groups, variants: AbstractSet[str], rule_ids: AbstractSet[str]
    ) -> None:
        self._options_of = options_of
        self._groups = groups
        self._variants = variants
        self._rule_ids = rule_ids

    def build(self, table: RuleTable) -> Rule:
        options = self._options_of_type(table)
        _check_keys(table, options)
        full = _with_defaults(table, {**RULE_KEYS, **options})
        return Rule(
            id=full["id"].value,
            type=full["type"].value,
            severity=full["severity"].value,
            reason=full["reason"].value,
            variants=self._known_variants(full["variants"]),
            exemptions=self._exemptions(full["except"]),
            allow_empty=full["allow-empty"].value,
            options={name: self._option_value(option, full[name]) for name, option in options.items()},
            declared_at=table["id"].declared_at,
            options_declared_at={name: entry.declared_at for name, entry in table.items() if name in options},
        )

    def _options_of_type(self, table: RuleTable) -> Mapping[str, Option]:
        if "type" not in table:
            raise self._missing_type_error(table)
        try:
            return self._options_of(str(table["type"].value))
        except LookupError as error:
            raise table["type"].declared_at.error(str(error)) from None

    def _missing_type_error(self, table: RuleTable) -> Exception:
        for name, entry in table.items():
            if name not in RULE_KEYS and did_you_mean(name, ["type"], 0.7):
                return entry.declared_at.error(f"unknown key '{name}'. Did you mean 'type'?")
        rule_id = table["id"].value
        hint = did_you_mean(rule_id, self._rule_ids - {rule_id}, 0.8)
        return table["id"].declared_at.error(f"the rule '{rule_id}' has no 'type', and overrides no other rule.{hint}")

    def _known_variants(self, entry: ConfigValue) -> list[str]:
        variants = listed(entry.value)
        for variant in variants:
            if variant not in self._variants:
                hint = did_you_mean(variant, self._variants)
                raise entry.declared_at.error(f"there is no variant '{variant}'.{hint}")
        return variants

    def _exemptions(self, entry: ConfigValue) -> list[Exemption]:
        exemptions = []
        for index, table in enumerate(entry.value or []):
            declared_at = entry.declared_at.child(index)
            if "from" not in table and "to" not in table:
                raise declared_at.error("an 'except' entry needs 'from', 'to' or both.")
            includers = selector_at(declared_at, table.get("from", _ANY_FILE), self._groups)
            targets = selector_at(declared_at, table.get("to", _ANY_FILE_OR_EXTERNAL), self._groups)
            exemptions.append(Exemption(includers, targets, declared_at))
        return exemptions

    def _option_value(self, option: Option, entry: ConfigValue) -> Any:
        if entry.value is None:
            return None
        if option.kind == "patterns":
            return selector_at(entry.declared_at, entry.value, self._groups)
        if option.kind == "members":
            return self._members(entry.declared_at, listed(entry.value))
        if option.kind == "layers":
            return self._layers(entry.declared_at, entry.value)
        if option.kind == "texts":
            return listed(entry.value)
        if option.kind == "pattern-table":
            rows = entry.declared_at.values_of(entry.value).items()
            return {key: selector_at(row.declared_at, row.value, self._groups) for key, row in rows}
        if option.kind == "table":
            return {to_nfc(key): list(map(to_nfc, listed(row))) for key, row in entry.value.items()}
        return entry.value

    def _members(self, declared_at: Declaration, written: Sequence[Any]) -> list[Selector]:
        members, exclusions = _split_off_exclusions(written)
        return [selector_at(declared_at, [*listed(member), *exclusions], self._groups) for member in members]

    def _layers(self, declared_at: Declaration, written: Sequence[Any]) -> list[Selector | list[Selector]]:
        layers, exclusions = _split_off_exclusions(written)
        selectors: list[Selector | list[Selector]] = []
        for layer in layers:
            if isinstance(layer, dict):
                selectors.append(self._members(declared_at, [*listed(layer["independent"]), *exclusions]))
            else:
                selectors.append(selector_at(declared_at, [*listed(layer), *exclusions], self._groups))
        return selectors


def _check_keys(table: RuleTable, options: Mapping[str, Option]) -> None:
    keys = {**RULE_KEYS, **options}
    for name, entry in table.items():
        # One key at a time, since each may come from another file.
        table_key = entry.declared_at.key[:-1]
        try:
            check_table({name: entry.value}, keys, table_key)
        except ShapeError as error:
            raise entry.declared_at.document.error(error.key, str(error)) from None
    rule_id = table["id"]
    for name, option in options.items():
        is_excused = option.unless in table and table[option.unless].value
        if option.required and name not in table and not is_excused:
            raise rule_id.declared_at.error(f"the rule '{rule_id.value}' needs '{name}'. {option.help}")


def _with_defaults(table: RuleTable, keys: Mapping[str, Option]) -> RuleTable:
    declared_at = table["id"].declared_at
    defaults = {name: ConfigValue(option.default, declared_at) for name, option in keys.items()}
    return {**defaults, **table}


def _split_off_exclusions(written: Sequence[Any]) -> tuple[list[Any], list[str]]:
    """In a list of members or layers, an item that starts with '!' applies to all the others."""
    exclusions = [item for item in written if isinstance(item, str) and item.startswith("!")]
    others = [item for item in written if item not in exclusions]
    return others, exclusions
