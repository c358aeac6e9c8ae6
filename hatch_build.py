"""Builds incguard/native/ as the package is installed. Where that fails, the package is installed without it."""

from __future__ import annotations

import os
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from setuptools import Distribution, Extension
from setuptools.command.build_ext import build_ext

FOLDER = "incguard/native"
# incguard/native/__init__.py loads it by this name.
LIBRARY = "libincguard.dll" if os.name == "nt" else "libincguard.so"


class NativeHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._scratch = tempfile.TemporaryDirectory()
        # An editable install runs from the checkout, so there the library lies beside its sources.
        is_editable = version == "editable"
        library = Path(self.root, FOLDER, LIBRARY) if is_editable else Path(self._scratch.name, LIBRARY)
        library.unlink(missing_ok=True)
        try:
            compile_library(Path(self.root, FOLDER), library, self._scratch.name)
        except Exception as error:
            # With no compiler, setuptools raises a different error on each system.
            self.app.display_warning(f"incguard's C part was not built, so Python will do its work: {error}")
            return
        if not is_editable:
            build_data["force_include"][str(library)] = f"{FOLDER}/{LIBRARY}"
            build_data["pure_python"] = False
            # It uses nothing of Python's, so it suits any version.
            build_data["tag"] = "py3-none-" + sysconfig.get_platform().replace("-", "_").replace(".", "_")

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()


def compile_library(folder: Path, library: Path, scratch: str) -> None:
    """setuptools knows how to find and call each system's compiler."""

    class BuildPlainLibrary(build_ext):
        """It is no module, so it has no function that starts one, and is not linked with Python."""

        def get_ext_fullpath(self, ext_name: str) -> str:
            return str(library)

        def get_export_symbols(self, ext: object) -> list[str]:
            return []

        def get_libraries(self, ext: object) -> list[str]:
            return []

    extension = Extension("incguard", sorted(map(str, folder.glob("*.c"))))
    command = BuildPlainLibrary(Distribution({"ext_modules": [extension]}))
    command.build_temp = scratch
    command.ensure_finalized()
    command.run()
