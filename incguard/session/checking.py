"""One check of a project, from its releases to the result, against the baseline or an earlier state."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from incguard.engine.check_run import CheckRun, Scope
from incguard.engine.result import Finding, Result
from incguard.errors import IncguardError
from incguard.graph.release import Release
from incguard.session.combining import combine_results, is_about_config
from incguard.session.project import Project
from incguard.session.request import CheckOptions

# Baselines are a tenth of the start-up, so they are imported where a run has one.
if TYPE_CHECKING:
    from incguard.engine.baseline.file import Baseline
    from incguard.session.baselines import BaselineUpdate


class _Checked(NamedTuple):
    results: list[Result]  # one for each release
    update: BaselineUpdate | None = None  # if a baseline was used


def check_project(project: Project, releases: Sequence[Release], options: CheckOptions) -> Result:
    releases, newest = _among_all_releases(project, releases)
    checked = _check(project, releases, options, newest)
    result = combine_results(project, _as_named(project, checked.results, newest), options.strict)
    if result.graph.linking and any(finding.repair for finding in result.findings):
        from incguard.fixes.planning import with_fixes  # most runs have nothing to fix

        result = with_fixes(result, project.files, _knows_every_search_path(project), options.is_for_editor)
    if checked.update is None:
        return result
    name = _baseline_name(project, options)
    fixed = checked.update.fixed_findings(name, names_sites=len(releases) > 1)
    result = _with_more_findings(result, [*fixed, *checked.update.unknown_rule_findings(name)])
    return result._replace(notices=[*result.notices, *checked.update.notices()])


def check_releases(
    project: Project, releases: Sequence[Release], options: CheckOptions, newest: str | None
) -> list[Result]:
    """Each release's own result. `newest` is the project's newest release, if it has several."""
    return _check(project, releases, options, newest).results


def judge_for_baseline(
    project: Project, old: Baseline, path: str, rule_ids: Sequence[str]
) -> tuple[Result, BaselineUpdate]:
    """For `incguard baseline`. The findings go to the update, and the result has only the notices and failures."""
    from incguard.session.baselines import BaselineUpdate

    releases, newest = _among_all_releases(project, project.read_releases())
    project.refuse_hidden_configs()
    update = BaselineUpdate(project, old, path, rule_ids, is_recording=True)
    results = []
    for release in releases:
        run = CheckRun(release.graph, _scope(project, release, CheckOptions(rule_ids), newest))
        update.add(release, run.rule_results)
        result = _for_release(run.result(), release, newest)
        results.append(result._replace(findings=[]))
    return combine_results(project, _as_named(project, results, newest), strict=False), update


def _among_all_releases(project: Project, releases: Sequence[Release]) -> tuple[Sequence[Release], str | None]:
    """With the project's newest, if it has several. A release gets the same verdict when its folder is named."""
    newest = releases[-1].folder if len(releases) > 1 else None
    inputs = project.request.inputs
    names_folders = bool(inputs) and all(map(project.snapshot.is_folder, inputs)) and not project.reads_own_inputs
    if not names_folders or project.has_no_config or not all(release.folder for release in releases):
        return releases, newest
    from incguard.session.siblings import DocsByName  # a run on sources is spared it

    docs = DocsByName(project, [path for release in releases for path in release.graph.provenance.documents])
    whole = [release.as_whole_project() if docs.is_all_named(release) else release for release in releases]
    return whole, docs.newest or newest


def _as_named(project: Project, results: Sequence[Result], newest: str | None) -> Sequence[Result]:
    """One release of several needs no label, and cannot say what in the config the others need."""
    if newest is None or len(results) > 1:
        return results
    [result] = results
    findings = [finding for finding in result.findings if not is_about_config(project, result, finding)]
    return [result._replace(site=None, findings=findings)]


def _check(project: Project, releases: Sequence[Release], options: CheckOptions, newest: str | None) -> _Checked:
    project.refuse_hidden_configs()
    if options.since:
        return _check_since(project, releases, options, newest, options.since)
    baseline = _find_baseline(project, options)
    if baseline is not None:
        return _check_with_baseline(project, releases, options, newest, baseline)
    results = []
    for release in releases:
        run = CheckRun(release.graph, _scope(project, release, options, newest))
        results.append(_for_release(run.result(), release, newest))
    return _Checked(results)


def _check_since(
    project: Project, releases: Sequence[Release], options: CheckOptions, newest: str | None, since: str
) -> _Checked:
    # It is a tenth of the start-up, and most runs do not look back.
    from incguard.session.history import Earlier

    earlier = Earlier(project, since, releases)
    results = []
    for release in releases:
        scope = _scope(project, release, options, newest)
        run = CheckRun(release.graph, scope)
        result = earlier.result_since(release, run, scope, _softens_new_sources(project))
        results.append(_for_release(result, release, newest))
    return _Checked(results)


def _check_with_baseline(
    project: Project, releases: Sequence[Release], options: CheckOptions, newest: str | None, baseline: Baseline
) -> _Checked:
    from incguard.engine.baseline.ratchet import Ratchet
    from incguard.session.baselines import BaselineUpdate, tolerated_in
    from incguard.session.lapsed import ReleaseHistory

    def check(release: Release) -> CheckRun:
        return CheckRun(release.graph, _scope(project, release, options, newest))

    history = ReleaseHistory(project, baseline, check)
    rule_ids = options.rule_ids
    update = BaselineUpdate(project, baseline, project.baseline_path(options.baseline), rule_ids)
    results = []
    for release in releases:
        run = check(release)
        section, notices = tolerated_in(baseline, release, history.lapsed(release, run))
        softens = _softens_new_sources(project)
        ratchet = Ratchet(section.entries, softens, recorded_includes=section.includes, orders=section.orders)
        result = run.result(ratchet)
        result = result._replace(notices=[*result.notices, *notices])
        update.add(release, run.rule_results)
        results.append(_for_release(result, release, newest))
    return _Checked(results, update)


def _knows_every_search_path(project: Project) -> bool:
    """False if the config has a build with another search path than those that this run used."""
    with_folders = {name for name, table in project.config.variants.items() if table.get("include-dirs")}
    return with_folders <= project.context.settings.flags.keys()


def _softens_new_sources(project: Project) -> bool:
    return bool(project.config.setting("new-sources") == "warning")


def _with_more_findings(result: Result, findings: Sequence[Finding]) -> Result:
    """Each goes to the whole result, and to that of its release."""
    releases = []
    for release in result.releases:
        own = [finding for finding in findings if finding.site == release.site]
        releases.append(release._replace(findings=[*release.findings, *own]))
    return result._replace(findings=[*result.findings, *findings], releases=releases or ())


def _for_release(result: Result, release: Release, newest: str | None) -> Result:
    failures = release.graph.completeness.failures
    if failures and not release.graph.own_files:
        # What the rules say of an empty graph would only bury the reason.
        result = result._replace(findings=[], notices=[], failures=failures)
    if newest is None:
        return result
    return result._replace(site=release.folder)


def _scope(project: Project, release: Release, options: CheckOptions, newest: str | None) -> Scope:
    return project.scope(options.rule_ids)._replace(
        is_past_release=_is_past(release, newest),
        has_releases=newest is not None,
        explains_limits=options.explains_limits,
    )


def _is_past(release: Release, newest: str | None) -> bool:
    if newest is None:
        return False
    from incguard.readers.release_names import version_order  # a run on sources is spared it

    return version_order(release.folder or "") < version_order(newest)


def _find_baseline(project: Project, options: CheckOptions) -> Baseline | None:
    if not options.use_baseline:
        return None
    path = project.baseline_path(options.baseline)
    if project.snapshot.is_taken(path):
        from incguard.session.baselines import read_baseline

        return read_baseline(project.snapshot, path, _baseline_name(project, options))
    if options.baseline:
        raise IncguardError(f"{options.baseline}: no such baseline. `incguard baseline` writes one.")
    return None


def _baseline_name(project: Project, options: CheckOptions) -> str:
    path = project.baseline_path(options.baseline)
    return project.snapshot.relative(path, project.root) or path
