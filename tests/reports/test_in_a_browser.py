import pytest
from release_support import CLEAN, DEEP, LEAKING, release, together, unreadable, with_config_warning
from support import EXAMPLE, LEAK, NO_NEON, REPOSITORY, need, need_path, rule, run

from incguard.reports import render
from incguard.reports.context import ReportContext

sync_api = pytest.importorskip("playwright.sync_api")
expect = sync_api.expect

HOSTILE = "cl/</script><img onerror=alert(1) src=x>.cpp"
CONFIG = NO_NEON + rule("max-depth", "deep", limit=2, severity="warning")
MERMAID = REPOSITORY / ".tools/node_modules/mermaid/dist/mermaid.min.js"
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def browser():
    program = need("chromium")
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def show(box, browser):
    """Opens the report of a check, or of a ready result. The page must raise no error and load nothing else."""
    box.write(LEAK | {HOSTILE: '#include "neon/n.h"\n'}, CONFIG)
    page = browser.new_page()
    trouble = watch_for_trouble(page)

    def show(*arguments, result=None):
        if result is None:
            run("check", "--format", "html", "--output", "report.html", *arguments)
        else:
            box.write({"report.html": render("html", result, ReportContext())})
        page.goto((box.root / "report.html").as_uri())
        return page

    yield show
    page.close()
    assert trouble == []


def watch_for_trouble(page):
    trouble = []

    def on_console(message):
        if message.type == "error":
            trouble.append(message.text)

    def on_request(request):
        if not request.url.endswith("/report.html"):
            trouble.append(request.url)

    page.on("console", on_console)
    page.on("request", on_request)
    page.on("pageerror", trouble.append)
    page.on("dialog", trouble.append)
    return trouble


def test_findings_are_filtered_and_names_stay_text(show):
    page = show()
    expect(page.locator(".finding")).to_have_count(3)
    expect(page.locator(".finding summary").first).to_contain_text("common/util.h:3")
    expect(page.locator(".finding .fault pre").first).to_have_text('#include "neon/n.h"')
    page.fill("#finding-filter", "onerror")
    expect(page.locator(".finding > summary .path")).to_have_text([f"{HOSTILE}:1"])
    assert page.locator("img").count() == 0
    page.fill("#finding-filter", "")
    page.select_option("#rule-filter", "warning")
    expect(page.locator(".finding > summary .path")).to_have_text(["cl/b.cpp:1"])


def test_a_matrix_cell_lists_its_includes(show):
    page = show()
    page.click("#tab-matrix")
    expect(page.locator("td.error")).to_have_count(2)
    page.get_by_label("2 includes from cl/ to common/").click()
    expect(page.locator("#matrix-cell li")).to_have_text(["cl/a.cpp:1 → common/util.h", "cl/b.h:2 → common/util.h"])
    page.locator("tbody th button").first.click()
    expect(page.locator("#matrix-trail")).to_have_text("project/cl/")


def test_everything_works_from_the_keyboard(show):
    page = show()
    for key in ("Tab", "ArrowRight", "Tab", "Tab", "Tab", "ArrowRight", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#matrix-cell h3")).to_have_text("2 includes from cl/ to common/")
    page.focus("#tab-matrix")
    page.keyboard.press("ArrowRight")
    page.keyboard.type("/util\n")
    expect(page.locator("#file-view h3")).to_have_text(["Includes (1)", "Included by (2)"])
    expect(page.locator("#file-view li.error")).to_contain_text("when defined(NEON)")


def test_inferred_edges_are_dashed_in_light_and_dark(show):
    page = show(EXAMPLE / "maps", "--config", EXAMPLE / "incguard.toml", "--source-root", ".")
    expect(page.locator(".chain li").first).to_have_css("border-left-style", "dashed")
    backgrounds = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2


def test_a_cause_is_one_card_that_lists_its_files(show):
    page = show(result=release(None, CLEAN + DEEP))
    expect(page.locator("#release-choice")).to_be_hidden()
    expect(page.locator(".finding")).to_have_count(1)
    expect(page.locator("h2 .badge")).to_have_text("3 warnings")
    expect(page.locator(".sentence").last).to_contain_text("helps most")
    page.get_by_text("3 files over the limit").click()
    expect(page.locator(".finding details li")).to_have_text(["x.c 4", "y.c 4", "top.h 3"])


def test_each_release_has_its_own_findings_matrix_and_files(show):
    releases = together(unreadable("0.9"), release("1.0", LEAKING), release("latest", CLEAN + DEEP))
    page = show(result=with_config_warning(releases))
    expect(page.locator("#release option:checked")).to_have_text("1.0/ (1 error)")
    expect(page.locator(".finding.error")).to_contain_text("in 1.0/: cl/ must not include neon/")
    page.click("#tab-matrix")
    expect(page.locator("td.error")).to_have_count(1)
    page.select_option("#release", label="latest/ (3 warnings)")
    expect(page.locator("td.error")).to_have_count(0)
    page.click("#tab-files")
    expect(page.locator("#file-list h3")).to_have_text("10 files")
    page.click("#tab-findings")
    expect(page.locator(".finding > summary .path")).to_have_text(["top.h:1", "incguard.toml:3"])
    page.select_option("#release", label="0.9/ (not checked in full)")
    page.click("#tab-matrix")
    page.click("#tab-files")
    expect(page.locator("#file-list h3")).to_have_text("0 files")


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
