"""The evidence for roots, their ranking, and the vetoes."""

import pytest
from link_support import meaning_of

from incguard.cpp.directive import ANGLE, parse_header_name
from incguard.graph.names import FileIndex
from incguard.link import sources
from incguard.link.inference import gather_evidence


def evidence_of(files, included, wrappers=()):
    """The project includes the names in `included`. Each of the `wrappers` is a file that includes its own name."""
    return gather_evidence(FileIndex(files), map(parse_header_name, included), lambda path, _name: path in wrappers)


def choose(box, literal, folder, roots, proven=()):
    """Each of the `roots` has the header. Each that is `proven` also has one of its own, which the project includes."""
    spelling = literal[1:-1]
    for number, root in enumerate(proven):
        box.write({f"{root}own{number}.h": "", f"proof{number}.c": f'#include "own{number}.h"\n'})
    path = meaning_of(box, literal, [root + spelling for root in roots], includer=f"{folder}main.c").path
    return path and path.removesuffix(spelling)


# An include, the files, and the roots that it proves.
PROOFS = {
    "one root": ("<l/a.h>", ["x/l/a.h"], {"x/"}),
    "a name alone, in quotes": ('"a.h"', ["x/a.h"], {"x/"}),
    "a name alone, in angles": ("<a.h>", ["x/a.h"], set()),
    "two roots": ("<l/a.h>", ["x/l/a.h", "y/l/a.h"], set()),
    "a system header": ("<sys/types.h>", ["x/sys/types.h"], set()),
}


@pytest.mark.parametrize(("literal", "files", "proven"), PROOFS.values(), ids=PROOFS)
def test_what_proves_a_root(literal, files, proven):
    assert evidence_of(files, [literal]).proven == proven


def test_a_wrapper_proves_nothing():
    evidence = evidence_of(["log/fmt/os.h"], ["<fmt/os.h>"], wrappers=["log/fmt/os.h"])
    assert evidence.wrapped == {("fmt/os.h", ANGLE): {"log/"}}
    assert evidence.proven == set()


# The headers in tools/include/, of which a and b are in include/ too, and whether it is a copy.
COPIES = {"all shared": ("ab", True), "most shared": ("abc", True), "half": ("abcd", False), "one": ("a", False)}


@pytest.mark.parametrize(("names", "is_copy"), COPIES.values(), ids=COPIES)
def test_a_copy_mostly_repeats_a_shallower_root(names, is_copy):
    files = ["include/l/a.h", "include/l/b.h", *[f"tools/include/l/{name}.h" for name in names]]
    copies = evidence_of(files, [f"<l/{name}.h>" for name in "abcd"]).copies
    assert ("tools/include/" in copies) is is_copy
    assert "include/" not in copies


def test_the_order_and_repeats_of_names_change_no_evidence():
    files = ["include/l/a.h", "include/l/b.h", "tools/include/l/a.h"]
    assert evidence_of(files, ["<l/a.h>", "<l/b.h>"]) == evidence_of(files, ["<l/b.h>", "<l/a.h>", "<l/a.h>"])


# For <l/a.h> in app/src/: the roots that have it, those of them that are proven, and the choice.
RANKINGS = {
    "no root": ([], [], None),
    "the only root, however far": (["x/y/z/"], [], "x/y/z/"),
    "the nearer include folder": (["include/", "app/include/"], [], "app/include/"),
    "not another part's include folder": (["lib/include/", "app/include/"], [], "app/include/"),
    "an include folder before a sibling": (["app/x/", "app/include/"], [], "app/include/"),
    "inside an include folder before a sibling": (["app/x/", "app/include/y/"], [], "app/include/y/"),
    "a sibling before a deeper root": (["app/x/y/", "app/z/"], [], "app/z/"),
    "a conventional root before a nearer untrusted one": (["app/x/", "include/"], [], "include/"),
    "a nearer proven root before a conventional one": (["app/x/", "include/"], ["app/x/"], "app/x/"),
    "a proven sibling does not overtake a nearer root": (["app/x/", "lib/"], ["lib/"], "app/x/"),
    "a tie": (["app/x/", "app/y/"], [], None),
    "proof breaks a tie": (["app/x/", "app/y/"], ["app/y/"], "app/y/"),
    "proof of both does not": (["app/x/", "app/y/"], ["app/x/", "app/y/"], None),
    "nor does proof of a distant root": (["x/x/", "y/y/"], ["y/y/"], None),
    "another proven root disputes it": (["app/x/", "lib/"], ["app/x/", "lib/"], None),
    "but not its twin in another part": (["app/x/", "lib/x/"], ["app/x/", "lib/x/"], "app/x/"),
}


@pytest.mark.parametrize(("roots", "proven", "expected"), RANKINGS.values(), ids=RANKINGS)
@pytest.mark.parametrize("step", [1, -1], ids=["in order", "reversed"])
def test_the_ranking_whatever_the_order_of_the_files(box, monkeypatch, roots, proven, expected, step):
    monkeypatch.setattr(sources, "FileIndex", lambda paths: FileIndex(sorted(paths)[::step]))
    assert choose(box, "<l/a.h>", "app/src/", roots, proven) == expected


# The only root that has zlib.h, whether it is proven, and whether <zlib.h> in src/ means that file.
LIBRARY_NAMES = {
    "an include folder": ("third/zlib/include/", False, True),
    "a sibling": ("stubs/", False, False),
    "a proven sibling": ("stubs/", True, True),
    "a proven remote root": ("tests/stubs/", True, False),
}


@pytest.mark.parametrize(("root", "is_proven", "is_chosen"), LIBRARY_NAMES.values(), ids=LIBRARY_NAMES)
def test_a_name_that_may_be_a_librarys_needs_more_evidence(box, root, is_proven, is_chosen):
    proven = [root] if is_proven else []
    expected = root if is_chosen else None
    assert choose(box, "<zlib.h>", "src/", [root], proven) == expected
