"""The inputs, from Debian's packages. They are kept in the work folder between runs."""

from __future__ import annotations

import random
import shutil
import subprocess
from pathlib import Path


def call(*command: str | Path, folder: Path) -> None:
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)


def package(work: Path, name: str) -> Path:
    if not (work / name).exists():
        call("apt-get", "download", name, folder=work)
        archive = next(work.glob(f"{name}_*.deb"))
        call("dpkg", "-x", archive, name, folder=work)
        archive.unlink()
    return work / name


def source_package(work: Path, name: str) -> Path:
    """Uses its own copy of the machine's package sources, so that they need no deb-src line."""
    home = work / f"{name}-source"
    if not home.exists():
        (home / "lists" / "partial").mkdir(parents=True)
        debian = Path("/etc/apt/sources.list.d/debian.sources").read_text()
        (home / "debian.sources").write_text(debian.replace("Types: deb\n", "Types: deb-src\n"))
        options = [
            "-oDir::Etc::sourcelist=/dev/null",
            f"-oDir::Etc::sourceparts={home}",
            f"-oDir::State::lists={home}/lists",
        ]
        call("apt-get", *options, "update", folder=home)
        call("apt-get", *options, "source", name, folder=home)
    return next(home.glob("*/CMakeLists.txt")).parent


def linux(work: Path) -> Path:
    if not (work / "linux").exists():
        call(
            "tar",
            "xf",
            package(work, "linux-source-6.1") / "usr/src/linux-source-6.1.tar.xz",
            folder=work / "linux-source-6.1",
        )
        shutil.move(work / "linux-source-6.1/linux-source-6.1", work / "linux")
    return work / "linux"


def compile_database(work: Path, source: Path, *options: str) -> Path:
    build = work / f"build-{source.name}"
    if not build.exists():
        call("cmake", "-S", source, "-B", build, "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *options, folder=work)
    return build / "compile_commands.json"


def generated(work: Path, files: int) -> Path:
    """Shaped like a kernel: a core that grows with the tree, and folders of 50 files that use it and themselves."""
    root = work / f"generated-{files}"
    if root.exists():
        return root
    generator = random.Random(0)
    core = files // 20

    def write(path: str, includes: list[str]) -> None:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text("".join(f"#include {include}\n" for include in includes) + "int value;\n" * 20)

    def from_core(below: int, count: int) -> list[str]:
        chosen = (int(below * generator.random() ** 4) for _ in range(count if below else 0))
        return [f"<core/{number // 500}/h{number}.h>" for number in chosen]

    for number in range(core):
        write(f"include/core/{number // 500}/h{number}.h", from_core(number, 3))
    tops = ("drivers", "drivers", "drivers", "sound", "fs", "net", "kernel", "mm", "lib")
    for folder in range((files - core) // 50):
        for number in range(50):
            own = [f'"f{generator.randrange(min(number, 20))}.h"' for _ in range(2 if number else 0)]
            write(
                f"{tops[folder % len(tops)]}/d{folder}/f{number}.{'h' if number < 20 else 'c'}",
                own + from_core(core, 4),
            )
    return root
