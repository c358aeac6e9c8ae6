import subprocess

import pytest
from support import need


@pytest.fixture
def tool():
    """Runs a build tool, and gives all that it printed."""

    def run_tool(name, *arguments):
        command = [need(name), *arguments]
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        assert done.returncode == 0, done.stdout
        return done.stdout

    return run_tool
