"""The one check of declared targets: a target may include its own files, and the headers of what it depends on."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from collections.abc import Set as AbstractSet
from functools import cached_property, partial
from typing import Any, NamedTuple

from incguard.checks.contract import (
    PREPARED,
    ConfigFault,
    Options,
    RuleType,
    Sight,
    Violation,
    Way,
    at_include,
    following,
)
from incguard.cpp.expression import Macros
from incguard.declared.project_files import ProjectFiles
from incguard.declared.switches import Line, Switches, read_switches
from incguard.declared.targets import Build, Configuration, Fault, Gap, Key, Owners, Target, bits_by_key, closures
from incguard.errors import did_you_mean, examples
from incguard.graph.model import POSSIBLE, Include
from incguard.graph.unknown import Cause, Unknown
from incguard.graph.view import View
from incguard.policy.options import Option

ALLOW = Option("table", "For some targets, others that they may include without depending on them.")
_MAX_REMEDIES = 5  # for one include, in a source that many targets compile
_EVERYTHING = -1  # all bits


class Allowance(NamedTuple):
    pair: tuple[str, str]  # the targets' names
    written: tuple[str, str]


class Prepared(NamedTuple):
    build: Build
    switches: Switches
    allowances: Sequence[Allowance]


def rule_about_targets(
    read: Callable[[ProjectFiles, View, Options], Build],
    options: Mapping[str, Option],
    direct: bool,
    full_name: Callable[[str], str] = str,
    review: Callable[[View, Options], Iterable[ConfigFault]] = lambda _view, _options: (),
    **fields: Any,
) -> RuleType:
    """`full_name` gives a target's name from any way to write it. `fields` are those of a `RuleType`."""

    def prepare(project: ProjectFiles, view: View, options: Options) -> Prepared:
        build = read(project, view, options)
        written = [(user, used) for user, names in (options["allow"] or {}).items() for used in names]
        allowances = [Allowance((full_name(user), full_name(used)), (user, used)) for user, used in written]
        return Prepared(build, read_switches(project, view, _all_targets(build)), allowances)

    return RuleType(
        options={**options, "allow": ALLOW},
        check=check,
        sight=partial(sight, direct=direct),
        across_contexts=True,
        prepare=prepare,
        review=lambda view, options: [*unused_allowances(view, options), *review(view, options)],
        targets=files_by_target,
        **fields,
    )


def check(view: View, options: Options) -> Iterator[Violation | Unknown]:
    prepared: Prepared = options[PREPARED]
    advisor = prepared.build.advisor
    allowed = {each.pair for each in prepared.allowances}
    found = [each for each in _find_gaps(view, prepared) if allowed.isdisjoint(each.pairs)]
    advice = advisor.advise({each.gap for each in found if each.is_certain})
    by_include: dict[Include, list[_Found]] = defaultdict(list)
    for each in found:
        by_include[each.use.include].append(each)
    for include, of_include in by_include.items():
        if certain := [each for each in of_include if each.is_certain]:
            yield _violation(view, certain, advice)
        else:
            first = min(of_include, key=lambda each: each.gap)
            pair = " -> ".join(first.pairs[0])
            detail = advisor.doubt(first.gap)
            yield Unknown(Cause.UNKNOWN_LINK, view.paths[include.source], include.line, detail, target=pair)
    yield from prepared.build.unknowns


def sight(options: Options, direct: bool) -> Sight:
    targets = _all_targets(options[PREPARED].build)
    judged = set().union(*(target.files | target.sources for target in targets if target.is_checked))
    by_names = any(each.goes_by_names for each in options[PREPARED].build.configurations)
    return following(None, direct, spellings=by_names, skips=lambda path: path not in judged)


def unused_allowances(view: View, options: Options) -> Iterator[ConfigFault]:
    prepared: Prepared = options[PREPARED]
    if not prepared.allowances:
        return
    needed = {pair for found in _find_gaps(view, prepared) for pair in found.pairs}
    names = {target.name for target in _all_targets(prepared.build)}
    for pair, (user, used) in prepared.allowances:
        if pair not in needed:
            hint = "".join(did_you_mean(name, names, cutoff=0.6) for name in pair if name not in names)
            yield ConfigFault(("allow", user), used, f"`allow` lets {user} use {used}, and nothing needs that.{hint}")


def files_by_target(prepared: Prepared, ids: Mapping[str, int]) -> dict[str, set[int]]:
    """A file of several targets goes with the first."""
    first: dict[str, str] = {}
    for target in sorted(_all_targets(prepared.build), key=lambda target: (target.is_guessed, target.name)):
        for path in target.files & ids.keys() if target.name else ():
            first.setdefault(path, target.name)
    files: dict[str, set[int]] = defaultdict(set)
    for path, name in first.items():
        files[name].add(ids[path])
    return dict(files)


def _all_targets(build: Build) -> list[Target]:
    return [target for configuration in build.configurations for target in configuration.targets.values()]


class _Found(NamedTuple):
    use: Use
    gap: Gap
    is_certain: bool
    pairs: list[tuple[str, str]]  # the user's name with each owner's
    uses: Uses


def _find_gaps(view: View, prepared: Prepared) -> Iterator[_Found]:
    for configuration in prepared.build.configurations:
        uses = Uses(view, configuration, prepared.switches)
        yield from _gaps_in(uses)


def _first_by_user(found: Iterable[_Found]) -> dict[str, _Found]:
    by_user: dict[str, _Found] = {}
    for each in sorted(found, key=lambda each: (each.pairs[0], each.gap.fault != Fault.UNDECLARED, each.gap)):
        by_user.setdefault(each.pairs[0][0], each)
    return by_user


def _message(found: Sequence[_Found], advice: Mapping[Gap, str], sources: AbstractSet[int] = frozenset()) -> str:
    """With a remedy for each target that needs one. With `sources`, only for the targets that reach it by those."""
    by_user = _first_by_user([each for each in found if not sources.isdisjoint(each.use.reached)] or found)
    message = ". ".join(advice[each.gap] for each in list(by_user.values())[:_MAX_REMEDIES])
    if others := list(by_user)[_MAX_REMEDIES:]:
        message += f". The same goes for {examples(others)}"
    return message


def _violation(view: View, found: Sequence[_Found], advice: Mapping[Gap, str]) -> Violation:
    """For one include."""
    first = next(iter(_first_by_user(found).values()))
    message = _message(found, advice)
    violation = at_include(first.use.include, message)._replace(
        shown_with=message,
        allowed_by_way_of=partial(first.uses.files_seen_by, first.use.user),
        message_for=partial(_message, found, advice),
    )
    includer = first.use.include.source
    if includer in first.use.starts or includer in first.uses.owners:
        return violation
    # The file has no owner, so the chains show whose business it is. A baseline tells a new one by its start.
    own = {file for each in found for file in each.use.reached if file in each.use.starts or file in each.uses.owners}
    between = set().union(*(each.use.reached for each in found)) - own
    return violation._replace(way=Way(view, own, between, between))


# What each target includes of others.


class Role:
    """Why a file's includes count against a target."""

    COMPILED = "compiled"
    EXPORTED = "exported"  # another target includes the file
    LISTED = "listed"  # no source of the target reaches it


class Use(NamedTuple):
    include: Include
    users: Owners  # any one of them may be allowed it
    role: str
    owners: Owners
    starts: AbstractSet[int]  # of the walk that found it
    reached: AbstractSet[int]  # by that walk: the user's files, and those with no owner

    @property
    def user(self) -> Key:
        return self.users[0]


class Uses:
    """In one configuration."""

    def __init__(self, view: View, configuration: Configuration, switches: Switches) -> None:
        self.view = view
        self.configuration = configuration
        self.targets = configuration.targets
        self._switches = switches
        self._lines_off: dict[object, set[Line]] = {}

    def all(self) -> list[Use]:
        uses: list[Use] = []
        compiled: set[int] = set()
        for key, target in self.targets.items():
            compiled |= self._walk((key,), Role.COMPILED, self._ids(target.sources), target.macros, uses)
        for key, target in self.targets.items():
            self._walk((key,), Role.LISTED, self._ids(target.files - target.textual) - compiled, target.macros, uses)
        exported = {} if self.configuration.goes_by_names else self._exported(uses)
        for givers, files in exported.items():
            self._walk(givers, Role.EXPORTED, files, self.targets[givers[0]].header_macros, uses)
        return uses

    def _exported(self, uses: Iterable[Use]) -> dict[Owners, set[int]]:
        """The files that other targets include, by those of their owners that such a target has them from."""
        exported: dict[Owners, set[int]] = defaultdict(set)
        for key, target in self.targets.items():
            exported[key,] |= self._ids(target.public)
        offered = self.owners.keys() - self._internal
        for use in [each for each in uses if each.include.target in offered]:
            path = self.view.paths[use.include.target]
            owners = [key for key in self.exporters(use) if path not in self.targets[key].textual]
            seen = self.visibility.seen_by(use.user, use.role)
            givers = [key for key in owners if self.visibility.mask_of([key]) & seen] or owners
            # A target that lists the headers of one that it depends on has what they need from that one.
            behind = [key for key in owners if any(key in self.targets[giver].headers_use for giver in givers)]
            if givers:
                exported[tuple(dict.fromkeys([*givers, *behind]))].add(use.include.target)
        return exported

    def exporters(self, use: Use) -> Owners:
        path = self.view.paths[use.include.target]
        return tuple(owner for owner in use.owners if path not in self.targets[owner].private)

    @cached_property
    def owners(self) -> dict[int, Owners]:
        owners: dict[int, Owners] = {}
        for key in sorted(self.targets):
            for file in self._ids(self.targets[key].files):
                owners[file] = (*owners.get(file, ()), key)
        return owners

    @cached_property
    def visibility(self) -> Visibility:
        return Visibility(self.targets, is_generous=False)

    def files_seen_by(self, user: Key) -> set[int]:
        seen = self.visibility.seen_by(user, Role.LISTED)
        return {file for file, owners in self.owners.items() if self.visibility.mask_of(owners) & seen}

    def owners_of(self, include: Include, user: Key) -> Owners:
        if self.view.paths[include.target] in self.targets[user].faked:
            return ()
        owners = self.owners.get(include.target, ())
        is_external = include.target in self.view.graph.externals
        is_by_name = is_external or (self.configuration.goes_by_names and user not in owners)
        if is_by_name or include.evidence == POSSIBLE:
            named = self.configuration.named.get((self.view.paths[include.source], include.spelling or ""), ())
            # Where the build has the header, a file that the include does not find is no way out.
            return named if named or is_by_name else owners
        return owners

    def _walk(self, users: Owners, role: str, starts: set[int], macros: Macros, uses: list[Use]) -> set[int]:
        """By way of the first user's files, and of those with no owner. The includes that leave go to `uses`."""
        view = self.view
        user = users[0]
        reached = set(starts)
        pending = sorted(starts)
        lines_off = self._switched_off(macros) if starts else ()
        while pending:
            for include in view.includes(pending.pop()):
                if (include.source, include.line) in lines_off:
                    continue
                owners = self.owners_of(include, user)
                is_anothers = bool(owners) and user not in owners
                if is_anothers and not self._is_within_another(include, user, owners):
                    uses.append(Use(include, users, role, owners, starts, reached))
                goes_on = not is_anothers or include.target in self._internal
                if goes_on and include.target not in reached and include.target in self._passable:
                    reached.add(include.target)
                    pending.append(include.target)
        return reached

    def _is_within_another(self, include: Include, user: Key, owners: Owners) -> bool:
        """From one of a library's internal headers to its others. Only the include that led in is the user's."""
        of_includer = self.owners.get(include.source, ())
        return include.source in self._internal and user not in of_includer and not set(owners).isdisjoint(of_includer)

    @cached_property
    def _internal(self) -> set[int]:
        return self._ids(path for target in self.targets.values() for path in target.internal)

    @cached_property
    def _passable(self) -> AbstractSet[int]:
        return frozenset() if self.configuration.goes_by_names else self.view.files

    def _switched_off(self, macros: Macros) -> set[Line]:
        setting = self._switches.setting(macros)
        if setting not in self._lines_off:
            self._lines_off[setting] = self._switches.lines_off(dict(setting)).union(self.configuration.lines_off)
        return self._lines_off[setting]

    def _ids(self, paths: Iterable[str]) -> set[int]:
        ids = self.view.graph.ids
        return {ids[path] for path in paths if path in ids}


class Visibility:
    """What each target may see, as a mask of targets. `is_generous` takes what is possible for real."""

    def __init__(self, targets: Mapping[Key, Target], is_generous: bool) -> None:
        self._targets = targets
        self._is_generous = is_generous
        self._bits = bits_by_key(targets)
        self._seen: dict[tuple[Key, str], int] = {}
        own = dict(self._bits)
        edges = {key: target.passes_on for key, target in targets.items()}
        for key, target in targets.items():
            if is_generous and target.may_pass_on:
                edges[key] = target.passes_on | target.may_use
                own[key] |= _EVERYTHING if target.may_use_anything else 0
        self.brought_by = closures(own, edges)

    def mask_of(self, keys: Iterable[Key]) -> int:
        return sum(self._bits[key] for key in keys)

    def seen_by(self, key: Key, role: str) -> int:
        if (key, role) not in self._seen:
            self._seen[key, role] = self._find(key, role)
        return self._seen[key, role]

    def _find(self, key: Key, role: str) -> int:
        target = self._targets[key]
        if self._is_generous and (target.may_use_anything or target.is_guessed):
            return _EVERYTHING
        used = set(target.may_use) if self._is_generous else set()
        if role != Role.EXPORTED:
            used |= target.uses
        if role != Role.COMPILED:
            used |= target.headers_use
        mask = self._bits[key]
        for other in used:
            mask |= self.brought_by.get(other, 0)
        return mask


def _gaps_in(uses: Uses) -> Iterator[_Found]:
    targets = uses.targets
    configuration = uses.configuration
    paths = uses.view.paths
    generous = Visibility(targets, is_generous=True)
    for use in uses.all():
        include = use.include
        if not targets[use.user].is_checked or _is_allowed(use, uses, uses.visibility) or _has_stand_in(use, uses):
            continue
        exporters = uses.exporters(use)
        fault = Fault.UNDECLARED if exporters else Fault.PRIVATE
        if use.role == Role.EXPORTED and _is_allowed(use._replace(role=Role.COMPILED), uses, uses.visibility):
            fault = Fault.NOT_PASSED_ON
        owners = exporters or use.owners
        is_external = include.target in uses.view.graph.externals
        header = (include.spelling or "") if is_external else paths[include.target]
        is_unsure = is_external and (paths[include.source], header) in configuration.unsure
        is_exported = use.role == Role.EXPORTED
        gap = Gap(configuration.name, use.user, owners, fault, is_exported, header, include.word, is_unsure)
        is_uncertain = (
            _is_allowed(use, uses, generous)
            or targets[use.user].is_guessed
            or all(targets[owner].is_guessed for owner in use.owners)
            or is_unsure
        )
        pairs = [(targets[use.user].name, targets[owner].name) for owner in owners]
        yield _Found(use, gap, not is_uncertain, pairs, uses)


def _is_allowed(use: Use, uses: Uses, visibility: Visibility) -> bool:
    judges = use.users
    if use.role == Role.LISTED:
        # No build shows whose business it is, so any owner will do.
        judges = uses.owners.get(use.include.source, judges)
    if not set(judges).isdisjoint(use.owners):
        return True
    wanted = visibility.mask_of(uses.exporters(use))
    return any(visibility.seen_by(judge, use.role) & wanted for judge in judges)


def _has_stand_in(use: Use, uses: Uses) -> bool:
    """One line means different files on different search paths. The target is judged by the best of those."""
    include = use.include
    if include.contexts is None or include.evidence == POSSIBLE:
        return False
    externals = uses.view.graph.externals
    for other in uses.view.includes(include.source):
        is_same_line = (other.line, other.spelling) == (include.line, include.spelling) and other.evidence != POSSIBLE
        if not is_same_line or other.target == include.target or other.target in externals:
            continue
        owners = uses.owners_of(other, use.user)
        if include.target in externals:
            # An owned header is judged in its place. One with no owner is not, so the failed search must count.
            stands_in = bool(owners)
        else:
            stands_in = not owners or _is_allowed(use._replace(include=other, owners=owners), uses, uses.visibility)
        if stands_in:
            return True
    return False
