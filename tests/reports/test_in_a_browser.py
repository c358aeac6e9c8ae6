import json
import re
import shutil

import pytest
from browser_support import HEIGHT, WIDTH, ChromiumTab, chromium, firefox_tab
from limit_support import chain_of
from release_support import CLEAN, DEEP, LEAKING, release, together, unreadable, with_config_warning
from support import EXAMPLE, LEAK, NO_NEON, REPOSITORY, need, need_path, rule, run

from incguard.reports import render
from incguard.reports.context import ReportContext

HOSTILE = "cl/</script><img onerror=alert(1) src=x>&a=#%41.cpp"
CONFIG = NO_NEON + rule("max-depth", "deep", limit=2, severity="warning")
MERMAID = REPOSITORY / ".tools/node_modules/mermaid/dist/mermaid.min.js"
USES_NEON = '#include "neon/n.h"\n'
CARDS = ".finding > summary .path"

in_firefox_too = pytest.mark.parametrize("tab", ["chromium_tab", "firefox"], indirect=True)


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="module")
def chromium_tab(browser):
    return ChromiumTab(browser)


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    with firefox_tab(tmp_path_factory.mktemp("profile")) as tab:
        yield tab


@pytest.fixture
def tab(request):
    """The page must raise no error and load nothing else."""
    tab = request.getfixturevalue(getattr(request, "param", "chromium_tab"))
    tab.trouble.clear()
    yield tab
    assert tab.trouble == []


@pytest.fixture
def show(box, tab):
    """Opens the report of a check, or of a ready result."""
    box.write(LEAK, CONFIG)

    def show(*arguments, result=None, at=""):
        if result is None:
            run("check", "--format", "html", "--output", "report.html", *arguments)
        else:
            box.write({"report.html": render("html", result, ReportContext())})
        tab.open((box.root / "report.html").as_uri() + at)

    return show


def many_leaks(count):
    return {f"cl/f{number:03}.cpp": USES_NEON for number in range(count)}


def many_folders(count):
    """`d000/` is the largest, so the last is among the smallest."""
    files = {f"d{number:03}/a.h": f'#include "d{(number + 1) % count:03}/a.h"\n' for number in range(count)}
    return files | {"d000/b.h": f'#include "d{count - 1:03}/a.h"\n'}


# The address and the history


@in_firefox_too
def test_back_and_forward_go_from_file_to_file(show, tab):
    show(at="#view=files&file=cl/b.cpp")
    tab.click("#file-view a", "cl/b.h")
    tab.click("#file-view a", "common/util.h")
    tab.travel(-1)
    assert tab.text("#file-name") == "cl/b.h"
    assert tab.focused == "common/util.h"
    tab.travel(-1)
    assert tab.text("#file-name") == "cl/b.cpp"
    tab.travel(2)
    assert tab.text("#file-name") == "common/util.h"


@in_firefox_too
def test_the_controls_and_the_list_agree_after_back_and_forward(show, tab):
    show()
    tab.choose("#kind-filter", "Errors")
    tab.click("#finding-filter")
    tab.press(*"util")
    tab.travel(-1)
    assert (tab.value("#finding-filter"), tab.value("#kind-filter")) == ("", "")
    assert tab.texts(CARDS) == ["common/util.h:3", "cl/b.cpp:1"]
    tab.travel(1)
    assert (tab.value("#finding-filter"), tab.value("#kind-filter")) == ("util", "error")
    assert tab.texts(CARDS) == ["common/util.h:3"]


@in_firefox_too
def test_a_return_finds_the_list_as_it_was_left(box, show, tab):
    box.write(many_leaks(70))
    show()
    tab.click(".more")
    tab.click(".finding > summary", "f060")
    tab.click(".finding a", "f060")
    assert tab.focused == "file-name"
    assert tab.is_in_sight("#file-name")
    tab.travel(-1)
    assert tab.focused == "cl/f060.cpp:1"
    assert tab.is_in_sight(".finding a", "f060")
    position = tab.evaluate("scrollY")
    assert position > 2 * HEIGHT
    tab.reload()
    assert tab.evaluate("scrollY") == position
    assert tab.focused == "cl/f060.cpp:1"


@in_firefox_too
def test_a_copied_address_opens_the_same_and_names_stay_text(box, show, tab):
    box.write({HOSTILE: USES_NEON})
    show()
    tab.paste("#finding-filter", "onerror")
    filtered = tab.address
    tab.click(".finding a", "onerror")
    opened = tab.address
    for address, selector, text in [(filtered, CARDS, f"{HOSTILE}:1"), (opened, "#file-name", HOSTILE)]:
        tab.open("about:blank")
        tab.open(address)
        assert tab.text(selector) == text
        assert tab.evaluate("document.images.length") == 0


@pytest.mark.parametrize(
    ("address", "selector", "text"),
    [
        ("#view=files&file=<b>gone.h", "#file-view", "<b>gone.hThis report has no such file."),
        ("#view=findings&rule=gone", "#rule-filter :checked", "gone"),
        ("#view=matrix&by=folders&folder=gone/", "#matrix-table", "There are no files here."),
        ("#view=matrix&by=constructor&skip=x&from=y", "#matrix-trail", "project/"),
        ("#view=constructor&release=9/", ".caveat", "This report has no release 9/."),
    ],
)
def test_an_address_from_another_report(show, tab, address, selector, text):
    show(at=address)
    assert tab.evaluate(f"document.querySelector('{selector}').textContent") == text


def test_each_rule_is_linked_from_the_top(show, tab):
    show()
    assert tab.texts("#finding-status a") == ["✕ no-neon: 1 error", "△ deep: 1 warning"]
    tab.click("#finding-status a", "deep")
    assert tab.value("#rule-filter") == "deep"
    assert tab.texts(CARDS) == ["cl/b.cpp:1"]


def test_a_tab_leads_back_to_where_it_was_left(show, tab):
    show(at="#view=findings&filter=util")
    tab.click("#tab-matrix")
    tab.click("#tab-findings")
    assert tab.value("#finding-filter") == "util"


# The filter


@in_firefox_too
def test_a_folder_gives_the_findings_that_are_in_it(box, show, tab):
    files = {"cl/c.cpp": USES_NEON, "lib/cl/d.h": USES_NEON, "cl/d.cpp": '#include "lib/cl/d.h"\n'}
    box.write(files, NO_NEON + 'severity = "warning"\n')
    show()
    tab.paste("#finding-filter", "cl/")
    assert tab.texts(CARDS) == ["cl/c.cpp:1"]
    assert "only in a chain or a list of files: 2 more" in tab.text("#finding-status")
    tab.click("#finding-status a", "Show those too")
    assert sorted(tab.texts(CARDS)) == ["cl/c.cpp:1", "common/util.h:3", "lib/cl/d.h:1"]


def test_a_folder_that_is_in_a_cycle_still_gives_its_findings(box, show, tab):
    files = {"neon/back.cpp": '#include "common/util.h"\n' * 2}
    box.write(files, NO_NEON + rule("acyclic", level="folder", severity="warning"))
    show()
    tab.paste("#finding-filter", "common/")
    assert tab.texts(".finding.error > summary .path") == ["common/util.h:3"]
    assert tab.text("#finding-status").startswith("Matched: ")


def test_a_clean_folder_points_to_a_deeper_one_of_its_name(box, show, tab):
    box.write({"io/a.h": "", "cl/io/a.cpp": USES_NEON}, NO_NEON)
    show()
    tab.paste("#finding-filter", "io/")
    tab.click("#finding-status a", "A deeper folder of that name")
    assert tab.texts(CARDS) == ["cl/io/a.cpp:1"]


def test_a_folders_warnings_do_not_hide_the_errors_that_it_reaches(show, tab):
    show()
    tab.paste("#finding-filter", "cl/")
    assert tab.texts(CARDS) == ["common/util.h:3", "cl/b.cpp:1"]
    assert tab.is_in_sight(".finding.error .badge", "matches in its chain")
    assert "Also shown: 1 error" in tab.text("#finding-status")


@in_firefox_too
def test_what_is_pasted_into_the_filter(box, show, tab):
    box.write({"cl/my dir/c.cpp": USES_NEON * 2, "cl/autil.h": "\n\n" + USES_NEON}, NO_NEON)
    show()
    util = ["common/util.h:3"]
    expected = {
        "common/util.h:3": util,
        "util.h:3": util,
        "./common/util.h:3:1": util,
        "/home/me/project/common/util.h:3": util,
        "C:\\project\\Common\\util.h:3": util,
        "common/util.h:3:1: error: cl/ must not include neon/ [no-neon]": util,
        "common/util.h:30": [],
        "cl/my dir/c.cpp:2": ["cl/my dir/c.cpp:2"],
        "defined(NEON)": util,
        '"neon/n.h" NEON)': util,
        "when defined(NEON) common/": util,
        "cl/a.cpp:1": util,
        "cl/b.h": util,
        "    → common/util.h:3": util,
        "    common/util.h:3 → neon/n.h": util,
        "    -> common/util.h:3  (likewise)": util,
        "/home/me/project/common/": util,
        "/home/me/project/common": util,
        "nowhere/": [],
    }
    found = {}
    for text in expected:
        tab.paste("#finding-filter", text)
        found[text] = tab.texts(CARDS)
    assert found == expected
    assert tab.text("#finding-status") == "No finding matches. Show all"
    tab.paste("#finding-filter", '    3 | #include "neon/n.h"')
    assert "common/util.h:3" in tab.texts(CARDS)


def test_each_line_of_a_report_on_docs_finds_its_finding(box, show, tab):
    box.write(config=rule("max-depth", limit=1))
    arguments = [EXAMPLE / "maps"]
    lines = [line for line in run("check", "--format", "concise", *arguments).out.splitlines() if ": error: " in line]
    show(*arguments)
    assert len(lines) > len(tab.texts(CARDS))
    for line in lines:
        tab.paste("#finding-filter", line)
        assert tab.text("#finding-status").startswith(f"Matched: 1 of {len(lines)} findings."), line


def test_the_last_of_thousands_of_findings_is_found(show, tab):
    leaks = [(f"cl/f{number:04}.cpp", "neon/n.h") for number in range(2100)]
    users = [(f"cl/user{number:03}.cpp", "common/util.h") for number in range(300)]
    show(result=release(None, [*leaks, *users, ("common/util.h", "neon/n.h")]))
    tab.paste("#finding-filter", "cl/f2099.cpp:1")
    assert tab.texts(CARDS) == ["cl/f2099.cpp:1"]
    tab.paste("#finding-filter", "user299")
    assert tab.texts(CARDS) == ["common/util.h:1"]
    assert tab.text("#finding-status").startswith("Matched only in a chain or a list of files: 1 finding.")


def test_a_cause_is_one_card_and_the_filter_counts_its_files(show, tab):
    show(result=release(None, [*CLEAN, *DEEP, ("app/z.c", "top.h")]))
    assert tab.texts("#release") == []
    assert tab.texts(CARDS) == ["top.h:1"]
    assert tab.text("h2 .badge") == "4 warnings"
    assert "helps most" in tab.texts(".sentence")[-1]
    assert tab.texts(".step .badge") == ["removing this helps"]
    tab.click("summary", "4 files over the limit")
    assert tab.texts(".finding ul a") == ["app/z.c:1", "x.c:1", "y.c:1", "top.h:1"]
    tab.paste("#finding-filter", "app/")
    assert tab.text("h2 .badge") == "1 warning"
    assert tab.texts(".finding ul li") == ["app/z.c:1 includes nest 4 deep (limit 2)"]


def test_includes_with_one_cause_are_one_card_and_each_is_marked(show, tab):
    result = release(None, [("cl/a.cpp", "neon/n.h"), ("cl/b.cpp", "neon/n.h")])
    show(result=result._replace(findings=[finding._replace(shown_with="cl -> neon") for finding in result.findings]))
    assert tab.texts(CARDS) == ["cl/a.cpp:1"]
    tab.click("summary", "2 includes with the same cause")
    tab.click(".finding ul a", "cl/b.cpp:1")
    assert tab.texts("#file-view li.error .badge") == ["✕ error: no-neon"] * 2


def test_each_include_of_a_card_is_found_by_its_own_header(show, tab):
    result = release(None, [("cl/a.cpp", "neon/n.h"), ("cl/b.cpp", "neon/m.h")])
    show(result=result._replace(findings=[finding._replace(shown_with="cl -> neon") for finding in result.findings]))
    for header, place in [("neon/m.h", "cl/b.cpp:1"), ("neon/n.h", "cl/a.cpp:1")]:
        tab.paste("#finding-filter", header)
        assert tab.texts(".chain a") == [place, header]
        assert tab.text("h2 .badge") == "1 error"
    tab.open(tab.address.partition("#")[0] + "#view=files&file=neon/m.h")
    tab.click("#file-view a.badge")
    assert tab.texts(CARDS) == ["cl/b.cpp:1"]


def test_each_include_of_a_card_has_its_own_sources(show, tab):
    edges = [("cl/a.cpp", "x/a.h"), ("cl/b.cpp", "y/b.h"), ("x/a.h", "neon/n.h"), ("y/b.h", "x/c.h")]
    result = release(None, [*edges, ("x/c.h", "neon/n.h"), ("cl/d.cpp", "y/b.h")])
    leaks = [finding._replace(shown_with="cl -> neon") for finding in result.findings if finding.rule == "no-neon"]
    show(result=result._replace(findings=leaks), at="#view=files&file=cl/d.cpp")
    tab.click("#file-view a", "1 finding")
    assert tab.texts(CARDS) == ["x/c.h:1"]
    assert "2 files reach this include" in tab.text(".finding")


def test_a_card_shows_the_errors_that_match_in_their_chain_beside_those_in_the_folder(show, tab):
    result = release(None, [("cl/a.cpp", "x/a.h"), ("x/a.h", "neon/n.h"), ("cl/b.cpp", "neon/n.h")])
    show(result=result._replace(findings=[finding._replace(shown_with="cl -> neon") for finding in result.findings]))
    tab.paste("#finding-filter", "cl/")
    assert (len(tab.texts(CARDS)), tab.text("h2 .badge")) == (1, "2 errors")


def test_what_fix_can_mend(box, show, tab):
    box.write({"cl/b.h": "#pragma once\n", "neon/n.h": "int n;\n"}, NO_NEON + rule("guards", style="pragma"))
    show()
    assert len(tab.texts(CARDS)) == 2
    assert tab.texts(".badge.good") == ["--fix can mend this"]
    tab.choose("#kind-filter", "What --fix can mend")
    assert tab.texts(CARDS) == ["neon/n.h:1"]
    tab.click(".finding a", "n.h")
    assert tab.texts("#file-view .badge.good") == ["--fix can mend this"]


# What the page claims


@in_firefox_too
def test_an_unresolved_name_and_the_files_that_it_may_mean(box, show, tab):
    box.write({"a/drv.h": "", "b/drv.h": "", "a/a.c": '#include "drv.h"\n', "c/c.c": "#include <drv.h>\n"})
    show(at="#view=files&file=a/drv.h")
    assert tab.texts("#file-view h3") == ["Includes (0)", "Included by (1)", "May also be used by (1)"]
    assert "may be too low" in tab.text(".caveat")
    assert tab.texts("#file-view li")[-1] == "c/c.c:1 → <drv.h> not resolved"
    tab.click("#file-view a", "<drv.h>")
    assert tab.texts("#file-view p") == ["This name was not resolved to one file."]
    assert tab.texts("#file-view li a") == ["a/drv.h", "b/drv.h", "c/c.c:1"]
    tab.click("#tab-matrix")
    assert "1 include that could not be resolved" in tab.text("#matrix-caveat")
    tab.click("#matrix-trail a", "project/")
    tab.click("tbody th a", "cl/")
    assert tab.texts("#matrix-caveat") in ([], [""])


def test_a_generated_header_is_not_taken_for_the_file_that_it_includes(box, show, tab):
    files = {".gitignore": "/build/\n", "build/made.h": USES_NEON, "cl/m.cpp": '#include "made.h"\n'}
    box.write(files, 'include-dirs = [".", "build"]\n' + NO_NEON).commit()
    show(at="#view=files&file=<made.h>")
    assert tab.texts("#file-view h3")[0] == "It leads to (1)"
    tab.click("#file-view a", "neon/n.h")
    assert "may mean" not in tab.text("#file-view")


def test_a_cell_with_errors_is_listed_for_its_warnings_too(box, show, tab):
    files = {"common/two.h": '#include "neon/m.h"\n', "neon/m.h": ""}
    box.write(files, NO_NEON + rule("forbidden", from_="common/", to="neon/m.h", severity="warning"))
    show(at="#view=matrix")
    assert tab.texts("#matrix-cell li") == ["common/ → neon/ ✕ 1 of 2", "common/ → neon/ △ 1 of 2"]


def test_includers_are_said_to_be_incomplete_only_if_they_may_be(box, show, tab):
    show(at="#view=files&file=neon/n.h")
    assert "other files may use it" not in tab.text("#file-view")
    box.write({"cl/m.cpp": "#include HEADER\n"})
    tab.open("about:blank")
    show(at="#view=files&file=cl/m.cpp")
    assert "through a macro" in tab.text("#file-view")
    assert "other files may use it" in tab.text("#file-view")


def test_accepted_findings_are_not_called_a_clean_result(box, show, tab):
    box.write({"cl/c.cpp": '#include "neon/n.h" // incguard: ignore[no-neon] for now\n'})
    run("baseline")
    show()
    assert tab.text("h1") == "No new findings"
    assert tab.text("#finding-list") == "No new findings, with 2 rules applied."
    assert tab.texts("#notes p") == [
        "Not shown: 2 older findings, which the baseline or --since accepts.",
        "Not shown: 1 finding that the config or a comment allows.",
    ]


def test_a_long_condition_is_whole_and_a_long_line_shows_its_cut(box, show, tab):
    condition = " || ".join(f"OPTION_{number}" for number in range(40))
    box.write({"common/util.h": f'#if {condition}\n#include "neon/n.h" // {"x" * 300}\n#endif\n'}, NO_NEON)
    show()
    assert tab.text(".fault code") == f"when {condition}"
    assert tab.text(".fault pre").endswith("xx…")
    assert tab.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_imports_are_called_imports(box, show, tab):
    files = {"neon/m.cppm": "export module m;\n", "cl/i.cpp": "import m;\n", "cl/j.cpp": USES_NEON}
    box.write(files)
    show(at="#view=files&file=cl/i.cpp")
    assert tab.texts("#file-view h3") == ["Findings (1)", "Imports (1)", "Included by (0)"]
    tab.click("#file-view a", "m.cppm")
    assert tab.texts("#file-view h3") == ["Includes (0)", "Imported by (1)"]
    tab.click("#tab-matrix")
    tab.click("td.error a")
    assert tab.text("#matrix-cell h2") == "2 includes and imports from cl/ to neon/"
    assert tab.texts("#matrix-cell .badge.plain") == ["import"]


# The matrix


@in_firefox_too
def test_a_cell_lists_its_includes_and_a_folder_opens(show, tab):
    show(at="#view=matrix")
    assert tab.texts("td.error") == ["✕ 1"]
    assert tab.texts("#matrix-cell li") == ["common/ → neon/ ✕ 1"]
    tab.click("a[aria-label='2 includes from cl/ to common/']")
    assert tab.texts("#matrix-cell li") == ["cl/a.cpp:1 → common/util.h", "cl/b.h:2 → common/util.h"]
    tab.click("tbody th a", "cl/")
    assert tab.text("#matrix-trail") == "project/cl/"
    assert tab.texts("tbody th") == ["a.cpp", "b.cpp△ 1", "b.h", "(elsewhere)"]
    # The error is between two other folders.
    assert tab.texts("td.error") == []
    assert tab.texts("td")[-1] == ""
    tab.travel(-1)
    assert tab.text("#matrix-cell h2") == "2 includes from cl/ to common/"


@in_firefox_too
def test_a_large_matrix_keeps_its_names_and_its_list_in_sight(box, show, tab):
    box.write(many_folders(60), NO_NEON)
    show(at="#view=matrix")
    cell = "a[aria-label='1 include from d050/ to d051/']"
    tab.click(cell)
    for selector, text in [(cell, ""), ("tbody th", "d050/"), ("thead th", "d051/"), ("#matrix-cell li", "d050/a.h")]:
        assert tab.is_in_sight(selector, text), selector
    assert tab.evaluate("scrollY") == 0
    position = "(pane) => [pane.scrollLeft, pane.scrollTop]"
    before = tab.on("#matrix-table", position)
    assert min(before) > 0
    tab.click("#matrix-cell a")
    tab.travel(-1)
    assert tab.on("#matrix-table", position) == before


def test_a_cell_says_how_many_of_its_includes_are_at_fault(box, show, tab):
    box.write({"cl/c.cpp": USES_NEON + '#include "neon/n.h" // incguard: ignore[no-neon] for now\n'})
    show(at="#view=matrix")
    tab.click("td.error a", "✕ 1 of 2")
    assert tab.texts("#matrix-cell li") == ["cl/c.cpp:1 → neon/n.h ✕ error: no-neon", "cl/c.cpp:2 → neon/n.h"]


def test_the_smaller_folders_open(box, show, tab):
    box.write(many_folders(152), NO_NEON)
    show(at="#view=matrix")
    assert len(tab.texts("tbody th")) == 151
    tab.click("tbody th a", "(smaller folders)")
    assert tab.texts("tbody th") == ["d148/", "d149/", "d150/", "d151/", "neon/", "(larger folders)"]
    assert tab.texts("td")[-1] == ""


def test_a_few_files_have_rows_beside_their_folders(box, show, tab):
    box.write({"common/test/t.cpp": ""}, NO_NEON)
    show(at="#view=matrix&by=folders&folder=common/")
    assert tab.texts("tbody th") == ["test/", "util.h", "(elsewhere)"]
    assert tab.texts("#matrix-cell li") == ["util.h → (elsewhere) ✕ 1"]


def test_of_many_files_those_to_edit_have_a_row_and_the_others_open(box, show, tab):
    box.write({f"common/f{number:02}.h": "" for number in range(30)} | {"common/test/t.cpp": ""}, NO_NEON)
    show(at="#view=matrix&by=folders&folder=common/")
    assert tab.texts("tbody th") == ["test/", "util.h", "(other files here)", "(elsewhere)"]
    tab.click("tbody th a", "(other files here)")
    assert tab.texts("tbody th")[28:] == ["f28.h", "f29.h", "util.h", "(subfolders)", "(elsewhere)"]


@in_firefox_too
def test_a_double_click_opens_one_folder(box, show, tab):
    box.write({"aa/bb/c.h": "", "aa/bb/dd/e.h": ""})
    show(at="#view=matrix&by=folders")
    tab.double_click("tbody th a", "aa/")
    assert tab.text("#matrix-trail") == "project/aa/"


@pytest.mark.parametrize("way", ["the cell", "Close", "Escape"])
def test_a_chosen_cell_can_be_unchosen(show, tab, way):
    show(at="#view=matrix")
    for _ in range(2):
        tab.click("td.error a")
        assert tab.text("#matrix-cell h2") == "1 include from common/ to neon/"
        if way == "Escape":
            tab.click("#matrix-cell h2")
            tab.press("Escape")
        else:
            tab.click("td.error a" if way == "the cell" else ".close")
        assert tab.texts("[aria-current], #matrix-cell h2") == []


def test_on_a_phone_a_chosen_cell_and_its_list_are_in_sight(box, show, tab, request):
    request.addfinalizer(lambda: tab.page.set_viewport_size({"width": WIDTH, "height": HEIGHT}))
    tab.page.set_viewport_size({"width": 375, "height": 667})
    box.write(many_folders(60), NO_NEON)
    show(at="#view=matrix")
    tab.click("a[aria-label='1 include from d000/ to d001/']")
    for _ in ("clicked", "opened by its address"):
        assert tab.is_in_sight("#matrix-cell li", "d000/a.h")
        assert tab.is_in_sight("td [aria-current]")
        address = tab.address
        tab.open("about:blank")
        tab.open(address)


def test_a_finding_that_has_no_cell_marks_its_row(box, show, tab):
    box.write(config=CONFIG + rule("forbidden", "no-vector", from_="cl/", to="<vector>"))
    show(at="#view=matrix&by=folders")
    assert tab.texts("tbody th") == ["cl/✕ 1△ 1", "common/", "neon/"]
    assert tab.texts("#no-cell a") == ["✕ no-vector", "△ deep"]
    tab.click("#no-cell a", "deep")
    assert tab.texts(CARDS) == ["cl/b.cpp:1"]


def test_the_matrix_opens_on_all_the_errors_and_marks_those_elsewhere(box, show, tab):
    files = {"cl/x/a.h": '#include "cl/y/b.h"\n', "cl/y/b.h": ""}
    box.write(files, rule("forbidden", from_="cl/x/", to="cl/y/") + rule("max-depth", "deep", files="common/", limit=0))
    show(at="#view=matrix")
    assert tab.text("#matrix-trail") == "project/"
    tab.click("tbody th a", "cl/")
    assert tab.texts("tbody th")[-1] == "(elsewhere)✕ 1"


def show_with_evidence(box, show, evidence):
    """`LEAK`, as an input that has no lines and states only some of the includes."""
    graph = run("graph").json
    for include in graph["includes"]:
        include |= {"line": None, "evidence": evidence.get(include["from"], "stated")}
    box.write({"../saved/graph.json": json.dumps(graph)})
    shutil.rmtree(box.root / "cl")
    shutil.rmtree(box.root / "common")
    show("../saved/graph.json")


def test_a_link_that_may_be_indirect_is_not_counted_as_an_include(box, show, tab):
    show_with_evidence(box, show, {"cl/a.cpp": "reached"})
    tab.click("#tab-matrix")
    tab.click("td a", "1 (1)")
    assert tab.text("#matrix-cell h2") == "1 include, and 1 link that may be indirect, from cl/ to common/"
    assert "may be indirect" in tab.text("#matrix-caveat")


def test_the_files_that_reach_a_finding_show_how_that_is_known(box, show, tab):
    box.write({"cl/c.cpp": '#include "common/util.h"\n', "cl/d.cpp": '#include "cl/c.cpp"\n'})
    show_with_evidence(box, show, {"cl/a.cpp": "reached", "cl/c.cpp": "inferred"})
    tab.click("summary", "5 files reach this include")
    rows = ["cl/a.cpp maybe indirect", "cl/b.cpp", "cl/b.h", "cl/c.cpp inferred", "cl/d.cpp inferred"]
    assert tab.texts(".finding.error ul li") == rows


def test_an_added_include_that_breaks_a_limit_is_marked(box, show, tab):
    box.write(config=rule("max-includes", files="cl/b.cpp", limit=4)).commit()
    box.write({"cl/b.h": box.read("cl/b.h") + '#include "new/x.h"\n', "new/x.h": ""})
    show("--since", "HEAD", at="#view=matrix")
    assert tab.texts("#matrix-cell li") == ["cl/ → new/ ✕ 1"]
    tab.click("#tab-findings")
    tab.paste("#finding-filter", "new/x.h")
    assert tab.texts(CARDS) == ["cl/b.h:3"]


def test_a_limits_card_is_found_at_its_cause(box, show, tab):
    box.write({"cl/c.cpp": '#include "cl/b.h"\n'}, rule("max-depth", files="cl/{b,c}.cpp", limit=1) + NO_NEON)
    box.write({"cl/b.h": '#include "neon/n.h"\n', "neon/n.h": "#include <map>\n"})
    show()
    tab.paste("#finding-filter", "cl/b.h:1")
    assert tab.text("#finding-status").startswith("Matched: 3 of 4 findings. Show all")


def test_the_matrix_of_groups(box, show, tab):
    box.write(config='[groups]\ngpu = ["cl/"]\n2 = ["neon/"]\n' + NO_NEON)
    show(at="#view=matrix")
    tab.choose("#matrix-mode", "Groups")
    assert tab.texts("tbody th") == ["2", "gpu", "(other files)"]
    assert tab.texts("#matrix-cell li a") == ["(other files) → 2"]


# A file's page


@in_firefox_too
def test_a_file_shows_its_findings_and_links_to_them(show, tab):
    show(at="#view=files&file=common/util.h")
    assert tab.texts("#file-view h3") == ["Findings (1)", "Includes (1)", "Included by (2)"]
    assert tab.texts("#file-view li.error") == [
        "3: cl/ must not include neon/ (reached from cl/a.cpp and 2 more) ✕ error: no-neon",
        "3: neon/n.h ✕ error: no-neon when defined(NEON)",
    ]
    tab.click("#file-view a.badge")
    assert tab.texts(CARDS) == ["common/util.h:3"]
    assert tab.text(".fault .badge") == "✕ at fault"
    assert tab.focused.startswith("common/util.h:3")


def test_a_file_links_to_the_findings_that_it_has_a_part_in(show, tab):
    show(at="#view=files&file=cl/a.cpp")
    tab.click("#file-view p a", "1 finding")
    assert tab.texts(CARDS) == ["common/util.h:3"]


@pytest.mark.parametrize("path", ["util.h", "cl/a.c"])
def test_a_file_has_no_part_in_the_findings_of_a_longer_name(box, show, tab, path):
    box.write({path: ""})
    show(at=f"#view=files&file={path}")
    assert tab.texts("#file-view :is(h2, h3, p):not(#file-cost *)") == [path, "Includes (0)", "Included by (0)"]


def test_a_files_page_has_its_bytes(box, show, tab):
    show(at="#view=files&file=cl/b.h")
    tab.click("#file-cost summary")
    sizes, method = tab.texts("#file-cost p")
    assert sizes == "43 B, and 95 B with all that it pulls in. It is compiled into 1 unit."
    assert method.startswith("Only the project's own files are counted")

    run("stats", "--format", "html", "--output", "stats/report.html", "--compiler", need("g++"))
    tab.open((box.root / "stats/report.html").as_uri() + "#view=files&file=cl/b.h")
    tab.click("#file-cost summary")
    sizes, method = tab.texts("#file-cost p")
    assert re.match(r"43 B, and \d{3}\.\d kB with all", sizes)
    assert "g++ (GCC " in method


def test_a_finding_with_no_chain_links_to_its_file(box, show, tab):
    box.write({"lonely.h": ""}, rule("orphans"))
    show()
    tab.click(".finding a")
    assert tab.text("#file-name") == "lonely.h"
    assert tab.texts("#file-view h3")[0] == "Findings (1)"


def test_the_list_of_files_stays_put_when_one_is_chosen(box, show, tab):
    box.write(many_leaks(70))
    show(at="#view=files")
    tab.click("#file-list .more")
    tab.click("#file-list a", "f065")
    assert tab.text("#file-name") == "cl/f065.cpp"
    assert tab.is_in_sight("#file-list [aria-current]", "f065")


def test_a_pasted_place_finds_its_file(show, tab):
    show(at="#view=files")
    for text in ("common/util.h:3", "/home/me/project/common/util.h", "/home/me/project/common/"):
        tab.paste("#file-search", text)
        assert tab.texts("#file-list li") == ["common/util.h"]


def test_the_file_that_was_named_is_found_first(show, tab):
    headers = ["net/xt_MARK.h", "net/xt_mark.h", "arch/pci.h", "drivers/pci.h.in", "include/linux/pci.h"]
    show(result=release(None, [*(("a.c", header) for header in headers), ("b.c", "include/linux/pci.h")]))
    tab.click("#tab-files")
    expected = {
        "net/xt_mark.h": "net/xt_mark.h",
        "net/xt_MARK.h": "net/xt_MARK.h",
        "xt_mark.h": "net/xt_mark.h",
        "/home/me/project/net/xt_mark.h:3": "net/xt_mark.h",
        "<linux/pci.h>": "include/linux/pci.h",
        '#include "pci.h"': "include/linux/pci.h",
        "    7 | #include <arch/pci.h>": "arch/pci.h",
        "+#include <arch/pci.h>": "arch/pci.h",
        "../arch/pci.h": "arch/pci.h",
        '  # include "../arch/pci.h"  // why': "arch/pci.h",
    }
    opened = {}
    for text in expected:
        tab.paste("#file-search", text)
        tab.press("Enter")
        opened[text] = tab.text("#file-name")
    assert opened == expected


def test_an_outside_header_is_found_before_its_namesakes(box, show, tab):
    box.write({"common/time.h": "", "cl/t.cpp": "#include <time.h>\n", "cl/u.cpp": '#include "common/time.h"\n' * 2})
    show(at="#view=files")
    tab.paste("#file-search", "#include <time.h>")
    assert tab.texts("#file-list li") == ["<time.h>", "common/time.h"]
    tab.paste("#file-search", '#include "time.h"')
    assert tab.texts("#file-list li") == ["common/time.h", "<time.h>"]


def test_the_filter_tells_names_apart_by_their_letter_case(show, tab):
    show(result=release(None, [("cl/A.h", "neon/n.h"), ("cl/a.h", "neon/n.h")]))
    for text, cards in [("cl/a.h:1", ["cl/a.h:1"]), ("cl/A.h", ["cl/A.h:1"]), ("CL/A.H", ["cl/A.h:1", "cl/a.h:1"])]:
        tab.paste("#finding-filter", text)
        assert tab.texts(CARDS) == cards


def test_a_file_counts_the_findings_that_it_causes(show, tab):
    show(result=release(None, [*CLEAN, *DEEP, ("app/z.c", "top.h")]), at="#view=files&file=top.h")
    assert tab.texts("#file-view h3")[0] == "Findings (4): 1 in this file, and 3 that it causes"
    tab.click("#file-view a", "4 warnings")
    assert tab.text("h2 .badge") == "4 warnings"
    assert "caused by top.h" in tab.text("#finding-status")


# Notes, chains, releases and the keyboard


def test_notes_and_the_meaning_of_inferred_come_before_the_findings(show, tab):
    show(EXAMPLE / "maps", "--config", EXAMPLE / "incguard.toml", "--source-root", ".")
    assert tab.texts("#notes p")[0].startswith("inferred Doxygen's map does not state this include.")
    bottom_of_notes = tab.on("#notes summary", "(notes) => notes.getBoundingClientRect().bottom")
    assert bottom_of_notes < tab.on(".finding", "(card) => card.getBoundingClientRect().top")
    tab.click("#notes summary")
    assert tab.texts("#notes li")
    assert "inferred" in tab.texts(".step .badge")
    assert tab.on(".step", "(step) => getComputedStyle(step).borderLeftStyle") == "dashed"


def test_there_is_a_light_and_a_dark_scheme(show, tab):
    show()
    backgrounds = set()
    for scheme in ("dark", "light"):
        tab.page.emulate_media(color_scheme=scheme)
        backgrounds.add(tab.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2


def test_a_long_chain_is_folded_but_for_its_ends(show, tab):
    headers = [f"h{number}.h" for number in range(100)]
    result = release(None, chain_of("cl/a.cpp", *headers, "neon/n.h"))
    show(result=result._replace(findings=[finding for finding in result.findings if finding.rule == "no-neon"]))
    assert tab.texts(".chain a") == ["cl/a.cpp:1", "h0.h:1", "h1.h:1", "h99.h:1", "neon/n.h"]
    tab.click(".fold summary", "97 more steps")
    assert tab.texts(".chain a") == [f"{path}:1" for path in ["cl/a.cpp", *headers]] + ["neon/n.h"]


@in_firefox_too
def test_each_release_has_its_own_findings_matrix_and_files(show, tab):
    releases = together(unreadable("0.9"), release("1.0", LEAKING), release("latest", CLEAN + DEEP))
    show(result=with_config_warning(releases))
    assert tab.text("h1") == "1 error and 4 warnings, and the check is incomplete"
    assert tab.texts("#notes .error li") == ["0.9/: a page is cut off"]
    assert tab.value("#release") == "1.0/"
    assert "in 1.0/: cl/ must not include neon/" in tab.text(".finding.error")
    tab.click("#tab-matrix")
    assert len(tab.texts("td.error")) == 1
    tab.choose("#release", "latest/ (3 warnings)")
    assert tab.texts("td.error") == []
    tab.click("#tab-findings")
    assert tab.texts(CARDS) == ["top.h:1", "incguard.toml:3"]
    tab.click(".finding a", "top.h")
    tab.reload()
    assert tab.value("#release") == "latest/"
    assert tab.text("#file-list h3") == "10 files"
    tab.choose("#release", "0.9/ (not checked in full)")
    assert tab.text("#file-view p") == "0.9/ has no such file."
    tab.click("#tab-matrix")
    assert tab.text("#matrix-table") == "There are no files here."
    tab.travel(-2)
    assert tab.value("#release") == "latest/"


def test_the_filter_points_to_the_release_that_has_a_match(show, tab):
    show(result=together(release("1.0", LEAKING), release("2.0", CLEAN + DEEP)))
    tab.paste("#finding-filter", "top.h")
    tab.click("#finding-status a", "2.0/ has a match")
    assert tab.texts(CARDS) == ["top.h:1"]


@in_firefox_too
def test_everything_works_from_the_keyboard(show, tab):
    show()
    tab.on("#tab-findings", "(button) => button.focus()")
    tab.press("ArrowRight", *["Tab"] * 4)
    assert tab.focused == "cl/"
    tab.press("ArrowRight", "ArrowRight", "Enter")
    assert tab.text("#matrix-cell h2") == "2 includes from cl/ to common/"
    tab.press("Tab")
    assert tab.focused == "cl/a.cpp:1"
    tab.press("Enter")
    assert tab.text("#file-name") == "cl/a.cpp"
    tab.press(*"/util", "Enter")
    assert tab.text("#file-name") == "common/util.h"
    tab.press("Tab", "Tab", "Enter")
    assert len(tab.texts(".chain")) == 1
    tab.press("Enter")
    assert tab.texts(".chain") == []


# Diagrams


def test_mermaid_parses_and_draws_odd_names(box, browser):
    script = need_path(MERMAID, "no Mermaid; .ci/run installs it")
    names = ['a"b];--> end #1;.h', "`x` <b>é%%{y}.h", "_a_ (*b*) |c|.h"]
    box.write(LEAK | dict.fromkeys(names, '#include "cl/b.h"\n#include "cl/b.h"\n'), NO_NEON)
    page = browser.new_page()
    page.add_script_tag(path=script)
    draw = "async (text) => { document.body.innerHTML = (await mermaid.render('g', text)).svg; }"
    page.evaluate(draw, run("graph", "--format", "mermaid", "--focus", "b.h").out)
    assert set(names) < set(page.locator(".nodeLabel").all_text_contents())
    page.close()


@pytest.mark.parametrize(("count", "name_length"), [(600, 1), (300, 200)], ids=["many edges", "long names"])
def test_mermaid_takes_a_diagram_that_was_cut_to_its_limits(box, browser, count, name_length):
    script = need_path(MERMAID, "no Mermaid; .ci/run installs it")
    box.write(LEAK | {f"{'x' * name_length}{number}.c": '#include "neon/n.h"\n' for number in range(count)}, NO_NEON)
    text = run("graph", "--format", "mermaid").out
    page = browser.new_page()
    page.add_script_tag(path=script)
    # Parsing counts the edges. Only drawing measures the text, and it is slow.
    assert page.evaluate("text => mermaid.parse(text)", text)
    assert len(text) <= page.evaluate("mermaid.mermaidAPI.getConfig().maxTextSize")
    page.close()
