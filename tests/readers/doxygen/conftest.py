import pytest


@pytest.fixture
def alone(tmp_path):
    """The options that make a command read the docs with no sources at hand."""
    empty_folder = tmp_path / "elsewhere"
    empty_folder.mkdir()
    return ["--source-root", empty_folder]
