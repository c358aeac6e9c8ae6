"""forbidden: some files must not pull in some others."""

from __future__ import annotations

from collections.abc import Iterator
from collections.abc import Set as AbstractSet

from incguard.checks.contract import (
    DIRECT,
    THROUGH,
    Options,
    RuleType,
    Sight,
    Violation,
    Way,
    at_include,
    bound,
    files_of,
    following,
)
from incguard.graph import walks
from incguard.graph.endings import is_module_interface
from incguard.graph.model import Include
from incguard.graph.view import View
from incguard.policy.options import Option
from incguard.policy.selection import Selection


def check(view: View, options: Options) -> Iterator[Violation]:
    for origin in options["from"].split():
        yield from _violations(view.direct if options["direct"] else view, origin, options)


def sight(options: Options) -> Sight:
    return following([options["from"]], options["direct"], goals=[options["to"]], through=options["through"])


def _violations(view: View, origin: Selection, options: Options) -> Iterator[Violation]:
    """For one value of the rule's captures."""
    banned: Selection = options["to"].bind(origin.binding)
    wrappers = files_of(bound(options["through"], origin.binding))
    sources = (origin.files & view.files) - wrappers
    region, chain_view = (sources, view) if options["direct"] else _explore(view, sources, banned, wrappers)
    hits = [each for each in banned.hits_in(view, region) if each.target not in wrappers]
    bad_includes = [include for include in hits if not _is_spared(view, include, banned)]
    way = None
    if bad_includes and not options["direct"]:
        passable = region - sources
        between = walks.reach(chain_view.includers, {include.source for include in bad_includes}, passable)
        way = Way(chain_view, sources, passable, between - sources)
    for include in bad_includes:
        violation = at_include(include, _message(origin, banned, include.word))
        yield violation._replace(way=way, allowed_by_way_of=lambda: wrappers)


def _explore(
    view: View, sources: AbstractSet[int], banned: Selection, wrappers: AbstractSet[int]
) -> tuple[AbstractSet[int], View]:
    """The files whose includes count, and the view in which to trace chains: none runs through a banned include."""
    if banned.by_spelling:
        # The same file may be banned under one spelling and a stepping stone under another.
        chain_view = view.without(banned.hits_in(view, view.reach(sources)))
        return walks.reach(chain_view.targets, sources, avoiding=wrappers), chain_view
    region = walks.reach(view.targets, sources, avoiding=banned.files | wrappers)
    if sources.isdisjoint(banned.files):
        return region, view
    return region, view.without(banned.hits_in(view, region))


def _is_spared(view: View, include: Include, banned: Selection) -> bool:
    """A ban on *.cpp is against compiling a source twice, which importing its module does not do."""
    if include.form != "module" or is_module_interface(view.paths[include.target]):
        return False
    return all(term.text.startswith("*.") for term in banned.selector.leaves() if not term.negated)


def _message(origin: Selection, banned: Selection, verb: str) -> str:
    if origin.selector.takes_everything:
        return f"no file may {verb} {banned.label}"
    return f"{origin.label} must not {verb} {banned.label}"


RULE = RuleType(
    summary="Some files must not pull in some others, directly or through any chain.",
    options={
        "from": Option("patterns", "The files that the rule protects.", required=True),
        "to": Option("patterns", "What they must not pull in.", required=True),
        "direct": DIRECT,
        "through": THROUGH,
    },
    check=check,
    sight=sight,
    example='from = "src/cl/"\nto = "src/neon/"',
)
