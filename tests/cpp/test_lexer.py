"""Source text of the kinds that break include scanners."""

import pytest
from support import LEAK, NO_NEON, check, edges, graph, includes_of, rule, run

YES = '#include "yes.h"\n'
NO = '#include "no.h"\n'
# Each text has one real include, of yes.h, on the given line.
LEXING = {
    "block comment": (f'/*\n{NO}*/\n#  include "yes.h"\n', 4),
    "raw string": (f'auto s = R"x(\n)"\n{NO})x";\n/* c\n*/ {YES}', 6),
    "prefixed raw string in a macro": (f'#define S u8R"(\n{NO})"\n{YES}', 4),
    "a name that ends in R": (f'f(FOR"(");\n{YES}', 2),
    "comment opener in a string": (f'auto g = "src/*";\n{YES}/* c */\n', 2),
    "byte-order mark": (f"\ufeff{YES}", 1),
    "splices": (f'// note \\ \n{NO}#inc\\\nlude "yes.h"\n', 3),
    "spliced comment marks": (f"/\\\n*\n{NO}*\\\n/\n{YES}", 6),
    "digit separators": (f"#if 1'0 == 10\n{YES}#endif\nint k = 1'0; /* it's\n{NO}*/\n", 2),
    "quote in a character": (f"char q = '\"', r = u8'a'; /*\n{NO}*/\n{YES}", 4),
    "apostrophe in #error": (f"#ifdef X\n#error can't /*\n#endif\n{YES}", 4),
    "empty include": ('#ifdef NEVER\n#include\n#endif\n#include "yes.h"', 4),
    "#if 0": (f"#if 0\n{NO}#else\n{YES}#endif\n", 4),
    "after a branch that is certain": (f"#if 1\n{YES}#elif X\n{NO}#else\n{NO}#endif\n", 2),
    "a macro of this file": (f"#define OFF 0\n#if OFF\n{NO}#endif\n{YES}", 5),
    "no space": ('#include"yes.h" // not "no.h"', 1),
    "comments inside": ('# /* a */ include /* b */ "yes.h"\n', 1),
    "not at the start of a line": (f"int x; /*\n*/ {NO}{YES}", 3),
    "macro": ('#define PICK "yes.h"\n#include PICK\n', 2),
    "redefined macro": ('#define PICK "no.h"\n#undef PICK\n#define B "yes.h"\n#define PICK B\n#include PICK\n', 5),
    "a restored macro": (
        f'#define X\n#pragma push_macro("X")\n#undef X\n#pragma pop_macro("X")\n#ifdef X\n{YES}#endif\n',
        6,
    ),
    "late include": ("int x;\n" * 60 + YES, 61),
    "#import": ('#import "yes.h"\n', 1),
    "digraph": ('%:include "yes.h"\n', 1),
    "CR": (f"// a\r{YES}".replace("\n", "\r"), 2),
    "CRLF splice": (f"// a \\\n{NO}{YES}".replace("\n", "\r\n"), 3),
    "UTF-16": (f"// é\n{YES}".encode("utf-16"), 2),
    "UTF-16 with no mark": (f"// a comment\n{YES}".encode("utf-16-be"), 2),
    "Latin-1": (f"// café ©\n{YES}".encode("latin-1"), 2),
    "GBK that ends in a backslash byte": (f"// 这是一个錦\n{YES}".encode("gbk"), 2),
    "Big5 that ends in a backslash byte": (f"// 初始化成功\n{YES}".encode("big5"), 2),
    "Big5 as Windows has it": (f"// 裏面的程式成功\n{YES}".encode("cp950"), 2),
    "Big5 that reads well as Shift-JIS": (f"//  測試成功\n{YES}".encode("big5"), 2),
    "a Shift-JIS string that ends in one": (f'auto s = "表"; /*\n{NO}*/\n{YES}'.encode("shift_jis"), 4),
    "a splice after UTF-8": (f"// 表\\\n{NO}{YES}", 3),
    "an escaped quote after GBK": (f'auto s = "找不到文件\\"%s/*.txt\\"";\n{YES}/* 结束 */\n'.encode("gbk"), 2),
    "an escaped quote after an accent": (f'auto s = "Größe \\"Menü\\" in dir/*.txt";\n{YES}'.encode("cp1252"), 2),
    "a splice after GBK": (f'#define HELP "用法显示界面\\\n 例如 src/*.c"\n{YES}'.encode("gbk"), 3),
    "a character that ends in one": (
        f"// 設定を読み込む\nint c = L'表'; /*\n{NO}*/\n{YES}".encode("cp932"),
        5,
    ),
    "bytes of no encoding": (b"// \x81\x8d\x8f\x90\x9d\xff \n" + YES.encode(), 2),
    "UTF-32": (f"// é\n{YES}".encode("utf-32"), 2),
    "Shift-JIS that ends in a backslash byte": (f"// これは表\n{YES}".encode("shift_jis"), 2),
}


@pytest.mark.parametrize(("text", "line"), LEXING.values(), ids=LEXING)
def test_only_the_real_include_is_found(box, text, line):
    box.write({"a.cpp": text, "yes.h": "", "no.h": ""})
    assert includes_of("a.cpp") == [("yes.h", line)]
    assert check().findings == []


CHINESE = "// 这个文件用于显示界面。读取配置并初始化所有的模块。\n"
SAVED_AS = {
    "UTF-8 with a stray byte": ("größe.h", b"// \xa9 ACME\n", "utf-8"),
    "Windows-1252": ("größe.h", b"// \xa9 ACME\n", "cp1252"),
    "UTF-8 among more of Windows-1252": ("é.h", "// © Müller, Größe prüfen\n".encode("cp1252"), "utf-8"),
    "UTF-8 with a stray byte that could be GBK": ("Prüfung.h", b"// Hilfsfunktionen f\xfcr den Drucker\n", "utf-8"),
    "Cyrillic with a stray byte": ("данные.h", "int f(); // читает файл\n".encode() * 200 + b"// J\xfcrgen\n", "utf-8"),
    "UTF-8 among GBK": ("界面.h", CHINESE.encode("gbk"), "utf-8"),
    "Windows-1252 that could be Shift-JIS": ("año.h", "// Cálculo del año, de José\n".encode("cp1252"), "cp1252"),
    "GBK": ("界面.h", CHINESE.encode("gbk"), "gbk"),
    "GBK that could be UTF-8": ("图片.h", CHINESE.encode("gbk"), "gbk"),
    "Shift-JIS": ("表示.h", b"", "shift_jis"),
    "Big5": ("功能.h", b"", "big5"),
    "UTF-16": ("表示.h", b"", "utf-16"),
}


@pytest.mark.parametrize(("name", "before", "encoding"), SAVED_AS.values(), ids=SAVED_AS)
@pytest.mark.parametrize("form", ['#include "{}"\n', '#define H "{}"\n#include H\n'])
def test_a_header_with_an_accent_is_found_however_its_includer_was_saved(box, form, name, before, encoding):
    box.write({"a.cpp": before + form.format(name).encode(encoding), name: ""})
    assert edges() == {("a.cpp", name)}


@pytest.mark.parametrize(("word", "encoding"), [("链表", "gbk"), ("設定を読み込む", "cp932"), ("MENÜ", "cp1252")])
def test_a_guard_a_reason_and_a_shown_line_keep_their_words(box, word, encoding):
    header = f"// {word} {word}\n#ifndef {word}_H\n#define {word}_H\n#include <a> // {word}\n"
    header += f"#include <b> // incguard: ignore[ban] {word}\n#endif\n"
    box.write(
        {"a.h": header.encode(encoding)},
        rule("guards") + rule("forbidden", "ban", **{"from": "a.h", "to": ["<a>", "<b>"]}),
    )
    assert check().places == [("a.h", 4)]
    assert f"#include <a> // {word}\n" in run("check").out
    assert [each["reason"] for each in graph()["suppressions"]] == [word]


def test_an_include_is_found_after_a_very_long_directive(box):
    box.write({"a.c": "#define LIST " + '"s", /* c */ ' * 20_000 + f"/*\n{NO}*/\n{YES}", "yes.h": "", "no.h": ""})
    assert includes_of("a.c") == [("yes.h", 4)]


MALFORMED = {
    "an open comment": ("#include <x>\n/* open\n", "2: unterminated comment"),
    "an open #if": ("#include <x>\n#if A\n", "2: #if without #endif"),
    "a stray #endif": ("#endif\n", "1: #endif without #if"),
    "a second #else": ("#if A\n#else\n#else\n#include <x>\n#endif\n", "3: #else after #else"),
    "an open raw string": (f'auto s = R"(\n{NO}', "1: unterminated raw string"),
    "endless nesting": ("#if A\n" * 1001 + YES + "#endif\n" * 1001, "1001: #if nested more than 1,000 deep"),
}


@pytest.mark.parametrize(("text", "fault"), MALFORMED.values(), ids=MALFORMED)
def test_a_malformed_file_is_named_and_the_rest_is_checked(box, text, fault):
    box.write(LEAK | {"cl/bad.h": text}, NO_NEON)
    result = check()
    assert result.places == [("common/util.h", 3)]
    assert result.notices["malformed"] == f"cl/bad.h:{fault}"
    assert "cl/bad.h" in result.messages("coverage")[0]
