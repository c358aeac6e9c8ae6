"""One check of a project, from its releases to the result, against the baseline or an earlier state."""

from __future__ import annotations

from collections.abc import Sequence

from incguard.engine.baseline.file import Baseline
from incguard.engine.baseline.ratchet import Ratchet
from incguard.engine.check_run import CheckRun, Scope
from incguard.engine.result import Result
from incguard.errors import IncguardError
from incguard.readers.release_names import version_order
from incguard.readers.releases import Release
from incguard.session.baselines import BaselineUpdate, baseline_path, read_baseline, tolerated_in
from incguard.session.combining import combine_results
from incguard.session.project import Project
from incguard.session.request import CheckOptions


def check_project(project: Project, releases: Sequence[Release], options: CheckOptions) -> Result:
    newest = releases[-1].folder if len(releases) > 1 else None
    results, update = _check(project, releases, options, newest)
    result = combine_results(project, results, options.strict)
    if update is None:
        return result
    fixed = list(update.fixed_findings(_baseline_name(project, options), names_sites=newest is not None))
    own_results = [
        own._replace(findings=[*own.findings, *(finding for finding in fixed if finding.site == own.site)])
        for own in result.releases
    ]
    return result._replace(
        findings=[*result.findings, *fixed],
        notices=[*result.notices, *update.notices()],
        releases=own_results or (),
    )


def check_releases(
    project: Project, releases: Sequence[Release], options: CheckOptions, newest: str | None
) -> list[Result]:
    """Each release's own result. `newest` is the project's newest release, if it has several."""
    return _check(project, releases, options, newest)[0]


def judge_for_baseline(project: Project, old: Baseline, rule_ids: Sequence[str]) -> tuple[Result, BaselineUpdate]:
    releases = project.read_releases()
    project.refuse_hidden_configs()
    newest = releases[-1].folder if len(releases) > 1 else None
    update = BaselineUpdate(project, old, rule_ids, is_recording=True)
    results = []
    for release in releases:
        judge = CheckRun(release.graph, _scope(project, release, rule_ids, newest))
        update.add(release, judge.rule_results)
        results.append(_named(judge.result(), release, newest)._replace(findings=[]))
    return combine_results(project, results, strict=False), update


def _check(
    project: Project, releases: Sequence[Release], options: CheckOptions, newest: str | None
) -> tuple[list[Result], BaselineUpdate | None]:
    project.refuse_hidden_configs()
    soften_new_sources = project.config.setting("new-sources") == "warning"
    earlier = baseline = update = None
    if options.since:
        # It is a tenth of the start-up, and most runs do not look back.
        from incguard.session.history import Earlier

        earlier = Earlier(project, options.since, releases)
    elif (baseline := _baseline(project, options)) is not None:
        update = BaselineUpdate(project, baseline, options.rule_ids)
    results = []
    for release in releases:
        scope = _scope(project, release, options.rule_ids, newest)
        judge = CheckRun(release.graph, scope)
        if earlier:
            result = earlier.result_since(release, judge, scope, soften_new_sources)
        elif baseline is not None and update:
            result = _result_with_baseline(release, judge, baseline, soften_new_sources)
            update.add(release, judge.rule_results)
        else:
            result = judge.result()
        results.append(_named(result, release, newest))
    return results, update


def _result_with_baseline(release: Release, judge: CheckRun, baseline: Baseline, soften_new_sources: bool) -> Result:
    section, notice = tolerated_in(baseline, release.folder)
    result = judge.result(Ratchet(section.entries, soften_new_sources, recorded_includes=section.includes or None))
    return result._replace(notices=[*result.notices, notice]) if notice else result


def _named(result: Result, release: Release, newest: str | None) -> Result:
    if not release.graph.own_files and release.graph.completeness.failures:
        # What the rules say of an empty graph would only bury the reason.
        result = result._replace(findings=[], notices=[], failures=release.graph.completeness.failures)
    return result if newest is None else result._replace(site=release.folder)


def _scope(project: Project, release: Release, rule_ids: Sequence[str], newest: str | None) -> Scope:
    is_past = newest is not None and version_order(release.folder or "") < version_order(newest)
    return project.scope(rule_ids)._replace(is_past_release=is_past)


def _baseline(project: Project, options: CheckOptions) -> Baseline | None:
    if not options.use_baseline:
        return None
    path = baseline_path(project, options.baseline)
    if project.snapshot.is_taken(path):
        return read_baseline(project.snapshot, path, _baseline_name(project, options))
    if options.baseline:
        raise IncguardError(f"{options.baseline}: no such baseline. `incguard baseline` writes one.")
    return None


def _baseline_name(project: Project, options: CheckOptions) -> str:
    path = baseline_path(project, options.baseline)
    return project.snapshot.relative(path, project.root) or path
