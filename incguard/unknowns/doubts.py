"""A doubt: unknowns of one cause that could change one rule's verdict, and what to tell the user about them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from incguard.errors import examples, plural
from incguard.graph.endings import TEMPLATE_ENDINGS
from incguard.graph.model import IncludeGraph
from incguard.graph.names import ends_with_path, name_of, without_ending
from incguard.graph.unknown import UNRESOLVED, Cause, Unknown


class Level:
    WARNING = "warning"
    FATAL = "fatal"
    # These two are moot once the rule has found something. `engine.coverage` has the whole table.
    FATAL_IF_CLEAN = "fatal-if-clean"
    WARNING_IF_CLEAN = "warning-if-clean"
    # It could only make a finding worse, which matters where that finding is tolerated.
    WARNING_IF_TOLERATED = "warning-if-tolerated"


class Unplaced(NamedTuple):
    """A file with no folder, and one that may include it only if it is in some folders."""

    file: str
    includer: str
    patterns: tuple[str, ...]  # for the includer, and the others to which the same applies


class Stake(NamedTuple):
    """One more include, on a way from `starts` to `ends` or to an unknown, may make a finding that nobody can see."""

    starts: Collection[int] | None  # None for every file
    ends: Collection[int] | None = ()


class Doubt(NamedTuple):
    """The `may_mean` of each unknown has only the files that would make a difference."""

    cause: str
    level: str
    unknowns: Collection[Unknown]
    unplaced: Collection[Unplaced] = ()
    stake: Stake | None = None


def doubts_of(unknowns: Iterable[Unknown], level: str = Level.WARNING, stake: Stake | None = None) -> list[Doubt]:
    by_cause: dict[str, list[Unknown]] = {}
    for unknown in unknowns:
        by_cause.setdefault(unknown.cause, []).append(unknown)
    return [Doubt(cause, level, of_cause, stake=stake) for cause, of_cause in by_cause.items()]


_USE_SOURCES = "Check the sources, or a full Doxygen site made with SOURCE_BROWSER = YES."
_SETTLE_FILE = "If you have looked, add the file to `settled`."
_SETTLE_NAME = 'add "<{spelling}>" to `settled`'
_MAY_MEAN = "and the verdict may change if it means {example}."

# What is unknown, and the remedy. `describe` fills in the fields.
_MESSAGES = {
    Cause.MALFORMED: "includes may be missed in {files}. Mend the source, or exclude it.",
    Cause.MACRO: (
        "an include through a macro was not followed in {files}. Give the macro with -D or -U, or if it takes "
        "arguments, check depfiles alone. " + _SETTLE_FILE
    ),
    Cause.ABSENT: (
        "an include may lead to files that could not be read, in {files}. To leave those unchecked, add them to "
        "`exclude`."
    ),
    Cause.COMMAND: (
        "includes may be missed where a compile command has an argument that incguard does not know: {files}. If it "
        "adds a search folder, pass that with -I. Then, or if it does not, add the flag to `harmless-flags`."
    ),
    Cause.HIDDEN_HEADERS: (
        "the compiler's output does not show all that is pulled in by {files}. Check the compile database. "
        + _SETTLE_FILE
    ),
    Cause.UNKNOWN_UNIT: (
        "the compiler's output does not say which file was compiled, so the rule may apply to {files}. Log the "
        "commands too, or check depfiles or the compile database."
    ),
    Cause.TRUNCATED: (
        "a graph may be cut short at {files}, which hides further includes. In the Doxyfile, raise "
        "DOT_GRAPH_MAX_NODES and set MAX_DOT_GRAPH_DEPTH = 0, or check a full Doxygen site made with "
        "SOURCE_BROWSER = YES."
    ),
    Cause.UNDOCUMENTED: (
        "the docs do not show all the includes of {files}. Check a full Doxygen site made with EXTRACT_ALL = YES "
        "and SOURCE_BROWSER = YES (for XML, XML_PROGRAMLISTING = YES)."
    ),
    Cause.ENDING: (
        "the includes in {files} were not read, since their extension is not known. If they are code, set "
        "`endings = [{endings}]`. If not, add them to `exclude`."
    ),
    Cause.UNSEEN: "part of the project could not be read: {files}. To leave it unchecked, add it to `exclude`.",
    Cause.AMBIGUOUS: "{detail} is unresolved, " + _MAY_MEAN + " If so, {how_to_reach}. If not, " + _SETTLE_NAME + ".",
    Cause.WRONG_CASE: (
        "{detail} is unresolved, "
        + _MAY_MEAN
        + " If so, mend its letter case or set `ignore-case = true`. If not, "
        + _SETTLE_NAME
        + "."
    ),
    Cause.SEVERAL_DECLARE: (
        "{detail} is declared by several files, " + _MAY_MEAN + " Exclude the others or check a compile database, or "
        "if you have looked, " + _SETTLE_NAME + "."
    ),
    Cause.UNREAD_HEADER: (
        "{detail} is not among the project's files, and the verdict may change since it {leads_to} {example}. "
        "{how_to_know}, or if you have looked, " + _SETTLE_NAME + "."
    ),
    Cause.GUESSED: (
        "{detail} was taken for {target}, " + _MAY_MEAN + " If so, {how_to_reach}. If not, " + _SETTLE_NAME + "."
    ),
    Cause.UNEXPLAINED: (
        "the compiler's output has {path} pull in {example}, and the sources do not show how{more}. If that output "
        "is old, build again. If not, check it alone. " + _SETTLE_FILE
    ),
    Cause.OUTSIDE_DOCS: (
        "{path} includes {detail}, which is not in the docs and may {be}{more}. Pass --source-root, or add its folder "
        "to INPUT in the Doxyfile. If it is a library's or the build's, add \"<{spelling}>\" to "
        "'generated' in the config."
    ),
    Cause.NO_REACH: "the input does not show what {paths} {pull} in. " + _USE_SOURCES,
    Cause.NO_DIRECT: "the input does not show every direct include of {paths}. " + _USE_SOURCES,
    Cause.ONLY_REACH: "it needs direct includes, and the input does not tell them from indirect ones. " + _USE_SOURCES,
    Cause.NO_ROUTE: "the input does not show whether {path} reaches {target} only through {detail}. " + _USE_SOURCES,
    Cause.NO_SPELLINGS: "it needs to know how includes are spelled, and the input does not say. " + _USE_SOURCES,
    Cause.NO_IMPORTS: "the input does not show what imports the modules in {paths}. Check the sources.",
    Cause.NO_LENGTH: "the input does not give the length of {paths}. Pass --source-root, or check the sources.",
    Cause.NO_CONDITIONS: (
        "it needs the variant '{detail}', and this input has no #if conditions to judge. Check the sources."
    ),
    Cause.PARTIAL: (
        "it needs the whole project, since a file outside this input may include any header. Check the whole project."
    ),
    Cause.NO_SOURCE: "it needs the sources, and cannot read {paths}. Pass --source-root.",
    Cause.NO_PRAGMAS: "no source with an IWYU pragma is at hand. Check the sources, or pass --source-root.",
    Cause.OLD_TEXT: (
        "the old text of {paths} is behind a git filter, which incguard never runs, so none of its includes counts as "
        "new. Use a baseline, or give --since a checkout of that revision."
    ),
    # The reader of the build words these, since the remedy depends on the build.
    Cause.STALE_BUILD: "{detail}",
    Cause.OWNERLESS: "{detail}",
    Cause.UNKNOWN_LINK: "{detail}{more}",
    Cause.UNEXPANDED: "{paths} may be compiled, and cannot be checked: {detail}",
}


def first_of(unknowns: Collection[Unknown]) -> Unknown:
    """By place, so that it is the same on every run."""
    path = min(each.path for each in unknowns)
    in_file = [each for each in unknowns if each.path == path]
    return min(
        in_file, key=lambda each: (each.line or 0, each.detail, each.target, not each.may_mean, each.may_mean or ())
    )


def describe(doubt: Doubt, graph: IncludeGraph) -> str:
    """It is about the first of the unknowns, and counts the others."""
    unknowns = doubt.unknowns
    if doubt.cause == Cause.NO_FOLDER:
        return _about_folders(unknowns, doubt.unplaced, graph)
    first = first_of(unknowns)
    if doubt.cause not in (*UNRESOLVED, Cause.GUESSED):
        return _MESSAGES[doubt.cause].format_map(_fields_of_first(first) | _fields_of_all(unknowns))
    message = _MESSAGES[doubt.cause].format_map(_fields_of_first(first))
    # All the names are counted, so that settling one does not just bring up the next.
    one_of_each = {each.detail: each for each in unknowns}.values()
    if others := sorted({f"<{each.spelling}>" for each in one_of_each} - {f"<{first.spelling}>"}):
        message += f" Also {'guessed' if doubt.cause == Cause.GUESSED else 'unresolved'}: {examples(others)}."
    return message


def _fields_of_first(first: Unknown) -> dict[str, str]:
    example = min(first.may_mean or [""])
    return {
        "path": first.path,
        "detail": first.detail,
        "target": first.target,
        "spelling": first.spelling,
        "example": example,
        "be": f"be {example}" if example else "pull in anything",
        "leads_to": "may be" if name_of(example) == name_of(first.spelling) else "leads to",
        # Compiler output has no spellings, so it cannot clear a rule on an external header.
        "how_to_know": "Take that include out" if example.startswith("<") else "Check depfiles or an include log alone",
        "how_to_reach": _how_to_reach(first.spelling, example),
    }


def _fields_of_all(unknowns: Collection[Unknown]) -> dict[str, str]:
    by_path: dict[str, list[Unknown]] = {}
    for unknown in unknowns:
        by_path.setdefault(unknown.path, []).append(unknown)
    paths = sorted(by_path)
    more = len({(each.path, each.line, each.detail) for each in unknowns}) - 1
    return {
        "paths": examples(paths),
        "pull": "pulls" if len(paths) == 1 else "pull",
        "files": examples(_with_detail(first_of(by_path[path])) for path in paths),
        "more": f" ({plural(more, 'more include')} like it)" if more else "",
        "endings": _endings(paths),
    }


def _with_detail(unknown: Unknown) -> str:
    return f"{unknown.path} ({unknown.detail})" if unknown.detail else unknown.path


def _endings(paths: Sequence[str]) -> str:
    """All of them, the commonest first."""
    counts = Counter(map(_ending_to_read, paths))
    return ", ".join(f'"{ending}"' for ending, _ in counts.most_common())


def _ending_to_read(path: str) -> str:
    """A template needs both of its endings, or Makefile.in would be read too."""
    made = without_ending(path) if path.endswith(TEMPLATE_ENDINGS) else path
    return path.removeprefix(without_ending(made)) if "." in name_of(made) else name_of(path)


def _how_to_reach(spelling: str, path: str) -> str:
    if not ends_with_path(path, spelling):
        return "write its path in full, or check a compile database"
    folder = path.removesuffix(spelling).rstrip("/") or "."
    return (
        f'write more of its path, check a compile database, or give the search path with "{folder}" first in '
        "`include-dirs`. List all of it, since nothing is then inferred (`incguard init --output -` shows what is)"
    )


def _about_folders(unknowns: Collection[Unknown], unplaced: Collection[Unplaced], graph: IncludeGraph) -> str:
    """The `detail` of each is the label of a pattern that cannot be matched."""
    paths = sorted({each.path for each in unknowns})
    labels = examples(sorted({f"'{each.detail}'" for each in unknowns}))
    count = plural(len(paths), "file")
    sentences = [
        f"the input gives names without folders for {count} ({examples(paths)}), so {labels} cannot be matched."
    ]
    if unplaced:
        includer, file = min((each.includer, each.file) for each in unplaced)
        sentences.append(f"{includer} pulls in {file}.")
    return " ".join([*sentences, _how_to_give_folders(graph)])


def _how_to_give_folders(graph: IncludeGraph) -> str:
    if graph.completeness.docs_met_sources:
        return "The sources have several files so named, or none. Check a full Doxygen site with FULL_PATH_NAMES = YES."
    if graph.provenance.documents and graph.own_files <= graph.name_only:
        return (
            "To give the folders, set FULL_PATH_NAMES = YES in the Doxyfile, and STRIP_FROM_PATH to the top of the "
            "sources, or pass --source-root."
        )
    if graph.provenance.documents:
        return "To give the folders, add each file's included-by graph (*__dep__incl.map), or pass --source-root."
    return (
        "Pass --source-root with the folder that holds their sources. If the build makes them, or they are gone, add "
        "their names to `settled`."
    )
