"""Scans as bytes. A kernel's take 15 MB so, and several times that as objects."""

from __future__ import annotations

import marshal

from incguard.cpp.conditions import condition_of, plain_condition
from incguard.cpp.definitions import Definition
from incguard.cpp.directive import DirectiveColumns
from incguard.cpp.scan import Fault, Scan
from incguard.cpp.suppressions import SuppressionComment

# This version writes equal values as equal bytes. Later ones record which objects are shared.
_MARSHAL_VERSION = 2


def pack(scan: Scan) -> bytes:
    """marshal takes no named tuple."""
    # Nearly every file takes this way out, here and in `unpack`.
    if not (scan.definitions or scan.suppressions or scan.fault or scan.declared_modules):
        return marshal.dumps((tuple(scan.columns),), _MARSHAL_VERSION)
    definitions = [(each.name, each.body, plain_condition(each.condition)) for each in scan.definitions]
    suppressions = [tuple(each) for each in scan.suppressions]
    fault = tuple(scan.fault or ())
    modules = scan.declared_modules
    return marshal.dumps((tuple(scan.columns), definitions, suppressions, fault, modules), _MARSHAL_VERSION)


def pack_outline(scan: Scan) -> bytes:
    """All that the edges depend on. An edit that only moves ordinary includes to other lines leaves it the same."""
    if not scan.has_only_includes:
        return pack(scan)
    columns = scan.columns
    return marshal.dumps((columns.operands, columns.conditions, columns.after_definition), _MARSHAL_VERSION)


def unpack_operands(data: bytes) -> list[str]:
    """For a caller that needs no more. It spares making the named tuples."""
    columns, *_ = marshal.loads(data)
    operands: list[str] = columns[0]
    return operands


def unpack(data: bytes) -> Scan:
    fields = marshal.loads(data)
    if len(fields) == 1:
        return Scan(DirectiveColumns._make(fields[0]))
    columns, definitions, suppressions, fault, modules = fields
    return Scan(
        DirectiveColumns(*columns),
        [Definition(name, body, condition_of(condition)) for name, body, condition in definitions],
        [SuppressionComment._make(fields) for fields in suppressions],
        Fault._make(fault) if fault else None,
        modules,
    )
