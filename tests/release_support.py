"""Results for releases side by side, put together from small graphs."""

from limit_support import chain_of, graph_of, scope_of
from support import NO_NEON, rule

from incguard.engine.check_run import apply_rules, result_of
from incguard.engine.result import UNUSED, WARNING, Finding

CLEAN = [("cl/a.cpp", "common/util.h"), ("neon/n.cpp", "neon/n.h")]
DEEP = [*chain_of("x.c", "top.h", "mid.h", "low.h", "base.h"), ("y.c", "top.h")]
LEAKING = [*CLEAN, ("common/util.h", "neon/n.h")]
CONFIG = rule("max-depth", "deep", limit=2, severity="warning") + NO_NEON


def release(site, pairs):
    result = result_of(apply_rules(graph_of(pairs), scope_of(CONFIG)))
    return result._replace(site=site, findings=[finding._replace(site=site) for finding in result.findings])


def unreadable(site):
    return release(site, CLEAN)._replace(graph=graph_of([]), failures=[f"{site}/: a page is cut off"])


def together(*releases):
    findings = [finding for each in releases for finding in each.findings]
    failures = [failure for each in releases for failure in each.failures]
    return releases[-1]._replace(findings=findings, failures=failures, site=None, releases=releases)


def with_config_warning(result):
    warning = Finding("deep", UNUSED, WARNING, "this exception has no effect", "incguard.toml", 3)
    return result._replace(findings=[*result.findings, warning])
