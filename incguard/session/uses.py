"""What the includes of any input are used for. The answer always comes from all of today's sources."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property

from incguard.engine.result import ChainStep
from incguard.errors import IncguardError
from incguard.graph.model import Include, IncludeGraph
from incguard.graph.view import View, merged_view
from incguard.names.advice import Advisor
from incguard.names.use import UNUSED, MaxFiles, Use
from incguard.readers import table
from incguard.readers.discovery import Found
from incguard.readers.inputs import Input, Kind
from incguard.session.project import Project


class Uses:
    """Docs and logs may be older than the sources, and a few files do not show who else relies on an include."""

    def __init__(
        self,
        project: Project,
        graph: IncludeGraph,
        max_files: MaxFiles,
        is_brief: bool,
        cut: Iterable[tuple[str, str]] = (),
    ) -> None:
        """If `is_brief`, `relying` is worked out only where the advice is to remove the include.

        `cut` has all the includes that the report asks to remove, as pairs of paths.
        """
        self._cut = frozenset(cut)
        self._project = project
        self._graph = graph
        self._max_files = max_files
        self._is_brief = is_brief

    def of(self, step: ChainStep) -> Use:
        include = self._include(step)
        if include is None:
            return Use()
        return self._advisor.brief_use_of(include) if self._is_brief else self._advisor.use_of(include)

    def nameless_pairs(self) -> set[tuple[str, str]] | None:
        """The only includes that may be unused, as paths. None if any may be."""
        return self._advisor.nameless_pairs() if self._view else set()

    def unused(self, steps: Iterable[ChainStep]) -> list[ChainStep]:
        """As far as their own files show."""
        includes = {step: include for step in steps if (include := self._include(step))}
        if includes:
            self._advisor.load(includes.values())
        return [step for step, include in includes.items() if self._advisor.own_use(include).advice == UNUSED]

    def _include(self, step: ChainStep) -> Include | None:
        project = self._project
        if ".." in step.source.split("/") or not project.snapshot.is_file(project.full_path(step.source)):
            return None
        view = self._view
        if view is None or step.source not in view.graph.ids:
            return None
        alike = [each for each in view.includes(view.graph.ids[step.source]) if view.paths[each.target] == step.target]
        return next((each for each in alike if step.line in (None, each.line)), None)

    @cached_property
    def _advisor(self) -> Advisor:
        assert self._view
        max_files = self._max_files.in_project_of(len(self._view.files))
        return Advisor(self._view, self._project.files, max_files, self._cut)

    @cached_property
    def _view(self) -> View | None:
        project, graph = self._project, self._graph
        if graph.linking is None or not graph.whole:
            builds = [each for each in project.inputs.inputs if each.kind in table.SOURCES.kinds]
            try:
                [release] = project.read(Found([*builds, Input(Kind.SOURCES, project.root)], []), project.context)
            except IncguardError:
                # Advice is an aside, and must not fail a run that has its verdict.
                return None
            graph = release.graph
        return merged_view(graph, graph.own_variant(project.request.variant))
