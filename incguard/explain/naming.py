"""Files as a person names them on the command line."""

from __future__ import annotations

import re

from incguard.errors import IncguardError, examples
from incguard.graph.names import external_path, name_of, unnumbered
from incguard.policy.config import Config
from incguard.policy.patterns import PatternError
from incguard.policy.selection import Matcher, Selection
from incguard.policy.selectors import parse_selector
from incguard.policy.suggestions import nearest_path


def select_named(text: str, matcher: Matcher, config: Config) -> Selection:
    """A pattern, or a file by its name or the end of its path, which must then be unique."""
    graph = matcher.graph
    paths = [graph.paths[file] for file in graph.own_files]
    if not re.search(r"[*?\[{<@!]", text):
        tail = text.replace("\\", "/").removeprefix("./")
        named = sorted(path for path in paths if f"/{unnumbered(path)}".endswith(f"/{tail}"))
        if len(named) > 1 and not (tail in named and "/" in text):
            raise IncguardError(
                f"'{text}' is ambiguous. It may mean {examples(named, 20)}. For all of them, write '**/{tail}'."
            )
        if named:
            path = tail if tail in named else named[0]
            text = name_of(unnumbered(path)) if graph.ids[path] in graph.name_only else "/" * ("/" not in path) + path
            text = re.sub(r"[*?\[{}]", lambda match: f"[{match[0]}]", text)
    try:
        selection = matcher.select(parse_selector([text], config.groups))
        if not selection.files and external_path(text) in graph.ids:
            selection = matcher.select(parse_selector([external_path(text)], config.groups))
    except PatternError as error:
        raise IncguardError(str(error)) from None
    if not selection.files:
        hint = next((nearest_path(pattern, paths) for pattern in selection.selector.patterns()), "")
        raise IncguardError(f"'{text}' matches no file.{hint}")
    return selection
