"""cmake-targets: a target may include only the headers of the targets that it links."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from incguard.checks.contract import PREPARED, ConfigFault, Options
from incguard.checks.targets import Prepared, Uses, rule_about_targets
from incguard.declared.cmake.advice import CMakeAdvisor
from incguard.declared.cmake.build import build_input, read_build
from incguard.declared.project_files import ProjectFiles
from incguard.declared.targets import Build, Key
from incguard.errors import did_you_mean
from incguard.graph.endings import is_for_others
from incguard.graph.view import View
from incguard.policy.options import Option


def read(project: ProjectFiles, view: View, options: Options) -> Build:
    owners = {name: selection.files for name, selection in (options["owners"] or {}).items()}
    return read_build(project, view, options["build"], owners)


def review(view: View, options: Options) -> Iterator[ConfigFault]:
    prepared: Prepared = options[PREPARED]
    names = {key for configuration in prepared.build.configurations for key in configuration.targets}
    for name in (options["owners"] or {}).keys() - names:
        message = f"`owners` names '{name}', which is no target.{did_you_mean(name, names)}"
        yield ConfigFault(("owners", name), None, message, names_nothing=True)
    if options["unused"] and view.graph.whole:
        yield from _unused_links(view, prepared)


def _unused_links(view: View, prepared: Prepared) -> Iterator[ConfigFault]:
    """Only of a library that has known headers. It may still be needed for its symbols."""
    is_used: dict[tuple[Key, Key], bool] = defaultdict(bool)
    for configuration in prepared.build.configurations:
        targets = configuration.targets
        uses = Uses(view, configuration, prepared.switches)
        entered: dict[Key, int] = defaultdict(int)
        for use in uses.all():
            entered[use.user] |= uses.visibility.mask_of(use.owners)
        with_headers = {key for key, target in targets.items() if any(map(is_for_others, target.files))}
        for user, target in targets.items():
            for used in with_headers & target.uses if target.sources else ():
                is_used[user, used] |= bool(uses.visibility.brought_by[used] & entered[user])
    advisor = prepared.build.advisor
    assert isinstance(advisor, CMakeAdvisor)
    for user, used in sorted(is_used):
        if not is_used[user, used] and (place := advisor.place_of_link(user, used)):
            message = f"{user} links {used}, but includes no header of it or of what it passes on."
            yield ConfigFault((user, used), None, message, place=place)


RULE = rule_about_targets(
    read,
    summary="A CMake target may include only the headers of the targets that it links.",
    options={
        "build": Option("text", "The build folder. By default, the one with output of CMake's File API."),
        "owners": Option("pattern-table", "For some targets, the files that belong to them, whatever CMake says."),
        "unused": Option("flag", "Warn of links to targets of which no header is included.", default=False),
    },
    direct=False,
    example='build = "build"\nowners = { net = "include/net/" }',
    review=review,
    build_input=lambda project, options: build_input(project, options["build"]),
)
