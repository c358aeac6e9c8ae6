"""The proof that a header can be given a guard where it has none that works.

No unit of the project may read it twice, so the guard never acts there. Units that we cannot see may, so it must also
hold ordinary declarations, which nobody reads twice on purpose.
"""

from __future__ import annotations

import re
from collections import Counter
from functools import cache, cached_property
from itertools import combinations

from incguard.cpp.directive import parse_header_name
from incguard.cpp.outline import CODE, WHOLE_FILE, WORD, Outline, Statement
from incguard.fixes import Unproven
from incguard.fixes.survey import Facts, Survey
from incguard.graph.conventions import is_read_once_by_standard
from incguard.graph.endings import is_source, is_unit
from incguard.graph.names import name_of

_ORDINARY_DIRECTIVES = ("include", "import", "define", "error", "warning")
_CLOSING = {"(": ")", "[": "]", "{": "}"}
_TOKEN = rf"{WORD}|::|\S"
# The words that start a declaration as a macro's call would.
_TAKES_ARGUMENTS = r"__attribute__|__declspec|_?[aA]lignas|decltype|_?[sS]tatic_assert|void|int|char|bool"
_STATEMENTS = ("case", "default", "return", "if", "else", "for", "while", "do", "switch", "goto", "public", "private")


class FirstGuards:
    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._is_read_once = cache(survey.is_read_once)
        self._open_include_below = cache(self._find_open_include_below)
        self._depths = cache(lambda path: _bracket_depths(survey.outline(path)))
        self._first_definitions = cache(lambda path: _first_definitions(survey.outline(path)))

    def require_safe(self, path: str, own_macro: str) -> None:
        """`own_macro` is what a guard that does not work defines."""
        outline = self._survey.outline(path)
        content = [each for each in outline.statements if not each.is_pragma_once]
        own = [each for each in content if own_macro and each.keyword == "define" and each.macro == own_macro]
        content = [each for each in content if each not in own]
        self._require_ordinary(path, content, own[0].branch if own else WHOLE_FILE)
        self._require_plain_use(path, outline)
        self._require_one_reading(path)

    def _require_ordinary(self, path: str, content: list[Statement], own_branch: int) -> None:
        for statement in content:
            if statement.keyword not in (CODE, *_ORDINARY_DIRECTIVES):
                raise Unproven(f"the #{statement.keyword} on line {statement.line} may be meant to act each time")
            if statement.keyword == "define":
                self._survey.require_never_undefined(statement.macro)
        code = "\n".join(each.text for each in content if each.keyword == CODE)
        if code and not _is_declarations(code):
            raise Unproven("not all of it is plainly whole declarations, so it may be a list or a piece of code")
        if code:
            return
        # With no code of its own, it is whatever its macros and includes are.
        defines = [each for each in content if each.keyword == "define"]
        # As an export macro has. Reading the header again for the other value would be a redefinition.
        has_two_values = len({each.text for each in defines}) > len({each.macro for each in defines})
        for statement in defines:
            if statement.branch not in (WHOLE_FILE, own_branch) and not has_two_values:
                raise Unproven(f"it defines {statement.macro} under an #if, which may be meant for each time")
        for literal in self._survey.facts.get(path, Facts()).includes:
            self._require_inert(path, literal)

    def _require_inert(self, path: str, literal: str) -> None:
        name = parse_header_name(literal)
        files = self._survey.files_named(path, literal)
        if not is_read_once_by_standard(name.spelling) and not (files and all(map(self._is_read_once, files))):
            raise Unproven(f"it has no code of its own, and {literal} may act each time")

    def _require_plain_use(self, path: str, outline: Outline) -> None:
        """That no includer puts it inside other code, or sets a macro for it."""
        texts = [each.text for each in outline.statements if each.keyword != "include"]
        texts += [test.expression for test in outline.tests_but(if_line=0)]
        words = set(re.findall(WORD, "\n".join(texts)))
        for includer in dict.fromkeys(self._survey.includers[path]):
            for line in self._survey.lines_including(includer, path):
                if self._depths(includer)[self._survey.outline(includer).index_at(line)]:
                    raise Unproven(f"{includer}:{line} includes it inside other code")
                definitions = self._first_definitions(includer)
                if macros := sorted(word for word in words & definitions.keys() if definitions[word] < line):
                    raise Unproven(f"it uses {macros[0]}, which {includer} defines before including it")

    def _require_one_reading(self, path: str) -> None:
        includers = self._includers(path)
        if reader := self._reader_of_two(path, includers):
            raise Unproven(f"{reader} has two ways to it, and may read it twice")
        has_one_way = len(includers) == 1 and self._is_read_once(includers[0])
        if not has_one_way:
            self._require_no_reading_by_build(path)
        if place := self._survey.given_include_by_file.get(path):
            raise Unproven(f"it may share a unit with {place}, an include through a macro which a build may set to it")
        open_includes = self._survey.open_includes
        if open_includes and (reader := self._reader_of_two(path, includers + [file for file, _ in open_includes])):
            raise Unproven(f"the include through a macro at {self._open_include_below(reader)} may read it again")

    def _require_no_reading_by_build(self, path: str) -> None:
        """That no source which the build writes includes it once more."""
        if path in self._below_generator_inputs:
            origin = min(self._generator_inputs & self._survey.with_includers([path]))
            raise Unproven(f"what the build makes of {origin} may read it again")
        unity_build = self._survey.build_files.unity_build
        if unity_build and sum(map(is_unit, self._survey.with_includers([path]))) > 1:
            raise Unproven(f"{unity_build} may join the sources that include it into one unit")

    @cached_property
    def _generator_inputs(self) -> set[str]:
        """Such as grammars. Any unit may include what is made of one."""
        survey = self._survey
        unused = [path for path in survey.facts if not survey.includers[path] and not survey.is_compiled(path)]
        return {path for path in unused if not is_source(path)}

    @cached_property
    def _below_generator_inputs(self) -> set[str]:
        return self._survey.with_included(self._generator_inputs) - self._generator_inputs

    def _find_open_include_below(self, path: str) -> str:
        below = self._survey.with_included([path])
        file, line = min(self._survey.open_includes, key=lambda each: each[0] not in below)
        return f"{file}:{line}"

    def _reader_of_two(self, path: str, includers: list[str]) -> str | None:
        """A file with two ways down to the header. Ways that join in a file which is read once count as one."""
        on_a_way = {path}
        read_once = []
        pending = list(includers)
        while pending:
            file = pending.pop()
            if file in on_a_way:
                return file
            on_a_way.add(file)
            if self._survey.includers[file] and self._is_read_once(file):
                read_once.append(file)
            else:
                pending += self._includers(file)

        reached = set(on_a_way)
        for file in read_once:
            above = self._survey.with_includers([file]) - {file}
            if both := above & reached:
                return min(both)
            reached |= above
        return None

    def _includers(self, path: str) -> list[str]:
        if place := self._survey.unseen_includer(path):
            raise Unproven(f"{place} names {name_of(path)}, and may have it read again")
        includers = []
        for includer, times in Counter(self._survey.includers[path]).items():
            is_one_choice = times > 1 and self._includes_in_alternatives(includer, path, times)
            includers += [includer] * (1 if is_one_choice else times)
        return includers

    def _includes_in_alternatives(self, includer: str, path: str, times: int) -> bool:
        """Whether all its includes of the file are known, and no build compiles two of them."""
        lines = set(self._survey.lines_including(includer, path))
        if len(lines) != times:
            return False
        return all(self._survey.outline(includer).are_alternatives(*pair) for pair in combinations(lines, 2))


def _is_declarations(code: str) -> bool:
    """Whether its brackets pair up, and all that lies outside them is whole declarations."""
    if re.search(r"\b(_Pragma|__pragma)\b", code):
        return False
    outermost = _outside_brackets(re.findall(_TOKEN, code))
    if not outermost or outermost[-1] not in (";", "{"):
        return False
    piece: list[str] = []
    follows_body = False
    for token in outermost:
        if token not in (";", "{"):
            piece.append(token)
            continue
        if not _is_declaration(piece, has_body=token == "{", follows_body=follows_body):
            return False
        piece = []
        follows_body = token == "{"
    return True


def _outside_brackets(tokens: list[str]) -> list[str] | None:
    """A pair of brackets gives only its first. None if they do not pair up."""
    outermost = []
    awaited: list[str] = []
    for token in tokens:
        if token in _CLOSING.values():
            if not awaited or awaited.pop() != token:
                return None
            continue
        if not awaited:
            outermost.append(token)
        if token in _CLOSING:
            awaited.append(_CLOSING[token])
    return None if awaited else outermost


def _is_declaration(tokens: list[str], has_body: bool, follows_body: bool) -> bool:
    """It starts with a type and a name, where a macro's call or an assignment has one word."""
    if not tokens:
        # A constructor's body may follow the braces of an initializer.
        return not has_body or follows_body
    if tokens[0] in _STATEMENTS:
        return False
    if tokens[1:2] == ["("]:
        return re.fullmatch(_TAKES_ARGUMENTS, tokens[0]) is not None
    words = re.findall(WORD, " ".join(tokens).partition("=")[0])
    # One word will do in `namespace {`, and for the name after a struct's body.
    return len(words) >= (1 if has_body or follows_body else 2)


def _bracket_depths(outline: Outline) -> list[int]:
    """At each statement."""
    depths = []
    depth = 0
    for statement in outline.statements:
        depths.append(depth)
        if statement.keyword == CODE:
            depth += sum(map(statement.text.count, _CLOSING)) - sum(map(statement.text.count, _CLOSING.values()))
    return depths


def _first_definitions(outline: Outline) -> dict[str, int]:
    """The line of each macro's."""
    return {each.macro: each.line for each in reversed(outline.statements) if each.keyword == "define"}
