"""Files as a person names them on the command line."""

from __future__ import annotations

import re

from incguard.errors import IncguardError, examples
from incguard.graph.model import IncludeGraph
from incguard.graph.names import ends_with_path, external_path, name_of, unnumbered
from incguard.policy.config import Config
from incguard.policy.patterns import PatternError
from incguard.policy.selection import Matcher, Selection
from incguard.policy.selectors import parse_selector
from incguard.policy.suggestions import nearest_path

_PATTERN_SYNTAX = r"[*?\[{<@!]"
_SHOWN_CANDIDATES = 20


def select_named(text: str, matcher: Matcher, config: Config) -> Selection:
    """A pattern, or a file by its name or the end of its path, which must then be unique."""
    graph = matcher.graph
    pattern = text
    if not re.search(_PATTERN_SYNTAX, text):
        path = _path_named(text, graph)
        if path is not None:
            pattern = _pattern_for(path, graph)
    selection = _select(pattern, matcher, config)
    # `vector` may stand for `<vector>`, which a shell would take for a redirection.
    if not selection.files and external_path(pattern) in graph.ids:
        selection = _select(external_path(pattern), matcher, config)
    if not selection.files:
        raise IncguardError(f"'{pattern}' matches no file.{_suggestion(selection, graph)}")
    return selection


def _path_named(text: str, graph: IncludeGraph) -> str | None:
    with_slashes = text.replace("\\", "/")
    tail = with_slashes.removeprefix("./")
    matches = sorted(path for path in _own_paths(graph) if ends_with_path(unnumbered(path), tail))
    if not matches:
        return None
    if len(matches) == 1:
        return matches[0]
    # A whole path, such as `a/x.h` or `./x.h`, is not ambiguous just because a longer one ends in it.
    if "/" in with_slashes and tail in matches:
        return tail
    candidates = examples(matches, _SHOWN_CANDIDATES)
    raise IncguardError(f"'{text}' is ambiguous. It may mean {candidates}. For all of them, write '**/{tail}'.")


def _pattern_for(path: str, graph: IncludeGraph) -> str:
    if graph.ids[path] in graph.name_only:
        literal = name_of(unnumbered(path))
    elif "/" in path:
        literal = path
    else:
        # Without the slash, the name would match in every folder.
        literal = f"/{path}"
    return re.sub(r"[*?\[{}]", r"[\g<0>]", literal)


def _select(pattern: str, matcher: Matcher, config: Config) -> Selection:
    try:
        return matcher.select(parse_selector([pattern], config.groups))
    except PatternError as error:
        raise IncguardError(str(error)) from None


def _suggestion(selection: Selection, graph: IncludeGraph) -> str:
    first_pattern = next(iter(selection.selector.patterns()), None)
    if first_pattern is None:
        return ""
    return nearest_path(first_pattern, _own_paths(graph))


def _own_paths(graph: IncludeGraph) -> list[str]:
    return [graph.paths[file] for file in graph.own_files]
