"""How a header is guarded against being read twice.

A guard is known by what it does and not by how it is spelled: it is a branch that defines a macro, and that cannot be
taken once the macro is defined.
"""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from incguard.cpp.conditions import GUARD_NAME
from incguard.cpp.expression import names_in
from incguard.cpp.outline import CODE, WHOLE_FILE, Branch, Outline, Statement, read_outline

_IDENTIFIER = r"(?!\d)[\w$]+"
_PLAIN_DEFINITION = rf"({_IDENTIFIER})(?: 1| TRUE| \1)?"
_HARMLESS_PRAGMAS = ("GCC system_header", "clang system_header")
_TESTED_TEXT = r"(?:ifndef |if ! ?defined ?\(? ?)([^()&|]+?) ?\)?"


class Guard(NamedTuple):
    """A line is 0 where there is none."""

    top_line: int = 0  # where a guard would go. A file of nothing but comments has none.
    pragma_line: int = 0  # of a #pragma once that covers the whole file
    partial_pragma_line: int = 0  # of one that does not, as when it is for one compiler
    macro: str = ""
    defined: str = ""  # if it differs from `macro`, that is a slip
    if_line: int = 0
    else_line: int = 0
    define_line: int = 0
    endif_line: int = 0
    endif_comment: str = ""
    outside_line: int = 0  # of the first code or directive that the macro does not guard
    flaw: str = ""  # why what looks like a guard is none
    flaw_line: int = 0
    has_code: bool = False
    has_value: bool = False  # the macro is defined as something other than 1, TRUE or itself
    # A plain guard takes effect at the first include, in every build. One under a further condition may not.
    has_plain_pragma: bool = False
    has_plain_macro: bool = False  # it also covers the whole file, and is defined at once

    @property
    def is_read_once(self) -> bool:
        """Whether an include of the file does nothing after another. No file may #undef its macro, though."""
        return self.has_plain_pragma or self.has_plain_macro or not self.top_line


class _Section(NamedTuple):
    """A branch with the #define that closes it."""

    macro: str
    branch: Branch
    define: Statement


def is_reserved(macro: str) -> bool:
    """For the compiler and its library."""
    return macro.startswith("_") or "__" in macro


def read_guard(data: bytes) -> Guard:
    return guard_of(read_outline(data))


def guard_of(outline: Outline) -> Guard:
    return _Reader(outline).guard()


class _Reader:
    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._statements = outline.statements
        self._has_code = any(each.keyword == CODE for each in outline.statements)
        self._pragmas = [each for each in outline.statements if each.is_pragma_once]
        self._defines: dict[int, list[Statement]] = {}  # by branch
        for statement in outline.statements:
            if statement.keyword == "define":
                self._defines.setdefault(statement.branch, []).append(statement)
        self._defined = {each.macro for defines in self._defines.values() for each in defines}
        # The indexes of the statements that a guard has to cover.
        self._content = [index for index, each in enumerate(outline.statements) if not self._is_harmless(each)]
        self._undefined_at = {each.macro: each.line for each in outline.statements if each.keyword == "undef"}

    def guard(self) -> Guard:
        guard = Guard(self._outline.top_line, has_code=self._has_code)
        sections = [each for each in self._sections() if not self._only_sets_a_macro(each)]
        working = [each for each in sections if not self._flaw(each)]
        guard = self._with_pragma(guard, working)
        if misnamed := next(self._misnamed(), None):
            return guard._replace(flaw=misnamed[0], flaw_line=misnamed[1])
        if guard.pragma_line:
            working = list(filter(self._is_meant_beside_pragma, working))
        if working:
            return self._with_macro(guard, working)
        if guard.pragma_line:
            return guard
        if self._closed_blocks and not self._first_line_outside(self._closed_blocks):
            return self._with_macro(guard, self._closed_blocks)
        near_miss = self._flaw(sections[0]) if sections else next(self._never_defined(), None)
        flaw, line = near_miss or ("", 0)
        return guard._replace(flaw=flaw, flaw_line=line)

    def _is_harmless(self, statement: Statement) -> bool:
        """Whether it may stand outside a guard, as "do not include this directly" does, and not "included twice"."""
        if statement.keyword == "pragma":
            return statement.is_pragma_once or statement.text in _HARMLESS_PRAGMAS
        if statement.keyword in ("define", "undef"):
            return statement.macro in self._recursion_marks
        if statement.keyword not in ("error", "warning"):
            return False
        tests = [branch.test for branch in self._outline.branches_around(statement) if branch.test]
        tested = {name for test in tests for name in names_in(test.expression)}
        return self._defined.isdisjoint(tested - self._recursion_marks)

    @cached_property
    def _recursion_marks(self) -> set[str]:
        """The macros that are defined only while the header is being read, to tell if it includes itself."""
        marks = set()
        for index, (define, *_) in self._defines.items():
            branch = self._outline.branches[index]
            last = self._statements[branch.end - 1]
            is_taken_back = (last.keyword, last.macro, last.branch) == ("undef", define.macro, index)
            if is_taken_back and _closes(_Section(define.macro, branch, define)):
                marks.add(define.macro)
        return marks

    def _is_meant_beside_pragma(self, section: _Section) -> bool:
        """Such a header needs no other guard, so its #ifndef is more likely a switch, or keeps a type single."""
        is_named = _is_named_as_guard(section.macro)
        if section.define.macro != section.macro:
            return is_named and self._covers_all(section.branch)
        if self._covers_all(section.branch):
            return is_named or section.define.text == section.macro
        return is_named and self._holds_most(section.branch)

    def _with_pragma(self, guard: Guard, sections: Sequence[_Section]) -> Guard:
        # The first include takes a guard's branch, and meets the pragma in it.
        taken = {each.define.branch for each in sections if self._is_unconditional(each)}
        for pragma in sorted(self._pragmas, key=lambda each: each.branch):
            if pragma.branch in taken or self._covers_all(self._outline.branches[pragma.branch]):
                return guard._replace(pragma_line=pragma.line, has_plain_pragma=pragma.branch == WHOLE_FILE)
        return guard._replace(partial_pragma_line=self._pragmas[0].line if self._pragmas else 0)

    def _with_macro(self, guard: Guard, sections: Sequence[_Section]) -> Guard:
        main = sections[0]
        branch = main.branch
        if_line = branch.opening.line if branch.opening else 0
        lines_of_group = [each.line for each in self._outline.branches if each.opening is branch.opening]
        is_plain = (
            self._is_unconditional(main)
            and self._covers_all(branch)
            and main.define == self._first_in(branch)
            and main.define.macro == main.macro
        )
        return guard._replace(
            macro=main.macro,
            defined=main.define.macro,
            if_line=if_line,
            else_line=max(lines_of_group) if len(lines_of_group) > 1 else 0,
            define_line=main.define.line,
            endif_line=branch.endif_line,
            endif_comment=branch.endif_comment,
            outside_line=self._first_line_outside(sections),
            has_value=not re.fullmatch(_PLAIN_DEFINITION, main.define.text),
            has_plain_macro=is_plain,
        )

    def _sections(self) -> Iterator[_Section]:
        """The branches that are meant to be taken once. One within another counts only if it holds the whole file."""
        for index, defines in sorted(self._defines.items()):
            branch = self._outline.branches[index]
            if branch.test is None or (branch.parent != WHOLE_FILE and not self._covers_all(branch)):
                continue
            tested = names_in(branch.test.expression)
            own = [each for each in defines if each.macro in tested and _needs_undefined(branch, each.macro)]
            if own:
                yield _Section(own[0].macro, branch, own[0])
            elif macro := self._macro_with_slip(branch, defines[0]):
                yield _Section(macro, branch, defines[0])

    @cached_property
    def _closed_blocks(self) -> list[_Section]:
        """Code that is read once, at any depth and by any macro, as a one-header library's implementation is."""
        blocks = []
        for index, defines in sorted(self._defines.items()):
            branch = self._outline.branches[index]
            block = _Section(defines[0].macro, branch, defines[0])
            if _tested_text(branch) == block.macro and not self._flaw(block):
                blocks.append(block)
        return [each for each in blocks if self._code_counts[each.branch.end] > self._code_counts[each.branch.start]]

    @cached_property
    def _code_counts(self) -> list[int]:
        """Of the pieces of code before each statement."""
        return list(accumulate((each.keyword == CODE for each in self._statements), initial=0))

    def _macro_with_slip(self, branch: Branch, define: Statement) -> str | None:
        """The macro that the branch tests, if its first line defines what looks like a slip for that."""
        macro = _tested_text(branch)
        if not re.fullmatch(_IDENTIFIER, macro) or not re.fullmatch(_PLAIN_DEFINITION, define.text):
            return None
        if define != self._first_in(branch):
            return None
        are_both_guards = _is_named_as_guard(macro) and _is_named_as_guard(define.macro)
        if are_both_guards or SequenceMatcher(None, macro, define.macro).ratio() > 0.75:
            return macro
        return None

    def _only_sets_a_macro(self, section: _Section) -> bool:
        """As `#ifndef NOMINMAX`, `#define NOMINMAX`, `#endif` does."""
        branch = section.branch
        is_alone = branch.end - branch.start == 1
        if self._covers_all(branch):
            return is_alone and bool(self._pragmas) and not _is_named_as_guard(section.macro)
        is_only_test = _tested_text(branch) == section.macro
        if _is_named_as_guard(section.macro):
            # With nothing else to guard the file, it is a guard whose #endif came too early.
            return is_alone and (bool(self._pragmas) or not is_only_test)
        is_plain = is_only_test and re.fullmatch(_PLAIN_DEFINITION, section.define.text)
        return is_alone or not is_plain or not self._holds_most(branch)

    def _flaw(self, section: _Section) -> tuple[str, int] | None:
        """With its line."""
        undefined_at = self._undefined_at.get(section.macro, 0)
        if undefined_at > section.define.line:
            return f"{section.macro} is undefined again", undefined_at
        if not _closes(section):
            return f"this can be read again once {section.macro} is defined", section.branch.line
        return None

    def _misnamed(self) -> Iterator[tuple[str, int]]:
        """`#ifndef A-B_H` tests A."""
        for index, defines in self._defines.items():
            branch = self._outline.branches[index]
            name = _tested_text(branch)
            if branch.parent == WHOLE_FILE and defines[0].text == name and not re.fullmatch(_IDENTIFIER, name):
                yield f"{name} cannot be a macro's name", branch.line

    def _never_defined(self) -> Iterator[tuple[str, int]]:
        """A guard whose #define was forgotten. `#ifndef HAVE_POLL_H` is none."""
        for branch in filter(self._covers_all, self._outline.branches):
            name = _tested_text(branch)
            if (
                _is_named_as_guard(name)
                and not name.startswith("HAVE_")
                and name not in self._defined
                and self._content
            ):
                yield f"{name} is never defined", branch.line

    def _first_line_outside(self, sections: Sequence[_Section]) -> int:
        # Where a pragma is compiled, nothing is read twice.
        of_pragmas = [self._outline.branches[each.branch] for each in self._pragmas if each.branch != WHOLE_FILE]
        covered: set[int] = set()
        for branch in {*of_pragmas, *(each.branch for each in (*sections, *self._closed_blocks))}:
            covered.update(range(branch.start, branch.end))
        for index in self._content:
            if index not in covered:
                return self._line_to_report(self._statements[index])
        return 0

    def _line_to_report(self, statement: Statement) -> int:
        """That of the outermost #if or #else around it, if there is one."""
        return min([statement.line, *(branch.line for branch in self._outline.branches_around(statement))])

    def _covers_all(self, branch: Branch) -> bool:
        return not self._content or (branch.start <= self._content[0] and self._content[-1] < branch.end)

    def _holds_most(self, branch: Branch) -> bool:
        """Of the file's code, or of its directives if it has none."""
        return 2 * (self._sizes[branch.end] - self._sizes[branch.start]) > self._sizes[-1]

    @cached_property
    def _sizes(self) -> list[int]:
        """Of all that is before each statement."""
        sizes = [len(each.text) if each.keyword == CODE or not self._has_code else 0 for each in self._statements]
        return list(accumulate(sizes, initial=0))

    def _is_unconditional(self, section: _Section) -> bool:
        """Whether the branch is taken whenever its macro is undefined."""
        branch = section.branch
        if branch.parent != WHOLE_FILE or branch.is_elif or branch.test is None:
            return False
        return branch.test.evaluate({section.macro: None}) is True

    def _first_in(self, branch: Branch) -> Statement | None:
        statements = (self._statements[index] for index in range(branch.start, branch.end))
        return next((each for each in statements if not each.is_pragma_once), None)


def _needs_undefined(branch: Branch, macro: str) -> bool:
    """False for `#ifdef X`, where a #define changes X's value."""
    return branch.test is not None and branch.test.evaluate({macro: None}) is not False


def _closes(section: _Section) -> bool:
    """Whether the branch cannot be taken after its #define. A slip is judged as if it were mended."""
    test = section.branch.test
    value = section.define.text.removeprefix(section.define.macro).strip()
    return test is not None and test.evaluate({section.macro: value}) is False


def _tested_text(branch: Branch) -> str:
    """What stands after #ifndef, be it a name or not. It is empty for any other branch."""
    opening = branch.opening
    if opening is None or opening.line != branch.line:
        return ""
    match = re.fullmatch(_TESTED_TEXT, f"{opening.keyword} {opening.text}")
    return match[1] if match else ""


def _is_named_as_guard(macro: str) -> bool:
    return re.search(GUARD_NAME, macro) is not None
