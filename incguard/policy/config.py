"""The policy that a config file and all that it extends add up to."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from incguard.errors import IncguardError, did_you_mean
from incguard.fs.disk import DiskSnapshot
from incguard.fs.snapshot import Snapshot
from incguard.policy.document import PYPROJECT, ConfigValue, Declaration, Document, parse_toml, tool_section
from incguard.policy.options import SETTINGS, check_table, listed
from incguard.policy.rules import OptionsOf, Rule, RuleBuilder, RuleTable, selector_at
from incguard.policy.selectors import STANDARD_GROUP, Selector
from incguard.shapes import ShapeError

MAX_EXTENDS = 50
# A suppression lists ids between brackets, with commas.
_RULE_ID = r"[^\s,\[\]]+"


class Settled(NamedTuple):
    """What the user has looked at."""

    files: Selector | None = None  # and spellings
    # Files, and those with no folder that they may include.
    pairs: Sequence[tuple[Selector, Selector]] = ()


class Config:
    def __init__(self, document: Document, options_of: OptionsOf, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self.document = document
        self.documents: list[Document] = []
        self.variants: dict[str, dict[str, Any]] = {}
        self._settings: dict[str, ConfigValue] = {}
        self._groups: dict[str, ConfigValue] = {}
        self._rule_tables: dict[str, RuleTable] = {}
        self._add_document(document, extended_by=())

        self.groups = {name: listed(group.value) for name, group in self._groups.items()}
        self._check_groups()
        self._builder = RuleBuilder(options_of, self.groups, self.variants.keys(), self._rule_tables.keys())
        self.rules = [self._builder.build(table) for table in self._rule_tables.values()]
        self.exclude = self._optional_selector("exclude")
        self.generated = self._optional_selector("generated")
        self.settled = self._settled()

    def setting(self, name: str) -> Any:
        if name in self._settings:
            return self._settings[name].value
        return SETTINGS[name].default

    def setting_error(self, name: str, message: str) -> IncguardError:
        return self._settings[name].declared_at.error(message)

    def rule_with(self, rule: Rule, written: Mapping[str, Any]) -> Rule:
        """As it would be if these options were written in place of its own."""
        table = self._rule_tables[rule.id]
        changed = self._builder.build(table | {name: table[name]._replace(value=written[name]) for name in written})
        return rule._replace(options=rule.options | {name: changed.options[name] for name in written})

    def is_pack_group(self, name: str) -> bool:
        return name in self._groups and self._groups[name].declared_at.is_in_pack

    @property
    def root(self) -> str | None:
        """The project root that the config implies. A pack implies none."""
        if entry := self._settings.get("source-root"):
            folder = os.path.dirname(entry.declared_at.path)
            root = os.path.join(folder, entry.value.replace("\\", "/"))
            if not self._snapshot.is_folder(root):
                raise entry.declared_at.error(f"'source-root' names '{entry.value}', which is not a folder.")
            return root
        if self.document.is_pack:
            return None
        return os.path.dirname(self.document.path)

    def _add_document(self, document: Document, extended_by: Sequence[str]) -> None:
        """What the document extends is added first, so that its own values override theirs."""
        self.documents.append(document)
        data = document.data
        try:
            check_table(data, SETTINGS)
        except ShapeError as error:
            raise document.error(error.key, str(error)) from None
        for reference in listed(data.get("extends")):
            self._add_base(reference, document, (*extended_by, document.path))

        top = Declaration(document, ())
        self._settings.update(top.values_of(data))
        self._groups.update(top.child("groups").values_of(data.get("groups", {})))
        self.variants.update(data.get("variants", {}))
        self._add_rule_tables(data.get("rule", []), top.child("rule"))

    def _add_base(self, reference: str, document: Document, extended_by: Sequence[str]) -> None:
        try:
            base = open_document(self._snapshot, reference.replace("\\", "/"), os.path.dirname(document.name))
        except IncguardError as error:
            raise document.error(("extends",), str(error)) from None
        if base.path in extended_by or len(self.documents) > MAX_EXTENDS:
            raise document.error(("extends",), f"'extends' loops, or names more than {MAX_EXTENDS} files.")
        self._add_document(base, extended_by)

    def _add_rule_tables(self, tables: Sequence[dict[str, Any]], array: Declaration) -> None:
        """A table with the id of an earlier file's rule overrides that rule key by key."""
        seen = set()
        for index, table in enumerate(tables):
            declared_at = array.child(index)
            rule_id = table.get("id")
            if not isinstance(rule_id, str) or not re.fullmatch(_RULE_ID, rule_id):
                raise declared_at.error("each rule needs an 'id': a string with no space, comma or bracket.")
            if rule_id in seen:
                raise declared_at.child("id").error(f"the rule id '{rule_id}' is used twice.")
            seen.add(rule_id)
            self._rule_tables.setdefault(rule_id, {}).update(declared_at.values_of(table))

    def _check_groups(self) -> None:
        for name, group in self._groups.items():
            if name == STANDARD_GROUP:
                raise group.declared_at.error("the group 'std' is built in. Give yours another name.")
            # A bad pattern is an error even in a group that no rule uses.
            selector_at(group.declared_at, f"@{name}", self.groups)

    def _settled(self) -> Settled:
        entry = self._settings.get("settled")
        if entry is None:
            return Settled()
        patterns = []
        pairs = []
        items: list[Any] = listed(entry.value)
        for index, item in enumerate(items):
            if isinstance(item, str):
                patterns.append(item)
                continue
            at = entry.declared_at.child(index)
            pairs.append((selector_at(at, item["from"], self.groups), selector_at(at, item["to"], self.groups)))
        return Settled(selector_at(entry.declared_at, patterns, self.groups) if patterns else None, pairs)

    def _optional_selector(self, name: str) -> Selector | None:
        entry = self._settings.get(name)
        if entry is None or not entry.value:
            return None
        return selector_at(entry.declared_at, entry.value, self.groups)


# Finding config files, and the packs that come with the package.

CONFIG_NAMES = ("incguard.toml", ".incguard.toml", PYPROJECT)
MAX_CONFIG_BYTES = 4 << 20
_PACKAGE_FOLDER = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


def _pack_folder() -> str:
    """A wheel holds the packs inside the package. In a checkout they lie beside it."""
    shipped = os.path.join(_PACKAGE_FOLDER, "rules")
    if DiskSnapshot().exists(shipped):
        return shipped
    return os.path.join(os.path.dirname(_PACKAGE_FOLDER), "rules")


def pack_names() -> list[str]:
    files = DiskSnapshot().list_folder(_pack_folder()).files
    return sorted(name.removesuffix(".toml") for name in files if name.endswith(".toml"))


def open_pack(name: str) -> Document:
    path = os.path.join(_pack_folder(), f"{name}.toml")
    # Packs are a part of the program, and not of any project's snapshot.
    return Document(DiskSnapshot().read_text(path), path, f"pack {name}", is_pack=True)


def read_document(snapshot: Snapshot, path: str, name: str) -> Document:
    text = snapshot.read_text(path, MAX_CONFIG_BYTES)
    return Document(text, path, name, snapshot.real_path(path))


def open_document(snapshot: Snapshot, reference: str, folder: str = "") -> Document:
    """A pack, or a config file relative to `folder`."""
    packs = pack_names()
    if reference in packs:
        return open_pack(reference)
    path = os.path.join(folder, reference)
    if snapshot.exists(path):
        return read_document(snapshot, path, os.path.normpath(path))
    hint = did_you_mean(reference, packs, 0.6)
    if not hint:
        hint = f" The packs are: {', '.join(packs)}."
    raise IncguardError(f"{reference}: no such config file or pack.{hint}")


def find_config(snapshot: Snapshot, folder: str) -> str | None:
    """The nearest config at or above `folder`."""
    while True:
        path = config_in(snapshot, folder)
        if path:
            return path
        parent = os.path.dirname(folder)
        if parent == folder:
            return None
        folder = parent


def config_in(snapshot: Snapshot, folder: str) -> str | None:
    for name in CONFIG_NAMES:
        path = os.path.join(folder, name)
        if is_config(snapshot, path):
            return path
    return None


def configs_among(snapshot: Snapshot, root: str, paths: Iterable[str]) -> list[str]:
    configs = []
    for path in paths:
        # The first test is the quick one, and `paths` may be a whole tree.
        has_config_name = path.endswith(CONFIG_NAMES) and os.path.basename(path) in CONFIG_NAMES
        if has_config_name and is_config(snapshot, os.path.join(root, path)):
            configs.append(path)
    return sorted(configs)


def is_config(snapshot: Snapshot, path: str) -> bool:
    """For a path with one of the CONFIG_NAMES.

    Raises IncguardError where that cannot be known, since to pass the file over might apply the wrong rules.
    """
    target = snapshot.link_target(path)
    if target is not None and not snapshot.exists(path):
        raise IncguardError(
            f"{path}: it is a link to {target}, which does not exist. Restore that file, or remove the link."
        )
    if not snapshot.is_file(path):
        return False
    if os.path.basename(path) == PYPROJECT:
        return _configures_incguard(snapshot, path)
    return True


def _configures_incguard(snapshot: Snapshot, pyproject: str) -> bool:
    try:
        data = parse_toml(snapshot.read_text(pyproject, MAX_CONFIG_BYTES), pyproject)
    except IncguardError as error:
        advice = "It may hold a [tool.incguard] table. Fix it, or choose the rules with `incguard check --config`."
        raise IncguardError(f"{error}\n{advice}") from None
    # An [incguard] table is a slip. It counts, so that opening the file says what is wrong.
    return tool_section(data) is not None or "incguard" in data
