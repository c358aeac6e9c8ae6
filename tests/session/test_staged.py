"""The docs hook's command, `check --with-siblings`."""

import pytest
from docs_repository import CL_A, CL_B, CLEAN, FORMS, INDEPENDENT, leaking, publish, sites_and_paths
from doxygen_support import doxygen
from support import Sandbox, check, run

from incguard.fs.disk import DiskSnapshot


def staged(box, pattern):
    return ["--with-siblings", *sorted(path.relative_to(box.root) for path in box.root.glob(pattern))]


@pytest.mark.parametrize("form", FORMS)
def test_only_the_releases_with_staged_files_are_read(box, form, monkeypatch):
    box.write(config=INDEPENDENT)
    for release in ("1.0", "2.0", "latest"):
        publish(box, release, leaking(CL_A, CL_B), form)
    folders_read = set()
    read = DiskSnapshot.read

    def watched(snapshot, path):
        folders_read.add((box.root / path).parent.name)
        return read(snapshot, path)

    monkeypatch.setattr(DiskSnapshot, "read", watched)
    assert sites_and_paths(check(*staged(box, "2.0/ClA_8cpp*"))) == [("2.0", CL_A)]
    assert folders_read - {box.root.name} == {"2.0"}


def test_pages_left_by_an_earlier_run_are_ignored(box, tmp_path):
    box.write(config=INDEPENDENT)
    code = Sandbox(tmp_path / "code").write(leaking(CL_B))
    doxygen(code.root, box.root, SOURCE_BROWSER="YES")
    (code.root / CL_B).unlink()
    doxygen(code.root, box.root, SOURCE_BROWSER="YES")
    assert (box.root / "html/ClB_8cpp.html").exists()
    assert check(*staged(box, "html/*.html")).findings == []


def test_a_release_that_the_inputs_take_out_is_not_checked(box):
    box.write(config='inputs = ["*/", "!1.*/"]\n' + INDEPENDENT)
    publish(box, "1.0", leaking(CL_A))
    publish(box, "2.0", CLEAN)
    assert run("check", *staged(box, "1.0/*.html")).code == 0


def test_since_compares_a_staged_release_with_itself_or_the_nearest(box):
    box.write(config=INDEPENDENT)
    publish(box, "1.0", leaking(CL_A))
    publish(box, "latest", CLEAN)
    box.commit()
    publish(box, "1.1", leaking(CL_A, CL_B))
    publish(box, "latest", leaking(CL_A))
    result = check(*staged(box, "*/*.html"), "--since", "HEAD")
    assert sites_and_paths(result) == [("1.1", CL_B), ("latest", CL_A)]


def test_files_that_are_not_about_includes_pass_with_a_note(box):
    box.write({"logo.svg": "<svg/>", "index.html": "<html></html>"}, INDEPENDENT)
    result = run("check", *staged(box, "*.[sh]*"))
    assert result.code == 0
    assert "None of these files" in result.err
