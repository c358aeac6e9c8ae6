"""Configures scratch projects with real CMake, from before and after 4.2."""

import shlex
import subprocess

import pytest
from support import need, need_own_tool

START = "cmake_minimum_required(VERSION 3.20)\nproject(p C)\nset(CMAKE_C_COMPILER_WORKS ON)\n"
WITH_BOTH_CMAKES = pytest.mark.parametrize("age", ["old", "new"])


def cmake_program(age):
    if age == "old":
        return need("cmake")
    return need_own_tool("cmake/bin/cmake", "CMake 4.2 or later is not installed in .tools/cmake")


def configure(box, age="new", *options, build="build", with_graphviz=True):
    box.write({f"{build}/.cmake/api/v1/query/codemodel-v2": "", f"{build}/.gitignore": "*\n"})
    if with_graphviz and age == "old":
        options += (f"--graphviz={build}/any.name",)
    run_cmake(box, age, "-S", ".", "-B", build, *options)


def run_cmake(box, age, *arguments):
    done = subprocess.run([cmake_program(age), *arguments], cwd=box.root, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def run_commands_in(box, age, message):
    """Those that stand on lines of their own."""
    commands = [line.partition("  cmake ")[2] for line in message.splitlines() if "  cmake " in line]
    assert commands
    for command in commands:
        run_cmake(box, age, *shlex.split(command))
