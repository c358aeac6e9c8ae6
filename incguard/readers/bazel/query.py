"""The output of `bazel query --output=streamed_jsonproto`: one target on each line, with all macros expanded."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from incguard.errors import IncguardError
from incguard.fs.files import cause_of
from incguard.fs.paths import relative_path
from incguard.fs.snapshot import Snapshot, Tree
from incguard.fs.text import decode, parse_json, to_nfc
from incguard.readers.bazel.build_files import build_files, is_build_file, workspace_names
from incguard.readers.bazel.rules import CC_KINDS, SELECTED, Label, Origin, Rule, Unread, Workspaces

COMMAND = "bazel query '//...:*' --output=streamed_jsonproto"


@lru_cache(maxsize=2)
def read_query(snapshot: Snapshot, path: str, tree: Tree) -> Workspaces:
    """Raises IncguardError. The reader of sources and the rule both need it, so it is kept."""
    name = relative_path(path)
    remedy = f"To make it, run:\n  {COMMAND} > {name}"
    try:
        lines = decode(b"".join(snapshot.read_pieces(path))).split("\n")
    except OSError as error:
        raise IncguardError(f"{name}: cannot be read: {cause_of(error)}. {remedy}") from None
    entries = []
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                entries.append(_entry(parse_json(line, name)))
        except (IncguardError, KeyError, TypeError, AttributeError):
            raise IncguardError(f"{name}:{number}: it is cut off, or is not as Bazel writes it. {remedy}") from None

    by_folder = build_files(tree)
    names = workspace_names(tree)
    known = list(filter(None, entries))
    without_rules = Workspaces((), names, ())
    labels = [without_rules.label(entry.name, Label("", "", "")) for entry in known]
    rules = list(_rules(known, labels, by_folder))
    if not rules:
        raise IncguardError(f"{name}: it has no rule of this project. {remedy}")
    left_out = sorted(by_folder.keys() - {label.folder for label in labels})
    unread = [Unread(by_folder[folder], 1, f"{name} has nothing of this package") for folder in left_out]
    return Workspaces(rules, names, unread)


class _Entry(NamedTuple):
    name: str
    kind: str
    line: int
    attributes: dict[str, list[str]]


def _entry(data: Any) -> _Entry | None:
    if data["type"] == "PACKAGE_GROUP":
        group = data["packageGroup"]
        attributes = {"packages": group.get("containedPackage", []), "includes": group.get("includedPackageGroup", [])}
        return _Entry(group["name"], "package_group", 1, attributes)
    if data["type"] == "SOURCE_FILE" and is_build_file(data["sourceFile"]["name"].rpartition(":")[2]):
        return _Entry(data["sourceFile"]["name"], "package", 1, {"features": data["sourceFile"].get("feature", [])})
    if data["type"] != "RULE":
        return None
    rule = data["rule"]
    attributes = {each["name"]: _strings(each) for each in rule.get("attribute", ()) if each["name"][:1].isalpha()}
    attributes["outs"] = [each.rpartition(":")[2] for each in rule.get("ruleOutput", ())]
    if rule["ruleClass"] == "alias":
        # A select() has no value there.
        attributes["actual"] = attributes.get("actual") or rule.get("ruleInput", [])
    # The branches of a select() are joined, so what one of them defines is not certain.
    has_select = any(each["name"] == "$config_dependencies" and _strings(each) for each in rule.get("attribute", ()))
    for name in ("copts", "defines", "local_defines") if has_select else ():
        attributes[name] = [SELECTED, *attributes.get(name, []), SELECTED]
    line = re.search(r":(\d+)(:\d+)?$", rule.get("location", ""))
    return _Entry(to_nfc(rule["name"]), rule["ruleClass"], int(line[1]) if line else 1, attributes)


def _strings(attribute: Any) -> list[str]:
    branches = [each for part in attribute.get("selectorList", {}).get("elements", ()) for each in part["entries"]]
    values = [attribute, *branches]
    if attribute.get("type") == "BOOLEAN":
        return ["1" if attribute.get("booleanValue") else "0"]
    texts = [text for each in values for text in (*each.get("stringListValue", ()), each.get("stringValue"))]
    return [to_nfc(text) for text in texts if text]


def _rules(entries: list[_Entry], labels: list[Label], by_folder: Mapping[str, str]) -> Iterator[Rule]:
    packages = {label.folder: entry for label, entry in zip(labels, entries) if entry.kind == "package"}
    for label, (_, kind, line, attributes) in zip(labels, entries):
        if label.is_foreign or kind == "package":
            continue
        path = by_folder.get(label.folder, f"{label.folder}BUILD")
        origin = Origin.NATIVE if kind in (*CC_KINDS, "alias", "filegroup", "genrule") else Origin.RULE
        [name_in_file, *_] = attributes.get("generator_name") or [label.name]
        if label.folder in packages:
            attributes["package_features"] = packages[label.folder].attributes["features"]
        is_of_macro = bool(attributes.get("generator_name"))
        yield Rule(label, kind, origin, attributes, path, line, name_in_file, is_of_macro, name_in_file == label.name)
