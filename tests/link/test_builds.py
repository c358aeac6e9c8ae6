import os
import random
from functools import partial

import pytest
from random_builds import random_commands, write_commands
from random_project import FOLDERS, OUTSIDE, RandomProject
from support import check, graph, has_symlinks, rule, symlink

from incguard.cpp.directive import INCLUDE_NEXT, is_literal, parse_header_name
from incguard.cpp.macros import BuildMacros
from incguard.cpp.scan import scan
from incguard.graph.names import external_path, folder_of
from incguard.graph.view import context_views
from incguard.link.liveness import live_directives
from incguard.link.lookup import HeaderLookup
from incguard.link.resolver import Reached, Resolver
from incguard.session.request import Request
from incguard.session.session import Session

# Sharing work between builds gives what linking each command alone does.

SEEDS = range(int(os.environ.get("SHARING_SEEDS", "30")))
DATABASE = "compile_commands.json"
# With a search path in the config no roots are inferred, which a lone command could not do in the same way.
SETTINGS = ['include-dirs = ["two"]\n' + more for more in ("", "", 'generated = ["one/d.h"]\n', "ignore-case = true\n")]
RULES = [
    rule("forbidden", "f", from_="*.cpp", to="neon/", allow_empty=True),
    rule("max-depth", "d", files="*.cpp", limit=0),
    rule("max-includes", "i", files="*.cpp", limit=3),
]


def random_build(box, seed):
    generator = random.Random(seed)
    project = RandomProject(box, generator, uses_git=seed % 2 == 0)
    for _ in range(25):
        project.add_include()
    if has_symlinks():
        symlink(f"../{generator.choice(FOLDERS + OUTSIDE)}", box.root / "include/linked")
    box.write({".gitignore": "build/\n", "build/made/gone.h": project.text(), "build/made/neon/a.h": ""})
    box.write(config=generator.choice(SETTINGS) + "".join(RULES))
    return random_commands(box, generator, 12)


def edges_alone(sources, scans, unit):
    """By resolving each include afresh, with the command's whole search path and all its macros."""
    flags = sources.settings.flags[None].for_command(unit.flags)
    macros = BuildMacros(flags.macros, {path: each.definitions for path, each in scans.items()})
    resolver = Resolver(HeaderLookup(sources), flags.search, None)

    def target_of(name, path, kind=None):
        if kind == INCLUDE_NEXT:
            written = [(other, literal) for other, each in scans.items() for literal in each.included_headers]
            beside = [
                other
                for other, literal in written
                if literal[0] == '"' and other != path and folder_of(other) + literal[1:-1] == path
            ]
            spellings = sorted({literal[1:-1] for _, literal in written if f"/{path}".endswith(f"/{literal[1:-1]}")})
            is_forced = any(path in each.forced for each in sources.units)
            found = resolver.resolve_next(name, path, Reached(spellings, bool(beside) or is_forced))
        else:
            found = resolver.resolve(name, folder_of(path))
        return found.path or external_path(name.spelling)

    edges = set()
    for header in unit.forced:
        edges.add((unit.path, None, target_of(parse_header_name(header), "") if is_literal(header) else header))
    pending = [unit.path, *(target for _, _, target in edges)]
    for path in pending:
        if path.startswith("<"):
            continue
        for directive in live_directives(
            path, scans, macros, partial(resolver.has_include, folder=folder_of(path))
        ).headers:
            target = target_of(directive.name, path, directive.kind)
            edges.add((path, directive.line, target))
            if target not in pending:
                pending.append(target)
    return edges


def edges_in(view, path):
    includes = view.includes_in(view.reach([view.graph.ids[path]]))
    return {(view.paths[each.source], each.line, view.paths[each.target]) for each in includes}


@pytest.mark.parametrize("seed", SEEDS)
def test_each_command_has_a_context_with_just_its_own_includes(box, seed):
    write_commands(box, random_build(box, seed))
    graph = Session(Request(inputs=[DATABASE], cache=False)).graph()
    sources = graph.linking.compilation.sources
    paths = sorted(graph.paths[file] for file in graph.own_files)
    scans = {path: scan(sources.tree.read(path), sources.watched_macros) for path in paths}

    names = list(graph.contexts) or ["build"]
    views = [view for name, view in zip(names, context_views(graph)) if name.startswith("build")]
    alone = {}
    for unit in sources.units:
        alone.setdefault(unit.path, []).append(edges_alone(sources, scans, unit))
    for path, expected in alone.items():
        found = [edges_in(view, path) for view in views if graph.ids[path] in view.files]
        # Commands that differ only in -include are one build, which has the forced headers of both.
        if len({unit.forced for unit in sources.units if unit.path == path}) == 1:
            assert set(map(frozenset, found)) == set(map(frozenset, expected)), path


def findings_about(units):
    """For each rule and unit, the highest value, or the bad includes that the unit leads to."""
    found = {}
    for finding in check(DATABASE).rule_findings:
        if finding["value"] is not None and finding["path"] in units:
            found[finding["rule"], finding["path"]] = finding["value"]
        for source in units.intersection(finding["sources"]):
            found[finding["rule"], source, finding["path"], finding["line"], finding["target"]] = 0
    return found


@pytest.mark.parametrize("seed", SEEDS)
def test_the_findings_are_those_of_each_command_alone(box, seed):
    commands = [each for each in random_build(box, seed) if "-include" not in each["arguments"]]
    # Which of these are read depends on all the commands, and their definitions count for the whole project.
    for fragment in box.root.parent.rglob("t.inc"):
        fragment.write_text(fragment.read_text().replace("#define", "//"))
    expected = {}
    for command in commands:
        write_commands(box, [command])
        for key, value in findings_about({command["file"]}).items():
            expected[key] = max(value, expected.get(key, 0))
    write_commands(box, commands)
    assert expected
    assert findings_about({command["file"] for command in commands}) == expected


# Which compile commands share a build context.

CHOICE = '#if FAST\n#include "fast.h"\n#else\n#include "slow.h"\n#endif\n'


def compile_with(box, *units_and_flags):
    commands = []
    for unit, flags in units_and_flags:
        commands.append({"directory": str(box.root), "file": unit, "command": f"cc {flags} -c {unit}"})
    write_commands(box, commands)


def context_names():
    return [context["name"] for context in graph("compile_commands.json")["contexts"]]


@pytest.mark.parametrize("name", ["choice.inc", "choice.def", "choice"])
def test_a_macro_that_only_an_included_fragment_tests_separates_contexts(box, name):
    files = {"a.c": f'#include "{name}"\n', "b.c": f'#include "{name}"\n', name: CHOICE, "fast.h": "", "slow.h": ""}
    config = rule("forbidden", "fast", from_="*.c", to="fast.h") + rule("forbidden", "slow", from_="*.c", to="slow.h")
    box.write(files, config)
    compile_with(box, ("a.c", "-DFAST=1"), ("b.c", "-DFAST=0"))

    assert len(graph("compile_commands.json")["contexts"]) == 2
    findings = check("compile_commands.json").findings
    assert {finding["rule"]: finding["sources"] for finding in findings} == {"fast": ["a.c"], "slow": ["b.c"]}


SHARED = {
    "a.c": '#include "shared.h"\n',
    "b.c": '#include "shared.h"\n',
    "shared.h": "#include <x.h>\n#if ON\n#include <on>\n#endif\n",
    "one/x.h": "",
    "two/x.h": "",
}
# The flags of a.c and of b.c, and how many contexts they make.
DIFFERENCES = {
    "a macro that nothing tests": ("-Ione -DNAME=a", "-Ione -DNAME=b", 1),
    "two values that take the same branch": ("-Ione -DON=1", "-Ione -DON=2", 1),
    "a build folder": ("-Ione -Ibuild/a", "-Ione -Ibuild/b", 1),
    "a folder after the one that has the header": ("-Ione", "-Ione -Itwo", 1),
    "values that take different branches": ("-Ione -DON=1", "-Ione -DON=0", 2),
    "the order of two folders that have the header": ("-Ione -Itwo", "-Itwo -Ione", 2),
}


@pytest.mark.parametrize(("of_a", "of_b", "count"), DIFFERENCES.values(), ids=DIFFERENCES)
def test_only_a_difference_that_changes_an_include_separates_contexts(box, of_a, of_b, count):
    box.write(SHARED | {"not_built.c": ""})
    compile_with(box, ("a.c", of_a), ("b.c", of_b))
    assert context_names() == [*["build 1 (a.c)", "build 2 (b.c)"][:count], "not built"]


def test_a_cycle_of_folders_is_found_across_targets_with_different_flags(box):
    files = {"net/n.c": "#include <d.h>\n", "net/n.h": "", "db/d.c": "#include <n.h>\n", "db/d.h": ""}
    box.write(files, rule("acyclic", level="folder"))
    compile_with(box, ("net/n.c", "-Idb"), ("db/d.c", "-Inet"))
    [finding] = check("compile_commands.json").findings
    assert finding["members"] == ["db/", "net/"]


def test_a_command_outranks_the_configs_search_path_but_not_the_command_line(box):
    box.write({"a.c": '#include "hal.h"\n', "board/hal.h": "", "mocks/hal.h": ""})
    box.write(config='include-dirs = ["board"]\n' + rule("forbidden", from_="a.c", to="mocks/"))
    write_commands(box, [{"directory": str(box.root), "file": "a.c", "arguments": ["cc", "-Imocks", "-c", "a.c"]}])
    assert check(DATABASE).places == [("a.c", 1)]
    assert check(DATABASE, "-I", "board").places == []
