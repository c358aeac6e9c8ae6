"""Each case runs incguard and its yardstick in turn."""

from __future__ import annotations

import compileall
import os
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks import trees
from benchmarks.timing import Command, Cost, in_turn, measure

HERE = Path(__file__).resolve().parent
CHECK = [str(Path(sys.executable).with_name("incguard")), "check", "--jobs", "2"]
RG = ["rg", "-j1", "--no-ignore", "-c", "-g", "*.{c,h,cc,cpp,hpp,hh}", r"^\s*#\s*include", "."]
LXML_LOOP = (
    "import glob, sys\nfrom lxml import etree\nparser = etree.HTMLParser() if 'html' in sys.argv[1] else None\n"
    "for pattern in sys.argv[1:]:\n    for path in glob.glob(pattern):\n        etree.parse(path, parser)"
)
_NEW_INCLUDES = ("usb", "pci", "i2c", "clk", "tty", "input", "gpio", "of", "rtc")


class Speed:
    def __init__(self, work: Path, rounds: int, armnn: Path) -> None:
        self._work = work
        self._rounds = rounds
        self._armnn = armnn
        # pip compiles an installed package, and a checkout may never have been.
        compileall.compile_dir(HERE.parent / "incguard", quiet=1)
        os.environ["INCGUARD_CACHE_DIR"] = str(work / "cache")

    def _cold(self, arguments: Command, folder: Path) -> Callable[[], Cost]:
        """With an empty cache, which the run then fills."""

        def run() -> Cost:
            shutil.rmtree(self._work / "cache", ignore_errors=True)
            return measure([*CHECK, *arguments], folder, worst_exit=1)

        return run

    def _row(self, case: str, target: float, ours: Callable[[], Cost], yardstick: Command, folder: Path) -> str:
        mine, theirs = in_turn(self._rounds, ours, lambda: measure(yardstick, folder))
        ratio = mine.seconds / theirs.seconds
        return (
            f"| {case} | {mine.seconds:.3f} s | {theirs.seconds:.3f} s | {ratio:.2f} | {target:.2f} | "
            f"{mine.megabytes:.0f} MB |"
        )

    def linux(self) -> Iterator[str]:
        root = trees.linux(self._work)
        arguments: Command = ["--config", HERE / "linux.toml", "--source-root", "."]
        yield self._row("Linux, cold", 5.5, self._cold(arguments, root), RG, root)
        comments = (f"/* edit {number} */" for number in range(self._rounds))
        includes = (f"#include <linux/{name}.h>" for name in _NEW_INCLUDES * self._rounds)
        with _restoring(root / "kernel/fork.c") as file:
            for case, target, lines in (("one file edited", 0.5, comments), ("one include added", 1.1, includes)):

                def edited(lines: Iterator[str] = lines) -> Cost:
                    file.write_text(f"{next(lines)}\n{file.read_text()}")
                    return measure([*CHECK, *arguments], root, worst_exit=1)

                yield self._row(f"Linux, warm, {case}", target, edited, RG, root)

    def boost(self) -> Iterator[str]:
        root = trees.package(self._work, "libboost1.81-dev") / "usr/include"
        yield self._row(
            "Boost, cold", 8, self._cold(["--config", HERE / "boost.toml", "--source-root", "."], root), RG, root
        )

    def database(self) -> Iterator[str]:
        source = trees.source_package(self._work, "abseil")
        database = trees.compile_database(self._work, source)
        scanner = shutil.which("clang-scan-deps") or "clang-scan-deps-14"
        yardstick: Command = [scanner, "-j", "2", "-compilation-database", database]
        yield self._row("Abseil's compile database", 1 / 3, self._cold([database], source), yardstick, source)

    def maps(self) -> Iterator[str]:
        folder = self._work / "armnn-maps"
        shutil.unpack_archive(self._armnn / "armnn-21.08/maps.tar.xz", folder)
        five = self._cold(["--config", "armnn", self._armnn / "armnn-five-maps"], folder)
        yield self._row("Five Arm NN maps", 6, five, [sys.executable, "-c", "pass"], folder)
        loop = [sys.executable, "-c", LXML_LOOP, "*.map"]
        yield self._row("931 Arm NN maps", 3, self._cold(["--config", "armnn", "."], folder), loop, folder)

    def releases(self) -> Iterator[str]:
        one, ten = self._work / "one-release", self._work / "ten-releases"
        for folder in (one / "21.08", *(ten / f"21.{month:02}" for month in range(1, 11))):
            shutil.unpack_archive(self._armnn / "armnn-21.08/maps.tar.xz", folder)
        policy: Command = ["--config", "armnn", "--source-root", "."]
        staged = [path.relative_to(ten) for path in sorted((ten / "21.08").glob("*.map"))]
        cases: list[tuple[str, float, Command]] = [
            ("Ten releases of the 931 maps", 11, policy),
            ("The docs hook on one of the ten", 2, [*policy, "--with-siblings", *staged]),
        ]
        for case, target, arguments in cases:
            costs = in_turn(self._rounds, self._cold(arguments, ten), self._cold(policy, one))
            yield _growth_row(case, target, *costs)

    def site(self) -> Iterator[str]:
        html = next(trees.package(self._work, "libarm-compute-doc").rglob("files.xhtml")).parent
        loop = [
            sys.executable,
            "-c",
            LXML_LOOP,
            *(f"*_8{end}{part}.xhtml" for end in ("h", "cpp", "cl", "cs", "hpp", "inl") for part in ("", "_source")),
        ]
        yield self._row("libarm-compute-doc", 2, self._cold(["."], html), loop, html)

    def scaling(self) -> Iterator[str]:
        def cost(files: int) -> Cost:
            root = trees.generated(self._work, files)
            measure(RG, root)  # fills the page cache
            return self._cold(["--config", HERE / "linux.toml", "--source-root", "."], root)()

        big, little = in_turn(self._rounds, lambda: cost(500_000), lambda: cost(50_000))
        yield _growth_row("500,000 files", 13, big, little)


def _growth_row(case: str, target: float, big: Cost, little: Cost) -> str:
    times = f"{big.seconds:.3f} s | {little.seconds:.3f} s | {big.seconds / little.seconds:.2f}"
    memory = f"{big.megabytes:.0f} MB, {big.megabytes / little.megabytes:.1f} times"
    return f"| {case} | {times} | {target:.2f} | {memory} |"


@contextmanager
def _restoring(file: Path) -> Iterator[Path]:
    original = file.read_bytes()
    try:
        yield file
    finally:
        file.write_bytes(original)
