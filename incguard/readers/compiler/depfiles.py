"""Make depfiles. They prove reach, and nothing more."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from incguard.errors import IncguardError
from incguard.graph.endings import is_header, is_source, is_unit
from incguard.graph.names import folder_of, name_of
from incguard.readers.compiler.build_paths import normalized
from incguard.readers.compiler.compilations import Compilation, LoggedFile, Style, refuse_long_path
from incguard.readers.compiler.make_rules import Rule, read_rules
from incguard.readers.compiler.objects import PRECOMPILED_ENDINGS, could_be_made_from, is_cmake_precompiled, is_object

_SNIFFED_LENGTH = 4000
# GCC names a module by a phony target, and its compiled interface by the file.
_MODULE_ENDINGS = (".c++m", ".c++-module", ".c++-header-unit", ".gcm", ".pcm")


class FileList(NamedTuple):
    """All that one target depends on."""

    target: str
    files: list[LoggedFile]
    line: int


def looks_like_depfile(text: str) -> bool:
    """By its first rule. One whose target is no object must be about a source, or any `key: value` would do."""
    start = text[:_SNIFFED_LENGTH]
    try:
        rules = (rule for rule in read_rules(start.rstrip("\\ \t\n"), "") if rule.prerequisites)
        rule = next(rules, None)
    except IncguardError:
        return _starts_with_object(start)
    if rule is None or not rule.targets:
        return False
    if is_object(rule.targets[0]):
        return True
    is_sentence = len(rule.targets) > 1 and not any("." in target or "/" in target for target in rule.targets)
    if "." in rule.targets[0]:
        return any(is_source(file.path) for file in rule.prerequisites)
    return not is_sentence and any(is_source(file.path) for file in rule.prerequisites[:1] + rule.prerequisites[-1:])


def _starts_with_object(text: str) -> bool:
    target, colon, _ = text.lstrip().partition(": ")
    return colon != "" and "\n" not in target and is_object(target)


def read_depfile(text: str, name: str) -> Iterator[Compilation]:
    for files in _file_lists(text, name):
        # A build folder also holds the depfiles of linkers, code generators and other languages.
        is_about_sources = any(is_source(file.path) for file in files.files)
        has_unusual_source = is_object(files.target) and could_be_made_from(files.target, files.files[0].path)
        if is_about_sources or has_unusual_source:
            yield compilation_of(files, listed_source(files), name)


def compilation_of(files: FileList, source: LoggedFile | None, name: str) -> Compilation:
    refuse_long_path(files.target, name, files.line)
    if source is None:
        return Compilation(name, files.line, Style.FLAT, files.files, target=files.target)
    headers = [file for file in files.files if file.path != source.path]
    return Compilation(name, source.line, Style.FLAT, headers, source.path, files.target)


def listed_source(files: FileList) -> LoggedFile | None:
    """GCC lists it first. Clang puts ignore lists, module maps and all that a precompiled header holds before it."""
    first = files.files[0]
    units = [file for file in files.files if is_unit(file.path)]
    if not is_cmake_precompiled(files.target):
        units = [file for file in units if not is_cmake_precompiled(file.path)]
    for unit in units:
        if could_be_made_from(files.target, unit.path):
            return unit
    if could_be_made_from(files.target, first.path) and not _is_header_of_object(first.path, files.target):
        return first
    if len(units) == 1 or first in units:
        return units[0]
    if not units and files.target.endswith(PRECOMPILED_ENDINGS):
        return first
    return None


def _is_header_of_object(path: str, target: str) -> bool:
    """makedepend lists only headers, and lib/a.h often comes first for lib/a.o. For lib/a.h itself, GCC writes a.o."""
    return is_header(path) and is_object(target) and folder_of(normalized(target)) != ""


def _file_lists(text: str, name: str) -> list[FileList]:
    """As in Make, the rules of one target add up. Embedded compilers write one for each header."""
    lists = []
    by_target: dict[str, FileList] = {}
    for rule in read_rules(text, name):
        files = [file for file in _with_spaces_restored(rule) if not _is_module(file.path, rule)]
        # The empty rules that -MP adds say nothing.
        if not files or not rule.targets:
            continue
        earlier = next((by_target[target] for target in rule.targets if target in by_target), None)
        if earlier and not _is_another_compilation(files, earlier):
            earlier.files.extend(files)
            continue
        lists.append(FileList(_main_target(rule.targets), files, rule.line))
        by_target.update(dict.fromkeys(rule.targets, lists[-1]))
    return lists


def _main_target(targets: Sequence[str]) -> str:
    return next(filter(is_object, targets), targets[0])


def _is_module(path: str, rule: Rule) -> bool:
    is_own_source = path.endswith(".c++m") and rule.targets and could_be_made_from(rule.targets[0], path)
    return path.endswith(_MODULE_ENDINGS) and not (is_own_source and path == rule.prerequisites[0].path)


def _is_another_compilation(files: Sequence[LoggedFile], earlier: FileList) -> bool:
    """`gcc -M app/a.c lib/a.c` writes two rules for a.o, and with -MT any two sources share a target."""
    first = files[0].path
    earlier_first = earlier.files[0].path
    if not is_unit(first) or not is_unit(earlier_first) or first == earlier_first:
        return False
    is_named_after_earlier = could_be_made_from(earlier.target, earlier_first)
    return not is_named_after_earlier or could_be_made_from(earlier.target, first)


def _with_spaces_restored(rule: Rule) -> list[LoggedFile]:
    """The compilers that write one rule for each header do not all escape the spaces in Windows paths."""
    files = rule.prerequisites
    if len(files) < 2 or files[-1].line != rule.line or "\\" not in files[0].path:
        return files
    if any(_could_be_whole_path(file.path) for file in files[:-1]):
        return files
    return [LoggedFile(" ".join(file.path for file in files), rule.line)]


def _could_be_whole_path(path: str) -> bool:
    """It has an ending, and not a version number."""
    _, dot, ending = name_of(normalized(path)).rpartition(".")
    return is_source(path) or (dot != "" and ending.isalpha())
