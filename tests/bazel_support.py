"""Runs real Bazel offline. It gets stand-ins for the repositories that it would download."""

import os
import subprocess
from pathlib import Path

from support import Sandbox, need, need_own_tool, need_path

_STAND_INS = {
    "rules_cc": {
        "cc/defs.bzl": "".join(
            f"def {name}(**attributes):\n    native.{name}(**attributes)\n"
            for name in ("cc_library", "cc_binary", "cc_test", "cc_import", "cc_toolchain", "cc_toolchain_suite")
        ),
        "cc/BUILD": "",
    },
    "rules_python": {
        "python/defs.bzl": "def py_binary(**_):\n    pass\n\ndef py_test(**_):\n    pass\n",
        "python/BUILD": "",
    },
}


def bazel(box, scratch, command, *arguments):
    """Before Clang 16, layering_check passes over the includes of a header that a source includes."""
    program = need_own_tool("bazel/bin/bazel-real", "Bazel is not installed in .tools/bazel")
    prefix = program.parent.parent
    options = ["--noenable_bzlmod", "--experimental_repository_disable_download", "--color=no"]
    skylib = need_path(Path("/usr/share/bazel/tools/skylib"), "Debian's bazel-skylib is not installed")
    options.append(f"--override_repository=bazel_skylib={skylib}")
    for name, files in _STAND_INS.items():
        Sandbox(scratch / name).write({"WORKSPACE": "", **files})
        options.append(f"--override_repository={name}={scratch / name}")
    if command == "build":
        options += ["--spawn_strategy=local", f"--action_env=LD_LIBRARY_PATH={prefix / 'lib'}", "--keep_going"]
        options += ["--features=layering_check", "--features=parse_headers", "--process_headers_in_dependencies"]
        options += ["--copt=-ferror-limit=0", "--copt=-fno-color-diagnostics"]
    environment = os.environ | {"CC": need("clang-19"), "JAVA_HOME": str(prefix / "lib/jvm")}
    words = [program, "--batch", "--ignore_all_rc_files", f"--output_user_root={scratch / 'out'}", command]
    return subprocess.run([*words, *options, *arguments], cwd=box.root, env=environment, capture_output=True, text=True)


def run_buildozer(box, arguments):
    program = need_own_tool("node_modules/.bin/buildozer", "buildozer is not installed in .tools")
    done = subprocess.run([program, *arguments], cwd=box.root, capture_output=True, text=True)
    # 3 is for a file that needed no change.
    assert done.returncode in (0, 3), done.stderr
