"""Which file an include leads to, with a search path and without one."""

import pytest
from support import LEAK, NO_NEON, check, edges, graph, rule


def including(*names):
    return "".join(f"#include {name}\n" for name in names)


def empty(*paths):
    return dict.fromkeys(paths, "")


def included_files(*flags):
    return {target for _, target in edges(*flags)}


# The files, the flags, and the project files that are included.
WITH_A_SEARCH_PATH = {
    "a namesake in another folder": ({"gpu/ops.h": including('"cpu/ops.h"'), "cpu/ops.h": ""}, ["-I."], {"cpu/ops.h"}),
    "the first folder wins": (
        {"a.c": including("<cfg.h>")} | empty("v1/cfg.h", "v2/cfg.h"),
        ["-Iv2", "-Iv1"],
        {"v2/cfg.h"},
    ),
    "quotes look beside the includer first": (
        {"gpu/k.cc": including('"util.h"', '"../cpu/ops.h"')} | empty("util.h", "gpu/util.h", "cpu/ops.h"),
        ["-I."],
        {"gpu/util.h", "cpu/ops.h"},
    ),
    "angles skip the includer's folder": ({"s/a.c": including("<u.h>")} | empty("s/u.h", "i/u.h"), ["-Ii"], {"i/u.h"}),
    "a standard name": ({"a.c": including("<time.h>"), "compat/time.h": ""}, ["-Icompat"], {"compat/time.h"}),
    "#include_next": ({"a/x.h": "#include_next <x.h>\n", "b/x.h": ""}, ["-Ia", "-Ib"], {"b/x.h"}),
}


@pytest.mark.parametrize(("files", "flags", "expected"), WITH_A_SEARCH_PATH.values(), ids=WITH_A_SEARCH_PATH)
def test_with_a_search_path(box, files, flags, expected):
    box.write(files)
    assert included_files(*flags) == expected


# A project's headers, and the copy of them that its tools keep.
TWO_COPIES = empty("include/l/a.h", "include/l/b.h", "tools/include/l/a.h", "tools/include/l/b.h")
# The files, and the project files that are included.
WITH_NO_SEARCH_PATH = {
    "never by base name": ({"a.c": including("<npu/ops.h>")} | empty("cpu/ops.h", "gpu/ops.h"), set()),
    "ambiguous": ({"a.c": including("<cfg.h>")} | empty("v1/cfg.h", "v2/cfg.h"), set()),
    "a standard name": ({"a.c": including("<time.h>", '"x.h"')} | empty("compat/time.h", "compat/x.h"), {"compat/x.h"}),
    "a library's name alone": ({"a.c": including("<zlib.h>"), "stubs/zlib.h": ""}, set()),
    "an include folder": ({"src/a.c": including("<api.h>"), "include/api.h": ""}, {"include/api.h"}),
    "the nearest root": (
        {"tools/x/a.c": including("<l/k.h>")} | empty("include/l/k.h", "tools/include/l/k.h"),
        {"tools/include/l/k.h"},
    ),
    "not another's copy": (
        TWO_COPIES | {"drivers/a.c": including("<l/a.h>", "<l/b.h>", "<l/c.h>"), "tools/include/l/c.h": ""},
        {"include/l/a.h", "include/l/b.h"},
    ),
    "nothing inside a subproject with its own copy": (
        TWO_COPIES | {"drivers/a.c": including("<l/a.h>", "<l/b.h>", "<bpf/t.h>"), "tools/lib/bpf/t.h": ""},
        {"include/l/a.h", "include/l/b.h"},
    ),
    "nothing remote from inside such a subproject": (
        TWO_COPIES | {"tools/a.c": including("<l/a.h>", "<l/b.h>", '"built.h"'), "arch/x/built.h": ""},
        {"tools/include/l/a.h", "tools/include/l/b.h"},
    ),
    "not a rival's header": (
        {"arch/x/a.c": including("<asm/a.h>", "<asm/b.h>", "<asm/c.h>", "<asm/d.h>")}
        | {f"arch/x/include/asm/{name}.h": "" for name in "abc"}
        | {f"arch/y/include/asm/{name}.h": "" for name in "abcd"},
        {f"arch/x/include/asm/{name}.h" for name in "abc"},
    ),
    "not the wrapper itself": (
        {"l/ext/l/v.h": including("<l/v.h>", "<l/w.h>")} | empty("l/v.h", "l/w.h"),
        {"l/v.h", "l/w.h"},
    ),
    "a wrapper of a library's header": ({"include/log/fmt/os.h": including("<fmt/os.h>")}, set()),
    "a wrapper of a namesake": (
        {"p/util/regs.h": including("<regs.h>"), "p/a.c": including('"u.h"')} | empty("p/arch/x/regs.h", "p/util/u.h"),
        {"p/util/u.h"},
    ),
    "a header made from a template": (
        {"lib/a.c": including('"config.h"')} | empty("lib/config.h.in", "include/config.h"),
        set(),
    ),
    "two proven roots": (
        {"tests/t.c": including('"both.h"', '"api.h"', '"own.h"')}
        | empty("include/x/both.h", "include/x/api.h", "src/x2/both.h", "src/x2/own.h"),
        {"include/x/api.h", "src/x2/own.h"},
    ),
    "twin components": (
        {"a/src/m.c": including('"cfg.h"', '"a.h"'), "b/src/m.c": including('"cfg.h"', '"b.h"')}
        | empty("a/hdr/cfg.h", "a/hdr/a.h", "b/hdr/cfg.h", "b/hdr/b.h"),
        {"a/hdr/cfg.h", "a/hdr/a.h", "b/hdr/cfg.h", "b/hdr/b.h"},
    ),
    "backslashes": ({"a.c": including('"sub\\b.h"'), "sub/b.h": ""}, {"sub/b.h"}),
    "decomposed accents": (
        {"a.c": including('"caf\u00e9.h"'), "cafe\u0301.h": including('"b.h"'), "b.h": ""},
        {"caf\u00e9.h", "b.h"},
    ),
    "any ending": (
        {"a.c": including('"t.def"'), "t.def": including('"Core"'), "Core": "", "unused.txt": including('"a.c"')},
        {"t.def", "Core"},
    ),
}


@pytest.mark.parametrize(("files", "expected"), WITH_NO_SEARCH_PATH.values(), ids=WITH_NO_SEARCH_PATH)
def test_with_no_search_path(box, files, expected):
    box.write(files)
    assert included_files() == expected


def test_a_file_that_includes_itself(box):
    box.write({"me.h": '#pragma once\n#include "me.h"\n'})
    result = check()
    assert result.places == [("me.h", 2)]
    assert [finding["members"] for finding in result.findings] == [["me.h"]]


def test_inferred_roots_and_ambiguity_are_shown(box):
    box.write(LEAK, NO_NEON)
    box.write({"cl/a.cpp": including('"cfg.h"', '"common/util.h"')} | empty("neon/cfg.h", "x/cfg.h", "common/util.h"))
    result = check(expect=0)
    assert result.places == []
    assert "may change if it means neon/cfg.h" in result.messages("coverage")[0]
    assert "./" in result.notices["inferred-roots"]
    assert '"cfg.h"' in result.notices["ambiguous"]
    assert check("-I.", "-Ix").findings == []


def test_a_prefix_leads_to_its_folder(box):
    config = 'include-dirs = [{ prefix = "js", dir = "js/public" }]\n' + rule("unresolved")
    box.write({"a.c": including('"js/Api.h"'), "js/public/Api.h": ""}, config)
    assert included_files() == {"js/public/Api.h"}
    assert check().findings == []


def test_generated_files_are_external_built_or_not(box):
    config = 'include-dirs = ["."]\ngenerated = ["<**/*.pb.h>", "gen/"]\n' + rule("unresolved")
    box.write({"a.c": including('"m.pb.h"', '"gen/v.h"')}, config)
    unbuilt = graph()["includes"]
    assert [include["to"] for include in unbuilt] == ["<m.pb.h>", "<gen/v.h>"]
    assert check().findings == []
    box.write(empty("m.pb.h", "gen/v.h"))
    assert graph()["includes"] == unbuilt


@pytest.fixture
def leak_through_include(box):
    files = {"cl/a.c": including("<neon/n.h>"), "include/neon/n.h": ""}
    box.write(files, rule("forbidden", from_="cl/", to="**/neon/"))


def test_a_search_path_with_no_real_folder_is_exit_2(leak_through_include):
    assert "no folder of the search path exists: incldue/" in check("-Iincldue", expect=2).err


def test_a_misspelled_folder_of_the_search_path_is_no_silent_pass(leak_through_include):
    result = check("-Iincldue", "-Icl")
    assert "'incldue/' does not exist" in result.messages("unused")[0]
    assert "if it means include/neon/n.h" in result.messages("coverage")[0]


def test_a_folder_that_git_ignores_may_be_absent(box, leak_through_include):
    box.write({".gitignore": "/build/\n"})
    box.commit()
    findings = check("-Iinclude", "-Ibuild/gen").findings
    assert [finding["type"] for finding in findings] == ["forbidden"]
