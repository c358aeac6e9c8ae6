import math
import os

import pytest
from support import IS_WINDOWS, NO_OUTSIDE_DATA, Sandbox

from incguard.cli import console
from incguard.fs import listing

if IS_WINDOWS:
    import _winapi

    # shutil.copytree uses it where it exists, and Wine 8 crashes in it.
    vars(_winapi).pop("CopyFile2", None)
else:
    # They are left out and not skipped, since a skip fails under CI. `make test-windows` runs them.
    collect_ignore = ["cli/test_on_windows.py"]


@pytest.fixture(autouse=True)
def isolated(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("INCGUARD_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setenv("INCGUARD_TRACEBACK", "1")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.delenv("NO_COLOR", raising=False)
    # A busy machine would add the hint about the C part to what a run prints.
    monkeypatch.setattr(console, "_SLOW_SECONDS", math.inf)
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.invalid")


@pytest.fixture
def box(tmp_path, monkeypatch):
    root = tmp_path / "project"
    root.mkdir()
    monkeypatch.chdir(root)
    return Sandbox(root)


@pytest.fixture
def settled(monkeypatch):
    """Trusts a file's times at once, as if it had been written some seconds ago."""
    monkeypatch.setattr(listing, "TICK_NS", -(10**9))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    return refuse_skip_under_ci(report)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    report = yield
    return refuse_skip_under_ci(report)


def refuse_skip_under_ci(report):
    """CI installs every tool, so a skip would be a test that silently did not run. It cannot install outside data."""
    if not report.skipped or not os.environ.get("CI"):
        return report
    if NO_OUTSIDE_DATA not in str(report.longrepr):
        report.outcome = "failed"
        report.longrepr = f"skipped under CI: {report.longrepr}"
    return report
