"""The names of the standard library, by header. They are the same on every machine, unlike its files."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from importlib import resources
from typing import NamedTuple

# The commonest members, by which a file may use one of these types without naming it.
MEMBERS = {
    "<array>": "at fill",
    "<atomic>": "load store exchange fetch_add fetch_sub compare_exchange_strong compare_exchange_weak",
    "<chrono>": "count time_since_epoch",
    "<condition_variable>": "wait wait_for wait_until notify_one notify_all",
    "<deque>": "push_back push_front pop_back pop_front",
    "<list>": "push_back push_front pop_back pop_front splice",
    "<map>": "find insert emplace erase count lower_bound",
    "<memory>": "get reset release",
    "<mutex>": "lock unlock try_lock",
    "<optional>": "has_value value value_or",
    "<queue>": "push pop",
    "<set>": "find insert emplace erase count lower_bound",
    "<sstream>": "str",
    "<string>": "c_str substr append length",
    "<thread>": "join joinable detach",
    "<unordered_map>": "find insert emplace erase count",
    "<unordered_set>": "find insert emplace erase count",
    "<utility>": "first second",
    "<vector>": "push_back emplace_back pop_back resize reserve",
}
# No library has a C++ header that does without these.
IN_EVERY_CPP_HEADER = frozenset(
    """NULL size_t std::addressof std::declval std::forward std::initializer_list std::make_pair std::move
    std::nullptr_t std::pair std::ptrdiff_t std::size_t std::swap""".split()  # noqa: SIM905
)


class StandardLibrary(NamedTuple):
    names: Mapping[str, frozenset[str]]  # by header, as an external's path. As in `Facts.mentions`.
    headers: Mapping[str, frozenset[str]]  # by name


@cache
def standard_library() -> StandardLibrary:
    text = (resources.files(__package__) / "standard.txt").read_text("utf-8")
    names: dict[str, set[str]] = {}
    for spellings, listed in re.findall(r"(?m)^(<.*)\n((?:  .*\n)+)", text):
        words = listed.split()
        own = {word if word.startswith(("<", "std::")) else f"std::{word}" for word in words}
        if ".h>" in spellings:
            own = own.union(words) if " " in spellings else set(words)
        names.update(dict.fromkeys(spellings.split(), own))
    with_implied = {
        header: frozenset(own.union(*(names[each] for each in own & names.keys())) - names.keys())
        for header, own in names.items()
    }
    headers = defaultdict(set)
    for header, declared in with_implied.items():
        for name in declared:
            headers[name].add(header)
    return StandardLibrary(with_implied, {name: frozenset(each) for name, each in headers.items()})


@cache
def may_be_standard(name: str) -> bool:
    return name.startswith("std::") or may_be_of_c(name) or f"std::{name}" in standard_library().headers


def is_cpp_header(header: str) -> bool:
    """Other than those of C in C++ form, such as <cstdio>."""
    names = standard_library().names
    return header in names and not header.endswith(".h>") and f"<{header[2:-1]}.h>" not in names


def may_be_of_c(name: str) -> bool:
    """Whether a header of C or POSIX, in either form, may declare it."""
    headers = standard_library().headers
    name = name.removeprefix("std::")
    # Windows has _strdup and strcpy_s.
    return name in headers or name.removeprefix("_").removesuffix("_s") in headers


def is_of_posix(header: str) -> bool:
    """Each system adds many names to such a header, and few to one of C or C++."""
    names = standard_library().names
    return header in names and header.endswith(".h>") and f"<c{header[1:-3]}>" not in names


@cache
def may_be_added_to(header: str, name: str, is_called: bool) -> bool:
    """Whether some system's copy of this header of POSIX may declare a name that is not listed, as F_FULLFSYNC."""
    prefix, underscore, _ = name.lstrip("_").partition("_")
    if name.startswith(("_SC_", "_PC_", "_CS_", "_POSIX_")):
        return header == "<unistd.h>"
    if name.endswith("_t") and header == "<sys/types.h>":
        return True
    if is_called and name.islower() and (not underscore or name.endswith("_r")):
        return True
    return any(each.startswith(f"{prefix}_") for each in standard_library().names[header])
