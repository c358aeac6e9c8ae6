"""What an editor is shown, and what it is offered."""

import asyncio
import json
import random
import re

import pytest
import pytest_asyncio
from editor_support import editor_in
from lsprotocol import types
from support import NO_NEON, check, need, rule, run, symlink

from incguard.fs.listing import TICK_NS

pytestmark = pytest.mark.asyncio
FILES = {"cl/a.cpp": '#include "common/util.h"\n', "common/util.h": "#pragma once\n", "neon/n.h": "int n;\n"}
BAD = '#include "neon/n.h"\n'


@pytest_asyncio.fixture
async def editor(box):
    box.write(FILES, NO_NEON)
    async with editor_in(box.root) as editor:
        yield editor


def lines(diagnostics):
    return [each.range.start.line for each in diagnostics]


async def test_typing_a_bad_include_and_undoing_it(box, editor):
    box.write({"cl/größe 𝄞.cpp": ""})
    clean = "// é\r\n\r\n"
    assert await editor.type("cl/größe 𝄞.cpp", clean) == []
    [shown] = await editor.type("cl/größe 𝄞.cpp", clean + '/* 𝄞 */ #include "neon/n.h" // why\r\n')
    assert shown.range == types.Range(types.Position(2, 9), types.Position(2, 28))
    assert (shown.message, shown.code, shown.severity) == ("cl/ must not include neon/", "no-neon", 1)
    assert await editor.type("cl/größe 𝄞.cpp", clean) == []


async def test_the_first_load_shows_progress(editor):
    await editor.type("cl/a.cpp", "")
    [reports] = editor.client.progress_reports.values()
    assert (reports[0].kind, reports[-1].kind) == ("begin", "end")


async def test_the_line_that_leads_to_another_files_finding(editor):
    await editor.type("cl/a.cpp", '\n#include "common/util.h"\n')
    [own] = await editor.type("common/util.h", BAD)
    [leading] = editor.shown("cl/a.cpp")
    assert leading.range.start.line == 1
    assert leading.message == "this include leads to common/util.h:1: cl/ must not include neon/"
    for diagnostic in (own, leading):
        places = [(each.location.uri, each.location.range.start.line) for each in diagnostic.related_information]
        assert places == [(editor.uri("cl/a.cpp"), 1), (editor.uri("common/util.h"), 0)]
    editor.close("common/util.h")
    await editor.until(lambda: not editor.shown("cl/a.cpp") and not editor.shown("common/util.h"))


async def test_the_include_that_closes_a_cycle_is_marked(box, editor):
    box.write({"a.h": '#include "z.h"\n', "z.h": ""}, rule("acyclic"))
    assert lines(await editor.type("z.h", '\n#include "a.h"\n')) == [1]


async def test_the_baseline_counts(box, editor):
    box.write({"cl/a.cpp": BAD})
    run("baseline")
    assert await editor.type("cl/a.cpp", BAD) == []
    assert lines(await editor.type("cl/new.cpp", BAD)) == [0]


async def test_hover(box, editor):
    box.write({"common/util.h": '#include "one.h"\n#include "two.h"\n', "common/one.h": "", "common/two.h": "1\n2\n"})
    await editor.type("cl/a.cpp", '#include "../common/one.h"\n#if A\n#include "common/util.h"\n#endif\n#include <v>\n')
    paragraphs = (await editor.hover("cl/a.cpp", 2)).split("\n\n")
    assert paragraphs.pop(3).startswith("It adds 38 B to this file's ")
    assert paragraphs == [
        "`common/util.h`: found in `./`, which was inferred, since no search path leads to it.",
        "Only when `A`.",
        "Only this include brings in 2 files, of 4 lines. Its depth is 2.",
        "It is compiled into 1 unit.",
    ]
    assert "from this file's own folder" in await editor.hover("cl/a.cpp", 0)
    assert "not a file of the project" in await editor.hover("cl/a.cpp", 4)
    assert await editor.hover("cl/a.cpp", 1) is None


async def test_the_hover_has_the_bytes_and_the_advice_of_the_unsaved_text(box, editor):
    need("c++")
    await editor.type("cl/a.cpp", "#include <map>\nint x;\n")
    hover = await editor.hover("cl/a.cpp", 0)
    assert re.search(r"It adds [\d.]+ [kM]B to this file's .* The system headers are those of `.*\(", hover)
    assert hover.endswith("Nothing of this header is used here. No other file seems to rely on this include.")
    await editor.type("cl/a.cpp", "#include <map>\nstd::map<int, int> x;\n")
    assert (await editor.hover("cl/a.cpp", 0)).endswith("It is needed for `std::map`.")


async def test_the_hover_counts_only_the_units_that_the_database_compiles(box, editor):
    command = {"directory": str(box.root), "file": "cl/a.cpp", "command": "c++ -I. -c cl/a.cpp"}
    files = {"cl/windows.cpp": FILES["cl/a.cpp"], "compile_commands.json": json.dumps([command])}
    box.write(files, 'inputs = ["compile_commands.json"]\n' + NO_NEON)
    await editor.type("cl/a.cpp", FILES["cl/a.cpp"])
    assert "It is compiled into 1 unit." in await editor.hover("cl/a.cpp", 0)


async def test_a_fix_after_an_edit_that_needed_no_check(box, editor):
    box.write(config=rule("spelling", form="angle"))
    await editor.type("cl/a.cpp", '#include "stdio.h"\r\n')
    await editor.type("cl/a.cpp", '/* 𝄞 */ #include "stdio.h"\r\n')
    fix, _suppression = await editor.actions("cl/a.cpp", 0)
    assert editor.after("cl/a.cpp", fix) == "/* 𝄞 */ #include <stdio.h>\r\n"


async def test_a_suppression(editor):
    await editor.type("cl/a.cpp", f"  {BAD}")
    [action] = await editor.actions("cl/a.cpp", 0)
    text = editor.after("cl/a.cpp", action)
    assert text == f"  // incguard: ignore[no-neon] TODO: say why\n  {BAD}"
    assert await editor.type("cl/a.cpp", text) == []


async def test_a_header_that_git_does_not_track_is_fixed_or_suppressed(box, editor):
    box.write(config=rule("guards", files="cl/new.h", allow_empty=True)).commit()
    await editor.type("cl/new.h", "#include <map>\nint a;\n")
    fix, suppression = await editor.actions("cl/new.h", 0)
    assert editor.after("cl/new.h", fix) == "#pragma once\n\n#include <map>\nint a;\n"
    assert await editor.type("cl/new.h", editor.after("cl/new.h", suppression)) == []


async def test_code_typed_between_two_includes_gives_the_repeat_a_purpose(box, editor):
    box.write(config=rule("spelling", duplicates=False))
    assert lines(await editor.type("cl/a.cpp", "#include <push.h>\n\n#include <push.h>\n")) == [2]
    assert await editor.type("cl/a.cpp", "#include <push.h>\nint a;\n#include <push.h>\n") == []


@pytest.mark.parametrize("is_saved", [True, False])
@pytest.mark.parametrize("slip", ["[[rule\n", 'colour = "red"\n'])
async def test_a_broken_config_is_marked_and_the_last_good_one_is_used(box, editor, is_saved, slip):
    await editor.type("cl/a.cpp", "")
    if is_saved:
        box.append("incguard.toml", slip)
    else:
        await editor.type("incguard.toml", NO_NEON + slip)
    await editor.until(lambda: lines(editor.shown("incguard.toml")) == [5])
    assert lines(await editor.type("cl/a.cpp", BAD)) == [0]


async def test_changes_outside_the_editor(box, editor):
    box.commit()
    box.git("checkout", "-qb", "leak")
    box.write({"common/util.h": BAD}).commit()
    assert lines(await editor.type("cl/a.cpp", FILES["cl/a.cpp"])) == [0]
    box.git("checkout", "-q", "main")
    await editor.until(lambda: not editor.shown("cl/a.cpp"))
    box.write({"common/util.h": BAD})
    await editor.until(lambda: editor.shown("cl/a.cpp"))
    (box.root / "incguard.toml").unlink()
    await editor.until(lambda: not editor.shown("cl/a.cpp") and not editor.shown("common/util.h"))
    box.write(config=NO_NEON)
    await editor.until(lambda: editor.shown("cl/a.cpp"))


async def test_a_database_that_a_build_writes_later(box):
    box.write(FILES | {".gitignore": "/build/\n"}, 'inputs = ["build/compile_commands.json"]\n' + NO_NEON).commit()
    command = {"directory": str(box.root), "file": "cl/a.cpp", "command": "c++ -I. -c cl/a.cpp"}
    async with editor_in(box.root) as editor:
        await editor.type("cl/a.cpp", BAD)
        box.write({"build/compile_commands.json": json.dumps([command])})
        await editor.until(lambda: [each.code for each in editor.shown("cl/a.cpp")] == ["no-neon"])


async def test_a_header_that_a_build_writes_later(box):
    files = {".gitignore": "/build/\n", "build/made/other.h": "", "a.c": ""}
    box.write(files, 'include-dirs = ["build"]\n' + rule("unresolved")).commit()
    async with editor_in(box.root) as editor:
        assert lines(await editor.type("a.c", '#include "made/config.h"\n')) == [0]
        box.write({"build/made/config.h": ""})
        await editor.until(lambda: not editor.shown("a.c"))


async def test_a_header_that_a_build_writes_again(box, editor):
    box.write({".gitignore": "/build/\n", "build/made.h": ""}, 'include-dirs = [".", "build"]\n' + NO_NEON).commit()
    # The server looks again at any file that was written a moment before it was read.
    await asyncio.sleep(TICK_NS / 1e9)
    # Not on the first line, where the hover of `type` would look at the header.
    assert await editor.type("cl/a.cpp", '\n#include "made.h"\n') == []
    box.write({"build/made.h": BAD})
    await editor.until(lambda: [each.code for each in editor.shown("cl/a.cpp")] == ["no-neon/coverage"])
    assert "It leads to `neon/n.h`" in await editor.hover("cl/a.cpp", 1)


@pytest.mark.parametrize(
    ("link", "target", "opened"),
    [
        ("cl/plugins", "../outside", "cl/plugins/p.cpp"),
        ("cl/p.cpp", "../outside/p.cpp", "cl/p.cpp"),
        ("alias", "cl", "alias/a.cpp"),
        ("../alias", ".", "../alias/cl/a.cpp"),
        ("../a.cpp", "cl/a.cpp", "../a.cpp"),
    ],
)
async def test_a_file_that_is_opened_through_a_link(box, editor, link, target, opened):
    box.write({"../outside/p.cpp": ""})
    symlink(box.root / target, link)
    assert lines(await editor.type(opened, "\n" + BAD)) == [1]
    assert "neon/n.h" in await editor.hover(opened, 1)
    assert len(await editor.actions(opened, 1)) == 1
    assert await editor.type(opened, "") == []


async def test_a_file_that_is_open_under_two_names(box, editor):
    symlink("cl", "alias")
    await editor.type("cl/a.cpp", BAD)
    assert lines(await editor.type("alias/a.cpp", BAD)) == lines(editor.shown("cl/a.cpp")) == [0]
    editor.close("alias/a.cpp")
    await editor.until(lambda: not editor.shown("alias/a.cpp"))
    assert lines(editor.shown("cl/a.cpp")) == [0]


async def test_a_change_to_a_linked_file_outside_the_project(box, editor):
    box.write({"../outside/p.h": ""})
    symlink("../../outside/p.h", "common/p.h")
    await asyncio.sleep(TICK_NS / 1e9)
    assert await editor.type("cl/a.cpp", '#include "common/p.h"\n') == []
    box.write({"../outside/p.h": BAD})
    await editor.until(lambda: editor.shown("cl/a.cpp"))


async def test_a_folder_that_joins_the_workspace_and_leaves_it(box, editor):
    cycle = '#include "m.h"\n'
    box.write({"../other/m.h": cycle})
    assert await editor.type("../other/m.h", cycle) == []
    editor.change_folders(added=["../other"])
    await editor.until(lambda: editor.shown("../other/m.h"))
    editor.change_folders(removed=["../other"])
    await editor.until(lambda: not editor.shown("../other/m.h"))


async def test_a_folder_that_leaves_the_workspace_takes_its_findings_along(box, editor):
    box.write({"cl/b.cpp": BAD})
    await editor.type("cl/a.cpp", "")
    assert lines(editor.shown("cl/b.cpp")) == [0]
    editor.close("cl/a.cpp")
    editor.change_folders(removed=[""])
    await editor.until(lambda: not editor.shown("cl/b.cpp"))


async def test_each_file_goes_by_its_nearest_config(box, editor):
    box.write({"cl/sub/incguard.toml": rule("forbidden", "own", from_="**", to="<map>"), "cl/sub/s.cpp": ""})
    text = '#include <map>\n#include "neon/n.h"\n'
    assert lines(await editor.type("cl/a.cpp", text)) == [1]
    assert lines(await editor.type("cl/sub/s.cpp", text)) == [0]


async def test_odd_files_do_not_stop_it(box, editor):
    for text in ['#include "', "#include <neon/", "#inc", "/* open\n" + BAD, "#if\n", "\0"]:
        await editor.type("cl/a.cpp", text)
    assert await editor.type("../outside.cpp", BAD) == []
    untitled = types.TextDocumentItem("untitled:1", "cpp", 1, BAD)
    editor.client.text_document_did_open(types.DidOpenTextDocumentParams(untitled))
    assert lines(await editor.type("cl/a.cpp", BAD)) == [0]


NAMES = [f"{folder}/{name}" for folder in ("cl", "common", "neon") for name in ("a.h", "b.h", "c.cpp")]
EVERY_KIND = (
    NO_NEON
    + rule("acyclic", "cycles")
    + rule("max-lines", "size", limit=25)
    + rule("max-depth", "depth", limit=1)
    + rule("guards", "guards")
    + rule("spelling", "once", duplicates=False)
)
LINES = ["", "int x;", "#pragma once", "#if 0", "#endif", "/*", "*/", "// incguard: ignore[no-neon] why", '#include "']


def edited(generator, text):
    all_lines = text.split("\n")
    place = generator.randrange(len(all_lines))
    include = f'#include "{generator.choice(NAMES)}"'
    removed = generator.choice([0, 0, 1])
    all_lines[place : place + removed] = generator.choice([[include], [include], [generator.choice(LINES)], []])
    return "\n".join(all_lines)


@pytest.mark.parametrize("seed", range(4))
async def test_the_diagnostics_are_what_check_finds_once_the_buffers_are_saved(box, editor, tmp_path, seed):
    generator = random.Random(seed)
    saved = dict.fromkeys(NAMES[:-1], "#pragma once\n") | {"incguard.toml": EVERY_KIND}
    box.write(saved)
    copy = type(box)(tmp_path / "copy")
    for _ in range(60):
        name = generator.choice(NAMES)
        if name in saved and name in editor.texts and generator.random() < 0.15:
            editor.close(name)
            name = generator.choice(NAMES)
        await editor.type(name, edited(generator, editor.texts.get(name, saved.get(name, ""))))

        copy.write(FILES | saved | editor.texts)
        findings = check("--config", copy.root / "incguard.toml").findings
        for path in NAMES:
            expected = [((each["line"] or 1) - 1, each["message"]) for each in findings if each["path"] == path]
            shown = [(each.range.start.line, each.message) for each in editor.shown(path) if not each.data]
            assert [(line, message.partition(" (reached")[0]) for line, message in shown] == expected


@pytest.mark.parametrize(
    ("kind", "path", "text", "dependency"),
    [
        (
            "bazel-targets",
            "BUILD",
            'cc_library(name = "{}", srcs = glob(["*.cpp"]), hdrs = glob(["*.h"]),{})',
            'deps = ["//neon"]',
        ),
        ("ros-packages", "package.xml", "<package><name>{}</name>{}</package>", "<depend>neon</depend>"),
    ],
)
async def test_declaring_the_dependency_clears_the_finding(box, editor, kind, path, text, dependency):
    box.write({f"{name}/{path}": text.format(name, "") for name in ("cl", "neon")}, rule(kind))
    assert lines(await editor.type("cl/a.cpp", BAD)) == [0]
    box.write({f"cl/{path}": text.format("cl", dependency)})
    await editor.until(lambda: not editor.shown("cl/a.cpp"))
