"""The order in which a compiler searches the folders that its options name."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from incguard.readers.database.families import ARM, CLANG, MSVC, Family, Role
from incguard.readers.database.flags import Option

_SYSROOT_MARKS = ("=", "$SYSROOT")
_STANDARD_FOLDERS = ("usr/local/include", "include", "usr/include")
_ROLES_IN_SYSROOT = {
    Role.SYSROOT_FOLDER: Role.SYSTEM_FOLDER,
    Role.SYSROOT_FRAMEWORK_FOLDER: Role.SYSTEM_FRAMEWORK_FOLDER,
}
_FOLDER_ROLES = (
    Role.FOLDER,
    Role.QUOTE_FOLDER,
    Role.SYSTEM_FOLDER,
    Role.CXX_SYSTEM_FOLDER,
    Role.C_SYSTEM_FOLDER,
    Role.STANDARD_FOLDER,
    Role.LATE_FOLDER,
    Role.FRAMEWORK_FOLDER,
    Role.SYSTEM_FRAMEWORK_FOLDER,
)


class SearchOrder(NamedTuple):
    """Folders are absolute, as the build had them."""

    quote_folders: list[str]
    folders: list[str]
    late_folders: list[str]  # these come after the compiler's own
    frameworks: list[str]
    searches_beside: bool


class Folders(NamedTuple):
    """What the order depends on, besides the options."""

    absolute: Callable[[str], str]  # gives one path for all the names of a folder
    is_in_project: Callable[[str], bool]


def search_order(options: Sequence[Option], family: Family, is_c: bool, folders: Folders) -> SearchOrder:
    by_role = _folders_by_role(options, family, folders)
    own = by_role[Role.FOLDER]
    quote = by_role[Role.QUOTE_FOLDER]
    frameworks = by_role[Role.FRAMEWORK_FOLDER] + by_role[Role.SYSTEM_FRAMEWORK_FOLDER]
    searches_beside = not any(option.role in (Role.NOT_BESIDE, Role.END_OF_QUOTE_FOLDERS) for option in options)
    if family is ARM:
        # For an include in angles, armcc tries the system's folders first. Those of -J take their place.
        standard = by_role[Role.STANDARD_FOLDER]
        if standard:
            return SearchOrder(own, standard + own, [], [], searches_beside)
        return SearchOrder(own, [], own, [], searches_beside)

    for_language = by_role[Role.C_SYSTEM_FOLDER if is_c else Role.CXX_SYSTEM_FOLDER]
    system = by_role[Role.TOOL_FOLDER] + by_role[Role.SYSTEM_FOLDER] + for_language + by_role[Role.STANDARD_FOLDER]
    late = _without(by_role[Role.LATE_FOLDER], system)
    # A folder that is given both ways is searched only in its place as a system folder.
    own = _without(own, system + late)
    if family not in (CLANG, MSVC):
        quote = _without(quote, system + late)
    return SearchOrder(quote, own + system, late, frameworks, searches_beside)


def _folders_by_role(options: Sequence[Option], family: Family, folders: Folders) -> dict[str, list[str]]:
    sysroot = _last(options, Role.HEADER_SYSROOT) or _last(options, Role.SYSROOT)
    by_role: dict[str, list[str]] = defaultdict(list)
    prefix = ""
    for role, value, _ in options:
        if role == Role.END_OF_QUOTE_FOLDERS:
            by_role[Role.QUOTE_FOLDER][:0] = by_role.pop(Role.FOLDER, [])
        elif role == Role.PREFIX:
            prefix = value
        elif not value:
            continue
        elif role in _FOLDER_ROLES:
            by_role[role].append(folders.absolute(_in_sysroot(value, sysroot)))
        elif role in _ROLES_IN_SYSROOT:
            by_role[_ROLES_IN_SYSROOT[role]].append(folders.absolute(sysroot + value))
        elif role == Role.TOOL_FOLDER:
            by_role[role] += _in_project([f"{value}/include"], folders)
        # With no prefix, these two lie in the compiler's own folder.
        elif role == Role.PREFIXED_FOLDER and prefix:
            by_role[role if family is CLANG else Role.FOLDER].append(folders.absolute(prefix + value))
        elif role == Role.PREFIXED_SYSTEM_FOLDER and prefix:
            by_role[role if family is CLANG else Role.SYSTEM_FOLDER].append(folders.absolute(prefix + value))
    by_role[Role.FOLDER] += by_role[Role.PREFIXED_FOLDER]
    by_role[Role.LATE_FOLDER][:0] = by_role[Role.PREFIXED_SYSTEM_FOLDER]
    if any(option.role == Role.NO_STANDARD_FOLDERS for option in options):
        by_role[Role.STANDARD_FOLDER] += by_role.pop(Role.LATE_FOLDER)
    elif sysroot:
        by_role[Role.STANDARD_FOLDER] += _in_project((f"{sysroot}/{name}" for name in _STANDARD_FOLDERS), folders)
    return by_role


def _last(options: Sequence[Option], role: str) -> str:
    return next((option.value for option in reversed(options) if option.role == role), "")


def _in_sysroot(folder: str, sysroot: str) -> str:
    for mark in _SYSROOT_MARKS:
        if folder.startswith(mark):
            return sysroot + folder.removeprefix(mark)
    return folder


def _in_project(names: Iterable[str], folders: Folders) -> list[str]:
    """For the folders that a compiler adds by itself. Elsewhere they hold only system headers."""
    return list(filter(folders.is_in_project, map(folders.absolute, names)))


def _without(folders: Sequence[str], others: Iterable[str]) -> list[str]:
    left_out = set(others)
    return [folder for folder in folders if folder not in left_out]
