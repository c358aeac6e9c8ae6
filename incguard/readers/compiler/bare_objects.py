"""Objects that a build made with no depfile, as rules for assembly often do. What their units read is not known."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from incguard.graph.model import PROJECT
from incguard.graph.names import ends_with_path, name_of, without_ascent, without_ending
from incguard.readers.compiler.build_paths import normalized
from incguard.readers.compiler.compilations import Compilation, Style
from incguard.readers.compiler.locator import Locator
from incguard.readers.compiler.objects import source_names
from incguard.readers.compiler.placing import Placed, place_compilation
from incguard.readers.compiler.working_folders import WorkingFolders
from incguard.readers.inputs import Input


def bare_objects(
    objects: Sequence[Input], known: Sequence[Placed], locator: Locator, folders: WorkingFolders
) -> Iterator[Placed]:
    """Those that are not among `known`, and that may be made from a file of the project."""
    units = {placed.unit.place for placed in known}
    stems_by_name: dict[str, list[str]] = defaultdict(list)
    for placed in known:
        stem = _stem(placed.compilation.target)
        stems_by_name[name_of(stem)].append(stem)

    for each in objects:
        stem = _stem(each.path)
        if any(ends_with_path(stem, other) or ends_with_path(other, stem) for other in stems_by_name[name_of(stem)]):
            continue
        compilation = Compilation(each.path, 1, Style.FLAT, (), target=each.text, is_bare_object=True)
        placed = place_compilation(compilation, locator, folders)
        place = placed.unit.place
        if placed.unit.why_unknown:
            if any(map(locator.units_called, source_names(each.text))):
                yield placed
        elif place.kind == PROJECT and place not in units:
            yield placed


def _stem(path: str) -> str:
    """Libtool's a.lo stands for .libs/a.o."""
    return without_ending(without_ascent(normalized(path))).replace(".libs/", "")
