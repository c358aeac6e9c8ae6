from __future__ import annotations

import argparse
import tempfile
from pathlib import Path

from benchmarks.agreement import agreement
from benchmarks.speed import Speed

CASES = ("linux", "boost", "database", "maps", "releases", "site", "scaling")

parser = argparse.ArgumentParser("python -m benchmarks")
parser.add_argument("cases", nargs="*", metavar="CASE", help=f"{', '.join(CASES)} or agreement (default: all)")
parser.add_argument("--work", type=Path, default=Path(tempfile.gettempdir()) / "incguard-benchmarks")
parser.add_argument("--rounds", type=int, default=5)
parser.add_argument("--armnn", type=Path, default=Path("../shared/data"), help="the folder with the Arm NN maps")
options = parser.parse_args()
if unknown := set(options.cases) - {*CASES, "agreement"}:
    parser.error(f"no such case: {', '.join(sorted(unknown))}")
work = options.work.resolve()
work.mkdir(parents=True, exist_ok=True)
speed = Speed(work, options.rounds, options.armnn.resolve())
print("| Case | incguard | Yardstick | Ratio | Target | Peak memory |")
for case in (case for case in CASES if case in (options.cases or CASES)):
    if case in ("maps", "releases") and not options.armnn.is_dir():
        print(f"| Arm NN maps | not run: {options.armnn} is absent |")
        continue
    for row in getattr(speed, case)():
        print(row, flush=True)
if "agreement" in (options.cases or ["agreement"]):
    print("\n| Project | Commands | Listed by gcc | Database: missed | more | No build: missed | more |")
    for row in agreement(work):
        print(row, flush=True)
