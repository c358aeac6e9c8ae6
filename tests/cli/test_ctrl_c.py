"""Ctrl-C at moments that are too short to hit with a real signal. tests/fs/test_workers.py sends a real one."""

import subprocess
import sys

import pytest
from support import LEAK, NO_NEON

RUN = """
import sys
from incguard.cli import run

class Dying:
    def __del__(self):
        raise KeyboardInterrupt

def interrupt():
    raise KeyboardInterrupt

def watch(event, details):
    if event == "import" and details[0] == {module!r}:
        {action}

sys.addaudithook(watch)
run()
"""
MOMENTS = {
    "during the first imports": ("incguard.cli.arguments", "interrupt()"),
    "as a command is loaded": ("incguard.cli.report_context", "interrupt()"),
    "inside a finalizer": ("incguard.cli.report_context", "Dying()"),
}


@pytest.mark.parametrize(("module", "action"), MOMENTS.values(), ids=MOMENTS)
def test_ctrl_c_is_quiet(box, module, action):
    box.write(LEAK, NO_NEON)
    program = RUN.format(module=module, action=action)
    done = subprocess.run([sys.executable, "-c", program, "check"], capture_output=True, text=True)
    assert done.stderr == ""
    assert done.returncode == 130
