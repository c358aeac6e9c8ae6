"""Which files are part of the graph: ignored, excluded, linked and unreadable ones."""

import os

import pytest
from support import LEAK, NO_NEON, Sandbox, check, edges, graph, includes_of, rule, symlink


def paths(*arguments):
    return [file["path"] for file in graph(*arguments)["files"]]


def test_what_git_ignores_is_external_built_or_not(box):
    box.write({".gitignore": "/s/version.h\n/build/\n", "s/a.c": '#include "version.h"\n'}, rule("unresolved"))
    box.commit()
    assert check().findings == []
    box.write({"s/version.h": "", "build/x.c": '#include "no.h"\n', "other/version.h": ""})
    assert paths() == ["<version.h>", "other/version.h", "s/a.c"]


def test_the_work_tree_counts_and_not_the_commit(box):
    box.write({"a.c": "", "gone.c": ""})
    box.commit()
    os.remove("gone.c")
    box.write({"new.c": ""})
    assert paths() == ["a.c", "new.c"]
    assert check().findings == []


def test_an_excluded_file_is_not_read_but_is_still_a_target(box):
    box.write(LEAK | {"neon/n.h": "/* open", "neon/m.h": ""}, 'exclude = ["neon/"]\n' + NO_NEON)
    assert [finding["target"] for finding in check().findings] == ["neon/n.h"]
    box.write({"common/util.h": ""})
    check(expect=0)


@pytest.mark.parametrize("is_checkout", [False, True], ids=["walked", "listed by git"])
def test_symlinks_give_one_node_and_no_loop(box, is_checkout):
    source = '#include <lib/b.h>\n#include "alias.h"\n#include "out/o.h"\n'
    box.write({"src/a.c": source, "src/b.h": "", "../outside/o.h": ""})
    os.mkdir("include")
    symlink("../src", "include/lib")
    symlink("b.h", "src/alias.h")
    symlink("..", "src/up")
    symlink("../../outside", "src/out")
    symlink("nothing", "src/dead.h")
    symlink(".", "../outside/self")
    if is_checkout:
        box.commit()
    assert includes_of("src/a.c") == [("src/b.h", 1), ("src/b.h", 2), ("src/out/o.h", 3)]
    assert paths() == ["src/a.c", "src/b.h", "src/out/o.h"]


def test_a_submodule_is_read(box, tmp_path):
    library = Sandbox(tmp_path / "library")
    library.write({"l.h": '#include "m.h"\n', "m.h": ""})
    library.commit()
    box.write({"a.c": '#include "lib/l.h"\n'})
    box.commit()
    box.git("-c", "protocol.file.allow=always", "submodule", "add", library.root, "lib")
    assert edges() == {("a.c", "lib/l.h"), ("lib/l.h", "lib/m.h")}


def test_includes_that_lead_out_of_a_subfolder_are_followed(box):
    box.write(LEAK | {"other/x.c": ""}, NO_NEON)
    assert check("cl").places == [("common/util.h", 3)]
    assert not graph("cl")["whole"]
    assert "other/x.c" not in paths("cl")


def test_an_unreadable_file_is_exit_2_after_all_else(box):
    box.write(LEAK, NO_NEON)
    # File modes do not stop root, but a size limit stops everyone.
    with open("huge.h", "wb") as file:
        file.truncate(300 << 20)
    for _run in ("cold", "cached"):
        result = check(expect=2)
        assert result.places == [("common/util.h", 3)]
        assert "huge.h: cannot be read: larger than the limit" in result.err
