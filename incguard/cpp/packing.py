"""Scans as bytes. A kernel's take 20 MB so, and several times that as objects."""

from __future__ import annotations

import marshal
from functools import lru_cache
from typing import Any

from incguard.cpp.conditions import Clause, Condition
from incguard.cpp.definitions import Definition
from incguard.cpp.directive import Directive
from incguard.cpp.scan import Fault, Scan
from incguard.cpp.suppressions import SuppressionComment

# This version writes equal values as equal bytes. Later ones record which objects are shared.
_MARSHAL_VERSION = 2


def pack(scan: Scan) -> bytes:
    """The line count is left out, so that an edit below the includes gives the same bytes."""
    directives = [_plain_fields(each) for each in scan.directives]
    definitions = [_plain_fields(each) for each in scan.definitions]
    suppressions = [tuple(each) for each in scan.suppressions]
    fault = tuple(scan.fault or ())
    return marshal.dumps((directives, definitions, suppressions, fault), _MARSHAL_VERSION)


def unpack(data: bytes) -> Scan:
    directives, definitions, suppressions, fault = marshal.loads(data)
    return Scan(
        [Directive._make(_with_clauses(fields)) for fields in directives],
        [Definition._make(_with_clauses(fields)) for fields in definitions],
        [SuppressionComment._make(fields) for fields in suppressions],
        Fault._make(fault) if fault else None,
    )


def _plain_fields(item: Directive | Definition) -> tuple[Any, ...]:
    """marshal takes no named tuple. In both of these, the condition is the last field."""
    if not item.condition:
        return tuple(item)
    return (*item[:-1], tuple(map(tuple, item.condition)))


def _with_clauses(fields: tuple[Any, ...]) -> tuple[Any, ...]:
    if not fields[-1]:
        return fields
    return (*fields[:-1], _condition(fields[-1]))


@lru_cache(maxsize=1 << 12)
def _condition(clauses: tuple[tuple[str, bool], ...]) -> Condition:
    return tuple(map(Clause._make, clauses))
