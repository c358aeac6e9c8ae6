"""Inputs of the kinds that break include scanners."""

import json
import os

import pytest
from support import LEAK, NO_NEON, check, edges, graph, rule, run

from incguard.cpp.scan import scan


def includes_of(path, *arguments):
    return [(each["to"], each["line"]) for each in graph(*arguments)["includes"] if each["from"] == path]


YES = '#include "yes.h"\n'
NO = '#include "no.h"\n'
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
    "Shift-JIS that ends in a backslash byte": (f"// これは表\n{YES}".encode("shift_jis"), 2),
}


@pytest.mark.parametrize("name", LEXING)
def test_lexing(box, name):
    text, line = LEXING[name]
    box.write({"a.cpp": text, "yes.h": "", "no.h": ""})
    assert includes_of("a.cpp") == [("yes.h", line)]
    assert check().findings == []


def test_a_macro_from_the_command_line_or_a_header(box):
    box.write({"a.cpp": "#include PICK\n", "yes.h": "", "no.h": ""})
    assert "1 include through macros could not be expanded: a.cpp:1" in check().notices["macro-include"]
    assert includes_of("a.cpp", '-DPICK="yes.h"') == [("yes.h", 1)]
    box.write({"config.h": '#include <vector>\nint x;\n#define PICK "yes.h"\n'})
    assert includes_of("a.cpp") == [("yes.h", 1)]
    box.write({"other.h": '#define PICK "no.h"\n'})
    assert includes_of("a.cpp") == []


def test_a_default_for_a_macro_yields_to_the_command_line(box):
    box.write({"a.cpp": '#include <x>\n#ifndef P\n#define P "no.h"\n#endif\n#include P\n', "yes.h": "", "no.h": ""})
    assert edges() == {("a.cpp", "no.h")}
    assert edges('-DP="yes.h"') == {("a.cpp", "yes.h")}


def test_a_header_that_is_only_probed_is_no_error(box):
    box.write(
        {"a.cpp": f'#if __has_include("gone.h")\n#include "gone.h"\n#else\n{YES}#endif\n', "yes.h": ""},
        rule("unresolved"),
    )
    assert edges() == {("a.cpp", "yes.h")}
    assert check().code == 0
    box.write({"gone.h": ""})
    assert edges() == {("a.cpp", "gone.h")}


@pytest.mark.parametrize(
    ("text", "conditions"),
    [
        (f"#ifndef G\n#define G\n{YES}#endif\n", [None]),
        (f"#if !defined(G)\n#define G 1\n#ifdef A\n{YES}#endif\n#endif\n", ["defined(A)"]),
        (f"#ifndef G\n#define G\n{YES}#endif\n{YES}", ["!defined(G)", None]),
        (f"#ifndef A\n{YES}#else\n{YES}#endif\n", ["!defined(A)", "defined(A)"]),
        (f"#if A || B // why\n#if C\n{YES}#endif\n#elif D > 1\n{YES}#endif\n", ["(A || B) && C", "!(A || B) && D > 1"]),
    ],
)
def test_conditions_leave_out_include_guards(box, text, conditions):
    box.write({"a.h": text, "yes.h": ""})
    assert [each["condition"] for each in graph()["includes"]] == conditions


def test_a_macro_that_the_project_sets_stays_unknown(box):
    box.write(LEAK, NO_NEON)
    assert (check().code, check("-DNEON").code, check("-UNEON").code) == (1, 1, 0)
    box.write({"config.h": "#ifdef NEON\n#undef NEON\n#define NEON 2\n#endif\n"})
    assert check("-UNEON").code == 0
    box.write({"cl/b.cpp": '#include "table.inc"\n', "cl/table.inc": "int x;\n#define NEON\n"})
    assert check("-UNEON").code == 1


def test_variants(box):
    variants = '[variants.lean]\nundefine = ["NEON"]\n[variants.full]\ndefine = ["NEON=1"]\n'
    rules = [
        rule("forbidden", name, from_="cl/", to="neon/", variants=chosen)
        for name, chosen in (("a", ["lean"]), ("b", ["lean", "full"]), ("c", None))
    ]
    box.write(LEAK, variants + "".join(rules))
    assert [finding["rule"] for finding in check().findings] == ["b", "c"]
    assert check("--variant", "lean").findings == []
    run("graph", "--output", "graph.json")
    assert check("graph.json").findings == check().findings
    assert "Did you mean 'lean'?" in run("check", "--variant", "leen", expect=2).err


RESOLUTION = {
    "a namesake in another folder": ({"gpu/ops.h": '#include "cpu/ops.h"\n', "cpu/ops.h": ""}, ["-I."], {"cpu/ops.h"}),
    "never by base name": ({"a.c": "#include <npu/ops.h>\n", "cpu/ops.h": "", "gpu/ops.h": ""}, [], set()),
    "the search path decides": (
        {"a.c": "#include <cfg.h>\n", "v1/cfg.h": "", "v2/cfg.h": ""},
        ["-Iv2", "-Iv1"],
        {"v2/cfg.h"},
    ),
    "ambiguous": ({"a.c": "#include <cfg.h>\n", "v1/cfg.h": "", "v2/cfg.h": ""}, [], set()),
    "beside first": (
        {"gpu/k.cc": '#include "util.h"\n#include "../cpu/ops.h"\n', "util.h": "", "gpu/util.h": "", "cpu/ops.h": ""},
        ["-I."],
        {"gpu/util.h", "cpu/ops.h"},
    ),
    "angles skip the includer's folder": ({"s/a.c": "#include <u.h>\n", "s/u.h": "", "i/u.h": ""}, ["-Ii"], {"i/u.h"}),
    "a standard name": (
        {"a.c": '#include <time.h>\n#include "x.h"\n', "compat/time.h": "", "compat/x.h": ""},
        [],
        {"compat/x.h"},
    ),
    "a standard name on the path": (
        {"a.c": "#include <time.h>\n", "compat/time.h": ""},
        ["-Icompat"],
        {"compat/time.h"},
    ),
    "a library's name alone": ({"a.c": "#include <zlib.h>\n", "stubs/zlib.h": ""}, [], set()),
    "an include folder": ({"src/a.c": "#include <api.h>\n", "include/api.h": ""}, [], {"include/api.h"}),
    "the nearest root": (
        {"tools/x/a.c": "#include <l/k.h>\n", "include/l/k.h": "", "tools/include/l/k.h": ""},
        [],
        {"tools/include/l/k.h"},
    ),
    "not another's copy": (
        {"drivers/a.c": "".join(f"#include <l/{n}.h>\n" for n in "abc")}
        | dict.fromkeys(["include/l/a.h", "include/l/b.h", *(f"tools/include/l/{n}.h" for n in "abc")], ""),
        [],
        {"include/l/a.h", "include/l/b.h"},
    ),
    "nothing inside a subproject with its own copy": (
        {"drivers/a.c": "#include <l/a.h>\n#include <l/b.h>\n#include <bpf/t.h>\n", "tools/lib/bpf/t.h": ""}
        | {f"{root}/l/{name}.h": "" for root in ("include", "tools/include") for name in "ab"},
        [],
        {"include/l/a.h", "include/l/b.h"},
    ),
    "nothing remote from inside such a subproject": (
        {"tools/a.c": '#include <l/a.h>\n#include <l/b.h>\n#include "built.h"\n', "arch/x/built.h": ""}
        | {f"{root}/l/{name}.h": "" for root in ("include", "tools/include") for name in "ab"},
        [],
        {"tools/include/l/a.h", "tools/include/l/b.h"},
    ),
    "not a rival's header": (
        {"arch/x/a.c": "".join(f"#include <asm/{n}.h>\n" for n in "abcd"), "arch/y/include/asm/d.h": ""}
        | {f"arch/{arch}/include/asm/{n}.h": "" for arch in "xy" for n in "abc"},
        [],
        {f"arch/x/include/asm/{n}.h" for n in "abc"},
    ),
    "not the wrapper itself": (
        {"l/ext/l/v.h": "#include <l/v.h>\n#include <l/w.h>\n", "l/v.h": "", "l/w.h": ""},
        [],
        {"l/v.h", "l/w.h"},
    ),
    "a wrapper of a library's header": ({"include/log/fmt/os.h": "#include <fmt/os.h>\n"}, [], set()),
    "a wrapper of a namesake": (
        {"p/util/regs.h": "#include <regs.h>\n", "p/arch/x/regs.h": "", "p/a.c": '#include "u.h"\n', "p/util/u.h": ""},
        [],
        {"p/util/u.h"},
    ),
    "a header made from a template": (
        {"lib/a.c": '#include "config.h"\n', "lib/config.h.in": "", "include/config.h": ""},
        [],
        set(),
    ),
    "two proven roots": (
        {"tests/t.c": '#include "both.h"\n#include "api.h"\n#include "own.h"\n'}
        | dict.fromkeys(["include/x/both.h", "include/x/api.h", "src/x2/both.h", "src/x2/own.h"], ""),
        [],
        {"include/x/api.h", "src/x2/own.h"},
    ),
    "twin components": (
        {f"{part}/src/m.c": f'#include "cfg.h"\n#include "{part}.h"\n' for part in "ab"}
        | dict.fromkeys(["a/hdr/cfg.h", "a/hdr/a.h", "b/hdr/cfg.h", "b/hdr/b.h"], ""),
        [],
        {"a/hdr/cfg.h", "a/hdr/a.h", "b/hdr/cfg.h", "b/hdr/b.h"},
    ),
    "backslashes": ({"a.c": '#include "sub\\b.h"\n', "sub/b.h": ""}, [], {"sub/b.h"}),
    "decomposed accents": (
        {"a.c": '#include "caf\u00e9.h"\n', "cafe\u0301.h": '#include "b.h"\n', "b.h": ""},
        [],
        {"caf\u00e9.h", "b.h"},
    ),
    "any ending": (
        {"a.c": '#include "t.def"\n', "t.def": '#include "Core"\n', "Core": "", "unused.txt": NO},
        [],
        {"t.def", "Core"},
    ),
    "#include_next": ({"a/x.h": "#include_next <x.h>\n", "b/x.h": ""}, ["-Ia", "-Ib"], {"b/x.h"}),
}


@pytest.mark.parametrize("name", RESOLUTION)
def test_resolution(box, name):
    files, flags, targets = RESOLUTION[name]
    box.write(files)
    assert {target for _, target in edges(*flags)} == targets


def test_a_file_that_includes_itself(box):
    box.write({"me.h": '#pragma once\n#include "me.h"\n'})
    [finding] = check().findings
    assert (finding["path"], finding["line"], finding["members"]) == ("me.h", 2, ["me.h"])


def test_inferred_roots_and_ambiguity_are_shown(box):
    box.write(
        LEAK
        | {
            "cl/a.cpp": '#include "cfg.h"\n#include "common/util.h"\n',
            "neon/cfg.h": "",
            "x/cfg.h": "",
            "common/util.h": "",
        },
        NO_NEON,
    )
    result = check()
    assert (result.code, result.places) == (0, [])
    assert "may change if it means neon/cfg.h" in result.messages("coverage")[0]
    assert "./" in result.notices["inferred-roots"] and '"cfg.h"' in result.notices["ambiguous"]
    assert check("-I.", "-Ix").findings == []


def test_prefixes_and_generated_files(box):
    files = {"a.c": '#include "js/Api.h"\n#include "m.pb.h"\n#include "gen/v.h"\n', "js/public/Api.h": ""}
    box.write(
        files,
        'include-dirs = [{ prefix = "js", dir = "js/public" }]\ngenerated = ["<**/*.pb.h>", "gen/"]\n'
        + rule("unresolved"),
    )
    unbuilt = graph()
    assert [each["to"] for each in unbuilt["includes"]] == ["js/public/Api.h", "<m.pb.h>", "<gen/v.h>"]
    assert check().findings == []
    box.write({"m.pb.h": "", "gen/v.h": ""})
    assert graph()["includes"] == unbuilt["includes"]


def test_what_git_ignores_is_external_built_or_not(box):
    box.write(
        {".gitignore": "/s/version.h\n/build/\n", "s/a.c": '#include "version.h"\n', "gone.c": ""}, rule("unresolved")
    ).commit()
    (box.root / "gone.c").unlink()
    assert check().findings == []
    box.write({"s/version.h": "", "build/x.c": NO, "other/version.h": "", "new.c": ""})
    assert [file["path"] for file in graph()["files"]] == ["<version.h>", "new.c", "other/version.h", "s/a.c"]


def test_an_excluded_file_is_not_read_but_is_still_a_target(box):
    box.write(LEAK | {"neon/n.h": "/* open", "neon/m.h": ""}, 'exclude = ["neon/"]\n' + NO_NEON)
    assert [finding["target"] for finding in check().findings] == ["neon/n.h"]
    box.write({"common/util.h": ""})
    assert check().code == 0


def test_symlinks_give_one_node_and_no_loop(box, tmp_path):
    box.write(
        {"src/a.c": '#include <lib/b.h>\n#include "alias.h"\n#include "out/o.h"\n', "src/b.h": "", "../outside/o.h": ""}
    )
    (box.root / "include").mkdir()
    for link, target in {
        "include/lib": "../src",
        "src/alias.h": "b.h",
        "src/up": "..",
        "src/out": "../../outside",
        "src/dead.h": "x",
    }.items():
        os.symlink(target, box.root / link)
    os.symlink(".", tmp_path / "outside" / "self")
    for _ in ("walked", "listed by git"):
        assert includes_of("src/a.c") == [("src/b.h", 1), ("src/b.h", 2), ("src/out/o.h", 3)]
        assert len(graph()["files"]) == 3
        box.commit()


def test_a_submodule_is_read(box, tmp_path):
    library = type(box)(tmp_path / "library").write({"l.h": '#include "m.h"\n', "m.h": ""})
    library.commit()
    box.write({"a.c": '#include "lib/l.h"\n'}).commit()
    box.git("-c", "protocol.file.allow=always", "submodule", "add", library.root, "lib")
    assert edges() == {("a.c", "lib/l.h"), ("lib/l.h", "lib/m.h")}


def test_includes_that_lead_out_of_a_subfolder_are_followed(box):
    box.write(LEAK | {"other/x.c": ""}, NO_NEON)
    assert check("cl").places == [("common/util.h", 3)]
    assert not graph("cl")["whole"] and "other/x.c" not in json.dumps(graph("cl")["files"])


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("#include <x>\n/* open\n", "bad.h:2: unterminated comment"),
        ("#include <x>\n#if A\n", "bad.h:2: #if without #endif"),
        ("#endif\n", "bad.h:1: #endif without #if"),
        ("#if A\n#else\n#else\n#include <x>\n#endif\n", "bad.h:3: #else after #else"),
        (f'auto s = R"(\n{NO}', "bad.h:1: unterminated raw string"),
        ("#if A\n" * 1001 + YES + "#endif\n" * 1001, "bad.h:1001: #if nested more than 1,000 deep"),
    ],
    ids=lambda value: value[:30],
)
def test_a_malformed_file_is_named_and_the_rest_is_checked(box, text, fault):
    box.write(LEAK | {"cl/bad.h": text}, NO_NEON)
    result = check()
    assert result.places == [("common/util.h", 3)]
    assert result.notices["malformed"] == f"cl/{fault}"
    assert "cl/bad.h" in result.messages("coverage")[0]


def test_an_unreadable_file_is_exit_2_after_all_else(box):
    box.write(LEAK, NO_NEON)
    # File modes do not stop root, but a size limit stops everyone.
    with open(box.root / "huge.h", "wb") as file:
        file.truncate(300 << 20)
    for _ in ("cold", "cached"):
        result = check(expect=2)
        assert (result.code, result.places) == (2, [("common/util.h", 3)])
        assert "huge.h: cannot be read: larger than the limit" in result.err


@pytest.mark.parametrize("line", ["1, /* x */\n", '"s", \'c\', R"(r)" // y\n', "/**/"])
def test_an_include_is_found_after_any_amount_of_other_text(line):
    for count in range(1100):
        result = scan(f"{line * count}\n{YES}".encode())
        assert (result.operands, result.fault) == (('"yes.h"',), None), count


def test_a_wrong_search_path_is_no_pass(box):
    box.write(
        {"cl/a.c": "#include <neon/n.h>\n", "include/neon/n.h": ""}, rule("forbidden", from_="cl/", to="**/neon/")
    )
    assert "no folder of the search path exists: incldue/" in check("-Iincldue", expect=2).err
    result = check("-Iincldue", "-Icl")
    assert "'incldue/' does not exist" in result.messages("unused")[0]
    assert "if it means include/neon/n.h" in result.messages("coverage")[0]
    box.write({".gitignore": "/build/\n"}).commit()
    assert [finding["type"] for finding in check("-Iinclude", "-Ibuild/gen").findings] == ["forbidden"]
