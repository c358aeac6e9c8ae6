"""The lines of config that decide a rule where files with no folder do not. Each is run before it is offered."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from incguard.checks import rule_type
from incguard.engine.result import Result
from incguard.engine.runner import RuleResult, Runner, distinct
from incguard.errors import plural
from incguard.graph.names import name_of, shows_folder, unnumbered
from incguard.graph.unknown import Cause
from incguard.policy.config import Config
from incguard.policy.options import listed
from incguard.policy.selection import Matcher, Selection
from incguard.policy.selectors import parse_selector
from incguard.policy.suggestions import find_prefix, names_like
from incguard.policy.writing import inline_toml, literal_pattern, toml_key, toml_pair
from incguard.unknowns.doubts import Unplaced


def folder_remedy(results: Sequence[RuleResult], config: Config, runner: Runner) -> tuple[list[str], set[Unplaced]]:
    """Lines to follow the message, and the files that they leave. Lines that are indented further are TOML."""
    namer = _Namer(config, runner.matcher)
    lines = []
    unplaced: set[Unplaced] = set()
    for result in results:
        values = _options_with_names(result, namer)
        tried = runner.run([config.rule_with(result.rule, values)])[0] if values else result
        more = len(distinct(tried.violations)) - len(distinct(result.violations))
        is_decided = all(doubt.cause != Cause.NO_FOLDER for doubt in tried.doubts)
        is_better = more > 0 or is_decided or len(_unplaced(tried)) < len(_unplaced(result))
        if not is_better or tried.refusal:
            unplaced |= _unplaced(result)
            continue
        outcome = f", which gives {plural(more, 'finding')}" if more > 0 else ""
        rule = f"the rule '{result.rule.id}'" if len(results) > 1 else "the rule"
        lines.append(f"  Or go by the files' names too{outcome}. Put this in {rule}, in place of what it has:")
        lines += [f"    {toml_key(name)} = {inline_toml(value)}" for name, value in values.items()]
        unplaced |= _unplaced(tried)
    if lines:
        lines.append("  A file with no folder and none of these names then counts as being elsewhere.")
    if lines and unplaced:
        lines.append("  The names do not decide it all, so you need `settled` too.")
    return lines, unplaced


def with_rows_to_settle(failures: Sequence[str], results: Iterable[Result], config: Config) -> Sequence[str]:
    """A config has one `settled`, so the rows for all rules and releases are given once, after the last failure."""
    unplaced = {each for result in results for failure in result.failures for each in result.unplaced.get(failure, ())}
    if not unplaced:
        return failures
    place = "the list `settled` in the config" if config.setting("settled") else "the top of the config"
    advice = f"  To use `settled`, look where these are. For those that the rule allows, add this to {place}:"
    return [*failures[:-1], "\n".join([failures[-1], advice, *_settled_lines(unplaced, config)])]


def _unplaced(result: RuleResult) -> set[Unplaced]:
    return {each for doubt in result.doubts for each in doubt.unplaced}


def _settled_lines(unplaced: Iterable[Unplaced], config: Config) -> list[str]:
    names: dict[tuple[str, ...], set[str]] = {}
    for each in unplaced:
        names.setdefault(each.patterns, set()).add(literal_pattern(unnumbered(each.file)))
    rows = [toml_pair(patterns, sorted(names[patterns])) for patterns in sorted(names)]
    lines = "\n".join(rows).split("\n")
    if config.setting("settled"):
        return lines
    return ["    settled = [", *(f"    {line}" for line in lines), "    ]"]


def _options_with_names(result: RuleResult, namer: _Namer) -> dict[str, Any]:
    """Those that would change, as they are written in a config."""
    options = rule_type(result.rule.type).options
    rewriters = {"patterns": namer.patterns, "members": namer.members, "layers": namer.layers}
    values = {}
    for name, declared_at in result.rule.options_declared_at.items():
        if rewrite := rewriters.get(options[name].kind):
            values[name] = rewrite(declared_at.value)
    return {name: value for name, value in values.items() if value != result.rule.options_declared_at[name].value}


class _Namer:
    """Adds to each folder in an option the names of its files."""

    def __init__(self, config: Config, matcher: Matcher) -> None:
        self._groups = config.groups
        self._matcher = matcher
        graph = matcher.graph
        self._paths = graph.paths
        self._placed = graph.own_files - graph.name_only

    def layers(self, written: list[Any]) -> list[Any]:
        layers = []
        for layer in written:
            if isinstance(layer, dict):
                layers.append({"independent": self.members(layer["independent"])})
            else:
                layers += self._entry(layer)
        return layers

    def members(self, written: str | list[Any]) -> str | list[Any]:
        members = []
        exclusions = [entry for entry in listed(written) if isinstance(entry, str) and entry.startswith("!")]
        for entry in listed(written):
            members += self._entry(entry)
            if entry not in exclusions:
                members += self._captured_entries([*listed(entry), *exclusions])
        return written if members == listed(written) else members

    def patterns(self, written: str | list[str]) -> str | list[str]:
        patterns = []
        for text in listed(written):
            sign = "!" if text.startswith("!") else ""
            names = [sign + name for name in self._names(self._select([text.removeprefix("!")]))]
            patterns += [text, *(name for name in names if name not in listed(written))]
        return written if patterns == listed(written) else patterns

    def _entry(self, entry: str | list[str]) -> list[Any]:
        """What stands for it in a list of members or layers, where a lone `!` pattern applies to all."""
        if isinstance(entry, str) and entry.startswith("!"):
            return listed(self.patterns(entry))
        return [self.patterns(entry)]

    def _captured_entries(self, patterns: list[str]) -> list[list[str]]:
        """An entry that repeats a captured folder joins that member."""
        entry = self._select(patterns)
        parts = entry.split() if entry.selector.captures else []
        return [[part.first_folder, *names] for part in parts if (names := self._names(part))]

    def _names(self, selection: Selection) -> list[str]:
        if not selection.undecided or selection.has_free_capture:
            return []
        folder = selection.first_folder
        unplaced = sorted(unnumbered(self._paths[file]) for file in selection.undecided)
        own = [self._paths[file] for file in selection.files & self._placed]
        if not own and any(shows_folder(path, folder) for path in unplaced):
            # Names would stand for the folder, and its other files would go unchecked.
            return []
        own = own or names_like(folder, unplaced)
        others = [self._paths[file] for file in self._placed - selection.files]
        others += [path for path in unplaced if "/" in path and not shows_folder(path, folder)]
        prefix = find_prefix(folder, own, others)
        if prefix is None:
            return []
        if prefix.fits_every_header:
            return [prefix.pattern]
        # The pattern would be taken to tell all of the folder's headers.
        by_prefix = parse_selector([prefix.pattern], {})
        return [literal_pattern(name_of(path)) for path in unplaced if by_prefix.accepts(path)]

    def _select(self, patterns: list[str]) -> Selection:
        return self._matcher.select(parse_selector(patterns, self._groups))
