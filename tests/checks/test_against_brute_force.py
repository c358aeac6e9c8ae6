"""Each rule type against its definition, on random projects with cycles, overlapping patterns and exceptions."""

import random
from functools import cache
from itertools import pairwise

import pytest
from random_graphs import Edge, distances, random_project, random_selector, selected, tangles
from support import check, rule

ROUNDS = 120


class Case:
    def __init__(self, box, seed):
        self.random = generator = random.Random(seed)
        self.texts, edges = random_project(generator)
        self.files = set(self.texts)
        self.everything = self.files | {"<vector>", "<map>"}
        self.exception = None
        if generator.random() < 0.4:
            self.exception = [{"from": random_selector(generator), "to": random_selector(generator, True)}]
            holders, targets = (self.of(self.exception[0][key]) for key in ("from", "to"))
            edges = [edge for edge in edges if not (edge.source in holders and edge.target in targets)]
        self.edges = edges
        self.direct = generator.random() < 0.3
        self.through = random_selector(generator)[:1] if generator.random() < 0.3 else None
        self._box = type(box)(box.root / str(seed)).write(self.texts)

    def of(self, selector):
        return selected(selector, self.everything)

    def selector(self, externals=False):
        return random_selector(self.random, externals)

    def findings(self, kind, **options):
        self._box.write(
            config='include-dirs = ["."]\n' + rule(kind, allow_empty=True, except_=self.exception, **options)
        )
        result = check("--config", self._box.root / "incguard.toml", "--no-cache")
        assert result.code == int(bool(result.findings)), result.err
        return result.findings


@pytest.fixture
def cases(box):
    return [Case(box, seed) for seed in range(ROUNDS)]


def edge_of(record):
    return Edge(record.get("path") or record["from"], record.get("target") or record["to"], record["line"])


def crossings(case, sources, stops, banned):
    """For each bad include: its sources, each with the length of its shortest chain."""
    wrappers = case.of(case.through)
    passable = [] if case.direct else [edge for edge in case.edges if edge.target not in stops | wrappers]
    found = {}
    for source in sources - wrappers:
        for holder, distance in distances(passable, source).items():
            for edge in case.edges:
                if edge.source == holder and edge.target in banned - wrappers:
                    found.setdefault(edge, {})[source] = distance + 1
    return found


def assert_traced(case, findings, expected):
    assert len(findings) == len(expected)
    assert {edge_of(each): each["sources"] for each in findings} == {
        edge: sorted(found) for edge, found in expected.items()
    }
    for finding in findings:
        chain = list(map(edge_of, finding["chain"]))
        assert set(chain) <= set(case.edges) and all(one.target == other.source for one, other in pairwise(chain))
        assert chain[-1] == edge_of(finding)
        assert len(chain) == expected[chain[-1]][chain[0].source] == min(expected[chain[-1]].values())
    return len(findings)


def between_members(case, members, is_banned):
    expected = {}
    for index, member in enumerate(members):
        others = set().union(*members) - member
        banned = set().union(*(other for place, other in enumerate(members) if is_banned(index, place)))
        for edge, sources in crossings(case, member, others, banned).items():
            expected.setdefault(edge, {}).update(sources)
    return expected


def test_forbidden(cases):
    total = 0
    for case in cases:
        start, end = case.selector(), case.selector(True)
        findings = case.findings("forbidden", from_=start, to=end, direct=case.direct, through=case.through)
        total += assert_traced(case, findings, crossings(case, case.of(start), case.of(end), case.of(end)))
    assert total > ROUNDS


def test_forbidden_with_a_capture(cases):
    for case in cases:
        expected = {}
        for top in "abcd":
            own = {file for file in case.files if file[0] == top}
            banned = {file for file in case.files - own if file.endswith(".c")}
            for edge, sources in crossings(case, own, banned, banned).items():
                expected.setdefault(edge, {}).update(sources)
        findings = case.findings(
            "forbidden", from_="{top}/", to=["*.c", "!{top}/"], direct=case.direct, through=case.through
        )
        assert_traced(case, findings, expected)


def test_independent(cases):
    total = 0
    for case in cases:
        members = [{file for file in case.files if file[0] == top and "/x/" not in file} for top in "abc"]
        written = case.random.choice([["{top}/", "!d/", "!**/x/"], ["a/", "!**/x/", "b/", ["c/"]]])
        findings = case.findings("independent", members=written, direct=case.direct, through=case.through)
        total += assert_traced(case, findings, between_members(case, members, int.__ne__))
    assert total > ROUNDS


def test_layers(cases):
    total = 0
    for case in cases:
        selectors = [["**/x/"], ["a/", "!**/x/"], ["b/"], ["c/"]]
        case.random.shuffle(selectors)
        siblings, closed = case.random.random() < 0.5, case.random.random() < 0.5
        heights = [0, 1, 1, 2] if siblings else [0, 1, 2, 3]
        members = [case.of(selector) for selector in selectors]

        def is_banned(start, end, heights=heights, closed=closed):
            return start != end and (heights[end] <= heights[start] or (closed and heights[start] < 1 < heights[end]))

        layers = [selectors[0], {"independent": selectors[1:3]}, selectors[3]] if siblings else selectors
        findings = case.findings(
            "layers",
            layers=layers,
            closed=[selectors[1]] if closed else None,
            exhaustive="*.c",
            direct=case.direct,
            through=case.through,
        )
        assert {each["path"] for each in findings if not each["chain"]} == case.of(["*.c"]) - set().union(*members)
        total += assert_traced(
            case, [each for each in findings if each["chain"]], between_members(case, members, is_banned)
        )
    assert total > ROUNDS


def assert_includes(findings, expected):
    assert sorted(map(edge_of, findings)) == sorted(expected)


def test_allowed(cases):
    for case in cases:
        start, end = case.selector(), case.selector(True)
        scope = case.everything if "<vector>" in end else case.files
        bad = scope - case.of(start) - case.of(end)
        expected = [edge for edge in case.edges if edge.source in case.of(start) and edge.target in bad]
        assert_includes(case.findings("allowed", from_=start, to=end), expected)


def test_private(cases):
    for case in cases:
        files, friends = case.selector(True), case.selector()
        expected = [
            edge
            for edge in case.edges
            if edge.target in case.of(files) and edge.source not in case.of(files) | case.of(friends)
        ]
        assert_includes(case.findings("private", files=files, visible_to=friends), expected)
        captured = [edge for edge in case.edges if edge.target.endswith(".h") and edge.target[0] != edge.source[0]]
        assert_includes(case.findings("private", files="{top}/**/*.h", visible_to="{top}/"), captured)


def test_required(cases):
    for case in cases:
        start, end, first = case.selector(), case.selector(True), case.random.random() < 0.3
        expected = []
        for file in case.of(start) - case.of(end):
            own = [edge.target for edge in case.edges if edge.source == file]
            seen = own[:1] if first else own if case.direct else distances(case.edges, file)
            expected += [file] * case.of(end).isdisjoint(seen)
        findings = case.findings("required", from_=start, to=end, direct=case.direct, first=first)
        assert [finding["path"] for finding in findings] == sorted(expected)


@pytest.mark.parametrize("level", ["file", "folder", "member"])
def test_acyclic(cases, level):
    total = 0
    for case in cases:
        files = case.selector() if case.random.random() < 0.4 else None
        scope = case.of(files) if files else case.files
        node = {
            file: file if level == "file" else file.rpartition("/")[0] + "/" if level == "folder" else file[:2]
            for file in scope
        }

        def pairs(edges, node=node):
            joined = {
                (node[edge.source], node[edge.target]) for edge in edges if {edge.source, edge.target} <= node.keys()
            }
            return {pair for pair in joined if level == "file" or pair[0] != pair[1]}

        findings = case.findings(
            "acyclic", files=files, **({"members": "{top}/"} if level == "member" else {"level": level})
        )
        assert sorted(each["members"] for each in findings) == sorted(map(sorted, tangles(pairs(case.edges))))
        cut = {edge_of(step) for each in findings for step in each["cut"]}
        assert cut <= set(case.edges) and not tangles(pairs(set(case.edges) - cut))
        assert all(tangles(pairs(set(case.edges) - cut | {spared})) for spared in cut)
        for finding in findings:
            cycle = list(map(edge_of, finding["chain"]))
            assert edge_of(finding) == cycle[0] and cycle[0] in cut and set(cycle) <= set(case.edges)
            assert all(node[one.target] == node[other.source] for one, other in pairwise([*cycle, cycle[0]]))
            back = distances([Edge(*pair, 0) for pair in pairs(case.edges)], node[cycle[0].target])
            assert len(cycle) == back[node[cycle[0].source]] + 1
        total += len(findings)
    assert total > ROUNDS // 4


def depth_of(edges):
    tangled = tangles({edge[:2] for edge in edges})

    @cache
    def depth(file):
        own = next((group for group in tangled if file in group), {file})
        return max(
            (1 + depth(edge.target) for edge in edges if edge.source in own and edge.target not in own), default=0
        )

    return depth


@pytest.mark.parametrize("kind", ["max-depth", "max-includes", "max-lines", "max-dependents"])
def test_budgets(cases, kind):
    total = 0
    for case in cases:
        direct = case.direct if kind in ("max-includes", "max-dependents") else None
        near = {
            file: {other for other, far in distances(case.edges, file).items() if far == 1 or not direct} - {file}
            for file in case.files
        }
        measure = {
            "max-depth": depth_of(case.edges),
            "max-includes": lambda file, near=near: len(near[file]),
            "max-lines": lambda file, near=near, case=case: sum(
                case.texts.get(each, "").count("\n") for each in near[file] | {file}
            ),
            "max-dependents": lambda file, near=near: sum(file in reached for reached in near.values()),
        }[kind]
        files, limit = case.selector(), case.random.randint(0, 3) * (6 if kind == "max-lines" else 1)
        findings = case.findings(kind, files=files, limit=limit, direct=direct)
        assert [(each["path"], each["value"], each["limit"]) for each in findings] == [
            (file, measure(file), limit) for file in sorted(case.of(files)) if measure(file) > limit
        ]
        for finding in findings if kind == "max-depth" else ():
            chain = list(map(edge_of, finding["chain"]))
            assert set(chain) <= set(case.edges) and all(one.target == other.source for one, other in pairwise(chain))
            assert (chain[0].source, chain[0].line) == (finding["path"], finding["line"])
            assert sum(measure(edge.source) > measure(edge.target) for edge in chain) == finding["value"]
        total += len(findings)
    assert total > ROUNDS // 2


def test_orphans(cases):
    for case in cases:
        files = case.selector()
        included = {edge.target for edge in case.edges if edge.source != edge.target}
        expected = sorted(file for file in case.of(files) - included if file.endswith(".h"))
        assert [finding["path"] for finding in case.findings("orphans", files=files)] == expected


def test_spelling(cases):
    for case in cases:
        files, end, form = case.selector(), case.selector(True), case.random.choice(["quote", "angle", None])
        scope = [edge for edge in case.edges if edge.source in case.of(files) and edge.target in case.of(end)]
        repeats = {edge for edge in scope for other in scope if other[:2] == edge[:2] and other.line < edge.line}
        wrong = {edge for edge in scope if form and (edge.target[0] == "<") != (form == "angle")}
        assert_includes(case.findings("spelling", files=files, to=end, form=form, duplicates=False), repeats | wrong)


def test_unresolved(cases):
    for case in cases:
        gone = case.random.choice(sorted(case.files))
        (case._box.root / gone).unlink()
        case.exception, files = None, case.selector()
        _, edges = random_project(random.Random(cases.index(case)))
        expected = [
            edge._replace(target=f"<{gone}>")
            for edge in edges
            if edge.target == gone and edge.source in case.of(files) - {gone}
        ]
        assert_includes(case.findings("unresolved", files=files), expected)
