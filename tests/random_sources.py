"""Random sources that are dense in what lexers get wrong."""

import random
import sys
from pathlib import Path

FRAGMENTS = [
    *[
        b"/*",
        b"*/",
        b"//",
        b"/",
        b"*",
        b'"',
        b"'",
        b"\\",
        b"\\\n",
        b"\\ \t\n",
        b"\n",
        b"\n",
        b" ",
        b"\t",
        b"\f",
        b"\r",
        b"\0",
    ],
    *[b'R"(', b')"', b'R"x(', b')x"', b'u8R"', b'LR"', b'FOR"(', b"1'0", b"u8'", b"case'", b"else'", b"f'"],
    *[b"#", b"%:", b"%", b"<", b">", b"(", b")", b";", b"{", b"}", b"$", b".h", b":", b"\xc3\xa9", b"\xe9", b"\x95\\"],
    *[
        b"include",
        b"import",
        b"module",
        b"export",
        b"define",
        b"if",
        b"endif",
        b"A",
        b"W",
        b"incguard:",
        b"\r\n",
        b"\xef\xbb\xbf",
        b"\xff\xfe",
    ],
]
CONDITIONS = [
    b"A",
    b"!B",
    b"0",
    b"1",
    b"defined(G)",
    b"!defined G",
    b"W > 1",
    b"A$",
    b"__has_include(<a.h>)",
    b"\xc3\xa9",
]
MACROS = [b"A", b"B", b"G", b"G_H", b"H", b"W", b"T", b"U", b"A$", b"F(x)", b"\xc3\xa9"]
BODIES = [
    b"",
    b"",
    b" 0",
    b" 1",
    b" B",
    b' "b.h"',
    b" <h.hpp>",
    b' "text"',
    b" 1 /* c\n*/ - 1",
    b' R"(\n)"',
    b" x.height",
]
INCLUDES = [
    *[b"#include <a.h>", b'#include "a.h"', b'#include "x/a.h" // c', b"# include<b//c.h>", b"#include <it's  a.h>"]
    * 4,
    *[
        b"#import <a.h>",
        b"%:include <d.h>",
        b"/* c\n*/ # /**/ include /**/ <e/*.h>",
        b"#include_next <a.h>",
        b"#include H",
    ],
]
OTHERS = [
    *[b"", b"int x = 1'0 / 2; /* c */", b'auto s = "/*", c = \'"\';', b"#pragma once", b"#error can't", b"// c \\"] * 6,
    *[
        b'#pragma pop_macro("A")',
        b"import a;",
        b"export module m;",
        b"// incguard: ignore[r] why",
        b"#define",
        b"#include",
    ],
]


def random_source(generator):
    text = b"\n".join(_lines(generator, depth=0)) + generator.choice([b"", b"\n"])
    text = text.replace(b"\n", generator.choice([b"\n"] * 8 + [b"\r\n", b"\r"]))
    for _ in range(generator.choice([0, 0, 0, 1, 2, 6])):
        position = generator.randint(0, len(text))
        text = text[:position] + generator.choice(FRAGMENTS) + text[position + generator.choice([0, 0, 1, 5]) :]
    return text


def _lines(generator, depth):
    choose = generator.choice
    lines = []
    for _ in range(generator.randint(0, 5 - depth)):
        kind = choose(["include", "define", "define", "undef", "other", "group", "guard"])
        if kind == "include":
            lines.append(choose(INCLUDES))
        elif kind == "define":
            lines.append(b"#define " + choose(MACROS) + choose(BODIES))
        elif kind == "undef":
            lines.append(b"#undef " + choose(MACROS))
        elif kind == "other":
            lines.append(choose(OTHERS))
        else:
            macro = choose(MACROS)
            openings = [b"#if " + choose(CONDITIONS), b"#ifdef " + macro]
            lines.append(choose(openings) if kind == "group" else b"#ifndef %b\n#define %b" % (macro, macro))
            lines += _lines(generator, depth + 1)
            for branch in choose([[], [], [b"#else"], [b"#elif " + choose(CONDITIONS)], [b"#elifndef A", b"#else"]]):
                lines += [branch, *_lines(generator, depth + 1)]
            lines.append(b"#endif")
    return lines


if __name__ == "__main__":
    # libFuzzer's first inputs.
    for seed in range(500):
        Path(sys.argv[1], str(seed)).write_bytes(random_source(random.Random(seed)))
