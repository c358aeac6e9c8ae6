"""The units that a change rebuilds."""

import json
import os
import random
import re
import subprocess

import pytest
from cmake_support import START, configure
from support import LOCAL_SUBMODULES, Sandbox, need, rule, run, symlink

SEEDS = int(os.environ.get("AFFECTED_SEEDS", "3"))
FOLDERS = ["src", "src/deep", "first", "second"]
SEARCHED = ["first", "second", "src"]


def affected(*arguments):
    return run("affected", "--format", "json", *arguments).json


def random_text(generator, path, headers, has_conditions):
    """Headers in different folders have the same names, so the order of the search matters."""
    lines = ["#pragma once" if path.endswith(".h") else "", f"// {path}"]
    for header in generator.sample(headers, generator.randint(0, 2)):
        name = header.partition("/")[2]
        include = generator.choice([f'#include "{name}"', f"#include <{name}>"])
        if has_conditions and generator.random() < 0.4:
            include = f"#if {generator.choice(['', '!'])}defined({generator.choice('AB')})\n{include}\n#endif"
        lines.append(include)
    return "\n".join(lines) + "\n"


def write_random_project(box, generator, has_conditions):
    headers = sorted({f"{generator.choice(FOLDERS)}/h{generator.randrange(6)}.h" for _ in range(14)})
    units = [f"{generator.choice(FOLDERS)}/u{number}.c" for number in range(6)]
    box.write({path: random_text(generator, path, headers, has_conditions) for path in [*headers, *units]})
    manifest = "rule cc\n  command = cc $flags -MD -MF $out.d -c $in -o $out\n  depfile = $out.d\n  deps = gcc\n"
    for unit in units:
        flags = [f"-I{folder}" for folder in generator.sample(SEARCHED, 3)] + generator.sample(["-DA", "-DB"], 1)
        manifest += f"build out/{unit}.o: cc {unit}\n  flags = {' '.join(flags)}\n"
    box.write({"build.ninja": manifest, ".gitignore": "out/\n.ninja*\n*.json\n"})
    box.write({"compile_commands.json": ninja("-t", "compdb", "cc")})
    return [*headers, *units]


def ninja(*arguments):
    return subprocess.run([need("ninja"), *arguments], capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize("has_conditions", [False, True])
@pytest.mark.parametrize("seed", range(SEEDS))
def test_against_ninja(box, seed, has_conditions):
    generator = random.Random(seed)
    paths = write_random_project(box, generator, has_conditions)
    ninja()
    total = 0
    for _ in range(6):
        box.commit()
        edited = generator.sample(paths, generator.randint(1, 3))
        for path in edited:
            box.append(path, "// edited\n")
        rebuilt = set(re.findall(r"-c (\S+)", ninja("-v")))
        total += len(rebuilt)

        answer = affected("compile_commands.json", "--since", "HEAD")
        assert rebuilt <= set(answer["units"])
        assert set(answer["units"]) - rebuilt <= set(answer["possible"])
        assert has_conditions or not answer["possible"]
        assert affected("compile_commands.json", *(f"--changed={path}" for path in edited)) == answer
        assert rebuilt <= set(affected("--since", "HEAD")["units"])
    assert total


@pytest.fixture
def project(box):
    files = {
        "a.c": '#include "a.h"\n',
        "a.h": '#include "core.h"\n',
        "b.c": '#include "b.h"\n',
        "b.h": "",
        "core.h": "",
    }
    box.write(files | {"README.md": ""}).commit()
    return box


def test_the_text_is_only_paths(project):
    assert run("affected", "--changed", "core.h", "--changed", "b.c")[1:] == ("a.c\nb.c\n", "")
    assert run("affected", "--changed", "README.md")[1:] == ("", "")


def test_it_must_be_told_what_changed(project):
    assert "--since REV or --changed FILE" in run("affected", expect=2).err


def test_a_second_changed_file_is_not_taken_for_an_input(box):
    box.write({"a.h": "", "b.cpp": ""})
    assert "write --changed before each file" in run("affected", "--changed", "a.h", "b.cpp", expect=2).err


def test_it_says_when_it_followed_a_possible_include(project):
    project.write({"b.h": '#ifdef X\n#include "core.h"\n#endif\n'})
    done = run("affected", "--changed", "core.h")
    assert done.out == "a.c\nb.c\n"
    assert "1 unit may be affected only by a possible include" in done.err


@pytest.mark.parametrize(
    "files",
    [
        {"b.h": "#include PATH(core)\n"},
        {"b.h": '#include "same.h"\n', "x/same.h": '#include "../core.h"\n', "y/same.h": ""},
    ],
)
def test_an_include_that_is_not_resolved_is_followed(project, files):
    project.write(files)
    assert affected("--changed", "core.h")["possible"] == ["b.c"]


def test_a_deleted_header(project):
    (project.root / "core.h").unlink()
    assert affected("--since", "HEAD")["units"] == ["a.c"]


def test_a_deleted_header_that_hid_another(box):
    box.write({"a.c": "#include <x.h>\n", "b.c": "", "first/x.h": "", "second/x.h": ""}).commit()
    (box.root / "first/x.h").unlink()
    assert affected("--since", "HEAD", "-I", "first", "-I", "second")["units"] == ["a.c"]


def test_a_new_unit(project):
    project.write({"new.c": ""})
    assert affected("--since", "HEAD")["units"] == ["new.c"]


@pytest.mark.parametrize(("header", "source"), [("config.h", "config.h.in"), ("msg.pb.h", "msg.proto")])
def test_what_a_header_is_made_from(project, header, source):
    project.write({"b.h": f'#include "{header}"\n', source: ""})
    assert affected("--changed", source)["units"] == ["b.c"]


def test_a_schema_that_another_imports(box):
    box.write({"id.proto": "", "user.proto": 'import "id.proto";', "api.proto": 'import "user.proto";', "b.proto": ""})
    box.write({"a.cpp": '#include "api.pb.h"\n', "b.cpp": '#include "b.pb.h"\n'})
    assert run("affected", "--changed", "id.proto").out == "a.cpp\n"


def test_a_chain_through_an_excluded_folder(project):
    project.write({"b.h": '#include "vendor/v.h"\n', "vendor/v.h": '#include "../core.h"\n'})
    project.write(config='exclude = ["vendor/"]\n' + rule("acyclic"))
    assert affected("--changed", "core.h")["units"] == ["a.c", "b.c"]


def test_a_forced_include(project):
    entries = [{"directory": ".", "file": "b.c", "command": "cc -include core.h -c b.c"}]
    project.write({"compile_commands.json": json.dumps(entries)})
    assert affected("compile_commands.json", "--changed", "core.h")["units"] == ["b.c"]


def test_a_build_file_lists_all(project):
    project.write({"CMakeLists.txt": ""})
    done = run("affected", "--since", "HEAD")
    assert done.out == "a.c\nb.c\n"
    assert "the build itself has changed: CMakeLists.txt" in done.err


@pytest.mark.parametrize(("header", "units"), [("core.h", ["a.c"]), ("lib_config.h", ["a.c", "b.c"])])
def test_a_submodule_that_is_not_checked_out_may_read_only_its_settings(project, tmp_path, header, units):
    library = Sandbox(tmp_path / "library").write({"lib/lib.h": ""})
    library.commit()
    project.git(*LOCAL_SUBMODULES, "submodule", "add", library.root, "vendor")
    project.write({"b.h": "#include <lib/lib.h>\n", "core.h": '#include "lib_config.h"\n', "lib_config.h": ""}).commit()
    project.git("clone", ".", tmp_path / "clone")
    os.chdir(tmp_path / "clone")
    assert affected("--changed", header)["units"] == units


def test_the_targets(project):
    project.write({"CMakeLists.txt": START + "add_library(first a.c)\nadd_library(second b.c)\n"})
    configure(project)
    assert affected("--config", "cmake", "--changed", "core.h")["targets"] == ["first"]
    assert "targets" not in affected("--changed", "core.h")


def test_a_change_above_the_root(box):
    box.write({"app/a.c": '#include "../common/c.h"\n', "app/b.c": "#include <stdio.h>\n", "common/c.h": ""}).commit()
    assert affected("--source-root", "app", "--since", "HEAD")["units"] == []
    box.append("common/c.h", "// edited\n")
    assert affected("--source-root", "app", "--since", "HEAD")["units"] == ["a.c"]
    os.chdir("app")
    assert run("diff", "HEAD", ".", "--source-root", ".", "--format", "json").json["cost"]["units-rebuilt"] == 1


def test_a_header_whose_copy_in_the_build_is_not_up_to_date(project):
    entries = [{"directory": ".", "file": unit, "command": f"cc -I build -c {unit}"} for unit in ("a.c", "b.c")]
    project.write({".gitignore": "build/\n", "build/compile_commands.json": json.dumps(entries).replace('"."', '".."')})
    project.write({"b.h": "#include <api.h>\n", "inc/api.h": "int x;\n", "build/api.h": "int x;\n"}).commit()
    project.append("inc/api.h", "int y;\n")
    assert affected("build/compile_commands.json", "--since", "HEAD")["units"] == ["b.c"]


def test_a_template_that_is_not_named_after_its_header(project):
    project.write({"b.h": '#include "settings.h"\n', "a.h": "#include <stdio.h>\n", "cmake/template.h.in": ""})
    assert affected("--changed", "cmake/template.h.in")["units"] == ["b.c"]


def test_a_link_that_leads_elsewhere(project):
    project.write({"b.h": '#include "board.h"\n', "boards/x.h": "", "boards/y.h": ""})
    symlink("boards/x.h", "board.h")
    project.commit()
    os.remove("board.h")
    symlink("boards/y.h", "board.h")
    assert affected("--since", "HEAD")["units"] == ["b.c"]


def test_a_precompiled_header_is_in_every_unit(project):
    project.write({"pch.h": '#include "core.h"\n'})
    assert affected("--changed", "core.h")["possible"] == ["b.c"]


def test_it_says_if_no_unit_reads_a_header(project):
    project.write({"forced.h": '#include "inner.h"\n', "inner.h": ""})
    assert "No unit is known to read inner.h" in run("affected", "--changed", "inner.h").err


@pytest.mark.parametrize("revisions", ["main...HEAD", "main..HEAD", "main..."])
def test_a_range_of_revisions(project, revisions):
    assert "`git merge-base main HEAD`" in run("affected", "--since", revisions, expect=2).err


@pytest.mark.parametrize(("path", "units"), [("version.txt", ["a.c", "b.c"]), ("notes.txt", []), ("README.md", [])])
def test_a_file_that_the_build_reads(project, path, units):
    project.write({"CMakeLists.txt": "file(STRINGS version.txt V)\ninstall(FILES README.md)\n", path: ""})
    assert affected("--changed", path)["units"] == units
