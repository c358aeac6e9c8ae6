"""`--since` after files and folders have moved: old debt stays old, and a new dependency is new."""

import json
import os

import pytest
from support import LEAK, LOCAL_SUBMODULES, NO_NEON, Sandbox, check, rule, symlink

MODULES = {
    "m/a/x.cpp": '#include "m/b/y.h"\nint x;\n',
    "m/a/a.h": "int a;\n",
    "m/b/y.h": "int y;\n",
    "m/b/b.h": "int b;\n",
    "m/c/c.h": "int c;\n",
}
MEMBER_RULES = {
    "independent": rule("independent", members=["m/{name}/"]),
    "listed members": rule("independent", members=["m/a/", "m/b/", "m/c/"]),
    "layers": rule("layers", layers=["m/b/", "m/a/", "m/c/"]),
    "captures": rule("forbidden", from_="m/{name}/", to=["m/", "!m/{name}/"]),
}


def move(box, old, new, tell_git=True):
    os.renames(old, new)
    if tell_git:
        box.git("add", "-A")


def respell(box, old, new):
    """In the config, and in every include."""
    for path in box.root.rglob("*.*"):
        if path.suffix in (".toml", ".h", ".cpp", ".json") and not path.is_symlink():
            path.write_text(path.read_text().replace(old, new))


def new_findings():
    assert check().places, "the full check must have something to tolerate"
    return check("--since", "HEAD", "--strict")


@pytest.mark.parametrize("tell_git", [True, False], ids=["staged", "untracked"])
@pytest.mark.parametrize(
    ("old", "new"), [("cl", "opencl"), ("neon", "arm/simd"), ("common", "base"), ("cl", "cl2/core")]
)
def test_a_folder_that_is_renamed_with_its_rule_keeps_its_debt(box, old, new, tell_git):
    box.write(LEAK, NO_NEON).commit()
    move(box, old, new, tell_git)
    respell(box, f"{old}/", f"{new}/")
    respell(box, "no-neon", "another-id")
    assert new_findings().findings == []

    path = "cl/b.cpp".replace(f"{old}/", f"{new}/")
    box.append(path, '#include "neon/n.h"\n'.replace(f"{old}/", f"{new}/"))
    assert new_findings().places == [(path, 2)]


def test_a_file_that_is_renamed_with_its_rule_keeps_its_debt(box):
    box.write(LEAK | {"neon/n.h": "int n;\n"}, rule("forbidden", from_="cl/", to="neon/n.h")).commit()
    move(box, "neon/n.h", "neon/simd.h")
    respell(box, "/n.h", "/simd.h")
    assert new_findings().findings == []


@pytest.mark.parametrize("moved", ["tools/t.cpp", "tools"], ids=["a file", "a folder"])
def test_what_joins_a_renamed_folder_is_new(box, moved):
    box.write(LEAK | {"tools/t.cpp": '#include "neon/n.h"\n'}, NO_NEON).commit()
    move(box, "cl", "opencl")
    move(box, moved, f"opencl/{moved}")
    respell(box, "cl/", "opencl/")
    assert new_findings().places == [("opencl/tools/t.cpp", 1)]


@pytest.mark.parametrize("new", ["cl/tools", "cuda"])
def test_a_folder_that_moves_into_the_reach_of_an_old_rule_is_new(box, new):
    config = rule("forbidden", from_=["cl/", "cuda/"], to="neon/")
    box.write(LEAK | {"tools/t.cpp": '#include "neon/n.h"\n'}, config).commit()
    move(box, "tools", new)
    assert new_findings().places == [(f"{new}/t.cpp", 1)]


def test_a_folder_that_moves_onto_the_search_path_is_new(box):
    files = {"a.h": '#include "lib/b.h"\n', "attic/b.h": '#include "../a.h"\n'}
    box.write(files, 'include-dirs = ["."]\n' + rule("acyclic")).commit()
    move(box, "attic", "lib")
    assert new_findings().places == [("a.h", 1)]


def write_database(box, folder):
    entry = {"directory": str(box.root), "file": "cl/a.cpp", "arguments": ["c++", f"-I{folder}", "cl/a.cpp"]}
    box.write({"build/compile_commands.json": json.dumps([entry])})


@pytest.mark.parametrize("source", ["include-dirs", "a compile database"])
def test_the_search_path_follows_a_renamed_folder(box, source):
    box.write({".gitignore": "/build/\n", "cl/a.cpp": "#include <n.h>\n", "neon/api/n.h": "int n;\n", "other/n.h": ""})
    if source == "include-dirs":
        box.write(config='include-dirs = ["neon/api"]\n' + NO_NEON)
    else:
        write_database(box, "neon/api")
        box.write(config='inputs = ["build/compile_commands.json"]\n' + NO_NEON)
    box.commit()
    move(box, "neon", "simd")
    respell(box, "neon/", "simd/")
    assert new_findings().findings == []


def test_an_old_doubt_stays_old_in_a_renamed_folder(box):
    box.write({"cl/a.cpp": '#include "n.h"\n', "neon/n.h": "", "other/n.h": ""}, NO_NEON).commit()
    move(box, "cl", "opencl")
    respell(box, "cl/", "opencl/")
    assert check().messages("coverage")
    assert check("--since", "HEAD").findings == []


@pytest.mark.parametrize("config", MEMBER_RULES.values(), ids=MEMBER_RULES)
def test_a_file_that_moves_to_another_member_is_new(box, config):
    box.write(MODULES, config).commit()
    move(box, "m/a/x.cpp", "m/a/deep/x.cpp")
    assert new_findings().findings == []
    move(box, "m/a/deep/x.cpp", "m/c/x.cpp")
    assert new_findings().places == [("m/c/x.cpp", 1)]


def test_a_header_that_moves_to_another_member_is_new(box):
    box.write(MODULES, MEMBER_RULES["independent"]).commit()
    move(box, "m/b/y.h", "m/c/y.h")
    respell(box, "m/b/y.h", "m/c/y.h")
    assert new_findings().places == [("m/a/x.cpp", 1)]


def test_the_start_of_a_chain_that_moves_to_another_member_is_new(box):
    chain = {"m/a/x.cpp": '#include "shared.h"\n', "shared.h": '#include "m/b/y.h"\n'}
    box.write(MODULES | chain, MEMBER_RULES["independent"]).commit()
    move(box, "m/a/x.cpp", "m/c/x.cpp")
    assert new_findings().places == [("shared.h", 1)]


@pytest.mark.parametrize("config", MEMBER_RULES.values(), ids=MEMBER_RULES)
def test_a_renamed_member_is_the_same_member(box, config):
    box.write(MODULES, config).commit()
    move(box, "m/a", "m/z")
    respell(box, "m/a/", "m/z/")
    assert new_findings().findings == []


@pytest.mark.parametrize("command", [["m/a/x.cpp", "m/new/x.cpp"], ["m/a", "m/c/a"]], ids=["split", "merged"])
def test_a_member_that_is_split_or_merged_is_another(box, command):
    box.write(MODULES, MEMBER_RULES["independent"]).commit()
    move(box, *command)
    assert len(new_findings().places) == 1


def test_a_link_that_git_does_not_ignore_is_new(box):
    box.write({"cl/a.cpp": "#include <fast/n.h>\n", "neon/n.h": ""}, 'include-dirs = ["."]\n' + NO_NEON).commit()
    symlink("neon", "fast")
    assert new_findings().places == [("cl/a.cpp", 1)]


@pytest.fixture
def bumped(box, tmp_path):
    """The last commit takes a submodule's new commit, which adds a second bad include."""
    library = Sandbox(tmp_path / "library")
    library.write({"util.h": '#include "neon/n.h"\n'}).commit()
    box.write({"cl/a.cpp": '#include "common/util.h"\n', "neon/n.h": "", "neon/more.h": ""}, NO_NEON).commit()
    box.git(*LOCAL_SUBMODULES, "submodule", "add", library.root.as_uri(), "common")
    box.commit()
    library.append("util.h", '#include "neon/more.h"\n')
    library.commit()
    box.git(*LOCAL_SUBMODULES, "submodule", "update", "--remote")
    box.commit()
    return box


def test_what_a_new_commit_of_a_submodule_adds_is_new(bumped):
    assert check("--since", "HEAD~").places == [("common/util.h", 2)]
    bumped.git("mv", "common", "base")
    respell(bumped, "common/", "base/")
    assert new_findings().findings == []


def test_a_shallow_submodule_is_all_new_until_its_old_commit_is_fetched(bumped, tmp_path, monkeypatch):
    copy = Sandbox(tmp_path / "clone")
    bumped.git(*LOCAL_SUBMODULES, "clone", "--recurse-submodules", "--shallow-submodules", bumped.root, copy.root)
    monkeypatch.chdir(copy.root)
    report = check("--since", "HEAD~")
    assert report.places == [("common/util.h", 1), ("common/util.h", 2)]
    copy.follow_advice(report.notices["submodule-commit"])
    report = check("--since", "HEAD~")
    assert report.places == [("common/util.h", 2)]
    assert "submodule-commit" not in report.notices


def test_a_file_that_was_moved_and_edited_without_telling_git_is_still_old(box):
    text = '#include "neon/n.h"\nint a;\nint b;\n'
    box.write({"cl/a.c": text, "cl/b.c": "", "neon/n.h": ""}, rule("forbidden", from_="cl/", to="neon/")).commit()
    (box.root / "cl/a.c").unlink()
    box.write({"cl/sub/a.c": text + "int c;\n"})
    assert check("--since", "HEAD").findings == []


def test_the_revision_is_read_with_its_own_search_path(box):
    ban = rule("forbidden", from_="cl/", to="neon/")
    box.write(
        {"cl/a.c": '#include "s.h"\n', "base/s.h": "", "neon/s.h": ""}, 'include-dirs = ["base"]\n' + ban
    ).commit()
    box.write(config='include-dirs = ["neon", "base"]\n' + ban)
    assert check("--since", "HEAD").places == [("cl/a.c", 1)]


@pytest.mark.parametrize(("clean", "is_opaque"), [("tr a-z n-za-m", True), ("sed s/secret/x/", False)])
def test_an_old_include_behind_a_git_filter_is_not_new(box, clean, is_opaque):
    box.write({"neon/n.h": "", "neon/m.h": ""}, rule("forbidden", from_="cl/", to="neon/")).commit()
    box.git("config", "filter.f.clean", clean)
    box.git("config", "filter.f.smudge", "touch ran")
    box.write({".gitattributes": "*.c filter=f\n", "cl/a.c": '#include "neon/n.h"\n'}).commit()
    box.append("cl/a.c", '#include "neon/m.h"\n')
    [finding] = check("--since", "HEAD").findings
    assert (finding["type"], finding["line"]) == (("coverage", None) if is_opaque else ("forbidden", 2))
    assert not (box.root / "ran").exists()


def test_only_a_new_unknown_is_a_warning(box):
    files = {"cl/a.c": "#include A\n", "cl/b.c": "#include B\n", "neon/n.h": ""}
    box.write(files, rule("forbidden", from_="cl/", to="neon/")).commit()
    box.write({"cl/b.c": ""})
    assert check("--since", "HEAD").findings == []
    box.append("cl/a.c", "#include C\n")
    assert [(each["path"], each["line"]) for each in check("--since", "HEAD").findings] == [("cl/a.c", 2)]


def test_to_say_what_an_ambiguous_include_means_adds_no_include(box):
    ban = rule("forbidden", from_="cl/", to="neon/")
    box.write({"cl/a.c": '#include "s.h"\n', "base/s.h": "", "neon/s.h": ""}, ban).commit()
    box.write(config='include-dirs = ["neon"]\n' + ban)
    assert check().places == [("cl/a.c", 1)]
    assert check("--since", "HEAD").findings == []


def test_a_folder_that_joins_the_search_path_can_hide_a_system_header(box):
    ban = rule("forbidden", from_="cl/", to="neon/")
    files = {"cl/a.c": "#include <time.h>\n", "compat/time.h": "#include <neon/n.h>\n", "neon/n.h": ""}
    box.write(files, 'include-dirs = ["."]\n' + ban).commit()
    box.write(config='include-dirs = [".", "compat"]\n' + ban)
    assert check("--since", "HEAD").places == [("cl/a.c", 1)]


def test_a_file_that_was_renamed_and_edited_without_telling_git_is_still_old(box):
    text = '#include "neon/n.h"\nint a;\nint b;\n'
    box.write({"cl/a.c": text, "neon/n.h": ""}, rule("forbidden", from_="cl/", to="neon/")).commit()
    (box.root / "cl/a.c").unlink()
    box.write({"cl/b.c": text + "int c;\n"})
    assert check("--since", "HEAD").findings == []


def test_an_excluded_folder_that_was_renamed_was_excluded_then_too(box):
    limit = rule("max-includes", files="a.c", limit=1)
    box.write({"a.c": "#include <t.h>\n", "third/t.h": "#include <map>\n#include <set>\n"})
    box.write(config='exclude = "third/"\ninclude-dirs = ["third"]\n' + limit).commit()
    box.git("mv", "third", "ext")
    box.write({"a.c": "#include <t.h>\n#include <list>\n"}, 'exclude = "ext/"\ninclude-dirs = ["ext"]\n' + limit)
    assert check("--since", "HEAD").places == [("a.c", 2)]


def test_an_old_unknown_that_holds_back_a_new_finding_is_a_warning(box):
    box.write({"a.c": "#include PICK(x)\n", "old.h": ""}, rule("orphans")).commit()
    assert check("--since", "HEAD").findings == []
    box.write({"new.h": ""})
    assert check("--since", "HEAD").messages("coverage")[0].endswith("does not report new.h.")


def test_the_blame_is_at_the_include_that_came_into_a_variant(box):
    config = '[variants.off]\nundefine = ["X"]\n' + rule("forbidden", from_="cl/", to="neon/", variants="off")
    line = '#include "u/u.h"\n'
    box.write(
        {"cl/a.c": f"#ifdef X\n{line}#endif\n", "u/u.h": '#include "neon/n.h"\n', "neon/n.h": ""}, config
    ).commit()
    box.write({"cl/a.c": line})
    assert check("--since", "HEAD").places == [("cl/a.c", 1)]


def test_an_old_orphan_is_not_blamed_on_an_include_that_was_taken_out_of_it(box):
    files = {"a.c": "#include PICK(x)\n" + '#include "b.h"\n', "old.h": '#include "b.h"\n', "b.h": ""}
    box.write(files, rule("orphans")).commit()
    box.write({"a.c": '#include "b.h"\n', "old.h": ""})
    assert check().places == [("old.h", None)]
    assert check("--since", "HEAD").places == []
