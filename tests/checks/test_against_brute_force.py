"""Each rule type against its definition, on random projects with cycles, overlapping patterns and exceptions."""

import random
from collections import Counter
from functools import cache
from itertools import pairwise, permutations

import pytest
from random_graphs import Edge, cycles, distances, random_project, random_selector, selected
from support import Sandbox, check, rule

ROUNDS = 120


class Case:
    """A project in a folder of its own, with the options that several rule types share."""

    def __init__(self, box, seed):
        self.random = random.Random(seed)
        self.texts, self.all_edges = random_project(self.random)
        self.files = set(self.texts)
        self.everything = self.files | {"<vector>", "<map>"}
        self.edges = self.all_edges  # less those that are excepted
        self.exceptions = None
        if self.chance(0.4):
            self._add_exception(self.selector(), self.selector(externals=True))
        self.direct = self.chance(0.3)
        self.through = None
        if self.chance(0.3):
            self.through = self.selector()[:1]
        self.box = Sandbox(box.root / str(seed)).write(self.texts)

    def _add_exception(self, includers, targets):
        self.exceptions = [{"from": includers, "to": targets}]
        excepted = self.edges_between(self.of(includers), self.of(targets))
        self.edges = [edge for edge in self.edges if edge not in excepted]

    def chance(self, probability):
        return self.random.random() < probability

    def selector(self, externals=False):
        return random_selector(self.random, externals)

    def of(self, selector):
        return selected(selector, self.everything)

    def edges_between(self, sources, targets):
        return [edge for edge in self.edges if edge.source in sources and edge.target in targets]

    def in_folder(self, top):
        return {file for file in self.files if file.startswith(f"{top}/")}

    def findings(self, kind, **options):
        config = rule(kind, allow_empty=True, except_=self.exceptions, **options)
        self.box.write(config='include-dirs = ["."]\n' + config)
        result = check("--config", self.box.root / "incguard.toml", "--no-cache")
        assert result.code == int(bool(result.findings)), result.err
        return result.findings

    def chain_findings(self, kind, **options):
        return self.findings(kind, direct=self.direct, through=self.through, **options)


@pytest.fixture
def cases(box):
    return [Case(box, seed) for seed in range(ROUNDS)]


def edge_of(finding):
    return Edge(finding["path"], finding["target"], finding["line"])


def edges_of(steps):
    return [Edge(step["from"], step["to"], step["line"]) for step in steps]


def paths_of(findings):
    return [finding["path"] for finding in findings]


def assert_includes(findings, expected):
    assert sorted(map(edge_of, findings)) == sorted(expected)


def assert_is_chain(case, chain):
    assert set(chain) <= set(case.edges)
    for one, following in pairwise(chain):
        assert one.target == following.source


def add_crossings(expected, case, sources, stops, banned):
    """Gives each bad include its sources, each with the length of its shortest chain."""
    wrappers = case.of(case.through)
    passable = []
    if not case.direct:
        passable = case.edges_between(case.files, case.everything - stops - wrappers)
    for source in sources - wrappers:
        for includer, distance in distances(passable, source).items():
            for edge in case.edges_between({includer}, banned - wrappers):
                expected.setdefault(edge, {})[source] = distance + 1


def crossings_between(case, members, banned_pairs):
    expected = {}
    for source, target in banned_pairs:
        others = set().union(*members) - members[source]
        add_crossings(expected, case, members[source], others, members[target])
    return expected


def assert_traced(case, findings, expected):
    assert_includes(findings, expected)
    for finding in findings:
        lengths = expected[edge_of(finding)]
        chain = edges_of(finding["chain"])
        assert finding["sources"] == sorted(lengths)
        assert_is_chain(case, chain)
        assert chain[-1] == edge_of(finding)
        assert len(chain) == lengths[chain[0].source]
        assert len(chain) == min(lengths.values())


def test_forbidden(cases):
    total = 0
    for case in cases:
        start = case.selector()
        end = case.selector(externals=True)
        expected = {}
        add_crossings(expected, case, case.of(start), case.of(end), case.of(end))
        assert_traced(case, case.chain_findings("forbidden", from_=start, to=end), expected)
        total += len(expected)
    assert total > ROUNDS


def test_forbidden_with_a_capture(cases):
    for case in cases:
        expected = {}
        for top in "abcd":
            banned = case.of(["*.c"]) - case.in_folder(top)
            add_crossings(expected, case, case.in_folder(top), banned, banned)
        assert_traced(case, case.chain_findings("forbidden", from_="{top}/", to=["*.c", "!{top}/"]), expected)


def test_independent(cases):
    total = 0
    for case in cases:
        members = [case.in_folder(top) - case.of(["**/x/"]) for top in "abc"]
        expected = crossings_between(case, members, permutations(range(3), 2))
        written = case.random.choice([["{top}/", "!d/", "!**/x/"], ["a/", "!**/x/", "b/", ["c/"]]])
        assert_traced(case, case.chain_findings("independent", members=written), expected)
        total += len(expected)
    assert total > ROUNDS


def permitted_by(uses, is_transitive):
    """As pairs of names."""
    pairs = {(user, used) for user in "abc" for used in uses.get(user, []) + uses.get("*", [])}
    for _ in range(3 * is_transitive):
        pairs |= {(user, further) for user, used in pairs for other, further in pairs if other == used}
    return pairs


def test_components(cases):
    total = 0
    for case in cases:
        members = {top: case.in_folder(top) for top in "abc"}
        uses = {name: case.random.sample("abc", case.random.randrange(3)) for name in case.random.sample("abc*", 2)}
        is_transitive = case.chance(0.5)
        banned = set(permutations("abc", 2)) - permitted_by(uses, is_transitive)
        banned_pairs = [("abc".index(user), "abc".index(used)) for user, used in banned]
        expected = crossings_between(case, list(members.values()), banned_pairs)
        findings = case.chain_findings("components", members=["{top}/", "!d/"], uses=uses, transitive=is_transitive)
        assert_traced(case, findings, expected)
        total += len(expected)
    assert total > ROUNDS


def banned_by_layers(depths, is_second_closed):
    for source, target in permutations(range(len(depths)), 2):
        skips_second = depths[source] < 1 < depths[target]
        if depths[target] <= depths[source] or (is_second_closed and skips_second):
            yield source, target


def test_layers(cases):
    total = 0
    for case in cases:
        selectors = [["**/x/"], ["a/", "!**/x/"], ["b/"], ["c/"]]
        case.random.shuffle(selectors)
        layers = selectors
        depths = [0, 1, 2, 3]
        if case.chance(0.5):
            layers = [selectors[0], {"independent": selectors[1:3]}, selectors[3]]
            depths = [0, 1, 1, 2]
        closed = case.random.choice([[selectors[1]], None])
        members = [case.of(selector) for selector in selectors]
        expected = crossings_between(case, members, banned_by_layers(depths, bool(closed)))

        findings = case.chain_findings("layers", layers=layers, closed=closed, exhaustive="*.c")
        in_no_layer = [finding for finding in findings if not finding["chain"]]
        assert set(paths_of(in_no_layer)) == case.of(["*.c"]).difference(*members)
        assert_traced(case, [finding for finding in findings if finding["chain"]], expected)
        total += len(expected)
    assert total > ROUNDS


def test_allowed(cases):
    for case in cases:
        start = case.selector()
        end = case.selector(externals=True)
        checked = case.files
        if "<vector>" in end:
            checked = case.everything
        expected = case.edges_between(case.of(start), checked - case.of(start) - case.of(end))
        assert_includes(case.findings("allowed", from_=start, to=end), expected)


def test_private(cases):
    for case in cases:
        files = case.selector(externals=True)
        friends = case.selector()
        outsiders = case.files - case.of(files) - case.of(friends)
        expected = case.edges_between(outsiders, case.of(files))
        assert_includes(case.findings("private", files=files, visible_to=friends), expected)


def test_private_with_a_capture(cases):
    for case in cases:
        expected = []
        for top in "abcd":
            own = case.in_folder(top)
            expected += case.edges_between(case.files - own, own - case.of(["*.c"]))
        assert_includes(case.findings("private", files="{top}/**/*.h", visible_to="{top}/"), expected)


def includes_that_count(case, file, first):
    own = [edge.target for edge in case.edges if edge.source == file]
    if first:
        return own[:1]
    if case.direct:
        return own
    return distances(case.edges, file)


def test_required(cases):
    for case in cases:
        start = case.selector()
        end = case.selector(externals=True)
        first = case.chance(0.3)
        wanted = case.of(end)
        files = sorted(case.of(start) - wanted)
        expected = [file for file in files if wanted.isdisjoint(includes_that_count(case, file, first))]
        findings = case.findings("required", from_=start, to=end, direct=case.direct, first=first)
        assert paths_of(findings) == expected


class Nodes:
    """The files, folders or members between which `acyclic` looks for cycles."""

    def __init__(self, level, files):
        self._level = level
        self._files = files

    def of(self, file):
        if self._level == "folder":
            return file.rpartition("/")[0] + "/"
        if self._level == "member":
            return file.partition("/")[0] + "/"
        return file

    def pairs(self, edges):
        inside = [edge for edge in edges if {edge.source, edge.target} <= self._files]
        pairs = {(self.of(edge.source), self.of(edge.target)) for edge in inside}
        if self._level == "file":
            return pairs
        return {(source, target) for source, target in pairs if source != target}


def assert_is_minimal_cut(case, nodes, cut):
    assert cut <= set(case.edges)
    kept = set(case.edges) - cut
    assert not cycles(nodes.pairs(kept))
    for spared in cut:
        assert cycles(nodes.pairs(kept | {spared}))


def assert_is_shortest_cycle(case, nodes, cycle):
    assert set(cycle) <= set(case.edges)
    for one, following in pairwise([*cycle, cycle[0]]):
        assert nodes.of(one.target) == nodes.of(following.source)
    node_edges = [Edge(source, target, 0) for source, target in nodes.pairs(case.edges)]
    way_back = distances(node_edges, nodes.of(cycle[0].target))[nodes.of(cycle[0].source)]
    assert len(cycle) == way_back + 1


@pytest.mark.parametrize(
    ("level", "options"), [("file", {}), ("folder", {"level": "folder"}), ("member", {"members": "{top}/"})]
)
def test_acyclic(cases, level, options):
    total = 0
    for case in cases:
        files = None
        nodes = Nodes(level, case.files)
        if case.chance(0.4):
            files = case.selector()
            nodes = Nodes(level, case.of(files))
        findings = case.findings("acyclic", files=files, **options)
        expected = cycles(nodes.pairs(case.edges))
        assert sorted(finding["members"] for finding in findings) == sorted(map(sorted, expected))
        cut = {edge for finding in findings for edge in edges_of(finding["cut"])}
        assert_is_minimal_cut(case, nodes, cut)
        for finding in findings:
            cycle = edges_of(finding["chain"])
            assert cycle[0] == edge_of(finding)
            assert cycle[0] in cut
            assert_is_shortest_cycle(case, nodes, cycle)
        total += len(findings)
    assert total > ROUNDS // 4


def depths(case):
    """A cycle counts as one file."""
    cycle_of = {}
    for cycle in cycles({(edge.source, edge.target) for edge in case.edges}):
        cycle_of.update(dict.fromkeys(cycle, cycle))

    @cache
    def depth(file):
        own = cycle_of.get(file, {file})
        exits = case.edges_between(own, case.everything - own)
        return max((1 + depth(edge.target) for edge in exits), default=0)

    return {file: depth(file) for file in case.everything}


def pulled_in(case, file, direct=False):
    if direct:
        return {edge.target for edge in case.edges if edge.source == file} - {file}
    return distances(case.edges, file).keys() - {file}


def checked_limit_findings(case, kind, values, limit, **options):
    """The findings, once it is asserted that they are of the files whose values are too high."""
    files = case.selector()
    findings = case.findings(kind, files=files, limit=limit, **options)
    expected = [(file, values[file], limit) for file in sorted(case.of(files)) if values[file] > limit]
    assert [(each["path"], each["value"], each["limit"]) for each in findings] == expected
    return findings


def test_max_depth(cases):
    total = 0
    for case in cases:
        values = depths(case)
        for finding in checked_limit_findings(case, "max-depth", values, case.random.randint(0, 3)):
            chain = edges_of(finding["chain"])
            assert_is_chain(case, chain)
            assert (chain[0].source, chain[0].line) == (finding["path"], finding["line"])
            steps_down = [edge for edge in chain if values[edge.source] > values[edge.target]]
            assert len(steps_down) == finding["value"]
            total += 1
    assert total > ROUNDS // 2


def test_max_includes(cases):
    total = 0
    for case in cases:
        values = {file: len(pulled_in(case, file, case.direct)) for file in case.files}
        limit = case.random.randint(0, 3)
        total += len(checked_limit_findings(case, "max-includes", values, limit, direct=case.direct))
    assert total > ROUNDS // 2


def test_max_lines(cases):
    total = 0
    for case in cases:
        lines = Counter({file: text.count("\n") for file, text in case.texts.items()})
        values = {file: lines[file] + sum(lines[each] for each in pulled_in(case, file)) for file in case.files}
        limit = case.random.choice([0, 6, 12, 18])
        total += len(checked_limit_findings(case, "max-lines", values, limit))
    assert total > ROUNDS // 2


def test_max_dependents(cases):
    total = 0
    for case in cases:
        values = Counter()
        for file in case.files:
            values.update(pulled_in(case, file, case.direct))
        limit = case.random.randint(0, 3)
        total += len(checked_limit_findings(case, "max-dependents", values, limit, direct=case.direct))
    assert total > ROUNDS // 2


def test_orphans(cases):
    for case in cases:
        files = case.selector()
        included = {edge.target for edge in case.edges if edge.source != edge.target}
        expected = sorted(file for file in case.of(files) - included if file.endswith(".h"))
        assert paths_of(case.findings("orphans", files=files)) == expected


def form_of(edge):
    if edge.target.startswith("<"):
        return "angle"
    return "quote"


def test_spelling(cases):
    for case in cases:
        files = case.selector()
        end = case.selector(externals=True)
        form = case.random.choice(["quote", "angle", None])
        expected = []
        seen = set()
        for edge in case.edges_between(case.of(files), case.of(end)):
            if (edge.source, edge.target) in seen or form not in (None, form_of(edge)):
                expected.append(edge)
            seen.add((edge.source, edge.target))
        assert_includes(case.findings("spelling", files=files, to=end, form=form, duplicates=False), expected)


def test_unresolved(cases):
    for case in cases:
        gone = case.random.choice(sorted(case.files))
        (case.box.root / gone).unlink()
        # An exception by path no longer matches an include of the deleted file.
        case.exceptions = None
        case.edges = case.all_edges
        files = case.selector()
        broken = case.edges_between(case.of(files) - {gone}, {gone})
        expected = [edge._replace(target=f"<{gone}>") for edge in broken]
        assert_includes(case.findings("unresolved", files=files), expected)
