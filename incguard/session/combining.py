"""One result from those of a project's releases."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import TypeVar

from incguard.declared.deps import NAME as DEPS_NAME
from incguard.declared.ros import manifest_paths
from incguard.engine.folder_remedy import with_rows_to_settle
from incguard.engine.result import UNUSED, Finding, Result
from incguard.errors import examples
from incguard.fs.paths import command_line
from incguard.fs.snapshot import Tree
from incguard.graph.model import IncludeGraph, Notice, Reading
from incguard.graph.names import name_of
from incguard.policy.config import CONFIG_NAMES
from incguard.readers.bazel.build_files import is_build_file, workspace_markers
from incguard.session.project import Project

Item = TypeVar("Item", bound=Hashable)

_NO_CONFIG = Notice(
    "no-config",
    "There is no incguard.toml, so only include cycles were checked. `incguard init` writes rules for this project, "
    "and `incguard rules` lists the packs that --config takes.",
)


def combine_results(project: Project, results: Sequence[Result], strict: bool) -> Result:
    """`results` are oldest first, and have a `site` if the project has several releases."""
    results = [result._replace(strict=strict) for result in results]
    if len(results) == 1 and results[0].site is None:
        combined = results[0]
    else:
        combined = _side_by_side(project, results)
    combined = combined._replace(failures=with_rows_to_settle(combined.failures, results, project.config))
    if project.has_no_config:
        return combined._replace(notices=[*combined.notices, *_no_config_notices(project, combined.graph)])
    return combined._replace(notices=[*combined.notices, *_unread_config_notices(project)])


def is_about_config(project: Project, result: Result, finding: Finding) -> bool:
    if finding.type != UNUSED:
        return False
    config_paths = {document.real_path for document in project.config.documents}
    return finding.path == result.config or os.path.join(project.root, finding.path) in config_paths


def _no_config_notices(project: Project, graph: IncludeGraph) -> Iterator[Notice]:
    yield _NO_CONFIG
    request = project.request
    # Many inputs would bury the command.
    inputs = [] if request.inputs_are_staged or len(request.inputs) > 1 else request.inputs
    options = {"-I": request.include_dirs, "-D": request.defines, "-U": request.undefines}
    flags = [flag + value for flag, values in options.items() for value in values]
    if request.source_root:
        flags += ["--source-root", request.source_root]
    for name, subject in fitting_packs(project, graph):
        command = command_line("incguard", "check", "--config", name, *flags, *inputs)
        yield Notice("fitting-pack", f"The pack {name} fits this project. `{command}` checks {subject}.")


def _unread_config_notices(project: Project) -> Iterator[Notice]:
    """A warning says what to put in the config, and with a pack that would have no effect."""
    pack = project.request.config
    if project.config.document.is_pack and project.snapshot.is_file(os.path.join(project.root, CONFIG_NAMES[0])):
        remedy = f'To use both, leave out --config, and have "{pack}" in its `extends`.'
        yield Notice("config-not-read", f"{CONFIG_NAMES[0]} was not read, since --config names a pack. {remedy}")


def _side_by_side(project: Project, results: Sequence[Result]) -> Result:
    releases = []
    about_config = []
    for result in results:
        about_config.append([finding for finding in result.findings if is_about_config(project, result, finding)])
        own = [finding for finding in result.findings if not is_about_config(project, result, finding)]
        releases.append(result._replace(findings=[finding._replace(site=result.site) for finding in own]))
    dead = _dead_in_all(about_config)
    notices = _sites_by_item(results, lambda result: result.notices)
    failures = _sites_by_item(results, lambda result: result.failures)
    return results[-1]._replace(
        findings=[finding for release in releases for finding in release.findings] + dead,
        notices=[_notice_about(notice, sites, len(results)) for notice, sites in notices.items()],
        failures=[f"In {examples(sites)}: {failure}" for failure, sites in failures.items()],
        moot_failures={rule: failure for result in results for rule, failure in result.moot_failures.items()},
        baselined=sum(result.baselined for result in results),
        suppressed=sum(result.suppressed for result in results),
        site=None,
        releases=releases,
    )


def _dead_in_all(findings_by_release: Sequence[list[Finding]]) -> list[Finding]:
    """In the newest release's words. A pattern or an exception that some release needs is not dead."""
    dead = findings_by_release[-1]
    for findings in findings_by_release:
        dead_here = {(finding.rule, finding.line, finding.about) for finding in findings}
        dead = [finding for finding in dead if (finding.rule, finding.line, finding.about) in dead_here]
    return dead


def _sites_by_item(results: Sequence[Result], items_of: Callable[[Result], Iterable[Item]]) -> dict[Item, list[str]]:
    """Each item once, with the names of the releases that have it."""
    sites: dict[Item, list[str]] = {}
    for result in results:
        for item in items_of(result):
            sites.setdefault(item, []).append(f"{result.site}/")
    return sites


def _notice_about(notice: Notice, sites: Sequence[str], release_count: int) -> Notice:
    if len(sites) == release_count:
        return notice
    return Notice(notice.code, f"In {examples(sites)}: {notice.message}")


# The built-in packs that are made for a project like this one.

ARM_NN = "armnn"
# The second is for docs that give no folders.
_ARM_NN_FILE = (
    r"(^|/)src/backends/(cl/(.*/)?Cl|neon/(.*/)?Neon|reference/(.*/)?Ref)[A-Z][^/]*$"
    r"|^(Cl|Neon)[A-Z]\w*Workload\.[ch]pp$"
)
_PRIVATE_FOLDERS = ("src/", "source/", "lib/", "private/", "internal/")


def fitting_packs(project: Project, graph: IncludeGraph) -> Iterator[tuple[str, str]]:
    """Each with what it checks. Those that fit any project are left out."""
    paths = [graph.paths[file] for file in graph.own_files]
    if is_arm_nn(graph):
        yield ARM_NN, "that Arm NN's backends keep apart"
    if not Reading.ALL.isdisjoint(graph.provenance.readings):
        if has_include_rules(project.tree):
            yield "chromium", "the rules of the DEPS files"
        if is_built_by_cmake(project.tree):
            yield "cmake", "that each target of a configured build includes only what it links"
        if is_built_by_bazel(project.tree):
            yield "bazel", "that each target includes only its direct deps"
        if has_ros_packages(project.tree):
            yield "ros", "that each package includes only what its package.xml depends on"
    if any(path.startswith("include/") for path in paths) and any(path.startswith(_PRIVATE_FOLDERS) for path in paths):
        yield "public-headers", "that include/ pulls in nothing private"


def is_arm_nn(graph: IncludeGraph) -> bool:
    # The first test is the quick one, and there may be 100,000 files.
    return any(re.search(_ARM_NN_FILE, path) for path in graph.paths if "backends/" in path or "Workload" in path)


def has_include_rules(tree: Tree) -> bool:
    deps_files = [path for path in tree.files if path.endswith(DEPS_NAME) and name_of(path) == DEPS_NAME]
    return any(b"include_rules" in tree.read(path) for path in deps_files)


def is_built_by_cmake(tree: Tree) -> bool:
    return "CMakeLists.txt" in tree.files


def is_built_by_bazel(tree: Tree) -> bool:
    """A workspace further down is more often a library that was copied in."""
    return any("/" not in path for path in workspace_markers(tree)) and any(map(is_build_file, tree.files))


def has_ros_packages(tree: Tree) -> bool:
    return any(re.search(rb"<package(\s+format|\s*>)", tree.read(path)) for path in manifest_paths(tree))
