"""Takes each include's line from the sources, where they are at hand, and notices docs that are stale."""

from __future__ import annotations

from collections.abc import Container, Iterator

from incguard.cpp.expression import conjunction
from incguard.cpp.lexer import count_lines
from incguard.cpp.scan import NEXT, Scan, is_literal, scan
from incguard.errors import examples, plural
from incguard.fs.tree import Tree
from incguard.graph.builder import GraphBuilder
from incguard.graph.model import EXTERNAL, PROJECT, REACHED, Include, Notice, Suppression
from incguard.graph.names import as_written, could_mean, folder_of, normalize_path, unnumbered
from incguard.graph.standard import is_system_header


def add_source_lines(builder: GraphBuilder, tree: Tree, spelled: Container[int]) -> None:
    stale = []
    for file, path in enumerate(list(builder.paths)):
        if builder.kinds[file] != PROJECT:
            continue
        try:
            data = tree.read(path) if path in tree.stamps else None
        except OSError:
            data = None
        if data is None:
            stale.append(path)
            builder.includes[file] = [include._replace(line=None) for include in builder.includes[file]]
            continue
        builder.line_counts[file] = count_lines(data)
        source = scan(data)
        if not _relocate(builder, tree, file, source, file in spelled):
            stale.append(path)
        lines = {None, *(include.line for include in builder.includes[file])}
        builder.suppressions = [each for each in builder.suppressions if each.file != file]
        builder.suppressions += [Suppression(file, *comment) for comment in source.suppressions if comment[1] in lines]
    if stale:
        files = f"{plural(len(stale), 'file')}: {examples(sorted(stale))}"
        message = f"The docs are stale: the sources differ from them in {files}."
        remedy = "The docs' includes were checked. Run Doxygen again, or check the sources."
        builder.notices.append(Notice("stale-docs", f"{message} {remedy}"))


def _relocate(builder: GraphBuilder, tree: Tree, file: int, source: Scan, spelled: bool) -> bool:
    """Returns whether the source agrees with the docs."""
    operands = [operand.removeprefix(NEXT) for operand in source.operands]
    has_macros = not all(map(is_literal, operands))
    used: set[tuple[int, frozenset[str] | None]] = set()
    agrees = True
    relocated = []
    for include in builder.includes[file]:
        fitting = [] if include.evidence == REACHED else list(_fitting(builder, tree, include, operands))
        fitting.sort(key=lambda index: (source.lines[index] != include.line, (index, include.contexts) in used))
        if not fitting:
            agrees &= include.evidence == REACHED or has_macros
            relocated.append(
                include._replace(line=include.line if has_macros and include.line in source.lines else None)
            )
            continue
        index = fitting[0]
        operand = operands[index]
        used.add((index, include.contexts))
        agrees &= include.line in (None, source.lines[index])
        if not spelled and operand[0] == "<" and is_system_header(operand[1:-1]):
            include = include._replace(target=builder.external(operand[1:-1]))
        relocated.append(
            include._replace(
                line=source.lines[index],
                spelling=operand[1:-1],
                form="quote" if operand[0] == '"' else "angle",
                condition=conjunction(source.conditions[index]),
            )
        )
    builder.includes[file] = relocated
    seen = {operands[index] for index, _ in used}
    unconditional = (
        operand for operand, tests in zip(source.operands, source.conditions) if not tests and is_literal(operand)
    )
    return agrees and not (spelled and not seen.issuperset(unconditional))


def _fitting(builder: GraphBuilder, tree: Tree, include: Include, operands: list[str]) -> Iterator[int]:
    target, kind = unnumbered(builder.paths[include.target]), builder.kinds[include.target]
    for index, operand in enumerate(operands):
        spelling = operand[1:-1]
        if not is_literal(operand):
            continue
        if include.spelling is not None:
            fits = (
                operand == as_written(include.spelling, include.form) if include.form else spelling == include.spelling
            )
        elif kind == EXTERNAL:
            fits = could_mean(target[1:-1], spelling)
        else:
            beside = operand[0] == '"' and tree.real(
                normalize_path(folder_of(builder.paths[include.source]) + spelling)
            )
            fits = beside == target if beside and kind == PROJECT else could_mean(spelling, target, kind == PROJECT)
        if fits:
            yield index
