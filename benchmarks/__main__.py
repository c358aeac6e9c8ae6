"""Runs the benchmarks, and prints Markdown tables."""

from __future__ import annotations

import argparse
import compileall
import shutil
import sys
import tempfile
from pathlib import Path

import incguard
from benchmarks import agreement, bytes_read, lexers
from benchmarks.cases import CASES, NEED_ARMNN, Case, Folders
from benchmarks.timing import Cost, Incguard, in_turn

# These compare results, and time nothing.
COMPARISONS = {"agreement": agreement, "bytes": bytes_read, "lexers": lexers}
YARDSTICK_COLUMNS = ["Case", "incguard", "Yardstick", "Ratio", "Target", "Memory", "Yardstick's memory"]
SIDE_BY_SIDE_COLUMNS = ["Case", "incguard", "The other", "Ratio", "Memory", "The other's memory"]


def main() -> None:
    options = parse_arguments()
    folders = Folders(options.work.resolve(), options.armnn.resolve())
    folders.work.mkdir(parents=True, exist_ok=True)
    timed = [name for name in CASES if name in options.cases]
    if timed:
        print_speed(timed, folders, options.rounds, options.against)
    for name in filter(COMPARISONS.__contains__, options.cases):
        print_header(COMPARISONS[name].COLUMNS)
        for row in COMPARISONS[name].rows(folders.work):
            print_row(row)


def parse_arguments() -> argparse.Namespace:
    names = [*CASES, *COMPARISONS]
    parser = argparse.ArgumentParser("python -m benchmarks")
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"{', '.join(names)} (default: all)")
    parser.add_argument(
        "--against", type=executable, metavar="PATH", help="another incguard, to time in place of the yardsticks"
    )
    parser.add_argument("--work", type=Path, default=Path(tempfile.gettempdir()) / "incguard-benchmarks")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--armnn", type=Path, default=Path("../shared/data"), help="the folder with the Arm NN maps")
    options = parser.parse_args()
    for name in options.cases:
        if name not in names:
            parser.error(f"no such case: {name}")
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    if not options.cases:
        options.cases = list(CASES)
        if not options.against:
            options.cases += COMPARISONS
    return options


def executable(name: str) -> Path:
    path = shutil.which(name)
    if path is None:
        raise argparse.ArgumentTypeError(f"{name} is not an executable")
    return Path(path).absolute()


def print_speed(names: list[str], folders: Folders, rounds: int, against: Path | None) -> None:
    # pip compiles an installed package, and a checkout may never have been.
    compileall.compile_dir(Path(incguard.__file__).parent, quiet=1)
    ours = Incguard(Path(sys.executable).with_name("incguard"), folders.work / "cache")
    if against:
        print_header(SIDE_BY_SIDE_COLUMNS)
    else:
        print_header(YARDSTICK_COLUMNS)
    for name in names:
        if name in NEED_ARMNN and not folders.armnn.is_dir():
            print_row([name, f"not run: {folders.armnn} is absent"])
            continue
        for case in CASES[name](folders):
            if against:
                other = Incguard(against, folders.work / "other-cache")
                print_row(side_by_side_row(case, rounds, ours, other))
            else:
                print_row(yardstick_row(case, rounds, ours))


def yardstick_row(case: Case, rounds: int, ours: Incguard) -> list[str]:
    cost, yardstick = in_turn(rounds, lambda: case.run(ours), lambda: case.yardstick(ours))
    target = f"{case.target:.2f}" if case.target else "none"
    return [case.name, *time_cells(cost, yardstick), target, *memory_cells(cost, yardstick)]


def side_by_side_row(case: Case, rounds: int, ours: Incguard, other: Incguard) -> list[str]:
    cost, other_cost = in_turn(rounds, lambda: case.run(ours), lambda: case.run(other))
    return [case.name, *time_cells(cost, other_cost), *memory_cells(cost, other_cost)]


def time_cells(ours: Cost, theirs: Cost) -> list[str]:
    ratio = ours.seconds / theirs.seconds
    return [f"{ours.seconds:.3f} s", f"{theirs.seconds:.3f} s", f"{ratio:.2f}"]


def memory_cells(ours: Cost, theirs: Cost) -> list[str]:
    return [f"{ours.megabytes:.0f} MB", f"{theirs.megabytes:.0f} MB"]


def print_header(columns: list[str]) -> None:
    print()
    print_row(columns)
    print("|---" * len(columns) + "|")


def print_row(cells: list[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
