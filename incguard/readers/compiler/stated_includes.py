"""What the sources at hand say that each file includes, to hold a compiler's output against."""

from collections import Counter
from functools import cache
from typing import NamedTuple

from incguard.cpp.directive import ANGLE, Directive
from incguard.cpp.scan import scan
from incguard.graph.model import PROJECT
from incguard.graph.names import name_of, normalize_path, without_ascent
from incguard.graph.standard import is_system_header
from incguard.readers.compiler.locator import Locator, Place
from incguard.readers.compiler.placing import short_name


class Stated(NamedTuple):
    """Headers go by their names in lower case, since nothing here knows the search path."""

    counts: Counter[str]  # of all its includes
    required: dict[str, str]  # the spellings of those that every build has, and that could mean a file of the project
    climbing: dict[str, str]  # the spellings that have a `..`
    is_complete: bool  # it could be read, and has no include through a macro


_NOT_READ = Stated(Counter(), {}, {}, is_complete=False)


class StatedIncludes:
    def __init__(self, locator: Locator) -> None:
        self._locator = locator
        self.of = cache(self._read)

    def _read(self, place: Place) -> Stated:
        tree = self._locator.tree
        if place.kind != PROJECT or place.path not in tree.files:
            return _NOT_READ
        try:
            scanned = scan(tree.read(place.path))
        except OSError:
            return _NOT_READ
        if scanned.fault:
            return _NOT_READ
        directives = scanned.directives
        literal = [directive for directive in directives if directive.names_header]
        counts = Counter(short_name(directive.spelling) for directive in literal)
        required = {short_name(each.spelling): each.name.as_written() for each in literal if self._is_required(each)}
        climbing = {short_name(each.spelling): each.name.as_written() for each in literal if "../" in each.spelling}
        return Stated(counts, required, climbing, is_complete=len(literal) == len(directives))

    def _is_required(self, directive: Directive) -> bool:
        if directive.condition or (directive.form == ANGLE and is_system_header(directive.spelling)):
            return False
        tail = "/" + without_ascent(normalize_path(directive.spelling)).lower()
        return any(f"/{path.lower()}".endswith(tail) for path in self._locator.named(name_of(tail)))
