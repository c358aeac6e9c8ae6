"""From an import to the file that declares the module."""

import json
import random
import subprocess

import pytest
from support import check, edges, graph, includes_of, need, rule, run

PROJECT = {
    "ui/main.cpp": "import std;\nimport net;\n",
    "net/net.cppm": "export module net;\nexport import :socket;\n",
    "net/socket.cppm": "export module net:socket;\n#ifdef LOG\nimport db;\n#endif\n",
    "net/net.cpp": "module net;\n",
    "db/store.ixx": "export module db;\n",
}
NO_DB = rule("forbidden", from_="ui/", to="db/")


def test_an_import_is_an_edge_with_its_own_form(box):
    box.write(PROJECT)
    found = [(each["from"], each["to"], each["spelling"], each["condition"]) for each in graph()["includes"]]
    assert sorted(found) == [
        ("net/net.cpp", "net/net.cppm", "net", None),
        ("net/net.cppm", "net/socket.cppm", "net:socket", None),
        ("net/socket.cppm", "db/store.ixx", "db", "defined(LOG)"),
        ("ui/main.cpp", "<std>", "std", None),
        ("ui/main.cpp", "net/net.cppm", "net", None),
    ]
    assert {each["form"] for each in graph()["includes"]} == {"module"}


def test_reports_say_import(box):
    box.write(PROJECT, NO_DB)
    text = run("check", expect=1).out
    assert "net/socket.cppm:3:1: error: ui/ must not import db/" in text
    assert "reaches this import:" in text
    assert "Removing 1 import separates" in run("why", "ui/", "db/").out
    assert "0 includes and 5 imports" in run("stats").out


def test_a_saved_graph_keeps_imports(box):
    box.write(PROJECT, NO_DB)
    run("graph", "--output", "graph.json")
    assert check("graph.json").findings == check().findings


@pytest.mark.parametrize(
    ("config", "places"),
    [
        (rule("independent", members=["net/", "db/"]), [("net/socket.cppm", 3)]),
        (rule("layers", layers=["db/", "net/"]), [("net/socket.cppm", 3)]),
        (rule("allowed", from_="ui/", to=["net/", "@std"]), []),
        (rule("allowed", from_="ui/", to=["net/", "<fmt>"]), [("ui/main.cpp", 1)]),
        (rule("private", files="db/"), [("net/socket.cppm", 3)]),
        (rule("max-depth", limit=2, files="ui/"), [("ui/main.cpp", 2)]),
        (rule("spelling", form="angle"), []),
        (rule("unresolved"), []),
        (rule("acyclic"), []),
        (rule("orphans"), []),
    ],
)
def test_rule_types(box, config, places):
    box.write(PROJECT, config)
    assert check().places == places


def test_a_missing_partition_and_an_orphan(box):
    box.write({"a.cppm": "export module a;\nimport :gone;\n"}, rule("unresolved") + rule("orphans", "o"))
    assert [each["message"] for each in check().findings] == [
        "the module a:gone is not found",
        "nothing imports this module",
    ]


def test_a_name_that_two_files_declare_is_ambiguous(box):
    box.write(PROJECT | {"fake/db.cppm": "export module db;\n"}, NO_DB)
    assert "the module db is declared by several files" in check(expect=0).messages("coverage")[0]
    box.write(config='exclude = ["fake/"]\n' + NO_DB)
    check(expect=1)


def test_a_c_file_imports_nothing(box):
    box.write(PROJECT | {"ui/old.c": '#include "types.h"\nimport db;\n'})
    assert includes_of("ui/old.c") == [("<types.h>", 1)]


def test_a_module_outside_the_input_is_found(box, settled):
    box.write(PROJECT, NO_DB)
    check("ui", expect=1)
    box.write({"db/store.ixx": "export module other;\n"})
    check("ui", expect=0)
    box.write({"db/store.ixx": "export module db;\n"})
    check("ui", expect=1)


def test_a_moved_declaration_is_seen_through_the_cache(box, settled):
    box.write(PROJECT | {"other/o.cpp": ""}, NO_DB)
    check(expect=1)
    box.write({"db/store.ixx": "", "other/o.cpp": "export module db;\n"})
    check(expect=0)


def test_a_module_is_read_with_its_own_command(box):
    """The two commands disagree on pick.h, so they are two contexts."""
    box.write(
        {
            "ui/main.cpp": '#include "../pick.h"\nimport net;\n',
            "net/net.cppm": 'module;\n#include "../pick.h"\n#include "store.h"\nexport module net;\n',
            "pick.h": "#if UI\n#include <a>\n#endif\n",
            "db/store.h": "",
        },
        NO_DB + rule("unresolved", "found"),
    )
    commands = [
        {"directory": str(box.root), "file": "ui/main.cpp", "command": "c++ -DUI=1 -c ui/main.cpp"},
        {"directory": str(box.root), "file": "net/net.cppm", "command": "c++ -DUI=0 -Idb -c net/net.cppm"},
    ]
    box.write({"commands.json": json.dumps(commands)})
    assert len(graph("commands.json")["contexts"]) == 2
    assert [(each["rule"], each["path"]) for each in check("commands.json").findings] == [("r", "net/net.cppm")]


NOISE = [
    "// import {};",
    "/*\nimport {};\n*/",
    "// goes on \\\nimport {};",
    '#define TEXT "import {};"',
    "#define BODY \\\nimport {};",
    "#if 0\nimport {};\n#endif",
    "#if ON\n#else\nimport {};\n#endif",
    "#ifdef OFF\nimport {};\n#endif",
]
IMPORTS = [
    "import {};",
    "  export import {} ;",
    "import /* a */ {}; // b",
    "/* a\n */ import {};",
    "import \\\n {};",
    "export \\\nimport {};",
    "#if ON && !defined(OFF)\nimport {};\n#endif",
    "#ifdef OFF\n#elif ON\nimport\t{};\n#endif",
]
CODE = ['const char* s = "import {};";', 'const char* r = R"x(\nimport {};\n)x";', "int module = 0; // {}"]


def random_units(generator):
    names = [generator.choice([f"m{number}", f"lib.m{number}"]) for number in range(8)]
    headers = {}
    for number, name in enumerate(names):
        headers[f"i{number}.cppm"] = (f"export module {name};", [*names[:number], ":a", ":b.c"])
        headers[f"a{number}.cppm"] = (f"export module {name}:a;", names[:number])
        headers[f"b{number}.cpp"] = (f"module {name} : b.c;", [*names[:number], ":a"])
        headers[f"impl{number}.cpp"] = (f"module {name};", [*names[:number], ":b.c"])
        headers[f"user{number}.cpp"] = ("", names)
    files = {}
    for path, (header, importable) in headers.items():
        lines = [generator.choice(NOISE[:3]).format(generator.choice(names))]
        if header and generator.random() < 0.5:
            lines.append("module;\n#define EARLY")
        lines.append(header)
        for name in generator.sample(importable, min(4, len(importable))):
            line = generator.choice(generator.choice([NOISE, IMPORTS])).format(name)
            lines.append(line if header.startswith("export") else line.replace("export ", ""))
        lines.append(generator.choice(CODE).format(generator.choice(names)))
        files[path] = "\n".join(lines) + "\n"
    return files


@pytest.mark.parametrize("seed", range(8))
def test_against_clang_scan_deps(box, seed):
    files = random_units(random.Random(seed))
    commands = []
    for path in files:
        command = f"clang++ -std=c++20 -DON=1 -UOFF -c {path} -o {path}.o"
        commands.append({"directory": str(box.root), "file": path, "command": command, "output": f"{path}.o"})
    box.write(files | {"commands.json": json.dumps(commands)})
    scanner = [need("clang-scan-deps-19"), "-format=p1689", "-compilation-database", "commands.json"]
    done = subprocess.run(scanner, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    expected = set()
    for unit in json.loads(done.stdout)["rules"]:
        importer = unit["primary-output"].removesuffix(".o")
        expected |= {(importer, each["source-path"].rpartition("/")[2]) for each in unit.get("requires", ())}
    assert len(expected) > 30
    assert edges("commands.json") == expected
    assert edges(".", "-D", "ON=1", "-U", "OFF") == expected


def test_importing_a_module_in_a_cpp_file_is_no_included_source(box):
    box.write({"a.cpp": "export module a;\n", "b.cpp": "import a;\n"})
    check("--config", "strict", "--strict", expect=0)
    box.write(config=rule("forbidden", from_="b.cpp", to="a.cpp"))
    check(expect=1)


def test_a_file_in_c_does_not_lend_its_scan_to_one_in_cpp(box, settled):
    box.write({"ui/main.c": "import db;\n", "db/store.ixx": "export module db;\n"}, NO_DB).commit()
    assert check(expect=0).rule_findings == []

    box.git("mv", "ui/main.c", "ui/main.cpp")
    assert [finding["path"] for finding in check(expect=1).rule_findings] == ["ui/main.cpp"]


NOT_LIB = rule("forbidden", from_="app/", to="lib/")
NET = {"lib/net.cppm": "export module net;\n"}


@pytest.mark.parametrize(
    "before",
    [
        "#ifdef V2\nnamespace v2 {\n#else\nnamespace v1 {\n#endif\n}\nimport",
        "#if 0\nvoid old() {\n#endif\nimport",
        "#if 0\nint old;\n#endif\nmodule",
    ],
    ids=["a brace in each branch", "a brace in a dead branch", "code in a dead branch"],
)
def test_code_that_may_be_skipped_hides_no_module_line(box, before):
    box.write(NET | {"app/a.cpp": f"{before} net;\n"}, NOT_LIB)
    assert [path for path, _ in check().places] == ["app/a.cpp"]


def test_an_import_may_go_through_a_macro(box):
    box.write(NET | {"app/a.cpp": '#include "c.h"\nimport BACKEND;\n', "app/c.h": ""}, NOT_LIB)
    assert check().places == []
    assert check("-DBACKEND=net").places == [("app/a.cpp", 2)]
    box.write({"app/c.h": "#define BACKEND net\n"})
    assert check().places == [("app/a.cpp", 2)]


@pytest.mark.parametrize("name", ["config.cppm.in", "config.module"])
def test_a_module_is_found_whatever_its_files_name(box, name):
    box.write(NET | {"app/a.cpp": "import config;\n", f"base/{name}": "export module config;\nimport net;\n"}, NOT_LIB)
    assert check().places == [(f"base/{name}", 2)]


def test_a_chain_through_a_module_that_the_build_wrote_is_a_doubt(box):
    files = {"app/a.cpp": "import config;\n", "build/config.cppm": "export module config;\nimport net;\n"}
    box.write(NET | files | {".gitignore": "build/\n"}, NOT_LIB).commit()
    entries = [{"directory": str(box.root), "file": path, "command": f"c++ -c {path}"} for path in files]
    box.write({"build/compile_commands.json": json.dumps(entries)})
    assert "leads to lib/net.cppm" in check("build/compile_commands.json").messages("coverage")[0]


def test_depfiles_show_no_imports(box):
    depfiles = {"a.d": "a.o: app/a.cpp\n", "net.d": "net.o: lib/net.cppm\n"}
    box.write(NET | depfiles | {"app/a.cpp": "import net;\n"}, NOT_LIB)
    assert "what imports the modules in lib/net.cppm" in check(*depfiles).messages("coverage")[0]
