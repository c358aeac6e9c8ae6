"""The options that the commands share, and the project that they describe."""

from __future__ import annotations

import argparse
import re
from collections.abc import Callable, Sequence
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


def add_project_options(parser: argparse.ArgumentParser, has_baseline: bool = False) -> None:
    add = parser.add_argument_group("reading the project").add_argument
    add("--config", metavar="FILE|PACK", help="the config to use (default: the nearest one)")
    add("-D", dest="defines", metavar="NAME[=VALUE]", action=_Define, default=[], help="take a macro as defined")
    add("-U", dest="undefines", metavar="NAME", action="append", default=[], help="take a macro as not defined")
    add("--variant", metavar="NAME", help="use one of the config's variants")
    if has_baseline:
        add("--baseline", metavar="FILE", help="the baseline file")
    add_reading_options(add)


def add_reading_options(add: Callable[..., object]) -> None:
    """Those that need no config."""
    add("--source-root", metavar="DIR", help="the project root")
    add("-I", dest="include_dirs", metavar="DIR", action="append", default=[], help="search this folder too")
    add("--jobs", type=positive, metavar="N", help="how many cores read files")
    add("--no-cache", action="store_true", help="neither read nor write the cache")


def add_output_options(parser: argparse.ArgumentParser, formats: Sequence[str] = (), has_color: bool = False) -> None:
    """The first of `formats` is the default."""
    add = parser.add_argument_group("output").add_argument
    if formats:
        names = ", ".join([f"{formats[0]} (the default)", *formats[1:]])
        add("--format", choices=formats, default=formats[0], metavar="NAME", help=names)
    add("--output", metavar="FILE", help="write to this file; - is standard output")
    if has_color:
        add("--color", choices=COLOR_CHOICES, default="auto", metavar="WHEN", help="auto, always or never")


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
    paths = [getattr(options, "output", None), *(path for _, path in getattr(options, "report", ()))]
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
    project.snapshot.rely_on([project.baseline_path(getattr(options, "baseline", None))])
    return session
