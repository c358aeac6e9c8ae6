"""The settings without which some of a project's sources would be misread, or not read at all."""

from __future__ import annotations

import re
from collections.abc import Iterable

from incguard.fs.checkout import NOT_CHECKED_OUT
from incguard.fs.tree import Tree
from incguard.graph.endings import GRAMMAR_ENDINGS
from incguard.graph.model import WRONG_CASE, Cause, IncludeGraph

# Each of these tools compiles its input's includes, or copies them into the C that it writes.
_CODE_ENDINGS = (
    *map(re.escape, GRAMMAR_ENDINGS),
    r"\.(rc2?|idl|i|pio)",  # Windows resources and interfaces, SWIG and pioasm
    r"\.[ch](c|h|pp|xx)?\.(in|cmake|cmake\.in)",  # the build's templates
)
_WINDOWS_ENDINGS = (".sln", ".slnx", ".vcxproj", ".vcproj", ".dsp", ".rc")
_WINDOWS_HEADERS = {"<windows.h>", "<afxwin.h>", "<atlbase.h>", "<tchar.h>", "<winsock2.h>", "<sdkddkver.h>"}


def code_endings(graph: IncludeGraph, excluded: tuple[str, ...]) -> list[str]:
    """Of the project's lexers, grammars and the like that have includes."""
    skipped = [each.path for each in graph.completeness.unseen if each.gap.cause == Cause.ENDING]
    own = [path.lower() for path in skipped if not path.startswith(excluded)]
    return sorted({match[0] for path in own for ending in _CODE_ENDINGS if (match := re.search(f"{ending}$", path))})


def absent_submodules(tree: Tree) -> list[str]:
    return sorted(path for path, cause in tree.absent.items() if path.endswith("/") and cause == NOT_CHECKED_OUT)


def needs_ignore_case(graph: IncludeGraph, paths: Iterable[str], tree: Tree) -> bool:
    """Elsewhere than on Windows, a "zlib.h" beside the project's Zlib.h is the library's."""
    if not graph.completeness.candidates:
        return False
    includes = [include for path in paths for include in graph.includes(graph.ids[path])]
    # A bare <memory.h> is the system's, even beside a Memory.h.
    of_project = [each for each in includes if each.form == "quote" or "/" in (each.spelling or "")]
    if not any(include.problem == WRONG_CASE for include in of_project):
        return False
    # A portable project has these under an #if.
    unconditional = {graph.paths[include.target].lower() for include in includes if not include.condition}
    has_project_files = any(path.lower().endswith(_WINDOWS_ENDINGS) for path in tree.files)
    return has_project_files or not unconditional.isdisjoint(_WINDOWS_HEADERS)
