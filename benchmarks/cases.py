"""What is measured, and against which yardstick."""

from __future__ import annotations

import shutil
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks import trees
from benchmarks.runs import Run, after_edit, cold, other_tool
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


class Folders(NamedTuple):
    work: Path
    armnn: Path


class Case(NamedTuple):
    name: str
    run: Run
    yardstick: Run
    target: float  # for the ratio of the two times


def linux(folders: Folders) -> Iterator[Case]:
    return _linux_cases("Linux", trees.linux(folders.work))


def linux_checkout(folders: Folders) -> Iterator[Case]:
    return _linux_cases("Linux in git", trees.linux_checkout(folders.work))


def _linux_cases(name: str, root: Path) -> Iterator[Case]:
    ripgrep = other_tool(_COUNT_INCLUDES, root)
    yield Case(f"{name}, cold", cold(_LINUX_POLICY, root), ripgrep, target=5.5)

    file = root / "kernel/fork.c"
    comments = [f"/* {header} */" for header in _NEW_HEADERS]
    edit = after_edit(_LINUX_POLICY, root, file, comments)
    yield Case(f"{name}, warm, one file edited", edit, ripgrep, target=0.5)

    includes = [f"#include <linux/{header}.h>" for header in _NEW_HEADERS]
    add_include = after_edit(_LINUX_POLICY, root, file, includes)
    yield Case(f"{name}, warm, one include added", add_include, ripgrep, target=1.1)


def boost(folders: Folders) -> Iterator[Case]:
    root = trees.package(folders.work, "libboost1.81-dev") / "usr/include"
    yield Case("Boost, cold", cold(_BOOST_POLICY, root), other_tool(_COUNT_INCLUDES, root), target=8)


def database(folders: Folders) -> Iterator[Case]:
    source = trees.source_package(folders.work, "abseil")
    commands = trees.compile_database(folders.work, source)
    scanner = shutil.which("clang-scan-deps") or "clang-scan-deps-14"
    scan = other_tool([scanner, "-j", "2", "-compilation-database", commands], source)
    yield Case("Abseil's compile database", cold([commands], source), scan, target=1 / 3)


def maps(folders: Folders) -> Iterator[Case]:
    folder = folders.work / "armnn-maps"
    _unpack_maps(folders, folder)

    check_five = cold(["--config", "armnn", folders.armnn / "armnn-five-maps"], folder)
    start_python = other_tool([sys.executable, "-c", "pass"], folder)
    yield Case("Five Arm NN maps", check_five, start_python, target=6)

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


def _parse_with_lxml(patterns: list[str], folder: Path) -> Run:
    return other_tool([sys.executable, "-c", _PARSE_WITH_LXML, *patterns], folder)


CASES: dict[str, Callable[[Folders], Iterator[Case]]] = {
    "linux": linux,
    "linux-git": linux_checkout,
    "boost": boost,
    "database": database,
    "maps": maps,
    "releases": releases,
    "site": site,
    "scaling": scaling,
}
NEED_ARMNN = ("maps", "releases")
