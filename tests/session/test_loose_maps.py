"""A repository with only `__incl.map` files, in which a header that includes nothing has no folder."""

import re
import shutil

import pytest
from docs_repository import publish
from rule_cases import includes
from support import check, rule, run, shared

CL = "src/cl/ClWork.cpp"
SOURCES = {
    CL: includes("cl/ClWork.hpp", "common/Version.hpp"),
    "src/cl/ClWork.hpp": "#include <vector>\n",
    "src/common/Util.hpp": "#include <map>\n",
    "src/common/Version.hpp": "",
    "src/neon/NeonWork.cpp": includes("neon/NeonId.hpp", "neon/NeonWork.hpp", "common/Util.hpp"),
    "src/neon/NeonWork.hpp": "#include <map>\n",
    "src/neon/NeonId.hpp": "",
}
WHOLE = 'inputs = ["."]\n'
APART = rule("independent", members=["src/cl/", "src/neon/"])
BY_NAME_TOO = rule("independent", members=[["src/cl/", "Cl*"], ["src/neon/", "Neon*"]])


def with_include(header, includer=CL, sources=SOURCES):
    return sources | {includer: sources[includer] + includes(header)}


LEAKING = with_include("neon/NeonId.hpp")


def publish_maps(box, folder, sources, **settings):
    publish(box, folder, sources, "maps", INCLUDED_BY_GRAPH="NO", **settings)


def hook(box, folder, pattern="*"):
    files = sorted(path.relative_to(box.root) for path in (box.root / folder).glob(pattern))
    return check("--with-siblings", *files, expect=(0, 1, 2))


def codes(box, folder):
    """With the release named in each of the three ways."""
    return {check(folder, expect=(0, 1, 2)).code, hook(box, folder).code, check(expect=(0, 1, 2)).code}


def paste(box, message):
    """Does what the message says, with its lines of TOML."""
    config = box.read("incguard.toml")
    by_name, _, settled = message.partition("look where these are")
    for key, line in re.findall(r"(?m)^    ([\w-]+) (= .*)", by_name):
        config = re.sub(rf"(?m)^{key} = .*", lambda _, text=f"{key} {line}": text, config)
    rows = settled.partition("\n")[2]
    if "settled = [" in config:
        config = config.replace("settled = [\n", f"settled = [\n{rows}", 1)
    else:
        config = rows + config
    box.write(config=config)


@pytest.mark.parametrize("inputs", ["", WHOLE], ids=["no inputs", "inputs"])
@pytest.mark.parametrize(("config", "code"), [(APART, 2), (BY_NAME_TOO, 1)], ids=["by folder", "by name too"])
def test_a_release_gets_one_verdict_however_it_is_named(box, inputs, config, code):
    publish_maps(box, "1.0", SOURCES)
    publish_maps(box, "2.0", LEAKING)
    box.write(config=inputs + config)
    assert codes(box, "2.0") == {code}


def test_what_needs_the_whole_project_gets_one_verdict_too(box):
    publish_maps(box, "1.0", {path: text for path, text in SOURCES.items() if "Util" not in path})
    publish_maps(box, "2.0", SOURCES)
    box.write(config=WHOLE + rule("orphans"))
    assert codes(box, "2.0") == {0}
    box.write(config=WHOLE + rule("forbidden", from_="Util.hpp", to="Cl*"))
    assert codes(box, "1.0") == {0}
    box.write(config=WHOLE + rule("forbidden", from_="Utile.hpp", to="Cl*"))
    assert codes(box, "2.0") == {2}


BANS = {
    "independent": APART,
    "captured": rule("independent", members=["src/{name}/", "!src/common/"]),
    "forbidden": rule("forbidden", from_="src/cl/", to="src/neon/"),
    "group": '[groups]\nneon = ["src/neon/"]\n' + rule("forbidden", from_="src/cl/", to="@neon"),
    "all but": rule("forbidden", from_="src/cl/", to=["**", "!src/cl/", "!src/common/"]),
    "layers": rule("layers", layers=[{"independent": ["src/cl/", "src/neon/"]}, "src/common/"]),
    "components": rule("components", members=["src/{name}/"], uses={"*": ["common"]}),
    "private": rule("private", files="src/neon/"),
    "allowed": rule("allowed", from_="src/cl/", to="src/common/"),
    "acyclic": rule("acyclic", members=["src/{name}/"]),
}


@pytest.mark.parametrize("name", BANS)
def test_the_remedy_clears_a_clean_release_at_once_and_lets_no_leak_in(box, name):
    publish_maps(box, "1.0", SOURCES)
    box.write(config=BANS[name])
    paste(box, run("check", expect=2).err)
    assert check(expect=0).rule_findings == []
    publish_maps(box, "1.0", with_include("cl/ClWork.hpp", "src/neon/NeonWork.cpp", LEAKING))
    assert check(expect=(1, 2)).code


@pytest.mark.parametrize("name", ["independent", "captured", "forbidden", "group", "layers", "components", "private"])
def test_the_remedy_shows_the_leak(box, name):
    publish_maps(box, "1.0", LEAKING)
    box.write(config=BANS[name])
    message = run("check", expect=2).err
    assert "which gives 1 finding" in message
    paste(box, message)
    assert [(each["path"], each["target"]) for each in check(expect=1).rule_findings] == [(CL, "NeonId.hpp")]


def test_a_second_remedy_goes_into_the_list_that_the_first_began(box):
    publish_maps(box, "1.0", SOURCES)
    box.write(config=BANS["allowed"])
    paste(box, run("check", expect=2).err)
    publish_maps(box, "1.0", with_include("common/New.hpp") | {"src/common/New.hpp": ""})
    paste(box, run("check", expect=2).err)
    check(expect=0)


def test_included_by_graphs_give_the_folders(box):
    publish(box, "1.0", LEAKING, "maps")
    box.write(config=APART)
    assert [each["target"] for each in check(expect=1).rule_findings] == ["src/neon/NeonId.hpp"]


def test_another_finding_lets_no_undecided_include_through(box):
    settled = 'settled = ["Version.hpp", { from = "src/neon/", to = "NeonId.hpp" }]\n'
    old_leak = with_include("cl/ClWork.hpp", "src/neon/NeonWork.hpp")
    publish_maps(box, "1.0", old_leak)
    box.write(config=settled + APART)
    run("baseline")
    assert codes(box, "1.0") == {0}
    publish_maps(box, "1.0", with_include("neon/NeonId.hpp", sources=old_leak))
    assert codes(box, "1.0") == {2}
    assert "still leave 'r' undecided" in run("baseline").out
    # The hook does not show the old leak, which is not in a staged file.
    (box.root / "incguard-baseline.json").unlink()
    assert hook(box, "1.0", "ClWork_8cpp*").code == 2


SPARING = {
    "a negated folder": rule(
        "forbidden", from_="src/cl/", to=["**", "!src/cl/", "!src/common/", "!src/neon/"], allow_empty=True
    ),
    "an ending": rule("forbidden", from_="src/cl/", to=["*.hpp", "!src/{cl,common,neon}/"], allow_empty=True),
    "a member": rule("independent", members=["src/cl/", ["**", "!src/"]], allow_empty=True),
    "private": rule("private", files=["**", "!src/"], allow_empty=True),
    "an exception": rule("forbidden", from_="src/cl/", to="Neon*", except_=[{"to": "src/neon/"}]),
    "a wrapper": rule("forbidden", from_="src/cl/", to="Neon*", through="src/neon/"),
    "a limit": WHOLE + rule("max-dependents", files=["**", "!src/neon/"], limit=1),
}


@pytest.mark.parametrize("name", SPARING)
def test_an_unknown_folder_makes_no_error(box, name):
    box.write(config=SPARING[name])
    publish(box, "1.0", LEAKING)
    check(expect=0)
    publish_maps(box, "1.0", LEAKING)
    assert check(expect=2).errors == []


def test_maps_with_no_folders_at_all_are_no_pass(box):
    publish_maps(box, "1.0", with_include("neon/NeonWork.hpp"), FULL_PATH_NAMES="NO")
    for name in ("independent", "captured", "forbidden", "allowed", "acyclic"):
        box.write(config=BANS[name])
        assert codes(box, "1.0") == {2}, name


@pytest.mark.parametrize("form", ["maps", "site"])
@pytest.mark.parametrize("older", [[], ["0.9"]], ids=["one release", "two"])
def test_a_baseline_does_not_excuse_what_a_release_in_between_fixed(box, form, older):
    def release(folder, sources):
        publish(box, folder, sources, form, INCLUDED_BY_GRAPH="NO")

    box.write(config=BY_NAME_TOO)
    for folder in [*older, "1.0"]:
        release(folder, LEAKING)
    run("baseline")
    release("1.1", LEAKING)
    release("0.1", SOURCES)
    assert codes(box, "1.1") == {0}
    release("1.2", SOURCES)
    release("1.3", LEAKING)
    assert codes(box, "1.3") == {1}
    result = check()
    assert [finding["site"] for finding in result.rule_findings] == ["1.3"]
    assert "1.2/ had fixed 1 baselined finding" in result.notices["fixed-before"]
    run("baseline")
    assert codes(box, "1.3") == {0}


def test_a_baseline_knows_its_release_when_that_is_gone(box):
    box.write(config=BY_NAME_TOO)
    publish_maps(box, "1.0", LEAKING)
    run("baseline")
    shutil.rmtree(box.root / "1.0")
    publish_maps(box, "1.2", LEAKING)
    assert codes(box, "1.2") == {0}
    publish_maps(box, "1.1", SOURCES)
    assert codes(box, "1.2") == {1}


def test_an_old_finding_stays_old_when_another_file_takes_its_headers_name(box):
    box.write(config=BY_NAME_TOO)
    publish_maps(box, "1.0", LEAKING)
    run("baseline")
    publish_maps(box, "2.0", LEAKING | {"test/NeonId.hpp": "", "test/a.cpp": includes("NeonId.hpp")})
    assert codes(box, "2.0") == {0}
    check("2.0", "--since", "./1.0", expect=0)


def test_a_hotfix_takes_no_entry_from_latest(box):
    box.write(config=BY_NAME_TOO)
    publish_maps(box, "1.0", LEAKING)
    publish_maps(box, "latest", LEAKING)
    run("baseline")
    publish_maps(box, "1.0.1", SOURCES)
    assert codes(box, "latest") == {0}


@pytest.mark.parametrize(("top", "path"), [("job{}/", "a.h"), ("src/acme-1.{}/", "core/a.h")])
def test_releases_that_were_built_in_different_folders_stay_apart(box, top, path):
    for number, (first, second) in enumerate([("a.h", "b.h"), ("b.h", "a.h")]):
        core = f"{top.format(number)}core/"
        sources = {core + first: includes(second), core + second: "#include <map>\n"}
        publish_maps(box, f"1.{number}", sources, INPUT=".", STRIP_FROM_PATH="/nowhere")
    box.write(config=WHOLE + rule("acyclic"))
    assert codes(box, "1.1") == {0}
    box.write(config=WHOLE + rule("forbidden", from_=path, to="b.h"))
    assert [each["site"] for each in check(expect=1).errors] == ["1.0"]


def test_a_namesakes_folder_counts_for_more_than_its_name(box):
    namesakes = SOURCES | {"src/neon/Config.hpp": "", "src/cl/Config.hpp": "", "src/cl/NeonId.hpp": ""}
    namesakes = with_include("neon/Config.hpp", "src/neon/NeonWork.cpp", namesakes)
    publish_maps(box, "1.0", with_include("neon/Config.hpp", sources=namesakes))
    box.write(config=BY_NAME_TOO)
    check(expect=2)
    publish_maps(box, "1.0", with_include("cl/NeonId.hpp", sources=namesakes))
    box.write(config=rule("forbidden", from_="src/cl/", to=["Neon*", "!*/", "src/neon/"]))
    paste(box, run("check", expect=2).err)
    check(expect=0)


@pytest.mark.parametrize("top", ["src/", "code/src/", "src/project/src/"])
def test_maps_with_absolute_paths_have_folders(box, top):
    def moved(sources):
        return {path.replace("src/", top): text for path, text in sources.items()} | {f"{top}../a/a.c": includes("b.h")}

    publish_maps(box, "1.0", moved(SOURCES), STRIP_FROM_PATH="/nowhere", INPUT=".", INCLUDE_PATH=top)
    run("init")
    check(expect=0)
    publish_maps(box, "1.0", moved(LEAKING), STRIP_FROM_PATH="/nowhere", INPUT=".", INCLUDE_PATH=top)
    assert {each["path"] for each in check(expect=1).errors} == {CL}


@pytest.mark.parametrize("setting", [{"STRIP_FROM_PATH": "/nowhere"}, {"FULL_PATH_NAMES": "NO"}], ids=str)
def test_init_and_check_say_what_to_set_where_maps_give_no_folder(box, setting):
    sources = {path.removeprefix("src/"): text for path, text in SOURCES.items()}
    publish_maps(box, "1.0", sources, INPUT=".", INCLUDE_PATH=".", **setting)
    assert "The docs give no folders" in run("init").out
    check(expect=0)
    box.write(config=rule("independent", members=["cl/", "neon/"]))
    assert "STRIP_FROM_PATH" in run("check", expect=2).err


def test_a_release_may_drop_a_component_that_an_older_one_has(box):
    publish_maps(box, "1.0", SOURCES | {"src/old/a.cpp": includes("common/Util.hpp")})
    run("init")
    publish_maps(box, "2.0", SOURCES)
    assert codes(box, "2.0") == codes(box, "1.0") == {0}
    assert check().findings == []
    box.write(config=box.read("incguard.toml").replace("[rule.uses]", "[rule.uses]\nolder = []"))
    [warning] = check(expect=0).findings
    assert "'older', which is no member" in warning["message"]


WITH_A_MAP = LEAKING | {"src/neon/NeonId.hpp": "#include <map>\n"}


@pytest.mark.parametrize(("old", "new"), [(LEAKING, WITH_A_MAP), (WITH_A_MAP, LEAKING)], ids=["gains", "loses"])
def test_an_old_finding_stays_old_when_its_header_gains_or_loses_a_map(box, old, new):
    box.write(config=BY_NAME_TOO)
    publish_maps(box, "1.0", old)
    run("baseline")
    publish_maps(box, "2.0", new)
    assert codes(box, "2.0") == {0}
    check("2.0", "--since", "./1.0", expect=0)
    publish_maps(box, "1.0", new)
    assert check(expect=0).findings == []
    run("baseline", "--prune")
    assert codes(box, "1.0") == {0}
    publish_maps(box, "2.0", with_include("neon/NeonId.hpp", "src/cl/ClWork.hpp", new))
    assert codes(box, "2.0") == {1}
    check("2.0", "--since", "./1.0", expect=1)


@pytest.mark.parametrize(("type_", "code"), [("allowed", 0), ("forbidden", 1)])
def test_maps_do_not_say_how_a_file_of_the_project_is_spelled(box, type_, code):
    sources = {CL: includes("common/Util.hpp"), "src/common/Util.hpp": "#include <map>\n"}
    box.write(config=rule(type_, from_="src/cl/", to="<common/**>"))
    publish(box, "1.0", sources)
    check(expect=code)
    publish_maps(box, "1.0", sources, version="1.18.0")
    assert check(expect=2).errors == []


def test_a_leaf_that_only_a_test_includes_leaves_the_depth_decided(box):
    publish_maps(box, "1.0", SOURCES | {"src/test/a.cpp": includes("common/Leaf.hpp"), "src/common/Leaf.hpp": ""})
    box.write(config=rule("max-depth", files=["**", "!**/test/"], limit=5))
    assert check(expect=0).findings == []


def test_required_says_that_it_left_out_the_files_with_no_folder(box):
    publish_maps(box, "1.0", SOURCES)
    box.write(config=rule("required", from_="src/common/", to="<map>"))
    assert "Version.hpp" in run("check", "--strict", expect=(1, 2)).out


def changes(box, old, new):
    publish_maps(box, "1.0", old, version="1.9.1")
    publish_maps(box, "2.0", new, version="1.9.1")
    data = run("diff", "1.0", "2.0", "--format", "json").json
    return {key: value for key, value in data.items() if value and key not in ("version", "depth", "weight")}


def test_diff_calls_no_include_new_that_the_old_maps_could_not_show(box):
    new = {"src/app/a.cpp": includes("mid/b.h", "low/c.h"), "src/mid/b.h": "#include <map>\n"}
    new |= {"src/low/c.h": "#include <vector>\n"}
    old = new | {"src/mid/b.h": '#include "low/c.h"\n#include <map>\n'}
    found = changes(box, old, new)
    assert found.keys() == {"includes-removed", "folder-dependencies-removed", "includes-undecided"}
    assert [(each["from"], each["to"]) for each in found["includes-removed"]] == [("src/mid/b.h", "src/low/c.h")]
    assert "Left out: 1 include" in run("diff", "1.0", "2.0").out


def test_diff_knows_a_header_that_got_its_first_map(box):
    found = changes(box, SOURCES, with_include("common/Util.hpp", "src/common/Version.hpp"))
    assert found.keys() == {"includes-added"}
    assert [(each["from"], each["to"]) for each in found["includes-added"]] == [
        ("src/common/Version.hpp", "src/common/Util.hpp")
    ]


HIDDEN = SOURCES | {
    CL: '#include <set>\n#if defined(WITH_NEON) && !defined(TINY)\n#include "neon/NeonWork.hpp"\n#endif\n'
}


def test_the_note_names_the_macros_that_reveal_an_include(box):
    box.write(config=BY_NAME_TOO)
    publish_maps(box, "1.0", HIDDEN)
    output = run("check", expect=0).out
    assert "PREDEFINED" in output
    assert output.endswith("read from Doxygen maps, in one configuration).\n")

    box.write(HIDDEN)
    [macros] = re.findall(r"`PREDEFINED = (.*)`", run("check", "1.0", expect=0).out)
    assert f"#   PREDEFINED = {macros}\n" in run("init", "--output", "-").out
    assert macros == "WITH_NEON"
    publish_maps(box, "1.0", HIDDEN, PREDEFINED=macros)
    check("1.0", expect=1)


def test_a_macro_that_would_hide_an_include_is_named_apart(box):
    sides = '#ifdef _WIN32\n#include "common/Util.hpp"\n#else\n#include "common/Version.hpp"\n#endif\n'
    wrapped = '#ifdef WITH_X\n#include "common/Util.hpp"\n#endif\n'
    sources = HIDDEN | {CL: HIDDEN[CL] + sides, "src/cl/ClNoMap.cpp": wrapped}
    publish_maps(box, "1.0", sources)
    box.write(sources, config=BY_NAME_TOO)
    for output in (run("check", "1.0", expect=0).out, run("init", "--output", "-").out):
        assert re.findall(r"PREDEFINED = ([\w ]*)", output) == ["WITH_NEON WITH_X"]
        assert "An #if on _WIN32 has includes on both sides" in output


def test_the_command_for_a_pack_has_the_search_path(box):
    box.write({"include/a.h": "#include <impl.h>\n", "src/impl.h": "", "other/impl.h": ""})
    [command] = re.findall(r"`incguard (check --config .*?)`", run("check", "-I", "src", expect=0).out)
    run(*command.split(), expect=1)


def test_quiet_leaves_out_the_notes_and_keeps_the_warnings(box):
    publish_maps(box, "1.0", SOURCES)
    box.write(config=rule("max-depth", limit=1, severity="warning"))
    loud = run("check", expect=0).out.splitlines()
    assert run("check", "--quiet").out.splitlines() == [line for line in loud if not line.startswith("note:")] != loud
    assert any("warning: " in line for line in loud)


@pytest.mark.parametrize("first", ["check", "init"])
def test_what_is_printed_leads_to_the_leak_in_the_five_maps(box, first):
    box.write({path.name: path.read_bytes() for path in shared("armnn-five-maps").iterdir()})
    [command] = re.findall(r"`incguard (check --config \w+)`", run(first, expect=0).out)
    assert "ArmComputeUtils.hpp includes NeonReduceWorkload.hpp" in run(*command.split(), expect=1).out
    check(expect=0)


FITS = {
    "armnn": {"src/backends/cl/ClBackend.cpp": ""},
    "chromium": {"a.cpp": "", "DEPS": "include_rules = []\n"},
    "cmake": {"a.cpp": "", "CMakeLists.txt": ""},
    "public-headers": {"include/a.h": "", "src/a.cpp": ""},
    "": {"src/RefPtr.h": "", "src/backends/cl/client.cpp": "", "DEPS": "deps = {}\n"},
}


@pytest.mark.parametrize("pack", FITS)
def test_with_no_config_check_names_the_packs_that_fit(box, pack):
    box.write(FITS[pack])
    assert " ".join(re.findall(r"check --config ([\w-]+)", run("check", expect=0).out)) == pack
    box.write(config='extends = "recommended"\n')
    assert "--config" not in run("check").out


def test_one_paste_settles_every_release(box):
    older = with_include("common/Old.hpp") | {"src/common/Old.hpp": ""}
    publish_maps(box, "1.0", older)
    publish_maps(box, "2.0", with_include("common/New.hpp") | {"src/common/New.hpp": ""})
    box.write(config=rule("allowed", from_="src/cl/", to="src/common/"))
    failures = check(expect=2).json["failures"]
    assert [failure.count("settled = [") for failure in failures] == [0, 1]
    paste(box, check(expect=2).err)
    check(expect=0)


def test_a_finding_is_in_the_map_of_the_file_to_edit(box):
    sources = with_include("neon/NeonWork.hpp", "src/common/Util.hpp", with_include("common/Util.hpp"))
    publish_maps(box, "1.0", sources)
    box.write(config=BY_NAME_TOO)
    [finding] = check(expect=1).rule_findings
    assert finding["path"] == "src/common/Util.hpp"
    assert finding["origin"]["path"].lower().endswith("util_8hpp__incl.map")


def test_a_chain_that_ends_in_a_box_with_no_name_is_shown(box):
    """`A.hpp` is as deep as `Util.hpp` by what has a name, and comes first."""
    sources = SOURCES | {CL: includes("common/A.hpp", "common/Util.hpp"), "src/common/A.hpp": ""}
    publish_maps(box, "1.0", sources)
    box.write(config=rule("max-depth", files="src/cl/", limit=1))
    [finding] = check(expect=1).rule_findings
    assert (finding["value"], [step["to"] for step in finding["chain"]]) == (2, ["src/common/Util.hpp"])
    assert "one more step, to a header that the maps do not name" in run("check", expect=1).out


def test_the_rows_of_a_map_do_not_count_a_cycle_as_depth(box):
    sources = {
        "src/a.cpp": includes("b.hpp"),
        "src/b.hpp": "#pragma once\n" + includes("b_impl.hpp"),
        "src/b_impl.hpp": "#pragma once\n#include <map>\n" + includes("b.hpp"),
    }
    publish_maps(box, "1.0", sources)
    box.write(config=rule("max-depth", limit=1))
    assert [(each["path"], each["value"]) for each in check().rule_findings] == [("src/a.cpp", 2)]
