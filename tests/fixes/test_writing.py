"""--fix and --diff change only what they must, and lose nothing."""

import os
import random
import signal
import subprocess
import sys

import pytest
from support import EXAMPLE, LOCAL_SUBMODULES, Sandbox, check, need, not_on_windows, rule, run, symlink

ANGLE = rule("spelling", form="angle")
QUOTED = '#include "stdio.h"\n'
FIXED = "#include <stdio.h>\n"


def test_the_report_says_what_can_be_fixed(box):
    box.write({"a.c": QUOTED + '#include "config.h"\n'}, ANGLE)
    text = run("check").out
    assert "must be written <stdio.h> (fixable) [r]" in text
    assert "must be written <config.h> [r]" in text
    assert text.endswith("1 can be fixed with --fix.\n")
    assert run("check", "--fix", expect=1).err == "Fixed 1 finding in 1 file.\n"


def test_what_is_left_says_why(box):
    box.write({"a.c": '#include "config.h"\n'}, ANGLE)
    reason = '"config.h" was not found, so it may lie where only quotes search'
    assert reason not in run("check").out
    assert f"  Not fixed: {reason}.\n" in run("check", "--fix").out
    assert f"(not fixed: {reason}) [r]" in run("check", "--fix", "--format", "concise").out
    assert f"a.c:1: not fixed: {reason}." in run("check", "--diff", expect=1).err


def test_fixed_counts_the_findings_that_are_gone(box):
    """The second header gets its comment only once it has its name, and the third keeps a finding."""
    files = {"a.h": "int a;\n", "b.h": "#ifndef B_H\n#define B_H\nint b;\n#endif\n"}
    files["c.h"] = "#ifndef _C_H\n#define _C_H\nint c;\n#endif\n"
    config = rule("guards", files="{a,b}.h", name="P_{NAME}_H") + rule("guards", "e", endif="// {GUARD}")
    box.write(files | {"m.c": "#ifdef _C_H\n#endif\n"}, config + rule("guards", "u", reserved=False))
    before = len(check().findings)
    done = check("--fix", expect=1)
    assert done.err == f"Fixed {before - len(done.findings)} findings in 3 files.\n"
    assert [(each["path"], each["rule"]) for each in done.findings] == [("c.h", "u")]


def test_a_finding_counts_as_fixed_though_a_lesser_one_takes_its_place(box):
    files = {"a.h": "#ifndef A_H\n#define A_H\nint a;\n#endif\n", "m.c": "#ifdef A_H\n#endif\n"}
    box.write(files, rule("guards", style="both", name="P_{NAME}_H"))
    assert run("check", "--fix", expect=1).err == "Fixed 1 finding in 1 file.\n"


def reasons(*arguments):
    return {each["path"]: each["not-fixed"] for each in check("--fix", *arguments).findings}


def test_only_files_whose_edit_git_shows_are_edited(box, tmp_path):
    (tmp_path / "library").mkdir()
    Sandbox(tmp_path / "library").write({"l.c": QUOTED}).commit()
    box.write({"own.c": QUOTED, "assumed.c": QUOTED}, ANGLE).commit()
    box.git(*LOCAL_SUBMODULES, "submodule", "add", "-q", tmp_path / "library", "library")
    box.git("update-index", "--assume-unchanged", "assumed.c")
    box.write({"new.c": QUOTED})
    left = reasons()
    assert sorted(left) == ["assumed.c", "library/l.c", "new.c"]
    assert "assumed unchanged" in left["assumed.c"]
    assert "submodule" in left["library/l.c"]
    assert "git add" in left["new.c"]
    assert [box.read(path) for path in ("own.c", *left)] == [FIXED, QUOTED, QUOTED, QUOTED]


def test_adding_a_file_to_git_makes_it_fixable(box, settled):
    box.write({"a.c": ""}, ANGLE).commit()
    box.write({"new.c": QUOTED})
    assert [each["fixable"] for each in check().findings] == [False]
    box.git("add", "new.c")
    assert [each["fixable"] for each in check().findings] == [True]


@not_on_windows("Wine makes no hard links")
def test_a_hard_link_is_not_split(box, tmp_path):
    box.write({"a.c": QUOTED}, ANGLE)
    os.link(box.root / "a.c", tmp_path / "installed.c")
    assert "hard link" in reasons()["a.c"]
    assert (box.root / "a.c").samefile(tmp_path / "installed.c")


def test_a_file_that_a_link_brings_in_is_not_edited(box, tmp_path):
    (tmp_path / "outside.c").write_text(QUOTED)
    box.write(config=ANGLE)
    symlink(tmp_path / "outside.c", box.root / "a.c")
    assert "outside the project" in reasons()["a.c"]
    assert (tmp_path / "outside.c").read_text() == QUOTED


def test_a_name_is_not_taken_over_from_a_file_that_could_not_be_written(box):
    files = {
        f"{name}.h": f"#ifndef {old}\n#define {old}\nint {name};\n#endif\n"
        for name, old in [("a", "P_B_H"), ("b", "OLD_H")]
    }
    box.write(files, rule("guards", name="P_{NAME}_H"))
    (box.root / "a.h").chmod(0o444)
    run("check", "--fix", expect=2)
    assert {path: box.read(path) for path in files} == files
    (box.root / "a.h").chmod(0o644)
    assert run("check", "--fix", expect=0).err == "Fixed 2 findings in 2 files.\n"


def test_the_diff_is_a_patch_of_the_files_own_bytes(box):
    before = {"a b.c": b'// caf\xe9\r\n#include "stdio.h"\r\n', "src/b.c": b'#include "stdio.h"'}
    box.write(before, ANGLE).commit()
    run("check", "--diff", "--output", box.root.parent / "fix.patch", expect=1)
    assert box.git("status", "--porcelain") == ""
    box.git("apply", box.root.parent / "fix.patch")
    assert (box.root / "a b.c").read_bytes() == b"// caf\xe9\r\n#include <stdio.h>\r\n"
    assert box.read("src/b.c") == "#include <stdio.h>"
    assert run("check", "--diff", expect=0).out == ""


def test_a_baselined_finding_is_not_fixed(box):
    box.write({"a.c": QUOTED}, ANGLE)
    run("baseline")
    run("check", "--fix", expect=0)
    assert box.read("a.c") == QUOTED


def test_docs_cannot_be_fixed(box):
    assert "need the sources" in run("check", "--fix", EXAMPLE / "maps", expect=2).err


@not_on_windows("Windows has no such modes")
def test_the_mode_and_a_link_stay(box):
    box.write({"real/a.c": QUOTED}, ANGLE)
    (box.root / "real/a.c").chmod(0o750)
    symlink("real/a.c", box.root / "a.c")
    run("check", "--fix", expect=0)
    assert (box.root / "a.c").is_symlink()
    assert (box.root / "real/a.c").stat().st_mode & 0o777 == 0o750
    assert box.read("a.c") == FIXED


def test_a_read_only_file_is_named_and_the_others_are_fixed(box):
    box.write({"a.c": QUOTED, "b.c": QUOTED}, ANGLE)
    (box.root / "a.c").chmod(0o444)
    assert "a.c: not fixed: it is read-only" in run("check", "--fix", expect=2).err
    assert (box.read("a.c"), box.read("b.c")) == (QUOTED, FIXED)


def test_a_file_that_changes_meanwhile_is_refused(box, monkeypatch):
    box.write({"a.c": QUOTED}, ANGLE)
    monkeypatch.setattr(os, "fsync", lambda _descriptor: box.append("a.c", "int typed;\n"))
    assert "a.c: not fixed: it has changed since it was read" in run("check", "--fix", expect=2).err
    assert box.read("a.c") == QUOTED + "int typed;\n"
    assert sorted(path.name for path in box.root.iterdir()) == ["a.c", "incguard.toml"]


_KILLED_AT_SECOND_FILE = """
import os, signal
from incguard.cli import main
calls = []
os.fsync = lambda descriptor: os.kill(os.getpid(), signal.SIGTERM) if calls else calls.append(descriptor)
main(["check", "--fix"])
"""


def test_a_kill_midway_loses_nothing(box):
    box.write({"a.c": QUOTED, "b.c": QUOTED}, ANGLE)
    done = subprocess.run([sys.executable, "-c", _KILLED_AT_SECOND_FILE], capture_output=True)
    assert abs(done.returncode) == signal.SIGTERM
    assert (box.read("a.c"), box.read("b.c")) == (FIXED, QUOTED)
    assert check("--fix", "--strict", expect=0).json["notices"] == []


# Each with a comment that it can hold.
ENCODINGS = {"utf-8": "naïve", "utf-8-sig": "日本", "latin-1": "é ü", "cp932": "日本語の表示です", "utf-16": "日本"}
EVERY_RULE = (
    'include-dirs = ["include", "."]\n'
    + rule("spelling", form="angle", relative=False, duplicates=False)
    + rule("guards", "g", style="macro", name="P_{PATH}_H")
)


def random_tree(generator):
    """Each file's text. Headers have namesakes, and include only those before them."""
    paths = [f"{folder}/{name}.h" for name in "abc" for folder in ("include", "include/lib", "src", "src/lib")]
    generator.shuffle(paths)
    texts = {}
    for number, path in enumerate([*paths, "src/one.c", "src/lib/two.c"]):
        lines = []
        for target in generator.choices(paths[:number], k=3) if number else ():
            relative = os.path.relpath(target, os.path.dirname(path)).replace(os.sep, "/")
            spelling = generator.choice([f'"{relative}"', f'"{target}"', f"<{target}>"])
            lines.append(f"#include {spelling}" + generator.choice(["", " /* COMMENT */"]))
        body = "\n".join([*lines, f"extern int v{number};"])
        guards = ["{}", "#pragma once\n{}", f"#ifndef G{number}\n#define G{number}\n{{}}\n#endif"]
        texts[path] = "/* COMMENT */\n\n" + generator.choice(guards if path in paths else ["{}"]).format(body) + "\n"
    return texts


def what_gcc_lists(box, encodings, folder):
    """It reads only UTF-8, so it is given a copy."""
    for path, encoding in encodings.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes((box.root / path).read_bytes().decode(encoding).encode())
    listed = []
    for unit in ("src/one.c", "src/lib/two.c"):
        command = [need("gcc"), "-MM", "-Iinclude", "-I.", unit]
        output = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout
        listed.append({os.path.normpath(word) for word in output.split() if word.endswith(".h")})
    return listed


@pytest.mark.parametrize("seed", range(15))
def test_the_compiler_reads_the_same_files_afterwards(box, tmp_path, seed):
    generator = random.Random(seed)
    texts = random_tree(generator)
    encodings = {path: generator.choice(list(ENCODINGS)) for path in texts}
    newlines = {path: generator.choice(["\n", "\r\n"]) for path in texts}
    for path, text in texts.items():
        saved = text.replace("COMMENT", ENCODINGS[encodings[path]]).replace("\n", newlines[path])
        box.write({path: saved.encode(encodings[path])}, EVERY_RULE)
    before = what_gcc_lists(box, encodings, tmp_path / "before")
    count = len(check().findings)

    assert len(check("--fix").findings) < count / 2
    assert what_gcc_lists(box, encodings, tmp_path / "after") == before
    fixed = {path: (box.root / path).read_bytes() for path in texts}
    for path, data in fixed.items():
        text = data.decode(encodings[path])
        assert text.encode(encodings[path]) == data
        assert text.count(ENCODINGS[encodings[path]]) == texts[path].count("COMMENT")
        assert text.count("\n") == text.count(newlines[path])
    assert run("check", "--fix").err == ""
    assert {path: (box.root / path).read_bytes() for path in texts} == fixed
