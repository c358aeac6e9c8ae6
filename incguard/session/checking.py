"""One check of a project, from its releases to the result, against the baseline or an earlier state."""

from __future__ import annotations

from collections.abc import Sequence

from incguard.engine.check_run import CheckRun, Scope, apply_rules, result_of
from incguard.engine.result import Finding, Result
from incguard.errors import IncguardError
from incguard.fixes.planning import with_fixes
from incguard.graph.model import Notice
from incguard.graph.release import Release
from incguard.past.baseline_file import Baseline
from incguard.past.before import Before, only_new
from incguard.readers.release_names import version_order
from incguard.session.baselines import BaselineUpdate, ReleaseHistory, read_baseline, tolerated_in
from incguard.session.combining import combine_results, is_about_config
from incguard.session.history import Earlier
from incguard.session.project import Project
from incguard.session.request import CheckOptions
from incguard.session.siblings import DocsByName


def check_project(project: Project, options: CheckOptions, given: Sequence[Release] = ()) -> Result:
    """A whole check. `given` are graphs that were read earlier, to use in place of the project's inputs."""
    releases = given or project.read_releases()  # for sources, see `link.reader.read_sources`
    releases, newest = _among_all_releases(project, releases)
    past = _find_past(project, releases, options, newest)
    results = [_check_release(project, release, options, newest, past) for release in releases]
    result = combine_results(project, _as_named(project, results, newest), options.strict)
    result = _with_fixes(project, result, options)
    return past.with_remarks(result) if past else result


def check_releases(
    project: Project, releases: Sequence[Release], options: CheckOptions, newest: str | None
) -> list[Result]:
    """Each release's own result. `newest` is the project's newest release, if it has several."""
    past = _find_past(project, releases, options, newest)
    return [_check_release(project, release, options, newest, past) for release in releases]


def _check_release(
    project: Project, release: Release, options: CheckOptions, newest: str | None, past: Earlier | _Baselined | None
) -> Result:
    scope = _scope(project, release, options, newest)
    run = apply_rules(release.graph, past.scope_for_today(scope) if isinstance(past, Earlier) else scope)
    before, notices = past.before(release, run) if past else (None, ())
    result = only_new(run, before) if before else result_of(run)
    return _for_release(result._replace(notices=[*result.notices, *notices]), release, newest)


def judge_for_baseline(
    project: Project, old: Baseline, path: str, rule_ids: Sequence[str]
) -> tuple[Result, BaselineUpdate]:
    """For `incguard baseline`. The findings go to the update, and the result has only the notices and failures."""
    releases, newest = _among_all_releases(project, project.read_releases())
    project.refuse_hidden_configs()
    update = BaselineUpdate(project, old, path, rule_ids, is_recording=True)
    results = []
    for release in releases:
        run = apply_rules(release.graph, _scope(project, release, CheckOptions(rule_ids), newest))
        update.add(release, run.rule_results)
        result = _for_release(result_of(run), release, newest)
        results.append(result._replace(findings=[]))
    return combine_results(project, _as_named(project, results, newest), strict=False), update


def _among_all_releases(project: Project, releases: Sequence[Release]) -> tuple[Sequence[Release], str | None]:
    """With the project's newest, if it has several. A release gets the same verdict when its folder is named."""
    newest = releases[-1].folder if len(releases) > 1 else None
    inputs = project.request.inputs
    names_folders = bool(inputs) and all(map(project.snapshot.is_folder, inputs)) and not project.reads_own_inputs
    if not names_folders or project.has_no_config or not all(release.folder for release in releases):
        return releases, newest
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


def _find_past(
    project: Project, releases: Sequence[Release], options: CheckOptions, newest: str | None
) -> Earlier | _Baselined | None:
    project.refuse_hidden_configs()
    if options.since:
        return Earlier(project, options.since, releases)
    if not options.use_baseline:
        return None
    path = project.baseline_path(options.baseline)
    if project.snapshot.is_taken(path):
        return _Baselined(project, path, options, newest, names_sites=len(releases) > 1)
    if options.baseline:
        raise IncguardError(f"{options.baseline}: no such baseline. `incguard baseline` writes one.")
    return None


class _Baselined:
    """The past as a baseline file has it."""

    def __init__(
        self, project: Project, path: str, options: CheckOptions, newest: str | None, names_sites: bool
    ) -> None:
        def check(release: Release) -> CheckRun:
            return apply_rules(release.graph, _scope(project, release, options, newest))

        self._name = project.snapshot.relative(path, project.root) or path
        self._names_sites = names_sites
        self._history = ReleaseHistory(project, check)
        self._update = BaselineUpdate(
            project, read_baseline(project.snapshot, path, self._name), path, options.rule_ids
        )

    def before(self, release: Release, run: CheckRun) -> tuple[Before, Sequence[Notice]]:
        self._update.add(release, run.rule_results)
        baseline = self._update.old
        section, notices = tolerated_in(baseline, release, self._history.lapsed(baseline, release, run))
        return Before(section.entries, includes=section.includes, orders=section.orders), notices

    def with_remarks(self, result: Result) -> Result:
        """On the entries that are no longer needed, once all the releases have been checked."""
        fixed = self._update.fixed_findings(self._name, self._names_sites)
        result = _with_more_findings(result, [*fixed, *self._update.unknown_rule_findings(self._name)])
        return result._replace(notices=[*result.notices, *self._update.notices()])


def _with_fixes(project: Project, result: Result, options: CheckOptions) -> Result:
    if result.graph.linking and any(finding.repair for finding in result.findings):
        return with_fixes(result, project.files, _knows_every_search_path(project), options.is_for_editor)
    return result


def _knows_every_search_path(project: Project) -> bool:
    """False if the config has a build with another search path than those that this run used."""
    with_folders = {name for name, table in project.config.variants.items() if table.get("include-dirs")}
    return with_folders <= project.context.settings.flags.keys()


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
    return version_order(release.folder or "") < version_order(newest)
