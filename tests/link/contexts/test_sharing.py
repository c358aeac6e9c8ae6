"""Sharing work between builds gives what linking each command alone does."""

import os
import random

import pytest
from random_builds import random_commands, write_commands
from random_project import FOLDERS, OUTSIDE, RandomProject
from support import check, has_symlinks, rule, symlink

from incguard.cpp.directive import is_literal, parse_header_name
from incguard.cpp.macros import BuildMacros
from incguard.graph.context_views import context_views
from incguard.graph.names import external_path
from incguard.link import reader
from incguard.link.linker import Linker, link_in_folder
from incguard.link.links import LinkTable
from incguard.link.lookup import HeaderLookup
from incguard.link.resolver import Resolver
from incguard.readers import source_input
from incguard.session.request import Request
from incguard.session.session import Session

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


def target_of(link):
    return link.path or external_path(link.spelling)


def edges_alone(sources, unit):
    """By the linker for one build, with the command's whole search path and all its macros."""
    flags = sources.settings.flags[None].over(unit.flags)
    definitions = {path: sources.scan(path).definitions for path in sources.files_read}
    resolver = Resolver(HeaderLookup(sources.tree, sources.settings, sources.searches), flags.search, None)
    linker = Linker(resolver, BuildMacros(flags.macros, definitions), {}, LinkTable(), sources.scan)
    edges = set()
    for header in unit.forced:
        if is_literal(header):
            header = target_of(link_in_folder(resolver, parse_header_name(header), ""))
        edges.add((unit.path, None, header))
    pending = [unit.path, *(target for _, _, target in edges)]
    for path in pending:
        if path.startswith("<"):
            continue
        directives = linker.live_directives(path, sources.scan(path)).headers
        for directive, link in zip(directives, linker.table.links_of(linker.link_numbers(path, directives))):
            edges.add((path, directive.line, target_of(link)))
            if target_of(link) not in pending:
                pending.append(target_of(link))
    return edges


def edges_in(view, path):
    includes = view.includes_in(view.reach([view.graph.ids[path]]))
    return {(view.paths[each.source], each.line, view.paths[each.target]) for each in includes}


@pytest.mark.parametrize("seed", SEEDS)
def test_each_command_has_a_context_with_just_its_own_includes(box, monkeypatch, seed):
    write_commands(box, random_build(box, seed))
    opened = []
    monkeypatch.setattr(source_input, "read_sources", lambda each, _: opened.append(each) or reader.read_sources(each))
    graph = Session(Request(inputs=[DATABASE], cache=False)).graph()
    [sources] = opened
    sources.files_read = sorted(graph.paths[file] for file in graph.own_files)

    names = list(graph.contexts) or ["build"]
    views = [view for name, view in zip(names, context_views(graph)) if name.startswith("build")]
    alone = {}
    for unit in sources.units:
        alone.setdefault(unit.path, []).append(edges_alone(sources, unit))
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
