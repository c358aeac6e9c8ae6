"""Which includes of headers outside the docs are doubts, for each rule type, when no sources are at hand."""

from html import escape

import pytest
from support import check, rule

FORBIDDEN = rule("forbidden", from_="src/cl/", to="src/neon/")
BY_CAPTURE = rule("independent", members=["src/{name}/", "!src/common/"])
JOINED = rule("independent", members=["src/{name}/", "include/{name}/"])
LAYERS = rule("layers", layers=["src/neon/", "src/cl/", "src/base/"])
SIBLINGS = rule("layers", layers=["app/", {"independent": ["src/{name}/"]}])
ALLOWED = rule("allowed", from_="src/cl/", to="src/base/")
PRIVATE = rule("private", files="src/{lib}/detail/", visible_to="src/{lib}/")
CYCLES = rule("acyclic", members=["src/cl/", "src/user/", "src/neon/"])
SPELLING = rule("spelling", to="src/neon/", form="angle")

DOUBTED = {
    "a quoted folder": (FORBIDDEN, '"neon/n.h"'),
    "a folder in angles": (FORBIDDEN, "<neon/n.h>"),
    "a full path": (FORBIDDEN, '"src/neon/n.h"'),
    "a relative path": (FORBIDDEN, '"../neon/n.h"'),
    "a name that starts with the folder's": (FORBIDDEN, '"NeonLayer.h"'),
    "a name pattern": (rule("forbidden", from_="src/cl/", to="Neon*"), "<x/NeonLayer.h>"),
    "an include folder": (rule("forbidden", from_="src/cl/", to="neon/include/"), "<neon/n.h>"),
    "a vendored library": (rule("forbidden", from_="src/cl/", to="vendor/fmt/"), "<fmt/format.h>"),
    "a member with no documented file": (rule("independent", members=["src/cl/", "src/neon/"]), "<neon/n.h>"),
    "a captured member with no documented file": (BY_CAPTURE, "<neon/n.h>"),
    "a captured member that is documented": (BY_CAPTURE, "<user/other.h>"),
    "a higher layer": (LAYERS, '"neon/n.h"'),
    "a sibling layer": (SIBLINGS, '"neon/n.h"'),
    "a folder that is not allowed": (ALLOWED, '"neon/n.h"'),
    "an allowed folder, where libraries are checked too": (
        rule("allowed", from_="src/cl/", to=["src/base/", "@std"]),
        '"base/b.h"',
    ),
    "another library's private folder": (PRIVATE, '"neon/detail/n.h"'),
    "the required header": (rule("required", from_="src/cl/a.cpp", to="src/base/pch.h"), '"base/pch.h"'),
    "a member that includes this one": (CYCLES, '"user/other.h"'),
    "a folder that must be spelled in angles": (SPELLING, '"neon/n.h"'),
}
NOT_DOUBTED = {
    "a standard header": (FORBIDDEN, "<vector>"),
    "a library": (FORBIDDEN, "<fmt/format.h>"),
    "a library whose name starts alike": (FORBIDDEN, "<neonlight.h>"),
    "another folder": (FORBIDDEN, '"base/b.h"'),
    "a bare name": (FORBIDDEN, '"config.h"'),
    "a bare name, against a wildcard": (rule("forbidden", from_="src/cl/", to="src/neon/**"), '"config.h"'),
    "an approved wrapper": (rule("forbidden", from_="src/cl/", to="src/neon/", through="api.h"), '"neon/api.h"'),
    "a library, against a capture": (BY_CAPTURE, "<fmt/format.h>"),
    "a bare library header, against a capture": (BY_CAPTURE, "<zlib.h>"),
    "the member's own folder": (BY_CAPTURE, '"cl/other.h"'),
    "the member's own second folder": (JOINED, '"cl/other.h"'),
    "a folder that is no member": (BY_CAPTURE, '"common/util.h"'),
    "a lower layer": (LAYERS, '"base/b.h"'),
    "an allowed folder": (ALLOWED, '"base/b.h"'),
    "a library, where only the project's files are checked": (ALLOWED, "<fmt/format.h>"),
    "the library's own private folder": (PRIVATE, '"detail/d.h"'),
    "a member that does not include this one": (CYCLES, '"neon/n.h"'),
    "a folder that is spelled as it must be": (SPELLING, "<neon/n.h>"),
}


def write_docs(box, files):
    """Doxygen's XML for files whose includes it could not resolve."""
    index = ""
    for number, (path, headers) in enumerate(files.items()):
        includes = ""
        for header in headers:
            local = "yes"
            if header.startswith("<"):
                local = "no"
            includes += f'<includes local="{local}">{escape(header[1:-1])}</includes>'
        compound = f'<compounddef id="f{number}" kind="file">{includes}<location file="{path}"/></compounddef>'
        box.write({f"xml/f{number}.xml": f"<doxygen>{compound}</doxygen>"})
        index += f'<compound kind="file" refid="f{number}"><name>{path}</name></compound>'
    box.write({"xml/index.xml": f"<doxygenindex>{index}</doxygenindex>"})


def check_include(box, config, header):
    write_docs(box, {"src/cl/a.cpp": [header], "src/cl/a.h": [], "src/user/u.cpp": ["<cl/a.h>"]})
    box.write(config=config + "allow-empty = true\n")
    result = check("xml")
    return [finding for finding in result.findings if finding["path"] == "src/cl/a.cpp"]


@pytest.mark.parametrize("case", DOUBTED)
def test_an_include_that_could_break_the_rule_is_a_doubt(box, case):
    config, header = DOUBTED[case]
    [finding] = check_include(box, config, header)
    assert finding["type"] == "coverage"
    assert header in finding["message"]


@pytest.mark.parametrize("case", NOT_DOUBTED)
def test_an_include_that_could_not_break_the_rule_is_no_doubt(box, case):
    config, header = NOT_DOUBTED[case]
    follows_chains = any(kind in config for kind in ("forbidden", "independent", "layers"))
    if follows_chains and header.startswith('"'):
        config += "direct = true\n"
    assert check_include(box, config, header) == []


def test_a_header_of_the_project_that_the_docs_lack_may_pull_in_anything(box):
    [finding] = check_include(box, FORBIDDEN, '"base/b.h"')
    assert "may pull in anything" in finding["message"]
    assert check_include(box, 'generated = ["<base/b.h>"]\n' + FORBIDDEN, '"base/b.h"') == []


@pytest.mark.parametrize("config", [FORBIDDEN, rule("independent", members=["src/cl/", "src/neon/"])])
def test_a_shared_header_is_doubted_only_if_the_rule_reaches_it(box, config):
    box.write(config=config + "allow-empty = true\n")
    write_docs(box, {"src/cl/a.cpp": [], "src/common/util.h": ['"neon/n.h"']})
    assert check("xml").findings == []
    write_docs(box, {"src/cl/a.cpp": ['"common/util.h"'], "src/common/util.h": ['"neon/n.h"']})
    assert [finding["path"] for finding in check("xml").findings] == ["src/common/util.h"]


def test_angles_mean_a_library_in_a_project_that_quotes_its_own_headers(box):
    box.write(config=BY_CAPTURE + "allow-empty = true\n")
    write_docs(box, {"src/cl/a.cpp": ['"cl/a.h"', "<rare/r.h>"], "src/cl/a.h": []})
    assert check("xml").findings == []


def test_a_required_header_that_no_include_could_name_is_still_missing(box):
    [finding] = check_include(box, rule("required", from_="src/cl/a.cpp", to="src/base/pch.h"), "<fmt/format.h>")
    assert finding["type"] == "required"
    direct = rule("required", from_="src/cl/a.cpp", to="src/base/pch.h", direct=True)
    assert [finding["type"] for finding in check_include(box, direct, '"neon/n.h"')] == ["required"]
