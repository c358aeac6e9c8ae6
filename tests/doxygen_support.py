"""Runs real Doxygen."""

import subprocess

from support import REPOSITORY, need, need_path

VERSIONS = ["1.9.1", "system", "1.9.7", "1.18.0"]
DEFAULTS = {
    "INPUT": "src",
    "RECURSIVE": "YES",
    "INCLUDE_PATH": "src",
    "EXTRACT_ALL": "YES",
    "HAVE_DOT": "NO",
    "GENERATE_LATEX": "NO",
    "SEARCHENGINE": "NO",
    "QUIET": "YES",
    "WARNINGS": "NO",
    "DIRECTORY_GRAPH": "NO",
}


def doxygen(folder, output, version="system", **settings):
    if version == "system":
        program = need("doxygen")
    else:
        program = need_path(
            REPOSITORY / ".tools" / f"doxygen-{version}" / "bin" / "doxygen",
            f"no Doxygen {version}; .ci/run installs it",
        )
    if settings.get("HAVE_DOT") == "YES":
        need("dot")
    text = "".join(f"{key} = {value}\n" for key, value in (DEFAULTS | {"OUTPUT_DIRECTORY": output} | settings).items())
    subprocess.run([program, "-"], input=text.encode(), cwd=folder, check=True, capture_output=True)
    return output / "html"
