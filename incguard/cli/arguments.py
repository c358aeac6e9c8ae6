"""The options that the commands share, and the project that they describe."""

from __future__ import annotations

import argparse
import re
from collections.abc import Sequence
from typing import Any

from incguard.cli.console import print_note, show_progress
from incguard.fs.paths import expand_wildcards
from incguard.fs.workers import Workers, default_jobs
from incguard.graph.model import IncludeGraph
from incguard.session.outputs import refuse_sources_as_outputs
from incguard.session.project import Project
from incguard.session.request import Request
from incguard.session.session import Session

COLOR_CHOICES = ("auto", "always", "never")


class _Define(argparse.Action):
    """As for a compiler, a -D takes back an earlier -U."""

    def __call__(
        self, parser: argparse.ArgumentParser, options: argparse.Namespace, value: Any, flag: str | None = None
    ) -> None:
        name = re.split("[=(]", value)[0].strip()
        options.defines = [*options.defines, value]
        options.undefines = [each for each in options.undefines if each != name]


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number above 0")
    return int(text)


def add_inputs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs",
        nargs="*",
        metavar="INPUT",
        help="files, folders or - (default: the configured inputs, or the sources, or the docs)",
    )


def add_compiler(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--compiler", metavar="PROGRAM|none", help="whose system headers to count (default: $CXX, or else c++)"
    )


def add_shared_options(parser: argparse.ArgumentParser, formats: Sequence[str], idle: Sequence[str] = ()) -> None:
    """The first of `formats` is the default.

    The `idle` options do nothing in this command. Scripts may pass them, so they are accepted, but not listed.
    """
    arguments = [*_add_project_options(parser), *_add_output_options(parser, formats)]
    for argument in arguments:
        if argument.option_strings[0] in idle:
            argument.help = argparse.SUPPRESS


def _add_project_options(parser: argparse.ArgumentParser) -> list[argparse.Action]:
    add = parser.add_argument_group("reading the project").add_argument
    return [
        add("--config", metavar="FILE|PACK", help="the config to use (default: the nearest one)"),
        add("--source-root", metavar="DIR", help="the project root"),
        add("-I", dest="include_dirs", metavar="DIR", action="append", default=[], help="search this folder too"),
        add("-D", dest="defines", metavar="NAME[=VALUE]", action=_Define, default=[], help="take a macro as defined"),
        add("-U", dest="undefines", metavar="NAME", action="append", default=[], help="take a macro as not defined"),
        add("--variant", metavar="NAME", help="use one of the config's variants"),
        add("--baseline", metavar="FILE", help="the baseline file"),
        add("--jobs", type=positive, metavar="N", help="how many cores read files"),
        add("--no-cache", action="store_true", help="neither read nor write the cache"),
    ]


def _add_output_options(parser: argparse.ArgumentParser, formats: Sequence[str]) -> list[argparse.Action]:
    add = parser.add_argument_group("output").add_argument
    names = ", ".join([f"{formats[0]} (the default)", *formats[1:]])
    return [
        add("--format", choices=formats, default=formats[0], metavar="NAME", help=names),
        add("--output", metavar="FILE", help="write to this file; - is standard output"),
        add("--color", choices=COLOR_CHOICES, default="auto", metavar="WHEN", help="auto, always or never"),
    ]


def request_of(options: argparse.Namespace) -> Request:
    return Request(
        inputs=expand_wildcards(getattr(options, "inputs", ())),
        config=options.config,
        source_root=options.source_root,
        include_dirs=options.include_dirs,
        defines=options.defines,
        undefines=options.undefines,
        variant=options.variant,
        cache=not options.no_cache,
        workers=Workers(options.jobs or default_jobs(), show_progress()),
        outputs=_output_files(options),
        inputs_are_staged=getattr(options, "with_siblings", False),
        keeps_graph=getattr(options, "keeps_graph", False),
    )


def _output_files(options: argparse.Namespace) -> list[str]:
    paths = [options.output, *(path for _, path in getattr(options, "report", ()))]
    return [path for path in paths if path not in (None, "-")]


def newest_graph(project: Project) -> IncludeGraph:
    """For the commands that answer questions about one graph."""
    releases = project.read_releases()
    if len(releases) > 1:
        newest = f"{releases[-1].folder}/"
        print_note(f"note: This is {newest}, the newest of {len(releases):,} releases. Name another as the input.")
    return releases[-1].graph


def session_of(options: argparse.Namespace) -> Session:
    """For a command whose output is no baseline, and must not replace it even if it does not read it."""
    session = Session(request_of(options))
    project = session.project
    refuse_sources_as_outputs(project)
    project.snapshot.rely_on([project.baseline_path(options.baseline)])
    return session
