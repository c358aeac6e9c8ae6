"""The inputs, from Debian's packages. They are kept in the work folder between runs."""

from __future__ import annotations

import os
import random
import shutil
import subprocess
from pathlib import Path

_TOP_FOLDERS = ("drivers", "drivers", "drivers", "sound", "fs", "net", "kernel", "mm", "lib")
_FOLDER_SIZE = 50
_HEADERS_IN_FOLDER = 20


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
    root = work / "linux"
    if not root.exists():
        unpacked = package(work, "linux-source-6.1")
        call("tar", "xf", "usr/src/linux-source-6.1.tar.xz", folder=unpacked)
        shutil.move(unpacked / "linux-source-6.1", root)
    return root


def linux_checkout(work: Path) -> Path:
    """The same files, as hard links, all committed to git."""
    root = work / "linux-git"
    if root.exists():
        return root
    unfinished = work / "linux-git.part"
    shutil.rmtree(unfinished, ignore_errors=True)
    shutil.copytree(linux(work), unfinished, symlinks=True, copy_function=os.link)
    # Debian's lines at the end ignore the whole top folder, which would spare git its search for new files.
    ignore_file = unfinished / ".gitignore"
    upstream_rules = ignore_file.read_text().partition("# Debian packaging")[0]
    ignore_file.unlink()
    ignore_file.write_text(upstream_rules)
    # Left to itself, git would pack the objects in the background, during the measurements.
    git = ["git", "-c", "gc.auto=0", "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid"]
    call(*git, "init", "--quiet", folder=unfinished)
    call(*git, "add", "--all", "--force", folder=unfinished)
    call(*git, "commit", "--quiet", "--no-gpg-sign", "--message", "Linux", folder=unfinished)
    return unfinished.rename(root)


def linux_clone(work: Path) -> Path:
    root = work / "linux-clone"
    if not root.exists():
        call("git", "clone", "--quiet", linux_checkout(work), root, folder=work)
    return root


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
    core_size = files // 20
    for number in range(core_size):
        _write_source(root / "include" / _core_header(number), _core_includes(generator, below=number, count=3))
    for number in range((files - core_size) // _FOLDER_SIZE):
        top = _TOP_FOLDERS[number % len(_TOP_FOLDERS)]
        _write_folder(root / top / f"d{number}", generator, core_size)
    return root


def _write_folder(folder: Path, generator: random.Random, core_size: int) -> None:
    for number in range(_FOLDER_SIZE):
        earlier_headers = min(number, _HEADERS_IN_FOLDER)
        includes = []
        if earlier_headers:
            includes = [f'"f{generator.randrange(earlier_headers)}.h"' for _ in range(2)]
        includes += _core_includes(generator, below=core_size, count=4)
        if number < _HEADERS_IN_FOLDER:
            _write_source(folder / f"f{number}.h", includes)
        else:
            _write_source(folder / f"f{number}.c", includes)


def _core_includes(generator: random.Random, below: int, count: int) -> list[str]:
    if below == 0:
        return []
    # The power makes a few low headers very popular.
    numbers = [int(below * generator.random() ** 4) for _ in range(count)]
    return [f"<{_core_header(number)}>" for number in numbers]


def _core_header(number: int) -> str:
    return f"core/{number // 500}/h{number}.h"


def _write_source(path: Path, includes: list[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    directives = "".join(f"#include {include}\n" for include in includes)
    path.write_text(directives + "int value;\n" * 20)
