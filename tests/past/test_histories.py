"""Random histories. Against each older commit, --since and a baseline from there must find what brute force does."""

import json
import os
import random
from itertools import count

import pytest
from support import check, rule, run

HISTORIES = int(os.environ.get("HISTORIES", "10"))
FOLDERS = ("a", "b", "c", "s")
VARIANTS = {"on": True, "off": False}
LIMIT = 3
CONFIG = (
    'include-dirs = ["."]\n[variants.on]\ndefine = ["X"]\n[variants.off]\nundefine = ["X"]\n'
    + rule("forbidden", "ban", from_="a/", to="b/")
    + rule("forbidden", "variants", from_="c/", to="b/", variants=list(VARIANTS))
    + rule("independent", "apart", members=["{name}/", "!s/"])
    + rule("private", "private", files="c/")
    + rule("required", "required", from_="a/", to="s/")
    + rule("orphans", "orphans", files="b/")
    + rule("max-includes", "size", limit=LIMIT)
    + rule("acyclic", "files")
    + rule("acyclic", "folders", level="folder")
)


class State:
    """A file is a number, which it keeps when it moves. The first of each folder never moves or goes."""

    def __init__(self, folders, includes, macros):
        self.folders = folders
        self.includes = includes  # by the two files: whether it is only under #ifdef X
        self.macros = macros  # the files that include a macro

    def path(self, file):
        return f"{self.folders[file]}/f{file}.h"

    def texts(self):
        # Enough of its own that git knows a file again after a move.
        texts = {file: "".join(f"int own_{file}_{line};\n" for line in range(30)) for file in self.folders}
        for (source, target), is_conditional in sorted(self.includes.items()):
            line = f'#include "{self.path(target)}"\n'
            texts[source] += f"#ifdef X\n{line}#endif\n" if is_conditional else line
        return {self.path(file): text + "#include PICK(x)\n" * (file in self.macros) for file, text in texts.items()}

    def changed(self, generator, numbers):
        folders, includes, macros = dict(self.folders), dict(self.includes), set(self.macros)
        file = generator.choice(sorted(folders)[len(FOLDERS) :])
        step = generator.choice(["add", "add", "drop", "drop", "flip", "move", "create", "delete", "macro"])
        if step == "add":
            includes[tuple(generator.sample(sorted(folders), 2))] = generator.random() < 0.3
        elif step in ("drop", "flip"):
            pair = generator.choice(sorted(includes))
            was_conditional = includes.pop(pair)
            includes.update({pair: not was_conditional} if step == "flip" else {})
        elif step == "move":
            folders[file] = generator.choice(FOLDERS)
        elif step == "create":
            folders[new := next(numbers)] = generator.choice(FOLDERS)
            includes[new, file] = False
        elif step == "delete":
            del folders[file]
            includes = {pair: value for pair, value in includes.items() if file not in pair}
        else:
            macros ^= {file}
        return State(folders, includes, macros & folders.keys())

    def in_folder(self, *names):
        return {file for file, folder in self.folders.items() if folder in names}


def reach(edges, start, avoiding=()):
    reached = {start}
    while more := {target for source, target in edges if source in reached} - reached - set(avoiding):
        reached |= more
    return reached


def crossings(edges, sources, banned, ends):
    """Each source with each bad include that it reaches."""
    regions = {source: reach(edges, source, ends) for source in sources}
    return {(each, *edge) for each in sources for edge in edges if edge[0] in regions[each] and edge[1] in banned}


def in_cycles(edges):
    return {(source, target) for source, target in edges if source != target and source in reach(edges, target)}


def facts(state, name):
    """By rule, a set that gains a member exactly when something gets worse. `name` tells files apart."""
    edges = set(state.includes)
    a, b, c, s = map(state.in_folder, FOLDERS)

    def named(tuples):
        return {tuple(map(name, each)) for each in tuples}

    apart = set()
    for own in (a, b, c):
        others = (a | b | c) - own
        for source, includer, target in crossings(edges, own, others, others):
            apart.add((name(source), name(includer), name(target), state.folders[source], state.folders[target]))
    variants = set()
    for variant, has_x in VARIANTS.items():
        live = {edge for edge in edges if has_x or not state.includes[edge]}
        variants |= {(variant, each) for each in named(crossings(live, c, b, b))}
    return {
        "ban": named(crossings(edges, a, b, b)),
        "variants": variants,
        "apart": apart,
        "private": named(edge for edge in edges if edge[1] in c and edge[0] not in c),
        "required": {name(file) for file in a if not reach(edges, file) & s},
        "orphans": {name(file) for file in b if all(target != file for _, target in edges)},
        "size": {(name(file), n) for file in state.folders for n in range(LIMIT + 1, len(reach(edges, file)))},
        "files": named(in_cycles(edges)),
    }


def held_back(state):
    """The findings about absence that an include through a macro may make false."""
    required = {file for file in state.folders if reach(set(state.includes), file) & state.macros}
    return {"required": required, "orphans": set(state.folders) if state.macros else set()}


def newly_broken(old, new, back_edges, follows_moves):
    def name_in(state):
        return (lambda file: file) if follows_moves else state.path

    before, now = facts(old, name_in(old)), facts(new, name_in(new))
    for rule_id, files in held_back(new).items():
        now[rule_id] -= set(map(name_in(new), files))
    for rule_id, files in () if follows_moves else held_back(old).items():
        before[rule_id] -= set(map(old.path, files))
    broken = {rule_id for rule_id in now if now[rule_id] - before[rule_id]}
    not_owed = [edge for edge in new.includes if tuple(map(new.path, edge)) not in back_edges]
    if in_cycles({(new.folders[source], new.folders[target]) for source, target in not_owed}):
        broken.add("folders")
    return broken


def recorded_back_edges(text):
    back_edges_by_rule = [entry.get("debt", {}) for entry in json.loads(text)["entries"]]
    return {
        (source, target)
        for back_edges in back_edges_by_rule
        for source, targets in back_edges.items()
        for target in targets
    }


def write(box, state):
    for path in box.root.glob("?/*.h"):
        path.unlink()
    box.write(state.texts(), CONFIG)


@pytest.mark.parametrize("seed", range(HISTORIES))
def test_since_and_a_baseline_agree_with_brute_force(box, tmp_path, seed):
    generator = random.Random(seed)
    numbers = count(14)
    pairs = {tuple(generator.sample(range(14), 2)): generator.random() < 0.3 for _ in range(18)}
    state = State({file: FOLDERS[file % len(FOLDERS)] for file in range(14)}, pairs, set())
    past = []
    for _ in range(8):
        write(box, state)
        for old, commit, baseline in past[-3:]:
            back_edges = recorded_back_edges(baseline.read_text())
            since = check("--since", commit)
            assert {each["rule"] for each in since.errors} == newly_broken(old, state, back_edges, follows_moves=True)
            # The rule about cycles looks at every file.
            assert bool(state.macros - old.macros) == ("files" in warned_rules(since))
            against_baseline = {each["rule"] for each in check("--baseline", baseline).errors}
            assert against_baseline == newly_broken(old, state, back_edges, follows_moves=False)
        baseline = tmp_path / f"{len(past)}.json"
        run("baseline", "--output", baseline)
        past.append((state, box.commit(), baseline))
        state = state.changed(generator, numbers)


def warned_rules(report):
    return {rule_id for each in report.findings if each["type"] == "coverage" for rule_id in each["rules"]}
