"""A repository of generated docs, filled by real Doxygen."""

import shutil

from doxygen_support import doxygen
from support import Sandbox, rule

CLEAN = {
    "src/backends/cl/ClA.cpp": '#include "backends/common/Util.hpp"\n',
    "src/backends/cl/ClB.cpp": '#include "backends/common/Util.hpp"\n',
    "src/backends/common/Util.hpp": "#include <vector>\n",
    "src/backends/neon/NeonA.hpp": "#include <vector>\n",
    "src/backends/neon/NeonB.hpp": "#include <vector>\n",
}
CL_A = "src/backends/cl/ClA.cpp"
CL_B = "src/backends/cl/ClB.cpp"
INDEPENDENT = rule("independent", "apart", members=["src/backends/cl/", "src/backends/neon/"])
FORMS = ["site", "maps"]


def leaking(*paths):
    return CLEAN | {path: CLEAN[path] + '#include "backends/neon/NeonA.hpp"\n' for path in paths}


def publish(box, folder, sources, form="site", **settings):
    """Writes the docs of `sources` to `folder`, in place of what was there. The sources stay outside the project."""
    work = box.root.parent / "doxygen"
    shutil.rmtree(work, ignore_errors=True)
    Sandbox(work / "code").write(sources)
    if form == "maps":
        settings |= {"HAVE_DOT": "YES", "CLASS_GRAPH": "NO"}
    settings.setdefault("SOURCE_BROWSER", "YES")
    html = doxygen(work / "code", work / "out", **settings)
    target = box.root / folder
    shutil.rmtree(target, ignore_errors=True)
    if form == "maps":
        target.mkdir(parents=True)
        for file in html.glob("*incl.map"):
            shutil.copy(file, target)
    elif form == "run":
        shutil.copytree(work / "out", target)
    else:
        shutil.copytree(html, target)


def sites_and_paths(result):
    return [(finding["site"], finding["path"]) for finding in result.rule_findings]
