"""The headers that a build has yet to make, from a template such as config.h.in or from a grammar.

Such a header is no file of the project. But it may include some, and a checked-in namesake may not be what is meant.
"""

from __future__ import annotations

import re
from collections.abc import Container, Sequence

from incguard.cpp.directive import HeaderName
from incguard.fs.snapshot import is_outside
from incguard.graph.conventions import is_system_header
from incguard.graph.endings import BISON_ENDINGS
from incguard.graph.model import AMBIGUOUS, UNREAD_HEADER
from incguard.graph.names import ancestors, external_path, folder_of, name_of
from incguard.link.inference import is_include_folder, parent_of
from incguard.link.lookup import HeaderLookup, Resolution

_BUILD_FILES = re.compile(r"(?<![^/])(builds?/)?cmake/", re.IGNORECASE)


def from_templates(lookup: HeaderLookup, name: HeaderName) -> Resolution | None:
    """For a name that is no file's. None unless some template of it leads to the project's files."""
    return _behind(lookup, lookup.makers_of(name))


def with_externals(lookup: HeaderLookup, found: Resolution, name: HeaderName) -> Resolution:
    """A library's header ends a chain, but one that the project's build makes does not. Rules on <x.h> need these."""
    if found.path or is_system_header(name.spelling):
        return found
    makers = lookup.makers_of(name) if name_of(name.spelling) in lookup.makers_by_name else ()
    on_disk = [found.unlisted] if found.unlisted and (makers or not is_outside(found.unlisted)) else []
    if not on_disk and not makers:
        return found
    externals = map(external_path, lookup.unlisted_headers.externals_behind([*on_disk, *makers]))
    # Once the header is built, nothing is left to fill in.
    is_built = on_disk and found.unlisted not in makers
    unexpanded = lookup.unlisted_headers.unexpanded_behind(on_disk if is_built else makers)
    return found._replace(externals=tuple(sorted(externals)), unexpanded=min(unexpanded, default=""))


def against_templates(
    lookup: HeaderLookup, found: Resolution, name: HeaderName, folder: str, searched: Container[str]
) -> Resolution:
    """A guess may be one platform's copy of a header that the others make, as win32/config.h is.

    `searched` are the roots that other includes need.
    """
    makers = lookup.makers_by_name.get(name_of(name.spelling), ())
    meanings = (found.path, *found.rivals) if found.path else found.candidates
    if not makers or not meanings or found.unlisted:
        return found
    # One beside the guess makes that very file.
    others = [path for path in makers if not found.path or folder_of(path) != folder_of(found.path)]
    roots = {path: _root_of_maker(path, name) for path in others}
    near = [path for path in others if roots[path] in searched or _is_at_hand(roots[path], folder)]
    made = _behind(lookup, near)
    if found.path:
        # A grammar elsewhere proves too little, since its header may have another name.
        template_roots = [roots[path] for path in near if roots[path] == folder or not path.endswith(BISON_ENDINGS)]
        guessed_root = found.path.removesuffix(name.spelling)
        if not any(_outranks(root, guessed_root, folder, searched) for root in template_roots):
            rivals = {*found.rivals, *(made.candidates if made else ())} - {found.path}
            return found._replace(rivals=tuple(sorted(rivals)))
        found = Resolution(None, AMBIGUOUS, meanings)
    return made._replace(candidates=tuple(sorted({*made.candidates, *meanings}))) if made else found


def _behind(lookup: HeaderLookup, templates: Sequence[str]) -> Resolution | None:
    behind = {path: files for path in templates if (files := lookup.unlisted_headers.project_files_behind(path))}
    if not behind:
        return None
    return Resolution(None, UNREAD_HEADER, tuple(sorted(set().union(*behind.values()))), unlisted=min(behind))


def _root_of_maker(path: str, name: HeaderName) -> str:
    """For <foo/config.h>, that of include/foo/config.h.in is include/."""
    return folder_of(path).removesuffix(folder_of(name.spelling))


def _is_at_hand(root: str, folder: str) -> bool:
    """Whether it is above the folder, or directly in one that is, or among the build's own files."""
    return folder.startswith(parent_of(root)) or _has_build_files(root, folder)


def _has_build_files(root: str, folder: str) -> bool:
    """As cmake/ and build/cmake/ have, for all that lies beside them."""
    match = _BUILD_FILES.search(root)
    return match is not None and folder.startswith(root[: match.start()])


def _outranks(template_root: str, guessed_root: str, folder: str, searched: Container[str]) -> bool:
    """Whether the template lies where an include in `folder` is likely to lead, and the guess does not."""

    def is_usual(root: str) -> bool:
        return folder.startswith(root) or (is_include_folder(root) and folder.startswith(parent_of(root)))

    def nearness(root: str) -> int:
        return sum(map(root.startswith, ancestors(folder)))

    if is_usual(guessed_root):
        return False
    if is_usual(template_root) or _has_build_files(template_root, folder):
        return True
    return template_root in searched and nearness(template_root) >= nearness(guessed_root)
