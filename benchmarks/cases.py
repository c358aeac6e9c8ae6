"""What is measured, and against which yardstick."""

from __future__ import annotations

import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from benchmarks import growth, trees
from benchmarks.editing import Editor, add_code, adding_one_of
from benchmarks.runs import Run, after_edit, after_new_file, cold, in_clone, in_pure_python, other_tool, warm
from benchmarks.timing import Command, Cost, Incguard, measure

_HERE = Path(__file__).resolve().parent
_LINUX_POLICY: Command = ["--config", _HERE / "linux.toml", "--source-root", "."]
_BOOST_POLICY: Command = ["--config", _HERE / "boost.toml", "--source-root", "."]
_COUNT_INCLUDES = ["rg", "-j1", "--no-ignore", "-c", "-g", "*.{c,h,cc,cpp,hpp,hh}", r"^\s*#\s*include", "."]
_PARSE_WITH_LXML = """
import glob, sys
from lxml import etree
parser = etree.HTMLParser() if 'html' in sys.argv[1] else None
for pattern in sys.argv[1:]:
    for path in glob.glob(pattern):
        etree.parse(path, parser)
"""
_NEW_HEADERS = ("usb", "pci", "i2c", "clk", "tty", "input", "gpio", "of", "rtc")
_NEW_INCLUDES = [f"#include <linux/{header}.h>" for header in _NEW_HEADERS]
_STANDARD_INCLUDES = [f"#include <{header}>" for header in ("map", "set", "list", "deque", "regex")]
_EDITED = "kernel/fork.c"
_ARMNN_POLICY: Command = ["--config", "armnn", "--source-root", "."]
_ARMNN_EDITED = "src/backends/cl/workloads/ClAbsWorkload.cpp"
_ARMNN_INCLUDES = [
    f"#include <{header}.hpp>"
    for header in ("armnn/IRuntime", "neon/NeonTimer", "armnn/INetwork", "armnn/Logging", "neon/NeonBackend")
]


class Folders(NamedTuple):
    work: Path
    armnn: Path


class Case(NamedTuple):
    name: str
    run: Run
    yardstick: Run
    target: float | None  # for the ratio of the two times


def linux(folders: Folders) -> Iterator[Case]:
    return _linux_cases("Linux", trees.linux(folders.work))


def linux_checkout(folders: Folders) -> Iterator[Case]:
    root = trees.linux_checkout(folders.work)
    ripgrep = other_tool(_COUNT_INCLUDES, root)
    yield from _linux_cases("Linux in git", root)

    clone = in_clone(_LINUX_POLICY, root, trees.linux_clone(folders.work))
    yield Case("Linux in git, a fresh clone with the cache restored", clone, ripgrep, target=1.3)

    since = after_edit([*_LINUX_POLICY, "--since", "HEAD"], root, root / _EDITED, _NEW_INCLUDES)
    yield Case("Linux in git, warm, `--since HEAD` with one include added", since, ripgrep, target=2.2)


def linux_without_c(folders: Folders) -> Iterator[Case]:
    for case in linux_checkout(folders):
        yield Case(f"{case.name}, with no C part", in_pure_python(case.run), case.yardstick, target=None)


def _linux_cases(name: str, root: Path) -> Iterator[Case]:
    ripgrep = other_tool(_COUNT_INCLUDES, root)
    yield Case(f"{name}, cold", cold(_LINUX_POLICY, root), ripgrep, target=4)

    file = root / _EDITED
    comments = [f"/* {header} */" for header in _NEW_HEADERS]
    edit = after_edit(_LINUX_POLICY, root, file, comments)
    yield Case(f"{name}, warm, one file edited", edit, ripgrep, target=1.3)

    add_include = after_edit(_LINUX_POLICY, root, file, _NEW_INCLUDES)
    yield Case(f"{name}, warm, one include added", add_include, ripgrep, target=1.3)

    add_file = after_new_file(_LINUX_POLICY, root, root / "kernel/added.c", _NEW_INCLUDES)
    yield Case(f"{name}, warm, one file added", add_file, ripgrep, target=1.3)


def editor(folders: Folders) -> Iterator[Case]:
    root = trees.source_package(folders.work, "armnn")
    file = root / _ARMNN_EDITED
    check = after_edit(_ARMNN_POLICY, root, file, _ARMNN_INCLUDES)
    add_include = adding_one_of(_ARMNN_INCLUDES)
    with closing(Editor(_ARMNN_POLICY, root, file)) as opened:
        yield Case("Arm NN, the server, one include added", opened.typing(add_include), check, target=1 / 4)
        yield Case("Arm NN, the server, code edited", opened.typing(add_code, times=20), check, target=0.05)

    root = trees.linux_checkout(folders.work)
    file = root / _EDITED
    # An edit on the disk in the server's own tree would start a check that outlasts the pause.
    clone = trees.linux_clone(folders.work)
    check = after_edit(_LINUX_POLICY, clone, clone / _EDITED, _NEW_INCLUDES)
    add_include = adding_one_of(_NEW_INCLUDES)
    with closing(Editor(_LINUX_POLICY, root, file)) as opened:
        yield Case("Linux in git, the server, one include added", opened.typing(add_include), check, target=1 / 2)
        yield Case("Linux in git, the server, code edited", opened.typing(add_code, times=20), check, target=0.05)


def long_session(folders: Folders) -> Iterator[Case]:
    """The time is that of one edit. What matters is the memory, which is taken after the last."""
    root = trees.source_package(folders.work, "armnn")

    def new_server(edits: int) -> Run:
        def run(incguard: Incguard) -> Cost:
            with closing(Editor(_ARMNN_POLICY, root, root / _ARMNN_EDITED)) as opened:
                return opened.typing(adding_one_of(_ARMNN_INCLUDES), edits)(incguard)

        return run

    yield Case("Arm NN, the server, 1,000 edits", new_server(1000), new_server(20), target=1.2)


def stats(folders: Folders) -> Iterator[Case]:
    root = trees.source_package(folders.work, "armnn")
    yield Case(
        "Arm NN, warm, `stats`", warm("stats", _ARMNN_POLICY, root), warm("check", _ARMNN_POLICY, root), target=5
    )


def flag_sets(folders: Folders) -> Iterator[Case]:
    root = trees.linux_checkout(folders.work)

    def check(targets: int, flags: growth.TargetFlags) -> Run:
        # The limits are left out, since how many files break them depends much on the flags.
        rules = ["--rule", "no-cycles", "--rule", "drivers-independent", "--rule", "layers"]
        return cold([*_LINUX_POLICY, *rules, growth.linux_database(root, targets, flags)], root)

    one_set = check(1, growth.no_flags)
    yield Case("1,000 sets of flags that differ in a build folder", check(1000, growth.build_folder), one_set, target=2)
    yield Case("2,000 sets that differ in -I and -D", check(2000, growth.like_real_targets), one_set, target=3)


def variants(folders: Folders) -> Iterator[Case]:
    root = trees.linux_checkout(folders.work)

    def check(count: int) -> Run:
        return cold(["--config", growth.variants_policy(folders.work, count), "--source-root", "."], root)

    yield Case("50 variants", check(50), check(5), target=3)


def layers(folders: Folders) -> Iterator[Case]:
    many = cold([], growth.layered_tree(folders.work, 1000))
    few = cold([], growth.layered_tree(folders.work, 100))
    yield Case("1,000 layers", many, few, target=3)


def targets(folders: Folders) -> Iterator[Case]:
    many = cold(["--config", "cmake"], growth.cmake_project(folders.work, 2000))
    few = cold(["--config", "cmake"], growth.cmake_project(folders.work, 200))
    yield Case("2,000 CMake targets", many, few, target=12)

    for name, pack, project in (("Bazel", "bazel", growth.bazel_project), ("ROS", "ros", growth.ros_project)):
        many = cold(["--config", pack], project(folders.work, 2000))
        few = cold(["--config", pack], project(folders.work, 200))
        yield Case(f"2,000 {name} packages", many, few, target=12)


def fixes(folders: Folders) -> Iterator[Case]:
    many = cold([], growth.climbing_tree(folders.work, 10_000))
    few = cold([], growth.climbing_tree(folders.work, 1000))
    yield Case("10,000 includes of one header through `..`", many, few, target=12)

    many = cold([], growth.header_of_defaults(folders.work, 100_000))
    few = cold([], growth.header_of_defaults(folders.work, 10_000))
    yield Case("`guards` on a header of 100,000 `#ifndef`s", many, few, target=12)


def example(folders: Folders) -> Iterator[Case]:
    check = cold([], _HERE.parent / "examples/two-backends")
    yield Case("The example", check, _start_python(folders.work), target=6)


def boost(folders: Folders) -> Iterator[Case]:
    root = trees.package(folders.work, "libboost1.81-dev") / "usr/include"
    yield Case("Boost, cold", cold(_BOOST_POLICY, root), other_tool(_COUNT_INCLUDES, root), target=8)


def database(folders: Folders) -> Iterator[Case]:
    source = trees.source_package(folders.work, "abseil")
    commands = trees.compile_database(folders.work, source)
    scanner = shutil.which("clang-scan-deps") or "clang-scan-deps-14"
    scan = other_tool([scanner, "-j", "2", "-compilation-database", commands], source)
    yield Case("Abseil's compile database", cold([commands], source), scan, target=1 / 3)

    edit = after_edit([commands], source, source / "absl/strings/str_cat.cc", _STANDARD_INCLUDES)
    yield Case("Abseil's compile database, warm, one include added", edit, scan, target=1 / 3)

    root = trees.linux_checkout(folders.work)
    arguments: Command = [*_LINUX_POLICY, growth.linux_database(root, 1, growth.no_flags)]
    edit = after_edit(arguments, root, root / _EDITED, _NEW_INCLUDES)
    yield Case(
        "5,000 commands for Linux, warm, one include added", edit, other_tool(_COUNT_INCLUDES, root), target=None
    )


def maps(folders: Folders) -> Iterator[Case]:
    folder = folders.work / "armnn-maps"
    _unpack_maps(folders, folder)

    check_five = cold(["--config", "armnn", folders.armnn / "armnn-five-maps"], folder)
    yield Case("Five Arm NN maps", check_five, _start_python(folder), target=6)

    check_all = cold(["--config", "armnn", "."], folder)
    yield Case("931 Arm NN maps", check_all, _parse_with_lxml(["*.map"], folder), target=3)


def releases(folders: Folders) -> Iterator[Case]:
    one = folders.work / "one-release"
    _unpack_maps(folders, one / "21.08")
    ten = folders.work / "ten-releases"
    for month in range(1, 11):
        _unpack_maps(folders, ten / f"21.{month:02}")

    policy = ["--config", "armnn", "--source-root", "."]
    check_one = cold(policy, one)
    yield Case("Ten releases of the 931 maps", cold(policy, ten), check_one, target=11)

    staged = sorted(path.relative_to(ten) for path in ten.glob("21.08/*.map"))
    hook = cold([*policy, "--with-siblings", *staged], ten)
    yield Case("The docs hook on one of the ten", hook, check_one, target=2)


def site(folders: Folders) -> Iterator[Case]:
    package = trees.package(folders.work, "libarm-compute-doc")
    html = next(package.rglob("files.xhtml")).parent
    pages = []
    for ending in ("h", "cpp", "cl", "cs", "hpp", "inl"):
        pages += [f"*_8{ending}.xhtml", f"*_8{ending}_source.xhtml"]
    yield Case("libarm-compute-doc", cold(["."], html), _parse_with_lxml(pages, html), target=2)


def scaling(folders: Folders) -> Iterator[Case]:
    large = _check_generated_tree(folders.work, 500_000)
    small = _check_generated_tree(folders.work, 50_000)
    yield Case("500,000 files", large, small, target=13)


def _check_generated_tree(work: Path, files: int) -> Run:
    root = trees.generated(work, files)
    check = cold(_LINUX_POLICY, root)

    def run(incguard: Incguard) -> Cost:
        # The other tree may have pushed this one out of the page cache.
        measure(_COUNT_INCLUDES, root)
        return check(incguard)

    return run


def _unpack_maps(folders: Folders, destination: Path) -> None:
    shutil.unpack_archive(folders.armnn / "armnn-21.08/maps.tar.xz", destination)


def _start_python(folder: Path) -> Run:
    return other_tool([sys.executable, "-c", "pass"], folder)


def _parse_with_lxml(patterns: list[str], folder: Path) -> Run:
    return other_tool([sys.executable, "-c", _PARSE_WITH_LXML, *patterns], folder)


CASES: dict[str, Callable[[Folders], Iterator[Case]]] = {
    "linux": linux,
    "linux-git": linux_checkout,
    "linux-python": linux_without_c,
    "editor": editor,
    "long-session": long_session,
    "stats": stats,
    "flag-sets": flag_sets,
    "variants": variants,
    "layers": layers,
    "targets": targets,
    "fixes": fixes,
    "example": example,
    "boost": boost,
    "database": database,
    "maps": maps,
    "releases": releases,
    "site": site,
    "scaling": scaling,
}
NEED_ARMNN = ("maps", "releases")
