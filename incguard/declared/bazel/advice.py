"""For each gap, the label to add and the command that adds it, or else why Bazel would refuse that."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import cached_property

from incguard.declared.targets import Fault, Gap, Key, bits_by_key, closures, cycles_among
from incguard.fs.paths import command_line
from incguard.graph.names import without_ending
from incguard.readers.bazel.query import COMMAND
from incguard.readers.bazel.rules import CC_KINDS, DEPS, UNKNOWN, Label, Origin, Rule, Workspaces

_PRIVATE = "//visibility:private"
_PLATFORMS = "target_compatible_with"
_IN_MACRO = ", by way of the macro that is called there"


class BazelAdvisor:
    """`why_unknown` is by a target's key, or by those of a user and an owner."""

    def __init__(self, workspaces: Workspaces, why_unknown: Mapping[Key, str], has_query: bool) -> None:
        self._workspaces = workspaces
        self._rules = {str(label): rule for label, rule in workspaces.rules.items()}
        self._why_unknown = why_unknown
        self._has_query = has_query

    def advise(self, gaps: Collection[Gap]) -> dict[Gap, str]:
        if not gaps:
            return {}
        owners = {gap: self._best_owner(gap) for gap in gaps}
        edges = {key: set(used) for key, used in self._edges.items()}
        # The commands must be accepted together too.
        for gap, owner in owners.items():
            edges[gap.user].update([owner] if gap.fault == Fault.UNDECLARED else [])
        cycles = cycles_among(edges)
        return {gap: self._message(gap, owner, owner in cycles[gap.user]) for gap, owner in owners.items()}

    def doubt(self, gap: Gap) -> str:
        keys = [*(f"{gap.user} {owner}" for owner in gap.owners), gap.user, *gap.owners]
        key = next((each for each in keys if each in self._why_unknown), "")
        return f"{gap.user} may lack a dependency for {gap.header}: {self.explain(key)}"

    def explain(self, key: Key) -> str:
        remedy = f"For the exact answer, run `{COMMAND} > targets.json`, and set the rule's `query` to that file."
        if self._has_query:
            remedy = "If the query covers all packages, look yourself, and add an exception."
        return f"{self._why_unknown.get(key, 'a macro may have made more targets')}. {remedy}"

    def _message(self, gap: Gap, owner: Key, closes_cycle: bool) -> str:
        user = self._rules[gap.user]
        if owner not in self._rules:
            return (
                f"{gap.user} {gap.verb}s a file that no target lists: add it to the srcs of {gap.user} at "
                f"{_place(user)}, or to the hdrs of a dependency"
            )
        used = self._rules[owner]
        if gap.fault == Fault.PRIVATE:
            return (
                f"{gap.user} {gap.verb}s a file that is private to {owner}: do without it, or move it from srcs to "
                f"{'the hdrs of a library' if _is_program(used) else 'hdrs'} at {_place(used)}, and depend on that"
            )
        label = self._spelled(used.label, user.label)
        if gap.fault == Fault.NOT_PASSED_ON:
            moving = _buildozer(user, f"move implementation_deps deps {label}") if user.takes_deps else _IN_MACRO
            return (
                f"{gap.user} has {owner} only in implementation_deps, but other targets {gap.verb} this header: move "
                f'"{label}" to deps at {_place(user)}{moving}'
            )
        problem = f"{gap.user} {gap.verb}s a header of {owner}, which is not in its deps"
        if closes_cycle:
            return (
                f"{problem}. Adding it would close a cycle, since {owner} needs {gap.user} too: remove the {gap.verb}, "
                "move the header into a library that both depend on, or add the pair to `allow`"
            )
        if used.is_test_only and not user.is_test_only and user.kind in CC_KINDS:
            return f"{problem}, and is testonly: remove the {gap.verb}, or make {gap.user} testonly and add it"
        used = self._way_to(used, user.label)
        label = self._spelled(used.label, user.label)
        message = f'{problem}: add "{label}" to deps at {_place(user)}'
        if set(used.unconditional(_PLATFORMS)) - set(user.strings(_PLATFORMS)):
            # Otherwise Bazel would skip the user on every other platform.
            message += f", in a select() for its {_PLATFORMS}"
        else:
            message += _buildozer(user, f"add deps {label}") if user.takes_deps else _IN_MACRO
        if not self._is_visible(used, user.label):
            message += f", and {self._opening(used, user.label)}"
        return message

    def _way_to(self, used: Rule, user: Label) -> Rule:
        """An alias, if it chooses among targets, as for each platform, or if only it is visible."""
        aliases = [each for each in self._aliases[used.label] if self._is_visible(each, user)]
        choosing = [each for each in aliases if each.kind == "alias" and len(self._workspaces.aliases[each.label]) > 1]
        return next(iter(choosing if self._is_visible(used, user) else choosing or aliases), used)

    def _opening(self, used: Rule, user: Label) -> str:
        """An attribute of its own replaces the package's default, so that is added too."""
        viewers = [each for each in used.strings("visibility") if each != _PRIVATE]
        viewers.append(self._spelled(user._replace(name="__pkg__"), used.label))
        edits = [f"remove visibility {_PRIVATE}"] if _PRIVATE in used.strings("visibility") else []
        command = "" if used.is_of_macro else _buildozer(used, *edits, f"add visibility {' '.join(viewers)}")
        return f'add "{viewers[-1]}" to its visibility at {_place(used)}{command}'

    @cached_property
    def _aliases(self) -> Mapping[Label, list[Rule]]:
        aliases = defaultdict(list)
        for alias in self._workspaces.aliases:
            for label in self._workspaces.past_aliases(alias):
                aliases[label].append(self._workspaces.rules[alias])
        return aliases

    def _best_owner(self, gap: Gap) -> Key:
        """Of several targets that have the header, one that brings its source, and that is easy to depend on."""
        rules = {key: self._rules[key] for key in gap.owners if key in self._rules}
        if len(rules) < 2:
            return next(iter(rules or gap.owners))
        stems = {key: map(without_ending, self._workspaces.files(rule, "srcs")) for key, rule in rules.items()}
        implementing = [key for key in rules if without_ending(gap.header) in stems[key]]

        def cost(key: Key) -> tuple[bool, bool, bool, bool, bool, int, Key]:
            used = rules[key]
            closes_cycle = self._needs(key, gap.user)
            lacks_source = not any(self._needs(key, each) for each in implementing)
            is_hidden = not self._is_visible(used, self._rules[gap.user].label)
            size = len(self._workspaces.files(used, "hdrs"))
            return not used.is_cc, closes_cycle, used.is_test_only, lacks_source, is_hidden, size, key

        return min(rules, key=cost)

    def _needs(self, user: Key, used: Key) -> bool:
        """By any number of steps, or none."""
        return bool(self._below[user] & self._bits[used])

    @cached_property
    def _edges(self) -> dict[Key, set[Key]]:
        return {key: set(map(str, self._workspaces.labels(rule, *DEPS))) for key, rule in self._rules.items()}

    @cached_property
    def _bits(self) -> dict[Key, int]:
        return bits_by_key(self._rules)

    @cached_property
    def _below(self) -> dict[Key, int]:
        return closures(self._bits, self._edges)

    def _spelled(self, label: Label, within: Label) -> str:
        names = [name for name, folder in self._workspaces.names.items() if folder == label.workspace]
        repository = "" if label.workspace == within.workspace else f"@{names[-1] if names else ''}"
        return f"{repository}//{label.package}:{label.name}"

    def _is_visible(self, used: Rule, user: Label) -> bool:
        """A macro that was not expanded has a default of its own, which is most likely public."""
        if used.label.folder == user.folder or used.has(UNKNOWN, "visibility"):
            return True
        is_of_macro = used.origin in (Origin.FOREIGN, Origin.UNEXPANDED) and used.kind not in CC_KINDS
        if is_of_macro and not used.strings("visibility"):
            return True
        viewers = self._workspaces.labels(used, "visibility")
        for viewer in viewers:
            if viewer.package == "visibility" and viewer.name in ("public", "private"):
                specifications = [viewer.name]
            elif viewer.name in ("__pkg__", "__subpackages__"):
                specifications = [f"//{viewer.package}{'/...' if viewer.name != '__pkg__' else ''}"]
            elif group := self._workspaces.rules.get(viewer):
                specifications = group.strings("packages")
                viewers += [each for each in self._workspaces.labels(group, "includes") if each not in viewers]
            else:
                specifications = []
            if _takes(specifications, user, viewer.workspace):
                return True
        return False


def _takes(specifications: Collection[str], user: Label, workspace: str) -> bool:
    """They are as in a package_group."""

    def matches(text: str) -> bool:
        folder = text.partition("//")[2]
        if folder.endswith("..."):
            return f"{user.package}/".startswith(folder.removesuffix("...").lstrip("/"))
        return text != "private" and folder == user.package

    if "public" in specifications:
        return True
    is_excluded = any(matches(text) for text in specifications if text.startswith("-"))
    return workspace == user.workspace and not is_excluded and any(map(matches, specifications))


def _is_program(rule: Rule) -> bool:
    return rule.kind.endswith(("_binary", "_test"))


def _place(rule: Rule) -> str:
    return f"{rule.path}:{rule.line}"


def _buildozer(rule: Rule, *edits: str) -> str:
    """It edits the call in the BUILD file, which it finds by name."""
    if rule.name_in_file is None:
        return ""
    command = command_line("buildozer", *edits, f"//{rule.label.package}:{rule.name_in_file}")
    where = f" in {rule.label.workspace}" if rule.label.workspace else ""
    return f" (`{command}`{where})"
