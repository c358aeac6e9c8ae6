"""A large database is read as a stream. Here the limits are lowered, so that a small one counts as large."""

import gzip
import json
import tracemalloc

import pytest
from support import check, edges, rule, run

from incguard.fs import files
from incguard.readers.database import entries

ENTRIES = [
    {"file": "a.c", "command": 'cc -I"größe 表" -DA=\\"b\\" -c a.c', "extra": [1.5, None, {"a": [True]}]},
    {"file": "b.c", "arguments": ["cc", "-Iother", "-c", "b.c"]},
]
TEXT = json.dumps(ENTRIES, ensure_ascii=False, indent=1)
EDGES = {("a.c", "größe 表/x.h"), ("b.c", "other/x.h")}
ENTRY = '{"file": "a.c", "command": "cc"}'


@pytest.fixture(autouse=True)
def project(box, monkeypatch):
    monkeypatch.setattr(entries, "LARGE_BYTES", 20)
    monkeypatch.setattr(files, "PIECE_BYTES", 16)
    sources = {"a.c": "#include <x.h>\n", "b.c": "#include <x.h>\n", "größe 表/x.h": "", "other/x.h": ""}
    box.write(sources, rule("forbidden", from_="a.c", to="other/"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_it_is_read_however_it_was_saved(box, monkeypatch, encoding, pack):
    monkeypatch.setattr(files, "PIECE_BYTES", 149)
    box.write({"db.json": pack(TEXT.replace("\n", "\r\n").encode(encoding))})
    assert edges("db.json") == EDGES


def test_a_piece_may_end_anywhere(box, monkeypatch):
    box.write({"db.json": TEXT})
    for size in range(8, 24):
        monkeypatch.setattr(files, "PIECE_BYTES", size)
        assert edges("db.json", "--no-cache") == EDGES


def test_paths_in_a_legacy_encoding(box):
    text = json.dumps([{"file": "a.c", "command": "cc -I第三方の表示"}], ensure_ascii=False)
    box.write({"db.json": text.encode("cp932"), "第三方の表示/x.h": ""})
    assert ("a.c", "第三方の表示/x.h") in edges("db.json")


def test_it_is_found_in_its_build_folder(box, monkeypatch):
    monkeypatch.setattr(files, "PIECE_BYTES", 200)
    entries = [entry | {"directory": ".."} for entry in ENTRIES]
    box.write({"build/compile_commands.json": json.dumps(entries), "build/CMakeCache.txt": ""})
    assert edges("build") == EDGES


def test_a_stored_report_notices_a_change_at_its_end(box, settled):
    box.write({"db.json": TEXT})
    check("db.json", expect=0)
    box.write({"db.json": json.dumps([*ENTRIES, {"file": "a.c", "command": "cc -Iother"}], indent=1)})
    check("db.json", expect=1)


def test_it_stands_in_for_an_old_revisions(box):
    box.write({".gitignore": "db.json\n", "db.json": json.dumps([{"file": "a.c", "command": "cc -Iother"}])})
    box.commit()
    check("db.json", expect=1)
    check("db.json", "--since", "HEAD", expect=0)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"[{ENTRY}, {ENTRY[:-5]}", "not valid JSON, somewhere after entry 1"),
        (f"[{ENTRY}] [{ENTRY}]", "not valid JSON"),
        (f"[{ENTRY}, {'[' * 200}", "nested too deeply"),
        (f"[{ENTRY}, 7]", "entry 2 has no 'file'"),
        (f'[{ENTRY}, {{"file": "{"a" * 2000}', "entry 2 is larger than"),
    ],
    ids=["cut off", "two lists", "deep", "no object", "endless entry"],
)
def test_a_bad_one_names_the_cause(box, monkeypatch, text, cause):
    monkeypatch.setattr(entries, "MAX_ENTRY_BYTES", 1000)
    box.write({"db.json": text})
    error = run("check", "db.json", expect=2).err
    assert "db.json: " in error
    assert cause in error


def test_every_gzip_member_is_read(box):
    data = TEXT.encode()
    box.write({"db.json": gzip.compress(data[:50]) + gzip.compress(data[50:])})
    assert edges("db.json") == EDGES


def test_gzip_data_that_is_cut_off(box):
    box.write({"db.json": gzip.compress(TEXT.encode())[:-12]})
    assert "db.json: the gzip data is cut off" in run("check", "db.json", expect=2).err


def test_one_past_the_limit_is_refused_with_that_limit(box, monkeypatch):
    monkeypatch.setattr(files, "PIECE_BYTES", 1 << 20)
    with (box.root / "compile_commands.json").open("wb") as sparse:
        sparse.write(TEXT.encode())
        sparse.truncate(files.MAX_STREAM_BYTES + 1)
    assert f"{files.MAX_STREAM_BYTES >> 20} MB" in run("check", "compile_commands.json", expect=2).err


def test_memory_does_not_follow_its_size(box, monkeypatch):
    monkeypatch.setattr(files, "PIECE_BYTES", 1 << 16)
    flags = "-Wall " * 2000
    entries = [{"file": "a.c", "command": f"cc {flags} -o {number}.o a.c"} for number in range(1000)]
    text = json.dumps(entries)
    box.write({"warm.json": TEXT, "db.json": text})
    check("warm.json")
    tracemalloc.start()
    try:
        check("db.json")
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < len(text) / 5
