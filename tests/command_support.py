"""Compile commands, read as the entries of a database for the project in the working folder."""

import os

from incguard.fs.disk import DiskSnapshot
from incguard.fs.snapshot import Tree
from incguard.readers.database.reader import read_database


def read_units(entries):
    snapshot = DiskSnapshot()
    tree = Tree(snapshot, os.path.realpath("."))
    return read_database(lambda: entries, "compile_commands.json", tree, snapshot).units


def read_unit(command, file="a.c", directory="."):
    (unit,) = read_units([{"directory": directory, "file": file, "command": command}])
    return unit
