"""Runs real Doxygen."""

import subprocess

from support import need, need_own_tool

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


def program_of(version):
    if version == "system":
        return need("doxygen")
    return need_own_tool(f"doxygen-{version}/bin/doxygen", f"no Doxygen {version}; .ci/run installs it")


def doxygen(folder, output, version="system", **settings):
    """Returns the folder of the HTML."""
    program = program_of(version)
    if settings.get("HAVE_DOT") == "YES":
        need("dot")
    settings = DEFAULTS | {"OUTPUT_DIRECTORY": output} | settings
    doxyfile = "".join(f"{key} = {value}\n" for key, value in settings.items())
    subprocess.run([program, "-"], input=doxyfile.encode(), cwd=folder, check=True, capture_output=True)
    return output / "html"
