"""Rule types as a plug-in would have them. They use the public API alone, and know nothing of unknowns."""

from importlib.metadata import EntryPoint, EntryPoints

from incguard import Option, RuleType, Violation, checks

ENDS = {name: Option("patterns", "Files.", required=True) for name in ("from", "to")}


def _never_reaches(view, options):
    for file in options["from"].files & view.files:
        if not view.reach([file]).isdisjoint(options["to"].files):
            yield Violation(file, "it reaches what it must not")


def _never_includes(view, options):
    for include in view.includes_in(options["from"].files):
        if options["to"].hits(include):
            yield Violation(include.source, "it includes what it must not", include)


def _always_reaches(view, options):
    for file in options["from"].files & view.files:
        if view.reach([file]).isdisjoint(options["to"].files):
            yield Violation(file, "it does not reach what it must")


def _few_includers(view, options):
    for file in options["to"].files:
        if (count := len(options["from"].files & set(view.includers[file]))) > 1:
            yield Violation(file, "too many include it", value=count, limit=1)


never_reaches = RuleType("A ban on chains, with no chain shown.", ENDS, _never_reaches)
never_includes = RuleType("A ban on includes.", ENDS, _never_includes)
always_reaches = RuleType("A demand.", ENDS, _always_reaches, is_about_absence=True)
few_includers = RuleType("A limit.", ENDS, _few_includers)
NAMES = ("never_reaches", "never_includes", "always_reaches", "few_includers")


def install(monkeypatch):
    points = EntryPoints(EntryPoint(name, f"{__name__}:{name}", checks.ENTRY_POINT_GROUP) for name in NAMES)
    monkeypatch.setattr(checks, "_entry_points", lambda: points)
