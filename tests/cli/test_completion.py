"""Pressing Tab in real shells."""

import pytest
from support import need, run

PROMPT = "ready> "
# What is typed before the Tab, and what the shell then has on its line.
CASES = {
    "che": "check",
    "check --no-b": "check --no-baseline",
    "check --format sar": "check --format sarif",
    "graph --format mer": "graph --format mermaid",
    "check --config cust": "check --config custom.toml",
    "check --strict compile_": "check --strict compile_commands.json",
    "check custom.toml compile_": "check custom.toml compile_commands.json",
    "check -I in": "check -I include",
    "rules max-dept": "rules max-depth",
    "rules publ": "rules public-headers",
    "stats --base": "stats --base",
}
SHELLS = {
    "bash": (["--norc", "--noprofile"], "source ./_incguard"),
    "zsh": (["--no-rcs"], "fpath+=$PWD; autoload compinit; compinit -u -D"),
}


@pytest.mark.parametrize("name", SHELLS)
def test_tab_completes(box, name):
    program = need(name)
    import pexpect

    options, setup = SHELLS[name]
    box.write({"custom.toml": "", "compile_commands.json": "", "include/a.h": "", "index.txt": ""})
    box.write({"_incguard": run("completion", name).out})
    with pexpect.spawn(program, options, encoding="utf-8", timeout=60, dimensions=(24, 200)) as shell:
        # The quotes keep the echo of this line from looking like the prompt.
        shell.sendline(f"{setup}; incguard() {{ echo \"<<${{*%/}}>>\"; }}; PS1=''{PROMPT[:2]}'{PROMPT[2:]}'")
        completed = {}
        for typed in CASES:
            shell.expect_exact(PROMPT)
            shell.sendline(f"incguard {typed}\t")
            shell.expect("<<(.*?)>>")
            completed[typed] = shell.match[1]
    assert completed == CASES


def test_an_unknown_shell_is_refused():
    assert "bash" in run("completion", "cmd", expect=2).err
